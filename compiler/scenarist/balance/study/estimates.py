"""Means and paired gains with 95% intervals, for figures that mostly lie from 0 to 1."""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import fsum, hypot, sqrt

from scenarist.balance.shares import percent

_Z = 1.959964
_PADDING = _Z * _Z / 2


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    def reaching(self, low: float, high: float) -> Estimate:
        """With an interval that takes in these too."""
        return Estimate(self.value, min(self.low, low), max(self.high, high))

    def within(self, least: float, most: float) -> Estimate:
        return Estimate(self.value, max(self.low, least), min(self.high, most))

    def __str__(self) -> str:
        return f"{percent(self.value)} ({percent(self.low)} to {percent(self.high)})"


def mean(values: Iterable[float], least: float = 0, most: float = 1) -> Estimate:
    """Agresti and Coull's interval, which adds two games at each extreme.

    So it is never empty when all the games came out alike, and it narrows when many are drawn.
    """
    counts = Counter(values)
    if not counts:
        return Estimate((least + most) / 2, least, most)
    least, most = min(least, *counts), max(most, *counts)
    padded = [*counts.items(), (least, _PADDING), (most, _PADDING)]
    games = counts.total() + 2 * _PADDING
    centre = fsum(value * times for value, times in padded) / games
    reach = _Z * sqrt(fsum((value - centre) * (value - centre) * times for value, times in padded)) / games
    found = fsum(value * times for value, times in counts.items()) / counts.total()
    return Estimate(found, centre - reach, centre + reach).reaching(found, found).within(least, most)


def difference(before: Estimate, after: Estimate) -> Estimate:
    """After less before, where the games are not paired. The interval is Newcombe's."""
    value = after.value - before.value
    down = hypot(after.value - after.low, before.high - before.value)
    up = hypot(after.high - after.value, before.value - before.low)
    return Estimate(value, value - down, value + up)


def gain(before: Sequence[float], after: Sequence[float]) -> Estimate:
    """After less before, over the first games of two runs on the same seeds."""
    return mean(map(operator.sub, after, before), -1, 1)
