from pathlib import Path

import scenarist


def test_an_answer_may_be_given_part_by_part_and_a_state_says_where_it_stands():
    state = scenarist.load(Path(__file__).parents[1] / "games" / "liars-dice.scn").start(seed=1)
    state.apply("bid", 2, 5)
    assert state.view("blue").log[-1] == "Red: bid 2 showing 5."
    assert repr(state) == """<scenarist.State "Liar's Dice", seed 1, blue to answer bidding>"""
