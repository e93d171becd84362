"""Keeps the results of a dear value until what it reads changes.

A cheap one pays only if what it reads settles during set-up.
"""

from dataclasses import replace

from scenarist.analysis.effects import Analysis
from scenarist.analysis.footprint import cases, entry_size
from scenarist.analysis.staleness import always_stale
from scenarist.analysis.statics import is_small
from scenarist.analysis.weights import Weights
from scenarist.language import tree as m
from scenarist.language.program import Program
from scenarist.language.types import TEXT, Collection, is_single

# Costs are rough counts of steps.
_USUAL_ROUNDS, _INDEXED_ROUNDS, _SEARCH_ROUNDS = 12, 3, 40
_LOOK_UP, _DEAR_IF_LASTING, _DEAR, _VERY_DEAR = 8, 60, 150, 1500
_MOST_ENTRIES, _MOST_ENTRIES_IF_VERY_DEAR, _MOST_BYTES = 2**13, 2**16, 2**20
# Most results are stale by the next decision. In a small cache they crowd less out of the processor's own.
_FEW_CASES, _PASSING_ENTRIES, _PASSING_ENTRIES_IF_VERY_DEAR = 512, 64, 256
_FEW_INPUTS, _LASTING_ENTRIES = 3, 2048
# Of more cases than this, few come up twice in one decision.
_MANY_CASES = 4096


def cache(program: Program, analysis: Analysis) -> Program:
    planner = _Planner(program, analysis)
    for value in analysis.values:
        planner.cost_of_call(value)
    return program.defining(planner.cached)


class _Planner:
    def __init__(self, program: Program, analysis: Analysis) -> None:
        self._program, self._analysis = program, analysis
        self.cached: dict[m.Routine, m.Definition] = {}
        self._costs: dict[m.Routine, int] = {}
        self._stale = always_stale(program, analysis) if is_small(analysis) else set()
        self._weights = Weights(program, analysis, self.cached.__contains__)
        # What goes on changing from decision to decision. A game with no open loop has its turns in a `for`.
        self._restless = self._written_in(m.Loop) or self._written_in(m.For)

    def _written_in(self, kind: type[m.Loop | m.For]) -> set[object]:
        analysis = self._analysis
        loops = [analysis.of(part) for part in analysis.parts(self._program) if type(part) is kind]
        return {written for loop in loops if "pauses" in loop.does for written in loop.writes}

    def cost_of_call(self, value: m.Routine) -> int:
        definition = self._program.definition(value)
        if definition.form == "tabulated":
            return _LOOK_UP
        if value not in self._costs:
            self._costs[value] = _VERY_DEAR
            self._costs[value] = 1 + sum(map(self._cost, definition.body))
            if entries := self._entries(value, self._costs[value]):
                self.cached[value] = replace(definition, form="cached", entries=entries)
        return _LOOK_UP if value in self.cached and self._settles(value) else self._costs[value]

    def _settles(self, value: m.Routine) -> bool:
        return self._analysis.reached[value].reads.isdisjoint(self._restless)

    def _cost(self, part: m.Part) -> int:
        if isinstance(part, m.Local | m.Const):
            return 0
        inside = {child: self._cost(child) for child in m.children(part)}
        total = sum(inside.values())
        match part:
            case m.Call():
                return total + self.cost_of_call(part.routine)
            case m.Search() if part.charts:
                return _LOOK_UP
            case m.Flood():
                return total * _USUAL_ROUNDS
            case m.Search():
                return total * _SEARCH_ROUNDS
            case m.Query() | m.Ranked() | m.For() if isinstance(part.source.type, Collection):
                is_indexed = isinstance(part, m.Query) and part.lookup
                rounds = _INDEXED_ROUNDS if is_indexed else min(part.source.type.most, _USUAL_ROUNDS)
                return inside[part.source] + (total - inside[part.source] + 1) * rounds
        return total + 1

    def _entries(self, value: m.Routine, cost: int) -> int:
        """One for each set of arguments if they fit, or else a power of two. 0 if no cache would pay."""
        analysis, effects = self._analysis, self._analysis.reached[value]
        if (
            value.kind != "value"
            or value.result in (TEXT, None)
            or not effects.does <= {"viewer"}
            # What it supposes may hang on more than it reads, such as which pieces are in play.
            or effects.writes
            or value in analysis.recursive
            or value in self._stale
            or not all(is_single(parameter.type) for parameter in value.parameters)
        ):
            return 0
        wanted = cases(*value.parameters)
        most = _MOST_ENTRIES_IF_VERY_DEAR if cost >= _VERY_DEAR else _MOST_ENTRIES
        most = min(most, _MOST_BYTES // entry_size(value, "cached"))
        if self._settles(value):
            pays = cost >= (_LOOK_UP + 2 if wanted <= most else _DEAR)
        elif len(self._restless.intersection(effects.reads)) <= _FEW_INPUTS:
            # With few inputs, a result is likely to last.
            pays, most = cost >= _DEAR_IF_LASTING, min(most, _LASTING_ENTRIES)
        else:
            # Inlined, a query can stop at the first member that it needs.
            is_fused = isinstance(value.result, Collection) and self._weights.is_small(value)
            pays = cost >= (_VERY_DEAR if wanted > _MANY_CASES else _DEAR) and not is_fused
            if wanted > _FEW_CASES:
                most = min(most, _PASSING_ENTRIES_IF_VERY_DEAR if cost >= _VERY_DEAR else _PASSING_ENTRIES)
        return 0 if not (pays and most) else wanted if wanted <= most else 1 << most.bit_length() - 1
