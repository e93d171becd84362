"""What `tune` looks for: even sides, a share for a seat, a length, or several of those."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, sqrt
from typing import NamedTuple

from scenarist.balance.scores import student
from scenarist.balance.shares import Share, Standing
from scenarist.balance.simulation import Summary
from scenarist.bots.seats import seat_number
from scenarist.runtime.compiled.game import Game
from scenarist.support.diagnostics import UsageError, listing

_SHARE = re.compile(r"(.+?) *= *([0-9]{1,3}(?:\.[0-9]{1,9})?) *%")
_LENGTH = re.compile(r"length *= *([0-9]{1,9})")


class Miss(NamedTuple):
    # How far off it is: in shares, or in parts of the length that is wanted.
    gap: Share
    # For each thing aimed at, the side of it that the games fall on.
    leaning: tuple[object, ...]


@dataclass(frozen=True)
class Aim:
    is_even: bool = True
    # Of the wins, as the verdict counts them.
    shares: tuple[tuple[str, float], ...] = ()
    # The mean of the decisions in a finished game.
    length: int | None = None

    @property
    def is_about_wins(self) -> bool:
        return self.is_even or bool(self.shares)

    def __str__(self) -> str:
        parts = ["even"] * self.is_even + [f"{seat} winning {100 * share:g}%" for seat, share in self.shares]
        return listing(parts + ([f"{self.length:,} decisions a game"] if self.length else []))

    def miss(self, standing: Standing, summary: Summary) -> Miss:
        """The widest gap counts."""
        parts = [(standing.gap, standing.leader)] * self.is_even
        found = [_off(_share_of(seat, standing), wanted, 1) for seat, wanted in self.shares]
        if self.length:
            found.append(_off(mean_length(summary), self.length, self.length))
        gaps, leanings = zip(*parts, *found, strict=True)
        gap = Share(
            max(one.share for one in gaps), max(one.low for one in gaps), max(one.high for one in gaps)
        )
        return Miss(gap, leanings)

    def reached(self, standing: Standing, summary: Summary) -> str:
        """What the games gave, for all but evenness, which the verdict tells."""
        whole = "finished games" if standing.is_against_the_game else "wins"
        parts = [f"{seat} has {_share_of(seat, standing)} of the {whole}" for seat, _ in self.shares]
        return listing(
            parts + ([f"a game takes {length_in_words(summary)} decisions"] if self.length else [])
        )


EVEN = Aim()


def _share_of(seat: str, standing: Standing) -> Share:
    return next((share for team, share in standing.shares.items() if seat in team), Share(0.0, 0.0, 0.0))


def _off(found: Share, wanted: float, unit: float) -> tuple[Share, bool]:
    below, above = (wanted - found.low) / unit, (found.high - wanted) / unit
    return Share(
        abs(found.share - wanted) / unit, max(0, -below, -above), max(below, above)
    ), found.share > wanted


def mean_length(summary: Summary) -> Share:
    lengths = [(alike.course.decisions, alike.games) for alike in summary.courses if alike.course.result]
    games = sum(times for _, times in lengths)
    mean = sum(length * times for length, times in lengths) / max(games, 1)
    if games < 2:
        return Share(mean, 0.0, inf)
    spread = sum((length - mean) ** 2 * times for length, times in lengths) / (games - 1)
    reach = student(games - 1) * sqrt(spread / games)
    return Share(mean, max(0.0, mean - reach), mean + reach)


def length_in_words(summary: Summary) -> str:
    length = mean_length(summary)
    return f"{length.share:,.1f}" + f" ({length.low:,.1f} to {length.high:,.1f})" * (length.high < inf)


def aim_of(game: Game, asked: Sequence[str]) -> Aim:
    """Reads `even`, `SEAT=60%` and `length=200`."""
    wanted: dict[str | None, float] = {}
    for words in (words.strip() for words in asked if words.strip() != "even"):
        if (share := _SHARE.fullmatch(words)) and float(share[2]) <= 100:
            seat_number(game, share[1])
            about, figure = share[1], float(share[2]) / 100
        elif (length := _LENGTH.fullmatch(words)) and int(length[1]):
            about, figure = None, int(length[1])
        else:
            raise UsageError(
                f"'{words}' is nothing to aim at. Write even, a share of the wins such as "
                f"{[*game.seats, 'red'][0]}=60%, or a number of decisions such as length=200."
            )
        if wanted.setdefault(about, figure) != figure:
            raise UsageError(f"There are two aims for {about or 'the length'}. Keep one.")
    shares = tuple((seat, share) for seat, share in wanted.items() if seat)
    is_even = not wanted or "even" in map(str.strip, asked)
    if is_even and shares:
        raise UsageError(f"Aim at even sides or at a share for {shares[0][0]}, not at both.")
    return Aim(is_even, shares, int(wanted.get(None, 0)) or None)
