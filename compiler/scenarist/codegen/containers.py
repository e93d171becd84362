"""Sets and lists in memory: the operations on one whose address is known."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from scenarist.analysis.footprint import item_size, size_of, words
from scenarist.codegen.emitter import Emitter
from scenarist.language.tree import Problem
from scenarist.language.types import LONGEST_LIST, Collection, ListOf, SetOf, Table
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value
from scenarist.support.diagnostics import Span

_MOST_UNROLLED_WORDS = 4
# For each byte, the places of its set bits.
_PLACES_IN_A_BYTE = b"".join(
    bytes(n for n in range(8) if byte >> n & 1).ljust(8, b"\0") for byte in range(256)
)


def _word(table: Table, address: Value, row: Value) -> Value:
    return address if words(table) == 1 else ir.at(address, ir.op(">>", row, 6), 8)


def has(code: Emitter, table: Table, address: Value, row: Value) -> Value:
    row = code.pin(row)
    return ir.has_bit(ir.load(_word(table, address, row)), row)


def include(code: Emitter, table: Table, address: Value, row: Value) -> None:
    row = code.pin(row)
    word = code.pin(_word(table, address, row))
    code.store(word, ir.op("or", ir.load(word), ir.bit(row)))


def exclude(code: Emitter, table: Table, address: Value, row: Value) -> None:
    row = code.pin(row)
    word = code.pin(_word(table, address, row))
    code.store(word, ir.without(ir.load(word), ir.bit(row)))


def by_words(code: Emitter, table: Table, step: Callable[[Value], None]) -> None:
    """Runs `step` for the offset of each word of a set."""
    if words(table) <= _MOST_UNROLLED_WORDS:
        for word in range(words(table)):
            step(8 * word)
    else:
        with code.below(words(table)) as number:
            step(ir.op("*", number, 8))


def combine(
    code: Emitter, table: Table, to: Value, other: Value, how: Callable[[Value, Value], Value]
) -> None:
    to, other = code.pin(to), code.pin(other)
    by_words(
        code,
        table,
        lambda at: code.store(ir.add(to, at), how(ir.load(ir.add(to, at)), ir.load(ir.add(other, at)))),
    )


def union(ours: Value, theirs: Value) -> Value:
    return ir.op("or", ours, theirs)


def length(code: Emitter, kind: Collection, address: Value) -> Value:
    if isinstance(kind, ListOf):
        return ir.load(address)
    address, total = code.pin(address), code.local(0)
    by_words(
        code, kind.table, lambda at: code.increase(total, ir.unary("ones", ir.load(ir.add(address, at))))
    )
    return total


def slot(kind: ListOf, address: Value, index: Value) -> Value:
    return ir.at(ir.add(address, 8), index, item_size(kind))


def item(code: Emitter, kind: Collection, address: Value, index: Value) -> Value:
    """The member at `index`, from 0, which must be there."""
    if isinstance(kind, ListOf):
        return ir.load(slot(kind, address, index), item_size(kind))
    address, left, many = code.pin(address), code.local(index), words(kind.table)
    bits, base = code.local(_first_bits(kind.table, address)), code.local(int(kind.most == 64))

    def pass_over(below: Value, width: int, rest: Value) -> None:
        """With no branch, which the processor would mispredict."""
        below, rest = code.local(ir.unary("ones", below)), code.local(rest)
        passes = code.local(ir.op(">=", left, below))
        code.set(left, ir.either(passes, code.local(ir.op("-", left, below)), left))
        code.set(base, ir.either(passes, code.local(ir.op("+", base, width)), base))
        code.set(bits, ir.either(passes, rest, bits))

    if many > _MOST_UNROLLED_WORDS:
        with code.loop(many) as found:
            code.leave_if(ir.op("<", left, ir.unary("ones", bits)), found)
            code.set(left, ir.op("-", left, ir.unary("ones", bits)))
            code.increase(base, 64)
            code.set(bits, ir.load(ir.add(address, ir.op(">>", base, 3))))
    elif kind.most != 64:
        for word in range(1, many):
            pass_over(bits, 64, ir.load(ir.add(address, 8 * word)))
    for width in (32, 16, 8):
        if width <= kind.most:
            pass_over(ir.op("and", bits, (1 << width) - 1), width, ir.op(">>", bits, width))
    at = ir.at(ir.add(code.layout.constant(_PLACES_IN_A_BYTE), left), ir.op("and", bits, 255), 8)
    return code.local(ir.op("+", base, ir.load(at, 1)))


def _first_bits(table: Table, address: Value) -> Value:
    """Rows count from 1, so 64 of them take two words. Moved down by one, they fit in one."""
    if table.size != 64:
        return ir.load(address)
    return ir.op("or", ir.op(">>", ir.load(address), 1), ir.op("<<", ir.load(ir.add(address, 8)), 63))


@contextmanager
def members(code: Emitter, kind: Collection, address: Value) -> Iterator[Value]:
    address = code.pin(address)
    if isinstance(kind, ListOf):
        with code.below(ir.load(address), kind.most or None) as index:
            yield code.local(item(code, kind, address, index))
        return
    bits, many = code.local(_first_bits(kind.table, address)), 1 if kind.most == 64 else words(kind.table)
    base = code.local(0) if many > 1 else int(kind.most == 64)
    with code.loop(kind.most + many) as label:
        with code.when(ir.negated(bits)):
            code.leave_if(ir.op(">=", base, 64 * (many - 1)), label)
            if many > 1:
                code.increase(base, 64)
                code.set(bits, ir.load(ir.add(address, ir.op(">>", base, 3))))
                code.emit(ir.Again(label))
        row = code.local(ir.add(ir.unary("lowest", bits), base))
        code.set(bits, ir.unary("drop lowest", bits))
        yield row


@contextmanager
def matching(code: Emitter, kind: ListOf, address: Value, value: Value) -> Iterator[Value]:
    """Runs the steps inside for the index of each member that has this value."""
    with (
        code.below(ir.load(address)) as index,
        code.when(ir.op("==", item(code, kind, address, index), value)),
    ):
        yield index


def empty(code: Emitter, kind: Collection, address: Value) -> None:
    code.clear(address, size_of(kind) if isinstance(kind, SetOf) else 8)


def append(
    code: Emitter, kind: Collection, address: Value, value: Value, span: Span | None, target: str = "this"
) -> None:
    if isinstance(kind, SetOf):
        include(code, kind.table, address, value)
        return
    count = code.local(ir.load(address))
    problem = Problem(
        "range", f"There is no room in {target}, which holds up to {kind.most}.", "Raise its 'up to'."
    )
    if kind.most >= LONGEST_LIST:
        hint = "That is the most for any list or choice. Narrow it, or choose in two steps."
        problem = Problem("range", f"There are more than {kind.most:,} things in {target}.", hint)
    code.fault_if(ir.op(">=", count, kind.most), problem, span)
    code.store(slot(kind, address, count), value, item_size(kind))
    code.store(address, ir.op("+", count, 1))


def delete_at(code: Emitter, kind: ListOf, address: Value, index: Value) -> None:
    last = code.local(ir.op("-", ir.load(address), 1))
    with code.counting(index, ir.op("-", last, 1), kind.most) as place:
        following = ir.add(slot(kind, address, place), item_size(kind))
        code.store(slot(kind, address, place), ir.load(following, item_size(kind)), item_size(kind))
    code.store(slot(kind, address, last), 0, item_size(kind))
    code.store(address, last)


def delete(code: Emitter, kind: Collection, address: Value, value: Value, every: bool = False) -> None:
    if isinstance(kind, SetOf):
        exclude(code, kind.table, address, value)
        return
    value, index = code.pin(value), code.local(0)
    with code.loop() as label:
        code.leave_if(ir.op(">=", index, ir.load(address)), label)
        with code.when(ir.op("==", item(code, kind, address, index), value)):
            delete_at(code, kind, address, index)
            code.emit(ir.Again(label) if every else ir.Break(label))
        code.increase(index)


def shuffle(code: Emitter, kind: ListOf, address: Value, below: Callable[[Value], Value]) -> None:
    """`below(n)` gives a random figure from 0 to n - 1."""
    with code.counting(1, ir.op("-", ir.load(address), 1)) as place:
        other, held = below(ir.op("-", place, -1)), code.local(item(code, kind, address, place))
        code.store(slot(kind, address, place), item(code, kind, address, other), item_size(kind))
        code.store(slot(kind, address, other), held, item_size(kind))


def sort(code: Emitter, kind: ListOf, source: Value, into: Value) -> None:
    """The two may be the same."""
    code.helper(_sort, source, into, of=(kind,), name="sort")


def _sort(kind: ListOf, code: Emitter) -> None:
    (source, into), size = code.parameters, item_size(kind)
    code.store(into, ir.load(source))
    with code.below(ir.load(source)) as index:
        member, place = code.local(item(code, kind, source, index)), code.local(index)
        with code.loop() as settled:
            code.leave_if(ir.negated(place), settled)
            before = code.local(item(code, kind, into, ir.op("-", place, 1)))
            code.leave_if(ir.op("<=", before, member), settled)
            code.store(slot(kind, into, place), before, size)
            code.increase(place, -1)
        code.store(slot(kind, into, place), member, size)


def copy(code: Emitter, kind: Collection, to: Value, source: Value) -> None:
    if isinstance(kind, SetOf):
        code.copy(to, source, size_of(kind))
    else:
        source = code.pin(source)
        code.emit(ir.Copy(to, source, ir.at(8, ir.load(source), item_size(kind))))
