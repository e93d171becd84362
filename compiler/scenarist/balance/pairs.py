"""Plays two games on the same seeds, and keeps what it takes to compare them. Memory does not grow."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress
from operator import sub
from typing import NamedTuple

from scenarist.balance.batches import FAULTED, Batch, Job, Workers, WorkersLost, added
from scenarist.balance.simulation import (
    Ledger,
    course_of,
    next_size,
    undisturbed,
    with_log_if_it_faults,
    workers_for,
)
from scenarist.matches.match import require_playable
from scenarist.runtime.compiled.counters import TallyLayout

# The games are summed in at most 2**7 blocks, whose spread gives the interval of a mean.
_BLOCK_BITS = 7
_BATCHES_A_TURN = 8


class Outcome(NamedTuple):
    """How a game ended, in names that two compiled games can share."""

    # `win`, `draw`, `loss`, `unfinished` or `fault`.
    kind: str
    ending: str | None = None
    winners: tuple[str, ...] = ()
    automata: tuple[str, ...] = ()


@dataclass
class Block:
    """Sums over the finished games among some."""

    games: int
    decisions: int
    # The rest of their records, word by word: each tracked figure's last value, and then the scores.
    lasts: list[int]
    totals: list[int]

    def __add__(self, other: Block) -> Block:
        sums = added(self.lasts, other.lasts), added(self.totals, other.totals)
        return Block(self.games + other.games, self.decisions + other.decisions, *sums)


def block_size(number: int) -> int:
    """That of every block, while this is the number of the latest game."""
    return 1 << max(0, number.bit_length() - _BLOCK_BITS)


class Run:
    """One of the two."""

    def __init__(self, job: Job) -> None:
        self.job, self.ledger, self._shape = job, Ledger(job), TallyLayout.of(job.game)
        self.blocks: list[Block] = []
        self._course = lru_cache(maxsize=2**16)(self._course_of)

    def _course_of(self, record: int) -> tuple[Outcome, int]:
        if record == FAULTED:
            return Outcome("fault"), 0
        game = self.job.game
        course = course_of(game, self._shape, record)
        if not (result := course.result):
            return Outcome("unfinished"), course.decisions
        automata = sorted(side for side in result.sides if not game.players[game.sides.index(side)])
        return Outcome(
            result.outcome, result.label, (*sorted(result.winners),), (*automata,)
        ), course.decisions

    def add(self, batch: Batch) -> list[tuple[Outcome, int]]:
        """It lies within one block. Gives each game's outcome and decisions."""
        self.ledger.add(batch)
        words, width = memoryview(batch.records).cast("q").tolist(), self._shape.record_words
        courses = list(map(self._course, words[::width]))
        finished = [outcome.ending is not None for outcome, _ in courses]
        block = Block(
            sum(finished),
            sum(decisions for _, decisions in compress(courses, finished)),
            [sum(compress(words[at::width], finished)) for at in range(1, width)],
            list(map(sub, batch.totals, batch.unfinished)),
        )
        if batch.first % block_size(batch.first):
            block = self.blocks.pop() + block
        elif len(self.blocks) == 1 << _BLOCK_BITS:
            self.blocks = [
                one + other for one, other in zip(self.blocks[::2], self.blocks[1::2], strict=True)
            ]
        self.blocks.append(block)
        return courses


class Pairs:
    def __init__(self, before: Job, after: Job) -> None:
        self.before, self.after = Run(before), Run(after)
        self.outcomes: Counter[tuple[Outcome, Outcome]] = Counter()
        # The number of the first game with each of those.
        self.earliest: dict[tuple[Outcome, Outcome], int] = {}
        # The pairs with the same outcome after as many decisions.
        self.alike, self.seconds = 0, 0.0
        self.interrupted, self.trouble = False, ""

    @property
    def games(self) -> int:
        return self.after.ledger.games

    def play(
        self,
        games: int,
        jobs: int | Callable[[Job], Workers] = 1,
        on_progress: Callable[[int], None] = lambda games: None,
    ) -> None:
        """What comes of it depends on the seed and `games` alone. Ctrl-C leaves the pairs so far."""
        try:
            with ExitStack() as playing:
                crews = []
                for run in (self.before, self.after):
                    require_playable(run.job.game)
                    job = with_log_if_it_faults(run.job, games)
                    crews.append(playing.enter_context(closing(workers_for(job, jobs, games))))
                self._take_turns(games, crews[0], crews[1], on_progress)
        except WorkersLost as problem:
            self.trouble = str(problem)
        except KeyboardInterrupt:
            pass
        self.interrupted = self.games < games

    def _take_turns(
        self, games: int, before: Workers, after: Workers, on_progress: Callable[[int], None]
    ) -> None:
        """Only one of the two has work at a time, so that they use no more cores than were asked for."""
        size, began = 1, time.perf_counter()
        while self.games < games:
            first, spans = self.games, list[tuple[int, int]]()
            most = _BATCHES_A_TURN * before.size if before.size > 1 else 1
            while first < games and len(spans) < most:
                spans.append((first, min(size, games - first, block_size(first) - first % block_size(first))))
                first += spans[-1][1]
            earlier = [wait() for wait in [before.submit(*span) for span in spans]]
            waits = [after.submit(*span) for span in spans]
            for (_, played), old, wait in zip(spans, earlier, waits, strict=True):
                new = wait()
                with undisturbed():
                    self._add(old, new)
                    self.seconds = time.perf_counter() - began
                on_progress(played)
                size = next_size(size, played, max(old.seconds, new.seconds), before)

    def _add(self, old: Batch, new: Batch) -> None:
        courses = list(zip(self.before.add(old), self.after.add(new), strict=True))
        for (one, other), games in Counter(courses).items():
            if (outcomes := (one[0], other[0])) not in self.earliest:
                self.earliest[outcomes] = old.first + courses.index((one, other))
            self.outcomes[outcomes] += games
            self.alike += games * (one == other)
