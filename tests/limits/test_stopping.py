"""Stopping a command, and running one where resources are short."""

import json
import os
import select
import signal
import subprocess
import sys

import pytest
from scratch import IDLE, START, errors, write

from scenarist.support import limits

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals and limits")

# Each worker says that it has begun, and never ends.
STUCK_LINT = """
import os, signal, time
from scenarist import __main__, pipeline
signal.signal(signal.SIGINT, signal.default_int_handler)
pipeline.lint = lambda *_: (os.write(1, b"x"), time.sleep(100))
__main__.main()
"""


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)])
def test_stopping_a_parallel_lint_stops_its_workers(tmp_path, stop, status):
    for number in range(6):
        write(tmp_path, START + IDLE, f"game{number}.scn")
    call = [sys.executable, "-c", STUCK_LINT, "lint", tmp_path, "--jobs", "2"]
    with subprocess.Popen(call, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.read(2) == b"xx"
        process.send_signal(stop)
        assert process.wait(30) == status
        # The pipe ends only when no worker holds it.
        assert select.select([process.stdout], [], [], 30)[0] and os.read(process.stdout.fileno(), 9) == b""
        assert process.stderr.read() == b""


def test_games_are_the_same_with_few_addresses():
    def simulated(limit):
        line = f'ulimit -v {limit}; "$0" -m scenarist simulate classics/pig --seed 1 --jobs 4 --json'
        done = subprocess.run(["sh", "-c", line, sys.executable], capture_output=True, check=True)
        return json.loads(done.stdout)["wins"]

    assert simulated(4_000_000) == simulated("$(ulimit -v)")


def test_a_procedure_that_is_far_too_long_is_refused_unparsed(tmp_path):
    (found,) = errors(tmp_path, "procedure play:\n" + "  not even syntax\n" * (limits.LARGEST_ROUTINE + 1))
    assert (found.code, found.place.line) == ("limit", limits.LARGEST_ROUTINE + 4)
