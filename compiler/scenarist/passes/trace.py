"""For `--trace`: each rule tells when it runs, and what it changes."""

from dataclasses import replace

from scenarist.language import make, ops
from scenarist.language import tree as m
from scenarist.language.program import Program

_TOLD = ("before", "instead of", "after", "whenever")


def trace(program: Program) -> Program:
    def announced(routine: m.Routine, clause: m.Clause) -> m.Clause:
        if not clause.rule or clause.kind not in _TOLD:
            return clause
        words = make.text(clause.span, f"[rule {clause.rule}: {clause.kind} {routine.name}]")
        return make.opening_with(m.rewritten(clause, _telling), make.step(ops.TRACE, clause.span, words))

    definitions = {
        routine: replace(one, clauses=tuple(announced(routine, clause) for clause in one.clauses))
        for routine, one in program.definitions.items()
    }
    return replace(program, definitions=definitions)


def _telling(step: m.Node) -> m.Node:
    """A change of the game, followed by a line that tells of it."""
    if not isinstance(step, m.Assign) or not isinstance(target := step.target, m.Read):
        return step
    if not all(isinstance(part, m.Read | m.Local | m.Const) for part in m.walk(target)):
        return step
    owners = [part for index in target.indices for part in (" of ", index)]
    words = make.text(step.span, f"[  {target.field.name}", *owners, " is now ", target, "]")
    return m.Section(step.span, (step, make.step(ops.TRACE, step.span, words)))
