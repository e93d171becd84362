"""Draws counts of places on the game's own board."""

from dataclasses import replace
from math import sqrt

from scenarist.balance.report import Data
from scenarist.diagnostics import ScenarioError
from scenarist.play.batches import Job
from scenarist.play.bots import bots_for
from scenarist.play.playouts import Playouts
from scenarist.scene import svg
from scenarist.scene.ink import LIGHT, mixed
from scenarist.scene.model import Scene, thing_id
from scenarist.scene.reading import scene_of

COLOUR = "#c1121f"
_DARKEST = 0.85
# Enough for any game to lay out its board.
_DECISIONS = 1000


def scene_in_play(job: Job) -> Scene:
    """The table during the first game, as the game's quickest bots play it. Empty if that faults."""
    playouts = Playouts(job.game, job.engine, bots_for(job.game, ["random"]), _DECISIONS)
    machine = playouts.machine
    try:
        playouts.play(job.seed, 0, 1, machine.layout["queue"])
        return scene_of(machine)
    except ScenarioError:
        return Scene()


def heat_map(scene: Scene, count: Data) -> str:
    """Empty unless the rows that are counted are places on the board."""
    times = {thing_id(count["table"], name): row["times"] for name, row in count["rows"].items()}
    most = max((times.get(place.id, 0) for place in scene.places), default=0)
    if not most:
        return ""
    # The ground is faded so that the heat stands out, and what belongs to one game is taken off.
    bare = {
        thing.id: replace(
            thing,
            shown=thing.is_place,
            colour=mixed(thing.colour, LIGHT, 0.62) if thing.colour else "",
            owner="",
            symbol="",
            tokens=[],
            badges=[],
            notes=[],
            figures=[],
        )
        for thing in scene.things.values()
    }
    tints = {name: (COLOUR, round(_DARKEST * sqrt(n / most), 3)) for name, n in times.items() if n}
    return svg.board(Scene(bare), tints, title=count["title"])
