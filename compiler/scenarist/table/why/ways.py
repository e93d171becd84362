"""Finds the ways to a place that a `reachable` does not reach, for `why` to say what is wrong with them."""

import heapq
from contextlib import suppress
from typing import NamedTuple

from scenarist.language import tree as m
from scenarist.language.evaluator import Bound, Evaluator, Faulty, Unworkable
from scenarist.language.ops import Members
from scenarist.language.types import SetOf, table_of


class Step(NamedTuple):
    here: int
    way: int
    there: int
    cost: int
    is_barred: bool


def cheapest(of: Evaluator, search: m.Search, goal: int, bound: Bound, is_open: bool) -> list[Step] | None:
    """Whatever it costs. Unless it must be open, it may take steps that the search leaves out."""
    queue: list[tuple[int, int, int, list[Step]]] = [
        (0, 0, place, []) for place in of.members(search.start, bound)
    ]
    reached, inner = set[int](), dict(bound)
    while queue:
        spent, bars, here, steps = heapq.heappop(queue)
        if here == goal:
            return steps
        if here in reached:
            continue
        reached.add(here)
        inner[search.here] = here
        allowed = of.members(search.steps, inner)
        for way in allowed if is_open else dict.fromkeys((*allowed, *_conceivable(of, search, inner))):
            inner[search.step] = way
            # A step that is left out may have no end, or no cost.
            with suppress(Faulty):
                if (there := of.figure(search.to, inner)) and there not in reached:
                    cost = of.figure(search.cost, inner) if search.cost else 1
                    step = Step(here, way, there, cost, way not in allowed)
                    heapq.heappush(queue, (spent + cost, bars + step.is_barred, there, [*steps, step]))
    return None


def _conceivable(of: Evaluator, search: m.Search, bound: Bound) -> Members:
    """Every direction; or where the steps are places themselves, those that the map joins to this one."""
    leads_to = m.unconverted(search.to)
    if isinstance(leads_to, m.Local) and leads_to.variable is search.step:
        return _unfiltered(of, search.steps, bound)
    table = table_of(search.step.type)
    return of.rows(m.Everything(SetOf(table), search.span, table)) if table and table.name else ()


def _unfiltered(of: Evaluator, things: m.Expr, bound: Bound) -> Members:
    """A value of the place alone is taken to be the map. One that takes more is about who moves."""
    match m.unconverted(things):
        case m.Query(each=None, source=source) if not isinstance(m.unconverted(source), m.Everything):
            return _unfiltered(of, source, bound)
        case m.Call(routine=value, arguments=arguments) if len(arguments) > 1:
            given = Bound(zip(value.parameters, (of.value(one, bound) for one in arguments), strict=True))
            match (of.definition(value) or m.Definition()).body:
                case (*_, m.Return(value=m.Expr() as last)):
                    with suppress(Unworkable):
                        return _unfiltered(of, last, given)
    return of.members(things, bound)
