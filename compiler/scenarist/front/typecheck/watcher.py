"""Lets an editor's tools see what each name was found to mean. A plain compilation looks away."""

from collections.abc import Iterable
from typing import Literal, Protocol

from scenarist.front.syntax.nodes import Node, Word
from scenarist.language.tree import Expr, Variable
from scenarist.language.types import Table, Type
from scenarist.support.diagnostics import Span

Sort = Literal["thing", "call", "table", "row", "field", "choice"]


class Surroundings(Protocol):
    """What a watcher may know of a `Scope`."""

    names: dict[str, Variable | None]
    in_test: bool
    in_display: bool
    describing: Table | None


class Watcher:
    def wants(self, span: Span) -> bool:
        """Whether to check this body, rule or drawing. With any left out, the program is not whole."""
        return True

    def local(self, scope: Surroundings, name: str, variable: Variable) -> None:
        """`name` is about to stand for `variable`. It is a `Word` if the author chose it."""

    def name(self, scope: Surroundings, word: Word, hint: Type | None) -> None:
        """A bare name is about to be looked up, where `hint` is wanted."""

    def found(self, word: Word, family: Sort, table: Table | None = None) -> None:
        """A word means one of the game's names; for a row or a field, that of `table`."""

    def checked(self, node: Node, meaning: Expr) -> None:
        """An expression as it is written, and what it was found to mean."""

    def missed(self, word: Word, known: Iterable[str]) -> None:
        """A word means nothing, where any of `known` could stand."""
