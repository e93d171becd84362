"""Names for the rows that a game's text speaks of, and what is known about them at one point."""

from collections.abc import Iterable
from typing import Any

# ("name", variable), ("each", variable) for one that runs over a whole table, ("row", table, number),
# ("read", field, *rows), ("call", routine, *rows), ("other than", side), ("unknown", expression),
# or ("some", anything, *rows) for a set of sides that cannot be listed.
Term = tuple[Any, ...]
VIEWER: Term = ("viewer",)
ACTOR: Term = ("actor",)
EVERYONE: Term = ("everyone",)
# Any member of the collection that the facts are about.
MEMBER: Term = ("member",)
# The row of a variable, which has none, or of a `reveal` in a loop, which has all.
ANY_ROW: Term = ("any row",)
_FIRST_PARTS = {"read": 2, "call": 2, "some": 2, "other than": 1}

# A kind, a field or None, and terms:
#   "same", "differs": two sides are one, or are not.
#   "shown": the field of a row is seen by a side. With no field, all of the row is.
#   "tested", "opened", "closed": a field that decides whether a secret shows was read, or set either way.
#   "tied": a condition has said something about whose this row is.
#   "whole": MEMBER runs over a whole table. "drawn": MEMBER came by chance, and lies nowhere yet.
#   "knew": a side has seen MEMBER.
Fact = tuple[Any, ...]
Facts = frozenset[Fact]
NO_FACTS: Facts = frozenset()
WHOLE: Fact = ("whole", None)
DRAWN: Fact = ("drawn", None)
_LASTING = ("shown", "opened", "closed")


def _first_part(term: Term) -> int:
    return _FIRST_PARTS.get(term[0]) or len(term)


class Renaming(dict[Term, Term]):
    """Gives any term with these names replaced, and remembers it."""

    def __missing__(self, term: Term) -> Term:
        start = _first_part(term)
        made = self[term] = term[:start] + tuple([self[part] for part in term[start:]])
        return made

    def sides(self, sides: Iterable[Term]) -> frozenset[Term]:
        return frozenset(map(self.__getitem__, sides))

    def facts(self, facts: Iterable[Fact]) -> Facts:
        return frozenset([fact[:2] + tuple(map(self.__getitem__, fact[2:])) for fact in facts])


def roots(term: Term) -> set[Term]:
    """The names that a term is built on."""
    parts = term[_first_part(term) :]
    return {root for part in parts for root in roots(part)} if parts else {term}


def about_row(facts: Facts, row: Term) -> Facts:
    """Facts about MEMBER, as facts about this row."""
    return Renaming({MEMBER: row}).facts(facts) if facts else facts


def lasting(facts: Iterable[Fact]) -> Facts:
    """Those that record a change of the game, and so outlive the block that made it."""
    return frozenset(fact for fact in facts if fact[0] in _LASTING)


def updated(facts: Facts, changes: Facts) -> Facts:
    if not changes:
        return facts
    changed = {fact[1] for fact in changes}
    closed = {fact[1] for fact in changes if fact[0] == "closed"}
    return changes | {f for f in facts if f[1] not in (changed if f[0] == "closed" else closed)}


def joined(ways: list[Facts]) -> Facts:
    """What holds whichever way was taken. A way that found no need to open something counts as opening it."""
    common = frozenset.intersection(*ways)
    opened = {fact for way in ways for fact in way - common if fact[0] == "opened"}
    return common | {f for f in opened if all(f in way or ("tested", f[1]) in way for way in ways)}
