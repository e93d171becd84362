"""Turns a paused game into another that one seat could not tell from it."""

from scenarist.bots.seats import seat_number
from scenarist.runtime.compiled.memory import Slot
from scenarist.runtime.machine import Machine


def guess(machine: Machine, seat: str, seed: int) -> None:
    """Deals anew every field that the seat cannot see, and the dice to come."""
    try:
        machine.inspect("guess", seat_number(machine.game, seat), seed)
    finally:
        # What a `guess` block rolls or logs is no part of the game.
        machine[Slot.GUESSER], machine[Slot.LOG_END] = 0, machine.layout.log
