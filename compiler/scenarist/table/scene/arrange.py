"""Finds spots for places that have paths to each other but no column and row."""

from __future__ import annotations

from functools import lru_cache
from itertools import combinations
from math import cos, dist, sin, tau

from scenarist.table.scene.model import Scene

_ROUNDS = 60
_STEP, _NEAREST = 1.6, 1.3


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
def _spots(count: int, edges: tuple[tuple[int, int], ...]) -> list[tuple[float, float]]:
    """Stress majorization: distances on the page come to match the steps between the places."""
    steps = _steps_between(count, edges)
    spots = [(count * cos(tau * n / count) / 3, count * sin(tau * n / count) / 3) for n in range(count)]
    for _ in range(_ROUNDS if count > 1 else 0):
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
    for _ in range(_ROUNDS // 4):
        _push_apart(spots)
    return spots


def _push_apart(spots: list[tuple[float, float]]) -> None:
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
