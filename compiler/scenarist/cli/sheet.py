"""The `sheet` command."""

from pathlib import Path
from typing import Annotated

from scenarist import pipeline
from scenarist.cli import flags, output
from scenarist.cli.parameters import Option
from scenarist.support.outputs import Kind, Output


def sheet(
    target: flags.Target,
    file: Annotated[Path, Option("-o", "--output", help="The HTML file to write.")],
    option: flags.Options = None,
    variant: flags.Variants = None,
    use: flags.Modules = None,
    without: flags.Without = None,
    seed: Annotated[int, Option(within=(0, 2**62), help="For a set-up that is left to chance.")] = 0,
    force: flags.Force = False,
    as_json: flags.Json = False,
) -> None:
    """Write a scenario as a page to print for the real table."""
    from scenarist.table.sheet.contents import contents
    from scenarist.table.sheet.page import page

    written = Output(file, Kind.SHEET, force)
    game = pipeline.load(target, flags.setup(option, variant, use, without))
    written.write(page(contents(game, seed)))
    if as_json:
        output.as_json({"file": str(file)})
    else:
        output.say(f"Wrote {file}.")
