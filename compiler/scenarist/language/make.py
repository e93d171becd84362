"""Makers of typed expressions, for the stages that write some of their own."""

from dataclasses import replace

from scenarist.language import ops
from scenarist.language.ops import Op
from scenarist.language.tree import (
    Binary,
    Builtin,
    Call,
    Clause,
    Const,
    Constant,
    Expr,
    Fault,
    If,
    Local,
    Perform,
    Problem,
    Query,
    Routine,
    Statement,
    Variable,
)
from scenarist.language.types import NOTHING, TEXT, TRUTH, Collection, Number, Ref, Type
from scenarist.support.diagnostics import Span


def number(figure: int, span: Span) -> Const:
    return Const(Number(figure, figure), span, figure)


def truth(holds: bool, span: Span) -> Const:
    return Const(TRUTH, span, int(holds))


def blank(kind: Type) -> Constant:
    """What something of this type holds before it is given a value."""
    if isinstance(kind, Number):
        return 0 if kind.holds(0) else kind.low
    return () if isinstance(kind, Collection) else "" if kind == TEXT else 0


def local(variable: Variable, span: Span) -> Local:
    return Local(variable.type, span, variable)


def both(first: Expr, *others: Expr) -> Expr:
    """Like `either` and `negation`, this leaves out a plain yes or no, but keeps a constant's name."""
    for other in others:
        if type(first) is Const:
            first = other if first.value else first
        elif not (type(other) is Const and other.value):
            first = Binary(TRUTH, other.span, "and", first, other)
    return first


def either(first: Expr, *others: Expr) -> Expr:
    for other in others:
        if type(first) is Const:
            first = first if first.value else other
        elif not (type(other) is Const and not other.value):
            first = Binary(TRUTH, other.span, "or", first, other)
    return first


def negation(condition: Expr) -> Expr:
    if type(condition) is Const:
        return truth(not condition.value, condition.span)
    return Builtin(TRUTH, condition.span, ops.NOT, (condition,))


def is_present(row: Expr) -> Expr:
    assert isinstance(row.type, Ref)
    return Binary(TRUTH, row.span, "!=", row, Const(Ref(row.type.table, True), row.span, 0))


def present_among(rows: Expr, kind: Type) -> Expr:
    """The same list without `none`, as a `kind`."""
    row = Variable("row", rows.type.element if isinstance(rows.type, Collection) else rows.type)
    is_row = Binary(TRUTH, rows.span, "!=", local(row, rows.span), Const(row.type, rows.span, 0))
    return Query(kind, rows.span, row, rows, is_row)


def text(span: Span, *parts: str | Expr) -> Expr:
    return Builtin(
        TEXT, span, ops.TEXT, tuple(Const(TEXT, span, p) if isinstance(p, str) else p for p in parts)
    )


def step(op: Op, span: Span, *arguments: Expr) -> Statement:
    return Perform(span, Builtin(NOTHING, span, op, arguments))


def fault(span: Span, code: str, message: str, hint: str) -> Statement:
    return Perform(span, Fault(NOTHING, span, (), Problem(code, message, hint)))


def opening_with(clause: Clause, *steps: Statement) -> Clause:
    """With these before its own steps. Those of a `whenever` stand in the `if` that tests its condition."""
    match clause.kind, clause.body:
        case "whenever", (If() as fires,):
            return replace(clause, body=(replace(fires, then=steps + fires.then),))
    return replace(clause, body=steps + clause.body)


def passing_on(routine: Routine, span: Span) -> Call:
    """A call that hands a routine its own parameters."""
    return Call(routine.result or NOTHING, span, routine, tuple(local(p, span) for p in routine.parameters))


def qualified(name: str, source: str) -> str:
    """What a declaration is known as where a nearer one hides it."""
    return f"{name} ({source})"


def unqualified(name: str) -> str:
    return name.partition(" (")[0]


def in_words(name: str) -> str:
    return unqualified(name).replace("_", " ")
