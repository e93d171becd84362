"""No figure wraps or is cut: it is right, or the game stops with a fault."""

from fractions import Fraction
from math import ceil, floor, prod
from random import Random

import pytest
from scratch import compiled

from scenarist.matches.match import Match
from scenarist.runtime.engines import ENGINES
from scenarist.runtime.machine import Fault

BIG = "var a: number = 1000000000\ngrid C(x: 1..9, y: 1..1)\n"
WALK = "from: C(1, 1), step: n in C where n.x == here.x + 1"


def logged(folder, declarations, *steps):
    """The log, or the fault, on which both engines agree."""
    body = "".join(f"  {step}\n" for step in steps)
    game, outcomes = compiled(folder, f'{declarations}procedure play:\n{body}  draw "over"'), []
    for engine in ENGINES:
        try:
            outcomes.append(Match(game, 1, engine, (None,)).log())
        except Fault as fault:
            outcomes.append(fault.diagnostic)
    assert outcomes[0] == outcomes[1]
    return outcomes[0]


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ('log "{a + a + a}"', "3000000000 is out of range for text"),
        ("log a + a + a", "3000000000 is out of range for text"),
        ('log "{0 - a - a if a > 0 else 0}"', "-2000000000 is out of range"),
        ('log "{[1] + (a + a + a + a + 294967296)}"', "4294967296 is out of range"),
        ("let n: 0..100000 = position(200000, 1..a)", "200000 is out of range"),
        (f'log "{{route_length({WALK}, goal: C(9, 1), cost: a)}}"', "costs 1,000,000 or more"),
        (f'log "{{route_length({WALK}, goal: C(9, 1), cost: 125000)}}"', "costs 1,000,000 or more"),
    ],
)
def test_a_figure_that_does_not_fit_is_a_fault(tmp_path, step, message):
    assert message in logged(tmp_path, BIG, step).message


def test_figures_that_fit(tmp_path):
    shown = {
        "a + a + a - a - a": "1000000000",
        f"route_length({WALK}, goal: C(9, 1), cost: 124999)": "999992",
        f"route_length({WALK}, goal: C(9, 1), cost: a, within: a)": "1000000",
        f"route_length({WALK} and n.x < 9, goal: C(9, 1), cost: a)": "1000000",
        f"count(reachable({WALK}, cost: a))": "9",
        f"count(reachable({WALK}, cost: a / 4, within: a))": "5",
    }
    assert logged(tmp_path, BIG, *(f'log "{{{text}}}"' for text in shown)) == list(shown.values())


def modified(name, base, changes):
    lines = "".join(f"  modify {name} {change}\n" for change in changes)
    return f'value {name} gives number = {base}\nrule for_{name} "Changes":\n{lines}'


def test_stacked_multipliers_and_divisors_are_exact(tmp_path):
    dice = Random(1)
    cases = [(7, [110] * 5, [100] * 5, False), (1000, [107] * 30, [100] * 30, True)]
    cases.append((10**9, [10**9] * 3 + [0], [3], False))
    while len(cases) < 40:
        base, size = dice.randint(-999, 999), dice.choice((9, 200, 10**9))
        times, by = ([dice.randint(-size, size) or 1 for _ in range(dice.randint(n, 5))] for n in (0, 1))
        if abs(base * prod(times)) <= 10**9 * abs(prod(by)):
            cases.append((base, times, by, dice.random() < 0.5))
    declared = "".join(
        modified(f"v{n}", base, [f"* ({t})" for t in times] + [f"/ ({d}){' rounded up' * up}" for d in by])
        for n, (base, times, by, up) in enumerate(cases)
    )
    exact = [(ceil if up else floor)(Fraction(base * prod(times), prod(by))) for base, times, by, up in cases]
    assert exact[0] == 11
    assert logged(tmp_path, declared, *(f'log "{{v{n}}}"' for n in range(len(cases)))) == list(
        map(str, exact)
    )


@pytest.mark.parametrize(
    ("changes", "outcome"),
    [
        (["+ a", "+ a", "- a", "- a"], "7"),
        (["+ a", "+ a", "at most 9"], "9"),
        (["+ a"], "1000000007 is out of range for 'v'"),
        (["* a", "* a", "* a", "/ 7"], "beyond ±1,000,000,000"),
        (["/ 2", "/ (a - a)"], "divides by zero"),
    ],
)
def test_modifiers_at_the_limits(tmp_path, changes, outcome):
    found = logged(tmp_path, BIG + modified("v", 7, changes), 'log "{v}"')
    assert found == [outcome] if outcome.isdigit() else outcome in found.message
