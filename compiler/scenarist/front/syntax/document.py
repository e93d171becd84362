"""Parsed declarations in, records out. As plain JSON, the records are the document.

Expressions, types and blocks stay `Node`s in a record, and become their source text in JSON.
"""

import itertools
import re
import textwrap
from collections.abc import Callable
from typing import Any

from scenarist.front.syntax.cells import once_each
from scenarist.front.syntax.grammar import parse
from scenarist.front.syntax.nodes import Node, Record, Word, record, word
from scenarist.support.diagnostics import Report, Span, error

_STORAGE = ("name", "keys", "type", "start", "traits")
_ROUTINE = ("name", "parameters", "gives", "body")
_PATTERN = ("on", "names")

# The key that each part of a grammar rule gets.
_KEYS: dict[str, tuple[str, ...]] = {
    "header": ("form", "title", "extends"),
    "language": ("version",),
    "note": ("topic", "text"),
    "import": ("how", "source"),
    "setting": ("name", "field", "to"),
    "drop": ("names",),
    "const": ("name", "type", "is"),
    "option": ("name", "description", "values", "default"),
    "variant": ("name", "description", "needs", "inline"),
    "condition": ("when", "inline"),
    "standalone": (),
    "table": ("name", "columns", "content"),
    "extension": ("name", "content"),
    "column": ("name", "type", "start"),
    "grid": ("name", "columns", "where"),
    "piece": ("name", "up to", "fields"),
    "member": _STORAGE,
    "var": _STORAGE,
    "field": ("table", *_STORAGE),
    "side": ("name", "fields", "played by"),
    "argument": ("name", "is"),
    "sides": ("names", "up to"),
    "windows": ("names",),
    "board": ("rows",),
    "drawing": ("of", "lines"),
    "value": _ROUTINE,
    "procedure": _ROUTINE,
    "script": _ROUTINE,
    "action": ("name", "choices", "secretly", "during", "saying", "body"),
    "describe": ("name", "type", "as"),
    "phrase": (*_PATTERN, "as"),
    "display": ("body",),
    "sheet": ("name", "heading", "for", "body"),
    "look": ("of", "body"),
    "check": ("name", "description", "after", "body"),
    "invariant": ("name", "description", "holds"),
    "rule": ("name", "description", "entries"),
    "spell": ("name", "description", "entries"),
    "forces": ("names", "sides", "description", "entries"),
    "hook": ("moment", *_PATTERN, "when", "body"),
    "forbid": (*_PATTERN, "when"),
    "allow": (*_PATTERN, "despite", "when"),
    "modify": (*_PATTERN, "operator", "by", "rounded", "when"),
    "whenever": ("holds", "body"),
    "decide": (*_PATTERN, "for", "when", "prefer"),
    "strategy": ("name", "description", "tactics"),
    "tactic": (*_PATTERN, "during", "for", "when", "prefer"),
    "pass_tactic": ("on", "during", "for", "when"),
    "guess": ("body",),
    "victory": ("name", "moments"),
    "moment": ("moment", *_PATTERN, "when", "by", "endings"),
    "any_moment": ("when", "by", "endings"),
    "ending": ("figures", "outcome", "when"),
    "win": ("winner", "grade", "label"),
    "draw": ("label",),
    "loss": ("label",),
    "track": ("name", "field", "description", "moment", *_PATTERN, "when", "is"),
    "test": ("name", "covers", "with", "body"),
    "setup": ("name", "is"),
    "used": ("module",),
    "slot": ("holds", "rotated", "chosen by"),
}
_LISTS = frozenset(
    {"names", "columns", "members", "keys", "traits", "parameters", "choices", "entries", "binders"}
    | {"moments", "tactics", "endings", "strings", "setups", "rows", "arguments"}
)
_CLAUSES = ("hook", "forbid", "allow", "modify", "whenever", "decide")


def declaration(node: Node) -> Record:
    if node.kind == "replacement":
        made = declaration(node.parts[0])
        made["replace"] = True
        return made
    entries = dict(zip(_KEYS[node.kind], map(_part, node.parts), strict=False))
    made = record(node.span, kind=node.kind, **entries)
    if node.kind in _FINISHERS:
        _FINISHERS[node.kind](made)
    return made


def _part(part: Any) -> Any:
    if not isinstance(part, Node):
        return part
    if part.kind in _LISTS:
        return [_part(item) for item in part.parts if item is not None]
    return declaration(part) if part.kind in _KEYS else part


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
        return Node("number", (cell,), cell.span)
    if cell.isidentifier() and cell not in ("yes", "no", "none"):
        return Node("name", (cell,), cell.span)
    if re.fullmatch(r'"[^"{}]+"', cell):
        return Node("text", (cell[1:-1],), cell.span)
    return parse("expr", cell.span.file, cell.span.start, cell)


def table_rows(lines: list[Word], are_named: bool = True) -> list[Record]:
    problems = Report()
    with once_each(problems) as report:
        rows = _rows(lines, are_named, report)
    problems.stop_if_failed()
    return rows


def _rows(lines: list[Word], are_named: bool, report: Report) -> list[Record]:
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
        row = record(line.span)
        row.update({name: _expression(cell) for name, cell in zip(header, cells, strict=True) if cell})
        rows.append(row)
    return rows


def _finish_table(table: Record) -> None:
    content = table.pop("content", [])
    if isinstance(content, Node):
        table["rows"], table["rows from"] = [], content.parts[0]
    elif content and content[0].startswith("|"):
        table["rows"] = table_rows(content)
    else:
        table["rows"] = [record(name.span, name=_expression(name)) for name in content]


def _finish_board(board: Record) -> None:
    board["rows"] = [
        [
            declaration(parse("slot", cell.span.file, cell.span.start, cell))
            if cell
            else record(cell.span, kind="slot")
            for cell in _cells(row)
        ]
        for row in board["rows"]
    ]


def _finish_entries(owner: Record) -> None:
    """Sorts the lines of a rule, spell or force. Any key is taken: the schema judges it."""
    lines: list[Word] = []
    sheets: list[Node] = []
    for entry in owner.pop("entries"):
        if isinstance(entry, Word):
            lines.append(entry)
        elif isinstance(entry, Record) and entry["kind"] in _CLAUSES:
            owner.setdefault("clauses", []).append(entry)
        elif entry.kind == "csv":
            sheets.append(entry)
        elif entry.kind == "ruling":
            owner.setdefault("rulings", []).append(entry.parts[0])
        else:
            key, value = entry.parts
            name = word(" ".join(key.parts), key.span) if isinstance(key, Node) else key
            keys = owner.setdefault("keys", record(owner.span))
            if name in keys:
                first = ("The first is here.", keys[name].span)
                raise error("duplicate", name.span, f"'{name}' is given twice.", "Keep one of them.", first)
            keys[name] = value
    if sheets and (lines or len(sheets) > 1):
        raise error("duplicate", sheets[-1].span, "The rows are given twice.", "Keep one table or one file.")
    if sheets:
        owner["rows from"] = sheets[0].parts[0]
    if lines:
        owner["rows"] = table_rows(lines, are_named=False)
    if owner["kind"] != "rule":
        owner.setdefault("keys", record(owner.span))


def _finish_forces(forces: Record) -> None:
    _finish_entries(forces)
    names = forces.pop("names")
    if "sides" not in forces:
        forces["sides"] = names
    elif len(names) > 1:
        raise error("syntax", names[1].span, "A force has one name.", "Write: forces NAME of SIDE, SIDE:")
    else:
        forces["name"] = names[0]


def _finish_victory(victory: Record) -> None:
    entries = victory["moments"]
    victory["moments"] = [entry for entry in entries if isinstance(entry, Record)]
    if rulings := [entry.parts[0] for entry in entries if isinstance(entry, Node)]:
        victory["rulings"] = rulings


def _finish_group(group: Record) -> None:
    group["declarations"] = [group.pop("inline")] if "inline" in group else []


_FINISHERS: dict[str, Callable[[Record], None]] = {
    "table": _finish_table,
    "extension": _finish_table,
    "board": _finish_board,
    "rule": _finish_entries,
    "spell": _finish_entries,
    "forces": _finish_forces,
    "victory": _finish_victory,
    "variant": _finish_group,
    "condition": _finish_group,
    "standalone": _finish_group,
}


def plain(value: Any) -> Any:
    """A record as JSON."""
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [plain(item) for item in value]
    if not isinstance(value, Node):
        return str(value) if isinstance(value, str) else value
    text = value.span.text.strip()
    if re.fullmatch(r"-?[0-9]{1,15}", text):
        return int(text)
    if value.kind == "block":
        first = value.parts[0].span
        line_start = first.file.text.rfind("\n", 0, first.start) + 1
        margin = re.sub(r"\S", " ", first.file.text[line_start : first.start])
        return textwrap.dedent(margin + first.file.text[first.start : value.span.end]).strip()
    return text
