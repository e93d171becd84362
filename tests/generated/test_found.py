"""One small game for each kind of fault in the ground that the generated games cover."""

import pytest
from scratch import compiled

from scenarist.language.evaluator import Hidden
from scenarist.matches.match import Match
from scenarist.runtime.compiled.memory import Tag
from scenarist.runtime.knowledge import Knowledge
from scenarist.table.scene.reading import scene_of
from scenarist.table.why.imagining import SeatEvaluator


def test_a_kept_value_carries_no_secret_into_a_look_and_no_blank_out_of_it(tmp_path):
    game = compiled(
        tmp_path,
        """
        var gold: 0..9, seen by red
        value wealth = sum(gold * n * k for n in 1..3 for k in 1..3)
        look of side in Side: label: "{wealth}"
        procedure play:
          gold = 1
          red chooses one in 1..2
          log "{wealth}"
          red chooses other in 1..2
          draw "over"
        """,
    )
    match = Match(game)

    def label(seat):
        return scene_of(match.machine, seat).things["Side:red"].label

    assert label(2) == "0"
    match.choose(1)
    assert match.log()[-1] == "36"
    assert (label(1), label(2)) == ("36", "0")


def test_an_index_does_not_work_out_its_key_when_no_piece_is_in_play(tmp_path):
    game = compiled(
        tmp_path,
        """
        piece Man up to 12:
          owner: Side
        var chief: Man or none
        procedure play:
          log "{count(man in Man where man.owner == chief.owner)}"
          chief = new Man(owner: red)
          log "{count(man in Man where man.owner == chief.owner)}"
          draw "over"
        """,
    )
    assert Match(game).log()[:2] == ["0", "1"]


def test_a_piece_made_in_private_inherits_nothing_from_an_old_one(tmp_path):
    game = compiled(
        tmp_path,
        """
        piece Man up to 2
        field Side.hates[Man]: yes/no
        procedure play:
          repeat 200:
            let man = new Man()
            red.hates[man] = yes
            remove man
          simultaneously for side in Side: new Man()
          log "{count(red.hates[man] for man in Man)} of {count(Man)}"
          draw "over"
        """,
    )
    assert Match(game).log()[0] == "0 of 2"


def test_a_spectator_does_not_lend_its_sight_to_a_side_with_no_player(tmp_path):
    game = compiled(
        tmp_path,
        """
        side robot played by nobody
        var gold: 0..9, hidden
        value is_known = robot sees gold
        procedure play:
          gold = 1
          red chooses one in 1..2
          draw "over"
        """,
    )
    evaluator = SeatEvaluator(Knowledge(Match(game).machine, 0))
    with pytest.raises(Hidden):
        evaluator.working(next(value for value in evaluator.decoded.values if value.name == "is_known"), [])


def test_a_side_with_no_player_rolls_once_among_the_legal_options(tmp_path):
    game = compiled(
        tmp_path,
        """
        side robot played by nobody
        window turn
        action pick(n in 1..50) during turn saying "pick {n}":
          require n in [7, 30, 44]
        procedure play:
          offer turn to robot
          draw "over"
        """,
    )
    match = Match(game, started=False)
    for roll, picked in enumerate((7, 30, 44)):
        match.restart([roll])
        assert match.log()[0] == f"Robot: pick {picked}."
        assert [event.value for event in match.events if event.tag == Tag.ROLL] == [roll]


def test_a_flood_may_stand_inside_a_supposition_or_a_charted_search(tmp_path):
    game = compiled(
        tmp_path,
        """
        grid Cell(x: 1..9)
        field Cell.open: yes/no
        value around(cell: Cell) = to in Cell where abs(to.x - cell.x) == 1
        value route(start: Cell, end: Cell) = route_length(from: start, goal: end, step: next in around(here)
          where next in reachable(from: Cell(1), step: to in around(here) where to.open))
        procedure play:
          for cell in Cell where cell.x != 5: cell.open = yes
          let joined = count(reachable(from: Cell(1), step: to in around(here) where to.open))
            supposing Cell(5).open = yes
          log "{joined} {route(Cell(1), Cell(4))} {route(Cell(2), Cell(4))}"
          draw "over"
        """,
    )
    assert Match(game).log()[0] == "9 3 2"
