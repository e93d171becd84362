"""Checks what the code of a compiled or saved file leaves in memory, before the host believes it."""

from collections.abc import Iterable

from scenarist.runtime.compiled.game import Game
from scenarist.runtime.compiled.memory import BY_BOT, NO_MORE, Slot, Tag
from scenarist.runtime.compiled.search_notes import Note
from scenarist.support.limits import LONGEST_LIST, MOST_ROWS

_HOSTS_OWN = (Slot.LISTENERS, Slot.HOSTED, Slot.LOG_LIMIT)
_MOST_IDLE_CALLS = 100
_MOST_OPTIONS = max(LONGEST_LIST, MOST_ROWS) + 100


class Referee:
    def __init__(self, game: Game, memory: memoryview) -> None:
        self._game, self._memory, self._words = game, memory, memory.cast("q")
        # Answers in a row that were not counted.
        self._idle_calls = 0
        self._fitting: dict[int, range] = {
            Tag.TEXT: range(len(game.strings)),
            Tag.ACTION: range(1, len(game.actions) + 1),
            Tag.DECISION: range(1, len(game.choices) + 1),
            **{tag: range(len(table.rows) + 1) for tag, table in enumerate(game.tables, Tag.TABLES)},
        }

    def _at(self, address: int) -> int:
        return self._words[address // 8]

    def watch(self, export: str, arguments: tuple[int, ...]) -> None:
        """Before each call. `approves` follows it."""
        self._export, self._arguments = export, arguments
        self._kept = {slot: self._at(slot) for slot in _HOSTS_OWN}
        if export not in ("search", "conclude"):
            self._kept[Slot.STOP_AT] = self._at(Slot.STOP_AT)
        self._decisions, self._reply = self._at(Slot.DECISIONS), self._at(Slot.REPLY)
        self._simulations = self._at(arguments[0] + Note.SIMULATIONS) if export == "search" else 0

    def approves(self, faulted: bool) -> bool:
        layout = self._game.layout
        return (
            all(self._at(slot) == value for slot, value in self._kept.items())
            and layout.log <= self._at(Slot.LOG_END) <= layout.size
            and self._at(Slot.LOG_END) % 8 == 0
            and 0 <= self._at(Slot.DECISIONS) < 2**32
            and self._has_got_on(faulted)
            and (faulted or self._export not in ("start", "resume") or self._is_at_rest())
        )

    def _has_got_on(self, faulted: bool) -> bool:
        """The host calls these again and again until a count is reached."""
        if self._export == "playouts":
            return 0 <= self._at(Slot.PLAYED) < self._arguments[2]
        if self._export == "search":
            return self._at(self._arguments[0] + Note.SIMULATIONS) > self._simulations
        if self._export == "resume" and not faulted and self._at(Slot.WAITING):
            return self._is_not_stuck()
        return True

    def _is_not_stuck(self) -> bool:
        """An answer should be counted as a decision, or no game would reach its limit."""
        if self._at(Slot.DECISIONS) > self._decisions:
            self._idle_calls = 0
        elif self._reply >= 0 or self._reply == BY_BOT:
            self._idle_calls += 1
        return self._at(Slot.DECISIONS) >= self._decisions and self._idle_calls < _MOST_IDLE_CALLS

    def _is_at_rest(self) -> bool:
        at, game = self._at, self._game
        waiting, ending, options = at(Slot.WAITING), at(Slot.ENDING), at(Slot.OPTIONS)
        if not waiting:
            return 0 < ending <= len(game.endings)
        seats = [side for side, player in enumerate(game.players, 1) if player == side]
        if not (
            not ending
            and 0 < waiting <= len(game.choices)
            and 0 < at(Slot.CHOOSER) <= len(game.players)
            and self._memory[game.fields[0].address + at(Slot.CHOOSER)] in seats
            and game.layout.stack <= at(Slot.STACK_TOP) <= game.layout.queue
            and self.is_list(options)
        ):
            return False
        tag, figures = game.choices[waiting - 1].options, self._memory[options + 8 :][: 4 * at(options)]
        members = (
            one for one in figures.cast("i") if one != NO_MORE or not game.choices[waiting - 1].several
        )
        return bool(figures or at(Slot.MAY_PASS)) and self.are_known((tag, one) for one in members)

    def is_list(self, address: int) -> bool:
        room = len(self._memory) - 8 - address
        return address >= 0 and room >= 0 and 0 <= self._at(address) <= min(_MOST_OPTIONS, room // 4)

    def are_known(self, entries: Iterable[tuple[int, int]]) -> bool:
        """Whether each row, text, action and choice that these entries name is there."""
        fitting = self._fitting
        return all(
            value in fitting[tag] if tag in fitting else tag < Tag.TABLES for tag, value in set(entries)
        )
