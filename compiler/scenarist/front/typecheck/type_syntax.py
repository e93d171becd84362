"""Resolves a type as it is written."""

from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.nodes import Node
from scenarist.front.typecheck import expressions
from scenarist.front.typecheck.scope import pure_scope
from scenarist.front.typecheck.symbols import Symbols
from scenarist.language import tree as m
from scenarist.language.make import number
from scenarist.language.types import LONGEST_LIST, NUMBER, TEXT, TRUTH, ListOf, Number, Ref, SetOf, Type
from scenarist.support.diagnostics import error


def known(symbols: Symbols, node: Node, kind: Type, target: str) -> m.Const:
    """An expression that must be a constant of this type."""
    digits = node.digits if isinstance(node, s.Number) else ""
    if 0 < len(digits) < 10 and isinstance(kind, Number) and kind.holds(int(digits)):
        return number(int(digits), node.span)  # Most cells of most tables.
    return symbols.evaluator.of(expressions.typed(pure_scope(symbols, "A constant"), node, kind, target))


def known_number(symbols: Symbols, node: Node, target: str, within: Number = NUMBER) -> int:
    value = known(symbols, node, within, target).value
    assert isinstance(value, int)
    return value


def resolve(symbols: Symbols, node: Node) -> Type:
    match node:
        case s.Atom():
            return TRUTH
        case s.NamedType(kind="named_type", name="number" | "text"):
            return NUMBER if node.name == "number" else TEXT
        case s.NamedType(kind="set_type"):
            return SetOf(symbols.sized(symbols.table(node.name)))
        case s.NamedType():
            return Ref(symbols.table(node.name), node.kind == "optional_type")
        case s.HistoryType():
            hint = "Declare it with 'var', and with no keys."
            raise error("misplaced", node.span, "Only a variable of the game can be a history.", hint)
        case s.ListType():
            element = resolve(symbols, node.element)
            if element == TEXT:
                raise error(
                    "type", node.span, "A list cannot hold text.", "List the rows of a table instead."
                )
            if node.most is not None:
                return ListOf(
                    element, known_number(symbols, node.most, "a list's length", Number(0, LONGEST_LIST))
                )
            if not isinstance(element, Ref):
                raise error("type", node.span, "This list does not say how long it can be.", "Add: up to 20")
            return ListOf(element, symbols.sized(element.table).size)
    assert isinstance(node, s.RangeType)
    low, high = (known_number(symbols, end, "a range") for end in (node.low, node.high))
    step = known_number(symbols, node.step, "a step", Number(1)) if node.step else 1
    if low > high or (high - low) % step:
        problem = "is empty" if low > high else f"does not reach {high} in steps of {step}"
        raise error(
            "range", node.span, f"The range {low}..{high} {problem}.", "Write it from lowest to highest."
        )
    plain = [
        part is None or part.span.text.lstrip("-").isdigit() for part in (node.low, node.high, node.step)
    ]
    return Number(low, high, step, (plain[0] and plain[2], plain[1] and plain[2]))
