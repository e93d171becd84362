"""One build of a game, with its workers, in which any bots and plans can meet."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from scenarist import pipeline
from scenarist.balance.batches import FAULTED, Job, Workers
from scenarist.balance.learning.bouts import Bout, Contest, Outcome
from scenarist.balance.learning.candidates import candidates, is_symmetric, plan_text
from scenarist.balance.learning.plans import Catalogue, Integers, Plan
from scenarist.balance.simulation import course_of, workers_for
from scenarist.bots.seats import Bot, default_bot
from scenarist.front.link.setup import Setup
from scenarist.language.plans import Opening, Planning
from scenarist.language.program import Program
from scenarist.matches.match import require_playable
from scenarist.runtime.compiled.counters import TallyLayout
from scenarist.runtime.compiled.game import Game, game_seed
from scenarist.runtime.result import Result
from scenarist.support.diagnostics import Diagnostic, ScenarioError

Player = Bot | Plan
Progress = Callable[[int], None] | None
# Each worker gets this many shares of a round, so that a slow one holds up little.
_SHARES = 6
# A game that is near the limits on code and memory gets fewer.
_MOST_FEATURES = (2000, 500, 0)


class Played(NamedTuple):
    # With it, `run --seed` plays this game again.
    seed: int
    # None if it faulted or was not finished.
    result: Result | None
    decisions: int
    fault: Diagnostic | None
    # The game's own tally, if it was watched.
    tally: bytes


def _proposed(
    most: int, program: Program, openings: Sequence[Opening]
) -> tuple[str, Callable[[Planning], Catalogue]]:
    found = candidates(program, openings, most)
    return plan_text(found), partial(Catalogue, found, is_symmetric(program))


def build(target: str | Path, setup: Setup) -> tuple[Game, Catalogue]:
    for most in _MOST_FEATURES:
        try:
            game, catalogue = pipeline.learning_build(target, setup, partial(_proposed, most), most)
            break
        except ScenarioError as problem:
            if most == _MOST_FEATURES[-1] or any(one.code != "limit" for one in problem.diagnostics):
                raise
    require_playable(game)
    return game, catalogue


class Arena:
    """A result hangs on the bots and the seed alone, and not on the workers."""

    def __init__(
        self,
        target: str | Path,
        setup: Setup = pipeline.AS_WRITTEN,
        jobs: int | Callable[[Job], Workers] = 1,
        engine: str = "wasm",
    ) -> None:
        self.game, self.catalogue = build(target, setup)
        self.shape, self.usual = TallyLayout.of(self.game), default_bot(self.game)
        self.bot = lru_cache(256)(self._bot)
        self.on_played: Callable[[Sequence[Bout], Sequence[Outcome]], None] = lambda *_: None
        self._workers = workers_for(Contest(self.game, 0, engine, {}, None), jobs, 2**20)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *problem: object) -> None:
        self._workers.close()

    def _bot(self, player: Player) -> Bot:
        return player if isinstance(player, Bot) else self.weighing(self.catalogue.weights(player))

    def weighing(self, weights: Integers) -> Bot:
        """A bot with these weights, in whatever seat."""
        own = self.catalogue.packed(weights)
        return Bot("strategy", None, "a plan", tuple((seat, own) for seat in self.game.seats))

    def bout(self, players: Mapping[str, Player], seed: int, first: int, games: int) -> Bout:
        """The seats that are not named get the usual bot."""
        seated = {seat: players.get(seat, self.usual) for seat in self.game.seats}
        bots = {seat: one if isinstance(one, Bot) else self.bot(one) for seat, one in seated.items()}
        return Bout(bots, seed, first, games)

    def outcomes(self, bouts: Sequence[Bout], on_progress: Progress = None) -> list[Outcome]:
        outcomes = self._shared_out(bouts, on_progress)
        self.on_played(bouts, outcomes)
        return outcomes

    def _shared_out(self, bouts: Sequence[Bout], on_progress: Progress) -> list[Outcome]:
        step = -(-len(bouts) // (_SHARES * self._workers.size)) or 1
        shares = [bouts[start : start + step] for start in range(0, len(bouts), step)]
        outcomes: list[Outcome] = []
        for share, wait in [(share, self._workers.submit(share)) for share in shares]:
            outcomes += wait()
            if on_progress:
                on_progress(sum(bout.games for bout in share))
        return outcomes

    def spread(self, bouts: Sequence[Bout], on_progress: Progress = None) -> list[Outcome]:
        """For long bouts: all the workers share each one."""
        pieces, counts = list[Bout](), []
        for bout in bouts:
            step = -(-bout.games // (_SHARES * self._workers.size)) or 1
            starts = range(0, bout.games, step)
            pieces += (
                bout._replace(first=bout.first + at, games=min(step, bout.games - at)) for at in starts
            )
            counts.append(starts)
        parts, wholes = iter(self._shared_out(pieces, on_progress)), []
        for starts in counts:
            wholes.append(whole := Outcome())
            for start, part in zip(starts, parts, strict=False):
                whole.records += part.records
                whole.tallies += part.tallies
                whole.taken += part.taken
                whole.faults.update((start + place, fault) for place, fault in part.faults.items())
        self.on_played(bouts, wholes)
        return wholes

    def records(self, *outcomes: Outcome) -> Integers:
        """A row for each game."""
        joined = b"".join(outcome.records for outcome in outcomes)
        return np.frombuffer(joined, "<i8").reshape(-1, self.shape.record_words)

    def play(self, bouts: Sequence[Bout], on_progress: Progress = None) -> list[list[Played]]:
        return [self._played(*both) for both in zip(bouts, self.spread(bouts, on_progress), strict=True)]

    def _played(self, bout: Bout, outcome: Outcome) -> list[Played]:
        games, shape = [], self.shape
        for place, record in enumerate(self.records(outcome).tolist()):
            result, decisions = None, 0
            if record[0] != FAULTED:
                course = course_of(self.game, shape, record[0])
                result, decisions = course.result, course.decisions
                if result and shape.scores:
                    result.scores.update(zip(self.game.sides, record[-shape.scores :], strict=True))
            seed, tally = (
                game_seed(bout.seed, bout.first + place),
                outcome.tallies[place] if bout.watched else b"",
            )
            games.append(Played(seed, result, decisions, outcome.faults.get(place), tally))
        return games
