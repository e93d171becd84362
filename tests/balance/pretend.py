"""A game whose odds are known, with a learner that finds the best reply, for testing how a study reasons."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import product
from math import prod
from pathlib import Path
from random import Random

from scenarist import pipeline
from scenarist.balance.study.findings import Findings
from scenarist.balance.study.ground import Played
from scenarist.balance.study.stages import Study
from scenarist.front.link.setup import Setup
from scenarist.runtime.compiled.game import game_seed, mix
from scenarist.runtime.result import Result


@dataclass(frozen=True)
class Pick:
    """One of these moves, at random."""

    moves: tuple
    banned: frozenset = frozenset()


class Pretend:
    """Each seat makes one move. `odds(*moves)` gives each seat's chance to win, and the rest is a draw."""

    usual_work = 1000

    def __init__(self, moves, odds, seats=2, written=None, learns_from=0, stops_at=None):
        game = pipeline.load("examples/deck-builder" if seats > 2 else "classics/pig", _players(seats))
        tally = game.tally._replace(figures=())
        self.game = replace(game, has_strategy=bool(written), has_secrets=True, tally=tally, scores=None)
        self.moves, self.odds, self.learns_from, self.stops_at = tuple(moves), odds, learns_from, stops_at
        self.random = Pick(self.moves)
        self.usual = Pick((written,)) if written else self.random
        self.results = [Result("win", "won", None, [seat], [seat]) for seat in game.seats]
        self.drawn, self.games = Result("draw", "drawn", None, [], []), 0

    def options(self, seats):
        return [("make", move) for move in self.moves]

    def without(self, player, option):
        banned = player.banned | {option[1]}
        left = [tuple(move for move in some if move not in banned) for some in (player.moves, self.moves)]
        return Pick(left[0] or left[1], banned)

    def favouring(self, player, option, nudge):
        return replace(player, moves=(option[1],)) if nudge > 1000 else player

    def _spend(self, games, advance):
        if self.stops_at is not None and self.games + games > self.stops_at:
            raise KeyboardInterrupt
        self.games += games
        advance(games)

    def play(self, matches, watched, advance):
        played, taken = [], Counter()
        for seated, seed, first, games in matches:
            self._spend(games, advance)
            played.append([self._game(seated, game_seed(seed, first + n), taken) for n in range(games)])
        return played, taken

    def _game(self, seated, seed, taken):
        picks = [seated[seat].moves for seat in self.game.seats]
        moves = [some[(seed >> 8 * n) % 251 % len(some)] for n, some in enumerate(picks)]
        taken.update((seat, "make", move) for seat, move in zip(self.game.seats, moves, strict=True))
        # Other moves meet other dice, as they do in a real game.
        luck = mix(seed + sum(map(self.moves.index, moves))) % 10_000 / 10_000
        for result, chance in zip(self.results, self.odds(*moves), strict=True):
            if (luck := luck - chance) < 0:
                return Played(result, 2)
        return Played(self.drawn, 2)

    def learn(self, task, start, advance):
        seats, rivals, games, seed, _ = task
        self._spend(games, advance)
        start, place = start or self.usual, self.game.seats.index(seats[0])
        if games < self.learns_from:
            return start

        def chance(move):
            total = 0
            for seated, weight in rivals:
                picks = [(move,) if seat in seats else seated[seat].moves for seat in self.game.seats]
                total += (
                    weight * sum(self.odds(*all_)[place] for all_ in product(*picks)) / prod(map(len, picks))
                )
            return round(total, 9)

        allowed = [move for move in self.moves if move not in start.banned]
        return Pick((max(Random(seed).sample(allowed, len(allowed)), key=chance),), start.banned)

    def habits(self, plan, seats):
        return [(f"makes {plan.moves[0]}", self.usual)]

    def text(self, plan, seats, title):
        return " ".join(plan.moves)


def _players(seats):
    return Setup((("players", str(seats)),) if seats > 2 else ())


def duel(table):
    """The first seat's chance, by both moves."""
    return lambda ours, theirs: (table(ours, theirs), 1 - table(ours, theirs))


def studied(ground, budget, seed=1):
    study = Study(ground, budget, seed)
    study.run()
    return Findings(study, lambda bots, seed: f"{bots} {seed}").report(Path("plans"))
