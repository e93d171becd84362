"""Sends `playouts` to the code of `runtime/hot`, once they have taken long enough to pay for making it."""

import hashlib
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple, Protocol

from scenarist.runtime.compiled.game import Game, Hints
from scenarist.runtime.compiled.memory import STATE, WATCHING, Slot
from scenarist.runtime.engines import Trap
from scenarist.support.limits import MOST_WORK

HOT = "hot playouts"
# Making the code takes time in step with the game's own. Longer code takes more than that, and gains less.
_SECONDS_A_CHARACTER, _CHARACTERS_TO_DOUBLE, _MOST_TIMES = 6e-6, 100_000, 5
# Code that is longer than this would only be found too large, after some seconds.
_MOST_CHARACTERS = 3_000_000
# A game that is given up is played twice, which pays only if it is rare.
_GAMES_FOR_EACH_GIVEN_UP, _SPARE = 8, 4
_MOST_WORK_TO_FILL, _MOST_FAULTS_TO_FILL = 10**8, 200
# By each game's key, for all its engines.
_SPENT: Counter[str] = Counter()


class Known(NamedTuple):
    """All that the hot code hangs on besides the game's own code, and a name for it."""

    name: str
    hints: Hints
    # Each stretch of constant memory, with its address.
    constants: list[tuple[int, bytes]]


class Host(Protocol):
    """It is passed to each call: were it kept, an engine's memory would wait for the garbage collector."""

    def call_directly(self, export: str, *arguments: int) -> int: ...

    def load_hot(self, known: Known, may_make: bool) -> bool:
        """Gives whether `HOT` can now be called."""


def is_wanted(game: Game) -> bool:
    return game.hints is not None and len(game.code) <= _MOST_CHARACTERS


class Warming:
    def __init__(self, game: Game, memory: memoryview) -> None:
        self._game, self._memory, self._slots = game, memory, memory.cast("q")
        self._is_hot = self._is_filled = self._is_wiped = self._is_barred = False
        # Whether the code has been looked for, and asked for.
        self._tried = set[bool]()
        self.hot_games = self.given_up = 0

    @contextmanager
    def barred(self) -> Iterator[None]:
        """For while the host counts what happens in games. One that is given up would count twice."""
        self._is_barred = True
        try:
            yield
        finally:
            self._is_barred = False

    @cached_property
    def _known(self) -> Known:
        hints = self._game.hints
        assert hints is not None
        constants = [(start, self._memory[start:end].tobytes()) for start, end in hints.constants]
        digest = hashlib.sha256(repr((self._game.fingerprint, hints)).encode())
        digest.update(b"".join(data for _, data in constants))
        return Known(digest.hexdigest(), hints, constants)

    def heat(self, host: Host, may_make: bool = True) -> bool:
        """Gives whether there is hot code now."""
        if not self._is_hot and may_make not in self._tried:
            self._tried.add(may_make)
            known = self._known
            # The first serves where the tables are too dear to fill.
            plain = Known(f"{known.name} unfilled", known.hints._replace(filled=()), known.constants)
            self._is_hot = host.load_hot(plain, False)
            if not self._is_hot and (may_make or host.load_hot(known, False)):
                self._is_filled = self._fill(host)
                self._is_hot = host.load_hot(known if self._is_filled else plain, may_make)
        elif self._is_wiped:
            self._fill(host)
        self._is_wiped = False
        return self._is_hot

    def note_reset(self) -> None:
        """The tables are empty again, and code that relies on them would give up every game."""
        self._is_wiped = self._is_filled

    def _fill(self, host: Host) -> bool:
        """Gives whether each entry of the tables has been tried. One that faults stays empty."""
        if "fill" not in self._game.exports:
            return True
        slots, before, case = self._slots, self._memory[:STATE].tobytes(), 0
        slots[Slot.WORK // 8] = MOST_WORK - _MOST_WORK_TO_FILL
        try:
            for _ in range(_MOST_FAULTS_TO_FILL):
                try:
                    host.call_directly("fill", self._game.layout.stack, case)
                    return True
                except Trap:
                    case = slots[Slot.PLAYED // 8] + 1
                if slots[Slot.WORK // 8] > MOST_WORK:
                    break
            return False
        finally:
            self._memory[:STATE] = before

    def play(self, host: Host, frame: int, seed: int, first: int, games: int, results: int) -> int:
        slots = self._slots
        is_watched = any(slots[slot // 8] for slot in WATCHING) or slots[Slot.STOP_AT // 8] <= 0
        is_futile = self.given_up > _SPARE + self.hot_games // _GAMES_FOR_EACH_GIVEN_UP
        if is_watched or is_futile or self._is_barred:
            return host.call_directly("playouts", frame, seed, first, games, results)
        size = len(self._game.code)
        wait = _SECONDS_A_CHARACTER * size * min(1 + size / _CHARACTERS_TO_DOUBLE, _MOST_TIMES)
        if not self.heat(host, _SPENT[self._known.name] > 1e9 * wait):
            began = time.thread_time_ns()
            try:
                return host.call_directly("playouts", frame, seed, first, games, results)
            finally:
                _SPENT[self._known.name] += time.thread_time_ns() - began
        try:
            host.call_directly(HOT, frame, seed, first, games, results)
        except Trap:
            done = slots[Slot.PLAYED // 8]
            self.hot_games, self.given_up = self.hot_games + done, self.given_up + 1
            try:
                return host.call_directly(
                    "playouts", frame, seed, first + done, games - done, results + 8 * done
                )
            finally:
                slots[Slot.PLAYED // 8] += done
        self.hot_games += games
        return 0
