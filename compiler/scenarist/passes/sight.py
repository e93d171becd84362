"""Holds a strategy to its seat's view: each hidden field that it reads, however deeply, is guarded.

A value that leads to such a field, or that strategies `modify`, gets a twin for strategies to read.
"""

from collections import defaultdict
from dataclasses import replace

from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.program import Program

# A hidden list or set shows its size, and `sees` and `knows` do not read what they ask about.
_BLIND = {ops.COUNT: 0, ops.ANY: 0, ops.SEES: 1, ops.KNOWS: 1}


def sight(program: Program) -> Program:
    twins: dict[m.Routine, m.Routine] = {}
    waiting: list[m.Routine] = []
    differing = _differing(program) if program.has_strategy else set()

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
        own = program.definition(routine)
        definitions[twins[routine]] = m.rewritten(m.Definition(own.body, own.clauses + own.beliefs), guarded)
    return replace(held, definitions=definitions)


def _differing(program: Program) -> set[m.Routine]:
    """The values that a strategy cannot read just as the rules do."""
    callers: dict[m.Routine, list[m.Routine]] = defaultdict(list)
    pending = []
    for routine, definition in program.definitions.items():
        pending += [routine] if definition.beliefs else []
        for part in m.walk(*m.children(definition)) if routine.kind == "value" else ():
            if isinstance(part, m.Read) and part.field.seen_by is not None:
                pending.append(routine)
            elif isinstance(part, m.Call):
                callers[part.routine].append(routine)
    found = set[m.Routine]()
    while pending:
        found.add(routine := pending.pop())
        pending += callers.pop(routine, [])
    return found
