"""The edits that a diagnostic's hint asks for."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from scenarist.front.syntax.parser import Parsed
from scenarist.linter.checks.comments import BAD_ALLOW, IDLE_ALLOW
from scenarist.support.diagnostics import Diagnostic


class Fix(NamedTuple):
    """Puts `text` in place of `width` characters. Lines and columns count from 1."""

    title: str
    line: int
    column: int
    width: int
    text: str
    is_preferred: bool = True


def fixes(found: Diagnostic, parsed: Parsed) -> Iterator[Fix]:
    place = found.place
    marked = place.excerpt[place.column - 1 :][: place.width]
    meant = re.match(r"(?:Did you mean '([^']+)'\?|Write '(yes|no|none)'\.)", found.hint)
    # Some messages mark a whole expression, or one word of several that they would replace.
    if (
        meant
        and re.fullmatch(r'[\w ]+|"[^"]*"', marked)
        and (" " not in marked or f"'{marked}'" in found.message)
    ):
        word = meant[1] or meant[2]
        text = f'"{word}"' if marked.startswith('"') else word
        yield Fix(f"Change to '{word}'", place.line, place.column, place.width, text)
    if found.code == "ambiguous":
        for name in re.findall(rf"\w+\.{re.escape(marked)}\b", found.hint):
            yield Fix(f"Change to '{name}'", place.line, place.column, place.width, name, is_preferred=False)
    if line := re.search(r'Add: (use "[^"]+")', found.hint):
        yield Fix(f"Add {line[1]}", _after_opening_lines(parsed), 1, 0, f"{line[1]}\n")
    if found.severity != "error" and found.code not in (BAD_ALLOW.name, IDLE_ALLOW.name):
        margin = place.excerpt[: len(place.excerpt) - len(place.excerpt.lstrip())]
        comment = f"{margin}# lint: allow {found.code} because this is intended\n"
        yield Fix(f"Allow '{found.code}' here", place.line, 1, 0, comment, is_preferred=False)


def _after_opening_lines(parsed: Parsed) -> int:
    line = 1
    for declared in parsed.declarations:
        if declared.kind not in ("header", "note", "import"):
            break
        line = declared.span.line + declared.span.text.rstrip().count("\n") + 1
    return line
