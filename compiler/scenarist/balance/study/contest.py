"""Plays and learns for teams, within a budget, and turns each game into every team's share and payoff."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean, pstdev

from scenarist.balance.study import estimates
from scenarist.balance.study.estimates import Estimate
from scenarist.balance.study.ground import Ground, Match, Played, Player, Task
from scenarist.balance.study.mixes import Lineup, Mix
from scenarist.balance.study.purse import Purse
from scenarist.runtime.compiled.game import Game, game_seed
from scenarist.runtime.result import Result
from scenarist.support.diagnostics import Diagnostic

Team = tuple[str, ...]
# Hears what is being done, and what further part of the budget has gone.
Tell = Callable[[str, float], None]
_FEWEST_GAMES = 100


class Spent(Exception):
    """The budget cannot pay for what was asked."""


def teams_in(game: Game, results: Sequence[Result]) -> list[Team]:
    """Seats that only ever win together are a team. So are all, if it is the game that beats them."""
    won = {frozenset(result.winners) for result in results}
    if not any(won) and 2 * sum(result.outcome == "draw" for result in results) < len(results):
        return [tuple(game.seats)]
    by_wins: dict[object, list[str]] = {}
    for seat in game.seats:
        by_wins.setdefault(frozenset(winners for winners in won if seat in winners) or seat, []).append(seat)
    return [tuple(team) for team in by_wins.values()]


@dataclass(frozen=True)
class Scale:
    """Turns a score into a payoff that is spread as a share is, so that the same margins suit both."""

    centre: float
    unit: float

    def payoff(self, score: float) -> float:
        return 0.5 + (score - self.centre) / self.unit

    def score(self, payoff: float) -> float:
        return self.centre + (payoff - 0.5) * self.unit


@dataclass(frozen=True)
class Stakes:
    """Who plays together, and for what."""

    teams: Sequence[Team]
    # Only if they play for scores.
    scale: Scale | None = None

    @classmethod
    def of(cls, game: Game, results: Sequence[Result]) -> Stakes:
        """Rivals play for scores only if one's gain is another's loss. Otherwise they might collude."""
        plain = cls(teams_in(game, results))
        if game.scores is None or not results:
            return plain
        scores = [plain.scores(result) for result in results]
        each = [score for row in scores for score in row]
        if not pstdev(each) or (len(plain.teams) > 1 and len({round(sum(row), 6) for row in scores}) > 1):
            return plain
        return cls(plain.teams, Scale(fmean(each), 2 * pstdev(each)))

    def scores(self, result: Result) -> list[float]:
        return [fmean(result.scores[seat] for seat in team) for team in self.teams]

    def shares(self, result: Result | None) -> list[float]:
        """Rivals split a shared win, a draw, and a game that has no result."""
        if result is None or result.outcome == "draw":
            return [1 / len(self.teams) if len(self.teams) > 1 else 0.0] * len(self.teams)
        won = [any(seat in result.winners for seat in team) for team in self.teams]
        return [one / max(sum(won), 1) for one in won]

    def payoffs(self, result: Result | None) -> list[float]:
        if self.scale is None:
            return self.shares(result)
        return [*map(self.scale.payoff, self.scores(result))] if result else [0.5] * len(self.teams)


@dataclass
class Games:
    """Games on one run of seeds, in order."""

    stakes: Stakes
    # The seed of each one's simulation, and its number in that.
    places: list[tuple[int, int]]
    lineups: list[Lineup]
    played: list[Played]
    # How often each seat took each option, in all of them.
    taken: Counter[tuple[str, str, str]] = field(default_factory=Counter)

    def __len__(self) -> int:
        return len(self.played)

    def seed(self, number: int) -> int:
        return game_seed(*self.places[number])

    def _by_team(self, figures: Callable[[Result | None], list[float]]) -> list[Sequence[float]]:
        # Games that end alike mostly share one result.
        results = {id(one.result): one.result for one in self.played}
        known = {key: figures(result) for key, result in results.items()}
        rows = [known[id(one.result)] for one in self.played]
        return [[row[team] for row in rows] for team in range(len(self.stakes.teams))]

    @cached_property
    def shares(self) -> list[Sequence[float]]:
        return self._by_team(self.stakes.shares)

    @cached_property
    def payoffs(self) -> list[Sequence[float]]:
        return self._by_team(self.stakes.payoffs) if self.stakes.scale else self.shares

    def share(self, team: int) -> Estimate:
        return estimates.mean(self.shares[team])

    def payoff(self, team: int) -> Estimate:
        return estimates.mean(self.payoffs[team])

    def gain_over(self, before: Games, team: int) -> Estimate:
        return estimates.gain(before.payoffs[team], self.payoffs[team])


class Contest:
    def __init__(self, ground: Ground, games: int | None, seed: int) -> None:
        """Without a number of games, it has the default budget."""
        self.ground, self.games, self._doing, self._told = ground, 0, "", 0.0
        self._purse = None if games else Purse(ground.start_counting())
        # With a purse, these two are in games at the latest price.
        self.budget, self.spent = self._purse.budget if self._purse else games or 0, 0
        # Until the first games tell better, each seat is a team.
        self.stakes = Stakes([(seat,) for seat in ground.game.seats])
        self.faults: dict[object, Diagnostic] = {}
        self.tell: Tell = lambda *_: None
        self._seed, self._runs = seed, 0

    @property
    def doing(self) -> str:
        return self._doing

    @doing.setter
    def doing(self, stage: str) -> None:
        self._doing = stage
        self._advance(0)

    @property
    def teams(self) -> range:
        return range(len(self.stakes.teams))

    @property
    def left(self) -> int:
        return self.budget - self.spent

    def fresh(self) -> int:
        """The name of a run of seeds that nothing has been played on."""
        self._runs += 1
        return game_seed(self._seed, self._runs)

    def _advance(self, games: int) -> None:
        self.games += games
        self.spent += games
        told, self._told = self._told, self.spent / self.budget
        self.tell(self.doing, self._told - told)

    def reckon(self, kept: int = 0) -> None:
        """Sets the default budget by what games have cost. Only between steps, so that each can be paid.

        However dear they were, `kept` games are left.
        """
        if self._purse:
            self._purse.reckon(self.games, self.ground.work)
            self.budget = self._purse.budget
            self.spent = min(self._purse.spent, self.budget - kept)

    def _seated(self, lineup: Lineup) -> dict[str, Player]:
        return {
            seat: one.player for team, one in zip(self.stakes.teams, lineup, strict=True) for seat in team
        }

    def play(self, mix: Mix, games: int, run: int, first: int = 0, watched: bool = False) -> Games:
        if games > self.left:
            raise Spent
        # Each part has seeds of its own, so that a seed meets the same rivals when one team changes.
        drawn = mix.drawn(run + first, games)
        counts = sorted(Counter(drawn).items())
        matches = [Match(self._seated(mix.parts[part][0]), run + part, first, many) for part, many in counts]
        played, taken = self.ground.play(matches, watched, self._advance)
        runs = {part: enumerate(some, first) for (part, _), some in zip(counts, played, strict=True)}
        in_order = [(part, *next(runs[part])) for part in drawn]
        made = Games(
            self.stakes,
            [(run + part, number) for part, number, _ in in_order],
            [mix.parts[part][0] for part in drawn],
            [one for _, _, one in in_order],
            taken,
        )
        self._note_faults(made.played)
        return made

    def _note_faults(self, played: Iterable[Played]) -> None:
        for fault in filter(None, (one.fault for one in played)):
            self.faults.setdefault((fault.code, fault.place), fault)

    def learn(self, team: int, against: Mix, games: int, start: Player | None, run: int) -> Player:
        if games > self.left:
            raise Spent
        rivals = [(self._seated(lineup), part) for lineup, part in against.parts]
        task = Task(self.stakes.teams[team], rivals, games, run, self.stakes.scale is not None)
        return self.ground.learn(task, start, self._advance)

    def has_room(self, games: Games, team: int) -> bool:
        """Whether a better plan could gain this team anything to speak of."""
        return self.stakes.scale is not None or games.share(team).value < 0.99 or len(games) < _FEWEST_GAMES
