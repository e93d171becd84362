"""Works out the scene for one viewer.

Looks run in a world whose hidden cells have been blanked. Whatever a look works out, it can
therefore tell the viewer nothing that its view does not.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from scenarist.language import look_words
from scenarist.runtime import narration, views
from scenarist.runtime.compiled.game import Game
from scenarist.runtime.compiled.memory import Tag
from scenarist.runtime.machine import Machine
from scenarist.runtime.narration import Entry
from scenarist.table.prompts import described
from scenarist.table.scene import defaults
from scenarist.table.scene.blanking import blank_secrets
from scenarist.table.scene.model import Figure, Mark, Pile, Scene, Thing, thing_id

Hint = tuple[str, list[Entry]]
_DEEPEST_LIKENESS = 8
_NOT_INHERITED = ("name", "column", "row", "in", "shown", "score", "figure", "pile", "token")


def scene_of(machine: Machine, viewer: int = 0, looks: bool = True) -> Scene:
    """The viewer is a seat's number, or 0 for one who sees all. Raises `Fault` if a look has an error."""
    view, before = views.view(machine, viewer), machine.snapshot()

    def name(entry: Entry) -> str:
        return described(machine, *entry, viewer)

    try:
        blank_secrets(machine, viewer)
        if looks:
            machine.inspect("look", viewer)
        scene = _Reader(machine.game, machine.take_log(), name).scene
        scene.text = view.board
        defaults.fill_in(scene, machine.game, view, name)
        return scene
    finally:
        machine.take_log()
        machine.restore(before)


class _Reader:
    def __init__(self, game: Game, entries: list[Entry], name: Callable[[Entry], str]) -> None:
        self._game, self._name, self.scene = game, name, Scene()
        self._hints: dict[str, list[Hint]] = defaultdict(list)
        subject, hints = "table", list[Hint]()
        for tag, value in entries:
            if tag == Tag.PUT:
                hints.append((game.strings[value], []))
            elif hints:
                hints[-1][1].append((tag, value))
        for key, body in hints:
            if key in ("of", "table"):
                subject = self._id(body[0]) if body else "table"
            else:
                self._hints[subject].append((key, body))
        for subject in list(self._hints):
            self._apply(self.scene.table if subject == "table" else self._thing(subject), subject, 0)

    def _id(self, entry: Entry) -> str:
        table = self._game.tables[entry[0] - Tag.TABLES]
        return thing_id(table.name, table.rows[entry[1] - 1])

    def _thing(self, name: str) -> Thing:
        return self.scene.things.setdefault(name, Thing(name))

    def _rows(self, body: list[Entry]) -> list[Entry]:
        return [(tag, value) for tag, value in body if tag >= Tag.TABLES and value]

    def _mention(self, entry: Entry) -> str:
        """A row with no look of its own still has a name to show."""
        thing = self._thing(self._id(entry))
        thing.name = thing.name or self._name(entry)
        return thing.id

    def _angle(self, entry: Entry) -> float:
        """A table of directions goes clockwise from north, in equal steps."""
        table = self._game.tables[entry[0] - Tag.TABLES]
        self.scene.directions[table.name] = list(table.rows)
        return 360 * (entry[1] - 1) / len(table.rows)

    def _words(self, body: list[Entry]) -> str:
        return next(narration.events(self._game, [(Tag.LINE, 0), *body])).text

    def _apply(self, thing: Thing, source: str, depth: int) -> None:
        title, toward = "", list[Entry]()
        for key, body in self._hints.get(source, []):
            is_hidden = any(tag == Tag.HIDDEN for tag, _ in body)
            if key == "title":
                title = self._words(body)
                continue
            if key == "toward":
                toward = [] if is_hidden else self._rows(body)
            elif depth and (key in _NOT_INHERITED or (key == "colour" and _is_named_for_a_colour(thing))):
                pass
            elif key == "pile":
                cards = tuple(None if is_hidden else self._mention(row) for row in self._rows(body))
                thing.piles = _with(thing.piles, Pile(title, cards))
            elif key == "name" or look_words.HINTS.get(key) == "text":
                self._say(thing, key, self._words(body), title, toward)
            elif not is_hidden and body:
                self._set(thing, key, body, title, depth)
            title = ""

    def _say(self, thing: Thing, key: str, words: str, title: str, toward: list[Entry]) -> None:
        if key in ("score", "figure"):
            thing.figures = _with(thing.figures, Figure(title, words, key == "score"))
        elif key in ("name", "label", "symbol"):
            setattr(thing, key, words)
        elif key in ("badge", "note"):
            (thing.badges if key == "badge" else thing.notes).extend([words] if words else [])
        elif key == "shape" and words in look_words.SHAPES:
            thing.shape = words
        elif key == "icon" and words in ("", *look_words.ICONS):
            thing.icon = words
        elif (colour := look_words.colour_code(words)) and key == "colour":
            thing.colour = colour
        elif colour and key in look_words.MARKS:
            thing.marks += [Mark(key, colour, self._id(way), self._angle(way)) for way in toward]

    def _set(self, thing: Thing, key: str, body: list[Entry], title: str, depth: int) -> None:
        rows, figure = self._rows(body), body[0][1]
        if key in ("column", "row"):
            setattr(thing, key, figure)
        elif key in ("width", "height", "pips"):
            setattr(thing, key, max(key != "pips", min(figure, 100)))
        elif key == "shown":
            thing.shown = bool(figure)
        elif key == "token":
            thing.tokens += [(self._mention(row), title) for row in rows]
        elif key in ("in", "owner"):
            setattr(thing, "inside" if key == "in" else key, self._id(rows[0]) if rows else "")
        elif key == "facing" and rows:
            thing.turn = self._angle(rows[0])
        elif key == "like" and rows and depth < _DEEPEST_LIKENESS:
            self._apply(thing, self._id(rows[0]), depth + 1)


def _is_named_for_a_colour(thing: Thing) -> bool:
    """A side called red stays red, whichever army it leads."""
    return thing.id.startswith("Side:") and thing.id.partition(":")[2] in look_words.COLOURS


def _with(earlier: list[Any], new: Figure | Pile) -> list[Any]:
    """A later figure or pile takes the place of one with the same title."""
    if any(old.title == new.title for old in earlier):
        return [new if old.title == new.title else old for old in earlier]
    return [*earlier, new]
