"""What a lesson asks for, and what all the lessons in one game have in common."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Literal

from scenarist.balance.learning.arena import Arena, Player
from scenarist.balance.learning.bouts import Bout
from scenarist.balance.learning.plans import Plan
from scenarist.balance.learning.screening import Panel, panels
from scenarist.balance.learning.surveys import Surveys

Aim = Literal["wins", "scores"]
# Tables of players, each with how often it is met. A seat that one leaves out has the usual bot.
Opponents = Sequence[tuple[Mapping[str, Player], float]]
_FEW_RECORDS = 60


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
        return bout._replace(most_decisions=self.surveys.most_decisions, remembers=self.surveys.remembers)
