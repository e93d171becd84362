"""What one seat has been told of a match by one moment, and the same for each moment of a finished game."""

import zlib
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeVar

from scenarist.matches.match import Match, seat_number
from scenarist.runtime.compiled.game import Game
from scenarist.runtime.compiled.memory import Tag
from scenarist.runtime.machine import Fault, Machine
from scenarist.runtime.narration import result_in_words
from scenarist.runtime.result import Result
from scenarist.table import saves

Seen = TypeVar("Seen")
_LONGEST_REPEAT = 3


@dataclass(frozen=True)
class Sight:
    # None is a spectator who sees everything.
    seat: str | None
    log: list[str]
    # The log from this line on starts with the seat's last choice.
    new_from: int
    # The seat that must decide.
    waiting_for: str | None
    result: Result | None


def sight(match: Match, seat: str | None) -> Sight:
    viewer, question = seat_number(match.game, seat), match.question
    log, new_from = list[str](), 0
    for event in match.events:
        if event.tag == Tag.LINE and event.value == viewer:
            log.append(event.text)
        elif event.tag == Tag.DECISION and event.parts[0] == seat:
            new_from = len(log)
    return Sight(seat, log, new_from, question.seat if question else None, match.result)


def folded(lines: list[str]) -> list[str]:
    """A line, or a few, that come again and again are told once, with how often."""
    told, start = list[str](), 0
    while start < len(lines):
        length, times = next(filter(lambda run: run[1] > 1, _runs(lines, start)), (1, 1))
        told.append(" ".join(lines[start : start + length]) + f" (\u00d7{times})" * (times > 1))
        start += length * times
    return told


def _runs(lines: list[str], start: int) -> Iterator[tuple[int, int]]:
    """For each length, how often so many lines from here come in a row."""
    for length in range(1, _LONGEST_REPEAT + 1):
        times, run = 1, lines[start : start + length]
        while lines[start + times * length : start + (times + 1) * length] == run:
            times += 1
        yield length, times


def story(game: Game, seen: Sight) -> tuple[list[str], int]:
    """The log as a person reads it, folded and ending with the result; and where its news starts."""
    old = folded(seen.log[: seen.new_from])
    ending = [result_in_words(game, seen.result)] if seen.result else []
    return [*old, *folded(seen.log[seen.new_from :]), *ending], len(old)


def inspect(match: Match, seat: str | None, look: Callable[[Machine, int], Seen]) -> Seen:
    with match.machine.restoring():
        return look(match.machine, seat_number(match.game, seat))


def opening(played: Match, engine: str) -> Match:
    """The same game as it stood at its first decision, or where it faulted before that."""
    match = Match(played.game, played.seed, engine, started=False)
    with suppress(Fault):
        match.restart(saves.record_of(played)[0])
    return match


class Moment:
    """A match's state, kept small."""

    def __init__(self, match: Match) -> None:
        (state, stack), self.events = match.snapshot()
        self.decisions = match.decisions
        self._packed = zlib.compress(state, 1), zlib.compress(stack, 1)

    def restore(self, machine: Machine) -> None:
        machine.restore((zlib.decompress(self._packed[0]), zlib.decompress(self._packed[1])))


class Review:
    """Steps through a game as one seat saw it. A decision of which the seat heard nothing is no step."""

    def __init__(self, played: Match, engine: str, seat: str | None) -> None:
        self.seat, viewer = seat, seat_number(played.game, seat)
        match = self._match = Match(played.game, played.seed, engine, listeners=(None, seat), started=False)
        first, decisions = saves.record_of(played)
        self._moments: list[Moment] = []
        try:
            match.restart(first)
            self._moments.append(Moment(match))
            for decision in decisions:
                known = len(match.events)
                saves.take(match, decision)
                heard = any(e.tag == Tag.LINE and e.value == viewer for e in match.events[known:])
                if heard or match.result:
                    self._moments.append(Moment(match))
        except Fault:
            self._moments.append(Moment(match))
        self._events = list(match.events)

    def __len__(self) -> int:
        return len(self._moments)

    def decisions_at(self, step: int) -> int:
        return self._moments[step].decisions

    def step_at(self, decisions: int) -> int:
        """The last step that is no later. Decisions are counted alike in every seat's review."""
        return max(0, bisect_right(self._moments, decisions, key=lambda moment: moment.decisions) - 1)

    def _go_to(self, step: int) -> Match:
        moment = self._moments[step]
        moment.restore(self._match.machine)
        self._match.events = self._events[: moment.events]
        return self._match

    def sight(self, step: int) -> Sight:
        """Step 0 is the start. `new_from` marks what this step added to the log."""
        before = len(self._go_to(step - 1).log(self.seat)) if step else 0
        return replace(sight(self._go_to(step), self.seat), new_from=before)

    def inspect(self, step: int, look: Callable[[Machine, int], Seen]) -> Seen:
        return inspect(self._go_to(step), self.seat, look)
