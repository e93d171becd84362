"""Works out where the marks of a chart go. The page's template draws them."""

from dataclasses import dataclass
from math import ceil, floor, log10

WIDTH, HEIGHT = 480, 250
LEFT, RIGHT, TOP, BOTTOM = 52, 464, 12, 205


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    start: float
    end: float
    ticks: list[tuple[float, str]]

    def __call__(self, value: float) -> float:
        return round(self.start + (value - self.low) / (self.high - self.low) * (self.end - self.start), 1)


def _step(extent: float, ticks: int) -> float:
    """1, 2 or 5 times a power of ten."""
    power = 10.0 ** floor(log10(extent / ticks))
    return next(power * times for times in (1, 2, 5, 10) if power * times * ticks >= extent)


def _label(value: float) -> str:
    for size, letter in ((1e9, "bn"), (1e6, "m"), (1e3, "k")):
        if abs(value) >= max(size, 10_000):
            return f"{value / size:g}{letter}"
    return f"{round(value, 6):,g}"


def upward(values: list[float], unit: str = "") -> Scale:
    """It takes in 0, and ends on round figures."""
    low, high = min([0, *values]), max([0, *values])
    step = _step(high - low or 1, 5)
    first = floor(low / step)
    marks = [step * n for n in range(first, max(ceil(high / step), first + 1) + 1)]
    return Scale(marks[0], marks[-1], BOTTOM, TOP, [(mark, _label(mark) + unit) for mark in marks])


def across(first: int, last: int) -> Scale:
    """Whole numbers, with half a step of room at each end."""
    step = max(1, round(_step(max(last - first, 1), 9)))
    marks = range(ceil(first / step) * step, last + 1, step)
    return Scale(first - 0.5, last + 0.5, LEFT, RIGHT, [(mark, _label(mark)) for mark in marks])
