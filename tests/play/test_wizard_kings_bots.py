"""The strategy and the guesses of Wizard Kings."""

from collections import Counter

import pytest

from scenarist import pipeline
from scenarist.balance.simulation import simulate
from scenarist.bots.guessing import guess
from scenarist.bots.seats import bots_for
from scenarist.matches.match import Match
from scenarist.table.session import Session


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


def test_a_block_that_was_met_in_battle_is_guessed_rightly_ever_after():
    game, checked = pipeline.load("wizard-kings/booty-raid"), 0
    match, met = Match(game, 1), set()
    while match.question and match.decisions < 300:
        types = match.view("amazons").fields["Block.type"]
        hidden = {block for block, kind in types.items() if isinstance(kind, dict)}
        met = {block for block in met if block in types} | (types.keys() - hidden)
        if match.question.seat == "amazons" and met & hidden and match.decisions % 5 == 0:
            truth, before = match.view().fields["Block.type"], match.snapshot()
            guess(match.machine, "amazons", match.decisions)
            made = match.view().fields["Block.type"]
            assert all(made[block] == truth[block] for block in met)
            checked += len(met & hidden)
            match.restore(before)
        match.choose_by_bot()
    assert checked > 20


def test_building_can_be_taken_back():
    game, refusals = pipeline.load("wizard-kings/booty-raid"), []
    session = Session.start(game, game.seats, seed=1)
    while len(refusals) < 12:
        seat = session.waiting_for
        answer = [option.answer for option in session.hint(seat).chosen]
        session.choose(seat, answer)
        if answer[0] in ("raise", "reinforce"):
            refusals.append(session.undo_refusal(seat))
    assert refusals == [None] * 12
