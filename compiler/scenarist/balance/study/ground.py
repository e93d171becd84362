"""All that a study asks of the game and the learner."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from scenarist.runtime.compiled.game import Game
from scenarist.runtime.result import Result
from scenarist.support.diagnostics import Diagnostic

# Only the ground that made one looks inside it.
Player = Any
Seated = Mapping[str, Player]
Rivals = Sequence[tuple[Seated, float]]
# The name of an action or a choice, and that of a row. With no row, it is the action as a whole.
Option = tuple[str, str]
Advance = Callable[[int], None]
# The points that `favouring` may add, from the gentlest.
NUDGES = (*(round(250 * 1.7**step) for step in range(14)), 10**8)


class Match(NamedTuple):
    """The games of a simulation with this seed, from the one numbered `first`."""

    seated: Seated
    seed: int
    first: int
    games: int


class Played(NamedTuple):
    result: Result | None
    decisions: int
    fault: Diagnostic | None = None
    # If it was watched: for each tracked figure, the samples of each of its lines.
    samples: Sequence[Sequence[Sequence[int]]] | None = None


class Task(NamedTuple):
    """A team is to learn, in at most so many games."""

    seats: Sequence[str]
    rivals: Rivals
    games: int
    seed: int
    for_scores: bool


class Ground(Protocol):
    game: Game
    random: Player
    # The written strategy if there is one, and otherwise random play.
    usual: Player

    @property
    def usual_work(self) -> int:
        """The instructions in a game between the usual bots."""

    def start_counting(self) -> int:
        """Gives a first guess at the instructions in a game between plans."""

    @property
    def work(self) -> int:
        """The instructions in all games since then, but for those with a search."""

    def search(self, simulations: int) -> Player: ...

    def options(self, seats: Sequence[str]) -> list[Option]: ...

    def without(self, player: Player, option: Option) -> Player: ...

    def favouring(self, player: Player, option: Option, nudge: int) -> Player:
        """In each game, the nudge lasts until it has taken the option once."""

    def play(
        self, matches: Sequence[Match], watched: bool, advance: Advance
    ) -> tuple[list[list[Played]], Counter[tuple[str, str, str]]]:
        """Each match's games, and how often each seat took each option."""

    def learn(self, task: Task, start: Player | None, advance: Advance) -> Player: ...

    def habits(self, plan: Player, seats: Sequence[str]) -> list[tuple[str, Player]]:
        """What it does, the most forceful first: in words, and the plan without that."""

    def text(self, plan: Player, seats: Sequence[str], title: str) -> str:
        """Its bot's file."""
