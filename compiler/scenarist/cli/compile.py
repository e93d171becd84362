"""The `compile` command."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from scenarist import pipeline
from scenarist.cli import flags, output
from scenarist.cli.parameters import Option
from scenarist.support.diagnostics import UsageError
from scenarist.support.outputs import Kind, Output
from scenarist.support.paths import command_line

_KINDS = {"game": Kind.COMPILED_GAME, "document": Kind.DOCUMENT}


def _require_passes(emit: str, skipped: tuple[str, ...]) -> None:
    from scenarist.passes.sequence import OPTIMIZATIONS, PASSES

    asked = [
        ("--emit", emit, (*_KINDS, "typecheck", *PASSES)),
        *(("--skip", one, OPTIMIZATIONS) for one in skipped),
    ]
    for flag, given, names in asked:
        if given not in names:
            raise UsageError(f"{flag} does not take '{given}'. Give one of: {', '.join(names)}.")


def compile_game(
    target: flags.Target,
    setup: flags.SetUp,
    file: Annotated[Path | None, Option("-o", "--output", help="The file to write.")] = None,
    emit: Annotated[
        str, Option(help="What to write: game, document, or the tree after typecheck or any pass.")
    ] = "game",
    skip: Annotated[Sequence[str], Option(metavar="PASS", help="Leave out an optimization.")] = (),
    force: flags.Force = False,
    as_json: flags.Json = False,
) -> None:
    from scenarist.runtime.compiled.game import FORMAT
    from scenarist.runtime.compiled.verify import text_for_file

    skipped = tuple(skip)
    if skipped or emit not in _KINDS:
        _require_passes(emit, skipped)
    if file is None:
        if emit in _KINDS or as_json:
            raise UsageError("Name the file to write, as in '-o game.json'.")
        output.say(pipeline.tree(target, setup, emit, skipped).rstrip())
        return
    if file.suffix.lower() in (".html", ".htm"):
        page = f"scenarist export {command_line(target)} -o {command_line(file)}"
        raise UsageError(f"'compile' writes no page. For one that plays in a browser, use: {page}")
    written = Output(file, _KINDS.get(emit, Kind.TREE), force)
    if emit == "game":
        written.write(text_for_file(pipeline.load(target, setup, surveyed=True, skipped=skipped)))
    elif emit == "document":
        written.write(json.dumps(pipeline.document(target, setup), indent=2) + "\n")
    else:
        written.write(pipeline.tree(target, setup, emit, skipped))
    output.wrote(file, as_json, format=FORMAT if emit == "game" else 1)
