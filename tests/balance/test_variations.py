"""One build for several values of an option must play as a build for each does."""

import pytest
from scratch import command, game_file, write

from scenarist import pipeline
from scenarist.balance.simulation import simulate
from scenarist.balance.variations import Variations
from scenarist.front import sources
from scenarist.front.link.setup import Setup
from scenarist.support.diagnostics import ScenarioError
from scenarist.tools.editor.starter import starter

RACE = """
option n: 1..9 = 3
option fog: yes/no = no
option mood: [calm, wary, wild] = calm
field Side.score: 0..999
{declared}
procedure play:
  for round in 1..3:
    for side in Side:
      side choose dare in 1..3
      side.score += roll(dice: 1, sides: 6) * dare
      {step}
  if red.score > blue.score: red wins "ahead"
  blue wins "not behind"
"""
FIGURES = {"n": [3, 1, 9, 4]}


def how_it_goes(game, games):
    summary = simulate(game, games, seed=7)
    return summary.courses, summary.faults, summary.diagnostics, game.about


def builds(path, values, games=60):
    """How many different builds serve these values, each of which plays as it does alone."""
    ((name, tried),) = values.items()
    variations = Variations(path, Setup(), values)
    shared = [variations.game({name: value}) for value in tried]
    outcomes = [how_it_goes(game, games) for game in shared]
    alone = [pipeline.load(path, variations.set_up({name: value})) for value in tried]
    assert outcomes == [how_it_goes(game, games) for game in alone]
    assert any(outcome[:3] != outcomes[0][:3] for outcome in outcomes)
    return len({game.fingerprint for game in shared})


@pytest.mark.parametrize(
    ("declared", "step", "values"),
    [
        ("", "red.score += n", FIGURES),
        ("", "red.score += roll(dice: n, sides: n + 1)", FIGURES),
        ("", "red choose more in 1..n\n      red.score += more", FIGURES),
        ("", "if fog: red.score += 4", {"fog": ["no", "yes"]}),
        ("", "if mood == wary: red.score += 4", {"mood": ["calm", "wary", "wild"]}),
        ("const twice = 2 * n\nconst steps = [1, twice]", "red.score += sum(steps)", FIGURES),
        ("var bank: 0..99 = n - 1", "red.score += bank\n      bank += 1", FIGURES),
        ("set red.score = 3 * n", "blue.score += 1", FIGURES),
        ("table Gift(worth: 0..9):\n  | name | worth |\n  | ring | n |", "red.score += ring.worth", FIGURES),
        (
            "piece Coin up to 9:\n  worth: 0..9 = n",
            "let coin = new Coin()\n      red.score += coin.worth",
            FIGURES,
        ),
        ('value gift = 0\nrule lucky "Luck":\n  modify gift + 5 when n > 2', "red.score += gift", FIGURES),
        (
            "window main\naction rest during main: actor.score += 1\n"
            "action idle during main: actor.score += 2\n"
            "action rush during main:\n  require n > 2\n  actor.score += 9",
            "offer main to side",
            FIGURES,
        ),
        (
            "table Town(lord: Side = red if n > 2 else blue): a, b, c, d, e, f, g, h, i, j",
            "side.score += count(town in Town where town.lord == side)",
            FIGURES,
        ),
        ("value bonus(k: 1..3) = sum(n * j for j in 1..k)", "red.score += bonus(dare)", FIGURES),
        ("var small: 0..9", "small += n / 2", FIGURES),
    ],
)
def test_an_option_that_shapes_nothing_is_compiled_once(tmp_path, declared, step, values):
    assert builds(game_file(tmp_path, RACE.format(declared=declared, step=step)), values) == 1


@pytest.mark.parametrize(
    ("declared", "step", "count"),
    [
        ("var bank: 0..n, clamped", "bank += 9\n      red.score += bank", 4),
        ("grid Cell(x: 1..n, y: 1..2)", "red.score += count(Cell)", 4),
        ("const gift = 0\nwhen n > 2:\n  set gift = 5", "red.score += gift + n", 2),
        # Sides may all set a variable to one constant, which a cell is not.
        ("var mark: 0..9", "simultaneously for one in Side: mark = n\n      red.score += mark", 4),
    ],
)
def test_one_that_shapes_the_game_is_compiled_for_each_shape(tmp_path, declared, step, count):
    assert builds(game_file(tmp_path, RACE.format(declared=declared, step=step)), FIGURES) == count


def test_a_value_that_does_not_compile_alone_is_refused(tmp_path):
    path = game_file(tmp_path, RACE.format(declared="var small: 0..5", step="small = n"))
    variations = Variations(path, Setup(), ["n"])
    variations.game({"n": 5})
    with pytest.raises(ScenarioError) as refusal:
        variations.game({"n": 6})
    assert [one.code for one in refusal.value.diagnostics] == ["range"]


@pytest.mark.parametrize(
    ("declared", "step", "is_plain"),
    [
        ("", "red.score += 2 * n + 1", True),
        ("", "if red.score > n: red.score += roll(dice: 1, sides: n)", True),
        ('value gift = 0\nrule lucky "Luck":\n  modify gift = n', "red.score += gift", True),
        ("", "if n > 2: red.score += 4", False),
        ("var small: 0..9", "small = n\n      red.score += small", False),
        ("const twice = 2 * n", "red.score += twice", False),
        ("option m: 1..9 = n", "red.score += n + m", False),
        ("const gift = 0\nwhen n > 2:\n  set gift = 5", "red.score += gift + n", False),
        ("var bank: 0..n, clamped", "red.score += n + bank", False),
    ],
)
def test_the_values_of_a_plain_figure_are_not_checked_again(tmp_path, monkeypatch, declared, step, is_plain):
    path = game_file(tmp_path, RACE.format(declared=declared, step=step))
    builds(path, FIGURES)
    variations, checks, check = Variations(path, Setup(), ["n"]), [], pipeline.checked
    variations.game({})
    monkeypatch.setattr(pipeline, "checked", lambda *a, **named: checks.append(a) or check(*a, **named))
    variations.game({"n": 7})
    assert (not checks) == is_plain


@pytest.mark.full
def test_a_budget_is_a_cell_but_may_not_be_negative(tmp_path):
    text = starter(tmp_path / "siege.scn", "wizard-kings")[tmp_path / "siege.scn"]
    text = text.replace("budget: 70", "budget: chest") + "option chest: {}..130 = 70\n"
    assert builds(write(tmp_path, text.replace("{}", "30")), {"chest": [70, 40, 110]}, games=30) == 1
    variations = Variations(write(tmp_path, text.replace("{}", "-5")), Setup(), ["chest"])
    variations.game({})
    with pytest.raises(ScenarioError, match="cannot be below 0"):
        variations.game({"chest": -1})


def test_tune_makes_machine_code_once(tmp_path, monkeypatch):
    monkeypatch.setenv("SCENARIST_CACHE", str(cache := tmp_path / "cache"))
    path = game_file(tmp_path, RACE.format(declared="", step="red.score += n"))
    ran = command("tune", path, "--vary", "n", "--tries", 6, "--games", 100, "--seed", 1, "--jobs", 1)
    assert ran.stderr.count("Trying") == 6
    assert sum(b"wasmtime" in entry.read_bytes() for entry in cache.iterdir()) == 1


@pytest.mark.full
def test_a_wargame_plays_the_same_with_its_last_turn_in_a_cell():
    assert (
        builds(sources.locate("wizard-kings/neutral-buffer-zone"), {"turn_limit": [2, 9, 3]}, games=30) == 1
    )
