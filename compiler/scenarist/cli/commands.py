"""The commands, in the order of the help."""

from typing import Annotated

import typer

from scenarist.cli import output
from scenarist.cli.compile import compile_game
from scenarist.cli.convert import convert, schema
from scenarist.cli.explain import explain
from scenarist.cli.fmt import fmt
from scenarist.cli.info import info
from scenarist.cli.lint import lint
from scenarist.cli.listing import list_games
from scenarist.cli.lsp import lsp
from scenarist.cli.new import new
from scenarist.cli.perft import perft
from scenarist.cli.play import play
from scenarist.cli.run import replay, run
from scenarist.cli.serve import serve
from scenarist.cli.sheet import sheet
from scenarist.cli.simulate import simulate
from scenarist.cli.test import test
from scenarist.cli.tune import tune

app = typer.Typer(
    help="Compile, check and play tabletop game scenarios that are written as text.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        output.say(f"scenarist {version('scenarist')}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


app.command("list")(list_games)
for authoring in (info, new, lint, explain, fmt, convert, schema, lsp):
    app.command()(authoring)
app.command("compile")(compile_game)
for playing in (run, play, sheet, serve, replay, simulate, tune, test, perft):
    app.command()(playing)
