"""Turns a paused game into another that one seat could not tell from it."""

from scenarist.bots.seats import seat_number
from scenarist.runtime.compiled.memory import AGAIN, Slot
from scenarist.runtime.machine import Machine


def guess(machine: Machine, seat: str, seed: int) -> None:
    """Deals anew all that the seat does not know, and the dice to come. The game then asks again."""
    # Nothing that a guess rolls or logs is part of the game.
    quiet = (Slot.LISTENERS, Slot.QUEUE_END, Slot.STOP_AT)
    kept = [machine[slot] for slot in quiet]
    try:
        for slot in quiet:
            machine[slot] = 0
        machine.inspect("guess", seat_number(machine.game, seat), seed)
        if machine[Slot.WAITING]:
            machine[Slot.REPLY] = AGAIN
            machine.run("resume")
    finally:
        for slot, value in zip(quiet, kept, strict=True):
            machine[slot] = value
        machine[Slot.GUESSER], machine[Slot.LOG_END] = 0, machine.layout.log
