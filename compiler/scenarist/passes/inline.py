"""A small value is written out where it is read, unless its results are kept."""

from dataclasses import replace

from scenarist.analysis.effects import Analysis
from scenarist.analysis.weights import Weights
from scenarist.language import tree as m
from scenarist.language.program import Program

_LARGEST = 45


def inline(program: Program, analysis: Analysis) -> Program:
    small = filter(_Wider(program, analysis).is_small, analysis.values)
    return program.defining({value: replace(program.definition(value), form="inlined") for value in small})


class _Wider(Weights):
    """Besides the values that other passes count on being inlined, it takes somewhat larger ones."""

    def __init__(self, program: Program, analysis: Analysis) -> None:
        super().__init__(program, analysis, largest=_LARGEST)
        self._counted_on = Weights(program, analysis)

    def is_small(self, routine: m.Routine) -> bool:
        return self._counted_on.is_small(routine) or super().is_small(routine)
