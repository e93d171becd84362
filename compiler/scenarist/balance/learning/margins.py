"""Tells a near miss from a rout: a straight-line fit of winning to the figures with which games end."""

import numpy as np

from scenarist.balance.learning.plans import Integers
from scenarist.balance.learning.rewards import WIN

_LARGEST = 10_000
# It keeps figures that go together from getting large weights of opposite signs, which a plan would exploit.
_RIDGE = 1.5
_SWEEPS = 30


class Margins:
    """Sums are whole numbers, and the rest goes a figure at a time, so any machine gets the same fit."""

    def __init__(self) -> None:
        self._moments: Integers | None = None

    def add(self, figures: Integers, wins: Integers) -> None:
        rows = np.column_stack([np.ones(len(wins), np.int64), wins, figures.clip(-_LARGEST, _LARGEST)])
        self._moments = rows.T @ rows + (0 if self._moments is None else self._moments)

    def _weights(self) -> list[float]:
        assert self._moments is not None
        moments = self._moments.astype(np.float64)
        scatter = (moments[0, 0] * moments - np.outer(moments[0], moments[0]))[1:, 1:]
        varying = [place for place in range(1, len(scatter)) if scatter[place, place] > 0]
        weights, left = [0.0] * len(scatter), scatter[0].copy()
        for place in varying * _SWEEPS:
            own = float(scatter[place, place])
            step = (float(left[place]) - _RIDGE * own * weights[place]) / (own * (1 + _RIDGE))
            weights[place] += step
            left -= step * scatter[place]
        return weights[1:]

    def of(self, figures: Integers) -> Integers:
        """In the units of a win, and only as they differ from each other."""
        weights = np.rint(np.array(self._weights()) * 1024).astype(np.int64)
        margins = figures.clip(-_LARGEST, _LARGEST) @ weights // 1024
        bounded: Integers = (margins - np.sort(margins)[len(margins) // 2]).clip(-WIN, WIN)
        return bounded
