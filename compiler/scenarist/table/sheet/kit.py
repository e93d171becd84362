"""Gathers a kit: the pieces and cards in rows that fit a page, and the empty map over several pages."""

from dataclasses import dataclass, replace
from itertools import groupby

from scenarist.matches.match import Match
from scenarist.runtime.compiled.game import Game
from scenarist.support.diagnostics import UsageError
from scenarist.table import sights
from scenarist.table.scene import svg
from scenarist.table.sheet import faces, trials
from scenarist.table.sheet.board import map_of, without_pieces
from scenarist.table.sheet.contents import Contents
from scenarist.table.sheet.cutouts import Cutout, declared, with_its_rule
from scenarist.table.sheet.leaves import WIDTH, Leaf, leaves

# In millimetres, across a usual place. Those of a grid hold one counter or stack, and others several.
_CELL, _REGION = 24, 45
_CELLS = ("", "square", "hexagon", "pointed hexagon", "circle")
_MOST_LEAVES = 100


@dataclass
class Group:
    title: str
    note: str
    rows: list[list[str]]


@dataclass
class Kit:
    groups: list[Group]
    leaves: list[Leaf]


def kit(game: Game, sheet: Contents, seed: int = 0) -> Kit:
    match = Match(game, seed, listeners=())
    found, note = sights.inspect(match, None, lambda machine, _: declared(machine, sheet.board)), ""
    if not found.groups:
        found.groups, note = trials.watched(match, seed), f" The most that {trials.GAMES} trial games needed."
    groups = [
        _group(title, [replace(one, thing=with_its_rule(one.thing, match.machine)) for one in cutouts], note)
        for title, cutouts in found.groups.items()
        if cutouts
    ]
    return Kit(groups, _map(sheet, found.place_size))


def _group(title: str, cutouts: list[Cutout], note: str) -> Group:
    rows, sizes = [], []
    for (width, height), alike in groupby(cutouts, faces.size_of):
        drawn = [face for one in alike for face in list(faces.drawings(one)) * one.copies]
        across = int(WIDTH // width)
        rows += [drawn[start : start + across] for start in range(0, len(drawn), across)]
        sizes.append(f"{width:.0f} mm" if width == height else f"{width:.0f} by {height:.0f} mm")
    count = sum(one.copies for one in cutouts)
    return Group(title, f"{count}, of {' or '.join(dict.fromkeys(sizes))}.{note}", rows)


def _map(sheet: Contents, place_size: int) -> list[Leaf]:
    if not (places := map_of(sheet.board)):
        return []
    size = place_size or (_CELL if all(place.shape in _CELLS for place in places) else _REGION)
    found = leaves(svg.board(without_pieces(sheet.board), title="The map", is_printed=True), size / 100)
    if len(found) > _MOST_LEAVES:
        raise UsageError(
            f"The map would take {len(found):,} pages. Give its places fewer millimetres: kit: size: 15"
        )
    return found
