"""The default budget: so much work, however many games that turns out to buy."""

from __future__ import annotations

# The instructions that two cores run in about ten minutes.
WORK = 12 * 10**12
# What a game costs outside the engine, as instructions.
_HOSTING = 10**6
_FEWEST_GAMES, _MOST_GAMES = 1000, 600_000
# The price of a game is its mean over the latest work: about this part of the whole.
_LATELY = 0.25


def _price(work: int) -> int:
    return max(WORK // _MOST_GAMES, min(work + _HOSTING, WORK // _FEWEST_GAMES))


class Purse:
    """Plans can make games several times dearer or cheaper than they first look."""

    def __init__(self, work_a_game: int) -> None:
        self._price = _price(work_a_game)
        # At each reckoning: the games so far, and what has been paid for them.
        self._marks = [(0, 0)]
        self._work = 0

    @property
    def budget(self) -> int:
        """In games at the latest price, as is `spent`."""
        return WORK // self._price

    @property
    def spent(self) -> int:
        return self._marks[-1][1] // self._price

    def reckon(self, games: int, work: int) -> None:
        """Both are totals for the study so far."""
        games_before, paid = self._marks[-1]
        if not (more := games - games_before):
            return
        paid += more * _price((work - self._work) // more)
        since, paid_then = max(mark for mark in self._marks if mark[1] <= max(0, paid - _LATELY * WORK))
        self._price, self._work = (paid - paid_then) // (games - since), work
        self._marks.append((games, paid))
