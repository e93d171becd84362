"""The names that declarations introduce, each with its signature and its comment."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from scenarist.front.link.names import family_of
from scenarist.front.syntax.nodes import Node, Record, Word
from scenarist.language.types import TRUTH, ListOf, Number, Ref, SetOf, Type
from scenarist.support.diagnostics import Span

# The kinds of declaration that share their names with rules, and that `drop` removes.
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
    record: Record

    @property
    def title(self) -> str:
        return f"{self.symbol.owner}.{self.word}" if self.symbol.family == "field" else str(self.word)

    @cached_property
    def signature(self) -> str:
        record, span = self.record, self.record.span
        if self.kind in ("row", "window") or (self.kind == "side" and record["kind"] == "sides"):
            return f"{self.symbol.owner if self.kind == 'row' else self.kind} {self.word}"
        if self.kind == "field" and record["kind"] != "field":
            return f"field {self.symbol.owner}.{one_line(span.text)}"
        if record.get("columns") and self.kind == "table":
            return (
                f"table {self.word}({', '.join(one_line(column.span.text) for column in record['columns'])})"
            )
        if self.kind == "option":
            return (
                f"option {self.word}: {one_line(record['values'].span.text)} = {record['default'].span.text}"
            )
        if self.kind in ("const", "var", "field", "side", "grid"):
            return one_line(span.text)
        if "up to" in record:
            return f"{self.kind} {self.word} up to {record['up to'].span.text}"
        body = record.get("saying") or record.get("body")
        if not isinstance(body, Node):
            return f"{self.kind} {self.word}"
        if self.kind == "value" and body.kind != "block" and len(one_line(body.span.text)) <= _LONGEST_BODY:
            return one_line(span.text)
        return re.sub(r"\s*(:|=|saying)$", "", one_line(span.file.text[span.start : body.span.start]))

    @cached_property
    def about(self) -> str:
        if self.kind == "row":
            cells = (f"{column} {cell.span.text}" for column, cell in self.record.items() if column != "name")
            return ", ".join(cells)
        return str(self.record.get("description") or comment_on(self.record.span))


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


def flattened(declarations: Iterable[Record]) -> Iterator[Record]:
    """With those inside variants and `when` blocks."""
    for declared in declarations:
        yield declared
        yield from flattened(declared.get("declarations", []))


def definitions(declared: Record) -> Iterator[Definition]:
    kind, name, key = declared["kind"], declared.get("name"), family_of(declared)
    if kind in _ROWS_OF:
        for word in declared.get("names") or [name]:
            shown = _ROWS_OF[kind].lower()
            yield Definition(Symbol("row", str(word), _ROWS_OF[kind]), shown, word, declared)
    if not isinstance(name, Word):
        return
    if kind == "field":
        yield Definition(Symbol("field", str(name), str(declared["table"])), kind, name, declared)
    elif kind == "variant":
        yield Definition(Symbol("thing", str(name)), kind, name, declared)
    elif key is not None and key[0] in ("thing", "call", "table", "rule"):
        yield Definition(Symbol(key[0], str(name)), kind, name, declared)
    if kind in ("table", "grid", "piece", "extension"):
        for column in declared.get("columns", []) + declared.get("fields", []):
            yield Definition(Symbol("field", str(column["name"]), str(name)), "field", column["name"], column)
        for row in declared.get("rows", []):
            if "name" in row and row["name"].kind == "name":
                word = row["name"].parts[0]
                yield Definition(Symbol("row", str(word), str(name)), "row", word, row)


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
