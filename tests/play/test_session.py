"""People and bots at one game: prompts, tokens, undo, hints and stepping through."""

import random

import pytest
from scratch import compiled
from table import play_on, played

from scenarist import pipeline
from scenarist.table.scene.reading import scene_of
from scenarist.table.session import Refused, Session
from scenarist.web.table import Table

MARKET = """
table Stall: north, south
table Good: tea, salt
piece Crate up to 3:
  at: Stall
  good: Good, seen by red
describe crate: Crate as "a crate of {crate.good}" if viewer sees crate.good else "a crate"
window trade
action carry(crate in Crate, to in Stall where to != crate.at, n in 1..2) during trade
  saying "carry {crate} to {to} in {n} trip(s)":
  crate.at = to
procedure play:
  new Crate(at: north, good: tea)
  let fee = 7
  red chooses stall in Stall saying "pay {fee} at {stall}"
  repeat:
    for side in Side: offer trade to side until pass
"""

UNDOING = """
var deck: list of 1..9 up to 9 = [1, 2, 3, 4, 5, 6, 7, 8, 9], hidden
var coin: 0..9, hidden
var safe: 0..9, hidden
field Side.hand: list of 1..9 up to 9, seen by it
var steps: 0..999
window turn
action walk during turn: steps += 1
action throw during turn:
  let thrown = roll(dice: 1, sides: 100000)
  log "{thrown}"
action lift during turn: reveal coin
action pick during turn:
  require any(deck)
  actor.hand += [take(deck)]
action peek during turn: log "It is {openly(safe + 0)}." to actor
procedure play:
  coin = roll(d6)
  safe = roll(d6)
  repeat:
    for side in Side: offer turn to side until pass
"""


def test_each_part_is_labelled_for_the_seat_that_decides(tmp_path):
    session = Session.start(compiled(tmp_path, MARKET), ["red", "blue"])
    assert session.prompt("blue") is None
    first = session.prompt("red").options[0]
    assert (first.answer, first.label, first.saying, first.table) == (
        "north",
        "North",
        "pay 7 at North",
        "Stall",
    )
    session.choose("red", ["north"])
    assert [o.label for o in session.prompt("red").options] == ["carry", "done with trade"]
    (crate,) = session.prompt("red", ["carry"]).options
    assert (crate.label, crate.place, crate.is_whole) == ("a crate of Tea", "North", False)
    last = session.prompt("red", ["carry", crate.answer, "south"])
    assert (last.asks, last.options[1].saying) == ("n", "carry a crate of Tea to South in 2 trips")
    session.choose("red", ["pass"])
    assert (
        session.prompt("blue", ["carry", crate.answer, "south"]).options[0].saying
        == "carry a crate to South in 1 trip"
    )


@pytest.mark.parametrize("parts", [[], ["carry"], ["fly"], ["pass", "pass"], [True], [["pass"]], [None]])
def test_a_wrong_answer_changes_nothing(tmp_path, parts):
    session = Session.start(compiled(tmp_path, MARKET), ["red", "blue"])
    session.choose("red", ["north"])
    before = session.saved()
    with pytest.raises(Refused):
        session.choose("red", parts)
    with pytest.raises(Refused, match="not your turn"):
        session.choose("blue", ["pass"])
    assert session.saved() == before


def test_a_doubled_answer_or_undo_counts_once(tmp_path):
    session = Session.start(compiled(tmp_path, UNDOING), ["red", "blue"])
    session.choose("red", ["walk"])
    for step, steps in (
        (lambda t: Table(session).choose("red", t, ["walk"]), 2),
        (lambda t: Table(session).undo("red", t), 1),
    ):
        token = session.token("red")
        step(token)
        with pytest.raises(Refused, match="moved on"):
            step(token)
        assert session.view("red").fields["steps"] == steps


def test_nothing_tells_how_many_secret_decisions_another_made(tmp_path):
    game = compiled(
        tmp_path,
        """
        window plans
        action plot secretly during plans: nothing
        procedure play:
          draft by red: offer plans to red until pass
          blue chooses figure in 1..2
          draw "over"
        """,
    )
    seen = []
    for plots in (1, 4):
        session = Session.start(game, game.seats)
        for parts in [["plot"]] * plots + [["pass"]]:
            session.choose("red", parts)
        asked = session.token("blue"), session.sight("blue"), session.view("blue"), session.prompt("blue")
        session.choose("blue", [1])
        review = session.review("blue")
        seen.append(
            (asked, [(review.sight(step), review.inspect(step, scene_of)) for step in range(len(review))])
        )
    assert seen[0] == seen[1]


@pytest.mark.parametrize(
    ("action", "refusal"),
    [("throw", "Chance"), ("lift", "hidden"), ("pick", "hidden"), ("peek", "hidden")],
)
def test_undo_stops_at_a_roll_or_a_reveal_unless_alone(tmp_path, action, refusal):
    game = compiled(tmp_path, UNDOING)
    together, alone = Session.start(game, game.seats), Session.start(game, ["red"])
    start = alone.sight("red"), alone.view("red")
    for session in (together, alone):
        session.choose("red", [action])
        session.choose("red", ["walk"])
        session.undo("red")
    with pytest.raises(Refused, match=refusal):
        together.undo("red")
    alone.undo("red")
    assert (alone.sight("red"), alone.view("red")) == start
    assert "no choice" in alone.undo_refusal("red")


def test_what_a_guess_rolls_or_logs_does_not_forbid_an_undo(tmp_path):
    guessing = 'guess:\n  safe = roll(d6)\n  log "A guess."\n'
    session = Session.start(compiled(tmp_path, UNDOING + guessing), ["red", "blue"])
    session.choose("red", ["walk"])
    assert session.undo_refusal("red") is None


def test_undo_never_takes_back_another_persons_choice(tmp_path):
    session = Session.start(compiled(tmp_path, UNDOING), ["red", "blue"])
    session.choose("red", ["pass"])
    assert session.undo_refusal("red") is None
    session.choose("blue", ["walk"])
    assert "Another player" in session.undo_refusal("red")


def test_the_dice_after_an_undo_are_new(tmp_path):
    session, rolls = Session.start(compiled(tmp_path, UNDOING), ["red"]), set()
    for _ in range(5):
        session.choose("red", ["throw"])
        rolls.add(session.sight("red").log[-1])
        session.undo("red")
    assert len(rolls) == 5


def test_a_hint_is_legal_and_changes_nothing():
    session = played(pipeline.load("castle-quest"), 9)
    seat, before = session.waiting_for, session.saved()
    hint = session.hint(seat)
    assert session.saved() == before
    session.choose(seat, [option.answer for option in hint.chosen])
    sight = session.sight(seat)
    assert sight.log[sight.new_from].endswith(f"{hint.chosen[-1].saying}.")


def test_auto_plays_one_phase(tmp_path):
    session = Session.start(
        compiled(tmp_path, UNDOING),
        ["red"],
        seed=2,
    )
    session.auto("red")
    log = session.sight("red").log
    assert (log.count("Red: done with turn."), log.count("Blue: done with turn.")) == (1, 1)
    assert session.waiting_for == "red"


def test_a_review_shows_each_moment_as_it_was():
    game = pipeline.load("classics/pig")
    session, dice = Session.start(game, game.seats, seed=4), random.Random(4)
    views = [session.view(None).fields]
    while session.waiting_for:
        play_on(session, 1, dice)
        views.append(session.view(None).fields)
    review = session.review(None)
    assert [review.inspect(step, scene_of).fields for step in reversed(range(len(review)))] == views[::-1]
    assert review.sight(len(review) - 1).result == session.result


def test_a_fault_stops_the_game_and_one_who_plays_alone_can_step_back(tmp_path):
    body = 'var n: 0..1\nprocedure play:\n  red chooses k in 1..2\n  n += k\n  draw "over"'
    session = Session.start(compiled(tmp_path, body), ["red"])
    session.choose("red", [2])
    assert (session.fault.code, session.waiting_for) == ("range", None)
    session.undo("red")
    session.choose("red", [1])
    assert (session.fault, session.result.label) == (None, "over")
