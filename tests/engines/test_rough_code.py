"""A large game that is played only briefly gets its machine code from wasmtime's baseline compiler."""

import platform

import pytest
from scratch import game_file

from scenarist import pipeline
from scenarist.bots.seats import bots_for
from scenarist.matches.match import Match
from scenarist.runtime.engines import wasm

pytestmark = pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="It is not used here.")
DEEP = 'value down(n: 0..9) gives number = 0 if n == 0 else down(n - 1)\nprocedure play: log "{down(9)}"'


@pytest.fixture
def made(monkeypatch):
    """Gives whether each module so far is rough. Every game counts as large."""
    monkeypatch.setattr(wasm, "_LONG_CODE", 0)
    monkeypatch.setattr(wasm, "_MODULES", {})
    return lambda: [build.is_rough for _, _, build in wasm._MODULES]


def test_it_plays_the_same_game_and_gives_way_to_better_code(made):
    game, logs = pipeline.load("classics/othello"), []
    for is_brief in (True, False, True):
        match = Match(game, 1, started=False, is_brief=is_brief)
        match.play_out()
        logs.append(match.log())
    assert logs[0] == logs[1] == logs[2] and len(logs[0]) > 50
    assert made() == [True, False] and match.machine._engine.warming is not None


def test_it_is_not_for_recursion_or_a_search(made, tmp_path):
    Match(pipeline.load(game_file(tmp_path, DEEP)), started=False)
    game = pipeline.load("classics/pig")
    Match(game, bots=bots_for(game, ["mcts:10"]))
    assert made() == [False, False]
