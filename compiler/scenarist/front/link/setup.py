"""How a game is set up: its options and variants, and the conditions that test them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial

from scenarist.front.link.claims import THING, Names
from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.nodes import Node, Word, word
from scenarist.support.diagnostics import ScenarioError, UsageError, error, listing, suggest
from scenarist.support.limits import MOST_OPTION_VALUES

Figure = int | str
# A constant's value, with each row as its name.
Plain = Figure | list["Plain"]
# Works out an expression, which may be a value of an option.
Reckoner = Callable[[Node, s.Option | None], Plain]


@dataclass(frozen=True)
class Setup:
    options: tuple[tuple[str, str], ...] = ()
    variants: tuple[str, ...] = ()
    modules: tuple[str, ...] = ()
    without: tuple[str, ...] = ()
    # The bots that are compiled with the game: each one's name, with the path of its file if it has one.
    bots: tuple[tuple[str, str | None], ...] = ()

    def joined(self, other: Setup) -> Setup:
        return Setup(
            tuple(sorted(dict(self.options + other.options).items())),
            tuple(sorted({*self.variants, *other.variants})),
            tuple(dict.fromkeys(self.modules + other.modules)),
            tuple(sorted({*self.without, *other.without})),
            tuple(dict.fromkeys(self.bots + other.bots)),
        )

    def __str__(self) -> str:
        flags = [f"--option {name}={value}" for name, value in self.options]
        for flag, names in (("variant", self.variants), ("use", self.modules), ("without", self.without)):
            flags += [f"--{flag} {name}" for name in names]
        return " ".join(flags) or "the default set-up"


def setup_of(test: s.Test) -> Setup:
    """What a test's `with` asks for."""
    asked = test.with_
    return Setup(
        tuple(sorted((str(item.name), item.is_.span.text) for item in asked if item.is_)),
        tuple(sorted(str(item.name) for item in asked if item.name and not item.is_)),
        tuple(str(item.module) for item in asked if item.module),
    )


class Settings:
    """The options and variants in force, and what the expressions that decide the declarations come to."""

    def __init__(
        self,
        declarations: list[s.Declaration],
        setup: Setup,
        names: Names,
        switched_on: set[str],
        reckoner: Callable[[Settings, bool], Reckoner],
    ) -> None:
        """The variants that those in `switched_on` need are added to it."""
        self.names, self._reckoner = names, cache(partial(reckoner, self))
        variants = (names.told_apart(one) for one in s.each(s.Variant, declarations))
        self.declared_variants: dict[str, s.Variant] = {variant.name: variant for variant in variants}
        for name, variant in self.declared_variants.items():
            if name in switched_on:
                switched_on.update(names.meant(THING, needed) for needed in variant.needs)
        self.variants = {name: name in switched_on for name in self.declared_variants}
        self.options: dict[str, s.Option] = {}
        self._chosen = dict(setup.options)
        self._constants: set[str] = set()
        for declared in declarations:
            if isinstance(declared, s.Option):
                name = names.meant(THING, declared.name)
                self.options[name] = names.told_apart(declared)
                self._constants.discard(name)
            elif isinstance(declared, s.Const) or (isinstance(declared, s.Setting) and not declared.field):
                name = names.meant(THING, declared.name)
                self.options.pop(name, None)
                self._constants.add(name)

    def values(self, option: s.Option) -> list[Figure]:
        node = option.values
        if node.span.text == "yes/no":
            return ["no", "yes"]
        parts = s.each(Node, node.children()) if node.kind in ("range", "stepped", "list") else ()
        values: Sequence[Plain] = [self.before_seating(part, option) for part in parts]
        if parts and node.kind != "list":
            match [*values, 1]:
                case int(low), int(high), int(step), *_ if step:
                    values = range(low, high + 1, step)
                case _:
                    values = []
        if values[MOST_OPTION_VALUES:]:
            hint = f"The most is {MOST_OPTION_VALUES:,}."
            raise error("limit", node.span, "This option has too many values.", hint)
        if not values or len({type(value) for value in values}) > 1 or isinstance(values[0], list):
            hint = "Give a range such as 2..6, a list such as [short, long], or yes/no."
            raise error("option", node.span, "These are not values that an option can have.", hint)
        return [_spelt(value) for value in values]

    def default(self, option: s.Option) -> Figure:
        default = _spelt(self.before_seating(option.default, option))
        if default not in self.values(option):
            message = f"The option '{option.name}' cannot be {default}."
            raise error("option", option.default.span, message, f"It can be {option.values.span.text}.")
        return default

    def value(self, option: s.Option) -> Figure:
        default, wanted = self.default(option), self._chosen.get(option.name)
        if wanted is None:
            return default
        for value in self.values(option):
            if str(value).lower() == wanted.lower():
                return value
        raise UsageError(f"The option '{option.name}' can be {option.values.span.text}, not '{wanted}'.")

    def as_node(self, option: s.Option) -> Node:
        value, span = self.value(option), option.default.span
        if value in ("yes", "no"):
            return s.truth(span, value == "yes")
        return s.number(span, value) if isinstance(value, int) else s.Name(span, word(value, span))

    def refuse_unknown(self, setup: Setup) -> None:
        for kind, asked, known in (
            ("option", dict(setup.options), list(self.options)),
            ("variant", setup.variants, list(self.variants)),
        ):
            for name in asked:
                if name not in known:
                    have = f"It has {listing(known)}." if known else "It has none."
                    raise UsageError(f"This game has no {kind} '{name}'. {suggest(name, known, have)}")

    def figure(self, node: Node) -> Plain:
        try:
            reckoner = self._reckoner(True)
        except ScenarioError:  # The number of sides may hang on this very condition.
            reckoner = self._reckoner(False)
        return reckoner(node, None)

    def before_seating(self, node: Node, option: s.Option | None = None) -> Plain:
        """For what the number of sides may hang on. `option` tells the table of a word."""
        return self._reckoner(False)(node, option)

    def sides_called(self, name: Word, sides: list[Word]) -> list[Word]:
        """The side of that name, or those of a constant, that are in this game."""
        if self.names.found(THING, name) not in self._constants:
            return [name]
        found = self.figure(s.Name(name.span, name))
        return [side for side in sides if side in (found if isinstance(found, list) else [found])]


def _spelt(value: Plain) -> Figure:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return value if isinstance(value, int) else str(value)
