"""How often the bots pass."""

import pytest
from scratch import compiled

from scenarist.balance.simulation import simulate
from scenarist.bots.seats import bots_for

GAMES = 20_000
POINTS = "table Point: a, b, c, d, e, f, g, h, i\n"


@pytest.mark.parametrize(
    ("actions", "share"),
    [
        (["one(p: Point)"], 1 / 10),
        (["one(p in Point where p > f)"], 1 / 4),
        (["one(n in 1..30 where n mod 5 == 0, p: Point)"], 1 / 7),
        (["one(who = actor, p: Point)"], 1 / 10),
        (["one(p in Point where p > i)"], 1),
        (["one", "two", "three"], 1 / 4),
        (["one", "two", "three(p in Point where p == a)"], 1 / 4),
        (["one(p: Point)", "two(p in Point where p > i)"], 1 / 10),
        (["one(p: Point)", "two(p: Point)"], 1 / 15),
    ],
)
def test_random_passes_as_often_as_it_takes_one_option(tmp_path, actions, share):
    body = POINTS + "window turn\n" + "".join(f'action {one} during turn: draw "acted"\n' for one in actions)
    body += 'procedure play:\n  offer turn to red or pass\n  red wins "passed"'
    passed = simulate(compiled(tmp_path, body), GAMES, 1).wins["red"]
    assert passed / GAMES == pytest.approx(share, abs=0.01)


def test_random_closes_a_phase_as_often_as_it_takes_an_action(tmp_path):
    body = POINTS + 'window turn\naction one(p: Point) during turn: draw "acted"\n'
    body += 'procedure play:\n  offer turn to red until pass\n  red wins "passed"'
    assert simulate(compiled(tmp_path, body), GAMES, 1).wins["red"] / GAMES == pytest.approx(0.5, abs=0.01)


def test_rollouts_go_on_through_a_long_phase(tmp_path):
    """A rollout that passed every other time would never see the twelfth step."""
    body = """
        window walk
        var steps: 0..12
        action step(way: 1..200) during walk:
          steps += 1
          if steps == 12: red wins "arrived"
        procedure play:
          red chooses plan in 1..2
          if plan == 1: draw "stayed"
          offer walk to red until pass
          blue wins "gave up"
        """
    game = compiled(tmp_path, body)
    assert simulate(game, 10, 1, bots=bots_for(game, ["mcts:60"])).wins["red"] == 10


@pytest.mark.parametrize(
    "actions", [["one(p: Point)"], ["one", "two(p in [a], q: Point)", "three(p in [a])"]]
)
def test_the_search_finds_a_pass_that_wins(tmp_path, actions):
    body = POINTS + "window turn\n" + "".join(f'action {one} during turn: draw "acted"\n' for one in actions)
    game = compiled(tmp_path, body + 'procedure play:\n  offer turn to red or pass\n  red wins "passed"')
    assert simulate(game, 20, 1, bots=bots_for(game, ["mcts:50"])).wins["red"] == 20
