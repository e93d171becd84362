"""Sets of whole numbers, kept as runs. Rows count from 1, with 0 for none; yes is 1."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce

from scenarist.language.types import NUMBER, Number
from scenarist.support.diagnostics import listing

FAR = 2**70
MIRRORED = {"==": "==", "!=": "!=", "<": ">", ">": "<", "<=": ">=", ">=": "<="}
_MOST_STEPS_LISTED = 1000


@dataclass(frozen=True)
class Figures:
    # In order, with gaps between them.
    runs: tuple[tuple[int, int], ...] = ()

    def __bool__(self) -> bool:
        return bool(self.runs)

    def __and__(self, other: Figures) -> Figures:
        overlaps = ((max(a, c), min(b, d)) for a, b in self.runs for c, d in other.runs)
        return Figures(tuple((low, high) for low, high in overlaps if low <= high))

    def __invert__(self) -> Figures:
        starts = [-FAR, *(high + 1 for _, high in self.runs)]
        ends = [*(low - 1 for low, _ in self.runs), FAR]
        return Figures(tuple((low, high) for low, high in zip(starts, ends, strict=True) if low <= high))

    def __sub__(self, other: Figures) -> Figures:
        return self & ~other

    def __iter__(self) -> Iterator[int]:
        for low, high in self.runs:
            yield from range(low, high + 1)

    @property
    def size(self) -> int:
        return sum(high - low + 1 for low, high in self.runs)

    @property
    def low(self) -> int:
        return self.runs[0][0]

    @property
    def high(self) -> int:
        return self.runs[-1][1]

    def shifted(self, by: int) -> Figures:
        return Figures(tuple((_moved(low, by), _moved(high, by)) for low, high in self.runs))

    def __str__(self) -> str:
        said: list[str] = []
        for low, high in self.runs:
            if low == -FAR or high == FAR:
                said.append(f"at most {high}" if low == -FAR else f"at least {low}")
            else:
                said += [f"{low} to {high}"] if high > low + 1 else map(str, range(low, high + 1))
        return listing(said, "or")


def _moved(end: int, by: int) -> int:
    return end if abs(end) == FAR else end + by


def between(low: int, high: int) -> Figures:
    """What is worked out from an open end stays open."""
    low, high = -FAR if low < -FAR // 4 else low, FAR if high > FAR // 4 else high
    return Figures(((low, high),) if low <= high else ())


def just(figures: Iterable[int]) -> Figures:
    runs: list[tuple[int, int]] = []
    for figure in sorted(set(figures)):
        runs.append((runs.pop()[0] if runs and runs[-1][1] == figure - 1 else figure, figure))
    return Figures(tuple(runs))


ANY = between(-FAR, FAR)


def common(groups: Iterable[Figures]) -> Figures:
    return reduce(Figures.__and__, groups, ANY)


def union(groups: Iterable[Figures]) -> Figures:
    return ~common(~group for group in groups)


def of_type(kind: Number) -> Figures:
    figures = range(kind.low, kind.high + 1, kind.step)
    if kind.step > 1 and len(figures) < _MOST_STEPS_LISTED:
        return just(figures)
    return ANY if kind == NUMBER else between(kind.low, kind.high)


def compared(sign: str, figure: int) -> Figures:
    """Each x for which `x sign figure` holds."""
    exact = between(figure, figure)
    below, above = between(-FAR, figure - 1), between(figure + 1, FAR)
    return {"==": exact, "!=": ~exact, "<": below, ">=": ~below, ">": above, "<=": ~above}[sign]
