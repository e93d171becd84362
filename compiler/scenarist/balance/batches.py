"""Plays runs of numbered games, on threads. A game depends on the seed and its number alone."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace
from queue import SimpleQueue
from threading import Event
from typing import Any, Protocol, TypeVar

from scenarist.bots.seats import Bot
from scenarist.matches.playouts import Playouts
from scenarist.runtime.compiled.counters import Shape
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

    @property
    def limit(self) -> int:
        return self.game.data["decision_limit"] if self.max_decisions is None else self.max_decisions


@dataclass
class Batch:
    first: int
    # A record for each game, as `compiled/tally.py` lays it out.
    records: bytearray = field(default_factory=bytearray)
    totals: list[int] = field(default_factory=list)
    # By the game's number: the fault, and the decisions before it.
    faults: dict[int, tuple[Diagnostic, int]] = field(default_factory=dict)
    seconds: float = 0.0


class Player:
    def __init__(self, job: Job) -> None:
        self._job, self._playouts = job, Playouts(job.game, job.engine, job.bots, job.max_decisions)
        self._width = 8 * Shape.of(job.game.data).record_words

    def play(self, first: int, games: int, stopped: Callable[[], bool] = bool) -> Batch:
        batch, began = Batch(first), time.perf_counter()
        while (done := len(batch.records) // self._width) < games and not stopped():
            self._up_to_a_fault(batch, first + done, min(games - done, _ROOM // self._width), stopped)
        batch.totals, batch.seconds = take_totals(self._playouts.machine), time.perf_counter() - began
        return batch

    def _up_to_a_fault(self, batch: Batch, first: int, games: int, stopped: Callable[[], bool]) -> None:
        machine, seed = self._playouts.machine, self._job.seed
        # The log is off, but a fault may put its message at the start.
        results, records = machine.layout["log"] + 2 * _ROOM, machine.layout["log"] + 3 * _ROOM
        machine[self._job.game.data["tally"]["totals"] - 8] = records
        last = b""
        try:
            games = self._playouts.play(seed, first, games, results, stopped)
        except Fault as problem:
            games, last = machine[Slot.PLAYED], FAULTED.to_bytes(self._width, "little", signed=True)
            found = replace(problem.diagnostic, seed=game_seed(seed, first + games))
            batch.faults[first + games] = found, machine[Slot.DECISIONS]
        batch.records += machine.memory[records : records + self._width * games]
        batch.records += last


class WorkersLost(Exception):
    """No more games can be played. The message says why."""


class Workers(Protocol):
    # How long a batch should take.
    batch_seconds: float

    @property
    def size(self) -> int: ...

    def submit(self, first: int, games: int) -> Any: ...

    def result(self, ticket: Any) -> Batch: ...

    def close(self) -> None: ...


class Threads:
    """wasmtime releases the interpreter's lock, so threads are enough. The Python engine gains nothing."""

    # Short enough for Ctrl-C and a progress bar, and long enough that the call costs nothing.
    batch_seconds = 0.05

    def __init__(self, job: Job, size: int) -> None:
        self.size = size if job.engine == "wasm" else 1
        self._pool, self._stop = ThreadPoolExecutor(self.size), Event()
        self._idle: SimpleQueue[Player] = SimpleQueue()
        try:
            # Making machine code can take seconds, and this thread must stay free for Ctrl-C.
            for _ in range(self.size):
                self._idle.put(self.result(self._pool.submit(Player, job)))
        except BaseException:
            self.close()
            raise

    def _play(self, first: int, games: int) -> Batch:
        player = self._idle.get()
        try:
            return player.play(first, games, self._stop.is_set)
        finally:
            self._idle.put(player)

    def submit(self, first: int, games: int) -> Future[Batch]:
        return self._pool.submit(self._play, first, games)

    def result(self, ticket: Future[T]) -> T:
        # The signal may go to another thread, and then this one sees it only when it wakes.
        while not wait([ticket], 2 * self.batch_seconds).done:
            pass
        return ticket.result()

    def close(self) -> None:
        """Does not wait for a game that is under way."""
        self._stop.set()
        self._pool.shutdown(wait=False, cancel_futures=True)
