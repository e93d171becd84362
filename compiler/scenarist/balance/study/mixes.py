"""Who plays for each team, and how often."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import accumulate
from random import Random

from scenarist.balance.study.data import Origin
from scenarist.balance.study.ground import Player


@dataclass(frozen=True, eq=False)
class Entry:
    """One team's plan. It plays all of the team's seats."""

    name: str
    origin: Origin
    player: Player

    def playing(self, player: Player) -> Entry:
        return Entry(self.name, self.origin, player)


# An entry for each team.
Lineup = tuple[Entry, ...]


@dataclass(frozen=True)
class Mix:
    parts: tuple[tuple[Lineup, float], ...]

    @classmethod
    def only(cls, lineup: Iterable[Entry]) -> Mix:
        return cls(((tuple(lineup), 1.0),))

    def changed(self, team: int, change: Callable[[Entry], Entry]) -> Mix:
        """The parts keep their order, so that a seed still meets the same rivals."""
        new = {entry: change(entry) for entry in self.weights(team)}
        return Mix(tuple(((*up[:team], new[up[team]], *up[team + 1 :]), part) for up, part in self.parts))

    def seating(self, team: int, entry: Entry) -> Mix:
        return self.changed(team, lambda _: entry)

    def weights(self, team: int) -> dict[Entry, float]:
        found: dict[Entry, float] = {}
        for lineup, part in self.parts:
            found[lineup[team]] = found.get(lineup[team], 0.0) + part
        return found

    def heaviest(self, team: int) -> Entry:
        weights = self.weights(team)
        return max(weights, key=weights.__getitem__)

    def drawn(self, seed: int, games: int) -> list[int]:
        """The place of the part that plays each game."""
        edges, dice = list(accumulate(part for _, part in self.parts))[:-1], Random(seed)
        return [bisect(edges, dice.random()) for _ in range(games)] if edges else [0] * games
