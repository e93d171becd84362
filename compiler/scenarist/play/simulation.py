"""Plays many random games inside an engine, and adds up how they ended."""

import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from threading import Event, Lock

from scenarist.compiled.game import Game, game_seed
from scenarist.compiled.memory import LOG_BYTES, Slot
from scenarist.diagnostics import Diagnostic
from scenarist.play.machine import Fault, Machine
from scenarist.play.match import require_playable, result_of

# A batch is short enough for Ctrl-C and a progress bar, and long enough that the call costs nothing.
_BATCH_SECONDS = 0.05
_LARGEST_BATCH = 200_000


@dataclass
class Summary:
    games: int = 0
    wins: dict[str, int] = field(default_factory=dict)
    # Wins by sides that nobody plays.
    automaton_wins: dict[str, int] = field(default_factory=dict)
    draws: int = 0
    unfinished: int = 0
    faults: int = 0
    endings: dict[str, int] = field(default_factory=dict)
    decisions: int = 0
    seconds: float = 0.0
    interrupted: bool = False
    # The first game that showed each different fault.
    diagnostics: list[Diagnostic] = field(default_factory=list)


class _Job:
    def __init__(self, games: int, seed: int, on_progress: Callable[[int], None] | None) -> None:
        self.results: Counter[int] = Counter()
        self.faults: dict[object, tuple[int, Diagnostic]] = {}
        self.faulted = self.decisions = 0
        self.stop = Event()
        self._next, self._games, self._seed, self._on_progress = 0, games, seed, on_progress
        self._lock = Lock()

    def work(self, machine: Machine) -> None:
        batch = 1
        while not self.stop.is_set():
            with self._lock:
                first, self._next = self._next, min(self._next + batch, self._games)
                end = self._next
            if first == end:
                return
            began = time.perf_counter()
            while first < end:
                first += self._play(machine, first, end - first)
            fitting = batch * _BATCH_SECONDS / max(time.perf_counter() - began, 1e-6)
            batch = max(1, min(int(fitting), 4 * batch, _LARGEST_BATCH))

    def _play(self, machine: Machine, first: int, games: int) -> int:
        """Plays up to the first fault, and gives how many games that was."""
        # The log is off, but a fault may put its message at the start.
        results, fault = machine.layout["log"] + LOG_BYTES // 2, None
        machine[Slot.PLAYED_DECISIONS] = 0
        try:
            machine.run("playouts", self._seed, first, games, results)
        except Fault as problem:
            games, fault = machine[Slot.PLAYED], problem.diagnostic
        faulted = fault is not None
        counted = Counter(machine.memory[results : results + 8 * games].cast("q"))
        with self._lock:
            self.results.update(counted)
            self.decisions += machine[Slot.PLAYED_DECISIONS]
            if fault is not None:
                self._record_fault(machine, first + games, fault)
            if self._on_progress:
                self._on_progress(games + faulted)
        return games + faulted

    def _record_fault(self, machine: Machine, number: int, fault: Diagnostic) -> None:
        found = replace(fault, seed=game_seed(self._seed, number))
        self.faulted += 1
        self.decisions += machine[Slot.DECISIONS]
        key = (found.code, found.place)
        if key not in self.faults or number < self.faults[key][0]:
            self.faults[key] = number, found


def simulate(
    game: Game,
    games: int,
    seed: int = 0,
    engine: str = "wasm",
    jobs: int = 1,
    max_decisions: int | None = None,
    on_progress: Callable[[int], None] | None = None,
) -> Summary:
    """The totals depend on the seed alone. Ctrl-C gives those of the games so far."""
    require_playable(game)
    # wasmtime releases the interpreter's lock, so threads are enough; the Python engine gains nothing.
    machines = [Machine(game, engine) for _ in range(max(1, min(jobs, games)) if engine == "wasm" else 1)]
    for machine in machines:
        machine[Slot.STOP_AT] = game.data["decision_limit"] if max_decisions is None else max_decisions
    job, summary = _Job(games, seed, on_progress), Summary(wins=dict.fromkeys(game.seats, 0))
    began = time.perf_counter()
    with ThreadPoolExecutor(len(machines)) as threads:
        try:
            list(threads.map(job.work, machines))
        except KeyboardInterrupt:
            summary.interrupted = True
        finally:
            job.stop.set()
    summary.seconds = time.perf_counter() - began
    summary.games = job.results.total() + job.faulted
    summary.faults, summary.decisions = job.faulted, job.decisions
    summary.diagnostics = [found for _, found in sorted(job.faults.values(), key=lambda fault: fault[0])]
    for packed, count in sorted(job.results.items()):
        if not packed:
            summary.unfinished += count
            continue
        result = result_of(game, packed >> 32, packed & 0xFFFFFFFF)
        summary.endings[result.label] = summary.endings.get(result.label, 0) + count
        summary.draws += count if result.outcome == "draw" else 0
        for seat in result.winners:
            summary.wins[seat] += count
        for side in result.sides:
            if not game.data["players"][game.sides.index(side)]:
                summary.automaton_wins[side] = summary.automaton_wins.get(side, 0) + count
    return summary
