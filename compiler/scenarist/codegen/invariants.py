"""Lowers the testing of invariants. Only builds for tests and for `lint --play` hold any of it."""

from collections.abc import Iterator
from contextlib import contextmanager

from scenarist.codegen import invoking
from scenarist.codegen.emitter import Emitter
from scenarist.language import tree as m
from scenarist.language.tree import Problem
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.memory import AGAIN, Slot


def _require(code: Emitter, invariant: m.Routine) -> None:
    problem = Problem(
        "broken-invariant",
        f'The invariant "{invariant.name}" does not hold.',
        "Mend the rule that broke it. If it may fail while a side decides, say so in its condition.",
    )
    with code.scope():
        code.fault_if(ir.negated(invoking.invoke(code, invariant, [], None)), problem, invariant.span)


def require_all(code: Emitter) -> None:
    for invariant in code.unit.program.invariants:
        _require(code, invariant)


@contextmanager
def kept(code: Emitter) -> Iterator[None]:
    """Around a test's answer. What the test's own position has broken is not held against the game."""
    invariants = code.unit.program.invariants
    held = [code.local(0) for _ in invariants]
    is_answer = code.local(ir.op("!=", ir.load(Slot.REPLY), AGAIN))
    with code.when(is_answer):
        for invariant, before in zip(invariants, held, strict=True):
            code.set(before, invoking.invoke(code, invariant, [], None))
    yield
    with code.when(ir.op("or", ir.load(Slot.WAITING), ir.load(Slot.ENDING))):
        for invariant, before in zip(invariants, held, strict=True):
            with code.when(before):
                _require(code, invariant)
