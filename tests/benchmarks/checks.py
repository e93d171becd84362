"""The CPU time of the declared checks, for each bundled Wizard Kings target and on each engine.

Usage: python tests/benchmarks/checks.py [SLUG...]
"""

import gc
import os
import statistics
import sys
import tempfile
import time

from scenarist.front import sources
from scenarist.front.link.linker import link
from scenarist.front.link.setup import Setup
from scenarist.front.typecheck.checker import check
from scenarist.front.typecheck.early import early
from scenarist.linter.game_checks import run_checks
from scenarist.runtime.engines import ENGINES
from scenarist.support.diagnostics import Report


def main(slugs):
    folder = sources.locate("wizard-kings").parent
    paths = [folder / f"{slug}.scn" for slug in slugs] or sorted(folder.glob("*.scn"))
    seconds = {engine: [] for engine in os.environ.get("ENGINES", " ".join(ENGINES)).split()}
    gc.disable()
    for path in (path for path in paths if ".test" not in path.name):
        files, report = sources.Files(), Report()
        linked = link(files.parsed(path), None, files, Setup(), report, early)
        program = check(linked, None, report)
        with tempfile.TemporaryDirectory() as empty:
            kept, os.environ["SCENARIST_CACHE"] = os.environ.get("SCENARIST_CACHE", ""), empty
            for engine, times in seconds.items():
                start = time.process_time()
                run_checks(program, linked.header.span, engine)
                times.append(time.process_time() - start)
            os.environ["SCENARIST_CACHE"] = kept
        print(f"{path.stem:30}", *(f"{engine} {times[-1]:.2f} s" for engine, times in seconds.items()))
        gc.collect()
    for engine, times in seconds.items():
        print(f"{engine}: median {statistics.median(times):.2f} s, all {sum(times):.1f} s")


if __name__ == "__main__":
    main(sys.argv[1:])
