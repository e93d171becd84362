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
    from scenarist.runtime.compiled.verify import text_for_file

    setup = flags.setup(option, variant, use, without)
    written = Output(file, Kind.DOCUMENT if emit == "document" else Kind.COMPILED_GAME, force)
    if emit == "document":
        written.write(json.dumps(pipeline.document(target, setup), indent=2) + "\n")
    else:
        written.write(text_for_file(pipeline.load(target, setup, surveyed=True)))
    if as_json:
        output.as_json({"file": str(file), "format": 1})
    else:
        output.say(f"Wrote {file}.")
