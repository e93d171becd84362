"""The commands. Only the one that is called is imported, since that is much of a short command's time."""

from importlib import import_module

import click

from scenarist.cli.parameters import command

# In the order of the help. Each is the function of its name in the module of its name, unless this says.
_COMMANDS = {
    "list": "listing.list_games",
    **dict.fromkeys(("info", "new", "lint", "explain", "fmt", "convert")),
    "schema": "convert.schema",
    "lsp": None,
    "compile": "compile.compile_game",
    **dict.fromkeys(("run", "play", "sheet", "serve")),
    "replay": "run.replay",
    **dict.fromkeys(("simulate", "tune", "test", "perft")),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in _COMMANDS:
            raise click.NoSuchCommand(cmd_name, possibilities=list(_COMMANDS))
        return command_called(cmd_name)


def command_called(name: str) -> click.Command:
    module, function = (_COMMANDS[name] or f"{name}.{name}").split(".")
    return command(name, getattr(import_module(f"scenarist.cli.{module}"), function))


def all_commands() -> dict[str, click.Command]:
    return {name: command_called(name) for name in _COMMANDS}


@click.group(cls=_Commands, no_args_is_help=False)
@click.version_option(package_name="scenarist", message="scenarist %(version)s", help="Show the version.")
def app() -> None:
    """Compile, check and play tabletop game scenarios that are written as text."""
