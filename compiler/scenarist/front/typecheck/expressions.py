"""Checks an expression. A `hint` is the type that its surroundings want, where that is known."""

from dataclasses import replace
from functools import partial
from typing import cast

from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.nodes import Node
from scenarist.front.syntax.row_names import words_of
from scenarist.front.typecheck import calls, choices, histories, names, queries, suppositions
from scenarist.front.typecheck.coercion import coerce, common, mismatch
from scenarist.front.typecheck.constants import narrowed
from scenarist.front.typecheck.scope import Scope, all_of
from scenarist.language import make, ops
from scenarist.language import tree as m
from scenarist.language.folding import known
from scenarist.language.types import (
    EMPTY,
    LARGEST,
    LONGEST_LIST,
    NONE,
    NOTHING,
    NUMBER,
    TEXT,
    TRUTH,
    Collection,
    ListOf,
    Number,
    Ref,
    SetOf,
    Type,
    is_single,
    maybe,
    table_of,
)
from scenarist.support.diagnostics import Span, error, suggest


def typed(scope: Scope, node: Node, wanted: Type, target: str) -> m.Expr:
    return coerce(scope.symbols, expression(scope, node, wanted), wanted, target)


def condition(scope: Scope, node: Node) -> m.Expr:
    return typed(scope, node, TRUTH, "a condition")


def pure_condition(scope: Scope, node: Node | None, span: Span) -> m.Expr:
    with scope.pure("A condition"):
        return make.truth(True, span) if node is None else condition(scope, node)


def figure(scope: Scope, node: Node, target: str) -> m.Expr:
    return typed(scope, node, NUMBER, target)


def shown(scope: Scope, node: Node) -> m.Expr:
    with scope.pure("Text"):
        return typed(scope, node, TEXT, "text")


def bounds(value: m.Expr) -> Number:
    assert isinstance(value.type, Number)
    return value.type


def expression(scope: Scope, node: Node, hint: Type | None = None) -> m.Expr:
    found = _expression(scope, node, hint)
    scope.symbols.watcher.checked(node, found)
    return scope.symbols.switches.altered(node, found)


def _expression(scope: Scope, node: Node, hint: Type | None) -> m.Expr:
    span = node.span
    match node:
        case s.Name():
            return histories.refuse_bare(names.name(scope, node.word, hint))
        case s.Attribute():
            return names.attribute(scope, node)
        case s.Call():
            return calls.new(scope, node) if node.kind == "new" else calls.call(scope, node, hint)
        case s.Number(digits=digits):
            if place := names.numbered_place(scope, digits, hint):
                return place
            if len(digits) > 12 or abs(int(digits)) > LARGEST:
                raise error("range", span, "This number is too large.", f"The largest is {LARGEST:,}.")
            return make.number(int(digits), span)
        case s.Operation(kind="comparison"):
            return _comparison(scope, node)
        case s.Operation(kind="arithmetic"):
            return arithmetic(scope, node.sign, *_pair(scope, node.left, node.right, hint), span)
        case s.Operation():
            return choices.agreement(scope, node)
        case s.Pair(kind="both" | "either"):
            _refuse_bare_figure(node)
            left, right = all_of(*(partial(condition, scope, part) for part in (node.left, node.right)))
            return m.Binary(TRUTH, span, "and" if node.kind == "both" else "or", left, right)
        case s.Pair(kind="range"):
            return _range(scope, node)
        case s.Pair(kind="sees"):
            side = typed(scope, node.left, Ref(scope.symbols.sides, optional=True), "'sees'")
            return m.Builtin(TRUTH, span, ops.SEES, (side, stored(scope, node.right, "'sees'")))
        case s.Pair(kind="knows"):
            return _knows(scope, node)
        case s.Pair():
            test = membership(scope, *_pair(scope, node.left, node.right, None), span)
            return test if node.kind == "membership" else m.Builtin(TRUTH, span, ops.NOT, (test,))
        case s.Atom(kind="yes" | "no"):
            return make.truth(node.kind == "yes", span)
        case s.Atom(kind="none"):
            return m.Const(NONE, span, 0)
        case s.Index():
            return names.index(scope, node)
        case s.Text():
            return _text(scope, node)
        case s.List():
            return _list(scope, node, hint)
        case s.Unary(kind="bracketed"):
            return expression(scope, node.inner, hint)
        case s.Unary(kind="negation"):
            return m.Builtin(TRUTH, span, ops.NOT, (condition(scope, node.inner),))
        case s.Unary(kind="has_any"):
            with scope.inner():
                return m.Builtin(TRUTH, span, ops.ANY, (queries.binding(scope, node.inner)[1],))
        case s.Conditional():
            return _conditional(scope, node, hint)
        case s.Supposing():
            return suppositions.supposing(scope, node, hint)
        case s.Signed():
            return arithmetic(
                scope, node.sign, make.number(0, span), figure(scope, node.inner, "a sign"), span
            )
        case s.Query():
            with scope.inner():
                return queries.binding(scope, node, hint)[1]
        case s.Mapped():
            return queries.mapped(scope, node, hint)
        case s.DicePool():
            raise error(
                "type", span, "Dice have no value until they are rolled.", f"Write roll({span.text})."
            )
    raise error(
        "type", span, "'pass' is not a value.", "A choice with 'may' or an offer 'or pass' allows one."
    )


def settled(place: m.Expr) -> m.Expr:
    """Where a place is wanted, a constant may choose between two."""
    while isinstance(place, m.Conditional) and (test := known(place.condition)):
        place = place.then if test.value else place.otherwise
    return place


def stored(scope: Scope, node: Node, target: str) -> m.Read:
    place = settled(expression(scope, node))
    if not isinstance(place, m.Read):
        raise error("type", node.span, f"{target} needs a field or a variable of the game.", "Name one here.")
    return place


def _knows(scope: Scope, node: s.Pair) -> m.Expr:
    side = typed(scope, node.left, Ref(scope.symbols.sides, optional=True), "'knows'")
    thing = settled(expression(scope, node.right))
    if not isinstance(thing, m.Read | m.Local):
        message = "'knows' needs a field, a variable of the game or a local name."
        raise error("type", node.right.span, message, "Name one here.")
    scope.symbols.asks_who_knows = True
    return m.Builtin(TRUTH, node.span, ops.KNOWS, (side, thing))


def pile(scope: Scope, node: Node, target: str) -> m.Expr:
    things = settled(expression(scope, node))
    if not isinstance(things, m.Read | m.Local) or not isinstance(things.type, ListOf):
        raise mismatch(things, "a list that is kept in a variable or field", target)
    return things


def _text(scope: Scope, node: s.Text) -> m.Expr:
    if (words := words_of(node)) is not None:
        return m.Const(TEXT, node.span, words)
    with scope.pure("Text"):
        holes = iter(all_of(*(partial(expression, scope, hole) for hole in s.each(Node, node.pieces))))
    parts: list[str | m.Expr] = []
    for part in node.pieces:
        hole = part if isinstance(part, str) else next(holes)
        if isinstance(hole, m.Expr) and isinstance(hole.type, Ref) and hole.type.table is scope.describing:
            hole = m.Builtin(TEXT, hole.span, ops.PLAIN_NAME, (hole,))
        elif isinstance(hole, m.Expr):
            hole = coerce(scope.symbols, hole, within_limits(hole.type), "text")
        parts.append(hole)
    return make.text(node.span, *parts)


def _pair(scope: Scope, left: Node, right: Node, hint: Type | None) -> tuple[m.Expr, m.Expr]:
    """Checks two operands, each of which may tell what table the other's name is from."""
    swapped = names.is_vague(scope, left) and not names.is_vague(scope, right)
    leading, following = (right, left) if swapped else (left, right)
    found: list[m.Expr] = []

    def follow() -> None:
        if found or not names.is_vague(scope, following):
            known = found[0].type if found and found[0].type not in (NONE, EMPTY) else hint
            found.append(expression(scope, following, known))

    all_of(lambda: found.append(expression(scope, leading, hint)), follow)
    return (found[1], found[0]) if swapped else (found[0], found[1])


def _shared(scope: Scope, one: m.Expr, other: m.Expr, doing: str, span: Span) -> Type:
    kind = common(scope.symbols, one.type, other.type)
    if kind is None or kind == NOTHING:
        message = f"This {doing} {one.type} and {other.type}."
        hint = "Both must be of one kind."
        for named, wanted in ((other, table_of(one.type)), (one, table_of(other.type))):
            hint = (
                suggest(named.span.text, wanted.rows, hint) if wanted and isinstance(named, m.Const) else hint
            )
        raise error("type", span, message, hint)
    return kind


def _conditional(scope: Scope, node: s.Conditional, hint: Type | None) -> m.Expr:
    (test,), found = all_of(
        lambda: [condition(scope, node.test)],
        lambda: list(_pair(scope, node.then, node.otherwise, hint)),
    )
    kind = common(scope.symbols, found[0].type, found[1].type)
    if hint is not None and (kind is None or hint == TEXT):
        kind = hint
    kind = kind or _shared(scope, found[0], found[1], "mixes", node.span)
    then, otherwise = (coerce(scope.symbols, branch, kind, "the other case") for branch in found)
    if holds := known(test):
        kind = (then if holds.value else otherwise).type
    return m.Conditional(kind, node.span, test, then, otherwise)


def _list(scope: Scope, node: s.List, hint: Type | None) -> m.Expr:
    if not node.items:
        return m.Const(EMPTY, node.span, ())
    if table_of(hint) is None and (
        named := [t for item in node.items if (t := names.possible_rows(scope, item))]
    ):
        shared = [table for table in named[0] if all(table in tables for tables in named)]
        hint = Ref(shared[0]) if len(shared) == 1 else hint
    plain = [item for item in node.items if not names.is_vague(scope, item)]
    if table_of(hint) is None and 0 < len(plain) < len(node.items):
        hint = expression(scope, plain[0]).type
    items = all_of(*(partial(expression, scope, item, hint) for item in node.items))
    kind = items[0].type
    for item in items:
        joined = common(scope.symbols, kind, item.type)
        if joined is None or not (is_single(joined) or joined == NONE):
            raise mismatch(item, str(kind) if is_single(kind) else "single rows or numbers", "this list")
        kind = joined
    if kind == NONE and (table := table_of(hint)):
        kind = Ref(table, optional=True)
    elif kind == NONE:
        raise error("type", node.span, "There is no telling what this is a list of.", "An empty list is [].")
    kind = within_limits(kind)
    items = [coerce(scope.symbols, item, kind, "this list") for item in items]
    return narrowed(m.Builtin(ListOf(kind, len(items)), node.span, ops.LIST, tuple(items)))


def within_limits(kind: Type) -> Type:
    """Sums may pass the largest number for a moment, but nothing that is kept may."""
    return NUMBER if isinstance(kind, Number) and not NUMBER.covers(kind) else kind


def _range(scope: Scope, node: s.Pair) -> m.Expr:
    low, high = all_of(*(partial(figure, scope, part, "a range") for part in (node.left, node.right)))
    if node.left.kind == node.right.kind == "number" and bounds(low).low > bounds(high).low:
        raise error("range", node.span, "This range is empty.", "Write it from lowest to highest.")
    return numbers_between(low, high, node.span)


def numbers_between(low: m.Expr, high: m.Expr, span: Span) -> m.Expr:
    first, last = bounds(low).low, bounds(high).high
    kind = ListOf(Number(first, max(first, last)), max(0, min(last - first + 1, LONGEST_LIST)))
    return m.Builtin(kind, span, ops.RANGE, (low, high))


def arithmetic(scope: Scope, sign: str, left: m.Expr, right: m.Expr, span: Span) -> m.Expr:
    if sign in "+-" and not (isinstance(left.type, Number) and isinstance(right.type, Number)):
        return _combined(scope, sign, left, right, span)
    if sign not in "+-":
        left, right = (coerce(scope.symbols, side, NUMBER, f"'{sign}'") for side in (left, right))
    ours, theirs = bounds(left), bounds(right)
    reach = max(abs(ours.low), abs(ours.high))
    match sign:
        case "+":
            ends = [ours.low + theirs.low, ours.high + theirs.high]
        case "-":
            ends = [ours.low - theirs.high, ours.high - theirs.low]
        case "*":
            ends = [a * b for a in (ours.low, ours.high) for b in (theirs.low, theirs.high)]
        case "/" | "mod" if right.span.text == "0":
            raise error("range", span, "This divides by zero.", "Divide by another figure.")
        case "/" if theirs.low > 0:
            ends = [a // b for a in (ours.low, ours.high) for b in (theirs.low, theirs.high)]
        case "/":
            ends = [-reach, reach]
        case "mod":
            ends = [min(theirs.low + 1, 0), max(theirs.high - 1, 0)]
        case _:
            pick = min if sign == "min" else max
            ends = [pick(ours.low, theirs.low), pick(ours.high, theirs.high)]
    result = narrowed(m.Binary(Number(min(ends), max(ends)), span, cast(m.Operator, str(sign)), left, right))
    return coerce(scope.symbols, result, NUMBER, "a product") if sign == "*" else result


def _refuse_bare_figure(node: s.Pair) -> None:
    """English says "if the die is 1 or 2"."""
    match node:
        case s.Pair(kind="either", left=s.Operation(sign="==") as test, right=s.Number(span=span)):
            hint = f"Write: {test.left.span.text} in [{test.right.span.text}, {span.text}]"
            raise error("type", span, "This is a number, but 'or' needs a whole condition.", hint)


def _combined(scope: Scope, sign: str, left: m.Expr, right: m.Expr, span: Span) -> m.Expr:
    kind = left.type if left.type != EMPTY else right.type
    if isinstance(kind, Ref) and isinstance(right.type, Collection | Ref):
        kind = SetOf(kind.table)
    if not isinstance(kind, Collection):
        odd = right if isinstance(left.type, Number) else left
        raise mismatch(odd, "a number, a set or a list", f"'{sign}'")
    shared = common(
        scope.symbols, kind.element, right.type.element if isinstance(right.type, Collection) else right.type
    )
    element = kind.element if shared is None or isinstance(shared, Collection) else within_limits(shared)
    if isinstance(kind, SetOf) and isinstance(element, Ref):
        kind = SetOf(element.table)
    else:
        extra = right.type.most if isinstance(right.type, Collection) else 1
        most = kind.most + extra if sign == "+" else max(kind.most, extra)
        kind = ListOf(element, min(most, LONGEST_LIST))
    sides = tuple(coerce(scope.symbols, side, kind, f"'{sign}'") for side in (left, right))
    if isinstance(kind, ListOf) and isinstance(element, Ref):
        # One row that is none stands for no rows, so only a list can bring a none.
        kept = (left.type, right.type) if sign == "+" else (left.type,)
        has_none = any(isinstance(one, ListOf) and one.element == maybe(one.element) for one in kept)
        kind = ListOf(Ref(element.table, has_none), kind.most)
    return narrowed(m.Builtin(kind, span, ops.JOIN if sign == "+" else ops.WITHOUT, sides))


def _comparison(scope: Scope, node: s.Operation) -> m.Expr:
    sign = cast(m.Comparison, str(node.sign))
    left, right = _pair(scope, node.left, node.right, None)
    kind = _shared(scope, left, right, "compares", node.span)
    is_order = sign not in ("==", "!=")
    if kind == TEXT or (is_order and not isinstance(kind, Number | Ref)):
        raise error("type", node.span, f"'{sign}' cannot compare {kind}.", "Compare numbers or rows instead.")
    left, right = (coerce(scope.symbols, side, kind, "the comparison") for side in (left, right))
    if isinstance(kind, Collection):
        same = m.Builtin(TRUTH, node.span, ops.SAME, (left, right))
        return same if sign == "==" else make.negation(same)
    comparison = m.Binary(TRUTH, node.span, sign, left, right)
    for named, other in ((left, right), (right, left)):
        # A row whose implied field is none stands for no place, so nothing is at it.
        is_implied = (
            isinstance(named, m.Read)
            and named.lenient
            and (isinstance(named.indices[0], m.Local) or known(named.indices[0]))
        )
        if is_implied and not is_order and isinstance(other.type, Ref) and other.type.optional:
            placed = replace(make.is_present(named), span=node.span)
            return (
                make.both(comparison, placed)
                if sign == "=="
                else make.either(comparison, make.negation(placed))
            )
    return comparison


def membership(scope: Scope, item: m.Expr, items: m.Expr, span: Span) -> m.Expr:
    if items.type == EMPTY or (item.type == NONE and table_of(items.type) is None):
        return make.truth(False, span)
    if isinstance(items.type, Ref):
        items = coerce(scope.symbols, items, SetOf(items.type.table), "'in'")
    if not isinstance(items.type, Collection):
        raise mismatch(items, "a set, a list or a range", "'in'")
    kind = common(scope.symbols, item.type, items.type.element)
    if kind is None or not is_single(kind):
        raise mismatch(item, str(items.type.element), "'in'")
    if isinstance(kind, Ref):
        item = coerce(scope.symbols, item, kind, "'in'")
        if table_of(items.type) is not kind.table:
            items = coerce(scope.symbols, items, SetOf(kind.table), "'in'")
    return m.Builtin(TRUTH, span, ops.IN, (item, items))
