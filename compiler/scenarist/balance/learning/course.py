"""All that `learn` does: sets the budget, trains, appraises, and gives the bot's file."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from scenarist.balance.batches import WorkersLost
from scenarist.balance.learning.appraisal import Appraisal, Appraiser, Figure
from scenarist.balance.learning.arena import Progress
from scenarist.balance.learning.plans import Plan, bot_text
from scenarist.balance.learning.telling import habits
from scenarist.balance.learning.training import Aim, Lesson, School, Training
from scenarist.support.diagnostics import Diagnostic

# About three minutes of one core.
_USUAL_INSTRUCTIONS = 2_200_000_000_000
_USUAL_GAMES = (2_000, 200_000)
# The shares of the games that go to finding what each habit is worth, and to the final figures.
_WEIGHING, _MEASURING = 0.1, 0.05


def usual_games(school: School, lesson: Lesson) -> int:
    """It hangs on a count of instructions and not on a clock, so it is the same on any machine."""
    games = _USUAL_INSTRUCTIONS // Training(school, lesson).instructions_a_game()
    step = 10 ** max(0, len(str(games)) - 2)
    return int(max(_USUAL_GAMES[0], min(games // step * step, _USUAL_GAMES[1])))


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

    def run(self, on_progress: Progress = None) -> None:
        """Ctrl-C leaves the plans as far as they have got."""
        lesson = self.lesson
        weighing, measuring = (int(lesson.games * share) for share in (_WEIGHING, _MEASURING))
        training = Training(self.school, replace(lesson, games=lesson.games - weighing - measuring))
        appraiser = Appraiser(self.school, self.aim, lesson.seed, lesson.games, on_progress)
        try:
            try:
                for _ in training.generations(on_progress):
                    pass
            finally:
                self._take_from(training)
            for found in self.appraisals:
                appraiser.weigh(found, lesson.opponents is None, weighing // len(self.appraisals))
                appraiser.measure(found, measuring // len(self.appraisals))
        except (KeyboardInterrupt, WorkersLost) as problem:
            self.interrupted, self.trouble = True, str(problem) or None
        self.games = training.games + appraiser.games
        self.faults = [
            *training.faults.values(),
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
        return bot_text(self.school.arena.game.title + seats, dict(self._plans()), about)

    def shown(self, figure: Figure, is_change: bool = False) -> str:
        sign = "+" * is_change
        if self.aim == "scores":
            return f"{figure.value:{sign}.2f} ({figure.low:{sign}.2f} to {figure.high:{sign}.2f})"
        value, low, high = (max(-100, min(100, round(100 * part))) for part in figure)
        return f"{value:+} points ({low:+} to {high:+})" if is_change else f"{value}% ({low}% to {high}%)"
