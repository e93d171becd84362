"""Gives each roll, draw, new piece and call of a procedure a step of its own.

What is left has no effects, so a note can work it out again; and no unnamed value waits through a decision.
"""

from dataclasses import replace
from typing import cast

from scenarist.analysis.sharing import is_claim
from scenarist.language import make, ops
from scenarist.language import tree as m
from scenarist.language.types import NOTHING, TEXT, Collection

# These work out all their arguments, from left to right.
_STRICT = {ops.RANDOM, ops.ROLL, ops.LIST, ops.SINGLE, ops.JOIN, ops.WITHOUT, ops.NOT, ops.ABS, ops.CAST}
_STRICT |= {ops.RANGE, ops.NTH, ops.LOOKUP, ops.SAME, ops.REMOVE, ops.END}


def _acts(part: m.Part) -> bool:
    if isinstance(part, m.Builtin):
        return "changes" in part.op.does
    return isinstance(part, m.New | m.Ask | m.Offer) or (
        isinstance(part, m.Call) and part.routine.kind != "value"
    )


def has_effects(value: m.Expr) -> bool:
    return any(
        _acts(part) or (isinstance(part, m.Builtin) and "rolls" in part.op.does) for part in m.really(value)
    )


def agreement(value: m.Expr) -> m.Ask | None:
    """The choice, if this is `agrees to`."""
    match value:
        case m.Binary(operator="and", left=m.Ask() as asked, right=m.Local() as answer):
            return asked if answer.variable is asked.variable else None
    return None


def hoisted(body: m.Block) -> m.Block:
    steps: list[m.Statement] = []
    for step in body:
        steps.append(_Hoister(steps).step(step))
    return tuple(steps)


class _Hoister:
    def __init__(self, before: list[m.Statement]) -> None:
        self._before = before

    def step(self, step: m.Statement) -> m.Statement:
        match step:
            case m.Let():
                return replace(step, value=self._outermost(step.value))
            case m.Assign(target=m.Read() as target):
                return self._assignment(step, target)
            case m.Assign() | m.Return() if step.value is not None:
                return replace(step, value=self._plain(step.value))
            case m.Perform():
                effect = self._outermost(step.effect)
                is_kept = isinstance(effect, m.New) or (not has_effects(effect) and effect.type != NOTHING)
                return (
                    m.Let(step.span, m.Variable("result", effect.type), effect)
                    if is_kept
                    else replace(step, effect=effect)
                )
            case m.If():
                condition = step.condition if _is_a_question(step.condition) else self._plain(step.condition)
                return m.If(step.span, condition, hoisted(step.then), hoisted(step.otherwise))
            case m.For():
                return replace(step, source=self._plain(step.source), body=hoisted(step.body))
            case m.Private():
                return replace(step, sides=self._named(self._plain(step.sides)), body=hoisted(step.body))
            case m.Loop() | m.Section():
                return replace(step, body=hoisted(step.body))
        return step

    def _assignment(self, step: m.Assign, target: m.Read) -> m.Assign:
        kept = len(self._before)
        value, *indices = self._operands((step.value, *target.indices))
        new = replace(step, target=replace(target, indices=tuple(indices)), value=value)
        if is_claim(new) and not is_claim(step):
            # `pot = pot + stake()` must stay a sum, for the join of sides who act at once.
            del self._before[kept:]
            return step
        return new

    def _named(self, value: m.Expr) -> m.Expr:
        if isinstance(value, m.Const) or value.type == TEXT:
            return value
        if isinstance(value, m.Local) and not isinstance(value.type, Collection):
            return value
        self._before.append(m.Let(value.span, name := m.Variable("result", value.type), value))
        return make.local(name, value.span)

    def _plain(self, value: m.Expr) -> m.Expr:
        """The same value, with no effects."""
        if not has_effects(value):
            return value
        value = self._outermost(value)
        return self._named(value) if has_effects(value) else value

    def _operands(self, values: tuple[m.Expr, ...]) -> tuple[m.Expr, ...]:
        acting = [place for place, value in enumerate(values) if any(map(_acts, m.really(value)))]
        last = acting[-1] if acting else 0
        return tuple(
            self._named(self._plain(one)) if place < last else self._plain(one)
            for place, one in enumerate(values)
        )

    def _outermost(self, value: m.Expr) -> m.Expr:
        """The same value, with no effects but its own where that can be had."""
        if value.type == TEXT or agreement(value) or not has_effects(value):
            return value
        span = value.span
        match value:
            case m.Binary(operator="and" | "or") if has_effects(value.right):
                settled = make.truth(value.operator == "or", span)
                ways = (value.right, settled) if value.operator == "and" else (settled, value.right)
                return self._outermost(m.Conditional(value.type, span, value.left, *ways))
            case m.Conditional() if has_effects(value.then) or has_effects(value.otherwise):
                condition, result = (
                    self._plain(value.condition),
                    make.local(m.Variable("result", value.type), span),
                )
                ways_ = (
                    hoisted((m.Assign(span, result, "=", way),)) for way in (value.then, value.otherwise)
                )
                blank = m.Const(value.type, span, make.blank(value.type))
                self._before += [m.Let(span, result.variable, blank), m.If(span, condition, *ways_)]
                return result
            case m.Conditional():
                return replace(value, condition=self._plain(value.condition))
            case m.Binary():
                left, right = self._operands((value.left, value.right))
                return replace(value, left=left, right=right)
            case m.Convert():
                return replace(value, value=self._plain(value.value))
            case m.Read():
                return replace(value, indices=self._operands(value.indices))
            case m.New() if any(stored.seen_by for stored in value.fields):
                return replace(value, values=tuple(self._named(self._plain(one)) for one in value.values))
            case m.New():
                return replace(value, values=self._operands(value.values))
            case m.Call() | m.Builtin() if isinstance(value, m.Call) or value.op in _STRICT:
                given = iter(self._operands(value.arguments))
                return cast(m.Expr, m.mapped(value, lambda _: next(given)))
            case m.Builtin(op=ops.IN | ops.POSITION) if not has_effects(value.arguments[1]):
                return replace(value, arguments=(self._plain(value.arguments[0]), value.arguments[1]))
        return value


def _is_a_question(condition: m.Expr) -> bool:
    """Whether it is that of a `choose` or an `offer`, whose steps need what it has asked."""
    agreements = [agreement(part) for part in m.walk(condition) if isinstance(part, m.Expr)]
    return any(isinstance(part, m.Ask | m.Offer) and part not in agreements for part in m.walk(condition))
