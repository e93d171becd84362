"""Tells caches when their inputs have changed.

Each field that a cached value reads has a stamp: a hash of every write that it has had. Stamps are part
of the world, so copying or restoring a world keeps them true, and games that lay the same board share
results.
"""

from functools import partial, reduce

from scenarist.analysis.effects import THIS_GAME
from scenarist.analysis.footprint import cells_of, rounded, size_of
from scenarist.codegen.emitter import Emitter
from scenarist.language import tree as m
from scenarist.language.types import Table
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value
from scenarist.runtime.compiled.memory import Slot


def _salt(number: int) -> int:
    # Mixed twice: a seed is mixed once, and one that cancelled a salt would give the key of an empty entry.
    return ir.mix(ir.mix(number + 1))


def hashed(arguments: list[Value]) -> Value:
    case: Value = 0
    for argument in arguments:
        case = ir.unary("mix", ir.op("xor", ir.op("xor", case, argument), _salt(0)))
    return case


def key(code: Emitter, value: m.Routine, case: Value) -> Value:
    """It changes when anything does that the value's result depends on."""
    effects, layout = code.unit.analysis.reached[value], code.layout
    inputs = [ir.load(at) for read, at in layout.stamps.items() if read in effects.reads]
    inputs += [ir.op("<<", ir.load(Slot.VIEWER), 56)] * ("viewer" in effects.does)
    inputs += [ir.load(layout.this_game)] * (THIS_GAME in effects.reads)
    inputs += [ir.load(layout.supposed)] * (not effects.reads.isdisjoint(layout.readable))
    return reduce(partial(ir.op, "xor"), inputs, ir.op("xor", _salt(1), case))


def note_write(code: Emitter, changed: object, *details: Value) -> None:
    """`changed` is a field, a table of pieces or what is revealed. The details say all that was done."""
    if changed in code.unit.stamped:
        at = code.layout.stamps[changed]
        stamp = ir.op("xor", ir.load(at), _salt(at))
        for detail in details:
            stamp = ir.unary("mix", ir.op("xor", stamp, detail))
        code.store(at, stamp)


def note_cell(code: Emitter, stored: m.Field, cell: Value, value: Value) -> None:
    note_write(code, stored, ir.op("xor", ir.op("<<", cell, 32), ir.op("and", value, 2**32 - 1)))


def note_group(code: Emitter, target: m.Expr | m.Field, at: Value) -> None:
    """After a change of the set or list at this address."""
    stored = target.field if isinstance(target, m.Read) else target
    if stored in code.unit.stamped:
        with code.scope(), code.below(size_of(stored.type) // 8) as word:
            note_write(code, stored, at, ir.load(ir.at(at, word, 8)))


def note_field(code: Emitter, stored: m.Field) -> None:
    """After the host has changed any of its cells. The new stamp owes nothing to what they held."""
    if stored in code.unit.stamped:
        at, words = code.layout.fields[stored], rounded(size_of(stored.type) * cells_of(stored)) // 8
        code.store(code.layout.stamps[stored], _salt(at))
        with code.scope(), code.below(words) as word:
            note_write(code, stored, ir.load(ir.at(at, word, 8)))


def note_piece(code: Emitter, table: Table, touched: list[object], piece: Value, is_new: bool) -> None:
    for changed in [table, *touched]:
        # No cell has a negative number.
        note_write(
            code, changed, ir.op("or", piece, -(2**40) * (1 + is_new)), _salt(code.layout.stamps[table])
        )


def note_reset(code: Emitter, changed: object) -> None:
    if changed in code.unit.stamped:
        code.store(code.layout.stamps[changed], 0)


def note_join(code: Emitter, own: Value, entry: Value) -> None:
    """When the changes in one copy of the world are brought into the world."""
    stamps = list(code.layout.stamps.values())
    if not code.unit.stamped:
        return
    with code.scope(), code.below(len(stamps)) as number:
        offset = code.local(ir.at(stamps[0] - code.layout.world, number, 8))
        ours, before, at = (ir.add(world, offset) for world in (own, entry, code.layout.world))
        with code.when(ir.op("!=", ir.load(ours), ir.load(before))):
            both = ir.unary("mix", ir.op("xor", ir.load(ours), ir.unary("mix", ir.load(before))))
            code.store(at, ir.unary("mix", ir.op("xor", ir.load(at), both)))
