"""Lowers the drawing of one unknown thing for a guess, from nothing but what the guesser knows of it."""

from scenarist.analysis.footprint import size_of
from scenarist.codegen import containers, groups
from scenarist.codegen.emitter import Emitter
from scenarist.codegen.knowing import bags, labels, minds, piles
from scenarist.codegen.knowing.labels import Kind
from scenarist.language import tree as m
from scenarist.language.types import LONGEST_LIST, Collection, ListOf, Number, Ref, SetOf, Table, Type
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value
from scenarist.runtime.compiled.memory import Slot

# What a label gives when it holds no clue.
NO_CLUE = -(2**40)
_MOST_TIES = 4096


def _pool(code: Emitter) -> int:
    """The guesser's bags, less what has been drawn."""
    return code.unit.area("pool of a guess", minds.of(code).pool_size)


def _ties(code: Emitter) -> int:
    """A list of pairs: a tie, and what was drawn for it."""
    return code.unit.area("ties of a guess", 8 + 16 * _MOST_TIES)


def begin(code: Emitter) -> None:
    code.copy(_pool(code), bags.pool_of(code, ir.load(Slot.GUESSER)), minds.of(code).pool_size)
    code.store(_ties(code), 0)


@minds.function
def tied_to(code: Emitter, label: Value) -> None:
    """Gives what was last drawn for a copy of this thing."""
    found = code.local(NO_CLUE)
    with code.when(labels.tie(label)), code.below(ir.load(_ties(code))) as index:
        pair = ir.at(_ties(code) + 8, index, 16)
        with code.when(ir.op("==", ir.load(pair), labels.tie(label))):
            code.set(found, ir.load(ir.add(pair, 8)))
    code.emit(ir.Return(found))


@minds.function
def keep(code: Emitter, label: Value, value: Value) -> None:
    with code.when(ir.either(labels.tie(label), ir.op("<", ir.load(_ties(code)), _MOST_TIES), 0)):
        pair = code.local(ir.at(_ties(code) + 8, ir.load(_ties(code)), 16))
        code.store(pair, labels.tie(label))
        code.store(ir.add(pair, 8), value)
        code.bump(_ties(code))


@minds.function
def by_label(code: Emitter, label: Value) -> None:
    with code.when(ir.op("!=", earlier := tied_to(code, label), NO_CLUE)):
        code.emit(ir.Return(earlier))
    with code.loop() as nested:
        code.leave_if(ir.negated(labels.in_bag(label)), nested)
        bag, left = code.local(labels.payload(label)), code.local(0)
        with bags.entries(code, _pool(code), bag) as (_, entry):
            code.increase(left, bags.is_thing(entry))
        code.return_if(ir.negated(left), ir.either(labels.is_a(label, Kind.SPARE), 0, NO_CLUE))
        code.set(left, ir.Random(Slot.CHANCE, left))
        with code.block() as drawn, bags.entries(code, _pool(code), bag) as (at, entry):
            code.increase(left, ir.op("-", 0, bags.is_thing(entry)))
            with code.when(ir.op("<", left, 0)):
                code.store(at, 0)
                code.set(label, entry)
                code.emit(ir.Break(drawn))
    code.return_if(labels.is_known(label), labels.value_in(label))
    clue = code.local(labels.payload(label))
    code.return_if(ir.either(clue, ir.negated(labels.is_a(label, Kind.SOME)), 1), NO_CLUE)
    draws, ways, least, step = (ir.load(ir.add(clue, 8 * word)) for word in range(4))
    total = code.local(least)
    with code.below(draws):
        code.increase(total, ir.op("*", ir.Random(Slot.CHANCE, ways), step))
    code.emit(ir.Return(total))


def fits(code: Emitter, kind: Type, value: Value) -> Value:
    if isinstance(kind, Number):
        above = ir.op("-", value, kind.low)
        return ir.either(
            ir.op("u>", above, kind.high - kind.low), 0, ir.negated(ir.op("umod", above, kind.step))
        )
    if not isinstance(kind, Ref):
        return ir.negated(ir.op("u>", value, 1))
    found = code.local(ir.op("==", value, 0) if kind.optional else 0)
    with minds.unless(code, ir.op("u>", ir.op("-", value, 1), kind.table.size - 1)):
        code.set(found, 1)
    return found


def rows(code: Emitter, table: Table, which: str) -> int:
    """The rows that are in no known place ("unseen"), and those of them not dealt yet ("left")."""
    return code.unit.area((which, table), size_of(SetOf(table)))


def everything(table: Table) -> m.Expr:
    return m.Everything(SetOf(table), table.span, table)


def _draw_row(table: Table, code: Emitter) -> None:
    """(held) gives a row that is not in the set at that address: one that is left, while they last."""
    (held,), kind, left = code.parameters, SetOf(table), rows(code, table, "left")
    free = code.space(size_of(kind))
    for source in (left, groups.address(code, everything(table))):
        containers.copy(code, kind, free, source)
        with code.when(held):
            containers.combine(code, table, free, held, ir.without)
        ways = containers.length(code, kind, free)
        with code.when(ways):
            row = code.pin(containers.item(code, kind, free, ir.Random(Slot.CHANCE, ways)))
            containers.exclude(code, table, left, row)
            code.emit(ir.Return(row))


def by_type(code: Emitter, kind: Type, held: Value = 0) -> Value:
    if isinstance(kind, Ref):
        return code.helper(_draw_row, held, of=(kind.table,), name=f"guess a {kind.table.name}")
    if not isinstance(kind, Number):
        return code.local(ir.Random(Slot.CHANCE, 2))
    ways = (kind.high - kind.low) // kind.step + 1
    if ways > LONGEST_LIST:
        return 0 if kind.holds(0) else kind.low
    return code.local(ir.op("+", kind.low, ir.op("*", ir.Random(Slot.CHANCE, ways), kind.step)))


def one(code: Emitter, kind: Type, label: Value, held: Value = 0) -> Value:
    """`held` is the address of a set that it must not be in."""
    return code.helper(_one, label, held, of=(kind,), name="guess one")


def _one(kind: Type, code: Emitter) -> None:
    label, held = code.parameters
    value = by_label(code, label)
    is_good = code.local(fits(code, kind, value))
    if isinstance(kind, Ref):
        with code.when(is_good):
            containers.exclude(code, kind.table, rows(code, kind.table, "left"), value)
            with code.when(held):
                code.set(is_good, ir.negated(containers.has(code, kind.table, held, value)))
    with minds.unless(code, is_good):
        code.set(value, by_type(code, kind, held))
    keep(code, label, value)
    code.emit(ir.Return(value))


def _clue(code: Emitter, at: Value, index: Value, is_private: Value) -> Value:
    """The label of a member, less what the rules have put in a list that is private to some side."""
    label = piles.label_at(code, at, index)
    return code.local(ir.either(ir.either(is_private, labels.is_a(label, Kind.TACIT), 0), 0, label))


@minds.function
def lacks_a_clue(code: Emitter, at: Value, many: Value, is_private: Value) -> None:
    """Whether some member of a list is drawn by its type."""
    with code.below(many) as index:
        label = _clue(code, at, index, is_private)
        code.return_if(ir.negated(ir.op("or", labels.is_known(label), labels.in_bag(label))), 1)


def several(
    code: Emitter, kind: Collection, address: Value, at: Value, many: Value, is_private: Value = 0
) -> None:
    """Fills a set or list with so many members, as the guesser's label at this address allows.

    What the rules put in a list that `is_private` to some side is a secret. In any other, only its order is.
    """
    code.helper(_several, address, at, many, is_private, of=(kind,), name="guess several")


def _several(kind: Collection, code: Emitter) -> None:
    address, at, many, is_private = code.parameters
    is_from_the_rules = code.local(ir.either(is_private, 0, labels.is_a(ir.load(at), Kind.TACIT)))
    with minds.unless(code, is_from_the_rules):
        code.clear(address, size_of(kind))
        with code.below(many) as index:
            label = _clue(code, at, index, is_private)
            member = one(code, kind.element, label, address if isinstance(kind, SetOf) else 0)
            with code.when(member if isinstance(kind, SetOf) else 1):
                containers.append(code, kind, address, member, None)
    if isinstance(kind, ListOf):
        with code.when(is_from_the_rules):
            containers.sort(code, kind, address, address)
        with code.when(ir.op("or", is_from_the_rules, labels.is_a(ir.load(at), Kind.JUMBLED))):
            containers.shuffle(code, kind, address, lambda ways: code.local(ir.Random(Slot.CHANCE, ways)))
