"""Plays many games between bots, and adds up how they went."""

from __future__ import annotations

import signal
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from threading import current_thread, main_thread
from typing import TypeVar

from scenarist.balance.batches import FAULTED, Batch, Job, Threads, Workers, WorkersLost, added
from scenarist.bots.seats import Bot, bots_for, default_bot, searches, seat_and_bot
from scenarist.matches.match import require_playable
from scenarist.runtime.compiled.counters import FIRST_BITS, TallyLayout
from scenarist.runtime.compiled.game import Game, game_seed
from scenarist.runtime.result import Result, result_of
from scenarist.support.diagnostics import Diagnostic

_LARGEST_BATCH = 50_000
# Batches are added in order. Each worker may run this far ahead of a slow one.
_BATCHES_AHEAD = 8
T = TypeVar("T")
_GAMES_LOGGED = 20


@dataclass(frozen=True)
class GameRecord:
    """How a game went. An unfinished one has no result."""

    result: Result | None
    first: str | None
    decisions: int


@dataclass(frozen=True)
class Alike:
    """The games that took one course, and the seed of the earliest."""

    course: GameRecord
    games: int
    seed: int


@dataclass
class Summary:
    games: int = 0
    wins: dict[str, int] = field(default_factory=dict)
    # Wins by sides that nobody plays.
    automaton_wins: dict[str, int] = field(default_factory=dict)
    draws: int = 0
    # Games that nobody wins.
    losses: int = 0
    unfinished: int = 0
    faults: int = 0
    endings: dict[str, int] = field(default_factory=dict)
    decisions: int = 0
    seconds: float = 0.0
    interrupted: bool = False
    # The first game that showed each different fault.
    diagnostics: list[Diagnostic] = field(default_factory=list)
    # Why the workers could not go on, if that is what interrupted it.
    trouble: str | None = None
    # Of the games without a fault: how they went, and the totals that `runtime/totals.py` reads.
    courses: list[Alike] = field(default_factory=list, repr=False)
    totals: list[int] = field(default_factory=list, repr=False)
    unfinished_totals: list[int] = field(default_factory=list, repr=False)


def course_of(game: Game, shape: TallyLayout, record: int) -> GameRecord:
    late = shape.decisions_shift(len(game.endings))
    ending = record % (1 << late) >> shape.ending_shift
    first = (record >> shape.first_shift) % (1 << FIRST_BITS)
    result = result_of(game, ending, record % (1 << shape.first_shift)) if ending else None
    return GameRecord(result, game.sides[first - 1] if first else None, record % 2**64 >> late)


class NeedsMemory(Exception):
    """A strategy has read what it cannot see, in a build where no seat remembers."""


def in_the_quickest_build(bots: Iterable[str], play: Callable[[bool], T]) -> T:
    """`play(knows)` loads the game and plays it. Both builds play the same games, if they can."""
    if not any(searches(seat_and_bot(words)[1]) for words in bots):
        with suppress(NeedsMemory):
            return play(False)
    return play(True)


class Ledger:
    """Batches, added up. It grows with the different courses that games take, not with the games."""

    def __init__(self, job: Job) -> None:
        self.job, self._shape = job, TallyLayout.of(job.game)
        self.games, self._decisions_before_faults, self.seconds = 0, 0, 0.0
        self._records: Counter[int] = Counter()
        self._earliest: dict[int, int] = {}
        self._totals = self._unfinished = [0] * self._shape.words
        self._faults: dict[object, Diagnostic] = {}

    def add(self, batch: Batch) -> int:
        """Gives the number of games in it."""
        if self.job.game.is_forgetful and any(found.code == "peeking" for found, _ in batch.faults.values()):
            raise NeedsMemory
        records = memoryview(batch.records).cast("q")[:: self._shape.record_words].tolist()
        self._records.update(records)
        place = 0
        # A counter keeps its keys in the order in which they first came.
        for record in islice(self._records, len(self._earliest), None):
            place = records.index(record, place)
            self._earliest[record] = batch.first + place
        self._totals = added(self._totals, batch.totals)
        self._unfinished = added(self._unfinished, batch.unfinished)
        for found, decisions in batch.faults.values():
            self._faults.setdefault((found.code, found.place), found)
            self._decisions_before_faults += decisions
        self.games += len(records)
        return len(records)

    def summary(self) -> Summary:
        game, shape = self.job.game, self._shape
        made = Summary(self.games, dict.fromkeys(game.seats, 0), seconds=self.seconds, totals=[*self._totals])
        made.faults, made.diagnostics = self._records[FAULTED], list(self._faults.values())
        made.decisions, made.unfinished_totals = self._decisions_before_faults, [*self._unfinished]
        for counter in range(shape.counters):
            # Which batches see a remembered value worked out depends on how the games were spread.
            made.totals[shape.ever(counter)] = min(made.totals[shape.ever(counter)], 1)
            made.unfinished_totals[shape.ever(counter)] = 0
        for record, games in self._records.items():
            if record != FAULTED:
                seed = game_seed(self.job.seed, self._earliest[record])
                made.courses.append(Alike(course_of(game, shape, record), games, seed))
                _count(game, made, made.courses[-1].course, games)
        made.endings = dict(sorted(made.endings.items(), key=lambda ending: (-ending[1], ending[0])))
        return made


def _count(game: Game, summary: Summary, course: GameRecord, games: int) -> None:
    summary.decisions += course.decisions * games
    if (result := course.result) is None:
        summary.unfinished += games
        return
    summary.endings[result.label] = summary.endings.get(result.label, 0) + games
    summary.draws += games if result.outcome == "draw" else 0
    summary.losses += games if result.outcome == "loss" else 0
    for seat in result.winners:
        summary.wins[seat] += games
    for side in result.sides:
        if not game.players[game.sides.index(side)]:
            summary.automaton_wins[side] = summary.automaton_wins.get(side, 0) + games


@contextmanager
def undisturbed() -> Iterator[None]:
    """Puts off Ctrl-C, so that a batch is added whole or not at all."""
    if current_thread() is not main_thread() or signal.getsignal(signal.SIGINT) != signal.default_int_handler:
        yield
        return
    pressed = []
    signal.signal(signal.SIGINT, lambda *_: pressed.append(True))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    if pressed:
        raise KeyboardInterrupt


def play_up_to(
    games: int,
    ledger: Ledger,
    workers: Workers,
    on_progress: Callable[[int], None] | None = None,
    on_batch: Callable[[Batch], None] | None = None,
) -> None:
    """Plays until the ledger holds this many games, and closes the workers. It always holds the earliest."""
    pending: deque[Callable[[], Batch]] = deque()
    handed_out, size, began = ledger.games, 1, time.perf_counter()
    with closing(workers):
        try:
            while ledger.games < games:
                ahead = _BATCHES_AHEAD * workers.size if workers.size > 1 else 1
                while handed_out < games and len(pending) < ahead:
                    share = max(1, min(size, (games - handed_out) // workers.size))
                    pending.append(workers.submit(handed_out, share))
                    handed_out += share
                batch = pending.popleft()()
                with undisturbed():
                    played = ledger.add(batch)
                    if on_batch:
                        on_batch(batch)
                if on_progress:
                    on_progress(played)
                size = next_size(size, played, batch.seconds, workers)
        finally:
            ledger.seconds += time.perf_counter() - began


def next_size(size: int, played: int, seconds: float, workers: Workers) -> int:
    """How many games the next batch should hold, now that some have taken this long."""
    fitting = int(played * workers.batch_seconds / max(seconds, 1e-6))
    return max(1, min(fitting, 4 * size, _LARGEST_BATCH))


def simulate(
    game: Game,
    games: int,
    seed: int = 0,
    engine: str = "wasm",
    jobs: int | Callable[[Job], Workers] = 1,
    max_decisions: int | None = None,
    on_progress: Callable[[int], None] | None = None,
    bots: Mapping[str, Bot] | None = None,
    on_batch: Callable[[Batch], None] | None = None,
) -> Summary:
    """`jobs` is a number of threads, or makes other workers. The totals do not depend on it.

    Ctrl-C gives the totals of the games so far.
    """
    require_playable(game)
    ledger = Ledger(Job(game, seed, engine, {**bots_for(game), **(bots or {})}, max_decisions))
    trouble = None
    try:
        ledger = Ledger(with_log_if_it_faults(ledger.job, games))
        play_up_to(games, ledger, workers_for(ledger.job, jobs, games), on_progress, on_batch)
    except WorkersLost as problem:
        trouble = str(problem)
    except KeyboardInterrupt:
        pass
    summary = ledger.summary()
    summary.interrupted, summary.trouble = summary.games < games, trouble
    return summary


def with_log_if_it_faults(job: Job, games: int) -> Job:
    """A line of the log is worked out only while the log is on, which is slower.

    So the first games are tried here with it on. If that changes their faults, all are played with it on.
    """
    quick = {seat: default_bot(job.game) if bot.kind == "mcts" else bot for seat, bot in job.bots.items()}

    def faults(logged: bool) -> tuple[int, list[Diagnostic]]:
        ledger = Ledger(replace(job, bots=quick, logged=logged))
        play_up_to(min(games, _GAMES_LOGGED), ledger, Threads(ledger.job, 1))
        summary = ledger.summary()
        return summary.faults, summary.diagnostics

    met = faults(logged=True)
    return replace(job, logged=True) if met[0] and met != faults(logged=False) else job


def workers_for(job: Job, jobs: int | Callable[[Job], Workers], games: int) -> Workers:
    return Threads(job, max(1, min(jobs, games))) if isinstance(jobs, int) else jobs(job)
