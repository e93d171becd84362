"""The `new` command."""

from pathlib import Path
from typing import Annotated

from scenarist.cli import flags, output
from scenarist.cli.parameters import Argument, Option
from scenarist.support.paths import command_line
from scenarist.tools.editor.starter import create, starter


def new(
    file: Annotated[Path, Argument(help="The .scn file to write. Its tests go beside it.")],
    extends: Annotated[str | None, Option(metavar="GAME", help="The game or scenario to build on.")] = None,
    use: Annotated[str | None, Option(metavar="MODULE", help="The module to start a game with.")] = None,
    force: flags.Force = False,
    as_json: flags.Json = False,
) -> None:

    files = starter(file, extends, use)
    create(files, force)
    game, tests = map(str, files)
    if as_json:
        output.as_json({"file": game, "tests": tests})
        return
    output.say(f"Wrote {game} and {tests}. Try:")
    for command in ("run", "lint", "test", "simulate"):
        output.say(f"  scenarist {command} {command_line(game)}")
