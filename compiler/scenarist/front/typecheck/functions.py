"""Checks calls of the built-in functions."""

import re

from scenarist.front.syntax.nodes import Node
from scenarist.front.typecheck import calls, expressions, names, queries
from scenarist.front.typecheck.constants import fold
from scenarist.front.typecheck.convert import coerce, common, mismatch
from scenarist.front.typecheck.scope import Scope
from scenarist.language import make
from scenarist.language.tree import (
    Binary,
    Builtin,
    Conditional,
    Const,
    Expr,
    Local,
    Openly,
    Query,
    Read,
    Search,
    Variable,
)
from scenarist.language.types import (
    LARGEST,
    LONGEST_LIST,
    NUMBER,
    TRUTH,
    UNREACHABLE,
    Collection,
    ListOf,
    Number,
    Ref,
    SetOf,
    Type,
    is_single,
    table_of,
)
from scenarist.support.diagnostics import error

NAMES = (
    *("count", "any", "all", "sum", "min", "max", "abs", "first", "last", "only", "position"),
    *("roll", "random", "take", "reachable", "route_length", "openly", "asked"),
)


def call(scope: Scope, node: Node, hint: Type | None) -> Expr:
    name, span = str(node.parts[0]), node.span
    match name:
        case "roll":
            return _roll(scope, node)
        case "min" | "max":
            return _extreme(scope, node)
        case "reachable" | "route_length":
            return _search(scope, node, hint)
        case "position":
            return _position(scope, node)
    argument = calls.matched(node, ["things"], ["things"])["things"]
    match name:
        case "abs":
            value = expressions.figure(scope, argument, "'abs'")
            reach = max(abs(expressions.bounds(value).low), abs(expressions.bounds(value).high))
            return fold(Builtin(Number(0, reach), span, "abs", [value]))
        case "asked":
            is_asked = _asked(scope, argument)
            is_asked.span = span
            return is_asked
        case "openly":
            value = expressions.expression(scope, argument, hint)
            if not (is_single(value.type) or isinstance(value.type, Collection)):
                raise mismatch(value, "a number, a row, a condition, a set or a list", "'openly'")
            return value if isinstance(value, Const) else Openly(value.type, span, value, "'openly'")
        case "take":
            return _take(scope, argument, node)
    things, kind = _things(
        scope, argument, hint if name in ("first", "last", "only", "random") else None, name
    )
    if name in ("count", "any", "all"):
        return _tally(name, things, kind, node)
    if name == "sum":
        if not isinstance(kind.element, Number):
            raise mismatch(things, "numbers", "'sum'")
        ends = Number(min(kind.element.low, 0) * LARGEST, max(kind.element.high, 0) * LARGEST)
        return coerce(scope.symbols, fold(Builtin(ends, span, "sum", [things])), NUMBER, "a sum")
    if name == "random":
        scope.may("draw at random", span, rolls=True)
    elif name == "only" and not isinstance(kind.element, Ref):
        raise mismatch(things, "rows or pieces", "'only'")
    return fold(Builtin(_maybe(kind.element), span, name, [things]))


def _maybe(element: Type) -> Type:
    return Ref(element.table, optional=True) if isinstance(element, Ref) else element


def _things(scope: Scope, node: Node, hint: Type | None, name: str) -> tuple[Expr, Collection]:
    head = queries.head_of(node)
    if head and node.kind == "membership" and not names.is_known(scope, head[0]):
        node = head[1]
    things = queries.collection(scope, node, hint, f"'{name}'")
    assert isinstance(things.type, Collection)
    return things, things.type


def _counts(kind: Collection) -> Number:
    """A range or a query that is never stored may be longer than any list."""
    return Number(0, kind.most if isinstance(kind, SetOf) or kind.most < LONGEST_LIST else LARGEST)


def _tally(name: str, things: Expr, kind: Collection, node: Node) -> Expr:
    if kind.element == TRUTH:
        answer = Variable("answer", TRUTH)
        holds: Expr = make.local(answer, node.span)
        things = Query(kind, things.span, answer, things, make.negation(holds) if name == "all" else holds)
    elif name == "all":
        raise error("type", things.span, "'all' needs a condition.", "Write: all(condition for x in things)")
    if name == "count":
        return fold(Builtin(_counts(kind), node.span, "count", [things]))
    found = fold(Builtin(TRUTH, node.span, "any", [things]))
    found = make.negation(found) if name == "all" else found
    found.span = node.span
    return found


def _extreme(scope: Scope, node: Node) -> Expr:
    name, given = str(node.parts[0]), calls.arguments_of(node)
    if len(given) > 1 and all(argument.parts[0] is None for argument in given):
        result, *others = (expressions.figure(scope, argument.parts[1], f"'{name}'") for argument in given)
        for other in others:
            result = expressions.arithmetic(scope, name, result, other, node.span)
        return result
    matched = calls.matched(node, ["numbers", "default"], ["numbers"])
    things, kind = _things(scope, matched["numbers"], None, name)
    if not isinstance(kind.element, Number):
        raise mismatch(things, "numbers", f"'{name}'")
    default = [expressions.figure(scope, matched["default"], "'default'")] if "default" in matched else []
    ends = common(scope.symbols, kind.element, default[0].type) if default else kind.element
    return fold(Builtin(ends or NUMBER, node.span, name, [things, *default]))


def _position(scope: Scope, node: Node) -> Expr:
    given = calls.matched(node, ["thing", "things"], ["thing"])
    if "things" in given:
        things, kind = _things(scope, given["things"], None, "position")
        wanted = NUMBER if isinstance(kind.element, Number) else _maybe(kind.element)
        item = expressions.typed(scope, given["thing"], wanted, "'position'")
        return fold(Builtin(_counts(kind), node.span, "position", [item, things]))
    row = expressions.expression(scope, given["thing"])
    if not isinstance(row.type, Ref):
        raise mismatch(row, "a row", "'position'")
    ends = Number(0 if row.type.optional else 1, max(scope.symbols.sized(row.type.table).size, 1))
    return fold(Builtin(ends, node.span, "cast", [row]))


def _roll(scope: Scope, node: Node) -> Expr:
    scope.may("roll dice", node.span, rolls=True)
    given = calls.arguments_of(node)
    pool = re.fullmatch(r"([0-9]{0,4})d([0-9]{1,6})", given[0].span.text) if len(given) == 1 else None
    dice: Expr
    sides: Expr
    if pool:
        dice, sides = make.number(int(pool[1] or 1), node.span), make.number(int(pool[2]), node.span)
    elif all(argument.parts[0] for argument in given) and given:
        matched = calls.matched(node, ["dice", "sides"], ["sides"])
        sides = expressions.figure(scope, matched["sides"], "'sides'")
        dice = (
            expressions.figure(scope, matched["dice"], "'dice'")
            if "dice" in matched
            else make.number(1, node.span)
        )
    else:
        hint = "Write roll(d6), roll(2d6) or roll(dice: n, sides: 6)."
        raise error("call", node.span, "This does not say what dice to roll.", hint)
    dice = coerce(scope.symbols, dice, Number(0, 1000), "the number of dice")
    sides = coerce(scope.symbols, sides, Number(1, 100_000), "the sides of a die")
    many, faces = expressions.bounds(dice), expressions.bounds(sides)
    return Builtin(Number(many.low, many.high * faces.high), node.span, "roll", [dice, sides])


def _take(scope: Scope, argument: Node, node: Node) -> Expr:
    scope.may("take from a list", node.span)
    pile = expressions.expression(scope, argument)
    if not isinstance(pile, Read | Local) or not isinstance(pile.type, ListOf):
        raise mismatch(pile, "a list that is kept in a variable or field", "'take'")
    return Builtin(_maybe(pile.type.element), node.span, "take", [pile])


def _asked(scope: Scope, argument: Node) -> Expr:
    symbols = scope.symbols
    if argument.kind != "name":
        raise error("call", argument.span, "'asked' needs a name.", "Name a choice or a window.")
    name, known = argument.parts[0], [*symbols.choice_names, *symbols.windows]
    if name in scope.names or (name not in known and names.is_known(scope, name)):
        kind = Ref(symbols.tables["Window"])
        window, span = expressions.typed(scope, argument, kind, "'asked'"), argument.span
        is_asked: Expr = make.truth(False, span)
        for row, each in enumerate(symbols.windows, 1):
            is_this = Binary(TRUTH, span, "==", window, Const(kind, span, row))
            is_asked = Conditional(TRUTH, span, is_this, Builtin(TRUTH, span, "asked", [], each), is_asked)
        return is_asked
    if name not in known:
        raise symbols.unknown(name, f"There is no choice or window '{name}'.", known, "Name its variable.")
    return Builtin(TRUTH, argument.span, "asked", [], str(name))


def _search(scope: Scope, node: Node, hint: Type | None) -> Expr:
    has_goal = node.parts[0] == "route_length"
    needed = ["from", "goal", "step"] if has_goal else ["from", "step"]
    given = calls.matched(node, [*needed, "to", "cost", "within"], needed)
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
            step = Variable("there", kind.element)
        to = expressions.expression(scope, given["to"]) if "to" in given else make.local(step, steps.span)
        to = coerce(scope.symbols, to, Ref(table, optional=True), "where a step leads")
        cost = None
        if "cost" in given:
            cost = expressions.typed(scope, given["cost"], Number(1, LARGEST), "the cost of a step")
    result = Number(0, UNREACHABLE) if has_goal else places
    return Search(result, node.span, here, step, start, steps, to, cost, within, goal)
