"""An evolution strategy: tries settings in mirrored pairs, and turns each knob by the evidence for it."""

from __future__ import annotations

from dataclasses import dataclass
from random import Random
from typing import NamedTuple

import numpy as np

from scenarist.balance.learning.arena import Arena
from scenarist.balance.learning.hopes import Hope, Race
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
    # The share of trials that repeat one which has done well.
    again: float
    # The share of changes that go twice as far.
    long: float


BESIDE = Manner(lists=12, features=2, stride=1.5, rate=1.3, doubt=2.3, threshold=0.4, again=0.35, long=0.4)
ALONE = Manner(lists=99, features=6, stride=0.7, rate=1.0, doubt=1.0, threshold=0.0, again=0.1, long=0)
# When a trial is repeated, each of its lists is kept with this chance. That tells which of them paid.
_KEPT = 0.8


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
        self._squares += (gains * gains) @ (turns * turns)

    @property
    def errors(self) -> Floats:
        """How many standard errors each sum is from 0."""
        return self._gains / np.sqrt(np.maximum(self._squares, 1))


class Trials(NamedTuple):
    """A row for each: which way it turns each knob, and which lists it changes."""

    turns: Integers
    stirred: Flags
    # The first ones repeat these, and are played against the settings as they are. The rest are mirrored.
    hopes: list[Hope]
    # How much more, or less, each list was changed than was to be expected.
    surprises: Integers


class Evolution:
    def __init__(self, knobs: Knobs, manner: Manner) -> None:
        self.knobs, self._manner = knobs, manner
        self.evidence, self._race = Evidence(len(knobs.all)), Race()
        # What the winners of the race have added.
        self._leaps = np.zeros(len(knobs.all))
        # Whether changing a list at all, either way, has done good.
        self._stirring = Evidence(len(knobs.panels))
        firsts = np.unique(knobs.family_of, return_index=True)[1]
        self._panel_of_family, self._is_constant = knobs.panel_of[firsts], knobs.is_constant[firsts]
        own = [knobs.all[place][2] for place in firsts]
        self._priors = np.array([1 / ((1 + one.depth) ** 2 * (1 + 4 * one.cost)) for one in own])

    def settings(self, extra_doubt: float = 0) -> Floats:
        manner, errors, knobs = self._manner, self.evidence.errors, self.knobs
        beyond = np.sign(errors) * np.maximum(0, np.abs(errors) - manner.doubt - extra_doubt)
        strength = np.sqrt(np.bincount(knobs.panel_of, beyond * beyond, len(knobs.panels)))
        kept = np.maximum(0, 1 - manner.threshold / np.maximum(strength, 1e-9))
        settings: Floats = self._leaps + manner.rate * beyond * kept[knobs.panel_of]
        return settings

    def settings_at_random(self, dice: Random) -> Floats:
        """About as many are turned as in a plan that has been learned."""
        turns = self.trials(dice, 1 if self._manner.threshold else 3).turns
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
        """The chance that a trial changes each list; and if so, each feature. Those that pay get more."""
        knobs, manner, panel_of = self.knobs, self._manner, self._panel_of_family
        best, keenest = np.zeros(len(panel_of)), np.zeros(len(knobs.panels))
        np.maximum.at(best, knobs.family_of, np.maximum(np.abs(self.evidence.errors), 2 * (self._leaps != 0)))
        np.maximum.at(keenest, panel_of, np.clip(best - 2, 0, 3))
        features = self._priors + np.clip(best - 1, 0, 3) / 3
        features *= manner.features / np.bincount(panel_of, features)[panel_of]
        features[self._is_constant] = 0.7
        stirred = np.clip(self._stirring.errors, -3, 3)
        lists = keenest + np.where(stirred > 0, 1 + stirred * stirred / 2, 1 / (1 + stirred * stirred / 6))
        lists *= [panel.appeal for panel in knobs.panels]
        return np.minimum(
            lists * manner.lists / sum(lists.tolist()), 0.7 if manner.threshold else 1
        ), features

    def trials(self, dice: Random, many: int) -> Trials:
        knobs, (lists, features) = self.knobs, self._appeal()
        # Few changes give a clean result, and many may hit on some that pay only together.
        boldness = 0.15 + 1.5 * np.square(_chances(dice, many, 1)) if self._manner.threshold else 1
        odds = np.minimum(lists * boldness, 1)
        stirred = _chances(dice, many, len(lists)) < odds
        lengths = np.where(_chances(dice, many, len(lists)) < self._manner.long, 2, 1)[:, knobs.panel_of]
        touched = (_chances(dice, many, len(features)) < features)[:, knobs.family_of]
        turns = np.where(touched, np.where(_chances(dice, many, len(knobs.all)) < 0.5, lengths, -lengths), 0)
        surprises = np.rint(16 * (stirred - odds)).astype(np.int64)
        hopes = self._race.entrants(int(many * self._manner.again))
        for row, hope in enumerate(hopes):
            turns[row], stirred[row] = hope.turns, hope.stirred & (_chances(dice, 1, len(lists))[0] < _KEPT)
        return Trials(np.where(stirred[:, knobs.panel_of], turns, 0), stirred, hopes, surprises)

    def weigh(self, trials: Trials, ahead: Integers, behind: Integers) -> None:
        """The rewards of each trial, and of what it was played against."""
        fresh = slice(len(trials.hopes), None)
        self.evidence.add(np.sign(trials.turns[fresh]), (ahead - behind)[fresh])

    def learn(self, trials: Trials, ahead: Integers, behind: Integers) -> None:
        self.weigh(trials, ahead, behind)
        fresh = slice(len(trials.hopes), None)
        turns, stirred, both = trials.turns[fresh], trials.stirred[fresh], (ahead + behind)[fresh]
        usual = int(both.sum()) // len(both)
        self._stirring.add(trials.surprises[fresh], both - usual)
        for hope, kept, gain in zip(trials.hopes, trials.stirred, (ahead - behind).tolist(), strict=False):
            hope.note(kept, gain)
        newcomers = (
            Hope(sign * row, lists, reward - usual // 2)
            for sign, rewards in ((1, ahead), (-1, behind))
            for row, lists, reward in zip(turns, stirred, rewards[fresh].tolist(), strict=True)
            if 2 * reward > usual
        )
        if winner := self._race.settle(newcomers):
            self._leaps += winner.turns * winner.needed[self.knobs.panel_of] * self._manner.stride
