from collections.abc import Iterator

from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.types import table_of
from scenarist.linter.code import Code
from scenarist.linter.context import Context
from scenarist.linter.moments import Moments
from scenarist.support.diagnostics import Diagnostic, listing

_FARMS = """
        table Army: elves, orcs, feudals
        table Farm(armies: set of Army, crop: 1..3):
          | name  | armies | crop |
          | grove | elves  | 2    |
          | pit   | %s | 1    |
        value harvest(army: Army) gives number:
          let farm = first(row in Farm where army in row.armies)
          return farm.crop
"""
MISSING_ENTRY = Code(
    "missing-entry",
    "warning",
    finds="A table is looked up by a key that no row has, and the result is never tested for `none`.",
    why="The game stops with a fault as soon as that key comes up.",
    wrong=_FARMS % "orcs  ",
    repaired=_FARMS % "[orcs, feudals]",
)


def check(context: Context) -> Iterator[Diagnostic]:
    # A scenario may change one cell of a table that its game looks up.
    own_columns = {
        stored
        for stored in context.program.fields
        if stored.table and stored.table.kind == "table" and not stored.keys and table_of(stored.type)
        if any(map(context.owns, stored.written.values()))
    }
    for routine in context.program.routines:
        # Only a first line: a later one may follow a test of the key.
        match context.program.body(routine):
            case [
                m.Let(value=m.Builtin(op=ops.FIRST | ops.ONLY, arguments=[m.Query() as query])) as let,
                *rest,
            ]:
                column = _key_column(query, routine)
                if column in own_columns and _is_trusted(let.variable, tuple(rest)):
                    yield from _missing(context, column, let)


def _key_column(query: m.Query, routine: m.Routine) -> m.Field | None:
    match query.where:
        case m.Builtin(op=ops.IN, arguments=[one, other]) | m.Binary(operator="==", left=one, right=other):
            for key, cell in ((one, other), (other, one)):
                key, cell = m.unconverted(key), m.unconverted(cell)
                is_key = isinstance(key, m.Local) and key.variable in routine.parameters
                if is_key and isinstance(cell, m.Read) and m.mentions(cell) == {query.variable}:
                    return cell.field if isinstance(query.source, m.Everything) else None
    return None


def _is_trusted(row: m.Variable, steps: m.Block) -> bool:
    """Whether its fields are read, and nothing else is done with it."""
    parts = list(m.walk(*steps))
    uses = sum(isinstance(part, m.Local) and part.variable is row for part in parts)
    owners = [part.indices[0] for part in parts if isinstance(part, m.Read) and part.indices]
    return 0 < uses == sum(isinstance(owner, m.Local) and owner.variable is row for owner in owners)


def _missing(context: Context, column: m.Field, let: m.Let) -> Iterator[Diagnostic]:
    keys, table = table_of(column.type), column.table
    assert keys is not None and table is not None
    cells = [column.cells.get((row,), column.start) for row in range(1, table.size + 1)]
    listed = {key for cell in cells for key in (cell if isinstance(cell, tuple) else [cell])}
    missing = [name for row, name in enumerate(keys.rows, 1) if row not in listed]
    # A table that lists only a few is for those few.
    if 0 < 2 * len(missing) < keys.size and not context.shared(Moments).changes[column]:
        span = next(span for span in (table.span, *column.written.values()) if context.owns(span))
        yield MISSING_ENTRY.at(
            span,
            f"{table.name} has no entry for {listing(missing)}.",
            f"Add a row, or put that among the '{column.name}' of one.",
            ("It is looked up here.", let.span),
        )
