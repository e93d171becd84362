"""Scores: what an ending gives each side, and all that uses it."""

import csv
import json
from statistics import mean, stdev

import pytest
from scratch import command, compiled, errors, game_file, write

import scenarist
from scenarist import pipeline
from scenarist.balance.scores import mean_scores, student
from scenarist.balance.simulation import simulate
from scenarist.bots.mcts import Searcher
from scenarist.bots.seats import Bot, bots_for
from scenarist.matches.match import Match
from scenarist.pettingzoo import env

DICE = """
    var thrown: 0..6
    procedure play:
      thrown = roll(d6)
      if thrown == 1:
        repeat: red chooses again in 1..2
      if thrown == 2: thrown = 1 / (thrown - 2)
      if thrown == 3: draw "three"
      red wins "high"
    victory:
      each side scores 100000000 * thrown if side in winners else -thrown
    """


def means(game, games, *bots, **how):
    summary = simulate(game, games, 1, bots=bots_for(game, bots), **how)
    return {side: score["mean"] for side, score in mean_scores(game, summary).items()}


def test_a_report_has_the_mean_and_interval_of_the_finished_games_rows(tmp_path):
    words = (
        "--games",
        300,
        "--seed",
        1,
        "--jobs",
        1,
        "--max-decisions",
        5,
        "--csv",
        "g.csv",
        "--html",
        "r.html",
    )
    report = json.loads(
        command("simulate", game_file(tmp_path, DICE), *words, "--json", folder=tmp_path).stdout
    )
    rows = list(csv.DictReader((tmp_path / "g.csv").open(encoding="utf-8-sig")))
    assert {row["outcome"] for row in rows if not row["score red"]} == {"unfinished", "fault"}
    assert {row["score blue"] for row in rows} == {"", "-3", "-4", "-5", "-6"}
    for side, score in report["scores"].items():
        got = [int(row[f"score {side}"]) for row in rows if row["outcome"] in ("win", "draw")]
        margin = student(len(got) - 1) * stdev(got) / len(got) ** 0.5
        assert score == pytest.approx(
            {"mean": mean(got), "low": mean(got) - margin, "high": mean(got) + margin}
        )
    assert "{low:,.2f} to {high:,.2f}".format(**report["scores"]["blue"]) in (tmp_path / "r.html").read_text(
        "utf-8"
    )


def test_students_t_is_that_of_the_tables():
    assert [round(student(n), 3) for n in (1, 2, 5, 30, 1000)] == [12.706, 4.303, 2.571, 2.042, 1.962]


def test_one_game_has_no_interval():
    shown = command("simulate", "classics/kuhn-poker", "--games", 1, "--seed", 1).stdout
    assert [len(line.split()) for line in shown.partition("Scores\n")[2].splitlines()[1:3]] == [2, 2]


def test_a_compiled_game_tells_its_scores(tmp_path):
    body = 'procedure play: red wins "at once"\nvictory:\n  each side scores 1200 if side == red else -1'
    command("compile", game_file(tmp_path, body), "-o", "game.json", folder=tmp_path)
    told = json.loads(command("run", "game.json", "--json", folder=tmp_path).stdout)
    assert told["scores"] == {"red": 1200, "blue": -1}
    assert told["log"] == ["A win for Red: at once. Scores: Red 1,200, Blue -1."]


def test_scores_wait_for_what_sides_do_at_once(tmp_path):
    body = """
        var pot: 0..9
        procedure play:
          simultaneously for side in Side:
            pot += position(side)
            side wins "paid"
        victory:
          each side scores pot + count(winners)
        """
    assert scenarist.load(game_file(tmp_path, body)).start(1).result.scores == {"red": 5, "blue": 5}


def test_a_scenario_gives_other_scores_and_a_game_may_give_none(tmp_path):
    path = write(tmp_path, 'scenario "S" extends "classics/kuhn-poker"\nvictory flat:\n  each s scores 7\n')
    assert scenarist.simulate(path, 5).scores == {"opener": 7, "dealer": 7}
    assert scenarist.load(game_file(tmp_path, "")).start(1).result.scores == {}


def test_a_score_that_faults_leaves_no_result(tmp_path):
    game = compiled(
        tmp_path, 'var n: 0..1\nprocedure play:\n  n = 0\n  draw "x"\nvictory:\n  each s scores 1 / n'
    )
    summary = simulate(game, 3)
    assert (summary.faults, summary.draws, mean_scores(game, summary)) == (3, 0, {})


def test_a_seats_reward_is_the_sum_of_its_sides_scores(tmp_path):
    body = """
        side green played by red
        procedure play:
          red chooses n in 1..1
          draw "over"
        victory:
          each side scores position(side)
        """
    table = env(game_file(tmp_path, body))
    table.reset(seed=1)
    table.step(next(iter(table.infos["red"]["options"])))
    assert table.rewards == {"red": 4, "blue": 2}


def test_the_sheet_says_what_is_scored(tmp_path):
    command("sheet", "classics/kuhn-poker", "-o", "sheet.html", folder=tmp_path)
    assert "Each side scores" in (tmp_path / "sheet.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (
            "victory:\n  each s scores 1\n  each s scores 2",
            "This victory already says what each side scores.",
        ),
        ("victory:\n  each red scores 1", "'red' would only be a name for any side."),
        ("victory:\n  each s scores roll(d6)", "A score cannot roll"),
        ("victory:\n  each s scores s", "number"),
    ],
)
def test_a_wrong_score_is_refused(tmp_path, body, message):
    (found,) = errors(tmp_path, body)
    assert message in found.message


@pytest.mark.parametrize(
    "line", ["red scores 3", "each s in Side scores 3", 'after play: draw "x" scoring 3']
)
def test_a_score_in_other_words_is_shown_the_way(tmp_path, line):
    (found,) = errors(tmp_path, f"victory:\n  {line}")
    assert "each side scores" in found.hint


def test_a_test_fails_on_the_wrong_score_or_before_the_end(tmp_path):
    body = """
        victory:
          each side scores 3
        test "wrong":
          play()
          expect blue scores 4
        test "early": expect blue scores 3
        """
    told = json.loads(command("test", game_file(tmp_path, body), "--json").stdout)
    wrong, early = (one["message"] for one in told["diagnostics"])
    assert wrong == "The score of Blue is 3." and early.startswith("The game has not ended.")


@pytest.mark.parametrize("unit", [1, 100_000, -7])
def test_the_search_finds_the_best_score_at_any_scale(tmp_path, unit):
    body = f"""
        var taken: 0..40
        procedure play:
          red chooses n in 1..40
          taken = n
          if n == 20: red wins "modest"
          blue wins "greedy"
        victory:
          each side scores taken * {unit}
        """
    game = compiled(tmp_path, body)
    for bot in ("mcts:40", "mcts:500"):
        assert means(game, 5, bot)["red"] == max(unit, 40 * unit)


def test_the_search_takes_a_rare_large_prize_over_a_sure_small_one(tmp_path):
    body = """
        var prize: 0..30
        procedure play:
          prize = 1
          if not red agrees to "gamble": red wins "safe"
          prize = 30 if roll(d6) <= 2 else 0
          blue wins "gambled"
        victory:
          each side scores prize if side == red else 0
        """
    game = compiled(tmp_path, body)
    assert simulate(game, 20, 1, bots=bots_for(game, ["mcts"])).endings == {"gambled": 20}


def test_between_equal_scores_the_search_plays_to_win(tmp_path):
    body = """
        procedure play:
          red chooses n in 1..5
          if n == 3: red wins "right"
          blue wins "wrong"
        victory:
          each side scores 0
        """
    game = compiled(tmp_path, body)
    assert simulate(game, 10, 1, bots=bots_for(game, ["mcts:50"])).wins["red"] == 10


@pytest.mark.parametrize(
    ("held", "turned_up", "answers"),
    [("jack_of_hearts", "queen_of_hearts", {"fold"}), ("jack_of_hearts", "jack_of_spades", {"call"})],
)
def test_the_search_folds_a_hopeless_hand_at_leduc_and_never_a_pair(held, turned_up, answers):
    game = pipeline.load("classics/leduc-poker")
    cards = list(next(table for table in game.tables if table.name == "Card").rows)
    outcomes = [cards.index(held), 4]
    left = [card for card in cards if card not in (held, "king_of_spades")]
    chosen, searcher = set(), Searcher(game, "wasm")
    for seed in range(10):
        match = Match(game, seed, listeners=(), started=False)
        match.restart(outcomes)
        match.choose("check")
        match.choose("check", outcomes=[left.index(turned_up)])
        match.choose("raise")
        match.choose("raise")
        chosen.add(match.options()[searcher.reply(match.machine, Bot("mcts"))])
    assert chosen == answers
