"""A loop that asks a side which has stopped fitting, and circles that go through a query or a loop."""

import pytest
from scratch import findings

TURNS = """
field Side.alive: yes/no = yes
field Side.gold: 0..9 = 3, clamped
var living: set of Side = Side
var fallen: set of Side
piece Man up to 4:
  owner: Side or none
window acting
action act(foe in Side, man in Man) during acting: {deed}
value in_game(side: Side) = side.alive
value players = side in Side where side.alive
procedure kill(side: Side): side.alive = no
procedure turn(side: Side): offer acting to side or pass
procedure careful_turn(side: Side):
  if side.alive: turn(side)
procedure play:
  for side in {sides}:
    {steps}
  draw "over"
"""
ALIVE, RICH = "Side where side.alive", "Side where side.gold > 0"


def stale(folder, sides, deed, steps):
    found = findings(folder, TURNS.format(sides=sides, deed=deed, steps=steps), "stale-loop")
    return [one.code for one in found]


@pytest.mark.parametrize(
    ("sides", "deed", "steps"),
    [
        (ALIVE, "foe.alive = no", "offer acting to side or pass"),
        (ALIVE, "kill(foe)", "turn(side)"),
        (ALIVE, "nothing", "side chooses foe in Side\n    kill(foe)"),
        ("Side where in_game(side)", "kill(foe)", "turn(side)"),
        ("players", "kill(foe)", "turn(side)"),
        (RICH, "foe.gold -= 1", "turn(side)"),
        ("living", "living -= foe", "turn(side)"),
        ("Side where side not in fallen", "fallen += foe", "turn(side)"),
    ],
)
def test_a_side_is_asked_though_it_no_longer_fits(tmp_path, sides, deed, steps):
    assert stale(tmp_path, sides, deed, steps) == ["stale-loop"]


@pytest.mark.parametrize(
    ("sides", "deed", "steps"),
    [
        (ALIVE, "kill(actor)", "turn(side)"),
        (ALIVE, "foe.alive = yes", "turn(side)"),
        (ALIVE, "kill(foe)", "careful_turn(side)"),
        (ALIVE, "kill(foe)", "if not in_game(side): skip\n    turn(side)"),
        (ALIVE, "nothing", "kill(random(Side))"),
        (ALIVE, "\n  if man.owner == actor: kill(man.owner)", "turn(side)"),
        (RICH, "foe.gold += 1", "turn(side)"),
        ("living", "living -= actor", "turn(side)"),
        ("living", "living += foe", "turn(side)"),
        ("Side ordered by side.gold", "foe.gold -= 1", "turn(side)"),
        ("Side preferring highest side.gold", "foe.gold -= 1", "turn(side)"),
    ],
)
def test_a_loop_whose_sides_still_fit_is_let_be(tmp_path, sides, deed, steps):
    assert stale(tmp_path, sides, deed, steps) == []


MIGHT = """
table Fort: east, west
piece Man up to 4:
  rank: 0..3
value wall(fort: Fort) gives number = 1
value might(man: Man) gives number = 1
value total gives number:
  let sum_so_far = 0
  for man in Man: sum_so_far += might(man)
  return sum_so_far
procedure hit(side: Side): log "Hit."
rule r "R":
  """


@pytest.mark.parametrize(
    ("clause", "expected"),
    [
        ("modify wall + 1 when any(other in Fort where wall(other) < 3)", ["self-dependent"]),
        ("modify wall + 1 when all(wall(other) < 3 for other in Fort)", ["self-dependent"]),
        ("modify wall + max(wall(other) for other in Fort)", ["self-dependent"]),
        ("modify might + count(other in Man where other.rank > 0 and might(other) > 2)", ["self-dependent"]),
        ("modify might + count(other in Man preferring highest might(other))", ["self-dependent"]),
        ("modify might(man) + sum(might(other) for other in Man where other != man)", ["self-dependent"]),
        (
            "modify might(man) + 1 when any(o in Man where o.rank == man.rank and might(o) > 2)",
            ["self-dependent"],
        ),
        ("modify might + total", ["self-dependent"]),
        ("modify might(man) + 1 when any(o in Man where o.rank > man.rank and might(o) > 2)", []),
        ("modify might(man) + 1 when man.rank == 0 and any(o in Man where o.rank > 0 and might(o) > 2)", []),
        ("modify wall + max((position(other) for other in Fort), default: wall(east))", []),
        ("after hit:\n    for side in Side: hit(side)", ["trigger-cycle"]),
        ("after hit(side):\n    for other in Side where other > side: hit(other)", []),
    ],
)
def test_circles_through_queries_and_loops(tmp_path, clause, expected):
    found = findings(tmp_path, f"{MIGHT}{clause}\n", "self-dependent", "trigger-cycle")
    assert [one.code for one in found] == expected
