"""Steps from position to position of one game, with as little work in Python as can be.

The positions take turns on one engine. Whichever was there last need not be put back.
"""

import struct
from collections.abc import Callable, Hashable
from typing import Generic, NamedTuple, TypeVar

from scenarist.matches.match import Match, Question
from scenarist.runtime.compiled.game import Game
from scenarist.runtime.compiled.memory import (
    ROOM_FOR_A_FAULT,
    ROOM_FOR_FRAMES,
    ROOM_FOR_OPTIONS,
    WITHOUT_BOARDS,
    Slot,
    Tag,
)
from scenarist.runtime.machine import Fault, Snapshot
from scenarist.runtime.narration import PASS, Answer, name_of
from scenarist.runtime.result import Result

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")
_ROOM_FOR_ANSWERS = 2**22
_MOST_KEPT, _ACTION, _ARGUMENTS = 2**16, int(Tag.ACTION), int(Slot.ARGUMENTS)
_WAITING, _CHOOSER, _OPTIONS, _MAY_PASS, _DECISIONS, _REPLY = (
    slot // 8
    for slot in (Slot.WAITING, Slot.CHOOSER, Slot.OPTIONS, Slot.MAY_PASS, Slot.DECISIONS, Slot.REPLY)
)


class Position(NamedTuple):
    snapshot: Snapshot
    decisions: int
    question: Question | None
    result: Result | None


class Listing(NamedTuple):
    answers: list[tuple[Answer, ...]]
    # In a window, each action's number and all its arguments. A pass comes last, and has none.
    records: tuple[bytes, ...] | None


class _Kept(dict[K, V], Generic[K, V]):
    """A cache that `map` can read with no call of Python."""

    def __init__(self, find: Callable[[K], V]) -> None:
        self._find = find

    def __missing__(self, key: K) -> V:
        if len(self) == _MOST_KEPT:
            self.clear()
        found = self[key] = self._find(key)
        return found


class Stepper:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._match = Match(game, listeners=(None, *game.seats), started=False, is_brief=False)
        self._machine = self._match.machine
        self._machine[Slot.LISTENERS] |= WITHOUT_BOARDS if "answers" in game.exports else 0
        self._words = self._machine.memory.cast("q")
        self._current: Position | None = None
        longest = max((len(action.parameters) for action in game.actions), default=0)
        self._record, self._arguments = struct.Struct(f"<{1 + longest}i"), struct.Struct(f"<{longest}q")
        self._frame = game.layout.log + ROOM_FOR_A_FAULT
        self._records = self._frame + ROOM_FOR_FRAMES + ROOM_FOR_OPTIONS
        self._actions = _Kept(self._action_named)
        self._figures = _Kept[int, _Kept[int, tuple[Answer, ...]]](
            lambda tag: _Kept(lambda figure: (name_of(game, tag, figure),))
        )
        self._questions = _Kept[tuple[int, int, int], Question | None](lambda _: self._match.question)
        self._players = game.fields[0].address

    def match_at(self, position: Position | None, seed: int) -> Match:
        """For all else. The match may be changed in any way."""
        self._match.seed = seed
        self._match.events.clear()
        if position is not None:
            self._put(position, seed)
        self._machine.seed, self._current = seed, None
        return self._match

    def _put(self, position: Position, seed: int) -> None:
        if position is not self._current:
            self._current = None
            self._machine.restore(position.snapshot)
            self._machine.seed = seed
            # A step that was cut short leaves its lines behind.
            self._machine[Slot.LOG_END] = self._game.layout.log

    def position(self) -> Position:
        """The one that the match has come to."""
        words, machine = self._words, self._machine
        if waiting := words[_WAITING]:
            side = words[_CHOOSER]
            question = self._questions[waiting, side, machine.memory[self._players + side]]
            self._current = Position(machine.snapshot(), words[_DECISIONS], question, None)
        else:
            self._current = Position(machine.snapshot(), words[_DECISIONS], None, self._match.result)
        return self._current

    def listing(self, position: Position, seed: int) -> Listing | None:
        """None where it takes `Match.answers`: for several things, for very many, or to tell of a fault."""
        self._put(position, seed)
        machine, words = self._machine, self._words
        choice = self._game.choices[words[_WAITING] - 1]
        self._current = records = None
        if choice.options == _ACTION:
            if (records := self._whole_actions()) is None:
                return None
            answers = list(map(self._actions.__getitem__, records))
        elif choice.several:
            return None
        else:
            answers = list(map(self._figures[choice.options].__getitem__, machine.figures(words[_OPTIONS])))
        if words[_MAY_PASS]:
            answers.append((PASS,))
        self._current = position
        return Listing(answers, records)

    def _whole_actions(self) -> tuple[bytes, ...] | None:
        machine, start, most = self._machine, self._records, _ROOM_FOR_ANSWERS // self._record.size
        if "answers" not in self._game.exports:
            return None
        try:
            machine.call("answers", self._frame, start, most, self._frame + ROOM_FOR_FRAMES)
        except Fault:
            return None
        if not 0 <= (many := self._words[start // 8]) <= most:
            return None
        return struct.Struct(f"{self._record.size}s" * many).unpack_from(machine.memory, start + 8)

    def _action_named(self, record: bytes) -> tuple[Answer, ...]:
        number, *arguments = self._record.unpack(record)
        if not 0 < number <= len(self._game.actions):
            raise self._machine.damaged()
        action = self._game.actions[number - 1]
        given = zip(action.parameters, arguments, strict=False)
        return action.name, *(name_of(self._game, one.options, value) for one, value in given if one.chosen)

    def answer(self, position: Position, seed: int, listing: Listing, place: int) -> tuple[Position, bytes]:
        """Gives the answer at this place of the listing. With the next position comes the log."""
        self._put(position, seed)
        machine, words, self._current = self._machine, self._words, None
        if listing.records is not None:
            offered = machine.figures(words[_OPTIONS])
            if place == len(listing.records):
                place = len(offered)
            else:
                action, *arguments = self._record.unpack(listing.records[place])
                self._arguments.pack_into(machine.memory, _ARGUMENTS, *arguments)
                if action not in offered:
                    raise machine.damaged()
                place = offered.index(action)
        words[_REPLY] = place
        machine.call("resume", machine.layout.stack)
        log = machine.take_unread_log()
        return self.position(), log
