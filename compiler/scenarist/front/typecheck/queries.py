"""Checks the forms that give a name to each of several things."""

from contextlib import nullcontext
from typing import cast

from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.nodes import Node, Word
from scenarist.front.typecheck import expressions
from scenarist.front.typecheck.coercion import coerce, mismatch
from scenarist.front.typecheck.scope import Scope
from scenarist.language import make, ops
from scenarist.language import tree as m
from scenarist.language.types import (
    LARGEST,
    LONGEST_LIST,
    NUMBER,
    TRUTH,
    Collection,
    ListOf,
    Number,
    Ref,
    SetOf,
    Type,
    is_single,
    table_of,
)
from scenarist.support.diagnostics import ScenarioError, error


def head_of(node: Node) -> tuple[Word, Node] | None:
    """The name and the things of `name in things ...`."""
    match head := node.head if isinstance(node, s.Query) else node:
        case s.Pair(kind="membership", left=s.Name(word=name)):
            return name, head.right
        case s.Conditional() if inner := head_of(head.then):
            # `x in a if c else b` chooses between the things, not between tests.
            return inner[0], head.but(then=inner[1])
        case s.Supposing() if inner := head_of(head.value):
            return inner[0], head.but(value=inner[1])
    return None


def binding(
    scope: Scope, node: Node, hint: Type | None = None, once: bool = False
) -> tuple[m.Variable, m.Expr]:
    """Declares the query's name in `scope`, and gives it with the things that it stands for.

    With `once`, the things are worked out exactly once, so a procedure may give them.
    """
    head, query = head_of(node), node if isinstance(node, s.Query) else None
    if head is None:
        hint_text = "Write it like: city in cities where city.worth > 1"
        raise error(
            "syntax",
            (query.head if query else node).span,
            "This needs a name for each of the things.",
            hint_text,
        )
    name, source = head
    try:
        with nullcontext() if once else scope.pure("A query", dice=True):
            things = collection(scope, source, hint if table_of(hint) else None, f"'{name} in'")
    except ScenarioError:
        scope.names[name] = None
        raise
    assert isinstance(things.type, Collection)
    kind = things.type
    variable = scope.declare(name, kind.element)
    with scope.pure("A query", dice=True):
        if query and query.where:
            things = m.Query(kind, node.span, variable, things, expressions.condition(scope, query.where))
        if query and query.preferring:
            things = m.Ranked(kind, node.span, variable, things, ranks(scope, query.preferring))
        if query and query.order:
            rank = _rank(scope, query.order, "'ordered by'")
            things = m.Ranked(
                ListOf(kind.element, kind.most), node.span, variable, things, (rank,), sort=True
            )
    return variable, things


def names_asked(node: Node) -> list[Word]:
    """What a strategy or a `decide` may call the choice that has these options."""
    head = head_of(node.things if isinstance(node, s.Several) else node)
    return [*([node.name] if isinstance(node, s.Several) else []), *(head[:1] if head else ())]


def options(scope: Scope, node: Node) -> tuple[m.Variable, m.Expr]:
    """Declares the name of what is chosen, and gives it with what there is to choose from."""
    if isinstance(node, s.Several):
        selection = _several(scope, node)
        return selection.whole, selection
    return binding(scope, node)


def _several(scope: Scope, node: s.Several) -> m.Several:
    """Declares the name of the whole in `scope`. That of a member ends with its query."""
    amount, span = node.amount, node.span
    try:
        least, most = (
            figure and expressions.typed(scope, figure, NUMBER, "the number to choose")
            for figure in (amount.least, amount.most)
        )
        with scope.inner():
            if head_of(node.things):
                member, things = binding(scope, node.things)
            else:
                things = collection(scope, node.things, None, "'of'")
                assert isinstance(things.type, Collection)
                member = m.Variable("", things.type.element)
    except ScenarioError:
        scope.names[node.name] = None
        raise
    kind = things.type
    if isinstance(kind, ListOf) and isinstance(kind.element, Ref) and kind.element.optional:
        kind = ListOf(Ref(kind.element.table), kind.most)
        things = make.present_among(things, kind)
    whole = scope.declare(node.name, kind)
    if member.name == whole.name:
        message = f"'{whole.name}' is the name of one of them, and of all that are chosen."
        raise error("duplicate", node.name.span, message, "Rename one, as in: card in hand as cards")
    most = least if amount.kind == "exactly" else most
    least, most = least or make.number(0, span), most or make.number(LARGEST, span)
    if type(least) is m.Const and type(most) is m.Const and cast(int, least.value) > cast(int, most.value):
        message = f"No number is at least {least.value} and at most {most.value}."
        raise error("range", amount.span, message, "Check the figures.")
    holds = expressions.condition(scope, node.such_that) if node.such_that else None
    return m.Several(kind, span, whole, member, things, least, most, holds)


def collection(scope: Scope, node: Node, hint: Type | None, target: str) -> m.Expr:
    things = expressions.expression(scope, node, hint)
    if isinstance(things.type, Ref):
        return coerce(scope.symbols, things, SetOf(things.type.table), target)
    if not isinstance(things.type, Collection):
        raise mismatch(things, "a set, a list or a range", target)
    return things


def _rank(scope: Scope, node: Node, target: str) -> m.Expr:
    rank = expressions.expression(scope, node)
    if not is_single(rank.type):
        raise mismatch(rank, "a number, a row or a condition", target)
    if isinstance(rank.type, Number):
        return coerce(scope.symbols, rank, NUMBER, target)
    return m.Builtin(Number(0, LONGEST_LIST * 10), rank.span, ops.CAST, (rank,))


def ranks(scope: Scope, ranking: s.Ranking | None) -> tuple[m.Expr, ...]:
    """Each preference as a number, of which more is better."""
    found = []
    for node in ranking.ranks if ranking else ():
        extreme, value = node.extreme, node.value
        rank = _rank(scope, value, "a preference")
        is_condition = isinstance(rank, m.Builtin) and rank.op is ops.CAST and rank.arguments[0].type == TRUTH
        if extreme is None and not is_condition:
            hint = "Put 'highest' or 'lowest' before it, or make it a condition."
            raise error("type", value.span, "This does not say which end is better.", hint)
        if extreme == "lowest":
            rank = m.Binary(NUMBER, rank.span, "-", make.number(0, rank.span), rank)
        found.append(rank)
    return tuple(found)


def mapped(scope: Scope, node: s.Mapped, hint: Type | None) -> m.Expr:
    with scope.inner():
        levels = [binding(scope, generator) for generator in node.loops]
        with scope.pure("A query", dice=True):
            each = expressions.expression(scope, node.each, hint if table_of(hint) else None)
    if not is_single(each.type) and not isinstance(each.type, Collection):
        raise mismatch(each, "a number, a row or a condition", "'for'")
    each = coerce(scope.symbols, each, expressions.within_limits(each.type), "'for'")
    for variable, things in reversed(levels):
        assert isinstance(things.type, Collection)
        element, most = (
            (each.type.element, each.type.most) if isinstance(each.type, Collection) else (each.type, 1)
        )
        kind = ListOf(element, min(most * things.type.most, LONGEST_LIST))
        each = m.Query(kind, node.span, variable, things, None, each, isinstance(each.type, Collection))
    return each
