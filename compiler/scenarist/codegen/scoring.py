"""Lowers `each side scores`: a figure for each side, worked out once when the game has ended."""

from scenarist.codegen import counting, invoking
from scenarist.codegen.emitter import Emitter
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value
from scenarist.runtime.compiled.memory import Slot


def score(code: Emitter, side: Value) -> Value:
    assert code.unit.program.scoring is not None
    return invoking.invoke(code, code.unit.program.scoring, [side, Slot.WINNERS], None)


def close(code: Emitter) -> None:
    if code.unit.program.scoring is None:
        return
    ending = code.local(ir.load(Slot.ENDING))
    with code.when(ending):
        # A game whose scores fault has no result.
        code.store(Slot.ENDING, 0)
        code.store(Slot.DEPTH, 0)
        with code.counting(1, code.unit.sides.size) as side:
            code.store(counting.score_slot(code, side), score(code, side))
        code.store(Slot.ENDING, ending)
