"""The arguments that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from scenarist.bots.seats import Bot, bots_for
from scenarist.cli.parameters import Argument, Option
from scenarist.front.link.project import ENDINGS
from scenarist.front.link.setup import Setup
from scenarist.matches.match import seed_or_any as seed_or_any
from scenarist.runtime.compiled.game import Game
from scenarist.support.diagnostics import UsageError

Target = Annotated[str, Argument(help="A .scn or .yaml file, a compiled .json file or a bundled name.")]
View = Annotated[str | None, Option(metavar="SEAT", help="Tell only what this seat saw.")]
Json = Annotated[bool, Option("--json", help="Print one JSON value and nothing else.")]
Force = Annotated[bool, Option("--force", help="Replace a file even if it is of another kind.")]
Options = Annotated[list[str] | None, Option("--option", metavar="NAME=VALUE", help="Set an option.")]
Variants = Annotated[list[str] | None, Option("--variant", metavar="NAME", help="Switch a variant on.")]
Modules = Annotated[list[str] | None, Option("--use", metavar="MODULE", help="Add a module.")]
Without = Annotated[list[str] | None, Option("--without", metavar="RULE", help="Drop a rule or spell.")]
Seed = Annotated[int | None, Option(within=(0, 2**63 - 1), help="The same seed gives the same games.")]
Bots = Annotated[
    list[str] | None,
    Option("--bot", metavar="[SEAT=]BOT", help="Who plays: random, strategy, mcts or mcts:N."),
]
Engine = Annotated[Literal["wasm", "python"], Option(help="What runs the game.")]
MaxDecisions = Annotated[int | None, Option(within=(0, 2**62), help="Stop a game after this many decisions.")]


def setup(options: Options, variants: Variants, modules: Modules, without: Without) -> Setup:
    pairs: dict[str, str] = {}
    for given in options or []:
        name, equals, value = (part.strip() for part in given.partition("="))
        if not equals or pairs.setdefault(name, value) != value:
            raise UsageError(f"Give each option once, as NAME=VALUE; '{given}' is not that.")
    # A module that is a file is found from here, not from the target's folder.
    used = [str(Path(name).resolve()) if name.lower().endswith(ENDINGS) else name for name in modules or []]
    return Setup().joined(
        Setup(tuple(pairs.items()), tuple(variants or ()), tuple(used), tuple(without or ()))
    )


def bots(game: Game, given: Bots) -> dict[str, Bot]:
    return bots_for(game, given or [])
