"""Lowers the fingerprints of positions. `table/why/imagining.py` works out the same ones."""

from scenarist.analysis.footprint import size_of, words
from scenarist.codegen import groups, scalars
from scenarist.codegen.emitter import Emitter, Visit
from scenarist.language import tree as m
from scenarist.language.types import Collection, ListOf, SetOf
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value

_MOST_BYTES = 400


def mark(code: Emitter, call: m.Builtin) -> Value:
    so_far, part = code.local(scalars.scalar(code, call.arguments[0])), call.arguments[1]

    def stir(figure: Value) -> None:
        code.set(so_far, ir.stirred(so_far, figure))

    with code.scope():
        if isinstance(part.type, SetOf):
            members = groups.address(code, part)
            with code.below(words(part.type.table)) as place:
                word = code.local(ir.load(ir.at(members, place, 8)))
                # Empty words are left out, since `why` does not know how many there are.
                with code.when(word):
                    stir(place)
                    stir(word)
        elif stored := _bytes_of(part):
            _stir_bytes(code.layout.fields[stored], stored.axes[0].size, stir)
        elif isinstance(part.type, ListOf):
            _stir_members(code, part, stir)
        stir(ir.NO_MORE if isinstance(part.type, Collection) else scalars.scalar(code, part))
    return so_far


def _stir_members(code: Emitter, things: m.Expr, stir: Visit) -> None:
    packed, place = code.local(0), code.local(1)

    def flush() -> None:
        stir(ir.op("or", packed, place))
        code.set(packed, 0)
        code.set(place, 1)

    def pack(figure: Value) -> None:
        figure = code.pin(figure)
        with code.block() as done:
            with code.when(ir.op("u>", figure, 255)):
                flush()
                stir(figure)
                code.emit(ir.Break(done))
            code.increase(packed, ir.op("*", figure, place))
            code.set(place, ir.op("<<", place, 8))
            with code.when(ir.op("==", place, 1 << 8 * ir.PACKED)):
                flush()

    groups.each(code, things, pack)
    flush()


def _bytes_of(things: m.Expr) -> m.Field | None:
    """The field, if these are its cells for every row of a small table, and each is a byte."""
    match things:
        case m.Query(
            source=m.Everything(table=table),
            where=None,
            flatten=False,
            each=m.Read(field=stored, indices=[m.Local(variable=row)], guarded=False, use=""),
        ) if row is things.variable and table.kind != "piece" and table.size <= _MOST_BYTES:
            return stored if size_of(stored.type) == 1 else None
    return None


def _stir_bytes(address: int, many: int, stir: Visit) -> None:
    """Gives what `_stir_members` would, from whole words."""
    for first in range(0, many + 1, ir.PACKED):
        (word, skipped), width = divmod(first + 1, 8), min(ir.PACKED, many - first)
        packed = ir.op(">>", ir.load(address + 8 * word), 8 * skipped) if width else 0
        if skipped + width > 8:
            packed = ir.op("or", packed, ir.op("<<", ir.load(address + 8 * word + 8), 64 - 8 * skipped))
        stir(ir.op("or", ir.op("and", packed, (1 << 8 * width) - 1), 1 << 8 * width))


def halves(code: Emitter, call: m.Builtin, kind: Collection, into: Value) -> None:
    """Two numbers of a list lie side by side, so a fingerprint is stored and compared whole."""
    code.store(ir.add(into, 8), scalars.scalar(code, call.arguments[0]))
    code.store(into, 2)


def occurrences(code: Emitter, call: m.Builtin) -> Value:
    history, position = (code.pin(operand) for operand in scalars.operands(code, call.arguments))
    found = code.local(0)
    with code.counting(1, ir.op(">>", ir.load(history), 1), groups.kind_of(call.arguments[0]).most) as place:
        code.increase(found, ir.op("==", ir.load(ir.at(history, place, 8)), position))
    return found
