"""The long run of the fuzzers: python tests/fuzz/sweep.py FOLDER [--cases 100000]

The folder keeps the count, so the same command goes on where it was stopped. It also gets the smallest
file that failed at each line of the product, with its traceback.
"""

import argparse
import gc
import json
import os
import shutil
import sys
import tempfile
import time
import traceback
from collections import Counter
from pathlib import Path

from fuzzing import KINDS, Hang, attempt, case


def keep(folder, kind, data, problem):
    frames = traceback.extract_tb(problem.__traceback__)
    last = next(
        (frame for frame in reversed(frames) if "scenarist" in Path(frame.filename).parts), frames[-1]
    )
    name = f"{type(problem).__name__}-{Path(last.filename).stem}-{last.lineno}-{KINDS[kind].file}"
    path = folder / name
    if not path.exists() or len(data) < path.stat().st_size:
        path.write_bytes(data)
        (folder / f"{name}.txt").write_text(
            "".join(traceback.format_exception(problem, limit=-6)), errors="replace"
        )


def sweep(folder, cases, scratch):
    progress = folder / "progress.json"
    counts = {kind: Counter() for kind in KINDS}
    seconds = Counter()
    if progress.exists():
        before = json.loads(progress.read_text())
        counts |= {kind: Counter(stages) for kind, stages in before["counts"].items()}
        seconds.update(before["CPU seconds"])
    while sum(stages.total() for stages in counts.values()) < cases:
        for kind, stages in counts.items():
            started = time.process_time()
            for number in range(stages.total(), stages.total() + KINDS[kind].share):
                data = case(kind, number)
                try:
                    stages[attempt(kind, data, scratch)] += 1
                except (Exception, Hang) as problem:
                    stages["FAILED"] += 1
                    keep(folder, kind, data, problem)
            seconds[kind] += time.process_time() - started
        progress.write_text(json.dumps({"counts": counts, "CPU seconds": seconds}))
        # Else the parser and the samples are searched for garbage again and again.
        gc.collect()
        gc.freeze()
        shutil.rmtree(scratch / "cache", ignore_errors=True)
    for kind, stages in counts.items():
        print(f"{kind}: {stages.total():,} in {seconds[kind]:.0f} s of CPU: {dict(stages)}")
    return any(stages["FAILED"] for stages in counts.values())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cases", type=int, default=100_000)
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SCENARIST_CACHE"] = f"{scratch}/cache"
        sys.exit(sweep(arguments.folder, arguments.cases, Path(scratch)))
