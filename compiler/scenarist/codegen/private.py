"""Lowers `simultaneously` and `draft`, by keeping copies of the world in the frame.

While one runs, each seat's entry in `views` is the address of the copy that it sees, or 0 for the
world itself.
"""

from scenarist.codegen import caches, containers, groups, routines, scalars, secrets, statements, storage
from scenarist.codegen.emitter import Emitter, Problem
from scenarist.codegen.layout import cells_of, rounded, size_of
from scenarist.language import tree as m
from scenarist.language.types import SetOf
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value
from scenarist.runtime.compiled.memory import Slot


def lower(code: Emitter, block: m.Private) -> None:
    layout = code.layout
    size = layout.world_end - layout.world
    sides = (
        scalars.scalar(code, block.sides) if block.variable is None else groups.snapshot(code, block.sides)
    )
    sides, outer = code.local(sides), code.local(ir.load(Slot.MUTED))
    record = code.space(layout.PRIVATE_ENTRY + size)
    forgotten, entry = ir.add(record, layout.PRIVATE_FORGOTTEN), ir.add(record, layout.PRIVATE_ENTRY)
    code.store(record, ir.load(layout.private))
    code.store(layout.private, record)
    code.store(forgotten, 0)
    is_outermost = ir.negated(outer)

    def show(seat: Value, world: Value) -> None:
        with code.when(is_outermost):
            code.store(ir.at(layout.views, seat, 8), world)

    def begin(side: Value) -> Value:
        seat = code.local(secrets.seat_of(code, side))
        code.store(Slot.MUTED, ir.op("or", outer, ir.without(-2, ir.bit(seat))))
        show(seat, 0)
        return seat

    code.copy(entry, layout.world, size)
    with code.counting(1, code.unit.sides.size) as anyone:
        show(anyone, entry)
    if block.variable is None:
        begin(sides)
        with code.loop() as attempts:
            with code.block() as attempt, code.jumping(**{"start over": attempt}):
                statements.block(code, block.body)
                code.emit("break", attempts)
            code.use_fuel(block.span)
            code.copy(layout.world, entry, size)
    else:
        kind, copies = groups.kind_of(block.sides), code.space(size * code.unit.sides.size)
        listed = code.named(kind, sides, block.span)
        everyone = scalars.side_bits(code, m.Convert(SetOf(code.unit.sides), block.span, listed, "sides"))
        waiting = code.local(everyone)
        with code.loop() as acting:
            code.leave_if(ir.negated(waiting), acting)
            side = code.local(0)
            with code.block() as found, containers.members(code, kind, sides) as candidate:
                code.set(side, candidate)
                code.leave_if(ir.has_bit(waiting, side), found)
            code.bound[block.variable], seat = side, begin(side)
            statements.block(code, block.body)
            own = code.local(ir.at(copies, ir.op("-", side, 1), size))
            code.copy(own, layout.world, size)
            show(seat, own)
            for table, pool in layout.pools.items():
                containers.combine(code, table, pool.reserved, pool.alive, containers.union)
            code.copy(layout.world, entry, size)
            code.set(waiting, ir.without(ir.either(ir.load(forgotten), everyone, waiting), ir.bit(side)))
            code.store(forgotten, 0)
        written = code.unit.analysis.of(*block.body).writes
        # A new piece also clears what the fields that it is a key of remember about its number.
        written |= {
            stored
            for stored, at in layout.fields.items()
            if at < layout.world_end and not written.isdisjoint(stored.keys)
        }
        with containers.members(code, kind, sides) as side:
            _join(code, block, written, code.local(ir.at(copies, ir.op("-", side, 1), size)), entry)
        for stored in layout.indexes:
            if stored in written or stored.table in written:
                with code.scope():
                    storage.reindex(code, stored)
    code.store(Slot.MUTED, outer)
    code.store(layout.private, ir.load(record))
    with code.when(is_outermost):
        make_public(code)
        routines.invoke(code, code.unit.program.settle, [], block.span)


def make_public(code: Emitter) -> None:
    code.store(Slot.MUTED, 0)
    code.store(code.layout.private, 0)
    code.clear(code.layout.views, 8 * code.unit.sides.size + 8)
    for table, pool in code.layout.pools.items():
        containers.empty(code, SetOf(table), pool.reserved)


def _join(code: Emitter, block: m.Private, written: set[object], own: Value, entry: Value) -> None:
    """Brings one side's changes into the world."""
    layout = code.layout

    def join(start: int, size: int, cell: int) -> Value:
        offset = start - layout.world
        return code.helper(_join_area, start, ir.add(own, offset), ir.add(entry, offset), rounded(size), cell)

    caches.note_join(code, own, entry)
    for table, pool in layout.pools.items():
        with code.scope():
            join(pool.alive, size_of(SetOf(table)), 0)
    for stored, start in layout.revealed.items():
        with code.scope():
            join(start, 4 * cells_of(stored), 0)
    for stored in code.unit.program.fields:
        if stored in written:
            cell = size_of(stored.type)
            message = f"Two sides gave '{stored.title}' different values at the same time."
            problem = Problem(
                "conflict", message, "Give each side a field of its own, or let them take turns."
            )
            with code.scope():
                clash = join(
                    layout.fields[stored],
                    cell * cells_of(stored),
                    0 if isinstance(stored.type, SetOf) else cell,
                )
                code.fault_if(clash, problem, block.span)


def _join_area(code: Emitter) -> None:
    """(world, own, entry, size, cell size) gives whether changes clash. A cell size of 0 joins bit by bit."""
    world, own, entry, size, cell = code.parameters
    offset = code.local(0)
    with code.loop() as scan:
        code.leave_if(ir.op(">=", offset, size), scan)
        ours, before = (code.local(ir.load(ir.add(base, offset))) for base in (own, entry))
        with code.when(ir.op("!=", ours, before)):
            with code.when(ir.negated(cell)):
                kept = ir.without(ir.load(ir.add(world, offset)), ir.without(before, ours))
                code.store(ir.add(world, offset), ir.op("or", kept, ir.without(ours, before)))
            with code.when(cell):
                start = code.local(ir.op("-", offset, ir.op("umod", offset, cell)))
                with code.loop() as cells:
                    code.leave_if(ir.op(">=", start, ir.op("-", offset, -8)), cells)
                    joined, mine, first = (ir.add(base, start) for base in (world, own, entry))
                    with code.when(code.helper(_differ, mine, first, cell)):
                        with code.when(code.helper(_differ, joined, first, cell)):
                            code.return_if(code.helper(_differ, joined, mine, cell), 1)
                        code.emit("copy", joined, mine, cell)
                    code.increase(start, cell)
        code.increase(offset, 8)


def _differ(code: Emitter) -> None:
    one, other, size = code.parameters
    with code.counting(0, ir.op("-", size, 1)) as offset:
        code.return_if(ir.op("!=", ir.load(ir.add(one, offset), 1), ir.load(ir.add(other, offset), 1)), 1)
