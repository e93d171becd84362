"""Has seats learn, against given players or against each other: by leaps and by small steps, in turn."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import cycle
from random import Random

from scenarist.balance.learning.arena import Progress
from scenarist.balance.learning.costs import GAMES_COUNTED, Meter
from scenarist.balance.learning.plans import Catalogue, Plan, Scale
from scenarist.balance.learning.pupils import Pupil
from scenarist.balance.learning.race import Race
from scenarist.balance.learning.school import Lesson, School
from scenarist.balance.learning.screening import Panel
from scenarist.balance.learning.sparring import Budget, Sparring
from scenarist.bots.seats import Bot

_GENERATIONS, _LEAST_TRIALS, _MOST_TRIALS = 100, 20, 100
# For each stage, the share of the budget that has gone when its race ends, and when its small steps do.
_STAGES = ((0.15, 0.65), (0.73, 1))
# Where there is nothing to tune until a leap has been taken.
_STAGES_OF_LEAPS = ((0.2, 0.3), (0.45, 0.55), (0.7, 1))
# In points. A trial moves them by about half as many.
_EAGERNESS = 4000


def learn(school: School, lesson: Lesson, on_progress: Progress = None) -> dict[str, Plan]:
    training = Training(school, lesson)
    for _ in training.steps(Sparring(school, lesson, Budget(lesson.games), on_progress)):
        pass
    return training.plans()


def _eager(start: Plan, catalogue: Catalogue) -> Plan:
    """A blank plan starts by acting. One that never played its cards would find none worth having."""
    if start.weights or (start.beside and catalogue.has_strategy):
        return start
    actions = [one.heading for one in catalogue.candidates.values() if one.kind == "action"]
    return start.plus((Scale("take", heading), "", _EAGERNESS) for heading in actions)


class Training:
    """Its plans can be read after any step."""

    def __init__(self, school: School, lesson: Lesson) -> None:
        self._school, self._lesson, catalogue = school, lesson, school.arena.catalogue
        # Any side gains from the same first steps. A written strategy has taken those.
        are_alike = catalogue.is_symmetric or not (lesson.beside and catalogue.has_strategy)
        shares = are_alike if lesson.opponents is None else lesson.together and catalogue.is_symmetric
        groups = [lesson.seats] if shares else [(seat,) for seat in lesson.seats]
        self._pupils = {seat: pupil for pupil in map(self._pupil, groups) for seat in pupil.seats}

    def _pupil(self, seats: tuple[str, ...]) -> Pupil:
        lesson, arena = self._lesson, self._school.arena
        has_strategy = arena.catalogue.has_strategy
        usual = Plan(lesson.beside and has_strategy)
        starts = {seat: _eager(lesson.starts.get(seat, usual), arena.catalogue) for seat in seats}
        return Pupil(arena, self._school.panels(seats, starts[seats[0]].beside and has_strategy), starts)

    def panels(self, seat: str) -> Sequence[Panel]:
        return self._pupils[seat].panels

    def plans(self) -> dict[str, Plan]:
        return {seat: pupil.plan(seat) for seat, pupil in self._pupils.items()}

    def shared_plan(self) -> Plan | None:
        return self._pupils[self._lesson.seats[0]].shared_plan()

    def meter(self) -> Meter:
        """It has counted a few games like those to come."""
        dice, bouts = Random(0), []

        def tried(seat: str) -> Bot:
            pupil = self._pupils[seat]
            return next(pupil.pairs(seat, pupil.trials(dice, 1)))[0]

        for number, seat in zip(range(2 * GAMES_COUNTED), cycle(self._pupils)):
            seats = self._pupils if self._lesson.opponents is None else [seat]
            bouts.append(self._school.bout({one: tried(one) for one in seats}, 0, number, 1))
        meter = Meter(self._school.arena, bouts[:GAMES_COUNTED])
        meter.count(bouts[GAMES_COUNTED:])
        return meter

    def steps(self, sparring: Sparring) -> Iterator[None]:
        pupils = [*dict.fromkeys(self._pupils.values())]
        leaping, has_knobs = [one for one in pupils if one.leaper], any(one.has_knobs for one in pupils)
        if not (leaping or has_knobs):
            return
        bouts = sparring.bouts_in(1)
        sparring.play_with_handicaps()
        for race_ends, stage_ends in _STAGES if has_knobs else _STAGES_OF_LEAPS:
            for done, pupil in enumerate(leaping):
                self._seat(sparring)
                sparring.recount()
                yield from Race(sparring, pupil).run((race_ends - sparring.progress) / (len(leaping) - done))
            sparring.recount()
            yield from self._tune(sparring, stage_ends, bouts)

    def _seat(self, sparring: Sparring) -> None:
        sparring.seat({seat: pupil.bot(seat, pupil.settings(seat)) for seat, pupil in self._pupils.items()})

    def _tune(self, sparring: Sparring, end: float, bouts_in_all: int) -> Iterator[None]:
        if not (pupils := {seat: pupil for seat, pupil in self._pupils.items() if pupil.has_knobs}):
            return
        pairs = bouts_in_all // 2 // len(pupils)
        trials = max(_LEAST_TRIALS, min(pairs // _GENERATIONS, _MOST_TRIALS))
        while (many := min(trials, sparring.bouts_in(end - sparring.progress) // 2 // len(pupils))) > 0:
            self._seat(sparring)
            tried = {seat: pupil.trials(sparring.dice, many) for seat, pupil in pupils.items()}
            for seat, pupil in pupils.items():
                for pair in pupil.pairs(seat, tried[seat]):
                    sparring.enter(seat, pair)
            ledger = sparring.play()
            for number, (seat, pupil) in enumerate(pupils.items()):
                gains = sparring.rewards(ledger, seat).reshape(len(pupils), many, 2)[number] @ [1, -1]
                pupil.learn(seat, tried[seat].turns, gains, max(1, pairs // trials))
                plain = sparring.rewards(ledger, seat, with_margin=False).reshape(len(pupils), many, 2)
                pupil.vet(tried[seat], plain[number].sum(axis=1) // (2 * sparring.games_a_bout))
            yield
