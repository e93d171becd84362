"""Plays a few games in which every feature is recorded, to see which are worth a weight."""

from __future__ import annotations

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from scenarist.balance.learning.arena import Arena
from scenarist.balance.learning.bouts import Bout, Outcome
from scenarist.balance.learning.plans import Integers, Pick, Place, Plan, Scale
from scenarist.balance.learning.rewards import Ledger
from scenarist.language import plans as p

# These games are the same whatever the seed, so that a game has one set of features.
_SEED = 20_250
_FIRST_LOOK, _LONGEST_FIRST_LOOK = 8, 5000
_DECISIONS_A_BOUT, _MOST_GAMES_A_BOUT = 2000, 90
# Following what seats remember takes several times the work. A game that takes less than this can afford it.
_CHEAP = 3_000_000


@dataclass
class Sample:
    """What one list of terms has recorded."""

    place: Place
    games: int = 0
    options: int = 0
    # Each has a row for each option that was recorded.
    decisions: list[Integers] = field(default_factory=list)
    starts: list[Integers] = field(default_factory=list)
    figures: list[Integers] = field(default_factory=list)
    # For each term's slot, the work that it took in so many records.
    work: Counter[int] = field(default_factory=Counter)
    timed: int = 0
    too_dear: set[int] = field(default_factory=set)

    @property
    def size(self) -> int:
        return sum(map(len, self.decisions))


class Surveys:
    """Each is made once, when it is first needed."""

    def __init__(self, arena: Arena) -> None:
        self.arena, self._outcomes, limit = (
            arena,
            dict[tuple[str, bool], list[Outcome]](),
            arena.game.decision_limit,
        )
        bout = arena.bout({}, _SEED, 0, _FIRST_LOOK)
        (first,) = arena.outcomes(
            [bout._replace(surveyed=(), most_decisions=min(_LONGEST_FIRST_LOOK, limit))]
        )
        self.first_look = Ledger(arena, first)
        lengths = np.sort(self.first_look.decisions)
        self.work, self.length = first.work // (_FIRST_LOOK - 1), max(1, int(lengths[_FIRST_LOOK // 2]))
        self.remembers = first.has_remembered or self.work < _CHEAP
        longest = int(self.first_look.decisions[self.first_look.finished].max(initial=0))
        self.most_decisions = min(limit, max(2 * longest, min(4 * self.length, _LONGEST_FIRST_LOOK), 300))
        self._games_a_bout = 1 + max(2, min(_MOST_GAMES_A_BOUT, _DECISIONS_A_BOUT // self.length))

    @cached_property
    def _lists(self) -> dict[int, tuple[Scale, Place]]:
        return {
            first: (Scale(verb, heading), place)
            for heading, places in self.arena.catalogue.places.items()
            for place in places
            for verb, first in place.first_slots.items()
            if verb != "avoid"
        }

    def _bouts(self, seat: str, beside: bool) -> Iterator[Bout]:
        """Some take what the written strategy never would, to come to the choices that lie beyond."""
        arena, dice, games = self.arena, random.Random(_SEED), self._games_a_bout
        takes = [
            Scale("take", heading)
            for heading, one in arena.catalogue.candidates.items()
            if one.kind != "value"
        ]
        surveyed = tuple(at for at, (scale, _) in self._lists.items() if beside or scale.verb == "take")
        # Only random play is sure to change what the strategy leaves alone, but it can be slow.
        chances = (0, 0, 0.25, 0.25, *[1] * (self.work < _CHEAP)) if beside else (0.8,) * 4
        for number, chance in enumerate(chances):
            plan = Plan(beside, tuple((scale, "", 1) for scale in takes if dice.random() < chance))
            weights = arena.catalogue.weights(plan)
            weights[list(surveyed)] = p.SURVEYED
            bout = arena.bout({seat: arena.weighing(weights)}, _SEED, number * games, games)
            most = min(self.most_decisions, max(2 * self.length, 200))
            yield bout._replace(surveyed=surveyed, most_decisions=most, remembers=self.remembers)

    def samples(self, seats: Sequence[str], beside: bool) -> dict[Scale, Sample]:
        """Where a heading names several sites, the one that was met most stands for them all."""
        for seat in seats:
            if (seat, beside) not in self._outcomes:
                self._outcomes[seat, beside] = self.arena.outcomes([*self._bouts(seat, beside)])
        found, games = {first: Sample(place) for first, (_, place) in self._lists.items()}, 0
        for outcome in (outcome for seat in seats for outcome in self._outcomes[seat, beside]):
            for number, figures in enumerate(outcome.figures):
                _read(figures, games := games + 1, found, is_timed=number > 0)
            work = np.frombuffer(outcome.work_of_terms, "<i8").tolist()
            for first, sample in found.items():
                sample.games += len(outcome.figures) - 1
                if options := work[first + p.Count.OPTIONS]:
                    sample.options += options
                    own = {slot: work[first + slot] for slot in sample.place.work_slots.values()}
                    sample.work.update(own)
                    sample.too_dear.update(slot for slot in own if own[slot] >= p.MOST_WORK_SURVEYED)
        by_size = sorted(found.items(), key=lambda entry: entry[1].size)
        best = {self._lists[first][0]: sample for first, sample in by_size if sample.size}
        return {scale: best[scale] for scale, _ in self._lists.values() if scale in best}

    def picks(self, seat: str) -> list[Pick]:
        """What the seat was offered, and could do without. A choice that was never reached is left out."""
        catalogue = self.arena.catalogue
        places: dict[tuple[str, str | None], list[tuple[str, str]]] = defaultdict(list)
        for scale, sample in self.samples([seat], catalogue.has_strategy).items():
            one = catalogue.candidates[scale.heading]
            if scale.verb == "take" and one.kind == "action":
                places[one.name, None].append((scale.heading, ""))
            for feature in one.features if scale.verb == "take" else ():
                if feature.rows and feature.text in one.picks and feature.text in sample.place.columns:
                    column = np.concatenate(sample.figures)[:, sample.place.columns[feature.text]]
                    for row in (feature.rows[number - 1] for number in np.unique(column[column > 0])):
                        places[one.name, row].append((scale.heading, feature.term(row)))
        return [Pick(choice, option, tuple(where)) for (choice, option), where in places.items()]


def _read(figures: bytes, game: int, found: dict[int, Sample], is_timed: bool) -> None:
    words, starts, at = memoryview(figures).cast("i"), defaultdict(list), 0
    sizes = {first: p.record_size(sample.place.width) // 4 for first, sample in found.items()}
    while at < len(words):
        starts[words[at]].append(at)
        at += sizes[words[at]]
    whole = np.frombuffer(figures, "<i4")
    for first, places in starts.items():
        rows, sample = whole[np.add.outer(places, np.arange(sizes[first]))], found[first]
        sample.decisions.append(rows[:, 1].astype(np.int64) + (game << 32))
        sample.starts.append(rows[:, 2].astype(np.int64))
        sample.figures.append(rows[:, p.RECORD_HEAD // 4 :].copy().view("<i2").astype(np.int64))
        sample.timed += len(places) * is_timed
