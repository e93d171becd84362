"""Turns a condition into a formula that is right in every set-up and in every scenario.

A term's type is its range, but only as far as the text fixes it. An option, a variant, a constant, the size
of a table and a value that does not say what it `gives` can all be changed by someone else.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from functools import cache

from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.folding import known
from scenarist.language.types import NUMBER, TRUTH, Number, Ref, is_single
from scenarist.linter.context import Context, lies_in
from scenarist.linter.figures import ANY, FAR, MIRRORED, Figures, between, compared, just, of_type
from scenarist.linter.logic import NO, YES, Atom, Formula, Joined, negated
from scenarist.linter.words import Vocabulary

_CHANGING = (ops.TAKE, ops.SHUFFLE, ops.REVEAL, ops.CONCEAL, ops.REMOVE)


class Conditions:
    def __init__(self, context: Context) -> None:
        self._context, self._terms = context, dict[Hashable, int]()
        # An expression for each term that is no difference of two.
        self.named: dict[int, m.Expr] = {}
        targets = (step.target for step in context.every(m.Assign))
        self._reassigned = {target.variable for target in targets if isinstance(target, m.Local)}
        lets = [let for let in context.every(m.Let) if let.variable not in self._reassigned]
        self._given = {let.variable: let.value for let in lets}
        self._declared = self._reassigned.union(*(one.parameters for one in context.written.routines))
        self.of, self.changes = cache(self._formula), cache(self._changes)

    def _formula(self, test: m.Expr) -> Formula:
        match test := as_written(test):
            case m.Const() if (figure := literal(test)) is not None:
                return YES if figure else NO
            case m.Builtin(op=ops.NOT, arguments=(inner,)):
                return negated(self.of(inner))
            case m.Binary(operator="and" | "or") if not self.changes(test):
                return Joined(test.operator == "and", (self.of(test.left), self.of(test.right)))
            case m.Binary() if test.operator in MIRRORED:
                return self._comparison(test.left, test.operator, test.right)
            case m.Builtin(op=ops.IN, arguments=(item, things)) if wanted := listed(things):
                return self._atom(item, wanted)
        return self._atom(test, just([1]))

    def _atom(self, value: m.Expr, wanted: Figures) -> Atom:
        self.named.setdefault(term := self.term(value), value)
        return Atom(term, self.figures(value), wanted)

    def _comparison(self, left: m.Expr, sign: str, right: m.Expr) -> Atom:
        if literal(left) is not None and literal(right) is None:
            left, sign, right = right, MIRRORED[sign], left
        figure = literal(right)
        # Whatever the constant, nobody means to wait for it on a variable that never moves.
        if isinstance(right, m.Named) and right.formula and self.unchanging(left):
            figure = literal(right.formula)
        if figure is not None:
            return self._atom(left, compared(sign, figure))
        if self.term(left) > self.term(right):
            left, sign, right = right, MIRRORED[sign], left
        pair, ours, theirs = (self.term(left), self.term(right)), self.figures(left), self.figures(right)
        apart = just([0]) if pair[0] == pair[1] else between(ours.low - theirs.high, ours.high - theirs.low)
        return Atom(self._terms.setdefault(pair, len(self._terms)), apart, compared(sign, 0))

    def term(self, value: m.Expr, renamed: Mapping[m.Variable, Hashable] = {}) -> int:
        """The same number for expressions that read alike, unless they roll dice or change something."""
        value = m.unconverted(value) if is_single(value.type) else value
        key: Hashable
        if isinstance(value, m.Local):
            key = renamed.get(value.variable, value.variable)
        elif self.changes(value) or (isinstance(value, m.Builtin) and "rolls" in value.op.does):
            key = value
        else:
            slots = [getattr(value, name) for name in value.__match_args__ if name not in ("type", "span")]
            inner = {**renamed, **{one: one.name for one in slots if isinstance(one, m.Variable)}}
            key = type(value), *(self._slot(one, inner) for one in slots)
        return self._terms.setdefault(key, len(self._terms))

    def _slot(self, held: Hashable, renamed: Mapping[m.Variable, Hashable]) -> Hashable:
        if isinstance(held, tuple):
            return tuple(self._slot(one, renamed) for one in held)
        if isinstance(held, m.Variable):
            return renamed[held]
        return self.term(held, renamed) if isinstance(held, m.Expr) else held

    def figures(self, value: m.Expr) -> Figures:
        value = self._source(value)
        if (figure := literal(value)) is not None:
            return just([figure])
        if (stored := self.unchanging(value)) and isinstance(stored.start, int):
            return just([stored.start])
        low, high = self._fixed(value)
        if isinstance(value.type, Ref):
            return between(low and not value.type.optional, FAR)
        if not isinstance(value.type, Number):
            return between(0, 1) if value.type == TRUTH else ANY
        ends = between(value.type.low if low else -FAR, value.type.high if high else FAR)
        return of_type(value.type) if low and high else ends

    def _fixed(self, value: m.Expr) -> tuple[bool, bool]:
        """Whether each end of its type is the same whatever a scenario changes."""
        match value := self._source(value):
            case m.Read() | m.Call(routine=m.Routine(is_inferred=False)):
                pass
            case m.Local() if value.variable in self._declared:
                pass
            case m.Builtin(op=ops.COUNT | ops.ABS | ops.POSITION, type=Number(low)):
                return low == 0, False
            case m.Binary(operator="+" | "-" | "*" | "mod"):
                ours, theirs = self._fixed(value.left), self._fixed(value.right)
                if value.operator in ("*", "mod"):
                    return (whole := all(theirs) and (all(ours) or value.operator == "mod")), whole
                theirs = theirs if value.operator == "+" else theirs[::-1]
                return ours[0] and theirs[0], ours[1] and theirs[1]
            case _:
                return (is_plain := self.is_roll(value) or literal(value) is not None), is_plain
        return value.type.fixed if isinstance(value.type, Number) else (True, True)

    def _source(self, value: m.Expr) -> m.Expr:
        """What a local name that never changes was given; or else the expression itself."""
        given = (
            self._given.get(value.variable) if isinstance(value := m.unconverted(value), m.Local) else None
        )
        return self._source(given) if given else value

    def is_roll(self, value: m.Expr) -> bool:
        """Whether this is the result of dice that are spelt out, such as `roll(2d6)`."""
        match self._source(value):
            case m.Builtin(op=ops.ROLL, arguments=dice):
                return None not in map(literal, dice)
        return False

    def unchanging(self, value: m.Expr) -> m.Field | None:
        """The variable or field that this reads, if nothing anywhere gives it another value."""
        if not isinstance(value, m.Read) or value.lenient or not self._context.owns(value.field.span):
            return None
        stored, kind, words = value.field, value.field.type, self._context.shared(Vocabulary)
        if stored.cells or stored.drawn or not isinstance(stored.start, int) or words.is_library:
            return None
        is_fixed = not isinstance(kind, Number) or kind.fixed[0] or kind == NUMBER
        is_fixed = literal(stored.default) is not None if stored.default else is_fixed
        return stored if is_fixed and not words.is_written(stored.name) else None

    def _changes(self, part: m.Part) -> bool:
        """Whether working this out, or doing it, may change what any condition reads."""
        return (
            isinstance(part, m.Assign | m.New | m.Ask | m.Offer | m.Private)
            or (isinstance(part, m.Call) and part.routine.kind != "value")
            or (isinstance(part, m.Builtin) and part.op in _CHANGING)
            or any(map(self.changes, m.children(part)))
        )

    def is_lasting(self, test: m.Expr) -> bool:
        """Whether this reads only constants, and local names that never change."""
        return not any(
            isinstance(part, m.Read | m.Call | m.Everything)
            or (isinstance(part, m.Local) and part.variable in self._reassigned)
            or (isinstance(part, m.Local) and m.holds_pieces(part))
            for part in m.walk(test)
        )


def literal(value: m.Expr) -> int | None:
    """A figure, row, yes, no or none that is spelt out."""
    is_plain = all(type(part) in (m.Const, m.Binary, m.Convert) for part in m.walk(value))
    found = known(value) if is_plain else None
    return found.value if found and isinstance(found.value, int) else None


def listed(things: m.Expr) -> Figures | None:
    match m.unconverted(things):
        case m.Builtin(op=ops.LIST | ops.RANGE as op, arguments=parts):
            figures = [figure for part in parts if (figure := literal(part)) is not None]
            if len(figures) == len(parts):
                return just(figures) if op is ops.LIST else between(*figures)
    return None


def is_authors(test: m.Expr) -> bool:
    """The checker joins some tests of its own to the author's. Their operands are not spelt out in them."""
    match test:
        case m.Builtin(op=ops.NOT, arguments=(inner,)):
            return lies_in(inner.span, test.span) and is_authors(inner)
        case m.Binary(left=one, right=other) | m.Builtin(op=ops.IN, arguments=(one, other)):
            are_inside = lies_in(one.span, test.span) and lies_in(other.span, test.span)
            return are_inside and one.span.end <= other.span.start
    return True


def as_written(test: m.Expr) -> m.Expr:
    """Without the test for none that the checker adds where a row stands for a place."""
    is_added = isinstance(test, m.Binary) and test.operator in ("and", "or") and test.left.span == test.span
    return test.left if isinstance(test, m.Binary) and is_added and is_authors(test.left) else test
