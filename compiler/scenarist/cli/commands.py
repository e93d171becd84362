"""The commands. Only the one that is called is imported, since that is much of a short command's time."""

from importlib import import_module

import click

from scenarist.cli.parameters import command
from scenarist.support.garbage import without_collecting

# In the order of the help: the module of each, which has a function of its name, and what it does.
COMMANDS = {
    "list": ("listing", "List the bundled games, scenarios and modules."),
    "info": ("info", "Show a game's seats, options, variants and rules, and what it offers to scenarios."),
    "new": ("new", "Start a game, or a scenario of one, with a test."),
    "lint": ("lint", "Report the errors and the likely mistakes in the targets."),
    "explain": ("explain", "Explain a diagnostic's code, with examples. Without one, list them all."),
    "fmt": ("fmt", "Give source files the one layout."),
    "convert": ("convert", "Write a source file in the other form, text or YAML."),
    "schema": ("convert", "Print the JSON Schema that lets an editor complete the YAML form."),
    "lsp": ("lsp", "Run the language server, for an editor to talk to on standard input and output."),
    "compile": ("compile", "Write a game as one JSON file that needs no sources."),
    "run": ("run", "Play one game, and tell it."),
    "play": ("play", "Play a game in the terminal, against bots or each other."),
    "sheet": ("sheet", "Write a scenario as a page to print for the real table."),
    "serve": ("serve", "Play in a browser. Each seat with no --bot gets a link of its own."),
    "export": ("export", "Write a game as one page that plays in a browser, with no server."),
    "replay": ("run", "Tell a saved game again."),
    "simulate": ("simulate", "Play many games, and report who wins and why."),
    "compare": ("compare", "Play a game and a changed one on the same seeds, and report what differs."),
    "learn": ("learn", "Have a bot learn to play well, and tell its plan."),
    "study": ("study", "Have the sides learn replies to each other, and report on the best play found."),
    "tune": ("tune", "Find the values of options that come closest to even sides, a share or a length."),
    "test": ("test", "Run the target's own tests."),
    "perft": ("perft", "Count the sequences of decisions and rolls of each length."),
}
_FUNCTIONS = {"list": "list_games", "compile": "compile_game"}


class _Commands(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, purpose) for name, (_, purpose) in COMMANDS.items()])

    def get_command(self, ctx: click.Context | None, cmd_name: str) -> click.Command:
        if cmd_name not in COMMANDS:
            raise click.NoSuchCommand(cmd_name, possibilities=list(COMMANDS))
        module, purpose = COMMANDS[cmd_name]
        with without_collecting():
            function = getattr(import_module(f"scenarist.cli.{module}"), _FUNCTIONS.get(cmd_name, cmd_name))
        return command(cmd_name, function, purpose)


@click.group(cls=_Commands, no_args_is_help=False)
@click.version_option(package_name="scenarist", message="scenarist %(version)s", help="Show the version.")
def app() -> None:
    """Compile, check and play tabletop game scenarios that are written as text."""
