"""How the rows of a grid are named. A compiled game keeps only the names, so they can also be read back."""

import re
from collections.abc import Iterator, Sequence
from itertools import product

from scenarist.language.make import unqualified
from scenarist.language.types import Table

SHORTEST_NUMBER = 4


def place_name(grid: Table, point: tuple[int, ...]) -> str:
    """Like c4, or 0304 in a numbered grid, or space_7 in a grid Space of one figure."""
    if len(point) == 1:
        return f"{_stem(grid.name)}{point[0]}"
    if grid.numbered:
        width = max(SHORTEST_NUMBER // 2, *(len(str(axis.high)) for axis in grid.axes))
        return "".join(str(figure).zfill(width) for figure in point)
    return _letters((point[0] - grid.axes[0].low) // grid.axes[0].step) + str(point[1])


def in_order(grid: Table, ranges: Sequence[range]) -> Iterator[tuple[int, ...]]:
    """Row by row; but column by column in a numbered grid, so that its names rise."""
    if grid.numbered:
        return product(*ranges)
    return (backward[::-1] for backward in product(*reversed(ranges)))


def points_of(rows: Sequence[str]) -> list[tuple[int, int]]:
    """The columns and rows that the names of a grid of two figures stand for; nothing for other names."""
    if all(row.isdecimal() and len(row) >= SHORTEST_NUMBER for row in rows):
        return [(int(row[: len(row) // 2]), int(row[len(row) // 2 :])) for row in rows]
    found = [re.fullmatch(r"([a-z]{1,2})(-?\d+)", row) for row in rows]
    if not all(found):
        return []
    letters = sorted({name[1] for name in found if name}, key=lambda column: (len(column), column))
    return [(letters.index(name[1]), int(name[2])) for name in found if name]


def _stem(table: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", unqualified(table)).lower() + "_"


def _letters(index: int) -> str:
    return (_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("a") + index % 26)
