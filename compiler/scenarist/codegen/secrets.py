"""Lowers who sees what: visibility, `reveal`, and the list of cells that a seat's view leaves out."""

from functools import partial

from scenarist.analysis.effects import Revealed
from scenarist.analysis.footprint import cells_of
from scenarist.codegen import access, containers, scalars, stamps, storage
from scenarist.codegen.emitter import Emitter
from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.tree import Problem
from scenarist.language.types import Ref, SetOf
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value
from scenarist.runtime.compiled.memory import Slot, Tag


def seats(code: Emitter) -> None:
    """(sides) gives the seats that play them. Both are bitsets."""
    result, sides = code.local(0), code.space(8)
    code.store(sides, code.parameters[0])
    with containers.members(code, SetOf(code.unit.sides), sides) as side:
        code.set(result, ir.op("or", result, ir.bit(storage.seat_of(code, side))))
    code.emit(ir.Return(ir.without(result, 1)))


def sees(code: Emitter, side: Value, read: m.Read) -> Value:
    if read.field.seen_by is None:
        return 1
    return sees_cell(code, read.field, code.pin(side), access.cell(code, read))


def sees_cell(code: Emitter, stored: m.Field, side: Value, cell: Value) -> Value:
    return code.helper(_visibility, side, cell, of=(stored,), name=f"sees {stored.title}", span=stored.span)


def _visibility(stored: m.Field, code: Emitter) -> None:
    (side, cell), rule, span = code.parameters, stored.seen_by, stored.span
    assert rule is not None and rule.result is not None
    code.return_if(ir.negated(side), 1)
    subject: list[m.Expr] = []
    if stored.table is not None:
        row = ir.op("u/", cell, cells_of(stored) // (stored.table.size + 1))
        subject.append(code.named(Ref(stored.table), row, span))
    watchers = scalars.side_bits(code, m.Call(rule.result, span, rule, tuple(subject)))
    if stored in code.layout.revealed:
        code.set(watchers, ir.op("or", watchers, ir.load(ir.at(code.layout.revealed[stored], cell, 4), 4)))
    code.return_if(ir.has_bit(watchers, side), 1)
    code.emit(ir.Return(ir.has_bit(code.helper(seats, watchers), storage.seat_of(code, side))))


def reveal(code: Emitter, call: m.Builtin) -> None:
    read = call.arguments[0]
    assert isinstance(read, m.Read)
    if read.field not in code.layout.revealed:
        return
    at = code.pin(ir.at(code.layout.revealed[read.field], access.cell(code, read), 4))
    sides = (
        scalars.side_bits(code, call.arguments[1]) if call.arguments[1:] else (2 << code.unit.sides.size) - 2
    )
    code.store(at, ir.op("or", ir.load(at, 4), sides) if call.op is ops.REVEAL else 0, 4)
    stamps.note_write(code, Revealed(read.field), at, ir.load(at, 4))


def guard(code: Emitter, read: m.Read, cell: Value) -> None:
    """A strategy's reading of a hidden field."""
    message = f"The strategy reads '{read.field.title}' where its side cannot see it."
    problem = Problem("peeking", message, "Test first with 'me sees ...', or use what is public.")
    code.fault_if(ir.negated(sees_cell(code, read.field, ir.load(Slot.VIEWER), cell)), problem, read.span)


def list_hidden(code: Emitter, seat: Value) -> None:
    def list_if_hidden(stored: m.Field, cell: Value) -> None:
        with code.when(ir.negated(sees_cell(code, stored, seat, cell))):
            code.log(Tag.SECRET_CELL, cell)

    for number, stored in enumerate(code.unit.program.fields):
        if stored.seen_by is not None:
            code.log(Tag.SECRET_FIELD, number)
            with code.scope():
                storage.each_cell(code, stored, partial(list_if_hidden, stored))
