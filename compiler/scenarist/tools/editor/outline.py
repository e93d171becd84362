"""A file's declarations as a tree."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.nodes import Word
from scenarist.support.diagnostics import Span
from scenarist.tools.editor.glossary import definitions, one_line


class Heading(NamedTuple):
    title: str
    kind: str
    detail: str
    whole: Span
    name: Span
    children: list[Heading]


def outline(declarations: Iterable[s.Declaration]) -> Iterator[Heading]:
    for declared in declarations:
        kind, whole = declared.kind, _trimmed(declared.span)
        name = declared.title if isinstance(declared, s.Header) else declared.name
        parts = [
            Heading(str(one.word), one.kind, "", one.word.span, one.word.span, [])
            for one in definitions(declared)
            if one.word is not name
        ]
        if kind in ("sides", "windows"):
            yield from parts
        elif kind not in ("note", "import"):
            parts += outline(declared.declarations)
            parts += map(_unnamed, declared.clauses)
            if isinstance(name, Word) and name.strip():
                title = (
                    f"{declared.table}.{name}"
                    if isinstance(declared, s.Stored) and declared.table
                    else str(name)
                )
                detail = str(
                    declared.form if isinstance(declared, s.Header) else declared.description or kind
                )
                yield Heading(title, kind, detail, whole, name.span, parts)
            else:
                yield _unnamed(declared)._replace(children=parts)


def _trimmed(span: Span) -> Span:
    """A block's span runs on over the blank lines and comments below it."""
    lines = span.text.split("\n")
    while len(lines) > 1 and lines[-1].strip()[:1] in ("", "#"):
        lines.pop()
    return Span(span.file, span.start, span.start + len("\n".join(lines)))


def _unnamed(declared: s.Declaration) -> Heading:
    whole = _trimmed(declared.span)
    first = whole.text.partition("\n")[0]
    title = one_line(first).removesuffix(":") or declared.kind
    return Heading(
        title, declared.kind, "", whole, Span(whole.file, whole.start, whole.start + len(first)), []
    )
