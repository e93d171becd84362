"""The `export` command: where it gets Pyodide, what it refuses, and the notes that come back.

Pyodide is a few bytes here, npm is a script, and the download is a server of the test's own.
"""

import base64
import gzip
import hashlib
import io
import json
import re
import sys
import tarfile
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from scratch import command, write

from scenarist import pipeline
from scenarist.cli.export import export
from scenarist.support.diagnostics import ScenarioError, UsageError
from scenarist.web.export import host, pyodide
from scenarist.web.export.host import Host

PIG = "classics/pig"


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture
def release(tmp_path, monkeypatch):
    """The folder of a release that has the pinned hashes. There is no npm, and nowhere to download from."""
    folder = tmp_path / "package"
    folder.mkdir()
    for name in pyodide.HASHES:
        with zipfile.ZipFile(folder / name, "w") as file:
            file.writestr("this.py", name)
    hashes = {name: hashlib.sha256((folder / name).read_bytes()).hexdigest() for name in pyodide.HASHES}
    monkeypatch.setattr(pyodide, "HASHES", hashes)
    monkeypatch.setattr(pyodide, "DOWNLOADS", ())
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    return folder


@pytest.fixture
def kept(tmp_path, monkeypatch):
    monkeypatch.setenv("SCENARIST_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / f"pyodide-{pyodide.VERSION}"


@pytest.fixture
def download(release, monkeypatch):
    """The first address has no such files, and the second has the release."""
    with HTTPServer(("127.0.0.1", 0), partial(Quiet, directory=release.parent)) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(pyodide, "DOWNLOADS", (f"{address}/moved/", f"{address}/package/"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield
        server.shutdown()


def npm_that_runs(folder, code):
    write(folder / "bin", f"#!{sys.executable}\nimport shutil, sys\n{code}\n", "npm").chmod(0o755)


def npm_that_packs(release):
    with tarfile.open(packed := release.parent / "packed.tgz", "w:gz") as file:
        file.add(release, "package")
    wanted = ["pack", f"pyodide@{pyodide.VERSION}", "--ignore-scripts"]
    copy = f"shutil.copy({str(packed)!r}, 'pyodide-{pyodide.VERSION}.tgz')"
    npm_that_runs(release.parent, f"assert sys.argv[1:4] == {wanted}\n{copy}")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("source", ["through npm", "from http://127.0.0.1"])
def test_pyodide_is_fetched_once_and_again_if_the_cache_is_damaged(release, kept, download, source):
    if "npm" in source:
        npm_that_packs(release)
    told = []
    for _ in range(2):
        assert pyodide.files(None, told.append) == contents(release) == contents(kept)
    assert [source in line for line in told] == [True]
    (kept / "pyodide.mjs").write_text("alert()")
    assert pyodide.files(None, told.append) == contents(release) == contents(kept)
    assert len(told) == 2


def test_a_cache_that_cannot_be_written_only_costs_time(release, kept, download):
    kept.parent.write_text("not a folder")
    assert pyodide.files(None, print) == contents(release)


@pytest.mark.parametrize(
    ("npm", "reason"),
    [
        ("sys.exit('npm error code ENOTFOUND')", "npm failed (code ENOTFOUND)"),
        ("pass", "npm gave no whole package"),
        (f"open('pyodide-{pyodide.VERSION}.tgz', 'w').write('half')", "npm gave no whole package"),
        (npm_that_packs, "pyodide.asm.wasm is damaged, or is not that of release"),
        (None, "the download failed"),
    ],
)
def test_other_files_are_not_taken_and_the_error_says_what_to_do(release, kept, download, npm, reason):
    (release / "pyodide.asm.wasm").write_text("something else")
    if callable(npm):
        npm(release)
    elif npm:
        npm_that_runs(release.parent, npm)
    with pytest.raises(ScenarioError) as failure:
        pyodide.files(None, print)
    [found] = failure.value.diagnostics
    assert reason in found.message
    assert f"npm pack pyodide@{pyodide.VERSION}" in found.hint and "--runtime" in found.hint
    assert not kept.exists()


def test_a_runtime_folder_is_checked_and_nothing_is_fetched_or_kept(release, kept, download):
    assert pyodide.files(release, pytest.fail) == contents(release)
    (release / "pyodide.mjs").write_text("another release")
    for folder, reason in [
        (release, "pyodide.mjs is damaged"),
        (release.parent, "it has no pyodide.mjs"),
        (release / "absent", "it is not a folder"),
    ]:
        with pytest.raises(UsageError, match=f"{reason}.*npm pack"):
            pyodide.files(folder, pytest.fail)
    assert not kept.exists()


def test_an_export_replaces_only_an_export_and_is_the_same_each_time(release, tmp_path, capsys):
    file = write(tmp_path, "<!doctype html><title>My own page</title>", "game.html")
    run = partial(export, PIG, pipeline.AS_WRITTEN, file, release)
    with pytest.raises(UsageError, match="is not an exported game"):
        run()
    assert "My own page" in file.read_text()
    run(force=True, as_json=True)
    assert json.loads(capsys.readouterr().out) == {"file": str(file)}
    first = file.read_bytes()
    run()
    assert file.read_bytes() == first
    assert "is an exported game" in command("sheet", PIG, "-o", file).stderr


def test_the_file_carries_the_licences_and_no_folder_of_this_machine(release, tmp_path):
    source = write(tmp_path, f'scenario "Mine" extends "{PIG}"')
    export(str(source), pipeline.AS_WRITTEN, file := tmp_path / "game.html", release)
    found = re.findall(r'data-part="([^"]+)">([^<]+)<', file.read_text(encoding="utf-8"))
    parts = {name: gzip.decompress(base64.b64decode(text)) for name, text in found}
    for words in (
        b"Mozilla Public License Version 2.0",
        b"PYTHON SOFTWARE FOUNDATION",
        b"Emscripten authors",
    ):
        assert words in parts["licences"]
    for folder in (tmp_path, sys.prefix, host.__file__.partition("scenarist")[0]):
        assert [name for name, part in parts.items() if str(folder).encode() + b"/" in part] == []
    names = [name for name, _ in json.loads(io.BytesIO(parts["library"]).readline())]
    assert {"this.py", "scenarist/web/export/host.py", "scenarist/table/scene/icons.json"} <= set(names)


def test_what_cannot_be_played_in_a_page_is_refused_before_any_download(release, tmp_path):
    compiled = write(tmp_path, pipeline.load(PIG).to_json(), "game.json")
    for target, bots, reason in [
        (str(compiled), (), "Name this game's source file"),
        (PIG, ["nobody=random"], "no seat 'nobody'"),
    ]:
        with pytest.raises(UsageError, match=reason):
            export(target, pipeline.AS_WRITTEN, tmp_path / "game.html", bot=bots)
    assert not (tmp_path / "game.html").exists()


def test_compile_points_to_export(tmp_path):
    done = command("compile", PIG, "-o", "x.html", folder=tmp_path)
    assert (done.returncode, list(tmp_path.iterdir())) == (2, [])
    assert f"scenarist export {PIG} -o x.html" in done.stderr


class Page:
    """Calls the host as the page's worker does, but on wasmtime."""

    def __init__(self, target, bots=()):
        self.news, settings = [], json.dumps({"bots": bots, "seed": 3})
        self.game = pipeline.load(target)
        self._host = Host(self.game.to_json(), settings, lambda *told: self.news.append(told), "wasm")

    def call(self, method, *given):
        return json.loads(self._host.call(method, json.dumps(given)))["value"]

    def state(self):
        return self.call("request", self.game.seats[0], "state", {}, None)["reply"]

    def post(self, deed):
        body = json.dumps({"token": self.state()["token"]})
        return self.call("request", self.game.seats[0], deed, {}, body)["reply"]


def test_a_kept_game_goes_on_as_if_the_page_had_stayed_open():
    first, second = Page(PIG, ["mcts:5"]), Page(PIG, ["mcts:5"])
    first.call("start", first.game.seats[:1])
    first.post("auto")
    second.call("resume", first.news[-1][1])
    assert len(first.news[-1][1]) < len(first.game.code) / 10
    assert second.state() == first.state()
    assert [second.post("auto") for _ in range(3)] == [first.post("auto") for _ in range(3)]
    assert second.call("save", "") == first.call("save", "")


def test_a_move_is_kept_and_shown_while_a_slow_bot_answers(monkeypatch):
    page = Page("classics/tic-tac-toe")
    page.call("start", page.game.seats[:1])
    monkeypatch.setattr(host, "_PATIENCE_SECONDS", 0)
    page.post("auto")
    (_, kept), (kind, progress), (_, last) = page.news[-3:]
    assert [len(json.loads(text)["decisions"]) for text in (kept, last)] == [1, 2]
    assert kind == "progress" and json.loads(progress)["state"]["is_thinking"]


def test_replay_shows_the_note_as_text_and_going_on_keeps_it(tmp_path):
    page, save = Page(PIG), tmp_path / "save.json"
    page.call("start", page.game.seats[:1])
    save.write_text(page.call("save", ' Too "slow" \x1b[2J\n[bold]für\ud83d mich\n'))
    note = 'Too "slow" \x1b[2J\n[bold]für? mich'
    assert command("replay", save).stdout.endswith('note:\n  Too "slow" \ufffd[2J\n  [bold]für? mich\n')
    assert command("play", "--resume", save).returncode == 0
    assert json.loads(command("replay", save, "--json").stdout)["note"] == note


def test_the_note_on_a_game_that_stopped_at_an_error_is_shown_too(tmp_path):
    page = Page(write(tmp_path, 'game "G"\nsides red\nvar n: 0..1 = 1\nprocedure play: n += 1\n'))
    page.call("start", ["red"])
    done = command("replay", write(tmp_path, page.call("save", "It broke."), "save.json"))
    assert done.returncode == 1 and "It broke." in done.stdout and "error[" in done.stderr
