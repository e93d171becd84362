"""Sorts the lines of a parsed declaration. As plain JSON, the declarations are the document.

Expressions, types and blocks become their source text in JSON.
"""

import itertools
import re
import textwrap
from collections.abc import Sequence

from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.cell_text import once_each
from scenarist.front.syntax.grammar import Unsorted, expression, parse
from scenarist.front.syntax.nodes import Node, Syntax, Word, word
from scenarist.support.diagnostics import Report, Span, error


def declaration(parsed: object) -> s.Declaration:
    match parsed:
        case Unsorted("replacement", _, [inner]):
            return declaration(inner).but(replace=True)
        case Unsorted("table", span, [name, columns, *content]):
            return _with_content(s.Table(span, kind="table", name=name, columns=columns), *content)
        case Unsorted("extension", span, [name, content]):
            return _with_content(s.Table(span, kind="extension", name=name), content)
        case Unsorted("board", span, [rows]):
            return s.Board(span, rows=tuple(tuple(map(_slot, _cells(row))) for row in rows))
        case Unsorted("rule" | "spell" as kind, span, [name, description, entries]):
            return _with_entries(s.Rule(span, kind=kind, name=name, description=description), entries)
        case Unsorted("forces", span, [names, sides, description, entries]):
            forces = _with_entries(s.Rule(span, kind="forces", description=description), entries)
            if sides and len(names) > 1:
                hint = "Write: forces NAME of SIDE, SIDE:"
                raise error("syntax", names[1].span, "A force has one name.", hint)
            return forces.but(sides=sides or names, name=sides and names[0])
        case Unsorted("victory", span, [name, lines]):
            rulings = tuple(line.parts[0] for line in lines if isinstance(line, Unsorted))
            moments = tuple(line for line in lines if isinstance(line, s.Moment | s.Scoring))
            return s.Victory(span, name=name, moments=moments).but(rulings=rulings or None)
        case Unsorted(kind, span, parts):
            *head, inline = (*parts, None)[: 4 if kind == "variant" else 2]
            parsed = s.made(kind, span, head).but(declarations=(inline,) if inline else ())
    assert isinstance(parsed, s.Declaration)
    return parsed


def _cells(row: Word) -> list[Word]:
    """The text between the bars of a row. A bar inside quotes is text."""
    file, start, _ = row.span
    bars = [found.start() for found in re.finditer(r'"[^"]*"|\|', row) if found[0] == "|"]
    if row[bars[-1] + 1 :].strip() or len(bars) < 2:
        raise error("syntax", row.span, "This row does not end with a bar.", "Close its last cell with |.")
    cells = []
    for left, right in itertools.pairwise(bars):
        inside = row[left + 1 : right]
        at = start + left + 1 + (len(inside) - len(inside.lstrip()) if inside.strip() else 0)
        cells.append(word(inside.strip(), Span(file, at, at + len(inside.strip()))))
    return cells


def _expression(cell: Word) -> Node:
    # Most cells are one word, and the parser is slow to start.
    if cell.isascii() and cell.isdigit():
        return s.Number(cell.span, cell)
    if cell.isidentifier() and cell not in ("yes", "no", "none"):
        return s.Name(cell.span, cell)
    if re.fullmatch(r'"[^"{}]+"', cell):
        return s.Text(cell.span, (cell[1:-1],))
    return expression(cell.span.file, cell.span.start, cell)


def table_rows(lines: Sequence[Word], are_named: bool = True) -> tuple[s.Row, ...]:
    problems = Report()
    with once_each(problems) as report:
        rows = _rows(lines, are_named, report)
    problems.stop_if_failed()
    return rows


def _rows(lines: Sequence[Word], are_named: bool, report: Report) -> tuple[s.Row, ...]:
    header = _cells(lines[0])
    for place, name in enumerate(header):
        if name in header[:place] or not name.isidentifier():
            message = (
                f"The column '{name}' comes twice." if name.isidentifier() else "This is no column name."
            )
            raise error("table", name.span, message, "The first row of a table names each column once.")
    rows = []
    for line in lines[1:]:
        cells = _cells(line)
        if all(re.fullmatch(r":?-+:?", cell) for cell in cells):
            continue  # The rule under a Markdown table's heading.
        if len(cells) != len(header):
            message = f"This row has {len(cells)} cells, but the table has {len(header)} columns."
            raise error("table", line.span, message, f"The columns are {', '.join(header)}.")
        if are_named and any(name == "name" and not cell for name, cell in zip(header, cells, strict=True)):
            hint = "Give it one. To have every row numbered, remove the column 'name'."
            report.add(error("schema", line.span, "This row needs its 'name'.", hint))
        given = ((name, cell) for name, cell in zip(header, cells, strict=True) if cell)
        rows.append(s.Row(line.span, {name: _expression(cell) for name, cell in given}))
    return tuple(rows)


def _with_content(table: s.Table, content: Unsorted | tuple[Word, ...] = ()) -> s.Table:
    if isinstance(content, Unsorted):
        return table.but(rows=(), rows_from=content.parts[0])
    if content and content[0].startswith("|"):
        return table.but(rows=table_rows(content))
    return table.but(rows=tuple(s.Row(name.span, {"name": _expression(name)}) for name in content))


def _slot(cell: Word) -> s.Slot:
    slot = parse("slot", cell.span.file, cell.span.start, cell) if cell else s.Slot(cell.span)
    assert isinstance(slot, s.Slot)
    return slot


def _with_entries(rule: s.Rule, entries: tuple[s.Clause | Word | Unsorted, ...]) -> s.Rule:
    """Any key is taken: the schema judges it."""
    lines, keys = [entry for entry in entries if isinstance(entry, Word)], dict[Word, Node]()
    sheets, rulings = list[tuple[Span, Word]](), list[Word]()
    for entry in entries:
        match entry:
            case Unsorted("csv", span, [file]):
                sheets.append((span, file))
            case Unsorted("ruling", _, [text]):
                rulings.append(text)
            case Unsorted("entry", _, [key, value]):
                name = word(" ".join(key.parts), key.span) if isinstance(key, Unsorted) else key
                if name in keys:
                    first = ("The first is here.", keys[name].span)
                    message = f"'{name}' is given twice."
                    raise error("duplicate", name.span, message, "Keep one of them.", first)
                keys[name] = value
    if sheets and (lines or len(sheets) > 1):
        raise error("duplicate", sheets[-1][0], "The rows are given twice.", "Keep one table or one file.")
    return rule.but(
        keys=keys if keys or rule.kind != "rule" else None,
        clauses=s.each(s.Clause, entries) or None,
        rulings=tuple(rulings) or None,
        rows_from=sheets[0][1] if sheets else None,
        rows=table_rows(lines, are_named=False) if lines else None,
    )


def plain(value: object) -> object:
    """A declaration, or a part of one, as JSON."""
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if not isinstance(value, Node) or isinstance(value, s.Argument | s.Outcome):
        value = value.entries() if isinstance(value, Syntax) else value
        if isinstance(value, dict):
            return {str(key): plain(item) for key, item in value.items()}
        return str(value) if isinstance(value, str) else value
    text = value.span.text.strip()
    if re.fullmatch(r"0|-?[1-9][0-9]{0,14}", text):
        return int(text)
    if isinstance(value, s.Block):
        first = value.steps[0].span
        line_start = first.file.text.rfind("\n", 0, first.start) + 1
        margin = re.sub(r"\S", " ", first.file.text[line_start : first.start])
        return textwrap.dedent(margin + first.file.text[first.start : value.span.end]).strip()
    return text
