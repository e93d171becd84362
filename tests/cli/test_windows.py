"""What Windows does differently, as far as a mock can show it."""

import mimetypes
import ntpath
import sys
from types import SimpleNamespace

import pytest
from scratch import IDLE, compiled
from starlette.testclient import TestClient

from scenarist import pipeline
from scenarist.cli import terminal
from scenarist.support import paths
from scenarist.table.session import Session
from scenarist.web.app import Site
from scenarist.web.table import Table

WINDOWS = SimpleNamespace(platform="win32")


def test_the_page_does_not_depend_on_the_registry(tmp_path, monkeypatch):
    mimetypes.init()
    for ending in (".js", ".css"):
        monkeypatch.setitem(mimetypes.types_map, ending, "text/plain")
    site = Site(Table(Session.start(compiled(tmp_path, IDLE), ["red"])))
    page = TestClient(site.app, base_url="http://localhost")
    assert page.get("/page/main.js").headers["content-type"].startswith("text/javascript")
    assert page.get("/page/style.css").headers["content-type"].startswith("text/css")


def test_the_screen_is_handed_over_without_escapes_or_stray_keys(tmp_path, monkeypatch, capsys):
    screen = terminal.Terminal(Session.start(compiled(tmp_path, IDLE), ["red"]), is_live=True)
    called, keys = [], ["\r", "\r"]
    monkeypatch.setattr(terminal, "sys", WINDOWS)
    monkeypatch.setattr("os.system", called.append)
    monkeypatch.setitem(sys.modules, "msvcrt", SimpleNamespace(kbhit=keys.__len__, getwch=keys.pop))
    screen._clear()
    terminal._discard_typing()
    assert (called, keys, capsys.readouterr().out) == (["cls"], [], "")


def test_printed_commands_are_quoted_for_cmd(monkeypatch):
    monkeypatch.setattr(paths, "sys", WINDOWS)
    words = [r"C:\Games\raid.json", r"C:\My Games\Bob's.json", "R&D.scn", "--option", "size=3"]
    assert paths.command_line(*words) == (
        r"""C:\Games\raid.json "C:\My Games\Bob's.json" "R&D.scn" --option size=3"""
    )


def test_a_file_on_another_drive_has_a_name(monkeypatch):
    monkeypatch.setattr(paths, "os", SimpleNamespace(path=ntpath))
    assert paths.name_from(r"C:\mine", r"D:\games\base.scn") == "D:/games/base.scn"
    assert paths.name_from(r"C:\mine", r"C:\games\base.scn") == "../games/base.scn"


@pytest.mark.parametrize("name", ["GAME.JSON", "game.compiled"])
def test_a_compiled_game_opens_under_any_name(tmp_path, name):
    (tmp_path / name).write_text(compiled(tmp_path, IDLE).to_json())
    assert pipeline.load(tmp_path / name).is_foreign
    assert pipeline.lint(tmp_path / name) == []
