"""The memory by which the host steers the bots of a build for `lint --play`. It is no part of the state."""

from dataclasses import dataclass

# Chances are so many in this many.
CERTAIN = 16
MOST_CHOICES = 4096


@dataclass(frozen=True)
class Probe:
    start: int
    actions: int

    @property
    def eagerness(self) -> int:
        """A byte for each seat: the chance that it will not pass, if it can do anything else."""
        return self.start

    @property
    def idleness(self) -> int:
        """A byte for each seat: the chance that it passes where it may."""
        return self.start + 32

    @property
    def favours(self) -> int:
        """A byte for each action: the chance that it is tried before the others."""
        return self.start + 64

    @property
    def asked(self) -> int:
        """A byte for each choice, which is set when it is decided. Choices past the most share the last."""
        return self.favours + self.actions + 1

    @property
    def size(self) -> int:
        return self.asked + MOST_CHOICES - self.start
