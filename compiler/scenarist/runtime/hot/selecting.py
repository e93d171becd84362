"""Works out both sides of a short branch and picks one, since random play makes branches hard to predict."""

from collections import Counter

from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Function, Step, Value
from scenarist.runtime.hot.sweeping import NESTING, steps_in

_SLOW = ("/", "mod", "u/", "umod", "mix")


def select(function: Function, longest: int, is_safe: set[int]) -> None:
    """`is_safe` holds the locals whose loads stay inside memory, whatever tests came before."""
    sets = Counter(step.local for step in steps_in(function.body) if isinstance(step, ir.Set))

    def cost(step: Step, labels: set[int]) -> int:
        match step:
            case ir.Set(_, int() | ir.Get()) | ir.Block():
                return 0
            case ir.Set(local, ir.Load()) if local in is_safe:
                return 1
            case ir.Set(_, ir.Binary(sign) | ir.Unary(sign)) if sign not in _SLOW:
                return 1
            case ir.Set(_, ir.Cond()) | ir.If():
                return 2
            case ir.Break(label) if label in labels:
                return 0
        return longest + 1

    def is_short(block: ir.Block) -> bool:
        labels, spent = set[int](), 0
        for step in steps_in([block]):
            labels.update([step.label] if isinstance(step, ir.Block) else [])
            if (spent := spent + cost(step, labels)) > longest:
                return False
        return True

    def flat(block: ir.Block) -> list[Step]:
        out: list[Step] = []
        inside = [step for step in steps_in(block.body) if isinstance(step, ir.Set) and sets[step.local] > 1]
        met = {step.local for step in inside}
        last = {step.local: step for step in inside}
        for step in steps_in(block.body):
            if isinstance(step, ir.Set) and step.local not in met:
                out.append(step)
            elif isinstance(step, ir.Set) and last[step.local] is step:
                chosen = _outcome(step.local, [block], None, {})
                assert chosen is not None
                out.append(ir.Set(step.local, _stepwise(function, chosen, out)))
        return out

    def changed(steps: list[Step]) -> list[Step]:
        out: list[Step] = []
        for step in steps:
            if isinstance(step, ir.Block) and is_short(step):
                out += flat(step)
            else:
                out.append(step._replace(body=changed(step.body)) if isinstance(step, NESTING) else step)
        return out

    function.body = changed(function.body)


def _outcome(
    local: int, steps: list[Step], after: Value | None, labels: dict[int, Value | None]
) -> Value | None:
    """What the local is set to next, from the start of these steps; None on paths that never set it."""
    for step in reversed(steps):
        match step:
            case ir.Set() if step.local == local:
                after = step.value
            case ir.Break(label):
                after = labels[label]
            case ir.Block(label, body):
                after = _outcome(local, body, after, {**labels, label: after})
            case ir.If(test, body):
                then = _outcome(local, body, after, labels)
                if then is not None and then != after:
                    after = then if after is None else ir.Cond(test, then, after)
    return after


def _stepwise(function: Function, value: Value, out: list[Step]) -> Value:
    """Only a choice between plain figures is made without a branch."""
    if not isinstance(value, ir.Cond):
        return value
    picked = ir.Cond(value.test, *(_stepwise(function, one, out) for one in value[1:]))
    out.append(ir.Set(function.locals, picked))
    function.locals += 1
    return ir.Get(function.locals - 1)
