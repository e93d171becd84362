"""An edit under `serve --watch` loses no choice and changes no roll."""

import pytest
from scratch import compiled

from scenarist.bots.seats import bots_for
from scenarist.support.diagnostics import ScenarioError
from scenarist.table.savefile import keep
from scenarist.table.session import Session
from scenarist.web.watching import Carrier

RACE = """
    var total: 0..{most}
    procedure play:
      repeat:
        for side in Side:
          side chooses n in 1..{options}
          total += n
          let thrown = roll({dice})
          log "rolls {{thrown}}"
"""


class Watched:
    def __init__(self, folder):
        self.folder = folder
        self.session = Session.start(self.game(), ["red"], seed=1)
        keep(self.session, None)
        self.carrier = Carrier(
            lambda game, course: Session.retraced(game, ["red"], bots_for(game, []), course, "python")
        )

    def game(self, most=999, options=3, dice="d100"):
        return compiled(self.folder, RACE.format(most=most, options=options, dice=dice))

    def edit(self, **changes):
        self.session, said = self.carrier.carried_over(self.session, self.game(**changes))
        assert self.session.file.path.read_text() == self.session.saved()
        return said

    @property
    def log(self):
        return self.session.sight("red").log


@pytest.fixture
def watched(tmp_path, monkeypatch):
    monkeypatch.setenv("SCENARIST_SAVES", str(tmp_path))
    made = Watched(tmp_path)
    for answer in (3, 1, 2):
        made.session.choose("red", [answer])
    return made


def test_rolls_and_bots_choices_stay_after_an_undo_and_the_dice_go_on(watched):
    watched.session.undo("red")
    watched.session.choose("red", [1])
    old, log = watched.session, watched.log
    assert "every choice" in watched.edit(options=50)
    assert (watched.log, watched.session.course, watched.session.file) == (log, old.course, old.file)
    watched.session.undo("red")
    assert watched.log == log[: len(watched.log)] != log


def test_an_edit_that_faults_leaves_the_game_as_it_is(watched):
    log = watched.log
    with pytest.raises(ScenarioError, match="total"):
        watched.edit(most=4)
    assert "every choice" in watched.edit(most=500)
    assert watched.log == log


@pytest.mark.parametrize("change", [{"options": 2}, {"dice": "2d100"}, {"dice": "d2"}])
def test_what_an_edit_cuts_off_stays_saved_and_comes_back(watched, change):
    log, file, text = watched.log, watched.session.file, watched.session.saved()
    assert "only 0 of its 6 choices" in watched.edit(**change)
    assert (watched.log, file.path.read_text()) == ([], text)
    watched.edit(**change, most=998)
    assert "every choice" in watched.edit()
    assert (watched.log, watched.session.file) == (log, file)


def test_playing_on_after_a_cut_is_the_game_from_then_on(watched):
    watched.edit(options=2)
    watched.session.choose("red", [1])
    log = watched.log
    assert "every choice" in watched.edit()
    assert watched.log == log


def test_a_fault_met_in_play_can_be_mended(watched):
    watched.edit(most=20)
    while not watched.session.fault:
        watched.session.choose("red", [3])
    log = watched.log
    watched.edit(most=20, options=4)
    assert watched.session.fault and watched.log == log
    watched.edit()
    assert watched.session.waiting_for == "red" and watched.log[:12] == log[:12]
