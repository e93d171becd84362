"""What each game was worth to a seat. All are whole numbers, so that sums are the same on any machine."""

from __future__ import annotations

from collections import Counter
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from scenarist.balance.batches import FAULTED
from scenarist.balance.learning.arena import Arena
from scenarist.balance.learning.bouts import Outcome
from scenarist.balance.learning.plans import Integers
from scenarist.balance.learning.uptake import Take

WIN = 720


class Ledger:
    """Reads the records of games."""

    def __init__(self, arena: Arena, *outcomes: Outcome) -> None:
        records, self._ends = arena.records(*outcomes), [row for one in outcomes for row in one.ends]
        self.faults = [fault for one in outcomes for fault in one.faults.values()]
        self.taken = sum((one.taken for one in outcomes if one.taken), Counter[Take]())
        game, shape = arena.game, arena.shape
        self._game, self._shape, self._records = game, shape, records
        self.faulted: NDArray[np.bool_] = records[:, 0] == FAULTED
        course, late = np.where(self.faulted, 0, records[:, 0]), shape.decisions_shift(len(game.endings))
        self._winners, self._endings = (
            course % (1 << shape.first_shift),
            course % (1 << late) >> shape.ending_shift,
        )
        self.decisions: Integers = course >> late
        self.finished: NDArray[np.bool_] = self._endings > 0

    def _sides_of(self, seat: str) -> list[int]:
        own = self._game.sides.index(seat) + 1
        return [number for number, player in enumerate(self._game.players, 1) if player == own]

    @cached_property
    def _has_won(self) -> dict[str, NDArray[np.bool_]]:
        return {
            seat: self._winners & sum(1 << n for n in self._sides_of(seat)) != 0 for seat in self._game.seats
        }

    @cached_property
    def drawn(self) -> NDArray[np.bool_]:
        """A win for all of several rivals is a draw too."""
        is_a_draw = np.array([False, *(ending.outcome == "draw" for ending in self._game.endings)])
        all_won = np.logical_and.reduce([*self._has_won.values()])
        drawn: NDArray[np.bool_] = is_a_draw[self._endings] | all_won & self._is_contested
        return drawn

    def wins(self, seat: str) -> Integers:
        """A draw is shared. A game that did not end is lost."""
        return np.where(self.drawn, WIN // max(2, len(self._game.seats)), WIN * self._has_won[seat])

    @property
    def _is_contested(self) -> bool:
        """Otherwise the seats may be playing together against the game."""
        game = self._game
        return (
            len(game.seats) > 1 and all(game.players) and all(one.outcome != "loss" for one in game.endings)
        )

    def scores(self, seat: str) -> Integers:
        first = self._records.shape[1] - self._shape.scores - 1
        own: Integers = self._records[:, [first + side for side in self._sides_of(seat)]].sum(axis=1)
        return np.where(self.finished, own, 0)

    @property
    def is_for_stakes(self) -> bool:
        """Whether the scores are the point: one seat plays alone, or what one wins the others lose."""
        if not self._shape.scores:
            return False
        scores = np.array([self.scores(seat) for seat in self._game.seats])
        return len(scores) == 1 or bool(scores.any() and not scores.sum(axis=0).any())

    @cached_property
    def figures(self) -> Integers:
        """How the games stood at the end: their length, tracks and scores, and whatever was measured."""
        ends = np.array(self._ends, np.int64).reshape(len(self._records), -1)
        return np.column_stack([self.decisions, self._records[:, 1:], ends])
