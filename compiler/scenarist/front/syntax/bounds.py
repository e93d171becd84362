"""The least and the most that the schemas allow a figure, for those that are not written as digits."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.nodes import Node, Syntax
from scenarist.support.conformance import schema_file
from scenarist.support.diagnostics import ScenarioError, Span, error


@dataclass(frozen=True)
class Bound:
    title: str
    hint: str
    least: int | None
    most: int | None

    @staticmethod
    def of(schema: dict[str, Any]) -> "Bound":
        return Bound(schema["title"], schema["description"], schema.get("minimum"), schema.get("maximum"))

    def broken_by(self, low: int, high: int, span: Span) -> ScenarioError | None:
        """The error, if no figure from `low` to `high` is allowed."""
        if self.least is not None and high < self.least:
            told = f"{'' if low == high else 'at most '}{high}, but cannot be below {self.least}"
        elif self.most is not None and low > self.most:
            told = f"{'' if low == high else 'at least '}{low}, but cannot be above {self.most}"
        else:
            return None
        return error("schema", span, f"The {self.title} is {told}.", self.hint)


def bounded(declared: s.Declaration) -> Iterator[tuple[Node, Bound]]:
    for path, bound in _bounds(declared.kind):
        parts: list[Any] = [declared]
        for key in path:
            if key is None:
                parts = [item for part in parts for item in part]
            else:
                tables = (part.entries() if isinstance(part, Syntax) else part for part in parts)
                parts = [entries[key] for entries in tables if key in entries]
        yield from ((part, bound) for part in parts)


@cache
def _bounds(kind: str) -> list[tuple[tuple[str | None, ...], Bound]]:
    """Each with the keys that lead to it. `None` stands for every item of a list."""
    schema = schema_file("document.schema.json")["$defs"][kind]
    pending: list[tuple[tuple[str | None, ...], dict[str, Any]]]
    pending = [((), schema_file(schema["$ref"]) if "$ref" in schema else schema)]
    for path, part in pending:
        pending += [((*path, key), inner) for key, inner in part.get("properties", {}).items()]
        pending += [((*path, None), part["items"])] if "items" in part else []
    return [(path, Bound.of(part)) for path, part in pending if "minimum" in part or "maximum" in part]
