"""Times what a person waits for: a prompt, a choice with its synced saves, `why`, and a resume.

    python tests/benchmarks/sessions.py [TARGET] [--choices 150]

One person plays at random against random bots. Figures are in milliseconds.
"""

import argparse
import random
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from scenarist import pipeline
from scenarist.bots.seats import bots_for
from scenarist.table.savefile import SaveFile
from scenarist.table.saves import Saved
from scenarist.table.session import Session

TIMES = defaultdict(list)


@contextmanager
def timed(name):
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    TIMES[name].append((1000 * (time.perf_counter() - wall), 1000 * (time.process_time() - cpu)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", nargs="?", default="wizard-kings/booty-raid")
    parser.add_argument("--choices", type=int, default=150)
    given = parser.parse_args()
    game, dice = pipeline.load(given.target), random.Random(1)
    with tempfile.TemporaryDirectory() as folder:
        path, seat = Path(folder, "game.json"), game.seats[0]
        session = Session.start(game, [seat], bots_for(game, ["random"]), 1, file=SaveFile.new(path))
        while session.waiting_for and len(TIMES["choice"]) < given.choices:
            parts = []
            with timed("view and prompts"):
                session.sight(seat), session.view(seat)
                while options := session.prompt(seat, parts).options:
                    parts.append(dice.choice(options).answer)
            with timed("why"):
                session.why(seat, f"not {parts[0]}")
            with timed("choice"):
                session.choose(seat, parts)
            with timed("save alone"):
                session.save()
        with timed("resume"):
            Session.resume(Saved.read(path, path.read_bytes(), {}))
        print(f"{game.title}: {len(TIMES['choice'])} choices, a file of {path.stat().st_size:,} bytes")
    for name, times in TIMES.items():
        wall, cpu = (median(column) for column in zip(*times, strict=True))
        print(f"{name:18} median {wall:7.1f} wall, {cpu:7.1f} CPU")


if __name__ == "__main__":
    main()
