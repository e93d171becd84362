"""Counts the sequences of decisions and rolls of each length, to compare with other engines."""

from collections.abc import Callable
from functools import partial

from scenarist.matches.match import Match
from scenarist.runtime.compiled.game import Game
from scenarist.runtime.machine import Fault
from scenarist.runtime.narration import Answer

Advance = Callable[[list[int]], None]


def perft(
    game: Game, depth: int, engine: str = "wasm", on_progress: Callable[[float], None] | None = None
) -> list[int]:
    counts = [0] * depth
    match = Match(game, engine=engine, listeners=(), started=False)

    def advance(step: Advance, outcomes: list[int], length: int, share: float) -> None:
        """Takes a step with these outcomes of chance. If it needs another, tries each."""
        try:
            step(outcomes)
        except Fault as fault:
            if fault.diagnostic.code != "needs-outcome":
                raise
            branch([partial(advance, step, [*outcomes, way]) for way in range(fault.value)], length, share)
            return
        if match.question is None:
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
