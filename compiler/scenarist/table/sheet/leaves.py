"""Spreads a map over as few pages as it can. Each fits on both A4 and Letter."""

import re
from dataclasses import dataclass
from math import ceil

from scenarist.table.scene.ink import element, line, moved

# In millimetres. A page repeats the last strip of those to its left and above it.
WIDTH, HEIGHT, OVERLAP = 190, 254, 10
_CROSS = 3


@dataclass(frozen=True)
class Leaf:
    title: str
    note: str
    drawing: str


def leaves(board: str, scale: float) -> list[Leaf]:
    """`scale` is the millimetres in one unit of the board's drawing."""
    box = re.search(r'viewBox="([^"]*)"', board)
    assert box
    width, height = map(float, box[1].split()[2:])
    drawn = board.replace("<svg ", f'<svg width="{width * scale:.3f}" height="{height * scale:.3f}" ', 1)
    width, height = width * scale, height * scale
    size = f"{width / 10:.0f} by {height / 10:.0f} cm"
    is_turned = _count(height, WIDTH) * _count(width, HEIGHT) < _count(width, WIDTH) * _count(height, HEIGHT)
    across, down = (HEIGHT, WIDTH) if is_turned else (WIDTH, HEIGHT)
    columns, rows = _count(width, across), _count(height, down)
    found: list[Leaf] = []
    for row in range(rows):
        for column in range(columns):
            (x, wide), (y, high) = _strip(width, columns, column), _strip(height, rows, row)
            joins = column > 0, row > 0, column + 1 < columns, row + 1 < rows
            whole = element("use", href="#map") if found else element("g", drawn, id="map")
            part = element("svg", moved((-x, -y), whole), _joins(wide, high, *joins), width=wide, height=high)
            page = element(
                "svg",
                moved((high, 0), part, turn=90) if is_turned else part,
                viewBox=f"0 0 {WIDTH} {HEIGHT}",
                style=f"width:{WIDTH}mm;height:{HEIGHT}mm",
            )
            if columns * rows == 1:
                return [Leaf("Map", size, page)]
            note = "Cut on the dashes, and lay cross on cross." if found else f"{size} in all. Start here."
            found.append(Leaf(f"Map: row {row + 1} of {rows}, column {column + 1} of {columns}", note, page))
    return found


def _count(length: float, page: float) -> int:
    return max(1, ceil((length - OVERLAP) / (page - OVERLAP)))


def _strip(length: float, count: int, place: int) -> tuple[float, float]:
    """Where a page's share starts, and its length. The shares are equal, so no page holds a mere sliver."""
    step = (length - OVERLAP) / count
    return place * step, step + OVERLAP


def _joins(width: float, height: float, left: bool, top: bool, right: bool, bottom: bool) -> str:
    """The line in the middle of each overlap. It is cut on the later page, and marked on both."""
    half, drawn = OVERLAP / 2, ""
    seams = [
        (left, True, (half, 0), (half, height)),
        (top, True, (0, half), (width, half)),
        (right, False, (width - half, 0), (width - half, height)),
        (bottom, False, (0, height - half), (width, height - half)),
    ]
    for is_there, is_cut, (x, y), (u, v) in seams:
        if not is_there:
            continue
        for share in (0.15, 0.85):
            a, b = x + (u - x) * share, y + (v - y) * share
            cross = line([(a - _CROSS, b), (a + _CROSS, b)]) + line([(a, b - _CROSS), (a, b + _CROSS)])
            drawn += element("path", d=cross, class_="cross")
        if is_cut:
            drawn += element("path", d=line([(x, y), (u, v)]), stroke_dasharray="2 1.5")
    return element("g", drawn, stroke="#000000", stroke_width=0.2, fill="none")
