"""A balance report as one page that needs nothing else: no script, font or picture from elsewhere."""

from functools import partial
from importlib.resources import files
from itertools import combinations, cycle
from math import dist

from jinja2 import Environment, FunctionLoader, StrictUndefined
from markupsafe import Markup

from scenarist.balance import charts, heat, wording
from scenarist.balance.batches import Job
from scenarist.balance.data import ReportData
from scenarist.balance.shares import percent
from scenarist.balance.verdict import bots_in_words
from scenarist.runtime.compiled.game import Game
from scenarist.table.scene.ink import DARK, is_light, mixed, printable
from scenarist.table.scene.model import Scene, thing_id

_COLOURS = ("#2f6db5", "#d9622b", "#2e8b57", "#8a4fb0", "#b08900", "#c23b75", "#1c8c99", "#6b6b6b")
_LEAST_DIFFERENCE = 70


def rendered(template: str, **names: object) -> str:
    environment = Environment(
        loader=FunctionLoader(lambda name: (files("scenarist.balance") / name).read_text(encoding="utf-8")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(percent=percent, figure="{:,}".format)
    return printable(environment.get_template(template).render(charts=charts, **names))


def page_of(job: Job, report: ReportData, settings: str) -> str:
    game, scene = job.game, heat.scene_at_start(job)
    return rendered(
        "report.html",
        game=game,
        report=report,
        settings=settings,
        played=report["games_counted"],
        bots=bots_in_words(game, job.bots),
        colours=colours_of(game, scene),
        # The board's renderer escapes the game's text itself.
        maps={count["name"]: Markup(heat.heat_map(scene, count)) for count in report["counts"]},
        labelled=partial(heat.labelled, scene),
        heat_colour=heat.COLOUR,
        wording=wording,
    )


def colours_of(game: Game, scene: Scene) -> dict[str, str]:
    """Each side's colour at the table, dark enough for a thin line, unless two are too alike."""
    things = [scene.things.get(thing_id("Side", side)) for side in game.sides]
    own = [mixed(t.colour, DARK, 0.3 * is_light(t.colour)) for t in things if t and t.colour]
    mixes = [bytes.fromhex(colour[1:]) for colour in own]
    differ = len(own) == len(things) and all(
        dist(*pair) > _LEAST_DIFFERENCE for pair in combinations(mixes, 2)
    )
    titles = (game.title_of(side) for side in game.sides)
    return dict(zip(titles, own if differ else cycle(_COLOURS), strict=False))
