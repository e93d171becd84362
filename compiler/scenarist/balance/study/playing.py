"""A study's ground: the real game, in an arena, with the learner."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from scenarist.balance.batches import FAULTED, BatchPlayer, Job
from scenarist.balance.learning.arena import Arena
from scenarist.balance.learning.bouts import Bout, Outcome
from scenarist.balance.learning.costs import Meter
from scenarist.balance.learning.plans import Pick, Plan, bot_text
from scenarist.balance.learning.school import Lesson, School
from scenarist.balance.learning.telling import habits
from scenarist.balance.learning.training import Training, learn
from scenarist.balance.learning.uptake import Relief, Take
from scenarist.balance.simulation import course_of
from scenarist.balance.study.ground import Advance, Match, Option, Played, Task
from scenarist.bots.seats import RANDOM, Bot, bots_for
from scenarist.language.plans import ALONE, USED
from scenarist.runtime.compiled.counters import SAMPLES
from scenarist.runtime.result import Result
from scenarist.support.outputs import sealed

_GAMES_COUNTED = 8


@dataclass(frozen=True, eq=False)
class Squad:
    """What plays for a team. A seat with no plan of its own has the first."""

    plans: Mapping[str, Plan]
    # A bot that plays in place of the plans, but for their bans.
    bot: Bot | None = None
    nudge: tuple[Pick, int] | None = None

    def plan(self, seat: str) -> Plan:
        return self.plans.get(seat) or next(iter(self.plans.values()))


class Playing:
    def __init__(self, arena: Arena) -> None:
        self._arena, self.game, self._school = arena, arena.game, School(arena)
        self._blank = {"": Plan(self.game.has_strategy)}
        self.random, self.usual = Squad({"": Plan(False)}, RANDOM), self.entered(arena.usual)
        self._picks: dict[Option, Pick] = {}
        self._bot = lru_cache(256)(self._bot_for)
        self._course = lru_cache(2**16)(self._course_of)

    def entered(self, bot: Bot) -> Squad:
        return Squad(self._blank, bot)

    def search(self, simulations: int) -> Squad:
        return self.entered(Bot("mcts", simulations))

    @cached_property
    def usual_work(self) -> int:
        job = Job(self.game, 0, "counted", bots_for(self.game), self._school.surveys.most_decisions)
        player = BatchPlayer(job)
        player.play(0, _GAMES_COUNTED)
        return player.instructions // _GAMES_COUNTED

    @cached_property
    def _meter(self) -> Meter:
        return Training(self._school, Lesson(tuple(self.game.seats), 0, 0, None)).meter()

    def start_counting(self) -> int:
        self._arena.on_played = self._meter.follow
        return self._meter.a_game

    @property
    def work(self) -> int:
        return self._meter.spent

    def options(self, seats: Sequence[str]) -> list[Option]:
        """An action with rows to choose is weighed row by row, and not as a whole."""
        picks = [pick for seat in seats for pick in self._school.surveys.picks(seat)]
        with_rows = {pick.choice for pick in picks if pick.option}
        picks = [pick for pick in picks if pick.option or pick.choice not in with_rows]
        for pick in picks:
            known = self._picks.get(option := (pick.choice, pick.option or ""), pick)
            self._picks[option] = pick._replace(places=tuple(dict.fromkeys(known.places + pick.places)))
        return list(dict.fromkeys((pick.choice, pick.option or "") for pick in picks))

    def without(self, player: Squad, option: Option) -> Squad:
        plans = {seat: plan.without(self._picks[option]) for seat, plan in player.plans.items()}
        return replace(player, plans=plans)

    def favouring(self, player: Squad, option: Option, nudge: int) -> Squad:
        return replace(player, nudge=(self._picks[option], nudge))

    def _bot_for(self, squad: Squad, seat: str, is_nudged: bool = False) -> Bot:
        plan = squad.plan(seat).favouring(*squad.nudge) if is_nudged and squad.nudge else squad.plan(seat)
        if squad.bot and not plan.entries and not squad.nudge:
            return squad.bot
        catalogue = self._arena.catalogue
        weights = catalogue.weights(plan)
        if own := squad.bot and dict(squad.bot.weights).get(seat):
            weights += np.frombuffer(own, "<i4")
            weights[[flag for scale, _, _ in plan.entries for flag in catalogue.flags_of(scale)]] = USED
            weights[ALONE] = np.frombuffer(own, "<i4")[ALONE]
        return self._arena.weighing(weights)

    def _seated(self, squads: Mapping[str, Squad], is_nudged: bool = False) -> dict[str, Bot]:
        return {seat: self._bot(squad, seat, is_nudged) for seat, squad in squads.items()}

    def _bout(self, match: Match, watched: bool) -> Bout:
        bout = self._school.bout(self._seated(match.seated, is_nudged=True), *match[1:])
        nudged = {seat: squad.nudge[0] for seat, squad in match.seated.items() if squad.nudge}
        triggers = tuple((seat, pick.choice, pick.option or "") for seat, pick in nudged.items())
        return bout._replace(
            most_decisions=self._school.most_decisions_in_measuring,
            watched=watched and bool(self.game.tally.figures),
            counted=True,
            relief=Relief(triggers, self._seated(match.seated)) if triggers else None,
        )

    def play(
        self, matches: Sequence[Match], watched: bool, advance: Advance
    ) -> tuple[list[list[Played]], Counter[Take]]:
        outcomes = self._arena.spread([self._bout(match, watched) for match in matches], advance)
        return [*map(self._played, outcomes)], sum((one.taken for one in outcomes), Counter[Take]())

    def _played(self, outcome: Outcome) -> list[Played]:
        records, scores = self._arena.records(outcome), self._arena.shape.scores
        kept = records[:, [0, *range(-scores, 0)]].tolist()
        return [
            Played(None, 0, outcome.faults[place])
            if record[0] == FAULTED
            else Played(
                *self._course(*record),
                None,
                self._samples(outcome.tallies[place]) if outcome.tallies else None,
            )
            for place, record in enumerate(kept)
        ]

    def _course_of(self, record: int, *scores: int) -> tuple[Result | None, int]:
        course = course_of(self.game, self._arena.shape, record)
        by_side = dict(zip(self.game.sides, scores, strict=False))
        return course.result and replace(course.result, scores=by_side), course.decisions

    def _samples(self, tally: bytes) -> list[list[list[int]]]:
        figures, made = memoryview(tally).cast("i"), []
        for sampled, starts in self._lines:
            count = min(figures[sampled], SAMPLES)
            made.append([figures[start : start + count].tolist() for start in starts])
        return made

    @cached_property
    def _lines(self) -> list[tuple[int, list[int]]]:
        shape = self._arena.shape
        return [
            (shape.sampled(figure), [shape.line(figure, line) + 1 for line in range(lines)])
            for figure, lines in enumerate(shape.lines)
        ]

    def learn(self, task: Task, start: Squad | None, advance: Advance) -> Squad:
        """From a bot that was entered, it keeps only the bans."""
        lesson = Lesson(
            tuple(task.seats),
            task.games,
            task.seed,
            [(self._seated(seated), part) for seated, part in task.rivals],
            {seat: (start or self.usual).plan(seat) for seat in task.seats},
            together=True,
            aim="scores" if task.for_scores else "wins",
        )
        return Squad(learn(self._school, lesson, advance))

    def habits(self, plan: Squad, seats: Sequence[str]) -> list[tuple[str, Squad]]:
        told, plans = [], {seat: plan.plan(seat) for seat in seats}
        for seat, own in plans.items():
            for habit in habits(self._arena.catalogue, self._school.panels((seat,), own.beside), own):
                rest = Squad({**plans, seat: own.only(set(own.scales) - set(habit.scales))})
                told.append(
                    (habit.force, f"{self.game.title_of(seat)}, " * (len(seats) > 1) + habit.words, rest)
                )
        return [(words, rest) for _, words, rest in sorted(told, key=lambda entry: -entry[0])]

    def text(self, plan: Squad, seats: Sequence[str], title: str) -> str:
        return sealed(bot_text(title, {seat: plan.plan(seat) for seat in seats}))
