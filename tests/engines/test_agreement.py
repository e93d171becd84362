import pytest

from scenarist import pipeline
from scenarist.balance.simulation import simulate
from scenarist.bots.seats import RANDOM
from scenarist.matches.match import Match
from scenarist.runtime.compiled.game import game_seed
from scenarist.runtime.engines import ENGINES


@pytest.mark.parametrize("name", ["castle-quest", "wizard-kings/booty-raid"])
def test_the_engines_hold_the_same_memory_at_every_pause(name):
    one, other = (Match(pipeline.load(name), 5, engine, listeners=()) for engine in ENGINES)
    while one.question and one.decisions < 80:
        assert one.machine.snapshot() == other.machine.snapshot()
        one.choose_by_bot(RANDOM)
        other.choose_by_bot(RANDOM)
    assert one.decisions > 10


@pytest.mark.parametrize("name", ["classics/pig", "wizard-kings/booty-raid"])
def test_a_game_told_step_by_step_is_the_one_that_was_simulated(name):
    game = pipeline.load(name)
    matches = [Match(game, game_seed(9, number)) for number in range(5)]
    for match in matches:
        while match.question:
            match.choose_by_bot()
    summary = simulate(game, 5, seed=9)
    assert summary.decisions == sum(match.decisions for match in matches)
    assert summary.wins == {seat: sum(seat in m.result.winners for m in matches) for seat in game.seats}


def test_totals_do_not_depend_on_the_number_of_jobs():
    game = pipeline.load("classics/connect-four")
    one, three = (simulate(game, 5000, seed=2, jobs=jobs) for jobs in (1, 3))
    assert (one.games, one.wins, one.endings, one.decisions) == (
        5000,
        three.wins,
        three.endings,
        three.decisions,
    )
