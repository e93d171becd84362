"""What a game says of each row and piece, for one seat: its look's notes, or else its figures."""

from collections.abc import Callable
from contextlib import suppress

from scenarist.language.evaluator import Hidden
from scenarist.runtime.compiled.memory import Tag
from scenarist.runtime.knowledge import Knowledge
from scenarist.runtime.machine import Fault, Machine
from scenarist.runtime.narration import Answer
from scenarist.table.prompts import in_words
from scenarist.table.scene.model import Thing, thing_id
from scenarist.table.scene.reading import looked_at

_MOST_FIGURES = 6
# A table with one of these columns holds places or directions, whose numbers tell a player nothing.
_GEOMETRY = {"column", "row", "x", "y", "across", "down"}


class Notes:
    def __init__(self, machine: Machine, seat: int) -> None:
        """Leaves the machine in the seat's world."""
        self._game, self._world_end = machine.game, machine.layout.world_end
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
        return self._figures(number, self._game.tables[number].rows.index(row) + 1, knowledge)

    def _figures(self, table: int, row: int, knowledge: Knowledge) -> list[str]:
        """The numbers in its row of the table, which play never changes."""
        found = []
        for number, stored in enumerate(self._game.fields):
            name = stored.name.rpartition(".")[2]
            is_figure = (stored.axes, stored.shape, stored.holds) == ((table,), "one", Tag.NUMBER)
            if is_figure and name in _GEOMETRY:
                return []
            if is_figure and stored.address >= self._world_end and name != "copies":
                with suppress(Hidden):
                    found.append(f"{in_words(name)} {knowledge.read(number, [row])}")
        if len(found) > _MOST_FIGURES:
            found = [figure for figure in found if not figure.endswith(" 0")]
        return [", ".join(found).capitalize()] if 0 < len(found) <= _MOST_FIGURES else []
