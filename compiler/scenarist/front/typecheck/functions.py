"""Checks calls of the built-in functions."""

import re
from dataclasses import replace

from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.nodes import Node
from scenarist.front.typecheck import choices, expressions, histories, names, queries
from scenarist.front.typecheck.arguments import matched
from scenarist.front.typecheck.coercion import coerce, mismatch
from scenarist.front.typecheck.constants import narrowed
from scenarist.front.typecheck.scope import Scope
from scenarist.language import make, ops
from scenarist.language import tree as m
from scenarist.language.types import (
    LARGEST,
    NUMBER,
    TRUTH,
    UNREACHABLE,
    Collection,
    Number,
    Ref,
    SetOf,
    Type,
    is_single,
    maybe,
    table_of,
)
from scenarist.support.diagnostics import Span, error

_OF_HISTORIES = ("occurrences", "record", "forget")
# The table's functions, and those with a form of their own.
NAMES = (*ops.FUNCTIONS, "all", "roll", "reachable", "route_length", "openly", "asked", *_OF_HISTORIES)


def call(scope: Scope, node: s.Call, hint: Type | None) -> m.Expr:
    name, span, given = str(node.name), node.span, node.arguments
    match name:
        case "roll":
            return _roll(scope, node)
        case _ if name in _OF_HISTORIES:
            return histories.occurrences(scope, node)
        case "reachable" | "route_length":
            return _search(scope, node, hint)
        case "min" | "max" if len(given) > 1 and all(argument.name is None for argument in given):
            result, *others = (expressions.figure(scope, one.is_, f"'{name}'") for one in given)
            for other in others:
                result = expressions.arithmetic(scope, name, result, other, span)
            return result
        case "position" if len(given) < 2:
            return _position_in_table(scope, matched(node, ["thing", "things"], ["thing"])["thing"], span)
        case _ if name in ops.FUNCTIONS:
            return _function(scope, node, ops.FUNCTIONS[name], hint)
    argument = matched(node, ["things"], ["things"])["things"]
    if name == "asked":
        return replace(_asked(scope, argument), span=span)
    if name == "all":
        things, kind = _things(scope, argument, None, name)
        if kind.element != TRUTH:
            raise error(
                "type", things.span, "'all' needs a condition.", "Write: all(condition for x in things)"
            )
        return m.Builtin(
            TRUTH, span, ops.NOT, (m.Builtin(TRUTH, span, ops.ANY, (_answers(things, False, span),)),)
        )
    value = expressions.expression(scope, argument, hint)
    if not (is_single(value.type) or isinstance(value.type, Collection)):
        raise mismatch(value, "a number, a row, a condition, a set or a list", "'openly'")
    return m.Openly(value.type, span, value, "'openly'")


def _function(scope: Scope, node: s.Call, op: ops.Op, hint: Type | None) -> m.Expr:
    """Checks a call against its signature in the table."""
    assert op.gives is not None
    given = matched(node, [p.name for p in op.takes], [p.name for p in op.takes if not p.optional])
    if op.doing:
        scope.may(op.doing, node.span, rolls="changes" not in op.does)
    checked: dict[str, m.Expr] = {}
    for parameter in sorted((p for p in op.takes if p.name in given), key=lambda p: p.takes == "member"):
        written, target = given[parameter.name], f"'{parameter.name if parameter.optional else op.name}'"
        if parameter.takes == "member":
            things = checked["things"].type
            assert isinstance(things, Collection)
            wanted = NUMBER if isinstance(things.element, Number) else maybe(things.element)
            checked[parameter.name] = expressions.typed(scope, written, wanted, target)
        else:
            checked[parameter.name] = _argument(scope, written, parameter.takes, hint, target, node.span)
    arguments = tuple(checked[p.name] for p in op.takes if p.name in checked)
    result = narrowed(m.Builtin(op.gives(*(one.type for one in arguments)), node.span, op, arguments))
    return coerce(scope.symbols, result, expressions.within_limits(result.type), f"a {op.name}")


def _argument(
    scope: Scope, node: Node, takes: ops.Takes, hint: Type | None, target: str, call: Span
) -> m.Expr:
    if takes == "number":
        return expressions.figure(scope, node, target)
    if takes == "pile":
        return expressions.pile(scope, node, target)
    things, kind = _things(scope, node, hint if table_of(hint) else None, target.strip("'"))
    if takes == "numbers" and not isinstance(kind.element, Number):
        raise mismatch(things, "numbers", target)
    if takes == "rows" and not isinstance(kind.element, Ref):
        raise mismatch(things, "rows or pieces", target)
    return _answers(things, True, call) if takes == "tests" and kind.element == TRUTH else things


def _things(scope: Scope, node: Node, hint: Type | None, name: str) -> tuple[m.Expr, Collection]:
    head = queries.head_of(node)
    if head and node.kind == "membership" and not names.is_known(scope, head[0]):
        node = head[1]
    things = queries.collection(scope, node, hint, f"'{name}'")
    assert isinstance(things.type, Collection)
    return things, things.type


def _answers(tests: m.Expr, wanted: bool, span: Span) -> m.Expr:
    """The yeses among them, or the noes."""
    answer = make.local(m.Variable("answer", TRUTH), span)
    return m.Query(
        tests.type, tests.span, answer.variable, tests, answer if wanted else make.negation(answer)
    )


def _position_in_table(scope: Scope, node: Node, span: Span) -> m.Expr:
    row = expressions.expression(scope, node)
    if not isinstance(row.type, Ref):
        raise mismatch(row, "a row", "'position'")
    ends = Number(0 if row.type.optional else 1, max(scope.symbols.sized(row.type.table).size, 1))
    return narrowed(m.Builtin(ends, span, ops.CAST, (row,)))


def _roll(scope: Scope, node: s.Call) -> m.Expr:
    scope.may("roll dice", node.span, rolls=True)
    given = node.arguments
    pool = re.fullmatch(r"([0-9]{0,4})d([0-9]{1,6})", given[0].span.text) if len(given) == 1 else None
    dice: m.Expr
    sides: m.Expr
    if pool:
        dice, sides = make.number(int(pool[1] or 1), node.span), make.number(int(pool[2]), node.span)
    elif all(argument.name for argument in given) and given:
        named = matched(node, ["dice", "sides"], ["sides"])
        sides = expressions.figure(scope, named["sides"], "'sides'")
        dice = (
            expressions.figure(scope, named["dice"], "'dice'")
            if "dice" in named
            else make.number(1, node.span)
        )
    else:
        hint = "Write roll(d6), roll(2d6) or roll(dice: n, sides: 6)."
        raise error("call", node.span, "This does not say what dice to roll.", hint)
    dice = coerce(scope.symbols, dice, Number(0, 1000), "the number of dice")
    sides = coerce(scope.symbols, sides, Number(1, 100_000), "the sides of a die")
    many, faces = expressions.bounds(dice), expressions.bounds(sides)
    return m.Builtin(Number(many.low, many.high * faces.high), node.span, ops.ROLL, (dice, sides))


def _asked(scope: Scope, argument: Node) -> m.Expr:
    symbols = scope.symbols
    if not isinstance(argument, s.Name):
        raise error("call", argument.span, "'asked' needs a name.", "Name a choice or a window.")
    name, known = argument.word, [*symbols.choice_names, *symbols.windows]
    if name in scope.names or (name not in known and names.is_known(scope, name)):
        return choices.by_window(
            scope, argument, "'asked'", lambda one: m.Asked(TRUTH, argument.span, (), one.name)
        )
    if name not in known:
        raise symbols.unknown(name, f"There is no choice or window '{name}'.", known, "Name its variable.")
    return m.Asked(TRUTH, argument.span, (), str(symbols.row_name(symbols.tables["Window"], name)))


def _search(scope: Scope, node: s.Call, hint: Type | None) -> m.Expr:
    has_goal = node.name == "route_length"
    needed = ["from", "goal", "step"] if has_goal else ["from", "step"]
    given = matched(node, [*needed, "to", "cost", "within"], needed)
    with scope.pure("A search"), scope.inner():
        start = expressions.expression(scope, given["from"], None if has_goal else hint)
        table = table_of(start.type)
        if table is None:
            raise mismatch(start, "a place or a set of places", "'from'")
        # A row that stands for a place is searched as that place.
        for link in scope.symbols.implied.get(table, [])[:1]:
            table = table_of(link.get().type) or table
        places = SetOf(table)
        start = coerce(scope.symbols, start, places, "'from'")
        goal = expressions.typed(scope, given["goal"], places, "'goal'") if has_goal else None
        within = expressions.figure(scope, given["within"], "'within'") if "within" in given else None
        here = scope.declare("here", Ref(table))
        if queries.head_of(given["step"]):
            step, steps = queries.binding(scope, given["step"])
        else:
            steps, kind = _things(scope, given["step"], places, "step")
            step = m.Variable("there", kind.element)
        to = expressions.expression(scope, given["to"]) if "to" in given else make.local(step, steps.span)
        to = coerce(scope.symbols, to, Ref(table, optional=True), "where a step leads")
        cost = None
        if "cost" in given:
            cost = expressions.typed(scope, given["cost"], Number(1, LARGEST), "the cost of a step")
    result = Number(0, UNREACHABLE) if has_goal else places
    return m.Search(result, node.span, here, step, start, steps, to, cost, within, goal)
