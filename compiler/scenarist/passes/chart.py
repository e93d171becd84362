"""Keeps what a search from one place to another finds, as a chart that serves for every other goal."""

from dataclasses import replace

from scenarist.analysis.effects import HEEDED, Analysis
from scenarist.analysis.footprint import cases, chart_size
from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.program import Program
from scenarist.language.types import SetOf, is_single

_MOST_BYTES, _MOST_TRAVELLERS = 2**21, 16


def chart(program: Program, analysis: Analysis) -> Program:
    def marked(part: m.Node) -> m.Node:
        if type(part) is m.Search and (charts := _charts(part, analysis)):
            return replace(part, charts=charts)
        return part

    values = [
        value
        for value in analysis.values
        if program.definition(value).form != "tabulated" and value not in analysis.recursive
    ]
    return program.defining({value: m.rewritten(program.definition(value), marked) for value in values})


def _is_one_place(places: m.Expr | None) -> bool:
    return isinstance(places, m.Builtin) and places.op is ops.SINGLE


def _charts(search: m.Search, analysis: Analysis) -> int:
    """A power of two, or 0. A chart goes on past the goal, so only a harmless search can have one."""
    if not (search.harmless and _is_one_place(search.start) and _is_one_place(search.goal)):
        return 0
    assert isinstance(search.start.type, SetOf)
    given = [name for name in m.given(*search.course[1:]) if name not in (search.here, search.step)]
    effects = analysis.of(*search.course)
    if (
        not effects.does <= {"viewer"}
        or effects.writes
        or HEEDED in effects.reads
        or not all(is_single(name.type) for name in given)
        or not m.mentions(*search.course[1:]).isdisjoint(m.given(search.goal or search.start))
    ):
        return 0
    wanted = (search.start.type.table.size + 1) * min(cases(*given), _MOST_TRAVELLERS)
    return 1 << min((wanted - 1).bit_length(), (_MOST_BYTES // chart_size(search)).bit_length() - 1)
