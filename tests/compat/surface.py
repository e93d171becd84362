"""Lists what programs and scenarios can depend on, by name."""

import inspect
import json
from tempfile import TemporaryDirectory

from scratch import command

import scenarist
import scenarist.pettingzoo
from scenarist.cli import commands as cli
from scenarist.front import sources
from scenarist.front.syntax.constructs import flattened
from scenarist.linter.registry import all_codes

PIG = "classics/pig"
JSON_CALLS = [
    ["list"],
    ["info", PIG],
    ["run", PIG, "--seed", 1],
    ["simulate", PIG, "--seed", 1, "--games", 20],
    ["test", PIG, "--mutate"],
    ["perft", PIG, "--depth", 2],
    ["lint", "no-such-game"],
    ["explain", "syntax"],
    ["tune", "classics/hex", "--vary", "size=2..3", "--seed", 1],
    ["compare", PIG, PIG, "--seed", 1, "--games", 20],
    ["study", PIG, "--seed", 1, "--games", 200],
    ["learn", PIG, "--seed", 1, "--games", 200, "-o", "bot.scn"],
]
_NAMED = ("const", "option", "var", "value", "procedure", "action", "table", "grid", "piece", "field")
_NAMED += ("rule", "spell", "victory", "variant", "strategy", "check", "invariant")


def flags():
    commands = {name: cli.app.get_command(None, name) for name in cli.COMMANDS}
    return [*commands, *(f"{n} {flag}" for n, c in commands.items() for p in c.params for flag in p.opts)]


def json_keys():
    found = []
    for call in JSON_CALLS:
        with TemporaryDirectory() as folder:
            value = json.loads(command(*call, "--json", folder=folder).stdout)
        found += [f"{call[0]} {key}" for key in (value[0] if isinstance(value, list) else value)]
    return found


def python_names():
    found = []
    for module in (scenarist, scenarist.pettingzoo):
        for name in module.__all__:
            thing = getattr(module, name)
            members = {*vars(thing), *getattr(thing, "__annotations__", ())} if inspect.isclass(thing) else ()
            parts = members or (inspect.signature(thing).parameters if inspect.isfunction(thing) else ())
            found += [
                f"{module.__name__}.{name}{part}" for part in ("", *(f".{p}" for p in parts if p[0] != "_"))
            ]
    return found


def language_names():
    """Every name that the bundled games and the library declare, with the game or module that has it."""
    files, found = sources.Files(), []

    def note(home, declarations):
        for declared in flattened(declarations):
            if declared.kind in _NAMED and declared.name:
                owner = f"{declared.table}." if declared.kind == "field" else ""
                found.append(f"{home} {owner}{declared.name}")

    for path in [*sources.GAMES.rglob("*.scn"), *files.library.glob("*.scn"), files.prelude]:
        if not path.name.endswith(".test.scn") and "tests" not in path.parts[-3:]:
            home = (
                path.relative_to(sources.GAMES).parts[0] if path.is_relative_to(sources.GAMES) else path.stem
            )
            note(home, files.parsed(path).declarations)
    return found


PARTS = {
    "flags": flags,
    "json keys": json_keys,
    "python": python_names,
    "codes": lambda: list(all_codes()),
    "targets": lambda: list(sources.bundled()),
    "language": language_names,
}
