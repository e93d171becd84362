"""Roughly how much code a part of the tree becomes, once the small values in it are inlined."""

from collections.abc import Callable

from scenarist.analysis.effects import Analysis
from scenarist.language import tree as m
from scenarist.language.program import Program
from scenarist.language.types import TEXT, Collection

_LARGEST_INLINED = 20
# Inlining a query also saves building its result.
_LARGEST_INLINED_QUERY = 50
_CALL, _QUERY, _SEARCH, _RECURSION = 4, 6, 60, 1000
_LARGE = (m.Search, m.Flood, m.Supposing)


class Weights:
    """`will_keep` tells of the values whose results a pass is about to keep, which are never inlined."""

    def __init__(
        self,
        program: Program,
        analysis: Analysis,
        will_keep: Callable[[m.Routine], bool] = lambda _: False,
        largest: int = _LARGEST_INLINED,
    ) -> None:
        self._program, self._will_keep, self._largest = program, will_keep, largest
        self._bodies = dict.fromkeys(analysis.recursive, _RECURSION)

    def of(self, *parts: m.Part) -> int:
        total = 0
        for part in m.walk(*parts):
            kind = type(part)
            total += _QUERY if kind is m.Query or kind is m.Ranked else _SEARCH if kind in _LARGE else 1
            if isinstance(part, m.Call):
                total += self.of_body(part.routine) if self.is_small(part.routine) else _CALL
        return total

    def of_body(self, routine: m.Routine) -> int:
        if routine not in self._bodies:
            self._bodies[routine] = self.of(*self._program.body(routine))
        return self._bodies[routine]

    def is_small(self, routine: m.Routine) -> bool:
        """Whether it is a value that is worth inlining."""
        largest = _LARGEST_INLINED_QUERY if isinstance(routine.result, Collection) else self._largest
        return (
            self._program.formula(routine) is not None
            and routine.result != TEXT
            and self._program.definition(routine).form in ("called", "inlined")
            and self.of_body(routine) <= largest
            and not self._will_keep(routine)
        )
