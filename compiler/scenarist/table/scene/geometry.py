"""Where each place lies on the page, and its outline. A usual place is about 100 across."""

from __future__ import annotations

from dataclasses import dataclass
from math import atan2, cos, degrees, hypot, radians, sin
from statistics import median
from zlib import crc32

from scenarist.table.scene.ink import Point, figure, line, reused
from scenarist.table.scene.model import Thing

_HEX_RADIUS = 100 / 3**0.5
# How far one column and one row reach. Hexagons count half hexes along their flat sides.
_STEPS = {"hexagon": (1.5 * _HEX_RADIUS, 50.0), "pointed hexagon": (50.0, 1.5 * _HEX_RADIUS)}
_COAST_POINTS = 4


def toward(angle: float, reach: float, start: Point = (0, 0)) -> Point:
    return start[0] + reach * sin(radians(angle)), start[1] - reach * cos(radians(angle))


@dataclass(frozen=True)
class Plot:
    shape: str
    centre: Point
    width: float = 100
    height: float = 100

    @reused
    def bearing(self, other: Plot) -> float:
        return degrees(atan2(other.centre[0] - self.centre[0], self.centre[1] - other.centre[1])) % 360

    @reused
    def rim(self, angle: float) -> Point:
        """Where the edge lies in this direction."""
        x, y = toward(angle, 1)
        across, down = abs(2 * x / self.width), abs(2 * y / self.height)
        if self.shape in _STEPS:
            return toward(angle, 50, self.centre)
        is_round = self.shape in ("circle", "island")
        return toward(angle, 1 / (hypot(across, down) if is_round else max(across, down)), self.centre)

    @reused
    def side(self, angle: float) -> list[Point]:
        if self.shape == "land":
            return self._coast(round(angle / 90) % 4)
        half = _HEX_RADIUS / 2 if self.shape in _STEPS else abs(toward(angle, 1)[0]) * self.height / 2
        half += 0 if self.shape in _STEPS else abs(toward(angle, 1)[1]) * self.width / 2
        return [toward(angle + turn, half, self.rim(angle)) for turn in (-90, 90)]

    @property
    @reused
    def outline(self) -> str:
        (x, y), across, down = self.centre, self.width / 2, self.height / 2
        if self.shape in _STEPS:
            first = 30 if self.shape == "hexagon" else 0
            return line((toward(first + 60 * n, _HEX_RADIUS, self.centre) for n in range(6)), closed=True)
        if self.shape == "land":
            return line((point for side in range(4) for point in self._coast(side)[1:]), closed=True)
        if self.shape == "circle":
            arc = f"a{figure(across - 4)} {figure(down - 4)} 0 1 0 "
            halves = (f"{arc}{figure(way * (2 * across - 8))} 0" for way in (1, -1))
            return line([(x - across + 4, y)]) + "".join(halves) + "Z"
        if self.shape == "island":
            return self._shore()
        gap = 5 if self.shape == "space" else 0
        return line(_corners(self.centre, across - gap, down - gap), closed=True)

    def _coast(self, side: int) -> list[Point]:
        """A wandering edge. It depends only on where it lies, so neighbours share it."""
        corners = _corners(self.centre, self.width / 2, self.height / 2)
        (x, y), (u, v) = corners[side], corners[(side + 1) % 4]
        steps = max(1, round(hypot(u - x, v - y) * _COAST_POINTS / 100))
        return [_strayed((x + (u - x) * n / steps, y + (v - y) * n / steps), 7) for n in range(steps + 1)]

    def _shore(self) -> str:
        x, y = self.centre
        ring = [toward(angle, 1) for angle in range(0, 360, 36)]
        points = [_strayed((x + u * self.width * 0.58, y + v * self.height * 0.56), 5) for u, v in ring]
        middles = [
            ((a + c) / 2, (b + d) / 2) for (a, b), (c, d) in zip(points, points[1:] + points, strict=False)
        ]
        curves = (" ".join(map(figure, (*bend, *end))) for bend, end in zip(points, middles, strict=True))
        return line(middles[-1:]) + "Q" + " ".join(curves) + "Z"


def _corners(centre: Point, across: float, down: float) -> list[Point]:
    return [(centre[0] + x * across, centre[1] + y * down) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))]


def _strayed(point: Point, most: float) -> Point:
    noise = crc32(f"{round(point[0])} {round(point[1])}".encode())
    return point[0] + most * (noise % 251 / 125 - 1), point[1] + most * ((noise >> 12) % 251 / 125 - 1)


def room_below(places: list[Thing]) -> tuple[float, float, int]:
    """The column and row where more places can start, and the size of a usual one."""
    if not places:
        return 0, 0, 1
    size, laid = median(min(place.width, place.height) for place in places), plots(places).values()
    left = min(plot.centre[0] - plot.width / 2 for plot in laid)
    bottom = max(plot.centre[1] + plot.height / 2 for plot in laid)
    return left * size / 100, (bottom / 100 + 0.5) * size, round(size)


def plots(places: list[Thing]) -> dict[str, Plot]:
    unit = 100 / median(min(place.width, place.height) for place in places)
    found = {}
    for place in places:
        assert place.column is not None and place.row is not None
        shape = place.shape or "square"
        if shape in _STEPS:
            found[place.id] = Plot(shape, (place.column * _STEPS[shape][0], place.row * _STEPS[shape][1]))
        else:
            centre = (place.column + place.width / 2) * unit, (place.row + place.height / 2) * unit
            found[place.id] = Plot(shape, centre, place.width * unit, place.height * unit)
    return found
