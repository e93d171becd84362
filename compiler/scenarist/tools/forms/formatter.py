"""One layout for `.scn` text. Line breaks stay where the author put them."""

import itertools
import re
from bisect import bisect_right
from dataclasses import dataclass

from rich.cells import cell_len

from scenarist.front.syntax.encoding import read
from scenarist.front.syntax.layout import Line, cell_bounds, comments, is_rule, logical_lines
from scenarist.front.syntax.parser import Parsed, is_yaml, parse_file
from scenarist.support.diagnostics import ScenarioError, SourceFile
from scenarist.tools.forms.meaning import require_same
from scenarist.tools.forms.spacing import spaced_tokens

_STEP = 2
_FIGURES = re.compile(r"(-?\d+(\.\.-?\d+)?|\[[-\d, ]+\]): ")


@dataclass
class _Printed:
    """One line of the file."""

    written_indent: int
    indent: int = 0
    code: str = ""
    comment: str = ""
    # The number of the line that this one is indented under.
    parent: int | None = None


def format_bytes(data: bytes, path: str) -> bytes:
    """In UTF-8, unless the file's encoding was a guess: if that was wrong, its bytes are still its own."""
    text, guess = read(path, data)
    return format_text(text, path).encode(guess or "utf-8")


def format_text(text: str, path: str = "untitled.scn") -> str:
    """Raises ScenarioError if the text has a syntax error, or if its meaning would change."""
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    before = parse_file(SourceFile(path, text))
    if before.diagnostics:
        raise ScenarioError(*before.diagnostics)
    made = _trimmed(before) if is_yaml(path) else laid_out(before.file)
    if made != text:
        require_same(before, parse_file(SourceFile(path, made)), "Formatting")
    return made


def _trimmed(parsed: Parsed) -> str:
    """YAML keeps its layout, since anchors and styles are the author's choice."""
    text = (parsed.file.written or parsed.file).text
    return "".join(line.rstrip(" \t") + "\n" for line in text.rstrip().split("\n"))


def laid_out(file: SourceFile) -> str:
    """The layout of tidy text that has no syntax error."""
    logical = logical_lines(file)
    lines = [_Printed(len(line) - len(line.lstrip(" "))) for line in file.text.split("\n")]

    def number(offset: int) -> int:
        return bisect_right(file.line_starts, offset) - 1

    for offset, text, is_spaced in spaced_tokens(logical):
        line = lines[number(offset)]
        line.code += f" {text}" if is_spaced and line.code else text
    for comment in comments(file):
        lines[number(comment.start)].comment = comment.text
    _indent(lines, [(line, number(line.start), number(line.start + len(line.text) - 1)) for line in logical])
    _indent_comments(lines)
    _align_tables(lines)
    _align_figures(lines)
    return _printed(_without_spare_blanks(lines))


def _indent(lines: list[_Printed], logical: list[tuple[Line, int, int]]) -> None:
    opened: list[tuple[int, int]] = []
    for line, first, last in logical:
        while opened and opened[-1][0] >= line.indent:
            opened.pop()
        lines[first].indent, lines[first].parent = _STEP * len(opened), opened[-1][1] if opened else None
        opened.append((line.indent, first))
        # Continued lines keep their depths among themselves, and stand clear of a block that follows.
        depths, extra = [line.indent], line.text.rstrip().endswith(":")
        for more in lines[first + 1 : last + 1]:
            if more.code:
                while len(depths) > 1 and depths[-1] > more.written_indent:
                    depths.pop()
                if more.written_indent > depths[-1]:
                    depths.append(more.written_indent)
                more.indent = lines[first].indent + _STEP * (len(depths) - 1 + (extra and len(depths) > 1))


def _indent_comments(lines: list[_Printed]) -> None:
    """A comment lines up with the code below it, unless it was written at the end of a deeper block."""
    opened: list[_Printed] = []
    waiting: list[_Printed] = []
    for line in [*lines, _Printed(0, code="the end")]:
        if line.code:
            for comment in waiting:
                above = [
                    o.indent
                    for o in opened
                    if line.written_indent < o.written_indent <= comment.written_indent
                ]
                comment.indent = max([line.indent, *above])
            opened, waiting = [*(o for o in opened if o.indent < line.indent), line], []
        elif line.comment:
            waiting.append(line)


def _align_tables(lines: list[_Printed]) -> None:
    tables: dict[int, list[_Printed]] = {}
    for line in lines:
        if line.code.startswith("|") and line.parent is not None:
            line.code = line.code.rstrip()
            if not lines[line.parent].code.startswith("drawing of"):
                tables.setdefault(line.parent, []).append(line)
    for table in tables.values():
        rows = [[line.code[start:end].strip() for start, end in cell_bounds(line.code)] for line in table]
        filled = [row for row in rows if not is_rule(row)] or rows
        widths = [max(map(cell_len, column)) for column in itertools.zip_longest(*filled, fillvalue="")]
        for line, row in zip(table, rows, strict=True):
            cells = ["-" * max(width, 1) for width in widths] if is_rule(row) else row
            line.code = "| " + " | ".join(map(_padded, cells, widths)) + " |"


def _padded(text: str, width: int) -> str:
    return text + " " * (width - cell_len(text))


def _align_figures(lines: list[_Printed]) -> None:
    """The rows of a table of results, such as `40..60: amazons win`."""
    for is_row, group in itertools.groupby(lines, lambda line: bool(_FIGURES.match(line.code))):
        if is_row:
            rows = [(line, line.code.partition(": ")) for line in group]
            width = max(len(figures) for _, (figures, _, _) in rows)
            for line, (figures, _, rest) in rows:
                line.code = f"{figures + ':':{width + 1}} {rest}"


def _without_spare_blanks(lines: list[_Printed]) -> list[_Printed]:
    kept: list[_Printed] = []
    blanks = 0
    for line in lines:
        if not line.code and not line.comment:
            blanks += 1
            continue
        most = 0 if not kept or kept[-1].code.endswith(":") else 1 if line.indent else 2
        kept += [_Printed(0)] * min(blanks, most) + [line]
        blanks = 0
    return kept


def _printed(lines: list[_Printed]) -> str:
    """The comments at the ends of neighbouring lines start in one column."""
    out = []
    for is_remarked, group in itertools.groupby(lines, lambda line: bool(line.code and line.comment)):
        run = [(" " * line.indent + line.code, line.comment) for line in group]
        width = max(cell_len(code) for code, _ in run) + 2 if is_remarked else 0
        out += [_padded(code, width) + comment + "\n" for code, comment in run]
    return "".join(out)
