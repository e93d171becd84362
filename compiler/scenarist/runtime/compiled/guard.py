"""Makes code from a file stop, whatever it does. Its own count of its work cannot be believed.

The count is kept in registers, which no file can name. It starts again only when the code has got on
to a later decision or game, and the host has said how many of those there may be.
"""

from enum import IntEnum

from scenarist.runtime.compiled import ir, meter, search_notes, stored_code
from scenarist.runtime.compiled.game import Game
from scenarist.runtime.compiled.ir import Binary, Function, Keep, Step, Value
from scenarist.runtime.compiled.memory import Slot
from scenarist.support.garbage import without_collecting

# What the counting itself takes.
_COUNTING = 16


class Kept(IntEnum):
    LEFT = 0
    # Games and decisions, as one figure, when the count last started.
    PROGRESS = 1
    GAMES_AT = 2
    MOST_GAMES = 3
    MOST_DECISIONS = 4


class _Counter:
    def __init__(self, renewal: int) -> None:
        self._renewal = renewal

    def uncounted(self, function: int, label: int, work: int) -> None:
        return None

    def spend(self, work: Value) -> list[Step]:
        return [Keep(Kept.LEFT, Binary("-", ir.Register(Kept.LEFT), ir.op("+", work, _COUNTING)))]

    def check(self, function: int, label: int | None) -> list[Step]:
        return [ir.If(Binary("<", ir.Register(Kept.LEFT), 0), [Keep(Kept.LEFT, ir.Call(self._renewal, [0]))])]


def _renewal(allowance: int) -> Function:
    games, decisions = ir.load(ir.Register(Kept.GAMES_AT)), ir.load(Slot.DECISIONS)
    progress = Binary("+", Binary("<<", games, 32), decisions)
    flaws = [
        Binary("u>", games, ir.Register(Kept.MOST_GAMES)),
        Binary("u>", decisions, ir.Register(Kept.MOST_DECISIONS)),
        Binary("<=", progress, ir.Register(Kept.PROGRESS)),
    ]
    body: list[Step] = [ir.If(flaw, [ir.Fault(0, 0)]) for flaw in flaws]
    body += [Keep(Kept.PROGRESS, progress), ir.Return(allowance)]
    return Function("renewal", 1, 1, body)


def _entry(export: str, number: int, parameters: int, allowance: int) -> Function:
    arguments: list[Value] = [ir.Get(place) for place in range(parameters)]
    # Nothing is kept at address 0, so an export that plays one game stays at game 0.
    games_at: Value = 0
    games: Value = 0
    decisions = ir.op("+", ir.load(Slot.STOP_AT), 1) if export in ("start", "resume", "playouts") else 0
    progress: Value = 0
    if export == "playouts":
        games_at, games = int(Slot.PLAYED), arguments[3]
    elif export == "search":
        games_at, games = ir.add(arguments[1], search_notes.Note.SIMULATIONS), arguments[2]
        decisions, progress = search_notes.LONGEST_ROLLOUT + 1, Binary("<<", ir.load(games_at), 32)
    elif export == "resume":
        progress = ir.load(Slot.DECISIONS)
        decisions = Binary("+", decisions, progress)
    figures = (allowance, progress, games_at, games, decisions)
    body: list[Step] = [*map(Keep, Kept, figures), ir.Return(ir.Call(number, arguments))]
    return Function(export, parameters, parameters, body)


@without_collecting()
def runnable(game: Game, allowance: int) -> tuple[list[Function], dict[str, int]]:
    """The functions and exports for an engine: guarded, if the game came from a compiled or saved file."""
    functions = stored_code.functions_in(game.code, len(game.sites))
    exports = dict(game.exports)
    if game.is_foreign:
        meter.add_counters(functions, _Counter(len(functions)))
        functions.append(_renewal(allowance))
        for export, number in exports.items():
            exports[export] = len(functions)
            functions.append(_entry(export, number, functions[number].parameters, allowance))
    return functions, exports
