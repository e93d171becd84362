"""Points each call inside a `supposing` at a quiet twin, which logs, counts and tests for victory nothing.

So code generation has only the fields to put back, and the real routines pay nothing.
"""

from dataclasses import replace

from scenarist.language import make, ops
from scenarist.language import tree as m
from scenarist.language.folding import simplified
from scenarist.language.order import supposed_clauses
from scenarist.language.program import Program
from scenarist.passes.twins import leading_to, proceeding_apart

_TRACES = (ops.LOG, ops.TRACE, ops.SHOW_BOARD, ops.RAN, ops.SAMPLE)


def suppose(program: Program) -> Program:
    if not program.supposes:
        return program
    twins: dict[m.Routine, m.Routine] = {}
    waiting: list[m.Routine] = []
    counted = leading_to(program, lambda part: type(part) is m.Applied)

    def twin(routine: m.Routine) -> m.Routine:
        if routine not in twins:
            twins[routine] = replace(routine, kind="value" if routine.kind == "value" else "procedure")
            waiting.append(routine)
        return twins[routine]

    def quiet(part: m.Node) -> m.Node:
        match part:
            case m.Call(routine=called) if called in counted or (
                called.kind != "value" and called in program.definitions
            ):
                return replace(part, routine=twin(called))
            case m.Perform(effect=m.Builtin(op=op)) if op in _TRACES:
                return m.If(part.span, make.truth(False, part.span), ())
            case m.Applied():
                return make.truth(True, part.span)
        return simplified(part)

    held = program.rewritten(lambda part: m.rewritten(part, quiet) if type(part) is m.Supposing else part)
    definitions = {}
    for routine in waiting:
        own = proceeding_apart(supposed_clauses(routine, program.definition(routine)))
        definitions[twins[routine]] = m.rewritten(own, quiet)
    return held.defining(definitions)
