"""All of a seat's knobs side by side: their settings in, weights out."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from math import sqrt

import numpy as np
from numpy.typing import NDArray

from scenarist.balance.learning.plans import Catalogue, Integers, Plan, Scale
from scenarist.balance.learning.screening import Panel
from scenarist.language.plans import USED

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
_FINE = 1024


class Knobs:
    """A setting of 1 moves a list's points by about one of its units. Settings add to the plan `start`."""

    def __init__(self, catalogue: Catalogue, panels: Sequence[Panel], start: Plan) -> None:
        self.panels, self.start, self._base = panels, start, catalogue.weights(start)
        self.all = [
            (number, panel.scale, knob) for number, panel in enumerate(panels) for knob in panel.knobs
        ]
        self.panel_of = np.array([number for number, _, _ in self.all], np.int64)
        families = {(number, knob.family): None for number, _, knob in self.all}
        numbers = {family: place for place, family in enumerate(families)}
        self.family_of = np.array([numbers[number, knob.family] for number, _, knob in self.all], np.int64)
        self.is_constant = np.array([not knob.term for _, _, knob in self.all], np.bool_)
        places = {(scale, knob.term): place for place, (_, scale, knob) in enumerate(self.all)}
        units = self._units()
        self._steps = np.array([units[number] / knob.spread for number, _, knob in self.all])
        self._middles = np.array([round(_FINE * knob.middle) for _, _, knob in self.all], np.int64)
        offsets = [
            (place, places[scale, term], by)
            for place, (_, scale, knob) in enumerate(self.all)
            for term, by in knob.offsets
            if (scale, term) in places
        ]
        self._products, self._factors = (np.array([one[n] for one in offsets], np.int64) for n in (0, 1))
        self._slopes = np.array([one[2] for one in offsets])
        slots = [
            (place, slot)
            for (scale, term), place in places.items()
            for slot in catalogue.slots_of(scale, term)
        ]
        flags = [
            (number, flag) for number, one in enumerate(panels) for flag in catalogue.flags_of(one.scale)
        ]
        self._slots, self._flags = (np.array(pairs, np.int64).reshape(-1, 2).T for pairs in (slots, flags))

    def _units(self) -> list[float]:
        """Where the plan to start from has large weights, a small step would change nothing."""
        spreads = {
            (panel.scale, knob.term): knob.spread
            for panel in self.panels
            for knob in panel.knobs
            if knob.term
        }
        squares: dict[Scale, float] = defaultdict(float)
        for scale, term, weight in self.start.weights:
            squares[scale] += (weight * spreads.get((scale, term), 0)) ** 2
        return [max(panel.unit, sqrt(squares[panel.scale]) / 4) for panel in self.panels]

    def among(self, scales: Collection[Scale]) -> Flags:
        return np.array([one.scale in scales for one in self.panels], np.bool_)[self.panel_of]

    def _in_use(self, settings: Floats) -> Flags:
        return np.bincount(self.panel_of, settings != 0, len(self.panels)) > 0

    def _points(self, settings: Floats) -> Integers:
        """The constant makes up for what the other terms usually give."""
        points: Integers = np.rint(settings * self._steps).astype(np.int64)
        np.subtract.at(points, self._factors, np.rint(points[self._products] * self._slopes).astype(np.int64))
        usual = np.zeros(len(self.panels), np.int64)
        np.add.at(usual, self.panel_of, points * self._middles)
        points -= self.is_constant * (usual // _FINE)[self.panel_of]
        return points

    def weights(self, settings: Floats) -> Integers:
        weights = self._base.copy()
        weights[self._slots[1]] += self._points(settings)[self._slots[0]]
        weights[self._flags[1][self._in_use(settings)[self._flags[0]]]] = USED
        return weights

    def plan(self, settings: Floats) -> Plan:
        is_on = self._in_use(settings)
        points = zip(self.all, self._points(settings).tolist(), strict=True)
        return self.start.plus(
            (scale, knob.term, weight) for (number, scale, knob), weight in points if is_on[number]
        )
