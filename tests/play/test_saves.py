"""A saved game goes on exactly where it stopped, or is refused and left alone."""

import json
import os
import random
import subprocess
import sys

import pytest
from scratch import command, compiled, game_file
from table import play_on, played

from scenarist import pipeline
from scenarist.support.diagnostics import ScenarioError
from scenarist.table import saves
from scenarist.table.savefile import SaveFile
from scenarist.table.saves import Saved
from scenarist.table.session import Session

DICE = """
var total: number
procedure play:
  repeat:
    for side in Side:
      side chooses n in 1..50
      total += n + roll(dice: 1, sides: 1000)
      log "Now {total}."
"""


def resumed(text, engine="wasm", **settings):
    return Session.resume(Saved.read("game.json", text.encode(), {}), engine, **settings)


@pytest.mark.parametrize("engine", ["wasm", "python"])
def test_reloading_changes_no_roll_and_no_move_of_a_bot(tmp_path, engine):
    game = compiled(tmp_path, DICE)
    straight, reloaded = (Session.start(game, ["red"], seed=5) for _ in range(2))
    for step in ("choose", "choose", "undo", "choose", "auto", "choose"):
        reloaded = resumed(reloaded.saved(), engine)
        for session in (straight, reloaded):
            getattr(session, step)("red", *[[7]] * (step == "choose"))
        assert reloaded.saved() == straight.saved()
    rolls = [roll for decision in json.loads(straight.saved())["decisions"] for roll in decision["rolls"]]
    assert len(set(rolls)) == len(rolls) == 8


@pytest.mark.parametrize(
    "target", ["castle-quest", pytest.param("wizard-kings/booty-raid", marks=pytest.mark.full)]
)
def test_a_game_with_pieces_and_secrets_goes_on_alike(target):
    game = pipeline.load(target)
    straight = played(game, 25, people=game.seats[:1])
    straight.undo(game.seats[0])
    reloaded = resumed(straight.saved())
    for session in (straight, reloaded):
        play_on(session, 15, random.Random(2))
    assert reloaded.saved() == straight.saved()
    assert reloaded.token(game.seats[0]) == straight.token(game.seats[0])


def test_the_hash_of_a_position_does_not_depend_on_the_layout(tmp_path):
    plain = "var a: 0..9\nvar b: list of 1..9 up to 3\n"
    wide = "var b: list of 1..9 up to 30\nvar a: number\n"
    play = 'procedure play:\n  red chooses n in 1..9\n  a = n\n  b = [{}]\n  b -= [9]\n  draw "over"'
    hashes = []
    for fields, left, pick in ((plain, "1", 2), (wide, "1, 9", 2), (plain, "1", 3)):
        session = Session.start(compiled(tmp_path, fields + play.format(left)), ["red"])
        session.choose("red", [pick])
        hashes.append(json.loads(session.saved())["state"])
    assert hashes[0] == hashes[1] != hashes[2]


def test_kill_loses_nothing_and_the_sources_are_not_needed(tmp_path):
    source, save = game_file(tmp_path, DICE), tmp_path / "game.json"
    call = [sys.executable, "-m", "scenarist", "play", source, "--save", save, "--seed", "1"]
    with subprocess.Popen(call, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as player:
        player.stdin.write("4\n5\n6\n")
        player.stdin.flush()
        told = []
        for line in player.stdout:
            told += [line.strip()] * line.startswith("Now")
            if len(told) == 6:
                break
        player.kill()
    source.unlink()
    log = json.loads(command("replay", save, "--json", "--engine", "python").stdout)["log"]
    assert [line for line in log if line.startswith("Now")] == told
    assert [d["answer"] for d in json.loads(save.read_text())["decisions"][::2]] == [[4], [5], [6]]


def test_a_write_that_fails_leaves_the_old_game_and_is_reported(tmp_path, monkeypatch):
    path = tmp_path / "saves" / "game.json"
    path.parent.mkdir()
    monkeypatch.setenv("SCENARIST_SAVES", str(path.parent))
    monkeypatch.chdir(path.parent)
    session = Session.start(compiled(tmp_path, DICE), ["red"], file=SaveFile.new(path))
    before = path.read_bytes()

    def full_disk(_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", full_disk)
        session.choose("red", [1])
    assert "No space" in session.unsaved.message
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])
    session.choose("red", [1])
    assert (session.unsaved, path.read_text()) == (None, session.saved())


def test_two_sessions_do_not_write_over_each_other_and_both_are_saved(tmp_path, monkeypatch):
    monkeypatch.setenv("SCENARIST_SAVES", str(tmp_path / "saves"))
    path, news = tmp_path / "game.json", []
    one = Session.start(compiled(tmp_path, DICE), ["red"], file=SaveFile.new(path))
    one.tell_host = news.append
    other = resumed(path.read_text(), file=SaveFile(path))
    other.choose("red", [2])
    one.choose("red", [1])
    (spare,) = (tmp_path / "saves").iterdir()
    assert (path.read_text(), spare.read_text()) == (other.saved(), one.saved())
    assert len(news) == 1 and "Something else" in news[0] and str(spare) in news[0]


def test_a_file_that_a_backup_has_touched_or_put_back_is_still_ours(tmp_path):
    path = tmp_path / "game.json"
    session = Session.start(compiled(tmp_path, DICE), ["red"], file=SaveFile.new(path))
    (tmp_path / "copy").write_bytes(path.read_bytes())
    os.utime(tmp_path / "copy", (1, 1))
    (tmp_path / "copy").replace(path)
    session.choose("red", [1])
    assert (session.file.path, path.read_text()) == (path, session.saved())


def test_a_game_whose_folder_has_gone_is_saved_even_if_the_users_folder_fails(tmp_path, monkeypatch):
    monkeypatch.setenv("SCENARIST_SAVES", str(tmp_path / "scratch.scn" / "saves"))
    monkeypatch.chdir(tmp_path)
    (stick := tmp_path / "stick").mkdir()
    session = Session.start(compiled(tmp_path, DICE), ["red"], file=SaveFile.new(stick / "game.json"))
    stick.rename(tmp_path / "pulled-out")
    session.choose("red", [1])
    assert (tmp_path / "scratch-1.json").read_text() == session.saved()


HUGE = {
    "cells": """
        grid Cell(column: 1..60, row: 1..33)
        field Cell.toll[Cell]: number = 1000
        procedure play:
          red chooses n in 1..3
          log "{Cell(1, 1).toll[Cell(n, 1)]}"
          draw "over"
    """,
    "rolls": """
        var deck: list of 1..500 up to 500, hidden
        procedure play:
          deck = 1..500
          repeat 270:
            red chooses n in 1..2
            repeat 40: shuffle deck
          draw "over"
    """,
}


@pytest.mark.full
@pytest.mark.parametrize("body", HUGE.values(), ids=HUGE)
def test_a_huge_save_opens(tmp_path, body):
    save = tmp_path / "game.json"
    told = command("run", game_file(tmp_path, body), "--save", save, "--json")
    assert save.stat().st_size > 20_000_000
    assert command("replay", save, "--json").stdout == told.stdout


@pytest.mark.parametrize("limit", ["LARGEST_COMPILED_FILE", "MOST_STORED_VALUES"])
def test_what_would_not_be_opened_is_not_written(tmp_path, monkeypatch, limit):
    text = Session.start(compiled(tmp_path, DICE), ["red"]).saved()
    monkeypatch.setattr(f"scenarist.support.outputs.{limit}", 100)
    for deed in (resumed, SaveFile.new(tmp_path / "game.json").write):
        with pytest.raises(ScenarioError, match="too large"):
            deed(text)
    assert not (tmp_path / "game.json").exists()


def test_code_that_the_verifier_would_refuse_is_not_written(tmp_path, monkeypatch):
    session = Session.start(compiled(tmp_path, DICE), ["red"])
    monkeypatch.setattr("scenarist.support.limits.LARGEST_CODE", 10)
    with pytest.raises(ScenarioError, match="too large to be kept in a file"):
        session.saved()


@pytest.mark.parametrize(
    ("change", "code"),
    [
        (lambda record: record.update(format=3), "newer"),
        (lambda record: record["game"].update(format=3), "newer"),
        (lambda record: record.pop("streams"), "damaged"),
        (lambda record: record["streams"].pop(), "damaged"),
        (lambda record: record["players"].update(green="person"), "damaged"),
        (lambda record: record["players"].update(blue="mcts:0"), "damaged"),
        (lambda record: record["decisions"].pop(), "damaged"),
        (lambda record: record["decisions"][0].update(answer=[51]), "damaged"),
        (lambda record: record["decisions"][0].update(answer=[9]), "damaged"),
        (lambda record: record["decisions"][0].update(seat="blue"), "damaged"),
        (lambda record: record["decisions"][0].update(rolls=[]), "damaged"),
        (lambda record: record["decisions"][0].update(rolls=[1000]), "damaged"),
        (lambda record: record["decisions"][0]["rolls"].append(1), "damaged"),
    ],
)
def test_a_changed_file_is_refused(tmp_path, change, code):
    session = Session.start(compiled(tmp_path, DICE), ["red"])
    session.choose("red", [3])
    record = json.loads(session.saved())
    change(record)
    with pytest.raises(ScenarioError) as refusal:
        resumed(json.dumps(record))
    assert refusal.value.diagnostics[0].code == code


def test_a_shuffle_of_thousands_is_kept(tmp_path):
    body = (
        "var n: number\nprocedure play:\n  repeat:\n    red chooses k in 1..2\n    repeat 6000: n += roll(d6)"
    )
    session = Session.start(compiled(tmp_path, body), ["red"])
    session.choose("red", [1])
    again = resumed(session.saved())
    assert (again.sight("red"), again.view("red")) == (session.sight("red"), session.view("red"))


def test_a_game_that_faulted_resumes_at_its_fault(tmp_path):
    body = 'var n: 0..1\nprocedure play:\n  red chooses k in 1..2\n  n += k\n  draw "over"'
    session = Session.start(compiled(tmp_path, body), ["red"])
    session.choose("red", [2])
    assert resumed(session.saved()).fault.message == session.fault.message
    assert saves.PERSON in json.loads(session.saved())["players"].values()
