"""The `study` command, with the real learner, on games whose answers are known."""

import json
import shlex
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from click.exceptions import Exit
from scratch import game_file, write

from scenarist.balance.learning.arena import Arena
from scenarist.balance.learning.plans import Plan, Scale
from scenarist.balance.study import purse
from scenarist.balance.study.ground import NUDGES, Match
from scenarist.balance.study.playing import Playing, Squad
from scenarist.cli.commands import app
from scenarist.support.diagnostics import UsageError

MARKET, RING = (Path(__file__).parent / "games" / name for name in ("market.scn", "ring.scn"))


@pytest.fixture
def call(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def call(*words, status=0):
        try:
            assert (app([*map(str, words)], standalone_mode=False) or 0) == status
        except Exit as leaving:
            assert leaving.exit_code == status
        printed = capsys.readouterr().out
        return json.loads(printed) if "--json" in words else printed

    return call


@pytest.fixture
def study(call):
    def study(target, games, *more, jobs=1, **how):
        flags = ["--games", games] * bool(games) + ["--seed", 1, "--jobs", jobs, "--plans", "plans", "--json"]
        return call("study", target, *flags, *more, **how)

    return study


def covers(found, truth):
    """Half as wide again, since any change to the learner deals these tests new dice."""
    slack = (found["high"] - found["low"]) / 4
    return found["low"] - slack <= truth <= found["high"] + slack


def test_a_bargain_and_a_trap_are_told_from_fair_wares_and_each_finding_replays(study, call):
    report = study(MARKET, 24_000, "--html", "study.html")
    assert covers(report["shares"]["red"], 0.5) and report["status"] == "settled"
    for seat in ("red", "blue"):
        own = {one["option"]: one for one in report["choices"] if one["seat"] == seat}
        assert (own["silk"]["kind"], own["tinsel"]["kind"]) == ("must-have", "never worth it")
        assert {own["salt"]["kind"], own["wool"]["kind"]} <= {"replaceable", "costs little"}
        # Six goods behind, where the difference of twelve dice has a standard deviation of 5.92.
        assert own["silk"]["effect"] == pytest.approx(0.344, abs=0.06) and own["silk"]["taken"] == 2
    assert any(line.startswith("buy: ") for plan in report["plans"] for line in plan["lines"])
    findings = report["why"]["findings"]
    assert [one["kind"] for one in findings] == [
        "wins",
        "wins",
        "draws",
        "foretells",
        "settled by",
        "overtaken",
    ]
    games = [call(*shlex.split(one["command"])[1:], "--json") for one in findings[:3]]
    assert [game["winners"] for game in games] == [["red"], ["blue"], []]
    (goods,) = report["why"]["tracks"]
    assert goods["by_winner"]["red"]["means"]["red"][-1] > 51 > goods["by_winner"]["red"]["means"]["blue"][-1]
    page = Path("study.html").read_text(encoding="utf-8")
    assert "must-have" in page and "Goods, in wins for Blue" in page and str(findings[-1]["seed"]) in page


def test_a_ring_of_three_plans_gives_a_mix(study):
    report = study(RING, 30_000)
    assert covers(report["shares"]["red"], 0.5) and report["verdict"]["kind"] != "uneven"
    assert "a mix" in report["verdict"]["sentence"]
    for seat in ("red", "blue"):
        weights = [plan["weight"] for plan in report["plans"] if plan["seat"] == seat and plan["weight"]]
        assert len(weights) >= 3 and max(weights) < 0.45


def test_a_seed_repeats_a_study_on_any_number_of_cores_and_within_its_budget(study):
    report = study(MARKET, 4000)
    assert report == study(MARKET, 4000, jobs=3) and 2000 < report["games"] <= 4000


def test_a_seed_repeats_a_study_on_the_default_budget_too(study, monkeypatch):
    monkeypatch.setattr(purse, "WORK", 5 * 10**9)
    report = study(MARKET, None)
    assert report == study(MARKET, None, jobs=3) and 2000 < report["games"] < 5000


def test_a_small_budget_says_that_it_cannot_tell(call):
    told = call("study", MARKET, "--games", 200, "--jobs", 1, "--plans", "plans")
    assert "cannot tell" in told and "0% to 100%" in told and "must-have" not in told


def test_a_nudge_lasts_until_the_option_is_taken_and_a_ban_holds():
    with Arena(MARKET) as arena:
        ground = Playing(arena)
        ground.options(["red"])
        nudged = ground.favouring(ground.without(ground.usual, ("buy", "silk")), ("buy", "tinsel"), 10**6)
        _, taken = ground.play(
            [Match({"red": nudged, "blue": ground.usual}, 1, 0, 300)], False, lambda _: None
        )
    # Once at first, and then one time in three on each of five days.
    assert taken["red", "buy", "tinsel"] / 300 == pytest.approx(1 + 5 / 3, abs=0.2)
    assert (taken["red", "buy", "silk"], taken["red", "buy", ""], taken["blue", "buy", ""]) == (0, 1800, 1800)


def test_a_nudge_overcomes_the_plans_own_avoid_and_another_options_take():
    weights = (
        (Scale("avoid", "buy(ware)"), "when ware == tinsel", 5000),
        (Scale("take", "buy(ware)"), "when ware == salt", 9000),
    )
    with Arena(MARKET) as arena:
        ground, times = Playing(arena), []
        ground.options(["red"])
        for points in (NUDGES[0], NUDGES[-1]):
            nudged = ground.favouring(Squad({"": Plan(False, weights)}), ("buy", "tinsel"), points)
            match = Match({"red": nudged, "blue": ground.usual}, 1, 0, 50)
            times.append(ground.play([match], False, lambda _: None)[1]["red", "buy", "tinsel"])
    assert times == [0, 50]


def test_with_no_terminal_each_stage_gets_a_line(capsys, tmp_path):
    words = ["study", MARKET, "--games", 200, "--seed", 1, "--jobs", 1, "--plans", tmp_path, "--json"]
    with suppress(Exit):
        app([*map(str, words)], standalone_mode=False)
    printed = capsys.readouterr()
    lines = printed.err.splitlines()
    assert lines[:4] == ["Compiling", "Looking at the game", "Studying", "Playing the usual bots (0%)"]
    assert sum(line.startswith("Measuring skill (") for line in lines) == 1
    assert json.loads(printed.out)["budget"] == 200


def test_a_plan_of_ones_own_enters_the_table(study, tmp_path):
    ideas = """
        strategy shrewd "Buy what is worth most":
          choose buy(ware): prefer highest ware.worth
        strategy "Buy what is worth least":
          choose buy(ware): prefer lowest ware.worth
    """
    target = write(tmp_path, MARKET.read_text() + "\n".join(line[8:] for line in ideas.splitlines()))
    report = study(target, 1500, "--bot", "red=strategy:shrewd")
    assert report["start"]["bot"] == "written"
    assert {
        "plans": {"red": "strategy:shrewd", "blue": "written"},
        "shares": {"red": 1, "blue": 0},
    }.items() <= next(cell for cell in report["table"] if cell["plans"]["red"] == "strategy:shrewd").items()


MILLS = """
table Job: grind, forge, idle
field Side.coins: 0..99
field Side.tool: yes/no
var omen: 0..6, hidden
window yard
action rest(place: 1..3) during yard: nothing
procedure play:
  omen = roll(d6)
  offer yard to red
  repeat 8:
    red chooses job in Job
    if job == grind: red.coins += roll(d4) + (2 if red.tool else 0)
    if job == forge: red.tool = yes
  if red.coins >= 25: red wins "rich"
  blue wins "poor"
strategy "Always grind":
  choose job: prefer job == grind
"""


def test_a_step_that_pays_only_once_is_found_and_each_option_gets_its_true_worth(study, tmp_path):
    """Seven d4 reach 11 in 99.3% of games, and eight reach 25 in 7.8%."""
    report = study(game_file(tmp_path, MILLS), 40_000)
    assert covers(report["start"]["shares"]["red"], 0.078) and covers(report["shares"]["red"], 0.993)
    own = {one["option"] or one["choice"]: one for one in report["choices"] if one["seat"] == "red"}
    assert covers(own["grind"], 0.993) and covers(own["forge"], 0.915)
    assert (own["rest"]["kind"], own["idle"]["kind"]) == ("forced", "never worth it")


SOLO = """
    game "Alone"
    sides hero
    table Door(odds: 1..6):
      | name | odds |
      | oak  | 1    |
      | iron | 2    |
    procedure play:
      hero chooses door in Door
      if roll(d6) <= door.odds: hero wins "out"
      nobody wins "trapped"
"""
ALLIES = """
    game "Two Against One"
    sides red, blue, green
    table Pace(push: 0..1):
      | name | push |
      | slow | 0    |
      | fast | 1    |
    var force: -1..2
    procedure play:
      for side in Side:
        side chooses pace in Pace
        force += -pace.push if side == green else pace.push
      if roll(d6) <= 3 + force: [red, blue] win "through"
      green wins "held"
"""


def test_a_lone_player_gets_the_best_that_can_be_had(study, tmp_path):
    report = study(write(tmp_path, SOLO), 12_000, "--html", "study.html")
    assert covers(report["shares"]["hero"], 1 / 3) and "the game is hard" in report["verdict"]["sentence"]
    assert [(one["option"], one["effect"] > 0.05) for one in report["choices"]] == [
        ("iron", True),
        ("oak", False),
    ]


def test_allies_learn_as_one_team(study, tmp_path):
    report = study(write(tmp_path, ALLIES), 12_000, "--html", "study.html")
    assert report["teams"] == [["red", "blue"], ["green"]]
    assert report["shares"]["red"] == report["shares"]["blue"] and covers(report["shares"]["red"], 2 / 3)


def test_a_game_that_faults_gets_no_verdict(study, tmp_path):
    body = (
        'var pot: 0..3\nprocedure play:\n  repeat 3:\n    red chooses n in 2..3\n    pot += n\n  draw "over"'
    )
    report = study(game_file(tmp_path, body), 2000, status=1)
    assert report["verdict"]["kind"] == "none" and report["diagnostics"][0]["seed"] is not None


def test_wrong_calls_are_refused_before_the_work(call, tmp_path):
    write(tmp_path, "mine", "kept/red-plan-1.scn")
    for flags, said in (
        (["--bot", "mcts"], "seats its own bots"),
        (["--plans", "kept"], "exists already"),
        (["--plans", "kept/red-plan-1.scn"], "cannot be a folder"),
    ):
        with pytest.raises(UsageError, match=said):
            call("study", "no-such-game.scn", *flags)


@pytest.mark.full
def test_pigs_first_player_wins_about_53_percent(study):
    report = study("classics/pig", 150_000)
    assert covers(report["shares"]["red"], 0.5306) and report["shares"]["red"]["low"] > 0.5
    assert report["shares"]["red"]["share"] == pytest.approx(0.5306, abs=0.02)


@pytest.mark.full
def test_tic_tac_toe_is_a_draw(study):
    report = study("classics/tic-tac-toe", 20_000)
    assert (
        "is a draw" in report["verdict"]["sentence"]
        and report["results"]["draws"] == report["results"]["games"]
    )


@pytest.mark.full
def test_hex_on_four_by_four_is_a_win_for_the_first_player(study):
    report = study("classics/hex", 20_000, "--option", "size=4")
    assert report["verdict"]["kind"] == "uneven" and report["shares"]["black"]["share"] > 0.95


@pytest.mark.full
def test_kuhn_poker_is_played_for_chips(study):
    report = study("classics/kuhn-poker", 100_000)
    assert report["plays_for"] == "scores" and covers(report["scores"]["dealer"], 1 / 18)


@pytest.mark.full
def test_ctrl_c_gives_the_best_so_far(tmp_path):
    code = f"""
import os, signal, sys
from scenarist.__main__ import main
from scenarist.balance.study.contest import Contest
advance = Contest._advance
def pressed(contest, games):
    advance(contest, games)
    if contest.games > 9000:
        os.kill(os.getpid(), {int(signal.SIGINT)})
Contest._advance = pressed
sys.argv[1:] = ["study", {str(MARKET)!r}, "--games", "50000", "--seed", "1", "--plans", "plans", "--json"]
main()
"""
    ran = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    report = json.loads(ran.stdout)
    assert ran.returncode == 130 and report["interrupted"] and report["games"] < 12_000
    assert covers(report["shares"]["red"], 0.5) and list((tmp_path / "plans").glob("*.scn"))
