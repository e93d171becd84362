"""Conditions as formulas over terms, and whether they can hold.

Different terms are taken to be unrelated, so "cannot hold" is always right, and "can hold" may not be.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from scenarist.linter.figures import Figures, just

_MOST_STEPS = 2000


@dataclass(frozen=True)
class Atom:
    """The term, which is always one of `possible`, is one of `wanted`."""

    term: int
    possible: Figures
    wanted: Figures


@dataclass(frozen=True)
class Joined:
    needs_all: bool
    parts: tuple[Formula, ...]


Formula = Atom | Joined
YES, NO = Joined(True, ()), Joined(False, ())


def negated(formula: Formula) -> Formula:
    if isinstance(formula, Atom):
        return Atom(formula.term, formula.possible, ~formula.wanted)
    return Joined(not formula.needs_all, tuple(map(negated, formula.parts)))


def atoms(formula: Formula) -> Iterator[Atom]:
    if isinstance(formula, Atom):
        yield formula
    else:
        for part in formula.parts:
            yield from atoms(part)


def can_hold(*formulas: Formula) -> bool:
    """Tries each way through the `or`s. If that takes too long, the answer is yes."""
    ways: list[tuple[list[Formula], dict[int, Figures]]] = [(list(formulas), {})]
    for _ in range(_MOST_STEPS):
        if not ways:
            return False
        pending, known = ways.pop()
        choices: list[Joined] = []
        while pending:
            part = pending.pop()
            if isinstance(part, Atom):
                known[part.term] = known.get(part.term, part.possible) & part.wanted
                if not known[part.term]:
                    break
            elif part.needs_all:
                pending += part.parts
            else:
                choices.append(part)
        else:
            if not choices:
                return True
            ways += [([*choices[1:], part], dict(known)) for part in choices[0].parts]
    return True


def implies(one: Formula, other: Formula) -> bool:
    return not can_hold(one, negated(other))


def assigned(goal: Formula, term: int, operator: str, figure: int) -> Formula:
    """What must hold before an assignment to the term, for the goal to hold after it."""
    if isinstance(goal, Joined):
        return Joined(goal.needs_all, tuple(assigned(part, term, operator, figure) for part in goal.parts))
    if goal.term != term:
        return goal
    if operator == "=":
        return YES if goal.wanted & just([figure]) else NO
    return Atom(term, goal.possible, goal.wanted.shifted(-figure if operator == "+" else figure))
