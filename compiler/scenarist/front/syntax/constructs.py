"""What can be written. Each class stands for the grammar's rule of its name, or for those of its `kind`.

Its fields are the rule's parts, in their order; `PARTS` has the exceptions. The linker fills the rest.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Literal, TypeVar, dataclass_transform, get_args

from scenarist.front.syntax.nodes import Node, Syntax, Word, word
from scenarist.support.diagnostics import Span

# Expressions


class Name(Node):
    word: Word


class Number(Node):
    digits: Word


class DicePool(Node):
    dice: Word


class Atom(Node):
    kind: Literal["yes", "no", "none", "pass", "truth_type"]


class Text(Node):
    pieces: tuple[str | Node, ...]


class List(Node):
    items: tuple[Node, ...]


class Attribute(Node):
    owner: Node
    name: Word


class Index(Node):
    base: Node
    keys: tuple[Node, ...]


class Argument(Node):
    name: Word | None
    is_: Node


class Call(Node):
    kind: Literal["call", "new"]
    name: Word
    arguments: tuple[Argument, ...] = ()


class Unary(Node):
    kind: Literal["bracketed", "negation", "has_any", "seen_by"]
    inner: Node


class Signed(Node):
    sign: Word
    inner: Node


class Pair(Node):
    kind: Literal["both", "either", "membership", "exclusion", "sees", "knows", "range"]
    left: Node
    right: Node


class Operation(Node):
    kind: Literal["arithmetic", "comparison", "agrees"]
    left: Node
    sign: Word
    right: Node


class Conditional(Node):
    then: Node
    test: Node
    otherwise: Node


class Supposing(Node):
    value: Node
    steps: tuple[Node, ...]


class Rank(Node):
    extreme: Word | None
    value: Node


class Ranking(Node):
    ranks: tuple[Rank, ...]


class Query(Node):
    kind: Literal["narrowed", "ranked", "ordered"]
    head: Node
    where: Node | None
    preferring: Ranking | None
    order: Node | None


class Mapped(Node):
    each: Node
    loops: tuple[Node, ...]


# Types, traits and the parameters of actions


class NamedType(Node):
    kind: Literal["named_type", "optional_type", "set_type"]
    name: Word


class RangeType(Node):
    kind: Literal["range_type", "stepped"]
    low: Node
    high: Node
    step: Node | None = None


class ListType(Node):
    element: Node
    most: Node | None


class HistoryType(Node):
    parts: tuple[Node, ...]
    most: Node


class Flag(Node):
    word: Word


class Reset(Node):
    moment: Word
    on: Word


class Parameter(Node):
    kind: Literal["any_of", "worked_out"]
    name: Word
    given: Node


# Statements


class Block(Node):
    steps: tuple[Node, ...]


class Let(Node):
    name: Word
    type: Node | None
    value: Node


class Assign(Node):
    kind: Literal["assign", "change"]
    place: Node
    sign: Word | None
    value: Node


class If(Node):
    test: Node
    body: Block
    otherwise: "Block | If | None"


class Loop(Node):
    kind: Literal["for", "simultaneously", "while", "repeat", "draft"]
    head: Node | None
    body: Block


class Step(Node):
    kind: Literal["return", "break", "skip", "cancel", "start_over", "proceed", "nothing", "show_board"]
    result: Node | None


class Command(Node):
    kind: Literal["perform", "require", "log", "show", "reveal", "conceal", "shuffle", "remove"]
    subject: Node
    audience: Node | None = None


class Amount(Node):
    kind: Literal["any_number", "exactly", "up_to", "at_least"]
    least: Node | None = None
    most: Node | None = None


class Several(Node):
    amount: Amount
    things: Node
    name: Word
    such_that: Node | None


class Question(Node):
    who: Node
    query: Node
    secretly: Word | None = None
    may: Word | None = None
    obvious: Word | None = None
    saying: Node | None = None
    obvious_after: Word | None = None
    body: Block | None = None
    otherwise: Block | None = None


class Offer(Node):
    window: Word
    who: Node
    passing: Word | None
    otherwise: Block | None


class Put(Node):
    words: Node
    column: Node | None
    row: Node | None
    when: Node | None


class Complaint(Node):
    kind: Literal["refuse", "warn"]
    words: Node
    about: tuple[Node, ...] | None
    advice: Word


class Outcome(Node):
    kind: Literal["win", "draw", "loss"]
    winner: Node | None
    grade: Word | None
    label: Word | None


class Hint(Node):
    key: Word
    title: Node | None
    value: Node
    toward: Node | None
    loops: tuple[Node, ...] | None
    when: Node | None


class Luck(Node):
    kind: Literal["dice", "draws"]
    outcomes: tuple[Node, ...]


class Until(Node):
    kind: Literal["skip_until", "autoplay_until"]
    test: Node


class Expect(Node):
    kind: Literal["expect", "expect_ending", "expect_options"]
    subject: Node


class ExpectOffered(Node):
    who: Node
    verb: Word
    option: Node


class ExpectScore(Node):
    who: Node
    figure: Node


class ExpectLog(Node):
    reader: Node | None
    never: Word | None
    says: Word


# Declarations, and their parts


class Row(Syntax):
    # In a written table, each key is a `Word`.
    cells: dict[str, Node]

    def entries(self) -> Mapping[str, object]:
        return self.cells


@dataclass_transform(eq_default=False, frozen_default=True, kw_only_default=True)
class Declaration(Syntax):
    """These may be asked of any, though few have them all."""

    name: Word | None = None
    description: Word | None = None
    body: Node | None = None
    clauses: "tuple[Clause, ...]" = ()
    rulings: tuple[Word, ...] = ()
    declarations: "tuple[Declaration, ...]" = ()
    replace: bool = False


class Header(Declaration):
    form: Word
    title: Word
    extends: Word | None


class Language(Declaration):
    version: Word


class Note(Declaration):
    topic: Word
    text: Word


class Import(Declaration):
    how: Word
    source: Word


class Setting(Declaration):
    name: Word
    field: Word | None
    to: Node


class Roster(Declaration):
    kind: Literal["drop", "windows", "sides"]
    names: tuple[Word, ...]
    up_to: Node | None


class Const(Declaration):
    name: Word
    type: Node | None = None
    is_: Node
    # What it was before any `set`; and what it could be, if it was an option.
    was: Node | None = None
    values: Node | None = None


class Option(Declaration):
    name: Word
    description: Word | None
    values: Node
    default: Node


class Variant(Declaration):
    name: Word
    description: Word
    needs: tuple[Word, ...] = ()


class Condition(Declaration):
    when: Node
    holds: bool | None = None


class Standalone(Declaration):
    pass


class Stored(Declaration):
    kind: Literal["column", "member", "var", "field"]
    name: Word
    keys: tuple[Word, ...] = ()
    type: Node
    start: Node | None = None
    traits: tuple[Node, ...] = ()
    table: Word | None = None


class Table(Declaration):
    kind: Literal["table", "extension", "grid", "piece"]
    name: Word
    columns: tuple[Stored, ...] = ()
    numbered: Word | None = None
    where: Node | None = None
    up_to: Node | None = None
    fields: tuple[Stored, ...] = ()
    rows: tuple[Row, ...] = ()
    rows_from: Word | None = None


class Side(Declaration):
    name: Word
    fields: tuple[Argument, ...] = ()
    played_by: Word | None


class Slot(Declaration):
    holds: Node | None = None
    rotated: Node | None = None
    chosen_by: Node | None = None


class Board(Declaration):
    rows: tuple[tuple[Slot, ...], ...]


class Drawing(Declaration):
    of: Word
    lines: tuple[Word, ...]


class Routine(Declaration):
    kind: Literal["value", "procedure", "script"]
    name: Word
    parameters: tuple[Stored, ...] = ()
    gives: Node | None
    body: Node
    was: Node | None


class Action(Declaration):
    name: Word
    choices: tuple[Node, ...] = ()
    secretly: Word | None
    during: tuple[Word, ...]
    saying: Node | None
    body: Block


class Describe(Declaration):
    name: Word
    type: Word
    as_: Node


class Section(Declaration):
    kind: Literal["display", "guess", "look", "kit", "sheet"]
    body: Block
    heading: Node | None
    for_: Node | None
    of: Node | None


class Check(Declaration):
    name: Word
    description: Word
    after: Word | None
    body: Block


class Invariant(Declaration):
    name: Word | None
    description: Word
    holds: Node


class With(Declaration):
    kind: Literal["setup", "used"]
    name: Word | None
    is_: Node | None
    module: Word | None


class Test(Declaration):
    name: Word
    covers: tuple[Word, ...] = ()
    with_: tuple[With, ...] = ()
    body: Block


class Rule(Declaration):
    kind: Literal["rule", "spell", "forces"]
    keys: dict[Word, Node] = {}  # noqa: RUF012  # nothing changes it
    sides: tuple[Word, ...] = ()
    rows: tuple[Row, ...] = ()
    rows_from: Word | None = None
    # Whether it is made of a strategy's modifiers.
    steers: bool = False


class Clause(Declaration):
    """What attaches to a value, procedure, action or choice."""

    on: Word | None = None
    names: tuple[Word, ...] = ()
    when: Node | None = None
    # The key of a spell, force or slot that it is made of, and the rows that it is then about.
    key: Word | None = None
    subject: tuple[Node, ...] = ()


class Hook(Clause):
    on: Word
    moment: str
    body: Block


class Ban(Clause):
    kind: Literal["forbid", "allow"]
    on: Word
    despite: Word | None = None


class Modify(Clause):
    on: Word
    operator: Word
    by: Node
    rounded: Word | None = None


class Whenever(Clause):
    holds: Node
    body: Block


class Tactic(Clause):
    kind: Literal["decide", "tactic", "pass_tactic"]
    during: Word | None
    for_: Node | None
    prefer: Ranking | None


class Phrase(Clause):
    on: Word
    as_: Node


class Explanation(Clause):
    on: Word
    body: Block


class Track(Clause):
    name: Word
    field: Word | None
    moment: Word | None
    is_: Node | None


class Ending(Declaration):
    figures: Node | None
    outcome: Outcome
    when: Node | None


class Moment(Clause):
    kind: Literal["moment", "any_moment"]
    moment: Word | None
    by: Node | None
    endings: tuple[Ending, ...]


class Scoring(Declaration):
    each: Word
    scores: Node


class Victory(Declaration):
    moments: tuple[Moment | Scoring, ...]


class Strategy(Declaration):
    optional: Word | None
    tactics: tuple[Tactic | Modify, ...]


class Term(Declaration):
    sign: Word | None
    points: Word
    times: Node | None
    when: Node | None


class Scale(Clause):
    verb: Word
    on: Word
    during: Word | None
    each: Word | None
    terms: tuple[Term, ...]


class Plan(Declaration):
    seat: Word | None
    beside: Word | None
    scales: tuple[Scale, ...] = ()


# The fields that a rule's parts go to, where those are not its class's own in their order.
PARTS = {
    "ranked": "head preferring order",
    "ordered": "head order",
    "assign": "place value",
    "question": "who secretly may query obvious saying obvious_after",
    "up_to": "most",
    "draw": "label",
    "loss": "label",
    "column": "name type start",
    "field": "table name keys type start traits",
    "piece": "name up_to fields",
    "look": "of body",
    "kit": "heading of body",
    "sheet": "name heading for_ body",
    "used": "module",
    "hook": "moment on names when body",
    "forbid": "on names when",
    "allow": "on names despite when",
    "modify": "on names operator by rounded when",
    "decide": "on names for_ when prefer",
    "tactic": "on names during for_ when prefer",
    "pass_tactic": "on during for_ when",
    "phrase": "on names as_",
    "explanation": "on names body",
    "track": "name field description moment on names when is_",
    "moment": "moment on names when by endings",
    "any_moment": "when by endings",
    "strategy": "name description optional tactics",
    "scale": "verb on names during each terms",
}

BY_RULE: dict[str, type[Syntax]] = {
    rule: shape
    for base in (Node, Declaration, Clause)
    for shape in base.__subclasses__()
    for rule in get_args(shape.__annotations__.get("kind")) or [shape.kind]
}
S = TypeVar("S", bound=Syntax)


def made(rule: str, span: Span, parts: Sequence[object]) -> Syntax:
    shape = BY_RULE[rule]
    fields = PARTS[rule].split() if rule in PARTS else [name for name in shape.FIELDS if name != "kind"]
    make: Callable[..., Syntax] = shape
    return make(span, kind=rule, **dict(zip(fields[: len(parts)], parts, strict=True)))


def number(span: Span, figure: int) -> Number:
    return Number(span, word(str(figure), span))


def truth(span: Span, holds: bool) -> Atom:
    return Atom(span, "yes" if holds else "no")


def each(shape: type[S], among: Iterable[object], *kinds: str) -> tuple[S, ...]:
    """Those of that class; and of these kinds, if any are given."""
    return tuple(one for one in among if isinstance(one, shape) and (not kinds or one.kind in kinds))


def steps_in(body: Syntax) -> list[Syntax]:
    """The statements in it, however deep. Far fewer than all its parts."""
    found = [body]
    for part in found:
        if isinstance(part, Block):
            found += part.steps
        elif isinstance(part, If | Loop | Question | Offer):
            found += (inner for inner in vars(part).values() if isinstance(inner, Block | If))
    return found


def flattened(declarations: Iterable[Declaration]) -> Iterator[Declaration]:
    """With those inside variants and `when` blocks."""
    for declared in declarations:
        yield declared
        yield from flattened(declared.declarations)
