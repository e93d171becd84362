"""A small value is written out where it is read, unless its results are kept."""

from dataclasses import replace

from scenarist.analysis.effects import Analysis
from scenarist.analysis.weights import Weights
from scenarist.language.program import Program


def inline(program: Program, analysis: Analysis) -> Program:
    small = filter(Weights(program, analysis).is_small, analysis.values)
    return program.defining({value: replace(program.definition(value), form="inlined") for value in small})
