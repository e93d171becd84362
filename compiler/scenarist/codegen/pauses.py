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
    """Replaces the steps "pause" and "pausing call". Gives the body and its number of locals."""
    point, points = ("get", locals_), count(1)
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
            out += [("if", ir.negated(point), plain)] if plain else []
            out += new if reach == last else [("if", ir.op("<=", point, reach), new)]
            plain = []
        return out + plain, last

    def rewrite(step: Step) -> tuple[list[Step], int]:
        match step:
            case ("pausing call", call, on_resuming):
                here = next(points)
                stop = [("set", locals_, here), ("break", label)]
                resuming = [("if", point, on_resuming)] if on_resuming else []
                return [*resuming, ("set", locals_, 0), *call, ("if", unwinding, stop)], here
            case ("pause", top):
                here = next(points)
                stop = [ir.store(Slot.UNWINDING, PAUSING), ir.store(Slot.STACK_TOP, top)]
                stop += [("set", locals_, here), ("break", label)]
                return [
                    ("if", ir.negated(point), stop),
                    ("set", locals_, 0),
                    ir.store(Slot.UNWINDING, 0),
                ], here
            case ("if", condition, inner):
                inner, reach = rewritten(inner)
                return [("if", ir.either(point, 1, condition) if reach else condition, inner)], reach
            case ("block" | "loop" as kind, name, inner):
                inner, reach = rewritten(inner)
                return [(kind, name, inner)], reach
        return [step], 0

    steps, last = rewritten(body)
    if not last:
        return body, locals_
    top, saved = ("get", locals_ + 1), range(1, locals_ + 1)
    pop = [
        ("set", locals_ + 1, ir.op("-", ir.load(Slot.STACK_TOP), 8 * locals_)),
        ir.store(Slot.STACK_TOP, top),
    ]
    pop += [("set", number, ir.load(ir.add(top, 8 * (number - 1)))) for number in saved]
    push = [("set", locals_ + 1, ir.load(Slot.STACK_TOP)), ir.store(Slot.STACK_TOP, ir.add(top, 8 * locals_))]
    push += [ir.store(ir.add(top, 8 * (number - 1)), ("get", number)) for number in saved]
    return [
        ("if", ir.op("==", unwinding, REWINDING), pop),
        ("block", label, [*steps, ("return", 0)]),
        ("if", ir.op("==", unwinding, PAUSING), push),
    ], locals_ + 2
