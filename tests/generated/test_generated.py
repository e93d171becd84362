"""Games that Hypothesis writes. A failure prints the game, shrunk if the run is the full one."""

import tempfile
from collections import Counter
from pathlib import Path
from random import Random

import pytest
from boards import Boards
from generator import Generator, games
from hypothesis import HealthCheck, Phase, given, seed, settings
from lockstep import DECISIONS, Lockstep, play_unwatched

from scenarist import pipeline
from scenarist.runtime.engines.warming import is_wanted


@pytest.mark.parametrize("batch", [0, *(pytest.param(n, marks=pytest.mark.full) for n in (1, 2))])
def test_engines_builds_and_explanations_agree(batch, full):
    seen = Counter()

    @seed(batch)
    @settings(
        max_examples=100 if full else 8,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate, Phase.shrink] if full else [Phase.generate],
    )
    @given(games())
    def agree(text):
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "generated.scn")).write_text(text, encoding="utf-8")
            seen.update(Lockstep(path, DECISIONS // 2 if full else 6).play())

    agree()
    print(dict(seen))
    assert all(seen[what] for what in ("decisions", "guesses", "contests", "explanations", "constants")), seen


@pytest.mark.full
def test_the_hot_code_plays_the_same_games(tmp_path):
    seen = Counter()
    for number in range(12):
        (path := tmp_path / f"game{number}.scn").write_text(
            Generator(Random(number).randrange).game(), "utf-8"
        )
        if is_wanted(game := pipeline.load(path, knows=number % 3 == 0)):
            seen.update(play_unwatched(game))
    assert seen["hot games"] > 50


@pytest.mark.parametrize("numbers", [(3, 4), pytest.param(range(5, 35), marks=pytest.mark.full)])
def test_board_games_agree(tmp_path, numbers):
    seen, trees = Counter(), ""
    for number in numbers:
        (path := tmp_path / f"game{number}.scn").write_text(Boards(Random(number).randrange).game(), "utf-8")
        seen.update(Lockstep(path, twin_decisions=0).play())
        seen.update(play_unwatched(pipeline.load(path)) if number % 2 else {})
        trees += pipeline.tree(path, pipeline.AS_WRITTEN, "flood")
    assert seen["decisions"] and seen["hot games"]
    assert [mark for mark in ("listed(", "sift(", "shifted(", "let stops") if mark not in trees] == []
