"""Lowers `refuse` and `warn`, and works out which line of the scenario they are about."""

from collections.abc import Iterator

from scenarist.analysis.footprint import cell_number, cells_of
from scenarist.codegen import access, scalars, text
from scenarist.codegen.emitter import Emitter
from scenarist.language import tree as m
from scenarist.language.tree import Problem
from scenarist.language.types import Ref, table_of
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value
from scenarist.runtime.compiled.memory import Tag
from scenarist.support.diagnostics import Span


def lower(code: Emitter, command: m.Refuse) -> None:
    """The message is a line of the log. The place to blame counts from 1, and is 0 if there is none.

    In play, that place is the fault's value. In a check, the line's viewer is minus the site of the
    statement, and a second line follows whose viewer is the place.
    """
    words, *about = command.arguments
    blamed = code.local(0)
    with code.block() as found:
        for place in (place for thing in about for place in _own_places(code, thing)):
            code.set(blamed, place)
            code.leave_if(blamed, found)
        if about and (row := _row_of(about[0])):
            code.set(blamed, _row_place(code, row, _declarations(row)))
        if about and code.unit.checking:
            code.leave_if(blamed, found)
            code.set(blamed, code.unit.place(command.span) + 1)
    # A check goes on. So does the check that called a procedure, if that has nothing to give back.
    leaves = code.unit.checking and code.routine is not None and code.routine.result is None
    severity = command.severity or ("error" if leaves else None)
    problem = Problem(severity or "refused", "", command.hint)
    code.log(Tag.LINE, -code.site(problem, command.span) if severity else 0)
    text.write(code, words)
    if not severity:
        code.fault_if(1, problem, command.span, blamed)
        return
    code.log(Tag.LINE, blamed)
    if not command.severity:
        code.emit(ir.Return(0))


def blamed_place(code: Emitter, blame: m.Blame) -> Value:
    places, picked = dict(enumerate(blame.places, 1)), scalars.scalar(code, blame.arguments[0])
    return _looked_up(code, places, len(places) + 1, picked)


def _own_places(code: Emitter, thing: m.Expr) -> Iterator[Value]:
    """Where the target's own files may give this thing, the most exact first."""
    own = code.unit.program.own
    if isinstance(thing, m.Blame):
        yield scalars.scalar(code, thing)
        thing = thing.arguments[-1]
    elif isinstance(thing, m.Read):
        stored = thing.field
        cells = {cell_number(stored, at): span for at, span in stored.written.items() if span.file in own}
        if cells:
            yield _looked_up(code, cells, cells_of(stored), access.cell(code, thing))
    if row := _row_of(thing):
        mentions = code.unit.program.mentions if row is thing else {}
        spans = {number: span for (table, number), span in mentions.items() if table is table_of(row.type)}
        spans |= {number: span for number, span in _declarations(row).items() if span.file in own}
        yield _row_place(code, row, spans)


def _row_of(thing: m.Expr) -> m.Expr | None:
    """The row itself, or the one that a field or a value belongs to."""
    thing = thing.arguments[-1] if isinstance(thing, m.Blame) else thing
    if isinstance(thing, m.Read | m.Call):
        owners = thing.indices if isinstance(thing, m.Read) else thing.arguments
        thing = owners[0] if owners else thing
    return thing if isinstance(thing.type, Ref) and thing.type.table.kind == "table" else None


def _declarations(row: m.Expr) -> dict[int, Span]:
    assert isinstance(row.type, Ref)
    return dict(enumerate(row.type.table.row_spans, 1))


def _row_place(code: Emitter, row: m.Expr, spans: dict[int, Span]) -> Value:
    assert isinstance(row.type, Ref)
    return _looked_up(code, spans, row.type.table.size + 1, scalars.scalar(code, row))


def _looked_up(code: Emitter, spans: dict[int, Span], size: int, index: Value) -> Value:
    places = bytearray(4 * size)
    for number, span in spans.items():
        places[4 * number : 4 * number + 4] = (code.unit.place(span) + 1).to_bytes(4, "little")
    return ir.load(ir.at(code.layout.constant(bytes(places)), index, 4), 4)
