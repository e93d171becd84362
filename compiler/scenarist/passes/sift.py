"""Makes a query's tests for a whole set at once, where each is a set to keep or drop.

Such a set is a bucket of an index, a set that the test names, or one that is worked out now.
"""

from dataclasses import replace
from functools import reduce
from typing import cast

from scenarist.analysis.effects import HEEDED, Analysis
from scenarist.analysis.footprint import words
from scenarist.analysis.harmless import Faults
from scenarist.analysis.statics import Statics, is_small, listed
from scenarist.analysis.weights import Weights
from scenarist.language import make, ops
from scenarist.language import tree as m
from scenarist.language.evaluator import OPERATORS
from scenarist.language.program import Program
from scenarist.language.types import TRUTH, Number, Ref, SetOf, Table, Type

_SMALLEST_TABLE, _MOST_WORDS, _MOST_KEYS = 9, 8, 400
_TURNED = {"==": "==", "!=": "!=", "<": ">", ">": "<", "<=": ">=", ">=": "<="}


def sift(program: Program, analysis: Analysis) -> Program:
    if not is_small(analysis):
        return program
    sifter = Sifter(program, analysis)
    return sifter.with_indexes(program.mapped(sifter.changed))


def suits(table: Table) -> bool:
    return table.kind != "piece" and table.size >= _SMALLEST_TABLE and words(table) <= _MOST_WORDS


def _everything(table: Table, part: m.Part) -> m.Expr:
    return m.Everything(SetOf(table), part.span, table)


def _bucket(stored: m.Field, key: m.Expr) -> m.Query:
    table = stored.axes[0]
    row = m.Variable("row", Ref(table))
    test = m.Binary(
        TRUTH, key.span, "==", m.Read(stored.type, key.span, stored, (make.local(row, key.span),)), key
    )
    return m.Query(SetOf(table), key.span, row, _everything(table, key), test, lookup=m.Lookup(0, True))


class Sifter:
    def __init__(self, program: Program, analysis: Analysis) -> None:
        self._program, self._analysis = program, analysis
        self._statics, self._weights = Statics(program, analysis), Weights(program, analysis)
        self.is_harmless = Faults(program, analysis).is_harmless

    def with_indexes(self, program: Program) -> Program:
        queries = (part for part in self._analysis.parts(program) if isinstance(part, m.Query))
        used = {query.lookup.parts(query)[0] for query in queries if query.lookup}
        return replace(program, indexed=program.indexed | used)

    def changed(self, part: m.Node) -> m.Node:
        """From the top down, since the facts are about the old nodes."""
        match part:
            case m.Builtin(op=ops.ANY | ops.COUNT, arguments=[m.Query() as answers]):
                if (query := _as_filter(answers)) and (sifted := self._query(query)):
                    return replace(part, arguments=(sifted,))
            case m.Query() if sifted := self._query(part):
                return sifted
        return m.mapped(part, self.changed)

    def _query(self, query: m.Query) -> m.Expr | None:
        kind, tests = query.source.type, m.conjuncts(query.where)
        if not isinstance(kind, SetOf) or not suits(kind.table) or (query.lookup and len(tests) == 1):
            return None
        source, left = cast(m.Expr, self.changed(query.source)), list[m.Expr]()
        if self._may_stop_early(source):
            return None
        for place, test in enumerate(tests):
            # To go ahead of other tests, neither it nor they may fault.
            may_go = not left or all(map(self.is_harmless, [*left, test]))
            if may_go and (kept := self.sifted(source, query.variable, test)):
                source = kept
            elif query.lookup and place == query.lookup.test:
                return None
            else:
                left.append(test)
        if len(left) == len(tests):
            return None
        if not left and query.each is None:
            return source
        harmless = next((n for n, test in enumerate(left) if not self.is_harmless(test)), len(left))
        rest = replace(query, where=make.both(*left) if left else None, harmless_tests=harmless, lookup=None)
        return m.mapped(rest, lambda child: source if child is query.source else self.changed(child))

    def _may_stop_early(self, things: m.Expr) -> bool:
        """Its reader may need only its first members, which sifting would not allow for."""
        if isinstance(things, m.Call) and self._weights.is_small(things.routine):
            body = self._program.formula(things.routine)
            return body is not None and self._may_stop_early(cast(m.Expr, self.changed(body)))
        if isinstance(things, m.Query):
            return not (things.lookup and things.each is None and len(m.conjuncts(things.where)) == 1)
        return isinstance(things, m.Convert)

    def sifted(self, things: m.Expr, row: m.Variable, test: m.Expr) -> m.Expr | None:
        """Those of the things that pass the test, if that needs no loop."""
        effects, kind = self._analysis.of(test), things.type
        assert isinstance(kind, SetOf)
        is_noted = any(isinstance(part, m.Recalled) and part.use for part in m.walk(test))
        if effects.does or effects.writes or HEEDED in effects.reads or is_noted:
            return None
        if (passing := self._passing(kind, row, test)) is None:
            return None
        is_whole = isinstance(things, m.Everything) and all(self.is_harmless(key) for key in passing[1])
        if is_whole:
            return passing[0]
        return m.Sift(kind, things.span, (things, passing[0]), all(map(self.is_harmless, passing[1])))

    def _passing(self, kind: SetOf, row: m.Variable, test: m.Expr) -> tuple[m.Expr, list[m.Expr]] | None:
        """All the rows that pass, and the parts of the test that are still worked out in play."""
        span = test.span

        def others(found: tuple[m.Expr, list[m.Expr]] | None) -> tuple[m.Expr, list[m.Expr]] | None:
            everything = _everything(kind.table, test)
            return found and (m.Builtin(kind, span, ops.WITHOUT, (everything, found[0])), found[1])

        if (answers := self._by_row(kind, row, test)) is not None:
            return m.Const(kind, span, tuple(n for n, holds in answers.items() if holds)), []
        match test:
            case m.Builtin(op=ops.NOT, arguments=[inner]):
                return others(self._passing(kind, row, inner))
            case m.Builtin(op=ops.IN, arguments=[m.Local(variable=member), m.Expr(type=SetOf()) as things]):
                if member is row and row not in m.mentions(things):
                    whole = cast(m.Expr, self.changed(things))
                    # Of a query, only the one member would be tested.
                    is_safe = self.is_harmless(things) or isinstance(things, m.Call | m.Read)
                    return (whole, [things]) if is_safe and not self._may_stop_early(whole) else None
            case m.Binary(operator="and" | "or"):
                ours, theirs = (self._passing(kind, row, one) for one in (test.left, test.right))
                if ours and theirs and all(map(self.is_harmless, theirs[1])):
                    both = (ours[0], theirs[0])
                    is_and = test.operator == "and"
                    joined = (
                        m.Sift(kind, span, both, True) if is_and else m.Builtin(kind, span, ops.JOIN, both)
                    )
                    return joined, ours[1] + theirs[1]
            case m.Binary(operator=sign) if sign in _TURNED:
                for own, how, key in ((test.left, sign, test.right), (test.right, _TURNED[sign], test.left)):
                    if row in m.mentions(key):
                        continue
                    new = cast(m.Expr, self.changed(key))
                    if how in ("==", "!=") and (stored := self._indexable(row, own)):
                        found: tuple[m.Expr, list[m.Expr]] = _bucket(stored, new), [key]
                        return found if how == "==" else others(found)
                    if (figures := self._by_row(kind, row, own)) and (band := _band(kind, figures, how, new)):
                        return band, [key]
        return None

    def _indexable(self, row: m.Variable, part: m.Expr) -> m.Field | None:
        match part:
            case m.Read(field=m.Field(type=Ref(keys), seen_by=None) as stored, indices=[m.Local() as index]):
                is_fit = keys.size <= _MOST_KEYS and stored not in self._program.varying
                return stored if is_fit and index.variable is row else None
        return None

    def _by_row(self, kind: SetOf, row: m.Variable, part: m.Expr) -> dict[int, int] | None:
        if m.mentions(part) != {row}:
            return None
        # The name may be one that can hold none, which is in no set.
        one = m.Variable(row.name, kind.element)
        part = m.rewritten(
            part, lambda p: make.local(one, p.span) if isinstance(p, m.Local) and p.variable is row else p
        )
        results = self._statics.results(part, [one])
        if results is None or not all(isinstance(result, int) for result in results):
            return None
        return {n: cast(int, result) for n, result in enumerate(results) if n}


def _band(kind: SetOf, figures: dict[int, int], sign: str, key: m.Expr) -> m.Expr | None:
    """The rows whose figures compare so with the key. Keys beyond the figures are all alike."""
    low, high = min(0, min(figures.values()) - 1), max(0, max(figures.values()) + 1)
    if high - low > _MOST_KEYS:
        return None
    held: Type = Number(low, high)
    limits = (("max", make.number(low, key.span)), ("min", make.number(high, key.span)))
    key = reduce(lambda so_far, limit: m.Binary(held, key.span, limit[0], so_far, limit[1]), limits, key)  # type: ignore[arg-type]
    passes = OPERATORS[sign]
    sets = [tuple(row for row, own in figures.items() if passes(own, n)) for n in range(low, high + 1)]
    return listed(kind, sets, [key])


def _as_filter(answers: m.Query) -> m.Query | None:
    """`any(test for x in things)` asks the same as `any(x in things where test)`, and likewise `all`."""
    inner, wanted = answers.source, answers.where
    if not isinstance(inner, m.Query) or inner.each is None or inner.flatten or answers.each is not None:
        return None
    match wanted:
        case m.Local() if wanted.variable is answers.variable:
            test = inner.each
        case m.Builtin(op=ops.NOT, arguments=[m.Local() as answer]) if answer.variable is answers.variable:
            test = make.negation(inner.each)
        case _:
            return None
    where = make.both(*m.conjuncts(inner.where), test)
    return replace(inner, type=inner.source.type, where=where, each=None, harmless=answers.harmless)
