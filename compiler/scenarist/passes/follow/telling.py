"""Finds what a text teaches those who hear it."""

from collections.abc import Iterator
from functools import cache
from typing import Literal

from scenarist.analysis.copies import applied, is_copy, spelt_out, stripped
from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.program import Program
from scenarist.language.types import TEXT, Ref, Table, table_of

_DEEPEST = 4
# A bare hidden field is read only by those who can see it.
Terms = Literal["to all", "if seen", "unless secret"]


class Lessons:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._described = cache(self._in_description)

    def of(self, text: m.Expr, depth: int = 0) -> Iterator[tuple[m.Expr, Terms]]:
        """Each thing that it names, and on what terms."""
        match text:
            case m.Builtin(op=ops.MASKED):
                for thing, terms in self.of(text.arguments[0], depth) if not text.arguments[1:] else ():
                    yield thing, "unless secret" if terms == "to all" else terms
                return
            case m.Builtin(op=ops.TEXT):
                for part in text.arguments:
                    yield from self.of(part, depth)
                return
            case m.Call() if text.type == TEXT:
                if depth < _DEEPEST and (formula := self._program.formula(text.routine)):
                    yield from self.of(applied(formula, text), depth + 1)
                return
            case m.Openly():
                thing = stripped(spelt_out(self._program, text.value))
                if is_copy(thing):
                    yield thing, "to all"
                return
            case m.Convert():
                yield from self.of(text.value, depth)
                return
            case m.Read(indices=[row]) if text.type == TEXT and text.field.name == "title":
                yield from self.of(row, depth)
                return
            case m.Read():
                yield from ((read, "if seen") for read in _hidden_in(text))
            case _ if is_copy(thing := stripped(spelt_out(self._program, text))):
                table = table_of(text.type)
                # A description that hangs on its reader may not say which row it is.
                if table is None or table.kind == "piece" or not self._described(table)[1]:
                    yield thing, "to all"
        if isinstance(text.type, Ref) and isinstance(text, m.Local | m.Read):
            for stored in self._described(text.type.table)[0]:
                yield m.Read(stored.type, text.span, stored, (text,), lenient=True), "if seen"

    def _in_description(self, table: Table) -> tuple[list[m.Field], bool]:
        """The hidden fields of a row that its `describe` may show, and whether that asks who reads it."""
        pending, seen, fields, asks = [self._program.describers.get(table)], set[m.Routine](), [], False
        while pending:
            if (routine := pending.pop()) is None or routine in seen:
                continue
            seen.add(routine)
            for part in m.walk(*self._program.body(routine)):
                pending += [part.routine] if isinstance(part, m.Call) and part.type == TEXT else []
                asks |= isinstance(part, m.Builtin) and part.op is ops.VIEWER
                if isinstance(part, m.Read) and part.field.seen_by and part.field.axes == (table,):
                    fields.append(part.field)
        return [*dict.fromkeys(fields)], asks


def _hidden_in(read: m.Expr) -> Iterator[m.Read]:
    if isinstance(read := m.unconverted(read), m.Read):
        for index in read.indices:
            yield from _hidden_in(index)
        yield from [read] * bool(read.field.seen_by)
