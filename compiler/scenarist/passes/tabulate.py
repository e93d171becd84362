"""A value that reads nothing changeable is worked out once for each set of arguments, when first needed."""

from dataclasses import replace

from scenarist.analysis.effects import HEEDED, Analysis
from scenarist.analysis.footprint import cases, entry_size
from scenarist.analysis.weights import Weights
from scenarist.language import tree as m
from scenarist.language.program import Program
from scenarist.language.types import TEXT

_LIGHTEST = 7
_LARGEST_TABLE = 2**21


def tabulate(program: Program, analysis: Analysis) -> Program:
    def pays(value: m.Routine) -> bool:
        return (
            value.result != TEXT
            and analysis.is_static(value)
            and HEEDED not in analysis.reached[value].reads
            and cases(*value.parameters) * entry_size(value, "tabulated") <= _LARGEST_TABLE
            and weights.of_body(value) >= _LIGHTEST
        )

    weights = Weights(program, analysis, pays)
    chosen = filter(pays, analysis.values)
    return program.defining({value: replace(program.definition(value), form="tabulated") for value in chosen})
