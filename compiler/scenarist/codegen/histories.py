"""Lowers the fingerprints of positions. `table/why/imagining.py` works out the same ones."""

from scenarist.analysis.footprint import words
from scenarist.codegen import groups, scalars
from scenarist.codegen.emitter import Emitter
from scenarist.language import tree as m
from scenarist.language.types import Collection, ListOf, SetOf
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value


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
        elif isinstance(part.type, ListOf):
            packed = code.local(1)

            def pack(figure: Value) -> None:
                figure = code.pin(figure)
                with code.block() as done:
                    with code.when(ir.op("u>", figure, 255)):
                        stir(packed)
                        stir(figure)
                        code.set(packed, 1)
                        code.emit(ir.Break(done))
                    code.set(packed, ir.op("or", ir.op("<<", packed, 8), figure))
                    with code.when(ir.op(">=", packed, ir.PACKED)):
                        stir(packed)
                        code.set(packed, 1)

            groups.each(code, part, pack)
            stir(packed)
        stir(ir.NO_MORE if isinstance(part.type, Collection) else scalars.scalar(code, part))
    return so_far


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
