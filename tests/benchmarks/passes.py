"""Times playouts with each optimization alone switched off, beside those with all of them.

    python tests/benchmarks/passes.py [TARGET...] [--bot random] [--seconds 0.1] [--cold]

A figure is how many times as long a decision takes: the median of short runs that take turns, in CPU time.
A dash means that the code is the same without it.
"""

import argparse
import time
from pathlib import Path
from statistics import median
from typing import Any

from scenarist import pipeline
from scenarist.balance.batches import BatchPlayer, Job
from scenarist.bots.seats import bots_for
from scenarist.passes.sequence import OPTIMIZATIONS
from scenarist.runtime.compiled.game import Game
from scenarist.runtime.compiled.memory import Slot
from scenarist.runtime.hot import specializing

CLASSICS = ("tic-tac-toe", "connect-four", "breakthrough", "hex", "othello", "pig", "chess", "go")
TARGETS = [*(f"classics/{name}" for name in CLASSICS), *sorted(Path(__file__).parent.glob("games/*.scn"))]
LIMITS = specializing.LIMITS
HOT = {
    "hot code": None,
    "its inlining": LIMITS._replace(inlined=0, inlined_once=0),
    "its unrolling": LIMITS._replace(unrolled=0),
}
RUNS, MOST_DECISIONS = 15, 3000


def player(game: Game, bot: str, limits: specializing.Limits | None = LIMITS) -> Any:
    made: Any = BatchPlayer(Job(game, 1, "wasm", bots_for(game, [bot]), MOST_DECISIONS))
    engine = made._machine._engine
    if limits is None:
        engine.warming = None
    elif warming := engine.warming:
        specializing.LIMITS = limits
        warming._known = warming._known._replace(name=f"{warming._known.name} {limits}")
        warming.heat(engine)
    return made


def nanoseconds(one: Any, first: int, games: int) -> float:
    one._machine[Slot.PLAYED_DECISIONS], start = 0, time.process_time()
    if one.play(first, games).faults:
        raise SystemExit("Some games faulted.")
    return (time.process_time() - start) * 1e9 / int(one._machine[Slot.PLAYED_DECISIONS])


def column(target: str | Path, bot: str, seconds: float, cold: bool) -> dict[str, str]:
    game = pipeline.load(target, knows=False)
    usual = None if cold else LIMITS
    whole = player(game, bot, usual)
    builds = {name: pipeline.load(target, knows=False, skipped=(name,)) for name in OPTIMIZATIONS}
    others = {
        f"`{name}`": player(build, bot, usual) for name, build in builds.items() if build.code != game.code
    }
    if whole._machine._engine.warming:
        others |= {name: player(game, bot, limits) for name, limits in HOT.items()}
    games = 1
    while nanoseconds(whole, 0, games) * whole._machine[Slot.PLAYED_DECISIONS] < 1e9 * seconds / RUNS / 2:
        games *= 2
    # Each run has new games, or the processor would learn their branches.
    runs = [[nanoseconds(one, n * games, games) for one in (whole, *others.values())] for n in range(RUNS)]
    found = {name: f"{median(run[at] / run[0] for run in runs):.2f}" for at, name in enumerate(others, 1)}
    return {"ns a decision, with all": f"{min(run[0] for run in runs):,.0f}", **found}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("targets", nargs="*", default=TARGETS)
    parser.add_argument("--bot", default="random")
    parser.add_argument("--seconds", type=float, default=0.1, help="CPU seconds for each figure")
    parser.add_argument("--cold", action="store_true", help="make no hot code, as in a short run")
    arguments = parser.parse_args()
    columns = {
        Path(one).stem: column(one, arguments.bot, arguments.seconds, arguments.cold)
        for one in arguments.targets
    }
    print(f"| without | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for name in ("ns a decision, with all", *(f"`{name}`" for name in OPTIMIZATIONS), *HOT):
        if any(name in found for found in columns.values()):
            print(f"| {name} | {' | '.join(found.get(name, '-') for found in columns.values())} |")


if __name__ == "__main__":
    main()
