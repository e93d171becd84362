"""What a routine calls, and whether it is sure to; and what it may read and write, with its rules."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from scenarist.analysis.effects import Analysis, Effects
from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.program import Program

Guards = tuple[m.Expr | None, ...]


@dataclass(frozen=True)
class Site:
    call: m.Call
    # The conditions that it waits on. None stands for one that cannot be named, such as a loop's.
    guards: Guards
    clause: m.Clause | None


def sites(program: Program, routine: m.Routine) -> Iterator[Site]:
    kinds = [clause.kind for clause in program.clauses(routine)]
    may_cancel = any(c.kind == "before" and _has(c.body, m.Return) for c in program.clauses(routine))
    stopped: Guards = (None,) if may_cancel or ("forbid" in kinds and routine.kind != "value") else ()
    replaced: Guards = (None,) if "instead of" in kinds or "=" in kinds else ()
    for call, guards in _in_steps(program.body(routine), stopped + replaced):
        yield Site(call, guards, None)
    for place, clause in enumerate(program.clauses(routine)):
        is_overruled = clause.kind in ("instead of", "=") and clause.kind in kinds[place + 1 :]
        tested = (*stopped, None) if is_overruled or clause.kind in ("forbid", "allow") else stopped
        applies = tested if isinstance(clause.when, m.Const) else (*tested, clause.when)
        found = list(_in_expression(clause.when, tested))
        if not isinstance(clause.when, m.Const) or clause.when.value:
            found += _in_steps(clause.body, applies)
            found += _in_expression(clause.value, applies) if clause.value else []
        yield from (Site(call, guards, clause) for call, guards in found)


def _has(parts: Iterable[m.Part], *kinds: type) -> bool:
    return any(isinstance(part, kinds) for part in m.walk(*parts))


def _in_steps(steps: m.Block, guards: Guards) -> Iterator[tuple[m.Call, Guards]]:
    for step in steps:
        if isinstance(step, m.If):
            yield from _in_expression(step.condition, guards)
            inner = guards if isinstance(step.condition, m.Const) else (*guards, step.condition)
            yield from _in_steps(step.then, inner)
            yield from _in_steps(step.otherwise, inner)
        elif isinstance(step, m.For | m.Loop | m.Section | m.Private):
            yield from _in_expression(step.source, guards) if isinstance(step, m.For) else ()
            yield from _in_steps(step.body, (*guards, None))
        else:
            for part in m.children(step):
                assert isinstance(part, m.Expr)
                yield from _in_expression(part, guards)
        if None not in guards and _may_leave(step):
            guards = (*guards, None)


def _may_leave(step: m.Statement) -> bool:
    for part in m.walk(step):
        if isinstance(part, m.Return | m.Jump) or (
            isinstance(part, m.Builtin) and part.op in (ops.END, ops.REFUSE)
        ):
            return True
    return False


def _in_expression(part: m.Expr, guards: Guards) -> Iterator[tuple[m.Call, Guards]]:
    if isinstance(part, m.Call):
        yield part, guards
    is_lazy = isinstance(part, m.Conditional) or (
        isinstance(part, m.Binary) and part.operator in ("and", "or")
    )
    inner = m.children(part)
    for place, child in enumerate(inner):
        assert isinstance(child, m.Expr) and isinstance(inner[0], m.Expr)
        if place and is_lazy:
            yield from _in_expression(child, (*guards, inner[0]))
        elif isinstance(part, m.Ask) or (place and isinstance(part, m.Query | m.Ranked | m.Search)):
            yield from _in_expression(child, (*guards, None))
        else:
            yield from _in_expression(child, guards)


def effects(program: Program, *parts: m.Part) -> Effects:
    """All that these may do, through whatever they call and the rules on that."""
    return Analysis(program, []).of(*parts)
