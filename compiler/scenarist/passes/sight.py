"""Holds a strategy to its seat's view: each hidden field that it reads, however deeply, is guarded.

A value that leads to such a field, or that strategies `modify`, gets a twin for strategies to read. So does
a procedure that a strategy supposes.
"""

from dataclasses import replace

from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.program import Program
from scenarist.language.types import Collection, SetOf
from scenarist.passes.twins import leading_to, proceeding_apart

# A hidden list or set shows its size, and the others do not read the field that they name.
_BLIND = {ops.COUNT: 0, ops.ANY: 0, ops.SEES: 1, ops.KNOWS: 1, ops.REVEAL: 0, ops.CONCEAL: 0}


def sight(program: Program) -> Program:
    twins: dict[m.Routine, m.Routine] = {}
    waiting: list[m.Routine] = []
    differing = leading_to(program, _differs) if program.has_strategy else set()

    def twin(routine: m.Routine) -> m.Routine:
        if routine not in twins:
            twins[routine] = replace(routine)
            waiting.append(routine)
        return twins[routine]

    def guarded(part: m.Node) -> m.Node:
        match part:
            case m.Read() if part.field.seen_by is not None:
                return replace(part, guarded=True)
            case m.Call() if part.routine in differing:
                return replace(part, routine=twin(part.routine))
            case m.Supposing():
                return replace(part, guarded=True)
            case m.Assign(target=m.Read() as target) if _is_blind(part):
                return replace(part, target=replace(target, guarded=False))
            case m.Applied(inside=m.Routine() as inside) if inside in twins:
                return replace(part, inside=twins[inside])
            case m.Builtin() if part.op in _BLIND:
                read = part.arguments[_BLIND[part.op]]
                if isinstance(read, m.Read):
                    return m.mapped(part, lambda one: replace(read, guarded=False) if one is read else one)
        return part

    held = program.rewritten(lambda part: m.rewritten(part, guarded) if type(part) is m.Tactic else part)
    definitions = {r: replace(one, beliefs=()) if one.beliefs else one for r, one in held.definitions.items()}
    for routine in waiting:
        own = proceeding_apart(program.definition(routine))
        definitions[twins[routine]] = m.rewritten(m.Definition(own.body, own.clauses + own.beliefs), guarded)
    return replace(held, definitions=definitions)


def _differs(part: m.Node) -> bool:
    """Whether a strategy cannot read this just as the rules do."""
    if type(part) is m.Definition:
        return bool(part.beliefs)
    return type(part) is m.Read and part.field.seen_by is not None


def _is_blind(step: m.Assign) -> bool:
    """The size of a hidden set or list is public, so only what could tell on that size reads it."""
    kind = step.target.type
    return step.operator == "=" or not isinstance(kind, SetOf if step.operator == "+" else Collection)
