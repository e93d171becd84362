"""Tables of results, sides that cannot win, and endings that clash or may not come."""

import pytest
from scratch import findings

CODES = (
    "result-gap",
    "result-overlap",
    "out-of-reach",
    "cannot-win",
    "cannot-end",
    "open-end",
    "endings-clash",
)
GAME = """
const goal = 70
table Fate: good, fair, bad
var fate: Fate = good
var turn: 0..99
var loot: 0..60
var lead: number
field Side.score: 0..50, clamped
value last_turn = turn >= 5
procedure play:
  repeat: round()
procedure round:
  turn += 1
  loot += 10
  lead += roll(d6) - 3
  fate = random(Fate)
  for side in Side: side.score += roll(d6)
victory:
"""
RED, BLUE = 'red wins "r"', 'blue wins "b"'


@pytest.mark.parametrize(
    ("moment", "lines", "expected"),
    [
        ("when last_turn, by loot", [f"0..20: {RED}", f"30..60: {BLUE}"], {}),
        ("when last_turn, by loot", [f"0..25: {RED}", f"25..60: {BLUE}"], {}),
        ("when last_turn, by loot", [f"10: {RED}", f"30..50: {BLUE}"], {"result-gap": "is 0, 20 or 60."}),
        ("when loot >= 30, by loot", [f"30: {RED}", f"40..60: {BLUE}"], {}),
        (", by loot", [f"10: {RED}", f"60: {BLUE}"], {}),
        ("when last_turn, by loot", [f"0..30: {RED}", f"20..60: {BLUE}"], {"result-overlap": "is 20 or 30."}),
        ("when last_turn, by loot", [f"30: {RED} when lead > 0", f"0..60: {BLUE}"], {}),
        ("when last_turn, by loot", [f"15: {RED}", f"0..60: {BLUE}"], {"out-of-reach": "0..60 by 10"}),
        ("when last_turn, by lead", [f"1..9: {RED}", f"-9..-1: {BLUE}"], {"result-gap": "lead is 0."}),
        ("when last_turn, by fate", [f"good: {RED}", f"bad: {BLUE}"], {"result-gap": "fate is fair."}),
        ("", [f"{RED} when loot >= goal", f"{BLUE} when lead > 9"], {"out-of-reach": "at least 70"}),
        ("", [f"{RED} when lead > 9", 'draw "d" when last_turn'], {"cannot-win": "'blue'"}),
        ("", ['only(s in Side where s.score > 9) wins "s"'], {}),
        ("when last_turn", [f"{RED} when lead > 0", f"{BLUE} when lead < 0"], {"open-end": "lead is 0."}),
        ("when last_turn", [f"{RED} when lead > 0", f"{BLUE} when lead <= 0"], {}),
        ("when turn >= 5", [f"{RED} when lead > 0", f"{BLUE} when lead < 0"], {}),
        ("", [f"{RED} when lead >= 3", f"{BLUE} when lead <= 3"], {"endings-clash": "when lead is 3."}),
        ("", ['draw "d" when lead == 3', f"{RED} when lead >= 3", f"{BLUE} when lead <= 3"], {}),
        ("", [f"{RED} when lead >= 9", f"{BLUE} when lead >= 3"], {}),
        ("", [f"{RED} when lead >= 3", f"{BLUE} when lead >= 9"], {"endings-clash": "at least 9"}),
        ("", [f"{RED} when lead >= 3", f"{BLUE} when loot >= 30"], {}),
        (
            "when last_turn",
            [f"{RED} when red.score >= 20", f"{BLUE} when blue.score >= 20", 'draw "d"'],
            {"endings-clash": "on the last turn"},
        ),
    ],
)
def test_what_is_said_of_a_victory(tmp_path, moment, lines, expected):
    body = f"{GAME}  after round {moment}:\n" + "".join(f"    {line}\n" for line in lines)
    found = findings(tmp_path, body, *CODES)
    assert [one.code for one in found] == list(expected)
    assert all(expected[one.code] in one.message for one in found)


def test_endings_after_a_procedure_that_never_runs(tmp_path):
    body = f'{GAME}  after tally: Side win "all"\nprocedure tally: loot = 0\n'
    (one,) = findings(tmp_path, body, *CODES)
    assert (one.code, one.place.excerpt.strip()) == ("cannot-end", 'after tally: Side win "all"')
