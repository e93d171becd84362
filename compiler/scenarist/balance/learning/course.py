"""All that `learn` does: sets the budget, trains, appraises, and gives the bot's file."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from scenarist.balance.batches import WorkersLost
from scenarist.balance.learning.appraisal import Appraisal, Appraiser, Figure
from scenarist.balance.learning.plans import Plan, bot_text
from scenarist.balance.learning.school import Aim, Lesson, School
from scenarist.balance.learning.sparring import Budget, Sparring
from scenarist.balance.learning.telling import habits
from scenarist.balance.learning.training import Training
from scenarist.support.diagnostics import Diagnostic
from scenarist.support.outputs import sealed

# About four minutes of one core.
_USUAL_INSTRUCTIONS = 2_500_000_000_000
_USUAL_GAMES = (1_000, 200_000)
# The shares of the games that go to sifting the habits, to weighing those that stay, and to the last figures.
_SIFTING, _WEIGHING, _MEASURING = 0.05, 0.07, 0.04
_ENOUGH, _MOST_MEASURING = 400, 0.2


@dataclass
class Course:
    school: School
    lesson: Lesson
    games: int = 0
    appraisals: list[Appraisal] = field(default_factory=list)
    shared: Plan | None = None
    faults: list[Diagnostic] = field(default_factory=list)
    interrupted: bool = False
    # Why the workers could not go on, if that is what interrupted it.
    trouble: str | None = None

    @property
    def aim(self) -> Aim:
        return self.lesson.aim or self.school.aim

    def run(self, on_progress: Callable[[float], None] = lambda share: None) -> None:
        """A lesson of 0 games gets the usual budget. Ctrl-C leaves the plans as far as they have got."""
        lesson, training = self.lesson, Training(self.school, self.lesson)
        fewest, most = _USUAL_GAMES
        meter = None if lesson.games else training.meter()
        budget = max(fewest, min(_USUAL_INSTRUCTIONS // meter.a_game, most)) if meter else lesson.games
        # A small budget gives more of itself to the last figures, or they would say nothing.
        measuring = min(max(_MEASURING, _ENOUGH * (1 + len(lesson.seats)) / budget), _MOST_MEASURING)
        share, most = 1 - _SIFTING - _WEIGHING - measuring, lesson.games or most
        # A very slow game still gets the fewest games that can teach anything.
        instructions = max(_USUAL_INSTRUCTIONS, budget * meter.a_game) if meter else 0
        sparring = Sparring(
            self.school, lesson, Budget(int(most * share), int(instructions * share), meter), None
        )
        appraiser = Appraiser(
            self.school, self.aim, lesson.seed, most, lambda games: on_progress(games / left)
        )
        try:
            try:
                done = 0.0
                for _ in training.steps(sparring):
                    on_progress(-done + (done := sparring.progress * share))
            finally:
                self._take_from(training)
            # Games may have grown dearer.
            left = max(fewest, min(budget, instructions // meter.a_game)) if meter else budget
            for found in self.appraisals:
                others, own = (
                    training.plans() if lesson.opponents is None else {},
                    left / len(self.appraisals),
                )
                useful = appraiser.sift(found, others, int(own * _SIFTING))
                appraiser.weigh(found, useful, others, int(own * _WEIGHING))
            appraiser.measure(self.appraisals, int(left * measuring))
        except (KeyboardInterrupt, WorkersLost) as problem:
            self.interrupted, self.trouble = True, str(problem) or None
        self.games = sparring.games + appraiser.games
        self.faults = [
            *sparring.faults.values(),
            *(fault for found in self.appraisals for fault in found.faults),
        ]

    def _take_from(self, training: Training) -> None:
        plans, self.shared = training.plans(), training.shared_plan()
        for seats in [tuple(plans)] if self.shared else [(seat,) for seat in plans]:
            told = habits(
                self.school.arena.catalogue, training.panels(seats[0]), self.shared or plans[seats[0]]
            )
            self.appraisals.append(Appraisal({seat: plans[seat] for seat in seats}, told))

    def _plans(self) -> Iterator[tuple[str | None, Plan]]:
        plans = {seat: plan for found in self.appraisals for seat, plan in found.plans.items()}
        if self.shared is None:
            yield from plans.items()
            return
        shared = self.shared.only(scale for plan in plans.values() for scale in plan.scales)
        yield None, shared
        for seat, plan in plans.items():
            rest = plan.plus((scale, term, -weight) for scale, term, weight in shared.weights)
            if own := {scale for scale, _, weight in rest.weights if weight or scale not in shared.scales}:
                yield seat, rest.only(own)

    def text(self, about: Sequence[str]) -> str:
        seats = "" if self.lesson.opponents is None else f": {', '.join(self.lesson.seats)}"
        return sealed(bot_text(self.school.arena.game.title + seats, dict(self._plans()), about))

    def shown(self, figure: Figure, is_change: bool = False) -> str:
        sign = "+" * is_change
        if self.aim == "scores":
            return f"{figure.value:{sign}.2f} ({figure.low:{sign}.2f} to {figure.high:{sign}.2f})"
        value, low, high = (max(-100, min(100, round(100 * part))) for part in figure)
        return f"{value:+} points ({low:+} to {high:+})" if is_change else f"{value}% ({low}% to {high}%)"
