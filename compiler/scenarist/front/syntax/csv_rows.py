"""Reads a table as a spreadsheet saves it, and writes it as rows of the language."""

import re
from typing import NamedTuple

from scenarist.front.syntax import cell_text
from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.document import table_rows
from scenarist.front.syntax.nodes import word
from scenarist.front.syntax.row_names import name_from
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


def with_rows(declared: s.Table | s.Rule, file: SourceFile) -> s.Table | s.Rule:
    """A copy of the table or force, with the file's rows."""
    made = _rows_text(declared, file).as_file(file)
    lines = [word(line[0], Span(made, *line.span())) for line in re.finditer(".+", made.text)]
    rows = table_rows(lines, are_named=declared.kind != "forces")
    filled = declared.but(rows=rows, rows_from=None)
    validate(filled)
    return filled


def _rows_text(declared: s.Table | s.Rule, file: SourceFile) -> Traced:
    fields = {_column(column.name) for column in declared.columns} if isinstance(declared, s.Table) else set()
    heading, *rows = _table(file, "count" if declared.kind == "forces" else "name", fields)
    names = _names(heading, declared, fields)
    lines = [cell_text.row([Traced.at(name, heading[place].span.start) for place, name in names.items()])]
    problems = Report()
    with cell_text.once_each(problems) as report:
        for row in rows:
            if stray := next((c for place, c in enumerate(row) if c.text and place not in names), None):
                hint = "Name its column in the heading, or put a cell that holds the separator in quotes."
                report.add(error("table", stray.span, "This cell is under no heading.", hint))
            elif _is_caption(row, names):
                hint = "Remove it. If it is a row of the game, fill in another of its cells."
                report.add(error("table", row[0].span, "This looks like a heading or a footnote.", hint))
            texts = ((row[at].text if at < len(row) else Traced.at(""), name) for at, name in names.items())
            lines.append(cell_text.row([_written(text, name) for text, name in texts], row[0].span.start))
    if _is_total(rows):
        hint = "Remove it, or it would be a row of the game."
        problems.add(error("table", rows[-1][0].span, "This row adds up the others.", hint))
    problems.stop_if_failed()
    return tidy(join(lines, "\n"))


def _names(heading: list[_Cell], declared: s.Table | s.Rule, fields: set[str]) -> dict[int, str]:
    """The name of each column that has a heading, by its place."""
    names, seen = {}, set()
    plain = {cell.text.text.lower() for cell in heading}
    for place, cell in enumerate(heading):
        if cell.text:
            name = _column(cell.text.text, place + 1)
            if name in plain and re.search(r"[^\w\s]", cell.text.text):
                name = f"{name}_{place + 1}"  # Such as 'Cost %' beside 'Cost'.
            names[place] = name
            if name in seen:
                raise error("table", cell.span, f"The column '{name}' comes twice.", "Keep one of them.")
            seen.add(name)
    if isinstance(declared, s.Table) and "name" not in seen:
        table = _column(declared.name).replace("_", "")
        for place, name in names.items():
            if name not in fields and name.replace("_", "") in (table, f"{table}name"):
                return names | {place: "name"}
    return names


def _written(text: Traced, column: str) -> Traced:
    text = cell_text.one_line(text.sub(cell_text.CONTROLS, lambda _: " "))
    is_words = column == "name" and cell_text.is_wordy_name(text.text)
    return cell_text.cell(text, is_text=is_words or '"' in text.text or "#" in text.text)


def _is_caption(row: list[_Cell], names: dict[int, str]) -> bool:
    """Words alone in a wide table, which would otherwise be taken for a row with nothing filled in."""
    (place, text), *others = [(place, cell.text.text) for place, cell in enumerate(row) if cell.text]
    is_words = cell_text.is_wordy_name(text) if names[place] == "name" else "name" not in names.values()
    return is_words and len(names) > 2 and not others and not text.lstrip("-").isdigit()


def _is_total(rows: list[list[_Cell]]) -> bool:
    def column(place: int) -> list[int]:
        texts = (row[place].text.text if place < len(row) else "" for row in rows)
        return [int(text) if re.fullmatch(r"-?[0-9]{1,10}", text) else 0 for text in texts]

    if len(rows) < 2 or not any(re.fullmatch(r"(?i)(grand )?(total|sum)s?:?", c.text.text) for c in rows[-1]):
        return False
    return any(last and sum(above) == last for *above, last in map(column, range(len(rows[-1]))))


def _column(written: str, place: int = 0) -> str:
    plain = plain_name(written).lower()
    return plain if plain.isidentifier() else name_from(plain, "column", place)


def _table(file: SourceFile, telling: str, fields: set[str]) -> list[list[_Cell]]:
    """The heading and the rows under it, by the separator that gives the likeliest heading."""
    named = _NAMED_SEPARATOR.match(file.text)
    readings = []
    for separator in named[1] if named else _SEPARATORS:
        rows, problem = _rows(file, named.end() if named else 0, separator)
        widths = [sum(bool(cell.text) for cell in row) for row in rows[:_MOST_TITLE_ROWS]]
        ranks = [_rank(row, telling, fields) for row in rows[:_MOST_TITLE_ROWS]]
        # A title has fewer cells than the heading. Anything else above it would be a row that is lost.
        fitting = [n for n in range(len(ranks)) if all(width < max(widths[n], 2) for width in widths[:n])]
        start = max(fitting, key=lambda n: ranks[n], default=0)
        readings.append((ranks[start] if ranks else (False, 0, False, 0), rows[start:], problem))
    _, rows, problem = max(readings, key=lambda reading: reading[0])
    if problem is not None:
        raise problem
    if not rows:
        hint = "Its first row names the columns, and the rest are the table's rows."
        raise error("table", Span(file, 0, 0), "This file has no rows.", hint)
    return rows


def _rank(row: list[_Cell], telling: str, fields: set[str]) -> tuple[bool, int, bool, int]:
    """`telling` is the column that most marks the heading among title rows."""
    texts = [cell.text.text for cell in row if cell.text]
    names = {_column(text) for text in texts}
    are_words = len(texts) > 1 and all(re.fullmatch(r"[^\W\d][\w\s-]*", text) for text in texts)
    return telling in names, len(names & fields), are_words, len(texts)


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
