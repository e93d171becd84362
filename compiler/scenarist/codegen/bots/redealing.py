"""Lowers a seat's guess: a paused game becomes one that could be true, for all that the seat can tell.

Every cell that it cannot see is dealt anew, from nothing but what it can. The game's own `guess` blocks
then improve on that, and the deal is repeated until the invariants hold.
"""

from collections.abc import Callable
from functools import partial

from scenarist.analysis.footprint import cells_of, size_of
from scenarist.codegen import chance, containers, groups, invoking, scalars, secrets, several, stamps, storage
from scenarist.codegen.emitter import Emitter, Unit
from scenarist.codegen.picking import Wanted
from scenarist.language import tree as m
from scenarist.language.types import LONGEST_LIST, TEXT, Collection, Number, Ref, SetOf, Table, Type, table_of
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Step, Value
from scenarist.runtime.compiled.memory import Slot

_MOST_DEALS = 50


def _secret_fields(unit: Unit) -> list[m.Field]:
    """What is never written is part of the rules, which every player can read."""
    return [
        stored
        for stored in unit.program.fields
        if stored.seen_by and stored.type != TEXT and unit.layout.fields[stored] < unit.layout.world_end
    ]


def _marks(code: Emitter, stored: m.Field, cell: Value) -> Value:
    return ir.add(code.unit.area(("unseen", stored), cells_of(stored)), cell)


def _bag(code: Emitter, table: Table, which: str) -> int:
    """The rows that are in nobody's sight ("unseen"), and those of them not dealt yet ("left")."""
    return code.unit.area((which, table), size_of(SetOf(table)))


def _each_unseen(code: Emitter, visit: Callable[[m.Field, Value], None]) -> None:
    for stored in _secret_fields(code.unit):
        with code.scope(), code.below(cells_of(stored)) as cell:
            is_unseen = ir.load(_marks(code, stored, cell), 1)
            with code.when(is_unseen):
                visit(stored, cell)


def guess(code: Emitter) -> None:
    """(seat, seed) also draws new dice for the rest of the game."""
    (seat, seed), unit = code.parameters, code.unit
    chance.seed_streams(code, seed)
    code.store(Slot.GUESSER, seat)
    code.refuel()
    # Which numbers were lately given out or taken back tells what others did in private.
    for pool in code.layout.pools.values():
        code.clear(pool.resting, pool.end - pool.resting)
    code.store(Slot.VIEWER, seat)
    if _secret_fields(unit):
        code.helper(_mark_unseen, seat)
    with code.counting(1, _MOST_DEALS if _secret_fields(unit) else 0), code.block() as implausible:
        code.helper(_deal)
        for routine in unit.program.guesses:
            invoking.invoke(code, routine, [seat], routine.span)
        for invariant in unit.program.invariants:
            code.leave_if(ir.negated(invoking.invoke(code, invariant, [], invariant.span)), implausible)
        _finish(code)
    _finish(code)


def _finish(code: Emitter) -> None:
    code.store(Slot.VIEWER, 0)
    code.clear(code.layout.notes, code.layout.notes_size)
    with code.when(ir.load(code.layout.private)):
        code.helper(_mend_entries)
    code.emit(ir.Return(0))


def _dealt_tables(unit: Unit) -> list[Table]:
    return list(dict.fromkeys(table for stored in _secret_fields(unit) if (table := table_of(stored.type))))


def _everything(table: Table) -> m.Expr:
    return m.Everything(SetOf(table), table.span, table)


def _mark_unseen(code: Emitter) -> None:
    (seat,) = code.parameters
    for table in _dealt_tables(code.unit):
        groups.fill(code, _everything(table), SetOf(table), _bag(code, table, "unseen"))

    def look(stored: m.Field, cell: Value) -> None:
        kind, table = stored.type, table_of(stored.type)
        code.store(_marks(code, stored, cell), 1, 1)
        with code.when(secrets.sees_cell(code, stored, seat, cell)):
            code.store(_marks(code, stored, cell), 0, 1)
            if isinstance(kind, Ref):
                held = storage.value_of(code, stored, cell)
                containers.exclude(code, kind.table, _bag(code, kind.table, "unseen"), held)
            elif table is not None and isinstance(kind, Collection):
                with containers.members(code, kind, storage.address_of(code, stored, cell)) as row:
                    containers.exclude(code, table, _bag(code, table, "unseen"), row)

    for stored in _secret_fields(code.unit):
        with code.scope():
            code.emit(ir.Clear(_marks(code, stored, 0), cells_of(stored)))
            storage.each_cell(code, stored, partial(look, stored))


def _draw(table: Table, code: Emitter) -> None:
    """(held) gives a row that is not in the set at that address: from the bag while it lasts."""
    (held,), kind, left = code.parameters, SetOf(table), _bag(code, table, "left")
    free = code.space(size_of(kind))
    for source in (left, groups.address(code, _everything(table))):
        containers.copy(code, kind, free, source)
        with code.when(held):
            containers.combine(code, table, free, held, ir.without)
        ways = containers.length(code, kind, free)
        with code.when(ways):
            row = code.pin(containers.item(code, kind, free, ir.Random(Slot.CHANCE, ways)))
            containers.exclude(code, table, left, row)
            code.emit(ir.Return(row))


def _any_value(code: Emitter, kind: Type, held: Value = 0) -> Value:
    if isinstance(kind, Ref):
        return code.helper(_draw, held, of=(kind.table,), name=f"guess a {kind.table.name}")
    if not isinstance(kind, Number):
        return code.local(ir.Random(Slot.CHANCE, 2))
    ways = (kind.high - kind.low) // kind.step + 1
    if ways > LONGEST_LIST:
        return 0 if kind.holds(0) else kind.low
    return code.local(ir.op("+", kind.low, ir.op("*", ir.Random(Slot.CHANCE, ways), kind.step)))


def _deal(code: Emitter) -> None:
    for table in _dealt_tables(code.unit):
        containers.copy(code, SetOf(table), _bag(code, table, "left"), _bag(code, table, "unseen"))

    def deal(stored: m.Field, cell: Value) -> None:
        kind = stored.type
        if not isinstance(kind, Collection):
            storage.write(code, stored, cell, _any_value(code, kind))
            return
        at = code.local(storage.address_of(code, stored, cell))
        many = code.local(containers.length(code, kind, at))
        code.clear(at, size_of(kind))
        with code.counting(1, many):
            member = _any_value(code, kind.element, at if isinstance(kind, SetOf) else 0)
            containers.append(code, kind, at, member, stored.span)
        stamps.note_group(code, stored, at)

    def keep_out_of_sight(stored: m.Field, cell: Value) -> None:
        """Who sees a cell may hang on what it holds, as with a card's holder."""
        if not isinstance(stored.type, Collection):
            with code.block() as hidden, code.counting(1, _MOST_DEALS):
                code.leave_if(
                    ir.negated(secrets.sees_cell(code, stored, ir.load(Slot.GUESSER), cell)), hidden
                )
                deal(stored, cell)

    _each_unseen(code, deal)
    # Only now, so that no true secret can sway how often the dice are thrown.
    _each_unseen(code, keep_out_of_sight)


def _mend_entries(code: Emitter) -> None:
    """Each open private block keeps the world as it began, and what other sides did in it.

    The first gets the guessed cells too. The rest is thrown away, and those sides act again.
    """
    layout = code.layout
    size = layout.world_end - layout.world
    guessed, block = code.space(size), code.local(ir.load(layout.private))
    code.copy(guessed, layout.world, size)

    def carry(stored: m.Field, cell: Value) -> None:
        at, width = code.local(storage.address_of(code, stored, cell)), size_of(stored.type)
        source = ir.op("+", ir.op("-", at, layout.world), guessed)
        if isinstance(stored.type, Collection):
            code.copy(at, source, width)
            stamps.note_group(code, stored, at)
        else:
            storage.write(code, stored, cell, ir.load(source, width))

    with code.loop() as blocks:
        code.leave_if(ir.negated(block), blocks)
        entry = ir.add(block, layout.PRIVATE_ENTRY)
        code.copy(layout.world, entry, size)
        _each_unseen(code, carry)
        code.copy(entry, layout.world, size)
        code.store(ir.add(block, layout.PRIVATE_FORGOTTEN), 1)
        code.set(block, ir.load(block))
    code.copy(layout.world, guessed, size)


def forgetting(code: Emitter, kept: m.Variable, later: m.Block) -> Step:
    """The step that draws again what another seat chose in secret, for a local name holds it too."""
    choices = (part for part in m.walk(*later) if isinstance(part, m.Ask) and not part.automatic)
    asked, home = next((one for one in choices if one.variable is kept.secret), None), code.bound[kept]
    if asked is None:
        # A `decide` always takes it out of the side's hands.
        return ir.If(0, [])
    used = m.mentions(asked.options, asked.chooser)
    named = [variable for variable in code.bound if variable in used]
    build = partial(_forget_choice, asked, named)
    function = code.unit.function(("guess", asked), f"guess {kept.name}", 1 + len(named), build)
    # It runs as the game goes on from a pause, while the frames above this one are still in use.
    frame, values = ir.load(Slot.STACK_TOP), [code.bound[variable] for variable in named]
    # A set or list is drawn again where it lies.
    result = code.local() if isinstance(asked.options, m.Several) else home
    assert isinstance(result, ir.Get)
    redraw: list[Step] = [ir.store(frame, 0), ir.Set(result.local, ir.Call(function, [frame, home, *values]))]
    return ir.If(ir.load(Slot.GUESSER), redraw)


def _forget_choice(asked: m.Ask, named: list[m.Variable], code: Emitter) -> None:
    answer, *values = code.parameters
    code.bound.update(zip(named, values, strict=True))
    seat = storage.seat_of(code, scalars.scalar(code, asked.chooser))
    code.return_if(ir.op("==", seat, ir.load(Slot.GUESSER)), answer)
    if isinstance(asked.options, m.Several):
        picker = several.picker_for(code, asked.options)
        picker.tray.lay_out()
        with code.when(picker.holds(Wanted.SOMEHOW)):
            picker.draw(int(Slot.CHANCE))
        picker.tray.gather(answer)
        return
    options = groups.as_figures(code, asked.options)
    with code.when(ir.load(options)):
        index = ir.Random(Slot.CHANCE, ir.load(options))
        code.emit(ir.Return(containers.item(code, chance.FIGURES, options, index)))
    code.emit(ir.Return(_any_value(code, asked.variable.type)))
