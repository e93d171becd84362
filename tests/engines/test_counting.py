"""The engine that counts its instructions, from which default budgets are worked out."""

from scenarist import pipeline
from scenarist.bots.seats import bots_for
from scenarist.front.link.setup import Setup
from scenarist.matches.playouts import Playouts


def played(engine, games):
    game = pipeline.load("classics/pig", Setup())
    playouts = Playouts(game, engine, bots_for(game))
    machine, results = playouts.machine, playouts.machine.layout.log
    playouts.play(7, 0, games, results)
    return machine, bytes(machine.memory[results : results + 8 * games])


def test_the_count_repeats_and_grows_with_the_work():
    few, again, many = (played("counted", games)[0].instructions for games in (50, 50, 500))
    assert few == again > 0
    assert 8 < many / few < 12


def test_counting_changes_no_game():
    assert played("counted", 50)[1] == played("wasm", 50)[1]
