"""Trials that have done well, raced against the settings as they are.

A plan of several parts shows in no one knob. So such a trial is tried again, and if it holds up, taken whole.
"""

from __future__ import annotations

from collections.abc import Iterable
from math import sqrt

import numpy as np

from scenarist.balance.learning.knobs import Flags, Floats
from scenarist.balance.learning.plans import Integers

# So many standard errors, in at least so many tries, are proof enough.
_PROOF, _LEAST_TRIES, _MOST_TRIES = 2.3, 20, 70
_FINALISTS, _FINAL_PROOF, _FINAL_TRIES = 2, 1.8, 60
# The trial that did well counts as one of so many, since it was mostly luck.
_LUCK = 7
# At first it is tried whole. Then each of its lists is kept with this chance, which tells those that pay.
_WHOLE_TRIES, _KEPT = 8, 0.8
_MOST_KEPT = 60


class Hope:
    def __init__(self, turns: Integers, stirred: Flags, first_gain: int) -> None:
        self.turns, self.stirred, self._first_gain = turns, stirred, first_gain
        self.tries = self._gain = self._squares = self._age = 0
        # For each list: the tries that left it out, and what they gained.
        self._tries_without, self._gain_without = np.zeros((2, len(stirred)), np.int64)

    @property
    def promise(self) -> float:
        return (self._first_gain + self._gain) / (self.tries + _LUCK + self._age / 2)

    @property
    def errors(self) -> float:
        return self._gain / sqrt(max(1, self._squares))

    @property
    def is_proven(self) -> bool:
        return self.tries >= _LEAST_TRIES and self.errors >= _PROOF

    @property
    def assured(self) -> float:
        """Its gain, less a standard error."""
        return (self._gain - sqrt(self._squares)) / self.tries

    @property
    def places(self) -> int:
        """One that is near to proof gets several, until enough is known."""
        return max(1, int(self.errors * 2.5)) if self.promise > 0 and self.tries < _MOST_TRIES else 0

    def lists_to_try(self, chances: Floats) -> Flags:
        return self.stirred & ((chances < _KEPT) | (self.tries < _WHOLE_TRIES))

    def note(self, kept: Flags, gain: int) -> None:
        self.tries, self._gain, self._squares = (
            self.tries + 1,
            self._gain + gain,
            self._squares + gain * gain,
        )
        self._tries_without += self.stirred & ~kept
        self._gain_without += gain * (self.stirred & ~kept)

    def grow_older(self) -> None:
        self._age += not self.is_proven

    @property
    def needed(self) -> Flags:
        """The lists without which it has done worse than usual, or not been tried."""
        does_worse: Flags = self._gain_without * self.tries < 0.6 * self._gain * self._tries_without
        return self.stirred & (does_worse | (self._tries_without < 2))


class Race:
    def __init__(self) -> None:
        self._hopes: list[Hope] = []
        self._waiting: list[Hope] = []
        self._finalists: list[Hope] = []
        # Whether the last finalists had been set aside. Those would replace the plan, and not add to it.
        self.is_afresh = False

    def entrants(self, places: int) -> list[Hope]:
        if self._finalists:
            return (sorted(self._finalists, key=lambda hope: hope.tries) * places)[:places]
        return [hope for hope in self._hopes for _ in range(hope.places)][:places]

    def set_aside(self) -> None:
        """The best so far wait for the next final, and the race begins again."""
        self._waiting, self._hopes = self._best(), []

    def _best(self) -> list[Hope]:
        proven = sorted((hope for hope in self._hopes if hope.is_proven), key=lambda hope: -hope.assured)
        self._hopes = [hope for hope in self._hopes if not hope.is_proven]
        return [Hope(one.turns, one.stirred, 0) for one in proven[:_FINALISTS]]

    def winner(self) -> Hope | None:
        """The best may have been lucky, and the plan has moved since. So there is a final, on new games."""
        if not self._finalists:
            self.is_afresh = bool(self._waiting)
            self._finalists, self._waiting = self._waiting or self._best(), []
        if not self._finalists or min(hope.tries for hope in self._finalists) < _FINAL_TRIES:
            return None
        best, self._finalists = max(self._finalists, key=lambda hope: hope.assured), []
        if best.errors < _FINAL_PROOF:
            self.is_afresh = False
            return None
        self._hopes = []
        return best

    def admit(self, newcomers: Iterable[Hope]) -> None:
        for hope in self._hopes:
            hope.grow_older()
        self._hopes = sorted([*self._hopes, *newcomers], key=lambda hope: -hope.promise)[:_MOST_KEPT]
