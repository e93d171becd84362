"""Decides where everything lives in memory, and writes its starting values.

A field is an array by row number. What is never written stays out of the state.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, product
from typing import cast

from scenarist.analysis.effects import Analysis, Effects, Revealed
from scenarist.analysis.footprint import (
    cell_number,
    cells_of,
    item_size,
    most_picked,
    rounded,
    size_of,
    words,
)
from scenarist.analysis.sharing import Sharing
from scenarist.codegen.knowing.layout import Minds
from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.program import Program
from scenarist.language.types import RESTING_PIECES, ListOf, Ref, SetOf, Table, Type, table_of
from scenarist.runtime.compiled.counters import TallyLayout
from scenarist.runtime.compiled.ir import mix
from scenarist.runtime.compiled.memory import HEADER_END, IN_ORDER, STATE
from scenarist.support.diagnostics import ScenarioError, error
from scenarist.support.limits import LARGEST_MEMORY


def first_stamp(address: int) -> int:
    # Mixed twice: a seed is mixed once, and one that cancelled this would give the key of an empty entry.
    return mix(mix(address))


def encoded_figures(kind: Type, value: m.Constant) -> bytes:
    """For anything but text."""
    items = value if isinstance(value, tuple) else ()
    if isinstance(kind, SetOf):
        return sum(1 << row for row in items).to_bytes(size_of(kind), "little")
    if isinstance(kind, ListOf):
        packed = b"".join(item.to_bytes(item_size(kind), "little", signed=True) for item in items)
        return len(items).to_bytes(8, "little") + packed
    assert isinstance(value, int)
    return value.to_bytes(size_of(kind), "little", signed=size_of(kind) > 1)


def _tally_shape(program: Program) -> TallyLayout:
    sides, counters = program.tables["Side"].size, len(program.counters or ())
    tracks = program.tracks if program.counters is not None else []
    rows = sum(track.table.size for track in tracks if track.kind == "rows" and track.table)
    lines = [sides if track.kind == "sides" else 1 for track in tracks if track.kind in ("figure", "sides")]
    return TallyLayout(sides, counters, counters + rows, lines, sides * bool(program.scoring))


def _kept(program: Program, analysis: Analysis, parts: list[m.Part]) -> Iterator[Effects]:
    """The effects of each thing that is kept until what it reads changes."""
    for value in analysis.values:
        if program.definition(value).form == "cached":
            yield analysis.reached[value]
    for part in parts:
        if type(part) is m.Search and part.charts:
            yield analysis.of(*part.course)


@dataclass
class Pool:
    """Which numbers of a piece table are in play, and which may not be given out yet."""

    alive: int = 0
    resting: int = 0
    removed: int = 0
    turn: int = 0
    latest: int = 0
    reserved: int = 0
    # All from `resting` to here is about numbers that are not in play.
    end: int = 0


class Layout:
    # An open private block has a record in its frame: the address of the one around it, whether a guess has
    # thrown away what other sides did in it, and the world as it was at entry.
    PRIVATE_FORGOTTEN, PRIVATE_ENTRY = 8, 16

    def __init__(self, program: Program, analysis: Analysis) -> None:
        self.image, self._stored = bytearray(HEADER_END), program.fields
        self.strings: dict[str, int] = {"": 0}
        self.fields: dict[m.Field, int] = {}
        self.indexes: dict[m.Field, int] = {}
        self.revealed: dict[m.Field, int] = {}
        self._constants: dict[bytes, int] = {}
        self._tables: dict[tuple[Type, tuple[m.Constant, ...]], bytes] = {}
        # The start and end of each stretch that nothing writes.
        self.unwritten: list[tuple[int, int]] = []
        sides = program.tables["Side"].size + 1
        self.bots, self.views = self.reserve(8 * sides), self.reserve(8 * sides)
        self.shape = _tally_shape(program)
        self.tally = self.reserve(4 * self.shape.size)
        self.scores = self.reserve(8 * self.shape.scores) if program.scoring else None
        # The address of the innermost open private block.
        self.private = self.reserve(8)
        # The latest record of what local names hold: the game's, and then a test's.
        self.holders = self.reserve(16)
        self.this_game = self.reserve(8)
        # The fields whose watchers hang on a secret; and the seat for which secrets are blanked, or 0.
        self.secretly_watched = [
            stored
            for stored in program.fields
            if stored.seen_by
            and any(
                isinstance(read, m.Field) and read.seen_by for read in analysis.reached[stored.seen_by].reads
            )
        ]
        self.blanked_for = self.reserve(8 * bool(self.secretly_watched))
        self.minds = Minds(program, analysis, self.reserve) if program.unfollowed else None
        if self.minds:
            self.minds.write_start(self.image)
        # These stay outside the world, so that sides who act at once never get the same number.
        self.pools = {
            table: Pool(
                resting=self.reserve(8 * words(table)),
                removed=self.reserve(8 * RESTING_PIECES),
                turn=self.reserve(8),
                latest=self.reserve(8),
                reserved=self.reserve(8 * words(table)),
                end=self.reserve(0),
            )
            for table in program.tables.values()
            if table.kind == "piece"
        }
        parts = list(analysis.parts(program))
        removals = (part for part in parts if isinstance(part, m.Builtin) and part.op is ops.REMOVE)
        removed = {table_of(removal.arguments[0].type) for removal in removals}
        self.reused = [table for table in self.pools if table in removed]
        # How the sides' changes are joined hangs on the rules as written, and not on the notes beside them.
        plain = program.unfollowed or program
        reached = {part.variable for part in parts if isinstance(part, m.Private) and part.variable}
        steps = (part for one in plain.definitions.values() for part in m.walk(*one.body)) if reached else ()
        self.sharing: dict[m.Variable | None, Sharing] = {
            block.variable: Sharing(plain, block)
            for block in steps
            if isinstance(block, m.Private) and block.variable in reached
        }
        # The hidden fields that strategies read inside a `supposing`; and a word that is 0 outside those.
        advice = (m.children(tactic) for part in parts if type(part) is m.Ask for tactic in part.tactics)
        code = chain(parts, m.walk(*chain(*advice))) if program.supposes else ()
        read = [analysis.of(part).reads for part in code if type(part) is m.Supposing and part.guarded]
        self.readable = [f for f in program.fields if f.seen_by and any(f in reads for reads in read)]
        self.supposed = self.reserve(8 * bool(self.readable))
        # Like the arguments, what is picked of several is kept for each place among an action's parameters.
        self.rooms: dict[int, int] = {}
        asked = [(part.options,) for part in parts if isinstance(part, m.Ask)]
        for domains in (*asked, *(action.domains for action in program.actions)):
            for place, domain in enumerate(domains):
                if isinstance(domain, m.Several):
                    self.rooms[place] = max(self.rooms.get(place, 1), most_picked(domain))
        self.picks = {
            place: self.reserve(8 - IN_ORDER + 4 * room) - IN_ORDER for place, room in self.rooms.items()
        }
        self.picks_size = len(self.image) - min(self.picks.values(), default=len(self.image))
        self.world = len(self.image)
        for table, pool in self.pools.items():
            pool.alive = self.reserve(8 * words(table))
        for stored in program.fields:
            if analysis.is_changeable(stored):
                self._place(stored, stored in program.indexed)
            if analysis.is_changeable(Revealed(stored)):
                self.revealed[stored] = self.reserve(4 * cells_of(stored))
        # What a side that acts at once with others notes for the join. For each cell: a byte for whether it
        # replaced what was there, and two for how many at the top of a hidden list others had drawn before.
        self.notes = len(self.image)
        claimed, drawn = (
            dict.fromkeys(f for one in self.sharing.values() for f in one.fields(how) if f in self.fields)
            for how in ("claim", "draw")
        )
        self.claims = {stored: self.reserve(cells_of(stored)) for stored in claimed}
        self.drawn = {stored: self.reserve(2 * cells_of(stored)) for stored in drawn if stored.seen_by}
        self.notes_size = len(self.image) - self.notes
        changing = [*self.pools, *self.fields, *map(Revealed, self.revealed)]
        inputs = [frozenset(kept.reads.intersection(changing)) for kept in _kept(program, analysis, parts)]
        watched = frozenset[object]().union(*inputs)
        self.stamps: dict[object, int] = {one: self._stamp() for one in changing if one in watched}
        self.blends = {read: self._stamp() for read in dict.fromkeys(inputs) if len(read) != 1}
        self.world_end = len(self.image)
        self.start = self.reserve(self.world_end - STATE)
        self.image[self.start :] = self.image[STATE : self.world_end]
        if not program.varying:
            self.unwritten.append((self.start, len(self.image)))
        for stored in program.fields:
            if stored not in self.fields:
                self._place(stored, stored in program.indexed)
                if stored not in program.varying:
                    self.unwritten.append((self.fields[stored], len(self.image)))

    def reserve(self, size: int) -> int:
        address = len(self.image)
        if address + size > LARGEST_MEMORY:
            raise self.too_large()
        self.image += bytes(rounded(size))
        return address

    def _stamp(self) -> int:
        at = self.reserve(8)
        self.image[at:] = first_stamp(at).to_bytes(8, "little", signed=True)
        return at

    def too_large(self) -> ScenarioError:
        largest = max(self._stored, key=lambda stored: size_of(stored.type) * cells_of(stored))
        hint = f"The most is {LARGEST_MEMORY:,} bytes. Use smaller tables and lists."
        return error("limit", largest.span, "This game needs too much memory.", hint)

    def constant(self, data: bytes) -> int:
        if data not in self._constants:
            address = self._constants[data] = self.reserve(len(data))
            self.image[address : address + len(data)] = data
            self.unwritten.append((address, len(self.image)))
        return self._constants[data]

    def table(self, kind: Type, results: tuple[m.Constant, ...]) -> bytes:
        if (kind, results) not in self._tables:
            self._tables[kind, results] = b"".join(encoded_figures(kind, result) for result in results)
        return self._tables[kind, results]

    def every(self, table: Table) -> int:
        """The address of the set of all its numbers."""
        return self.constant(encoded_figures(SetOf(table), tuple(range(1, table.size + 1))))

    def string(self, text: str) -> int:
        return self.strings.setdefault(str(text), len(self.strings))

    def encoded(self, kind: Type, value: m.Constant) -> bytes:
        return encoded_figures(kind, self.string(value) if isinstance(value, str) else value)

    def _place(self, stored: m.Field, indexed: bool) -> None:
        size = size_of(stored.type)
        address = self.fields[stored] = self.reserve(size * cells_of(stored))

        def put(indices: tuple[int, ...], data: bytes) -> None:
            at = address + cell_number(stored, indices) * size
            self.image[at : at + len(data)] = data

        if stored.start:
            start = self.encoded(stored.type, stored.start)
            *outer, inner = [range(1, axis.size + 1) for axis in stored.axes] or [range(1)]
            for indices in product(*outer):
                put((*indices, 1)[: len(stored.axes)], start.ljust(size, b"\0") * len(inner))
        if size == 1 and len(stored.axes) == 2:
            # Drawings fill thousands of such cells.
            image, width = self.image, stored.axes[1].size + 1
            for (row, key), value in stored.cells.items():
                image[address + row * width + key] = cast(int, value)
        else:
            for indices, value in stored.cells.items():
                put(indices, self.encoded(stored.type, value))
        if indexed:
            self._index(stored)

    def _index(self, stored: m.Field) -> None:
        table = stored.axes[0]
        assert isinstance(stored.type, Ref)
        index = self.indexes[stored] = self.reserve(8 * words(table) * (stored.type.table.size + 1))
        for row in range(1, len(table.rows) + 1):
            key = stored.cells.get((row,), stored.start or 0)
            assert isinstance(key, int)
            self.image[index + key * 8 * words(table) + row // 8] |= 1 << row % 8
