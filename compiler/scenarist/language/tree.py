"""The typed tree: a game with every name resolved. The checker builds it, and nothing changes it.

Tables, fields, routines, windows and variables are symbols, which nodes point to. What a routine does is
its `Definition` in the `Program`, so a pass can give a routine a new body and share all the rest.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import MISSING, FrozenInstanceError, dataclass, field, fields
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, TypeVar, cast, dataclass_transform

from scenarist.language import ops
from scenarist.language.ops import Op
from scenarist.language.types import Table, Type, table_of
from scenarist.support.diagnostics import Span

# A number, a yes/no, a row (from 1; 0 is none), the members of a set or list, or text.
Constant = int | tuple[int, ...] | str
Comparison = Literal["==", "!=", "<", "<=", ">", ">="]
Operator = Comparison | Literal["+", "-", "*", "/", "mod", "min", "max", "and", "or"]
Modifier = Literal["=", "+", "-", "*", "/", "/ up", "at least", "at most"]
Hook = Literal["reset before", "before", "instead of", "whenever", "after", "ending", "reset after"]
# How a value's result is come by. Optimizations choose all but the first.
Form = Literal["called", "inlined", "tabulated", "cached"]
# How much of a secret a reading uses. With "", it only names the place; "taken" is by `take`, for real.
Use = Literal["", "taken", "presence", "size", "members", "whole"]
_BINDERS = ("variable", "here", "step", "whole", "member", "latest")
ClauseKind = Modifier | Hook | Literal["forbid", "allow"]


class Node:
    __slots__ = ()
    __match_args__: ClassVar[tuple[str, ...]]
    # The fields that hold nodes: those that `walk` enters, and with them those that only `mapped` does.
    CHILDREN: ClassVar[tuple[str, ...]] = ()
    BRANCHES: ClassVar[tuple[str, ...]] = ()
    LAST_FIRST: ClassVar[tuple[str, ...]] = ()

    def _refuse(self, name: str, value: object = None) -> None:
        raise FrozenInstanceError(f"A node's '{name}' cannot change.")

    if not TYPE_CHECKING:
        __setattr__ = __delattr__ = _refuse

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return type(self), tuple([getattr(self, name) for name in self.__match_args__])


N = TypeVar("N", bound=Node)


@dataclass_transform(eq_default=False, frozen_default=True, field_specifiers=(field,))
def node(*children: str, aside: tuple[str, ...] = ()) -> Callable[[type[N]], type[N]]:
    """Makes a frozen class of nodes. `children` are the fields that hold a node, several or None."""

    def define(kind: type[N]) -> type[N]:
        kind.CHILDREN += children
        kind.LAST_FIRST = kind.CHILDREN[::-1]
        kind.BRANCHES += children + aside
        # Without a text, `dataclass` spends long on making one.
        kind.__doc__ = kind.__doc__ or kind.__name__
        made = dataclass(init=False, eq=False, slots=True, repr=False)(kind)
        made.__init__ = _initializer(made)  # type: ignore[method-assign]
        return made

    return define


def _initializer(kind: Any) -> Any:
    """It sets each slot directly. A frozen dataclass is twice as slow both to define and to fill."""
    slots = fields(kind)
    known = {f"set_{one.name}": getattr(kind, one.name).__set__ for one in slots}
    known |= {one.name: one.default for one in slots if one.default is not MISSING}
    taken = [one.name + f"={one.name}" * (one.name in known) for one in slots if one.init]
    steps = [f"set_{one.name}(self, {one.name})" for one in slots]
    exec(f"def __init__(self, {', '.join(taken)}): {'; '.join(steps)}", known)
    return known["__init__"]


# Symbols


@dataclass(frozen=True, eq=False)
class Variable:
    name: str
    type: Type
    # It keeps the answer to a secret choice, which has this variable.
    secret: Variable | None = None


@dataclass(frozen=True, eq=False)
class Routine:
    name: str
    span: Span
    kind: Literal["value", "procedure", "action", "script"]
    parameters: tuple[Variable, ...] = ()
    result: Type | None = None
    # It does not say what it `gives`, so a rule that modifies it may widen its type.
    is_inferred: bool = False


@dataclass(frozen=True, eq=False)
class Field:
    """Stored data. A variable of the game is a field with no table."""

    name: str
    span: Span
    table: Table | None
    keys: tuple[Table, ...]
    type: Type
    seen_by: Routine | None = None
    clamped: bool = False
    drawn: bool = False
    # What it starts with, which may name the field itself, so the checker fills these in later.
    start: Constant | None = None
    cells: Mapping[tuple[int, ...], Constant] = field(default_factory=dict)
    # Where each of the cells was written.
    written: Mapping[tuple[int, ...], Span] = field(default_factory=dict)
    # What its declaration gives for the start, if anything.
    default: Expr | None = None
    # It is a list of fingerprints, which mean nothing to a person.
    is_history: bool = False

    @property
    def axes(self) -> tuple[Table, ...]:
        return self.keys if self.table is None else (self.table, *self.keys)

    @property
    def title(self) -> str:
        return self.name if self.table is None else f"{self.table.name}.{self.name}"


@dataclass(frozen=True, eq=False)
class Window:
    name: str
    span: Span


@dataclass(frozen=True)
class Ending:
    outcome: Literal["win", "draw", "loss"]
    label: str
    grade: str | None


@dataclass(frozen=True)
class Problem:
    """What a fault says. `{value}` stands for the figure that caused it."""

    code: str
    message: str
    hint: str


# Expressions


@node()
class Expr(Node):
    type: Type
    span: Span


@node()
class Const(Expr):
    value: Constant


@node()
class Named(Const):
    """A use of a constant, an option, a variant or a check's question, with its value in this set-up."""

    name: str
    # What the constant was given. None for the others, which hang on the set-up.
    formula: Expr | None


@node()
class Local(Expr):
    variable: Variable


@node()
class Recalled(Local):
    """A local name of which each seat's knowledge is followed."""

    use: Use
    # It is a fault unless the viewer knows it.
    guarded: bool = False


@node("indices")
class Read(Expr):
    field: Field
    indices: tuple[Expr, ...]
    # Gives none for none, where a plain read is a fault.
    lenient: bool = False
    # It is a fault unless the viewer knows this cell.
    guarded: bool = False
    use: Use = ""


@node("left", "right")
class Binary(Expr):
    """Arithmetic, a comparison, `and` or `or`, on single values."""

    operator: Operator
    left: Expr
    right: Expr


@node("condition", "then", "otherwise")
class Conditional(Expr):
    condition: Expr
    then: Expr
    otherwise: Expr


@node("value")
class Convert(Expr):
    """Makes a value fit `type`, or faults. `target` says what it is for, in words."""

    value: Expr
    target: str
    # Here and below, the pass `fuse` has found that it cannot fault, so it may be cut short.
    harmless: bool = False


@node()
class Openly(Convert):
    """The same value, which is public on purpose although it comes from a secret."""


@node()
class Everything(Expr):
    table: Table


class Lookup(NamedTuple):
    """The test `x.field == key` that an index answers, by its place among a query's tests."""

    test: int
    is_field_first: bool

    def parts(self, query: Query) -> tuple[Field, Expr]:
        test = cast(Binary, conjuncts(query.where)[self.test])
        read, key = (test.left, test.right) if self.is_field_first else (test.right, test.left)
        return cast(Read, read).field, key


@node("source", "where", "each")
class Query(Expr):
    """The members of `source` that fit; or `each` for every one; or all members of each `each`."""

    variable: Variable
    source: Expr
    where: Expr | None = None
    each: Expr | None = None
    flatten: bool = False
    harmless: bool = False
    # How many of its first tests are harmless.
    harmless_tests: int = 0
    lookup: Lookup | None = None
    # Of an action's options: its tests are made only for those that are tried.
    deferred: bool = False


@node("source", "ranks")
class Ranked(Expr):
    """The members whose ranks are highest, or with `sort`, all of them from the lowest rank up."""

    variable: Variable
    source: Expr
    ranks: tuple[Expr, ...]
    sort: bool = False


@node("start", "steps", "to", "cost", "within", "goal")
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
    harmless: bool = False
    # For how many travellers it keeps the cost of each route.
    charts: int = 0

    @property
    def course(self) -> list[Expr]:
        """All but the goal."""
        return [part for part in (self.start, self.within, self.steps, self.to, self.cost) if part]

    @property
    def traveller(self) -> list[Variable]:
        """The names that its steps, their costs and its limit hang on."""
        return [name for name in given(*self.course[1:]) if name not in (self.here, self.step)]


@node("start", "onward", "within", "goal")
class Flood(Expr):
    """A `Search` without costs. `onward` gives all the places that are a step from any of the `latest`."""

    latest: Variable
    start: Expr
    onward: Expr
    within: Expr | None
    goal: Expr | None


@node("steps", "value")
class Supposing(Expr):
    """The value as it would be after the steps, which leave no trace. To roll or ask in them is a fault."""

    steps: Block
    value: Expr
    # It stands in a strategy, so what its steps would uncover stays hidden.
    guarded: bool = False


@node("arguments")
class Call(Expr):
    routine: Routine
    arguments: tuple[Expr, ...]


@node("values")
class New(Expr):
    table: Table
    fields: tuple[Field, ...]
    values: tuple[Expr, ...]


@node("applies", "when", "ranks")
class Directive(Expr):
    """A `decide` clause on a choice of several. It weighs whole selections, or else one member at a time."""

    applies: Expr
    when: Expr
    ranks: tuple[Expr, ...]
    of_whole: bool


@node("source", "least", "most", "holds", "directives")
class Several(Expr):
    """As the options of an `Ask` or of a parameter: `whole` is given some of the members of `source`.

    An action keeps what must hold of the whole among its requirements.
    """

    whole: Variable
    member: Variable
    source: Expr
    least: Expr
    most: Expr
    holds: Expr | None = None
    directives: tuple[Directive, ...] = ()


@node("chooser", "options", "saying", aside=("tactics",))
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
    # Advice to bots, which is no part of what the game does.
    tactics: tuple[Tactic, ...] = ()
    # Its options are a set, which the random bot draws from without listing it.
    unlisted: bool = False


@node("side")
class Offer(Expr):
    """Gives whether an action was taken. `passing` is what the log calls a pass, if there may be one."""

    window: Window
    side: Expr
    passing: str | None
    # Whether a pass only says that the side is done, as in `until pass`, and is no move of its own.
    closes: bool = False


@node("figure")
class Term(Expr):
    """A figure of a plan, times the weight in its slot. A row picks one of the weights after that one."""

    slot: int
    rows: int
    figure: Expr


@node("first", "start", "terms")
class Weighed(Expr):
    """The points that the viewer's plan gives, with its weights from the slot `first` on."""

    first: Expr
    start: Expr
    terms: tuple[Term, ...]
    # It adjusts a value, whose results may be kept.
    is_steady: bool


@node("value")
class Tried(Expr):
    """A call for a plan's points. If the viewer does not know an argument, it gives those to start from."""

    value: Expr


@node("arguments")
class Builtin(Expr):
    """An operation that binds no name. Those that need more than arguments have the classes below."""

    op: Op
    arguments: tuple[Expr, ...]


@node()
class End(Builtin):
    """Ends the game, unless its argument, the winners, is empty."""

    op: Op = field(default=ops.END, init=False)
    ending: Ending


@node()
class Fault(Builtin):
    op: Op = field(default=ops.FAULT, init=False)
    problem: Problem


@node()
class Refuse(Builtin):
    """`refuse` or `warn`: the message, then the things that it is about. With no severity, play stops."""

    op: Op = field(default=ops.REFUSE, init=False)
    hint: str
    severity: Literal["error", "warning"] | None


@node()
class Blame(Builtin):
    """A line that a `Refuse` is about. The first argument picks one of the places, from 1; 0 is none.

    A second is the call that the author wrote.
    """

    op: Op = field(default=ops.BLAME, init=False)
    places: tuple[Span, ...]


@node()
class Reset(Builtin):
    op: Op = field(default=ops.RESET, init=False)
    stored: Field


@node()
class Put(Builtin):
    op: Op = field(default=ops.PUT, init=False)
    is_heading: bool = False


@node()
class Look(Builtin):
    op: Op = field(default=ops.LOOK, init=False)
    key: str


@node()
class Ran(Builtin):
    """Counts a run of a rule's steps."""

    op: Op = field(default=ops.RAN, init=False)
    counter: int


@node()
class Applied(Builtin):
    """A test that always holds, and notes that a rule has applied to the routine that it is `inside`."""

    op: Op = field(default=ops.APPLIED, init=False)
    counter: int
    inside: Routine | None


@node()
class Sample(Builtin):
    op: Op = field(default=ops.SAMPLE, init=False)
    track: int


@node()
class Listed(Builtin):
    """One of the results, worked out for each figure of each argument. The last changes fastest."""

    op: Op = field(default=ops.LISTED, init=False)
    axes: tuple[range, ...]
    results: tuple[Constant, ...]


@node()
class Sift(Builtin):
    """The members of one set that are in another. Unless `harmless`, that is not read if there are none."""

    op: Op = field(default=ops.SIFT, init=False)
    harmless: bool


# How many rows on a step leads, and the rows that have such a step.
Shifts = tuple[tuple[int, tuple[int, ...]], ...]


@node()
class Shifted(Builtin):
    """All the rows that are a step from some member of a set."""

    op: Op = field(default=ops.SHIFTED, init=False)
    shifts: Shifts


@node()
class Switch(Builtin):
    """Whether a mutant leaves this part of the game as it is written."""

    op: Op = field(default=ops.SWITCH, init=False)
    number: int


@node()
class Planned(Builtin):
    """Whether the viewer's plan has anything in this slot."""

    op: Op = field(default=ops.PLANNED, init=False)
    slot: int


@node()
class Asked(Builtin):
    op: Op = field(default=ops.ASKED, init=False)
    choice: str


@node()
class Ended(Builtin):
    op: Op = field(default=ops.ENDED, init=False)
    ending: Ending


@node()
class ActionOffered(Builtin):
    """The arguments are for the parameters at the `pinned` places."""

    op: Op = field(default=ops.ACTION_OFFERED, init=False)
    action: Routine
    pinned: tuple[int, ...]


@node()
class ExpectLog(Builtin):
    op: Op = field(default=ops.EXPECT_LOG, init=False)
    text: str
    wanted: bool


# Statements


@node()
class Statement(Node):
    span: Span


Block = tuple[Statement, ...]


@node("value")
class Let(Statement):
    variable: Variable
    value: Expr


@node("target", "value")
class Assign(Statement):
    """With `+` or `-`, a number is converted to the target's type after the sum."""

    target: Local | Read
    operator: Literal["=", "+", "-"]
    value: Expr


@node("condition", "then", "otherwise")
class If(Statement):
    condition: Expr
    then: Block
    otherwise: Block = ()


@node("source", "body")
class For(Statement):
    variable: Variable
    source: Expr
    body: Block


@node("body")
class Loop(Statement):
    body: Block


@node("body")
class Section(Statement):
    """The steps of one rule, inside a routine. `leave` goes to its end."""

    body: Block


@node()
class Jump(Statement):
    to: Literal["break", "skip", "leave", "start over"]


@node("value")
class Return(Statement):
    value: Expr | None = None


@node("effect")
class Perform(Statement):
    effect: Expr


@node("sides", "body")
class Private(Statement):
    """`simultaneously` for each of the sides, or a `draft` by one side, which has no variable."""

    variable: Variable | None
    sides: Expr
    body: Block


Part = Expr | Statement


# What holds expressions and statements


@node("when", "value", "body")
class Clause(Node):
    """One line of a rule, attached to a routine and written in terms of its parameters."""

    kind: ClauseKind
    rule: str
    span: Span
    when: Expr
    body: Block = ()
    value: Expr | None = None
    despite: str | None = None
    # What `proceed` calls, if the clause uses it. Weaving defines it.
    following: Routine | None = None


@node("body", "clauses", aside=("beliefs",))
class Definition(Node):
    body: Block = ()
    clauses: tuple[Clause, ...] = ()
    # The modifiers of strategies, which apply only where a strategy reads this value.
    beliefs: tuple[Clause, ...] = ()
    form: Form = "called"
    # The size of its cache.
    entries: int = 0
    harmless: bool = False


@node("domains", "requirements", "saying")
class Action(Node):
    routine: Routine
    # The options of each parameter; a single value for one that is worked out.
    domains: tuple[Expr, ...]
    requirements: tuple[Expr, ...]
    windows: tuple[Window, ...]
    saying: Expr
    secret: bool


@node("applies", "when", "ranks")
class Decide(Node):
    action: Routine
    applies: Expr
    when: Expr
    ranks: tuple[Expr, ...]
    span: Span


@node("applies", "when", "ranks", "resort")
class Tactic(Node):
    """One line of a strategy: for an action, for a choice, or for when to pass."""

    span: Span
    me: Variable
    applies: Expr
    when: Expr
    ranks: tuple[Expr, ...]
    action: Routine | None
    passes: bool
    # Where it is tried, unless it belongs to a choice.
    windows: tuple[Window, ...] = ()
    # For a choice of several: it weighs whole selections, and not one member at a time.
    of_whole: bool = False
    # Only in a plan's own line for an action: when it is tried once more, after all the others.
    resort: Expr | None = None


@node("when", "value")
class Track(Node):
    """A number, a number for each side, rows to count, or the side that goes first."""

    name: str
    title: str
    span: Span
    kind: Literal["figure", "sides", "rows", "first"]
    when: Expr
    value: Expr | None = None
    # It is sampled before or after a routine; with none, at the start of each round of `play`.
    moment: Literal["before", "after"] = "before"
    on: Routine | None = None
    table: Table | None = None
    # In place of a value and a moment: the field by which new pieces are counted.
    stored: Field | None = None


def held(holder: Node, slots: tuple[str, ...]) -> list[Node]:
    found: list[Node] = []
    for slot in slots:
        child = getattr(holder, slot)
        if type(child) is tuple:
            found += child
        elif child is not None:
            found.append(child)
    return found


def children(holder: Node) -> list[Part]:
    """The expressions and statements that stand directly in this, or in its clauses."""
    if type(holder) is Definition:
        return [*holder.body, *(part for clause in holder.clauses for part in children(clause))]
    return held(holder, holder.CHILDREN) if holder.CHILDREN else []  # type: ignore[return-value]


def walk(*parts: Part) -> Iterator[Part]:
    pending = list(reversed(parts))
    while pending:
        part = pending.pop()
        yield part
        for slot in part.LAST_FIRST:
            child = getattr(part, slot)
            if type(child) is tuple:
                pending += child[::-1]
            elif child is not None:
                pending.append(child)


def really(*parts: Part) -> Iterator[Part]:
    """Like `walk`, but without what is only supposed."""
    pending = list(reversed(parts))
    while pending:
        yield (part := pending.pop())
        if part.CHILDREN and type(part) is not Supposing:
            pending += children(part)[::-1]


def mapped(holder: N, change: Callable[[Node], Node]) -> N:
    """With `change` applied to each node directly inside. What does not change is shared."""
    new: dict[str, object] = {}
    for slot in holder.BRANCHES:
        child = getattr(holder, slot)
        if type(child) is tuple:
            if (several := tuple([change(one) for one in child])) != child:
                new[slot] = several
        elif child is not None and (changed := change(child)) is not child:
            new[slot] = changed
    if not new:
        return holder
    return type(holder)(
        *[new[name] if name in new else getattr(holder, name) for name in holder.__match_args__]
    )


def rewritten(root: N, change: Callable[[Node], Node]) -> N:
    """With `change` applied to every node, from the leaves up. It must give a node that fits the place."""

    def visit(inner: Node) -> Node:
        return change(mapped(inner, visit) if inner.BRANCHES else inner)

    return cast(N, visit(root))


def unconverted(value: Expr) -> Expr:
    return unconverted(value.value) if isinstance(value, Convert) else value


def unmarked(read: Read) -> Read:
    """For naming the cell, and not reading it."""
    return Read(read.type, read.span, read.field, read.indices, read.lenient)


def mentions(*parts: Part) -> set[Variable]:
    return {found.variable for found in walk(*parts) if isinstance(found, Local)}


def binds(*parts: Part) -> set[Variable]:
    """The names that come into being in these."""
    binders = (part for part in walk(*parts) if not isinstance(part, Local))
    names = (getattr(part, slot, None) for part in binders for slot in _BINDERS)
    return {name for name in names if isinstance(name, Variable)}


def given(*parts: Part) -> list[Variable]:
    """The names that these read but do not bind, in the order of their first reading."""
    bound, read = binds(*parts), (part.variable for part in walk(*parts) if isinstance(part, Local))
    return [variable for variable in dict.fromkeys(read) if variable not in bound]


def needs(routine: Routine, part: Expr) -> int:
    """How many of the parameters must be known before this can be worked out."""
    named = mentions(part)
    return max((place for place, one in enumerate(routine.parameters, 1) if one in named), default=0)


def conjuncts(condition: Expr | None) -> tuple[Expr, ...]:
    if isinstance(condition, Binary) and condition.operator == "and":
        return conjuncts(condition.left) + conjuncts(condition.right)
    return () if condition is None else (condition,)


def tests_pieces(things: Expr | None) -> bool:
    """Pieces come in a random order, so such a query tests them all, whoever reads it."""
    return isinstance(things, Query) and (
        holds_pieces(things.source) or tests_pieces(things.source) or tests_pieces(things.each)
    )


def holds_pieces(value: Expr) -> bool:
    table = table_of(value.type)
    return table is not None and table.kind == "piece"


def is_no(condition: Expr) -> bool:
    return isinstance(condition, Const) and not condition.value
