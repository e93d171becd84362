"""A secret that a value holds, a place where it is told, and whether the two make a leak."""

from __future__ import annotations

from collections.abc import Container
from typing import Literal, NamedTuple

from scenarist.analysis.secrecy.terms import (
    ANY_ROW,
    EVERYONE,
    NO_FACTS,
    VIEWER,
    Facts,
    Renaming,
    Term,
    other_than,
    roots,
)
from scenarist.language.tree import Field, Variable
from scenarist.language.types import Collection
from scenarist.support.diagnostics import Span

Sides = frozenset[Term]
NOBODY: Sides = frozenset()
ALL: Sides = frozenset([EVERYONE])


class Secret(NamedTuple):
    # Where it was read or chosen.
    span: Span
    # A hidden field, or the name of a secret choice.
    source: Field | str
    row: Term
    # Those who see it by right; all who are known to see it; and those known not to be its owner.
    owners: Sides
    knowers: Sides
    strangers: Sides = NOBODY
    # It may lie open once all the fields of one of these groups have been tested or set.
    openings: frozenset[frozenset[Field]] = frozenset()
    # Whether a condition on the way may have made its owner the one who is told.
    tied: bool = False
    # Whether it only picked the value among others, and is not in it.
    picks: bool = False
    # Whether it is read of every piece, with no condition. To open some of them is then not enough.
    of_all: bool = False
    # In text: the outermost `{...}` that holds it.
    part: Span | None = None


class Passed(NamedTuple):
    """Whatever secrets a caller passes: those that picked the argument, or those that are in it."""

    parameter: Variable
    picked_argument: bool
    picks: bool
    # Once it has left a hidden list, it is still secret only if it was chosen in secret.
    is_played: bool = False
    # Those who have come to know it since.
    knowers: Sides = NOBODY
    part: Span | None = None


Taint = frozenset[Secret | Passed]
CLEAN: Taint = frozenset()


class Outlet(NamedTuple):
    span: Span
    # A "field" is public, and a "copy" goes into a hidden one.
    # A "wait" is left out where the choice is obvious. A "question" is asked on both ways of a secret.
    kind: Literal["text", "options", "field", "copy", "wait", "question"]
    audience: Sides
    field: Field | None = None
    # Whether it lies in a rule that does not ask who sets it off.
    for_anyone: bool = False
    # Whether it tells a thing just before that is hidden.
    too_soon: bool = False
    # In text: the part that holds the secret, or else the step whose lines betray it.
    part: Span | None = None
    step: Span | None = None
    # Whether a copy has stood beside its source while another side decided something.
    has_stood: bool = False
    # Of a question: where it is asked on the other way.
    twin: Span | None = None


class Leak(NamedTuple):
    secret: Secret | Passed
    outlet: Outlet
    # The outlet, or the call that hands the secret toward it.
    span: Span
    # For a secret that is not known yet: what holds at the outlet.
    facts: Facts = NO_FACTS


def picking(taint: Taint) -> Taint:
    return frozenset(one if one.picks else one._replace(picks=True) for one in taint) if taint else taint


def in_part(taint: Taint, part: Span | None) -> Taint:
    return frozenset(one._replace(part=part) for one in taint) if taint and part else taint


def known_by(taint: Taint, sides: Sides) -> Taint:
    if EVERYONE in sides:
        return CLEAN
    return frozenset(one._replace(knowers=one.knowers | sides) for one in taint) if sides else taint


def contents(taint: Taint) -> Taint:
    return frozenset(one for one in taint if not one.picks) if taint else taint


def of_some(taint: Taint, but: Container[Term] = ()) -> Taint:
    """The secrets, where a later condition may narrow down whose they are, `but` for these rows."""
    return frozenset(
        s._replace(of_all=False) if isinstance(s, Secret) and s.of_all and s.row not in but else s
        for s in taint
    )


def is_choice(one: Secret | Passed) -> bool:
    return isinstance(one, Secret) and isinstance(one.source, str)


def is_deck(secret: Secret) -> bool:
    """Whether it lies in a list that nobody sees."""
    return (
        not secret.owners and isinstance(secret.source, Field) and isinstance(secret.source.type, Collection)
    )


def once_played(taint: Taint) -> Taint:
    """What is left of these secrets when the thing has been taken out of its hidden list."""
    passed = [one._replace(is_played=True) for one in taint if isinstance(one, Passed)]
    return frozenset([*passed, *filter(is_choice, taint)])


def renamed(secret: Secret, names: Renaming) -> Secret:
    span, source, row, owners, knowers, strangers = secret[:6]
    owners, knowers, strangers = map(names.sides, (owners, knowers, strangers))
    return Secret(span, source, names[row], owners, knowers, strangers, *secret[6:])


def given(secret: Secret, facts: Facts, audience: Sides = NOBODY) -> Secret | None:
    """The secret where these facts hold, or None if it may be no secret there."""
    if not facts:
        return secret
    knowers, strangers, openings, tied = secret.knowers, secret.strangers, secret.openings, secret.tied
    of_all = secret.of_all and not any(
        kind == "singled" and terms[0] == secret.row and field is not secret.source
        for kind, terms, field in facts
    )
    pairs = []
    for kind, terms, field in facts:
        if kind in ("tested", "opened", "surveyed"):
            if openings and not (of_all and (kind == "tested" or terms) and _is_beside(field, secret.source)):
                openings = frozenset([group - {field} for group in openings])
        elif kind in ("shown", "looked"):
            if field in (None, secret.source) and terms[0] in (secret.row, ANY_ROW):
                knowers |= {terms[1]}
        elif kind == "tied":
            tied = tied or _ties(terms[0], secret.owners, audience)
        elif kind in ("same", "differs"):
            pairs += [(kind, terms[0], terms[1]), (kind, terms[1], terms[0])]
    while more := {b for kind, a, b in pairs if kind == "same" and a in knowers and b not in knowers}:
        knowers |= more
    if EVERYONE in knowers or frozenset() in openings:
        return None
    strangers |= {b for kind, a, b in pairs if kind == "differs" and a in knowers}
    return Secret(*secret[:4], knowers, strangers, openings, tied, secret.picks, of_all, secret.part)


def _is_beside(switch: Field | None, source: Field | str) -> bool:
    """Whether each piece has a switch of its own for its secret."""
    return switch is not None and isinstance(source, Field) and switch.table is source.table


def _ties(name: Term, owners: Sides, audience: Sides) -> bool:
    """A test of who is told settles nothing about a row that may be anyone's."""
    names = {root for side in owners for root in roots(side)}
    if name in names or any(root.kind == "each" for root in names):
        return name in names
    # Inside a private block, everyone turns out to be just its side.
    return any(side == EVERYONE or name in roots(side) for side in audience)


def outsiders(secret: Secret, outlet: Outlet) -> Sides:
    """Those of the audience who are not known to see the secret."""
    if outlet.kind == "text" and VIEWER in secret.knowers:
        return NOBODY
    return outlet.audience - secret.knowers


def is_certain(secret: Secret, outlet: Outlet, seats: Sides) -> bool:
    """Whether some seat is surely told what it cannot see."""
    if secret.owners and (len(seats) < 2 or seats <= secret.knowers):
        return False
    for side in outsiders(secret, outlet):
        if side.kind == "row" and side not in seats:
            continue
        if side == EVERYONE or not secret.knowers:
            return True
        if len(secret.owners) == 1 and (
            side in secret.strangers or any(_differ(side, known, seats) for known in secret.knowers)
        ):
            return True
        if side in seats and secret.knowers <= seats:
            return True
        is_loose = outlet.for_anyone or not secret.tied
        if is_loose and all(_unrelated(side, known, seats) for known in secret.knowers):
            return True
    return False


def _differ(one: Term, other: Term, seats: Sides) -> bool:
    return (one in seats and other in seats) or one == other_than(other) or other == other_than(one)


def _unrelated(told: Term, owner: Term, seats: Sides) -> bool:
    """Whether nothing could keep the two sides the same, if no condition does."""
    ours, theirs = roots(told), roots(owner)
    if "some" in (told.kind, owner.kind):
        return False
    if ours & theirs:
        return owner.kind == "call" and owner.parts == (told,)
    return any(root.kind == "each" for root in ours | theirs) or (owner in seats and told.kind == "name")
