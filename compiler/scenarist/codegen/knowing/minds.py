"""What all the code of knowledge shares: its switches, its loops, and functions with named parameters."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import wraps

from scenarist.codegen.emitter import Emitter
from scenarist.codegen.knowing import labels
from scenarist.codegen.knowing.layout import HEAD, Minds
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value
from scenarist.runtime.compiled.memory import WATCH, Slot


def function(body: Callable[..., None]) -> Callable[..., Value]:
    """Makes `body(code, *parameters)` a function of the compiled game, and gives what calls it."""

    @wraps(body)
    def build(code: Emitter) -> None:
        body(code, *code.parameters)

    return wraps(body)(lambda code, *arguments: code.helper(build, *arguments))


def of(code: Emitter) -> Minds:
    assert code.layout.minds is not None
    return code.layout.minds


def is_following(code: Emitter) -> Value:
    return ir.load(code.layout.minds.following) if code.layout.minds else 0


@contextmanager
def following(code: Emitter) -> Iterator[None]:
    with code.scope(), code.when(is_following(code)):
        yield


def heed(code: Emitter) -> int:
    """Holds the address to which the reading of a secret adds its doubt, or 0. It is no part of the state."""
    return code.unit.area("heed", 8)


@function
def heed_as_usual(code: Emitter) -> None:
    """Where people play, whatever the rules read and do not follow is news."""
    code.store(heed(code), ir.either(ir.op("==", is_following(code), WATCH), of(code).news, 0))


@contextmanager
def rebinding(code: Emitter) -> Iterator[None]:
    """A query that is worked out again may have the very name that holds what was chosen from it."""
    outer, code.bound = code.bound, dict(code.bound)
    yield
    code.bound = outer


@contextmanager
def heeding(code: Emitter) -> Iterator[Value]:
    """Gives the doubt about all that the steps inside read, once they have run."""
    doubt, outer = code.space(8), code.local(ir.load(heed(code)))
    code.store(doubt, 0)
    code.store(heed(code), doubt)
    with rebinding(code):
        yield ir.load(doubt)
    code.store(heed(code), outer)


@contextmanager
def news_only_to(code: Emitter, seat: Value) -> Iterator[None]:
    """What the steps inside read reaches this seat alone; or with the seat 0, nobody."""
    if code.layout.minds is None:
        yield
        return
    news, before, outer = of(code).news, code.local(), code.local(ir.load(heed(code)))
    with code.when(outer):
        code.set(before, ir.load(news))
        code.store(heed(code), ir.either(seat, outer, 0))
    yield
    with code.when(outer):
        code.store(news, ir.op("or", before, ir.op("and", ir.load(news), ir.op("<<", 2**32 + 1, seat))))
        code.store(heed(code), outer)


def add_to(code: Emitter, address: Value, bits: Value) -> None:
    code.store(address, ir.op("or", ir.load(address), bits))


def tell_news(code: Emitter, seats: Value) -> None:
    add_to(code, of(code).news, ir.op("<<", seats, 32))


def blind(code: Emitter) -> Value:
    """The seats that cannot tell that this step runs."""
    veils = ir.load(of(code).veils)
    seats = ir.op("or", ir.op("or", veils, ir.op(">>", veils, 32)), ir.load(Slot.MUTED))
    return ir.op("and", seats, of(code).everyone)


def is_muted(seat: Value) -> Value:
    return ir.has_bit(ir.load(Slot.MUTED), seat)


@contextmanager
def each_seat(code: Emitter, seats: Value = -1) -> Iterator[Value]:
    left = code.local(ir.op("and", seats, of(code).everyone))
    with code.loop(of(code).seats + 1) as label:
        code.leave_if(ir.negated(left), label)
        seat = code.local(ir.unary("lowest", left))
        code.set(left, ir.unary("drop lowest", left))
        yield seat


def column(note: Value, seat: Value) -> Value:
    return ir.at(note, seat, 8)


def slot(code: Emitter, at: Value, index: Value) -> Value:
    """Where a member's label is, given where that of its list is."""
    return ir.at(ir.add(at, of(code).stride), index, of(code).stride)


@contextmanager
def each_label(code: Emitter, seat: Value) -> Iterator[Value]:
    """Gives the address of each of a seat's labels."""
    block = code.local(of(code).start)
    with code.loop() as blocks:
        code.leave_if(ir.negated(block), blocks)
        at, end = code.local(ir.at(ir.add(block, HEAD - 8), seat, 8)), code.local(ir.load(ir.add(block, 8)))
        with code.loop() as words:
            code.leave_if(ir.op(">=", at, end), words)
            with code.when(ir.load(at)):
                yield at
            code.increase(at, of(code).stride)
        code.set(block, ir.load(block))


@function
def relabel(code: Emitter, seat: Value, mask: Value, wanted: Value, kept: Value, new: Value) -> None:
    with each_label(code, seat) as at, code.when(ir.op("==", ir.op("and", ir.load(at), mask), wanted)):
        code.store(at, ir.op("or", ir.op("and", ir.load(at), kept), new))


def serial(code: Emitter) -> Value:
    """A number for a new tie or bag. It is never 0."""
    at = of(code).serial
    code.store(at, ir.op("+", ir.op("umod", ir.load(at), 2**26 - 1), 1))
    return code.local(ir.load(at))


@function
def tied(code: Emitter, at: Value) -> None:
    """Gives the label at this address, for a copy. What a seat learns of either then holds for both."""
    with code.when(ir.negated(ir.op("or", labels.tie(ir.load(at)), labels.is_shown(ir.load(at))))):
        add_to(code, at, ir.op("<<", serial(code), labels.TIE_SHIFT))
    code.emit(ir.Return(ir.load(at)))


@function
def hidden(code: Emitter, seat: Value, label: Value) -> None:
    """A roll that goes into a hidden field is a secret from then on, in all its copies."""
    with code.when(ir.either(ir.op("and", label, labels.CHANCE), labels.tie(label), 0)):
        relabel(code, seat, labels.TIE, labels.tie(label), ~labels.CHANCE, 0)
    code.emit(ir.Return(ir.without(label, labels.CHANCE)))


def unless(code: Emitter, condition: Value) -> AbstractContextManager[None]:
    return code.when(ir.negated(condition))
