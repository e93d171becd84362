"""The typed tree: a game with every name resolved. The checker builds it; later stages read it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from scenarist.language.mutant import Mutant
from scenarist.language.types import Table, Type
from scenarist.support.diagnostics import SourceFile, Span

# A number, a yes/no, a row (from 1; 0 is none), the members of a set or list, or text.
Constant = int | tuple[int, ...] | str


@dataclass(eq=False)
class Variable:
    name: str
    type: Type
    writable: bool = False
    # The choice, made in secret, whose answer this holds.
    secret: Ask | None = None


@dataclass(eq=False)
class Field:
    """Stored data. A variable of the game is a field with no table."""

    name: str
    span: Span
    table: Table | None
    keys: tuple[Table, ...]
    type: Type
    start: Constant | None = None
    cells: dict[tuple[int, ...], Constant] = field(default_factory=dict)
    seen_by: Routine | None = None
    clamped: bool = False
    drawn: bool = False
    # Where each of the cells was written.
    written: dict[tuple[int, ...], Span] = field(default_factory=dict)

    @property
    def axes(self) -> tuple[Table, ...]:
        return self.keys if self.table is None else (self.table, *self.keys)

    @property
    def title(self) -> str:
        return self.name if self.table is None else f"{self.table.name}.{self.name}"


@dataclass(eq=False)
class Routine:
    name: str
    span: Span
    kind: Literal["value", "procedure", "action", "script"]
    parameters: list[Variable] = field(default_factory=list)
    result: Type | None = None
    body: list[Statement] = field(default_factory=list)
    clauses: list[Clause] = field(default_factory=list)
    # The modifiers of strategies, which apply only where a strategy reads this value.
    beliefs: list[Clause] = field(default_factory=list)

    @property
    def parts(self) -> list[Part]:
        """Its body, and all that its clauses say."""
        said = ((clause.when, clause.value, *clause.body) for clause in self.clauses)
        return [*self.body, *(part for parts in said for part in parts if part is not None)]


@dataclass(eq=False)
class Action:
    routine: Routine
    # The options of each parameter; a single value for one that is worked out.
    domains: list[Expr] = field(default_factory=list)
    requirements: list[Expr] = field(default_factory=list)
    windows: list[Window] = field(default_factory=list)
    saying: Expr | None = None
    secret: bool = False


@dataclass(eq=False)
class Window:
    name: str
    span: Span
    actions: list[Action] = field(default_factory=list)
    decides: list[Decide] = field(default_factory=list)
    may_pass: Expr | None = None
    tactics: list[Tactic] = field(default_factory=list)


@dataclass(eq=False)
class Clause:
    """One line of a rule, attached to a routine and written in terms of its parameters."""

    kind: str
    rule: str
    span: Span
    when: Expr
    body: list[Statement] = field(default_factory=list)
    value: Expr | None = None
    despite: str | None = None
    # What `proceed` calls, if the clause uses it.
    following: Routine | None = None


@dataclass(eq=False)
class Decide:
    action: Action
    applies: Expr
    when: Expr
    ranks: list[Expr]
    span: Span


@dataclass(eq=False)
class Tactic:
    """One line of a strategy: for an action, for a choice, or for when to pass."""

    span: Span
    me: Variable
    applies: Expr
    when: Expr
    ranks: list[Expr]
    action: Action | None
    passes: bool

    @property
    def parts(self) -> list[Expr]:
        return [self.applies, self.when, *self.ranks]


@dataclass(frozen=True)
class Ending:
    outcome: Literal["win", "draw", "loss"]
    label: str
    grade: str | None


@dataclass(eq=False)
class Test:
    name: str
    covers: list[str]
    routine: Routine


@dataclass(eq=False)
class Track:
    """A number, a number for each side, rows to count, or the side that goes first."""

    name: str
    title: str
    span: Span
    kind: Literal["figure", "sides", "rows", "first"]
    when: Expr
    value: Expr | None = None
    # It is sampled before or after a routine, or at the start of each round of a loop.
    moment: str = ""
    on: Routine | Loop | For | None = None
    table: Table | None = None
    # In place of a value and a moment: the field by which new pieces are counted.
    stored: Field | None = None


@dataclass(eq=False)
class Counter:
    kind: str
    name: str
    span: Span
    # It has a modifier or ban with no condition, so it is in play in every game.
    standing: bool = False


@dataclass(eq=False)
class Check:
    routine: Routine
    description: str
    # The procedure that sets the game up first, if any does.
    after: Routine | None


@dataclass(frozen=True)
class Complaint:
    """The detail of a `refuse` or `warn`. Outside a check it has no severity: it stops the game."""

    hint: str
    severity: Literal["error", "warning"] | None


@dataclass(eq=False)
class Program:
    about: dict[str, Any]
    tables: dict[str, Table]
    fields: list[Field]
    routines: list[Routine]
    actions: list[Action]
    windows: list[Window]
    describers: dict[Table, Routine]
    play: Routine | None
    display: Routine | None
    settle: Routine
    actor: Field
    player: Field
    decision_limit: int
    labels: list[tuple[Span, str]]
    tests: list[Test] | None = None
    switches: list[Mutant] = field(default_factory=list)
    looks: list[Routine] = field(default_factory=list)
    sheets: list[Routine] = field(default_factory=list)
    # Text over each routine's parameters. It is put into words, and never run.
    phrases: dict[Routine, Expr] = field(default_factory=dict)
    # Yes/no values without parameters. Each one's name is its text.
    invariants: list[Routine] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    # Whether this is lint's build, which runs the checks and not the game.
    checking: bool = False
    # Whether this is the build for `lint --play`.
    probing: bool = False
    # The target's own files, and a place in them for each row that they name.
    own: set[SourceFile] = field(default_factory=set)
    mentions: dict[tuple[Table, int], Span] = field(default_factory=dict)
    tracks: list[Track] = field(default_factory=list)
    tactics: list[Tactic] = field(default_factory=list)
    guesses: list[Routine] = field(default_factory=list)
    # Without it, nothing is inlined, indexed or kept. Tests compare the two builds.
    optimize: bool = True
    # The rules, spells and actions that are counted. None in a build that keeps no tally.
    counters: list[Counter] | None = None


# Expressions


@dataclass(eq=False, slots=True)
class Expr:
    type: Type
    span: Span


@dataclass(eq=False, slots=True)
class Const(Expr):
    value: Constant


@dataclass(eq=False, slots=True)
class Local(Expr):
    variable: Variable


@dataclass(eq=False, slots=True)
class Read(Expr):
    field: Field
    indices: list[Expr]
    # Gives none for none, where a plain read is a fault.
    lenient: bool = False
    # It is a fault unless the viewer sees this cell.
    guarded: bool = False


@dataclass(eq=False, slots=True)
class Binary(Expr):
    """Arithmetic, a comparison, `and` or `or`, on single values."""

    operator: str
    left: Expr
    right: Expr


@dataclass(eq=False, slots=True)
class Conditional(Expr):
    condition: Expr
    then: Expr
    otherwise: Expr


@dataclass(eq=False, slots=True)
class Convert(Expr):
    """Makes a value fit `type`, or faults. `target` says what it is for, in words."""

    value: Expr
    target: str


@dataclass(eq=False, slots=True)
class Openly(Convert):
    """The same value, which is public on purpose although it comes from a secret."""


@dataclass(eq=False, slots=True)
class Everything(Expr):
    table: Table


@dataclass(eq=False, slots=True)
class Query(Expr):
    """The members of `source` that fit; or `each` for every one; or all members of each `each`."""

    variable: Variable
    source: Expr
    where: Expr | None = None
    each: Expr | None = None
    flatten: bool = False


@dataclass(eq=False, slots=True)
class Ranked(Expr):
    """The members whose ranks are highest, or with `sort`, all of them from the lowest rank up."""

    variable: Variable
    source: Expr
    ranks: list[Expr]
    sort: bool = False


@dataclass(eq=False, slots=True)
class Search(Expr):
    """`reachable`, or with a goal, `route_length`."""

    here: Variable
    step: Variable
    start: Expr
    steps: Expr
    to: Expr
    cost: Expr | None
    within: Expr | None
    goal: Expr | None


@dataclass(eq=False, slots=True)
class Call(Expr):
    routine: Routine
    arguments: list[Expr]


@dataclass(eq=False, slots=True)
class New(Expr):
    table: Table
    fields: list[Field]
    values: list[Expr]


@dataclass(eq=False, slots=True)
class Ask(Expr):
    """A choice. Sets its variable, and gives whether an option was taken."""

    variable: Variable
    chooser: Expr
    options: Expr
    saying: Expr
    may_pass: bool = False
    secret: bool = False
    unless_obvious: bool = False
    # The game's dice choose, not the side.
    automatic: bool = False
    tactics: list[Tactic] = field(default_factory=list)


@dataclass(eq=False, slots=True)
class Offer(Expr):
    """Gives whether an action was taken. `passing` is what the log calls a pass, if there may be one."""

    window: Window
    side: Expr
    passing: str | None


@dataclass(eq=False, slots=True)
class Builtin(Expr):
    """An operation that binds no name, such as `count`, `in`, `range`, `text` or `remove`."""

    name: str
    arguments: list[Expr]
    detail: Any = None


# Statements


@dataclass(eq=False, slots=True)
class Statement:
    span: Span


@dataclass(eq=False, slots=True)
class Let(Statement):
    variable: Variable
    value: Expr


@dataclass(eq=False, slots=True)
class Assign(Statement):
    """With `+` or `-`, a number is converted to the target's type after the sum."""

    target: Local | Read
    operator: str
    value: Expr


@dataclass(eq=False, slots=True)
class If(Statement):
    condition: Expr
    then: list[Statement]
    otherwise: list[Statement] = field(default_factory=list)


@dataclass(eq=False, slots=True)
class For(Statement):
    variable: Variable
    source: Expr
    body: list[Statement]


@dataclass(eq=False, slots=True)
class Loop(Statement):
    body: list[Statement]


@dataclass(eq=False, slots=True)
class Section(Statement):
    """The steps of one rule, inside a routine. `leave` goes to its end."""

    body: list[Statement]


@dataclass(eq=False, slots=True)
class Jump(Statement):
    to: Literal["break", "skip", "leave", "start over"]


@dataclass(eq=False, slots=True)
class Return(Statement):
    value: Expr | None = None


@dataclass(eq=False, slots=True)
class Perform(Statement):
    effect: Expr


@dataclass(eq=False, slots=True)
class Private(Statement):
    """`simultaneously` for each of the sides, or a `draft` by one side, which has no variable."""

    variable: Variable | None
    sides: Expr
    body: list[Statement]


Part = Expr | Statement
_CHILD_SLOTS: dict[type, tuple[str, ...]] = {}


def child_slots(part: Part) -> tuple[str, ...]:
    slots = _CHILD_SLOTS.get(type(part))
    if slots is None:
        declared = part.__dataclass_fields__.values()
        slots = tuple(
            f.name for f in declared if any(w in str(f.type) for w in ("Expr", "Statement", "Read"))
        )
        _CHILD_SLOTS[type(part)] = slots
    return slots


def children(part: Part) -> list[Part]:
    found: list[Part] = []
    for slot in _CHILD_SLOTS.get(type(part)) or child_slots(part):
        child = getattr(part, slot)
        if type(child) is list:
            found += child
        elif child is not None:
            found.append(child)
    return found


def walk(*parts: Part) -> Iterator[Part]:
    pending = list(reversed(parts))
    while pending:
        part = pending.pop()
        yield part
        if type(part) is not Local and type(part) is not Const:
            pending += children(part)[::-1]


def mentions(part: Part) -> set[Variable]:
    return {found.variable for found in walk(part) if isinstance(found, Local)}


def conjuncts(condition: Expr | None) -> list[Expr]:
    if isinstance(condition, Binary) and condition.operator == "and":
        return conjuncts(condition.left) + conjuncts(condition.right)
    return [] if condition is None else [condition]
