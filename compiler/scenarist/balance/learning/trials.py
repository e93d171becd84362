"""Draws the random changes that a plan tries. More go to the lists and features that have paid."""

from __future__ import annotations

from dataclasses import dataclass
from random import Random
from typing import NamedTuple

import numpy as np

from scenarist.balance.learning.hopes import Hope
from scenarist.balance.learning.knobs import Flags, Floats, Knobs
from scenarist.balance.learning.plans import Integers

# Shares of the trials, while exploring and afterwards. Some change the values that steer the strategy,
# several at once; and some nudge all that can be nudged. The rest change any few lists.
_STEERING, _NUDGING = (0.4, 0.1), (0.15, 0.7)
_OF_THOSE = 0.55
# A turn's usual length. Where that has done harm, a nudge is half as long.
LENGTH = 2


@dataclass(frozen=True)
class Reach:
    # How many lists of terms a trial changes, or None for all; and how many features of each.
    lists: float | None
    features: float
    # The share of changes that go twice as far.
    long: float


class Trials(NamedTuple):
    """A row for each: how it turns each knob, and which lists it changes."""

    turns: Integers
    stirred: Flags
    # The first ones repeat these, and are played against the settings as they are. The rest are mirrored.
    hopes: list[Hope]
    # How much more, or less, each list was changed than was to be expected.
    surprises: Integers


def _chances(dice: Random, rows: int, columns: int) -> Floats:
    """From the standard library's generator, whose numbers never change."""
    drawn = np.frombuffer(dice.randbytes(2 * rows * columns), "<u2")
    return drawn.reshape(rows, columns).astype(np.float64) / 2**16


class Drawer:
    def __init__(self, knobs: Knobs, reach: Reach) -> None:
        self._knobs, self._reach = knobs, reach
        self._steers = np.array([panel.steers for panel in knobs.panels], np.bool_)
        self._nudging = np.array([0.8 * panel.is_gentle * min(1, panel.decisions) for panel in knobs.panels])
        firsts = np.unique(knobs.family_of, return_index=True)[1]
        self._panel_of_family, self._is_constant = knobs.panel_of[firsts], knobs.is_constant[firsts]
        own = [knobs.all[place][2] for place in firsts]
        # If all the rows of a table were turned at once, they would drown the other features.
        sizes = np.bincount(knobs.family_of)[knobs.family_of]
        self._row_odds = np.where(sizes > 3, 0.4, 1) if reach.lists else np.ones(len(sizes))
        self._priors = np.array([1 / ((1 + one.depth) ** 2 * (1 + 4 * one.cost)) for one in own])

    def _odds(self, interest: Floats, stirring: Floats) -> tuple[Floats, Floats]:
        """Of changing each list; and if so, each feature. Both arguments are in standard errors."""
        knobs, reach, panel_of = self._knobs, self._reach, self._panel_of_family
        best, keenest = np.zeros(len(panel_of)), np.zeros(len(knobs.panels))
        np.maximum.at(best, knobs.family_of, interest)
        np.maximum.at(keenest, panel_of, np.clip(best - 2, 0, 3))
        features = self._priors + np.clip(best - 1, 0, 3) / 3
        features *= reach.features / np.bincount(panel_of, features)[panel_of]
        features[self._is_constant] = 0.7
        if reach.lists is None:
            return np.ones(len(knobs.panels)), features
        paid = np.clip(stirring, -3, 3)
        lists = keenest + np.where(paid > 0, 1 + paid * paid / 2, 1 / (1 + paid * paid / 6))
        lists *= [panel.appeal for panel in knobs.panels]
        return np.minimum(lists * reach.lists / sum(lists.tolist()), 0.7), features

    def _varied(self, dice: Random, many: int, lists: Floats, is_exploring: bool) -> tuple[Floats, Flags]:
        """Each trial's odds for each list, and whether it only nudges."""
        if self._reach.lists is None:
            return lists, np.zeros((many, 1), np.bool_)
        # Few changes give a clean result, and many may hit on some that pay only together.
        odds = np.minimum(
            lists * (0.15 + (1.5 if is_exploring else 0.7) * np.square(_chances(dice, many, 1))), 1
        )
        lots, stage = _chances(dice, many, 1), int(not is_exploring)
        nudges = (lots < _NUDGING[stage]) & self._nudging.any()
        steers = (lots > 1 - _STEERING[stage]) & self._steers.any()
        odds = np.where(steers, np.where(self._steers, _OF_THOSE, odds / 8), odds)
        return np.where(nudges, self._nudging, odds), nudges

    def trials(
        self,
        dice: Random,
        many: int,
        interest: Floats,
        stirring: Floats,
        hopes: list[Hope],
        is_exploring: bool,
    ) -> Trials:
        knobs, (lists, features) = self._knobs, self._odds(interest, stirring)
        varied, nudges = self._varied(dice, many, lists, is_exploring)
        stirred = _chances(dice, many, len(lists)) < varied
        is_long = _chances(dice, many, len(lists)) < self._reach.long
        lengths = np.where(nudges, np.where(stirring < -2, LENGTH // 2, LENGTH), LENGTH * (1 + is_long))
        touched = (_chances(dice, many, len(features)) < features * (1 + nudges))[:, knobs.family_of]
        touched &= _chances(dice, many, len(knobs.all)) < self._row_odds
        ways = np.where(_chances(dice, many, len(knobs.all)) < 0.5, 1, -1)
        turns = ways * touched * lengths[:, knobs.panel_of]
        surprises = np.rint(16 * (stirred - varied)).astype(np.int64)
        for row, hope in enumerate(hopes):
            turns[row], stirred[row] = hope.turns, hope.lists_to_try(_chances(dice, 1, len(lists))[0])
        return Trials(np.where(stirred[:, knobs.panel_of], turns, 0), stirred, hopes, surprises)
