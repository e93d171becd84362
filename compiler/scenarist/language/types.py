"""The language's types. Each reads, as a string, the way that a message should say it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from scenarist.support.diagnostics import Span
from scenarist.support.limits import LONGEST_LIST as LONGEST_LIST

LARGEST = 1_000_000_000
# What `route_length` gives where there is no route. Every route costs less.
UNREACHABLE = 1_000_000
# A removed piece's number is not given out again until this many more have been removed.
RESTING_PIECES = 16


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """Its rows may hang on constants that name it, so the checker fills them in after making it."""

    name: str
    span: Span
    kind: Literal["table", "grid", "piece"]
    rows: Sequence[str] = ()
    row_spans: Sequence[Span] = ()
    # The words of each row that was named in words, by its number.
    titles: Mapping[int, str] = field(default_factory=dict)
    # A grid's figures for each row, and the ranges that they come from.
    points: Mapping[tuple[int, ...], int] = field(default_factory=dict)
    axes: tuple[Number, ...] = ()
    most: int = 0
    # Whether a grid's rows are named in figures, like 0304.
    numbered: bool = False

    @property
    def size(self) -> int:
        return self.most + RESTING_PIECES if self.kind == "piece" else len(self.rows)


@dataclass(frozen=True)
class Number:
    low: int = -LARGEST
    high: int = LARGEST
    step: int = 1
    # Whether each end is declared as a plain figure, so that no set-up or scenario can move it.
    fixed: tuple[bool, bool] = field(default=(False, False), compare=False, repr=False)

    def holds(self, figure: int) -> bool:
        return self.low <= figure <= self.high and (figure - self.low) % self.step == 0

    def covers(self, other: Number) -> bool:
        in_step = other.low == other.high or other.step % self.step == 0
        return self.holds(other.low) and other.high <= self.high and in_step

    def joined(self, other: Number) -> Number:
        return self if self == other else Number(min(self.low, other.low), max(self.high, other.high))

    @property
    def extent(self) -> str:
        return f"{self.low}..{self.high}" + (f" by {self.step}" if self.step > 1 else "")

    def __str__(self) -> str:
        return "a number"


@dataclass(frozen=True)
class Ref:
    table: Table
    optional: bool = False

    def __str__(self) -> str:
        return f"{'an' if self.table.name[0] in 'AEIOaeio' else 'a'} {self.table.name}"


@dataclass(frozen=True)
class SetOf:
    table: Table

    @property
    def element(self) -> Ref:
        return Ref(self.table)

    @property
    def most(self) -> int:
        return self.table.size

    def __str__(self) -> str:
        return f"a set of {self.table.name}"


@dataclass(frozen=True)
class ListOf:
    element: Type
    most: int

    def __str__(self) -> str:
        if isinstance(self.element, Ref):
            return f"a list of {self.element.table.name}"
        return f"a list of {'numbers' if isinstance(self.element, Number) else 'yes/no answers'}"


@dataclass(frozen=True)
class Plain:
    words: str

    def __str__(self) -> str:
        return self.words


Type = Number | Ref | SetOf | ListOf | Plain
Collection = SetOf | ListOf

NUMBER = Number()
TRUTH = Plain("yes or no")
TEXT = Plain("text")
NONE = Plain("none")
EMPTY = Plain("an empty list")
NOTHING = Plain("something that gives no result")


def is_single(kind: Type) -> bool:
    return isinstance(kind, Number | Ref) or kind == TRUTH


def table_of(kind: Type | None) -> Table | None:
    """The table whose rows a type holds, one or many."""
    if isinstance(kind, ListOf):
        kind = kind.element
    return kind.table if isinstance(kind, Ref | SetOf) else None


def maybe(element: Type) -> Type:
    return Ref(element.table, optional=True) if isinstance(element, Ref) else element


def widened(kind: Type) -> Type:
    """The type for something that starts as `kind` and may change."""
    match kind:
        case Number():
            return NUMBER
        case Ref(table):
            return Ref(table, optional=True)
        case ListOf(Ref(table) as element, most):
            return ListOf(element, max(most, table.size, 64))
        case ListOf(element, most):
            return ListOf(widened(element), max(most, 64))
    return kind
