"""A saved game: the compiled game, with every decision by name and every outcome of chance."""

import hashlib
import json
from pathlib import Path
from typing import Any

from scenarist.compiled.game import FORMAT, Game
from scenarist.compiled.memory import Tag
from scenarist.compiled.verify import damaged, parsed_json, validate, verified
from scenarist.diagnostics import UsageError
from scenarist.play.machine import Fault
from scenarist.play.match import Match


def _position(match: Match) -> str:
    layout = match.machine.layout
    return hashlib.sha256(match.machine.memory[layout["world"] : layout["world_end"]]).hexdigest()


def saved(match: Match) -> str:
    """The JSON text of a match whose listeners include the spectator."""
    first: list[int] = []
    decisions: list[dict[str, Any]] = []
    for event in match.events:
        if event.tag == Tag.DECISION:
            seat, choice, *answer = event.parts
            decisions.append({"seat": seat, "choice": choice, "answer": answer, "rolls": []})
        elif event.tag == Tag.ROLL:
            (decisions[-1]["rolls"] if decisions else first).append(event.value)
    record = {
        "format": FORMAT,
        "seed": match.seed,
        "rolls": first,
        "decisions": decisions,
        "state": _position(match),
    }
    return f'{json.dumps(record)[:-1]}, "game": {match.game.to_json()}}}\n'


def replayed(path: Path, data: bytes, folders: dict[str, str], engine: str, seat: str | None) -> Match:
    record = parsed_json(path, data, "saved game")
    validate(path, record, "save")
    game = Game.from_data(verified(path, record["game"]), folders)
    match = Match(game, int(record["seed"]), engine, listeners=(seat,), started=False)
    try:
        match.restart([int(roll) for roll in record["rolls"]])
        for decision in record["decisions"]:
            asked = match.question
            if asked is None or (asked.seat, asked.name) != (decision["seat"], decision["choice"]):
                raise UsageError
            match.choose(*decision["answer"], outcomes=[int(roll) for roll in decision["rolls"]])
    except (UsageError, Fault) as problem:
        if isinstance(problem, Fault) and not problem.diagnostic.code.endswith("-outcome"):
            raise
        raise damaged(
            path, "saved game", f"its record goes wrong after {match.decisions} decisions"
        ) from None
    if _position(match) != record["state"]:
        raise damaged(path, "saved game", "its decisions do not lead to the position that was saved")
    return match
