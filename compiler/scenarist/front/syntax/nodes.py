"""The pieces of a parsed file. Each knows where it came from."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from scenarist.support.diagnostics import ScenarioError, Span, error

# In an expression, each of these is always the language's own word.
RESERVED = ("yes", "no", "none", "not", "pass")
SHEET_ENDINGS = (".csv", ".tsv")


class Word(str):
    """A name, a keyword or the inside of a quotation."""

    span: Span


def word(text: str, span: Span) -> Word:
    made = Word(text)
    made.span = span
    return made


@dataclass(slots=True, eq=False)
class Node:
    """An expression, statement or type. `kind` and `parts` follow the grammar's rule."""

    kind: str
    parts: tuple[Any, ...]
    span: Span

    def walk(self) -> Iterator[Node]:
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            for part in node.parts:
                if type(part) is Node:
                    pending.append(part)


class Record(dict[str, Any]):
    """A declaration, or a part of one, with the keys that the schemas describe."""

    span: Span


def record(span: Span, **entries: Any) -> Record:
    made = Record({key: value for key, value in entries.items() if value is not None})
    made.span = span
    return made


def reserved(name: Word) -> ScenarioError:
    return error("syntax", name.span, f"'{name}' is a word of the language.", "Choose another name.")
