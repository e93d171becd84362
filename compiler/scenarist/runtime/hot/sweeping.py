"""Drops what no step needs: locals that are never read, jumps to the next step, and empty branches."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Function, Step

_NESTING = (ir.If, ir.Block, ir.Loop)


def steps_in(steps: Sequence[Step]) -> Iterator[Step]:
    pending = list(reversed(steps))
    while pending:
        yield (step := pending.pop())
        if isinstance(step, _NESTING):
            pending += step.body[::-1]


def read_by(node: object) -> list[int]:
    """The locals that a value reads, or a step apart from those inside it."""
    if type(node) is ir.Get:
        return [node.local]
    parts = node.arguments if type(node) is ir.Call else node if isinstance(node, tuple) else ()
    return [local for part in parts if isinstance(part, tuple) for local in read_by(part)]


def callee(step: Step) -> int | None:
    """In rewritten code, each call is a step of its own."""
    return step.value.function if isinstance(step, ir.Set) and isinstance(step.value, ir.Call) else None


def sweep(function: Function) -> None:
    # A branch that goes may leave its test unread.
    for _ in range(2):
        function.body = _Sweep(_needed(function.body)).steps(function.body, frozenset())


def _needed(body: list[Step]) -> set[int]:
    sources: dict[int, list[int]] = defaultdict(list)
    pending: list[int] = []
    for step in steps_in(body):
        is_idle = isinstance(step, ir.Set) and callee(step) is None
        (sources[step[0]] if is_idle else pending).extend(read_by(step))  # type: ignore[index]
    needed = set[int]()
    while pending:
        if (local := pending.pop()) not in needed:
            needed.add(local)
            pending += sources[local]
    return needed


class _Sweep:
    def __init__(self, needed: set[int]) -> None:
        self._needed, self._targets = needed, set[int]()

    def steps(self, steps: list[Step], next_: frozenset[int]) -> list[Step]:
        """From the last step back. To break to any label in `next_` is just to go on."""
        out: list[Step] = []
        for step in reversed(steps):
            out += self._step(step, frozenset() if out else next_)[::-1]
        return out[::-1]

    def _step(self, step: Step, next_: frozenset[int]) -> list[Step]:
        match step:
            case ir.Set() if step.local not in self._needed and callee(step) is None:
                return []
            case ir.Break(label) if label in next_:
                return []
            case ir.Break(label):
                self._targets.add(label)
            case ir.If(test, body):
                body = self.steps(body, next_)
                return body if test == 1 or not body else [ir.If(test, body)]
            case ir.Block(label, body):
                body = self.steps(body, next_ | {label})
                return [ir.Block(label, body)] if label in self._targets else body
            case ir.Loop(label, body):
                return [ir.Loop(label, self.steps(body, frozenset()))]
        return [step]
