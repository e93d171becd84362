"""The games of one lesson: whom they are played against, what they cost, and what each was worth."""

from __future__ import annotations

from collections.abc import Mapping
from random import Random
from typing import NamedTuple

import numpy as np

from scenarist.balance.learning.arena import Player, Progress
from scenarist.balance.learning.bouts import Bout
from scenarist.balance.learning.costs import Meter
from scenarist.balance.learning.margins import Margins
from scenarist.balance.learning.partners import Kind, Partners
from scenarist.balance.learning.plans import Integers, Plan, Scale
from scenarist.balance.learning.rewards import WIN, Ledger
from scenarist.balance.learning.school import Lesson, Opponents, School
from scenarist.bots.seats import RANDOM, Bot
from scenarist.language.plans import PROPOSED
from scenarist.support.diagnostics import Diagnostic

# Each bout costs the host some time, so quick games are played several to a bout.
_MOST_BOUTS = 30_000
_MOST_HINDERED = 200
# How much the margin counts beside the win.
_MARGIN = 2
# What games cost changes with the plans, so it is counted again after so many rounds of bouts.
_RECOUNTING = 6


class Budget(NamedTuple):
    """Training stops at whichever comes first. Instructions count only with a meter."""

    games: int
    instructions: int = 0
    meter: Meter | None = None


def _is_of_the_rules(fault: Diagnostic) -> bool:
    """A trial may ask for more work than a decision is allowed. It has lost, and the game is not to blame."""
    places = [fault.place, *(place for _, place in fault.related)]
    return not any(place.file.endswith(PROPOSED) for place in places)


class Sparring:
    """It plays the seed's games from the first."""

    def __init__(self, school: School, lesson: Lesson, budget: Budget, on_progress: Progress) -> None:
        self._school, self._arena, self._lesson = school, school.arena, lesson
        self._budget, self._on_progress, self._aim = budget, on_progress, lesson.aim or school.aim
        self.dice, self.games, self._rounds, self._stake = Random(lesson.seed), 0, 0, 0
        self.games_a_bout = max(1, self._games_in(1) // _MOST_BOUTS)
        self._margins = {seat: Margins() for seat in lesson.seats}
        self._bouts: list[Bout] = []
        self._tables: list[dict[str, Bot]] = []
        # For each entry in which the seats play each other: its first bout, who is tried, and whom it meets.
        self._partners, self._meetings = Partners(), list[tuple[int, str, Kind]]()
        # The first of each fault that the rules have met.
        self.faults: dict[object, Diagnostic] = {}

    @property
    def progress(self) -> float:
        games, instructions, meter = self._budget
        return max(self.games / max(1, games), meter.spent / instructions if meter else 0)

    def _games_in(self, share: float) -> int:
        games, instructions, meter = self._budget
        return int(share * min(games, instructions // meter.a_game if meter else games))

    def bouts_in(self, share: float) -> int:
        """Of the budget, at what the latest games have cost."""
        return self._games_in(share) // self.games_a_bout

    def seat(self, present: dict[str, Bot]) -> None:
        """These are the learners' plans as they now stand."""
        self._tables = [*self._tables * (self._lesson.opponents is None), present]

    def _opponents(self, opponents: Opponents) -> Mapping[str, Player]:
        (table,) = self.dice.choices([table for table, _ in opponents], [share for _, share in opponents])
        return {**table, **self._tables[-1]} if self._lesson.together else table

    def _partners_of(self, kind: Kind) -> Mapping[str, Player]:
        tables: dict[Kind, Mapping[str, Player]] = {
            "random": dict.fromkeys(self._arena.game.seats, RANDOM),
            "usual": {},
            "earlier": self._tables[int(self.dice.random() * len(self._tables))],
            "present": self._tables[-1],
        }
        return tables[kind]

    def enter(self, seat: str, rivals: list[Bot]) -> None:
        """Each gets a bout in this seat: the same games, against the same others."""
        if self._lesson.opponents is None:
            kind = self._partners.draw(self.dice)
            self._meetings.append((len(self._bouts), seat, kind))
            others = self._partners_of(kind)
        else:
            others = self._opponents(self._lesson.opponents)
        games = self.games_a_bout
        first = self.games + len(self._bouts) * games
        self._bouts += (
            self._school.bout({**others, seat: bot}, self._lesson.seed, first, games) for bot in rivals
        )

    def play(self) -> Ledger:
        """All the bouts that have been entered."""
        bouts, self._bouts, meter = self._bouts, [], self._budget.meter
        # Quick games are played many at a time, and have games enough to do without.
        measured = [bout._replace(measured=self.games_a_bout == 1) for bout in bouts]
        ledger = Ledger(self._arena, *self._arena.outcomes(measured, self._on_progress))
        self.games += sum(bout.games for bout in bouts)
        if meter and self._rounds % _RECOUNTING == 0:
            meter.count(bouts)
        if meter:
            meter.add(ledger)
        self._rounds += 1
        for fault in filter(_is_of_the_rules, ledger.faults):
            self.faults.setdefault((fault.code, fault.place), fault)
        wins = {seat: self._wins(ledger, seat) for seat in self._margins}
        for seat, margins in self._margins.items():
            margins.add(ledger.figures[ledger.finished], wins[seat][ledger.finished])
            self._school.allow_for(ledger.decisions[wins[seat] == WIN])
        meetings, self._meetings = self._meetings, []
        for number, seat, kind in meetings:
            self._partners.met(kind, wins[seat].reshape(len(bouts), -1)[number].tolist())
        return ledger

    def _wins(self, ledger: Ledger, seat: str) -> Integers:
        """Seats that play each other would settle for a draw if it got its whole share."""
        wins = ledger.wins(seat)
        return np.where(ledger.drawn, wins // 4, wins) if self._lesson.opponents is None else wins

    def recount(self) -> None:
        """The next games may cost far more or less than the last."""
        self._rounds = 0

    def play_with_handicaps(self) -> None:
        """A seat that never wins must first see what winning looks like."""
        arena, dice = self._arena, self.dice
        actions = [one.heading for one in arena.catalogue.candidates.values() if one.kind == "action"]
        for number in range(min(_MOST_HINDERED, self._games_in(1 / 30)) * (self._aim == "wins")):
            hindered = arena.game.seats[number % len(arena.game.seats)]
            avoided = tuple((Scale("avoid", heading), "", 1) for heading in actions if dice.random() < 0.2)
            player = Plan(weights=avoided) if avoided and number % 5 else RANDOM
            self._bouts.append(
                self._school.bout({hindered: player}, self._lesson.seed, self.games + number, 1)
            )
        if self._bouts:
            self.play()

    def rewards(self, ledger: Ledger, seat: str, with_margin: bool = True) -> Integers:
        """For each bout."""
        if self._aim == "scores":
            scores = ledger.scores(seat)
            self._stake = self._stake or max(1, int(np.abs(scores).sum()) // len(scores))
            rewards = np.clip(scores * WIN // self._stake, -100 * WIN, 100 * WIN)
        else:
            rewards = self._wins(ledger, seat) + with_margin * _MARGIN * self._margins[seat].of(
                ledger.figures
            )
        rewards = np.where(ledger.finished, rewards, rewards[ledger.finished].min(initial=0))
        sums: Integers = rewards.reshape(-1, self.games_a_bout).sum(axis=1)
        return sums
