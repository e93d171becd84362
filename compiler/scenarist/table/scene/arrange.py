"""Finds spots for places that have paths to each other but no column and row."""

from __future__ import annotations

from functools import lru_cache
from itertools import combinations
from math import copysign, cos, dist, sin, tau

from scenarist.table.scene.model import Scene

_ROUNDS = 60
_STEP, _NEAREST, _CLEAR = 1.6, 1.3, 0.75
Spots = list[tuple[float, float]]


def arrange_network(scene: Scene) -> None:
    if scene.places:
        return
    links = [
        (thing.id, mark.toward)
        for thing in scene.things.values()
        for mark in thing.marks
        if mark.kind == "path" and mark.toward in scene.things
    ]
    tables = {name.partition(":")[0] for link in links for name in link}
    names = [name for name, thing in scene.things.items() if name.partition(":")[0] in tables and thing.shown]
    numbers = {name: number for number, name in enumerate(names)}
    edges = tuple((numbers[a], numbers[b]) for a, b in links if a in numbers and b in numbers)
    for name, spot in zip(names, _spots(len(names), edges), strict=True):
        scene.things[name].column, scene.things[name].row = spot


@lru_cache(maxsize=8)
def _spots(count: int, edges: tuple[tuple[int, int], ...]) -> Spots:
    """Stress majorization: distances on the page come to match the steps between the places."""
    steps = _steps_between(count, edges)
    if count < 2:
        return [(0, 0)] * count
    ring = [(count * cos(tau * n / count) / 3, count * sin(tau * n / count) / 3) for n in range(count)]
    pairs = [*combinations(range(count), 2)]
    # One start may end in a tangle that another avoids.
    spots = min(
        (_relaxed(start, steps) for start in (_between_ends(steps, ring), ring)),
        key=lambda found: round(
            sum((dist(found[a], found[b]) / steps[a][b] - _STEP) ** 2 for a, b in pairs), 3
        ),
    )
    for _ in range(_ROUNDS // 4):
        _push_off_paths(spots, edges)
        _push_apart(spots)
    return spots


def _between_ends(steps: list[list[int]], ring: Spots) -> Spots:
    """Across, between the two places that are farthest apart; and down, between the next such pair."""
    pairs = [*combinations(range(len(steps)), 2)]
    west, east = max(pairs, key=lambda pair: steps[pair[0]][pair[1]])
    across = [far[west] - far[east] for far in steps]
    north, south = max(pairs, key=lambda p: 2 * steps[p[0]][p[1]] - abs(across[p[0]] - across[p[1]]))
    # A little of the ring parts those that would lie on one spot.
    return [
        (x + u / len(steps) / 9, far[north] - far[south] + v / len(steps) / 9)
        for x, far, (u, v) in zip(across, steps, ring, strict=True)
    ]


def _relaxed(start: Spots, steps: list[list[int]]) -> Spots:
    spots, count = list(start), len(start)
    for _ in range(_ROUNDS):
        for one in range(count):
            x = y = total = 0.0
            for other, (u, v) in enumerate(spots):
                if other != one:
                    weight = steps[one][other] ** -2
                    pull = _STEP * steps[one][other] / (dist(spots[one], (u, v)) or 1)
                    x += weight * (u + pull * (spots[one][0] - u))
                    y += weight * (v + pull * (spots[one][1] - v))
                    total += weight
            spots[one] = x / total, y / total
    return spots


def _push_off_paths(spots: Spots, edges: tuple[tuple[int, int], ...]) -> None:
    """A path that ran under a place would seem to lead there."""
    for ends in dict.fromkeys(tuple(sorted(edge)) for edge in edges):
        start, end = (complex(*spots[one]) for one in ends)
        for one, spot in enumerate(spots if start != end else []):
            along = (complex(*spot) - start) / (end - start)
            aside = along.imag * abs(end - start)
            if one not in ends and 0 < along.real < 1 and abs(aside) < _CLEAR:
                push = 1j * (end - start) / abs(end - start) * (copysign(_CLEAR, aside) - aside)
                spots[one] = spot[0] + push.real, spot[1] + push.imag


def _push_apart(spots: Spots) -> None:
    for one, other in combinations(range(len(spots)), 2):
        (x, y), (u, v) = spots[one], spots[other]
        if (gap := dist((x, y), (u, v))) < _NEAREST:
            push = (_NEAREST - gap) / 2
            across, down = (push * (x - u) / gap, push * (y - v) / gap) if gap else (push, 0)
            spots[one], spots[other] = (x + across, y + down), (u - across, v - down)


def _steps_between(count: int, edges: tuple[tuple[int, int], ...]) -> list[list[int]]:
    neighbours: list[set[int]] = [set() for _ in range(count)]
    for one, other in edges:
        neighbours[one].add(other)
        neighbours[other].add(one)
    found = []
    for start in range(count):
        steps, queue = {start: 0}, [start]
        for here in queue:
            for there in neighbours[here] - steps.keys():
                steps[there] = steps[here] + 1
                queue.append(there)
        found.append(steps)
    apart = 1 + max((far for steps in found for far in steps.values()), default=0)
    return [[steps.get(goal, apart) for goal in range(count)] for steps in found]
