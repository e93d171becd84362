"""Counts the sequences of decisions and rolls of each length, to compare with other engines."""

from collections.abc import Callable
from functools import partial

from scenarist.matches.match import Match
from scenarist.runtime.compiled.game import Game
from scenarist.runtime.compiled.memory import (
    LOG_BYTES,
    ROOM_FOR_A_FAULT,
    ROOM_FOR_FRAMES,
    ROOM_FOR_OPTIONS,
    Slot,
)
from scenarist.runtime.machine import Fault, Machine
from scenarist.runtime.narration import Answer

Advance = Callable[[list[int]], None]
# The last steps are counted by the engine; few enough for Ctrl-C and for the bar of progress.
_IN_ONE_CALL = 3


def _count_inside(machine: Machine, length: int) -> list[int]:
    """Empty if the engine cannot do it. The host then meets any fault again, and tells where it is."""
    frame = machine.layout.log + ROOM_FOR_A_FAULT
    counts = range(frame + ROOM_FOR_FRAMES, frame + ROOM_FOR_FRAMES + 8 * length, 8)
    if length * (sum(map(len, machine.snapshot())) + ROOM_FOR_OPTIONS) > LOG_BYTES * 3 // 4:
        return []
    for at in counts:
        machine[at] = 0
    machine[Slot.QUEUE_NEXT] = machine[Slot.QUEUE_END] = machine.layout.queue
    with machine.restoring():
        try:
            machine.call("count", frame, counts.start, length, counts.stop)
        except Fault:
            machine[Slot.LOG_END] = machine.layout.log
            return []
    return [machine[at] for at in counts]


def perft(
    game: Game, depth: int, engine: str = "wasm", on_progress: Callable[[float], None] | None = None
) -> list[int]:
    counts = [0] * depth
    match = Match(game, engine=engine, listeners=(), started=False, follow=0, is_brief=False)

    # The code of a compiled file gets too little work for one call, and its counts could not be checked.
    may_count_inside = "count" in game.exports and not game.is_foreign and engine == "wasm"

    def counted_inside(length: int) -> bool:
        """Counts all that follows this many steps, unless chance comes into it."""
        nonlocal may_count_inside
        found = _count_inside(match.machine, depth - length) if may_count_inside else []
        may_count_inside = bool(found)
        for place, many in enumerate(found, length):
            counts[place] += many
        return may_count_inside

    def advance(step: Advance, outcomes: list[int], length: int, share: float) -> None:
        """Takes a step with these outcomes of chance. If it needs another, tries each."""
        try:
            step(outcomes)
        except Fault as fault:
            if fault.diagnostic.code != "needs-outcome":
                raise
            branch([partial(advance, step, [*outcomes, way]) for way in range(fault.value)], length, share)
            return
        if match.question is None or (depth - length <= _IN_ONE_CALL and counted_inside(length)):
            branch([], length, share)
        elif length + 1 == depth:
            counts[length] += match.count_answers()
            branch([], length, share)
        else:
            before = match.snapshot()

            def answer(parts: tuple[Answer, ...], outcomes: list[int]) -> None:
                match.restore(before)
                match.choose(*parts, outcomes=outcomes)

            branch(
                [partial(advance, partial(answer, parts), []) for parts in match.answers()],
                length,
                share,
            )

    def branch(ways: list[Callable[[int, float], None]], length: int, share: float) -> None:
        counts[length] += len(ways)
        if ways and length + 1 < depth:
            for way in ways:
                way(length + 1, share / len(ways))
        elif on_progress:
            on_progress(share)

    advance(match.restart, [], 0, 1.0)
    return counts
