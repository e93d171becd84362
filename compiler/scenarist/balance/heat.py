"""Draws counts of places on the game's own board."""

from contextlib import suppress
from dataclasses import replace

from scenarist.balance import wording
from scenarist.balance.batches import Job
from scenarist.balance.data import CountData, RowData
from scenarist.bots.seats import bots_for
from scenarist.matches.playouts import Playouts
from scenarist.runtime.compiled.memory import Slot
from scenarist.support.diagnostics import ScenarioError
from scenarist.table.scene import svg
from scenarist.table.scene.ink import LIGHT, mixed
from scenarist.table.scene.model import Scene, thing_id
from scenarist.table.scene.reading import scene_of

COLOUR = "#c1121f"
_DARKEST = 0.85
_PALEST = 0.05
# Some games lay out their board only after a few decisions.
_STOPS = (0, 8, 64, 512)


def scene_at_start(job: Job) -> Scene:
    """The table in a random game, as soon as its board is whole. Empty if that faults."""
    playouts, scenes = Playouts(job.game, job.engine, bots_for(job.game, ["random"])), [Scene()]
    machine = playouts.machine
    with suppress(ScenarioError):
        for decisions in _STOPS:
            machine[Slot.STOP_AT] = decisions
            playouts.play(job.seed, 0, 1, machine.layout.queue)
            scenes.append(scene_of(machine))
    return max(scenes[1:] or scenes, key=lambda scene: len(scene.places))


def labelled(scene: Scene, count: CountData) -> list[RowData]:
    """The rows that were counted, each with the name that the board gives it."""
    rows = []
    for name, row in wording.counted(count).items():
        place, title = scene.things.get(thing_id(count["table"], name)), row["title"]
        has_label = place and place.label and place.label != title
        rows.append(row | {"title": f"{place.label} ({title})"} if place and has_label else row)
    return rows


def heat_map(scene: Scene, count: CountData) -> str:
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
            colour=mixed(thing.colour, LIGHT, 0.7) if thing.colour else "",
            owner="",
            symbol="",
            tokens=[],
            badges=[],
            notes=[],
            figures=[],
        )
        for thing in scene.things.values()
    }
    tints = {
        name: (COLOUR, round(_PALEST + (_DARKEST - _PALEST) * n / most, 3)) for name, n in times.items() if n
    }
    return svg.board(Scene(bare), tints, title=count["title"])
