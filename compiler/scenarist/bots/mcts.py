"""The host's side of the searching bot. The search itself is compiled with the game."""

from collections.abc import Callable
from contextlib import suppress

from scenarist.bots.seats import Bot, put_weights, seat_number
from scenarist.runtime.compiled import search_notes
from scenarist.runtime.compiled.game import Game
from scenarist.runtime.compiled.memory import LOG_BYTES, ROOM_FOR_A_FAULT, Slot, Tag
from scenarist.runtime.compiled.search_notes import Note
from scenarist.runtime.machine import Fault, Machine
from scenarist.runtime.views import player_of
from scenarist.support.diagnostics import UsageError

# Plain `mcts` stops at whichever comes first.
_USUAL_SIMULATIONS, _USUAL_DECISIONS = 1000, 50_000
# One call into the engine is short enough for Ctrl-C.
_DECISIONS_A_CALL = {"wasm": 5000, "browser": 5000, "python": 1}
_NODES_A_SIMULATION = 4


class Stopped(Exception):
    """The caller asked the search to give up."""


class Searcher:
    """Thinks on a machine of its own, so that its games leave no mark on the real one."""

    def __init__(self, game: Game, engine: str) -> None:
        self._machine, self._slice = Machine(game, engine), _DECISIONS_A_CALL[engine]
        self._area = self._machine.layout.log + ROOM_FOR_A_FAULT

    def reply(self, real: Machine, bot: Bot, stopped: Callable[[], bool] = bool) -> int:
        """The index of the best option for the seat that is asked. An action's arguments are put in place."""
        machine, area = self._machine, self._area
        simulations = bot.simulations or _USUAL_SIMULATIONS
        most_work = 2**62 if bot.simulations else _USUAL_DECISIONS
        guided = sum(1 << seat_number(real.game, seat) for seat, _ in bot.weights)
        machine[Slot.ADVISED] = -1 if real.game.has_strategy else guided
        put_weights(machine, dict(bot.weights))
        self._prepare(real, simulations)
        while not _is_forced(real) and machine[area + Note.SIMULATIONS] < simulations:
            work = machine[area + Note.WORK]
            if work >= most_work:
                break
            if stopped():
                raise Stopped
            # A wrong guess may lead to a game that the rules cannot go on with. That one is lost.
            with suppress(Fault):
                machine.call(
                    "search", area + search_notes.FRAME, area, simulations, min(most_work, work + self._slice)
                )
            machine[Slot.LOG_END], machine[Slot.VIEWER] = machine.layout.log, 0
        machine.call("conclude", area + search_notes.FRAME, area)
        real.restore(machine.snapshot())
        return machine[Slot.SUGGESTED]

    def _prepare(self, real: Machine, simulations: int) -> None:
        machine, area = self._machine, self._area
        state, stack = real.snapshot()
        nodes = area + search_notes.ROOT + len(state) + len(stack)
        room = (machine.layout.log + LOG_BYTES - nodes) // search_notes.NODE_BYTES
        if room < 2**10:
            raise UsageError(f"A position of '{real.game.title}' is too large for the bot 'mcts'.")
        entries = min(1 << room.bit_length() - 1, 1 << (_NODES_A_SIMULATION * simulations).bit_length())
        machine.memory[area : area + search_notes.PATH] = bytes(search_notes.PATH)
        machine.memory[area + search_notes.ROOT : nodes] = state + stack
        machine.memory[nodes : nodes + entries * search_notes.NODE_BYTES] = bytes(
            entries * search_notes.NODE_BYTES
        )
        for note, value in (
            (Note.SEAT, player_of(real, real[Slot.CHOOSER])),
            (Note.STACK_BYTES, len(stack)),
            (Note.NODES, nodes),
            (Note.NODE_MASK, entries - 1),
        ):
            machine[area + note] = value


def _is_forced(machine: Machine) -> bool:
    options = machine[machine[Slot.OPTIONS]]
    has_parameters = options and (machine.choice.options == Tag.ACTION or machine.choice.several)
    return options + machine[Slot.MAY_PASS] == 1 and not has_parameters
