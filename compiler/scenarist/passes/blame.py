"""Where a `refuse` or `warn` is about a value, points it at the scenario's last key or rule that applies."""

from dataclasses import replace

from scenarist.language import make
from scenarist.language import tree as m
from scenarist.language.order import order_of
from scenarist.language.program import Program
from scenarist.language.types import NOTHING, Number


def blame(program: Program) -> Program:
    added: dict[m.Routine, m.Definition] = {}

    def pointed(subject: m.Expr) -> m.Expr:
        if not isinstance(subject, m.Call):
            return subject
        clauses, span = program.clauses(subject.routine), subject.span
        order = order_of(clauses)
        live = {
            *order.instead,
            *order.sums,
            *order.scales,
            *order.limits,
            *(ban.clause for ban in order.bans),
        }
        own = [clause for clause in clauses if clause in live and clause.span.file in program.own]
        tests = [m.If(span, c.when, (m.Return(span, make.number(n, span)),)) for n, c in enumerate(own, 1)]
        which = replace(subject.routine, result=(kind := Number(0, len(own))))
        added[which] = m.Definition((*reversed(tests), m.Return(span, make.number(0, span))))
        last = m.Call(kind, span, which, subject.arguments)
        return m.Blame(NOTHING, span, (last, subject), tuple(clause.span for clause in own))

    def visit(part: m.Node) -> m.Node:
        if isinstance(part, m.Perform) and isinstance(refusal := part.effect, m.Refuse):
            words, *about = refusal.arguments
            return replace(part, effect=replace(refusal, arguments=(words, *map(pointed, about))))
        return part if isinstance(part, m.Expr) else m.mapped(part, visit)

    definitions = {routine: m.mapped(one, visit) for routine, one in program.definitions.items()}
    return program.defining(definitions | added)
