"""The strategy and the guesses of Wizard Kings."""

from collections import Counter

import pytest

from scenarist import pipeline
from scenarist.balance.simulation import simulate
from scenarist.bots.guessing import guess
from scenarist.bots.seats import bots_for
from scenarist.matches.match import Match


def played(name, games, *bots):
    game = pipeline.load(f"wizard-kings/{name}")
    summary = simulate(game, games, 1, jobs=1, max_decisions=8000, bots=bots_for(game, bots))
    assert not summary.faults, summary.diagnostics
    return summary


def guessed(name, seat, decisions):
    """Yields the true fields, and the fields as the seat guesses them."""
    game = pipeline.load(f"wizard-kings/{name}")
    for seed in range(4):
        match = Match(game, seed, started=False)
        match.play_out(decisions)
        if match.question:
            truth = match.view().fields
            guess(match.machine, seat, seed)
            yield truth, match.view().fields


def army(fields, side):
    return Counter(
        kind for block, kind in fields["Block.type"].items() if fields["Block.owner"][block] == side
    )


def test_the_strategy_beats_random_from_either_seat():
    wins = [played("booty-raid", 10, "random", f"{seat}=strategy").wins[seat] for seat in ("orcs", "amazons")]
    assert sum(wins) >= 18


def test_hidden_blocks_are_guessed_from_the_forces_table():
    guesses = list(guessed("booty-raid", "amazons", 40))
    assert any(made["Block.type"] != truth["Block.type"] for truth, made in guesses)
    for truth, made in guesses:
        assert army(made, "amazons") == army(truth, "amazons")
        assert army(made, "orcs").keys() <= army(truth, "orcs").keys()
        assert army(made, "orcs")["Orc"] == 4


@pytest.mark.parametrize("decisions", [40, 300])
def test_the_guessed_treasure_is_what_is_left_in_the_vaults(decisions):
    def treasure(fields):
        return sorted(fields["City.treasure"][city] for city in ("khara", "koro", "olom"))

    guesses = list(guessed("booty-raid", "amazons", decisions))
    assert guesses
    for truth, made in guesses:
        assert treasure(made) == treasure(truth)
        assert sum(made["City.treasure"].values()) == 60 - truth["booty"]


@pytest.mark.full
def test_a_guess_leaves_the_raiders_one_skull():
    assert {army(made, "raiders")["Red_Skull"] for _, made in guessed("hells-cargo", "pursuers", 60)} == {1}


@pytest.mark.full
@pytest.mark.parametrize("name", ["barbarian-raid", "book-of-dominion", "dragonia", "exxxtreme-conquest"])
def test_games_with_no_last_turn_still_end(name):
    assert played(name, 10).unfinished <= 2
