"""What the seats know of a set or a list, as things go in and out of it.

A pile is a record in the frame: the address of the note, its room, whether it is a field's, and a copy of
the true members. These functions change the note and the copy, just before the game changes the real thing.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from scenarist.codegen import containers
from scenarist.codegen.emitter import Emitter
from scenarist.codegen.knowing import bags, labels, minds
from scenarist.codegen.knowing.labels import Kind
from scenarist.codegen.knowing.minds import function
from scenarist.language.types import NUMBER, ListOf
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value

NOTE, ROOM, IS_FIELD, MEMBERS = 0, 8, 16, 24
_FIGURES = ListOf(NUMBER, 0)


def members(pile: Value) -> Value:
    return ir.add(pile, MEMBERS)


def length(pile: Value) -> Value:
    return ir.load(members(pile))


def member(code: Emitter, pile: Value, index: Value) -> Value:
    return containers.item(code, _FIGURES, members(pile), index)


def head(code: Emitter, pile: Value, seat: Value) -> Value:
    """Where the seat's label for the whole is."""
    return code.local(minds.column(ir.load(pile), seat))


def label_at(code: Emitter, at: Value, index: Value) -> Value:
    return code.local(ir.load(ir.either(labels.has_slots(ir.load(at)), minds.slot(code, at, index), at)))


def label_with_value(code: Emitter, pile: Value, at: Value, index: Value) -> Value:
    """A member's own label has its value already. In a jumbled list that is not the one at its position."""
    label = label_at(code, at, index)
    return code.local(
        ir.either(labels.has_slots(ir.load(at)), label, labels.holding(label, member(code, pile, index)))
    )


@function
def level(code: Emitter, at: Value, many: Value, label: Value) -> None:
    """Gives one label to all the members."""
    with code.when(labels.has_slots(ir.load(at))), code.below(many) as index:
        code.store(minds.slot(code, at, index), 0)
    code.store(at, label)


@function
def _spread(code: Emitter, pile: Value, seat: Value, more: Value) -> None:
    """Gives each member a label of its own, if there is room for so many more. Gives whether there is."""
    at = head(code, pile, seat)
    whole = code.local(ir.load(at))
    code.return_if(labels.is_a(whole, Kind.OPAQUE), 0)
    code.return_if(ir.op(">", ir.op("+", length(pile), more), ir.load(ir.add(pile, ROOM))), 0)
    with minds.unless(code, labels.has_slots(whole)):
        with code.below(length(pile)) as index:
            code.store(minds.slot(code, at, index), labels.holding(whole, member(code, pile, index)))
        code.store(at, labels.made(Kind.SLOTS))
    code.emit(ir.Return(1))


@function
def gather(code: Emitter, pile: Value, seat: Value, bag: Value) -> None:
    """Puts all the members in a bag."""
    at = head(code, pile, seat)
    code.return_if(labels.is_a(ir.load(at), Kind.OPAQUE))
    # An empty list may have been all that kept a loose bag.
    is_bare, source = ir.either(length(pile), 0, labels.in_bag(ir.load(at))), labels.payload(ir.load(at))
    with code.when(is_bare), minds.unless(code, bags.is_plain(code, seat, source)):
        bags.unite(code, seat, source, bag)
    with code.below(length(pile)) as index:
        bags.put(code, seat, bag, label_with_value(code, pile, at, index))
    level(code, at, length(pile), labels.made(Kind.BAG, bag))


@function
def mix(code: Emitter, pile: Value, seat: Value) -> None:
    """The seat loses track of the order."""
    at = head(code, pile, seat)
    code.return_if(ir.negated(ir.op("or", labels.is_known(ir.load(at)), labels.has_slots(ir.load(at)))))
    bag = minds.serial(code)
    gather(code, pile, seat, bag)
    bags.close(code, seat, bag)


def _unseen_change(code: Emitter, pile: Value, seat: Value, thing: Value) -> None:
    """Ends the function for a seat that cannot tell that this happens. A field was blurred beforehand."""
    at = head(code, pile, seat)
    with code.when(ir.has_bit(minds.blind(code), seat)):
        whole, is_field = ir.load(at), ir.load(ir.add(pile, IS_FIELD))
        is_loose = ir.negated(ir.op("or", labels.is_known(whole), labels.has_slots(whole)))
        both_known = ir.op("and", labels.is_known(whole), labels.is_known(thing))
        code.return_if(ir.op("or", is_loose, ir.either(is_field, minds.is_muted(seat), both_known)))
        is_drawn = ir.either(is_field, 0, labels.in_bag(thing))
        level(code, at, length(pile), ir.either(is_drawn, labels.made(Kind.BAG, thing), 0))
        code.emit(ir.Return(0))


@function
def shuffle(code: Emitter, pile: Value, seat: Value) -> None:
    _unseen_change(code, pile, seat, 0)
    at = head(code, pile, seat)
    whole = ir.either(labels.has_slots(ir.load(at)), _worst(code, at, length(pile)), ir.load(at))
    is_secret = code.local(
        ir.op("or", ir.load(ir.add(pile, IS_FIELD)), ir.op(">>", labels.doubt(whole, 0), 32))
    )
    mix(code, pile, seat)
    minds.add_to(code, at, ir.either(is_secret, 0, labels.CHANCE))


@function
def line_up(code: Emitter, pile: Value) -> None:
    """Comes before members are taken by their positions."""
    with minds.each_seat(code, ir.without(-1, minds.blind(code))) as seat:
        at = head(code, pile, seat)
        with code.when(labels.is_a(ir.load(at), Kind.JUMBLED)):
            mix(code, pile, seat)


@function
def _copy_one(code: Emitter, pile: Value, seat: Value, index: Value) -> None:
    at = head(code, pile, seat)
    code.return_if(labels.is_shown(ir.load(at)), ir.load(at))
    label = code.local(ir.either(labels.is_a(ir.load(at), Kind.BAG), ir.load(at), 0))
    is_blind = code.local(ir.has_bit(minds.blind(code), seat))
    # With no tie, it draws from the bag only if it may have left the list.
    with code.when(is_blind), minds.unless(code, bags.is_loose(code, seat, label)):
        code.set(label, ir.op("and", label, labels.CHANCE))
    with minds.unless(code, is_blind), code.when(_spread(code, pile, seat, 0)):
        code.set(label, minds.tied(code, minds.slot(code, at, index)))
    code.emit(ir.Return(ir.either(labels.kind_of(label), label, ir.op("or", label, labels.made(Kind.SOME)))))


@function
def copy_member(code: Emitter, pile: Value, index: Value, note: Value, seats: Value) -> None:
    with minds.each_seat(code, seats) as seat:
        at = code.local(minds.column(note, seat))
        code.store(at, _copy_one(code, pile, seat, index))
        minds.tied(code, at)


@function
def _close_up(code: Emitter, pile: Value, at: Value, index: Value) -> None:
    last = code.local(ir.op("-", length(pile), 1))
    with code.counting(index, ir.op("-", last, 1)) as place:
        code.store(minds.slot(code, at, place), ir.load(minds.slot(code, at, ir.op("+", place, 1))))
    code.store(minds.slot(code, at, last), 0)


@function
def _lose_first(code: Emitter, pile: Value, seat: Value) -> None:
    _unseen_change(code, pile, seat, labels.made(Kind.SEEN))
    at = head(code, pile, seat)
    with code.when(labels.has_slots(ir.load(at))):
        _close_up(code, pile, at, 0)


@function
def take(code: Emitter, pile: Value, note: Value) -> None:
    line_up(code, pile)
    copy_member(code, pile, 0, note, -1)
    with minds.each_seat(code) as seat:
        _lose_first(code, pile, seat)


@function
def _push(code: Emitter, pile: Value, seat: Value, label: Value, value: Value) -> None:
    _unseen_change(code, pile, seat, label)
    at, is_field = head(code, pile, seat), ir.load(ir.add(pile, IS_FIELD))
    with code.when(ir.either(is_field, labels.is_a(label, Kind.GIVEN), 0)):
        code.set(label, labels.made(Kind.TACIT))
    with code.when(is_field):
        code.set(label, minds.hidden(code, seat, label))
    code.set(label, ir.either(labels.is_a(label, Kind.SPARE), ir.without(label, 1 << 32), label))
    code.return_if(labels.is_a(ir.load(at), Kind.OPAQUE))
    with code.when(ir.either(labels.tie(label), 0, labels.is_known(label))):
        with minds.unless(code, length(pile)):
            code.store(at, ir.op("and", label, labels.KIND))
        code.return_if(ir.op("==", labels.kind_of(ir.load(at)), labels.kind_of(label)))
    with minds.unless(code, _spread(code, pile, seat, 1)):
        both_known = ir.op("and", labels.is_known(ir.load(at)), labels.is_known(label))
        level(code, at, length(pile), ir.either(both_known, labels.made(Kind.TACIT), 0))
        code.emit(ir.Return(0))
    code.store(minds.slot(code, at, length(pile)), labels.holding(label, value))


@function
def add(code: Emitter, pile: Value, note: Value, value: Value, most: Value) -> None:
    code.return_if(ir.op(">=", length(pile), most))
    with minds.each_seat(code) as seat:
        _push(code, pile, seat, ir.load(minds.column(note, seat)), value)
    code.store(containers.slot(_FIGURES, members(pile), length(pile)), value, 4)
    code.bump(members(pile))


@function
def _slot_of(code: Emitter, many: Value, at: Value, label: Value, value: Value) -> None:
    """Gives the position, from 1, of a member that the seat knows to be this thing; or 0."""
    with code.when(labels.has_slots(ir.load(at))), code.below(many) as index:
        one = code.local(ir.load(minds.slot(code, at, index)))
        is_equal = ir.op("and", labels.is_known(one), ir.op("==", labels.value_in(one), value))
        is_tied = ir.either(labels.tie(label), ir.op("==", labels.tie(one), labels.tie(label)), 0)
        code.return_if(ir.either(labels.is_known(label), is_equal, is_tied), ir.op("+", index, 1))


@function
def _identify(code: Emitter, pile: Value, seat: Value, value: Value) -> None:
    """One of the unknown members turns out to have this value. Gives its position from 1, or else 0."""
    at = head(code, pile, seat)
    code.return_if(ir.negated(_spread(code, pile, seat, 0)), 0)
    found, is_ambiguous, differ, bag = (code.local(0) for _ in range(4))
    with _each_unknown(code, pile, at) as (place, one):
        same = code.local(ir.either(found, ir.op("==", labels.untied(one), labels.untied(ir.load(found))), 0))
        code.set(is_ambiguous, ir.op("or", is_ambiguous, same))
        with minds.unless(code, same), code.when(bags.may_be(code, seat, one, value)):
            code.set(differ, ir.op("!=", found, 0))
            code.set(found, place)
    # It may have come from any of several bags, so they must share one.
    with code.when(ir.op("or", differ, ir.negated(found))):
        code.set(bag, minds.serial(code))
        with _each_unknown(code, pile, at) as (place, one):
            bags.put(code, seat, bag, one)
            code.store(place, labels.made(Kind.BAG, bag))
            code.set(found, place)
        bags.close(code, seat, bag)
    code.return_if(ir.negated(found), 0)
    with code.when(ir.op("or", is_ambiguous, bag)):
        code.store(at, labels.made(Kind.JUMBLED))
        wanted = code.local(labels.untied(ir.load(found)))
        with (
            _each_unknown(code, pile, at) as (place, one),
            code.when(ir.op("==", labels.untied(one), wanted)),
        ):
            code.store(place, wanted)
            bags.untie(code, seat, one)
    bags.learn(code, seat, found, value)
    code.emit(ir.Return(ir.op("u/", ir.op("-", found, at), minds.of(code).stride)))


@contextmanager
def _each_unknown(code: Emitter, pile: Value, at: Value) -> Iterator[tuple[Value, Value]]:
    """Gives the address and the label of each unknown member, where they have their own."""
    with code.below(length(pile)) as index:
        place = code.local(minds.slot(code, at, index))
        with minds.unless(code, labels.is_known(label := code.local(ir.load(place)))):
            yield place, label


@function
def holds(code: Emitter, pile: Value, seat: Value, value: Value, copies: Value) -> None:
    """The seat learns that there are so many of this among the members. It knew of all but one."""
    at = head(code, pile, seat)
    code.return_if(ir.op("or", labels.is_known(ir.load(at)), ir.has_bit(minds.blind(code), seat)))
    with code.when(labels.has_slots(ir.load(at))), code.below(length(pile)) as index:
        label = code.local(ir.load(minds.slot(code, at, index)))
        is_one = ir.op("and", labels.is_known(label), ir.op("==", labels.value_in(label), value))
        code.increase(copies, ir.op("-", 0, is_one))
    with code.when(ir.op(">", copies, 0)):
        _identify(code, pile, seat, value)


@function
def pick(code: Emitter, pile: Value, seat: Value, note: Value) -> None:
    """The note's thing is one of the members, and the seat cannot tell which."""
    at = head(code, pile, seat)
    code.return_if(ir.negated(length(pile)))
    is_mixed = code.local(ir.either(ir.has_bit(minds.blind(code), seat), 0, ir.op(">", length(pile), 1)))
    with code.when(is_mixed):
        mix(code, pile, seat)
    # A seat that knows every member but missed the pick must not be given the first one's label.
    code.return_if(ir.either(ir.op(">", length(pile), 1), labels.is_known(ir.load(at)), 0))
    copy_member(code, pile, 0, note, ir.bit(seat))
    with code.when(ir.op("and", is_mixed, labels.has_slots(ir.load(at)))):
        code.store(at, labels.made(Kind.JUMBLED))


@function
def _drop(code: Emitter, pile: Value, seat: Value, thing: Value, value: Value) -> None:
    label = code.local(ir.load(thing))
    _unseen_change(code, pile, seat, label)
    at = head(code, pile, seat)
    code.return_if(labels.is_a(ir.load(at), Kind.OPAQUE))
    with code.when(labels.is_known(label)), minds.unless(code, labels.has_slots(ir.load(at))):
        bags.withdraw(code, seat, ir.load(at), value)
        code.emit(ir.Return(0))
    place = _slot_of(code, length(pile), at, label, value)
    with code.when(ir.either(place, 0, labels.is_known(label))):
        code.set(place, _identify(code, pile, seat, value))
    with code.when(place):
        # It is the first equal member that goes, which may be an unknown one before this.
        with code.below(ir.op("-", place, 1)) as index:
            earlier = ir.load(minds.slot(code, at, index))
            with minds.unless(code, ir.op("and", labels.is_known(earlier), labels.is_known(label))):
                code.store(at, labels.made(Kind.JUMBLED))
        _close_up(code, pile, at, ir.op("-", place, 1))
        code.emit(ir.Return(0))
    mix(code, pile, seat)
    with code.when(ir.either(labels.tie(label), labels.in_bag(ir.load(at)), 0)):
        minds.relabel(code, seat, labels.TIE, labels.tie(label), labels.TIE, ir.load(at))


@function
def remove(code: Emitter, pile: Value, note: Value, value: Value) -> None:
    with containers.matching(code, _FIGURES, members(pile), value) as index:
        with minds.each_seat(code) as seat:
            _drop(code, pile, seat, minds.column(note, seat), value)
        containers.delete_at(code, ListOf(NUMBER, 2**14), members(pile), index)
        code.emit(ir.Return(0))


@function
def contains(code: Emitter, pile: Value, value: Value) -> None:
    with containers.matching(code, _FIGURES, members(pile), value):
        code.emit(ir.Return(1))


@function
def _empty(code: Emitter, pile: Value, seat: Value) -> None:
    with code.when(ir.load(ir.add(pile, IS_FIELD))):
        _unseen_change(code, pile, seat, 0)
    level(code, head(code, pile, seat), length(pile), labels.made(Kind.SEEN))


@function
def empty(code: Emitter, pile: Value) -> None:
    with minds.each_seat(code) as seat:
        _empty(code, pile, seat)
    code.store(members(pile), 0)


@function
def obscure(code: Emitter, pile: Value, doubt: Value) -> None:
    """What it holds was worked out from things that some do not know, or have not been shown."""
    with minds.each_seat(code, labels.unshown(doubt)) as seat:
        at, is_field = head(code, pile, seat), ir.load(ir.add(pile, IS_FIELD))
        before = code.local(
            ir.either(labels.has_slots(ir.load(at)), _worst(code, at, length(pile)), ir.load(at))
        )
        with code.when(ir.op("or", ir.has_bit(doubt, seat), labels.is_known(before))):
            label = labels.derived(before, doubt, seat, labels.made(Kind.OPAQUE))
            level(code, at, length(pile), ir.either(is_field, 0, label))


@function
def _worst(code: Emitter, at: Value, many: Value) -> None:
    """Gives a label that is in as much doubt as any of the members' own."""
    worst = code.local(labels.made(Kind.SEEN))
    with code.when(labels.has_slots(ir.load(at))), code.below(many) as index:
        label = code.local(ir.load(minds.slot(code, at, index)))
        code.return_if(ir.op(">>", labels.doubt(label, 0), 32), 0)
        code.set(worst, ir.either(labels.is_shown(label), worst, labels.CHANCE))
    code.emit(ir.Return(worst))


@function
def size_doubt(code: Emitter, note: Value) -> None:
    total = code.local(0)
    with minds.each_seat(code) as seat:
        label = code.local(ir.load(minds.column(note, seat)))
        with code.when(labels.is_a(label, Kind.OPAQUE)):
            code.set(total, ir.op("or", total, labels.doubt(label, seat)))
    code.emit(ir.Return(total))


@function
def came_from(code: Emitter, pile: Value, source: Value) -> None:
    """These things have left a field, so all can count them, and know that they were among its members."""
    # If none have, a seat that cannot tell that this runs has seen nothing.
    with minds.each_seat(code, ir.either(length(pile), -1, ir.without(-1, minds.blind(code)))) as seat:
        at, origin = head(code, pile, seat), ir.load(head(code, source, seat))
        with code.when(ir.op("and", labels.is_a(ir.load(at), Kind.OPAQUE), labels.in_bag(origin))):
            code.store(at, origin)


@function
def count(code: Emitter, pile: Value) -> None:
    """These things are going into a field, so all can count them."""
    with minds.each_seat(code, ir.without(-1, minds.blind(code))) as seat:
        at = head(code, pile, seat)
        with code.when(labels.is_a(ir.load(at), Kind.OPAQUE)):
            code.store(at, ir.op("or", labels.made(Kind.SOME), ir.op("and", ir.load(at), labels.CHANCE)))


@function
def lay_out(code: Emitter, pile: Value, seats: Value) -> None:
    with minds.each_seat(code, seats) as seat, code.below(length(pile)) as index:
        bags.owe(code, seat, label_at(code, head(code, pile, seat), index), member(code, pile, index))


@function
def glimpse(code: Emitter, pile: Value, seats: Value) -> None:
    with minds.each_seat(code, seats) as seat, code.below(length(pile)) as index:
        bags.glimpse(code, seat, label_at(code, head(code, pile, seat), index), member(code, pile, index))


@function
def see(code: Emitter, pile: Value, seats: Value) -> None:
    """Gives the doubt that they had."""
    wiser = code.local(0)
    with minds.each_seat(code, seats) as seat:
        at = head(code, pile, seat)
        with minds.unless(code, labels.is_shown(ir.load(at))):
            with code.when(labels.is_a(ir.load(at), Kind.JUMBLED)):
                mix(code, pile, seat)
            with code.below(length(pile)) as index:
                label = code.space(8)
                code.store(label, label_at(code, at, index))
                code.set(wiser, ir.op("or", wiser, bags.learn(code, seat, label, member(code, pile, index))))
        level(code, at, length(pile), labels.made(Kind.SEEN))
    code.emit(ir.Return(wiser))


@function
def has_all_of(code: Emitter, seat: Value, at: Value, many: Value, label: Value) -> None:
    """Whether the list has drawn every thing of this label's bag."""
    code.return_if(ir.negated(labels.is_a(label, Kind.BAG)), 0)
    draws = code.local(0)
    with code.below(many) as index:
        code.increase(draws, ir.op("==", labels.untied(label_at(code, at, index)), labels.untied(label)))
    code.emit(ir.Return(ir.op("==", draws, bags.size(code, seat, labels.payload(label)))))


@function
def surely_holds(code: Emitter, note: Value, many: Value, value: Value, thing: Value) -> None:
    """Gives the seats that know a thing to be among the members. With 0 for its note, it is known."""
    seats = code.local(0)
    with minds.each_seat(code) as seat:
        at = code.local(minds.column(note, seat))
        label = code.local(ir.either(thing, ir.load(minds.column(thing, seat)), labels.made(Kind.SEEN)))
        found = _slot_of(code, many, at, label, value)
        code.set(seats, ir.op("or", seats, ir.op("<<", ir.op("!=", found, 0), seat)))
    code.emit(ir.Return(seats))


@function
def doubt(code: Emitter, note: Value, many: Value, in_order: Value, seats: Value) -> None:
    """Gives the doubt about what a list of so many holds, in the form of `labels.doubt`."""
    total = code.local(0)
    with minds.each_seat(code, seats) as seat, code.block() as settled:
        at, passed = code.local(minds.column(note, seat)), code.local(-1)
        code.leave_if(labels.is_shown(ir.load(at)), settled)
        is_jumbled = ir.op("and", in_order, labels.is_a(ir.load(at), Kind.JUMBLED))
        with code.when(
            ir.op("or", labels.is_a(ir.load(at), Kind.OPAQUE), ir.op("and", is_jumbled, ir.op(">", many, 1)))
        ):
            code.set(total, ir.op("or", total, labels.doubt(ir.load(at), seat)))
            code.emit(ir.Break(settled))
        with code.below(many) as index, code.block() as counted:
            label = code.local(ir.without(label_at(code, at, index), labels.TIE))
            code.leave_if(ir.op("==", label, passed), counted)
            code.set(passed, label)
            with minds.unless(code, in_order), code.when(has_all_of(code, seat, at, many, label)):
                code.leave_if(bags.is_plain(code, seat, labels.payload(label)), counted)
            code.set(total, ir.op("or", total, labels.doubt(label, seat)))
            code.leave_if(ir.op("==", ir.op("and", ir.op(">>", total, seat), 2**32 + 1), 2**32 + 1), settled)
    code.emit(ir.Return(total))
