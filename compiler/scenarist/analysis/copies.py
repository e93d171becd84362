"""Tells a copy of a thing, which a seat can follow, from what is only worked out from it."""

from collections.abc import Iterator, Mapping

from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.program import Program
from scenarist.language.types import Collection, ListOf, SetOf

_OF_A_PLACE = (ops.FIRST, ops.LAST, ops.NTH)
_OF_PARTS = (ops.SINGLE, ops.LIST, ops.JOIN, ops.WITHOUT)


def stripped(value: m.Expr) -> m.Expr:
    """Without the conversions that keep every member, in its order."""
    while isinstance(value, m.Convert):
        outer, inner = value.type, value.value.type
        if isinstance(outer, Collection) != isinstance(inner, Collection) or (
            isinstance(outer, SetOf) and isinstance(inner, ListOf)
        ):
            break
        value = value.value
    return value


def is_place(value: m.Expr) -> bool:
    """Whether it is a local name or a hidden cell."""
    return isinstance(value, m.Local) or (isinstance(value, m.Read) and value.field.seen_by is not None)


def is_copy(value: m.Expr) -> bool:
    match value := stripped(value):
        case m.Builtin() if value.op in _OF_A_PLACE:
            return is_place(stripped(value.arguments[0]))
        case m.Builtin():
            return value.op in _OF_PARTS
        case m.Query(each=m.Expr() as each, flatten=False):
            return is_copy(each) and not isinstance(stripped(each), m.Local)
    return is_place(value)


def origins(value: m.Expr) -> Iterator[m.Variable | m.Field | m.Routine]:
    """The local names, hidden fields and procedures that it copies from."""
    match value := stripped(value):
        case m.Local():
            yield value.variable
        case m.Read() if value.field.seen_by:
            yield value.field
        case m.Call() if value.routine.kind != "value":
            yield value.routine
        case m.Builtin(op=ops.RANDOM | ops.TAKE) if pile := pile_under(value.arguments[0]):
            yield from origins(pile)
        case m.Builtin() if is_copy(value):
            for part in value.arguments[: 1 if value.op in _OF_A_PLACE else None]:
                yield from origins(part)
        case m.Query(each=m.Expr() as each) if is_copy(value):
            yield from origins(each)


def pile_under(things: m.Expr) -> m.Expr | None:
    """The local name or hidden cell that holds all of these things."""
    match things := m.unconverted(things):
        case m.Query(each=None) | m.Ranked() | m.Several():
            return pile_under(things.source)
        case m.Builtin(op=ops.WITHOUT):
            return pile_under(things.arguments[0])
    return things if is_place(things) and isinstance(things.type, Collection) else None


def spelt_out(program: Program, value: m.Expr, depth: int = 4) -> m.Expr:
    """A value that only names a place, or some things in one, gives way to its formula."""
    call = stripped(value)
    if not isinstance(call, m.Call) or not depth or (formula := program.formula(call.routine)) is None:
        return value
    formula = spelt_out(program, formula, depth - 1)
    return applied(formula, call) if is_copy(formula) or pile_under(formula) else value


def applied(formula: m.Expr, call: m.Call) -> m.Expr:
    """The formula with the call's arguments in place of its parameters."""
    return substituted(formula, dict(zip(call.routine.parameters, call.arguments, strict=True)))


def substituted(root: m.N, given: Mapping[m.Variable, m.Expr]) -> m.N:
    return m.rewritten(
        root, lambda part: given.get(part.variable, part) if isinstance(part, m.Local) else part
    )
