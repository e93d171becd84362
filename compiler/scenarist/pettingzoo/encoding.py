"""Numbers a game's answers, and lays its views out as vectors. Both are fixed for a compiled game."""

from collections.abc import Callable, Iterator
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scenarist.api import Part
from scenarist.runtime.compiled.game import Game
from scenarist.runtime.compiled.memory import Tag
from scenarist.runtime.compiled.tables import CompiledField
from scenarist.runtime.narration import DONE, PASS
from scenarist.support.limits import MOST_ARGUMENTS

ABSENT, SEEN, HIDDEN = 0, 1, 2
_Filler = Callable[[NDArray[np.int32], CompiledField, int, Any], None]


def _most_picked(game: Game) -> int:
    """The most members that one answer can have, with one more for each choice of several."""
    answers = [[choice.several] for choice in game.choices]
    answers += [[parameter.several for parameter in action.parameters] for action in game.actions]
    return max((sum(picks.room + 1 for picks in answer if picks) for answer in answers), default=0)


class Actions:
    """Pass, each action, each row that can be chosen, yes and no, "no more", and then the numbers."""

    def __init__(self, game: Game, numbers: int) -> None:
        tags = {choice.options for choice in game.choices}
        tags |= {one.options for action in game.actions for one in action.parameters if one.chosen}
        parts: list[Part] = [PASS, *(action.name for action in game.actions)]
        for tag in sorted(tag for tag in tags if tag >= Tag.TABLES):
            parts += [None, *game.tables[tag - Tag.TABLES].rows]
        parts += [False, True] if Tag.TRUTH in tags else []
        parts += [DONE] * bool(_most_picked(game))
        self._spare = numbers if Tag.NUMBER in tags else 0
        # Python takes yes for 1, so each goes with its type.
        keys = dict.fromkeys((type(part), part) for part in [*parts, *range(self._spare)])
        self._numbers = {key: number for number, key in enumerate(keys)}
        self.count = len(self._numbers) + self._spare

    def numbered(self, parts: list[Part]) -> dict[int, Part]:
        """A figure that has no number of its own takes the next spare one."""
        spare = iter(range(len(self._numbers), self.count))
        found = {}
        for part in parts:
            number = self._numbers.get((type(part), part))
            if number is None and (number := next(spare, None)) is None:
                raise ValueError(f"This choice offers {len(parts)} figures. Give env() a larger 'numbers'.")
            found[number] = part
        return found


class Observations:
    """First the seat, its question and its answer so far; then every cell of every field that can change.

    A cell is ABSENT, SEEN or HIDDEN, and then its value: one figure; or a count, and a set's flags or a
    list's items. A row is its place in its table, from 1, and none is 0.

    Last comes what the seat remembers of each cell of each field that can be hidden: how many things;
    then the figure, a set's flags, or a list's members and after them their positions.
    """

    def __init__(self, game: Game) -> None:
        self._seats = game.seats
        self._questions = list(dict.fromkeys(choice.name for choice in game.choices))
        self._rows = [{name: n for n, name in enumerate(table.rows, 1)} for table in game.tables]
        self.size = 2 + MOST_ARGUMENTS + _most_picked(game)
        self.slices = {"seat": slice(0, 1), "question": slice(1, 2), "answer": slice(2, self.size)}
        self._fields: list[tuple[CompiledField, int, int, _Filler]] = []
        for stored in game.fields:
            if stored.address < game.layout.world_end:
                size = self._width(stored) * prod(len(self._rows[axis]) for axis in stored.axes)
                self._fields.append((stored, self.size, size, self._fill))
                # A variable of the game may be called `seat`.
                name = stored.name if stored.name not in self.slices else f"var {stored.name}"
                self.slices[name] = slice(self.size, self.size + size)
                self.size += size
        for stored in [stored for stored, *_ in self._fields if stored.secret]:
            room = self._width(stored) - 2
            width = 2 if stored.shape == "one" else 1 + room * (2 if stored.shape == "list" else 1)
            size = width * prod(len(self._rows[axis]) for axis in stored.axes)
            self._fields.append((stored, self.size, size, self._remember))
            self.slices[f"remembered {stored.name}"] = slice(self.size, self.size + size)
            self.size += size

    def _width(self, stored: CompiledField) -> int:
        if stored.shape == "set":
            return 2 + len(self._rows[stored.holds - Tag.TABLES])
        return 2 + ((stored.size - 8) // stored.item_size if stored.shape == "list" else 0)

    def vector(
        self, seat: str, question: str | None, answer: list[int], fields: dict[str, Any]
    ) -> NDArray[np.int32]:
        vector = np.zeros(self.size, np.int32)
        vector[0] = self._seats.index(seat) + 1
        vector[1] = self._questions.index(question) + 1 if question else 0
        vector[2 : 2 + len(answer)] = [number + 1 for number in answer]
        for stored, start, size, fill in self._fields:
            if stored.name in fields:
                for at, value in self._cells(stored.axes, start, size, fields[stored.name]):
                    fill(vector, stored, at, value)
        return vector

    def _cells(self, axes: tuple[int, ...], at: int, size: int, value: Any) -> Iterator[tuple[int, Any]]:
        if not axes:
            yield at, value
            return
        rows = self._rows[axes[0]]
        for row, inner in value.items():
            step = size // len(rows)
            yield from self._cells(axes[1:], at + (rows[row] - 1) * step, step, inner)

    def _remember(self, vector: NDArray[np.int32], stored: CompiledField, at: int, value: Any) -> None:
        if not isinstance(value, dict) or "remembered" not in value:
            return
        members = [value["remembered"]] if stored.shape == "one" else value["remembered"]
        vector[at], is_set = len(members), stored.shape == "set"
        for place, item in enumerate((self._figure(stored, item) for item in members), 1):
            vector[at + (item if is_set else place)] = 1 if is_set else item
        for place, position in enumerate(value.get("positions", []), self._width(stored) - 1):
            vector[at + place] = position or 0

    def _fill(self, vector: NDArray[np.int32], stored: CompiledField, at: int, value: Any) -> None:
        if isinstance(value, dict):
            vector[at], vector[at + 1] = HIDDEN, value.get("count", 0)
        elif isinstance(value, list):
            vector[at], vector[at + 1] = SEEN, len(value)
            for place, item in enumerate(self._figure(stored, item) for item in value):
                is_set = stored.shape == "set"
                vector[at + 1 + item if is_set else at + 2 + place] = 1 if is_set else item
        else:
            vector[at], vector[at + 1] = SEEN, self._figure(stored, value)

    def _figure(self, stored: CompiledField, value: Part) -> int:
        return self._rows[stored.holds - Tag.TABLES][value] if isinstance(value, str) else int(value or 0)
