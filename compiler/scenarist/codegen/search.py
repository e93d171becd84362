"""Lowers `reachable` and `route_length`: breadth first, or with costs, by correcting labels."""

from collections.abc import Callable
from dataclasses import replace

from scenarist.analysis.footprint import chart_cell, chart_size, size_of
from scenarist.codegen import containers, groups, scalars, stamps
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
    if search.charts:
        return _from_chart(code, search)
    return _explore(code, search, into, groups.address(code, search.goal) if search.goal else None)


def _place(code: Emitter, places: m.Expr | None) -> Value:
    assert isinstance(places, m.Builtin)
    return code.local(scalars.scalar(code, places.arguments[0]))


def _given(search: m.Search) -> list[m.Variable]:
    return [name for name in m.given(*search.course[1:]) if name not in (search.here, search.step)]


def _from_chart(code: Emitter, search: m.Search) -> Value:
    """A chart is a key, as in a cache, and then what it costs to get to each place."""
    result = code.local()
    with code.scope():
        goal, start = _place(code, search.goal), _place(code, search.start)
        given = [code.bound[name] for name in _given(search)]
        case = stamps.hashed([*given, start])
        key = code.local(stamps.key(code, code.unit.analysis.of(*search.course), case))
        # The charts from neighbouring starts lie side by side, and those of one traveller do not clash.
        number: Value = 0
        for argument in given:
            number = ir.op("+", ir.op("*", number, 5), argument)
        number = ir.op("and", ir.at(start, number, groups.kind_of(search.start).most + 1), search.charts - 1)
        charts = code.unit.area(search, search.charts * chart_size(search))
        chart = code.local(ir.at(charts, number, chart_size(search)))
        with code.block() as done:
            with code.when(ir.op("!=", ir.load(chart), key)):
                drawn = code.helper(_draw, chart, key, start, goal, *given, of=(search,), name="chart")
                code.set(result, drawn)
                code.emit(ir.Break(done))
            code.bump(_credit(code, search))
            code.set(result, _charted(code, search, chart, goal))
    return result


def _credit(code: Emitter, search: m.Search) -> int:
    """How many more times its charts were wanted again than were not."""
    return code.unit.area((search, "credit"), 8)


def _charted(code: Emitter, search: m.Search, chart: Value, goal: Value) -> Value:
    cell = code.local(ir.load(ir.at(ir.add(chart, 8), goal, chart_cell(search)), chart_cell(search)))
    return ir.either(cell, ir.op("-", cell, 1), UNREACHABLE)


def _draw(search: m.Search, code: Emitter) -> None:
    """(chart, key, start, goal, given...) gives the cost of the route.

    A search for one goal may well stop early. So until charts have paid, one is drawn at the second asking.
    """
    (chart, key, start, goal, *given), kind = code.parameters, groups.kind_of(search.start)
    assert isinstance(kind, SetOf) and isinstance(search.start, m.Builtin)
    code.bound.update(zip(_given(search), given, strict=True))
    named = code.named(search.start.arguments[0].type, start, search.span)
    goals, size = code.space(size_of(kind)), chart_cell(search)
    is_again, credit = code.local(ir.op("==", ir.load(chart), ir.op("xor", key, 1))), _credit(code, search)
    code.bump(credit, ir.either(is_again, 2, -1))
    is_wanted = code.local(ir.op("or", is_again, ir.op(">", ir.load(credit), 0)))
    containers.empty(code, kind, goals)
    with code.when(ir.negated(is_wanted)):
        containers.include(code, kind.table, goals, goal)
    code.clear(chart, chart_size(search))

    def note(place: Value, cost: Value) -> None:
        code.store(ir.at(ir.add(chart, 8), place, size), ir.op("+", 1, cost), size)

    _explore(code, replace(search, start=replace(search.start, arguments=(named,))), None, goals, note)
    code.store(chart, ir.op("xor", key, ir.negated(is_wanted)))
    code.emit(ir.Return(_charted(code, search, chart, goal)))


def _explore(
    code: Emitter,
    search: m.Search,
    into: Value | None,
    goal: Value | None,
    note: Callable[[Value, Value], None] = lambda *_: None,
) -> Value:
    kind = groups.kind_of(search.start)
    assert isinstance(kind, SetOf)
    table, weighted = kind.table, search.cost is not None
    measured = weighted or search.within is not None or search.goal is not None
    seen = code.space(size_of(kind)) if into is None else into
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
        note(place, cost)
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
