"""Checks what the code of a compiled or saved file leaves in memory, before the host believes it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from scenarist.runtime.compiled.memory import BY_BOT, Slot, Tag
from scenarist.runtime.compiled.search_notes import Note
from scenarist.support.limits import LONGEST_LIST, MOST_ROWS

if TYPE_CHECKING:
    from scenarist.runtime.machine import Machine

_HOSTS_OWN = (Slot.LISTENERS, Slot.HOSTED, Slot.LOG_LIMIT)
_MOST_IDLE_CALLS = 100
_MOST_OPTIONS = max(LONGEST_LIST, MOST_ROWS) + 100


class Referee:
    """Watches one call."""

    def __init__(self, machine: Machine, export: str, arguments: tuple[int, ...]) -> None:
        self._machine, self._export, self._arguments = machine, export, arguments
        self._kept = {slot: machine[slot] for slot in _HOSTS_OWN}
        if export not in ("search", "conclude"):
            self._kept[Slot.STOP_AT] = machine[Slot.STOP_AT]
        self._decisions, self._reply = machine[Slot.DECISIONS], machine[Slot.REPLY]
        self._simulations = machine[arguments[0] + Note.SIMULATIONS] if export == "search" else 0

    def approves(self, faulted: bool) -> bool:
        machine, layout = self._machine, self._machine.layout
        return (
            all(machine[slot] == value for slot, value in self._kept.items())
            and layout["log"] <= machine[Slot.LOG_END] <= layout["size"]
            and machine[Slot.LOG_END] % 8 == 0
            and 0 <= machine[Slot.DECISIONS] < 2**32
            and self._has_got_on(faulted)
            and (faulted or self._export not in ("start", "resume") or self._is_at_rest())
        )

    def _has_got_on(self, faulted: bool) -> bool:
        """The host calls these again and again until a count is reached."""
        machine = self._machine
        if self._export == "playouts":
            return 0 <= machine[Slot.PLAYED] < self._arguments[2]
        if self._export == "search":
            return machine[self._arguments[0] + Note.SIMULATIONS] > self._simulations
        if self._export == "resume" and not faulted and machine[Slot.WAITING]:
            return self._is_not_stuck()
        return True

    def _is_not_stuck(self) -> bool:
        """An answer should be counted as a decision, or no game would reach its limit."""
        machine = self._machine
        if machine[Slot.DECISIONS] > self._decisions:
            machine.idle_calls = 0
        elif self._reply >= 0 or self._reply == BY_BOT:
            machine.idle_calls += 1
        return machine[Slot.DECISIONS] >= self._decisions and machine.idle_calls < _MOST_IDLE_CALLS

    def _is_at_rest(self) -> bool:
        machine, data = self._machine, self._machine.game.data
        waiting, ending = machine[Slot.WAITING], machine[Slot.ENDING]
        if not waiting:
            return 0 < ending <= len(data["endings"])
        options, sides = machine[Slot.OPTIONS], len(data["players"])
        seats = [side for side, player in enumerate(data["players"], 1) if player == side]
        if not (
            not ending
            and 0 < waiting <= len(data["choices"])
            and 0 < machine[Slot.CHOOSER] <= sides
            and machine.memory[data["fields"][0]["address"] + machine[Slot.CHOOSER]] in seats
            and machine.layout["stack"] <= machine[Slot.STACK_TOP] <= machine.layout["queue"]
            and is_list(machine, options)
        ):
            return False
        tag, figures = data["choices"][waiting - 1]["options"], machine.figures(options)
        return bool(figures or machine[Slot.MAY_PASS]) and are_known(machine, [(tag, one) for one in figures])


def is_list(machine: Machine, address: int) -> bool:
    room = len(machine.memory) - 8 - address
    return address >= 0 and room >= 0 and 0 <= machine[address] <= min(_MOST_OPTIONS, room // 4)


def are_known(machine: Machine, entries: list[tuple[int, int]]) -> bool:
    """Whether each row, text, action and choice that these entries name is there."""
    data = machine.game.data
    fitting: dict[int, range] = {
        Tag.TABLES + number: range(len(table["rows"]) + 1) for number, table in enumerate(data["tables"])
    }
    fitting[Tag.TEXT] = range(len(data["strings"]))
    fitting[Tag.ACTION] = range(1, len(data["actions"]) + 1)
    fitting[Tag.DECISION] = range(1, len(data["choices"]) + 1)
    return all(value in fitting[tag] if tag in fitting else tag < Tag.TABLES for tag, value in set(entries))
