"""Has a search from one place to another keep a chart of its goal, which serves for every other start."""

from dataclasses import replace
from functools import partial

from scenarist.analysis.effects import HEEDED, THIS_GAME, Analysis
from scenarist.analysis.footprint import Atlas, cases
from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.program import Program
from scenarist.language.types import is_single

_MOST_BYTES, _MOST_BYTES_IN_ALL, _MOST_TRAVELLERS = 2**23, 2**24, 64


def chart(program: Program, analysis: Analysis) -> Program:
    room, changed = _MOST_BYTES_IN_ALL, dict[m.Routine, m.Definition]()

    def marked(value: m.Routine, part: m.Node) -> m.Node:
        nonlocal room
        if type(part) is not m.Search or not (charts := _charts(part, analysis)):
            return part
        # A survey takes in every place, and would count a rule as applied where play never goes.
        if THIS_GAME in analysis.of(*part.course).reads and value in _read_by_the_rules(program, analysis):
            return part
        charts = min(charts, room // Atlas.of(part).size)
        room -= charts * Atlas.of(part).size
        return replace(part, charts=charts)

    for value in analysis.values:
        definition = program.definition(value)
        has_a_search = any(type(part) is m.Search for part in m.walk(*definition.body))
        if has_a_search and definition.form != "tabulated" and value not in analysis.recursive:
            changed[value] = m.rewritten(definition, partial(marked, value))
    return program.defining(changed)


def _read_by_the_rules(program: Program, analysis: Analysis) -> set[m.Routine]:
    """All but the values that only strategies read."""
    found = {one for one in analysis.reached if isinstance(one, m.Routine) and one.kind != "value"}
    waiting: list[m.Part] = [part for one in found for part in program.body(one)]
    waiting += [part for holder in (*program.actions, *program.decides) for part in m.children(holder)]
    waiting += program.windows.values()
    while waiting:
        for part in m.walk(waiting.pop()):
            if type(part) is m.Call and part.routine not in found:
                found.add(part.routine)
                waiting += program.body(part.routine)
    return found


def _is_one_place(places: m.Expr | None) -> bool:
    return isinstance(places, m.Builtin) and places.op is ops.SINGLE


def _charts(search: m.Search, analysis: Analysis) -> int:
    """For how many travellers. A survey takes in every place, so the search must be harmless."""
    if not (search.harmless and _is_one_place(search.start) and _is_one_place(search.goal)):
        return 0
    effects, traveller = analysis.of(*search.course), search.traveller
    if (
        not effects.does <= {"viewer"}
        or effects.writes
        or HEEDED in effects.reads
        or not all(is_single(name.type) for name in traveller)
        # Steps that hang on either end would be surveyed anew for each route.
        or not m.mentions(search.start, search.goal or search.start).isdisjoint(traveller)
    ):
        return 0
    return min(cases(*traveller), _MOST_TRAVELLERS, _MOST_BYTES // Atlas.of(search).size)
