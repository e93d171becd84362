"""A command replaces its own kind of output, and anything else only with --force."""

import io
import os

import pytest
from scratch import START, write

from scenarist.cli.commands import app
from scenarist.support.diagnostics import ScenarioError, UsageError
from scenarist.support.outputs import Kind, Output

GAME = START + 'procedure play:\n  repeat 2: red chooses n in 1..3\n  draw "over"\n'
WRITERS = {
    "game.json": "compile mine.scn -o",
    "document.json": "compile mine.scn --emit document -o",
    "tree.txt": "compile mine.scn --emit weave -o",
    "schema.json": "schema -o",
    "bots.json": "run mine.scn --save",
    "person.json": "play mine.scn --save",
    "sheet.html": "sheet mine.scn -o",
    "report.html": "simulate mine.scn --games 3 --jobs 1 --html",
    "rows.csv": "simulate mine.scn --games 3 --jobs 1 --csv",
}
THEIRS = {"table.csv": "name,cost\narcher,2\n", "notes.html": "<!doctype html><title>Mine</title>"}


def call(line, *more):
    app([*line.split(), *more], standalone_mode=False)


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.stdin", io.StringIO())
    write(tmp_path, GAME, "mine.scn")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_each_command_replaces_only_its_own_kind_even_through_a_link(tmp_path):
    for name, line in WRITERS.items():
        call(line, name)
    for name, text in THEIRS.items():
        write(tmp_path, text, name)
    for name in contents(tmp_path):
        os.symlink(name, f"{name}.link")
    before = contents(tmp_path)
    for own, line in {**WRITERS, "": "serve mine.scn --save"}.items():
        for name in before:
            if name.removesuffix(".link") != own or own == "person.json":
                with pytest.raises(UsageError, match=r"--force|a file of their own|writes no page"):
                    call(line, name)
    assert contents(tmp_path) == before
    write(tmp_path, GAME.replace("Scratch", "Other").replace("2", "3"), "mine.scn")
    for name, line in WRITERS.items():
        call(line, f"{name}.link", *["--force"] * (name == "person.json"))
        call(line, "table.csv", "--force")
        assert (tmp_path / f"{name}.link").is_symlink()
        assert (tmp_path / name).read_bytes() != before[name] or name == "schema.json"
        assert (tmp_path / "table.csv").read_bytes()[:20] == before[name][:20]


def test_the_refusal_comes_before_the_game_is_even_compiled(tmp_path):
    write(tmp_path, "nonsense", "mine.scn")
    write(tmp_path, "mine", "notes.txt")
    for line in WRITERS.values():
        with pytest.raises(UsageError, match="exists already"):
            call(line, "notes.txt")
        with pytest.raises(ScenarioError, match="cannot be written"):
            call(line, "absent/file")
        with pytest.raises(UsageError, match="a name for a source file"):
            call(line, "NEW.YML")


def test_a_source_is_replaced_only_by_force(tmp_path):
    call("convert mine.scn -o out.yaml")
    call("convert mine.scn -o out.yaml")
    converted = (tmp_path / "out.yaml").read_text()
    edited = write(tmp_path, converted + "# My note\n", "out.yaml")
    with pytest.raises(UsageError, match="is a source file"):
        call("convert mine.scn -o out.yaml")
    assert "My note" in edited.read_text()
    call("convert mine.scn -o out.yaml --force")
    assert edited.read_text() == converted
    call("new mine.scn --force")
    assert 'game "Mine"' in (tmp_path / "mine.scn").read_text()


def test_a_file_that_appears_during_the_work_is_kept(tmp_path):
    with pytest.raises(UsageError), Output(tmp_path / "r.csv", Kind.ROWS).writing() as file:
        file.write("rows")
        write(tmp_path, "mine", "r.csv")
    assert contents(tmp_path) == {"mine.scn": GAME.encode(), "r.csv": b"mine"}


@pytest.mark.parametrize(("old", "new"), [(b"\r\n", b",my notes\r\n"), (b"\r\n3,", b"\r\nTotal,")])
def test_a_table_of_games_that_somebody_added_to_is_kept(tmp_path, old, new):
    call(WRITERS["rows.csv"], "rows.csv")
    theirs = (tmp_path / "rows.csv").read_bytes().replace(old, new)
    (tmp_path / "rows.csv").write_bytes(theirs)
    with pytest.raises(UsageError, match="exists already"):
        call(WRITERS["rows.csv"], "rows.csv")
    assert (tmp_path / "rows.csv").read_bytes() == theirs
