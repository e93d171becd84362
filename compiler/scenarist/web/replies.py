"""What the page is sent, as JSON values. Each is made from one seat's sight, scene or prompt alone."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import Any

from scenarist.runtime.compiled.game import Game
from scenarist.runtime.machine import Fault, Machine
from scenarist.runtime.narration import Answer, ending_lines, result_in_words
from scenarist.support.diagnostics import Diagnostic
from scenarist.table.prompts import Option, Prompt, in_words
from scenarist.table.rules.parts import Endings, Entry, Grid, Part, Section
from scenarist.table.scene import svg
from scenarist.table.scene.model import Pile, Scene, Thing, thing_id
from scenarist.table.scene.reading import scene_of
from scenarist.table.sights import Sight, story

Json = dict[str, Any]
Drawn = tuple[Scene, list[Diagnostic]]
_MOST_PICTURES = 80
# In a longer pile, the copies of a card are stacked.
_LONGEST_ROW = 6
_LINES_AT_ONCE = 100


def drawn(machine: Machine, viewer: int) -> Drawn:
    """An error in a look spoils the picture, not the game."""
    try:
        return scene_of(machine, viewer, notes_cards=True), []
    except Fault as fault:
        return scene_of(machine, viewer, looks=False, notes_cards=True), [fault.diagnostic]


def position(game: Game, sight: Sight, seen: Drawn) -> Json:
    (scene, problems), (lines, new_from) = seen, story(game, sight)
    return {
        "title": game.title,
        "seat": sight.seat and thing_id("Side", sight.seat),
        "waiting_for": sight.waiting_for and thing_id("Side", sight.waiting_for),
        "ending": sight.result and result_in_words(game, sight.result),
        "board": svg.board(scene, title=f"The board of {game.title}"),
        "text": "" if scene.places else scene.text,
        "table": _panel(scene, scene.table),
        "sides": [_panel(scene, scene.things[side]) for side in scene.sides],
        "others": [
            _panel(scene, thing)
            for thing in scene.things.values()
            if (thing.figures or thing.piles or thing.spotlight) and thing.id not in scene.sides
        ],
        "seats": [thing_id("Side", seat) for seat in game.seats],
        **log(lines, len(lines)),
        "new_from": new_from,
        "problems": [problem(found) for found in problems],
    }


def log(lines: list[str], end: int) -> Json:
    """The last lines before that one, so that no reply grows with the game."""
    start = max(0, min(end, len(lines)) - _LINES_AT_ONCE)
    return {"log": lines[start:end], "log_from": start}


def _panel(scene: Scene, thing: Thing) -> Json:
    return {
        "id": thing.id,
        "name": thing.name,
        "colour": thing.colour,
        "spotlight": thing.spotlight,
        "figures": [asdict(figure) for figure in thing.figures],
        "notes": thing.notes,
        "piles": [_pile(scene, pile) for pile in thing.piles],
    }


def _pile(scene: Scene, pile: Pile) -> Json:
    is_long = len(pile.cards) > _LONGEST_ROW
    runs = [*Counter(pile.cards).items()] if is_long else [(name, 1) for name in pile.cards]
    if is_long and pile.memory:
        runs = [(name, len([*copies])) for name, copies in groupby(pile.cards)]
    cards = [
        {
            "id": None if pile.memory else name,
            "name": "\n".join([scene.things[name].name, *scene.things[name].notes]) if name else "Face down",
            "picture": svg.picture(scene, name, is_remembered=bool(pile.memory)),
            "copies": copies,
        }
        for name, copies in runs
    ]
    return {"title": pile.title, "count": len(pile.cards), "memory": pile.memory, "cards": cards}


def prompt(scene: Scene, asked: Prompt, pictures: bool = True) -> Json:
    ticking = asked.ticking
    pictures = pictures and len(ticking.candidates if ticking else asked.options) <= _MOST_PICTURES

    ranks = {piece: rank for rank, piece in enumerate(scene.aliases)}

    def pictured(options: list[Option]) -> list[Json]:
        return [
            _option(scene, asked, option) | {"picture": _picture(scene, asked, option) if pictures else None}
            for option in sorted(options, key=lambda option: ranks.get(str(option.answer), len(ranks)))
        ]

    return {
        "side": thing_id("Side", asked.side),
        "name": in_words(asked.name),
        "asks": in_words(asked.asks),
        "question": asked.question[:1].upper() + asked.question[1:],
        "budget": asked.budget,
        "chosen": [_option(scene, asked, option) for option in asked.chosen],
        "options": pictured(asked.options),
        "ticking": ticking
        and {"amount": ticking.amount, "ticked": ticking.ticked, "candidates": pictured(ticking.candidates)},
    }


def _alias(scene: Scene, answer: Answer) -> Answer:
    return scene.aliases.get(answer, answer) if isinstance(answer, str) else answer


def meant(scene: Scene, parts: Sequence[Answer]) -> list[Answer]:
    """The game's own names for the parts of an answer that the page has sent."""
    pieces: dict[Answer, str] = {alias: piece for piece, alias in scene.aliases.items()}
    return [pieces.get(part, part) for part in parts]


def _thing(scene: Scene, option: Option) -> Thing | None:
    return (
        scene.things.get(thing_id(option.table, str(_alias(scene, option.answer)))) if option.table else None
    )


def _option(scene: Scene, asked: Prompt, option: Option) -> Json:
    """`things` are what a click on the board or a pile means this option by."""
    thing, things = _thing(scene, option), []
    if thing is not None:
        things = [thing.id if thing.shown else thing.inside]
    elif asked.asks in ("column", "row") and type(option.answer) is int:
        things = [place.id for place in scene.places if getattr(place, asked.asks) == option.answer]
    inside = scene.things.get(thing.inside) if thing and thing.shown and thing.id not in scene.sides else None
    return {
        "answer": _alias(scene, option.answer),
        "label": option.label,
        "saying": option.saying,
        "leads_to": option.leads_to,
        "things": things,
        "stack": inside.id if thing and inside and asked.name in thing.together else None,
        "memory": option.memory,
        "price": option.price,
        "about": option.about,
        "warning": option.warning,
        "where": inside.name if inside else None,
    }


def _picture(scene: Scene, asked: Prompt, option: Option) -> str | None:
    """An option's own look; or, for a direction, the tile that was picked, turned that way."""
    thing = _thing(scene, option)
    if thing is not None and thing.shape and not thing.is_place:
        return svg.picture(scene, thing.id)
    ways = scene.directions.get(option.table or "", [])
    for earlier in filter(None, (_thing(scene, part) for part in asked.chosen)):
        if option.answer in ways and earlier.marks and earlier.shape == "tile":
            return svg.picture(scene, earlier.id, 360 * ways.index(option.answer) / len(ways) - earlier.turn)
    return None


def problem(found: Diagnostic) -> Json:
    """Without the seed, which foretells the dice, and the folders of the host's machine."""
    place = found.place
    return {
        "message": found.message,
        "hint": found.hint,
        "where": f"{Path(place.file).name}, line {place.line}",
        "excerpt": place.excerpt.strip(),
    }


def rules(game: Game, sections: list[Section]) -> Json:
    return {
        "title": game.title,
        "description": game.about.description,
        "sections": [
            {"title": one.heading, "parts": [told for part in one.parts for told in _of_rules(part)]}
            for one in sections
        ],
    }


def _of_rules(part: Part) -> list[Json]:
    if isinstance(part, Endings):
        return [asdict(Entry(line, depth=0)) for line in ending_lines(part.lines)]
    if isinstance(part, Grid):
        return [{"rows": part.rows, "rulings": [part.rulings.get(row, ()) for row in range(len(part.rows))]}]
    return [asdict(part)]
