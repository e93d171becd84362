"""Marks what need not be worked out whole, so that it can share one loop with whatever reads it.

Only what is harmless may be cut short, or else whether a game faults would hang on this pass.
"""

from dataclasses import replace
from itertools import takewhile

from scenarist.analysis.effects import Analysis
from scenarist.analysis.harmless import Faults
from scenarist.language import tree as m
from scenarist.language.program import Program
from scenarist.language.types import ListOf, SetOf

_MARKED = frozenset({m.Query, m.Convert, m.Openly, m.Search, m.Definition, m.Ask, m.Read})


def fuse(program: Program, analysis: Analysis) -> Program:
    faults = Faults(program, analysis)
    is_harmless = faults.is_harmless

    def marked(part: m.Node) -> m.Node:
        # The facts are about `part`, and not about the `new` node that holds the marks inside it.
        new = m.mapped(part, marked) if part.BRANCHES else part
        if type(new) not in _MARKED:
            return new
        match part, new:
            case m.Read(guarded=True), m.Read() if faults.is_sighted(part):
                return m.unmarked(new)
            case m.Query(where=where), m.Query():
                tests = len([*takewhile(is_harmless, m.conjuncts(where))])
                return replace(new, harmless=is_harmless(part), harmless_tests=tests)
            case m.Expr(), m.Search() | m.Convert(type=SetOf() | ListOf()):
                return replace(new, harmless=is_harmless(part))
            case m.Definition(
                body=[m.Return(value=m.Expr(type=SetOf() | ListOf()) as value)]
            ), m.Definition():
                return replace(new, harmless=is_harmless(value))
            case _, m.Ask(options=m.Expr(type=SetOf()) as options) if not isinstance(options, m.Several):
                return replace(new, unlisted=True)
        return new

    return program.mapped(marked)
