"""How a game is set up: its options and variants, and the conditions that test them."""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from scenarist.front.link.names import THING, Names
from scenarist.front.syntax.nodes import Node, Record, Word, word
from scenarist.support.diagnostics import UsageError, error, listing, suggest
from scenarist.support.limits import MOST_OPTION_VALUES

Figure = int | str
OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    **{"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.floordiv},
    **{"mod": operator.mod, "==": operator.eq, "!=": operator.ne, "<": operator.lt},
    **{"<=": operator.le, ">": operator.gt, ">=": operator.ge},
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {"min": min, "max": max, "abs": abs}


@dataclass(frozen=True)
class Setup:
    options: tuple[tuple[str, str], ...] = ()
    variants: tuple[str, ...] = ()
    modules: tuple[str, ...] = ()
    without: tuple[str, ...] = ()

    def joined(self, other: Setup) -> Setup:
        return Setup(
            tuple(sorted(dict(self.options + other.options).items())),
            tuple(sorted({*self.variants, *other.variants})),
            tuple(dict.fromkeys(self.modules + other.modules)),
            tuple(sorted({*self.without, *other.without})),
        )

    def __str__(self) -> str:
        flags = [f"--option {name}={value}" for name, value in self.options]
        for flag, names in (("variant", self.variants), ("use", self.modules), ("without", self.without)):
            flags += [f"--{flag} {name}" for name in names]
        return " ".join(flags) or "the default set-up"


def setup_of(test: Record) -> Setup:
    """What a test's `with` asks for."""
    asked = test.get("with", [])
    return Setup(
        tuple(sorted((str(item["name"]), item["is"].span.text) for item in asked if "is" in item)),
        tuple(sorted(str(item["name"]) for item in asked if "name" in item and "is" not in item)),
        tuple(str(item["module"]) for item in asked if "module" in item),
    )


class Settings:
    """Works out the few expressions that decide which declarations apply."""

    def __init__(self, declarations: list[Record], setup: Setup, names: Names, switched_on: set[str]) -> None:
        """The variants that those in `switched_on` need are added to it."""
        self.names = names
        variants = (names.told_apart(one) for one in declarations if one["kind"] == "variant")
        self.declared_variants = {variant["name"]: variant for variant in variants}
        for name, variant in self.declared_variants.items():
            if name in switched_on:
                switched_on.update(names.meant(THING, needed) for needed in variant.get("needs", []))
        self.variants = {name: name in switched_on for name in self.declared_variants}
        self.options: dict[str, Record] = {}
        self._chosen = dict(setup.options)
        self._constants: dict[str, Node] = {}
        self._working_out: set[str] = set()
        self._bound: dict[str, Any] = {}
        for declared in declarations:
            if declared["kind"] == "option":
                name = names.meant(THING, declared["name"])
                self.options[name] = names.told_apart(declared)
                self._constants.pop(name, None)
            elif declared["kind"] == "const":
                self._constants[names.meant(THING, declared["name"])] = declared["is"]
            elif declared["kind"] == "setting" and "field" not in declared:
                name = names.meant(THING, declared["name"])
                self.options.pop(name, None)
                self._constants[name] = declared["to"]

    def values(self, option: Record) -> list[Figure]:
        node = option["values"]
        if node.span.text == "yes/no":
            return ["no", "yes"]
        values = self.figure(node) if node.kind in ("range", "stepped", "list") else None
        if values and values[MOST_OPTION_VALUES:]:
            hint = f"The most is {MOST_OPTION_VALUES:,}."
            raise error("limit", node.span, "This option has too many values.", hint)
        if not values or len({type(value) for value in values}) > 1:
            hint = "Give a range such as 2..6, a list such as [short, long], or yes/no."
            raise error("option", node.span, "These are not values that an option can have.", hint)
        return [_spelt(value) for value in values]

    def default(self, option: Record) -> Figure:
        default = _spelt(self.figure(option["default"]))
        if default not in self.values(option):
            message = f"The option '{option['name']}' cannot be {default}."
            raise error("option", option["default"].span, message, f"It can be {option['values'].span.text}.")
        return default

    def value(self, option: Record) -> Figure:
        default, wanted = self.default(option), self._chosen.get(option["name"])
        if wanted is None:
            return default
        for value in self.values(option):
            if str(value).lower() == wanted.lower():
                return value
        raise UsageError(
            f"The option '{option['name']}' can be {option['values'].span.text}, not '{wanted}'."
        )

    def as_node(self, option: Record) -> Node:
        value, span = self.value(option), option["default"].span
        if value in ("yes", "no"):
            return Node(str(value), (), span)
        return Node("number" if isinstance(value, int) else "name", (word(str(value), span),), span)

    def refuse_unknown(self, setup: Setup) -> None:
        for kind, asked, known in (
            ("option", dict(setup.options), list(self.options)),
            ("variant", setup.variants, list(self.variants)),
        ):
            for name in asked:
                if name not in known:
                    have = f"It has {listing(known)}." if known else "It has none."
                    raise UsageError(f"This game has no {kind} '{name}'. {suggest(name, known, have)}")

    def figure(self, node: Node) -> Any:
        try:
            return self._figure(node)
        except (TypeError, ValueError, ZeroDivisionError, OverflowError):
            raise self._unknown(node) from None

    def _figure(self, node: Node) -> Any:
        match node.kind, node.parts:
            case "number", (digits,):
                return int(digits[:18])
            case "yes" | "no", _:
                return node.kind == "yes"
            case "none", _:
                return "none"
            case "name", (name,):
                return self._named(name, node)
            case "bracketed", (inner,):
                return self._figure(inner)
            case "list", items:
                return [self._figure(item) for item in items]
            case "range", (low, high):
                return range(self._figure(low), self._figure(high) + 1)
            case "stepped", (low, high, step):
                return range(self._figure(low), self._figure(high) + 1, self._figure(step))
            case "signed", (sign, inner):
                return OPERATORS[sign](0, self._figure(inner))
            case "negation", (inner,):
                return not self._figure(inner)
            case "both", (left, right):
                return self._figure(left) and self._figure(right)
            case "either", (left, right):
                return self._figure(left) or self._figure(right)
            case "conditional", (then, condition, otherwise):
                return self._figure(then if self._figure(condition) else otherwise)
            case "membership" | "exclusion", (item, items):
                return (self._figure(item) in self._things(items)) == (node.kind == "membership")
            case "arithmetic", (left, sign, right):
                return _combined(sign, self._figure(left), self._figure(right))
            case "call", (name, Node(parts=arguments)) if name in _FUNCTIONS:
                return _FUNCTIONS[name](*(self._figure(argument.parts[1]) for argument in arguments))
            case "narrowed", (Node("membership", (Node("name", (name,)), items)), where, None, None):
                return [item for item in self._things(items) if self._with(name, item, where)]
            case "comparison", (left, sign, right):
                ours, theirs = self._figure(left), self._figure(right)
                if sign not in ("==", "!=") and isinstance(ours, str):
                    ours, theirs = (self._bound.get("Side", []).index(side) for side in (ours, theirs))
                return OPERATORS[sign](ours, theirs)
        raise self._unknown(node)

    def _things(self, node: Node) -> list[Any] | range:
        things = self._figure(node)
        if not isinstance(things, list | range):
            raise self._unknown(node)
        return things

    def _with(self, name: str, item: Any, node: Node) -> Any:
        outer, self._bound = self._bound, {**self._bound, name: item}
        try:
            return self._figure(node)
        finally:
            self._bound = outer

    def know_sides(self, sides: list[str]) -> None:
        self._bound["Side"] = sides

    def sides_called(self, name: Word) -> list[str]:
        """The side of that name, or those of a constant, that are in this game."""
        if self.names.found(THING, name) not in self._constants:
            return [name]
        found = self.figure(Node("name", (name,), name.span))
        return [
            side for side in self._bound["Side"] if side in (found if isinstance(found, list) else [found])
        ]

    def _named(self, name: str, node: Node) -> Any:
        if name in self._bound:
            return self._bound[name]
        written, name = name, self.names.found(THING, name) or ""
        if name in self.variants:
            return self.variants[name]
        if name not in self.options and name not in self._constants:
            return str(written)  # A row or an option's word. The checker reports it if it is neither.
        if name in self._working_out:
            raise error("cycle", node.span, f"'{name}' depends on itself.", "Give it a figure of its own.")
        self._working_out.add(name)
        try:
            if name not in self.options:
                return self._figure(self._constants[name])
            value = self.value(self.options[name])
            return value == "yes" if value in ("yes", "no") else value
        finally:
            self._working_out.remove(name)

    @staticmethod
    def _unknown(node: Node) -> Exception:
        message = "This cannot be worked out while the game is being put together."
        return error(
            "not-constant", node.span, message, "Use only options, variants and plain constants here."
        )


def _combined(sign: str, left: Any, right: Any) -> Any:
    if not isinstance(left, list) or sign not in "+-":
        return OPERATORS[sign](operator.index(left), operator.index(right))
    others = right if isinstance(right, list) else [right]
    return left + others if sign == "+" else [item for item in left if item not in others]


def _spelt(value: Any) -> Figure:
    return ("yes" if value else "no") if isinstance(value, bool) else value
