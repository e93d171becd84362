"""Overwrites all that a viewer does not know, so that nothing worked out afterwards can tell a secret."""

from collections.abc import Iterator
from itertools import count, islice
from math import prod

from scenarist.runtime import views
from scenarist.runtime.compiled.memory import Tag
from scenarist.runtime.compiled.tables import CompiledField
from scenarist.runtime.machine import Machine
from scenarist.runtime.views import HiddenCells, Recalled


def blank_secrets(machine: Machine, hidden: HiddenCells) -> None:
    """Changes the world of the view that has just been entered. The caller restores it."""
    for number, cells in hidden.items():
        stored = machine.game.fields[number]
        if stored.address < machine.layout.world_end:
            for cell in _cells_out_of_play(machine, stored):
                _blank(machine, stored, cell, [], 0)
            for cell, known in cells.items():
                held = views.figures_in(machine, stored, cell)
                _blank(machine, stored, cell, known, 0 if isinstance(held, int) else len(held))


def _cells_out_of_play(machine: Machine, stored: CompiledField) -> Iterator[int]:
    """A removed piece keeps its fields for a while, and a view does not list them as hidden."""
    tables = [machine.game.tables[axis] for axis in stored.axes]
    if tables and tables[0].in_play is not None:
        each = prod(len(table.rows) + 1 for table in tables[1:])
        for row in range(1, len(tables[0].rows) + 1):
            if not machine.memory[tables[0].in_play + row // 8] >> row % 8 & 1:
                yield from range(row * each, (row + 1) * each)


def _blank(machine: Machine, stored: CompiledField, cell: int, known: list[Recalled], members: int) -> None:
    """Writes a value that owes nothing to the secret but what is remembered of it, and its public size."""
    size = stored.size
    at = stored.address + cell * size
    if stored.shape == "set":
        rows = {one.figure for one in known}
        rows |= set(islice((row for row in count(1) if row not in rows), members - len(rows)))
        blank = sum(1 << row for row in rows).to_bytes(size, "little")
    elif stored.shape == "list":
        blank = members.to_bytes(8, "little") + b"".join(
            (1 if item is None else item).to_bytes(stored.item_size, "little", signed=True)
            for item in views.laid_out(known, members)
        )
    elif known:
        return
    elif stored.holds >= Tag.TABLES and machine.game.tables[stored.holds - Tag.TABLES].rows:
        blank = (1).to_bytes(size, "little")
    else:
        blank = machine.game.first_state[at : at + size]
    machine.memory[at : at + size] = blank.ljust(size, b"\0")
