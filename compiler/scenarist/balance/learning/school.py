"""What a lesson asks for, and what all the lessons in one game have in common."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Literal

import numpy as np

from scenarist.balance.learning.arena import Arena, Player
from scenarist.balance.learning.bouts import Bout
from scenarist.balance.learning.plans import Integers, Plan
from scenarist.balance.learning.screening import Panel, panels
from scenarist.balance.learning.surveys import Surveys

Aim = Literal["wins", "scores"]
# Tables of players, each with how often it is met. A seat that one leaves out has the usual bot.
Opponents = Sequence[tuple[Mapping[str, Player], float]]
_FEW_RECORDS, _ENOUGH_LENGTHS = 60, 10
# However long the won games grow, the cut-off grows by at most this factor.
_PATIENCE = 4


@dataclass(frozen=True)
class Lesson:
    seats: tuple[str, ...]
    games: int
    seed: int
    # None has the seats play each other.
    opponents: Opponents | None = (({}, 1.0),)
    # What each seat adds to. Otherwise it starts from the written strategy, or if not `beside` it, afresh.
    starts: Mapping[str, Plan] = field(default_factory=dict)
    beside: bool = True
    # Whether the other seats that learn sit in each game too, as partners do.
    together: bool = False
    # By default, scores where those are the point of the game.
    aim: Aim | None = None


class School:
    """Screens a game's features once, for any number of lessons."""

    def __init__(self, arena: Arena) -> None:
        self.arena, self.surveys, self.panels = arena, Surveys(arena), cache(self._panels)
        # A plan may go round in circles. Its games are cut short here, and count as lost.
        self.most_decisions = self.surveys.most_decisions
        self.aim: Aim = "scores" if self.surveys.first_look.is_for_stakes else "wins"

    def _panels(self, seats: tuple[str, ...], beside: bool) -> list[Panel]:
        own, everyone = (self.surveys.samples(among, beside) for among in (seats, self.arena.game.seats))
        # What these seats seldom come to as they play now, they may once they have learned.
        offered = {scale.heading for scale in own}
        samples = {
            scale: one
            for scale, one in everyone.items()
            if scale.heading in offered or scale.verb == "adjust"
        }
        samples |= {scale: one for scale, one in own.items() if one.size >= _FEW_RECORDS}
        return panels(self.arena.catalogue, samples, beside, self.surveys.work)

    def bout(self, players: Mapping[str, Player], seed: int, first: int, games: int) -> Bout:
        bout = self.arena.bout(players, seed, first, games)
        return bout._replace(most_decisions=self.most_decisions, remembers=self.surveys.remembers)

    @property
    def most_decisions_in_measuring(self) -> int:
        """A game that is cut short would bend the figures, so these get longer."""
        return min(self.arena.game.decision_limit, 2 * self.most_decisions)

    def allow_for(self, lengths: Integers) -> None:
        """Of games that were won. A good plan may need longer games than the usual bots play."""
        if len(lengths) >= _ENOUGH_LENGTHS:
            wanted = min(
                2 * int(np.sort(lengths)[len(lengths) * 3 // 4]), _PATIENCE * self.surveys.most_decisions
            )
            self.most_decisions = min(max(self.most_decisions, wanted), self.arena.game.decision_limit)
