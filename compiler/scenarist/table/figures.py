"""The numbers in a table's rows that play never changes."""

from contextlib import suppress

from scenarist.language.evaluator import Hidden
from scenarist.language.make import in_words
from scenarist.runtime.compiled.memory import Tag
from scenarist.runtime.knowledge import Knowledge

_MOST_IN_A_NOTE = 6
# A table with one of these columns holds places or directions, whose numbers tell a player nothing.
_GEOMETRY = {"column", "row", "x", "y", "across", "down"}


def of_row(knowledge: Knowledge, table: int, row: int) -> dict[str, int]:
    """By their columns' names in words."""
    game, found = knowledge.game, {}
    for number, stored in enumerate(game.fields):
        if stored.axes != (table,) or (stored.shape, stored.holds) != ("one", Tag.NUMBER):
            continue
        if (name := stored.name.rpartition(".")[2]) in _GEOMETRY:
            return {}
        if stored.address >= game.layout.world_end:
            with suppress(Hidden):
                found[in_words(name)] = int(str(knowledge.read(number, [row])))
    return found


def as_notes(knowledge: Knowledge, table: int, row: int) -> list[str]:
    found = {name: figure for name, figure in of_row(knowledge, table, row).items() if name != "copies"}
    told = [f"{name} {figure}" for name, figure in found.items() if figure or len(found) <= _MOST_IN_A_NOTE]
    return [", ".join(told).capitalize()] if 0 < len(told) <= _MOST_IN_A_NOTE else []
