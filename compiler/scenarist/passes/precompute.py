"""Fills the smaller tables of `tabulate` now, so that play only looks things up and cannot fault there."""

from scenarist.analysis.effects import Analysis
from scenarist.analysis.footprint import cases
from scenarist.analysis.statics import Statics, is_small, listed
from scenarist.language import make
from scenarist.language import tree as m
from scenarist.language.program import Program
from scenarist.language.types import ListOf


def precompute(program: Program, analysis: Analysis) -> Program:
    if not is_small(analysis):
        return program
    statics, filled = Statics(program, analysis), {}
    tabulated = [value for value in analysis.values if program.definition(value).form == "tabulated"]
    for value in sorted(tabulated, key=lambda value: cases(*value.parameters)):
        call = make.passing_on(value, value.span)
        if not value.parameters or isinstance(call.type, ListOf):
            continue
        if results := statics.results(call, value.parameters):
            filled[value] = m.Definition((m.Return(value.span, listed(call.type, results, call.arguments)),))
    return program.defining(filled)
