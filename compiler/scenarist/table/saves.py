"""A saved game: the compiled game, who plays it, every decision by name and every outcome of chance."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import NotRequired, TypedDict

from scenarist.bots.seats import Bot, bots_for
from scenarist.matches.match import Match
from scenarist.runtime import views
from scenarist.runtime.compiled.game import FORMAT, Game
from scenarist.runtime.compiled.memory import HEADER_END, Slot, Tag
from scenarist.runtime.compiled.verify import damaged, parsed_json, text_for_file, validate, verified
from scenarist.runtime.machine import Fault, Machine
from scenarist.runtime.narration import Answer
from scenarist.support.diagnostics import ScenarioError, UsageError

PERSON = "person"
LONGEST_NOTE = 20_000


class Decision(TypedDict):
    seat: str
    choice: str
    answer: list[Answer]
    rolls: list[int]


class Record(TypedDict):
    """What is read of a file, beside its game."""

    players: dict[str, str]
    seed: int
    streams: list[str]
    rolls: list[int]
    decisions: list[Decision]
    state: str
    note: NotRequired[str]


def _stream_addresses(game: Game) -> list[int]:
    return [Slot.CHANCE, *(HEADER_END + 8 * seat for seat in range(1, len(game.sides) + 1))]


def streams_of(machine: Machine) -> list[int]:
    """Where the dice and each seat's bot have got to in their random numbers."""
    return [machine[address] for address in _stream_addresses(machine.game)]


def set_streams(machine: Machine, streams: list[int]) -> None:
    for address, stream in zip(_stream_addresses(machine.game), streams, strict=True):
        machine[address] = stream


def position(match: Match) -> str:
    """A hash of the game's fields by name, so that nothing of the layout of memory counts."""
    state = [views.fields(match.machine), match.decisions]
    return hashlib.sha256(json.dumps(state, sort_keys=True).encode()).hexdigest()


def record_of(match: Match) -> tuple[list[int], list[Decision]]:
    """The rolls before the first decision, and the decisions. The spectator must be a listener."""
    first: list[int] = []
    decisions: list[Decision] = []
    for event in match.events:
        if event.tag == Tag.DECISION:
            seat, choice, *answer = event.parts
            decisions.append({"seat": str(seat), "choice": str(choice), "answer": answer, "rolls": []})
        elif event.tag == Tag.ROLL:
            (decisions[-1]["rolls"] if decisions else first).append(event.value)
    return first, decisions


@dataclass(frozen=True)
class Course:
    """All that has happened in a game, apart from its rules."""

    seed: int
    rolls: list[int]
    decisions: list[Decision]
    streams: list[int]
    has_faulted: bool


def _plan_names(game: Game) -> dict[str, str]:
    """A save is passed around, so it names a bot's file without its folders."""
    found: dict[str, str] = {}
    for plan in game.plans.bots if game.plans else ():
        file = PurePath(plan)
        names = [file.name, *(f"{file.stem}-{n + 2}{file.suffix}" for n in range(len(found)))]
        found[plan] = next(name for name in names if name not in found.values())
    return found


def bot_name(game: Game, bot: Bot) -> str:
    """As `game_text` has it."""
    return str(replace(bot, plan=_plan_names(game)[bot.plan]) if bot.plan else bot)


def game_text(game: Game) -> str:
    if plans := game.plans:
        bots = {name: plans.bots[plan] for plan, name in _plan_names(game).items()}
        game = replace(game, plans=plans._replace(bots=bots))
    return text_for_file(game)


def saved(
    match: Match,
    bots: Mapping[str, Bot] | None = None,
    people: Collection[str] = (),
    game_json: str | None = None,
    note: str = "",
) -> str:
    """The file's text. One who saves often passes `game_text`'s result, which is most of it."""
    (first, decisions), game, bots = record_of(match), match.game, bots or match.bots
    about = game.about
    record = {
        "format": FORMAT,
        "title": match.game.title,
        "options": {name: option.value for name, option in about.options.items()},
        "variants": [name for name, variant in about.variants.items() if variant.on],
        "players": {seat: PERSON if seat in people else bot_name(game, bots[seat]) for seat in game.seats},
        "seed": match.seed,
        "streams": [f"{stream % 2**64:016x}" for stream in streams_of(match.machine)],
        "rolls": first,
        "decisions": decisions,
        "state": position(match),
        **({"note": note} if note else {}),
    }
    return f'{json.dumps(record)[:-1]}, "game": {game_json or game_text(game)}}}\n'


def feed(match: Match, step: Callable[[list[int]], None], rolls: list[int]) -> None:
    """Takes a step with these outcomes of chance, which must be exactly those that it needs."""
    step(rolls)
    if match.machine[Slot.QUEUE_NEXT] != match.machine[Slot.QUEUE_END]:
        raise UsageError("A roll is left over.")


def is_misfit(fault: Fault) -> bool:
    """Whether the outcomes that were fed are to blame, and not the rules."""
    return fault.diagnostic.code.endswith("-outcome")


def take(match: Match, decision: Decision) -> None:
    asked = match.question
    if asked is None or (asked.seat, asked.name) != (decision["seat"], decision["choice"]):
        raise UsageError("This is not the question.")
    feed(match, lambda outcomes: match.choose(*decision["answer"], outcomes=outcomes), decision["rolls"])


@dataclass(frozen=True)
class Saved:
    path: Path
    game: Game
    record: Record

    @classmethod
    def read(cls, path: Path, data: bytes, folders: dict[str, str]) -> Saved:
        record = parsed_json(path, data, "saved game")
        if isinstance(record, dict) and "functions" in record:
            raise UsageError(f"'{path}' is a compiled game, not a saved one. Start it with 'scenarist play'.")
        validate(path, record, "save")
        found = cls(path, verified(path, record["game"], folders), record)
        if sorted(record["players"]) != sorted(found.game.seats):
            raise found.damaged("its players are not the game's seats")
        try:
            bots_for(
                found.game, [f"{seat}={bot}" for seat, bot in record["players"].items() if bot != PERSON]
            )
        except UsageError:
            raise found.damaged("it names a bot that cannot play it") from None
        if len(record["streams"]) != len(_stream_addresses(found.game)):
            raise found.damaged("its 'streams' is wrong")
        return found

    def damaged(self, flaw: str) -> ScenarioError:
        return damaged(self.path, "saved game", flaw)

    def match(self, engine: str, listeners: tuple[str | None, ...]) -> Match:
        return Match(self.game, self.record["seed"], engine, listeners=listeners, started=False)

    def replay(self, match: Match, before: Callable[[str], None] = lambda seat: None) -> None:
        """Plays the record into a match that has not started. A fault that ended the game is raised again."""
        record, fault = self.record, None
        try:
            feed(match, match.restart, record["rolls"])
            for decision in record["decisions"]:
                before(decision["seat"])
                take(match, decision)
        except (UsageError, Fault) as problem:
            if not isinstance(problem, Fault) or is_misfit(problem):
                raise self.damaged(f"its record goes wrong after {match.decisions} decisions") from None
            fault = problem
        if position(match) != record["state"]:
            raise self.damaged("its decisions do not lead to the position that was saved")
        streams = [bytes.fromhex(stream) for stream in record["streams"]]
        set_streams(match.machine, [int.from_bytes(stream, "big", signed=True) for stream in streams])
        if fault:
            raise fault
