"""The bots by name, and which of them sits in each seat."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from scenarist.runtime.compiled.game import Game
from scenarist.runtime.compiled.memory import Slot
from scenarist.runtime.machine import Machine
from scenarist.support.diagnostics import UsageError, suggest

MOST_SIMULATIONS = 1_000_000


@dataclass(frozen=True)
class Bot:
    kind: Literal["random", "strategy", "mcts"]
    # For a search. Without a figure, it makes fewer where games are long.
    simulations: int | None = None

    def __str__(self) -> str:
        return self.kind if self.simulations is None else f"{self.kind}:{self.simulations}"


RANDOM, STRATEGY = Bot("random"), Bot("strategy")


def default_bot(game: Game) -> Bot:
    return STRATEGY if game.has_strategy else RANDOM


def bot_called(game: Game, name: str) -> Bot:
    if name == "strategy" and not game.has_strategy:
        raise UsageError(f"'{game.title}' has no strategy. Write one, or use the bot 'random' or 'mcts'.")
    if name in ("random", "strategy"):
        return RANDOM if name == "random" else STRATEGY
    if not (search := re.fullmatch(r"mcts(?::(.*))?", name)):
        hint = suggest(
            name, ("random", "strategy", "mcts"), "Use random, strategy, mcts or mcts:SIMULATIONS."
        )
        raise UsageError(f"There is no bot '{name}'. {hint}")
    if search[1] is None:
        return Bot("mcts")
    if not re.fullmatch("[0-9]{1,9}", search[1]) or not 1 <= int(search[1]) <= MOST_SIMULATIONS:
        raise UsageError(f"'{name}' needs from 1 to {MOST_SIMULATIONS:,} simulations, as in mcts:1000.")
    return Bot("mcts", int(search[1]))


def seat_number(game: Game, seat: str | None) -> int:
    """0 is a spectator, who sees everything."""
    if seat is not None and seat not in game.seats:
        hint = suggest(seat, game.seats, f"Its seats are {', '.join(game.seats)}.")
        raise UsageError(f"This game has no seat '{seat}'. {hint}")
    return 0 if seat is None else game.sides.index(seat) + 1


def bots_for(game: Game, given: Iterable[str] = ()) -> dict[str, Bot]:
    """A bot for every seat, from words like `mcts` and `red=random`. One that names its seat wins."""
    named: dict[str, Bot] = {}
    for words in given:
        seat, _, name = (part.strip() for part in words.rpartition("="))
        seat_number(game, seat or None)
        bot = bot_called(game, name)
        if named.setdefault(seat, bot) != bot:
            raise UsageError(f"There are two bots for {seat or 'every seat'}: {named[seat]} and {bot}.")
    return {seat: named.get(seat) or named.get("") or default_bot(game) for seat in game.seats}


def take_seats(machine: Machine, bots: Mapping[str, Bot]) -> None:
    """Tells the compiled game which seats follow its strategy, and which it must stop for."""
    for slot, kind in ((Slot.ADVISED, "strategy"), (Slot.HOSTED, "mcts")):
        machine[slot] = sum(1 << seat_number(machine.game, s) for s, bot in bots.items() if bot.kind == kind)
