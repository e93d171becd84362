"""What a check is given."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from scenarist.front.link.linker import Linked
from scenarist.front.link.setup import Setup
from scenarist.front.sources import Files
from scenarist.front.syntax.nodes import Record
from scenarist.language.program import Program
from scenarist.linter.meanings import Meanings
from scenarist.support.diagnostics import Span

T = TypeVar("T")


@dataclass(eq=False)
class Context:
    """One set-up of one target, which has no compile errors. Checks share it, and must not change it."""

    path: Path
    files: Files
    setup: Setup
    # False for the further set-ups that reach the target's own variants and `when` blocks.
    is_first: bool
    linked: Linked
    # Not woven: each rule is still a `Clause` of the routine that it names.
    program: Program
    meanings: Meanings
    # The own declarations, as written, that apply now and applied in no earlier set-up.
    new: list[Record]
    _shared: dict[object, Any] = field(default_factory=dict)

    def owns(self, span: Span) -> bool:
        """Whether this stands in the target, or in a file that the target includes."""
        return span.file in self.linked.own

    def shared(self, analysis: Callable[[Context], T]) -> T:
        """The result of an analysis that several checks need, worked out once."""
        if analysis not in self._shared:
            self._shared[analysis] = analysis(self)
        result: T = self._shared[analysis]
        return result
