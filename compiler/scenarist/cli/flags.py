"""The arguments that several commands share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from scenarist.cli.parameters import Argument, Group, Option
from scenarist.front.link.project import ENDINGS
from scenarist.front.link.setup import Setup
from scenarist.support.diagnostics import UsageError

Target = Annotated[str, Argument(help="A .scn or .yaml file, a compiled .json file or a bundled name.")]
View = Annotated[str | None, Option(metavar="SEAT", help="Tell only what this seat saw.")]
Json = Annotated[bool, Option("--json", help="Print one JSON value and nothing else.")]
Force = Annotated[bool, Option("--force", help="Replace a file even if it is of another kind.")]
Seed = Annotated[int | None, Option(within=(0, 2**63 - 1), help="The same seed gives the same games.")]
Jobs = Annotated[int | None, Option(within=(1, 1024), help="Cores to use; all by default.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Play on this Dask cluster.")]
Resume = Annotated[Path | None, Option(metavar="FILE", help="Go on with a saved game.")]
Bots = Annotated[
    Sequence[str],
    Option(
        "--bot", metavar="[SEAT=]BOT", help="Who plays: random, strategy[:NAME], mcts[:N] or a bot's file."
    ),
]
Engine = Annotated[Literal["wasm", "python"], Option(help="What runs the game.")]
MaxDecisions = Annotated[int | None, Option(within=(0, 2**62), help="Stop a game after this many decisions.")]


def setup(
    options: Annotated[Sequence[str], Option("--option", metavar="NAME=VALUE", help="Set an option.")] = (),
    variants: Annotated[Sequence[str], Option("--variant", metavar="NAME", help="Switch a variant on.")] = (),
    modules: Annotated[Sequence[str], Option("--use", metavar="MODULE", help="Add a module.")] = (),
    without: Annotated[Sequence[str], Option(metavar="RULE", help="Drop a rule or spell.")] = (),
) -> Setup:
    pairs: dict[str, str] = {}
    for given in options:
        name, equals, value = (part.strip() for part in given.partition("="))
        if not equals or pairs.setdefault(name, value) != value:
            raise UsageError(f"Give each option once, as NAME=VALUE; '{given}' is not that.")
    # A module that is a file is found from here, not from the target's folder.
    used = [str(Path(name).resolve()) if name.lower().endswith(ENDINGS) else name for name in modules]
    return Setup().joined(Setup(tuple(pairs.items()), tuple(variants), tuple(used), tuple(without)))


SetUp = Annotated[Setup, Group(setup)]
