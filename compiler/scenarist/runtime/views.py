"""What one seat sees of a game: the display, and every changing field that is not hidden from it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from math import prod
from typing import Any, NamedTuple

from scenarist.language.places import points_of
from scenarist.runtime import narration
from scenarist.runtime.compiled.game import Game
from scenarist.runtime.compiled.memory import Tag
from scenarist.runtime.compiled.tables import CompiledField, CompiledTable
from scenarist.runtime.machine import Machine
from scenarist.runtime.narration import name_of


class Recalled(NamedTuple):
    """What a seat remembers that a hidden cell holds: its value, or one member of a set or list."""

    figure: int
    # In a list, from 1, if that is known too.
    position: int | None = None


# By the number of each field that can be hidden: the cells that a seat cannot see, with what it remembers.
HiddenCells = dict[int, dict[int, list[Recalled]]]
_HIDDEN_KEYS = {"hidden", "count", "remembered", "positions"}


@dataclass(frozen=True)
class View:
    board: str
    # By the field's name, then by each of its rows. A hidden value is {"hidden": True}, and a
    # hidden set or list also has its "count". What the seat still knows of it is under "remembered", and
    # where in a list each of those members lies is under "positions".
    fields: dict[str, Any]


def player_of(machine: Machine, side: int) -> int:
    """The seat that now plays a side. It is the first field of every game."""
    return int(machine.memory[machine.game.fields[0].address + side])


def view(machine: Machine, seat: int) -> View:
    with machine.restoring():
        board, hidden, _ = enter_view(machine, seat)
        return View(board, fields(machine, hidden))


def enter_view(machine: Machine, seat: int) -> tuple[str, HiddenCells, set[int]]:
    """Turns the world into the one that the seat sees, for the caller to restore.

    Gives its display, its hidden cells, and the addresses of those that the display tells from memory.
    """
    try:
        machine.inspect("view", seat)
    finally:
        log = machine.take_unread_log()
    return _read_view(machine.game, log)


@lru_cache(maxsize=4)
def _read_view(game: Game, log: bytes) -> tuple[str, HiddenCells, set[int]]:
    """A table asks for the same view a dozen times a move. Nobody may change what this gives."""
    entries = narration.entries_in(log)
    start = next((n for n, (tag, _) in enumerate(entries) if tag == Tag.SECRET_FIELD), len(entries))
    boards = [event for event in narration.events(game, entries[:start]) if event.tag == Tag.BOARD]
    board = boards[-1].text if boards else ""
    return board, _hidden_cells(entries[start:]), narration.recalled_in_lines(entries[:start])


def _hidden_cells(entries: list[narration.Entry]) -> HiddenCells:
    hidden: HiddenCells = {}
    cells, known = dict[int, list[Recalled]](), list[Recalled]()
    for tag, value in entries:
        if tag == Tag.SECRET_FIELD:
            cells = hidden.setdefault(value, {})
        elif tag == Tag.SECRET_CELL:
            known = cells[value] = []
        elif tag == Tag.REMEMBERED:
            known.append(Recalled(value))
        elif tag == Tag.ROW and known:
            known[-1] = Recalled(known[-1].figure, value)
    for cells in hidden.values():
        for known in cells.values():
            # The order in which they were logged may be the true one.
            known.sort(key=lambda one: (one.position is None, one.position, one.figure))
    return hidden


def is_whole(stored: CompiledField, known: list[Recalled], held: int | list[int]) -> bool:
    """Whether a seat remembers all of a hidden cell, with the order of a list."""
    if isinstance(held, int) or not known:
        return bool(known)
    return len(known) == len(held) and (stored.shape == "set" or all(one.position for one in known))


def laid_out(known: list[Recalled], count: int) -> list[int | None]:
    """A hidden set or list with each remembered member at its position, or else in the first free one."""
    placed = {one.position: one.figure for one in known if one.position}
    others = (one.figure for one in known if not one.position)
    return [placed[place] if place in placed else next(others, None) for place in range(1, count + 1)]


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
        stored.name: _field(machine, stored, (hidden or {}).get(number, {}))
        for number, stored in enumerate(machine.game.fields)
        if stored.address < machine.layout.world_end
    }


def is_hidden(value: Any) -> bool:
    return isinstance(value, dict) and value.get("hidden") is True and value.keys() <= _HIDDEN_KEYS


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


def _field(machine: Machine, stored: CompiledField, hidden: Mapping[int, list[Recalled]]) -> Any:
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


def _reader(
    machine: Machine, stored: CompiledField, cells: int, hidden: Mapping[int, list[Recalled]]
) -> Callable[[int], Any]:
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


def _cell(machine: Machine, stored: CompiledField, cell: int, hidden: Mapping[int, list[Recalled]]) -> Any:
    held, name = figures_in(machine, stored, cell), partial(name_of, machine.game, stored.holds)
    if cell not in hidden:
        return name(held) if isinstance(held, int) else [name(figure) for figure in held]
    known = hidden[cell]
    shown: dict[str, Any] = (
        {"hidden": True} if isinstance(held, int) else {"hidden": True, "count": len(held)}
    )
    if known:
        members = [name(one.figure) for one in known]
        shown["remembered"] = members[0] if isinstance(held, int) else members
    if any(one.position for one in known):
        shown["positions"] = [one.position for one in known]
    return shown
