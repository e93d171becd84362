"""An evolution strategy: tries settings in mirrored pairs, and turns each knob by the evidence for it."""

from __future__ import annotations

from dataclasses import dataclass
from random import Random

import numpy as np

from scenarist.balance.learning.arena import Arena
from scenarist.balance.learning.hopes import Hope, Race
from scenarist.balance.learning.knobs import Flags, Floats, Knobs
from scenarist.balance.learning.plans import Integers, Plan
from scenarist.balance.learning.trials import LENGTH, Drawer, Reach, Trials
from scenarist.bots.seats import Bot


@dataclass(frozen=True)
class Manner:
    reach: Reach
    # How far a trial turns a knob.
    stride: float
    # A knob is turned by `rate` for each standard error by which its evidence passes `doubt`.
    rate: float
    doubt: float
    # A list is left alone until its knobs together have this much.
    threshold: float
    # The share of trials that repeat one which has done well.
    again: float
    # After these shares of the budget, the best of the race is taken. Small steps and leaps may
    # each lead into a dead end, so at the first, the best leap of the exploring meets the small steps.
    stops: tuple[float, ...]


# Most changes to a written strategy do harm, so few are tried at once, and none is kept lightly.
BESIDE = Manner(Reach(12, 2, 0.4), 1.5, 2.6, 2.3, 0.4, again=0.3, stops=(0.4, 0.65, 0.85))
ALONE = Manner(Reach(None, 6, 0), 0.7, 1.0, 1.0, 0.0, again=0.1, stops=(0, 0.2, 0.4, 0.6, 0.8))
# A list that starts out of reach is left off until its settings might bring it this near.
_WITHIN_REACH = 0.75
_LENIENCE = 0.7
# For this share of the budget, trials are bold, and start from the plan as it was given.
_EXPLORING = 0.3


class Evidence:
    """For each knob, the sum of what turning it has gained, and the sum of the squares."""

    def __init__(self, size: int) -> None:
        self._gains, self._squares = np.zeros(size, np.int64), np.zeros(size, np.int64)

    def add(self, turns: Integers, gains: Integers) -> None:
        self._gains += gains @ turns
        self._squares += (gains * gains) @ (turns * turns)

    def forget(self, which: Flags) -> None:
        self._gains[which] = self._squares[which] = 0

    @property
    def errors(self) -> Floats:
        """How many standard errors each sum is from 0."""
        return self._gains / np.sqrt(np.maximum(self._squares, 1))


class Evolution:
    def __init__(self, knobs: Knobs, manner: Manner) -> None:
        self.knobs, self._manner, self._drawer = knobs, manner, Drawer(knobs, manner.reach)
        # For turning each knob; and for changing each list at all, either way.
        self._evidence, self._stirring = Evidence(len(knobs.all)), Evidence(len(knobs.panels))
        # What the winners of the race have added.
        self._race, self._leaps = Race(), np.zeros(len(knobs.all))
        self._stops, self.is_exploring = [*manner.stops], manner.stops[0] > 0
        # A small turn may change all of a set or a yes/no, so only the race is trusted with those.
        self._is_smooth = np.array([not panel.is_brittle for panel in knobs.panels], np.bool_)[knobs.panel_of]
        # A slight preference that is only chaff does little harm, so less proof is asked of it.
        self._doubts = np.array([manner.doubt - _LENIENCE * one.is_gentle for one in knobs.panels])[
            knobs.panel_of
        ]
        used, self._step = knobs.start.scales, manner.stride / LENGTH
        self._is_asleep = np.array([one.rest < 0 and one.scale not in used for one in knobs.panels], np.bool_)

    def _by_list(self, figures: Floats) -> Floats:
        return np.bincount(self.knobs.panel_of, figures, len(self.knobs.panels)).astype(np.float64)

    def settings(self, extra_doubt: float = 0) -> Floats:
        manner, errors = self._manner, self._evidence.errors * self._is_smooth
        beyond = np.sign(errors) * np.maximum(0, np.abs(errors) - self._doubts - extra_doubt)
        kept = np.maximum(0, 1 - manner.threshold / np.maximum(np.sqrt(self._by_list(beyond * beyond)), 1e-9))
        settings: Floats = self._leaps + manner.rate * beyond * kept[self.knobs.panel_of]
        return settings

    def settings_at_random(self, dice: Random) -> Floats:
        """About as many are turned as in a plan that has been learned."""
        turns = self.trials(dice, 1 if self._manner.reach.lists else 3).turns
        settings: Floats = turns.sum(axis=0) * self._step / 3
        return settings

    def plan(self, settings: Floats) -> Plan:
        return self.knobs.plan(settings, self._is_on(settings))

    def bot(
        self, arena: Arena, settings: Floats, turns: Integers | int = 0, stirred: Flags | bool = False
    ) -> Bot:
        turned = settings + turns * self._step
        return arena.weighing(self.knobs.weights(turned, self._is_on(settings) | stirred))

    def _is_on(self, settings: Floats) -> Flags:
        """A list that never overrules the strategy would only take time."""
        reach = self._by_list(np.where(self.knobs.is_constant, settings, 2 * np.abs(settings)))
        return np.where(self._is_asleep, reach > _WITHIN_REACH, self._by_list(np.abs(settings)) > 0)

    @property
    def tries_afresh(self) -> bool:
        """Whether the hopes that it repeats start from the plan as it was given."""
        return self._race.is_afresh

    def trials(self, dice: Random, many: int) -> Trials:
        # What a winner has brought may hold chaff, so it is tried often.
        interest = np.maximum(np.abs(self._evidence.errors), 2 * (self._leaps != 0))
        hopes = self._race.entrants(int(many * self._manner.again))
        return self._drawer.trials(dice, many, interest, self._stirring.errors, hopes, self.is_exploring)

    def weigh(self, trials: Trials, ahead: Integers, behind: Integers) -> None:
        """The rewards of each trial, and of what it was played against."""
        fresh = slice(len(trials.hopes), None)
        self._evidence.add(np.sign(trials.turns[fresh]), (ahead - behind)[fresh])

    def learn(self, trials: Trials, ahead: Integers, behind: Integers, progress: float) -> None:
        """`progress` is the share of the budget that has gone."""
        self.weigh(trials, ahead, behind)
        fresh = slice(len(trials.hopes), None)
        turns, stirred, both = trials.turns[fresh], trials.stirred[fresh], (ahead + behind)[fresh]
        usual = int(both.sum()) // len(both)
        self._stirring.add(trials.surprises[fresh], both - usual)
        for hope, kept, gain in zip(trials.hopes, trials.stirred, (ahead - behind).tolist(), strict=False):
            hope.note(kept, gain)
        self._race.admit(
            Hope(sign * row, lists, reward - usual // 2)
            for sign, rewards in ((1, ahead), (-1, behind))
            for row, lists, reward in zip(turns, stirred, rewards[fresh].tolist(), strict=True)
            if 2 * reward > usual
        )
        if self.is_exploring and progress >= _EXPLORING:
            self.is_exploring = False
            self._race.set_aside()
        if self._stops and progress >= self._stops[0] and (winner := self._race.winner()):
            self._take(winner)
            self._stops = [stop for stop in self._stops if stop > progress]

    def _take(self, winner: Hope) -> None:
        """The evidence for its lists was gathered where the plan no longer is."""
        is_changed, step = winner.needed[self.knobs.panel_of], winner.turns * self._step
        if self._race.is_afresh:
            self._leaps, is_changed, self._race.is_afresh = step * is_changed, np.ones_like(is_changed), False
        else:
            self._leaps = np.where(is_changed, self.settings() + step, self._leaps)
        self._evidence.forget(is_changed)
