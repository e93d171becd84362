"""All that a study asks of the game and the learner."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import NamedTuple, Protocol

from scenarist.runtime.compiled.game import Game
from scenarist.runtime.result import Result
from scenarist.support.diagnostics import Diagnostic

Player = Hashable
Seated = Mapping[str, Player]
Rivals = Sequence[tuple[Seated, float]]
# The name of an action or a choice, and that of a row.
Option = tuple[str, str]
Advance = Callable[[int], None]
# What `favouring` may add, from the gentlest.
NUDGES = tuple(2.0**power for power in range(-2, 13))


class Played(NamedTuple):
    result: Result | None
    decisions: int
    fault: Diagnostic | None = None
    # If it was watched: for each tracked figure, the samples of each of its lines.
    samples: Sequence[Sequence[Sequence[int]]] | None = None


class Ground(Protocol):
    game: Game
    random: Player
    # The written strategy if there is one, and otherwise random play.
    usual: Player

    @property
    def usual_work(self) -> int:
        """The instructions in a game between the usual bots."""

    def search(self, simulations: int) -> Player: ...

    def options(self, seats: Sequence[str]) -> list[Option]: ...

    def without(self, player: Player, option: Option) -> Player: ...

    def favouring(self, player: Player, option: Option, nudge: float) -> Player: ...

    def play(
        self, matches: Sequence[tuple[Seated, Sequence[int]]], watched: bool, advance: Advance
    ) -> tuple[list[Played], Counter[tuple[str, Option]]]:
        """A game for each seed, and how often each seat took each option."""

    def learn(
        self,
        seats: Sequence[str],
        rivals: Rivals,
        games: int,
        seed: int,
        start: Player | None,
        for_scores: bool,
        advance: Advance,
    ) -> Player: ...

    def describe(
        self,
        plan: Player,
        seats: Sequence[str],
        rivals: Rivals,
        games: int,
        seed: int,
        for_scores: bool,
        advance: Advance,
    ) -> list[str]: ...

    def text(self, plan: Player, seats: Sequence[str]) -> str:
        """Its bot's file."""
