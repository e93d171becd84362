"""Writes a spreadsheet's rows as a table that means the same in a source file."""

from collections.abc import Iterator

from scenarist.front.syntax.cells import sheet_headings, sheet_text
from scenarist.front.syntax.nodes import Node, Record
from scenarist.front.typecheck.cells import column_called, unread_columns


def inlined_rows(filled: Record, declarations: list[Record]) -> str:
    """In source, a column that the table lacks is an error, and a bare word may be a constant."""
    table = "Unit" if filled["kind"] == "forces" else filled["name"]
    types = {field["name"]: field["type"].span.text for field in _fields(table, [filled, *declarations])}
    headings = sheet_headings(filled)
    unread = unread_columns(headings, types)
    columns = {one: types.get(column_called(one, types)) for one in headings if one not in unread}
    rows = [[_cell(row.get(one), kind == "text") for one, kind in columns.items()] for row in filled["rows"]]
    return "\n".join(f"| {' | '.join(row)} |" for row in [[*map(str, columns)] or ["name"], *rows])


def _fields(table: str, declarations: list[Record]) -> Iterator[Record]:
    """In every set-up, so that no column is lost that a variant reads."""
    for declared in declarations:
        yield from _fields(table, declared.get("declarations", []))
        if declared["kind"] == "table" and declared["name"] == table:
            yield from declared.get("columns", [])
        elif declared["kind"] == "field" and declared["table"] == table:
            yield declared


def _cell(cell: Node | None, is_text: bool) -> str:
    if cell is None:
        return ""
    return f'"{sheet_text(cell)}"' if is_text and cell.kind != "text" else cell.span.text
