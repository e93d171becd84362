"""A real Dask scheduler and workers, as separate processes on loopback."""

import json
import socket
import subprocess
import sys
import time
from dataclasses import replace

import pytest
from scratch import command

from scenarist import pipeline
from scenarist.balance import cluster
from scenarist.balance.simulation import simulate
from scenarist.support.diagnostics import UsageError

LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def start(tmp_path):
    pytest.importorskip("distributed")
    processes = []

    def started(*arguments):
        call = [sys.executable, "-m", "dask", *arguments, *LOCAL]
        processes.append(subprocess.Popen(call, cwd=tmp_path, stderr=subprocess.DEVNULL))
        return processes[-1]

    yield started
    for process in processes:
        process.kill()
        process.wait()


def address_of(scheduler, file):
    while scheduler.poll() is None:
        try:
            return json.loads(file.read_text())["address"]
        except (OSError, ValueError):
            time.sleep(0.1)
    pytest.fail("The scheduler did not start.")


@pytest.mark.full
def test_a_cluster_learns_the_same_bot(start, tmp_path):
    scheduler = start("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
    address = address_of(scheduler, tmp_path / "scheduler.json")
    start("worker", address, "--nthreads", "2", "--no-nanny", "--local-directory", ".")
    for name, workers in (("here.scn", ["--jobs", 1]), ("there.scn", ["--scheduler", address])):
        flags = ["--games", 1500, "--seed", 3, *workers]
        assert command("learn", "classics/pig", "-o", name, *flags, folder=tmp_path).returncode == 0
    assert "take hold:" in (tmp_path / "here.scn").read_text()
    assert (tmp_path / "here.scn").read_text() == (tmp_path / "there.scn").read_text()


@pytest.mark.full
def test_a_cluster_gives_the_same_totals_and_outlives_a_worker(start, tmp_path, monkeypatch):
    scheduler = start("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
    address = address_of(scheduler, tmp_path / "scheduler.json")
    workers = [
        start("worker", address, "--nthreads", "1", "--no-nanny", "--local-directory", ".") for _ in "ab"
    ]
    game, games = pipeline.load("classics/pig"), 60_000

    def killing(process, after):
        played = []

        def count(more):
            played.append(more)
            if sum(played) > after:
                process.kill()

        return count

    with cluster.connected(address) as spread:
        spread.client.wait_for_workers(2, timeout=120)
        there = simulate(game, games, 7, jobs=spread, on_progress=killing(workers[0], 200))
        assert workers[0].wait(10) and workers[1].poll() is None
        assert replace(there, seconds=0) == replace(simulate(game, games, 7), seconds=0)

        monkeypatch.setattr(cluster, "PATIENCE_SECONDS", 2)
        cut = simulate(game, 10**12, 7, jobs=spread, on_progress=killing(workers[1], 200))
        assert cut.interrupted and "no workers" in cut.trouble
        assert cut.wins == simulate(game, cut.games, 7).wins

        scheduler.kill()
        scheduler.wait()
        assert "stopped answering" in simulate(game, 10, 7, jobs=spread).trouble


@pytest.mark.full
def test_a_scheduler_that_stops_is_told_without_a_traceback(start, tmp_path):
    scheduler = start("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
    address = address_of(scheduler, tmp_path / "scheduler.json")
    start("worker", address, "--nthreads", "1", "--no-nanny", "--local-directory", ".")
    (rows := tmp_path / "rows").mkdir()
    call = [sys.executable, "-m", "scenarist", "simulate", "classics/pig", "--games", str(10**12)]
    call += ["--scheduler", address, "--csv", rows / "games.csv"]
    with subprocess.Popen(call, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            while process.poll() is None and not any(file.stat().st_size for file in rows.iterdir()):
                time.sleep(0.1)
            scheduler.terminate()
            complaint = process.communicate(timeout=120)[1]
        finally:
            process.kill()
    assert process.returncode == 1 and "stopped answering" in complaint
    assert len(complaint.strip().splitlines()) == 1, complaint


def test_an_address_that_does_not_answer(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(UsageError, match="No Dask scheduler answers"), cluster.connected(address):
            pass


def test_dask_is_missing(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(UsageError, match=r"scenarist\[cluster\]"), cluster.connected("unused"):
        pass
