"""What one seat sees of a game: the display, and every changing field that is not hidden from it."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from math import prod
from typing import Any

from scenarist.language.places import points_of
from scenarist.runtime import narration
from scenarist.runtime.compiled.game import Game
from scenarist.runtime.compiled.memory import Tag
from scenarist.runtime.compiled.tables import CompiledField, CompiledTable
from scenarist.runtime.machine import Machine
from scenarist.runtime.narration import name_of

# The cells that a seat cannot see, by the number of each field that can be hidden.
HiddenCells = dict[int, set[int]]


@dataclass(frozen=True)
class View:
    board: str
    # By the field's name, then by each of its rows. A hidden value is {"hidden": True}, and a
    # hidden set or list also has its "count".
    fields: dict[str, Any]


def player_of(machine: Machine, side: int) -> int:
    """The seat that now plays a side. It is the first field of every game."""
    return int(machine.memory[machine.game.fields[0].address + side])


def view(machine: Machine, seat: int) -> View:
    with machine.restoring():
        board, hidden = enter_view(machine, seat)
        return View(board, fields(machine, hidden))


def enter_view(machine: Machine, seat: int) -> tuple[str, HiddenCells]:
    """Turns the world into the one that the seat sees, for the caller to restore. Gives its display too."""
    try:
        machine.inspect("view", seat)
    finally:
        entries = machine.take_log()
    board, cells = "", set[int]()
    hidden: HiddenCells = defaultdict(set)
    for event in narration.events(machine.game, entries):
        if event.tag == Tag.BOARD:
            board = event.text
        elif event.tag == Tag.SECRET_FIELD:
            cells = hidden[event.value]
        elif event.tag == Tag.SECRET_CELL:
            cells.add(event.value)
    return board, dict(hidden)


def times_told(machine: Machine, seat: int) -> int | None:
    """How often the seat has learnt something hidden. None if the game keeps no count."""
    with machine.restoring():
        try:
            machine.inspect("view", seat)
        finally:
            entries = machine.take_log()
    return next((value for tag, value in entries if tag == Tag.NEWS), None)


def fields(machine: Machine, hidden: HiddenCells | None = None) -> dict[str, Any]:
    """The changing fields, but for the cells that are `hidden`."""
    return {
        stored.name: _field(machine, stored, (hidden or {}).get(number, set()))
        for number, stored in enumerate(machine.game.fields)
        if stored.address < machine.layout.world_end
    }


def is_hidden(value: Any) -> bool:
    return isinstance(value, dict) and value.get("hidden") is True and value.keys() <= {"hidden", "count"}


def place_field(game: Game, table: int) -> int | None:
    """The field that says where a piece is: `at`, or else its first that holds a cell of a grid."""
    tables, found = game.tables, None
    for number, stored in enumerate(game.fields if tables[table].in_play is not None else []):
        if stored.axes == (table,) and stored.shape == "one" and stored.holds >= Tag.TABLES:
            if stored.name.endswith(".at"):
                return number
            held = tables[stored.holds - Tag.TABLES]
            if found is None and (points_of(held.rows[:1] + held.rows[-1:]) or held.is_track):
                found = number
    return found


def _field(machine: Machine, stored: CompiledField, hidden: set[int]) -> Any:
    tables = [machine.game.tables[axis] for axis in stored.axes]
    if not tables:
        return _cell(machine, stored, 0, hidden)
    axes = [[(row, table.rows[row - 1]) for row in rows_in_play(machine, table)] for table in tables]
    read = _reader(machine, stored, prod(len(table.rows) + 1 for table in tables), hidden)

    def part(depth: int, cell: int) -> dict[str, Any]:
        cell *= len(tables[depth].rows) + 1
        if depth + 1 < len(tables):
            return {name: part(depth + 1, cell + row) for row, name in axes[depth]}
        return {name: read(cell + row) for row, name in axes[depth]}

    return part(0, 0)


def _reader(machine: Machine, stored: CompiledField, cells: int, hidden: set[int]) -> Callable[[int], Any]:
    """Most cells hold one figure, and a large board has thousands: those are read all at once."""
    if stored.shape != "one" or hidden or stored.size not in (1, 2):
        return lambda cell: _cell(machine, stored, cell, hidden)
    data = machine.memory[stored.address :][: cells * stored.size]
    figures = (data if stored.size == 1 else data.cast("h")).tolist()
    names = {figure: name_of(machine.game, stored.holds, figure) for figure in set(figures)}
    return [names[figure] for figure in figures].__getitem__


def rows_in_play(machine: Machine, table: CompiledTable) -> list[int]:
    rows = range(1, len(table.rows) + 1)
    return [
        row
        for row in rows
        if table.in_play is None or machine.memory[table.in_play + row // 8] >> row % 8 & 1
    ]


def figures_in(machine: Machine, stored: CompiledField, cell: int) -> int | list[int]:
    size = stored.size
    data = machine.memory[stored.address + cell * size :][:size]
    if stored.shape == "one":
        return int.from_bytes(data, "little", signed=size > 1)
    if stored.shape == "set":
        bits = int.from_bytes(data, "little")
        return [row for row in range(bits.bit_length()) if bits >> row & 1]
    items = data[8:].cast("h") if stored.item_size == 2 else data[8:].cast("i")
    return items[: int.from_bytes(data[:8], "little")].tolist()


def _cell(machine: Machine, stored: CompiledField, cell: int, hidden: set[int]) -> Any:
    held = figures_in(machine, stored, cell)
    if isinstance(held, int):
        return {"hidden": True} if cell in hidden else name_of(machine.game, stored.holds, held)
    if cell in hidden:
        return {"hidden": True, "count": len(held)}
    return [name_of(machine.game, stored.holds, figure) for figure in held]
