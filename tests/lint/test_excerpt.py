"""A game's own checks run again after any edit that they can reach, and after no other."""

import pytest
from scratch import findings

GAME = """
const most = 5
table Fort(guns: 0..9):
  | name | guns |
  | east | 3    |
var extra: 0..9
window arming
value heavy(fort: Fort) = fort.guns + extra > most
action arm during arming: extra = 1
procedure prepare: offer arming to red
check light "No fort is heavy" after prepare:
  for fort in Fort where heavy(fort): warn "{fort} is heavy." advising "Take guns away."
procedure play:
  prepare()
  draw "over"
"""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("most = 5", "most = 3"),
        ("| 3 ", "| 8 "),
        ("extra: 0..9", 'extra: 0..9\nrule big "Big":\n  after prepare: extra = 7'),
        ("extra: 0..9", 'extra: 0..9\nrule all "All":\n  modify heavy(_) = yes'),
        ("extra: 0..9", 'extra: 0..9\nrule more "More":\n  after arm: extra += 4'),
        ("extra = 1", "extra = 6"),
        ("> most", "< most"),
    ],
)
def test_an_edit_that_the_checks_reach_is_checked(tmp_path, old, new):
    assert not findings(tmp_path, GAME, "check-light")
    assert [one.code for one in findings(tmp_path, GAME.replace(old, new), "check-light")] == ["check-light"]


def test_another_edit_runs_nothing(tmp_path, monkeypatch):
    assert not findings(tmp_path, GAME, "check-light")
    monkeypatch.setattr("scenarist.linter.game_checks.run_checks", lambda *_: pytest.fail("they ran again"))
    assert not findings(tmp_path, "# Lines move.\n" + GAME.replace('"over"', '"done"'), "check-light")


def test_a_finding_follows_its_line(tmp_path):
    heavy = GAME.replace("most = 5", "most = 3").replace('heavy." ', 'heavy." about fort.guns ')
    (before,), (after,) = (findings(tmp_path, lead + heavy, "check-light") for lead in ("#", "#\n#"))
    assert after.place.line == before.place.line + 1
