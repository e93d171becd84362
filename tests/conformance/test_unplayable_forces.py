"""A Wizard Kings scenario that cannot be set up stops at once, and says why."""

import pytest

from scenarist import pipeline
from scenarist.front.link.setup import Setup
from scenarist.matches.match import Match
from scenarist.runtime.machine import Fault

SCENARIO = """scenario "Mistake" extends "wizard-kings"
board:
  | {board} |
side orcs(army: Orcs, home: map_05)
forces orcs:
  {force}
"""


def table(row):
    return f"| type | kind | steps | count |\n  | {row} |"


@pytest.mark.parametrize(
    ("board", "force", "message"),
    [
        ("map_05", "budget: 1", "1 gold cannot buy"),
        ("map_05", table("Goblin | | 7 | 1"), "at most 4 steps"),
        ("map_05", table("Goblin | | 2 | 7"), "only 6 Goblin"),
        ("map_05", table(" | cleric | 2 | 2"), "asks for 2 blocks, but the pool has 1"),
        ("map_05", table("Goblin | | 2 | 3") + "\n  deploy in: [khara, koro]\n  at most: 1", "do not fit"),
        ("map_05", table("Boat | | 2 | 1") + "\n  deploy in: [khara, koro]", "nowhere to deploy"),
        ("map_05 | map_05", "budget: 20", "No map is left for column 2"),
        ("map_03", "budget: 20", "map 5, is not on the board"),
    ],
)
def test_an_unplayable_scenario_is_refused(tmp_path, board, force, message):
    path = tmp_path / "mistake.scn"
    path.write_text(SCENARIO.format(board=board, force=force))
    game = pipeline.load(str(path), Setup(), knows=False)
    with pytest.raises(Fault) as stopped:
        Match(game, 1, "python").play_out(200)
    assert message in stopped.value.diagnostic.message
