"""Searches options for the values that come closest to an aim, such as even sides.

Few values are tried: a spread along each option, then the middle of whichever
gap looks most promising. A value gets more games only while it might be the answer.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, product
from math import hypot, prod

from scenarist.balance.aims import EVEN, Aim, Miss
from scenarist.balance.batches import Job, Workers, WorkersLost
from scenarist.balance.shares import MARGIN, Share, Standing
from scenarist.balance.simulation import Ledger, Summary, play_up_to, with_log_if_it_faults, workers_for
from scenarist.balance.verdict import FEWEST_GAMES
from scenarist.runtime.compiled.tables import OptionValue
from scenarist.support.diagnostics import Diagnostic, ScenarioError

# For each option, a position in its list of values.
Places = tuple[int, ...]
VALUES_FOR_EACH_OPTION = 12
# Where along an option the first values lie: its ends, its middle, and if there are tries to spare, between.
_SPREAD = ((0, 1), (0.5,), (0.25, 0.75))
_TRIES_TO_SPARE = 8
_FIRST_GAMES = 100
_GAMES_FAR_OFF = 400
_FRESH = 0x5DEECE66D
_HOPELESS = Share(1e18, 1e18, 1e18)


@dataclass
class Trial:
    values: dict[str, OptionValue]
    ledger: Ledger | None = None
    summary: Summary | None = None
    standing: Standing | None = None
    miss: Miss | None = None
    # Why it cannot be the answer.
    problem: str | None = None
    diagnostic: Diagnostic | None = None
    # The same values on fresh seeds.
    again: Trial | None = None

    @property
    def games(self) -> int:
        return self.ledger.games if self.ledger else 0

    @property
    def gap(self) -> Share:
        return self.miss.gap if self.miss and not self.problem else _HOPELESS

    @property
    def surest_gap(self) -> Share:
        """What was picked for looking close looks more so than it is, so fresh games count first."""
        return self.again.gap if self.again and self.again.gap.share > MARGIN else self.gap

    def judge(self, aim: Aim) -> None:
        assert self.ledger is not None
        summary = self.summary = self.ledger.summary()
        self.standing, self.problem = Standing.of(self.ledger.job.game, summary), None
        self.miss = aim.miss(self.standing, summary)
        if summary.diagnostics:
            self.problem, self.diagnostic = "some games fault", summary.diagnostics[0]
        elif 2 * summary.unfinished > summary.games:
            self.problem = "most games are unfinished"
        elif not summary.games or (
            aim.is_about_wins and self.standing.games < min(FEWEST_GAMES, summary.games / 4)
        ):
            self.problem = "few games have a winner"


class Tuner:
    def __init__(
        self,
        choices: dict[str, list[OptionValue]],
        job_for: Callable[[dict[str, OptionValue]], Job],
        games: int,
        jobs: int | Callable[[Job], Workers] = 1,
        on_step: Callable[[dict[str, OptionValue], int], None] = lambda values, games: None,
        aim: Aim = EVEN,
    ) -> None:
        """`games` is the most that one value gets, and what the answer gets again on fresh seeds."""
        self._choices, self._job_for, self._games = choices, job_for, games
        self._jobs, self._on_step, self.aim = jobs, on_step, aim
        self._sizes = [len(values) for values in choices.values()]
        self._tried: dict[Places, Trial] = {}
        # The best values, and the game's own if they differ, on fresh seeds.
        self.confirmation: Trial | None = None
        self.unchanged: Trial | None = None
        self.interrupted, self.trouble = False, ""

    @property
    def trials(self) -> list[Trial]:
        return [trial for _, trial in sorted(self._tried.items()) if trial.games or trial.diagnostic]

    @property
    def best(self) -> Trial | None:
        judged = [trial for trial in self.trials if not trial.problem]
        if self.confirmation:
            return next(trial for trial in judged if trial.again is self.confirmation)
        return min(judged, key=lambda trial: trial.surest_gap.share, default=None)

    @property
    def may_meet_the_aim(self) -> bool:
        """Whether the games leave that open for any value."""
        return any(trial.surest_gap.low <= MARGIN for trial in self.trials)

    @property
    def rivals(self) -> list[Trial]:
        """The others that might yet be nearer to the aim than the best."""
        best = self.best
        others = [trial for trial in self.trials if trial is not best and not trial.problem]
        return [trial for trial in others if best and trial.surest_gap.low <= best.surest_gap.share]

    @property
    def tried_all(self) -> bool:
        return len(self.trials) == prod(self._sizes)

    @property
    def is_an_improvement(self) -> bool:
        """Whether the fresh games show that the best values are nearer to the aim than the game's own."""
        if not self.confirmation or not self.unchanged or self.confirmation.problem:
            return False
        new, old = self.confirmation.gap, self.unchanged.gap
        return old.share - new.share > hypot(old.share - old.low, new.high - new.share)

    @property
    def crossing(self) -> tuple[Trial, Trial] | None:
        """Two neighbouring trials on either side of the aim, and values between them that were not tried."""
        for (low, one), (high, other) in pairwise(sorted(self._tried.items(), key=lambda entry: entry[0])):
            steps = [abs(a - b) for a, b in zip(low, high, strict=True) if a != b]
            if len(steps) == 1 and steps[0] > 1 and _lead_changes(one, other):
                return one, other
        return None

    def run(self, start: dict[str, OptionValue], most_values: int | None = None) -> None:
        """Ctrl-C leaves the trials so far."""
        most = most_values or VALUES_FOR_EACH_OPTION * len(self._sizes)
        origin = tuple(
            values.index(start[name]) if start[name] in values else len(values) // 2
            for name, values in self._choices.items()
        )
        try:
            for point in self._points(origin, most):
                if point not in self._tried and len(self._tried) < most:
                    self._try(point)
            self._race()
            if best := self.best:
                self._confirm(best, start)
        except KeyboardInterrupt:
            self.interrupted = True
        except WorkersLost as problem:
            self.interrupted, self.trouble = True, str(problem)

    def _points(self, origin: Places, most: int) -> Iterator[Places]:
        everything = product(*map(range, self._sizes))
        axes = len(self._sizes)
        if most == 1 or most > 2 * axes:
            yield origin
        for fractions in _SPREAD if most >= _TRIES_TO_SPARE * axes else _SPREAD[:2]:
            for axis, size in enumerate(self._sizes):
                centre = self._leading(origin)
                yield from (_moved(centre, axis, round((size - 1) * part)) for part in fractions)
        # Words have no order, so nothing can be guessed of one from its neighbours.
        for axis, values in enumerate(self._choices.values()):
            if isinstance(values[0], str):
                yield from (_moved(self._leading(origin), axis, place) for place in range(len(values)))
        while len(self._tried) < most and (point := self._promising(self._leading(origin))):
            yield point
        if prod(self._sizes) <= most and not self._is_found():
            yield from everything

    def _leading(self, otherwise: Places) -> Places:
        best = self.best
        return next((point for point, trial in self._tried.items() if trial is best), otherwise)

    def _is_found(self) -> bool:
        return (best := self.best) is not None and best.gap.high <= MARGIN

    def _promising(self, centre: Places) -> Places | None:
        """An untried value on a line through the best: where the lead changes, beside it, or far from all."""
        found: list[tuple[int, float, Places]] = []
        for axis, size in enumerate(self._sizes):
            line = {p[axis]: t for p, t in self._tried.items() if _moved(p, axis, centre[axis]) == centre}
            found += [(1, -size, _moved(centre, axis, end)) for end in (0, size - 1) if end not in line]
            for (low, one), (high, other) in pairwise(sorted(line.items(), key=lambda entry: entry[0])):
                middle = _moved(centre, axis, (low + high) // 2)
                if high - low == 1:
                    continue
                if _lead_changes(one, other):
                    found.append((0, min(one.gap.share, other.gap.share), middle))
                elif centre[axis] in (low, high) and line[centre[axis]].gap.low <= 2 * MARGIN:
                    found.append((1, low - high, middle))
                else:
                    found.append((2, low - high, middle))
        rank, _, point = min(found, default=(0, 0.0, None))
        return None if rank and self._is_found() else point

    def _trial(self, values: dict[str, OptionValue], seeds: int = 0) -> Trial:
        try:
            job = self._job_for(values)
        except ScenarioError as problem:
            first = next(iter(problem.diagnostics), None)
            return Trial(values, problem="it does not compile", diagnostic=first)
        return Trial(values, Ledger(with_log_if_it_faults(replace(job, seed=job.seed ^ seeds), self._games)))

    def _confirm(self, best: Trial, own: dict[str, OptionValue]) -> None:
        """Where the fresh games let the best down, the next that may meet the aim has its turn."""
        while not (fresh := best.again):
            self._play(again := self._trial(best.values, _FRESH), self._games)
            best.again = again
            if (leader := self.best) and (leader.again or leader.gap.low <= MARGIN):
                best = leader
        own = {name: own[name] for name in best.values}
        if own != best.values:
            rival = self._trial(own, _FRESH)
            games = min(_FIRST_GAMES, self._games)
            while rival.ledger and rival.games < games:
                self._play(rival, games)
                if rival.problem or rival.gap.low <= fresh.gap.high:
                    games = min(2 * games, self._games)
            self.unchanged = rival
        self.confirmation = fresh

    def _try(self, point: Places) -> None:
        values = {name: values[at] for (name, values), at in zip(self._choices.items(), point, strict=True)}
        self._on_step(values, 0)
        trial = self._tried[point] = self._trial(values)
        if not trial.ledger:
            return
        self._play(trial, min(_FIRST_GAMES, self._games))
        # The search needs to know which side is ahead, and a narrow lead takes more games to see.
        while trial.games < self._games and (trial.problem == "few games have a winner" or not trial.gap.low):
            self._play(trial, min(2 * trial.games, self._games))

    def _race(self) -> None:
        while (best := self.best) and (rivals := self.rivals):
            most = min(self._games, _GAMES_FAR_OFF) if best.gap.low > 2 * MARGIN else self._games
            trial = min([best, *rivals], key=lambda trial: trial.games)
            if trial.games >= most:
                return
            self._play(trial, min(2 * trial.games, most))

    def _play(self, trial: Trial, games: int) -> None:
        assert trial.ledger is not None
        self._on_step(trial.values, games)
        try:
            play_up_to(games, trial.ledger, workers_for(trial.ledger.job, self._jobs, games))
        finally:
            trial.judge(self.aim)


def _moved(point: Places, axis: int, place: int) -> Places:
    return (*point[:axis], place, *point[axis + 1 :])


def _lead_changes(one: Trial, other: Trial) -> bool:
    if one.problem or other.problem or not one.miss or not other.miss:
        return False
    return one.miss.leaning != other.miss.leaning
