"""The `sheet` command."""

from pathlib import Path
from typing import Annotated

from scenarist import pipeline
from scenarist.cli import flags, output
from scenarist.cli.parameters import Option
from scenarist.support.outputs import Kind, Output
from scenarist.table.sheet.contents import contents
from scenarist.table.sheet.kit import kit
from scenarist.table.sheet.page import page


def sheet(
    target: flags.Target,
    setup: flags.SetUp,
    file: Annotated[Path, Option("-o", "--output", help="The HTML file to write.")],
    seed: Annotated[int, Option(within=(0, 2**62), help="For a set-up that is left to chance.")] = 0,
    with_kit: Annotated[
        bool, Option("--kit", help="Add the pieces and the map, to cut out at true size.")
    ] = False,
    force: flags.Force = False,
    as_json: flags.Json = False,
) -> None:
    written = Output(file, Kind.SHEET, force)
    game = pipeline.load(target, setup)
    gathered = contents(game, seed)
    written.write(page(gathered, kit(game, gathered, seed) if with_kit else None))
    output.wrote(file, as_json)
