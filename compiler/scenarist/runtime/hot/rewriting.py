"""Runs a function's code on what is known, and writes out what is left to do in play.

It follows each path with its facts, and joins them where paths meet. A loop is first assumed to change
nothing, and is tried again with weaker facts until they hold. One that counts from constants is unrolled.
"""

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Function, Step, Value
from scenarist.runtime.hot.facts import (
    LEAST,
    MOST,
    Cell,
    Facts,
    Figure,
    Holder,
    Range,
    hull,
)
from scenarist.runtime.hot.figures import Constants, Figures

GIVE_UP = ir.Fault(0, 0)
_MOST_ROUNDS = 9
K = TypeVar("K")
V = TypeVar("V")


class TooLarge(Exception):
    pass


@dataclass
class Plan:
    """What the rewritings of all functions share."""

    functions: Sequence[Function]
    constants: Constants
    # Where frames may lie.
    stack: Range
    # How many more steps may be looked at.
    budget: int
    inlined: Container[int] = ()
    # By function: the locals that have one value wherever they are read.
    set_once: Mapping[int, Sequence[int]] = field(default_factory=dict)
    # The most locals that the rounds of an unrolled loop may set.
    longest_unrolled: int = 0
    # By each loop's `id`: what it changes, with whether that may fall and rise; and those too long to unroll.
    changed: dict[int, dict[Holder, tuple[bool, bool]]] = field(default_factory=dict)
    rolled: set[int] = field(default_factory=set)


class _Jump(NamedTuple):
    label: int
    # The jump itself, before which to put what its target needs.
    steps: list[Step]
    facts: Facts


class Rewriting(Figures):
    def __init__(self, plan: Plan) -> None:
        super().__init__(plan.constants)
        self._plan, self._labels = plan, 0
        self._jumps: list[_Jump] = []
        # The old function at hand; the new labels for its own, of which 0 is its end; and its locals that
        # are set just once.
        self._function = 0
        self._targets: dict[int, tuple[int, int]] = {}
        self._once: dict[int, Figure | None] = {}

    def function(self, number: int, frame: int | None = None) -> Function:
        old = self._plan.functions[number]
        given: list[Figure] = [self.fresh() for _ in range(old.parameters)]
        self.ranges[0] = self._plan.stack
        if (result := self._enter(number, given if frame is None else [frame, *given[1:]])) is not None:
            self.steps.append(ir.Return(result))
        return Function(old.name, old.parameters, len(self.ranges), self.steps)

    def _enter(self, number: int, arguments: list[Figure]) -> Figure | None:
        """Gives the function's result, or None if it never returns."""
        old, outer = self._plan.functions[number], (self._function, self._targets, self._once)
        self._function, self._targets = number, {}
        self._once = dict.fromkeys(self._plan.set_once.get(number, ()))
        for local, argument in enumerate(arguments):
            self._set(local, argument)
        returns = self._block(0, [*old.body, ir.Return(0)])
        result = self._get(-1)
        for holder in [holder for holder in self.facts.locals if holder[0] == number]:
            del self.facts.locals[holder]
        self._function, self._targets, self._once = outer
        return result if returns else None

    def _set(self, local: int, figure: Figure) -> None:
        if local in self._once:
            self._once[local] = figure
        else:
            self.facts.locals[self._function, local] = figure

    def _get(self, local: int) -> Figure:
        return self.settled(self._once.get(local) or self.facts.locals.get((self._function, local), 0))

    # Values

    def _value(self, node: Value) -> Figure:
        match node:
            case int():
                return node
            case ir.Get(local):
                return self._get(local)
            case ir.Binary(sign, left, right):
                return self.binary(sign, self._value(left), self._value(right))
            case ir.Load(size, base, offset):
                return self.load(self._value(base), offset, size)
            case ir.Unary(sign, operand):
                return self.unary(sign, self._value(operand))
            case ir.Cond():
                return self._cond(node)
            case ir.Random():
                ways, stream = self._value(node.ways), self._value(node.stream)
                state = self.binary("+", self.load(stream, 0, 8), ir.signed(ir.GOLDEN))
                self.store(stream, 0, 8, state)
                drawn = self.binary(">>", self.unary("mix", state), 32)
                return self.binary(">>", self.binary("*", drawn, ways), 32)
        assert isinstance(node, ir.Call)
        return self._call(node.function, [self._value(argument) for argument in node.arguments])

    def _cond(self, node: ir.Cond) -> Figure:
        test = self._value(node.test)
        if (holds := self.truth_of(test)) is not None:
            return self._value(node.then if holds else node.otherwise)
        if isinstance(node.then, Figure) and isinstance(node.otherwise, Figure):
            return self.either(test, self._value(node.then), self._value(node.otherwise))
        self._set(-2, test)
        first = ir.If(ir.Get(-2), [ir.Set(-2, node.then), ir.Break(-2)])
        self._block(-2, [first, ir.Set(-2, node.otherwise)])
        return self._get(-2)

    def _call(self, number: int, arguments: list[Figure]) -> Figure:
        self._drop_note_of_call(self.cell(arguments[0], 0, 8))
        if number not in self._plan.inlined:
            self.facts.memory.clear()
            return self.named(ir.Call(number, [*arguments]))
        if (result := self._enter(number, arguments)) is None:
            # What follows is never reached, so any facts will do for it.
            self.steps.append(GIVE_UP)
        return result or 0

    def _drop_note_of_call(self, frame: Cell) -> None:
        """A frame starts by saying which call made it. Only the message of a fault needs that."""
        for place in reversed(range(len(self.steps))):
            match self.steps[place]:
                case ir.Store(8, frame.base, frame.offset, int()):
                    del self.steps[place]
                    self.facts.forget(frame.start, frame.end)
                    return
                case ir.Set(_, ir.Call()) | ir.If() | ir.Block() | ir.Loop():
                    return

    # Steps. Each of these gives whether the code goes on afterwards.

    def _steps(self, steps: Sequence[Step]) -> bool:
        self._plan.budget -= len(steps)
        if self._plan.budget < 0:
            raise TooLarge
        return all(map(self._step, steps))

    def _step(self, step: Step) -> bool:
        match step:
            case ir.Set(local, value):
                self._set(local, self._value(value))
            case ir.If():
                return self._if(step)
            case ir.Store(size, base, offset, value):
                self.store(self._value(base), offset, size, self._value(value))
            case ir.Block(label, body):
                return self._block(label, body)
            case ir.Loop():
                return self._meeting(lambda end: self._loop(step, end))
            case ir.Break(label):
                return self._jump(self._targets[label][0])
            case ir.Again(label):
                return self._jump(self._targets[label][1], is_back=True)
            case ir.Return(value):
                self._set(-1, self._value(value))
                return self._jump(self._targets[0][0])
            case ir.Copy() | ir.Clear():
                to, *others = map(self._value, step)
                self.facts.forget(max(self.range(to)[0], 0), self.range(to)[1] + self.range(others[-1])[1])
                self.steps.append(type(step)(to, *others))
            case _:
                assert isinstance(step, ir.Fault)
                self.steps.append(GIVE_UP)
                return False
        return True

    def _label(self) -> int:
        self._labels += 1
        return self._labels

    def _jump(self, label: int, is_back: bool = False) -> bool:
        steps: list[Step] = [ir.Again(label) if is_back else ir.Break(label)]
        self.steps.append(ir.If(1, steps))
        self._jumps.append(_Jump(label, steps, self.facts))
        return False

    def _jumps_to(self, label: int, since: int) -> list[_Jump]:
        found = [jump for jump in self._jumps[since:] if jump.label == label]
        self._jumps[since:] = [jump for jump in self._jumps[since:] if jump.label != label]
        return found

    def _if(self, step: ir.If) -> bool:
        test = self._value(step.test)
        if (holds := self.truth_of(test)) is not None:
            return not holds or self._steps(step.body)

        def both_ways(end: int) -> bool:
            outer, before, made = self.steps, self.facts, len(self.made)
            self.steps, self.facts = [], before.copy()
            self.assume(test, True)
            if self._steps(step.body):
                self._jump(end)
            outer.append(ir.If(self.test(test), self.steps))
            self.steps, self.facts = outer, before
            self.unmake(made)
            self.assume(test, False)
            return True

        return self._meeting(both_ways)

    def _block(self, label: int, body: Sequence[Step]) -> bool:
        def inside(end: int) -> bool:
            outer, self._targets = self._targets, {**self._targets, label: (end, 0)}
            goes_on = self._steps(body)
            self._targets = outer
            return goes_on

        return self._meeting(inside)

    def _meeting(self, inside: Callable[[int], bool]) -> bool:
        """Writes a block, and joins the paths that come to its end."""
        label, outer, since, made = self._label(), self.steps, len(self._jumps), len(self.made)
        self.steps = []
        goes_on = inside(label)
        body, jumps = self.steps, self._jumps_to(label, since)
        if len(jumps) == 1 and not goes_on and getattr(body[-1], "body", None) is jumps[0].steps:
            self.facts, jumps, goes_on = jumps[0].facts, [], True
            body.pop()
        if jumps and goes_on:
            self._jump(label)
            jumps.append(self._jumps.pop())
        self.steps = outer
        if not jumps:
            outer += body
            return goes_on
        outer.append(ir.Block(label, body))
        self.unmake(made)
        self.facts = self._joined(jumps)
        return True

    def _joined(self, jumps: list[_Jump]) -> Facts:
        first, *others = paths = [jump.facts for jump in jumps]

        def met(figures: list[Figure]) -> Figure:
            figures = [*map(self.settled, figures, paths)]
            if len(set(figures)) == 1:
                return figures[0]
            name = self.fresh(hull(*map(self.range, figures, paths)))
            for jump, figure in zip(jumps, figures, strict=True):
                jump.steps.insert(-1, ir.Set(name.local, figure))
            return name

        joined = first.copy()
        for holder in sorted(
            {key for other in others for key, _ in first.locals.items() ^ other.locals.items()}
        ):
            joined.locals[holder] = met([path.locals.get(holder, 0) for path in paths])
        for cell in dict.fromkeys(_differing(first.memory, [other.memory for other in others])):
            if all(cell in other.memory for other in others):
                joined.memory[cell] = met([path.memory[cell] for path in paths])
            else:
                del joined.memory[cell]
        for name in _differing(first.ranges, [other.ranges for other in others]):
            joined.ranges[name] = hull(*(self.range(name, path) for path in paths))
        return joined

    # Loops

    def _round(self, loop: ir.Loop, end: int, again: int) -> bool:
        outer, self._targets = self._targets, {**self._targets, loop.label: (end, again)}
        goes_on = self._steps(loop.body) and self._jump(again, is_back=True)
        self._targets = outer
        return goes_on

    def _loop(self, loop: ir.Loop, end: int) -> bool:
        before, since, made = self.facts, len(self._jumps), len(self.made)
        for attempt in (self._unrolled, *[self._rolled] * 99):
            self.facts = before.copy()
            if attempt(loop, end, since):
                return False
            del self._jumps[since:], self.steps[:]
            self.unmake(made)
        raise TooLarge

    def _unrolled(self, loop: ir.Loop, end: int, since: int) -> bool:
        plan, first = self._plan, len(self.ranges)
        if id(loop) in plan.rolled or not plan.longest_unrolled:
            return False

        def once(following: int) -> bool:
            self._round(loop, end, following)
            for jump in self._jumps[since:]:
                if jump.label == following:
                    jump.steps[-1] = ir.Break(following)
            return False

        for _ in range(_MOST_ROUNDS + 1):
            if not self._meeting(once):
                return True
            is_counted = all(jump.label != end for jump in self._jumps[since:])
            if not is_counted or len(self.ranges) - first > plan.longest_unrolled:
                break
        plan.rolled.add(id(loop))
        return False

    def _rolled(self, loop: ir.Loop, end: int, since: int) -> bool:
        changed, known = self._plan.changed.setdefault(id(loop), {}), self.facts
        held = ((cell, self.settled(figure)) for cell, figure in known.memory.items() if cell.base == 0)
        known.memory = {cell: one for cell, one in held if isinstance(one, int) and cell not in changed}
        carried: dict[Holder, ir.Get] = {}
        for holder, (falls, rises) in changed.items():
            if not isinstance(holder, Cell):
                low, high = self.range(figure := known.locals.get(holder, 0))
                name = self.named(figure, (LEAST if falls else low, MOST if rises else high))
                known.locals[holder] = carried[holder] = name
        top, label, outer = known.copy(), self._label(), self.steps
        self.steps = []
        self._round(loop, end, label)
        outer.append(ir.Loop(label, self.steps))
        self.steps, was = outer, dict(changed)
        for jump in self._jumps_to(label, since):
            self._note_changes(top, jump.facts, changed)
            # By way of new locals, since one may be set from another.
            moves = [(name, self.fresh(), jump.facts.locals[holder]) for holder, name in carried.items()]
            jump.steps[:0] = [
                *(ir.Set(spare.local, figure) for _, spare, figure in moves),
                *(ir.Set(name.local, spare) for name, spare, _ in moves),
            ]
        return changed == was

    def _note_changes(self, top: Facts, bottom: Facts, changed: dict[Holder, tuple[bool, bool]]) -> None:
        for cell, figure in top.memory.items():
            if cell not in bottom.memory or self.settled(bottom.memory[cell], bottom) != figure:
                changed[cell] = True, True
        for holder, after in bottom.locals.items():
            before = top.locals.get(holder, 0)
            if after != before and self.settled(after, bottom) != self.settled(before, top):
                (a, b), (c, d) = self.range(before, top), self.range(after, bottom)
                falls, rises = changed.get(holder, (False, False))
                changed[holder] = falls or c < a, rises or d > b


def _differing(ours: dict[K, V], others: list[dict[K, V]]) -> list[K]:
    keys = {key for other in others for key, _ in ours.items() - other.items()}
    return [key for key in ours if key in keys] if keys else []
