"""Measures how `simulate` scales: what counting costs, the gain from a second job, and memory.

    python tests/benchmarks/scale.py [counting] [jobs] [memory]

`jobs` is in wall time, so it needs a quiet machine.
"""

import hashlib
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from unittest.mock import patch

from scenarist import pipeline
from scenarist.balance.batches import Job, Player
from scenarist.balance.simulation import simulate
from scenarist.bots.seats import bots_for
from scenarist.front import sources
from scenarist.front.link.setup import Setup
from scenarist.passes import sequence
from scenarist.support.nesting import with_room

CLASSICS = ("tic-tac-toe", "connect-four", "breakthrough", "hex", "othello", "pig")
SCENARIO = "wizard-kings/booty-raid"


def games_in(seconds, game, bots):
    games = 2
    while (spent := simulate(game, games, 1, bots=bots).seconds) < seconds / 4:
        games *= 2
    return max(2, round(games * seconds / spent))


def cpu_seconds(game, games):
    player = Player(Job(game, 1, "wasm", bots_for(game, ["random"]), None))
    player.play(0, games // 10)
    start = time.process_time()
    player.play(0, games)
    return time.process_time() - start


def counting():
    print("CPU time of random games, with the tally over without it (the median of 61 pairs)")
    for target in (*(f"classics/{name}" for name in CLASSICS), SCENARIO):
        counted, path = pipeline.load(target), sources.locate(target)
        with patch.dict(sequence.PASSES, tally=sequence.Pass(lambda program: program)):
            bare = with_room(lambda path=path: pipeline.load_through(sources.Files(), path, Setup()))
        games = games_in(0.06, counted, bots_for(counted, ["random"]))
        pairs = [(cpu_seconds(counted, games), cpu_seconds(bare, games)) for _ in range(61)]
        print(f"  {target:26} {median(ours / theirs for ours, theirs in pairs):.3f}")


def hashing_seconds(threads):
    """Work that shares nothing, so its gain from a second thread is all that the machine can give."""
    start = time.perf_counter()
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(hashlib.sha3_256, [bytes(2**23)] * 16))
    return time.perf_counter() - start


def jobs():
    print("Speed with two jobs over one, and the same for hashing in between (medians of 15 pairs)")
    for target, bot in (
        ("classics/tic-tac-toe", "random"),
        (SCENARIO, "random"),
        ("classics/connect-four", "mcts:1000"),
    ):
        game = pipeline.load(target)
        bots = bots_for(game, [bot])
        games = games_in(2, game, bots)
        gains, ceilings = [], []
        for _ in range(15):
            one, two = (simulate(game, games, 1, jobs=n, bots=bots).seconds for n in (1, 2))
            gains.append(one / two)
            ceilings.append(hashing_seconds(1) / hashing_seconds(2))
        print(f"  {target:26} {bot:10} {median(gains):.2f}  {median(ceilings):.2f}")


def memory():
    print("Peak memory of 'simulate classics/pig --csv', in MB")
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "scenarist", "simulate", "classics/pig", "--bot", "random"]
        command += ["--csv", str(Path(folder, "games.csv")), "--games"]
        subprocess.run([*command, "1"], stdout=subprocess.DEVNULL, check=True)
        for games in (10_000, 1_000_000, 3_000_000):
            process = subprocess.Popen([*command, str(games)], stdout=subprocess.DEVNULL)
            print(f"  {games:>9,} games  {os.wait4(process.pid, 0)[2].ru_maxrss / 1024:.0f}")


if __name__ == "__main__":
    # A child's peak memory starts at its parent's, so this comes before anything is compiled here.
    for measure in (memory, counting, jobs):
        if measure.__name__ in sys.argv[1:] or not sys.argv[1:]:
            measure()
