"""Lists what `test --mutate` switches off, whether or not the present set-up applies it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from scenarist.front.syntax.nodes import Node, Record
from scenarist.support.diagnostics import Span


def mutants(declarations: list[Record]) -> dict[Span, str]:
    """What stands at each span that can be switched off, in words."""
    return {
        span: f"{what} ({Path(span.file.path).name}:{span.line})"
        for declared in declarations
        for span, what in _within(declared)
    }


def _within(part: Any) -> Iterator[tuple[Span, str]]:
    if isinstance(part, list):
        for item in part:
            yield from _within(item)
    elif isinstance(part, Node):
        for node in part.walk():
            if node.kind in ("require", "win", "draw", "loss"):
                yield node.span, _first_line(node.span)
    elif isinstance(part, Record) and part.get("kind") not in ("test", "script", "strategy"):
        if part.get("kind") in ("rule", "spell"):
            yield part.span, f"{part['kind']} {part['name']}"
        elif part.get("kind") in ("modify", "ending"):
            yield part.span, _first_line(part.span)
        yield from _within(list(part.values()))


def _first_line(span: Span) -> str:
    return " ".join(span.text.split("\n")[0].split())
