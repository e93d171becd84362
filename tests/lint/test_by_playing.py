"""`lint --play`, on small games whose faults are known."""

import json
from pathlib import Path

import pytest
from scratch import command, game_file, write

from scenarist import pipeline
from scenarist.front.link.setup import Setup
from scenarist.linter.code import whole
from scenarist.linter.registry import all_codes
from scenarist.support.diagnostics import ScenarioError
from scenarist.tools.playtest.findings import playtest
from scenarist.tools.tester.suite import run_tests

# The random bot would have to go on 40 times running, where it passes half the time.
TOWER = """
var height: 0..39
window building
action build during building: height += 1
action paint during building: nothing
procedure play:
  offer building to red until pass
  draw "done"
"""


def played(path, **more):
    return playtest(path, Setup(), **{"games": 200, "saves": path.parent / "saves", **more})


def replay(found):
    """The code of the fault that the saved game ends in, and its answers."""
    file = Path(found.saved)
    with pytest.raises(ScenarioError) as problem:
        (saved := pipeline.saved_game(file)).replay(saved.match("wasm", (None,)))
    answers = [decision["answer"] for decision in json.loads(file.read_text())["decisions"]]
    return problem.value.diagnostics[0].code, answers


@pytest.mark.parametrize(
    "code", [code for code in all_codes().values() if code.found_by == "lint --play"], ids=lambda c: c.name
)
def test_play_tells_the_bad_example_from_the_repaired(code, tmp_path):
    bad, repaired = (played(write(tmp_path, whole(text)), games=40) for text in (code.wrong, code.repaired))
    assert (code.name, code.severity) in [(one.code, one.severity) for one in bad]
    assert not [one for one in repaired if one.code == code.name or one.severity == "error"]


def test_a_fault_that_random_play_misses_is_found_and_shrunk(tmp_path):
    (found,) = [one for one in played(game_file(tmp_path, TOWER)) if one.severity == "error"]
    assert (found.code, found.place.line) == ("range", 5)
    assert replay(found) == ("range", [["build"]] * 40)


def test_later_games_go_on_from_where_something_new_happened(tmp_path):
    # One game in 5 ** 7 gets to the end by chance.
    rules = "".join(
        f'rule door_{n} "Opens":\n  after open(door) when door == {n}: nothing\n' for n in range(1, 8)
    )
    body = """
        procedure open(door: number): nothing
        procedure play:
          for door in 1..7:
            repeat 3: red chooses step in 1..2
            red chooses key in 1..5
            if key != 3: blue wins "locked out"
            open(door)
          red wins "treasure"
    """
    assert played(game_file(tmp_path, rules + body.replace("\n        ", "\n")), games=2000) == []


def test_a_stuck_game_and_a_fault_in_the_log_are_replayed(tmp_path):
    body = """
        var leader: Side or none
        procedure play:
          red chooses way in 1..3
          if way == 1: red chooses side in Side where side == leader
          if way == 2: log "{leader.player}"
          draw "over"
    """
    found = [one for one in played(game_file(tmp_path, body)) if one.severity == "error"]
    assert [replay(one) for one in found] == [("no-option", [[1]]), ("none", [[2]])]


def test_a_broken_invariant_is_replayed_and_costs_other_games_nothing(tmp_path):
    path = game_file(tmp_path, TOWER.replace("0..39", "0..99, clamped") + 'invariant "Low": height < 3')
    (found,) = [one for one in played(path) if one.severity == "error"]
    assert (found.message, found.place.line) == ('The invariant "Low" does not hold.', 10)
    assert replay(found) == ("broken-invariant", [["build"]] * 3)
    assert "broken-invariant" not in pipeline.load(path).strings


def test_a_test_fails_on_an_invariant_unless_its_own_position_broke_it(tmp_path):
    tests = """invariant "Low": height < 3
test "an answer breaks it":
  given height = 2
  play()
  red choose build
  expect height == 3
test "it was broken already":
  given height = 5
  play()
  red choose build
  expect height == 6
"""
    first, second = run_tests(game_file(tmp_path, TOWER + tests)).tests
    assert (first.failure.code, second.ok) == ("broken-invariant", True)


def test_only_the_targets_own_declarations_are_missed(tmp_path):
    game_file(
        tmp_path, TOWER.replace("+= 1", "= 1") + 'rule tall "Tall":\n  after build when height > 5: nothing'
    )
    own = """
        scenario "Own" extends "scratch"
        rule huge "Huge":
          after paint when height > 9: nothing
        # lint: allow never-seen because it is meant to be rare
        rule vast "Vast":
          after paint when height > 20: nothing
    """
    found = [one for one in played(write(tmp_path, own, "own.scn")) if one.code == "never-seen"]
    assert [one.message for one in found] == ["The rule 'huge' never came into play in 200 games."]


def test_the_command_repeats_itself_and_replaces_no_file(tmp_path):
    call = ("lint", game_file(tmp_path, TOWER), "--play", "--games", 50, "--saves", tmp_path, "--json")
    first = command(*call)
    (file,) = [Path(one["saved"]) for one in json.loads(first.stdout)["diagnostics"] if "saved" in one]
    assert (first.returncode, command(*call).stdout) == (1, first.stdout)
    shown = command("replay", file)
    assert shown.returncode == 1 and "error[range]" in shown.stderr
    file.write_text("my notes")
    assert "-2.json" in command(*call).stdout
    assert file.read_text() == "my notes"
