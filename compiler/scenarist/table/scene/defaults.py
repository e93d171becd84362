"""Draws from the view whatever a game's looks leave unsaid, so that a game with none can be played."""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise
from typing import Any

from scenarist.language import look_words
from scenarist.language.places import points_of
from scenarist.runtime.compiled.game import Game
from scenarist.runtime.compiled.memory import Tag
from scenarist.runtime.compiled.tables import CompiledField, CompiledTable
from scenarist.runtime.narration import Entry
from scenarist.runtime.views import Recalled, View, laid_out
from scenarist.table.scene.arrange import arrange_network
from scenarist.table.scene.geometry import room_below
from scenarist.table.scene.model import Figure, Mark, Pile, Scene, Thing, thing_id

_SIDE_COLOURS = ("red", "blue", "green", "yellow", "purple", "orange", "teal", "pink", "brown", "slate")
_LARGEST_GRID = 900
_TRACK_WIDTH, _TRACK_PITCH = 10, 1.15
# The prelude's own fields, which tell a player nothing.
_MACHINERY = ("actor", "Side.player")


def fill_in(scene: Scene, compiled: Game, view: View, name: Callable[[Entry], str]) -> set[str]:
    """Gives the names of the fields whose remembered values it has shown."""
    game = _Defaults(scene, compiled, view, name)
    game.colour_sides()
    arrange_network(scene)
    if not scene.places:
        game.lay_grids()
    game.lay_occupied_tracks()
    is_told = any(thing.figures or thing.piles for thing in (scene.table, *scene.things.values()))
    game.stand_pieces(pile_the_rest=not is_told)
    if not is_told:
        game.mark_places()
        game.list_fields()
    return game.recalled


def hidden_pile(
    title: str, stored: CompiledField, known: list[Recalled], count: int, card: Callable[[int], str]
) -> Pile:
    is_ordered = any(one.position for one in known)
    lacks_order = stored.shape == "list" and count > 1 and not all(one.position for one in known)
    cards = tuple(card(row) if row else None for row in laid_out(known, count))
    return Pile(title, cards, ("remembered" + ", order unknown" * lacks_order) * bool(known), is_ordered)


def _title(field: str) -> str:
    words = field.rpartition(".")[2].replace("_", " ")
    return words[:1].upper() + words[1:]


def _known(value: Any) -> Any:
    """One hidden value as it is remembered, if it is. Anything else as it stands."""
    return value.get("remembered", value) if isinstance(value, dict) and "count" not in value else value


class _Defaults:
    def __init__(self, scene: Scene, game: Game, view: View, name: Callable[[Entry], str]) -> None:
        self._scene, self._tables, self._name = scene, game.tables, name
        self._fields = [
            (stored, view.fields[stored.name])
            for stored in game.fields
            if stored.name in view.fields and stored.name not in _MACHINERY and not stored.history
        ]
        self.recalled: set[str] = set()
        self._looked_at = {name.partition(":")[0] for name, thing in scene.things.items() if thing.shape}

    def _thing(self, table: CompiledTable, row: str) -> Thing:
        name = thing_id(table.name, row)
        thing = self._scene.things.setdefault(name, Thing(name))
        if not thing.name:
            thing.name = self._name((Tag.TABLES + self._tables.index(table), table.rows.index(row) + 1))
        return thing

    def _held(self, stored: CompiledField) -> CompiledTable | None:
        return self._tables[stored.holds - Tag.TABLES] if stored.holds >= Tag.TABLES else None

    def _fields_of(self, table: CompiledTable) -> list[tuple[CompiledField, Any]]:
        return [(s, cells) for s, cells in self._fields if [self._tables[a] for a in s.axes] == [table]]

    def _words(self, stored: CompiledField, value: Any) -> str:
        held = self._held(stored)
        if isinstance(value, dict) and "remembered" in value:
            self.recalled.add(stored.name)
            known = f"{self._words(stored, value['remembered'])} (remembered)"
            return f"{value['count']} hidden, with {known}" if "count" in value else known
        if isinstance(value, dict):
            return f"{value['count']} hidden" if "count" in value else "?"
        if isinstance(value, list):
            return ", ".join(self._words(stored, item) for item in value) or "none"
        if held is not None:
            return "none" if value is None else self._thing(held, value).name
        return ("yes" if value else "no") if isinstance(value, bool) else str(value)

    def colour_sides(self) -> None:
        sides = [self._thing(self._tables[0], row) for row in self._tables[0].rows]
        self._scene.sides = [side.id for side in sides]
        for side in sides:
            side.colour = side.colour or look_words.COLOURS.get(side.id.partition(":")[2], "")
        taken = {side.colour for side in sides}
        palette = [look_words.COLOURS[name] for name in _SIDE_COLOURS]
        spare = [colour for colour in palette if colour not in taken] or palette
        for number, side in enumerate(side for side in sides if not side.colour):
            side.colour = spare[number % len(spare)]

    def lay_grids(self) -> None:
        """Of those that play can change, or that something can stand on: the first board, and each track."""
        used = [
            table
            for table in self._tables
            if len(table.rows) <= _LARGEST_GRID
            and (self._fields_of(table) or any(self._held(s) is table for s, _ in self._fields))
        ]
        for table in [table for table in used if points_of(table.rows)][:1]:
            for row, (x, y) in zip(table.rows, points_of(table.rows), strict=True):
                place = self._thing(table, row)
                place.column, place.row = x, y
        for table in used:
            if table.is_track:
                self._lay_track([self._thing(table, row) for row in table.rows])

    def lay_occupied_tracks(self) -> None:
        """Those in which a look has put something, though it gave them no place."""
        holding = {thing.inside.partition(":")[0] for thing in self._scene.things.values()}
        holding -= {place.id.partition(":")[0] for place in self._scene.places}
        for table in self._tables:
            if table.name in holding and len(table.rows) <= _LARGEST_GRID and table.is_track:
                self._lay_track([self._thing(table, row) for row in table.rows])

    def _lay_track(self, places: list[Thing]) -> None:
        """It winds to and fro, below whatever is laid already."""
        left, top, size = room_below(self._scene.places)
        pitch = size * _TRACK_PITCH
        for number, place in enumerate(places):
            line, along = divmod(number, _TRACK_WIDTH)
            place.column = left + pitch * (_TRACK_WIDTH - 1 - along if line % 2 else along)
            place.row = top + pitch * line
            place.width = place.height = size
            place.shape, place.label = place.shape or "circle", place.label or place.name
        for place, following in pairwise(places):
            place.marks.append(Mark("path", look_words.COLOURS["slate"], following.id, 0))

    def stand_pieces(self, pile_the_rest: bool) -> None:
        """Pieces with no look stand in the first place that a field of theirs names. Sides do too."""
        for table in self._tables:
            is_piece = table.in_play is not None
            if table.name in self._looked_at or not (is_piece or table is self._tables[0]):
                continue
            fields, loose = self._fields_of(table), []
            for row in fields[0][1] if fields else []:
                thing = self._thing(table, row)
                if is_piece and not (thing.inside or thing.is_place):
                    self._describe(thing, [(stored, cells[row]) for stored, cells in fields])
                    loose += [] if thing.inside else [thing.id]
                elif not is_piece and pile_the_rest:
                    self._stand(thing, [(stored, cells[row]) for stored, cells in fields])
            if loose and pile_the_rest:
                self._scene.table.piles.append(Pile(table.name, tuple(loose), is_ordered=False))

    def _stand(self, thing: Thing, values: list[tuple[CompiledField, Any]]) -> None:
        for stored, value in values:
            held, row = self._held(stored), _known(value)
            if (
                held is not None
                and isinstance(row, str)
                and self._thing(held, row).is_place
                and not thing.inside
            ):
                thing.inside = self._thing(held, row).id
                thing.is_remembered |= isinstance(value, dict)

    def _describe(self, piece: Thing, values: list[tuple[CompiledField, Any]]) -> None:
        self._stand(piece, values)
        for stored, value in values:
            held, row = self._held(stored), _known(value)
            other = self._thing(held, row) if held is not None and isinstance(row, str) else None
            if isinstance(value, dict) and "remembered" in value:
                self.recalled.add(stored.name)
                piece.is_remembered = True
            if other is not None and held is self._tables[0] and not piece.owner:
                piece.owner = other.id
            elif other is not None and other.id != piece.inside and not piece.label:
                piece.label = other.name
            elif other is None or other.id != piece.inside:
                piece.notes += [f"{_title(stored.name)}: {self._words(stored, value)}"] * bool(value)

    def mark_places(self) -> None:
        for table in self._tables:
            for stored, cells in [] if table.name in self._looked_at else self._fields_of(table):
                for row, value in cells.items():
                    place, held = self._scene.things.get(thing_id(table.name, row)), self._held(stored)
                    if place is None or not place.is_place or not value:
                        continue
                    place.notes.append(f"{_title(stored.name)}: {self._words(stored, value)}")
                    place.is_remembered |= isinstance(value, dict) and "remembered" in value
                    if held is not None and isinstance(_known(value), str):
                        token = self._thing(held, _known(value))
                        place.tokens.append((token.id, "" if held is self._tables[0] else token.name))
                    else:
                        words = _title(stored.name) if value is True else self._words(stored, _known(value))
                        place.badges.append(words)

    def list_fields(self) -> None:
        """Variables go on the table, and a side's fields in its panel. Other small tables follow them."""
        for stored, cells in self._fields:
            axes, title = [self._tables[axis] for axis in stored.axes], _title(stored.name)
            if not axes:
                self._list(self._scene.table, title, stored, cells)
            elif len(axes) == 1 and axes[0].in_play is None:
                for row, value in cells.items():
                    thing = self._thing(axes[0], row)
                    if axes[0] is self._tables[0]:
                        self._list(thing, title, stored, value)
                    elif value and not thing.is_place and len(cells) <= _LARGEST_GRID:
                        self._list(self._scene.table, f"{thing.name}: {title.lower()}", stored, value)

    def _list(self, panel: Thing, title: str, stored: CompiledField, value: Any) -> None:
        held = self._held(stored)
        if held is None or stored.shape == "one":
            panel.figures.append(Figure(title, self._words(stored, value)))
        elif isinstance(value, dict):
            self.recalled.add(stored.name)
            members = [held.rows.index(row) + 1 for row in value.get("remembered", [])]
            known = list(map(Recalled, members, value.get("positions", [None] * len(members))))
            panel.piles.append(
                hidden_pile(
                    title, stored, known, value["count"], lambda row: self._thing(held, held.rows[row - 1]).id
                )
            )
        else:
            cards = tuple(self._thing(held, row).id for row in value)
            panel.piles.append(Pile(title, cards, is_ordered=stored.shape == "list"))
