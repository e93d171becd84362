"""Finds the lists that wreck a strategy when they are tuned at all, as a distance that it compares would.

A trial and its mirror image then both lose, so their difference does not show it, and the plan drifts off.
So each pair of trials leaves a few lists as they were at the start, to see whether it does better for that.
"""

from __future__ import annotations

from random import Random

import numpy as np

from scenarist.balance.learning.knobs import Flags
from scenarist.balance.learning.plans import Integers
from scenarist.balance.learning.rewards import WIN

# Each list is left out of one pair in so many, and is judged once it has been left out of the fewest.
_RESTING, _FEWEST = 8, 20
# A wreck loses so much of a game's reward, by so many standard errors.
_LOSS, _PROOF = WIN / 8, 3.5


class Vetting:
    def __init__(self, lists: int) -> None:
        self._lists = lists
        self._start()

    def _start(self) -> None:
        self._pairs = self._total = self._squares = 0
        # For each list: the pairs that left it out, and their rewards.
        self._rests, self._rested = np.zeros((2, self._lists), np.int64)

    def resting(self, dice: Random, many: int) -> Flags:
        """A row for each pair: the lists that it leaves out."""
        drawn: Flags = np.frombuffer(dice.randbytes(many * self._lists), np.uint8) % _RESTING == 0
        return drawn.reshape(many, self._lists)

    def wrecker(self, resting: Flags, rewards: Integers) -> int | None:
        """Takes each pair's mean reward, and gives the worst list if it is sure of one."""
        self._pairs += len(rewards)
        self._total += int(rewards.sum())
        self._squares += int(rewards @ rewards)
        self._rests += resting.sum(axis=0)
        self._rested += rewards @ resting
        variance = self._squares / self._pairs - (self._total / self._pairs) * (self._total / self._pairs)
        losses = {}
        for number, (rests, rested) in enumerate(
            zip(self._rests.tolist(), self._rested.tolist(), strict=True)
        ):
            if min(rests, others := self._pairs - rests) >= _FEWEST:
                loss = rested / rests - (self._total - rested) / others
                if loss > _LOSS and loss * loss > _PROOF * _PROOF * variance * (1 / rests + 1 / others):
                    losses[number] = loss
        if losses:
            self._start()
        return max(losses, key=losses.__getitem__, default=None)
