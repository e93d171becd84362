"""For a game that declares no kit: finds its pieces and cards by watching bots play it."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from scenarist.language.make import in_words
from scenarist.matches.match import Match
from scenarist.runtime import views
from scenarist.runtime.compiled.memory import Tag
from scenarist.runtime.compiled.written import written
from scenarist.runtime.knowledge import described
from scenarist.runtime.machine import Fault, Machine
from scenarist.support.diagnostics import listing
from scenarist.table.rules.parts import capital
from scenarist.table.scene.model import Scene, Thing, thing_id
from scenarist.table.scene.reading import scene_of
from scenarist.table.sheet.cutouts import Cutout, with_its_rule

GAMES = 6
# A game is looked at after each of its first decisions, then more and more seldom, and at its end.
_LOOKS = (*range(12), *(round(12 * 1.2**n) for n in range(22)))


def watched(match: Match, seed: int) -> dict[str, list[Cutout]]:
    """Of each face, the most that were in use at once."""
    most, faces = Counter[str](), dict[str, Thing]()
    for match.seed in range(seed, seed + GAMES):
        for scene in _positions(match):
            seen = [(_likeness(thing), thing) for thing in _in_use(scene)]
            cards = _listed_cards(
                match, scene, {thing.id.partition(":")[0] for _, thing in seen if _is_card(thing)}
            )
            faces = dict(seen) | faces | {_likeness(card): card for card, _ in cards}
            most |= Counter(face for face, _ in seen) | Counter({_likeness(card): n for card, n in cards})
    rows = [thing_id(table.name, row) for table in match.game.tables for row in table.rows]
    order = {name: place for place, name in enumerate(rows)}
    cards_first = sorted(faces, key=lambda face: order.get(faces[face].id, 0))
    return {
        "Pieces": [Cutout(faces[face], most[face]) for face in sorted(faces) if not _is_card(faces[face])],
        "Cards": [Cutout(faces[face], most[face]) for face in cards_first if _is_card(faces[face])],
    }


def _positions(match: Match) -> Iterator[Scene]:
    with suppress(Fault):
        match.restart()
        for decisions in _LOOKS:
            while match.question and match.decisions < decisions:
                match.choose_by_bot()
            yield scene_of(match.machine)
            if not match.question:
                return


def _is_card(thing: Thing) -> bool:
    return thing.shape in ("card", "tile")


def _card(scene: Scene, thing: Thing) -> Thing:
    return replace(thing, shape=thing.shape or "card", colour=scene.colour_of(thing))


def _in_use(scene: Scene) -> Iterator[Thing]:
    places = {place.id for place in scene.places}
    for holder in (scene.table, *scene.things.values()):
        on_it = [(scene.things[name], words) for name, words in holder.tokens if holder.id in places]
        for thing, words in on_it + [(holder, "")] * (holder.shown and holder.inside in places):
            face = Thing(thing.id, shape=thing.shape, symbol=words) if words else thing
            yield replace(face, shape=face.shape or "disc", colour=scene.colour_of(thing), badges=[])
        piled = [scene.things[name] for pile in holder.piles for name in pile.cards if name]
        yield from (_card(scene, thing) for thing in piled if thing.inside not in places)


def _listed_cards(match: Match, scene: Scene, tables: set[str]) -> list[tuple[Thing, int]]:
    """Every row of the tables that cards come from, as often as the game's lists hold it, or else once."""
    machine, found = match.machine, []
    for number, table in enumerate(match.game.tables):
        if table.name not in tables or table.in_play is not None or not number:
            continue
        held, tag = Counter[int](), Tag.TABLES + number
        for stored in match.game.fields:
            if stored.holds == tag and stored.shape == "list" and stored.address < machine.layout.world_end:
                owners = (
                    views.rows_in_play(machine, match.game.tables[stored.axes[0]]) if stored.axes else [0]
                )
                for cell in owners if len(stored.axes) < 2 else ():
                    held.update(_each(views.figures_in(machine, stored, cell)))
        for row, name in enumerate(table.rows, 1):
            thing = scene.things.get(thing_id(table.name, name))
            if thing is None or not thing.name:
                with machine.restoring():
                    thing = Thing(thing_id(table.name, name), described(machine, tag, row, 0))
            thing = with_its_rule(thing, machine)
            if not (thing.symbol or thing.badges or thing.marks):
                thing = replace(thing, notes=[*_figures(machine, number, row, held), *thing.notes])
            found.append((_card(scene, thing), max(1, held[row])))
    return found


def _figures(machine: Machine, table: int, row: int, copies: Counter[int]) -> list[str]:
    """What the game's own columns say of a card, where play cannot change them."""
    found, own = [], written(machine.game)["columns"]
    for stored in machine.game.fields:
        is_fixed = stored.name in own and stored.address >= machine.layout.world_end
        if not is_fixed or stored.axes != (table,) or stored.holds == Tag.TEXT:
            continue
        rows = range(1, len(machine.game.tables[table].rows) + 1)
        is_number = stored.holds == Tag.NUMBER
        if is_number and all(views.figures_in(machine, stored, one) == copies[one] for one in rows):
            continue  # It only says how many cards there are.
        held, title = views.figures_in(machine, stored, row), capital(in_words(stored.name.partition(".")[2]))
        with machine.restoring():
            if words := [described(machine, stored.holds, one, 0) for one in _each(held) if one or is_number]:
                found.append(title if stored.holds == Tag.TRUTH else f"{title}: {listing(words)}")
    return found


def _each(held: int | list[int]) -> list[int]:
    return held if isinstance(held, list) else [held]


def _likeness(thing: Thing) -> str:
    face = thing.colour, thing.shape, thing.label, thing.icon, thing.symbol, thing.pips
    return repr((*face, thing.name if _is_card(thing) else "", [mark.angle for mark in thing.marks]))
