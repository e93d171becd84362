"""The bots by name, and which of them sits in each seat."""

import re
import struct
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from scenarist.runtime.compiled.game import Game
from scenarist.runtime.compiled.ir import mix
from scenarist.runtime.compiled.memory import Slot
from scenarist.runtime.machine import Machine
from scenarist.support.diagnostics import UsageError, listing, suggest

MOST_SIMULATIONS = 1_000_000
_SEARCH = re.compile(r"mcts(?::([^+]*))?(?:\+(.+))?")


@dataclass(frozen=True)
class Bot:
    kind: Literal["random", "strategy", "mcts"]
    # For a search. Without a figure, it makes fewer where games are long.
    simulations: int | None = None
    # The name of the plan that it follows, or that guides its search; and the weights for each seat.
    plan: str | None = None
    weights: tuple[tuple[str, bytes], ...] = field(default=(), repr=False)

    def __str__(self) -> str:
        own = self.kind if self.simulations is None else f"{self.kind}:{self.simulations}"
        return own if self.plan is None else f"{own}+{self.plan}" if self.kind == "mcts" else self.plan


RANDOM, STRATEGY = Bot("random"), Bot("strategy")


def default_bot(game: Game) -> Bot:
    return STRATEGY if game.has_strategy else RANDOM


def seat_and_bot(words: str) -> tuple[str, str]:
    """Of `red=random`, or of `random`, whose seat is empty."""
    seat, equals, name = (part.strip() for part in words.partition("="))
    is_in_a_path = any(sign in seat for sign in "/\\")
    return (seat, name) if equals and not is_in_a_path else ("", words.strip())


def searches(name: str) -> bool:
    return bool(_SEARCH.fullmatch(name))


def plan_in(name: str) -> str | None:
    """The bot's file or the `strategy:NAME` that a bot needs to have compiled with the game."""
    plan = (search[2] or "") if (search := _SEARCH.fullmatch(name)) else name
    return plan if plan.startswith("strategy:") or plan.lower().endswith(".scn") else None


def _planned(game: Game, bot: Bot, plan: str) -> Bot:
    if game.plans is None or plan not in game.plans.bots:
        hint = "Start the game from its source with this bot; in Python, with load(..., bots=[...])."
        has = f" It has {listing(list(game.plans.bots))}." if game.plans and game.plans.bots else ""
        raise UsageError(f"This game was compiled without the bot '{plan}'.{has} {hint}")
    weights = {seat: bytearray(4 * game.plans.slots) for seat in game.plans.bots[plan]}
    for seat, slots in game.plans.bots[plan].items():
        for slot, weight in slots:
            struct.pack_into("<i", weights[seat], 4 * slot, weight)
    return replace(bot, plan=plan, weights=tuple((seat, bytes(own)) for seat, own in weights.items()))


def bot_called(game: Game, name: str) -> Bot:
    if name == "strategy" and not game.has_strategy:
        raise UsageError(f"'{game.title}' has no strategy. Write one, or use the bot 'random' or 'mcts'.")
    if name in ("random", "strategy"):
        return RANDOM if name == "random" else STRATEGY
    search, plan = _SEARCH.fullmatch(name), plan_in(name)
    if plan is None and (search is None or search[2] not in (None, "strategy")):
        usual = "Use random, strategy, strategy:NAME, mcts, mcts:SIMULATIONS, or a bot's file with its .scn."
        raise UsageError(f"There is no bot '{name}'. {suggest(name, ('random', 'strategy', 'mcts'), usual)}")
    figure = search[1] if search else None
    if figure is not None and not (
        re.fullmatch("[0-9]{1,9}", figure) and 1 <= int(figure) <= MOST_SIMULATIONS
    ):
        raise UsageError(f"'{name}' needs from 1 to {MOST_SIMULATIONS:,} simulations, as in mcts:1000.")
    bot = Bot("mcts", int(figure) if figure else None) if search else STRATEGY
    return _planned(game, bot, plan) if plan else bot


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
        seat, name = seat_and_bot(words)
        seat_number(game, seat or None)
        bot = bot_called(game, name)
        if named.setdefault(seat, bot) != bot:
            raise UsageError(f"There are two bots for {seat or 'every seat'}: {named[seat]} and {bot}.")
        if seat and bot.plan and seat not in (planned := dict(bot.weights)):
            hint = f"Seat it there, or make one with: learn --for {seat}"
            raise UsageError(f"'{bot.plan}' has a plan only for {listing(list(planned))}. {hint}")

    def seated(seat: str) -> Bot:
        bot = named.get(seat) or named.get("") or default_bot(game)
        return (
            default_bot(game)
            if bot.kind == "strategy" and bot.plan and seat not in dict(bot.weights)
            else bot
        )

    return {seat: seated(seat) for seat in game.seats}


def take_seats(machine: Machine, bots: Mapping[str, Bot]) -> None:
    """Tells the compiled game which seats follow its strategy or a plan, and which it must stop for."""
    for slot, kind in ((Slot.ADVISED, "strategy"), (Slot.HOSTED, "mcts")):
        machine[slot] = sum(1 << seat_number(machine.game, s) for s, bot in bots.items() if bot.kind == kind)
    put_weights(machine, {seat: own for seat, bot in bots.items() for one, own in bot.weights if one == seat})


def put_weights(machine: Machine, weights: Mapping[str, bytes]) -> None:
    """The other seats get none."""
    if (plans := machine.game.plans) is None:
        return
    nothing = bytes(4 * plans.slots)
    whole = b"".join(weights.get(side, nothing) for side in machine.game.sides)
    start = plans.weights + len(nothing)
    machine.memory[start : start + len(whole)] = whole
    machine[plans.stamp] = mix(zlib.crc32(whole) << 32 | zlib.adler32(whole))
