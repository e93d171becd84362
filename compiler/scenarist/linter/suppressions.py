"""Comments that silence a warning or a note: `# lint: allow CODE because REASON`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from scenarist.front.syntax.layout import logical_lines
from scenarist.linter.checks.comments import BAD_ALLOW, IDLE_ALLOW
from scenarist.linter.registry import all_codes, code_called
from scenarist.support.diagnostics import Diagnostic, SourceFile, Span, suggest

_COMMENT = re.compile(r'"[^"\n]*"|(?:#.*?)??(?P<comment># *lint *:.*)|#.*', re.I)
_ALLOW = re.compile(r"# *lint *: *allow\b(?P<codes>.*?)(\bbecause\b(?P<reason>.*))?$", re.I)
_FORM = "Write: # lint: allow CODE because REASON"


@dataclass(frozen=True)
class Allowance:
    # The code, as it stands in the comment.
    span: Span
    first: int
    last: int

    def covers(self, found: Diagnostic) -> bool:
        is_there = found.place.file == self.span.file.path and self.first <= found.place.line <= self.last
        return is_there and found.code == self.span.text and found.severity != "error"


@lru_cache(maxsize=512)
def _read(file: SourceFile) -> tuple[list[Allowance], list[Diagnostic]]:
    allowances, problems = [], []
    for found in _COMMENT.finditer(file.text) if "lint" in file.text.lower() else ():
        if not found["comment"]:
            continue
        comment, parts = Span(file, *found.span()), _ALLOW.match(file.text, *found.span("comment"))
        names = list(re.compile(r"[^\s,]+").finditer(file.text, *parts.span("codes"))) if parts else []
        if not parts or not names:
            problems.append(BAD_ALLOW.at(comment, "This comment names no code to allow.", _FORM))
        elif not (parts["reason"] or "").strip():
            problems.append(BAD_ALLOW.at(comment, "This comment gives no reason.", _FORM))
        else:
            allowances += [Allowance(Span(file, *name.span()), *_reach(comment)) for name in names]
    return allowances, problems


def _reach(comment: Span) -> tuple[int, int]:
    """The first and last line that a comment speaks for.

    After code, that is its line. Alone, it is the next line with all that is indented under it; or above a
    file's first line, the file.
    """
    file = comment.file
    lines = logical_lines(file)
    is_alone = not file.text[file.text.rfind("\n", 0, comment.start) + 1 : comment.start].strip()
    first = last = sum(line.start <= comment.start for line in lines) - 1
    if not is_alone or (first >= 0 and comment.start < lines[first].start + len(lines[first].text)):
        pass
    elif first + 1 == len(lines):
        return 0, 0
    elif first < 0 and re.match(r"(game|scenario|module)\b", lines[0].text):
        first, last = 0, len(lines) - 1
    else:
        first = last = first + 1
        while last + 1 < len(lines) and lines[last + 1].indent > lines[first].indent:
            last += 1
    start, end = lines[first].start + lines[first].margin, lines[last].start + len(lines[last].text) - 1
    return Span(file, start, start).line, Span(file, end, end).line


def unsilenced(found: Iterable[Diagnostic], files: Iterable[SourceFile]) -> list[Diagnostic]:
    allowances = [allowance for file in files for allowance in _read(file)[0]]
    return [one for one in found if not any(allowance.covers(one) for allowance in allowances)]


def faulty_comments(file: SourceFile, found: list[Diagnostic], is_complete: bool) -> Iterator[Diagnostic]:
    """`is_complete` tells whether `found` is all that the checks can say about this file."""
    allowances, problems = _read(file)
    yield from problems
    for allowance in allowances:
        span, name = allowance.span, allowance.span.text
        code = code_called(name)
        if code is None:
            hint = suggest(name, all_codes(), "A code stands in brackets before each of lint's messages.")
            yield BAD_ALLOW.at(span, f"There is no code '{name}'.", hint)
        elif any(map(allowance.covers, found)):
            continue
        elif code in (BAD_ALLOW, IDLE_ALLOW) or code.severity == "error":
            what = "an error" if code.severity == "error" else "about these comments"
            yield BAD_ALLOW.at(
                span, f"'{name}' is {what}, and cannot be allowed.", "Mend it, and remove this."
            )
        elif is_complete and code.found_by == "lint":
            hint = "Remove it, or move it to the line that it is about."
            yield IDLE_ALLOW.at(span, f"There is no '{name}' here to allow.", hint)
