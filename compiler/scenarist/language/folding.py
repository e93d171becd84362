"""What an expression comes to whatever happens in play."""

from dataclasses import replace

from scenarist.language import make, ops
from scenarist.language import tree as m
from scenarist.language.evaluator import Evaluator, Unworkable
from scenarist.language.types import ListOf, Number, Ref, SetOf, Type

# Longer lists are left for play to work out, so that folding takes time in step with the text.
_MOST_STEPS = 100


def narrowest(kind: Type, value: m.Constant) -> Type:
    if isinstance(kind, Number) and isinstance(value, int):
        return Number(value, value)
    if isinstance(kind, Ref):
        return Ref(kind.table, optional=not value)
    if isinstance(kind, ListOf) and isinstance(value, tuple):
        element = kind.element
        return ListOf(Ref(element.table, 0 in value) if isinstance(element, Ref) else element, len(value))
    return kind


def known(part: m.Expr) -> m.Const | None:
    """Its value, if it is made of constants alone and does not fault."""
    match part:
        case m.Const():
            return part
        case m.Binary(operator="and" | "or"):
            left = known(part.left)
            return left if left is None or bool(left.value) == (part.operator == "or") else known(part.right)
        case m.Conditional():
            test = known(part.condition)
            return test and known(part.then if test.value else part.otherwise)
        case m.Binary() | m.Convert():
            pass
        # A range is walked and tested without ever being listed.
        case m.Builtin() if (part.op.meaning or part.op is ops.LOOKUP) and part.op is not ops.RANGE:
            pass
        case _:
            return None
    values: dict[m.Node, m.Node] = {}
    for child in m.children(part):
        if (value := known(child) if isinstance(child, m.Expr) else None) is None:
            return None
        values[child] = value
    try:
        result = Evaluator(_MOST_STEPS).value(m.mapped(part, values.__getitem__), {})
    except Unworkable:
        # It may stand where the game never goes; if not, it faults in play.
        return None
    return m.Const(part.type if type(part) is m.Convert else narrowest(part.type, result), part.span, result)


def simplified(part: m.Node) -> m.Node:
    """One node, whose children have been simplified."""
    match part:
        case m.Named():
            return m.Const(part.type, part.span, part.value)
        case m.Binary(operator="and" | "or"):
            if isinstance(part.left, m.Const) or isinstance(part.right, m.Const):
                joined = (make.both if part.operator == "and" else make.either)(part.left, part.right)
                is_new = joined is not part.left and joined is not part.right
                return part if is_new else joined
        case m.Conditional(condition=m.Const(value=holds)):
            return part.then if holds else part.otherwise
        case m.If(condition=m.Const(value=holds)):
            return replace(part, otherwise=()) if holds else replace(part, then=())
        case m.Builtin(
            op=ops.IN, arguments=(item, m.Const(type=ListOf(Ref(table)), value=tuple(rows)) as listed)
        ):
            # A set is tested in one step, but cannot hold none.
            if not isinstance(item, m.Const) and 0 not in rows:
                members = m.Const(SetOf(table), listed.span, tuple(sorted(set(rows))))
                return replace(part, arguments=(item, members))
            return known(part) or part
        case m.Binary() | m.Convert() | m.Builtin():
            return (all(isinstance(child, m.Const) for child in m.children(part)) and known(part)) or part
    return part


def folded(root: m.N) -> m.N:
    return m.rewritten(root, simplified)
