"""Lowers a plan's sums of weights times figures. A figure that cannot be worked out counts as 0."""

from collections.abc import Iterator
from contextlib import contextmanager

from scenarist.codegen import scalars, storage
from scenarist.codegen.bots import uptake
from scenarist.codegen.emitter import TRYING, Emitter, Unit
from scenarist.codegen.knowing import minds
from scenarist.language import plans as p
from scenarist.language import tree as m
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled import tables as t
from scenarist.runtime.compiled.ir import Value
from scenarist.runtime.compiled.memory import Slot

_TERMS_IN_A_FUNCTION = 12
# After this many records in one game, a list of terms is recorded at every second decision, and so on.
_THINNING = 24
_FAILED = -(2**62)


def _planning(unit: Unit) -> p.Planning:
    assert unit.program.planning
    return unit.program.planning


def _weights(unit: Unit) -> int:
    return unit.area("weights", 4 * _planning(unit).slots * (unit.sides.size + 1))


def gauges(unit: Unit) -> t.Gauges:
    return t.Gauges(
        unit.area("survey", 16),
        unit.area("work of terms", 8 * _planning(unit).slots),
        unit.spent,
        unit.layout.tally,
        tuple((*key, start) for key, start in unit.uptake.items()),
        uptake.spare_weights(unit),
    )


def described(unit: Unit) -> t.Plans | None:
    if (planning := unit.program.planning) is None:
        return None
    bots = {
        name: {seat: tuple(sorted(weights.items())) for seat, weights in seats.items()}
        for name, seats in planning.bots.items()
    }
    return t.Plans(_weights(unit), planning.slots, unit.weights_stamp, bots)


def slot_of_viewer(code: Emitter, slot: Value) -> Value:
    seat = storage.seat_of(code, ir.load(Slot.VIEWER))
    return ir.at(ir.at(_weights(code.unit), seat, 4 * _planning(code.unit).slots), slot, 4)


def is_set(code: Emitter, slot: int) -> Value:
    return ir.op("!=", ir.load(slot_of_viewer(code, slot), 4), 0)


@contextmanager
def _trying(code: Emitter) -> Iterator[None]:
    """Steps that give up may leave these as they were at that moment."""
    kept = [
        (at, code.local(ir.load(at))) for at in (code.unit.trying, Slot.DEPTH, Slot.FUEL, code.layout.holders)
    ]
    code.store(code.unit.trying, TRYING)
    yield
    for at, before in kept:
        code.store(at, before)


@contextmanager
def excused(code: Emitter) -> Iterator[None]:
    """Round a written line. It was meant for the values as they were, so it may fail if they change."""
    if not code.unit.trying:
        yield
        return
    depth, holders = (code.local(ir.load(at)) for at in (Slot.DEPTH, code.layout.holders))
    code.store(code.unit.trying, is_set(code, p.ADJUSTS))
    with code.block() as failed, code.jumping(failed=failed):
        yield
    for at, value in ((code.unit.trying, 0), (Slot.DEPTH, depth), (code.layout.holders, holders)):
        code.store(at, value)


def stop_trying(code: Emitter) -> None:
    if code.unit.trying:
        code.store(code.unit.trying, 0)


def _or_else(code: Emitter, value: m.Expr, otherwise: Value) -> Value:
    result = code.local(otherwise)
    with code.scope(), code.block() as failed, code.jumping(failed=failed):
        code.set(result, scalars.scalar(code, value))
    code.store(code.unit.trying, TRYING)
    return result


def tried(code: Emitter, node: m.Tried) -> Value:
    assert isinstance(node.value, m.Call)
    start = scalars.scalar(code, node.value.arguments[-1])
    with _trying(code):
        return _or_else(code, node.value, start)


def weighed(code: Emitter, node: m.Weighed) -> Value:
    first, total = code.pin(scalars.scalar(code, node.first)), code.local(scalars.scalar(code, node.start))
    weights = code.local(slot_of_viewer(code, first))
    with code.scope(), code.when(ir.load(weights, 4)), _trying(code):
        record: Value = 0
        if _planning(code.unit).surveys:
            record = code.local(0)
            with code.when(ir.op("==", ir.load(weights, 4), p.SURVEYED)):
                code.set(record, code.helper(_open_record, first, total, p.record_size(len(node.terms))))
        for place in range(0, len(node.terms), _TERMS_IN_A_FUNCTION):
            terms = node.terms[place : place + _TERMS_IN_A_FUNCTION]
            named = tuple(variable for variable in code.bound if variable in m.mentions(*terms))
            given = (weights, record, *(code.bound[variable] for variable in named))
            with code.scope():
                name = "terms of a plan"
                code.increase(total, code.helper(_sum, *given, of=(terms, place, named), name=name))
    return total


def _sum(terms: tuple[m.Term, ...], first_place: int, named: tuple[m.Variable, ...], code: Emitter) -> None:
    (weights, record, *values), surveys = code.parameters, _planning(code.unit).surveys
    code.bound.update(zip(named, values, strict=True))
    total = code.local(0)
    for place, term in enumerate(terms, first_place):
        weight = ir.load(ir.add(weights, 4 * term.slot), 4)
        work = ir.load(ir.at(gauges(code.unit).work + 8 * term.slot, ir.load(record, 4), 8)) if surveys else 0
        is_recorded = ir.either(record, ir.op("<", work, p.MOST_WORK_SURVEYED), 0)
        with code.scope(), code.when(ir.op("or", weight, is_recorded)):
            before = code.local(ir.load(Slot.WORK)) if surveys else 0
            figure = _or_else(code, term.figure, _FAILED)
            if surveys:
                with code.when(record):
                    code.helper(_note, record, place, term.slot, figure, before, int(bool(term.rows)))
            if term.rows:
                with code.when(ir.op(">", figure, 0)):
                    code.increase(total, ir.load(ir.at(ir.add(weights, 4 * term.slot), figure, 4), 4))
            else:
                with code.when(ir.op("u>", ir.op("-", figure, -p.LARGEST_FIGURE), 2 * p.LARGEST_FIGURE)):
                    code.set(figure, code.helper(_bounded, figure))
                code.increase(total, ir.op("*", weight, figure))
    code.emit(ir.Return(total))


def _bounded(code: Emitter) -> None:
    (figure,), most = code.parameters, p.LARGEST_FIGURE
    code.return_if(ir.op("==", figure, _FAILED), 0)
    code.return_if(ir.op("<", figure, -most), -most)
    code.emit(ir.Return(ir.either(ir.op(">", figure, most), most, figure)))


def _open_record(code: Emitter) -> None:
    """(first slot, start, size) gives its address, or 0. A decision has all its options recorded, or none."""
    (first, start, size), at = code.parameters, gauges(code.unit)
    counts = code.local(ir.at(at.work, first, 8))
    options, last, is_recording, records = (ir.add(counts, 8 * count) for count in p.Count)
    decision = code.local(ir.op("+", ir.load(Slot.DECISIONS), 1))
    code.bump(options)
    with code.when(ir.op("!=", ir.load(last), decision)):
        code.store(last, decision)
        lot = ir.op(
            ">>",
            ir.unary("mix", ir.op("xor", ir.load(code.layout.this_game), ir.op("+", decision, first))),
            1,
        )
        code.store(
            is_recording,
            ir.negated(ir.op("umod", lot, ir.op("+", ir.op("u/", ir.load(records), _THINNING), 1))),
        )
    record = code.local(ir.load(at.cursor))
    code.return_if(ir.negated(ir.load(is_recording)), 0)
    code.return_if(ir.op(">", ir.op("+", record, size), ir.load(at.cursor + 8)), 0)
    code.bump(records)
    # A fault may leave it half filled.
    code.emit(ir.Clear(record, size))
    code.store(at.cursor, ir.op("+", record, size))
    start = ir.either(ir.op("u>", ir.op("-", start, -(2**30)), 2**31), -(2**30), start)
    for place, figure in enumerate((first, decision, start)):
        code.store(ir.add(record, 4 * place), figure, 4)
    code.emit(ir.Return(record))


def _note(code: Emitter) -> None:
    record, place, slot, figure, before, is_row = code.parameters
    work = ir.at(gauges(code.unit).work, ir.op("+", ir.load(record, 4), slot), 8)
    code.bump(code.local(work), ir.op("-", ir.load(Slot.WORK), before))
    code.store(Slot.WORK, before)
    bounded = code.helper(_bounded, figure)
    has_peeked = code.unit.area("has peeked", 8)
    missing = ir.either(ir.either(minds.is_following(code), 0, ir.load(has_peeked)), p.UNKNOWN, p.NO_FIGURE)
    noted = ir.either(ir.op("==", figure, _FAILED), missing, ir.either(is_row, figure, bounded))
    code.store(ir.at(ir.add(record, p.RECORD_HEAD), place, 2), noted, 2)
    code.store(has_peeked, 0)
