"""Plays runs of numbered games, on threads. A game depends on the seed and its number alone."""

from __future__ import annotations

import operator
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from queue import SimpleQueue
from threading import Event
from typing import Any, Protocol, TypeVar

from scenarist.bots.mcts import Stopped
from scenarist.bots.seats import Bot
from scenarist.matches.playouts import Playouts
from scenarist.runtime.compiled.counters import TallyLayout
from scenarist.runtime.compiled.game import Game, game_seed
from scenarist.runtime.compiled.memory import LOG_BYTES, Slot
from scenarist.runtime.machine import Fault
from scenarist.runtime.totals import take_totals
from scenarist.support.diagnostics import Diagnostic

# The first word in the record of a game that faulted.
FAULTED = -1
_ROOM = LOG_BYTES // 4
T = TypeVar("T")


@dataclass(frozen=True)
class Job:
    game: Game
    seed: int
    engine: str
    bots: Mapping[str, Bot]
    max_decisions: int | None
    logged: bool = False

    @property
    def limit(self) -> int:
        return self.game.decision_limit if self.max_decisions is None else self.max_decisions

    def player(self) -> Any:
        """Each worker has one. Its `play` takes what is submitted."""
        return BatchPlayer(self)


@dataclass
class Batch:
    first: int
    # A record for each game, as `TallyLayout` lays it out.
    records: bytearray = field(default_factory=bytearray)
    totals: list[int] = field(default_factory=list)
    # The part of them that is from unfinished games.
    unfinished: list[int] = field(default_factory=list)
    # By the game's number: the fault, and the decisions before it.
    faults: dict[int, tuple[Diagnostic, int]] = field(default_factory=dict)
    seconds: float = 0.0


def added(totals: list[int], more: list[int]) -> list[int]:
    return list(map(operator.add, totals, more))


class BatchPlayer:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._playouts = Playouts(job.game, job.engine, job.bots, job.max_decisions, job.logged)
        self._machine, self._shape = self._playouts.machine, TallyLayout.of(job.game)
        self._width = 8 * self._shape.record_words
        # The log is off or empty when these are written, but a fault may put its message at the start.
        self._results, self._records = (self._machine.layout.log + n * _ROOM for n in (2, 3))
        self._next_record = job.game.tally.totals - 8

    @property
    def instructions(self) -> int:
        return self._machine.instructions

    def play(self, first: int, games: int, stopped: Callable[[], bool] = bool) -> Batch:
        nothing, began = [0] * self._shape.words, time.perf_counter()
        batch = Batch(first, totals=nothing, unfinished=nothing)
        most = 1 if self._playouts.is_hosted else _ROOM // self._width
        with suppress(Stopped):
            while (done := len(batch.records) // self._width) < games and not stopped():
                self._play_some(batch, first + done, min(games - done, most), stopped)
        batch.totals = added(batch.totals, take_totals(self._machine))
        batch.seconds = time.perf_counter() - began
        return batch

    def _play_some(self, batch: Batch, first: int, games: int, stopped: Callable[[], bool]) -> None:
        """A fault cuts it short, and so may an unfinished game."""
        machine, seed, fault = self._machine, self._job.seed, None
        machine[self._next_record] = self._records
        try:
            self._playouts.play(seed, first, games, self._results, stopped)
        except Fault as problem:
            fault = problem.diagnostic
        played = machine[Slot.PLAYED] + (fault is None)
        batch.records += machine.memory[self._records : self._records + self._width * played]
        if fault:
            batch.records += FAULTED.to_bytes(self._width, "little", signed=True)
            found = replace(fault, seed=game_seed(seed, first + played))
            batch.faults[first + played] = found, machine[Slot.DECISIONS]
        self._set_apart(batch, first, played, is_last_in_memory=fault is None)

    def _set_apart(self, batch: Batch, first: int, played: int, is_last_in_memory: bool) -> None:
        """Tallies each unfinished game once more, alone. Most builds stop at one, which spares a replay."""
        machine = self._machine
        results = machine.memory[self._results : self._results + 8 * played]
        # Each ending's first byte mostly tells, and a quick game is played faster than its figure is read.
        if 0 not in bytes(results)[4::8]:
            return
        endings = results.cast("i")[1::2].tolist()
        if all(endings):
            return
        batch.totals, machine[self._next_record] = added(batch.totals, take_totals(machine)), 0
        for number in reversed([number for number, ending in enumerate(endings) if not ending]):
            if is_last_in_memory and number == played - 1:
                machine.inspect("tally")
            else:
                self._playouts.play(self._job.seed, first + number, 1, self._results)
        batch.unfinished = added(batch.unfinished, take_totals(machine))


class WorkersLost(Exception):
    """No more games can be played. The message says why."""


class Workers(Protocol):
    # How long a batch should take.
    batch_seconds: float

    @property
    def size(self) -> int: ...

    def submit(self, *task: Any) -> Callable[[], Any]:
        """Gives a function that waits for the result. Earlier tasks are played first."""

    def close(self) -> None: ...


class Threads:
    """wasmtime releases the interpreter's lock, so threads are enough. The Python engine gains nothing."""

    # Short enough for Ctrl-C and a progress bar, and long enough that the call costs nothing.
    batch_seconds = 0.05

    def __init__(self, job: Job, size: int) -> None:
        self.size = size if job.engine == "wasm" else 1
        self._pool, self._stop = ThreadPoolExecutor(self.size), Event()
        self._idle: SimpleQueue[Any] = SimpleQueue()
        try:
            # Making machine code can take seconds, and this thread must stay free for Ctrl-C.
            for _ in range(self.size):
                self._idle.put(self._result(self._pool.submit(job.player)))
        except BaseException:
            self.close()
            raise

    def _play(self, *task: Any) -> Any:
        player = self._idle.get()
        try:
            return player.play(*task, self._stop.is_set)
        finally:
            self._idle.put(player)

    def submit(self, *task: Any) -> Callable[[], Any]:
        return partial(self._result, self._pool.submit(self._play, *task))

    def _result(self, ticket: Future[T]) -> T:
        # The signal may go to another thread, and then this one sees it only when it wakes.
        while not wait([ticket], 2 * self.batch_seconds).done:
            pass
        return ticket.result()

    def close(self) -> None:
        """Does not wait for a game that is under way."""
        self._stop.set()
        self._pool.shutdown(wait=False, cancel_futures=True)
