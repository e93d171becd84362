"""Makes a function able to pause and go on later, with no help from the engines.

To pause, each function pushes its locals on the stack and returns. To go on, the same calls are
made again: each function pops its locals and skips ahead to the point where it stopped. A game
that never pauses, such as a random playout, pays only a test after each call.
"""

from itertools import count

from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Step
from scenarist.runtime.compiled.memory import PAUSING, REWINDING, Slot


def resumable(body: list[Step], locals_: int, label: int) -> tuple[list[Step], int]:
    """Replaces each `Pause` and `PausingCall`. Gives the body and its number of locals."""
    point, points = ir.Get(locals_), count(1)
    unwinding = ir.load(Slot.UNWINDING)

    def rewritten(steps: list[Step]) -> tuple[list[Step], int]:
        """The steps, and the last point among them, or 0."""
        parts = [rewrite(step) for step in steps]
        last = max((reach for _, reach in parts), default=0)
        out: list[Step] = []
        plain: list[Step] = []
        for new, reach in parts:
            if not reach:
                plain += new
                continue
            out += [ir.If(ir.negated(point), plain)] if plain else []
            out += new if reach == last else [ir.If(ir.op("<=", point, reach), new)]
            plain = []
        return out + plain, last

    def rewrite(step: Step) -> tuple[list[Step], int]:
        match step:
            case ir.PausingCall(call, on_resuming):
                here = next(points)
                stop: list[Step] = [ir.Set(locals_, here), ir.Break(label)]
                resuming = [ir.If(point, [ir.Set(locals_, 0), *on_resuming])] if on_resuming else []
                return [*resuming, ir.Set(locals_, 0), *call, ir.If(unwinding, stop)], here
            case ir.Pause(top):
                here = next(points)
                stop = [ir.store(Slot.UNWINDING, PAUSING), ir.store(Slot.STACK_TOP, top)]
                stop += [ir.Set(locals_, here), ir.Break(label)]
                return [
                    ir.If(ir.negated(point), stop),
                    ir.Set(locals_, 0),
                    ir.store(Slot.UNWINDING, 0),
                ], here
            case ir.If(condition, inner):
                inner, reach = rewritten(inner)
                return [ir.If(ir.either(point, 1, condition) if reach else condition, inner)], reach
            case ir.Block() | ir.Loop():
                inner, reach = rewritten(step.body)
                return [type(step)(step.label, inner)], reach
        return [step], 0

    steps, last = rewritten(body)
    if not last:
        return body, locals_
    top, saved = ir.Get(locals_ + 1), range(1, locals_ + 1)
    pop: list[Step] = [
        ir.Set(locals_ + 1, ir.op("-", ir.load(Slot.STACK_TOP), 8 * locals_)),
        ir.store(Slot.STACK_TOP, top),
    ]
    pop += [ir.Set(number, ir.load(ir.add(top, 8 * (number - 1)))) for number in saved]
    push = [ir.Set(locals_ + 1, ir.load(Slot.STACK_TOP)), ir.store(Slot.STACK_TOP, ir.add(top, 8 * locals_))]
    push += [ir.store(ir.add(top, 8 * (number - 1)), ir.Get(number)) for number in saved]
    return [
        ir.If(ir.op("==", unwinding, REWINDING), pop),
        ir.Block(label, [*steps, ir.Return(0)]),
        ir.If(ir.op("==", unwinding, PAUSING), push),
    ], locals_ + 2
