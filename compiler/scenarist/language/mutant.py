"""One small change to a game, which its tests ought to notice."""

from __future__ import annotations

from typing import Literal, NamedTuple

# It is switched off; or it is part of a condition, and now always yes or no; or it is another figure.
Change = Literal["off", "yes", "no", "figure"]


class Mutant(NamedTuple):
    """Plain data, so that it is the same mutant in the build for each set-up."""

    file: str
    start: int
    end: int
    change: Change
    words: str
    where: str
    written: int = 0
    figure: int = 0

    def holds(self, other: Mutant) -> bool:
        """Whether this takes away the text that the other changes."""
        is_around = self.file == other.file and self.start <= other.start and other.end <= self.end
        return is_around and self != other and self.change != "figure"
