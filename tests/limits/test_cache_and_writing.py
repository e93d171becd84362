"""What is kept on disk, and what goes wrong while it is written."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from scratch import game_file

from scenarist import pipeline
from scenarist.support import cache
from scenarist.support.diagnostics import ScenarioError
from scenarist.support.outputs import Kind, Output

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's devices, signals and modes")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SCENARIST_CACHE", str(tmp_path / "cache"))
    cache.write("key", "value")
    assert cache.read("key") == "value"
    return tmp_path / "cache"


@pytest.mark.parametrize("mode", [0o770, 0o707, 0o1777])
def test_a_cache_that_others_can_write_is_not_used(folder, mode):
    folder.chmod(mode)
    assert cache.read("key") is None
    cache.write("other", "value")
    assert len(list(folder.iterdir())) == 1


def test_an_entry_that_is_open_to_others_damaged_or_misplaced_is_not_read(folder):
    (entry,) = folder.iterdir()
    whole = entry.read_bytes()
    cache.write("other", "other value")
    (other,) = set(folder.iterdir()) - {entry}
    for data in (b"", whole[:-1], whole.replace(b"value", b"wrong"), other.read_bytes()):
        entry.write_bytes(data)
        assert cache.read("key") is None
    entry.write_bytes(whole)
    entry.chmod(0o666)
    assert cache.read("key") is None


def test_a_new_version_of_a_library_empties_the_cache(folder, monkeypatch):
    from importlib.metadata import version

    for library in ("lark", "jsonschema", "ruamel.yaml", "wasmtime"):
        assert f"{library[-4:]}-{version(library)}" in " ".join(cache.library_versions())
    monkeypatch.setattr(cache, "library_versions", list)
    monkeypatch.setattr(cache, "_compiler_fingerprint", cache._compiler_fingerprint.__wrapped__)
    assert cache.read("key") is None


def test_an_edit_is_seen_and_a_cache_that_cannot_be_written_changes_nothing(tmp_path, monkeypatch):
    path = game_file(tmp_path, 'procedure play: draw "one"')
    pipeline.load(path)
    before = path.stat()
    path.write_text(path.read_text().replace("one", "two"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    edited = pipeline.load(path)
    assert edited.endings[0].label == "two"
    monkeypatch.setenv("SCENARIST_CACHE", str(path / "not a folder"))
    assert pipeline.load(path).to_json() == edited.to_json()


def child(before, *arguments, **streams):
    """Runs a command in a process that has first run these lines."""
    call = [sys.executable, "-c", f"{before}\nfrom scenarist.cli import main\nmain()", *map(str, arguments)]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.DEVNULL, **streams}
    return subprocess.run(call, text=True, timeout=300, check=False, **streams)


KILLED = "import os\nos.fsync = lambda _: os.kill(os.getpid(), 9)"
DISK_FULL = "import resource\nresource.setrlimit(resource.RLIMIT_FSIZE, (20, 20))"
SLOW = pytest.mark.full
WRITERS = [
    pytest.param("game.scn", ["fmt"], id="fmt"),
    pytest.param("save.json", ["run", "classics/pig", "--save"], id="save", marks=SLOW),
    pytest.param("game.json", ["compile", "classics/pig", "-o"], id="compile", marks=SLOW),
    pytest.param("sheet.html", ["sheet", "classics/pig", "-o"], id="sheet", marks=SLOW),
    pytest.param("r.html", ["simulate", "classics/pig", "--games", "9", "--html"], id="html", marks=SLOW),
    pytest.param("r.csv", ["simulate", "classics/pig", "--games", "9", "--csv"], id="csv", marks=SLOW),
]


@pytest.mark.parametrize(("name", "arguments"), WRITERS)
def test_a_kill_or_a_full_disk_leaves_the_old_file_and_no_litter(tmp_path, name, arguments):
    path = tmp_path / name
    old = 'game  "Untidy"\nsides red,blue\n' if name.endswith(".scn") else '{"format": 1, "players": {}}'
    path.write_text(old)
    arguments = arguments if arguments == ["fmt"] else [arguments[0], "--force", *arguments[1:]]
    assert child(KILLED, *arguments, path).returncode == -signal.SIGKILL
    assert (path.read_text(), len(os.listdir(tmp_path))) == (old, 2)
    done = child(DISK_FULL, *arguments, path, "--json")
    assert (done.returncode, json.loads(done.stdout)["diagnostics"][0]["code"]) == (1, "file")
    assert (path.read_text(), os.listdir(tmp_path)) == (old, [name])


def test_the_draft_of_a_running_writer_is_left_alone(tmp_path):
    with Output(tmp_path / "a.json", Kind.DOCUMENT, force=True).writing() as slow:
        slow.write("slow")
        Output(tmp_path / "a.json", Kind.DOCUMENT).write("quick")
    assert ((tmp_path / "a.json").read_text(), os.listdir(tmp_path)) == ("slow", ["a.json"])


def test_a_full_device_is_reported():
    with pytest.raises(ScenarioError, match="No space left"):
        Output(Path("/dev/full"), Kind.DOCUMENT).write("text")


PRINTERS = [
    ["explain"],
    *(
        pytest.param(line.split(), marks=SLOW)
        for line in (
            *(
                "--help",
                "list",
                "schema",
                "info classics/pig",
                "lint classics/pig",
                "run classics/pig --json",
            ),
            *("play classics/pig", "test classics/pig", "perft classics/pig --depth 1", "serve classics/pig"),
            *("simulate classics/pig --games 9", "run nothing --json"),
        )
    ),
]


@pytest.mark.parametrize("arguments", PRINTERS, ids=" ".join)
def test_output_to_a_full_disk_or_a_closed_pipe_ends_cleanly(arguments, tmp_path, monkeypatch):
    monkeypatch.setenv("SCENARIST_SAVES", str(tmp_path))
    with open("/dev/full", "w") as full:
        done = child("", *arguments, stdout=full)
    assert (done.returncode, done.stderr) == (
        1,
        "error: The output cannot be written: No space left on device.\n",
    )
    reading, writing = os.pipe()
    os.close(reading)
    done = child("", *arguments, stdout=writing)
    os.close(writing)
    assert (done.returncode, done.stderr) == (1, "")


ENDLESS = "var v: 0..1\npiece Man up to 1\nprocedure play:\n  for a in 1..9999:\n    for b in 1..9999:\n"
ENDLESS += "      for c in 1..9999: v = 1"
# With no limit, the game never comes back from the engine.
UNLIMITED = """
import os, threading, time
from scenarist.support import limits
from scenarist.runtime.engines import wasm
limits.MOST_WORK = 2**62
call, inside = wasm.Wasm.call, threading.Event()
def noted(engine, *arguments):
    def watch():
        while not engine.memory[240:248].cast("q")[0]:
            time.sleep(0.01)
        inside.set()
    threading.Thread(target=watch, daemon=True).start()
    return call(engine, *arguments)
wasm.Wasm.call = noted
"""


def test_ctrl_c_works_inside_the_engine(tmp_path):
    press = "threading.Thread(target=lambda: inside.wait() and os.kill(os.getpid(), 2), daemon=True).start()"
    done = child(UNLIMITED + press, "run", game_file(tmp_path, ENDLESS))
    assert (done.returncode, done.stderr) == (130, "")


def test_a_process_can_end_while_a_thread_is_inside_the_engine(tmp_path):
    script = f"""{UNLIMITED}
from scenarist import pipeline
from scenarist.matches.match import Match
game = pipeline.load({str(game_file(tmp_path, ENDLESS))!r})
threading.Thread(target=Match, args=[game], daemon=True).start()
inside.wait()
raise SystemExit(7)"""
    done = child(script)
    assert (done.returncode, done.stderr) == (7, "")
