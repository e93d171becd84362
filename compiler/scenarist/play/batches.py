"""Plays runs of numbered games, on threads. A game depends on the seed and its number alone."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from queue import SimpleQueue
from threading import Event, Thread
from typing import Any, Protocol

from scenarist.compiled.game import Game, game_seed
from scenarist.compiled.memory import LOG_BYTES, Slot
from scenarist.compiled.tally import Shape
from scenarist.diagnostics import Diagnostic
from scenarist.play.bots import Bot
from scenarist.play.machine import Fault
from scenarist.play.playouts import Playouts
from scenarist.play.tally import take_totals

# The first word in the record of a game that faulted.
FAULTED = -1
_ROOM = LOG_BYTES // 4
_GRACE_SECONDS = 0.3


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
        self._waiting: SimpleQueue[tuple[Future[Batch], int, int] | None] = SimpleQueue()
        self._stop = Event()
        # Unlike an executor's threads, daemons let the program end in the middle of a long game.
        self._threads = [Thread(target=self._work, args=[Player(job)], daemon=True) for _ in range(self.size)]
        for thread in self._threads:
            thread.start()

    def _work(self, player: Player) -> None:
        while (task := self._waiting.get()) and not self._stop.is_set():
            future, first, games = task
            try:
                future.set_result(player.play(first, games, self._stop.is_set))
            except Exception as problem:
                future.set_exception(problem)

    def submit(self, first: int, games: int) -> Future[Batch]:
        future: Future[Batch] = Future()
        self._waiting.put((future, first, games))
        return future

    def result(self, ticket: Future[Batch]) -> Batch:
        while True:
            # The signal may go to another thread, and then this one sees it only when it wakes.
            try:
                return ticket.result(self.batch_seconds * 2)
            except TimeoutError:
                continue

    def close(self) -> None:
        self._stop.set()
        for _ in self._threads:
            self._waiting.put(None)
        deadline = time.monotonic() + _GRACE_SECONDS
        for thread in self._threads:
            thread.join(max(0.0, deadline - time.monotonic()))
