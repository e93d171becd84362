"""A worker's side of learning: short runs of games, each with bots of its own."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple

from scenarist.balance.batches import FAULTED, Job
from scenarist.balance.learning.uptake import Relief, Take, Uptake
from scenarist.bots.mcts import Stopped
from scenarist.bots.seats import Bot
from scenarist.language.plans import Count
from scenarist.matches.playouts import Playouts
from scenarist.runtime.compiled.counters import TallyLayout
from scenarist.runtime.compiled.game import Game, game_seed
from scenarist.runtime.compiled.memory import KNOWLEDGE, LOG_BYTES, Slot, Tag
from scenarist.runtime.machine import Fault
from scenarist.support.diagnostics import Diagnostic

_ROOM = LOG_BYTES // 4
# One call into the engine is short enough for Ctrl-C.
_GAMES_A_CALL = 200
_MOST_FIGURES = 150
_CODES: dict[int, Literal["B", "h", "i", "q"]] = {1: "B", 2: "h", 4: "i", 8: "q"}


class Bout(NamedTuple):
    """The games of a simulation with this seed, from the one numbered `first`."""

    bots: Mapping[str, Bot]
    seed: int
    first: int
    games: int
    # Without it, the game's own limit.
    most_decisions: int | None = None
    # Whether each game's own tally is wanted.
    watched: bool = False
    # Whether seats remember from the start. That changes no game, and saves playing one again if they must.
    remembers: bool = False
    # Whether the figures are wanted that the game's variables, and the sides' fields, end with.
    measured: bool = False
    # Whether the options that each seat takes are counted. Only then may there be a relief.
    counted: bool = False
    relief: Relief | None = None
    # For a survey: the first slots of the lists of terms that are recorded.
    surveyed: tuple[int, ...] | None = None


@dataclass
class Outcome:
    # A record for each game, as `TallyLayout` lays it out.
    records: bytearray = field(default_factory=bytearray)
    # By the game's place in the bout.
    faults: dict[int, Diagnostic] = field(default_factory=dict)
    taken: Counter[Take] = field(default_factory=Counter)
    tallies: list[bytes] = field(default_factory=list)
    ends: list[list[int]] = field(default_factory=list)
    # Of a survey: its records for each game, a word for each slot, and the work of all but the first game.
    figures: list[bytes] = field(default_factory=list)
    work_of_terms: bytes = b""
    work: int = 0
    has_remembered: bool = False


@dataclass(frozen=True)
class Contest(Job):
    """Its bots are unused, since each bout names its own."""

    def player(self) -> BoutPlayer:
        return BoutPlayer(self)


def _figures_of(game: Game) -> list[tuple[int, int]]:
    """The address and size of each number or yes/no that the game, or a side, has one of."""
    figures = (one for one in game.fields if one.shape == "one" and one.holds in (Tag.NUMBER, Tag.TRUTH))
    rows = {(): [0], (0,): range(1, len(game.sides) + 1)}
    cells = [(one.address + row * one.size, one.size) for one in figures for row in rows.get(one.axes, ())]
    return cells[:_MOST_FIGURES]


class BoutPlayer:
    def __init__(self, job: Job) -> None:
        assert job.game.gauges and job.game.plans
        self._game, self._gauges, self._slots = job.game, job.game.gauges, job.game.plans.slots
        self._playouts, self._shape = Playouts(job.game, job.engine, {}), TallyLayout.of(job.game)
        self._machine, self._width = self._playouts.machine, 8 * self._shape.record_words
        # A fault may put its message at the start of the log.
        log = self._machine.layout.log
        self._results, self._records, self._figures = log + _ROOM // 2, log + _ROOM, log + 2 * _ROOM
        views = {size: self._machine.memory.cast(code) for size, code in _CODES.items()}
        self._cells = [(views[size], address // size) for address, size in _figures_of(job.game)]

    @property
    def instructions(self) -> int:
        return self._machine.instructions

    def play(self, bouts: Sequence[Bout], stopped: Callable[[], bool] = bool) -> list[Outcome]:
        outcomes = []
        with suppress(Stopped):
            for bout in bouts:
                if bout.surveyed is None and not bout.counted:
                    outcomes.append(self._bout(bout, stopped))
                    continue
                with self._machine.without_hot_code():
                    outcomes.append((self._counted if bout.surveyed is None else self._survey)(bout, stopped))
        return outcomes

    def _seat(self, bout: Bout) -> None:
        self._playouts.seat(bout.bots, bout.most_decisions)
        self._machine[Slot.FOLLOW] |= KNOWLEDGE * bout.remembers

    def _bout(self, bout: Bout, stopped: Callable[[], bool]) -> Outcome:
        self._seat(bout)
        outcome, tally = Outcome(), slice(self._gauges.tally, self._gauges.tally + 4 * self._shape.size)
        most = (
            1
            if bout.watched or bout.measured or self._playouts.is_hosted
            else min(_GAMES_A_CALL, _ROOM // self._width)
        )
        while (done := len(outcome.records) // self._width) < bout.games:
            self._play_some(bout, outcome, done, min(bout.games - done, most), stopped)
            if bout.watched:
                outcome.tallies.append(self._machine.memory[tally].tobytes())
            if bout.measured:
                outcome.ends.append([view[place] for view, place in self._cells])
        return outcome

    @cached_property
    def _uptake(self) -> Uptake:
        return Uptake(self._machine)

    def _counted(self, bout: Bout, stopped: Callable[[], bool]) -> Outcome:
        uptake, outcome = self._uptake, Outcome()
        uptake.collect()
        if bout.relief is None:
            outcome = self._bout(bout, stopped)
        else:
            uptake.hold(bout.relief)
            for number in range(bout.games):
                self._seat(bout)
                uptake.shift(bout.relief, -1, outcome.taken)
                self._play_some(bout, outcome, number, 1, stopped)
                if self._machine[Slot.FOLLOW] and not bout.remembers:
                    break
            uptake.shift(bout.relief, 0, outcome.taken)
        outcome.taken.update(uptake.collect())
        # A game that was begun again, so that its seats could remember, has been counted twice.
        if self._machine[Slot.FOLLOW] and not bout.remembers:
            return self._counted(bout._replace(remembers=True), stopped)
        return outcome

    def _play_some(
        self, bout: Bout, outcome: Outcome, done: int, games: int, stopped: Callable[[], bool]
    ) -> None:
        """A fault cuts it short, and so may an unfinished game."""
        if stopped():
            raise Stopped
        machine, fault = self._machine, None
        machine[self._game.tally.totals - 8], machine[Slot.LOG_END] = self._records, machine.layout.log
        try:
            self._playouts.play(bout.seed, bout.first + done, games, self._results, stopped)
        except Fault as problem:
            fault = problem.diagnostic
        played = machine[Slot.PLAYED] + (fault is None)
        outcome.records += machine.memory[self._records : self._records + self._width * played]
        if fault:
            outcome.records += FAULTED.to_bytes(self._width, "little", signed=True)
            outcome.faults[done + played] = replace(
                fault, seed=game_seed(bout.seed, bout.first + done + played)
            )

    def _survey(self, bout: Bout, stopped: Callable[[], bool]) -> Outcome:
        """Work hangs on what the engine has kept. So it starts afresh, and its first game is not counted."""
        machine, gauges = self._machine, self._gauges
        outcome, work = Outcome(), slice(gauges.work, gauges.work + 8 * self._slots)
        machine.reset()
        self._seat(bout)
        try:
            for number in range(bout.games):
                if number == 1:
                    machine.memory[work], machine[gauges.spent] = bytes(8 * self._slots), 0
                for first in bout.surveyed or ():
                    machine[gauges.work + 8 * (first + Count.RECORDS)] = 0
                machine[gauges.cursor], machine[gauges.cursor + 8] = self._figures, self._figures + 2 * _ROOM
                self._play_some(bout, outcome, number, 1, stopped)
                outcome.figures.append(machine.memory[self._figures : machine[gauges.cursor]].tobytes())
        finally:
            machine[gauges.cursor] = 0
        outcome.work_of_terms, outcome.work = machine.memory[work].tobytes(), machine[gauges.spent]
        outcome.has_remembered = bool(machine[Slot.FOLLOW])
        return outcome
