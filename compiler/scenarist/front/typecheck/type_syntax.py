"""Resolves a type as it is written."""

from scenarist.front.syntax.nodes import Node
from scenarist.front.typecheck import expressions
from scenarist.front.typecheck.scope import pure_scope
from scenarist.front.typecheck.symbols import Symbols
from scenarist.language.make import number
from scenarist.language.tree import Const
from scenarist.language.types import LONGEST_LIST, NUMBER, TEXT, TRUTH, ListOf, Number, Ref, SetOf, Type
from scenarist.support.diagnostics import error


def known(symbols: Symbols, node: Node, kind: Type, target: str) -> Const:
    """An expression that must be a constant of this type."""
    if (
        node.kind == "number"
        and isinstance(kind, Number)
        and len(node.parts[0]) < 10
        and kind.holds(int(node.parts[0]))
    ):
        return number(int(node.parts[0]), node.span)  # Most cells of most tables.
    return symbols.evaluator.of(expressions.typed(pure_scope(symbols, "A constant"), node, kind, target))


def known_number(symbols: Symbols, node: Node, target: str, within: Number = NUMBER) -> int:
    value = known(symbols, node, within, target).value
    assert isinstance(value, int)
    return value


def resolve(symbols: Symbols, node: Node) -> Type:
    parts = node.parts
    match node.kind:
        case "truth_type":
            return TRUTH
        case "named_type" if parts[0] in ("number", "text"):
            return NUMBER if parts[0] == "number" else TEXT
        case "named_type" | "optional_type":
            return Ref(symbols.table(parts[0]), node.kind == "optional_type")
        case "set_type":
            return SetOf(symbols.sized(symbols.table(parts[0])))
        case "list_type":
            element = resolve(symbols, parts[0])
            if element == TEXT:
                raise error(
                    "type", node.span, "A list cannot hold text.", "List the rows of a table instead."
                )
            if parts[1] is not None:
                return ListOf(
                    element, known_number(symbols, parts[1], "a list's length", Number(0, LONGEST_LIST))
                )
            if not isinstance(element, Ref):
                raise error("type", node.span, "This list does not say how long it can be.", "Add: up to 20")
            return ListOf(element, symbols.sized(element.table).size)
    low, high = (known_number(symbols, end, "a range") for end in parts[:2])
    step = known_number(symbols, parts[2], "a step", Number(1)) if parts[2:] and parts[2] else 1
    if low > high or (high - low) % step:
        problem = "is empty" if low > high else f"does not reach {high} in steps of {step}"
        raise error(
            "range", node.span, f"The range {low}..{high} {problem}.", "Write it from lowest to highest."
        )
    plain = [part is None or part.span.text.lstrip("-").isdigit() for part in parts]
    return Number(low, high, step, (plain[0] and all(plain[2:]), plain[1] and all(plain[2:])))
