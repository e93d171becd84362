"""Keeps the features that vary, repeat no other and are not too dear, and gives each a natural unit."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from math import sqrt

import numpy as np
from numpy.typing import NDArray

from scenarist.balance.learning.candidates import Gives
from scenarist.balance.learning.features import Feature
from scenarist.balance.learning.plans import Catalogue, Integers, Scale
from scenarist.balance.learning.surveys import Sample
from scenarist.language import plans as p

_MOST_RECORDS = 3000
# Of two features that go together more closely than this, only the nearer is kept.
_SAME = 0.97
# Beside a strategy, a plan does not look through more options than this for one to take by itself.
_MOST_OPTIONS_BESIDE = 250
# The work in a game that one feature may always take, beside a strategy and without one.
_AFFORDED = {True: 2_000_000, False: 60_000_000}


@dataclass(frozen=True)
class Knob:
    """A term whose weight can be turned."""

    term: str
    # The knobs of one feature's rows have the same number here. The constant's is 0.
    family: int
    # The usual figure, and how far it usually is from that.
    middle: float
    spread: float
    # The terms whose weights make up for its going with them, and by how much.
    offsets: tuple[tuple[str, float], ...] = ()
    depth: int = 0
    # The work that it takes, as a share of the most that one may.
    cost: float = 0
    # Whether it is a condition, or a count that is mostly 0.
    is_a_switch: bool = False


@dataclass(frozen=True)
class Panel:
    """The knobs of one list of terms."""

    scale: Scale
    knobs: tuple[Knob, ...]
    # The points that make a difference here.
    unit: float
    # How many decisions of a game it has a say in.
    decisions: float
    steers: bool
    gives: Gives
    window: str | None
    # Whether it only shifts a rank or a number, or has no line to overrule. A small turn then does little.
    is_gentle: bool
    # The covariance of each knob's figure with each other's.
    together: NDArray[np.float64] = field(compare=False)

    @property
    def is_brittle(self) -> bool:
        """A small turn may change all of a set or a yes/no."""
        return self.gives in ("set", "answer")


def panels(catalogue: Catalogue, samples: Mapping[Scale, Sample], beside: bool, work: int) -> list[Panel]:
    afforded = max(work // 4, _AFFORDED[beside])
    advised = {scale.heading for scale in samples if scale.verb == "prefer" or not beside}
    screens = (
        _Screen(catalogue, scale, one, afforded, scale.heading in advised) for scale, one in samples.items()
    )
    return [panel for screen in screens for panel in screen.panels(beside)]


def _spread(column: Integers) -> float:
    """Of the middle of the figures where that tells, so that a few far ones count for little."""
    ordered, size = np.sort(column), len(column)
    middle = (int(ordered[size * 19 // 20]) - int(ordered[size // 20])) / 3
    whole = sqrt(max(0, size * int((column * column).sum()) - int(column.sum()) ** 2)) / size
    return whole and max(min(middle, whole) or whole, 0.5)


class _Screen:
    def __init__(
        self, catalogue: Catalogue, scale: Scale, sample: Sample, afforded: int, is_advised: bool
    ) -> None:
        self._scale, self._sample, self._afforded = scale, sample, afforded
        self._candidate = catalogue.candidates[scale.heading]
        self._is_unadvised = self._candidate.kind == "choice" and not is_advised
        decisions = np.concatenate(sample.decisions)
        numbers = np.cumsum(np.concatenate([[0], decisions[1:] != decisions[:-1]]))
        self._crowd = len(numbers) / (int(numbers[-1]) + 1)
        firsts, ends = (np.searchsorted(numbers, numbers, side) for side in ("left", "right"))
        # An even step could fall on the same option each time.
        kept = np.unique(np.arange(_MOST_RECORDS) * 2_654_435_761 % len(numbers))
        paired = kept[(ends - firsts)[kept] > 1]
        sizes = (ends - firsts)[paired]
        others = firsts[paired] + (paired - firsts[paired] + 1 + paired * 7919 % (sizes - 1)) % sizes
        figures, starts = np.concatenate(sample.figures), np.concatenate(sample.starts)
        # A few options; those of them that had a rival in their decision; and one such rival for each.
        self._figures = figures[np.concatenate([kept, paired, others])]
        self._parts, self._gaps = (
            (len(kept), len(kept) + len(paired)),
            np.abs(starts[paired] - starts[others]),
        )

    def panels(self, beside: bool) -> Iterator[Panel]:
        verb = self._scale.verb
        if self._candidate.gives == "set" and self._work_of(0) > self._afforded:
            return
        if verb == "prefer":
            yield from self._panel(self._scale, self._gap(), is_gentle=True)
            yield from self._panel(self._scale._replace(verb="avoid"), p.POINTS, is_gentle=False)
        elif verb == "adjust" or not beside or self._is_unadvised:
            yield from self._panel(self._scale, p.POINTS, self._candidate.gives in ("number", None))
        elif self._crowd <= _MOST_OPTIONS_BESIDE:
            yield from self._panel(self._scale, p.POINTS, is_gentle=False)

    def _gap(self) -> float:
        """How far the written strategy's ranks are usually apart."""
        gaps = np.sort(self._gaps[self._gaps > 0])
        return max(p.POINTS, int(gaps[len(gaps) * 3 // 5])) if len(gaps) else p.POINTS

    def _work(self, feature: Feature) -> int:
        sample, slot = self._sample, self._sample.place.work_slots[feature.text]
        each = p.MOST_WORK_SURVEYED if slot in sample.too_dear else sample.work[slot] / max(1, sample.timed)
        return self._work_of(each)

    def _work_of(self, each: float) -> int:
        return int((10 + each) * self._sample.options / max(1, self._sample.games))

    def _columns(self) -> Iterator[tuple[Feature, Integers]]:
        for feature in sorted(self._candidate.features, key=lambda one: one.depth):
            if (place := self._sample.place.columns.get(feature.text)) is not None:
                column = self._figures[:, place]
                if not (column == p.UNKNOWN).any() and self._work(feature) <= self._afforded:
                    yield feature, np.where(column == p.NO_FIGURE, 0, column)

    def _panel(self, scale: Scale, unit: float, is_gentle: bool) -> Iterator[Panel]:
        among_options = scale.verb == "prefer"

        def varying(column: Integers) -> Integers:
            every, paired, others = np.split(column, self._parts)
            differences: Integers = paired - others if among_options else every - every[0]
            return differences

        columns = [(one, column) for one, column in self._columns() if varying(column).any()]
        unlike = _unlike([varying(column) for _, column in columns], [bool(one.rows) for one, _ in columns])
        kept = {
            one.text: (one, column) for (one, column), is_new in zip(columns, unlike, strict=True) if is_new
        }
        knobs = [] if among_options else [Knob("", 0, 0, 1)]
        seen = [varying(np.zeros(len(self._figures), np.int64))] * len(knobs)
        for family, (feature, column) in enumerate(kept.values(), 1):
            if feature.rows:
                rows, counts = np.unique(column[column > 0], return_counts=True)
                for row, many in zip(rows.tolist(), counts.tolist(), strict=True):
                    middle = 0 if among_options else many / len(column)
                    term = feature.term(feature.rows[row - 1])
                    knobs.append(Knob(term, family, middle, 1, depth=feature.depth, is_a_switch=True))
                    seen.append(varying((column == row).astype(np.int64)))
                continue
            plain = varying(column)
            middle, offsets = 0 if among_options else int(column.sum()) / len(column), []
            is_a_switch = bool(
                column.min() == 0 and (column.max() == 1 or 2 * (column == 0).sum() > len(column))
            )
            for factor, figures in (kept[text] for text in feature.factors if text in kept):
                offsets.append((factor.term(), slope := _slope(column, figures)))
                column = column - np.rint(slope * figures).astype(np.int64)
            if spread := _spread(varying(column)):
                seen.append(plain)
                knobs.append(
                    Knob(
                        feature.term(),
                        family,
                        middle,
                        spread,
                        (*offsets,),
                        feature.depth,
                        self._work(feature) / self._afforded,
                        is_a_switch,
                    )
                )
        if knobs:
            decisions = self._sample.options / self._crowd / max(1, self._sample.games)
            one = self._candidate
            yield Panel(
                scale,
                tuple(knobs),
                unit,
                decisions,
                one.steers,
                one.gives,
                one.window,
                is_gentle,
                _covariance(seen),
            )


def _slope(column: Integers, on: Integers) -> float:
    size, total = len(on), int(on.sum())
    variance = size * int((on * on).sum()) - total**2
    return (size * int((column * on).sum()) - total * int(column.sum())) / variance if variance else 0


def _covariance(columns: list[Integers]) -> NDArray[np.float64]:
    """Sums of small whole numbers are exact, so it is the same on any machine."""
    table = np.array(columns, np.float64)
    sums, size = table.sum(axis=1), table.shape[1]
    together: NDArray[np.float64] = (size * (table @ table.T) - np.outer(sums, sums)) / size**2
    return together


def _unlike(columns: list[Integers], are_rows: list[bool]) -> list[bool]:
    """Whether each says something that no earlier one does."""
    if not columns:
        return []
    together = _covariance(columns)
    scatter = np.sqrt(np.diag(together))
    is_close = np.abs(together) > _SAME * np.outer(scatter, scatter)
    kept: list[int] = []
    for place, is_row in enumerate(are_rows):
        twins = (other for other in kept if is_close[place, other] and are_rows[other] == is_row)
        if not any(not is_row or (columns[other] == columns[place]).all() for other in twins):
            kept.append(place)
    return [place in kept for place in range(len(columns))]
