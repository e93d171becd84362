"""Each side's mean score over the finished games, with its 95% interval."""

from functools import lru_cache
from math import atan, cos, pi, sin, sqrt

from scenarist.balance.data import ScoreData
from scenarist.balance.simulation import Summary
from scenarist.runtime.compiled.counters import TallyLayout
from scenarist.runtime.compiled.game import Game

# With more games than this, Student's t changes by less than a thousandth.
_MOST_DEGREES = 2000


def mean_scores(game: Game, summary: Summary) -> dict[str, ScoreData]:
    shape, games, found = TallyLayout.of(game), sum(summary.endings.values()), {}
    for number, side in enumerate(game.sides[: shape.scores] if games else ()):
        total, low_bits, high_bits = summary.totals[shape.score(number) :][:3]
        score = found[side] = ScoreData(mean=total / games, low=None, high=None)
        if games > 1:
            # In whole numbers, so that large scores with a small spread lose nothing.
            spread = max(0, games * ((high_bits << 32) + low_bits) - total**2)
            margin = student(games - 1) * sqrt(spread / (games - 1)) / games
            score["low"], score["high"] = score["mean"] - margin, score["mean"] + margin
    return found


@lru_cache
def student(degrees: int) -> float:
    """The t within which 95% of Student's distribution lies."""
    low, high = 1.9, 13.0
    while high - low > 1e-6:
        middle = (low + high) / 2
        low, high = (middle, high) if _within(middle, min(degrees, _MOST_DEGREES)) < 0.95 else (low, middle)
    return high


def _within(t: float, degrees: int) -> float:
    """For whole degrees of freedom, the chance is a finite series in a cosine."""
    angle, is_odd = atan(t / sqrt(degrees)), degrees % 2
    series, term = 0.0, cos(angle) if is_odd else 1.0
    for power in range(is_odd, degrees - 1, 2):
        series += term
        term *= cos(angle) ** 2 * (power + 1) / (power + 2)
    return 2 / pi * (angle + sin(angle) * series) if is_odd else sin(angle) * series
