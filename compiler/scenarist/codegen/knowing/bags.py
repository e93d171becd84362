"""A bag holds things whose places a seat has lost track of, such as the cards of a shuffled deck.

All of a seat's bags share one pool of entries. An entry is a label, with its bag in place of a tie. A plain
bag holds only values. Others may also hold unknown things, and draws from plain bags.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from scenarist.codegen.emitter import Emitter
from scenarist.codegen.knowing import labels, minds
from scenarist.codegen.knowing.labels import Kind
from scenarist.codegen.knowing.minds import function
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value

# Two entries are no things. One says that unseen steps may have added to the bag or taken from it. The
# other holds a value that was laid out in a private block, and leaves the bag when that is seen.
LOOSE, OWED = Kind.SLOTS, Kind.JUMBLED
_BAG_OR_SPARE = 14 << 32 | labels.PAYLOAD


def pool_of(code: Emitter, seat: Value) -> Value:
    return code.local(ir.at(minds.of(code).pools, ir.op("-", seat, 1), minds.of(code).pool_size))


@contextmanager
def _all_entries(code: Emitter, pool: Value) -> Iterator[Value]:
    with code.below(ir.load(pool)) as index:
        yield code.local(ir.at(ir.add(pool, 8), index, 8))


def _bag_of(at: Value) -> Value:
    return ir.op(">>", ir.load(at), labels.TIE_SHIFT)


@contextmanager
def entries(code: Emitter, pool: Value, bag: Value) -> Iterator[tuple[Value, Value]]:
    """Gives the address and the label of each."""
    with _all_entries(code, pool) as at, code.when(ir.op("==", _bag_of(at), bag)):
        yield at, code.local(labels.untied(ir.load(at)))


def is_thing(entry: Value) -> Value:
    return ir.negated(labels.is_a(entry, LOOSE, OWED))


@function
def add(code: Emitter, seat: Value, bag: Value, label: Value) -> None:
    pool, room = pool_of(code, seat), minds.of(code).pool_room
    with code.when(ir.op(">=", ir.load(pool), room)):
        _sweep(code, seat, bag)
        code.return_if(ir.op(">=", ir.load(pool), room))
    entry = ir.either(labels.is_known(label), labels.made(Kind.SEEN, label), labels.untied(label))
    code.store(
        ir.at(ir.add(pool, 8), ir.load(pool), 8), ir.op("or", entry, ir.op("<<", bag, labels.TIE_SHIFT))
    )
    code.bump(pool)


@function
def _sweep(code: Emitter, seat: Value, newest: Value) -> None:
    """Drops the bags that nothing is drawn from. The order of the rest stays."""
    pool, kept, last, is_used = pool_of(code, seat), code.local(0), code.local(0), code.local(0)
    with _all_entries(code, pool) as at, code.when(ir.load(at)):
        with code.when(ir.op("!=", _bag_of(at), last)):
            code.set(last, _bag_of(at))
            code.set(is_used, ir.op("==", last, newest))
            for scan in (minds.each_label(code, seat), _all_entries(code, pool)):
                with scan as other:
                    draws = ir.op(
                        "==", ir.op("and", ir.load(other), _BAG_OR_SPARE), labels.made(Kind.BAG, last)
                    )
                    code.set(is_used, ir.op("or", is_used, draws))
        with code.when(is_used):
            code.store(ir.at(ir.add(pool, 8), kept, 8), ir.load(at))
            code.increase(kept)
    code.store(pool, kept)


@function
def size(code: Emitter, seat: Value, bag: Value) -> None:
    """Gives how many things it holds, or -1 if it is loose."""
    total = code.local(0)
    with entries(code, pool_of(code, seat), bag) as (_, entry):
        code.return_if(ir.negated(is_thing(entry)), -1)
        code.increase(total)
    code.emit(ir.Return(total))


@function
def is_plain(code: Emitter, seat: Value, bag: Value) -> None:
    with entries(code, pool_of(code, seat), bag) as (_, entry):
        code.return_if(ir.negated(labels.is_known(entry)), 0)
    code.emit(ir.Return(1))


def is_loose(code: Emitter, seat: Value, label: Value) -> Value:
    """Whether the label is of a draw from a loose bag."""
    return ir.either(labels.in_bag(label), find(code, seat, labels.payload(label), labels.made(LOOSE)), 0)


@function
def loosen(code: Emitter, seat: Value, bag: Value) -> None:
    with minds.unless(code, find(code, seat, bag, labels.made(LOOSE))):
        add(code, seat, bag, labels.made(LOOSE))


@function
def find(code: Emitter, seat: Value, bag: Value, label: Value) -> None:
    """Gives the address of the last such entry, or 0. So to add one and take it out again changes nothing."""
    found = code.local(0)
    with entries(code, pool_of(code, seat), bag) as (at, entry), code.when(ir.op("==", entry, label)):
        code.set(found, at)
    code.emit(ir.Return(found))


@function
def unite(code: Emitter, seat: Value, bag: Value, into: Value) -> None:
    code.return_if(ir.op("==", bag, into))
    draw, pool = labels.made(Kind.BAG, bag), pool_of(code, seat)
    minds.relabel(code, seat, _BAG_OR_SPARE, draw, ~labels.PAYLOAD, into)
    with _all_entries(code, pool) as at:
        with code.when(ir.op("==", labels.untied(ir.load(at)), draw)):
            code.store(at, ir.op("or", ir.without(ir.load(at), labels.PAYLOAD), into))
        with code.when(ir.op("==", _bag_of(at), bag)):
            code.store(at, ir.op("or", labels.untied(ir.load(at)), ir.op("<<", into, labels.TIE_SHIFT)))


def untie(code: Emitter, seat: Value, label: Value) -> None:
    """The thing can no longer be followed, so its other copies are on their own, and draw from no bag."""
    with code.when(ir.either(labels.is_known(label), 0, labels.tie(label))):
        minds.relabel(code, seat, labels.TIE, labels.tie(label), labels.TIE, labels.made(Kind.SOME))


@function
def put(code: Emitter, seat: Value, bag: Value, label: Value) -> None:
    """Puts a thing in a bag that is being made."""
    with code.block() as done:
        with code.when(labels.in_bag(label)):
            source = code.local(labels.payload(label))
            code.leave_if(ir.op("==", source, bag), done)
            with minds.unless(code, is_plain(code, seat, source)):
                unite(code, seat, source, bag)
                code.emit(ir.Break(done))
        add(code, seat, bag, label)
    # Only now, since this label may be all that keeps its bag from being swept.
    untie(code, seat, label)


@function
def close(code: Emitter, seat: Value, bag: Value) -> None:
    """Where the bag has drawn all of another, it holds those things itself."""
    pool, last = pool_of(code, seat), code.local(0)
    with entries(code, pool, bag) as (_, entry), code.block() as partial:
        code.leave_if(ir.op("or", ir.negated(labels.in_bag(entry)), ir.op("==", entry, last)), partial)
        code.set(last, entry)
        draws, source = code.local(0), code.local(labels.payload(entry))
        with entries(code, pool, bag) as (_, other):
            code.increase(draws, ir.op("==", other, entry))
        code.leave_if(ir.op("!=", draws, size(code, seat, source)), partial)
        with entries(code, pool, bag) as (at, other), code.when(ir.op("==", other, entry)):
            code.store(at, 0)
        with entries(code, pool, source) as (at, thing):
            code.store(at, ir.op("or", thing, ir.op("<<", bag, labels.TIE_SHIFT)))


@function
def withdraw(code: Emitter, seat: Value, label: Value, value: Value) -> None:
    """A thing with this label turns out to have this value, which is then no longer in its bag."""
    code.return_if(ir.negated(labels.in_bag(label)))
    bag, wanted = code.local(labels.payload(label)), code.local(labels.made(Kind.SEEN, value))
    with code.when(found := find(code, seat, bag, wanted)):
        code.store(found, 0)
        code.emit(ir.Return(0))
    code.return_if(ir.either(value, 0, labels.is_a(label, Kind.SPARE)))
    draw, unknown, lacking = code.local(0), code.local(0), code.local(0)
    with entries(code, pool_of(code, seat), bag) as (at, entry), code.block() as other:
        with code.when(labels.is_a(entry, Kind.UNKNOWN, Kind.SOME)):
            code.set(unknown, at)
        code.leave_if(ir.op("or", ir.negated(labels.in_bag(entry)), ir.op("==", entry, lacking)), other)
        source, first = labels.payload(entry), ir.either(draw, labels.payload(ir.load(draw)), 0)
        with code.when(ir.op("!=", source, first)):
            with minds.unless(code, find(code, seat, source, wanted)):
                code.set(lacking, entry)
                code.emit(ir.Break(other))
            # It may have come from either bag, so the two can no longer be told apart.
            with code.when(draw):
                unite(code, seat, source, first)
        code.set(draw, at)
    origin = code.local(ir.either(ir.either(unknown, 0, draw), labels.payload(ir.load(draw)), 0))
    with code.when(ir.either(draw, draw, unknown)):
        code.store(ir.either(draw, draw, unknown), 0)
    with code.when(origin):
        code.store(find(code, seat, origin, wanted), 0)
        # Unseen steps may have made the thing instead, so nothing more is sure of where it seemed to be.
        with code.when(is_loose(code, seat, label)):
            loosen(code, seat, origin)


@function
def glimpse(code: Emitter, seat: Value, label: Value, value: Value) -> None:
    """The seat sees a value, and not whose it is. That can only have come out of a loose bag."""
    with code.when(is_loose(code, seat, label)):
        withdraw(code, seat, label, value)


@function
def may_be(code: Emitter, seat: Value, label: Value, value: Value) -> None:
    code.return_if(labels.is_known(label), ir.op("==", labels.value_in(label), value))
    code.return_if(ir.negated(labels.in_bag(label)), 1)
    code.return_if(find(code, seat, labels.payload(label), labels.made(Kind.SEEN, value)), 1)
    code.emit(ir.Return(ir.negated(is_plain(code, seat, labels.payload(label)))))


@function
def learn(code: Emitter, seat: Value, at: Value, value: Value) -> None:
    """The seat sees what the label at this address stands for. Gives the doubt that it had."""
    label, seen = code.local(ir.load(at)), code.local(labels.made(Kind.SEEN, value))
    code.store(at, seen)
    code.return_if(labels.is_shown(label), 0)
    withdraw(code, seat, label, value)
    with code.when(labels.tie(label)):
        minds.relabel(code, seat, labels.TIE, labels.tie(label), 0, seen)
    code.emit(ir.Return(labels.doubt(label, seat)))


@function
def owe(code: Emitter, seat: Value, label: Value, value: Value) -> None:
    with code.when(ir.either(value, labels.in_bag(label), 0)):
        add(code, seat, labels.payload(label), labels.made(OWED, value))
        untie(code, seat, label)


@function
def settle(code: Emitter, is_undone: Value) -> None:
    with minds.each_seat(code, -1) as seat, _all_entries(code, pool_of(code, seat)) as at:
        entry, bag = code.local(ir.load(at)), code.local(_bag_of(at))
        with code.when(labels.is_a(entry, OWED)):
            code.store(at, 0)
            with minds.unless(code, is_undone):
                withdraw(code, seat, labels.made(Kind.BAG, bag), labels.value_in(entry))
