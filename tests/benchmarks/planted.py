"""Plants faults in a copy of the bundled games, one at a time, and counts those that lint finds.

    python tests/benchmarks/planted.py [--faults 540] [--seed 1] [--only TEXT]

A hit is a new diagnostic, with a code that fits the fault, which names a planted line.
"""

import argparse
import gc
import os
import random
import shutil
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

import planting.rules
import planting.scenarios  # noqa: F401  # registers its planters
from planting.game import KINDS, Game

from scenarist import sources
from scenarist.diagnostics import ScenarioError
from scenarist.link.setup import Setup
from scenarist.lint.runner import findings
from scenarist.nesting import with_room

# One of these means that the planter wrote something that is no game, not the fault that it meant to.
BOTCHED = ("syntax", "type", "call", "schema", "unknown-name", "misplaced", "impure", "missing", "ambiguous")


def linted(path, only_first):
    gc.collect(0)
    return findings(path, sources.Files(), Setup(), only_first=only_first)


def compiling(folder):
    for path in sources.targets_in(str(folder)):
        try:
            yield Game(path, folder)
        except ScenarioError:
            print(f"left out, since it does not compile: {path.relative_to(folder)}")


def candidates(games, rng, only):
    """The faults of each kind, in random order, taking one from each game in turn."""
    found = {}
    for kind, (planter, _) in KINDS.items():
        if only in " ".join(kind):
            places = []
            for game in games:
                faults = list(planter(game, rng))
                rng.shuffle(faults)
                places += [(turn + rng.random(), game.path, fault) for turn, fault in enumerate(faults)]
            found[kind] = [place[1:] for place in sorted(places, key=lambda place: place[0], reverse=True)]
    return found


def verdict(path, fault, codes, before):
    """How the fault came out, and what lint said."""
    file, (text, lines) = Path(fault.file.path), fault.planted()
    for only_first in (True, False):
        if (path, only_first) not in before and not only_first:
            before[path, only_first] = linted(path, only_first)
        file.write_text(text)
        try:
            said = linted(path, only_first)
        finally:
            file.write_text(fault.file.text)
        fitting = [one for one in said if one.code in codes]
        if fitting and (path, only_first) not in before:
            before[path, only_first] = linted(path, only_first)
        old = {(one.code, one.message) for one in before.get((path, only_first), [])}
        fitting = [one for one in fitting if (one.code, one.message) not in old]
        if any((one.place.file, one.place.line) in lines for one in fitting):
            return "at", said
        if any((at.file, at.line) in lines for one in fitting for _, at in one.related):
            return "related", said
        if any(one.code in BOTCHED and one.code not in codes for one in said):
            return "botched", said
    return "missed", said


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=540)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="plant only the kinds whose name holds this")
    given, tally, before = parser.parse_args(), defaultdict(Counter), {}
    gc.disable()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SCENARIST_CACHE"] = f"{scratch}/cache"
        folder = Path(shutil.copytree(sources.GAMES, Path(scratch) / "scenarios")).resolve()
        games = list(compiling(folder))
        waiting = candidates(games, random.Random(given.seed), given.only)
        del games
        planted = 0
        while planted < given.faults and any(waiting.values()):
            for kind in [kind for kind, faults in waiting.items() if faults]:
                path, fault = waiting[kind].pop()
                result, said = verdict(path, fault, KINDS[kind][1], before)
                tally[kind][result] += 1
                planted += result != "botched"
                if result in ("missed", "botched"):
                    span, new = fault.edits[-1]
                    where = f"{Path(span.file.path).relative_to(folder)}:{span.line}"
                    print(
                        f"{result}: {kind[1]}, {where}: {span.text[:60]!r} -> {new.replace(chr(0), '')[:200]!r}"
                    )
                    for one in said[:3]:
                        print(
                            f"    lint said {one.code} at {Path(one.place.file).name}:{one.place.line}: {one.message}",
                            flush=True,
                        )
    report({kind: tally[kind] for kind in waiting})


def report(tally):
    print("\n| group | fault | planted | found | of which by a related line |\n|---|---|---:|---:|---:|")
    total = sum(tally.values(), Counter())
    for (group, kind), counts in [*tally.items(), (("", "all"), total)]:
        hits = counts["at"] + counts["related"]
        print(f"| {group} | {kind} | {hits + counts['missed']} | {hits} | {counts['related']} |")
    rate = hits / max(hits + total["missed"], 1)
    print(
        f"\n{rate:.1%} found; {total['botched']} botched and not counted; {time.process_time():.0f} s of CPU."
    )


if __name__ == "__main__":
    with_room(main)
