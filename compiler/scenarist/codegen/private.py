"""Lowers `simultaneously` and `draft`, by keeping copies of the world in the frame.

While one runs, each seat's entry in `views` is the address of the copy that it sees, or 0 for the
world itself. An ending inside one stops only that side's steps, and the block then passes it on.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from scenarist.analysis.footprint import size_of
from scenarist.analysis.sharing import Whose
from scenarist.codegen import (
    chance,
    containers,
    groups,
    holding,
    invoking,
    joining,
    scalars,
    secrets,
    stamps,
    statements,
    storage,
)
from scenarist.codegen.emitter import Emitter, Holder
from scenarist.language import tree as m
from scenarist.language.types import NOTHING, NUMBER, ListOf, SetOf
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Step, Value
from scenarist.runtime.compiled.memory import ENDED, Slot


def lower(code: Emitter, block: m.Private) -> None:
    layout = code.layout
    size = layout.world_end - layout.world
    sides = (
        scalars.scalar(code, block.sides) if block.variable is None else groups.snapshot(code, block.sides)
    )
    sides, outer = code.local(sides), code.local(ir.load(Slot.MUTED))
    record = code.space(layout.PRIVATE_ENTRY + size * (1 + code.unit.sides.size * bool(block.variable)))
    code.store(record, ir.load(layout.private))
    code.store(layout.private, record)
    is_outermost = ir.negated(outer)

    def show(seat: Value, world: Value) -> None:
        with code.when(is_outermost):
            code.store(ir.at(layout.views, seat, 8), world)

    def begin(side: Value) -> Value:
        seat = code.local(storage.seat_of(code, side))
        code.store(Slot.MUTED, ir.op("or", outer, ir.without(-2, ir.bit(seat))))
        show(seat, 0)
        return seat

    entry = ir.add(record, layout.PRIVATE_ENTRY)
    code.copy(entry, layout.world, size)
    with code.counting(1, code.unit.sides.size) as anyone:
        show(anyone, entry)
    if block.variable is None:
        begin(sides)
        with code.loop() as attempts, holding.needing(code, block):
            with code.block() as attempt, code.jumping(**{"start over": attempt, "end": attempts}):
                with _dropped_by_a_guess(code, record, is_outermost, ir.Break(attempt)):
                    statements.block(code, block.body)
                code.emit(ir.Break(attempts))
            code.use_fuel(block.span)
            code.copy(layout.world, entry, size)
    else:
        _together(code, block, sides, record, is_outermost, begin, show)
    code.store(Slot.MUTED, outer)
    code.store(layout.private, ir.load(record))
    with code.when(is_outermost):
        _make_public(code)
    with code.when(ir.load(Slot.UNWINDING)):
        code.store(layout.holders, 0)
        code.steps.append(code.unwinding)
    settling = m.Call(NOTHING, block.span, code.unit.program.settle, ())
    with code.when(is_outermost), holding.during(code, settling):
        invoking.invoke(code, code.unit.program.settle, [], block.span)


@contextmanager
def _dropped_by_a_guess(code: Emitter, record: Value, is_outermost: Value, *going_on: Step) -> Iterator[None]:
    """A seat that guesses while another acts in private knows nothing of it, so that one begins again."""
    layout, outer = code.layout, code.on_resuming
    if layout.minds and not code.unit.testing:
        depth, holders = code.local(ir.load(Slot.DEPTH)), code.local(ir.load(layout.holders))
        kept = ((Slot.DEPTH, depth), (layout.holders, holders), (layout.private, record))
        cleared = (Slot.UNWINDING, Slot.WAITING, Slot.GUESSER)
        steps = [ir.store(at, value) for at, value in (*kept, *((slot, 0) for slot in cleared))]
        is_left_out = ir.op("and", is_outermost, ir.has_bit(ir.load(Slot.MUTED), ir.load(Slot.GUESSER)))
        code.on_resuming = [*outer, ir.If(is_left_out, [*going_on[:-1], *steps, going_on[-1]])]
    yield
    code.on_resuming = outer


def _all_act_again(
    code: Emitter, entry: Value, everyone: Value, waiting: Value, show: Callable[[Value, Value], None]
) -> None:
    """All but the guesser's sides that have finished."""
    layout = code.layout
    code.copy(layout.world, entry, layout.world_end - layout.world)
    with joining.each_side(code, everyone) as side:
        seat = code.local(storage.seat_of(code, side))
        with code.when(ir.op("!=", seat, ir.load(Slot.GUESSER))):
            code.set(waiting, ir.op("or", waiting, ir.bit(side)))
            show(seat, entry)
        with code.when(ir.negated(ir.has_bit(waiting, side))):
            for table, pool in layout.pools.items():
                alive = joining.in_copy(code, entry, side, pool.alive)
                containers.combine(code, table, pool.reserved, alive, containers.union)


def _make_public(code: Emitter) -> None:
    code.store(code.layout.private, 0)
    code.clear(code.layout.views, 8 * code.unit.sides.size + 8)
    for table, pool in code.layout.pools.items():
        containers.empty(code, SetOf(table), pool.reserved)


def _together(
    code: Emitter,
    block: m.Private,
    sides: Value,
    record: Value,
    is_outermost: Value,
    begin: Callable[[Value], Value],
    show: Callable[[Value, Value], None],
) -> None:
    assert block.variable is not None
    layout, kind = code.layout, groups.kind_of(block.sides)
    size, entry = layout.world_end - layout.world, ir.add(record, layout.PRIVATE_ENTRY)
    forgotten, endings = ir.add(record, layout.PRIVATE_FORGOTTEN), code.space(16 * code.unit.sides.size + 16)
    listed = code.named(kind, sides, block.span)
    everyone = scalars.side_bits(code, m.Convert(SetOf(code.unit.sides), block.span, listed, "sides"))
    notes, outer_notes = ir.add(entry, layout.notes - layout.world), code.space(layout.notes_size)
    code.copy(outer_notes, notes, layout.notes_size)
    for place in (notes, layout.notes):
        code.clear(place, layout.notes_size)
    code.store(forgotten, 0)
    waiting, previous, depth = code.local(everyone), code.local(0), code.local(ir.load(Slot.DEPTH))
    outer, holders = code.holders, code.local(ir.load(layout.holders))
    # The other sides still have the pieces that one removes.
    for table in layout.reused:
        code.holders += (Holder(SetOf(table), ir.add(entry, layout.pools[table].alive - layout.world)),)
    with code.loop() as acting, holding.needing(code, block):
        code.leave_if(ir.negated(waiting), acting)
        side = _next(code, block, sides, waiting)
        code.bound[block.variable], seat = side, begin(side)
        _pass_piles_on(code, block, entry, previous, side)
        with code.recording() as anew:
            _all_act_again(code, entry, everyone, waiting, show)
            code.set(previous, 0)
            code.store(forgotten, 0)
        droppable = _dropped_by_a_guess(code, record, is_outermost, *anew, ir.Again(acting))
        with code.block() as ended, code.jumping(end=ended), droppable:
            statements.block(code, block.body)
        ending, has_ended = code.pin(ir.at(endings, side, 16)), ir.load(Slot.UNWINDING)
        code.store(ending, ir.either(has_ended, ir.load(Slot.ENDING), 0))
        code.store(ir.add(ending, 8), ir.either(has_ended, ir.load(Slot.WINNERS), 0))
        with code.when(has_ended):
            for slot in (Slot.UNWINDING, Slot.ENDING, Slot.WINNERS):
                code.store(slot, 0)
            code.store(Slot.DEPTH, depth)
            code.store(layout.holders, holders)
        own = code.local(ir.at(entry, side, size))
        code.copy(own, layout.world, size)
        show(seat, own)
        for table, pool in layout.pools.items():
            containers.combine(code, table, pool.reserved, pool.alive, containers.union)
        code.copy(layout.world, entry, size)
        code.set(waiting, ir.without(ir.either(ir.load(forgotten), everyone, waiting), ir.bit(side)))
        code.store(forgotten, 0)
        code.set(previous, side)
    code.holders = outer
    joining.join(code, block, entry, everyone)
    with code.when(ir.load(record)):
        joining.keep_claims(code, entry, everyone, outer_notes)
    if "ends" in code.unit.analysis.of(*block.body).does:
        code.helper(_end_together, endings, everyone, span=block.span)


def _next(code: Emitter, block: m.Private, sides: Value, waiting: Value) -> Value:
    """The side to act. Who is first at a shared pile or a local name is settled by lot, except in tests."""
    kind, side = groups.kind_of(block.sides), code.local(0)
    sharing = code.layout.sharing[block.variable]
    draws = any(one.target in code.layout.drawn and one.whose != Whose.OWN for one in sharing.changes)
    if not code.unit.testing and (draws or sharing.takes_turns):
        kind, left = SetOf(code.unit.sides), code.space(8)
        code.store(left, waiting)
        ways, index = containers.length(code, kind, left), code.local(0)
        with code.when(ir.op(">", ways, 1)):
            code.set(index, code.helper(chance.outcome, ways, span=block.span))
        code.set(side, containers.item(code, kind, left, index))
        return side
    with code.block() as found, containers.members(code, kind, sides) as candidate:
        code.set(side, candidate)
        code.leave_if(ir.has_bit(waiting, side), found)
    return side


def _end_together(code: Emitter) -> None:
    """(endings, sides) All who were named winners share the win. Of different labels, a lot picks one."""
    (endings, everyone), winners = code.parameters, code.local(0)
    kind = ListOf(NUMBER, code.unit.sides.size)
    labels = code.space(size_of(kind))
    code.store(labels, 0)
    with joining.each_side(code, everyone) as side:
        code.set(winners, ir.op("or", winners, ir.load(ir.add(ir.at(endings, side, 16), 8))))
    with joining.each_side(code, everyone) as side:
        ending, named = (code.local(ir.load(ir.add(ir.at(endings, side, 16), at))) for at in (0, 8))
        with code.when(ir.either(winners, named, ending)):
            containers.delete(code, kind, labels, ending)
            containers.append(code, kind, labels, ending, code.unit.sides.span)
    code.return_if(ir.negated(ir.load(labels)))
    index = code.local(0)
    with code.when(ir.op(">", ir.load(labels), 1)):
        code.set(index, code.helper(chance.outcome, ir.load(labels)))
    code.store(Slot.ENDING, containers.item(code, kind, labels, index))
    code.store(Slot.WINNERS, winners)
    code.store(Slot.UNWINDING, ENDED)


def _pass_piles_on(code: Emitter, block: m.Private, entry: Value, previous: Value, side: Value) -> None:
    """Before a side acts, what others drew goes to the bottom of each pile that it cannot see.

    So it draws other cards, from a pile whose size tells it nothing.
    """
    for stored in code.layout.sharing[block.variable].fields("draw"):
        if stored in code.layout.drawn:
            with code.scope(), code.when(previous):
                code.helper(_pass_on, entry, previous, side, of=(stored,), name="pass on", span=block.span)


def _pass_on(stored: m.Field, code: Emitter) -> None:
    (entry, previous, side), layout, kind = code.parameters, code.layout, stored.type
    assert isinstance(kind, ListOf)

    def turn(cell: Value) -> None:
        with code.block() as untouched:
            if stored in layout.claims:
                claim = joining.in_copy(code, entry, previous, ir.op("+", cell, layout.claims[stored]))
                code.leave_if(ir.load(claim, 1), untouched)
            drawn = code.local(joining.drawn_before(code, stored, entry, previous, cell))
            joining.kept_members(code, stored, entry, previous, cell, lambda _: code.increase(drawn))
            code.leave_if(ir.negated(drawn), untouched)
            code.leave_if(secrets.sees_cell(code, stored, side, cell), untouched)
            at = code.local(storage.address_of(code, stored, cell))
            code.store(ir.at(layout.drawn[stored], cell, 2), drawn, 2)
            with code.counting(1, drawn):
                top = code.local(containers.item(code, kind, at, 0))
                containers.delete_at(code, kind, at, 0)
                containers.append(code, kind, at, top, None)
            stamps.note_group(code, stored, at)

    storage.each_cell(code, stored, turn)
