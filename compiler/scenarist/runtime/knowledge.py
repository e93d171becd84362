"""A game's fields as one seat knows them. What it neither sees nor remembers cannot be read through this."""

from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from functools import cached_property

from scenarist.language.evaluator import Hidden
from scenarist.runtime import narration, views
from scenarist.runtime.compiled.memory import Tag
from scenarist.runtime.machine import Fault, Machine
from scenarist.support.diagnostics import listing

# A number, a yes or no, a row (0 is none), or the members of a set or list.
Held = int | list[int]


def described(machine: Machine, tag: int, value: int, seat: int) -> str:
    """A row, piece or figure as it reads for this seat."""
    try:
        machine.inspect("describe", tag, value, seat)
    except Fault:
        # A text that faults will do so in the log, where the fault can be told. Until then it has a name.
        machine.take_log()
        return str(narration.name_of(machine.game, tag, value)).replace("_", " ")
    return next(narration.events(machine.game, machine.take_log())).text


class Knowledge:
    """Making one turns the machine's world into the seat's, which the caller must then restore."""

    def __init__(self, machine: Machine, seat: int) -> None:
        self._machine, self.game, self.seat = machine, machine.game, seat
        self.board, self.hidden, self.displayed = views.enter_view(machine, seat)
        self._fields, self._tables = self.game.fields, self.game.tables
        self._rows: dict[int, list[int]] = {}
        # Each row that has been named, by its tag and number.
        self.names: dict[tuple[int, int], str] = {}

    @cached_property
    def field_numbers(self) -> dict[str, int]:
        return {stored.name: number for number, stored in enumerate(self._fields)}

    @property
    def sides(self) -> list[int]:
        """Those that the seat plays."""
        return [side for side in self.rows(0) if views.player_of(self._machine, side) == self.seat]

    def rows(self, table: int) -> list[int]:
        if table not in self._rows:
            self._rows[table] = views.rows_in_play(self._machine, self._tables[table])
        return self._rows[table]

    def _cell(self, field: int, rows: Sequence[int]) -> int:
        stored, cell = self._fields[field], 0
        for row, axis in zip(rows, stored.axes, strict=True):
            size = len(self._tables[axis].rows)
            if not 0 <= row <= size:
                raise IndexError(row)
            # A piece that has left play keeps its secrets.
            if row and field in self.hidden and row not in self.rows(axis):
                raise Hidden
            cell = cell * (size + 1) + row
        return cell

    def read(self, field: int, rows: Sequence[int] = ()) -> Held:
        stored, cell = self._fields[field], self._cell(field, rows)
        held, known = views.figures_in(self._machine, stored, cell), self.hidden.get(field, {}).get(cell)
        if known is not None and not views.is_whole(stored, known, held):
            raise Hidden(None if isinstance(held, int) else len(held))
        return held

    def sees(self, field: int, rows: Sequence[int] = ()) -> bool:
        try:
            return self._cell(field, rows) not in self.hidden.get(field, ())
        except Hidden:
            return False

    def knows(self, field: int, rows: Sequence[int] = ()) -> bool:
        """As the language's `knows`, which asks for the members of a list and not for their order."""
        try:
            self.read(field, rows)
        except Hidden as unknown:
            return unknown.count is not None and unknown.count == len(
                self.hidden[field][self._cell(field, rows)]
            )
        return True

    def name(self, tag: int, held: Held) -> str:
        if isinstance(held, list):
            return listing([self.name(tag, member) for member in held]) or "nothing"
        if (tag, held) not in self.names:
            self.names[tag, held] = described(self._machine, tag, held, self.seat)
        return self.names[tag, held]

    def place(self, tag: int, row: int) -> str | None:
        """Where a piece is, if it is anywhere and the seat knows."""
        field = views.place_field(self.game, tag - Tag.TABLES) if tag >= Tag.TABLES and row else None
        if field is None:
            return None
        try:
            at = self.read(field, [row])
        except Hidden:
            return None
        return self.name(self._fields[field].holds, at) if at else None

    def full_name(self, tag: int, row: int) -> str:
        name, place = self.name(tag, row), self.place(tag, row)
        return f"{name} in {place}" if place and place not in name else name

    def facts(
        self, table: int | None, row: int = 0, but: int | None = None, zeros: bool = False
    ) -> list[str]:
        """What is known of a row, or of the game's variables: each changing field that holds something."""
        found = []
        for number, stored in enumerate(self._fields):
            is_changing = stored.address < self._machine.layout.world_end
            if stored.axes != (() if table is None else (table,)) or not is_changing:
                continue
            name = stored.name.rpartition(".")[2].replace("_", " ")
            held = views.figures_in(self._machine, stored, row)
            if row and number in self.hidden and table is not None and row not in self.rows(table):
                continue
            if row in self.hidden.get(number, ()):
                if self.hidden[number][row]:
                    found.append(f"{name}: {self._recollection(number, row)} (remembered)")
                elif isinstance(held, list) and held:
                    found.append(f"{name}: {len(held)} hidden")
                continue
            is_in_name = table is not None and number == views.place_field(self.game, table)
            is_obvious = number == but or (stored.name == "Side.player" and held == row)
            is_told = held or (zeros and held == 0 and stored.holds == Tag.NUMBER)
            if is_told and not is_in_name and not is_obvious and stored.name != "actor":
                found.append(
                    name if stored.holds == Tag.TRUTH else f"{name}: {self.name(stored.holds, held)}"
                )
        return found

    def _recollection(self, field: int, cell: int) -> str:
        stored, known = self._fields[field], self.hidden[field][cell]
        held = views.figures_in(self._machine, stored, cell)
        if isinstance(held, int):
            return self.name(stored.holds, known[0].figure)
        if views.is_whole(stored, known, held):
            return self.name(stored.holds, held) + ", in this order" * (
                stored.shape == "list" and len(held) > 1
            )
        parts = [
            self.name(stored.holds, one.figure)
            + f" \u00d7{copies}" * (copies > 1)
            + f" at position {one.position}" * bool(one.position)
            for one, copies in Counter(known).items()
        ]
        if unknown := len(held) - len(known):
            return listing([*parts, f"{unknown} unknown"])
        return f"{listing(parts)}, order unknown"

    def reminder(self, table: int, row: int) -> str | None:
        """In a few words, the single values that the seat remembers of a row or piece."""
        facts = [
            f"{stored.name.rpartition('.')[2].replace('_', ' ')} {self._recollection(number, row)}"
            for number, cells in self.hidden.items()
            if cells.get(row) and ((stored := self._fields[number]).axes, stored.shape) == ((table,), "one")
        ]
        return f"remembered: {', '.join(facts)}" if facts else None

    def remembered(self, told: Container[int] = ()) -> list[tuple[str, list[str]]]:
        """Each thing of which the seat remembers what it cannot see, but for the cells at these addresses."""
        found: dict[tuple[tuple[int, int], ...], list[str]] = defaultdict(list)
        for number, cells in self.hidden.items():
            for cell in (cell for cell, known in cells.items() if known):
                stored, rows, rest = self._fields[number], list[tuple[int, int]](), cell
                if stored.address + cell * stored.size in told:
                    continue
                for axis in reversed(stored.axes):
                    rest, row = divmod(rest, len(self._tables[axis].rows) + 1)
                    rows.insert(0, (Tag.TABLES + axis, row))
                name = stored.name.rpartition(".")[2].replace("_", " ")
                name += "".join(f" for {self.name(*key)}" for key in rows[1:])
                found[tuple(rows[:1])].append(f"{name}: {self._recollection(number, cell)}")
        return sorted((self.full_name(*row[0]) if row else "The game", facts) for row, facts in found.items())

    def everything(self) -> list[tuple[str, list[str]]]:
        """The variables, sides, pieces and rows that hold something: the board, without a `display`."""
        found = [("The game", facts)] if (facts := self.facts(None)) else []
        sides = [(self.name(Tag.TABLES, side), self.facts(0, side, zeros=True)) for side in self.rows(0)]
        found += [(name, facts) for name, facts in sides if facts]
        for number, table in enumerate(self._tables):
            found += sorted(
                (self.full_name(Tag.TABLES + number, piece), self.facts(number, piece))
                for piece in (self.rows(number) if table.in_play is not None else [])
            )
            for row in self.rows(number) if number and table.in_play is None else []:
                found += (
                    [(self.name(Tag.TABLES + number, row), facts)]
                    if (facts := self.facts(number, row))
                    else []
                )
        return found

    def belongings(self) -> list[tuple[str, list[str]]]:
        """The seat's sides and pieces, each with its facts. A piece is the first side's that it names."""
        sides = self.sides
        found = [(self.name(Tag.TABLES, side), self.facts(0, side)) for side in sides]
        for number, table in enumerate(self._tables):
            owners = [
                field
                for field, stored in enumerate(self._fields)
                if stored.axes == (number,) and (stored.holds, stored.shape) == (Tag.TABLES, "one")
            ]
            pieces = self.rows(number) if table.in_play is not None and owners else []
            found += sorted(
                (
                    self.full_name(Tag.TABLES + number, piece),
                    self.facts(number, piece, but=owners[0] if len(sides) == 1 else None),
                )
                for piece in pieces
                if piece not in self.hidden.get(owners[0], ()) and self.read(owners[0], [piece]) in sides
            )
        return found
