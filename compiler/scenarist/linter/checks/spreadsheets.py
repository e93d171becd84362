from collections.abc import Iterator

from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.cell_text import sheet_headings
from scenarist.front.syntax.nodes import Word
from scenarist.front.typecheck.cells import column_called, unread_columns
from scenarist.language.tree import Field
from scenarist.language.types import Number
from scenarist.linter.code import Code
from scenarist.linter.context import Context
from scenarist.support.diagnostics import Diagnostic, listing

UNREAD_COLUMN = Code(
    "unread-column",
    "note",
    finds="A spreadsheet has a column that its table lacks.",
    why="It is left unread, which is right for remarks and working. If the game needs it, declare it.",
    wrong="""
        # units.csv holds:
        #   name,cost,remarks
        #   archer,2,too cheap?
        table Troop(cost: 0..9): rows from "units.csv"
        procedure play:
          log "An archer costs {archer.cost}."
          draw "time"
    """,
    repaired="""
        # units.csv holds:
        #   name,cost,remarks
        #   archer,2,too cheap?
        table Troop(cost: 0..9, remarks: text): rows from "units.csv"
        procedure play:
          log "An archer costs {archer.cost}: {archer.remarks}"
          draw "time"
    """,
)
EMPTY_CELL = Code(
    "empty-cell",
    "warning",
    finds="A spreadsheet has no figure in a column of numbers that has no default.",
    why="It may mean 0, or not yet decided. It reads as 0, or as the lowest figure if the column has no 0.",
    wrong="""
        # units.csv holds:
        #   name,cost
        #   archer,
        table Troop(cost: 1..9): rows from "units.csv"
        procedure play:
          log "An archer costs {archer.cost}."
          draw "time"
    """,
    repaired="""
        # units.csv holds:
        #   name,cost
        #   archer,
        table Troop(cost: 1..9 = 2): rows from "units.csv"
        procedure play:
          log "An archer costs {archer.cost}."
          draw "time"
    """,
)


def check(context: Context) -> Iterator[Diagnostic]:
    for declared in context.new:
        if isinstance(declared, s.Table | s.Rule) and (headings := sheet_headings(declared)):
            table = "Unit" if declared.kind == "forces" else str(declared.name)
            fields = {f.name: f for f in context.program.fields if f.table and f.table.name == table}
            if unread := unread_columns(headings, fields):
                yield _unread(table, unread, is_named="name" in headings or declared.kind == "forces")
            for heading in headings:
                stored = fields.get(column_called(heading, fields))
                if stored and isinstance(stored.type, Number) and stored.default is None:
                    yield from _empty(heading, stored, declared.rows)


def _unread(table: str, columns: list[Word], is_named: bool) -> Diagnostic:
    names = listing([f"'{column}'" for column in columns], "or")
    message = f"{table} has no {names}, so the game does not read {'them' if columns[1:] else 'it'}."
    hint = "Declare a column that the game needs."
    numbered = " The rows are numbered; to name them, head their column 'name'."
    return UNREAD_COLUMN.at(columns[0].span, message, hint if is_named else hint + numbered)


def _empty(heading: Word, stored: Field, rows: tuple[s.Row, ...]) -> Iterator[Diagnostic]:
    if empty := [row for row in rows if heading not in row.cells]:
        where = f"this row and {len(empty) - 1:,} more" if empty[1:] else "this row"
        message = f"'{stored.name}' is empty in {where}, and reads as {stored.start}."
        hint = f"Fill it in, or say what empty means by putting '= {stored.start}' after the column's type."
        yield EMPTY_CELL.at(empty[0].span, message, hint, ("The column is declared here.", stored.span))
