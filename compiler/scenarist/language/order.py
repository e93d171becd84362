"""The order in which the clauses of rules apply. The weaver, the evaluator and lint all take it from here."""

from dataclasses import dataclass

from scenarist.language import make
from scenarist.language.tree import Clause, ClauseKind, Const, Expr, is_no


@dataclass(frozen=True)
class Ban:
    clause: Clause
    # Its own condition, and that no `allow` lifts it.
    holds: Expr


@dataclass(frozen=True)
class Order:
    """A routine's clauses, without those that can never apply. Each group is in the order that it is tried.

    A call of a procedure runs `bans`, `before`, the first of `instead` that applies or else the body,
    `triggers` until none holds, and `after`. An action's bans are tested before it is offered.
    A value is the first of `instead` that applies or else the body; then `sums`, `scales` and `limits`
    change it. Its bans are tested last, and only if it would be yes.
    """

    bans: tuple[Ban, ...]
    before: tuple[Clause, ...]
    instead: tuple[Clause, ...]
    triggers: tuple[Clause, ...]
    after: tuple[Clause, ...]
    sums: tuple[Clause, ...]
    # These apply together, and round once: up if any that applies says so.
    scales: tuple[Clause, ...]
    limits: tuple[Clause, ...]

    @property
    def reaches_body(self) -> bool:
        return not any(isinstance(one.when, Const) and one.following is None for one in self.instead)


def replacements(clauses: tuple[Clause, ...]) -> list[Clause]:
    """Those that take the body's place, in the order that they are tried: the last that is written wins."""
    return [clause for clause in reversed(clauses) if clause.kind in ("=", "instead of")]


def order_of(clauses: tuple[Clause, ...]) -> Order:
    live = tuple(clause for clause in clauses if not is_no(clause.when))
    if not live:
        return Order((), (), (), (), (), (), (), ())

    def among(*kinds: ClauseKind) -> tuple[Clause, ...]:
        return tuple(clause for clause in live if clause.kind in kinds)

    def in_stages(*kinds: ClauseKind) -> tuple[Clause, ...]:
        return tuple(clause for kind in kinds for clause in among(kind))

    def ban(clause: Clause) -> Ban:
        lifted = (make.negation(other.when) for other in among("allow") if other.despite == clause.rule)
        return Ban(clause, make.both(clause.when, *lifted))

    # One that always applies, and never proceeds, hides those before it.
    instead: list[Clause] = []
    for clause in replacements(live):
        instead.append(clause)
        if isinstance(clause.when, Const) and clause.following is None:
            break
    return Order(
        bans=tuple(map(ban, among("forbid"))),
        before=in_stages("reset before", "before"),
        instead=tuple(instead),
        triggers=among("whenever"),
        after=in_stages("after", "ending", "reset after"),
        sums=in_stages("+", "-"),
        scales=among("*") + among("/", "/ up"),
        limits=in_stages("at least", "at most"),
    )
