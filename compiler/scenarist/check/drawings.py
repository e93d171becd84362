"""Reads a drawing into the starting values of the fields that are marked `drawn`."""

import re

from scenarist.check import names
from scenarist.check.symbols import Symbols
from scenarist.diagnostics import Span, error
from scenarist.model import Field
from scenarist.syntax.tree import Record, Word, word
from scenarist.types import Table, table_of


def draw(symbols: Symbols, drawing: Record) -> None:
    grid, owner, fields = _subject(symbols, drawing["of"])
    xs, ys = (range(axis.low, axis.high + 1, axis.step) for axis in grid.axes)
    lines = drawing["lines"]
    if len(lines) != len(ys):
        message = f"This drawing has {len(lines)} lines, but {grid.name} has {len(ys)} rows."
        raise error("drawing", drawing["of"].span, message, "Draw one line for each row, even an empty one.")
    legend = _legend(symbols, fields)
    width = len(lines[0].rstrip()) - 2
    for y, line in zip(ys, lines, strict=True):
        inside = line.rstrip()[1:-1]
        if len(inside) != width:
            message = f"This line is {len(inside)} characters wide, but the first is {width}."
            symbols.report.add(error("drawing", line.span, message, "Line up the closing bars."))
            continue
        taken: set[tuple[Field, int]] = set()
        for found in re.finditer(r"\S+", inside):
            start = line.span.start + 1
            mark = word(found[0], Span(line.span.file, start + found.start(), start + found.end()))
            x = xs[(found.start() + found.end()) * len(xs) // (2 * width)]
            with symbols.report.recovering():
                meaning = legend.get(mark) or legend.get(mark.lower())
                if meaning is None and mark != ".":
                    message = f"'{mark}' means nothing in this drawing."
                    raise symbols.unknown(mark, message, legend, "Use a row's name or its sign.")
                if meaning is None:
                    continue
                stored, row = meaning
                if (x, y) not in grid.points or (stored, x) in taken:
                    where = (
                        "on top of another mark"
                        if (stored, x) in taken
                        else f"where {grid.name} has no place"
                    )
                    raise error("drawing", mark.span, f"'{mark}' stands {where}.", "Move it left or right.")
                taken.add((stored, x))
                stored.cells[*owner, grid.points[x, y]] = row


def _subject(symbols: Symbols, name: Word) -> tuple[Table, tuple[int, ...], list[Field]]:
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


def _legend(symbols: Symbols, fields: list[Field]) -> dict[str, tuple[Field, int]]:
    legend: dict[str, tuple[Field, int]] = {}
    for stored in fields:
        table = table_of(stored.type)
        assert table is not None
        signs = symbols.fields[table].get("sign")
        for row, name in enumerate(table.rows, 1):
            marks = str(symbols.start_of(signs.get(), (row,))).split() if signs else []
            for mark in (*marks, name, name.lower()):
                legend.setdefault(mark, (stored, row))
    return legend
