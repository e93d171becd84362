"""Whether a query faults depends neither on the build nor on the seed."""

import pytest
from scratch import game_file

from scenarist import pipeline
from scenarist.matches.match import Match
from scenarist.runtime.machine import Fault

WORLD = """\
table Hex(height: 0..3 = 2, above: Hex or none):
  | name | above |
  | hill | vale  |
  | vale |       |
piece Block up to 4:
  owner: Side
  at: Hex or none
var two: 0..9 = 2
window main
value high = hex in Hex where hex.above.height > 1
value few gives list of number up to 1 = 1..two
action climb(hex in Hex where hex.above.height > 1) during main: nothing
procedure play:
  new Block(owner: red, at: hill)
  new Block(owner: blue)
"""


def outcomes(folder, step):
    path, found = game_file(folder, f'{WORLD}  {step}\n  draw "over"'), set()
    for optimize in (True, False):
        game = pipeline.load(path, optimize=optimize)
        for seed in range(8):
            match = Match(game, seed, "python", started=False)
            try:
                match.play_out()
                found.add(match.log()[0])
            except Fault as fault:
                found.add(fault.diagnostic.code)
    return found


@pytest.mark.parametrize(
    ("expression", "outcome"),
    [
        # Every piece is tested, from left to right.
        ("count(b in Block where b.at.height > 1 and b.owner == red)", "none"),
        ("count(b in Block where b.owner == red and b.at.height > 1)", "1"),
        ("count(b in Block where b.at != none and b.at.height > 1 and b.owner == red)", "1"),
        ("any(b in Block where b.at.height > 1)", "none"),
        ("all(b.at.height < 1 for b in Block)", "none"),
        ("first(b in Block where b.at.height > 1).owner", "none"),
        ("position(2, (b.at.height for b in Block))", "none"),
        ("2 in (b.at.height for b in Block)", "none"),
        # Rows are tested in order, as far as is needed.
        ("any(hex in Hex where hex.above.height > 1)", "yes"),
        ("first(hex in Hex where hex.above.height > 1)", "Hill"),
        ("hill in (hex in Hex where hex.above.height > 1)", "yes"),
        ("count(hex in Hex where hex.above.height > 1)", "none"),
        # A value is worked out whole.
        ("any(high)", "none"),
        ("hill in high", "none"),
        ("count(few)", "range"),
    ],
)
def test_expressions(tmp_path, expression, outcome):
    assert outcomes(tmp_path, f'log "{{{expression}}}"') == {outcome}


@pytest.mark.parametrize(
    "step",
    ["for hex in Hex where hex.above.height > 1: break", "for hex in high: break", "offer main to red"],
)
def test_a_loop_or_an_action_tests_all_its_things_first(tmp_path, step):
    assert outcomes(tmp_path, step) == {"none"}
