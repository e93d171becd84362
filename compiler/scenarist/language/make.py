"""Makers of typed expressions, for the stages that write some of their own."""

from scenarist.language.tree import Binary, Builtin, Call, Const, Constant, Expr, Local, Routine, Variable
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
    for other in others:
        if isinstance(first, Const):
            first = other if first.value else first
        elif not (isinstance(other, Const) and other.value):
            first = Binary(TRUTH, other.span, "and", first, other)
    return first


def either(first: Expr, *others: Expr) -> Expr:
    for other in others:
        if isinstance(first, Const):
            first = first if first.value else other
        elif not (isinstance(other, Const) and not other.value):
            first = Binary(TRUTH, other.span, "or", first, other)
    return first


def negation(condition: Expr) -> Expr:
    if isinstance(condition, Const):
        return truth(not condition.value, condition.span)
    return Builtin(TRUTH, condition.span, "not", [condition])


def is_present(row: Expr) -> Expr:
    assert isinstance(row.type, Ref)
    return Binary(TRUTH, row.span, "!=", row, Const(Ref(row.type.table, True), row.span, 0))


def text(span: Span, *parts: str | Expr) -> Expr:
    return Builtin(TEXT, span, "text", [Const(TEXT, span, p) if isinstance(p, str) else p for p in parts])


def command(name: str, span: Span, *arguments: Expr, detail: object = None) -> Builtin:
    return Builtin(NOTHING, span, name, list(arguments), detail)


def passing_on(routine: Routine, span: Span) -> Call:
    """A call that hands a routine its own parameters."""
    return Call(routine.result or NOTHING, span, routine, [local(p, span) for p in routine.parameters])


def in_words(name: str) -> str:
    return name.replace("_", " ")
