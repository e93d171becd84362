"""The Python interface."""

import json
import pickle
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest
from scratch import command, game_file

import scenarist

PAGE = (Path(__file__).parents[2] / "docs" / "python.md").read_text(encoding="utf-8")


def test_every_public_name_is_documented():
    for name in scenarist.__all__:
        assert getattr(scenarist, name).__name__ == name and name in PAGE
    for owner in (scenarist.Game, scenarist.State):
        assert all(re.search(rf"[`.]{name}\b", PAGE) for name in vars(owner) if not name.startswith("_"))


def test_importing_is_lazy_and_lint_stays_a_function():
    code = """
import sys, scenarist, scenarist.cli
assert "scenarist.api" not in sys.modules
import scenarist.linter.runner
assert callable(scenarist.lint)
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_errors_are_public_ones(tmp_path):
    file = game_file(tmp_path, "value v = gould")
    with pytest.raises(scenarist.GameError, match=r"scratch\.scn:3:11") as caught:
        scenarist.load(file)
    assert caught.value.diagnostics == scenarist.lint(file)
    assert type(caught.value.diagnostics[0]) is scenarist.Diagnostic
    for wrong in (
        lambda: scenarist.load("no-such-game"),
        lambda: scenarist.load("classics/pig", variants="nope"),
        lambda: scenarist.load("classics/pig").start(-1),
        lambda: scenarist.load("classics/pig").start().view("nobody"),
        lambda: scenarist.load("classics/pig").start().apply(()),
        lambda: scenarist.simulate("classics/pig", 0),
        lambda: scenarist.simulate("classics/pig", bots="clever"),
    ):
        with pytest.raises(ValueError):
            wrong()


def test_a_refused_answer_or_a_fault_changes_nothing(tmp_path):
    body = """
    var n: 0..3
    window turn
    action add(side: Side, more: 1..2) during turn: n += more
    procedure play:
      repeat: offer turn to red or pass
    """
    state = scenarist.load(game_file(tmp_path, body)).start(1)
    assert state.options() == [*(("add", side, n) for side in ("red", "blue") for n in (1, 2)), ("pass",)]
    state.apply(("add", "red", 2))
    before = state.view(None)
    with pytest.raises(ValueError, match="not offered"):
        state.apply(("add", "red", 7))
    with pytest.raises(scenarist.GameError, match="range"):
        state.apply(("add", "red", 2))
    assert (state.view(None), state.decisions) == (before, 1)
    state.apply(("add", "red", 1))
    assert state.view("blue").fields["n"] == 3


def test_states_that_share_an_engine_do_not_disturb_each_other():
    game, pick = scenarist.load("castle-quest"), random.Random(1)
    state, other, answers = game.start(3), game.start(4), []
    while state.result is None and len(answers) < 60:
        if other.result is None:
            other.apply(pick.choice(other.options()))
        state.clone().apply(pick.choice(state.options()))
        answers.append(pick.choice(state.options()))
        state.apply(answers[-1])
    alone = pickle.loads(pickle.dumps(game)).start(3)
    for answer in answers:
        alone.apply(answer)
    assert len(answers) > 10
    assert [alone.view(seat) for seat in game.seats] == [state.view(seat) for seat in game.seats]


def test_simulate_plays_the_games_of_the_command():
    played = scenarist.simulate("classics/pig", 50, seed=7, bots="random")
    said = json.loads(
        command("simulate", "classics/pig", "--games=50", "--seed=7", "--bot=random", "--json").stdout
    )
    assert (played.wins, played.decisions, played.endings) == (
        said["wins"],
        said["decisions"],
        said["endings"],
    )


def test_a_seed_that_is_picked_is_too_long_to_search_for():
    game = scenarist.load("classics/pig")
    assert 2**48 < max(game.start().seed for _ in range(20)) < 2**53
