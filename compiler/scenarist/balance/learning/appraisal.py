"""Measures learned plans on fresh seeds: what they gain, and what each of their habits is worth."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass, field
from math import sqrt
from typing import NamedTuple

import numpy as np

from scenarist.balance.learning.arena import Player, Progress
from scenarist.balance.learning.plans import Integers, Plan, Scale
from scenarist.balance.learning.rewards import WIN, Ledger
from scenarist.balance.learning.telling import Habit
from scenarist.balance.learning.training import Aim, School
from scenarist.balance.shares import wilson
from scenarist.support.diagnostics import Diagnostic

MOST_HABITS = 6
_Z = 1.96


class Figure(NamedTuple):
    """A share or a mean score, or a change in one, with its 95% interval."""

    value: float
    low: float
    high: float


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
    unfinished: int = 0
    faults: list[Diagnostic] = field(default_factory=list)


def _mean(figures: Integers, unit: int) -> Figure:
    size = len(figures)
    mean = int(figures.sum()) / size
    variance = max(0, sum(one * one for one in figures.tolist()) / size - mean * mean)
    # A few games that all went one way do not show that all would.
    reach = _Z * sqrt(variance / max(1, size - 1)) + (unit / size if unit >= WIN else 0)
    return Figure(mean / unit, (mean - reach) / unit, (mean + reach) / unit)


class Appraiser:
    def __init__(self, school: School, aim: Aim, seed: int, first: int, on_progress: Progress) -> None:
        """Its games are those of the seed from the one numbered `first`."""
        self._school, self._aim, self._seed, self._on_progress = school, aim, seed, on_progress
        self._first, self._unit, self.games = first, WIN if aim == "wins" else 1, 0

    def _play(self, seat: str, player: Player, others: Mapping[str, Player], games: int) -> Ledger:
        bout = self._school.bout({**others, seat: player}, self._seed, self._first, games)
        (outcome,) = self._school.arena.spread([bout], self._on_progress)
        self.games += games
        return Ledger(self._school.arena, outcome)

    def _takings(self, ledger: Ledger, seat: str) -> Integers:
        return ledger.wins(seat) if self._aim == "wins" else ledger.scores(seat)

    def _with(
        self, plans: Mapping[str, Plan], kept: Iterable[Scale], others: Mapping[str, Player], games: int
    ) -> Integers:
        scales = set(kept)
        takings = np.zeros(games, np.int64)
        for seat, plan in plans.items():
            takings += self._takings(self._play(seat, plan.only(scales), others, games), seat)
        return takings

    def weigh(self, found: Appraisal, among_themselves: bool, games: int) -> None:
        """Switches off a habit at a time. The harmful and the slight ones go, if that loses nothing."""
        plans, told = found.plans, found.habits[:MOST_HABITS]
        each, others = games // (len(told) + 2) // len(plans), dict(plans) if among_themselves else {}
        if each < 2 or not told:
            return
        whole = {scale for plan in plans.values() for scale in plan.scales}
        full = self._with(plans, whole, others, each)
        for habit in told:
            lost = full - self._with(plans, whole - set(habit.scales), others, each)
            found.worths[habit] = _mean(lost, self._unit * len(plans))
        useful = [habit for habit in told if found.worths[habit].value > 0]
        kept = {scale for habit in useful for scale in habit.scales}
        if kept != whole and int(self._with(plans, kept, others, each).sum()) >= int(full.sum()):
            found.plans, found.habits = {seat: plan.only(kept) for seat, plan in plans.items()}, useful
        self._first += each

    def measure(self, found: Appraisal, games: int) -> None:
        usual, each = self._school.arena.usual, games // 2 // len(found.plans)
        for seat, plan in found.plans.items() if each >= 2 else ():
            ledgers = [self._play(seat, player, {}, each) for player in (usual, plan)]
            before, after = (self._takings(ledger, seat) for ledger in ledgers)
            found.before[seat], found.after[seat] = self._level(before), self._level(after)
            found.gains[seat] = _mean(after - before, self._unit)
            found.unfinished += int((~ledgers[1].finished & ~ledgers[1].faulted).sum())
            found.faults += [fault for ledger in ledgers for fault in ledger.faults]
        self._first += each

    def _level(self, takings: Integers) -> Figure:
        if self._aim == "scores":
            return _mean(takings, 1)
        return Figure(*astuple(wilson(int(takings.sum()) / WIN, len(takings))))


def distinct(faults: Sequence[Diagnostic]) -> list[Diagnostic]:
    return list({(fault.code, fault.place): fault for fault in reversed(faults)}.values())
