"""The PettingZoo environment."""

import numpy as np
import pytest
from pettingzoo.test import api_test, render_test, seed_test
from scratch import game_file

import scenarist
from scenarist.pettingzoo import env

LARGE = ("wizard-kings/booty-raid", "drakon", "wraith-king", "crystal-of-power", "classics/othello")


# These are advice on style: that agents be called player_0, and that observations be no dictionaries.
@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    "name",
    ["classics/kuhn-poker", "castle-quest", *(pytest.param(one, marks=pytest.mark.full) for one in LARGE)],
)
def test_pettingzoos_own_tests(name):
    game = scenarist.load(name)
    api_test(env(game), num_cycles=100)
    seed_test(lambda: env(game), num_cycles=50)
    render_test(lambda render_mode: env(game, render_mode=render_mode))


def test_a_human_is_shown_each_line_once(capsys):
    table = env("classics/tic-tac-toe", render_mode="human")
    table.reset(seed=1)
    for _ in range(2):
        table.step(min(table.infos[table.agent_selection]["options"]))
    capsys.readouterr()
    assert table.render() is None
    assert capsys.readouterr().out.strip() == table._state.view(table.agent_selection).board.strip() != ""


SECRET = """
table Card: ace, two, three
var deck: list of Card up to 3 = [ace, two, three], hidden
field Side.bid: -5..400, seen by it
field Side.kept: set of Card
procedure play:
  shuffle deck
  blue.kept = [three]
  red secretly chooses bid in [-5, 1, 400]
  red.bid = bid
  if blue agrees to "lose": red wins "agreed"
  draw "refused"
"""


def after_bidding(game, seed, bid):
    table = env(game)
    table.reset(seed=seed)
    table.step(next(number for number, part in table.infos["red"]["options"].items() if part == bid))
    return table


def test_an_observation_holds_only_what_the_seat_sees(tmp_path):
    game = scenarist.load(game_file(tmp_path, SECRET))
    tables = [after_bidding(game, seed, bid) for seed, bid in enumerate((-5, 1, 400))]
    layout = tables[0].layout
    blue, red = ([table.observe(seat)["observation"] for table in tables] for seat in ("blue", "red"))
    assert all(np.array_equal(blue[0], seen) for seen in blue)
    assert [list(seen[layout["Side.bid"]]) for seen in red] == [[1, bid, 2, 0] for bid in (-5, 1, 400)]
    assert list(blue[0][layout["deck"]][:5]) == [2, 3, 0, 0, 0]
    assert list(blue[0][layout["Side.kept"]]) == [1, 0, 0, 0, 0, 1, 1, 0, 0, 1]
    assert not tables[0].observe("red")["action_mask"].any() and not tables[0].infos["red"]["options"]


@pytest.mark.parametrize(
    ("answer", "rewards"), [(True, {"red": 1, "blue": -1}), (False, {"red": 0, "blue": 0})]
)
def test_rewards(tmp_path, answer, rewards):
    table = after_bidding(scenarist.load(game_file(tmp_path, SECRET)), 1, 1)
    with pytest.raises(ValueError, match="not legal"):
        table.step(0)
    table.step(next(number for number, part in table.infos["blue"]["options"].items() if part is answer))
    assert table.rewards == rewards and all(table.terminations.values())


def test_a_long_game_is_truncated():
    table = env("classics/kuhn-poker", max_decisions=1)
    table.reset(seed=1)
    table.step(next(iter(table.infos["opener"]["options"])))
    assert all(table.truncations.values()) and not any(table.terminations.values())
