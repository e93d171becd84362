"""Answers `x in Table where x.field == key` from an index: a set for each key, which writes keep true."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from scenarist.analysis.effects import Analysis
from scenarist.analysis.footprint import size_of
from scenarist.analysis.harmless import is_plain
from scenarist.language import tree as m
from scenarist.language.program import Program
from scenarist.language.types import Ref

_SMALLEST_TABLE = 9
_LARGEST_INDEX = 2**18


class _Candidate(NamedTuple):
    keys: int
    stored: m.Field
    lookup: m.Lookup


def index(program: Program, analysis: Analysis) -> Program:
    # Every game pays for an index, so the advice to bots in a choice may use one but never causes one.
    fields = frozenset(best.stored for part in analysis.parts(program) if (best := _best(part)))
    fields = fields.difference(program.varying)

    def marked(part: m.Node) -> m.Node:
        if type(part) is m.Query and (best := _best(part)) and best.stored in fields:
            return replace(part, lookup=best.lookup)
        return part

    return replace(program.rewritten(marked), indexed=fields) if fields else program


def _best(part: m.Node) -> _Candidate | None:
    """The more keys there are, the fewer rows each has."""
    if (
        type(part) is m.Query
        and type(part.source) is m.Everything
        and part.source.table.size >= _SMALLEST_TABLE
    ):
        return max(_candidates(part), key=lambda one: one.keys, default=None)
    return None


def _candidates(query: m.Query) -> Iterator[_Candidate]:
    # An index skips the tests before its own for some members, so those must be harmless.
    for place, test in enumerate(m.conjuncts(query.where)[: query.harmless_tests + 1]):
        if not isinstance(test, m.Binary) or test.operator != "==":
            continue
        for read, key in ((test.left, test.right), (test.right, test.left)):
            match read:
                case m.Read(field=m.Field(type=Ref(keys)), indices=[m.Local() as row], guarded=False) if (
                    row.variable is query.variable
                    and query.variable not in m.mentions(key)
                    # The key is worked out first, so no earlier test may be guarding it.
                    and (is_plain(key) or not (place or any(isinstance(p, m.Builtin) for p in m.walk(key))))
                    and keys.size * size_of(query.source.type) <= _LARGEST_INDEX
                ):
                    yield _Candidate(keys.size, read.field, m.Lookup(place, read is test.left))
