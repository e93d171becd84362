"""Points each call inside a `supposing` at a quiet twin, which logs, counts and tests for victory nothing.

In a twin, a roll or a choice is a fault. So code generation has only the fields to put back,
and the real routines pay nothing.
"""

from dataclasses import replace

from scenarist.language import make, ops
from scenarist.language import tree as m
from scenarist.language.folding import simplified
from scenarist.language.program import Program
from scenarist.language.supposed import supposed_clauses, uncertainty
from scenarist.language.types import NOTHING
from scenarist.passes.twins import leading_to, proceeding_apart

_TRACES = (ops.LOG, ops.TRACE, ops.SHOW_BOARD, ops.RAN, ops.SAMPLE)


def _unanswered(definition: m.Definition) -> m.Definition:
    """The steps after a choice are never reached, but they still name its answer."""
    parts = list(m.walk(*m.children(definition)))
    answers = {part.variable for part in parts if type(part) is m.Ask}
    answers -= {part.variable for part in parts if type(part) is m.Let}

    def blanked(part: m.Node) -> m.Node:
        is_answer = type(part) is m.Local and part.variable in answers
        return (
            m.Const(part.type, part.span, make.blank(part.type))
            if isinstance(part, m.Local) and is_answer
            else part
        )

    return m.rewritten(definition, blanked) if answers else definition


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
        if problem := uncertainty(part):
            assert isinstance(part, m.Expr | m.Statement)
            fault = m.Fault(part.type if isinstance(part, m.Expr) else NOTHING, part.span, (), problem)
            return fault if isinstance(part, m.Expr) else m.Perform(part.span, fault)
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
        definitions[twins[routine]] = m.rewritten(_unanswered(own), quiet)
    return held.defining(definitions)
