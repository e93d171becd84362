"""The intervals of paired differences, on made-up games whose true difference is known."""

import random
from collections import Counter

import pytest

from scenarist.balance.differences import of_means, of_shares


def test_tangos_interval_matches_what_is_known_of_it():
    # With no pair that differs, it reaches z² / (n + z²) either way.
    none = of_shares(100, 40, 0, 0)
    assert (none.low, none.high, none.chance) == pytest.approx((-0.03699, 0.03699, 1), abs=1e-5)
    # With only gains, its far end is that of Wilson's interval for them.
    gains = of_shares(263, 100, 0, 81)
    assert (gains.before, gains.difference, gains.high) == pytest.approx(
        (100 / 263, 81 / 263, 0.3662), abs=1e-4
    )
    # It leaves out 0 just when McNemar's (gained - lost)² / (gained + lost) is above 3.84.
    assert of_shares(500, 0, 40, 59).low < 0 < of_shares(500, 0, 40, 60).low
    assert of_shares(500, 0, 40, 60).chance == pytest.approx(0.0455, abs=1e-4)
    assert (of_shares(3, 0, 0, 3).high, of_shares(3, 0, 3, 0).low) == (1, -1)


@pytest.mark.parametrize(
    ("games", "losing", "gaining"), [(200, 0.25, 0.25), (200, 0.1, 0.15), (200, 0, 0.02), (20, 0.1, 0.5)]
)
def test_the_interval_of_a_share_covers_the_truth(games, losing, gaining):
    dice, covered = random.Random(1), 0
    for _ in range(1000):
        pairs = Counter(dice.choices("lg=", [losing, gaining, 1 - losing - gaining], k=games))
        found = of_shares(games, 0, pairs["l"], pairs["g"])
        covered += found.low <= gaining - losing <= found.high
    assert 930 <= covered <= 985


@pytest.mark.parametrize(
    ("change", "truth", "most"),
    [
        (lambda dice: dice.gauss(1, 3), 1, 970),
        (lambda dice: dice.expovariate(0.1) - 10, 0, 975),
        # Student's plain interval fails these two, where few pairs differ, and often none.
        (lambda dice: 20 * (dice.random() < 0.08), 1.6, 1000),
        (lambda dice: -4 * (dice.random() < 0.008), -0.032, 1000),
    ],
)
def test_the_interval_of_a_mean_covers_the_truth(change, truth, most):
    dice, covered = random.Random(2), 0
    for _ in range(1000):
        before = [(dice.gauss(50, 3), 1) for _ in range(64)]
        found = of_means(before, [(value + change(dice), 1) for value, _ in before])
        covered += found.low <= truth <= found.high
    assert 930 <= covered <= most


def test_a_mean_is_over_the_values_of_its_own_run():
    found = of_means([(10, 2), (0, 0), (5, 1)], [(14, 2), (7, 1), (21, 3)])
    assert (found.before, found.after, found.low, found.high) == (5, 7, 2, 2)
    assert of_means([(10, 2), (0, 0)], [(14, 2), (7, 1)]) is None
