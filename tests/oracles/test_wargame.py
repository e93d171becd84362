"""The `wargame` module against plain arithmetic, and its checks against planted slips."""

from collections import Counter
from fractions import Fraction
from itertools import product

import pytest
from scratch import write

from scenarist import pipeline
from scenarist.front import sources
from scenarist.matches.match import Match

EXAMPLE = "examples/hex-and-counter"
# Written out again, so that a slip in the game's own table shows.
TABLE = {
    Fraction(1, 2): "AL AL AL AR AR EX",
    Fraction(1): "AL AR AR EX DR DR",
    Fraction(3, 2): "AR AR EX DR DR DL",
    Fraction(2): "AR EX DR DR DL DL",
    Fraction(3): "EX DR DR DL DL DX",
    Fraction(4): "DR DL DL DL DX DX",
}
CODES = ["AL", "AR", "EX", "DR", "DL", "DX"]


def figures_logged(folder, body):
    match = Match(pipeline.load(write(folder, f'scenario "Probe" extends "{EXAMPLE}"\n{body}')), seed=1)
    assert match.result
    return [list(map(int, line.split()[1:])) for line in match.log(None) if line.startswith("= ")]


def test_each_attack_gets_the_result_that_the_table_gives(tmp_path):
    body = """
var shift: -3..3
rule shifted "More columns": modify column_shift + shift
replace procedure play:
  Hussars.at = 0403
  for attack in 1..20:
    for defence in 1..7:
      Guards.attack = attack
      Hussars.defence = defence
      if basic_odds([Guards], 0403) == none: skip
      for columns in [-3, -1, 0, 2]:
        shift = columns
        for die in 1..6:
          log "= {attack} {defence} {shift} {die} {position(result_of(final_odds([Guards], 0403), die))}"
  draw "done"
"""
    expected = []
    for attack, defence, shift, die in product(range(1, 21), range(1, 8), (-3, -1, 0, 2), range(1, 7)):
        if reached := sum(Fraction(attack, defence) >= odds for odds in TABLE):
            column = list(TABLE.values())[min(max(reached + shift, 1), 6) - 1]
            expected.append([attack, defence, shift, die, CODES.index(column.split()[die - 1]) + 1])
    assert figures_logged(tmp_path, body) == expected


@pytest.mark.full
def test_fights_come_out_as_often_as_the_table_says(tmp_path):
    body = """
rule tell "Only tells": instead of apply_result(result): log "= {position(result)}"
replace procedure play:
  Hussars.at = 0403
  repeat 1200: fight([Guards], 0403)
  draw "done"
"""
    seen = Counter(CODES[place - 1] for (place,) in figures_logged(tmp_path, body))
    faces = Counter(TABLE[Fraction(6, 2)].split())
    assert seen.keys() == faces.keys()
    # Chi-squared with 3 degrees of freedom passes 16.3 once in a thousand times.
    assert sum((seen[code] - 200 * many) ** 2 / (200 * many) for code, many in faces.items()) < 16.3


@pytest.mark.parametrize("even_low", [True, pytest.param(False, marks=pytest.mark.full)])
def test_distances_and_neighbours_are_those_of_cube_coordinates(tmp_path, even_low):
    text = f"""
      game "Bare"
      use "wargame"
      sides red, blue
      set even_columns_low = {"yes" if even_low else "no"}
      extend Result: miss
      extend Odds:
        | name | attack | defence | results |
        | even | 1      | 1       | [miss]  |
      replace procedure play:
        for a in Hex:
          for b in Hex: log "{{a}} {{b}} {{distance(a, b)}} {{count(h in neighbours(a) where h == b)}}"
        draw "done"
      """

    def cube(name):
        column, row = int(name[:2]), int(name[2:])
        slant = row - (column + even_low) // 2
        return column, slant, -column - slant

    lines = [line.split() for line in Match(pipeline.load(write(tmp_path, text))).log(None)[: 48 * 48]]
    assert len(lines) == 48 * 48
    for a, b, distance, is_next in lines:
        steps = max(abs(one - other) for one, other in zip(cube(a), cube(b), strict=True))
        assert (int(distance), int(is_next)) == (steps, steps == 1)


SLIPS = {
    "This terrain is not in the middle": ("| / 0101 \\ ____ /", "| / 0101 \\ TTT  /"),
    "This is not on a hexside": ("/ 0501 \\", "/ ~~~~ \\"),
    "This is not where hex 0105": ("/ 0901 \\", "/ 0105 \\"),
    "3:2 is no better for the attacker than 1:1": ('"3:2" | 3 ', '"3:2" | 2 '),
    "4:1 has no result for a roll of 6": ("DL, DX, DX]", "DX, DX]"),
    "No roll gives never": ("  | DX   |", '  | NV | "never" | | | | |\n  | DX   |'),
    "Town Watch starts in 1107, where no counter can go": ("| 1004 |         |", "| 1107 |         |"),
    "0203 starts over its stacking limit": ("| 0303 |", "| 0203 |"),
    "Hussars starts in 0205 with an enemy": ("| 0804 |", "| 0205 |"),
    "Guards starts out of supply": ("[0102, 0103, 0104]", "[0602]"),
    "Guards is stronger when it is reduced": ("| 6      | 5 ", "| 2      | 5 "),
    "Old Regiment arrives on turn 9": ("| 4       | [1103", "| 9       | [1103"),
    "Volunteers has no hex to start in": ("[0103, 0104] |", "|"),
    "No counter can get to Millby": ("millby  | 0705", "millby  | 1007"),
}


def test_lint_finds_each_slip(tmp_path):
    text = sources.bundled()[EXAMPLE].read_text(encoding="utf-8")
    for right, wrong in SLIPS.values():
        assert text.count(right) == 1, right
        text = text.replace(right, wrong)
    said = " ".join(one.message for one in pipeline.lint(write(tmp_path, text)))
    assert [words for words in SLIPS if words not in said] == []
