"""What the seats know of hidden cells: looking at them, writing them and losing track of them."""

from collections.abc import Callable
from functools import partial

from scenarist.analysis.footprint import cells_of
from scenarist.codegen import containers, secrets, storage
from scenarist.codegen.emitter import Emitter, Visit
from scenarist.codegen.knowing import bags, labels, layout, minds, piles
from scenarist.codegen.knowing.labels import Kind
from scenarist.language import tree as m
from scenarist.language.types import NUMBER, TEXT, Collection, ListOf, SetOf
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value
from scenarist.runtime.compiled.memory import Slot, Tag

# No note has room for more, so a pile copies no more.
_MOST_MEMBERS = 2048


def for_field(body: Callable[..., None]) -> Callable[..., Value]:
    """Makes `body(code, field, *parameters)` a function of the compiled game, once for each field."""

    def build(stored: m.Field, code: Emitter) -> None:
        body(code, stored, *code.parameters)

    def call(code: Emitter, stored: m.Field, *arguments: Value) -> Value:
        return code.helper(build, *arguments, of=(stored,), name=f"{body.__name__} {stored.title}")

    return call


def note_of(code: Emitter, stored: m.Field, cell: Value) -> Value:
    mind = minds.of(code)
    if stored in mind.cells:
        return code.local(ir.at(mind.cells[stored], cell, mind.size_of(stored)))
    blank = code.space(mind.stride)
    code.clear(blank, mind.stride)
    return ir.add(blank, -8)


def room_of(code: Emitter, stored: m.Field) -> int:
    return layout.room_in(stored) if stored in minds.of(code).cells else 0


def capacity(kind: Collection) -> int:
    return min(kind.most, _MOST_MEMBERS)


def new_pile(code: Emitter, kind: Collection, note: Value, room: int, is_field: bool = False) -> Value:
    """It has no members yet."""
    pile = code.space(piles.MEMBERS + 8 + 4 * capacity(kind))
    for offset, value in ((piles.NOTE, note), (piles.ROOM, room), (piles.IS_FIELD, int(is_field))):
        code.store(ir.add(pile, offset), value)
    code.store(piles.members(pile), 0)
    return pile


def copy_in(code: Emitter, pile: Value, kind: Collection, member: Value) -> None:
    with code.when(ir.op("<", piles.length(pile), capacity(kind))):
        code.store(containers.slot(ListOf(NUMBER, 0), piles.members(pile), piles.length(pile)), member, 4)
        code.bump(piles.members(pile))


def fill_pile(code: Emitter, pile: Value, kind: Collection, address: Value) -> None:
    code.helper(_fill_pile, pile, address, of=(kind,), name="copy members")


def _fill_pile(kind: Collection, code: Emitter) -> None:
    pile, address = code.parameters
    with containers.members(code, kind, address) as member:
        copy_in(code, pile, kind, member)
    if isinstance(kind, SetOf):
        # A set's order hangs on its values, so labels cannot keep to it.
        with minds.each_seat(code) as seat:
            at = piles.head(code, pile, seat)
            with code.when(labels.is_a(ir.load(at), Kind.SLOTS)):
                code.store(at, labels.made(Kind.JUMBLED))


def pile_of(code: Emitter, stored: m.Field, cell: Value) -> Value:
    assert isinstance(stored.type, Collection)
    pile = new_pile(code, stored.type, note_of(code, stored, cell), room_of(code, stored), is_field=True)
    fill_pile(code, pile, stored.type, storage.address_of(code, stored, cell))
    return pile


def steady_watchers(code: Emitter, stored: m.Field, cell: Value) -> Value:
    """Those who see it at once. Where sight can change, a seat sees only what is there when it looks."""
    assert stored.seen_by is not None
    analysis = code.unit.analysis
    if any(map(analysis.is_changeable, analysis.reached[stored.seen_by].reads)):
        return 0
    return code.local(ir.without(secrets.watchers(code, stored, cell), ir.load(Slot.MUTED)))


@minds.function
def doubt_in(code: Emitter, note: Value, of_presence: Value, seats: Value) -> None:
    """Gives the doubt about one thing, or only about whether it is none."""
    total = code.local(0)
    with minds.each_seat(code, seats) as seat:
        label = ir.load(minds.column(note, seat))
        with minds.unless(code, ir.op("and", of_presence, labels.is_a(label, Kind.SOME, Kind.BAG))):
            code.set(total, ir.op("or", total, labels.doubt(label, seat)))
    code.emit(ir.Return(total))


def doubt(code: Emitter, kind: object, note: Value, address: Value, use: m.Use, seats: Value = -1) -> Value:
    if not isinstance(kind, Collection):
        return doubt_in(code, note, int(use == "presence"), seats)
    if use == "size":
        return piles.size_doubt(code, note)
    in_order = use == "whole" and isinstance(kind, ListOf)
    return piles.doubt(code, note, containers.length(code, kind, address), int(in_order), seats)


def doubt_about(code: Emitter, stored: m.Field, cell: Value, use: m.Use, seats: Value = -1) -> Value:
    return code.helper(_doubt_about, cell, seats, of=(stored, use), name=f"doubt about {stored.title}")


def _doubt_about(stored: m.Field, use: m.Use, code: Emitter) -> None:
    cell, seats = code.parameters
    others = code.local(ir.without(seats, secrets.watchers(code, stored, cell)))
    address = storage.address_of(code, stored, cell)
    code.emit(ir.Return(doubt(code, stored.type, note_of(code, stored, cell), address, use, others)))


@minds.function
def tell(code: Emitter, note: Value, value: Value, seats: Value) -> None:
    """These seats see the note's thing."""
    with minds.each_seat(code, seats) as seat:
        minds.add_to(code, minds.of(code).news, bags.learn(code, seat, minds.column(note, seat), value))


@for_field
def glance(code: Emitter, stored: m.Field, cell: Value, seats: Value) -> None:
    """Gives those to whom it is news."""
    watchers = ir.op("and", secrets.watchers(code, stored, cell), ir.without(seats, ir.load(Slot.MUTED)))
    note, unsure = note_of(code, stored, cell), code.local(0)
    with minds.each_seat(code, watchers) as seat:
        is_new = ir.negated(labels.is_shown(ir.load(minds.column(note, seat))))
        code.set(unsure, ir.op("or", unsure, ir.op("<<", is_new, seat)))
    code.return_if(ir.negated(unsure))
    if isinstance(stored.type, Collection):
        code.emit(
            ir.Return(ir.op("and", piles.see(code, pile_of(code, stored, cell), unsure), labels.PAYLOAD))
        )
        return
    wiser = code.local(0)
    with minds.each_seat(code, unsure) as seat:
        had = bags.learn(code, seat, minds.column(note, seat), storage.value_of(code, stored, cell))
        code.set(wiser, ir.op("or", wiser, had))
    code.emit(ir.Return(ir.op("and", wiser, labels.PAYLOAD)))


@minds.function
def look(code: Emitter, seats: Value) -> None:
    """The seats take in all that they can see."""

    def at_cell(stored: m.Field, cell: Value) -> None:
        wiser = glance(code, stored, cell, seats)
        # A list is blurred even for those who see it.
        if not isinstance(stored.type, Collection):
            minds.tell_news(code, wiser)

    for stored in minds.of(code).cells:
        with code.scope():
            storage.each_cell(code, stored, partial(at_cell, stored))


@for_field
def copy(code: Emitter, stored: m.Field, cell: Value, note: Value) -> None:
    own, watchers = note_of(code, stored, cell), secrets.watchers(code, stored, cell)
    with minds.each_seat(code) as seat:
        label = code.local(labels.made(Kind.SEEN))
        with minds.unless(code, ir.has_bit(watchers, seat)):
            code.set(label, minds.tied(code, minds.column(own, seat)))
        code.store(minds.column(note, seat), label)


def _unseen_write(code: Emitter, at: Value) -> None:
    code.store(at, ir.either(labels.is_known(ir.load(at)), 0, labels.untied(ir.load(at))))


@for_field
def write(code: Emitter, stored: m.Field, cell: Value, note: Value, value: Value) -> None:
    own = note_of(code, stored, cell)
    steady = code.local(ir.without(steady_watchers(code, stored, cell), minds.blind(code)))
    watchers = code.local(ir.without(secrets.watchers(code, stored, cell), minds.blind(code)))
    minds.add_to(code, minds.of(code).news, doubt_in(code, note, 0, watchers))
    tell(code, note, value, steady)
    with minds.each_seat(code) as seat, code.block() as done:
        at, label = code.local(minds.column(own, seat)), code.local(ir.load(minds.column(note, seat)))
        with code.when(ir.has_bit(minds.blind(code), seat)):
            _unseen_write(code, at)
            code.emit(ir.Break(done))
        with code.when(labels.is_a(label, Kind.GIVEN)):
            is_plain = ir.op("or", ir.negated(value), ir.has_bit(watchers, seat))
            code.set(label, ir.either(is_plain, labels.made(Kind.TACIT), 0))
            if stored in minds.of(code).cells and not (stored.table and stored.table.kind == "piece"):
                # Where the rules hide something is not to be found by ruling out the other cells.
                with minds.unless(code, is_plain), code.below(cells_of(stored)) as other:
                    beside = code.local(minds.column(note_of(code, stored, other), seat))
                    with code.when(labels.is_a(ir.load(beside), Kind.TACIT)):
                        code.store(beside, 0)
        code.store(at, minds.hidden(code, seat, label))


def _each_of_row(code: Emitter, stored: m.Field, row: Value, visit: Visit) -> None:
    """The row 0 stands for all."""
    each = cells_of(stored) // (stored.axes[0].size + 1) if stored.axes else 1

    def visit_if_meant(cell: Value) -> None:
        with code.when(ir.either(row, ir.op("==", ir.op("u/", cell, each), row), 1)):
            visit(cell)

    storage.each_cell(code, stored, visit_if_meant)


@for_field
def renew(code: Emitter, stored: m.Field, row: Value) -> None:
    def at_cell(cell: Value) -> None:
        note = note_of(code, stored, cell)
        with minds.each_seat(code) as seat, code.block() as done:
            at = code.local(minds.column(note, seat))
            with minds.unless(code, ir.has_bit(minds.blind(code), seat)):
                code.store(at, layout.first_label(stored))
                code.emit(ir.Break(done))
            code.store(
                at, ir.either(ir.either(row, 0, labels.in_bag(ir.load(at))), labels.untied(ir.load(at)), 0)
            )

    _each_of_row(code, stored, row, at_cell)


@for_field
def blur(code: Emitter, stored: m.Field, row: Value, seats: Value, bag: Value) -> None:
    """What the cells hold goes into the bag. With none, it is just forgotten."""

    def at_list(cell: Value) -> None:
        pile = pile_of(code, stored, cell)
        with minds.each_seat(code, seats) as seat:
            piles.gather(code, pile, seat, bag)

    def at_cell(cell: Value) -> None:
        note, value = note_of(code, stored, cell), code.local(storage.value_of(code, stored, cell))
        with minds.each_seat(code, seats) as seat:
            at = code.local(minds.column(note, seat))
            label = code.local(ir.load(at))
            with code.when(ir.either(bag, ir.either(labels.is_known(label), value, labels.in_bag(label)), 0)):
                bags.put(code, seat, bag, labels.holding(label, value))
            is_spare = labels.is_a(label, Kind.SPARE)
            code.store(
                at, ir.either(bag, labels.made(Kind.SPARE, bag), ir.either(is_spare, labels.untied(label), 0))
            )

    _each_of_row(code, stored, row, at_list if isinstance(stored.type, Collection) else at_cell)


@minds.function
def loosen(code: Emitter, seats: Value, bag: Value) -> None:
    with minds.each_seat(code, seats) as seat:
        bags.close(code, seat, bag)
        bags.loosen(code, seat, bag)


@for_field
def log_remembered(code: Emitter, stored: m.Field, cell: Value, seat: Value) -> None:
    """Logs what a seat still knows of a cell that it cannot see."""
    if code.layout.minds is None:
        return
    at = code.local(minds.column(note_of(code, stored, cell), seat))
    if not isinstance(stored.type, Collection):
        with code.when(labels.is_shown(ir.load(at)) if stored.type != TEXT else 0):
            code.log(Tag.REMEMBERED, storage.value_of(code, stored, cell))
        return
    pile = pile_of(code, stored, cell)
    has_order = ir.negated(labels.is_a(ir.load(at), Kind.JUMBLED)) if isinstance(stored.type, ListOf) else 0
    with code.below(piles.length(pile)) as index, code.block() as told:
        label = piles.label_with_value(code, pile, at, index)
        with code.when(labels.is_shown(label)):
            code.log(Tag.REMEMBERED, labels.value_in(label))
            with code.when(has_order):
                code.log(Tag.ROW, ir.op("+", index, 1))
        with code.below(index) as earlier:
            code.leave_if(
                ir.op("==", labels.untied(piles.label_at(code, at, earlier)), labels.untied(label)), told
            )
        code.leave_if(ir.negated(piles.has_all_of(code, seat, at, piles.length(pile), label)), told)
        in_bag = bags.entries(code, bags.pool_of(code, seat), labels.payload(label))
        with in_bag as (_, entry), code.when(labels.is_known(entry)):
            code.log(Tag.REMEMBERED, labels.value_in(entry))
