"""Works out, before the game starts, the expressions that can be."""

import operator
from collections.abc import Callable
from contextvars import ContextVar
from math import prod
from typing import Any

from scenarist.front.link.setup import OPERATORS
from scenarist.language.tree import (
    Binary,
    Builtin,
    Conditional,
    Const,
    Constant,
    Convert,
    Everything,
    Expr,
    Field,
    Local,
    Query,
    Read,
    Variable,
    children,
)
from scenarist.language.types import LONGEST_LIST, ListOf, Number, Ref, SetOf, Type, table_of
from scenarist.support.diagnostics import ScenarioError, error
from scenarist.support.limits import MOST_CONSTANT_STEPS

Starts = Callable[[Field, tuple[int, ...]], Constant]

_OPERATORS: dict[str, Callable[[int, int], int]] = {**OPERATORS, "min": min, "max": max}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "not": operator.not_,
    "in": lambda item, items: item in items,
    "same": operator.eq,
    "list": lambda *items: items,
    "single": lambda row: (row,) if row else (),
    "join": operator.add,
    "count": len,
    "any": bool,
    "sum": sum,
    "first": lambda items: items[0],
    "last": lambda items: items[-1],
    "min": lambda items, *default: min(items or default),
    "max": lambda items, *default: max(items or default),
    "nth": lambda items, place: items[place - 1 if place > 0 else len(items)],
    "position": lambda item, items: items.index(item) + 1 if item in items else 0,
    "cast": lambda value: value,
    "abs": abs,
    "switch": lambda: 1,
}


# Steps spent inside queries and on long lists, in one game. The rest is no more than its text.
_spent = ContextVar("spent", default=0)
_MEMBERS_A_STEP = 16


def begin_game() -> None:
    _spent.set(0)


def _spend(steps: int, expression: Expr) -> None:
    _spent.set(spent := _spent.get() + steps)
    if steps and spent > MOST_CONSTANT_STEPS:
        message = f"Working out this game's constants takes more than {MOST_CONSTANT_STEPS:,} steps."
        raise error("limit", expression.span, message, "Make this a 'value', which is worked out in play.")


class _Unknown(Exception):
    def __init__(self, expression: Expr) -> None:
        self.expression = expression


def fold(expression: Expr) -> Expr:
    """The expression's value, if all its parts are constants."""
    for part in children(expression):
        if type(part) is not Const:
            return expression
    try:
        return _as_const(expression, _value(expression, {}, None))
    except (_Unknown, ScenarioError):
        # It may stand where the game never goes; if not, it faults in play.
        return expression


def constant(expression: Expr, starts: Starts, given: dict[Variable, Constant] | None = None) -> Const:
    try:
        return _as_const(expression, _value(expression, given or {}, starts))
    except _Unknown as unknown:
        raise error(
            "not-constant",
            unknown.expression.span,
            "This must be known before the game starts, and is not.",
            "Use figures, rows, table cells and constants; or work it out in a 'value' or a procedure.",
        ) from None


def _as_const(expression: Expr, value: Any) -> Const:
    kind = expression.type
    value = int(value) if isinstance(value, bool) else value
    if isinstance(kind, Number):
        kind = Number(value, value)
    elif isinstance(kind, Ref):
        kind = Ref(kind.table, optional=not value)
    elif isinstance(kind, ListOf):
        kind = ListOf(kind.element, len(value))
    return Const(kind, expression.span, value)


def _shaped(kind: Type, value: Any) -> Any:
    return tuple(sorted({row for row in value if row})) if isinstance(kind, SetOf) else value


def _value(expression: Expr, given: dict[Variable, Constant], starts: Starts | None) -> Any:
    if type(expression) is Const:
        return expression.value
    if type(expression) is Local and expression.variable in given:
        return given[expression.variable]
    _spend(bool(given), expression)

    def of(part: Expr) -> Any:
        return part.value if type(part) is Const else _value(part, given, starts)

    match expression:
        case Binary(operator=sign):
            left = of(expression.left)
            if sign in ("and", "or"):
                return of(expression.right) if bool(left) == (sign == "and") else left
            right = of(expression.right)
            if right == 0 and sign in ("/", "mod"):
                raise error("range", expression.span, "This divides by zero.", "Divide by another figure.")
            return int(_OPERATORS[sign](left, right))
        case Everything() if expression.table.kind != "piece":
            _spend(expression.table.size // _MEMBERS_A_STEP, expression)
            return tuple(range(1, expression.table.size + 1))
        case Read() if starts is not None:
            indices = tuple(of(index) for index in expression.indices)
            return starts(expression.field, indices) if all(indices) else 0
        case Conditional():
            return of(expression.then if of(expression.condition) else expression.otherwise)
        case Convert():
            value = of(expression.value)
            _spend(len(value) // _MEMBERS_A_STEP if isinstance(value, tuple) else 0, expression)
            return converted(expression, value)
        case Query():
            found: list[int] = []
            for item in of(expression.source):
                _spend(1, expression)
                bound = {**given, expression.variable: item}
                if expression.where is None or _value(expression.where, bound, starts):
                    result = item if expression.each is None else _value(expression.each, bound, starts)
                    _spend(len(result) // _MEMBERS_A_STEP if expression.flatten else 0, expression)
                    found += result if expression.flatten else [int(result)]
            return _shaped(expression.type, tuple(found))
        case Builtin():
            return _shaped(expression.type, _builtin(expression, [of(part) for part in expression.arguments]))
    raise _Unknown(expression)


def _builtin(call: Builtin, values: list[Any]) -> Any:
    lengths = [len(value) for value in values if isinstance(value, tuple)]
    if lengths and call.name not in ("count", "any", "first", "last", "nth"):
        _spend((prod(lengths) // 8 if call.name == "without" else sum(lengths)) // _MEMBERS_A_STEP, call)
    match call.name:
        case "lookup":
            grid = table_of(call.type)
            assert grid is not None
            return grid.points.get((values[0], values[1]), 0)
        case "range" if values[1] - values[0] < LONGEST_LIST:
            _spend(max(0, values[1] - values[0]) // _MEMBERS_A_STEP, call)
            return tuple(range(values[0], values[1] + 1))
        case "without":
            left = list(values[0])
            for item in values[1]:
                if item in left:
                    left.remove(item)
            return tuple(left)
        case name if name in _FUNCTIONS:
            try:
                return _FUNCTIONS[name](*values)
            except (IndexError, ValueError):
                pass
    raise _Unknown(call)


def converted(conversion: Convert, value: Any) -> Any:
    def refuse(message: str, hint: str) -> ScenarioError:
        return error("range", conversion.span, message, hint)

    kind, target = conversion.type, conversion.target
    if isinstance(kind, ListOf) and isinstance(kind.element, Ref):
        value = tuple(row for row in value if row)
    if isinstance(kind, ListOf) and len(value) > kind.most:
        raise refuse(f"{len(value)} things are too many for {target}.", f"It holds up to {kind.most}.")
    numbers = kind.element if isinstance(kind, ListOf) else kind
    if isinstance(numbers, Number):
        for figure in value if isinstance(kind, ListOf) else [value]:
            if not numbers.holds(figure):
                raise refuse(f"{figure} is out of range for {target}.", f"It takes {numbers.extent}.")
    if isinstance(kind, Ref) and not kind.optional and not value:
        raise refuse(
            f"There must be {kind} for {target}, not none.", "Give one, or add 'or none' to its type."
        )
    return _shaped(kind, value)
