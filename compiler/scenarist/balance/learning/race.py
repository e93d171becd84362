"""Draws many leaps, and cuts the field again and again. The last is taken if it beats the plan as it is."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator
from functools import partial
from math import sqrt
from typing import NamedTuple

import numpy as np

from scenarist.balance.learning.leaps import Leap
from scenarist.balance.learning.plans import Integers
from scenarist.balance.learning.pupils import Pupil
from scenarist.balance.learning.rewards import Ledger
from scenarist.balance.learning.sparring import Sparring

# With fewer bouts than this, a race would tell nothing.
_FEWEST = 60
# This share of the games goes to new leaps, a bout for each, and so many at most are played at a time.
_DRAWING, _HEAT, _MOST_HEATS = 0.55, 10, 20
# One in so many goes on from the first round, and from each later one.
_FIRST_CUT, _CUT = 10, 4
# A leap that wins is raced against its own variations, in this share of the games again.
_VARYING = 0.6
_FINAL_ROUNDS, _PROOF = (15, 150), 2.2


class _Heats(NamedTuple):
    ledger: Ledger
    # For each heat.
    seats: list[str]


class Race:
    def __init__(self, sparring: Sparring, pupil: Pupil) -> None:
        self._sparring, self._pupil = sparring, pupil
        self._settings = {seat: pupil.settings(seat) for seat in pupil.seats}

    def run(self, share: float) -> Iterator[None]:
        """In about this share of the budget, and some more if it finds a leap."""
        pupil, dice = self._pupil, self._sparring.dice
        if self._sparring.bouts_in(share) < _FEWEST:
            return
        found = yield from self._best(share, lambda: pupil.leaper.draw(dice, pupil.taken), {})
        # The right list may have been changed in a poor way, which small steps would never get out of.
        if (
            found
            and self._sparring.bouts_in(share := min(share * _VARYING, 1 - self._sparring.progress))
            >= _FEWEST
        ):
            found = yield from self._best(share, partial(pupil.leaper.vary, dice, found), found)
        if found:
            pupil.take(found)
        yield

    def _best(self, share: float, draw: Callable[[], Leap], holder: Leap) -> Generator[None, None, Leap]:
        """The best of those drawn, if it clearly beats the holder; or else that."""
        sparring, leaps, opening = self._sparring, list[Leap](), []
        end, at_once = sparring.progress + share * _DRAWING, sparring.bouts_in(share / 10) // _HEAT
        while sparring.progress < end:
            heats = [[draw() for _ in range(_HEAT)] for _ in range(max(1, min(at_once, _MOST_HEATS)))]
            opening.append(self._play(heats))
            leaps += (leap for heat in heats for leap in heat)
            yield
        # These are read last of all, since the margin is fitted better by now.
        totals = np.concatenate([self._standings(heats).ravel() for heats in opening])
        field, purse = np.argsort(-totals, kind="stable")[: len(leaps) // _FIRST_CUT], len(leaps) // 6
        while len(field) > 1:
            heats_run = self._play([[leaps[number] for number in field]], max(2, purse // len(field)))
            totals[field] += self._standings(heats_run).sum(axis=0)
            field = field[np.argsort(-totals[field], kind="stable")][: max(1, len(field) // _CUT)]
            yield
        best, (fewest, most) = leaps[field[0]], _FINAL_ROUNDS
        # A leap that only loses less badly is often a dead end, so here the margin does not count.
        gains = self._rewards(self._play([[best, holder]], max(fewest, min(purse // 2, most))), False) @ [
            1,
            -1,
        ]
        return best if int(gains.sum()) > _PROOF * sqrt(int(gains @ gains)) else holder

    def _play(self, heats: list[list[Leap]], rounds: int = 1) -> _Heats:
        pupil, seats = self._pupil, list[str]()
        for heat in heats:
            among = [pupil.seats[(len(seats) + number) % len(pupil.seats)] for number in range(rounds)]
            bots = {seat: [pupil.bot(seat, self._settings[seat], leap) for leap in heat] for seat in {*among}}
            for seat in among:
                self._sparring.enter(seat, bots[seat])
            seats += among
        return _Heats(self._sparring.play(), seats)

    def _rewards(self, heats: _Heats, with_margin: bool = True) -> Integers:
        """A row for each heat."""
        each = {
            seat: self._sparring.rewards(heats.ledger, seat, with_margin).reshape(len(heats.seats), -1)
            for seat in self._pupil.seats
        }
        return np.array([each[seat][number] for number, seat in enumerate(heats.seats)])

    def _standings(self, heats: _Heats) -> Integers:
        rewards = self._rewards(heats)
        beyond_the_mean: Integers = rewards - rewards.sum(axis=1, keepdims=True) // rewards.shape[1]
        return beyond_the_mean
