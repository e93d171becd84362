"""Solves a table of plans: which each side should play, and how often."""

from collections.abc import Callable, Sequence
from math import fsum

# A side's place in each list of plans.
Places = tuple[int, ...]
_PARTS = 1000
# A plan with less weight than this is noise in the table.
_LEAST_WEIGHT = 0.01


def maximin(leads: Sequence[Sequence[float]]) -> tuple[list[float], list[float]]:
    """The equilibrium of a zero-sum table, in which the rows' side wants a high lead. It gives both mixes.

    Where several are as good, it takes the plans that do best all round, and then the latest. With the
    rounding, that keeps the answer from depending on the library's version or the processor.
    """
    turned = [[-lead for lead in column] for column in zip(*leads, strict=True)]
    return _safest(leads), _safest(turned)


def _safest(leads: Sequence[Sequence[float]]) -> list[float]:
    from scipy.optimize import linprog

    rows, columns = len(leads), len(leads[0])
    bonuses = [1e-3 * fsum(row) / columns + 1e-5 * ((n + 1) / rows) ** 0.5 for n, row in enumerate(leads)]
    # The unknowns are the rows' weights, and the lead that no column can hold them below.
    solved = linprog(
        c=[*(-bonus for bonus in bonuses), -1],
        A_ub=[[*(-row[column] for row in leads), 1] for column in range(columns)],
        b_ub=[0] * columns,
        A_eq=[[1] * rows + [0]],
        b_eq=[1],
        bounds=[(0, 1)] * rows + [(None, None)],
        method="highs-ds",
    )
    assert solved.success, solved.message
    parts = [round(round(float(w), 7) * _PARTS) if w >= _LEAST_WEIGHT - 1e-7 else 0 for w in solved.x[:rows]]
    return [part / sum(parts) for part in parts]


def walk(
    start: Places, plans: Sequence[int], payoff: Callable[[Places, int], float], least_gain: float
) -> list[Places]:
    """For any number of sides: each in turn switches to its best plan, if that gains enough.

    It gives the line-up that nobody leaves, or else the ring that they go round. It asks only for the cells
    on its way, where the whole table would take a power of the number of sides.
    """
    path: list[tuple[Places, int]] = []
    here, side = start, 0
    while (here, side) not in path:
        path.append((here, side))
        switches = [(*here[:side], plan, *here[side + 1 :]) for plan in range(plans[side])]
        payoffs = [payoff(switch, side) for switch in switches]
        if max(payoffs) > payoffs[here[side]] + least_gain:
            here = switches[payoffs.index(max(payoffs))]
        side = (side + 1) % len(plans)
    return list(dict.fromkeys(places for places, _ in path[path.index((here, side)) :]))
