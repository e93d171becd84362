"""What a seat has learned so far, or several that share a plan: the leaps taken, and the knobs' settings."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from scenarist.balance.learning.arena import Arena
from scenarist.balance.learning.evolution import Evolution
from scenarist.balance.learning.knobs import Flags, Floats, Knobs
from scenarist.balance.learning.leaps import Leap, Leaper
from scenarist.balance.learning.plans import Integers, Plan, Scale
from scenarist.balance.learning.screening import Panel
from scenarist.balance.learning.vetting import Vetting
from scenarist.bots.seats import Bot

# A seat departs from the plan that all share only on this much more evidence.
_DOUBT_OF_A_DIFFERENCE = 1.0


def _entries(leap: Leap) -> Iterator[tuple[Scale, str, int]]:
    return ((scale, term, weight) for scale, terms in leap.items() for term, weight in terms)


class Trials(NamedTuple):
    """A row for each: how it turns each knob, and the lists that it leaves as they were at the start."""

    turns: Integers
    resting: Flags


class Pupil:
    def __init__(self, arena: Arena, panels: Sequence[Panel], starts: Mapping[str, Plan]) -> None:
        self._arena, self.seats, self.panels = arena, tuple(starts), panels
        self._knobs = {seat: Knobs(arena.catalogue, panels, start) for seat, start in starts.items()}
        self.evolution, self.leaper = Evolution(self._knobs[self.seats[0]]), Leaper(panels)
        self._own = {seat: Evolution(knobs) for seat, knobs in self._knobs.items() if len(starts) > 1}
        self.taken: Leap = {}
        self._vetting = Vetting(len(panels))

    @property
    def _in_use(self) -> set[Scale]:
        return {*self.evolution.knobs.start.scales, *(scale for scale, terms in self.taken.items() if terms)}

    @property
    def has_knobs(self) -> bool:
        return bool(self.evolution.odds(self._in_use).any())

    def trials(self, dice: Random, many: int) -> Trials:
        turns, knobs = self.evolution.trials(dice, many, self._in_use), self.evolution.knobs
        # From nothing there is no strategy to wreck.
        if not knobs.start.beside:
            return Trials(turns, np.zeros((many, len(self.panels)), np.bool_))
        resting = self._vetting.resting(dice, many)
        return Trials(turns * ~resting[:, knobs.panel_of], resting)

    def pairs(self, seat: str, trials: Trials) -> Iterator[list[Bot]]:
        """Each trial, and its mirror image."""
        settings = self.settings(seat)
        centres = settings * ~trials.resting[:, self.evolution.knobs.panel_of]
        for centre, step in zip(centres, trials.turns * self.evolution.strides(settings), strict=True):
            yield [self.bot(seat, centre + step), self.bot(seat, centre - step)]

    def vet(self, trials: Trials, rewards: Integers) -> None:
        if (wrecker := self._vetting.wrecker(trials.resting, rewards)) is not None:
            for evolution in (self.evolution, *self._own.values()):
                evolution.leave_alone(self.panels[wrecker].scale)

    def settings(self, seat: str) -> Floats:
        shared = self.evolution.settings()
        return shared + self._own[seat].settings(_DOUBT_OF_A_DIFFERENCE) / 2 if self._own else shared

    def bot(self, seat: str, settings: Floats, leap: Leap | None = None) -> Bot:
        knobs = self._knobs[seat]
        weights = knobs.weights(settings * ~knobs.among(leap) if leap else settings)
        return self._arena.weighing(
            self._arena.catalogue.add(weights, _entries({**self.taken, **(leap or {})}))
        )

    def plan(self, seat: str) -> Plan:
        return self._knobs[seat].plan(self.settings(seat)).plus(_entries(self.taken))

    def shared_plan(self) -> Plan | None:
        evolution = self.evolution
        return evolution.knobs.plan(evolution.settings()).plus(_entries(self.taken)) if self._own else None

    def learn(self, seat: str, turns: Integers, gains: Integers, generations: int) -> None:
        self.evolution.learn(turns, gains, generations * len(self.seats))
        if self._own:
            self._own[seat].learn(turns, gains, generations)

    def take(self, leap: Leap) -> None:
        """The evidence for its lists was gathered where the plan no longer is."""
        self.taken = {**self.taken, **leap}
        for evolution in (self.evolution, *self._own.values()):
            evolution.forget(leap)
