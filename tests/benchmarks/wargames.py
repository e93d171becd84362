"""Times strategy decisions in the wargames, and compiling one to machine code, beside another checkout.

    python tests/benchmarks/wargames.py OTHER/.venv/bin/python [--runs 5] [--only compile] [--bot random]

All figures are processor time. The two take turns, and the ratio is the median of the pairs.
"""

import argparse
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# A target, its number of players, and the games in one run.
GAMES = {
    "Booty Raid": ("wizard-kings/booty-raid", None, 100),
    "Total War for four": ("wizard-kings/total-war", 4, 8),
    "Drakon": ("drakon", None, 1500),
}
COMPILED = "wizard-kings/booty-raid"
VARIATION = f'scenario "Longer" extends "{COMPILED}"\nset turn_limit = '


def serve():
    """Answers each line of input. It runs in either checkout, whose modules may have other names."""
    from scenarist import pipeline

    try:
        from scenarist.balance import simulation
        from scenarist.bots.seats import bots_for
        from scenarist.front.link.setup import Setup

        # The trial games with the log on are a fixed cost, and no part of a decision's.
        simulation.with_log_if_it_faults, as_simulated = lambda job, _: job, {"knows": False}
    except ImportError:
        from scenarist.link.setup import Setup
        from scenarist.play import simulation
        from scenarist.play.bots import bots_for

        as_simulated = {}
    loaded = {}
    for target, players, games, bot, seed in map(json.loads, sys.stdin):
        if target not in loaded:
            setup = Setup(options=(("players", str(players)),)) if players else Setup()
            loaded[target] = pipeline.load(target, setup, **as_simulated)
        game, began = loaded[target], time.process_time()
        bots = bots_for(game, [bot])
        decisions = simulation.simulate(game, games, seed, bots=bots, max_decisions=3000).decisions
        print((time.process_time() - began) / decisions * 1e6, flush=True)


class Checkout:
    def __init__(self, python, folder):
        self.python, self.folder, self.caches = python, folder, 0
        self.renew()

    def renew(self):
        """An empty cache. Bytecode is kept, as after an install."""
        self.caches += 1
        self.settings = {**os.environ, "PYTHONPYCACHEPREFIX": str(self.folder / "bytecode")}
        self.settings |= {
            "SCENARIST_CACHE": str(self.folder / str(self.caches)),
            "PYTHONDONTWRITEBYTECODE": "",
        }

    def started(self):
        command = [self.python, __file__, "--serve"]
        return subprocess.Popen(command, stdin=-1, stdout=-1, text=True, env=self.settings)

    def timed(self, *arguments):
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        command = [Path(self.python).with_name("scenarist"), *map(str, arguments)]
        subprocess.run(command, env=self.settings, check=True, capture_output=True)
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def ask(process, *request):
    print(json.dumps(request), file=process.stdin, flush=True)
    return float(process.stdout.readline())


def report(title, unit, pairs):
    theirs, ours = map(statistics.median, zip(*pairs, strict=True))
    ratio = statistics.median(now / before for before, now in pairs)
    print(f"| {title} | {theirs:.3g} {unit} | {ours:.3g} {unit} | {ratio:.2f} |", flush=True)


def time_decisions(checkouts, runs, bot):
    with checkouts[0].started() as theirs, checkouts[1].started() as ours:
        for title, job in GAMES.items():
            pairs = [(ask(theirs, *job, bot, seed), ask(ours, *job, bot, seed)) for seed in range(runs + 1)]
            report(title, "µs", pairs[1:])


def time_compiling(checkouts, runs, folder):
    """Each command compiles a scenario that the cache does not hold, and plays one game."""
    commands = {"`run`, empty cache": ["run", COMPILED]}
    for limit, command in ((10, ["run"]), (11, ["simulate", "--games", 1, "--jobs", 1])):
        (path := folder / f"longer{limit}.scn").write_text(f"{VARIATION}{limit}\n", encoding="utf-8")
        commands[f"`{command[0]}` after an edit"] = [*command, path]
    times = {title: [] for title in commands}
    # The first run only compiles the bytecode.
    for _ in range(runs + 1):
        for checkout in checkouts:
            checkout.renew()
        for title, command in commands.items():
            times[title].append([checkout.timed(*command, "--seed", 1) for checkout in checkouts])
    for title, pairs in times.items():
        report(title, "s", pairs[1:])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", help="the other checkout's Python")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--only", choices=("decisions", "compile"))
    parser.add_argument("--bot", default="strategy")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        checkouts = [
            Checkout(given.other, Path(name, "theirs")),
            Checkout(sys.executable, Path(name, "ours")),
        ]
        print("| | other | this | ratio |\n|---|--:|--:|--:|")
        if given.only != "compile":
            time_decisions(checkouts, given.runs, given.bot)
        if given.only != "decisions":
            time_compiling(checkouts, given.runs, Path(name))


if __name__ == "__main__":
    serve() if sys.argv[1:] == ["--serve"] else main()
