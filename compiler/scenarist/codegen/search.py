"""Lowers `reachable` and `route_length`: breadth first, or with costs, by correcting labels."""

from scenarist.analysis.footprint import size_of
from scenarist.codegen import containers, groups, scalars
from scenarist.codegen.emitter import Emitter
from scenarist.language import tree as m
from scenarist.language.tree import Problem
from scenarist.language.types import LARGEST, UNREACHABLE, SetOf
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value

_TOO_DEAR = Problem(
    "range",
    f"The cheapest route costs {UNREACHABLE:,} or more, which is the figure for 'unreachable'.",
    "Use smaller costs, or give 'within'.",
)


def run(code: Emitter, search: m.Search, into: Value | None) -> Value:
    """Writes the places reached `into` that address, or with a goal, gives the least cost."""
    kind = groups.kind_of(search.start)
    assert isinstance(kind, SetOf)
    table, weighted = kind.table, search.cost is not None
    measured = weighted or search.within is not None or search.goal is not None
    seen = code.space(size_of(kind)) if into is None else into
    goal = search.goal and groups.address(code, search.goal)
    # The most that a route may cost. Reaching a goal lowers it.
    budget = code.local(scalars.scalar(code, search.within) if search.within else LARGEST)
    result = code.local(-1)
    # A place is in the queue at most once at a time, so a ring of this size is enough.
    ring = 1 << table.size.bit_length()
    queue, head, tail = code.space(2 * ring), code.local(0), code.local(0)
    costs = code.space(4 * table.size + 4) if measured else 0
    queued = code.space(size_of(kind)) if weighted else 0

    def arrive(place: Value, cost: Value) -> None:
        containers.include(code, table, seen, place)
        if measured:
            code.store(ir.at(costs, place, 4), cost, 4)
        if goal:
            with code.when(containers.has(code, table, goal, place)):
                code.set(result, cost)
                code.set(budget, ir.op("-", cost, 1))
        with code.when(ir.negated(containers.has(code, table, queued, place)) if weighted else 1):
            code.store(ir.at(queue, ir.op("and", tail, ring - 1), 2), place, 2)
            code.increase(tail)
            if weighted:
                containers.include(code, table, queued, place)

    def try_step(step: Value) -> None:
        code.bound[search.step] = code.pin(step)
        there = code.local(scalars.scalar(code, search.to))
        with code.block() as useless:
            code.leave_if(ir.negated(there), useless)
            known = code.local(containers.has(code, table, seen, there))
            if search.cost is None:
                code.leave_if(known, useless)
                total = code.pin(ir.op("-", spent, -1)) if measured else 0
            else:
                to_beat = code.local(ir.either(known, ir.load(ir.at(costs, there, 4), 4), 2 * LARGEST))
                code.leave_if(ir.op("<=", to_beat, ir.op("-", spent, -1)), useless)
                total = code.local(ir.op("+", spent, scalars.scalar(code, search.cost)))
                if search.within is None:
                    # However dear a place is, it is reached.
                    code.set(total, ir.either(ir.op(">", total, UNREACHABLE), UNREACHABLE, total))
                code.leave_if(ir.op(">=", total, to_beat), useless)
            if measured:
                code.leave_if(ir.op(">", total, budget), useless)
            arrive(there, total)

    containers.empty(code, kind, seen)
    if weighted:
        containers.empty(code, kind, queued)
    groups.each(code, search.start, lambda place: arrive(code.pin(place), 0))
    with code.loop() as label:
        code.leave_if(ir.op("==", head, tail), label)
        here = code.bound[search.here] = code.local(ir.load(ir.at(queue, ir.op("and", head, ring - 1), 2), 2))
        code.increase(head)
        if weighted:
            containers.exclude(code, table, queued, here)
        spent = code.local(ir.load(ir.at(costs, here, 4), 4)) if measured else 0
        with code.when(ir.op("<", spent, budget) if measured else 1):
            groups.each(code, search.steps, try_step, loosely=search.harmless)
    if goal and weighted:
        code.fault_if(ir.op(">=", result, UNREACHABLE), _TOO_DEAR, search.span)
    return ir.either(ir.op("<", result, 0), UNREACHABLE, result)
