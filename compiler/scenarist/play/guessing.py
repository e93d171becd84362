"""Turns a paused game into another that one seat could not tell from it."""

from scenarist.compiled.memory import Slot
from scenarist.play.bots import seat_number
from scenarist.play.machine import Machine


def guess(machine: Machine, seat: str, seed: int) -> None:
    """Deals anew every field that the seat cannot see, and the dice to come."""
    machine.inspect("guess", seat_number(machine.game, seat), seed)
    machine[Slot.GUESSER] = 0
