"""Makes and removes pieces. Each kind has a pool of numbers."""

from scenarist.analysis.effects import Revealed, forgets
from scenarist.analysis.footprint import cells_of, size_of
from scenarist.codegen import containers, counting, holding, stamps, storage
from scenarist.codegen.emitter import Emitter
from scenarist.language import tree as m
from scenarist.language.tree import Problem
from scenarist.language.types import RESTING_PIECES, Collection, Number, SetOf, Table, table_of
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value
from scenarist.runtime.compiled.memory import Slot


def _fields_of(code: Emitter, table: Table) -> list[m.Field]:
    return [stored for stored in code.unit.program.fields if stored.table is table]


def new(code: Emitter, making: m.New, values: list[Value]) -> Value:
    table = making.table
    piece = code.helper(_allocate, of=(table,), name=f"new {table.name}", span=making.span)
    for stored, value in zip(making.fields, values, strict=True):
        if isinstance(stored.type, Collection):
            containers.copy(code, stored.type, storage.address_of(code, stored, piece), value)
            stamps.note_group(code, stored, storage.address_of(code, stored, piece))
        elif stored.clamped and isinstance(stored.type, Number):
            storage.write(code, stored, piece, storage.clamped(code, value, stored.type))
        else:
            storage.write(code, stored, piece, value)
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
            storage.enter_index(code, stored, piece)
    renewed = [stored for stored in code.unit.program.fields if table in stored.axes]
    stamps.note_piece(code, table, [*renewed, *map(Revealed, renewed)], piece, is_new=True)
    code.emit(ir.Return(piece))


def _pick(code: Emitter, table: Table, *taken: int) -> Value:
    """A number that is in none of these sets, or 0: the next one in a test, and otherwise a random one."""
    pool, kind, piece = code.layout.pools[table], SetOf(table), code.local(0)
    free = code.space(size_of(kind))
    containers.copy(code, kind, free, code.layout.every(table))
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
            code.store(at, ir.load(storage.starting(code, at), size), size)
        else:
            code.emit(ir.Copy(at, storage.starting(code, at), cells * size))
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
            with code.below(cells_of(stored) // run) as outer:
                at = code.pin(
                    storage.address_of(
                        code, stored, ir.op("+", ir.op("*", outer, run), ir.op("*", piece, stride))
                    )
                )
                code.emit(ir.Copy(at, storage.starting(code, at), stride * size))
        stride *= axis.size + 1


def remove(code: Emitter, removal: m.Builtin, piece: Value) -> None:
    table = table_of(removal.arguments[0].type)
    assert table is not None
    code.helper(_release, piece, of=(table,), name=f"remove {table.name}", span=removal.span)


def _release(table: Table, code: Emitter) -> None:
    pool, (piece,) = code.layout.pools[table], code.parameters
    for stored in _fields_of(code, table):
        if stored in code.layout.indexes:
            containers.exclude(
                code, table, storage.bucket(code, stored, storage.value_of(code, stored, piece)), piece
            )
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
            with code.scope(), code.below(cells_of(stored)) as number:
                if isinstance(stored.type, Collection):
                    containers.delete(
                        code,
                        stored.type,
                        code.pin(storage.address_of(code, stored, number)),
                        piece,
                        every=True,
                    )
                else:
                    with code.when(ir.op("==", storage.value_of(code, stored, number), piece)):
                        storage.write(code, stored, number, 0)
