"""Lets an editor's tools see what each name was found to mean. A plain compilation looks away."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal

from scenarist.front.syntax.nodes import Node, Word
from scenarist.language.tree import Expr, Variable
from scenarist.language.types import Table, Type
from scenarist.support.diagnostics import Span

if TYPE_CHECKING:
    from scenarist.front.typecheck.scope import Scope
    from scenarist.front.typecheck.symbols import Symbols

Family = Literal["thing", "call", "table", "row", "field", "choice"]


class Watcher:
    def begin(self, symbols: Symbols) -> None:
        """The game's names, still to be filled in."""

    def wants(self, span: Span) -> bool:
        """Whether to check this body, rule or drawing. With any left out, the program is not whole."""
        return True

    def local(self, scope: Scope, name: str, variable: Variable) -> None:
        """`name` is about to stand for `variable`. It is a `Word` if the author chose it."""

    def name(self, scope: Scope, word: Word, hint: Type | None) -> None:
        """A bare name is about to be looked up, where `hint` is wanted."""

    def found(self, word: Word, family: Family, table: Table | None = None) -> None:
        """A word means one of the game's names; for a row or a field, that of `table`."""

    def checked(self, node: Node, meaning: Expr) -> None:
        """An expression as it is written, and what it was found to mean."""

    def missed(self, word: Word, known: Iterable[str]) -> None:
        """A word means nothing, where any of `known` could stand."""
