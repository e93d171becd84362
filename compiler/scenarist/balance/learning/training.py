"""Has seats learn, against given players or against each other."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from random import Random
from typing import Literal, NamedTuple

import numpy as np

from scenarist.balance.learning import evolution
from scenarist.balance.learning.arena import Arena, Player, Progress
from scenarist.balance.learning.bouts import Bout
from scenarist.balance.learning.costs import GAMES_COUNTED, Meter
from scenarist.balance.learning.evolution import Evolution
from scenarist.balance.learning.knobs import Floats, Knobs
from scenarist.balance.learning.margins import Margins
from scenarist.balance.learning.plans import Integers, Plan, Scale
from scenarist.balance.learning.rewards import WIN, Ledger
from scenarist.balance.learning.screening import Panel, panels
from scenarist.balance.learning.surveys import Surveys
from scenarist.bots.seats import RANDOM, Bot
from scenarist.support.diagnostics import Diagnostic

Aim = Literal["wins", "scores"]
# Tables of players, each with how often it is met. A seat that one leaves out has the usual bot.
Opponents = Sequence[tuple[Mapping[str, Player], float]]
_MOST_GENERATIONS, _LEAST_TRIALS, _MOST_TRIALS = 150, 20, 100
_MOST_HINDERED, _FEW_RECORDS = 200, 60
# In playing each other, the others are at times random bots, the usual ones, or their own earlier selves.
_OTHERS = {"random": 0.08, "usual": 0.17, "earlier": 0.3, "present": 0.45}
# A seat departs from the plan that all share only on this much more evidence.
_DOUBT_OF_A_DIFFERENCE = 1.0
# How much the margin counts beside the win.
_MARGIN = 2
# Plans grow dearer as they grow, so their cost is counted again after so many generations.
_RECOUNTING = 8


@dataclass(frozen=True)
class Lesson:
    seats: tuple[str, ...]
    games: int
    seed: int
    # None has the seats play each other.
    opponents: Opponents | None = (({}, 1.0),)
    # What each seat adds to. Otherwise it starts from the written strategy, or if not `beside` it, afresh.
    starts: Mapping[str, Plan] = field(default_factory=dict)
    beside: bool = True
    # Whether the other seats that learn sit in each game too, as partners do.
    together: bool = False
    # By default, scores where those are the point of the game.
    aim: Aim | None = None


class Budget(NamedTuple):
    """Training stops at whichever comes first. Instructions count once they are metered."""

    games: int
    instructions: int = 0


class School:
    """Screens a game's features once, for any number of lessons."""

    def __init__(self, arena: Arena) -> None:
        self.arena, self.surveys, self.panels = arena, Surveys(arena), cache(self._panels)
        self.aim: Aim = "scores" if self.surveys.first_look.is_for_stakes else "wins"

    def _panels(self, seats: tuple[str, ...], beside: bool) -> list[Panel]:
        own, everyone = (self.surveys.samples(among, beside) for among in (seats, self.arena.game.seats))
        # What these seats seldom come to as they play now, they may once they have learned.
        offered = {scale.heading for scale in own}
        samples = {
            scale: one
            for scale, one in everyone.items()
            if scale.heading in offered or scale.verb == "adjust"
        }
        samples |= {scale: one for scale, one in own.items() if one.size >= _FEW_RECORDS}
        return panels(self.arena.catalogue, samples, beside, self.surveys.work)

    def bout(self, players: Mapping[str, Player], seed: int, first: int, games: int) -> Bout:
        bout = self.arena.bout(players, seed, first, games)
        return bout._replace(most_decisions=self.surveys.most_decisions, remembers=self.surveys.remembers)

    def learn(self, lesson: Lesson, on_progress: Progress = None) -> dict[str, Plan]:
        training = Training(self, lesson)
        for _ in training.generations(on_progress):
            pass
        return training.plans()


class Training:
    """Its plans can be read after any generation. It plays the seed's games from the first."""

    def __init__(self, school: School, lesson: Lesson) -> None:
        self._school, self._arena, self._lesson = school, school.arena, lesson
        self._dice, self._aim, self.games = Random(lesson.seed), lesson.aim or school.aim, 0
        catalogue = self._arena.catalogue
        # Any side gains from the same first steps. A written strategy has taken those.
        are_alike = catalogue.is_symmetric or not (lesson.beside and catalogue.has_strategy)
        self._shares = lesson.opponents is None and len(lesson.seats) > 1 and are_alike
        self._evolutions = {seat: self._evolution(seat) for seat in lesson.seats}
        self._shared = self._evolution(lesson.seats[0]) if self._shares else None
        self._margins = {seat: Margins() for seat in lesson.seats}
        self._earlier: list[dict[str, Bot]] = []
        self._stake, self._games_a_bout = 0, 1
        self.meter: Meter | None = None
        self._rounds, self._budget = 0, Budget(lesson.games)
        # The first of each fault that the rules have met.
        self.faults: dict[object, Diagnostic] = {}

    def _evolution(self, seat: str) -> Evolution:
        lesson, catalogue = self._lesson, self._arena.catalogue
        start = lesson.starts.get(seat, Plan(lesson.beside and catalogue.has_strategy))
        beside, surveyed = (
            start.beside and catalogue.has_strategy,
            lesson.seats if self._shares else (seat,),
        )
        knobs = Knobs(catalogue, self._school.panels(surveyed, beside), start)
        return Evolution(knobs, evolution.BESIDE if beside else evolution.ALONE)

    def panels(self, seat: str) -> Sequence[Panel]:
        return self._evolutions[seat].knobs.panels

    def _settings(self, seat: str) -> Floats:
        own = self._evolutions[seat]
        if self._shared is None:
            return own.settings()
        return self._shared.settings() + own.settings(_DOUBT_OF_A_DIFFERENCE) / 2

    def plans(self) -> dict[str, Plan]:
        return {seat: one.plan(self._settings(seat)) for seat, one in self._evolutions.items()}

    def shared_plan(self) -> Plan | None:
        return self._shared.plan(self._shared.settings()) if self._shared else None

    def instructions_a_game(self) -> int:
        """Of games like those to come, in which the plans have grown. From now on `meter` counts them all."""
        arena, seats, dice = self._arena, self._lesson.seats, Random(0)
        grown = {seat: one.settings_at_random(dice) for seat, one in self._evolutions.items()}
        present = {seat: self._evolutions[seat].bot(arena, grown[seat]) for seat in seats}
        bouts = []
        for number in range(2 * GAMES_COUNTED):
            learner = self._evolutions[seat := seats[number % len(seats)]]
            (turns,), (stirred,), *_ = learner.trials(dice, 1)
            others = present if self._lesson.opponents is None else {}
            bot = learner.bot(arena, grown[seat], turns, stirred)
            bouts.append(self._school.bout({**others, seat: bot}, 0, number, 1))
        self.meter = Meter(arena, bouts[:GAMES_COUNTED])
        self.meter.count(bouts[GAMES_COUNTED:])
        return self.meter.a_game

    def generations(self, on_progress: Progress = None, budget: Budget | None = None) -> Iterator[None]:
        """With no `budget`, the lesson's games."""
        self._budget = budget or self._budget
        if not (seats := [seat for seat, one in self._evolutions.items() if one.knobs.all]):
            return
        hindered = min(_MOST_HINDERED, self._budget.games // 30) * (self._aim == "wins")
        pairs = (self._budget.games - hindered) // 2 // len(seats)
        trials = min(pairs, max(_LEAST_TRIALS, min(pairs // 100, _MOST_TRIALS // len(seats))))
        games = self._games_a_bout = max(1, pairs // max(1, trials) // _MOST_GENERATIONS)
        if hindered:
            self._play_with_handicaps(hindered, on_progress)
        for _ in range(pairs // (trials * games) if trials else 0):
            if self.progress >= 1:
                return
            self._generation(seats, trials, on_progress)
            yield

    @property
    def progress(self) -> float:
        games, instructions = self._budget
        return max(
            self.games / max(1, games), self.meter.spent / instructions if self.meter and instructions else 0
        )

    def _others(self, present: dict[str, Bot]) -> Mapping[str, Player]:
        dice, opponents = self._dice, self._lesson.opponents
        if opponents is not None:
            (table,) = dice.choices([table for table, _ in opponents], [share for _, share in opponents])
            return {**table, **present} if self._lesson.together else table
        earlier = self._earlier[int(dice.random() * len(self._earlier))]
        tables: dict[str, Mapping[str, Player]] = {"usual": {}, "earlier": earlier, "present": present}
        (kind,) = dice.choices([*_OTHERS], [*_OTHERS.values()])
        return tables.get(kind, dict.fromkeys(self._arena.game.seats, RANDOM))

    def _generation(self, seats: list[str], trials: int, on_progress: Progress) -> None:
        """Each trial and its mirror play the same games, against the same others."""
        arena, games, bouts = self._arena, self._games_a_bout, list[Bout]()
        settings = {
            seat: self._settings(seat) * (not (self._shared or self._evolutions[seat]).is_exploring)
            for seat in seats
        }
        present = {seat: self._evolutions[seat].bot(arena, settings[seat]) for seat in seats}
        self._earlier += [present] * (self._lesson.opponents is None)
        tried = {seat: (self._shared or self._evolutions[seat]).trials(self._dice, trials) for seat in seats}
        for seat in seats:
            learner, (turns, stirred, hopes, _) = self._evolutions[seat], tried[seat]
            for row in range(trials):
                others, first = self._others(present), self.games + len(bouts) * games
                is_afresh = row < len(hopes) and (self._shared or learner).tries_afresh
                ahead = learner.bot(arena, settings[seat] * (not is_afresh), turns[row], stirred[row])
                behind = (
                    present[seat]
                    if row < len(hopes)
                    else learner.bot(arena, settings[seat], -turns[row], stirred[row])
                )
                for bot in (ahead, behind):
                    bouts.append(self._school.bout({**others, seat: bot}, self._lesson.seed, first, games))
        ledger = self._play(bouts, on_progress)
        for number, seat in enumerate(seats):
            rewards = self._rewards(ledger, seat).reshape(len(seats), trials, 2, games)[number].sum(axis=2)
            (self._shared or self._evolutions[seat]).learn(
                tried[seat], rewards[:, 0], rewards[:, 1], self.progress
            )
            if self._shared:
                self._evolutions[seat].weigh(tried[seat], rewards[:, 0], rewards[:, 1])

    def _play(self, bouts: list[Bout], on_progress: Progress) -> Ledger:
        # Quick games are played many at a time, and have games enough to do without.
        measured = [bout._replace(measured=self._games_a_bout == 1) for bout in bouts]
        ledger = Ledger(self._arena, *self._arena.outcomes(measured, on_progress))
        self.games += sum(bout.games for bout in bouts)
        self._rounds += 1
        if self.meter and self._rounds % _RECOUNTING == 0:
            self.meter.count(bouts)
        if self.meter:
            self.meter.add(ledger)
        for fault in ledger.faults:
            self.faults.setdefault((fault.code, fault.place), fault)
        for seat, margins in self._margins.items():
            margins.add(ledger.figures[ledger.finished], ledger.wins(seat)[ledger.finished])
        return ledger

    def _play_with_handicaps(self, many: int, on_progress: Progress) -> None:
        """A seat that never wins must first see what winning looks like."""
        arena, dice, bouts = self._arena, self._dice, []
        actions = [one.heading for one in arena.catalogue.candidates.values() if one.kind == "action"]
        for number in range(many):
            hindered = arena.game.seats[number % len(arena.game.seats)]
            avoided = tuple((Scale("avoid", heading), "", 1) for heading in actions if dice.random() < 0.2)
            player = Plan(weights=avoided) if avoided and number % 5 else RANDOM
            bouts.append(self._school.bout({hindered: player}, self._lesson.seed, self.games + number, 1))
        self._play(bouts, on_progress)

    def _rewards(self, ledger: Ledger, seat: str) -> Integers:
        if self._aim == "scores":
            scores = ledger.scores(seat)
            self._stake = self._stake or max(1, int(np.abs(scores).sum()) // len(scores))
            rewards = np.clip(scores * WIN // self._stake, -100 * WIN, 100 * WIN)
        else:
            rewards = ledger.wins(seat) + _MARGIN * self._margins[seat].of(ledger.figures)
        return np.where(ledger.finished, rewards, rewards[ledger.finished].min(initial=0))
