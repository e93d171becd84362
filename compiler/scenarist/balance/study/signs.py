"""Why games are won: which tracked figures tell the winner, how early, and how often a lead is lost.

Each rule is chosen on half of the games and measured on the other half, so that none is flattered by luck.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import fmean, median_low

from scenarist.balance.study import estimates
from scenarist.balance.study.estimates import Estimate

# The result is mostly settled once a figure names this many winners, and halves the favourite's errors.
_MOSTLY = 0.8
FEWEST_GAMES = 30
# A lone team's rival.
THE_GAME = 1


@dataclass(frozen=True)
class Course:
    """One figure, through a game that had one winner."""

    number: int
    winner: int
    # At each sample: the figure of each team, or the one figure of them all.
    samples: Sequence[Sequence[int]]


@dataclass(frozen=True)
class Threshold:
    """Between two sides: `above` wins if the figure, or the first team's lead in it, is at least this."""

    least: int
    above: int

    def names(self, sample: Sequence[int]) -> int | None:
        return self.above if _lead(sample) >= self.least else 1 - self.above


@dataclass(frozen=True)
class Leader:
    """The team with the most wins, or with the least if `direction` is -1."""

    direction: int

    def names(self, sample: Sequence[int]) -> int | None:
        best = max(sample) if self.direction > 0 else min(sample)
        return sample.index(best) if sample.count(best) == 1 else None

    def margin(self, sample: Sequence[int]) -> int:
        second, first = sorted(self.direction * figure for figure in sample)[-2:]
        return first - second


def _lead(sample: Sequence[int]) -> int:
    return sample[0] - sum(sample[1:])


@dataclass(frozen=True)
class Sign:
    """A rule for one moment, counted from 0, and the other half of the games that went on after it."""

    moment: int
    rule: Threshold | Leader
    games: list[Course]
    favourite: int

    def named(self, course: Course) -> int:
        named = self.rule.names(course.samples[self.moment])
        return self.favourite if named is None else named

    @property
    def right(self) -> Estimate:
        return estimates.mean(self.named(one) == one.winner for one in self.games)

    @property
    def guessing(self) -> float:
        """How often it is right just to name the favourite."""
        return fmean(one.winner == self.favourite for one in self.games)

    @property
    def tells(self) -> bool:
        guessed = [one.winner == self.favourite for one in self.games]
        return estimates.gain(guessed, [self.named(one) == one.winner for one in self.games]).low > 0.02

    @property
    def settles(self) -> bool:
        right = self.right.value
        return right >= _MOSTLY and 1 - right <= (1 - self.guessing) / 2 and self.tells


def usual_length(courses: Sequence[Course]) -> int:
    return median_low(len(one.samples) for one in courses)


def sign_at(courses: Sequence[Course], moment: int, teams: int) -> Sign | None:
    # A game's last sample may come when it is over.
    going = [one for one in courses if len(one.samples) > moment + 1]
    if len(going) < 2 * FEWEST_GAMES or (teams > 2 and len(going[0].samples[0]) == 1):
        return None
    fitted = [(one.samples[moment], one.winner) for one in going[::2]]
    ((favourite, _),) = Counter(winner for _, winner in fitted).most_common(1)
    return Sign(moment, _leader(fitted) if teams > 2 else _threshold(fitted), going[1::2], favourite)


def _leader(games: Sequence[tuple[Sequence[int], int]]) -> Leader:
    return max(
        (Leader(1), Leader(-1)), key=lambda rule: sum(rule.names(at) == winner for at, winner in games)
    )


def _threshold(games: Sequence[tuple[Sequence[int], int]]) -> Threshold:
    """Of those that are right as often, the one nearest to a plain lead."""
    ordered = sorted((_lead(sample), winner) for sample, winner in games)
    # How often it is right to name the first team from this figure up.
    right = sum(winner == 0 for _, winner in ordered)
    rules = []
    for least, alike in groupby(ordered, key=lambda pair: pair[0]):
        for above, times in ((0, right), (1, len(games) - right)):
            rules.append((times, -abs(2 * least - 1), -above, Threshold(least, above)))
        right += sum(1 if winner else -1 for _, winner in alike)
    return max(rules, key=lambda rule: rule[:3])[3]


def settled_by(courses: Sequence[Course], teams: int) -> Sign | None:
    """It must hold at the next moment too, if there is one, so that one lucky moment does not pass."""
    signs = (sign_at(courses, moment, teams) for moment in range(usual_length(courses) - 1))
    for sign, following in pairwise([*signs, None]):
        if sign and sign.settles and (following is None or following.settles):
            return sign
    return None


def halfway(course: Course) -> Sequence[int]:
    return course.samples[(len(course.samples) - 1) // 2]


@dataclass(frozen=True)
class Race:
    """The games, of the other half, in which a team led halfway through."""

    rule: Leader
    games: list[Course]
    # In the first half, how often that team won.
    held: float

    @property
    def overtaken(self) -> list[Course]:
        return [one for one in self.games if self.rule.names(halfway(one)) != one.winner]

    @property
    def changes(self) -> float:
        """Of the lead, in a game."""
        leaders = ([n for n in map(self.rule.names, one.samples) if n is not None] for one in self.games)
        return fmean(sum(a != b for a, b in pairwise(some)) for some in leaders)


def race_in(courses: Sequence[Course]) -> Race | None:
    """None unless the lead is worth having, and is open to more than one team."""
    long = [one for one in courses if len(one.samples) > 1 and len(one.samples[0]) > 1]
    fitted = [(halfway(one), one.winner) for one in long[::2]]
    rule = _leader(fitted)
    leaders = [(leader, winner) for at, winner in fitted if (leader := rule.names(at)) is not None]
    games = [one for one in long[1::2] if rule.names(halfway(one)) is not None]
    if min(len(leaders), len(games)) < FEWEST_GAMES:
        return None
    held = estimates.mean(leader == winner for leader, winner in leaders)
    led, won = Counter(leader for leader, _ in leaders), Counter(winner for _, winner in leaders)
    by_chance = sum(led[team] * won[team] for team in led) / len(leaders) ** 2
    return Race(rule, games, held.value) if held.low > by_chance else None
