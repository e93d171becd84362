"""How far a figure moves between two runs on the same seeds, and how sure that is."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from math import copysign, erfc, fsum, hypot, sqrt
from statistics import NormalDist

from scenarist.balance.scores import student

_Z = NormalDist().inv_cdf(0.975)
# Some games' sum of a figure, and how many values went into it.
Total = tuple[int, int]


@dataclass(frozen=True)
class Difference:
    before: float
    after: float
    # A 95% interval for after less before.
    low: float
    high: float
    # How often luck alone would give a difference as large.
    chance: float

    @property
    def difference(self) -> float:
        return self.after - self.before


def of_shares(games: int, both: int, lost: int, gained: int) -> Difference:
    """Of these pairs, something came about in both games, only before, or only after.

    Tango's score interval holds even when few pairs differ, or none. Its test is McNemar's.
    """
    before, after = (both + lost) / games, (both + gained) / games
    low, high = -_upper_bound(games, gained, lost), _upper_bound(games, lost, gained)
    return Difference(before, after, low, high, _chance(gained - lost, gained + lost))


def _upper_bound(games: int, lost: int, gained: int) -> float:
    inside, outside = (gained - lost) / games, 1.0
    for _ in range(50):
        shift = (inside + outside) / 2
        # The likeliest chance of a loss, if the true difference were `shift`, is the root of a quadratic.
        slope = (2 * games - gained + lost) * shift - gained - lost
        losing = (sqrt(max(0.0, slope**2 + 8 * games * lost * shift * (1 - shift))) - slope) / (4 * games)
        variance = games * (2 * losing + shift * (1 - shift))
        fits = (gained - lost - games * shift) ** 2 <= _Z**2 * variance
        inside, outside = (shift, outside) if fits else (inside, shift)
    return inside


def of_means(before: Sequence[Total], after: Sequence[Total]) -> Difference | None:
    """The runs are cut into blocks at the same seeds. It takes two blocks with values in each."""
    if min(sum(count > 0 for _, count in run) for run in (before, after)) < 2:
        return None
    (old, old_errors), (new, new_errors) = _mean_and_errors(before), _mean_and_errors(after)
    errors, blocks = [b - a for a, b in zip(old_errors, new_errors, strict=True)], len(before)
    squares, t = fsum(error**2 for error in errors), student(blocks - 1)
    reach = t * sqrt(squares * blocks / (blocks - 1))
    # Where a few pairs make up the difference, a run is likely to have too few of them. So the interval is
    # stretched towards the long tail, as Wilson's is for a rare event.
    skew = t**2 * fsum(error**3 for error in errors) / (2 * squares) if squares else 0.0
    stretched = copysign(abs(skew) + hypot(reach, skew), skew)
    # Even if no pair differed, about four might have, by as much as two games do.
    values = min(sum(count for _, count in run) for run in (before, after))
    reach = max(reach, _Z**2 * hypot(*old_errors, *new_errors) / sqrt(values))
    shift = new - old
    low, high = shift + min(-reach, stretched), shift + max(reach, stretched)
    return Difference(old, new, low, high, _chance(shift, squares + shift**2 / blocks))


def _mean_and_errors(run: Sequence[Total]) -> tuple[float, list[float]]:
    """A mean that is a ratio of two sums, and how far each block pulls it."""
    total, values = map(sum, zip(*run, strict=True))
    return total / values, [(part * values - total * count) / values**2 for part, count in run]


def _chance(shift: float, variance: float) -> float:
    return erfc(abs(shift) / sqrt(2 * variance)) if variance else 1.0
