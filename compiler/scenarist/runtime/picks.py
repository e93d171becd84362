"""The host's side of a choice of several: it puts picks in place, and asks what may follow them."""

import struct
from collections.abc import Iterable

from scenarist.runtime.compiled.memory import IN_ORDER, LEAST, MORE, MOST, Slot
from scenarist.runtime.compiled.tables import Picks
from scenarist.runtime.machine import Machine


def put(machine: Machine, picks: Picks, members: Iterable[int]) -> None:
    ordered = sorted(members)
    if len(ordered) > picks.room:
        raise machine.damaged()
    struct.pack_into(f"<q{len(ordered)}i", machine.memory, picks.address, len(ordered), *ordered)


def bounds(machine: Machine, picks: Picks) -> tuple[int, int]:
    """The least and the most that may be picked, as of the last listing."""
    return max(0, machine[picks.address + LEAST]), machine[picks.address + MOST]


def listed(machine: Machine, action: int, place: int) -> list[int]:
    """The options of a parameter, given what is in place. With no action, those of the waiting `choose`."""
    listing = machine.layout.log
    if action:
        machine.inspect("parameter", action, place, listing)
    else:
        with machine.restoring():
            machine[Slot.LISTING], machine[Slot.REPLY] = listing, MORE
            machine.run("resume")
    return machine.figures(listing)


def following(
    machine: Machine, action: int, place: int, picks: Picks, members: Iterable[int], in_order: bool = False
) -> list[int]:
    """What may follow these members. `in_order` leaves out lower ones, so no selection comes twice."""
    put(machine, picks, members)
    machine[picks.address + IN_ORDER] = in_order
    try:
        return listed(machine, action, place)
    finally:
        machine[picks.address + IN_ORDER] = 0
