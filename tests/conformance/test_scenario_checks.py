"""What lint says about a Wizard Kings scenario's forces, board, spells and endings."""

import pytest

from scenarist import pipeline
from scenarist.front import sources

# A line that ends in a comment is at fault. The comment is the check's name and a piece of its message.
FORCES = """
board:
  | map_03 | map_05 |
side orcs(army: Orcs, home: map_05)
side amazons(army: Amazons, home: map_03)
set turn_limit = 9
forces orcs:
  | type   | steps | count | at   |
  | Goblin | 7     | 1     |      |  # force-fits: at most 4 steps, not 7
  | Troll  | 2     | 2     |      |
  | Bowlyn | 2     | 1     |      |  # own-army: a Bowlyn is a block of the Amazons
  | Troll  | 2     | 2     |      |  # force-fits: only 3 Troll blocks, and this makes 4
  pieces: 4  # force-size: lists 6 blocks, but may have only 4
  deploy in: [khara, zard]  # on-board: Zard is on map 1
forces amazons:
  budget: 1  # force-fits: 1 gold cannot buy
forces fleet of orcs:
  | type | count |
  | Boat | 1     |
  deploy in: [khara, koro]  # force-fits: a Boat has nowhere to deploy
forces crowd of amazons:
  | type   | count |
  | Amazon | 3     |
  deploy in: [salahn, qadesh]
  at most: 1  # force-fits: 3 blocks do not fit in this force's 2 places
spell song "An Elven song":
  caster: Wicana  # spell-casters: no side can have Wicana
  during: combat
  effect: mend(caster)
spell doom "Doom":
  caster: wizards
  cost: 4  # spell-prices: it costs 4 steps, and a caster has at most 4
  during: combat
  effect: mend(caster)
victory:
  after game_turn:
    orcs win "rich" when city_gold(orcs) >= 21  # enough-cities: 21 gold of cities, but the whole board has 20
  after game_turn when last_turn: amazons win "time"
"""
SPREAD = """
board:
  | map_03 | map_05 | map_01 |
side orcs(army: Orcs, home: map_05)
side amazons(army: Amazons, home: map_03)
side elves(army: Elves, home: map_01)
set turn_limit = 9
forces orcs:
  | type   | count |
  | Goblin | 4     |
  | Orc    | 3     |
  deploy in: first(home_cities(orcs))  # force-spread: 7 blocks deploy in one hex, which holds 6
forces amazons:
  | kind   | cost | count |
  | wizard | 2    | 1     |
  | castle | 2    | 2     |
  total: 20  # force-total: the blocks cost 24
  deploy in: [salahn, qadesh]
  at least: 2  # force-spread: it takes 4 blocks to fill these places, and the side has 3
forces elves:
  | type   | count |
  | Glader | 5     |
  deploy in: [ardyn, zard]
  at least: 3  # force-spread: asks for 3 blocks where 2 may stand
  at most: 3 if hex == ardyn else 2
  arrives: 10  # force-in-time: arrives on turn 10, and the last turn is 9
victory:
  after game_turn when last_turn: Side win "time"
"""
SORTS = """
board:
  | map_03 | map_05 |
side orcs(army: Orcs, home: map_05)
side amazons(army: Amazons, home: map_03)
forces orcs:
  | kind   | steps | count |
  | castle | 5     | 1     |  # row-sorts: No block of this sort has 5 steps
  | wizard | 2     | 4     |  # row-sorts: asks for 4 blocks, but the roster has 3
rule fanfare "A fanfare":
  before muster: log "Trumpets."
"""
BOARD = """
board:
  | map_01 |                   |
  | map_04 |                   |
  | map_02 |                   |
  |        | [map_07, map_08]  |  # maps-joined: cut off
side elves(army: Elves, home: map_01)
side orcs(army: Orcs, home: map_02)
set turn_limit = 1  # objective-in-reach: No attacker can reach Ardyn before turn
forces everyone:
  budget: 30
victory:
  after game_turn: orcs win "city" when ardyn.holder == orcs
  after game_turn: orcs win "isle" when redheart.holder == orcs  # on-board: only if map 7 is picked
  after game_turn when last_turn: elves win "time"
"""


def checked(folder, body):
    path = folder / "mistakes.scn"
    path.write_text(f'scenario "Mistakes" extends "wizard-kings"{body}')
    return [one for one in pipeline.lint(path) if one.code.startswith("check") or one.severity == "error"]


@pytest.mark.parametrize(
    "body",
    [FORCES, SPREAD, *(pytest.param(body, marks=pytest.mark.full) for body in (SORTS, BOARD))],
    ids=["forces", "spread", "sorts", "board"],
)
def test_each_fault_is_found_at_its_line(tmp_path, body):
    lines = enumerate(body.splitlines(), 1)
    faults = [(number, *line.split("  # ")[1].split(": ", 1)) for number, line in lines if "  # " in line]
    found = checked(tmp_path, body)
    assert [(one.place.line, one.code) for one in found] == [(n, f"check-{name}") for n, name, _ in faults]
    for one, (_, _, words) in zip(found, faults, strict=True):
        assert words in one.message


@pytest.mark.full
def test_a_city_behind_rivers_is_blamed_on_its_line_of_the_drawing(tmp_path):
    drawn = (sources.locate("wizard-kings").parent / "base/maps/map-01.scn").read_text()
    drawn = drawn[drawn.index("drawing of") :].replace("map_01", "vale").replace("Langara", "Lorien ")
    for city in ("Ardyn", "Romakyn", "Fernhold", "Zard", "Jak", "Hopenkeep"):
        drawn = drawn.replace(city, ".".center(len(city)))
    start = """
extend Map: vale
extend City:
  | name   | map  | worth |
  | lorien | vale | 3     |
board:
  | vale | map_05 |
side orcs(army: Orcs, home: map_05)
"""
    assert not checked(tmp_path, start + drawn)
    moat = 'rule moat "Moat":\n  after lay_board:\n    for way in Direction: set_border(lorien, way, river)\n'
    (one,) = checked(tmp_path, start + drawn + moat)
    assert one.code == "check-cut-off" and "Lorien" in one.place.excerpt and "TTT" in one.place.excerpt


def test_checks_keep_quiet_where_a_rule_changes_what_they_would_judge(tmp_path):
    body = """
board:
  | map_03 | map_05 |
side orcs(army: Orcs, home: map_05)
side amazons(army: Amazons, home: map_03)
set turn_limit = 9
spell doom "Doom":
  caster: Necrom
  cost: 4
  during: combat
  effect: mend(caster)
victory:
  after game_turn:
    orcs win "gold" when city_gold(orcs) >= 40
    amazons win "time" when last_turn
"""
    rule = """rule later "Things change on the second turn":
  after game_turn when turn == 2: place_block(orcs, Necrom, 4, khara)
  modify spell_cost(spell, caster) - 2 when turn > 2
  modify city_worth(city) * 3 when turn > 2
"""
    codes = {one.code for one in checked(tmp_path, body)}
    assert codes == {"check-spell-casters", "check-spell-prices", "check-enough-cities"}
    assert not checked(tmp_path, body + rule)
