"""Times scenarist: random games beside OpenSpiel's C++, Booty Raid, and the command line's start-up.

    python tests/benchmarks/speed.py [--seconds 0.5] [--json FILE] [--classics]

Games are played on one thread and timed in CPU time, best of 3. A decision is one player's move, forced
ones included; a roll is not one. Commands are timed whole, in both wall and CPU time, best of 3.
"""

import argparse
import json
import os
import platform
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from statistics import geometric_mean, mean
from typing import Any

import pyspiel

from scenarist import pipeline
from scenarist.balance.batches import Job, Threads
from scenarist.balance.simulation import Ledger, play_up_to, simulate
from scenarist.bots.seats import bots_for
from scenarist.front.link.setup import Setup
from scenarist.matches.match import Match
from scenarist.runtime.machine import Machine

PEERS = {
    "tic-tac-toe": "tic_tac_toe",
    "connect-four": "connect_four",
    # Our bot picks a pawn and then its step, while OpenSpiel lists every move. That favours us here.
    "breakthrough": "breakthrough(rows=8,columns=8)",
    "hex": "hex(board_size=11,swap=False)",
    "othello": "othello",
    "pig": "pig(winscore=100)",
    "chess": "chess",
    "go": "go(board_size=9)",
    # OpenSpiel's C++ playouts cannot be started from Python in a game that opens with chance.
    "kuhn-poker": None,
}
SCENARIO = "wizard-kings/booty-raid"
REPEATS = 3
SEED = 1
DECISIONS_FOR_LENGTH = 100_000
# They stay out of the mean, so that it can be compared from release to release.
LARGE = ("chess", "go")
DECISIONS_FOR_COST = 3000
SIZES = (
    (SCENARIO, None),
    ("wizard-kings/total-war", 2),
    ("wizard-kings/total-war", 4),
    ("wizard-kings/total-war", 7),
)


def best_rates(seconds: float, *players: Callable[[int], object]) -> list[tuple[float, int]]:
    """For each, games per CPU second, where play(n) plays n; and the n that was timed. They take turns."""

    def spent(play: Callable[[int], object], games: int) -> float:
        start = time.process_time()
        play(games)
        return time.process_time() - start

    def fitting(play: Callable[[int], object]) -> int:
        play(1)
        games = 1
        while (trial := spent(play, games)) < seconds / 3:
            games *= 4
        return max(1, round(games * seconds / trial))

    sizes = [fitting(play) for play in players]
    rates = [[n / spent(play, n) for play, n in zip(players, sizes, strict=True)] for _ in range(REPEATS)]
    return list(zip(map(max, zip(*rates, strict=True)), sizes, strict=True))


def our_rates(target: str, seconds: float, bot: str = "random", peer: str | None = None) -> list[float]:
    """Games and decisions per CPU second, and then the peer's decisions."""
    game = pipeline.load(target, knows=bot.startswith("mcts"))
    bots, lengths = bots_for(game, [bot]), {}
    # A long run would come to the hot code by itself, and a later one finds it in the cache.
    engine: Any = Machine(game)._engine
    if engine.warming:
        engine.warming.heat(engine)

    def play(games: int) -> None:
        summary = simulate(game, games, SEED, bots=bots)
        if summary.faults or summary.unfinished:
            sys.exit(f"Some games of {target} faulted or did not end.")
        lengths[games] = summary.decisions / games

    rival = [pyspiel.load_game(peer)] if peer else []
    (rate, games), *theirs = best_rates(seconds, play, *(partial(peer_play, one) for one in rival))
    return [rate, rate * lengths[games], *(theirs[0][0] * peer_length(one) for one in rival)]


def size_and_cost(target: str, players: int | None, bot: str) -> tuple[int, float, float]:
    """The hexes, the mean number of blocks in play, and the CPU microseconds for a decision."""
    game = pipeline.load(target, Setup(options=(("players", str(players)),) if players else ()), knows=False)
    bots, blocks = bots_for(game, [bot]), []
    match = Match(game, SEED, listeners=(), bots=bots)
    while match.question and match.decisions < DECISIONS_FOR_COST:
        if match.decisions % 100 == 0:
            blocks.append(len(match.view().fields["Block.at"]))
        match.choose_by_bot()
    hexes = sum(terrain is not None for terrain in match.view().fields["Hex.terrain"].values())
    # `simulate` would first play all 20 with the log on, and those decisions are not counted.
    start, ledger = time.process_time(), Ledger(Job(game, SEED, "wasm", bots, DECISIONS_FOR_COST))
    play_up_to(20, ledger, Threads(ledger.job, 1))
    return hexes, mean(blocks), (time.process_time() - start) / ledger.summary().decisions * 1e6


def peer_length(game: Any) -> float:
    """The mean decisions in a random game, which the C++ loop does not report."""
    generator, decisions, games = random.Random(SEED), 0, 0
    while decisions < DECISIONS_FOR_LENGTH:
        state, games = game.new_initial_state(), games + 1
        while not state.is_terminal():
            decisions += not state.is_chance_node()
            # In these games, chance's outcomes are equally likely too.
            state.apply_action(generator.choice(state.legal_actions()))
    return decisions / games


def peer_play(game: Any, games: int) -> None:
    """Wholly in C++. The rollout loop has no Python binding, but a search of one simulation runs it once."""
    evaluator = pyspiel.RandomRolloutEvaluator(games, SEED)
    bot = pyspiel.MCTSBot(game, evaluator, 2.0, 1, 1000, False, SEED, False)
    node = bot.mcts_search(game.new_initial_state())
    assert node.explore_count == 1 and not node.children


def command_seconds(arguments: list[str], cache: str) -> tuple[float, float]:
    """Wall and CPU time."""
    before, start = os.times(), time.perf_counter()
    command = [sys.executable, "-m", "scenarist", *arguments]
    subprocess.run(
        command, env={**os.environ, "SCENARIST_CACHE": cache}, stdout=subprocess.DEVNULL, check=True
    )
    wall, after = time.perf_counter() - start, os.times()
    return wall, after.children_user + after.children_system - before.children_user - before.children_system


def start_up(arguments: list[str]) -> dict[str, dict[str, float]]:
    """A command's times with an empty cache, and again with the cache that it left."""
    times: dict[str, list[tuple[float, float]]] = {"cold": [], "warm": []}
    for _ in range(REPEATS):
        with tempfile.TemporaryDirectory() as cache:
            for runs in times.values():
                runs.append(command_seconds(arguments, cache))
    return {
        state: {"wall": min(wall for wall, _ in runs), "cpu": min(cpu for _, cpu in runs)}
        for state, runs in times.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=0.5, help="CPU seconds for each timing")
    parser.add_argument("--json", type=Path, help="also write the results to this file")
    parser.add_argument("--classics", action="store_true", help="time just those")
    arguments = parser.parse_args()

    versions = {name: version(name) for name in ("scenarist", "wasmtime", "open-spiel")}
    versions |= {"python": platform.python_version(), "machine": platform.machine()}
    print(", ".join(f"{name} {number}" for name, number in versions.items()))

    print(f"\n{'decisions a second':<20}{'scenarist':>12}{'OpenSpiel':>12}{'ratio':>8}")
    classics: dict[str, dict[str, float]] = {}
    for name, peer in PEERS.items():
        _, ours, *others = our_rates(f"classics/{name}", arguments.seconds, peer=peer)
        classics[name], beside = {"scenarist": ours}, ""
        for theirs in others:
            classics[name] |= {"open_spiel": theirs, "ratio": ours / theirs}
            beside = f"{theirs:>12,.0f}{ours / theirs:>8.2f}"
        print(f"{name:<20}{ours:>12,.0f}{beside}", flush=True)
    ratio = geometric_mean(
        row["ratio"] for name, row in classics.items() if "ratio" in row and name not in LARGE
    )
    print(f"{'geometric mean, but for chess and Go':<44}{ratio:>8.2f}")
    if arguments.classics:
        return

    rates = {bot: our_rates(SCENARIO, 4 * arguments.seconds, bot) for bot in ("random", "strategy")}
    for bot, (games, decisions) in rates.items():
        print(f"{SCENARIO}, {bot}: {games:,.0f} games and {decisions:,.0f} decisions a second", flush=True)
    for target, players in SIZES:
        for bot in rates:
            hexes, blocks, cost = size_and_cost(target, players, bot)
            size = f"{players or 2} players, {hexes} hexes, {blocks:.0f} blocks"
            print(f"{target}, {size}, {bot}: {cost:.1f} microseconds a decision", flush=True)
    commands = {"lint": start_up(["lint", SCENARIO]), "run": start_up(["run", SCENARIO, "--seed", str(SEED)])}
    for command, states in commands.items():
        for state, spent in states.items():
            print(f"{command}, {state}: {spent['wall']:.2f} s wall, {spent['cpu']:.2f} s CPU")

    if arguments.json:
        scenario = {**rates, **commands}
        results = {"versions": versions, "classics": classics, "geometric_mean": ratio, SCENARIO: scenario}
        arguments.json.write_text(json.dumps(results, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
