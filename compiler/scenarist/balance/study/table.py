"""The table of plans: how each team's plans fare against the others'. A cell is played when it is needed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from math import fsum, sqrt

from scenarist.balance.shares import MARGIN
from scenarist.balance.study.contest import Contest
from scenarist.balance.study.mixes import Entry, Lineup, Mix
from scenarist.balance.study.solving import Places, maximin, walk

_MOST_PLANS = 12
_SHARPENED = 4


@dataclass(frozen=True)
class Cell:
    games: int
    # Each team's mean.
    shares: list[float]
    payoffs: list[float]


class Table:
    def __init__(self, contest: Contest, plans: Sequence[Sequence[Entry]], games: int) -> None:
        self._contest, self._games, self._run = contest, games, contest.fresh()
        self.plans = [list(some) for some in plans]
        self.cells: dict[Lineup, Cell] = {}
        self.mix = Mix.only(some[0] for some in plans)

    @property
    def noise(self) -> float:
        """The most that one standard error of a cell can be."""
        return 0.5 / sqrt(self._games)

    def _cell(self, lineup: Lineup, games: int = 0) -> Cell:
        teams = self._contest.teams
        old = self.cells.get(lineup) or Cell(0, [0.0 for _ in teams], [0.0 for _ in teams])
        if (games := games or self._games) > old.games:
            more = self._contest.play(Mix.only(lineup), games - old.games, self._run, old.games)
            self.cells[lineup] = Cell(
                games,
                [(old.shares[team] * old.games + fsum(more.shares[team])) / games for team in teams],
                [(old.payoffs[team] * old.games + fsum(more.payoffs[team])) / games for team in teams],
            )
        return self.cells[lineup]

    def _payoff(self, mix: Mix, team: int) -> float:
        return fsum(part * self._cell(lineup).payoffs[team] for lineup, part in mix.parts)

    def best_reply(self, team: int, against: Mix) -> tuple[Entry, float]:
        payoffs = [self._payoff(against.seating(team, entry), team) for entry in self.plans[team]]
        return max(reversed([*zip(self.plans[team], payoffs, strict=True)]), key=lambda pair: pair[1])

    def add(self, team: int, entry: Entry) -> None:
        """Random play only holds a team's place until it has a plan: it would hide a mix of plans."""
        kept = [one for one in self.plans[team] if one.origin != "random"]
        used = self.mix.weights(team)
        idle = [one for one in kept if one not in used and one.origin in ("learned", "borrowed")]
        if len(kept) >= _MOST_PLANS and idle:
            kept.remove(idle[0])
        self.plans[team] = [*kept, entry]

    def solve(self, games: int) -> None:
        """With at least so many games in each cell that it reads."""
        self._games = games
        self.mix = self._between_two() if len(self.plans) == 2 else self._by_walking()

    def _between_two(self) -> Mix:
        rows, columns = self.plans
        cells = [[self._cell((row, column)).payoffs for column in columns] for row in rows]
        weights = maximin([[ours - theirs for ours, theirs in row] for row in cells])
        pairs = product(
            *(zip(some, parts, strict=True) for some, parts in zip(self.plans, weights, strict=True))
        )
        return Mix(tuple(((row, column), p * q) for (row, p), (column, q) in pairs if p and q))

    def _by_walking(self) -> Mix:
        def lineup(places: Places) -> Lineup:
            return tuple(some[place] for some, place in zip(self.plans, places, strict=True))

        last = self.mix.parts[0][0]
        start = tuple(
            some.index(one) if one in some else 0 for some, one in zip(self.plans, last, strict=True)
        )
        least_gain = self.noise / 2 if len(self.plans) > 1 else 0.0
        sizes = [len(some) for some in self.plans]
        ring = walk(start, sizes, lambda places, team: self._cell(lineup(places)).payoffs[team], least_gain)
        return Mix(tuple((lineup(places), 1 / len(ring)) for places in ring))

    def sharpen(self, most_games: int) -> None:
        """Plays more games in the cells of the plans that are, or nearly are, in the mix."""
        close: dict[Lineup, None] = {}
        for team, some in enumerate(self.plans):
            good = self._payoff(self.mix, team) - 2 * self.noise
            for mix in (self.mix.seating(team, entry) for entry in some if len(some) > 1):
                if self._payoff(mix, team) >= good:
                    close |= dict.fromkeys(lineup for lineup, _ in mix.parts)
        games = _SHARPENED * self._games
        if sum(max(0, games - self.cells[lineup].games) for lineup in close) <= most_games:
            for lineup in close:
                self._cell(lineup, games)
            self.solve(self._games)

    def must_mix(self, team: int) -> bool:
        """Of two teams: whether each of its plans, played alone, is clearly beaten by one of the rival's."""
        if len(self.plans) != 2 or not all(lineup in self.cells for lineup in product(*self.plans)):
            return False
        if not all(lineup in self.cells for lineup, _ in self.mix.parts):
            return False
        safest = max(
            min(self._between(team, one, rival) for rival in self.plans[1 - team]) for one in self.plans[team]
        )
        mixed = fsum(part * self.cells[lineup].payoffs[team] for lineup, part in self.mix.parts)
        return safest < mixed - max(3 * self.noise, MARGIN)

    def _between(self, team: int, ours: Entry, theirs: Entry) -> float:
        return self.cells[(theirs, ours) if team else (ours, theirs)].payoffs[team]

    def dominant(self, team: int) -> Entry | None:
        """Of two teams: a plan that is as good as any other against each of the rival's, and beats some."""
        if len(self.plans) != 2 or not all(lineup in self.cells for lineup in product(*self.plans)):
            return None
        best, rivals = self.mix.heaviest(team), self.plans[1 - team]
        if best not in self.plans[team] or len(rivals) < 2:
            return None

        payoff = partial(self._between, team)
        leads = [payoff(best, one) - payoff(other, one) for other in self.plans[team] for one in rivals]
        return best if min(leads) >= -min(self.noise, 0.02) and max(leads) > 4 * self.noise else None
