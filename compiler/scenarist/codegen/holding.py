"""Keeps a removed piece's number from being given out again while anything still holds the piece.

Around a step that may make a piece, each local name that is still needed puts a record in the frame: the
record before it, its kind, its value or address, and how many of its members are done with. `new` walks
that chain, and the fields. Other steps pay nothing.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial

from scenarist.analysis.footprint import size_of
from scenarist.codegen import containers, storage
from scenarist.codegen.emitter import Emitter, Holder
from scenarist.language import tree as m
from scenarist.language.types import LONGEST_LIST, Collection, ListOf, Ref, SetOf, Table, Type, table_of
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value

_SHAPES: tuple[type, ...] = (Ref, SetOf, ListOf)


def may_be_removed(code: Emitter, kind: Type) -> bool:
    return table_of(kind) in code.layout.reused


def makes(code: Emitter, *parts: m.Part) -> bool:
    return bool(code.layout.reused) and "makes" in code.unit.analysis.of(*parts).does


def name(code: Emitter, variable: m.Variable) -> None:
    """A local name comes into scope."""
    if may_be_removed(code, variable.type):
        code.holders += (Holder(variable.type, code.bound[variable], variable),)


@contextmanager
def needing(code: Emitter, *parts: m.Part) -> Iterator[None]:
    """The names now in scope that these mention are needed after the steps inside."""
    outer, code.to_come = code.to_come, (*code.to_come, (parts, code.holders))
    yield
    code.to_come = outer


@contextmanager
def during(code: Emitter, *parts: m.Part) -> Iterator[None]:
    """For the steps that work out these parts, which must not jump."""
    if not code.holders or not (code.in_test or makes(code, *parts)):
        yield
        return
    # What is called holds its own arguments.
    own = [part for part in parts if not isinstance(part, m.Call) or makes(code, *part.arguments)]
    needed: set[m.Variable | None] = {None}
    for later, in_scope in ((own, code.holders), *code.to_come):
        mentioned = m.mentions(*later) if in_scope else ()
        needed.update(holder.variable for holder in in_scope if holder.variable in mentioned)
    holders = [holder for holder in code.holders if holder.variable in needed]
    head, records = code.layout.holders + 8 * code.in_test, code.space(32 * len(holders))
    before: Value = ir.load(head)
    for place, holder in enumerate(holders):
        record = ir.add(records, 32 * place)
        for word, value in enumerate((before, _tag(code, holder.kind), holder.value, holder.done)):
            code.store(ir.add(record, 8 * word), value)
        before = record
    with code.when(len(holders)):
        code.store(head, before)
    yield
    with code.when(len(holders)):
        code.store(head, ir.load(records))


@contextmanager
def keeping(code: Emitter, found: Iterable[tuple[Type, Value]], part: m.Expr) -> Iterator[None]:
    """While this part is worked out, holds what the same step has found so far, which has no name."""
    outer, kept = code.holders, [Holder(*one) for one in found if may_be_removed(code, one[0])]
    code.holders += tuple(kept)
    with during(code, part) if kept else nullcontext():
        code.holders = outer
        yield


def _tag(code: Emitter, kind: Type) -> int:
    table = table_of(kind)
    assert table is not None
    return len(_SHAPES) * code.layout.reused.index(table) + _SHAPES.index(type(kind))


def held(code: Emitter, table: Table) -> int:
    """The set that `mark` fills."""
    return code.unit.area(("held", table), size_of(SetOf(table)))


def mark(code: Emitter) -> None:
    """Finds the pieces that are in play, or that a name or a field of something held still holds."""
    layout = code.layout
    for table, pool in layout.pools.items():
        containers.copy(code, SetOf(table), held(code, table), pool.alive)
    for head in (layout.holders, layout.holders + 8)[: 1 + code.unit.testing]:
        record = code.local(ir.load(head))
        with code.loop() as records:
            code.leave_if(ir.negated(record), records)
            tag, value, done = (code.local(ir.load(ir.add(record, 8 * word))) for word in (1, 2, 3))
            for table in layout.reused:
                for kind in (Ref(table), SetOf(table), ListOf(Ref(table), LONGEST_LIST)):
                    with code.scope(), code.when(ir.op("==", tag, _tag(code, kind))):
                        _hold(code, kind, value, done, code.local(0))
            code.set(record, ir.load(record))
    is_growing = code.local(1)
    with code.loop() as rounds:
        code.leave_if(ir.negated(is_growing), rounds)
        code.set(is_growing, 0)
        for stored, at in layout.fields.items():
            if may_be_removed(code, stored.type) and at < layout.world_end:
                with code.scope():
                    storage.each_cell(
                        code, stored, partial(_hold_cell, code, stored, is_growing), partial(held, code)
                    )


def _hold_cell(code: Emitter, stored: m.Field, is_growing: Value, cell: Value) -> None:
    place = storage.address_of if isinstance(stored.type, Collection) else storage.value_of
    _hold(code, stored.type, place(code, stored, cell), 0, is_growing)


def _hold(code: Emitter, kind: Type, value: Value, done: Value, is_growing: Value) -> None:
    if isinstance(kind, Collection):
        passed = code.local(0)
        with containers.members(code, kind, value) as piece:
            code.increase(passed)
            with code.when(ir.op(">", passed, done)):
                _hold(code, kind.element, piece, 0, is_growing)
        return
    assert isinstance(kind, Ref)
    piece, pieces = code.pin(value), held(code, kind.table)
    with code.when(ir.either(piece, ir.negated(containers.has(code, kind.table, pieces, piece)), 0)):
        containers.include(code, kind.table, pieces, piece)
        code.set(is_growing, 1)
