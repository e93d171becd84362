"""Where the seats' knowledge lies in memory. It is part of the state, but not of the world.

A note has a column for each seat. Notes lie in blocks: the fields' in the state, and those of each running
routine in its frame. A block starts with the address of the next, and that of its own end.
"""

from collections.abc import Callable

from scenarist.analysis.effects import Analysis
from scenarist.analysis.footprint import cells_of
from scenarist.codegen.knowing.labels import Kind
from scenarist.language import make, ops
from scenarist.language import tree as m
from scenarist.language.program import Program
from scenarist.language.types import Collection, Type
from scenarist.support import limits

HEAD = 16
_LEAST_POOL = 96


def room_in(place: m.Field | Type) -> int:
    """How many members can have labels of their own."""
    kind, most = (
        (place.type, limits.LONGEST_REMEMBERED_IN_A_FIELD)
        if isinstance(place, m.Field)
        else (place, limits.LONGEST_REMEMBERED_IN_A_NAME)
    )
    return min(kind.most, most) if isinstance(kind, Collection) else 0


def first_label(stored: m.Field) -> int:
    """A start that is empty, or the same for every row, follows from the rules. Any other is a secret."""
    is_usual = not stored.cells and (stored.axes or (stored.start or 0) == make.blank(stored.type))
    return Kind.TACIT << 32 if is_usual or isinstance(stored.type, Collection) else 0


class Minds:
    def __init__(self, program: Program, analysis: Analysis, reserve: Callable[[int], int]) -> None:
        sides = program.tables["Side"].size
        self.seats = max((n for n in range(1, sides + 1) if program.player.cells.get((n,)) == n), default=1)
        self.everyone, self.stride = (2 << self.seats) - 2, 8 * self.seats
        # 0, FOLLOW or WATCH; and whether this game comes from a guess.
        self.following, self.imagined = reserve(8), reserve(8)
        # A bit for each seat behind a thin veil, and 32 above that for a thick one.
        self.veils = reserve(8)
        # Those of the seats behind a thin veil for whom it fell on a secret, and not on dice alone.
        self.grave = reserve(8)
        # The doubt that has reached the seats since the last pause, and for each how often some has.
        self.news, self.times_told = reserve(8), reserve(self.stride + 8)
        # The last tie or bag that was given out; and the doubt about the options of the choice at hand.
        self.serial, self.unsure = reserve(8), reserve(8)
        # All from here to `end` is left as it is by a game that is not followed.
        self.start = reserve(HEAD)
        self.cells = {
            stored: reserve(self.size_of(stored) * cells_of(stored)) - 8
            for stored in program.fields
            if stored.seen_by and (analysis.is_changeable(stored) or stored.cells or stored.start)
            if self.size_of(stored) * cells_of(stored) <= 8 * limits.LARGEST_REMEMBERED_FIELD
        }
        rooms: dict[int, int] = {0: 0}
        for part in analysis.parts(program):
            match part:
                case m.Builtin(op=ops.HANDED, arguments=[m.Const(value=int(number))]):
                    rooms[number] = max(rooms.get(number, 0), room_in(part.type))
        # What a procedure gives, and then what it is passed.
        self.handed = {number: reserve(self.stride * (1 + room)) - 8 for number, room in rooms.items()}
        members = sum(max(room_in(f), 1) * cells_of(f) for f in self.cells if isinstance(f.type, Collection))
        self.pool_room = min(_LEAST_POOL + max(members, 2 * max(rooms.values())), limits.MOST_COUNTED)
        self.pool_size = 8 + 8 * self.pool_room
        self.pools = reserve(self.pool_size * self.seats)
        self.end = reserve(0)

    def write_start(self, image: bytearray) -> None:
        image[self.start + 8 : self.start + HEAD] = self.pools.to_bytes(8, "little")
        for stored, address in self.cells.items():
            note = (first_label(stored).to_bytes(8, "little") * self.seats).ljust(self.size_of(stored), b"\0")
            image[address + 8 : address + 8 + len(note) * cells_of(stored)] = note * cells_of(stored)

    def size_of(self, place: m.Field | Type) -> int:
        return self.stride * (1 + room_in(place))
