"""Joins what the sides of a `simultaneously` block did into one world, in which nothing is lost or doubled.

The world as it was at `entry` is followed in memory by each side's copy, in the order of their numbers.
A cell that one side changed is copied. One that is contested is joined according to its type.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from scenarist.analysis.footprint import cells_of, rounded, size_of
from scenarist.codegen import chance, containers, pools, stamps, storage
from scenarist.codegen.emitter import Emitter
from scenarist.language import tree as m
from scenarist.language.tree import Problem
from scenarist.language.types import NUMBER, ListOf, Number, Ref, SetOf, Table
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value

_TAKE_TURNS = "Let each side say what it wants, and share the things out after the block."


@contextmanager
def each_side(code: Emitter, sides: Value) -> Iterator[Value]:
    """`sides` is a bitset. Bit 0 stands for the world at entry."""
    left = code.local(sides)
    with code.loop(code.unit.sides.size + 2) as label:
        code.leave_if(ir.negated(left), label)
        side = code.local(ir.unary("lowest", left))
        code.set(left, ir.unary("drop lowest", left))
        yield side


def in_copy(code: Emitter, entry: Value, side: Value, at: Value) -> Value:
    """Where a side's copy keeps what the world keeps at this address. Side 0 is the world at entry."""
    layout = code.layout
    return ir.op("+", ir.at(entry, side, layout.world_end - layout.world), ir.op("-", at, layout.world))


def join(code: Emitter, block: m.Private, entry: Value, everyone: Value) -> None:
    code.helper(_join, entry, everyone, of=(block,), name="join", span=block.span)


def _join(block: m.Private, code: Emitter) -> None:
    (entry, everyone), layout = code.parameters, code.layout
    written = code.unit.analysis.of(*block.body).writes
    code.store(_lot(code), 0)
    for table in layout.pools:
        if table in written:
            code.helper(_join_pieces, entry, everyone, of=(table,), name="join pieces")
    code.copy(layout.world, entry, layout.world_end - layout.world)
    with each_side(code, everyone) as side:
        stamps.note_join(code, code.local(in_copy(code, entry, side, layout.world)), entry)
    for table, pool in layout.pools.items():
        code.helper(_join_bits, entry, everyone, pool.alive, size_of(SetOf(table)))
        problem = pools.no_room(table, f"Together the sides made more than {table.most} of {table.name}.")
        code.fault_if(
            ir.op(">", containers.length(code, SetOf(table), pool.alive), table.most), problem, None
        )
    for stored, start in layout.revealed.items():
        code.helper(_join_bits, entry, everyone, start, rounded(4 * cells_of(stored)))
    for stored in code.unit.program.fields:
        if stored in written and stored is not code.unit.program.actor:
            is_flag = stored in layout.sharing[block.variable].flags
            with code.scope():
                code.helper(_join_field, entry, everyone, of=(stored, is_flag), name=f"join {stored.title}")
    for stored in layout.indexes:
        if stored in written or stored.table in written:
            with code.scope():
                storage.reindex(code, stored)


def keep_claims(code: Emitter, entry: Value, everyone: Value, outer_notes: Value) -> None:
    """For the block around this one, the claims made in here join those made before."""
    layout = code.layout
    code.copy(layout.notes, outer_notes, layout.notes_size)
    if layout.claims:
        size = sum(rounded(cells_of(stored)) for stored in layout.claims)
        code.helper(_join_bits, entry, everyone, layout.notes, size)


def _join_bits(code: Emitter) -> None:
    """(entry, sides, address, size) A bit that any side flipped is flipped."""
    entry, everyone, start, size = code.parameters
    with each_side(code, everyone) as side, code.below(ir.op(">>", size, 3)) as word:
        at = code.local(ir.at(start, word, 8))
        ours, before = (code.local(ir.load(in_copy(code, entry, one, at))) for one in (side, 0))
        kept = ir.without(ir.load(at), ir.without(before, ours))
        code.store(at, ir.op("or", kept, ir.without(ours, before)))


def _join_pieces(table: Table, code: Emitter) -> None:
    """Tells every copy of the pieces that any side made or removed, so that those are no differences."""
    (entry, everyone), layout, kind = code.parameters, code.layout, SetOf(table)
    alive, size = layout.pools[table].alive, layout.world_end - layout.world
    gone = _taken(code, table, entry, everyone, alive, f"removed the same {table.name}")
    made = code.space(size_of(kind))
    containers.empty(code, kind, made)
    with each_side(code, everyone) as side:
        containers.combine(code, table, made, in_copy(code, entry, side, alive), containers.union)
    containers.combine(code, table, made, in_copy(code, entry, 0, alive), ir.without)
    code.return_if(ir.negated(ir.op("or", *(containers.length(code, kind, one) for one in (gone, made)))))
    with each_side(code, ir.op("or", everyone, 1)) as side:
        code.copy(layout.world, in_copy(code, entry, side, layout.world), size)
        with containers.members(code, kind, gone) as piece:
            pools.forget(code, table, piece)
        with containers.members(code, kind, made) as piece, code.block() as its_own:
            code.leave_if(containers.has(code, table, alive, piece), its_own)
            pools.renew(code, table, piece)
        code.copy(in_copy(code, entry, side, layout.world), layout.world, size)


def _clash(did: str, hint: str = _TAKE_TURNS) -> Problem:
    return Problem("conflict", f"Two sides {did} at the same time.", hint)


def _taken(code: Emitter, table: Table, entry: Value, everyone: Value, at: Value, did: str) -> Value:
    """The members that sides took out of the set at this address. No two may take the same."""
    taken = code.space(size_of(SetOf(table)))
    containers.empty(code, SetOf(table), taken)
    with each_side(code, everyone) as side:

        def take(offset: Value) -> None:
            before, ours = (ir.load(in_copy(code, entry, one, ir.op("+", at, offset))) for one in (0, side))
            lost, so_far = code.local(ir.without(before, ours)), ir.load(ir.add(taken, offset))
            code.fault_if(ir.op("and", lost, so_far), _clash(did), None)
            code.store(ir.add(taken, offset), ir.op("or", lost, so_far))

        containers.by_words(code, table, take)
    return taken


def _join_field(stored: m.Field, is_flag: bool, code: Emitter) -> None:
    (entry, everyone), layout, kind = code.parameters, code.layout, stored.type
    start, size, claims = layout.fields[stored], size_of(kind), layout.claims.get(stored, 0)
    cell = code.local(-1)
    with code.loop() as contests, code.block() as joined:
        scan = (entry, everyone, start, size, cells_of(stored), claims, ir.op("-", cell, -1))
        code.set(cell, code.helper(_copy_until_contested, *scan))
        code.leave_if(ir.op("<", cell, 0), contests)
        if is_flag:
            return
        rest = cell
        for axis in reversed(stored.axes):
            # A new piece has one maker, and nothing hangs on the fields of one that is gone.
            if pool := layout.pools.get(axis):
                for alive in (pool.alive, in_copy(code, entry, 0, pool.alive)):
                    in_play = containers.has(code, axis, alive, ir.op("umod", rest, axis.size + 1))
                    code.leave_if(ir.negated(in_play), joined)
            rest = ir.op("u/", rest, axis.size + 1)
        hint = "Give each side a field of its own. Only what is added or taken can be joined."
        replaced = _clash(f"changed '{stored.title}', and one replaced what it held,", hint)
        if not isinstance(kind, Number | SetOf | ListOf):
            code.fault_if(1, _clash(f"set '{stored.title}'", hint), None)
            return
        with each_side(code, everyone if claims else 0) as side:
            code.fault_if(ir.load(in_copy(code, entry, side, ir.op("+", cell, claims)), 1), replaced, None)
        at, did = code.local(ir.at(start, cell, size)), f"took the same thing out of '{stored.title}'"
        if isinstance(kind, Number):
            _join_amounts(code, stored, kind, entry, everyone, at)
            return
        code.copy(at, in_copy(code, entry, 0, at), size)
        if isinstance(kind, SetOf):
            _taken(code, kind.table, entry, everyone, at, did)
            code.helper(_join_bits, entry, everyone, at, size)
        else:
            _join_lists(code, stored, kind, entry, everyone, cell, _clash(did))
            stamps.note_group(code, stored, at)


def _copy_until_contested(code: Emitter) -> None:
    """(entry, sides, address, cell size, cells, claims, first cell) copies changed cells into the world.

    Gives the first that one side changed and another changed or claimed, or else -1.
    """
    entry, everyone, start, size, cells, claims, first = code.parameters
    at, end = (code.local(ir.op("+", start, ir.op("*", cell, size))) for cell in (first, cells))
    with code.loop():
        # Most cells are unchanged, so look a word at a time for the next byte that differs.
        word, ahead = code.local(ir.op("and", at, -8)), code.local(ir.op("<<", -1, ir.op("*", at, 8)))
        with code.loop() as found:
            code.return_if(ir.op(">=", word, end), -1)
            before, differs = code.local(ir.load(in_copy(code, entry, 0, word))), code.local(0)
            with each_side(code, everyone) as side:
                ours = ir.load(in_copy(code, entry, side, word))
                code.set(differs, ir.op("or", differs, ir.op("xor", before, ours)))
            code.leave_if(ir.op("and", differs, ahead), found)
            code.increase(word, 8)
            code.set(ahead, -1)
        byte = ir.op("+", word, ir.op(">>", ir.unary("lowest", ir.op("and", differs, ahead)), 3))
        cell = code.local(ir.op("u/", ir.op("-", byte, start), size))
        code.set(at, ir.op("+", start, ir.op("*", cell, size)))
        changers, others, before = code.local(0), code.local(0), code.local(in_copy(code, entry, 0, at))
        with each_side(code, everyone) as side:
            ours = code.local(in_copy(code, entry, side, at))
            is_changed = code.helper(_differ, ours, before, size)
            with code.when(is_changed):
                code.emit(ir.Copy(at, ours, size))
                code.increase(changers)
            with code.when(ir.either(is_changed, 0, claims)):
                claim = ir.load(in_copy(code, entry, side, ir.op("+", claims, cell)), 1)
                code.set(others, ir.op("or", others, claim))
        code.return_if(ir.either(changers, ir.op(">", ir.op("+", changers, others), 1), 0), cell)
        code.increase(at, size)


def _differ(code: Emitter) -> None:
    """(one, other, size) A cell is shorter than a word, or else whole words."""
    one, other, size = code.parameters
    for small in (1, 2, 4):
        code.return_if(ir.op("==", size, small), ir.op("!=", ir.load(one, small), ir.load(other, small)))
    with code.below(ir.op(">>", size, 3)) as word:
        code.return_if(ir.op("!=", *(ir.load(ir.at(base, word, 8)) for base in (one, other))), 1)


def _join_amounts(
    code: Emitter, stored: m.Field, kind: Number, entry: Value, everyone: Value, at: Value
) -> None:
    size = size_of(kind)
    before = code.local(ir.load(in_copy(code, entry, 0, at), size))
    total = code.local(before)
    with each_side(code, everyone) as side:
        code.increase(total, ir.op("-", ir.load(in_copy(code, entry, side, at), size), before))
    if stored.clamped:
        total = storage.clamped(code, total, kind)
    else:
        storage.checked(code, total, Number(-(2**62), 2**62), kind, f"'{stored.title}'", None)
    code.store(at, total, size)


def drawn_before(code: Emitter, stored: m.Field, entry: Value, side: Value, cell: Value) -> Value:
    if stored not in code.layout.drawn:
        return 0
    return code.local(ir.load(in_copy(code, entry, side, ir.at(code.layout.drawn[stored], cell, 2)), 2))


def kept_members(
    code: Emitter, stored: m.Field, entry: Value, side: Value, cell: Value, lose: Callable[[Value], None]
) -> Value:
    """How many at the start of a side's list were there when it began. The rest it put there."""
    kind, at = stored.type, storage.address_of(code, stored, cell)
    assert isinstance(kind, ListOf)
    before, ours = (code.local(in_copy(code, entry, one, at)) for one in (0, side))
    turned, kept = drawn_before(code, stored, entry, side, cell), code.local(0)
    with code.below(ir.load(before), kind.most) as index, code.block() as matched:
        place = ir.op("umod", ir.op("+", index, turned), ir.load(before))
        member = code.local(containers.item(code, kind, before, place))
        is_next = ir.op("==", member, containers.item(code, kind, ours, kept))
        with code.when(ir.either(ir.op("<", kept, ir.load(ours)), is_next, 0)):
            code.increase(kept)
            code.emit(ir.Break(matched))
        lose(member)
    return kept


def _join_lists(
    code: Emitter, stored: m.Field, kind: ListOf, entry: Value, everyone: Value, cell: Value, clash: Problem
) -> None:
    at = code.local(storage.address_of(code, stored, cell))
    kept, givers = code.space(8 * code.unit.sides.size + 8), code.local(0)

    def lose(member: Value) -> None:
        length = code.local(ir.load(at))
        containers.delete(code, kind, at, member)
        code.fault_if(ir.op("==", length, ir.load(at)), clash, None)

    with each_side(code, everyone) as side:
        many = kept_members(code, stored, entry, side, cell, lose)
        code.store(ir.at(kept, side, 8), many)
        with code.when(ir.op("<", many, ir.load(in_copy(code, entry, side, at)))):
            code.set(givers, ir.op("or", givers, ir.bit(side)))
    with code.loop(code.unit.sides.size + 1) as giving:
        code.leave_if(ir.negated(givers), giving)
        side = code.helper(_first_by_lot, everyone, givers)
        code.set(givers, ir.without(givers, ir.bit(side)))
        ours = code.local(in_copy(code, entry, side, at))
        with code.counting(ir.load(ir.at(kept, side, 8)), ir.op("-", ir.load(ours), 1), kind.most) as index:
            containers.append(
                code, kind, at, containers.item(code, kind, ours, index), None, f"'{stored.title}'"
            )


def _lot(code: Emitter) -> int:
    """The sides in a random order, drawn when a join first needs one, so that lists stay in step."""
    return code.unit.area("lot", size_of(ListOf(NUMBER, code.unit.sides.size)))


def _first_by_lot(code: Emitter) -> None:
    """(everyone, some of them)"""
    (everyone, some), lot, sides = code.parameters, _lot(code), code.unit.sides
    kind = ListOf(NUMBER, sides.size)
    code.return_if(ir.negated(ir.unary("drop lowest", some)), ir.unary("lowest", some))
    with code.when(ir.negated(ir.load(lot))):
        left = code.space(size_of(kind))
        code.store(left, 0)
        with each_side(code, everyone) as side:
            containers.append(code, kind, left, side, None)
        with code.loop(sides.size + 1) as drawing:
            code.leave_if(ir.negated(ir.load(left)), drawing)
            index = code.local(0)
            with code.when(ir.op(">", ir.load(left), 1)):
                code.set(index, chance.index_among(code, left, ir.load(left), Ref(sides), sides.span))
            containers.append(code, kind, lot, containers.item(code, kind, left, index), None)
            containers.delete_at(code, kind, left, index)
    with containers.members(code, kind, lot) as side:
        code.return_if(ir.has_bit(some, side), side)
