"""Plays the same games with the usual code and with the hot code, one at a time."""

from scenarist.bots.seats import bots_for
from scenarist.matches.playouts import Playouts
from scenarist.runtime.compiled.memory import STATE, Slot
from scenarist.runtime.machine import Fault
from scenarist.runtime.totals import take_totals


def playouts(game, bot="random", limit=None, is_hot=True):
    player = Playouts(game, "wasm", bots_for(game, [bot]), limit)
    engine = player.machine._engine
    if is_hot:
        assert engine.warming.heat(engine)
    else:
        engine.warming = None
    return player


def raced(game, bot, games, limit=None):
    """For each code, how each game ended and the totals; and how many games the hot code played through."""
    outcomes = []
    for is_hot in (False, True):
        player, ends = playouts(game, bot, limit, is_hot), []
        machine = player.machine
        for number in range(games):
            try:
                player.play(1, number, 1, game.layout.log + 2**20)
                machine[game.hints.this_game] = 0
                state = machine.memory[STATE : game.layout.world_end].hex(" ", 8)
                ends.append((machine[Slot.PLAYED_DECISIONS], state))
            except Fault as fault:
                ends.append(fault.diagnostic)
        outcomes.append((ends, take_totals(machine)))
    return outcomes, machine._engine.warming.hot_games
