"""Trials that have done well, raced against the settings as they are.

A plan of several parts shows in no one knob. So such a trial is tried again, and if it holds up, taken whole.
"""

from __future__ import annotations

from collections.abc import Iterable
from math import sqrt

import numpy as np

from scenarist.balance.learning.knobs import Flags
from scenarist.balance.learning.plans import Integers

# So many standard errors, in at least so many tries, are proof enough.
_PROOF, _LEAST_TRIES = 2.7, 16
_MOST_KEPT = 40


class Hope:
    def __init__(self, turns: Integers, stirred: Flags, first_gain: int) -> None:
        self.turns, self.stirred, self._first_gain = turns, stirred, first_gain
        self._tries = self._gain = self._squares = self._age = 0
        # For each list: the tries that left it out, and what they gained.
        self._tries_without, self._gain_without = np.zeros((2, len(stirred)), np.int64)

    @property
    def promise(self) -> float:
        return (self._first_gain / 2 + self._gain) / (self._tries + 2 + self._age / 4)

    @property
    def errors(self) -> float:
        return self._gain / sqrt(max(1, self._squares))

    @property
    def is_proven(self) -> bool:
        return self._tries >= _LEAST_TRIES and self.errors >= _PROOF

    def note(self, kept: Flags, gain: int) -> None:
        self._tries, self._gain, self._squares = (
            self._tries + 1,
            self._gain + gain,
            self._squares + gain * gain,
        )
        self._tries_without += self.stirred & ~kept
        self._gain_without += gain * (self.stirred & ~kept)

    def grow_older(self) -> None:
        self._age += 1

    @property
    def needed(self) -> Flags:
        """The lists without which it has done worse than usual, or not been tried."""
        does_worse: Flags = self._gain_without * self._tries < 0.6 * self._gain * self._tries_without
        return self.stirred & (does_worse | (self._tries_without < 3))


class Race:
    def __init__(self) -> None:
        self._hopes: list[Hope] = []

    def entrants(self, places: int) -> list[Hope]:
        """One that is near to proof gets several places."""
        wanted = (
            hope for hope in self._hopes if hope.promise > 0 for _ in range(max(1, int(hope.errors * 2.5)))
        )
        return [*wanted][:places]

    def settle(self, newcomers: Iterable[Hope]) -> Hope | None:
        """Gives the winner, if there is one. The others were measured against settings that it ends."""
        if proven := [hope for hope in self._hopes if hope.is_proven]:
            self._hopes = []
            return max(proven, key=lambda hope: hope.promise)
        for hope in self._hopes:
            hope.grow_older()
        self._hopes = sorted([*self._hopes, *newcomers], key=lambda hope: -hope.promise)[:_MOST_KEPT]
        return None
