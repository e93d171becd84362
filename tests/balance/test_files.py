"""The page and the CSV that `simulate` writes, and stopping it."""

import csv
import json
import re
import signal
import subprocess
import sys
import time
from collections import Counter
from html import unescape

import pytest
from scratch import command, game_file, write

from scenarist.runtime.compiled.game import game_seed

HOSTILE = """
game "<script>alert(1)</script>"
about "<img src=x>\x1b"
use "squares"
grid Square(column: 1..3, row: 1..2)
side red(sign: "R")
side blue(sign: "B")
field Side.gold: number
procedure play:
  repeat 2: turn()
  let die = roll(d6)
  if die == 1: red.gold = 1 / (die - 1)
  if die == 2: draw "=SUM(A1), <b>"
  if die == 3:
    repeat: red chooses s in Side
  blue wins "@home"
procedure turn:
  red chooses square in Square where square.row == 1
  visit(square)
procedure visit(square: Square): red.gold += 3
rule nosy "</td><i>": before turn: nothing
track gold "<u>Gold" after turn
track visits "<u>Visits" after visit(square): square
"""


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    flags = [
        "--games",
        600,
        "--seed",
        3,
        "--jobs",
        3,
        "--max-decisions",
        9,
        "--html",
        "r.html",
        "--csv",
        "r.csv",
    ]
    done = command("simulate", write(folder, HOSTILE), *flags, "--json", folder=folder)
    assert done.returncode == 1, done.stderr
    assert sorted(path.name for path in folder.iterdir()) == ["r.csv", "r.html", "scratch.scn"]
    return folder, json.loads(done.stdout)


def test_the_csv_has_each_game_in_order_and_no_formula(written):
    folder, found = written
    rows = list(csv.DictReader((folder / "r.csv").read_text("utf-8-sig").splitlines()))
    assert [int(row["game"]) for row in rows] == list(range(1, 601))
    assert Counter(row["outcome"] for row in rows) == {
        "win": found["wins"]["blue"],
        "draw": found["draws"],
        "unfinished": found["unfinished"],
        "fault": found["faults"],
    }
    assert sum(int(row["decisions"]) for row in rows) == found["decisions"]
    assert {row["ending"] for row in rows} == {"'=SUM(A1), <b>", "'@home", "range", ""}
    assert {row["last gold red"] for row in rows} == {"6", ""}
    assert (
        next(int(row["seed"]) for row in rows if row["outcome"] == "fault") == found["diagnostics"][0]["seed"]
    )


def test_the_csv_survives_a_spreadsheet_whatever_separates_its_cells(tmp_path):
    labels = ["a;=1+1", "b; @c;-2", "1-0", "Zoë; won", "\uff1d1"]
    endings = "".join(f'  if roll(d6) == 1: draw "{label}"\n' for label in labels)
    path = game_file(tmp_path, f'procedure play:\n{endings}  draw "plain"')
    command("simulate", path, "--games", 200, "--seed", 1, "--csv", tmp_path / "r.csv")
    text = (tmp_path / "r.csv").read_bytes().decode()
    assert text.startswith("\ufeffgame,") and text.count("\r\n") == 201
    rows = list(csv.DictReader(text.splitlines()))
    assert {row["ending"] for row in rows} == {
        "a;'=1+1",
        "b;' @c;'-2",
        "'1-0",
        "Zoë; won",
        "'\uff1d1",
        "plain",
    }
    assert not any(row["seed"].isdigit() for row in rows)
    again = json.loads(command("run", path, "--seed", rows[0]["seed"], "--json").stdout)
    assert again["seed"] == game_seed(1, 0)


def test_the_page_stands_alone_and_keeps_text_as_text(written):
    folder, found = written
    page = (folder / "r.html").read_text()
    assert not re.search(r"<(script|img|link|u)\b|</td><i>|, <b>|url\(|href=|\x1b", page)
    assert (
        "&lt;script&gt;" in page
        and "&lt;u&gt;Gold" in page
        and found["verdict"]["sentence"] in unescape(page)
    )
    # Only the three squares of the first row are ever visited.
    assert page.count('fill="#c1121f"') == 3


def test_a_compiled_game_gets_the_same_report(written, tmp_path):
    folder, found = written
    command("compile", folder / "scratch.scn", "-o", tmp_path / "game.json")
    flags = ["--games", 600, "--seed", 3, "--max-decisions", 9, "--json"]
    again = json.loads(command("simulate", tmp_path / "game.json", *flags).stdout)
    assert all(again[key] == found[key] for key in ("verdict", "figures", "counts", "examples"))


def test_a_file_that_cannot_be_written_costs_no_games_and_no_other_file(tmp_path):
    (tmp_path / "old.html").write_text("kept")
    flags = ["--games", 10**12, "--html", "old.html", "--csv", "absent/r.csv", "--force"]
    done = command("simulate", "classics/pig", *flags, folder=tmp_path)
    assert done.returncode == 1 and "cannot be written" in done.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["kept"]


@pytest.mark.parametrize("bot", ["random", "mcts:1000000"])
def test_ctrl_c_reports_the_games_so_far(tmp_path, bot):
    call = [
        sys.executable,
        "-m",
        "scenarist",
        "simulate",
        "classics/connect-four",
        "--bot",
        bot,
        "--seed",
        "1",
    ]
    call += ["--games", str(10**12), "--json", "--csv", "r.csv"]

    def heeding():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(call, cwd=tmp_path, stdout=subprocess.PIPE, preexec_fn=heeding) as process:
        try:
            while process.poll() is None and not any(
                bot != "random" or f.stat().st_size for f in tmp_path.iterdir()
            ):
                time.sleep(0.05)
            time.sleep(0.5)
            process.send_signal(signal.SIGINT)
            found = json.loads(process.communicate(timeout=60)[0])
        finally:
            process.kill()
    assert process.returncode == 130 and found["interrupted"]
    assert len((tmp_path / "r.csv").read_text().splitlines()) == found["games"] + 1
    assert sum(found["wins"].values()) + found["draws"] == found["games"] >= (bot == "random")


def test_ctrl_c_while_the_command_is_still_loading():
    script = """
import sys
class Interrupting:
    def find_spec(self, name, *_):
        if name == "click":
            raise KeyboardInterrupt
sys.meta_path.insert(0, Interrupting())
from scenarist.__main__ import main
main()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (130, "")
