"""An engine with a compiled game in it: its slots, its state, its log and its faults."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cached_property

from scenarist.runtime import narration
from scenarist.runtime.compiled.game import Game
from scenarist.runtime.compiled.memory import STATE, Slot, Tag
from scenarist.runtime.compiled.tables import CompiledChoice
from scenarist.runtime.engines import Engine, Trap
from scenarist.runtime.referee import Referee
from scenarist.support.diagnostics import Diagnostic, Place, ScenarioError
from scenarist.support.limits import DEEPEST_CALL, LONGEST_LOG

Snapshot = tuple[bytes, bytes]
_MOST_LINKS = 12
# Slots by their index, for the methods that run at every step of a game.
_FAULT_SITE, _WORK, _WAITING, _STACK_TOP, _LOG_END = (
    slot // 8 for slot in (Slot.FAULT_SITE, Slot.WORK, Slot.WAITING, Slot.STACK_TOP, Slot.LOG_END)
)


class Fault(ScenarioError):
    """A game stopped on an error in its rules."""

    def __init__(self, diagnostic: Diagnostic, value: int = 0) -> None:
        super().__init__(diagnostic)
        self.diagnostic, self.value = diagnostic, value


def _start_engine(game: Game, name: str, is_brief: bool) -> Engine:
    """Only the one that is wanted is imported: wasmtime is slow to load, and a browser has none."""
    if name == "python":
        from scenarist.runtime.engines.interpreter import Interpreter

        return Interpreter(game)
    if name == "browser":
        from scenarist.runtime.engines.browser import Browser

        return Browser(game)
    from scenarist.runtime.engines.wasm import Wasm

    return Wasm(game, name == "counted", is_brief)


class Machine:
    def __init__(self, game: Game, engine: str = "wasm", is_brief: bool = False) -> None:
        """One that `is_brief` is for a few games at most."""
        self.game, self.layout = game, game.layout
        self._engine = _start_engine(game, engine, is_brief)
        self.memory = self._engine.memory
        self._slots = self.memory.cast("q")
        self.seed: int | None = None
        # New memory is zero already, and pages that are never touched cost nothing.
        self._load()
        self._referee = Referee(game, self.memory) if game.is_foreign else None

    @property
    def instructions(self) -> int:
        """Those run so far. Only the engine `counted` knows."""
        return int(getattr(self._engine, "instructions"))  # noqa: B009

    def reset(self) -> None:
        self.memory[: self.layout.stack] = bytes(self.layout.stack)
        self._load()
        if self._engine.warming:
            self._engine.warming.note_reset()

    def without_hot_code(self) -> AbstractContextManager[None]:
        """Each game of the playouts is then begun only once."""
        return self._engine.warming.barred() if self._engine.warming else nullcontext()

    def _load(self) -> None:
        for address, run in self.game.runs:
            self.memory[address : address + len(run)] = run

    def __getitem__(self, address: int) -> int:
        return self._slots[address // 8]

    def __setitem__(self, address: int, value: int) -> None:
        self._slots[address // 8] = value

    @property
    def choice(self) -> CompiledChoice:
        """The one that the game is waiting at."""
        return self.game.choices[self[Slot.WAITING] - 1]

    def figures(self, address: int) -> list[int]:
        """A list of options."""
        if self._referee and not self._referee.is_list(address):
            raise self.damaged()
        return self.memory[address + 8 : address + 8 + 4 * self._slots[address // 8]].cast("i").tolist()

    def run(self, export: str, *arguments: int) -> None:
        self.call(export, self.layout.stack, *arguments)

    def inspect(self, export: str, *arguments: int) -> None:
        """Calls a function that only looks, above the stack of a paused game."""
        kept = self[Slot.FUEL], self[Slot.DEPTH]
        frame = max(self[Slot.STACK_TOP], self.layout.stack) if self[Slot.WAITING] else self.layout.stack
        self[Slot.FUEL] = self[Slot.DEPTH] = 0
        try:
            self.call(export, frame, *arguments)
        finally:
            self[Slot.FUEL], self[Slot.DEPTH] = kept

    def call(self, export: str, frame: int, *arguments: int) -> None:
        slots = self._slots
        slots[frame // 8] = slots[_FAULT_SITE] = slots[_WORK] = 0
        if self._referee:
            self._referee.watch(export, arguments)
        faulted = False
        try:
            self._engine.call(export, frame, *arguments)
        except Trap:
            faulted = True
        if self._referee and not self._referee.approves(faulted):
            raise self.damaged()
        if faulted:
            raise self._fault()

    def damaged(self) -> ScenarioError:
        """No fault of one game: nothing more of this code can be believed, so its memory starts afresh."""
        self.reset()
        self[Slot.LOG_END] = self.layout.log
        return ScenarioError(narration.damage(self.game))

    def snapshot(self) -> Snapshot:
        stack = self.layout.stack
        top = self._slots[_STACK_TOP] if self._slots[_WAITING] else stack
        return self.memory[STATE : self.layout.world_end].tobytes(), self.memory[stack:top].tobytes()

    def restore(self, snapshot: Snapshot) -> None:
        state, stack = snapshot
        self.memory[STATE : STATE + len(state)] = state
        self.memory[self.layout.stack : self.layout.stack + len(stack)] = stack

    @contextmanager
    def restoring(self) -> Iterator[None]:
        """Puts the state back afterwards."""
        before = self.snapshot()
        try:
            yield
        finally:
            self.restore(before)

    def take_log(self) -> list[tuple[int, int]]:
        """The entries since the last call."""
        return narration.entries_in(self.take_unread_log())

    def take_unread_log(self) -> bytes:
        """Its entries are read only if they may be damaged, or past the limit."""
        start = self.layout.log
        log = self.memory[start : self._slots[_LOG_END]].tobytes()
        self._slots[_LOG_END] = start
        if self._referee and not self._referee.are_known(narration.entries_in(log)):
            raise self.damaged()
        if self._may_be_too_long(len(log) // 8) and self._length(narration.entries_in(log)) > LONGEST_LOG:
            message = f"More than {LONGEST_LOG:,} characters are logged between two decisions."
            raise Fault(Diagnostic("limit", message, Place(self.game.title), "Log less.", seed=self.seed))
        return log

    def drop_log(self) -> None:
        """Throws the entries away, and reads them only if they may be past the limit."""
        if self._may_be_too_long((self[Slot.LOG_END] - self.layout.log) // 8):
            self.take_unread_log()
        self[Slot.LOG_END] = self.layout.log

    def _may_be_too_long(self, entries: int) -> bool:
        return entries * self._longest_text > LONGEST_LOG

    @cached_property
    def _longest_text(self) -> int:
        titles = (title for table in self.game.tables for title in table.titles)
        return max(map(len, (*self.game.strings, *titles)))

    def _length(self, entries: list[tuple[int, int]]) -> int:
        return sum(len(narration.shown(self.game, *entry)) * n for entry, n in Counter(entries).items())

    def take_last_line(self, state_of_play: Callable[[], str] = str) -> str:
        """Takes the message of a fault off the end of the log."""
        entries = self.take_log()
        start = max(place for place, entry in enumerate(entries) if entry == (Tag.LINE, 0))
        self[Slot.LOG_END] += 8 * start
        return next(narration.events(self.game, entries[start:], state_of_play)).text.strip()

    def _fault(self) -> ScenarioError:
        """What the fault's slots say, with the chain of calls that the frames record."""
        game, known = self.game, range(1, len(self.game.sites))
        if self[Slot.FAULT_SITE] not in known:
            return self.damaged() if game.is_foreign else Fault(narration.damage(game))
        site, frame, value = game.site(self[Slot.FAULT_SITE]), self[Slot.FAULT_FRAME], self[Slot.FAULT_VALUE]
        said, places = site.message.replace("{value}", str(value)), list(site.places)
        if site.code == "refused":
            said, places = self.take_last_line(), [value - 1] * bool(value) + places
        for _ in range(8 * DEEPEST_CALL):
            if not 0 <= frame < len(self.memory) or self[frame] not in known:
                break
            caller = game.site(self[frame])
            places, frame = [*places, *caller.places], frame - caller.frame_size
        if self[Slot.TEST_STEP] in known:
            places += game.site(self[Slot.TEST_STEP]).places
        chain = [game.place(number) for number in places] or [(Place(game.title), "")]
        links = [
            link
            for link, inner in zip(chain, [None, *chain], strict=False)
            if not inner or link[1] != inner[1]
        ]
        related = [(f"in {label}" if label else "in", place) for place, label in links]
        if len(related) > _MOST_LINKS:
            related = related[: _MOST_LINKS // 2] + related[-_MOST_LINKS // 2 :]
        return Fault(
            Diagnostic(site.code, said, chain[0][0], site.hint, tuple(related), seed=self.seed), value
        )
