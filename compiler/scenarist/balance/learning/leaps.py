"""Bold changes to a written strategy, of a few plain parts: "guard nothing, and march on the rival's pieces".

Such parts may pay only together, so no small step leads to them. Many are drawn, and raced.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from random import Random

from scenarist.balance.learning.plans import Scale
from scenarist.balance.learning.screening import Knob, Panel
from scenarist.language.plans import POINTS

# For each list that it changes, the terms and their weights. With none, an earlier change is taken back.
Leap = Mapping[Scale, tuple[tuple[str, int], ...]]
# The share of leaps that change several of the values which steer the strategy, and about how many.
_STEERING, _STEERED = 0.6, 2.5
_PLAIN, _TAKING_BACK = 0.35, 0.4
# What a list says where a feature is absent and where it is present, and how often that is tried.
_SWITCHES = {(-1, 1): 4, (0, 1): 2, (0, -1): 2, (-1, 0): 1, (1, -1): 1, (1, 0): 1}
# To overrule the strategy does harm more often than to change what it aims at.
_APPEAL = {"take": 0.6, "avoid": 0.4, "adjust": 1}


class Leaper:
    def __init__(self, panels: Sequence[Panel]) -> None:
        self._panels = [one for one in panels if one.steers or not one.is_gentle]
        self._odds = [_APPEAL[one.scale.verb] * min(1, 0.1 + one.decisions) for one in self._panels]
        self._steering = [one for one in self._panels if one.steers]
        self._priors = {one.scale: [*_priors(one.knobs[1:])] for one in self._panels}

    def __bool__(self) -> bool:
        return bool(self._panels)

    def draw(self, dice: Random, taken: Leap) -> Leap:
        chosen = []
        if self._steering and dice.random() < _STEERING:
            chance = min(0.5, _STEERED / len(self._steering))
            chosen = [one for one in self._steering if dice.random() < chance]
        if not chosen or dice.random() < 0.3:
            chosen += dice.choices(self._panels, self._odds, k=1 if chosen else 1 + int(3 * dice.random()))
        return {
            one.scale: () if taken.get(one.scale) and dice.random() < _TAKING_BACK else self._part(dice, one)
            for one in chosen
        }

    def vary(self, dice: Random, leap: Leap) -> Leap:
        """The same, with one of its parts drawn again."""
        one = dice.choice([one for one in self._panels if one.scale in leap])
        return {**leap, one.scale: self._part(dice, one)}

    def _part(self, dice: Random, panel: Panel) -> tuple[tuple[str, int], ...]:
        size = POINTS * (1 if panel.is_brittle or panel.scale.verb != "adjust" else 2)
        if len(panel.knobs) == 1 or dice.random() < _PLAIN:
            upward = {"set": 0.15, "answer": 0.5, "number": 0.5, None: 1}[panel.gives]
            return (("", size if dice.random() < upward else -size),)
        (knob,) = dice.choices(panel.knobs[1:], self._priors[panel.scale])
        if knob.is_a_switch:
            ((absent, present),) = dice.choices([*_SWITCHES], [*_SWITCHES.values()])
            if panel.gives is None:
                absent, present = (-1, 1) if present > absent else (1, -1)
            return ("", size * absent), (knob.term, size * (present - absent))
        slope = round(size * (2 if dice.random() < 0.5 else -2) / knob.spread)
        turning_point = knob.middle + knob.spread * (3 * dice.random() - 1.5)
        return ("", -round(slope * turning_point)), (knob.term, slope)


def _priors(knobs: Sequence[Knob]) -> Iterator[float]:
    for knob in knobs:
        rows = sum(other.family == knob.family for other in knobs)
        yield 1 / ((1 + knob.depth) ** 2 * (1 + 4 * knob.cost) * rows**0.5)
