"""Two games that differ only in what a seat cannot see must look the same to it."""

from collections import Counter

from scratch import compiled

from scenarist import pipeline
from scenarist.bots.seats import RANDOM
from scenarist.matches.match import Match

SECRETS = """
table Kind: spy, tank
piece Man up to 4:
  owner: Side
  kind: Kind, seen by it.owner
describe man: Man as "{man.kind}" if viewer sees man.kind else "someone"
field Side.hand: list of Kind up to 3, seen by it
field Side.bid: 0..5
display:
  for man in Man: put "{man} {man.kind}"
procedure play:
  red secretly chooses kind in Kind
  red.hand += kind
  log "Red holds {red.hand}, and sends {kind}." to red
  let man = new Man(owner: red, kind: kind)
  log "{man} arrives, with {red.hand}."
  simultaneously for side in Side:
    side chooses bid in 0..5 where bid >= red.bid
    side.bid = bid
    log "{side} bids {bid}."
  blue chooses target in Man
  draw "over"
"""


def seen_by(match, seat):
    asked = match.question is not None and match.question.seat == seat
    return match.view(seat), match.log(seat), match.options() if asked else None


def test_a_secret_choice_changes_nothing_for_the_other_seat(tmp_path):
    game = compiled(tmp_path, SECRETS)
    one, other = (Match(game, 3, listeners=("red", "blue")) for _ in range(2))
    for ours, theirs in (("spy", "tank"), (1, 4)):
        one.choose(ours)
        other.choose(theirs)
        assert seen_by(one, "blue") == seen_by(other, "blue")
        assert seen_by(one, "red") != seen_by(other, "red")
    assert one.log("blue") == ["someone arrives, with ?."]
    assert one.view("blue").fields["Side.hand"]["red"] == {"hidden": True, "count": 1}
    assert one.view("red").fields["Side.bid"] == {"red": 1, "blue": 0}
    assert one.view("blue").fields["Side.bid"] == {"red": 0, "blue": 0}
    one.choose(2)
    assert one.view("blue").fields["Side.bid"] == {"red": 1, "blue": 2}


def test_a_pieces_number_does_not_tell_when_it_was_made(tmp_path):
    game = compiled(
        tmp_path,
        """
        piece Man up to 2
        procedure play:
          let king = new Man()
          new Man()
          if first(Man) == king: red wins "a"
          draw "b"
        """,
    )
    endings = Counter(Match(game, seed).result.label for seed in range(200))
    assert 70 < endings["a"] < 130


def test_the_treasures_of_booty_raid_are_secret_from_the_amazons():
    game = pipeline.load("wizard-kings/booty-raid")
    one, other = (Match(game, 11, listeners=("orcs", "amazons")) for _ in range(2))
    vaults = {"khara", "koro", "olom"}
    differed = False
    while one.decisions < 45:
        options = one.options()
        if one.question.seat == "orcs" and set(options) <= vaults:
            one.choose(options[0])
            other.choose(other.options()[-1])
            differed = differed or len(options) > 1
        else:
            one.choose_by_bot(RANDOM)
            other.choose_by_bot(RANDOM)
        assert seen_by(one, "amazons") == seen_by(other, "amazons")
    assert differed
    assert one.view("orcs") != other.view("orcs")
