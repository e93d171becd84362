"""How a study shares out its budget of games."""

from __future__ import annotations

from dataclasses import dataclass

# After the rounds, there must be so many times the games that confirm the result.
FINALS_KEPT = 6


def _clamped(wanted: float, least: int, most: int) -> int:
    return max(least, min(int(wanted), most))


def _part(budget: int, parts: int, least: int, most: int) -> int:
    return _clamped(budget / parts, _clamped(budget / 25, 1, least), most)


def opening_games(budget: int) -> int:
    """For each line-up of the first look at the game."""
    return _part(budget, 250, 40, 4000)


@dataclass(frozen=True)
class Sizes:
    # For one cell of the table of plans, for testing one reply, and for confirming the result.
    cell: int
    check: int
    final: int
    # For learning a reply, and the fewest with which a failure to find one counts for anything.
    reply: int
    enough: int
    # The rounds stop when the study has played this many.
    rounds: int

    @property
    def telling(self) -> int:
        """The fewest for learning with which a gain shows about how much there is to find."""
        return self.enough // 2

    @classmethod
    def of(cls, budget: int, teams: int, decisions: float, has_options: bool) -> Sizes:
        enough = _clamped(25 * decisions, 500, 6000)
        # Where a reply takes little of the budget, more goes to measuring, and there are more rounds.
        is_ample = budget >= 40 * enough
        measuring, (part, replies) = budget * (1 + is_ample), (0.75, 28) if is_ample else (0.65, 16)
        final = _part(measuring, 60, 200, 20_000)
        rounds = min(int(budget * (part if has_options else 1)), budget - FINALS_KEPT * final)
        reply = _clamped(max(rounds / replies, min(enough, rounds / 1.5 / teams)), 1, 10_000)
        return cls(
            _part(measuring, 400, 30, 2000), _part(measuring, 200, 100, 5000), final, reply, enough, rounds
        )
