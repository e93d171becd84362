"""Pieces of which it cannot matter which is chosen, since swapping them changes nothing in the game."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from scenarist.runtime.compiled.game import Game
from scenarist.runtime.compiled.memory import Tag
from scenarist.runtime.views import is_hidden

# The rows that lead to a cell, and what it holds.
_Cell = tuple[tuple[Any, ...], Any]


def kinds(game: Game, fields: Mapping[str, Any]) -> dict[str, str]:
    """A key for each piece of a view's fields, which twins share. One that a secret may bear on has none."""
    pieces = {n: set(table.rows) for n, table in enumerate(game.tables) if table.in_play is not None}
    facts: dict[str, list[str]] = defaultdict(list)
    doubted: set[str] = set()
    for stored in game.fields:
        held = pieces.get(stored.holds - Tag.TABLES, set())
        axes = [place for place, axis in enumerate(stored.axes) if axis in pieces]
        if stored.name not in fields or not (held or axes):
            continue
        for rows, value in _cells(fields[stored.name], len(stored.axes)):
            named = [rows[place] for place in axes]
            if is_hidden(value):
                doubted.update(named, held)
                continue
            for piece in named:
                facts[piece].append(repr((stored.name, [row != piece and row for row in rows], value)))
            for place, member in enumerate(value if isinstance(value, list) else [value]):
                if member in held:
                    facts[member].append(repr((stored.name, rows, stored.shape == "list" and place)))
    return {piece: repr(sorted(known)) for piece, known in facts.items() if piece not in doubted}


def _cells(value: Any, depth: int, rows: tuple[Any, ...] = ()) -> Iterator[_Cell]:
    if not depth:
        yield rows, value
        return
    for row, inner in value.items():
        yield from _cells(inner, depth - 1, (*rows, row))
