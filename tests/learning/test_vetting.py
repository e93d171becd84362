"""Finding the lists that wreck a written strategy when they are tuned."""

from random import Random

import numpy as np
import pytest

from scenarist.balance.learning.arena import Arena
from scenarist.balance.learning.rewards import WIN, Ledger
from scenarist.balance.learning.school import Lesson, School
from scenarist.balance.learning.training import learn
from scenarist.balance.learning.vetting import Vetting


@pytest.mark.parametrize("wreckers", [set(), {3}, {3, 17}])
@pytest.mark.parametrize("seed", range(3))
def test_just_the_wreckers_are_found(wreckers, seed):
    vetting, dice, found = Vetting(20), Random(seed), set()
    for _ in range(100):
        resting = vetting.resting(dice, 20)
        chances = [0.8 * 0.5 ** sum(~row[[*(wreckers - found)]]) for row in resting]
        rewards = np.array([WIN * (dice.random() < chance) for chance in chances])
        found |= {vetting.wrecker(resting, rewards)} - {None}
    assert found == wreckers


@pytest.mark.full
def test_a_strategy_that_compares_distances_is_not_spoiled():
    with Arena("wraith-king") as arena:
        school, seats = School(arena), tuple(arena.game.seats)
        plans = learn(school, Lesson(seats, 10_000, 2, together=True))
        written, learned = (
            Ledger(arena, *arena.outcomes([school.bout(players, 3, 0, 1000)])).wins(seats[0]).mean() / WIN
            for players in ({}, plans)
        )
    assert written > 0.75 and learned > written - 0.08
