"""What one seat sees of a game: the display, and every changing field that is not hidden from it."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import product
from typing import Any

from scenarist.compiled.memory import Tag
from scenarist.play import narration
from scenarist.play.machine import Machine
from scenarist.play.narration import name_of


@dataclass(frozen=True)
class View:
    board: str
    # By the field's name, then by each of its rows. A hidden value is {"hidden": True}, and a
    # hidden set or list also has its "count".
    fields: dict[str, Any]


def player_of(machine: Machine, side: int) -> int:
    """The seat that now plays a side. It is the first field of every game."""
    return int(machine.memory[machine.game.data["fields"][0]["address"] + side])


def view(machine: Machine, seat: int) -> View:
    before, game = machine.snapshot(), machine.game
    try:
        machine.inspect("view", seat)
        board, number = "", 0
        hidden: dict[int, set[int]] = defaultdict(set)
        for event in narration.events(game, machine.take_log()):
            if event.tag == Tag.BOARD:
                board = event.text
            elif event.tag == Tag.SECRET_FIELD:
                number = event.value
            elif event.tag == Tag.SECRET_CELL:
                hidden[number].add(event.value)
        return View(board, fields(machine, hidden))
    finally:
        machine.restore(before)


def fields(machine: Machine, hidden: dict[int, set[int]] | None = None) -> dict[str, Any]:
    """The changing fields, but for the cells that are `hidden`, by the field's number."""
    return {
        stored["name"]: _field(machine, stored, (hidden or {}).get(number, set()))
        for number, stored in enumerate(machine.game.data["fields"])
        if stored["address"] < machine.layout["world_end"]
    }


def is_hidden(value: Any) -> bool:
    return isinstance(value, dict) and value.get("hidden") is True and value.keys() <= {"hidden", "count"}


def _field(machine: Machine, stored: dict[str, Any], hidden: set[int]) -> Any:
    tables = [machine.game.data["tables"][axis] for axis in stored["axes"]]
    if not tables:
        return _cell(machine, stored, 0, hidden)
    found: dict[str, Any] = {}
    for rows in product(*(_rows(machine, table) for table in tables)):
        cell, holder = 0, found
        for depth, (row, table) in enumerate(zip(rows, tables, strict=True), 1):
            cell, name = cell * (len(table["rows"]) + 1) + row, table["rows"][row - 1]
            holder = holder.setdefault(
                name, _cell(machine, stored, cell, hidden) if depth == len(rows) else {}
            )
    return found


def _rows(machine: Machine, table: dict[str, Any]) -> list[int]:
    rows = range(1, len(table["rows"]) + 1)
    return [
        row
        for row in rows
        if "in_play" not in table or machine.memory[table["in_play"] + row // 8] >> row % 8 & 1
    ]


def _cell(machine: Machine, stored: dict[str, Any], cell: int, hidden: set[int]) -> Any:
    size = stored["size"]
    data = machine.memory[stored["address"] + cell * size :][:size]
    if stored["shape"] == "one":
        figure = int.from_bytes(data, "little", signed=size > 1)
        return {"hidden": True} if cell in hidden else name_of(machine.game, stored["holds"], figure)
    if stored["shape"] == "set":
        bits = int.from_bytes(data, "little")
        figures = [row for row in range(bits.bit_length()) if bits >> row & 1]
    else:
        items = data[8:].cast("h") if stored["item_size"] == 2 else data[8:].cast("i")
        figures = items[: int.from_bytes(data[:8], "little")].tolist()
    if cell in hidden:
        return {"hidden": True, "count": len(figures)}
    return [name_of(machine.game, stored["holds"], figure) for figure in figures]
