"""Charted routes, against a plain search in Python, while the ground changes."""

from itertools import product

import pytest
from scratch import game_file

from scenarist import pipeline
from scenarist.matches.match import Match

SIZE, FAR = 70, 1_000_000
GAME = """
grid Cell(x: 1..70)
var turn: 0..9
table Leap(by: -9..9, toll: 1..9):
  | name  | by | toll |
  | back  | -1 | 2    |
  | on    | 3  | 5    |
  | cheap | 3  | 1    |
  | far   | 7  | 4    |
value route(side: Side, a: Cell or none, b: Cell or none) = route_length(from: a, goal: b,
  step: leap in Leap where (here.x + turn + leap.toll) mod (3 + position(side)) != 0,
  to: Cell(here.x + leap.by){limits})
procedure play:
  repeat 3:
    turn += 1
    for side in Side:
      for a in [1, 30, 66, 99]:
        for b in [1, 2, 64, 70, 99]: log "{{route(side, Cell(a), Cell(b))}}"
  draw "over"
"""


def route(turn, side, start, goal, has_costs, within):
    costs = {start: 0} if start <= SIZE else {}
    for here in (waiting := list(costs)):
        for by, toll in ((-1, 2), (3, 5), (3, 1), (7, 4)):
            there, total = here + by, costs[here] + (toll if has_costs else 1)
            is_open = (here + turn + toll) % (3 + side) and 1 <= there <= SIZE
            if is_open and total <= within and total < costs.get(there, FAR):
                costs[there] = total
                waiting.append(there)
    return costs.get(goal, FAR)


@pytest.mark.parametrize(("has_costs", "within"), [*product((False, True), (FAR, 9))])
def test_a_chart_gives_what_a_search_does(tmp_path, has_costs, within):
    limits = ", cost: leap.toll" * has_costs + f", within: {within}" * (within < FAR)
    path = game_file(tmp_path, GAME.format(limits=limits))
    assert "[charted in 3]" in pipeline.tree(path, pipeline.AS_WRITTEN, "chart")
    cases = product((1, 2, 3), (1, 2), (1, 30, 66, 99), (1, 2, 64, 70, 99))
    expected = [str(route(*case, has_costs, within)) for case in cases]
    assert Match(pipeline.load(path)).log()[: len(expected)] == expected and len(set(expected)) > 4
