"""Plants faults in copies of the bundled games' files, one at a time, and counts those that lint finds.

    python tests/benchmarks/planted.py [--faults 520] [--seed 1] [--only TEXT] [--minutes N] [--jobs N]

The bundled games pass `lint --strict`, so whatever lint says of a copy is new.
A hit is a diagnostic, with a code that fits the fault, whose main line is a planted line. One that names
it only as a related line is counted apart, as a miss. Only the checks that have a fitting code are run,
since the others cannot change the verdict.
"""

import argparse
import gc
import multiprocessing
import os
import random
import re
import sys
import time
import traceback
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

import planting.boards
import planting.forces
import planting.rules
import planting.secrets
import planting.victory  # noqa: F401  # each registers its planters
from planting.game import KINDS, Game

from scenarist.front import sources
from scenarist.front.link.setup import Setup
from scenarist.front.syntax.parser import parse_file
from scenarist.linter.code import Code
from scenarist.linter.game_checks import code_of, run_checks
from scenarist.linter.registry import all_checks, code_called
from scenarist.linter.runner import findings
from scenarist.support.diagnostics import ScenarioError, SourceFile
from scenarist.support.nesting import with_room

# One of these means that the planter wrote something that is no game, not the fault that it meant to.
BOTCHED = ("syntax", "type", "call", "schema", "unknown-name", "misplaced", "impure", "missing", "ambiguous")
# Each trial is a kind, a game and a fault. The workers inherit them.
TRIALS = []


class FilesWithCopy(sources.Files):
    def __init__(self, path, text):
        super().__init__()
        self.path, self.copy = Path(path), parse_file(SourceFile(path, text))

    def parsed(self, path):
        return self.copy if Path(os.path.abspath(path)) == self.path else super().parsed(path)


def compiling():
    for path in sources.targets_in(str(sources.GAMES)):
        try:
            yield Game(path, sources.GAMES)
        except ScenarioError:
            print(f"left out, since it does not compile: {path.relative_to(sources.GAMES)}")


def trials(games, rng, only):
    """The kinds in turn; and within a kind the games in turn, each with its faults in random order."""
    of_kinds = []
    for kind, (planter, _) in KINDS.items():
        places = []
        for game in games if re.search(only, " ".join(kind)) else []:
            faults = list(planter(game, rng))
            rng.shuffle(faults)
            places += [(turn + rng.random(), kind, game, fault) for turn, fault in enumerate(faults)]
        of_kinds.append([place[1:] for place in sorted(places, key=lambda place: place[0])])
    return [trial for turn in zip_longest(*of_kinds) for trial in turn if trial]


def checks_for(codes):
    def declared(context):
        fitting = [check for check in context.program.checks if code_of(check) in codes]
        return run_checks(replace(context.program, checks=fitting), context.linked.header.span)

    wanted = {code_called(name) for name in codes if not name.startswith("check-")}
    return [declared] * any(name.startswith("check-") for name in codes) + [
        check
        for check in all_checks()
        if any(
            isinstance(one, Code) and one in wanted for one in vars(sys.modules[check.__module__]).values()
        )
    ]


def verdict(number):
    """How a trial came out, and what lint said."""
    kind, game, fault = TRIALS[number]
    (text, lines), codes = fault.planted(), KINDS[kind][1]
    files, checks = FilesWithCopy(fault.file.path, text), checks_for(codes)
    gc.collect(0)
    try:
        said = findings(game.path, files, Setup(), only_first=True, checks=checks)
    except Exception:
        traceback.print_exc()
        return "missed", []
    fitting = [one for one in said if one.code in codes]
    if any((one.place.file, one.place.line) in lines for one in fitting):
        return "at", said
    if any((at.file, at.line) in lines for one in fitting for _, at in one.related):
        return "related", said
    return "botched" if any(one.code in BOTCHED and one.code not in codes for one in said) else "missed", said


def tell(result, kind, fault, said):
    span, new = fault.edits[0]
    where = f"{Path(span.file.path).relative_to(sources.GAMES)}:{span.line}"
    print(
        f"{result}: {kind[1]}, {where}: {span.text[:60]!r} -> {new.replace(chr(0), '')[:200]!r}", flush=True
    )
    for one in said[:2]:
        print(f"    lint said {one.code} at {Path(one.place.file).name}:{one.place.line}: {one.message}")


def report(tally):
    print("\n| group | fault | planted | found | only as a related line |\n|---|---|---:|---:|---:|")
    total = sum(tally.values(), Counter())
    for (group, kind), counts in [
        *((kind, tally[kind]) for kind in KINDS if kind in tally),
        (("", "all"), total),
    ]:
        planted = counts.total() - counts["botched"]
        print(f"| {group} | {kind} | {planted} | {counts['at']} | {counts['related']} |")
    rate, seconds = total["at"] / max(planted, 1), sum(os.times()[:4])
    print(f"\n{rate:.1%} found; {total['botched']} botched and not counted; {seconds:.0f} s of CPU.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=520)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="plant only the kinds whose name matches this pattern")
    parser.add_argument("--minutes", type=float, default=60, help="stop early, and report so far")
    parser.add_argument("--jobs", type=int)
    given, tally, planted = parser.parse_args(), defaultdict(Counter), 0
    deadline = time.monotonic() + 60 * given.minutes
    gc.disable()
    TRIALS.extend(trials(list(compiling()), random.Random(given.seed), given.only))
    gc.freeze()
    with multiprocessing.get_context("fork").Pool(given.jobs) as pool:
        for (kind, _, fault), (result, said) in zip(
            TRIALS, pool.imap(verdict, range(len(TRIALS))), strict=True
        ):
            tally[kind][result] += 1
            planted += result != "botched"
            if result != "at":
                tell(result, kind, fault, said)
            print(f"{planted} planted", end="\r", file=sys.stderr)
            if planted == given.faults or time.monotonic() > deadline:
                break
    report(tally)


if __name__ == "__main__":
    with_room(main)
