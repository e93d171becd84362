"""Tables of results, sides that cannot win, and endings that clash or may not come."""

import pytest
from scratch import findings, game_file, write

from scenarist import pipeline

CODES = (
    "result-gap",
    "result-overlap",
    "out-of-reach",
    "cannot-win",
    "cannot-end",
    "last-turn-gap",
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
LEADER = 'only(s in Side preferring highest s.score) wins "l"'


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
        (
            "when last_turn",
            [f"{RED} when lead > 0", f"{BLUE} when lead < 0"],
            {"last-turn-gap": "lead is 0."},
        ),
        ("when last_turn", [f"{RED} when lead > 0", f"{BLUE} when lead <= 0"], {}),
        ("when last_turn", [LEADER], {"last-turn-gap": "if there is a tie"}),
        ("when last_turn", [LEADER, 'draw "d"'], {}),
        ("when last_turn", [LEADER.replace("s.score", "s.score, then lowest position(s)")], {}),
        ("when turn >= 5", [LEADER], {}),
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


@pytest.mark.parametrize(("rounds", "expected"), [(4, ["last-turn-gap"]), (5, [])])
def test_the_best_of_an_odd_number_cannot_tie(tmp_path, rounds, expected):
    game = GAME.replace("for side in Side: side.score += roll(d6)", "let s = random(Side)\n  s.score += 1")
    body = f"{game}  after round when turn == {rounds}: {LEADER}\n"
    assert [one.code for one in findings(tmp_path, body, *CODES)] == expected


@pytest.mark.parametrize(
    ("more", "lines"),
    [
        ("", [2]),
        ('victory early:\n  after round when turn < limit: Side win "early" when loot > 50', [2]),
        ('victory time:\n  after round: draw "time" when last_turn', []),
        ('victory time:\n  after round: draw "time" when turn == 9', []),
        ('rule dusk "Dusk":\n  after round when last_turn: lead = 10', []),
    ],
)
def test_a_last_turn_that_is_set_and_ends_nothing(tmp_path, more, lines):
    game = GAME.replace("turn >= 5", "turn >= limit\nconst limit = 5")
    base = game_file(tmp_path, f'{game}  after round: Side win "far" when lead > 9\n')
    path = write(tmp_path, f'scenario "Long" extends "{base.stem}"\nset limit = 9\n{more}\n', "long.scn")
    assert [one.place.line for one in pipeline.lint(path) if one.code in CODES] == lines
