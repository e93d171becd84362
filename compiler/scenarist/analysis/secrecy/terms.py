"""Names for the rows that a game's text speaks of, and what is known about them at one point."""

from __future__ import annotations

from collections.abc import Container, Hashable, Iterable
from typing import Literal, NamedTuple

from scenarist.language.tree import Field


class Term(NamedTuple):
    # "each" is a name that runs over a whole table. "some" is a set of sides that cannot be listed.
    # "local" is a local name itself, whichever row it stands for. "worked" is any expression.
    kind: Literal[
        "name", "local", "each", "row", "read", "call", "worked", "other than", "some", "unknown", "role"
    ]
    # Its variable, its table and number, its field or routine, or its expression.
    of: Hashable = None
    parts: tuple[Term, ...] = ()


VIEWER, ACTOR, EVERYONE = Term("role", "viewer"), Term("role", "actor"), Term("role", "everyone")
# Any member of the collection that the facts are about.
MEMBER = Term("role", "member")
# The row of a variable, which has none, or of a `reveal` in a loop, which has all.
ANY_ROW = Term("role", "any row")
# Of a piece that was opened: it says nothing of the others.
ONE_PIECE = Term("role", "one piece")


class Fact(NamedTuple):
    # "same", "differs": two sides are one, or are not.
    # "shown": the field of a row is seen by a side. With no field, all of the row is.
    # "named": a side knows what a local name holds.
    # "looked": a side has been shown the field of a row, or something worked out from it, as it is now.
    # "tested", "opened", "closed": a field that decides whether a secret shows was read, or set either way.
    # "tied": a condition has said something about whose this row is.
    # "whole": MEMBER runs over a whole table. "drawn": MEMBER came by chance, and lies nowhere yet.
    # "knew": a side has seen MEMBER. "made": MEMBER is a new piece.
    # "surveyed": such a field was tested for what may be all the pieces.
    # "singled": a condition has said something about this piece. With a field, it read only that secret.
    kind: Literal[
        "same",
        "differs",
        "shown",
        "named",
        "looked",
        "tested",
        "opened",
        "closed",
        "tied",
        "whole",
        "drawn",
        "knew",
        "made",
        "surveyed",
        "singled",
    ]
    terms: tuple[Term, ...] = ()
    field: Field | None = None

    def of_any_row(self) -> Fact:
        return Fact(self.kind, (ANY_ROW, *self.terms[1:]), self.field)


Facts = frozenset[Fact]
NO_FACTS: Facts = frozenset()
WHOLE, DRAWN, MADE = Fact("whole"), Fact("drawn"), Fact("made")
_LASTING = ("shown", "looked", "opened", "closed")


class Renaming(dict[Term, Term]):
    """Gives any term with these names replaced, and remembers it."""

    def __missing__(self, term: Term) -> Term:
        self[term] = Term(term.kind, term.of, tuple([self[p] for p in term.parts])) if term.parts else term
        return self[term]

    def sides(self, sides: Iterable[Term]) -> frozenset[Term]:
        return frozenset(map(self.__getitem__, sides))

    def facts(self, facts: Iterable[Fact]) -> Facts:
        return frozenset(map(self._fact, facts))

    def _fact(self, fact: Fact) -> Fact:
        terms = tuple(map(self.__getitem__, fact.terms))
        return fact if terms == fact.terms else Fact(fact.kind, terms, fact.field)


def other_than(side: Term) -> Term:
    return Term("other than", None, (side,))


def roots(term: Term) -> set[Term]:
    """The names that a term is built on."""
    return {root for part in term.parts for root in roots(part)} or {term}


def about_row(facts: Facts, row: Term) -> Facts:
    """Facts about MEMBER, as facts about this row."""
    return Renaming({MEMBER: row}).facts(facts) if facts else facts


def lasting(facts: Iterable[Fact]) -> Facts:
    """Those that record a change of the game, and so outlive the block that made it."""
    return frozenset(fact for fact in facts if fact.kind in _LASTING)


def updated(facts: Facts, changes: Facts) -> Facts:
    if not changes:
        return facts
    changed = {fact.field for fact in changes if fact.kind != "looked"}
    closed = {fact.field for fact in changes if fact.kind == "closed"}
    return changes | {
        f for f in facts if f.kind == "looked" or f.field not in (changed if f.kind == "closed" else closed)
    }


def looks_at(facts: Facts, changed: Container[Field]) -> Facts:
    return frozenset(fact for fact in facts if fact.kind == "looked" and fact.field in changed)


def joined(ways: list[Facts]) -> Facts:
    """What holds whichever way was taken. A way that found no need to open something counts as opening it."""
    common = frozenset.intersection(*ways)
    opened = {fact for way in ways for fact in way - common if fact.kind == "opened"}
    return common | {f for f in opened if all(f in way or Fact("tested", (), f.field) in way for way in ways)}
