"""Lowers how an answer would read, so that a person can be shown it before choosing."""

from scenarist.codegen import chance, containers, text, windows
from scenarist.codegen.emitter import Emitter
from scenarist.language import tree as m
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value
from scenarist.runtime.compiled.memory import AGAIN, IN_WORDS, Slot, Tag


def options(code: Emitter, asked: m.Ask, reply: Value, figures: Value, seat: Value) -> None:
    """A `saying` can use the local names around its `choose`, so only the paused game can work it out."""
    with code.scope(), code.when(0 if code.unit.testing else ir.op("==", reply, IN_WORDS)):
        code.store(Slot.VIEWER, seat)
        with containers.members(code, chance.FIGURES, figures) as option:
            code.bound[asked.variable] = option
            code.log(Tag.LINE, seat)
            text.write(code, asked.saying)
        code.store(Slot.VIEWER, 0)
        code.set(reply, AGAIN)


def passing(code: Emitter, reply: Value, words: Value, seat: Value) -> None:
    with code.when(ir.op("==", reply, IN_WORDS)):
        code.log(Tag.LINE, seat)
        code.log(Tag.TEXT, words)
        code.set(reply, AGAIN)


def action(code: Emitter, tag: Value, number: Value, done: int) -> None:
    """Logs the `saying` of the action with this number, for the parameters in ARGUMENTS."""
    if code.unit.testing or code.unit.program.play is None:
        return
    with code.when(ir.op("==", tag, int(Tag.ACTION))):
        for offered in code.for_action(number, code.unit.offered):
            for place, parameter in enumerate(offered.routine.parameters):
                code.bound[parameter] = windows.argument(code, offered, place)
            text.write(code, offered.saying)
        code.emit(ir.Break(done))
