"""Keeps from each listener the text that would tell it a secret.

A part of a line becomes `?`. Lines whose only work is to be there if a secret is so are not heard at all.
"""

from dataclasses import replace
from functools import partial

from scenarist.analysis.copies import substituted
from scenarist.analysis.secrecy.findings import Doubtful, doubtful_text
from scenarist.language import make, ops
from scenarist.language import tree as m
from scenarist.language.program import Program
from scenarist.language.types import NUMBER, TEXT, TRUTH, Collection, Ref, SetOf


def mask(program: Program) -> Program:
    parts, steps, too_soon = doubtful_text(program) if program.is_heard_by_seats else Doubtful()
    if not (parts or steps):
        return program
    sides = program.tables["Side"]

    def masked(shown: m.Expr) -> m.Expr:
        if shown.span not in parts or (isinstance(shown, m.Builtin) and shown.op is ops.MASKED):
            return shown
        even_a_roll = [make.truth(True, shown.span)] * (shown.span in too_soon)
        return m.Builtin(TEXT, shown.span, ops.MASKED, (shown, *even_a_roll))

    def unsure(side: m.Expr, *secrets: m.Expr) -> m.Expr:
        seats = m.Builtin(NUMBER, side.span, ops.UNSHOWN, secrets)
        return m.Builtin(TRUTH, side.span, ops.AMONG, (side, seats))

    def withheld(body: m.Block, secret: m.Expr) -> m.Block:
        def for_those_who_know(part: m.Node) -> m.Node:
            if not (isinstance(part, m.Builtin) and part.op is ops.LOG):
                return part
            span, side = part.span, m.Variable("side", Ref(sides))
            hearers = part.arguments[1] if part.arguments[1:] else m.Everything(SetOf(sides), span, sides)
            knows = make.negation(unsure(make.local(side, span), secret))
            return replace(
                part, arguments=(part.arguments[0], m.Query(SetOf(sides), span, side, hearers, knows))
            )

        return tuple(m.rewritten(step, for_those_who_know) for step in body)

    def guarded(step: m.Statement, *secrets: m.Expr) -> m.Statement:
        viewer = m.Builtin(Ref(sides, True), step.span, ops.VIEWER, ())
        return m.If(step.span, unsure(viewer, *secrets), (), (step,))

    def changed(part: m.Node) -> m.Node:
        match part:
            case m.Builtin(op=ops.TEXT):
                return replace(part, arguments=tuple(map(masked, part.arguments)))
            case m.Builtin(op=ops.LOG | ops.PUT):
                return replace(part, arguments=(masked(part.arguments[0]), *part.arguments[1:]))
            case m.Ask():
                return replace(part, saying=masked(part.saying))
            case m.Action():
                return replace(part, saying=m.rewritten(masked(part.saying), partial(_worked_out, part)))
            case m.Return(value=m.Expr() as value) if value.type == TEXT:
                return replace(part, value=masked(value))
            case m.Perform(effect=m.Put(arguments=[_, *place])) if part.span in steps and place:
                return guarded(part, *place)
            case m.If() | m.For() | m.Clause() if part.span in steps:
                secret = (
                    part.condition
                    if isinstance(part, m.If)
                    else part.source
                    if isinstance(part, m.For)
                    else part.when
                )
                if not isinstance(part, m.Clause) and any(isinstance(inner, m.Put) for inner in m.walk(part)):
                    return guarded(part, secret)
                if any(
                    isinstance(inner, m.Builtin) and inner.op.does and inner.op is not ops.VIEWER
                    for inner in m.walk(secret)
                ):
                    return part
                if isinstance(part, m.If):
                    return replace(
                        part, then=withheld(part.then, secret), otherwise=withheld(part.otherwise, secret)
                    )
                return replace(part, body=withheld(part.body, secret))
        return part

    return program.rewritten(changed)


def _worked_out(action: m.Action, part: m.Node) -> m.Node:
    """A parameter that is not chosen is as secret as its formula."""
    if not (isinstance(part, m.Builtin) and part.op is ops.MASKED):
        return part
    for parameter, formula in reversed([*zip(action.routine.parameters, action.domains, strict=True)]):
        if not isinstance(formula.type, Collection):
            part = substituted(part, {parameter: formula})
    return part
