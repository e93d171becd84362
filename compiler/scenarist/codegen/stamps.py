"""Tells caches when their inputs have changed.

Each field that a cached value reads has a stamp: a hash of every write that it has had. Stamps are part
of the world, so copying or restoring a world keeps them true, and games that lay the same board share
results. Caches are read far more often than fields are written, so a write also keeps true each blend: the
`xor` of the stamps that some value reads.
"""

from collections.abc import Sequence
from functools import partial, reduce

from scenarist.analysis.effects import THIS_GAME, Effects
from scenarist.analysis.footprint import cells_of, item_size, rounded, size_of
from scenarist.codegen.addresses import first_stamp
from scenarist.codegen.emitter import Emitter
from scenarist.language import tree as m
from scenarist.language.types import ListOf, Table, Type
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value
from scenarist.runtime.compiled.memory import Slot

_xor = partial(ir.op, "xor")


def hashed(arguments: Sequence[Value]) -> Value:
    """Its high bits are the good ones."""
    case: Value = 0
    for argument in arguments:
        case = ir.unary("spread", argument if case == 0 else _xor(case, argument))
    return case


def key(code: Emitter, effects: Effects, case: Value) -> Value:
    """It changes when anything does that a result with these effects depends on."""
    layout = code.layout
    read = frozenset(layout.stamps.keys() & effects.reads)
    words = [layout.blends[read]] if len(read) != 1 else [layout.stamps[one] for one in read]
    # A plan takes what it does not know as 0, so it must not be handed what it knew in another game.
    is_planned = bool(code.unit.weights_stamp) and "viewer" in effects.does
    words += [layout.this_game] * (THIS_GAME in effects.reads or is_planned)
    words += [code.unit.weights_stamp] * is_planned
    words += [layout.supposed] * (not effects.reads.isdisjoint(layout.readable))
    inputs = [*map(ir.load, words), *[ir.op("<<", ir.load(Slot.VIEWER), 56)] * ("viewer" in effects.does)]
    return _xor(reduce(_xor, inputs), case)


def touched(code: Emitter, changed: object) -> list[int]:
    """The words that a write changes: its stamp, if it has one, and then the blends."""
    layout = code.layout
    own = [layout.stamps[changed]] if changed in layout.stamps else []
    return own + [at for read, at in layout.blends.items() if changed in read]


def _restamp(code: Emitter, changed: object, stamp: Value) -> None:
    own, *blends = touched(code, changed)
    difference = code.local(_xor(ir.load(own), stamp))
    for at in (own, *blends):
        code.store(at, _xor(ir.load(at), difference))


def _stir(changed: object, code: Emitter, detail: Value | None = None) -> None:
    at = code.layout.stamps[changed]
    detail = code.parameters[0] if detail is None else detail
    _restamp(code, changed, ir.unary("mix", _xor(ir.load(at), detail)))


def note_write(code: Emitter, changed: object, detail: Value) -> None:
    """`changed` is a field, a table of pieces or what is revealed. The detail says all that was done."""
    with code.scope():
        if (words := len(touched(code, changed))) == 1:
            _stir(changed, code, detail)
        elif words:
            code.helper(_stir, detail, of=(changed,), name="stamp")


def note_cell(code: Emitter, changed: object, cell: Value, value: Value) -> None:
    note_write(code, changed, _xor(ir.op("<<", cell, 32), ir.op("and", value, 2**32 - 1)))


def _digest(code: Emitter) -> None:
    """(address, words)"""
    at, words = code.parameters
    digest = code.local(0)
    with code.below(words) as word:
        place = code.local(ir.at(at, word, 8))
        code.set(digest, _xor(digest, ir.unary("mix", _xor(ir.unary("spread", place), ir.load(place)))))
    code.emit(ir.Return(digest))


def note_group(code: Emitter, target: m.Expr | m.Field, at: Value) -> None:
    """After a change of the set or list at this address."""
    stored = target.field if isinstance(target, m.Read) else target
    if stored in code.layout.stamps:
        with code.scope():
            note_write(code, stored, code.helper(_digest, at, _words_in_use(stored.type, at)))


def _words_in_use(kind: Type, at: Value) -> Value:
    if isinstance(kind, ListOf):
        return ir.op(">>", ir.at(15, ir.load(at), item_size(kind)), 3)
    return size_of(kind) // 8


def note_field(code: Emitter, stored: m.Field) -> None:
    """After the host has changed any of its cells. The new stamp owes nothing to what they held."""
    if stored in code.layout.stamps:
        at, words = code.layout.fields[stored], rounded(size_of(stored.type) * cells_of(stored)) // 8
        with code.scope():
            code.helper(_replace, code.helper(_digest, at, words), of=(stored,), name="stamp")


def _replace(changed: object, code: Emitter) -> None:
    _restamp(code, changed, code.parameters[0])


def note_piece(code: Emitter, table: Table, others: list[object], piece: Value, is_new: bool) -> None:
    # No cell has a negative number.
    event = -(2**40) * (1 + is_new + 2 * code.unit.tables[table])
    for changed in [table, *others]:
        note_write(code, changed, ir.op("or", piece, event))


def note_reset(code: Emitter, changed: object) -> None:
    if changed in code.layout.stamps:
        with code.scope():
            code.helper(_replace, first_stamp(code.layout.stamps[changed]), of=(changed,), name="stamp")


def note_join(code: Emitter, own: Value, entry: Value) -> None:
    """When the changes in one copy of the world are brought into the world."""
    layout = code.layout
    for changed, at in layout.stamps.items():
        ours, before = (ir.load(ir.add(world, at - layout.world)) for world in (own, entry))
        with code.when(ir.op("!=", ours, before)):
            note_write(code, changed, _xor(ours, ir.unary("spread", before)))
