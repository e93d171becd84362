"""Which sources build on which, and so how near one is to another."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

from scenarist.support.diagnostics import Span


@dataclass(eq=False)
class Source:
    """A game, scenario, module or file of tests, with the files that it includes."""

    path: str
    label: str
    is_bundled: bool
    # The `use` or `extends` that brought it in.
    named_at: Span | None
    needs: list[Source] = field(default_factory=list)
    place: int = 0

    @property
    def order(self) -> tuple[bool, int]:
        """Bundled sources count as the earliest, so that a name which one gains hides none of an author's."""
        return not self.is_bundled, self.place

    @cached_property
    def seen(self) -> set[Source]:
        """Itself, and all that it builds on."""
        found = [self]
        for source in found:
            found += [needed for needed in source.needs if needed not in found]
        return set(found)

    def distance(self, other: Source) -> tuple[int, int, int]:
        """Itself; then the latest that it builds on; then the latest before it; then the first after it."""
        is_authors, place = other.order
        if other in self.seen or other.order < self.order:
            return (0 if other is self else 1 if other in self.seen else 2), -is_authors, -place
        return 3, is_authors, place
