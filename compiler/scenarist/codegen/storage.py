"""The cells of fields in memory: reads them, and writes them so that indexes and stamps stay true."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from scenarist.analysis.effects import Revealed
from scenarist.analysis.footprint import cells_of, rounded, size_of
from scenarist.codegen import containers, stamps
from scenarist.codegen.emitter import Emitter, Visit
from scenarist.language import tree as m
from scenarist.language.tree import Problem
from scenarist.language.types import Number, Ref, SetOf, Table, Type
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value
from scenarist.runtime.compiled.memory import STATE
from scenarist.support.diagnostics import Span


def address_of(code: Emitter, stored: m.Field, number: Value) -> Value:
    return ir.at(code.layout.fields[stored], number, size_of(stored.type))


def value_of(code: Emitter, stored: m.Field, number: Value) -> Value:
    at, size = address_of(code, stored, number), size_of(stored.type)
    if isinstance(at, int) and at >= code.layout.world_end and stored not in code.unit.program.varying:
        return int.from_bytes(code.layout.image[at : at + size], "little", signed=size > 1)
    return ir.load(at, size)


def bucket(code: Emitter, stored: m.Field, key: Value) -> Value:
    return ir.at(code.layout.indexes[stored], key, size_of(SetOf(stored.axes[0])))


def write(code: Emitter, stored: m.Field, number: Value, value: Value) -> None:
    if stored in code.layout.stamps:
        number, value = code.pin(number), code.local(value)
        with code.when(ir.op("!=", value, value_of(code, stored, number))):
            stamps.note_cell(code, stored, number, value)
    if stored in code.layout.indexes:
        table, number, value = stored.axes[0], code.pin(number), code.local(value)
        pool = code.layout.pools.get(table)
        with code.when(containers.has(code, table, pool.alive, number) if pool else 1):
            containers.exclude(code, table, bucket(code, stored, value_of(code, stored, number)), number)
            containers.include(code, table, bucket(code, stored, value), number)
    code.store(address_of(code, stored, number), value, size_of(stored.type))


def clamped(code: Emitter, value: Value, kind: Number) -> Value:
    value = code.pin(value)
    value = ir.either(
        ir.op("<", value, kind.low), kind.low, ir.either(ir.op(">", value, kind.high), kind.high, value)
    )
    if kind.step == 1:
        return value
    steps = ir.op("u/", ir.op("-", value, kind.low - kind.step // 2), kind.step)
    return ir.op("+", kind.low, ir.op("*", steps, kind.step))


def checked(code: Emitter, value: Value, have: Type, wanted: Type, target: str, span: Span | None) -> Value:
    if isinstance(wanted, Ref) and not wanted.optional and have != wanted:
        value = code.pin(value)
        problem = Problem(
            "none", f"There must be {wanted} for {target}, but this is none.", "Test for none first."
        )
        code.fault_if(ir.negated(value), problem, span)
    elif isinstance(wanted, Number) and not (isinstance(have, Number) and wanted.covers(have)):
        value = code.pin(value)
        hint = "Widen the range, test the figure first, or mark the field 'clamped'."
        problem = Problem(
            "range", f"{{value}} is out of range for {target}, which takes {wanted.extent}.", hint
        )
        above = ir.op("-", value, wanted.low)
        code.fault_if(ir.op("u>", above, wanted.high - wanted.low), problem, span, value)
        if wanted.step > 1:
            code.fault_if(ir.op("umod", above, wanted.step), problem, span, value)
    return value


def cell_at(code: Emitter, stored: m.Field, at: Value) -> Value:
    return ir.op("u/", ir.op("-", at, code.layout.fields[stored]), size_of(stored.type))


def claim(code: Emitter, target: m.Expr, at: Value) -> None:
    """Notes, for the join of sides who act at once, that the set or list at this address is replaced."""
    if isinstance(target, m.Read) and target.field in code.layout.claims:
        code.store(ir.add(code.layout.claims[target.field], cell_at(code, target.field, at)), 1, 1)


def can_draw(code: Emitter, pile: m.Expr, at: Value) -> Value:
    """Whether the list at this address has a member that no side has drawn at the same time."""
    if not (isinstance(pile, m.Read) and pile.field in code.layout.drawn):
        return ir.load(at)
    drawn = ir.at(code.layout.drawn[pile.field], cell_at(code, pile.field, at), 2)
    return ir.op(">", ir.load(at), ir.load(drawn, 2))


def each_cell(
    code: Emitter, stored: m.Field, visit: Visit, pieces: Callable[[Table], int] | None = None
) -> None:
    """Visits the cells of the rows, and of the pieces that are in play or else in these sets."""
    code.reach(stored.span)
    number: Value = 0
    with ExitStack() as loops:
        for axis in stored.axes:
            pool = code.layout.pools.get(axis)
            at = pool and (pieces(axis) if pieces else pool.alive)
            row = loops.enter_context(
                containers.members(code, SetOf(axis), at) if at else code.counting(1, axis.size)
            )
            number = row if number == 0 else code.pin(ir.op("+", ir.op("*", number, axis.size + 1), row))
        visit(number)


def seat_of(code: Emitter, side: Value) -> Value:
    return value_of(code, code.unit.program.player, side)


def reindex(code: Emitter, stored: m.Field) -> None:
    table = stored.axes[0]
    assert isinstance(stored.type, Ref)
    code.clear(code.layout.indexes[stored], size_of(SetOf(table)) * (stored.type.table.size + 1))
    each_cell(code, stored, partial(enter_index, code, stored))


def enter_index(code: Emitter, stored: m.Field, row: Value) -> None:
    containers.include(code, stored.axes[0], bucket(code, stored, value_of(code, stored, row)), row)


def starting(code: Emitter, at: Value) -> Value:
    """Where the starting value of a place in the state is kept."""
    return ir.add(at, code.layout.start - STATE)


def reset(code: Emitter, stored: m.Field) -> None:
    at = code.layout.fields[stored]
    stamps.note_reset(code, stored)
    stamps.note_reset(code, Revealed(stored))
    code.copy(at, starting(code, at), rounded(size_of(stored.type) * cells_of(stored)))
    if stored in code.layout.claims:
        with code.counting(0, (cells_of(stored) - 1) // 8) as word:
            code.store(ir.at(code.layout.claims[stored], word, 8), -1)
    if stored in code.layout.revealed:
        code.clear(code.layout.revealed[stored], rounded(4 * cells_of(stored)))
    if stored in code.layout.indexes:
        reindex(code, stored)
