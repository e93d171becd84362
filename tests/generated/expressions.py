"""Writes well-typed expressions. The first of any alternatives is the plainest, so that examples shrink."""

from dataclasses import dataclass, replace
from itertools import count
from typing import NamedTuple

# A type is one of these, or a shape and a table: ("row", "Cell"). Other shapes are "maybe", "set" and "list".
NUMBER, TRUTH, NUMBERS = ("number", None), ("truth", None), ("numbers", None)
# Nested queries multiply. These bound the rounds of one, and the steps of a call made inside it.
_MOST_ROUNDS, _MOST_STEPS = 100, 600


class Field(NamedTuple):
    name: str
    table: str | None
    keys: tuple
    type: tuple
    is_secret: bool = False


class Value(NamedTuple):
    name: str
    parameters: tuple
    type: tuple
    steps: int
    is_secret: bool


@dataclass(frozen=True)
class Scope:
    # Each local name, with its type.
    names: tuple = ()
    depth: int = 3
    rounds: int = 1
    may_roll: bool = False
    may_peek: bool = True
    # How many of the values may be called, if not all.
    callable: int | None = None

    def with_name(self, name, kind, rounds=1):
        return replace(self, names=(*self.names, (name, kind)), rounds=self.rounds * rounds)

    def named(self, kind):
        return [name for name, its in reversed(self.names) if its == kind]

    @property
    def deeper(self):
        return replace(self, depth=self.depth - 1)


class Expressions:
    def __init__(self, below):
        """`below(n)` draws a whole number from 0 to n - 1."""
        self.below = below
        self.rows, self.sizes, self.fields, self.values = {}, {}, [], []
        # Each constant and option, with its type.
        self.constants = []
        self.may_fault = False
        self.steps, self.has_peeked = 0, False
        self._serial = count(1)

    def pick(self, options):
        options = list(options)
        return options[self.below(len(options))]

    def one_in(self, many):
        return self.below(many) == many - 1

    def is_rash(self):
        """Whether to leave out a guard against a fault."""
        return self.may_fault and self.one_in(12)

    def fresh(self, stem):
        return f"{stem}_{next(self._serial)}"

    def one_of(self, *ways):
        """A way gives None if it has nothing to work with."""
        start = self.below(len(ways))
        return next(filter(None, (way() for way in ways[start:] + ways[:start])), None)

    def table(self, scope=None):
        """With a scope, one that is small enough to loop over there."""
        fitting = [t for t, size in self.sizes.items() if not scope or size * scope.rounds <= _MOST_ROUNDS]
        return self.pick(fitting or ["Side"])

    def of(self, kind, scope):
        self.steps += scope.rounds
        shape, table = kind
        ways = [lambda: self.local(kind, scope), lambda: self.read(kind, scope)] * 2
        if scope.depth > 0:
            inner = scope.deeper
            ways += [lambda: self.call(kind, inner)] * 3 + getattr(self, f"_{shape}")(table, inner)
        return self.one_of(*ways) or self.plain(kind, scope)

    def plain(self, kind, scope):
        shape, table = kind
        if (named := [name for name, its in self.constants if its == kind]) and self.one_in(2):
            return self.pick(named)
        if table in self.rows and shape in ("row", "maybe"):
            return self.pick(self.rows[table])
        if shape == "row":
            return self.local(kind, scope)
        plain = {"number": str(self.below(5)), "truth": "(turn > 1)", "numbers": "[turn, 2]"}
        return plain.get(shape) or (f"first({table})" if shape == "maybe" else table)

    def number(self, scope):
        return self.of(NUMBER, scope)

    def truth(self, scope):
        return self.of(TRUTH, scope)

    def small(self, scope):
        return f"({self.number(scope)} mod 4)"

    def has(self, table, scope):
        """A piece can be named only through a local name."""
        return table is None or table in self.rows or bool(scope.named(("row", table)))

    def local(self, kind, scope):
        names = scope.named(kind)
        return self.pick(names) if names else None

    def subject(self, table, scope):
        scope = replace(scope, depth=min(scope.depth, 1), may_roll=False)
        if self.is_rash():
            rash = self.of(("maybe", table), scope)
            # The checker refuses what is none for certain, so leave a constant's none for play to find.
            is_settled = any(name in rash for name, _ in self.constants)
            return f"({rash} if nought == 0 else none)" if is_settled else rash
        return (not self.one_in(5) and self.local(("row", table), scope)) or self.of(
            ("row", table), scope.deeper
        )

    def reachable_fields(self, scope):
        return [
            field
            for field in self.fields
            if all(self.has(table, scope) for table in (field.table, *field.keys))
            and (scope.may_peek or not field.is_secret)
        ]

    def place(self, field, scope):
        self.has_peeked |= field.is_secret
        keys = ", ".join(self.subject(key, scope) for key in field.keys)
        owner = f"{self.subject(field.table, scope)}." if field.table else ""
        return owner + field.name + (f"[{keys}]" if keys else "")

    def read(self, kind, scope):
        fields = [field for field in self.reachable_fields(scope) if field.type == kind]
        if not fields or scope.depth < -1:
            return None
        # A query whose test ignores its own name is dull.
        nearest = [field for field in fields if scope.names and scope.names[-1][1] == ("row", field.table)]
        return self.place(self.pick(nearest * 3 + fields), scope.deeper)

    def arguments(self, parameters, scope):
        return ", ".join(self.small(scope) if kind == NUMBER else self.of(kind, scope) for kind in parameters)

    def can_give(self, parameters, scope):
        return all(self.has(table, scope) for shape, table in parameters if shape == "row")

    def call(self, kind, scope):
        values = [
            value
            for value in self.values[: scope.callable]
            if value.type == kind
            and value.steps * scope.rounds <= _MOST_STEPS
            and self.can_give(value.parameters, scope)
            and (scope.may_peek or not value.is_secret)
        ]
        if not values:
            return None
        value = self.pick(values)
        self.steps += value.steps * scope.rounds
        self.has_peeked |= value.is_secret
        given = self.arguments(value.parameters, replace(scope, depth=min(scope.depth, 1)))
        return f"{value.name}({given})" if given else value.name

    def query(self, table, scope, may_rank=True):
        """The text, without brackets; its name; and the scope inside it."""
        name = self.fresh(table.lower())
        source = self.group(table, scope.deeper) if self.one_in(3) else table
        inner = replace(scope.with_name(name, ("row", table), self.sizes[table]), may_roll=False)
        tests = [self.truth(inner) for _ in range(self.below(2))]
        keyed = [f for f in self.fields if f.table == table and not f.keys and f.type[0] in ("row", "maybe")]
        keyed = [f for f in keyed if scope.may_peek or not f.is_secret]
        if keyed and not self.one_in(3):
            field = self.pick(keyed)
            self.has_peeked |= field.is_secret
            shape = field.type[0] if self.has(field.type[1], scope) else "maybe"
            key = self.of((shape, field.type[1]), replace(scope.deeper, may_roll=False))
            tests.insert(self.below(len(tests) + 1), f"{name}.{field.name} == {key}")
        text = f"{name} in {source} where {' and '.join(tests or [self.truth(inner)])}"
        return (
            text + (f" preferring {self.ranking(inner)}" if may_rank and self.one_in(5) else ""),
            name,
            inner,
        )

    def several(self, query, table, scope):
        """A choice of some of the query's things, and the scope in which the whole has its name."""
        whole, member = self.fresh("some"), self.fresh("member")
        inner = replace(scope, may_roll=False, depth=1).with_name(member, ("row", table), self.sizes[table])
        amount = self.pick(("exactly 2", "up to 2", "at least 1 and up to 2"))
        total = f"sum({self.small(inner)} for {member} in {whole})"
        holds = self.pick(("", f" such that {total} {self.pick(('<=', '>=', '==', '!='))} {self.below(5)}"))
        return f"{amount} of {query} as {whole}{holds}", scope.with_name(whole, ("set", table))

    def ranking(self, scope):
        ways = (
            lambda: f"highest {self.number(scope)}",
            lambda: f"lowest {self.number(scope)}",
            lambda: self.truth(scope),
        )
        return ", then ".join(self.one_of(*ways) for _ in range(1 + self.below(2)))

    def group(self, table, scope):
        return self.of((self.pick(("set", "set", "list")), table), scope)

    def _for_each(self, kind, scope):
        query, _, inner = self.query(self.table(scope), scope)
        return f"{self.of(kind, inner)} for {query}"

    def _either(self, kind, scope):
        return f"({self.of(kind, scope)} if {self.truth(scope)} else {self.of(kind, scope)})"

    def _search(self, scope):
        if scope.rounds > 4:
            return None
        inner = replace(scope, may_roll=False, depth=1).with_name("here", ("row", "Cell"), self.sizes["Cell"])
        name = self.fresh("next")
        inner = inner.with_name(name, ("row", "Cell"), 4)
        start = self.of(("row", "Cell"), replace(scope, may_roll=False))
        text = f"from: {start}, step: {name} in around(here) where {self.truth(inner)}"
        return (
            text
            + f", cost: 1 + {self.small(inner)}" * self.below(2)
            + f", within: {2 + self.below(4)}" * self.below(2)
        )

    def _number(self, _, scope):
        def number():
            return self.number(scope)

        def divisor():
            return "(turn - 2)" if self.is_rash() else self.pick(("2", "3", "-2", "(turn + 1)"))

        def default():
            return "" if self.is_rash() else ", default: 1"

        def route():
            search = self._search(scope)
            return (
                search and f"min(50, route_length({search}, goal: {self.of(('set', 'Cell'), scope.deeper)}))"
            )

        def position():
            table = self.table(scope)
            return (
                self.has(table, scope)
                and f"position({self.of(('row', table), scope)}, {self.group(table, scope)})"
            )

        return [
            lambda: self.plain(NUMBER, scope),
            lambda: f"({number()} {self.pick('+-')} {number()})",
            lambda: f"({number()} mod 9 * ({number()} mod 7 - 2))",
            lambda: f"({number()} {self.pick(('/', 'mod'))} {divisor()})",
            lambda: f"{self.pick(('min', 'max'))}({number()}, {number()})",
            lambda: f"abs({number()})",
            lambda: self._either(NUMBER, scope),
            lambda: f"count({self.group(self.table(scope), scope)})",
            lambda: f"count({self.query(self.table(scope), scope)[0]})",
            lambda: f"(sum({self._for_each(NUMBER, scope)}) mod 97)",
            lambda: f"(sum({self.of(NUMBERS, scope)}) mod 97)",
            lambda: f"{self.pick(('min', 'max'))}({self.of(NUMBERS, scope)}{default()})",
            route,
            position,
            lambda: (
                scope.may_roll and self.pick(("roll(d6)", "roll(2d3)", "roll(dice: turn mod 3, sides: 4)"))
            ),
        ]

    def _truth(self, _, scope):
        def compared(shape, signs):
            kind = (shape, self.table(scope))
            return f"({self.of(kind, scope)} {self.pick(signs)} {self.of(kind, scope)})"

        def member():
            table = self.table(scope)
            one = self.of(("row" if self.has(table, scope) else "maybe", table), scope)
            return f"({one} {self.pick(('in', 'not in'))} {self.group(table, scope)})"

        def among_gaps():
            kind = ("maybe", self.table(scope))
            return f"({self.of(kind, scope)} in [none, {self.of(kind, scope)}])"

        def sight():
            secrets = [field for field in self.reachable_fields(scope) if field.is_secret]
            return (
                secrets
                and f"({self.of(('row', 'Side'), scope.deeper)} sees {self.place(self.pick(secrets), scope)})"
            )

        def order():
            return (
                f"({self.number(scope)} {self.pick(('<', '>=', '!=', '==', '>', '<='))} {self.number(scope)})"
            )

        return [
            order,
            order,
            lambda: f"({self.truth(scope)} {self.pick(('or', 'and'))} {self.truth(scope)})",
            lambda: f"(not {self.truth(scope)})",
            lambda: compared(self.pick(("maybe", "set")), ("!=", "==")),
            member,
            among_gaps,
            lambda: f"({self.of(NUMBERS, scope)} == {self.of(NUMBERS, scope)})",
            lambda: f"({self.number(scope)} in {self.of(NUMBERS, scope)})",
            lambda: f"any({self.group(self.table(scope), scope)})",
            lambda: f"all({self._for_each(TRUTH, scope)})",
            sight,
        ]

    def _numbers(self, _, scope):
        return [
            lambda: f"[{self.number(scope)}, {self.number(scope)}]",
            lambda: f"({self.small(scope)}..{self.small(scope)})",
            lambda: f"({self._for_each(NUMBER, scope)})",
            lambda: f"([1, {self.small(scope)}, 1] {self.pick('-+')} {self.of(NUMBERS, scope)})",
        ]

    def _row(self, table, scope):
        return [
            lambda: self.plain(("row", table), scope),
            lambda: self._either(("row", table), scope),
            lambda: table in self.rows and f"{table}[{self.number(scope)} mod count({table}) + 1]",
        ]

    def _maybe(self, table, scope):
        return [
            lambda: f"{self.pick(('first', 'last', 'only'))}({self.group(table, scope)})",
            lambda: f"first({self.query(table, scope)[0]})",
            lambda: (
                self.has(table, scope)
                and f"({self.of(('row', table), scope)} if {self.truth(scope)} else none)"
            ),
            lambda: table == "Cell" and f"Cell({self.small(scope)}, 1 + {self.small(scope)})",
            lambda: scope.may_roll and f"random({self.group(table, scope)})",
        ]

    def _set(self, table, scope):
        kind = ("set", table)

        def some():
            return self.of((self.pick(("set", "maybe")), table), scope)

        def query():
            return self.sizes[table] * scope.rounds <= _MOST_ROUNDS and f"({self.query(table, scope)[0]})"

        return [
            query,
            query,
            lambda: f"({self.of(kind, scope)} {self.pick('+-')} {some()})",
            lambda: self._either(kind, scope),
            lambda: table == "Cell" and (search := self._search(scope)) and f"reachable({search})",
        ]

    def _list(self, table, scope):
        def ordered():
            query, _, inner = self.query(table, scope)
            return f"({query} ordered by {self.number(inner)})"

        def pair():
            return (
                self.has(table, scope)
                and f"[{self.of(('row', table), scope)}, {self.of(('row', table), scope)}]"
            )

        return [
            pair,
            lambda: self.sizes[table] * scope.rounds <= _MOST_ROUNDS and ordered(),
            lambda: self.has(table, scope) and f"({self._for_each(('row', table), scope)})",
            lambda: f"({self.of(('list', table), scope)} - {self.of(('maybe', table), scope)})",
        ]
