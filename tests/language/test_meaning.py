"""An expression has one value: in a top-level `when`, in a constant, in play and in `why`."""

import pytest
from scratch import compiled, errors

from scenarist import pipeline
from scenarist.front.link.setup import Setup
from scenarist.matches.match import Match
from scenarist.runtime.knowledge import Knowledge
from scenarist.runtime.machine import Fault
from scenarist.table.why.imagining import SeatEvaluator

CARDS = "table Card: guard, baron, king\n"
GRID = "grid Cell(x: 1..3, y: 1..3)\n"
# `{one}` and `{card}` are constants in one reading, and variables in another.
CLAIMS = {
    "1 in [{one}, 1, 2] - [1]": True,
    "[{one}, 1, 2] - [1, 1] == [2]": True,
    "({one}..3) == [1, 2, 3]": True,
    "[{card}, baron] == [baron, guard]": False,
    "(Card - king) == [baron, {card}]": True,
    "(c in Card where c != king) == [baron, {card}, baron]": True,
    "{card} < king": True,
    "b1 in [a1, Cell(2, {one})]": True,
    "count([{card}, none, baron]) == 3": True,
    "none in [{card}, none]": True,
    "none in [{card}, baron]": False,
    "only([{card}, king]) in [none, baron]": True,
    "only([{card}, king]) in [none]": True,
    "only([{card}, king]) not in [baron]": True,
    "position(baron, [{card}, none] + [baron]) == 3": True,
    "count([{card}, none, none] - [guard, none]) == 1": True,
    "first(c in Card ordered by 0 - position(c) * {one}) == king": True,
    "(0 - 7 * {one}) / 2 == -4 and (0 - 7 * {one}) mod 2 == 1": True,
    "any(6 / n == 6 for n in [{one}, 0])": True,
    "max((n in [{one}] where n > 1), default: 5) == 5": True,
}


@pytest.mark.parametrize("claim", CLAIMS)
def test_every_reading_agrees(tmp_path, claim):
    fixed, live = claim.format(one="1", card="guard"), claim.format(one="one", card="card")
    game = compiled(
        tmp_path,
        f"""{CARDS}{GRID}var one: 0..1
var card: Card = king
const settled = {fixed}
when {fixed}:
  const linked = yes
when not ({fixed}):
  const linked = no
value folded = {fixed}
value played = {live}
procedure play:
  one = 1
  card = guard
  log "{{linked}} {{settled}} {{folded}} {{played}}"
  red chooses n in 1..2
  draw "over"
""",
    )
    match = Match(game)
    assert match.log() == [" ".join(["yes" if CLAIMS[claim] else "no"] * 4)]
    evaluator = SeatEvaluator(Knowledge(match.machine, 0))
    played = next(value for value in evaluator.decoded.values if value.name == "played")
    assert evaluator.working(played, []).result == CLAIMS[claim]


@pytest.mark.parametrize(
    "line", ["var held: set of Card = [none, guard]", "var held: list of Card = [guard, none]"]
)
def test_a_written_none_that_cannot_be_kept_is_an_error(tmp_path, line):
    (found,) = errors(tmp_path, CARDS + line)
    assert (found.code, found.place.excerpt[found.place.column - 1 :][:4]) == ("type", "none")


@pytest.mark.parametrize("step", ["picks = s.pick for s in Side", "picks += s.pick for s in Side"])
def test_storing_a_list_with_a_none_in_it_is_a_fault(tmp_path, step):
    body = f"""{CARDS}field Side.pick: Card or none
var picks: list of Card
procedure play:
  blue.pick = king
  {step}
  draw "over"
"""
    with pytest.raises(Fault) as raised:
        Match(compiled(tmp_path, body))
    assert (raised.value.diagnostic.code, raised.value.diagnostic.place.line) == ("none", 8)


def test_a_set_and_a_single_none_still_stand_for_no_row(tmp_path):
    body = f"""{CARDS}field Side.pick: Card or none
var picked: set of Card
var picks: list of Card
procedure play:
  blue.pick = king
  picked = s.pick for s in Side
  picks += red.pick
  picks += blue.pick
  picks -= s.pick for s in Side where s == red
  log "{{picked}}; {{picks}}"
  draw "over"
"""
    assert Match(compiled(tmp_path, body)).log()[0] == "King; King"


def test_a_constant_sees_what_is_drawn(tmp_path):
    body = """
        table Stone: black
        grid Cell(x: 1..2, y: 1..1)
        field Cell.stone: Stone or none, drawn
        const taken = c in Cell where c.stone != none
        drawing of Cell:
          |   .     black |
        procedure play:
          log "{taken}"
          draw "over"
        """
    assert Match(compiled(tmp_path, body)).log()[0] == "b1"


def test_a_constant_that_reads_a_field_of_none_is_an_error(tmp_path):
    body = "table Card(rank: 1..3): guard\nconst nothing_there = first(c in Card where no).rank"
    assert [(found.code, found.place.line) for found in errors(tmp_path, body)] == [("range", 4)]


def test_the_number_of_sides_may_hang_on_a_when_and_a_when_on_it(tmp_path):
    (tmp_path / "game.scn").write_text(
        """game "G"
option length: [short, long] = long
when length == long:
  const seats = 3
sides red, blue, green, white up to seats
when count(Side) == 3 and blue < green:
  const bonus = 7
procedure play:
  log "{bonus}"
  draw "over"
"""
    )
    assert Match(pipeline.load(tmp_path / "game.scn", Setup())).log()[0] == "7"


@pytest.mark.parametrize(
    "condition", ["guard.rank == 2", "guard.rank == 1", "count(Force) == 0", "spent == 0", "worth == 1"]
)
def test_a_when_refuses_what_is_not_settled_yet(tmp_path, condition):
    body = f"""when {condition}:
  const extra = 1
table Card(rank: 1..3 = 2): guard
var spent: 0..3
value worth = 1
"""
    assert [(found.code, found.place.line) for found in errors(tmp_path, body)] == [("not-constant", 3)]


@pytest.mark.parametrize(
    ("body", "code", "hint"),
    [
        ("option players: 2..4 = 2\nwhen playrs == 2:\n  const a = 1", "unknown-name", "'players'"),
        ("option pace: [slow, fast] = slow\nwhen pace == fsat:\n  const a = 1", "unknown-name", "'fast'"),
        ("const most = 4\noption size: 2..mots = 2", "unknown-name", "'most'"),
        ("option size: 2..4 = twice\nconst twice = size * 2", "cycle", ""),
        ("const a = b\nconst b = a\nwhen a == 1:\n  const c = 1", "cycle", ""),
        ("grid Cell(x: 1..size2, y: 1..2)\nconst size1 = 3", "unknown-name", "'size1'"),
        ("grid Cell(x: 1..n, y: 1..2)\noption n: 1..most2 = 1", "unknown-name", ""),
        ("const a = 0\nwhen 1 / a == 1:\n  const c = 1", "range", ""),
    ],
)
def test_an_error_in_a_set_up_is_told_once(tmp_path, body, code, hint):
    (found,) = errors(tmp_path, body)
    assert found.code == code
    assert hint in found.hint
