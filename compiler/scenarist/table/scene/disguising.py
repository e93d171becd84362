"""Numbers and orders a scene's pieces by how they look.

A piece's own number stays with it wherever it goes. It would tell which of two hidden blocks left a stack,
or that a piece has come back into sight.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from scenarist.runtime.compiled.game import Game
from scenarist.runtime.compiled.memory import Tag
from scenarist.runtime.narration import Entry
from scenarist.table.scene.model import Pile, Scene, Thing, thing_id


def disguise_pieces(scene: Scene, game: Game, name: Callable[[Entry], str]) -> None:
    tables = {number: table for number, table in enumerate(game.tables) if table.in_play is not None}
    kinds = {row: table.name for table in tables.values() for row in table.rows}
    kinds |= {thing_id(kind, row): kind for row, kind in kinds.items()}
    spots: dict[str | None, list[tuple[str, str, int]]] = defaultdict(list)
    for holder in (scene.table, *scene.things.values()):
        for pile in holder.piles:
            for place, card in enumerate(pile.cards):
                spots[card].append((kinds.get(holder.id, holder.id), pile.title, place * pile.is_ordered))

    columns = {n: [scene.fields.get(one.name, {}) for one in game.fields if one.axes == (n,)] for n in tables}

    def unnumbered(value: Any) -> Any:
        if isinstance(value, dict):
            return sorted(repr((unnumbered(key), unnumbered(inner))) for key, inner in value.items())
        return [unnumbered(item) for item in value] if isinstance(value, list) else kinds.get(value, value)

    def appearance(number: int, row: int) -> tuple[int, str]:
        piece = tables[number].rows[row - 1]
        held = [cells.get(piece) for cells in columns[number]]
        if thing := scene.things.get(thing_id(tables[number].name, piece)):
            look = _renamed(thing, kinds)
            return 0, repr((look.inside, sorted(spots[thing.id]), look, unnumbered(held)))
        return (1, repr((name((Tag.TABLES + number, row)), unnumbered(held)))) if any(held) else (2, "")

    ids: dict[str, str] = {}
    for number, table in tables.items():
        ranked = sorted((appearance(number, row), row) for row in range(1, len(table.rows) + 1))
        for alias, (_, row) in zip(table.rows, ranked, strict=True):
            scene.aliases[table.rows[row - 1]] = alias
            ids[thing_id(table.name, table.rows[row - 1])] = thing_id(table.name, alias)
    order = {piece: rank for rank, piece in enumerate(ids)}

    def disguised(thing: Thing) -> Thing:
        named = (thing.id, thing.inside, *(mark.toward for mark in thing.marks))
        if not (thing.tokens or thing.piles) and ids.keys().isdisjoint(named):
            return thing
        tokens = thing.tokens
        if all(token in order for token, _ in tokens):
            tokens = sorted(tokens, key=lambda token: order[token[0]])
        return _renamed(
            replace(thing, tokens=tokens, piles=[_sorted(pile, order) for pile in thing.piles]), ids
        )

    things = [
        disguised(scene.things[old]) for old in sorted(scene.things, key=lambda old: order.get(old, -1))
    ]
    scene.things, scene.table = {thing.id: thing for thing in things}, disguised(scene.table)


def _sorted(pile: Pile, order: dict[str, int]) -> Pile:
    """The members of a set come in the order of their numbers."""
    if pile.is_ordered:
        return pile
    return replace(
        pile, cards=tuple(sorted(pile.cards, key=lambda card: (not card, order.get(card or "", -1))))
    )


def _renamed(thing: Thing, ids: dict[str, str]) -> Thing:
    def new(old: str) -> str:
        return ids.get(old, old)

    return replace(
        thing,
        id=new(thing.id),
        inside=new(thing.inside),
        marks=[replace(mark, toward=new(mark.toward)) for mark in thing.marks],
        tokens=[(new(token), words) for token, words in thing.tokens],
        piles=[replace(pile, cards=tuple(card and new(card) for card in pile.cards)) for pile in thing.piles],
    )
