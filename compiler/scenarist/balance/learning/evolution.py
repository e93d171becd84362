"""An evolution strategy: turns all the knobs a little, in mirrored pairs of trials, and follows the gains."""

from __future__ import annotations

from collections.abc import Collection
from math import sqrt
from random import Random

import numpy as np

from scenarist.balance.learning.knobs import Floats, Knobs
from scenarist.balance.learning.plans import Integers, Scale

# How far a trial moves a list's points, in its units. One that overrules the strategy is moved less.
_STRIDE, _WARY_STRIDE = 2.0, 1.0
# By the end, a knob is turned by the first, in strides, for each standard error by which its evidence passes
# the second. Beside a strategy many slight changes add up; from nothing, a few clear ones do best.
_BESIDE, _ALONE = (3.5, 0.6), (6.0, 1.2)
# The share of trials that turn a feature which is far from the option.
_FAR = 0.25
# From nothing, weights grow large. Strides then grow by this share of their size, or no choice would change.
_WIDTH = 0.25


def _chances(dice: Random, rows: int, columns: int) -> Floats:
    """From the standard library's generator, whose numbers never change."""
    drawn = np.frombuffer(dice.randbytes(2 * rows * columns), "<u2")
    return drawn.reshape(rows, columns).astype(np.float64) / 2**16


class Evolution:
    def __init__(self, knobs: Knobs) -> None:
        self.knobs, panels, panel_of = knobs, knobs.panels, knobs.panel_of
        own = np.array([(_FAR if one.depth > 1 else 1) / (1 + 4 * one.cost) for _, _, one in knobs.all])
        firsts = np.unique(knobs.family_of, return_index=True)[1]
        turned = np.bincount(panel_of[firsts], own[firsts], len(panels))
        strides = np.array([_STRIDE if one.is_gentle else _WARY_STRIDE for one in panels])
        self._strides: Floats = (strides / np.sqrt(turned))[panel_of]
        # From nothing, the actions of a window vie, and one with many options would always have the best.
        # So each one's constant takes a whole stride, as wide as any of its rivals'.
        windows = [None if knobs.start.beside else one.window for one in panels]
        self._rivals = [
            [number for number, other in enumerate(windows) if own is not None and other == own]
            for own in windows
        ]
        self._vies = (
            knobs.is_constant & np.array([len(rivals) > 1 for rivals in self._rivals], np.bool_)[panel_of]
        )
        self._strides[self._vies] = _STRIDE
        self._odds = own * np.array([min(1, one.decisions) for one in panels])[panel_of]
        # For each knob: the sum of each generation's evidence, in standard errors, and how many had any.
        self._evidence, self._generations = np.zeros((2, len(own)))
        (self._reach, self._doubt), self._rate = _BESIDE if knobs.start.beside else _ALONE, 0.0

    def odds(self, in_use: Collection[Scale]) -> Floats:
        """Of turning each knob. A list that overrules the strategy is tuned only once a plan has it."""
        tuned = [one.is_gentle or (one.scale in in_use and not one.is_brittle) for one in self.knobs.panels]
        odds: Floats = self._odds * np.array(tuned, np.bool_)[self.knobs.panel_of]
        return odds

    def trials(self, dice: Random, many: int, in_use: Collection[Scale]) -> Integers:
        """A row for each, which turns each knob by -1, 0 or 1."""
        chances, half = _chances(dice, many, len(self._odds)), self.odds(in_use) / 2
        turns: Integers = (chances < half).astype(np.int64) - (chances >= 1 - half)
        return turns

    def strides(self, settings: Floats) -> Floats:
        """How far a trial from these settings turns each knob."""
        if self.knobs.start.beside:
            return self._strides
        panel_of = self.knobs.panel_of
        sizes = np.sqrt(np.bincount(panel_of, (settings * ~self.knobs.is_constant) ** 2))
        widths = np.maximum(1, sizes * _WIDTH)
        widest = np.array([widths[rivals].max(initial=1) for rivals in self._rivals])
        strides: Floats = self._strides * np.where(self._vies, widest[panel_of], widths[panel_of])
        return strides

    def learn(self, turns: Integers, gains: Integers, generations: int) -> None:
        """Each trial has gained this over its mirror image. There are to be about so many generations."""
        squares = (gains * gains) @ (turns * turns)
        self._evidence += gains @ turns / np.sqrt(np.maximum(squares, 1))
        self._generations += squares > 0
        self._rate = self._rate or self._reach / sqrt(generations)

    def leave_alone(self, scale: Scale) -> None:
        """A shorter stride would not do: the setting would drift to where it wrecks the play, unfelt."""
        self._odds[self.knobs.among([scale])] = 0
        self.forget([scale])

    def forget(self, scales: Collection[Scale]) -> None:
        which = self.knobs.among(scales)
        self._evidence[which] = self._generations[which] = 0

    def settings(self, extra_doubt: float = 0) -> Floats:
        beyond = np.abs(self._evidence) - (self._doubt + extra_doubt) * np.sqrt(self._generations)
        steps = np.sign(self._evidence) * np.maximum(0, beyond)
        settings: Floats = steps * self._rate * self._strides * np.sqrt(self._odds)
        return settings
