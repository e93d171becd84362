"""The names that declarations introduce, each with its signature and its comment."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from scenarist.front.link.claims import family_of
from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.nodes import Node, Word
from scenarist.language.types import TRUTH, ListOf, Number, Ref, SetOf, Type
from scenarist.support.diagnostics import Span

_LONGEST_BODY = 100
_TRAILING_COMMENT = re.compile(r'(?:"[^"]*"|[^"#])*#(.*[^|\s])\s*$')
_ROWS_OF = {"side": "Side", "sides": "Side", "windows": "Window", "spell": "Spell"}


class Symbol(NamedTuple):
    """One meaning of a name. The owner is the table of a row or field, or the place that declares a local."""

    family: str
    name: str
    owner: str = ""
    # Where sources may share the name: the one whose it is.
    home: str = ""

    @property
    def anywhere(self) -> Symbol:
        return self._replace(home="")


def local(word: Word) -> Symbol:
    return Symbol("local", str(word), f"{word.span.file.path}:{word.span.start}")


@dataclass(eq=False)
class Definition:
    symbol: Symbol
    kind: str
    word: Word
    # The declaration, column or row that the word names.
    record: s.Declaration | s.Row

    @property
    def title(self) -> str:
        return f"{self.symbol.owner}.{self.word}" if self.symbol.family == "field" else str(self.word)

    @cached_property
    def signature(self) -> str:
        span = self.record.span
        match record := self.record:
            case s.Row():
                return f"{self.symbol.owner} {self.word}"
            case s.Stored(kind="column" | "member"):
                return f"field {self.symbol.owner}.{one_line(span.text)}"
            case s.Table(kind="table") if record.columns:
                return f"table {self.word}({', '.join(one_line(one.span.text) for one in record.columns)})"
            case s.Option():
                return f"option {self.word}: {one_line(record.values.span.text)} = {record.default.span.text}"
            case s.Const() | s.Stored() | s.Side() | s.Table(kind="grid"):
                return one_line(span.text)
            case s.Table(up_to=Node() as most):
                return f"piece {self.word} up to {most.span.text}"
        body = record.saying or record.body if isinstance(record, s.Action) else record.body
        if body is None:
            return f"{self.kind} {self.word}"
        if self.kind == "value" and body.kind != "block" and len(one_line(body.span.text)) <= _LONGEST_BODY:
            return one_line(span.text)
        return re.sub(r"\s*(:|=|saying)$", "", one_line(span.file.text[span.start : body.span.start]))

    @cached_property
    def about(self) -> str:
        if isinstance(self.record, s.Row):
            cells = (
                f"{column} {cell.span.text}" for column, cell in self.record.cells.items() if column != "name"
            )
            return ", ".join(cells)
        return str(self.record.description or comment_on(self.record.span))


def one_line(code: str) -> str:
    code = re.sub(r'("[^"\n]*")|#.*', r"\1", code)
    return " ".join(re.sub(r"(?<=[(\[])\s*\n\s*", "", code).split())


def comment_on(span: Span) -> str:
    """The comment lines just above, or else the comment at the end of the first line."""
    *above, own = span.file.text[: span.start].split("\n")
    if own.strip() not in ("", "replace"):
        return ""
    lines: list[str] = []
    while above and above[-1].lstrip().startswith("#"):
        lines.insert(0, above.pop().strip().lstrip("#").strip())
    trailing = _TRAILING_COMMENT.match(span.place().excerpt)
    said = lines or ([trailing[1].strip()] if trailing else [])
    return " ".join(line for line in said if not line.startswith("lint:"))


def definitions(declared: s.Declaration) -> Iterator[Definition]:
    kind, name, key = declared.kind, declared.name, family_of(declared)
    if table := _ROWS_OF.get(kind):
        for word in declared.names if isinstance(declared, s.Roster) else filter(None, [name]):
            yield Definition(Symbol("row", str(word), table), table.lower(), word, declared)
    if name and key and key[0] in ("thing", "call", "table", "rule", "field"):
        owner = declared.table if isinstance(declared, s.Stored) else None
        yield Definition(Symbol(key[0], str(name), str(owner or "")), kind, name, declared)
    if isinstance(declared, s.Table):
        for column in declared.columns + declared.fields:
            yield Definition(Symbol("field", str(column.name), str(name)), "field", column.name, column)
        for row in declared.rows:
            if isinstance(cell := row.cells.get("name"), s.Name):
                yield Definition(Symbol("row", str(cell.word), str(name)), "row", cell.word, row)


def written(kind: Type) -> str:
    """A type as an author would write it."""
    match kind:
        case Number():
            return "number" if kind == Number() else kind.extent
        case Ref(table, optional):
            return f"{table.name} or none" if optional else table.name
        case SetOf(table):
            return f"set of {table.name}"
        case ListOf(element):
            return f"list of {written(element)}"
    return "yes/no" if kind == TRUTH else str(kind)
