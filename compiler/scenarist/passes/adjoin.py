"""Has a search that steps along fixed ways step to the places beside it, which `sift` and `flood` can speed.

`step: way in Direction where is_open(beside(here, way)), to: beside(here, way)` becomes
`step: next in listed(here) where is_open(next)`.
"""

from dataclasses import replace
from typing import cast

from scenarist.analysis.effects import THIS_GAME, Analysis
from scenarist.analysis.statics import Statics, is_small, listed
from scenarist.language import make
from scenarist.language import tree as m
from scenarist.language.program import Program
from scenarist.language.types import ListOf, SetOf
from scenarist.passes.flood import is_plain
from scenarist.passes.sift import suits


def adjoin(program: Program, analysis: Analysis) -> Program:
    if not is_small(analysis):
        return program
    statics = Statics(program, analysis)

    def changed(part: m.Node) -> m.Node:
        # Other steps are tested, and in another order, so none may fault or be counted.
        if not (isinstance(part, m.Search) and part.harmless) or part.cost or is_plain(part):
            return part
        effects = analysis.of(part.steps)
        return part if effects.does or THIS_GAME in effects.reads else _adjoined(part, statics)

    return program.rewritten(changed)


def _adjoined(search: m.Search, statics: Statics) -> m.Search:
    kind, steps, span = search.start.type, search.steps, search.span
    assert isinstance(kind, SetOf)
    if not isinstance(steps, m.Query) or steps.variable is not search.step or steps.each:
        return search
    if not suits(kind.table):
        return search
    place, to = m.Variable("next", kind.element), m.unconverted(search.to)

    def is_fixed(part: m.Expr) -> bool:
        return {search.here, search.step}.issuperset(m.given(part)) and statics.is_static(part)

    def of_place(part: m.Node) -> m.Node:
        return make.local(place, span) if _is_same(part, to) else part

    fixed = [test for test in m.conjuncts(steps.where) if is_fixed(test)]
    left = [m.rewritten(test, of_place) for test in m.conjuncts(steps.where) if not is_fixed(test)]
    if search.step in m.mentions(*left) or not (is_fixed(steps.source) and is_fixed(search.to)):
        return search
    ends = ListOf(search.to.type, cast(SetOf | ListOf, steps.type).most)
    ways = m.Query(ends, span, search.step, steps.source, make.both(*fixed) if fixed else None, search.to)
    if (results := statics.results(ways, [search.here])) is None:
        return search
    beside = [tuple(sorted({row for row in cast(tuple[int, ...], rows or ()) if row})) for rows in results]
    onward = listed(kind, beside, [make.local(search.here, span)])
    if left:
        onward = m.Query(kind, span, place, onward, make.both(*left), harmless=True, harmless_tests=len(left))
    return replace(search, step=place, steps=onward, to=make.local(place, span))


def _is_same(one: m.Node, other: m.Node) -> bool:
    if type(one) is m.Call and type(other) is m.Call:
        return one.routine is other.routine and all(map(_is_same, one.arguments, other.arguments))
    return type(one) is m.Local and type(other) is m.Local and one.variable is other.variable
