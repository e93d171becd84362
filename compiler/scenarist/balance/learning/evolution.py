"""An evolution strategy: tries settings in mirrored pairs, and turns each knob by the evidence for it."""

from __future__ import annotations

from dataclasses import dataclass
from random import Random

import numpy as np

from scenarist.balance.learning.arena import Arena
from scenarist.balance.learning.knobs import Flags, Floats, Knobs
from scenarist.balance.learning.plans import Integers, Plan
from scenarist.bots.seats import Bot


@dataclass(frozen=True)
class Manner:
    # How many lists of terms a trial changes, and how many features of each; and by how much.
    lists: float
    features: float
    stride: float
    # A knob is turned by `rate` for each standard error by which its evidence passes `doubt`.
    rate: float
    doubt: float
    # A list is left alone until its knobs together have this much.
    threshold: float
    # How readily trials go to the lists and features that have paid.
    focus: float


BESIDE = Manner(lists=14, features=2, stride=1.5, rate=1.3, doubt=2.0, threshold=0.3, focus=1.0)
ALONE = Manner(lists=99, features=8, stride=0.7, rate=0.5, doubt=1.0, threshold=0.0, focus=1.0)


def _chances(dice: Random, rows: int, columns: int) -> Floats:
    """From the standard library's generator, whose numbers never change."""
    drawn = np.frombuffer(dice.randbytes(2 * rows * columns), "<u2")
    return drawn.reshape(rows, columns).astype(np.float64) / 2**16


class Evidence:
    """For each knob, the sum of what turning it has gained, and the sum of the squares."""

    def __init__(self, size: int) -> None:
        self._gains, self._squares = np.zeros(size, np.int64), np.zeros(size, np.int64)

    def add(self, turns: Integers, gains: Integers) -> None:
        self._gains += gains @ turns
        self._squares += (gains * gains) @ np.abs(turns)

    @property
    def errors(self) -> Floats:
        """How many standard errors each sum is from 0."""
        return self._gains / np.sqrt(np.maximum(self._squares, 1))


class Evolution:
    def __init__(self, knobs: Knobs, manner: Manner) -> None:
        self.knobs, self._manner = knobs, manner
        self.evidence = Evidence(len(knobs.all))
        # Whether changing a list at all, either way, has done good.
        self._stirring = Evidence(len(knobs.panels))
        self._first_of_family = np.unique(knobs.family_of, return_index=True)[1]

    def settings(self, extra_doubt: float = 0) -> Floats:
        manner, errors, knobs = self._manner, self.evidence.errors, self.knobs
        beyond = np.sign(errors) * np.maximum(0, np.abs(errors) - manner.doubt - extra_doubt)
        strength = np.sqrt(np.bincount(knobs.panel_of, beyond * beyond, len(knobs.panels)))
        kept = np.maximum(0, 1 - manner.threshold / np.maximum(strength, 1e-9))
        settings: Floats = manner.rate * beyond * kept[knobs.panel_of]
        return settings

    def settings_at_random(self, dice: Random) -> Floats:
        """About as many are turned as in a plan that has been learned."""
        turns, _ = self.trials(dice, 1 if self._manner.threshold else 3)
        settings: Floats = turns.sum(axis=0) * self._manner.stride / 3
        return settings

    def plan(self, settings: Floats) -> Plan:
        return self.knobs.plan(settings, self._is_on(settings))

    def bot(
        self, arena: Arena, settings: Floats, turns: Integers | int = 0, stirred: Flags | bool = False
    ) -> Bot:
        turned = settings + turns * self._manner.stride
        return arena.weighing(self.knobs.weights(turned, self._is_on(settings) | stirred))

    def _is_on(self, settings: Floats) -> Flags:
        return np.bincount(self.knobs.panel_of, settings != 0, len(self.knobs.panels)) > 0

    def _appeal(self) -> tuple[Floats, Floats]:
        """The chance that a trial changes each list; and if it does, each feature."""
        knobs, manner, errors = self.knobs, self._manner, np.abs(self.evidence.errors)
        best, panel_of = np.zeros(len(self._first_of_family)), knobs.panel_of[self._first_of_family]
        np.maximum.at(best, knobs.family_of, errors)
        depths = np.array([knobs.all[place][2].depth for place in self._first_of_family])
        promise = np.clip(best - 1, 0, 3)
        features = 1 / ((1 + depths) * (1 + depths)) + manner.focus * promise / 3
        features *= manner.features / np.bincount(panel_of, features)[panel_of]
        features[knobs.is_constant[self._first_of_family]] = 0.7
        keenest = np.zeros(len(knobs.panels))
        np.maximum.at(keenest, panel_of, np.clip(best - 2, 0, 3))
        stirred = np.clip(self._stirring.errors, -4, 4) * manner.focus
        lists = (
            np.where(stirred > 0, 1 + stirred * stirred / 2, 1 / (1 + stirred * stirred / 4))
            + manner.focus * keenest
        )
        lists *= np.minimum(1, [0.1 + panel.decisions for panel in knobs.panels])
        return np.minimum(
            lists * manner.lists / sum(lists.tolist()), 1 if manner.lists > 50 else 0.7
        ), features

    def trials(self, dice: Random, many: int) -> tuple[Integers, Flags]:
        """For each: which way it turns each knob, and which lists it changes."""
        knobs, (lists, features) = self.knobs, self._appeal()
        stirred = _chances(dice, many, len(lists)) < lists
        touched = (_chances(dice, many, len(features)) < features)[:, knobs.family_of] & stirred[
            :, knobs.panel_of
        ]
        ways = np.where(_chances(dice, many, len(knobs.all)) < 0.5, 1, -1)
        return np.where(touched, ways, 0), stirred

    def learn(self, turns: Integers, stirred: Flags, ahead: Integers, behind: Integers) -> None:
        """The rewards of each trial, and of its mirror."""
        self.evidence.add(turns, ahead - behind)
        both, many = ahead + behind, len(ahead)
        surplus = both - int(both.sum()) // many
        self._stirring.add(stirred.astype(np.int64), surplus)
