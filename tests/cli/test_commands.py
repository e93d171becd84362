"""The contract of the command line: names, exit statuses and JSON keys."""

import json
import shutil
import tomllib
from pathlib import Path

import pytest
from scratch import command, game_file, write

from scenarist.front import sources


def answer(*arguments, status=0, folder=None):
    done = command(*arguments, "--json", folder=folder)
    assert done.returncode == status, done.stdout + done.stderr
    return json.loads(done.stdout)


def test_version():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text(encoding="utf-8"))
    done = command("--version")
    assert (done.returncode, done.stdout) == (0, f"scenarist {project['project']['version']}\n")


def test_list():
    games = {game["name"]: game for game in answer("list")}
    assert (games["wizard-kings"]["kind"], games["wizard-kings/booty-raid"]["kind"]) == ("game", "scenario")
    assert games["classics/pig"]["title"] == "Pig"
    assert all(Path(game["path"]).is_file() for game in games.values())


def test_info():
    assert answer("info", "classics/hex")["options"]["size"]["default"] == 11
    about = answer("info", "wizard-kings/booty-raid")
    assert (about["title"], about["seats"], about["variants"]) == ("Booty Raid", ["orcs", "amazons"], [])
    for rule in about["rules"]:
        assert rule["name"] in Path(rule["file"]).read_text(encoding="utf-8").split("\n")[rule["line"] - 1]


def test_lint_takes_a_folder_and_counts_from_one(tmp_path):
    path = game_file(tmp_path / "inner", "const a = nowhere")
    (found,) = answer("lint", tmp_path, "classics/pig", status=1)["diagnostics"]
    assert (found["file"], found["line"], found["column"], found["severity"]) == (str(path), 3, 11, "error")
    assert answer("run", path, status=1) == {"diagnostics": [found]}


def test_a_compiled_game_runs_without_its_source(tmp_path):
    source = Path(shutil.copy(sources.locate("classics/pig"), tmp_path))
    told = answer("run", source, "--seed", 3)
    answer("compile", source, "-o", tmp_path / "pig.json")
    source.unlink()
    assert answer("run", tmp_path / "pig.json", "--seed", 3) == told
    assert told["winners"] and told["ending"] and told["decisions"] > 10


def test_a_copy_of_a_scenario_works_from_any_folder(tmp_path):
    shutil.copy(sources.locate("wizard-kings/booty-raid"), tmp_path / "mine.scn")
    bundled = answer("run", "wizard-kings/booty-raid", "--seed", 2)
    assert answer("run", "mine.scn", "--seed", 2, folder=tmp_path) == bundled


def test_a_game_that_is_stopped_is_unfinished_not_drawn():
    told = answer("run", "classics/pig", "--max-decisions", 4)
    assert (told["ending"], told["winners"], told["decisions"]) == (None, [], 4)
    totals = answer("simulate", "classics/pig", "--games", 10, "--max-decisions", 4)
    assert (totals["unfinished"], totals["draws"], totals["endings"], totals["decisions"]) == (10, 0, {}, 40)


def test_simulate_counts_a_shared_win_for_each_winner(tmp_path):
    totals = answer("simulate", game_file(tmp_path, 'procedure play: everyone wins "all"'), "--games", 7)
    assert (totals["games"], totals["wins"], totals["endings"]) == (7, {"red": 7, "blue": 7}, {"all": 7})
    assert (totals["engine"], totals["bots"]) == ("wasm", {"red": "random", "blue": "random"})


def test_simulate_counts_an_automatons_wins_apart(tmp_path):
    path = game_file(tmp_path, 'side robot played by nobody\nprocedure play: robot wins "beep"')
    totals = answer("simulate", path, "--games", 4)
    assert (totals["wins"], totals["automaton_wins"], totals["draws"]) == (
        {"red": 0, "blue": 0},
        {"robot": 4},
        0,
    )


def test_lint_of_a_folder_passes_over_parts_but_not_strays(tmp_path):
    game_file(tmp_path, 'include "scratch/part"')
    write(tmp_path, 'about "A part."\n', "scratch/part.scn")
    assert answer("lint", "scratch", ".", folder=tmp_path) == {"diagnostics": []}
    write(tmp_path, "const b = 1\n", "stray.scn")
    assert [one["code"] for one in answer("lint", tmp_path, status=1)["diagnostics"]] == ["header"]


def test_a_fault_or_a_failed_test_exits_with_1(tmp_path):
    path = game_file(tmp_path, 'var n: 0..1\nprocedure play: n += 2\ntest "t" covers "x.1": expect n == 1')
    assert answer("simulate", path, "--games", 3, status=1)["faults"] == 3
    assert answer("run", path, "--seed", 5, status=1)["diagnostics"][0]["seed"] == 5
    assert answer("test", path, status=1)["tests"] == [{"name": "t", "ok": False, "covers": ["x.1"]}]


def test_trace_tells_which_rule_changed_what(tmp_path):
    path = game_file(tmp_path, 'field Side.gold: 0..9\nrule gift "Red gets 3":\n  before play: red.gold = 3')
    assert answer("run", path, "--trace")["log"][:2] == [
        "[rule gift: before play]",
        "[  gold of Red is now 3]",
    ]
    assert len(answer("run", path)["log"]) == 1


def test_a_saved_game_replays_and_a_changed_one_is_refused(tmp_path):
    save = tmp_path / "game.json"
    told = answer("run", "castle-quest", "--seed", 8, "--view", "red", "--save", save)
    assert answer("replay", save, "--view", "red", "--engine", "python") == told
    record = json.loads(save.read_text(encoding="utf-8"))
    del record["decisions"][3]
    save.write_text(json.dumps(record), encoding="utf-8")
    assert answer("replay", save, status=1)["diagnostics"][0]["code"] == "damaged"


@pytest.mark.parametrize(
    "arguments",
    [
        ("run", "classics/pgi"),
        ("run", "classics/pig", "--view", "nobody"),
        ("run", "classics/pig", "--bot", "oracle"),
        ("run", "classics/hex", "--option", "size"),
        ("simulate", "classics/pig", "--games", "0"),
        ("perft", "classics/pig"),
        ("test", "classics/pig", "--only", "no such test"),
        ("fly",),
    ],
)
def test_a_wrong_call_exits_with_2(arguments):
    done = command(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert "Traceback" not in done.stderr
    assert answer(*arguments, status=2)["diagnostics"][0]["code"] == "usage"


def test_an_authors_text_stays_text(tmp_path):
    path = write(tmp_path, 'game "[bold]A\x1b[31m :smile:"\nsides red\nprocedure play: draw "[/x]"\n')
    shown = command("run", path).stdout
    assert "[bold]A\ufffd[31m :smile:" in shown
    assert "A draw: [/x]." in shown


def test_an_option_may_go_in_steps(tmp_path):
    path = game_file(tmp_path, "option purse: 50..70 by 10 = 60")
    assert answer("info", path)["options"]["purse"]["values"] == [50, 60, 70]
    assert command("run", path, "--option", "purse=55").returncode == 2
