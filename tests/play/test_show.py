"""`show` tells some sides what a thing is now, and leaves it hidden."""

import pytest
from scratch import compiled, errors

from scenarist.matches.match import Match

WORLD = """
table Card(cost: 1..9 = 3): ace, king
table Town: oakham
var deck: list of Card up to 4 = [king, ace], hidden
var board: 0..9 = 7, hidden
var show: 0..9
field Side.hand: list of Card up to 4 = [ace, king], seen by it
field Side.coins: 0..9 = 2, seen by it
field Side.bid[Town]: 0..9 = 4, seen by it
field Town.treasure: 0..9 = 5, hidden
procedure play:
  let card = first(red.hand)
"""
LINES = {
    "show red.hand to blue": ["Red's hand is shown: Ace and King."],
    "show red.coins": ["Red's coins are shown: 2."],
    "show red.bid[oakham]": ["Red's bid for Oakham is shown: 4."],
    "show oakham.treasure": ["The treasure of Oakham is shown: 5."],
    "show board to blue": ["The board is shown: 7."],
    "show first(deck) to Side": ["Shown: King."],
    "show card": ["Shown: Ace."],
    "show card.cost": ["The cost is shown: 3."],
    "show deck to red": [],
    'show take(deck) to red\n  log "{count(deck)} left."': ["1 left."],
    "show = 1\n  show show + 1": ["Shown: 2."],
}


@pytest.mark.parametrize("steps", LINES)
def test_what_blue_reads(steps, tmp_path):
    match = Match(compiled(tmp_path, f'{WORLD}  {steps}\n  draw "over"'), listeners=("blue",))
    assert match.log("blue") == LINES[steps]


def test_text_is_for_log(tmp_path):
    (found,) = errors(tmp_path, f'{WORLD}  show "Hello."')
    assert (found.message, found.hint) == ("'show' needs a thing, and this is text.", "Use 'log' for text.")


def test_nothing_cannot_be_shown(tmp_path):
    (found,) = errors(tmp_path, f"procedure rest: nothing\n{WORLD}  show rest()")
    assert found.code == "type"


def test_a_value_cannot_show(tmp_path):
    (found,) = errors(tmp_path, "value peek gives number:\n  show 1\n  return 1")
    assert found.message.endswith("cannot show.")
