"""`compare`, on games whose true changes are known."""

import json
from dataclasses import replace

import pytest
from scratch import command, write

from scenarist import pipeline
from scenarist.balance.batches import Job
from scenarist.balance.changes import changes
from scenarist.balance.comparison import comparison
from scenarist.balance.pairs import Pairs
from scenarist.balance.report import report
from scenarist.balance.simulation import simulate
from scenarist.bots.seats import bots_for
from scenarist.front.link.setup import Setup

FAIR = """
    game "Fair"
    sides red, blue
    option odds: 0..100 = 50
    option delay: 0..9 = 0
    option trouble: [calm, stall, fault] = calm
    variant wasted_roll "A die is rolled first, and changes nothing"
    variant idle "Nothing comes of this"
    table Stall: a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t
    field Side.coins: 0..99
    track coins after visit
    track stalls "Visits" after visit(stall): stall
    procedure visit(stall: Stall):
      red.coins += roll(d4)
    procedure play:
      if wasted_roll and roll(d6) > 6: draw "never"
      let die = roll(dice: 1, sides: 100)
      for step in 1..roll(d4) + delay:
        red chooses stall in Stall
        visit(stall)
      if trouble == stall and die > 90:
        repeat: red chooses stall in Stall
      if trouble == fault and die > 90: blue.coins -= die
      if die <= odds: red wins "luck"
      blue wins "no luck"
    rule tip "Blue gets a coin on each visit":
      after visit: blue.coins += 1
    strategy "Any stall":
      choose stall
    """


@pytest.fixture(scope="module")
def fair(tmp_path_factory):
    return write(tmp_path_factory.mktemp("fair"), FAIR, "fair.scn")


def job(path, *variants, **options):
    game = pipeline.load(path, Setup(tuple((name, str(value)) for name, value in options.items()), variants))
    return Job(game, 1, "wasm", bots_for(game), 50)


def compared(before, after, games, seed=1, jobs=1):
    pairs = Pairs(replace(before, seed=seed), replace(after, seed=seed))
    pairs.play(games, jobs)
    return comparison(pairs, changes(pairs))


def test_pairing_shows_five_points_in_few_games(fair):
    found = compared(job(fair), job(fair, odds=55), 400)
    red, blue = found["changes"].values()
    assert red["clear"] and 0.02 < red["low"] < 0.05 < red["high"] < 0.09
    assert (blue["low"], blue["high"]) == pytest.approx((-red["high"], -red["low"]))
    assert found["endings"]["luck"]["difference"] == red["difference"]
    assert found["alike"] == round(400 * (1 - red["difference"]))
    assert found["verdict"]["kind"] == "wins changed" and "helps Red" in found["verdict"]["sentence"]
    assert not found["length"]["clear"] and found["length"]["difference"] == 0


def test_each_side_has_the_figures_that_simulate_gives(fair):
    runs = {"before": job(fair), "after": job(fair, delay=2, trouble="stall")}
    found = compared(*runs.values(), 333)
    for when, run in runs.items():
        alone = report(run, simulate(run.game, 333, 1, max_decisions=50))
        assert found["changes"]["blue"][when] == alone["shares"]["blue"]["share"]
        assert found["results"]["unfinished"][when] == alone["unfinished"] / 333
        assert found["length"][when] == alone["length"]["mean"]
        visits = alone["counts"][0]["rows"]["c"]["times"]
        assert found["counts"]["stalls"]["c"][when] == visits / alone["games_counted"]
        assert found["figures"]["last coins"]["blue"][when] == alone["length"]["mean"]
    assert "0 games were unfinished before" in found["verdict"]["cautions"][0]
    assert {**compared(*runs.values(), 333, jobs=3), "seconds": 0} == {**found, "seconds": 0}


def test_a_change_in_play_is_told_from_one_in_wins(fair):
    found = compared(job(fair), job(fair, delay=2), 300)
    assert found["verdict"]["kind"] == "play changed" and "their length" in found["verdict"]["sentence"]
    assert found["length"]["difference"] == pytest.approx(2) and found["length"]["clear"]
    coins = found["figures"]["last coins"]["red"]
    assert coins["clear"] and coins["difference"] == pytest.approx(2 * 2.5, abs=0.3)


def test_it_says_what_could_still_hide(fair):
    verdict = compared(job(fair), job(fair, "idle"), 100)["verdict"]
    assert verdict["kind"] == "no change seen" and verdict["at_most"] == pytest.approx(0.037, abs=1e-4)
    assert (
        "may never have come into play" in verdict["sentence"] and "up to 3.7 points" in verdict["sentence"]
    )


def test_intervals_cover_the_truth_and_luck_is_seldom_called_a_change(fair, full):
    """The wasted roll puts the dice out of step, so all 30 figures differ by luck."""
    trials, plain = 600 if full else 30, job(fair)
    wasted, covered, alarms, hints = job(fair, "wasted_roll"), [], 0, 0
    for seed in range(trials):
        found = compared(plain, wasted, 64, seed)
        figures = [found["changes"]["red"], found["length"], found["figures"]["mean coins"]["red"]]
        figures += found["counts"]["stalls"].values()
        covered.append([one["low"] <= 0 <= one["high"] for one in figures])
        alarms += found["verdict"]["kind"] != "no change seen"
        hints += not all(covered[-1])
    slack = 3 * (0.05 * 0.95 / trials) ** 0.5
    assert [sum(trial[at] for trial in covered) / trials for at in range(3)] == pytest.approx(
        [0.95] * 3, abs=slack
    )
    assert alarms / trials <= 0.05 + slack / 2 and hints / trials > 0.2


def test_scores_and_seats_that_only_one_game_has(tmp_path):
    text = """
        game "Chips"
        option players: 2..3 = 2
        sides red, blue, green up to players
        var chips: 0..9
        procedure play:
          chips = roll(d6) + players
          red wins "chips"
        victory:
          each side scores chips if side == red else 0
        """
    path = write(tmp_path, text)
    found = compared(job(path), job(path, players=3), 100)
    assert list(found["changes"]) == list(found["scores"]) == ["red", "blue"]
    assert found["scores"]["red"]["difference"] == pytest.approx(1) and found["scores"]["red"]["clear"]
    assert "a seat for green" in found["verdict"]["cautions"][0]


def test_ctrl_c_leaves_the_first_pairs(fair):
    def stop(_):
        if pairs.games > 150:
            raise KeyboardInterrupt

    pairs = Pairs(job(fair), job(fair, odds=55))
    pairs.play(10**9, 1, stop)
    found, whole = comparison(pairs, changes(pairs)), compared(job(fair), job(fair, odds=55), pairs.games)
    assert found["interrupted"] and {**found, "seconds": 0, "interrupted": False} == {**whole, "seconds": 0}


def test_the_command_names_a_seed_that_shows_the_change(fair):
    done = command(
        "compare", "fair.scn", "--after-option", "odds=60", "--after-without", "tip", folder=fair.parent
    )
    assert done.returncode == 0 and "the change helps Red" in done.stdout and "Coins of Blue" in done.stdout
    runs = [line.split()[1:] for line in done.stdout.splitlines()[-2:]]
    played = [json.loads(command(*words, "--json", folder=fair.parent).stdout) for words in runs]
    assert [game["winners"] for game in played] == [["blue"], ["red"]]


def test_the_command_takes_two_files_and_tells_of_faults(fair):
    changed = write(fair.parent, 'scenario "Unfair" extends "fair"\nset trouble = fault\n', "unfair.scn")
    bots = "--bot", "red=random", "--bot", "blue=random", "--after-bot", "red=strategy"
    done = command("compare", fair, changed, "--games", 200, "--seed", 1, *bots, "--json")
    found = json.loads(done.stdout)
    assert done.returncode == 1 and found["games"] == 200 and len(found["diagnostics"]) == 1
    assert found["results"]["fault"]["after"] == found["after"]["faults"] / 200 > 0
    assert found["after"]["bots"] == {"red": "strategy", "blue": "random"} != found["before"]["bots"]


def test_one_game_needs_a_change(fair):
    done = command("compare", fair, "--variant", "idle")
    assert done.returncode == 2 and "--after-variant" in done.stderr


BETS = """
    game "Bets"
    sides red, blue
    option luck: 0..9 = 0
    procedure play:
      red chooses stake in 1..5
      if roll(d20) <= 2 * stake + luck: red wins "luck"
      blue wins "no luck"
    strategy bold "The most":
      choose stake: prefer highest stake
    strategy timid "The least":
      choose stake: prefer lowest stake
    """


@pytest.mark.parametrize(("bot", "share", "luck"), [("strategy:bold", 0.5, 0), ("bot.scn", 0.3, 4)])
def test_compare_and_tune_seat_named_and_learned_bots(tmp_path, bot, share, luck):
    write(tmp_path, BETS)
    write(
        tmp_path, 'bot "Three"\nplan beside the strategy:\n  prefer stake: 9000 when stake == 3\n', "bot.scn"
    )
    usual = "scratch.scn", "--seed", 1, "--json"
    found = json.loads(command("compare", *usual, "--after-bot", f"red={bot}", folder=tmp_path).stdout)
    red = found["changes"]["red"]
    assert red["low"] < share - 0.1 < red["high"] and found["after"]["bots"]["red"] == bot
    tuned = json.loads(
        command("tune", *usual, "--vary", "luck", "--bot", f"red={bot}", folder=tmp_path).stdout
    )
    assert (tuned["best"], tuned["even"]) == ({"luck": luck}, True)
