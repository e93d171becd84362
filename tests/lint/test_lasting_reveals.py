"""Each reveal that goes on showing what comes later is marked."""

from textwrap import dedent

import pytest
from scratch import findings

WORLD = """table Card: ace, king
field Side.hand: list of Card up to 9, seen by it
var plan: 0..9, hidden
window turn
procedure deal: red.hand += random(Card)
"""
CASES = {
    "a later round deals again": """
        action peek during turn: reveal red.hand to blue  # lasts
        procedure play:
          repeat 2:
            deal()
            offer turn to blue
    """,
    "the caller deals again": """
        procedure peek: reveal red.hand  # lasts
        procedure play:
          peek()
          deal()
    """,
    "it is concealed, or is no list": """
        procedure play:
          reveal red.hand
          reveal plan
          plan = 1
          conceal red.hand
          deal()
    """,
    "a showdown ends the game": """
        procedure showdown:
          for side in Side: reveal side.hand
          if ace in red.hand: red wins "ace"
          blue wins "no ace"
        action call during turn: showdown()
        procedure play:
          repeat:
            deal()
            offer turn to blue or pass
    """,
    "it only shrinks": """
        procedure play:
          deal()
          reveal red.hand
          red.hand -= ace
          red.hand = []
    """,
}


@pytest.mark.parametrize("case", CASES)
def test_just_the_marked_reveals_last(case, tmp_path):
    body = WORLD + dedent(CASES[case])
    marked = [number for number, line in enumerate(body.splitlines(), 3) if line.endswith("# lasts")]
    assert [one.place.line for one in findings(tmp_path, body, "lasting-reveal")] == marked
