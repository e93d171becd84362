"""A round of Wizard Kings combat has the odds that icepool works out exactly."""

from math import sqrt

import icepool

from scenarist import pipeline
from scenarist.balance.simulation import simulate

# The order of fire is the archer (A), the guard (B, defending) and the rider (B, attacking).
ONE_ROUND = """
scenario "One round" extends "wizard-kings"

board:
  | map_01 |

sides red, blue

extend UnitType:
  | name        | max_steps | rank | fire |
  | Test_archer | 4         | A    | 2    |
  | Test_guard  | 4         | B    | 4    |
  | Test_rider  | 4         | B    | 3    |

value left(type: UnitType) = sum(block.steps for block in Block where block.type == type)

rule all_fire "Nobody holds":
  forbid hold

replace procedure play:
  lay_board()
  let ground = first(hex in hexes where hex.terrain == clear and hex.city == none)
  place_block(blue, Test_guard, 4, ground)
  place_block(red, Test_archer, 2, ground)
  place_block(red, Test_rider, 3, ground)
  fight(ground)

victory:
  after combat_round:
"""
ENDING = '    draw "{}" when left(Test_archer) == {} and left(Test_guard) == {} and left(Test_rider) == {}\n'


def hits(dice, firepower):
    return dice @ (icepool.d6 <= firepower)


def guard_hit(archer, guard, rider, count):
    return archer, max(0, guard - count), rider


def attackers_hit(archer, guard, rider, count):
    """Each hit falls on the strongest. A random bot picks evenly between equals."""
    if count == 0 or archer == rider == 0:
        return icepool.Die([(archer, guard, rider)])
    ways = [(archer - 1, guard, rider)] * (archer >= rider) + [(archer, guard, rider - 1)] * (rider >= archer)
    return icepool.Die([attackers_hit(*steps, count - 1) for steps in ways])


def exact_odds():
    """A die whose faces are the steps left to the archer, the guard and the rider."""
    steps = icepool.Die([(2, 4, 3)])
    steps = steps.map(lambda now: hits(now[0], 2).map(lambda count: guard_hit(*now, count)))
    steps = steps.map(lambda now: hits(now[1], 4).map(lambda count: attackers_hit(*now, count)))
    return steps.map(lambda now: hits(now[2], 3).map(lambda count: guard_hit(*now, count)))


def test_a_round_of_block_combat(full, tmp_path):
    odds, games = exact_odds(), 200_000 if full else 20_000
    endings = "".join(ENDING.format(steps, *steps) for steps in odds.outcomes())
    source = tmp_path / "one-round.scn"
    source.write_text(f'{ONE_ROUND}{endings}    draw "impossible"\n', encoding="utf-8")
    summary = simulate(pipeline.load(source), games, seed=1)

    assert sum(summary.endings.get(str(steps), 0) for steps in odds.outcomes()) == games, summary
    for steps in odds.outcomes():
        chance = float(odds.probability(steps))
        allowed = 4 * sqrt(games * chance * (1 - chance))
        assert abs(summary.endings.get(str(steps), 0) - games * chance) <= allowed, steps
