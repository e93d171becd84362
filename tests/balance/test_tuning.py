"""`tune`, on games whose even values are known."""

import json

import pytest
from scratch import command, write

from scenarist import pipeline
from scenarist.balance.aims import aim_of
from scenarist.balance.batches import Job
from scenarist.balance.options import changes, choices
from scenarist.balance.tuned import findings
from scenarist.balance.tuning import Tuner
from scenarist.balance.variations import Variations
from scenarist.bots.seats import bots_for
from scenarist.front.link.setup import Setup
from scenarist.support.diagnostics import UsageError


def odds_game(folder, chance, sides="sides red, blue", otherwise="blue wins"):
    """Red wins `chance` games in a thousand."""
    return write(
        folder,
        f"""
        game "Odds"
        {sides}
        option budget "Gold": 0..200 = 80   # to spend
        option walls: 0..10 = 0
        option mood: [calm, wary, wild] = calm
        procedure play:
          if roll(dice: 1, sides: 1000) <= {chance}: red wins "luck"
          {otherwise} "no luck"
        """,
    )


def tuned(path, *vary, tries=None):
    def job_for(values):
        game = pipeline.load(path, Setup(tuple((name, str(value)) for name, value in values.items())))
        return Job(game, 1, "wasm", bots_for(game), None)

    tuner = Tuner(choices(path, Setup(), pipeline.load(path), list(vary)), job_for, 2000)
    tuner.run({"budget": 80, "walls": 0, "mood": "calm"}, tries)
    return tuner


@pytest.mark.parametrize(
    ("chance", "answers"),
    [
        ("500 + (budget - 117) * 20", range(116, 119)),
        ("500 - (budget - 83) * 20", range(82, 85)),
        # It rises and falls, and both ends favour the same side.
        ("900 - abs(budget - 104) * 25", [87, 88, 89, 119, 120, 121]),
        # It only touches even, and never crosses.
        ("500 + abs(budget - 131) * 15", range(129, 134)),
    ],
)
def test_it_finds_the_even_value_with_few_compilations(tmp_path, chance, answers):
    tuner = tuned(odds_game(tmp_path, chance), "budget=80..140")
    assert tuner.best.values["budget"] in answers and len(tuner.trials) <= 12
    assert tuner.best.games == tuner.confirmation.games == 2000
    assert tuner.confirmation.ledger.job.seed != tuner.best.ledger.job.seed
    assert max(tuner.trials, key=lambda trial: trial.gap.share).games == 100


def test_two_options_are_tuned_together(tmp_path):
    tuner = tuned(odds_game(tmp_path, "budget * 2 + walls * 30"), "budget=80..140", "walls")
    best = tuner.best.values
    assert best["budget"] * 2 + best["walls"] * 30 == pytest.approx(500, abs=35)


def test_three_seats_and_words(tmp_path):
    chance = "333 if mood == wary else 500 if mood == wild else 200"
    path = odds_game(tmp_path, f"({chance})", "sides red, blue, green", "random([blue, green]) wins")
    assert tuned(path, "mood").best.values == {"mood": "wary"}


def test_values_that_fault_are_set_aside(tmp_path):
    tuner = tuned(odds_game(tmp_path, "3000 / walls"), "walls")
    assert tuner.best.values == {"walls": 6} and tuner.trials[0].problem


def test_the_command_gives_the_line_to_change(tmp_path):
    path = odds_game(tmp_path, "500 + (budget - 110) * 100")
    found = json.loads(command("tune", path, "--vary", "budget=80..140", "--seed", 1, "--json").stdout)
    assert (found["best"], found["even"]) == ({"budget": 110}, True)
    (change,) = found["changes"]
    assert (change["line"], change["new"]) == (3, 'option budget "Gold": 0..200 = 110   # to spend')


def test_the_command_says_when_no_value_is_even(tmp_path):
    done = command("tune", odds_game(tmp_path, "900 - walls * 50"), "--vary", "walls=1..3", "--seed", 1)
    assert done.returncode == 0 and "No value is even. The closest is walls = 3." in done.stdout
    assert "scratch.scn:4" in done.stdout and "+ option walls: 0..10 = 3" in done.stdout


@pytest.mark.parametrize("chance", ["700 + walls * 50", "700 + 0 * walls", "500 + 0 * walls"])
def test_no_change_is_advised_unless_fresh_games_show_a_gain(tmp_path, chance):
    done = command("tune", odds_game(tmp_path, chance), "--vary", "walls=1..9", "--seed", 1, "--json")
    found = json.loads(done.stdout)
    assert found["best"]["walls"] and found["changes"] == [] and "no change is advised" in found["advice"]
    assert found["unchanged"]["values"] == {"walls": 0}
    assert ("Varying walls made no difference" in found["sentence"]) == ("0 * walls" in chance)


@pytest.mark.parametrize(
    ("tries", "tried"), [(2, [80, 140]), (3, [80, 110, 140]), (5, [80, 110, 125, 132, 140])]
)
def test_few_tries_cover_the_whole_range(tmp_path, tries, tried):
    tuner = tuned(odds_game(tmp_path, "500 + (budget - 131) * 20"), "budget=80..140", tries=tries)
    assert [trial.values["budget"] for trial in tuner.trials] == tried


def test_the_line_of_a_yaml_file_is_the_one_that_was_written(tmp_path):
    command("convert", odds_game(tmp_path, "budget"), "-o", tmp_path / "odds.yaml")
    lines = (tmp_path / "odds.yaml").read_text().split("\n")
    (change,) = changes(tmp_path / "odds.yaml", Setup(), {"budget": 99})
    assert (
        change["old"] == lines[change["line"] - 1]
        and change["new"] == change["old"].replace("80", "99") != change["old"]
    )


@pytest.mark.parametrize("ending", [".scn", ".yaml"])
def test_a_base_games_option_is_set_in_the_scenario(tmp_path, ending):
    odds_game(tmp_path, "budget")
    path = write(tmp_path, 'scenario "Mine" extends "scratch"\nconst tax = 1\n', "mine.scn")
    if ending == ".yaml":
        command("convert", path, "-o", path := tmp_path / "other.yaml")
    (change,) = changes(path, Setup(), {"budget": 99, "walls": 0})
    assert (change["file"], change["line"], change["old"]) == (
        str(path),
        path.read_text().count("\n") + 1,
        None,
    )
    path.write_text(f"{path.read_text()}{change['new']}\n")
    assert "budget" not in pipeline.load(path).about.options
    with pytest.raises(UsageError, match=f"fixes the option 'budget', at {path.name}:{change['line']}"):
        choices(path, Setup(), pipeline.load(path), ["budget"])


@pytest.mark.parametrize(
    ("vary", "said"),
    [
        ("bugdet=1..2", "Did you mean 'budget'"),
        ("budget=150..250", "can be 0..200"),
        ("budget=9..1", "holds no values"),
        ("budget=", "Write budget=LOW..HIGH"),
        ("mood=1..3", "can be calm, wary or wild"),
        ("walls", "Nothing in this game reads the option 'walls'"),
    ],
)
def test_a_wrong_range_is_explained(tmp_path, vary, said):
    with pytest.raises(UsageError, match=said):
        choices(path := odds_game(tmp_path, "budget + position(mood)"), Setup(), pipeline.load(path), [vary])


def test_an_even_value_is_never_denied(tmp_path):
    """With so few games, a neighbour of the even value often looks better at first."""
    path = odds_game(tmp_path, "653 - walls * 86")
    game = {walls: pipeline.load(path, Setup((("walls", str(walls)),))) for walls in range(5)}
    picks = []
    for seed in range(30):

        def job_for(values, seed=seed):
            return Job(game[values["walls"]], seed, "wasm", bots_for(game[0]), None)

        tuner = Tuner({"walls": list(game)}, job_for, 200)
        tuner.run({"walls": 0})
        assert findings(tuner, seed, [])["even"] is not False
        picks.append(tuner.best.values["walls"])
    assert picks.count(2) >= 25


def test_it_aims_at_a_share(tmp_path):
    path = odds_game(tmp_path, "500 + (budget - 100) * 20")
    asked = "--vary", "budget=80..120", "--aim", "blue=20%", "--seed", 1, "--json"
    found = json.loads(command("tune", path, *asked).stdout)
    assert (found["best"], found["met"], found["even"]) == ({"budget": 115}, True, False)
    assert "closest to blue winning 20% is budget = 115" in found["sentence"] and found["changes"]


@pytest.mark.parametrize(
    ("asked", "best", "met"),
    [
        (["length=60"], {"laps": 23}, True),
        (["length=500"], {"laps": 40}, False),
        (["length=60", "even"], {"laps": 23}, False),
    ],
)
def test_it_aims_at_a_length(tmp_path, asked, best, met):
    """A game takes 2.5 decisions for each of `laps` + 1 laps, and is never even."""
    text = """
        game "Laps"
        sides red, blue
        option laps: 1..40 = 5
        procedure play:
          for lap in 0..laps:
            for step in 1..roll(d4): red chooses side in Side
          if roll(dice: 1, sides: 100) <= (40 if laps == 23 else 20): red wins "luck"
          blue wins "no luck"
        """
    variations = Variations(write(tmp_path, text), Setup(), ["laps"])

    def job_for(values):
        game = variations.game(values)
        return Job(game, 1, "wasm", bots_for(game), None)

    laps = [*range(1, 41)] if len(asked) == 1 else [5, 23, 40]
    tuner = Tuner({"laps": laps}, job_for, 1000, aim=aim_of(variations.game({}), asked))
    tuner.run({"laps": 5})
    found = findings(tuner, 1, [])
    assert (found["best"], found["met"]) == (best, met)
    assert found["confirmation"]["length"] == pytest.approx(2.5 * (best["laps"] + 1), rel=0.02)


@pytest.mark.parametrize(
    ("asked", "said"),
    [
        (["red=60"], "such as red=60%"),
        (["red=160%"], "nothing to aim at"),
        (["length=0"], "nothing to aim at"),
        (["rde=60%"], "Did you mean 'red'"),
        (["red=60%", "red=70%"], "two aims for red"),
        (["red=60%", "even"], "not at both"),
    ],
)
def test_a_wrong_aim_is_explained(asked, said):
    with pytest.raises(UsageError, match=said):
        aim_of(pipeline.load("classics/pig"), asked)
