"""The pieces of a parsed file. Each knows where it came from."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, ClassVar, Self, TypeVar, cast, dataclass_transform

from scenarist.support.diagnostics import ScenarioError, Span, error

T = TypeVar("T")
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


@dataclass_transform(eq_default=False, frozen_default=True)
class _Shaped:
    """Makes frozen classes as `dataclass` would, but at no cost when a command starts.

    A part that is not written is not stored, and reads as the class's default.
    """

    # The rule of the grammar that it is written by.
    kind: str
    FIELDS: ClassVar[tuple[str, ...]]

    def __init_subclass__(cls) -> None:
        cls.FIELDS = tuple(cls.__annotations__)
        for name in cls.FIELDS:
            setattr(cls, name, getattr(cls, name, None))
        cls.kind = re.sub(r"(?<=.)(?=[A-Z])", "_", cls.__name__).lower()

    def __init__(self, span: Span, *parts: object, **named: object) -> None:
        given = (*zip(self.FIELDS, parts, strict=False), *named.items())
        vars(self).update({name: part for name, part in given if part is not None}, span=span)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("The targets of one process share what is parsed, so nothing may change it.")


class Syntax(_Shaped):
    """Anything in `constructs`."""

    span: Span

    def but(self, **changes: object) -> Self:
        return type(self)(**{**vars(self), **changes})

    def entries(self) -> Mapping[str, object]:
        """What is written of it, under the keys that the schemas describe."""
        written = ((name.replace("_", " ").strip(), part) for name, part in vars(self).items())
        return {"kind": self.kind, **{key: part for key, part in written if key != "span"}}

    def children(self) -> list[Syntax]:
        return _constructs_in(vars(self).values(), [])

    def walk(self) -> Iterator[Syntax]:
        pending: list[Syntax] = [self]
        while pending:
            yield (part := pending.pop())
            _constructs_in(vars(part).values(), pending)


class Node(Syntax):
    """An expression, statement or type."""


def _constructs_in(parts: Iterable[object], found: list[Syntax]) -> list[Syntax]:
    for part in parts:
        if isinstance(part, Syntax):
            found.append(part)
        elif type(part) is tuple:
            _constructs_in(part, found)
        elif type(part) is dict:
            _constructs_in(part.values(), found)
    return found


def leaves(part: object) -> list[object]:
    """What tuples and dictionaries hold, however deep."""
    if type(part) is dict:
        part = tuple(part.values())
    return [leaf for item in part for leaf in leaves(item)] if type(part) is tuple else [part]


def mapped(part: T, change: Callable[[Any], object]) -> T:
    """A copy of a construct, tuple or dictionary, with each thing in it changed."""
    if isinstance(part, Syntax):
        return part.but(**{name: change(inner) for name, inner in vars(part).items()})
    if isinstance(part, dict):
        return cast(T, {change(key): change(item) for key, item in part.items()})
    return cast(T, tuple(map(change, part))) if isinstance(part, tuple) and type(part) is tuple else part


def reserved(name: Word) -> ScenarioError:
    return error("syntax", name.span, f"'{name}' is a word of the language.", "Choose another name.")
