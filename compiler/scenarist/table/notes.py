"""What a game says of each row and piece, for one seat: its look's notes, or else its figures."""

from collections.abc import Callable
from contextlib import suppress

from scenarist.runtime.knowledge import Knowledge
from scenarist.runtime.machine import Fault, Machine
from scenarist.runtime.narration import Answer
from scenarist.table import figures
from scenarist.table.scene.model import Thing, thing_id
from scenarist.table.scene.reading import looked_at


class Notes:
    def __init__(self, machine: Machine, seat: int) -> None:
        """Leaves the machine in the seat's world."""
        self._game = machine.game
        self._look_of: Callable[[str], Thing] = Thing
        # An error in a look spoils the notes, not the game.
        with suppress(Fault):
            self._look_of = looked_at(machine, seat)
        machine.take_log()

    def is_on_board(self, table: str, row: Answer) -> bool:
        thing = self._look_of(thing_id(table, str(row)))
        return thing.is_place or bool(thing.inside)

    def is_piece(self, table: str, row: Answer) -> bool:
        return bool(self._look_of(thing_id(table, str(row))).inside)

    def of(self, table: str, row: Answer, knowledge: Knowledge) -> list[str]:
        thing = self._look_of(thing_id(table, str(row)))
        if thing.notes or thing.is_place or row is None:
            return list(thing.notes)
        number = next(number for number, one in enumerate(self._game.tables) if one.name == table)
        return figures.as_notes(knowledge, number, self._game.tables[number].rows.index(row) + 1)
