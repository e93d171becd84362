"""The `compile` command."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from scenarist import pipeline
from scenarist.cli import flags, output
from scenarist.support.outputs import Kind, Output


def compile_game(
    target: flags.Target,
    file: Annotated[Path, typer.Option("-o", "--output", help="The file to write.")],
    emit: Annotated[Literal["game", "document"], typer.Option(help="What to write.")] = "game",
    option: flags.Options = None,
    variant: flags.Variants = None,
    use: flags.Modules = None,
    without: flags.Without = None,
    force: flags.Force = False,
    as_json: flags.Json = False,
) -> None:
    """Write a game as one JSON file that needs no sources."""
    setup = flags.setup(option, variant, use, without)
    if emit == "document":
        Output(file, Kind.DOCUMENT, force).write(
            json.dumps(pipeline.document(target, setup), indent=2) + "\n"
        )
    else:
        Output(file, Kind.COMPILED_GAME, force).write(pipeline.load(target, setup, surveyed=True).to_json())
    if as_json:
        output.as_json({"file": str(file), "format": 1})
    else:
        output.say(f"Wrote {file}.")
