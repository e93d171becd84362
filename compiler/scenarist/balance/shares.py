"""Who wins how often, and how sure that is."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist

from scenarist.balance.data import ShareData
from scenarist.balance.simulation import Summary
from scenarist.runtime.compiled.game import Game
from scenarist.support.diagnostics import listing

# Shares within this of an equal one count as even.
MARGIN = 0.05


@dataclass(frozen=True)
class Share:
    share: float
    low: float
    high: float

    @property
    def data(self) -> ShareData:
        return ShareData(share=self.share, low=self.low, high=self.high)

    def __str__(self) -> str:
        return f"{percent(self.share)} ({percent(self.low)} to {percent(self.high)})"


def percent(share: float) -> str:
    """Never 0% or 100% for what is only near them."""
    if 0 < share < 0.0005 or 0.9995 <= share < 1:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{share:.0%}" if share in (0, 1) else f"{share:.1%}"


def wilson(hits: float, games: float, comparisons: int = 1) -> Share:
    """Wilson's 95% interval, widened (Bonferroni) so that this many of them hold together."""
    if not games:
        return Share(0.0, 0.0, 1.0)
    z, share = NormalDist().inv_cdf(1 - 0.025 / comparisons), hits / games
    middle = (hits + z * z / 2) / (games + z * z)
    reach = z * sqrt(games * share * (1 - share) + z * z / 4) / (games + z * z)
    return Share(share, middle - reach if hits else 0.0, middle + reach if hits < games else 1.0)


@dataclass(frozen=True)
class Standing:
    """Each team's share of the wins. Seats that have only ever won together are one team.

    One team plays against the game, and its share is of the finished games. Several share the games that
    any of them won, and split a win that they have together.
    """

    shares: dict[tuple[str, ...], Share]
    games: int
    # Those of them that several teams won together.
    shared: int

    @classmethod
    def of(cls, game: Game, summary: Summary) -> Standing:
        won: Counter[frozenset[str]] = Counter()
        for alike in summary.courses:
            if alike.course.result:
                won[frozenset(alike.course.result.winners)] += alike.games
        by_wins: dict[object, list[str]] = {}
        for seat in game.seats:
            by_wins.setdefault(frozenset(w for w in won if seat in w) or seat, []).append(seat)
        teams = [tuple(team) for team in by_wins.values()]
        if game.seats and not any(won) and 2 * summary.draws < won.total():
            # The game has beaten them all.
            teams = [tuple(game.seats)]
        games = won.total() - (won[frozenset()] if len(teams) > 1 else 0)
        credit = dict.fromkeys(teams, 0.0)
        for winners, times in won.items():
            sharing = [team for team in teams if team[0] in winners]
            for team in sharing:
                credit[team] += times / len(sharing)
        comparisons = len(teams) if len(teams) > 2 else 1
        shared = sum(times for winners, times in won.items() if sum(t[0] in winners for t in teams) > 1)
        return cls({team: wilson(hits, games, comparisons) for team, hits in credit.items()}, games, shared)

    @property
    def is_against_the_game(self) -> bool:
        return len(self.shares) == 1

    @property
    def fair(self) -> float:
        return 1 / max(len(self.shares), 2)

    @property
    def gap(self) -> Share:
        """How far the farthest team is from an equal share."""
        fair, shares = self.fair, self.shares.values()
        return Share(
            max((abs(s.share - fair) for s in shares), default=0.0),
            max([0.0, *(max(s.low - fair, fair - s.high) for s in shares)]),
            max((max(s.high - fair, fair - s.low) for s in shares), default=1.0),
        )

    @property
    def leader(self) -> tuple[str, ...]:
        """Nobody, if the game itself is ahead."""
        team = max(self.shares, key=lambda team: self.shares[team].share, default=())
        return team if team and self.shares[team].share >= self.fair else ()


def team_title(game: Game, team: tuple[str, ...]) -> str:
    return listing([game.title_of(seat) for seat in team])
