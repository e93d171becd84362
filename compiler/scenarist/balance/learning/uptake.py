"""Reads how often each seat has taken each option, and has a plan give way to another once it takes one."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from scenarist.bots.seats import Bot, take_seats
from scenarist.runtime.machine import Machine

# A seat, the name of an action or a choice, and that of a row. With no row, it is the action as a whole.
Take = tuple[str, str, str]


class Relief(NamedTuple):
    """In each game, these bots' weights take over as soon as one of the options has been taken."""

    triggers: tuple[Take, ...]
    bots: Mapping[str, Bot]


class Uptake:
    def __init__(self, machine: Machine) -> None:
        game = machine.game
        assert game.gauges and game.plans
        self._machine, self._counts = machine, defaultdict[Take, list[int]](list)
        size = 4 * game.plans.slots * (len(game.sides) + 1)
        self._weights = machine.memory[game.plans.weights :][:size]
        self._spare = machine.memory[game.gauges.spare_weights :][:size]
        for choice, table, start in game.gauges.uptake:
            rows = ["", *(() if table is None else game.tables[table].rows)]
            for number, side in enumerate(game.sides, 1):
                for place, row in enumerate(rows) if side in game.seats else ():
                    if row or table is None:
                        self._counts[side, choice, row].append(start + 8 * (number * len(rows) + place))

    def collect(self) -> Counter[Take]:
        """All that has been taken since the last call."""
        machine, taken = self._machine, Counter[Take]()
        for take, addresses in self._counts.items():
            for address in (address for address in addresses if machine[address]):
                taken[take] += machine[address]
                machine[address] = 0
        return taken

    def hold(self, relief: Relief) -> None:
        take_seats(self._machine, relief.bots)
        self._spare[:] = self._weights

    def shift(self, relief: Relief, by: int, taken: Counter[Take]) -> None:
        """Sets the triggers' counts to this, and keeps in `taken` what that would lose."""
        for take in relief.triggers:
            for address in self._counts.get(take, ()):
                taken[take] += self._machine[address] - by
                self._machine[address] = by
