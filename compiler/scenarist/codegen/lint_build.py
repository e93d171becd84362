"""Lowers a game's checks and set-up procedures, and only what they reach."""

from functools import partial

from scenarist.codegen import exports, invoking
from scenarist.codegen.emitter import Emitter, Unit
from scenarist.language import tree as m
from scenarist.runtime.compiled.memory import Slot
from scenarist.support.limits import MOST_ROUNDS, MOST_ROUNDS_CHECKED


def declare(unit: Unit) -> dict[str, int]:
    """`begin` takes a seed and makes a fresh game. `run N` calls the Nth entry on the game as it stands."""
    exported = {"begin": unit.function("begin", "begin", 1, _begin)}
    for number, routine in enumerate(unit.program.checked):
        name = f"run {number}"
        exported[name] = unit.function(name, name, 0, partial(_run, routine))
    return exported


def _begin(code: Emitter) -> None:
    exports.set_up(code, code.parameters[0])


def _run(routine: m.Routine, code: Emitter) -> None:
    code.store(Slot.FUEL, MOST_ROUNDS - MOST_ROUNDS_CHECKED)
    invoking.invoke(code, routine, [], None)
