"""Adds to code the counting of its own work, in steps: nodes of the IR.

Most code needs no counter. Where the most that a loop or a function can do is small, that much is
charged to whatever runs it. So a count is never less than the work done, and may be more.
"""

from collections.abc import Iterable, Sequence
from typing import Any, Protocol

from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Function, Step, Value

# A loop or a function that can do no more than this has no counter of its own.
_UNCOUNTED = 4000
# Inside counted code, a step that can do more than this is charged only if it is reached.
_DEAR = 150
_ROUND, _CALL = 8, 8
_BYTES_A_STEP = 3  # As a shift.
_NESTING, _MOVING = (ir.If, ir.Block), (ir.Copy, ir.Clear)
_BRANCHING = frozenset({ir.Load, ir.Binary, ir.Unary, ir.Cond, ir.Random, ir.Register})

# A step, the most that it does uncounted, and the same for the steps inside an `If` or a `Block`.
Costed = tuple[Step, int, "list[Costed] | None"]


class Counter(Protocol):
    def uncounted(self, function: int, label: int, work: int) -> int | None:
        """The most that a loop does if each round does this much; None if that is not known."""

    def spend(self, work: Value) -> list[Step]: ...

    def check(self, function: int, label: int | None) -> list[Step]:
        """Stops if too much has been spent, in this loop or else at the start of the function."""


def add_counters(functions: Sequence[Function], counter: Counter) -> None:
    meter = _Meter(functions, counter)
    for number in range(len(functions)):
        meter.of_function(number)


class _Meter:
    def __init__(self, functions: Sequence[Function], counter: Counter) -> None:
        self._functions, self._counter = functions, counter
        self._work: dict[int, int | None] = {}
        self._recursive: set[int] = set()
        self._spare: dict[int, int] = {}

    def of_function(self, number: int) -> int:
        if number not in self._work:
            self._work[number], function = None, self._functions[number]
            body = self._steps(number, function.body)
            work = _total(body) + function.locals // 8
            if work > _UNCOUNTED or number in self._recursive:
                function.body, work = self._counted(number, None, body, work), 0
            else:
                function.body = _plain(body)
            self._work[number] = work
        if self._work[number] is None:
            self._recursive.add(number)
        return _CALL + (self._work[number] or 0)

    def _values(self, parts: Iterable[Any]) -> int:
        work = 1
        for part in parts:
            if (kind := type(part)) in _BRANCHING:
                work += self._values(part)
            elif kind is ir.Call:
                work += self._values(part.arguments) + self.of_function(part.function)
        return work

    def _steps(self, number: int, steps: Sequence[Step]) -> list[Costed]:
        out: list[Costed] = []
        for step in steps:
            if type(step) is ir.Set or type(step) is ir.Store:
                out.append((step, self._values(step), None))
            elif isinstance(step, _NESTING):
                inner = self._steps(number, step.body)
                out.append((step, self._values(step) + _total(inner), inner))
            elif isinstance(step, ir.Loop):
                out.append(self._loop(number, *step))
            elif not isinstance(step, _MOVING):
                out.append((step, self._values(step), None))
            elif isinstance(step.size, int):
                out.append((step, self._values(step) + (step.size % 2**32 >> _BYTES_A_STEP), None))
            else:
                out += self._sized(number, step)
        return out

    def _loop(self, number: int, label: int, steps: list[Step]) -> Costed:
        body = self._steps(number, steps)
        each = _ROUND + _total(body)
        work = self._counter.uncounted(number, label, each)
        if work is not None and work <= max(_UNCOUNTED, each):
            return ir.Loop(label, _plain(body)), work, None
        return ir.Loop(label, self._counted(number, label, body, each)), 1, None

    def _sized(self, number: int, step: ir.Copy | ir.Clear) -> list[Costed]:
        """A copy whose size is known only as it runs."""
        if number not in self._spare:
            self._spare[number] = self._functions[number].locals
            self._functions[number].locals += 1
        size = ir.Get(self._spare[number])
        steps: list[Step] = [
            ir.Set(size.local, step.size),
            *self._counter.spend(ir.op(">>", ir.op("and", size, 2**32 - 1), _BYTES_A_STEP)),
            *self._counter.check(number, None),
            step._replace(size=size),
        ]
        return [(one, self._values(step) if one is steps[0] else 1, None) for one in steps]

    def _counted(self, number: int, label: int | None, body: list[Costed], work: int) -> list[Step]:
        steps, charged = self._charged(body)
        return [*self._counter.spend(work - charged), *self._counter.check(number, label), *steps]

    def _charged(self, body: list[Costed]) -> tuple[list[Step], int]:
        """The steps with the dear ones charged where they stand, and how much that covers."""
        steps: list[Step] = []
        charged = 0
        for step, work, inner in body:
            if work <= _DEAR:
                steps += _plain([(step, work, inner)])
            elif inner is None:
                steps += [*self._counter.spend(work), step]
                charged += work
            else:
                inside, covered = self._charged(inner)
                if (rest := _total(inner) - covered) > _DEAR:
                    inside, covered = [*self._counter.spend(rest), *inside], covered + rest
                steps.append(_around(step, inside))
                charged += covered
        return steps, charged


def _around(step: Step, body: list[Step]) -> Step:
    assert isinstance(step, _NESTING)
    return ir.If(step.test, body) if isinstance(step, ir.If) else ir.Block(step.label, body)


def _total(body: list[Costed]) -> int:
    return sum(work for _, work, _ in body)


def _plain(body: list[Costed]) -> list[Step]:
    return [step if inner is None else _around(step, _plain(inner)) for step, _, inner in body]
