"""Finds the parameters that would give away which way play has gone, to a side that is then asked.

`if coin == heads: call_it(1)` and `else: call_it(2)` put the secret in a parameter, though each passes a
plain figure.
"""

from collections import defaultdict
from functools import reduce

from scenarist.analysis.effects import Analysis
from scenarist.language import tree as m
from scenarist.language.program import Program
from scenarist.language.types import Number, Type


class Forks:
    def __init__(self, program: Program, analysis: Analysis) -> None:
        self._program, self._analysis = program, analysis
        self._calls: dict[m.Routine, list[m.Call]] = {}

    def parameters(self, ways: list[m.Block]) -> dict[m.Variable, Type]:
        """Those that are given different things on different ways, each with a type that holds them all."""
        asking = [way for way in ways if "pauses" in self._analysis.of(*way).does]
        given: dict[m.Variable, dict[int, list[m.Expr]]] = defaultdict(lambda: defaultdict(list))
        for number, way in enumerate(asking if asking[1:] else []):
            for call in self._reached(way):
                for parameter, argument in zip(call.routine.parameters, call.arguments, strict=True):
                    given[parameter][number].append(m.unconverted(argument))
        return {
            parameter: _hull(parameter.type, [one.type for some in by_way.values() for one in some])
            for parameter, by_way in given.items()
            if len({frozenset(map(_key, some)) for some in by_way.values()}) > 1
        }

    def _reached(self, way: m.Block) -> list[m.Call]:
        found, seen = self._asking_calls(way), set[m.Routine]()
        for call in found:
            if call.routine not in seen:
                seen.add(call.routine)
                if call.routine not in self._calls:
                    self._calls[call.routine] = self._asking_calls(self._program.body(call.routine))
                found += self._calls[call.routine]
        return found

    def _asking_calls(self, steps: m.Block) -> list[m.Call]:
        calls = (
            part for part in m.really(*steps) if isinstance(part, m.Call) and part.routine.kind != "value"
        )
        return [call for call in calls if "pauses" in self._analysis.of(call).does]


def _key(argument: m.Expr) -> object:
    return argument.value if isinstance(argument, m.Const) else argument.span.text


def _hull(declared: Type, given: list[Type]) -> Type:
    numbers = [one for one in given if isinstance(one, Number)]
    return reduce(Number.joined, numbers) if len(numbers) == len(given) else declared
