"""Makes the dear tests on an action's options only for those that are tried, as a random bot tries few."""

from dataclasses import replace
from itertools import takewhile

from scenarist.analysis.effects import Analysis
from scenarist.analysis.weights import Weights
from scenarist.language import make
from scenarist.language import tree as m
from scenarist.language.program import Program

_CHEAP_TEST = 12


def defer(program: Program, analysis: Analysis) -> Program:
    weights = Weights(program, analysis)

    def is_dear(part: m.Part) -> bool:
        calls_out = isinstance(part, m.Call) and not weights.is_small(part.routine)
        return calls_out or isinstance(part, m.Query | m.Search | m.Flood)

    def is_cheap(test: m.Expr) -> bool:
        return not any(map(is_dear, m.walk(test))) and weights.of(test) <= _CHEAP_TEST

    def split(parameter: m.Variable, domain: m.Expr) -> m.Expr:
        if not isinstance(domain, m.Query) or domain.variable is not parameter or domain.each is not None:
            return domain
        rest = list(m.conjuncts(domain.where))
        if domain.harmless_tests < len(rest):
            return domain
        early = [rest.pop(domain.lookup.test)] if domain.lookup else []
        cheap = list(takewhile(is_cheap, rest))
        early, late = early + cheap, rest[len(cheap) :]
        if not late:
            return domain
        source = domain.source
        if early:
            lookup = domain.lookup and domain.lookup._replace(test=0)
            source = replace(domain, where=make.both(*early), harmless_tests=len(early), lookup=lookup)
        where, tests = make.both(*late), len(late)
        return replace(domain, source=source, where=where, harmless_tests=tests, lookup=None, deferred=True)

    actions = (
        replace(a, domains=tuple(map(split, a.routine.parameters, a.domains))) for a in program.actions
    )
    return replace(program, actions=tuple(actions))
