"""Works out the scene for one viewer.

Looks run in a world in which all that the viewer does not know has been blanked. Whatever a look works
out, it can therefore tell the viewer nothing that its view does not.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from scenarist.language import look_words
from scenarist.runtime import views
from scenarist.runtime.compiled.game import Game
from scenarist.runtime.compiled.memory import Tag
from scenarist.runtime.compiled.tables import CompiledField
from scenarist.runtime.knowledge import Knowledge
from scenarist.runtime.machine import Machine
from scenarist.runtime.narration import Entry
from scenarist.table import figures
from scenarist.table.prompts import described
from scenarist.table.scene import defaults, goals
from scenarist.table.scene.blanking import blank_secrets
from scenarist.table.scene.disguising import disguise_pieces
from scenarist.table.scene.hints import MARKERS, hints_in, id_of
from scenarist.table.scene.model import Figure, Mark, Pile, Scene, Thing

# What the viewer remembers of hidden cells, by their addresses.
Memories = dict[int, tuple[CompiledField, list[views.Recalled]]]
_DEEPEST_LIKENESS, _TABLES = 8, int(Tag.TABLES)
_NOT_INHERITED = ("name", "column", "row", "in", "shown", "score", "figure", "pile", "token", "spotlight")


def scene_of(machine: Machine, viewer: int = 0, looks: bool = True, notes_cards: bool = False) -> Scene:
    """The viewer is a seat's number, or 0 for one who sees all. Raises `Fault` if a look has an error."""
    game, before = machine.game, machine.snapshot()

    def name(entry: Entry) -> str:
        return described(machine, *entry, viewer)

    try:
        knowledge = Knowledge(machine, viewer)
        view = views.View(knowledge.board, views.fields(machine, knowledge.hidden))
        lists = goals.lists_of(knowledge)
        if looks:
            blank_secrets(machine, knowledge.hidden)
            machine.inspect("look", viewer)
        memories = _memories(game, knowledge.hidden)
        reader = _Reader(game, machine.take_unread_log(), name, memories)
        scene = reader.whole()
        scene.text, scene.fields = view.board, view.fields
        listed = defaults.fill_in(scene, game, view, name)
        if notes_cards:
            _note_cards(scene, knowledge)
        scene.goals = goals.placed(scene, lists)
        told = reader.told | {at for at, (stored, _) in memories.items() if stored.name in listed}
        if rest := [Figure(title, "; ".join(facts)) for title, facts in knowledge.remembered(told)]:
            scene.things["remembered"] = Thing("remembered", "Remembered", figures=rest)
        if viewer and game.has_secrets is not False:
            disguise_pieces(scene, game, name)
        return scene
    finally:
        machine.take_log()
        machine.restore(before)


def _note_cards(scene: Scene, knowledge: Knowledge) -> None:
    """On a screen, a card whose look has no note can still be read. A kit prints its figures itself."""
    piles = [pile for thing in (scene.table, *scene.things.values()) for pile in thing.piles]
    tables = {table.name: number for number, table in enumerate(knowledge.game.tables)}
    for card in {card for pile in piles for card in pile.cards if card}:
        name, _, row = card.partition(":")
        if not scene.things[card].notes and (table := knowledge.game.tables[tables[name]]).in_play is None:
            scene.things[card].notes = figures.as_notes(knowledge, tables[name], table.rows.index(row) + 1)


def looked_at(machine: Machine, viewer: int) -> Callable[[str], Thing]:
    """Gives a thing by its id, for far less than a whole scene. Leaves the machine in the viewer's world."""
    hidden = views.enter_view(machine, viewer)[1]
    blank_secrets(machine, hidden)
    machine.inspect("look", viewer)
    log = machine.take_unread_log()
    return _Reader(machine.game, log, lambda entry: "", _memories(machine.game, hidden)).alone


def _memories(game: Game, hidden: views.HiddenCells) -> Memories:
    return {
        stored.address + cell * stored.size: (stored, known)
        for number, cells in hidden.items()
        for cell, known in cells.items()
        if known and (stored := game.fields[number])
    }


class _Reader:
    def __init__(self, game: Game, log: bytes, name: Callable[[Entry], str], memories: Memories) -> None:
        self._game, self._name, self._memories, self.scene = game, name, memories, Scene()
        # The addresses of the remembered cells that some hint shows.
        self.told: set[int] = set()
        self._hints = hints_in(game, log)
        self._rules = {rule.name: rule.description for rule in game.about.rules if rule.description}

    def whole(self) -> Scene:
        for subject in list(self._hints):
            self._apply(self.scene.table if subject == "table" else self._thing(subject), subject, 0)
        return self.scene

    def alone(self, name: str) -> Thing:
        self._apply(thing := Thing(name), name, 0)
        return thing

    def _id(self, entry: Entry) -> str:
        return id_of(self._game, entry)

    def _thing(self, name: str) -> Thing:
        return self.scene.things.setdefault(name, Thing(name))

    def _rows(self, body: list[Entry]) -> list[Entry]:
        return [(tag, value) for tag, value in body if tag >= _TABLES and value]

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

    def _apply(self, thing: Thing, source: str, depth: int) -> None:
        title, toward = "", list[Entry]()
        # A spell is a row and a rule of one name, and so may any other row be.
        rule, hints = self._rules.get(source.partition(":")[2]), self._hints.get(source, [])
        if rule and rule not in thing.notes and all(hint.key != "note" for hint in hints):
            thing.notes.append(rule)
        for key, marked, body, unseen, words in hints:
            is_hidden = len(marked) > len(body) and not self._is_known(marked)
            if key == "title":
                title = words
                continue
            if key == "toward":
                toward = [] if is_hidden else self._rows(body)
            elif depth and (key in _NOT_INHERITED or (key == "colour" and _is_named_for_a_colour(thing))):
                unseen = []
            elif key == "pile":
                thing.piles = _with(thing.piles, self._pile(title, marked, unseen))
                unseen = []
            elif key == "name" or look_words.HINTS.get(key) == "text":
                is_hidden, is_figure = False, key in ("score", "figure")
                words += " (remembered)" * (is_figure and bool(unseen))
                self._say(thing, key, words, title, toward)
            elif not is_hidden and body:
                self._set(thing, key, body, title, depth)
            if unseen and not is_hidden and key != "name":
                self.told.update(unseen)
                thing.is_remembered |= key not in ("score", "figure", "note")
            title = ""

    def _is_known(self, marked: list[Entry]) -> bool:
        """Whether the viewer sees or remembers all that a hint names. Older compiled games mark no cell."""
        unseen = [self._memories.get(value) for tag, value in marked if tag == Tag.UNSEEN]
        members = [value for tag, value in marked if tag not in MARKERS]
        return len(unseen) >= sum(tag == Tag.HIDDEN for tag, _ in marked) and all(
            memory and (memory[0].shape == "one" or len(memory[1]) == len(members)) for memory in unseen
        )

    def _pile(self, title: str, marked: list[Entry], unseen: list[int]) -> Pile:
        rows, is_ordered = self._rows(marked), (Tag.UNORDERED, 0) not in marked
        if not any(tag == Tag.HIDDEN for tag, _ in marked):
            return Pile(title, tuple(map(self._mention, rows)), is_ordered=is_ordered)
        if not (rows and unseen and all(at in self._memories for at in unseen)):
            return Pile(title, (None,) * len(rows))
        self.told.update(unseen)
        stored, known = self._memories[unseen[-1]]
        if stored.shape == "one":
            return Pile(title, tuple(map(self._mention, rows)), "remembered", is_ordered)
        return defaults.hidden_pile(
            title, stored, known, len(rows), lambda row: self._mention((stored.holds, row))
        )

    def _say(self, thing: Thing, key: str, words: str, title: str, toward: list[Entry]) -> None:
        if key in ("score", "figure"):
            thing.figures = _with(thing.figures, Figure(title, words, key == "score"))
        elif key in ("name", "label", "symbol", "spotlight"):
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
        elif key == "together":
            thing.together += [self._id(row).partition(":")[2] for row in rows]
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
