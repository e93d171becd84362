"""Reads a drawing into the starting values of the fields that are marked `drawn`."""

import re
import unicodedata
from collections.abc import Iterator

from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.nodes import Word, word
from scenarist.front.typecheck import names
from scenarist.front.typecheck.symbols import Symbols
from scenarist.language import tree as m
from scenarist.language.make import unqualified
from scenarist.language.types import Table, table_of
from scenarist.support.diagnostics import Span, error

_MARK = re.compile(r"\S+")
_Placed = tuple[Word, tuple[int, ...]]


def draw(symbols: Symbols, drawing: s.Drawing) -> None:
    grid, owner, fields = _subject(symbols, drawing.of)
    marks = _in_order(grid, drawing) if len(grid.axes) == 1 else _by_column(symbols, grid, drawing)
    legend = _legend(symbols, fields, drawing.of)
    for stored in fields:
        symbols.contents[stored].get()
    taken: set[tuple[m.Field, tuple[int, ...]]] = set()
    for mark, point in marks:
        meaning = legend.get(mark) or legend.get(mark.lower())
        if meaning is None:
            if mark != ".":
                message, hint = f"'{mark}' means nothing in this drawing.", "Use a row's name or its sign."
                symbols.report.add(symbols.unknown(mark, message, legend, hint))
            continue
        stored, row = meaning
        if point in grid.points and (stored, point) not in taken:
            taken.add((stored, point))
            cells, written = symbols.cells[stored]
            cells[*owner, grid.points[point]] = row
            written[*owner, grid.points[point]] = mark.span
            continue
        where = "on top of another mark" if (stored, point) in taken else f"where {grid.name} has no place"
        symbols.report.add(error("drawing", mark.span, f"'{mark}' stands {where}.", "Move it left or right."))


def _in_order(grid: Table, drawing: s.Drawing) -> Iterator[_Placed]:
    """A grid of one figure has a word for each place, on as many lines as suit."""
    marks = [_mark(line, found) for line in drawing.lines for found in _MARK.finditer(line.rstrip()[1:-1])]
    if len(marks) != len(grid.points):
        message = f"This drawing has {len(marks)} words, but {grid.name} has {len(grid.points)} places."
        raise error("drawing", drawing.of.span, message, "Write one for each place, and . for an empty one.")
    return zip(marks, grid.points, strict=True)


def _by_column(symbols: Symbols, grid: Table, drawing: s.Drawing) -> Iterator[_Placed]:
    xs, ys = (range(axis.low, axis.high + 1, axis.step) for axis in grid.axes)
    lines = drawing.lines
    if len(lines) != len(ys):
        message = f"This drawing has {len(lines)} lines, but {grid.name} has {len(ys)} rows."
        raise error("drawing", drawing.of.span, message, "Draw one line for each row, even an empty one.")
    width = len(lines[0].rstrip()) - 2
    for y, line in zip(ys, lines, strict=True):
        inside = line.rstrip()[1:-1]
        if len(inside) != width:
            message = f"This line is {len(inside)} characters wide, but the first is {width}."
            symbols.report.add(error("drawing", line.span, message, "Line up the closing bars."))
            continue
        for found in _MARK.finditer(inside):
            yield _mark(line, found), (xs[(found.start() + found.end()) * len(xs) // (2 * width)], y)


def _mark(line: Word, found: re.Match[str]) -> Word:
    start = line.span.start + 1
    return word(found[0], Span(line.span.file, start + found.start(), start + found.end()))


def _subject(symbols: Symbols, name: Word) -> tuple[Table, tuple[int, ...], list[m.Field]]:
    """The grid that is drawn, the row that owns the drawing, if any, and the fields to fill."""
    owners: dict[Table, tuple[int, ...]] = {t: (row,) for t, row in names.rows_called(symbols, name).items()}
    if name in symbols.tables:
        owners = {symbols.tables[name]: ()}
    if not owners:
        known = [*symbols.tables, *symbols.rows]
        raise symbols.unknown(name, f"There is no grid or row '{name}' to draw.", known, "Name one.")
    for table, owner in owners.items():
        fields = [lazy.get() for lazy in symbols.fields[table].values()]
        fields = [
            f for f in fields if f.drawn and len(f.axes) == len(owner) + 1 and f.axes[-1].kind == "grid"
        ]
        if fields:
            grid = symbols.sized(fields[0].axes[-1])
            return grid, owner, [stored for stored in fields if stored.axes[-1] is grid]
    hint = "Put ', drawn' after a field of a grid, or after a field whose key is a grid."
    raise error("drawing", name.span, f"'{name}' has no field that a drawing can fill.", hint)


def _legend(symbols: Symbols, fields: list[m.Field], viewer: Word) -> dict[str, tuple[m.Field, int]]:
    """A mark goes to the first field that knows it, and there to the nearest row."""
    known, entries = symbols.linked.names, []
    for place, stored in enumerate(fields):
        table = table_of(stored.type)
        assert table is not None
        signs = symbols.fields[table].get("sign")
        for row, name in enumerate(map(unqualified, symbols.sized(table).rows), 1):
            marks = str(symbols.start_of(signs.get(), (row,))).split() if signs else []
            marks = [unicodedata.normalize("NFC", mark) for mark in marks]
            at = table.row_spans[row - 1] if table.row_spans else table.span
            order = not known.sees(viewer, at), place, known.distance(viewer, at)
            entries += [(order, mark, stored, row) for mark in (*marks, name, name.lower())]
    legend: dict[str, tuple[m.Field, int]] = {}
    for _, mark, stored, row in sorted(entries, key=lambda entry: entry[0]):
        legend.setdefault(mark, (stored, row))
    return legend
