"""Makes code from a file stop, whatever it does. Its own count of its work cannot be believed.

The count is kept in registers, which no file can name. It starts again only when the code has got on
to a later decision or game, and the host has said how many of those there may be.
"""

from enum import IntEnum
from typing import Any

from scenarist.runtime.compiled import ir, meter, search_notes
from scenarist.runtime.compiled.game import Game
from scenarist.runtime.compiled.ir import FRAME, Step, Value
from scenarist.runtime.compiled.memory import Slot

# What the counting itself takes.
_COUNTING = 16


class Register(IntEnum):
    LEFT = 0
    # Games and decisions, as one figure, when the count last started.
    PROGRESS = 1
    GAMES_AT = 2
    MOST_GAMES = 3
    MOST_DECISIONS = 4


def _read(register: Register) -> Value:
    return ("register", int(register))


def _keep(register: Register, value: Value) -> Step:
    return ("keep", int(register), value)


class _Counter:
    def __init__(self, renewal: int) -> None:
        self._renewal = renewal

    def uncounted(self, function: int, label: int, work: int) -> None:
        return None

    def spend(self, work: Value) -> list[Step]:
        return [_keep(Register.LEFT, ("-", _read(Register.LEFT), ir.op("+", work, _COUNTING)))]

    def check(self, function: int, label: int | None) -> list[Step]:
        return [("if", ("<", _read(Register.LEFT), 0), [_keep(Register.LEFT, ("call", self._renewal, 0))])]


def _renewal(allowance: int) -> dict[str, Any]:
    games, decisions = ir.load(_read(Register.GAMES_AT)), ir.load(Slot.DECISIONS)
    progress = ("+", ("<<", games, 32), decisions)
    flaws = [
        ("u>", games, _read(Register.MOST_GAMES)),
        ("u>", decisions, _read(Register.MOST_DECISIONS)),
        ("<=", progress, _read(Register.PROGRESS)),
    ]
    body: list[Step] = [("if", flaw, [("fault", 0, 0)]) for flaw in flaws]
    body += [_keep(Register.PROGRESS, progress), ("return", allowance)]
    return {"parameters": 1, "locals": 1, "body": body}


def _entry(export: str, number: int, parameters: int, allowance: int) -> dict[str, Any]:
    arguments = [FRAME, *(("get", place) for place in range(1, parameters))]
    # Nothing is kept at address 0, so an export that plays one game stays at game 0.
    games_at: Value = 0
    games: Value = 0
    decisions: Value = ("+", ir.load(Slot.STOP_AT), 1) if export in ("start", "resume", "playouts") else 0
    progress: Value = 0
    if export == "playouts":
        games_at, games = int(Slot.PLAYED), arguments[3]
    elif export == "search":
        games_at, games = ir.add(arguments[1], search_notes.Note.SIMULATIONS), arguments[2]
        decisions, progress = search_notes.LONGEST_ROLLOUT + 1, ("<<", ir.load(games_at), 32)
    elif export == "resume":
        progress = ir.load(Slot.DECISIONS)
        decisions = ("+", decisions, progress)
    figures = (allowance, progress, games_at, games, decisions)
    body = [*map(_keep, Register, figures), ("return", ("call", number, *arguments))]
    return {"parameters": parameters, "locals": parameters, "body": body}


def runnable(game: Game, allowance: int) -> tuple[list[dict[str, Any]], dict[str, int]]:
    """The functions and exports for an engine: guarded, if the game came from a compiled or saved file."""
    functions, exports = game.functions, dict(game.exports)
    if game.is_foreign:
        meter.add_counters(functions, _Counter(len(functions)))
        functions.append(_renewal(allowance))
        for export, number in exports.items():
            exports[export] = len(functions)
            functions.append(_entry(export, number, functions[number]["parameters"], allowance))
    return functions, exports
