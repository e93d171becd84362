"""Lowers reads and writes of fields, keeps their indexes true, and makes and removes pieces."""

from functools import partial

from scenarist.analysis.effects import Revealed, forgets
from scenarist.analysis.sharing import is_claim
from scenarist.analysis.sizes import cells_of, rounded, size_of
from scenarist.codegen import containers, counting, groups, holding, scalars, secrets, stamps
from scenarist.codegen.emitter import Emitter
from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.tree import Problem
from scenarist.language.types import RESTING_PIECES, Collection, ListOf, Number, Ref, SetOf, Table, table_of
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value
from scenarist.runtime.compiled.memory import STATE, Slot

_NOT_A_SEAT = Problem(
    "sides",
    "This side has no seat of its own, so it cannot play another.",
    "Give a side that has no 'played by', or none. 'side.player' is the seat that plays a side.",
)


def cell(code: Emitter, read: m.Read) -> Value:
    """The number of the cell that is read, among the field's cells."""
    number: Value = 0
    for index, row, axis in zip(
        read.indices, scalars.operands(code, read.indices), read.field.axes, strict=True
    ):
        if isinstance(index.type, Ref) and index.type.optional and not read.lenient:
            row = code.pin(row)
            message = f"'{' '.join(index.span.text.split())}' is none, so it has no '{read.field.name}'."
            code.fault_if(ir.negated(row), Problem("none", message, "Test for none first."), read.span)
        number = row if number == 0 else ir.op("+", ir.op("*", number, axis.size + 1), row)
    if read.guarded:
        number = code.pin(number)
        secrets.guard(code, read, number)
    return number


def address_of(code: Emitter, stored: m.Field, number: Value) -> Value:
    return ir.at(code.layout.fields[stored], number, size_of(stored.type))


def address(code: Emitter, read: m.Read) -> Value:
    return address_of(code, read.field, cell(code, read))


def value_of(code: Emitter, stored: m.Field, number: Value) -> Value:
    at, size = address_of(code, stored, number), size_of(stored.type)
    if isinstance(at, int) and at >= code.layout.world_end and stored not in code.unit.program.varying:
        return int.from_bytes(code.layout.image[at : at + size], "little", signed=size > 1)
    return ir.load(at, size)


def read(code: Emitter, reading: m.Read) -> Value:
    return value_of(code, reading.field, cell(code, reading))


def bucket(code: Emitter, stored: m.Field, key: Value) -> Value:
    return ir.at(code.layout.indexes[stored], key, size_of(SetOf(stored.axes[0])))


def write(code: Emitter, stored: m.Field, number: Value, value: Value) -> None:
    if stored in code.unit.stamped:
        number, value = code.pin(number), code.local(value)
        with code.when(ir.op("!=", value, value_of(code, stored, number))):
            stamps.note_cell(code, stored, number, value)
    if stored in code.layout.indexes:
        table, number, value = stored.axes[0], code.pin(number), code.local(value)
        pool = code.layout.pools.get(table)
        with code.when(containers.has(code, table, pool.alive, number) if pool else 1):
            containers.exclude(code, table, bucket(code, stored, value_of(code, stored, number)), number)
            containers.include(code, table, bucket(code, stored, value), number)
    code.store(address_of(code, stored, number), value, size_of(stored.type))


def clamped(code: Emitter, value: Value, kind: Number) -> Value:
    value = code.pin(value)
    value = ir.either(
        ir.op("<", value, kind.low), kind.low, ir.either(ir.op(">", value, kind.high), kind.high, value)
    )
    if kind.step == 1:
        return value
    steps = ir.op("u/", ir.op("-", value, kind.low - kind.step // 2), kind.step)
    return ir.op("+", kind.low, ir.op("*", steps, kind.step))


def assign(code: Emitter, step: m.Assign) -> None:
    target, kind = step.target, step.target.type
    name = f"'{target.field.title if isinstance(target, m.Read) else target.variable.name}'"
    if isinstance(kind, Collection):
        _assign_group(code, step, kind, name)
        return
    value = scalars.scalar(code, step.value)
    if isinstance(target, m.Read):
        value = value if isinstance(value, int) else code.local(value)
        number = code.pin(cell(code, target))
        before = value_of(code, target.field, number)
    else:
        before = code.bound[target.variable]
    if step.operator != "=":
        value = ir.op(step.operator, before, value)
    if isinstance(kind, Number) and isinstance(target, m.Read) and target.field.clamped:
        value = clamped(code, value, kind)
    elif step.operator != "=":
        value = scalars.checked(code, value, Number(-(2**62), 2**62), kind, name, step.span)
    if not isinstance(target, m.Read):
        code.set(before, value)
        return
    if target.field is code.unit.program.player:
        seats = sum(1 << side for (side,), player in target.field.cells.items() if player == side)
        code.fault_if(ir.negated(ir.has_bit(seats | 1, value)), _NOT_A_SEAT, step.span)
    write(code, target.field, number, value)
    if target.field in code.layout.claims and is_claim(step):
        code.store(ir.add(code.layout.claims[target.field], number), 1, 1)


def _cell_at(code: Emitter, stored: m.Field, at: Value) -> Value:
    return ir.op("u/", ir.op("-", at, code.layout.fields[stored]), size_of(stored.type))


def claim(code: Emitter, target: m.Expr, at: Value) -> None:
    """Notes, for the join of sides who act at once, that the set or list at this address is replaced."""
    if isinstance(target, m.Read) and target.field in code.layout.claims:
        code.store(ir.add(code.layout.claims[target.field], _cell_at(code, target.field, at)), 1, 1)


def can_draw(code: Emitter, pile: m.Expr, at: Value) -> Value:
    """Whether the list at this address has a member that no side has drawn at the same time."""
    if not (isinstance(pile, m.Read) and pile.field in code.layout.drawn):
        return ir.load(at)
    drawn = ir.at(code.layout.drawn[pile.field], _cell_at(code, pile.field, at), 2)
    return ir.op(">", ir.load(at), ir.load(drawn, 2))


def _assign_group(code: Emitter, step: m.Assign, kind: Collection, name: str) -> None:
    value, target = step.value, step.target
    single = value.value if isinstance(value, m.Convert) and isinstance(kind, ListOf) else value
    if step.operator != "=" and isinstance(single, m.Builtin) and single.op is ops.SINGLE:
        row = single.arguments[0]
        value = m.Builtin(
            single.type,
            value.span,
            ops.SINGLE,
            (code.named(row.type, code.local(scalars.scalar(code, row)), row.span),),
        )
    else:
        is_constant = isinstance(value, m.Const)
        value = code.named(
            value.type, (groups.address if is_constant else groups.snapshot)(code, value), value.span
        )
    at = groups.address(code, target)
    if step.operator != "=":
        groups.change(code, kind, at, step.operator, value, name)
    else:
        if isinstance(kind, ListOf) and isinstance(target, m.Read):
            # Equal lists must be equal bytes, for the changes of sides who act at once to be compared.
            code.clear(at, size_of(kind))
        groups.fill(code, value, kind, at)
        if is_claim(step):
            claim(code, target, at)
    stamps.note_group(code, target, at)


def reindex(code: Emitter, stored: m.Field) -> None:
    table = stored.axes[0]
    assert isinstance(stored.type, Ref)
    code.clear(code.layout.indexes[stored], size_of(SetOf(table)) * (stored.type.table.size + 1))
    groups.each(code, m.Everything(SetOf(table), stored.span, table), partial(_enter_index, code, stored))


def _enter_index(code: Emitter, stored: m.Field, row: Value) -> None:
    containers.include(code, stored.axes[0], bucket(code, stored, value_of(code, stored, row)), row)


def _starting(code: Emitter, at: Value) -> Value:
    """Where the starting value of a place in the state is kept."""
    return ir.add(at, code.layout.start - STATE)


def reset(code: Emitter, stored: m.Field) -> None:
    at = code.layout.fields[stored]
    stamps.note_reset(code, stored)
    stamps.note_reset(code, Revealed(stored))
    code.copy(at, _starting(code, at), rounded(size_of(stored.type) * cells_of(stored)))
    if stored in code.layout.claims:
        with code.counting(0, (cells_of(stored) - 1) // 8) as word:
            code.store(ir.at(code.layout.claims[stored], word, 8), -1)
    if stored in code.layout.revealed:
        code.clear(code.layout.revealed[stored], rounded(4 * cells_of(stored)))
    if stored in code.layout.indexes:
        reindex(code, stored)


def _fields_of(code: Emitter, table: Table) -> list[m.Field]:
    return [stored for stored in code.unit.program.fields if stored.table is table]


def new(code: Emitter, making: m.New) -> Value:
    table = making.table
    values = [code.local(value) for value in scalars.operands(code, making.values)]
    piece = code.helper(_allocate, of=(table,), name=f"new {table.name}", span=making.span)
    for stored, value in zip(making.fields, values, strict=True):
        if isinstance(stored.type, Collection):
            containers.copy(code, stored.type, address_of(code, stored, piece), value)
            stamps.note_group(code, stored, address_of(code, stored, piece))
        else:
            limited = (
                clamped(code, value, stored.type)
                if stored.clamped and isinstance(stored.type, Number)
                else value
            )
            write(code, stored, piece, limited)
    counting.piece_made(code, making, piece)
    return piece


def no_room(table: Table, message: str) -> Problem:
    return Problem("range", message, f"Raise the 'up to' of 'piece {table.name}'.")


def _allocate(table: Table, code: Emitter) -> None:
    pool, kind = code.layout.pools[table], SetOf(table)
    full = no_room(table, f"There are already {table.most} of {table.name} in play.")
    code.fault_if(ir.op(">=", containers.length(code, kind, pool.alive), table.most), full, None)
    piece = _pick(code, table, pool.alive, pool.resting)
    if table in code.layout.reused:
        code.helper(holding.mark)
        held = holding.held(code, table)
        with code.when(ir.either(piece, containers.has(code, table, held, piece), 1)):
            code.set(piece, _pick(code, table, held))
        full = no_room(
            table, f"There is no room for another {table.name} while so many removed ones are held."
        )
    code.fault_if(ir.negated(piece), full, None)
    containers.include(code, table, pool.alive, piece)
    renew(code, table, piece)
    for stored in _fields_of(code, table):
        if stored in code.layout.indexes:
            _enter_index(code, stored, piece)
    renewed = [stored for stored in code.unit.program.fields if table in stored.axes]
    stamps.note_piece(code, table, [*renewed, *map(Revealed, renewed)], piece, is_new=True)
    code.emit(ir.Return(piece))


def _pick(code: Emitter, table: Table, *taken: int) -> Value:
    """A number that is in none of these sets, or 0: the next one in a test, and otherwise a random one."""
    pool, kind, piece = code.layout.pools[table], SetOf(table), code.local(0)
    free = groups.snapshot(code, m.Const(kind, table.span, tuple(range(1, table.size + 1))))
    for numbers in (*taken, pool.reserved):
        containers.combine(code, table, free, numbers, ir.without)
    left = containers.length(code, kind, free)
    with code.when(left):
        if code.unit.testing:
            code.set(piece, ir.load(pool.latest))
            with code.loop() as found:
                code.set(piece, ir.op("-", ir.op("umod", piece, table.size), -1))
                code.leave_if(containers.has(code, table, free, piece), found)
            code.store(pool.latest, piece)
        else:
            code.set(piece, containers.item(code, kind, free, ir.Random(Slot.MIXING, left)))
    return piece


def renew(code: Emitter, table: Table, piece: Value) -> None:
    """Gives its starting value to each cell that this number is the row or a key of."""
    for stored in _fields_of(code, table):
        cells, size = cells_of(stored) // (table.size + 1), size_of(stored.type)
        at = code.pin(ir.at(code.layout.fields[stored], piece, cells * size))
        if cells * size <= 8 and cells == 1:
            code.store(at, ir.load(_starting(code, at), size), size)
        else:
            code.emit(ir.Copy(at, _starting(code, at), cells * size))
        if stored in code.layout.revealed:
            code.emit(ir.Clear(ir.at(code.layout.revealed[stored], piece, 4 * cells), 4 * cells))
    for stored in code.unit.program.fields:
        if table in stored.keys and code.layout.fields[stored] < code.layout.world_end:
            _reset_keyed(code, stored, table, piece)


def _reset_keyed(code: Emitter, stored: m.Field, table: Table, piece: Value) -> None:
    """A new piece must not inherit what other fields remember about its number."""
    stride, size = 1, size_of(stored.type)
    for axis in reversed(stored.keys):
        if axis is table:
            run = stride * (table.size + 1)
            with code.counting(0, cells_of(stored) // run - 1) as outer:
                at = code.pin(
                    address_of(code, stored, ir.op("+", ir.op("*", outer, run), ir.op("*", piece, stride)))
                )
                code.emit(ir.Copy(at, _starting(code, at), stride * size))
        stride *= axis.size + 1


def remove(code: Emitter, removal: m.Builtin) -> None:
    table, piece = table_of(removal.arguments[0].type), scalars.scalar(code, removal.arguments[0])
    assert table is not None
    code.helper(_release, piece, of=(table,), name=f"remove {table.name}", span=removal.span)


def _release(table: Table, code: Emitter) -> None:
    pool, (piece,) = code.layout.pools[table], code.parameters
    for stored in _fields_of(code, table):
        if stored in code.layout.indexes:
            containers.exclude(code, table, bucket(code, stored, value_of(code, stored, piece)), piece)
    containers.exclude(code, table, pool.alive, piece)
    oldest = code.local(ir.at(pool.removed, ir.op("umod", ir.load(pool.turn), RESTING_PIECES), 8))
    containers.exclude(code, table, pool.resting, ir.load(oldest))
    containers.include(code, table, pool.resting, piece)
    code.store(oldest, piece)
    code.bump(pool.turn)
    forget(code, table, piece)


def forget(code: Emitter, table: Table, piece: Value) -> None:
    """Takes a piece out of every field that can do without it."""
    collections = (stored for stored in code.unit.program.fields if isinstance(stored.type, Collection))
    stamps.note_piece(
        code, table, [stored for stored in collections if forgets(stored, table)], piece, is_new=False
    )
    for stored in code.unit.program.fields:
        if forgets(stored, table):
            with code.scope(), code.counting(0, cells_of(stored) - 1) as number:
                if isinstance(stored.type, Collection):
                    containers.delete(
                        code, stored.type, code.pin(address_of(code, stored, number)), piece, every=True
                    )
                else:
                    with code.when(ir.op("==", value_of(code, stored, number), piece)):
                        write(code, stored, number, 0)
