"""Writes a spreadsheet's rows as a table that means the same in a source file."""

from collections.abc import Iterator

from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.cell_text import sheet_headings, sheet_text
from scenarist.front.syntax.nodes import Node
from scenarist.front.typecheck.cells import column_called, unread_columns


def inlined_rows(filled: s.Table | s.Rule, declarations: list[s.Declaration]) -> str:
    """In source, a column that the table lacks is an error, and a bare word may be a constant."""
    table = filled.name if isinstance(filled, s.Table) else "Unit"
    types: dict[str, str] = {one.name: one.type.span.text for one in _fields(table, [filled, *declarations])}
    headings = sheet_headings(filled)
    unread = unread_columns(headings, types)
    columns = {one: types.get(column_called(one, types)) for one in headings if one not in unread}
    rows = [
        [_cell(row.cells.get(one), kind == "text") for one, kind in columns.items()] for row in filled.rows
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in [[*map(str, columns)] or ["name"], *rows])


def _fields(table: str, declarations: list[s.Declaration]) -> Iterator[s.Stored]:
    """In every set-up, so that no column is lost that a variant reads."""
    for declared in s.flattened(declarations):
        if isinstance(declared, s.Table) and declared.name == table:
            yield from declared.columns
        elif isinstance(declared, s.Stored) and declared.table == table:
            yield declared


def _cell(cell: Node | None, is_text: bool) -> str:
    if cell is None:
        return ""
    return f'"{sheet_text(cell)}"' if is_text and cell.kind != "text" else cell.span.text
