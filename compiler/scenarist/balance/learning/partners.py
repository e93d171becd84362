"""Whom the seats meet when they play each other: most often, whoever they do worst against."""

from collections.abc import Iterable
from random import Random
from typing import Literal

from scenarist.balance.learning.rewards import WIN

# Random bots, the usual ones, the learners' earlier selves, or their present ones.
Kind = Literal["random", "usual", "earlier", "present"]
_LIKING: dict[Kind, float] = {"random": 0.1, "usual": 0.45, "earlier": 0.2, "present": 0.25}
# A kind that is always beaten is still met now and then, or the plans might forget how.
_LEAST_NEED = 0.05
# About so many of the latest games against a kind count.
_MEMORY = 200


class Partners:
    def __init__(self) -> None:
        self._lost = dict.fromkeys(_LIKING, 0.5)

    def draw(self, dice: Random) -> Kind:
        odds = [_LIKING[kind] * max(_LEAST_NEED, lost * lost) for kind, lost in self._lost.items()]
        return dice.choices([*self._lost], odds)[0]

    def met(self, kind: Kind, wins: Iterable[int]) -> None:
        for won in wins:
            self._lost[kind] += (1 - won / WIN - self._lost[kind]) / _MEMORY
