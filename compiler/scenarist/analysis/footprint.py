"""How much memory things take. A set is a bitset in which row n is bit n; a list is a length and members."""

from math import prod
from typing import NamedTuple

from scenarist.language import tree as m
from scenarist.language.types import TRUTH, ListOf, Number, Ref, SetOf, Table, Type

# More than any table of results could hold.
_COUNTLESS = 2**21
SHARED = 2**9


def words(table: Table) -> int:
    return table.size // 64 + 1


def item_size(kind: ListOf) -> int:
    return 4 if isinstance(kind.element, Number) else 2


def size_of(kind: Type) -> int:
    match kind:
        case SetOf(table):
            return 8 * words(table)
        case ListOf(_, most):
            return 8 + rounded(most * item_size(kind))
        case Ref(table):
            return 1 if table.size < 256 else 2
        case Number(low, high):
            return 1 if low >= 0 and high < 256 else 2 if low >= -(2**15) and high < 2**15 else 4
    return 1 if kind == TRUTH else 4


def most_picked(several: m.Several) -> int:
    assert isinstance(several.type, SetOf | ListOf) and isinstance(several.most.type, Number)
    return max(0, min(several.type.most, several.most.type.high))


def rounded(size: int) -> int:
    return (size + 7) // 8 * 8


def cells_of(stored: m.Field) -> int:
    """Each axis has a spare place for `none`."""
    return prod(axis.size + 1 for axis in stored.axes)


def cell_number(stored: m.Field, indices: tuple[int, ...]) -> int:
    cell = 0
    for index, axis in zip(indices, stored.axes, strict=True):
        cell = cell * (axis.size + 1) + index
    return cell


def cases(*parameters: m.Variable) -> int:
    """The entries of an array that has one for each set of arguments."""
    return prod(_cases(parameter.type) for parameter in parameters)


def _cases(kind: Type | None) -> int:
    if isinstance(kind, Ref):
        return kind.table.size + 1
    return 2 if kind == TRUTH else kind.high + 1 if isinstance(kind, Number) and kind.low >= 0 else _COUNTLESS


class Atlas(NamedTuple):
    """What a charted search keeps for one traveller: a survey, and then a chart for each goal."""

    places: SetOf
    has_costs: bool

    @staticmethod
    def of(search: m.Search) -> "Atlas":
        assert isinstance(search.start.type, SetOf)
        return Atlas(search.start.type, search.cost is not None)

    @property
    def rows(self) -> int:
        return self.places.table.size + 1

    @property
    def cell_size(self) -> int:
        return 4 if self.has_costs else size_of(Number(0, self.rows))

    @property
    def chart_size(self) -> int:
        return 8 + rounded(self.cell_size * self.rows)

    @property
    def survey_size(self) -> int:
        return 8 + self.rows * size_of(self.places) + rounded(4 * self.rows**2 * self.has_costs)

    @property
    def size(self) -> int:
        return self.survey_size + self.rows * self.chart_size


def entry_size(value: m.Routine, form: m.Form) -> int:
    """For one result in a table or a cache, with what tells whether it is there."""
    if isinstance(value.result, SetOf | ListOf):
        return 8 + size_of(value.result)
    return 4 if form == "tabulated" else 8 if shares_a_word(value.result) else 16


def shares_a_word(result: Type | None) -> bool:
    """Whether a cache keeps it in one word with its key, which must have bits enough left to be trusted."""
    return _cases(result) <= SHARED
