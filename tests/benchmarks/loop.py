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


class Checkout:
    def __init__(self, command, folder, target):
        self.command, self.folder, self.target, self.times = command, folder, target, defaultdict(list)
        self.env = {**os.environ, "PYTHONPYCACHEPREFIX": str(folder / "bytecode")}
        self.env.pop("PYTHONDONTWRITEBYTECODE", None)
        self.empty_cache()
        games = json.loads(self.run("list", "--json"))
        self.text = Path(next(game["path"] for game in games if game["name"] == target)).read_text("utf-8")
        self.copy = folder / "work" / "mine.scn"
        self.copy.parent.mkdir()
        self.run("lint", target)

    def empty_cache(self):
        self.env["SCENARIST_CACHE"] = tempfile.mkdtemp(dir=self.folder)

    def run(self, *arguments):
        call = [self.command, *map(str, arguments)]
        return subprocess.run(call, env=self.env, check=True, capture_output=True, text=True).stdout

    def lint(self, what, target):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        self.run("lint", target)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        self.times[what].append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)

    def round(self):
        self.empty_cache()
        self.lint("a bundled scenario, empty cache", self.target)
        self.empty_cache()
        self.copy.write_text(f"{self.text}# Mine now.\n", "utf-8")
        self.lint("one's own copy, empty cache", self.copy)
        rule = '\nrule measured "A new rule":\n  before play: log "It begins."\n'
        self.copy.write_text(self.text + rule, "utf-8")
        self.lint("after an edit", self.copy)
        self.lint("with no change", self.copy)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", help="the other checkout's scenarist command")
    parser.add_argument("--target", default="wizard-kings/booty-raid", help="a scenario in one file")
    parser.add_argument("--runs", type=int, default=5)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as two:
        other = Checkout(given.other, Path(one), given.target)
        ours = Checkout(Path(sys.executable).with_name("scenarist"), Path(two), given.target)
        for _ in range(given.runs):
            other.round()
            ours.round()
    print("| lint of | other | this | ratio |\n|---|--:|--:|--:|")
    for what in ours.times:
        before, now = (statistics.median(checkout.times[what]) for checkout in (other, ours))
        print(f"| {what} | {before:.2f} s | {now:.2f} s | {now / before:.2f} |")


if __name__ == "__main__":
    main()
