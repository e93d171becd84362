"""Reads a table as a spreadsheet saves it, and writes it as rows of the language."""

import re
from typing import NamedTuple

from scenarist.front.syntax import cells
from scenarist.front.syntax.document import table_rows
from scenarist.front.syntax.nodes import Record, record, word
from scenarist.front.syntax.schema import validate
from scenarist.front.syntax.tidy import INVISIBLE, plain_name, tidy
from scenarist.front.syntax.traced import Traced, join
from scenarist.support.diagnostics import Report, ScenarioError, SourceFile, Span, error

_SEPARATORS = ",;\t"
_NAMED_SEPARATOR = re.compile(r'(?i) *"?sep=(.)"?[,;\t ]*\n')
_DOUBLED = re.compile('""')
_INVISIBLE_EDGE = re.compile(rf"^[\s{INVISIBLE}]+|[\s{INVISIBLE}]+$")
# The heading is looked for among so many rows that are not empty.
_MOST_TITLE_ROWS = 20


class _Cell(NamedTuple):
    span: Span
    text: Traced


def with_rows(declared: Record, file: SourceFile) -> Record:
    """A copy of the table or force, with the file's rows."""
    made = rows_text(file, "count" if declared["kind"] == "forces" else "name").as_file(file)
    lines = [word(line[0], Span(made, *line.span())) for line in re.finditer(".+", made.text)]
    filled = record(declared.span, **{**declared, "rows": table_rows(lines)})
    del filled["rows from"]
    validate(filled)
    return filled


def rows_text(file: SourceFile, telling: str) -> Traced:
    """`telling` is a column that marks the heading among title rows."""
    heading, *rows = _table(file, telling)
    names = [Traced.at(_column(cell.text.text), cell.span.start) for cell in heading]
    report = Report()
    for place, (cell, name) in enumerate(zip(heading, names, strict=True)):
        if name and not name.text.isidentifier():
            hint = "The heading names each column with letters, digits, spaces and _."
            report.add(error("table", cell.span, f"'{cell.text.text}' is no column name.", hint))
        elif name and name.text in [other.text for other in names[:place]]:
            report.add(
                error("table", cell.span, f"The column '{name.text}' comes twice.", "Keep one of them.")
            )
    used = [place for place, name in enumerate(names) if name]
    lines = [cells.row([names[place] for place in used], heading[0].span.start)]
    for row in rows:
        if stray := next((c for place, c in enumerate(row) if c.text and place not in used), None):
            hint = "Name its column in the heading, or put a cell that holds the separator in quotes."
            report.add(error("table", stray.span, "This cell is under no heading.", hint))
        written = [cells.cell(row[place].text) if place < len(row) else Traced.at("") for place in used]
        lines.append(cells.row(written, row[0].span.start))
    if _is_total(rows):
        hint = "Remove it, or it would be a row of the game."
        report.add(error("table", rows[-1][0].span, "This row adds up the others.", hint))
    report.stop_if_failed()
    return tidy(join(lines, "\n"))


def _is_total(rows: list[list[_Cell]]) -> bool:
    def column(place: int) -> list[int]:
        texts = (row[place].text.text if place < len(row) else "" for row in rows)
        return [int(text) if re.fullmatch(r"-?[0-9]{1,10}", text) else 0 for text in texts]

    if len(rows) < 2 or not any(re.fullmatch(r"(?i)(grand )?(total|sum)s?:?", c.text.text) for c in rows[-1]):
        return False
    return any(last and sum(above) == last for *above, last in map(column, range(len(rows[-1]))))


def _column(written: str) -> str:
    return re.sub(r"[\s-]+", "_", plain_name(written).strip().lower())


def _table(file: SourceFile, telling: str) -> list[list[_Cell]]:
    """The heading and the rows under it, by the separator that gives the likeliest heading."""
    named = _NAMED_SEPARATOR.match(file.text)
    readings = []
    for separator in named[1] if named else _SEPARATORS:
        rows, problem = _rows(file, named.end() if named else 0, separator)
        widths = [sum(bool(cell.text) for cell in row) for row in rows[:_MOST_TITLE_ROWS]]
        ranks = [_rank(row, telling) for row in rows[:_MOST_TITLE_ROWS]]
        # A title has fewer cells than the heading. Anything else above it would be a row that is lost.
        fitting = [n for n in range(len(ranks)) if all(width < max(widths[n], 2) for width in widths[:n])]
        start = max(fitting, key=lambda n: ranks[n], default=0)
        readings.append((ranks[start] if ranks else (False, False, 0), rows[start:], problem))
    _, rows, problem = max(readings, key=lambda reading: reading[0])
    if problem is not None:
        raise problem
    if not rows:
        hint = "Its first row names the columns, and the rest are the table's rows."
        raise error("table", Span(file, 0, 0), "This file has no rows.", hint)
    return rows


def _rank(row: list[_Cell], telling: str) -> tuple[bool, bool, int]:
    names = [_column(cell.text.text) for cell in row if cell.text]
    return telling in names, len(names) > 1 and all(map(str.isidentifier, names)), len(names)


def _rows(file: SourceFile, at: int, separator: str) -> tuple[list[list[_Cell]], ScenarioError | None]:
    """The rows that are not empty, up to the first fault. The `csv` module tells no cell's place."""
    ends, gap = re.escape(separator), "" if separator == " " else " *"
    pattern = re.compile(rf'(?:{gap}"((?:[^"]|"")*+)"{gap}|(?!{gap}")([^{ends}\n]*))({ends}|\n|\Z)')
    rows: list[list[_Cell]] = []
    row: list[_Cell] = []
    while found := pattern.match(file.text, at):
        is_quoted = found[1] is not None
        start, end = found.span(1 if is_quoted else 2)
        text = Traced.of(file.text[start:end], start).sub(_INVISIBLE_EDGE, lambda _: "")
        span = Span(file, text.start, text.origins[-1] + 1) if text else Span(file, start, end)
        row.append(_Cell(span, text.sub(_DOUBLED, lambda _: '"') if is_quoted else text))
        at = found.end()
        if found[3] != separator:
            rows += [row] if any(cell.text for cell in row) else []
            row = []
        if not found[3]:
            return rows, None
    hint = 'Close it with " just before the next separator, and write a quote inside it as "".'
    return rows, error("table", Span(file, at, at + 1), "This cell's quotes do not close it.", hint)
