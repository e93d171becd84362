"""The bundled strategies in rare positions, and whether they make a game of it."""

import pytest
from catalogue import told
from scratch import write

from scenarist import pipeline
from scenarist.balance.simulation import simulate
from scenarist.bots.seats import bots_for
from scenarist.matches.match import Match
from scenarist.runtime.totals import uses

AMONG_SECRETS = {
    "wizard-run": """
        place_block(escort, Glader, 4, Hex(1, 45))
        place_block(escort, Glader, 4, Hex(1, 45))
        place_block(escort, Captive, 0, Hex(1, 45))
        place_block(rescuers, Goblin, 1, Hex(1, 45))
        movement_turn(escort)
        """,
    "book-of-dominion": """
        shift(red.councillor, red.capital)
        book_quest.item = place_block(red, Book, 0, red.capital)
        red.chapters = 3
        place_block(blue, Cleric, 4, red.capital)
        phase = combat
        fight(red.capital)
        """,
}


@pytest.mark.parametrize("name", AMONG_SECRETS)
def test_a_strategy_reads_no_secret(name, tmp_path):
    text = f"""
      scenario "Position" extends "wizard-kings/{name}"
      procedure play_position:{AMONG_SECRETS[name]}draw "over"
      rule position "The game starts here":
        after prepare: play_position()
      """
    summary = simulate(pipeline.load(write(tmp_path, text)), 3, 1)
    assert summary.draws == 3, told(*summary.diagnostics)


@pytest.mark.parametrize(
    ("name", "turn_line", "least_turns"),
    [("wizard-kings/island-of-the-dead", "Turn ", 3), ("crystal-of-power", "It is the turn of", 11)],
)
def test_a_game_outlasts_its_second_round(name, turn_line, least_turns):
    match = Match(game := pipeline.load(name), bots=bots_for(game, ["strategy"]), started=False)
    turns = []
    for match.seed in range(10):
        match.play_out(1500)
        turns.append(sum(line.startswith(turn_line) for line in match.log(None)))
    assert sum(length < least_turns for length in turns) <= 1, turns


@pytest.mark.parametrize(
    ("name", "action", "games"),
    [
        ("crystal-of-power", "sail", 3),
        pytest.param("wizard-kings/total-war", "found", 80, marks=pytest.mark.full),
    ],
)
def test_the_bots_find_a_use_for(name, action, games):
    game = pipeline.load(name, knows=False)
    summary = simulate(game, games, 1)
    assert not summary.faults + summary.unfinished, told(*summary.diagnostics)
    assert sum(use.times for use in uses(game, summary.totals, games) if use.name == action) >= 3
