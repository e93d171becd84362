"""Times the author's loop beside another checkout: python tests/benchmarks/loop.py OTHER/.venv/bin/scenarist

Each figure is the processor time of the whole command, the median of runs that take turns. Both have their
bytecode compiled, as after an install.
"""

import argparse
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

TARGET = "wizard-kings/booty-raid"
RULE = '\nrule measured "A new rule":\n  before play: log "It begins."\n'
FORCE = "| Charmer  | 4     | 1     | 8     |", "  total: 96"
# The tutorial's edit to the scenario that `new` writes.
BUDGET = "forces orcs:\n  budget: 70", "option war_chest: 30..130 = 70\n\nforces orcs:\n  budget: war_chest"


def edited(text, old, new):
    assert old in text, old
    return text.replace(old, new)


class Checkout:
    def __init__(self, command, folder):
        self.command, self.folder, self.times = command, folder, defaultdict(list)
        self.env = {**os.environ, "PYTHONPYCACHEPREFIX": str(folder / "bytecode")}
        self.env.pop("PYTHONDONTWRITEBYTECODE", None)
        self.empty_cache()
        games = json.loads(self.run("list", "--json"))
        self.text = Path(next(game["path"] for game in games if game["name"] == TARGET)).read_text("utf-8")
        self.copy, self.siege = folder / "work" / "raid" / "mine.scn", folder / "work" / "siege" / "siege.scn"
        self.copy.parent.mkdir(parents=True)
        self.run("new", self.siege, "--extends", "wizard-kings")
        self.siege.write_text(edited(self.siege.read_text("utf-8"), *BUDGET), "utf-8")
        self.run("lint", TARGET)
        self.run("tune", "classics/hex", "--vary", "size=2..3", "--games", 50)

    def empty_cache(self):
        self.env["SCENARIST_CACHE"] = tempfile.mkdtemp(dir=self.folder)

    def run(self, *arguments):
        call = [self.command, *map(str, arguments)]
        return subprocess.run(call, env=self.env, check=True, capture_output=True, text=True).stdout

    def timed(self, what, *arguments):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        printed = self.run(*arguments)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        self.times[what].append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
        return printed

    def lint_copy(self, what, text):
        self.copy.write_text(text, "utf-8")
        self.timed(what, "lint", self.copy)

    def steps(self, tunings):
        """Stops after each, so that the other checkout does the same while the host is as busy."""
        self.empty_cache()
        yield self.timed("lint a bundled scenario, empty cache", "lint", TARGET)
        self.empty_cache()
        yield self.lint_copy("lint one's own copy, empty cache", f"{self.text}# Mine now.\n")
        yield self.lint_copy("lint after adding a rule", self.text + RULE)
        weaker = edited(self.text + RULE, FORCE[0], FORCE[0].replace("4", "3").replace("8", "6"))
        weaker = edited(weaker, FORCE[1], "  total: 94")
        yield self.lint_copy("lint after changing a force", weaker)
        yield self.lint_copy("lint with no change", weaker)
        for games in tunings:
            self.empty_cache()
            self.run("lint", self.siege)
            asked = "--vary", "war_chest=50..100 by 10", "--games", games, "--seed", 1, "--jobs", 1, "--json"
            found = json.loads(self.timed(f"tune six values, --games {games}", "tune", self.siege, *asked))
            assert len(found["trials"]) == 6, found["trials"]
            yield


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", help="the other checkout's scenarist command")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--games", type=int, nargs="*", default=[400], help="for each tune to time")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as two:
        other = Checkout(given.other, Path(one))
        ours = Checkout(Path(sys.executable).with_name("scenarist"), Path(two))
        for _ in range(given.runs):
            list(zip(other.steps(given.games), ours.steps(given.games), strict=True))
    print("| | other | this | ratio |\n|---|--:|--:|--:|")
    for what in ours.times:
        before, now = (statistics.median(checkout.times[what]) for checkout in (other, ours))
        print(f"| {what} | {before:.2f} s | {now:.2f} s | {now / before:.2f} |")


if __name__ == "__main__":
    main()
