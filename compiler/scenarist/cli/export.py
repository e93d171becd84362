"""The `export` command."""

from functools import partial
from pathlib import Path
from typing import Annotated

from scenarist import pipeline
from scenarist.bots.seats import bots_for, seat_and_bot
from scenarist.cli import flags, output
from scenarist.cli.parameters import Argument, Option
from scenarist.cli.seating import noted
from scenarist.matches.match import require_playable
from scenarist.support.diagnostics import UsageError
from scenarist.support.outputs import Kind, Output
from scenarist.web.export import pyodide
from scenarist.web.export.page import page


def export(
    target: Annotated[str, Argument(help="A .scn or .yaml file, or a bundled name.")],
    setup: flags.SetUp,
    file: Annotated[Path, Option("-o", "--output", help="The HTML file to write.")],
    runtime: Annotated[
        Path | None, Option(metavar="FOLDER", help="Take Pyodide from here, and download nothing.")
    ] = None,
    bot: flags.Bots = (),
    seed: flags.Seed = None,
    force: flags.Force = False,
    as_json: flags.Json = False,
) -> None:
    written = Output(file, Kind.PLAYABLE, force)
    game = noted(pipeline.load(target, pipeline.seating(setup, bot)))
    if game.is_foreign:
        raise UsageError("A page runs only code that has just been compiled. Name this game's source file.")
    require_playable(game)
    bots, taken = bots_for(game, bot), {seat_and_bot(words)[0] for words in bot}
    first_free = [seat for seat in game.seats if seat not in taken][:1]
    files = pyodide.files(runtime, partial(output.say, errors=True))
    written.write(page(game, first_free, bots, seed, files))
    output.wrote(file, as_json)
