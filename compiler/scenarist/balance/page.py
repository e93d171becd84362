"""A balance report as one page that needs nothing else: no script, font or picture from elsewhere."""

from importlib.resources import files
from itertools import cycle

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from scenarist.balance import charts, heat, wording
from scenarist.balance.report import Data
from scenarist.balance.shares import percent, title_of
from scenarist.balance.verdict import bots_in_words
from scenarist.compiled.game import Game
from scenarist.play.batches import Job
from scenarist.scene.ink import DARK, is_light, mixed
from scenarist.scene.model import Scene, thing_id

_COLOURS = ("#2f6db5", "#d9622b", "#2e8b57", "#8a4fb0", "#b08900", "#c23b75", "#1c8c99", "#6b6b6b")


def page_of(job: Job, report: Data, settings: str) -> str:
    game, scene = job.game, heat.scene_in_play(job)
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(percent=percent, figure="{:,}".format)
    template = (files("scenarist.balance") / "report.html").read_text(encoding="utf-8")
    return environment.from_string(template).render(
        game=game,
        report=report,
        settings=settings,
        played=report["games"] - report["faults"],
        bots=bots_in_words(game, job.bots),
        colours=_colours(game, scene),
        # The board's renderer escapes the game's text itself.
        maps={count["name"]: Markup(heat.heat_map(scene, count)) for count in report["counts"]},
        heat_colour=heat.COLOUR,
        title_of=title_of,
        charts=charts,
        wording=wording,
    )


def _colours(game: Game, scene: Scene) -> dict[str, str]:
    """By a side's title: its colour at the table, dark enough for a thin line."""
    colours = {}
    for side, spare in zip(game.sides, cycle(_COLOURS), strict=False):
        thing = scene.things.get(thing_id("Side", side))
        own = thing.colour if thing and thing.colour else spare
        colours[title_of(game, side)] = mixed(own, DARK, 0.3) if is_light(own) else own
    return colours
