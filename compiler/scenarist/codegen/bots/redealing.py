"""Lowers a seat's guess: a paused game becomes one that could be true, for all that the seat knows.

Every cell that it does not know is dealt anew, from nothing but its labels. The game's own `guess` blocks
then improve on that, and the deal is repeated until the invariants hold. `redrawing.py` does the same for
local names.
"""

from collections.abc import Callable
from functools import partial

from scenarist.analysis.footprint import cells_of, size_of
from scenarist.codegen import chance, containers, groups, invoking, secrets, stamps, storage
from scenarist.codegen.bots import drawing
from scenarist.codegen.emitter import Emitter, Unit
from scenarist.codegen.knowing import bags, cells, labels, minds
from scenarist.codegen.knowing.labels import Kind
from scenarist.language import tree as m
from scenarist.language.types import TEXT, Collection, Ref, SetOf, Table, table_of
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value
from scenarist.runtime.compiled.memory import Slot

_MOST_DEALS = 50
# The marks of cells, in the order in which they are dealt. Each takes from what those before it have left.
_UNKNOWN, _CLUELESS, _SPARE, _REMEMBERED = 1, 2, 4, 8
_DEALT = _UNKNOWN | _CLUELESS | _SPARE


def _secret_fields(unit: Unit) -> list[m.Field]:
    """What is never written is part of the rules, which every player can read."""
    return [
        stored
        for stored in unit.program.fields
        if stored.seen_by and stored.type != TEXT and unit.layout.fields[stored] < unit.layout.world_end
    ]


def _mark(code: Emitter, stored: m.Field, cell: Value) -> Value:
    return ir.add(code.unit.area(("unseen", stored), cells_of(stored)), cell)


def _each_marked(code: Emitter, marks: Value, visit: Callable[[m.Field, Value], None]) -> None:
    for stored in _secret_fields(code.unit):
        with code.scope(), code.below(cells_of(stored)) as cell:
            is_marked = ir.op("and", ir.load(_mark(code, stored, cell), 1), marks)
            with code.when(is_marked):
                visit(stored, cell)


def _label_at(code: Emitter, stored: m.Field, cell: Value) -> Value:
    return code.local(minds.column(cells.note_of(code, stored, cell), ir.load(Slot.GUESSER)))


def guess(code: Emitter) -> None:
    """(seat, seed) also draws new dice for the rest of the game."""
    (seat, seed), unit, layout = code.parameters, code.unit, code.layout
    chance.seed_streams(code, seed)
    code.store(Slot.GUESSER, seat)
    code.refuel()
    # Which numbers were lately given out or taken back tells what others did in private.
    for pool in layout.pools.values():
        code.clear(pool.resting, pool.end - pool.resting)
    if layout.minds is None:
        return
    size, view = layout.world_end - layout.world, code.local(ir.load(ir.at(layout.views, seat, 8)))
    with code.when(view):
        code.copy(layout.world, view, size)
    following = code.local(minds.is_following(code))
    code.helper(_keep_one_mind)
    code.store(layout.minds.following, 0)
    code.store(Slot.VIEWER, seat)
    code.helper(_mark_unknown)
    truth = code.space(size * bool(unit.program.guesses))
    code.copy(truth, layout.world, size * bool(unit.program.guesses))
    with code.block() as plausible, code.counting(1, _MOST_DEALS), code.block() as implausible:
        code.helper(_deal)
        for routine in unit.program.guesses:
            invoking.invoke(code, routine, [seat], routine.span)
        if unit.program.guesses:
            code.helper(_copy_marked, truth, of=(_REMEMBERED,), name="restore what is remembered")
        for invariant in unit.program.invariants if _secret_fields(unit) else ():
            code.leave_if(ir.negated(invoking.invoke(code, invariant, [], invariant.span)), implausible)
        code.emit(ir.Break(plausible))
    code.helper(_tie_up)
    code.store(Slot.VIEWER, 0)
    code.store(layout.minds.following, following)
    code.clear(layout.notes, layout.notes_size)
    with code.when(ir.load(layout.private)):
        code.helper(_mend_entries)
    with code.when(view):
        code.copy(view, layout.world, size)


def _keep_one_mind(code: Emitter) -> None:
    """What the others know holds the truth, so it goes. The guesser takes a last look."""
    mind, own = (
        minds.of(code),
        code.local(ir.either(minds.is_following(code), ir.bit(ir.load(Slot.GUESSER)), 0)),
    )
    # The notes of local names are laid out only while knowledge is followed.
    with code.when(ir.either(own, ir.negated(ir.load(Slot.WAITING)), 1)):
        code.store(mind.start, 0)
    with minds.each_seat(code, ir.without(-1, own)) as seat:
        with minds.each_label(code, seat) as at:
            code.store(at, 0)
        code.store(bags.pool_of(code, seat), 0)
        code.store(ir.at(mind.times_told, seat, 8), 0)
    for word in (mind.veils, mind.news):
        code.store(word, ir.op("and", ir.load(word), ir.op("*", own, 2**32 + 1)))
    code.store(mind.imagined, 1)
    muted = code.local(ir.load(Slot.MUTED))
    code.store(Slot.MUTED, 0)
    cells.look(code, ir.bit(ir.load(Slot.GUESSER)))
    code.store(Slot.MUTED, muted)


def _dealt_tables(unit: Unit) -> list[Table]:
    return list(dict.fromkeys(table for stored in _secret_fields(unit) if (table := table_of(stored.type))))


def _mark_unknown(code: Emitter) -> None:
    for table in _dealt_tables(code.unit):
        groups.fill(code, drawing.everything(table), SetOf(table), drawing.rows(code, table, "unseen"))

    def mark(stored: m.Field, cell: Value) -> None:
        kind, table, label = stored.type, table_of(stored.type), ir.load(_label_at(code, stored, cell))
        is_seen = secrets.sees_cell(code, stored, ir.load(Slot.GUESSER), cell)
        code.store(_mark(code, stored, cell), ir.either(labels.is_a(label, Kind.SPARE), _SPARE, _UNKNOWN), 1)
        if isinstance(kind, Collection):
            many = containers.length(code, kind, storage.address_of(code, stored, cell))
            at, is_private = _label_at(code, stored, cell), secrets.watchers(code, stored, cell)
            with code.when(drawing.lacks_a_clue(code, at, many, is_private)):
                code.store(_mark(code, stored, cell), _CLUELESS, 1)
        is_known = labels.is_shown(label) if isinstance(kind, Collection) else labels.is_known(label)
        with code.when(ir.op("or", is_seen, is_known)):
            code.store(_mark(code, stored, cell), ir.op("*", labels.is_shown(label), _REMEMBERED), 1)
            if isinstance(kind, Ref):
                held = storage.value_of(code, stored, cell)
                containers.exclude(code, kind.table, drawing.rows(code, kind.table, "unseen"), held)
            elif table is not None and isinstance(kind, Collection):
                with containers.members(code, kind, storage.address_of(code, stored, cell)) as row:
                    containers.exclude(code, table, drawing.rows(code, table, "unseen"), row)

    for stored in _secret_fields(code.unit):
        with code.scope():
            code.emit(ir.Clear(_mark(code, stored, 0), cells_of(stored)))
            storage.each_cell(code, stored, partial(mark, stored))


def _deal(code: Emitter) -> None:
    drawing.begin(code)
    for table in _dealt_tables(code.unit):
        left, unseen = (drawing.rows(code, table, which) for which in ("left", "unseen"))
        containers.copy(code, SetOf(table), left, unseen)

    def deal(stored: m.Field, cell: Value) -> None:
        kind, at = stored.type, _label_at(code, stored, cell)
        if not isinstance(kind, Collection):
            storage.write(code, stored, cell, drawing.one(code, kind, ir.load(at)))
            return
        address = code.local(storage.address_of(code, stored, cell))
        many, is_private = containers.length(code, kind, address), secrets.watchers(code, stored, cell)
        drawing.several(code, kind, address, at, many, is_private)
        stamps.note_group(code, stored, address)

    def keep_out_of_sight(stored: m.Field, cell: Value) -> None:
        """Who sees a cell may hang on what it holds, as with a card's holder."""
        if not isinstance(stored.type, Collection):
            with code.block() as hidden, code.counting(1, _MOST_DEALS):
                code.leave_if(
                    ir.negated(secrets.sees_cell(code, stored, ir.load(Slot.GUESSER), cell)), hidden
                )
                storage.write(code, stored, cell, drawing.by_type(code, stored.type))

    with code.counting(0, 2) as turn:
        _each_marked(code, code.local(ir.op("<<", 1, turn)), deal)
    # Only now, so that no true secret can sway how often the dice are thrown.
    _each_marked(code, _DEALT, keep_out_of_sight)


def _tie_up(code: Emitter) -> None:
    """A local name that is a copy of a cell gets what the cell holds in the end."""

    def keep(stored: m.Field, cell: Value) -> None:
        if not isinstance(stored.type, Collection):
            drawing.keep(code, ir.load(_label_at(code, stored, cell)), storage.value_of(code, stored, cell))

    _each_marked(code, _DEALT, keep)


def _copy_marked(marks: int, code: Emitter) -> None:
    """(a copy of the world) brings its cells with these marks into the world."""

    def carry(stored: m.Field, cell: Value) -> None:
        at, width = code.local(storage.address_of(code, stored, cell)), size_of(stored.type)
        source = ir.op("+", ir.op("-", at, code.layout.world), code.parameters[0])
        if isinstance(stored.type, Collection):
            code.copy(at, source, width)
            stamps.note_group(code, stored, at)
        else:
            storage.write(code, stored, cell, ir.load(source, width))

    _each_marked(code, marks, carry)


def _mend_entries(code: Emitter) -> None:
    """Each open private block keeps the world as it began, and what other sides did in it.

    The first gets the guessed cells too. The rest is thrown away, and those sides act again.
    """
    layout = code.layout
    size = layout.world_end - layout.world
    guessed, block = code.space(size), code.local(ir.load(layout.private))
    code.copy(guessed, layout.world, size)
    with code.loop() as blocks:
        code.leave_if(ir.negated(block), blocks)
        entry = ir.add(block, layout.PRIVATE_ENTRY)
        code.copy(layout.world, entry, size)
        code.helper(_copy_marked, guessed, of=(_DEALT,), name="carry a guess")
        code.copy(entry, layout.world, size)
        code.store(ir.add(block, layout.PRIVATE_FORGOTTEN), 1)
        code.set(block, ir.load(block))
    code.copy(layout.world, guessed, size)
