"""What names mean at one point of the source, and what may be done there."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TypeVar

from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.nodes import RESERVED, Node, Word, reserved
from scenarist.front.typecheck.symbols import Symbols
from scenarist.language import tree as m
from scenarist.language.types import Table, Type
from scenarist.support.diagnostics import Report, ScenarioError, Span, error

T = TypeVar("T")


@dataclass
class OpenClause:
    """The clause whose steps are being checked."""

    kind: m.ClauseKind
    rule: str
    # What `proceed` calls, once it has been met.
    following: m.Routine | None = None


@dataclass
class Scope:
    symbols: Symbols
    # Why nothing may change here, or be rolled here, as the subject of a sentence.
    no_changes: str | None = None
    no_dice: str | None = None
    routine: m.Routine | None = None
    clause: OpenClause | None = None
    in_test: bool = False
    # Only in a check: answers a question about the scenario's text.
    answer: Callable[[s.Call], m.Const] | None = None
    in_display: bool = False
    describing: Table | None = None
    # The loops and private blocks around this point, outermost first.
    enclosing: list[str] = field(default_factory=list)
    reassigned: frozenset[str] = frozenset()
    writable: set[m.Variable] = field(default_factory=set)
    # None marks a name whose definition had an error.
    names: dict[str, m.Variable | None] = field(default_factory=dict)

    @property
    def in_check(self) -> bool:
        return self.answer is not None

    @property
    def report(self) -> Report:
        return self.symbols.report

    def declare(
        self, name: str, kind: Type, writable: bool = False, secret: m.Variable | None = None
    ) -> m.Variable:
        if name in RESERVED and isinstance(name, Word):
            raise reserved(name)
        variable = m.Variable(str(name), kind, secret)
        if writable:
            self.writable.add(variable)
        self.symbols.watcher.local(self, name, variable)
        self.names[name] = variable
        return variable

    def note_assignments(self, body: Node) -> None:
        self.reassigned = _assigned_names(body)

    def inner(self, enclosing: str | None = None) -> _Block:
        """For a `with`: the names that are declared inside it end with it."""
        block = _Block(self)
        self.names = dict(self.names)
        if enclosing:
            self.enclosing = [*self.enclosing, enclosing]
        return block

    def pure(self, subject: str, dice: bool = False) -> _Purity:
        """For a `with`: nothing may change inside it."""
        purity = _Purity(self)
        self.no_changes = self.no_changes or subject
        self.no_dice = self.no_dice or (None if dice else subject)
        return purity

    def may(self, doing: str, span: Span, rolls: bool = False) -> None:
        if subject := self.no_dice if rolls else self.no_changes:
            hint = "Do that in a procedure or a rule's steps, and keep the result in a variable."
            raise error("impure", span, f"{subject} cannot {doing}.", hint)


# Classes, since these are entered thousands of times and `contextmanager` is slow.
class _Block:
    def __init__(self, scope: Scope) -> None:
        self._scope, self._before = scope, (scope.names, scope.enclosing)

    def __enter__(self) -> None:
        pass

    def __exit__(self, *problem: object) -> None:
        self._scope.names, self._scope.enclosing = self._before


class _Purity:
    def __init__(self, scope: Scope) -> None:
        self._scope, self._before = scope, (scope.no_changes, scope.no_dice)

    def __enter__(self) -> None:
        pass

    def __exit__(self, *problem: object) -> None:
        self._scope.no_changes, self._scope.no_dice = self._before


@lru_cache(maxsize=4096)
def _assigned_names(body: Node) -> frozenset[str]:
    """Remembered, since many targets share a base game's bodies."""
    places = (step.place for step in s.each(s.Assign, s.steps_in(body)))
    return frozenset(place.word for place in s.each(s.Name, places))


def pure_scope(symbols: Symbols, subject: str) -> Scope:
    return Scope(symbols, no_changes=subject, no_dice=subject)


def all_of(*steps: Callable[[], T]) -> list[T]:
    """Runs every step even if one fails, so that all their errors are reported."""
    results, problems = [], []
    for step in steps:
        try:
            results.append(step())
        except ScenarioError as problem:
            problems.append(problem)
    if problems:
        raise ScenarioError(*(found for problem in problems for found in problem.diagnostics))
    return results
