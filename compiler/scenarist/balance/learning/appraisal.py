"""Measures learned plans on fresh seeds: what they gain, and what each of their habits is worth."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass, field
from math import inf, sqrt
from random import Random
from typing import NamedTuple

import numpy as np

from scenarist.balance.learning.arena import Player, Progress
from scenarist.balance.learning.plans import Integers, Plan, Scale
from scenarist.balance.learning.rewards import WIN, Ledger
from scenarist.balance.learning.school import Aim, School
from scenarist.balance.learning.telling import Habit
from scenarist.balance.shares import wilson
from scenarist.support.diagnostics import Diagnostic

MOST_HABITS = 5
_Z = 1.96
# In sifting, each habit is left out of this share of the bouts, and stays if it helps by so many errors.
_LEFT_OUT, _HELPS = 0.2, 0.7
_MOST_BOUTS = 1500
_MOST_SHIFTS, _CLEAR = 5, 6


class Figure(NamedTuple):
    """A share or a mean score, or a change in one, with its 95% interval."""

    value: float
    low: float
    high: float


class Shift(NamedTuple):
    """How many times a game an option is taken, without the plan and with it."""

    choice: str
    row: str
    before: float
    after: float


@dataclass
class Appraisal:
    """Of some seats that share their habits. Each sits in turn, among the usual bots."""

    plans: dict[str, Plan]
    habits: list[Habit]
    # What is lost without each habit, where that was measured.
    worths: dict[Habit, Figure] = field(default_factory=dict)
    before: dict[str, Figure] = field(default_factory=dict)
    after: dict[str, Figure] = field(default_factory=dict)
    gains: dict[str, Figure] = field(default_factory=dict)
    shifts: dict[str, list[Shift]] = field(default_factory=dict)
    # The share of games that were drawn, without the seat's plan and with it.
    draws: dict[str, tuple[float, float]] = field(default_factory=dict)
    unfinished: int = 0
    faults: list[Diagnostic] = field(default_factory=list)

    @property
    def scales(self) -> set[Scale]:
        return {scale for plan in self.plans.values() for scale in plan.scales}


def _scales_of(habits: Iterable[Habit]) -> set[Scale]:
    return {scale for habit in habits for scale in habit.scales}


def _shifts(seat: str, usual: Ledger, planned: Ledger, games: int) -> list[Shift]:
    """Those that are too large for chance, the clearest first."""
    clarity = {
        take: abs(planned.taken[take] - usual.taken[take]) / sqrt(planned.taken[take] + usual.taken[take])
        for take in sorted(planned.taken + usual.taken)
        if take[0] == seat
    }
    clear = sorted((take for take in clarity if clarity[take] > _CLEAR), key=lambda take: -clarity[take])
    shifts = (Shift(*take[1:], usual.taken[take] / games, planned.taken[take] / games) for take in clear)
    return [shift for shift in shifts if abs(shift.after - shift.before) >= 0.1][:_MOST_SHIFTS]


def _error(figures: Integers) -> float:
    size, total = len(figures), int(figures.sum())
    squares = sum(one * one for one in figures.tolist())
    return sqrt((size * squares - total * total) / max(1, size - 1)) / size


class Appraiser:
    """It plays the seed's games from the one numbered `first`, and each step has games of its own."""

    def __init__(self, school: School, aim: Aim, seed: int, first: int, on_progress: Progress) -> None:
        self._school, self._aim, self._seed, self._on_progress = school, aim, seed, on_progress
        self._first, self._dice, self.games = first, Random(seed), 0

    def _play(self, players: Mapping[str, Player], games: int, counted: bool = False) -> Ledger:
        bout = self._school.bout(players, self._seed, self._first, games)
        bout = bout._replace(counted=counted, most_decisions=self._school.most_decisions_in_measuring)
        (outcome,) = self._school.arena.spread([bout], self._on_progress)
        self.games += games
        return Ledger(self._school.arena, outcome)

    def _takings(self, ledger: Ledger, seat: str) -> Integers:
        return ledger.wins(seat) if self._aim == "wins" else ledger.scores(seat)

    def _mean(self, takings: Integers, seats: int = 1) -> Figure:
        unit = seats * (WIN if self._aim == "wins" else 1)
        mean = int(takings.sum()) / len(takings) / unit
        # A few games that all went one way do not show that all would.
        reach = max(_Z * _error(takings) / unit, 3 / len(takings) * (self._aim == "wins"))
        most = 1 if self._aim == "wins" else inf
        return Figure(mean, max(-most, mean - reach), min(most, mean + reach))

    def _with(self, found: Appraisal, kept: set[Scale], others: Mapping[str, Player], games: int) -> Integers:
        takings = np.zeros(games, np.int64)
        for seat, plan in found.plans.items():
            takings += self._takings(self._play({**others, seat: plan.only(kept)}, games), seat)
        return takings

    def sift(self, found: Appraisal, others: Mapping[str, Player], games: int) -> list[Habit]:
        """Leaves out a few habits at random, to try all at once. Gives those that help, the best first."""
        arena, seats, habits = self._school.arena, [*found.plans], found.habits
        many = min(games, _MOST_BOUTS) // len(seats)
        if many < 10 or len(habits) < 2:
            return habits
        each, whole = games // many // len(seats), found.scales
        kept = np.array([[self._dice.random() > _LEFT_OUT for _ in habits] for _ in range(many)])
        takings = np.zeros(many, np.int64)
        for seat, plan in found.plans.items():
            left_out = (
                _scales_of(one for one, stays in zip(habits, row, strict=True) if not stays) for row in kept
            )
            bouts = [
                self._school.bout(
                    {**others, seat: plan.only(whole - out)}, self._seed, self._first + n * each, each
                )
                for n, out in enumerate(left_out)
            ]
            ledger = Ledger(arena, *arena.outcomes(bouts, self._on_progress))
            takings += self._takings(ledger, seat).reshape(many, each).sum(axis=1)
            self.games += many * each
        self._first += many * each
        # Each bout's surplus counts for a habit that it had, and four times against one that it lacked.
        surplus = takings - int(takings.sum()) // many
        helps = {habit: np.where(kept[:, n], surplus, -4 * surplus) for n, habit in enumerate(habits)}
        errors = {habit: int(own.sum()) / many / (_error(own) or 1) for habit, own in helps.items()}
        found.habits = sorted(habits, key=lambda habit: -errors[habit])
        return [habit for habit in found.habits if errors[habit] > _HELPS]

    def weigh(self, found: Appraisal, useful: list[Habit], others: Mapping[str, Player], games: int) -> None:
        """Drops all but the useful habits, if that loses nothing. Then switches off one at a time."""
        each = games // (min(len(found.habits), MOST_HABITS) + 2) // len(found.plans)
        if each < 2 or not found.habits:
            return
        full = self._with(found, found.scales, others, each)
        if len(useful) < len(found.habits):
            lean = self._with(found, kept := _scales_of(useful), others, each)
            if int((lean - full).sum()) / each >= -_error(lean - full) / 2:
                found.plans = {seat: plan.only(kept) for seat, plan in found.plans.items()}
                found.habits, full = useful, lean
        for habit in found.habits[:MOST_HABITS]:
            lost = full - self._with(found, found.scales - set(habit.scales), others, each)
            found.worths[habit] = self._mean(lost, len(found.plans))
        self._first += each

    def measure(self, appraisals: Sequence[Appraisal], games: int) -> None:
        """Each seat alone has its plan. All are set against the same games of the usual bots."""
        if (each := games // (1 + sum(len(found.plans) for found in appraisals))) < 2:
            return
        usual = self._play({}, each, counted=True)
        for found, seat in ((one, own) for one in appraisals for own in one.plans):
            planned = self._play({seat: found.plans[seat]}, each, counted=True)
            before, after = self._takings(usual, seat), self._takings(planned, seat)
            found.before[seat], found.after[seat] = self._level(before), self._level(after)
            found.gains[seat], found.shifts[seat] = (
                self._mean(after - before),
                _shifts(seat, usual, planned, each),
            )
            found.draws[seat] = int(usual.drawn.sum()) / each, int(planned.drawn.sum()) / each
            found.unfinished += int((~planned.finished & ~planned.faulted).sum())
            found.faults += [*usual.faults, *planned.faults]
        self._first += each

    def _level(self, takings: Integers) -> Figure:
        if self._aim == "scores":
            return self._mean(takings)
        return Figure(*astuple(wilson(int(takings.sum()) / WIN, len(takings))))


def distinct(faults: Sequence[Diagnostic]) -> list[Diagnostic]:
    return list({(fault.code, fault.place): fault for fault in reversed(faults)}.values())
