"""Reads what an engine has counted: how often each rule, spell, action and tracked row came into play."""

from dataclasses import dataclass

from scenarist.runtime.compiled.counters import TallyLayout
from scenarist.runtime.compiled.game import Game
from scenarist.runtime.machine import Machine
from scenarist.support.diagnostics import Place


@dataclass(frozen=True)
class Use:
    kind: str
    name: str
    # The games in which it came into play; None if it did, but they cannot be told apart.
    games: int | None
    # How often its steps ran, or it was cast, taken or counted. Modifiers and bans add nothing to this.
    times: int
    place: Place | None = None


def take_totals(machine: Machine) -> list[int]:
    """The totals of the games that were closed since the last call. Such lists add up word by word."""
    start, words = machine.game.tally.totals, TallyLayout.of(machine.game).words
    area = machine.memory[start : start + 8 * words]
    totals = area.cast("q").tolist()
    area[:] = bytes(len(area))
    return totals


def uses(game: Game, totals: list[int], games: int) -> list[Use]:
    """Each rule, spell and action, over that many games."""
    shape, found = TallyLayout.of(game), []
    for number, counter in enumerate(game.tally.counters):
        seen, times = totals[shape.games_with(number) :][:2]
        known = games if counter.standing else None if totals[shape.ever(number)] else seen
        found.append(Use(counter.kind, counter.name, known, times, game.place(counter.place)[0]))
    return found


def counts(game: Game, totals: list[int]) -> dict[str, list[Use]]:
    """For each track of rows, by name, every row of its table."""
    shape, found = TallyLayout.of(game), {}
    at = shape.games_with(shape.counters)
    for count in game.tally.counts:
        table = game.tables[count.table]
        found[count.name] = [
            Use(table.name, row, totals[at + 2 * n], totals[at + 2 * n + 1])
            for n, row in enumerate(table.rows)
        ]
        at += 2 * len(table.rows)
    return found
