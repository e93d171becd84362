"""Lowers who sees what: visibility, `reveal`, and the list of cells that a seat's view leaves out."""

from functools import partial

from scenarist.analysis.effects import Revealed
from scenarist.analysis.footprint import cells_of, rounded
from scenarist.codegen import access, containers, scalars, stamps, storage
from scenarist.codegen.emitter import Emitter
from scenarist.codegen.knowing import cells, minds, reading
from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.tree import Problem
from scenarist.language.types import ListOf, Ref, SetOf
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
    side, cell = code.pin(side), access.cell(code, m.unmarked(read))
    cell = code.pin(cell) if read.field in code.layout.readable else cell
    return in_earnest(code, read.field, side, cell, sees_cell(code, read.field, side, cell))


def in_earnest(code: Emitter, stored: m.Field, side: Value, cell: Value, is_known: Value) -> Value:
    """A bot asks before it reads, so it must not be told yes of what is only supposed to be shown."""
    if stored not in code.layout.readable:
        return is_known
    is_bot = ir.op("==", storage.seat_of(code, side), storage.seat_of(code, ir.load(Slot.VIEWER)))
    is_supposed = ir.either(ir.load(code.layout.supposed), is_bot, 0)
    may_read = ir.either(is_supposed, ir.load(ir.add(_readable(code, stored), cell), 1), 1)
    return code.local(ir.either(may_read, is_known, 0))


def sees_cell(code: Emitter, stored: m.Field, side: Value, cell: Value) -> Value:
    return code.helper(_visibility, side, cell, of=(stored,), name=f"sees {stored.title}", span=stored.span)


def _visibility(stored: m.Field, code: Emitter) -> None:
    side, cell = code.parameters
    code.return_if(ir.negated(side), 1)
    if stored in code.layout.secretly_watched:
        with code.when(seat := ir.load(code.layout.blanked_for)):
            is_viewer = ir.op("==", storage.seat_of(code, side), seat)
            code.return_if(is_viewer, ir.load(ir.add(last_seen(code, stored), cell), 1))
    sides = _watching_sides(code, stored, cell)
    code.return_if(ir.has_bit(sides, side), 1)
    code.emit(ir.Return(ir.has_bit(code.helper(seats, sides), storage.seat_of(code, side))))


def watchers(code: Emitter, stored: m.Field, cell: Value) -> Value:
    """The seats that can see a cell."""
    return code.helper(_watchers, cell, of=(stored,), name=f"who sees {stored.title}", span=stored.span)


def _watchers(stored: m.Field, code: Emitter) -> None:
    sides = _watching_sides(code, stored, code.parameters[0])
    found = code.local(ir.op("or", sides, code.helper(seats, sides)))
    if stored in code.layout.secretly_watched:
        with code.when(seat := ir.load(code.layout.blanked_for)):
            is_seen = ir.load(ir.add(last_seen(code, stored), code.parameters[0]), 1)
            code.set(found, ir.op("or", ir.without(found, ir.bit(seat)), ir.op("<<", is_seen, seat)))
    code.emit(ir.Return(found))


def last_seen(code: Emitter, stored: m.Field) -> int:
    """A byte for each cell: whether the latest view saw it. With secrets blanked, no rule can say."""
    return code.unit.area(("last seen", stored), rounded(cells_of(stored)))


def _watching_sides(code: Emitter, stored: m.Field, cell: Value) -> Value:
    rule, span = stored.seen_by, stored.span
    assert rule is not None and rule.result is not None
    subject: list[m.Expr] = []
    if stored.table is not None:
        row = ir.op("u/", cell, cells_of(stored) // (stored.table.size + 1))
        subject.append(code.named(Ref(stored.table), row, span))
    sides = scalars.side_bits(code, m.Call(rule.result, span, rule, tuple(subject)))
    if stored in code.layout.revealed:
        code.set(sides, ir.op("or", sides, ir.load(ir.at(code.layout.revealed[stored], cell, 4), 4)))
    return sides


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
    stamps.note_cell(code, Revealed(read.field), at, ir.load(at, 4))


def guard(code: Emitter, read: m.Read, cell: Value) -> None:
    """A strategy's reading of a hidden field."""
    what = (
        f"the order of '{read.field.title}'"
        if read.use == "whole" and isinstance(read.type, ListOf)
        else f"'{read.field.title}'"
    )
    hint = "Test first with 'me sees ...' or 'me knows ...', or use what is public."
    problem = Problem("peeking", f"The strategy reads {what} where its side cannot see it.", hint)
    with code.scope():
        code.fault_if(ir.negated(may_read(code, read.field, cell, read.use or "whole")), problem, read.span)


def may_read(code: Emitter, stored: m.Field, cell: Value, use: m.Use) -> Value:
    if stored not in code.layout.readable:
        return _is_open_to_strategy(code, stored, cell, use)
    allowed = code.local(ir.load(ir.add(_readable(code, stored), cell), 1))
    with code.when(ir.negated(ir.load(code.layout.supposed))):
        code.set(allowed, _is_open_to_strategy(code, stored, cell, use))
    return allowed


def _is_open_to_strategy(code: Emitter, stored: m.Field, cell: Value, use: m.Use) -> Value:
    allowed = code.local(sees_cell(code, stored, ir.load(Slot.VIEWER), cell))
    with code.scope(), code.when(ir.negated(allowed)):
        code.set(allowed, reading.may_recall(code, stored, cell, use))
    return allowed


def _readable(code: Emitter, stored: m.Field) -> int:
    """While a strategy supposes, a byte for each cell: whether it could read it before, or has set it."""
    return code.unit.area(("readable", stored), cells_of(stored))


def notes_on(code: Emitter, secret: list[m.Field]) -> list[tuple[int, int]]:
    """Where `begin_supposing` and `note_supposed` write, and how much."""
    notes = [(_readable(code, stored), rounded(cells_of(stored))) for stored in secret]
    return notes + [(code.layout.supposed, 8)] * bool(secret)


def begin_supposing(code: Emitter, secret: list[m.Field]) -> None:
    def note(stored: m.Field, cell: Value) -> None:
        code.store(
            ir.add(_readable(code, stored), cell), _is_open_to_strategy(code, stored, cell, "whole"), 1
        )

    if secret:
        with code.when(ir.negated(ir.load(code.layout.supposed))):
            for stored in secret:
                code.clear(_readable(code, stored), rounded(cells_of(stored)))
                with code.scope():
                    storage.each_cell(code, stored, partial(note, stored))
            _renew_supposed(code)


def note_supposed(code: Emitter, stored: m.Field, cell: Value) -> None:
    """A strategy may read back what it has supposed."""
    if stored in code.layout.readable:
        with code.when(ir.load(code.layout.supposed)):
            code.store(ir.add(_readable(code, stored), cell), 1, 1)
            _renew_supposed(code)


def _renew_supposed(code: Emitter) -> None:
    """No stamp covers what may be read, so the keys of caches take in a word that never comes twice."""
    code.bump(count := code.unit.area("suppositions", 8))
    code.store(code.layout.supposed, ir.op("or", ir.unary("mix", ir.load(count)), 1))


def list_hidden(code: Emitter, seat: Value) -> None:
    def list_if_hidden(stored: m.Field, cell: Value) -> None:
        is_seen = code.local(sees_cell(code, stored, seat, cell))
        if stored in code.layout.secretly_watched:
            code.store(ir.add(last_seen(code, stored), cell), is_seen, 1)
        with code.when(ir.negated(is_seen)):
            code.log(Tag.SECRET_CELL, cell)
            with minds.following(code):
                cells.log_remembered(code, stored, cell, seat)

    for number, stored in enumerate(code.unit.program.fields):
        if stored.seen_by is not None:
            code.log(Tag.SECRET_FIELD, number)
            if stored in code.layout.secretly_watched:
                code.clear(last_seen(code, stored), rounded(cells_of(stored)))
            with code.scope():
                storage.each_cell(code, stored, partial(list_if_hidden, stored))
