"""Text in, logical lines out: comments are blanked and continued lines joined.

Every character keeps its offset, so spans point into the file as its author wrote it.
"""

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from scenarist.front.syntax.tidy import TAB
from scenarist.support.diagnostics import SourceFile, Span

_STRING_OR_COMMENT = re.compile(r'"[^"]*"|#.*')
_ROW_COMMENT = re.compile(r"(?<=\|)\s+#.*[^|\s]\s*$")
_CONTINUES = re.compile(
    r"\s+(and|or|where|when|preferring|ordered +by|saying|unless|covers|with|"
    r"as|such +that|(secretly +)?during|supposing|advising|about)\b(?!\s*:)"
)
_OPENS_DECLARATIONS = re.compile(r"\s*(variant|when|standalone)\b.*:\s*$")


@dataclass
class Line:
    start: int
    text: str
    unclosed: Span | None = None

    @property
    def indent(self) -> int:
        return len(self.text[: self.margin].expandtabs(TAB))

    @property
    def margin(self) -> int:
        return len(self.text) - len(self.text.lstrip(" \t"))

    @property
    def opens_declarations(self) -> bool:
        return bool(_OPENS_DECLARATIONS.match(self.text))


class Comment(NamedTuple):
    start: int
    text: str
    is_alone: bool


def comments(file: SourceFile) -> Iterator[Comment]:
    for start, written in zip(file.line_starts, file.text.split("\n"), strict=True):
        if "#" in written:
            code = _without_comment(written)[0]
            if (at := written.find("#", len(code))) >= 0:
                yield Comment(start + at, written[at:].rstrip(), not code.strip())


def logical_lines(file: SourceFile) -> list[Line]:
    lines: list[Line] = []
    brackets: list[int] = []
    goes_on = False

    def finish() -> None:
        if brackets:
            lines[-1].unclosed = Span(file, brackets[-1], brackets[-1] + 1)
            brackets.clear()

    for start, written in zip(file.line_starts, file.text.split("\n"), strict=True):
        text, code = _without_comment(written)
        if not text.strip():
            continue
        line = Line(start, text)
        if lines and _continues(lines[-1], line, goes_on, bool(brackets)):
            lines[-1].text = lines[-1].text.ljust(start - lines[-1].start) + text
        else:
            finish()
            lines.append(line)
        for bracket in re.finditer(r"[][()]", code):
            if bracket.group() in "([":
                brackets.append(start + bracket.start())
            elif brackets:
                brackets.pop()
        goes_on = code.rstrip().endswith((",", "="))
    finish()
    return lines


def _continues(previous: Line, line: Line, goes_on: bool, in_brackets: bool) -> bool:
    if line.indent > previous.indent:
        after_header = previous.text.rstrip().endswith(":")
        return goes_on or in_brackets or (not after_header and bool(_CONTINUES.match(line.text)))
    return in_brackets and line.text.lstrip().startswith((")", "]"))


def goes_on(before: str, after: str) -> bool:
    """Whether a line may break between these two stretches of code."""
    is_open = open_brackets(before) > 0 or _without_comment(before)[1].rstrip().endswith((",", "="))
    return is_open or bool(_CONTINUES.match(f" {after}"))


def open_brackets(line: str) -> int:
    code = _without_comment(line)[1]
    return sum(map(code.count, "([")) - sum(map(code.count, ")]"))


def cell_bounds(row: str) -> list[tuple[int, int]]:
    """Where each cell of a row starts and ends. A bar inside quotes is text."""
    bars = [found.start() for found in re.finditer(r'"[^"]*"|\|', row) if found[0] == "|"]
    return [(left + 1, right) for left, right in itertools.pairwise(bars)]


def is_rule(cells: Iterable[str]) -> bool:
    """Whether a row is the line under a Markdown table's heading."""
    return all(re.fullmatch(r":?-+:?", cell) for cell in cells)


def masked(code: str) -> str:
    """The code with an x for whatever stands in quotes or brackets, and for each letter beyond ASCII."""
    flat = re.sub(r'"[^"]*"', lambda found: f'"{"x" * (len(found[0]) - 2)}"', code)
    signs, depth = [], 0
    for sign in flat:
        depth -= depth > 0 and sign in ")]"
        signs.append("x" if depth or not sign.isascii() else sign)
        depth += sign in "(["
    return "".join(signs)


def _without_comment(written: str) -> tuple[str, str]:
    """The line without its comment, and the same with quotations blanked too."""
    if written.lstrip().startswith("|"):
        return _ROW_COMMENT.sub("", written), ""
    text = _STRING_OR_COMMENT.sub(lambda found: "" if found[0][0] == "#" else found[0], written)
    return text, _STRING_OR_COMMENT.sub(lambda found: '"' * len(found[0]), text)


def doubtful_tab(written: SourceFile) -> Span | None:
    """A tab whose width decides which block a line is in, or where a mark of a drawing stands."""
    if "\t" not in written.text:
        return None
    lines, in_drawing = logical_lines(written), False
    narrow, wide = (_depths(lines, width) for width in (TAB, 2 * TAB))
    latest = 0
    for line, one, other in zip(lines, narrow, wide, strict=True):
        code = line.text.strip()
        if "\t" in line.text[: line.margin]:
            latest = line.start + line.text.index("\t")
        if one != other:
            return Span(written, latest, latest + 1)
        if not code.startswith("|"):
            in_drawing = code.split()[:2] == ["drawing", "of"]
        elif in_drawing and "\t" in code:
            at = line.start + line.margin + code.index("\t")
            return Span(written, at, at + 1)
    return None


def _depths(lines: list[Line], tab: int) -> Iterator[tuple[int, bool]]:
    """How deep each line is, and whether it lines up with one above it."""
    opened: list[int] = []
    for line in lines:
        indent = len(line.text[: line.margin].expandtabs(tab))
        lines_up = indent in opened
        opened = [*(outer for outer in opened if outer < indent), indent]
        yield len(opened), lines_up


def blocks(lines: list[Line]) -> list[list[Line]]:
    """Each line with the more deeply indented lines that follow it."""
    groups: list[list[Line]] = []
    for line in lines:
        if groups and line.indent > groups[-1][0].indent:
            groups[-1].append(line)
        else:
            groups.append([line])
    return groups


def joined(lines: list[Line]) -> tuple[int, str]:
    """The offset and text of a block, without the indentation of its first line."""
    offset = lines[0].start + lines[0].margin
    pieces = [lines[0].text[lines[0].margin :]]
    for before, line in itertools.pairwise(lines):
        pieces += ["\n" * (line.start - before.start - len(before.text)), line.text]
    return offset, "".join(pieces) + "\n"
