"""Overwrites every cell that a viewer cannot see, so that nothing worked out afterwards can tell a secret."""

from collections.abc import Iterator
from math import prod

from scenarist.runtime.compiled.memory import Tag
from scenarist.runtime.compiled.tables import CompiledField
from scenarist.runtime.machine import Machine


def blank_secrets(machine: Machine, viewer: int) -> None:
    """Changes the machine's memory. The caller restores it."""
    machine.inspect("view", viewer)
    stored = None
    for tag, value in machine.take_log():
        if tag == Tag.SECRET_FIELD:
            stored = machine.game.fields[value]
            for cell in _cells_out_of_play(machine, stored):
                _blank(machine, stored, cell, keep_count=False)
        elif tag == Tag.SECRET_CELL and stored:
            _blank(machine, stored, value, keep_count=True)


def _cells_out_of_play(machine: Machine, stored: CompiledField) -> Iterator[int]:
    """A removed piece keeps its fields for a while, and a view does not list them as hidden."""
    tables = [machine.game.tables[axis] for axis in stored.axes]
    if tables and tables[0].in_play is not None:
        each = prod(len(table.rows) + 1 for table in tables[1:])
        for row in range(1, len(tables[0].rows) + 1):
            if not machine.memory[tables[0].in_play + row // 8] >> row % 8 & 1:
                yield from range(row * each, (row + 1) * each)


def _blank(machine: Machine, stored: CompiledField, cell: int, keep_count: bool) -> None:
    """Writes a value of the cell's type that owes nothing to the secret but its size, which is public."""
    size = stored.size
    at = stored.address + cell * size
    if at >= machine.layout.world_end:
        return
    held = bytes(machine.memory[at : at + size]) if keep_count else b""
    if stored.shape == "set":
        blank = ((2 << int.from_bytes(held, "little").bit_count()) - 2).to_bytes(size, "little")
    elif stored.shape == "list":
        count = int.from_bytes(held[:8], "little")
        blank = count.to_bytes(8, "little") + (1).to_bytes(stored.item_size, "little") * count
    elif stored.holds >= Tag.TABLES and machine.game.tables[stored.holds - Tag.TABLES].rows:
        blank = (1).to_bytes(size, "little")
    else:
        blank = machine.game.first_state[at : at + size]
    machine.memory[at : at + size] = blank.ljust(size, b"\0")
