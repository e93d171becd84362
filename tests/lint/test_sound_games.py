"""Correct games and scenarios, in styles unlike the bundled ones. Lint has nothing to say about them."""

from pathlib import Path

import pytest

from scenarist import pipeline

SOUND = Path(__file__).parent / "sound"
GAMES = sorted(SOUND.glob("games/*.scn"))
SCENARIOS = [pytest.param(path, marks=pytest.mark.full) for path in sorted(SOUND.glob("scenarios/*.scn"))]


@pytest.mark.parametrize("path", GAMES + SCENARIOS, ids=lambda path: path.stem)
def test_lint_says_nothing(path):
    assert not pipeline.lint(path)
