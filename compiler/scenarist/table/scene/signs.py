"""Draws the signs of the places that an ending names, and the key to them."""

from scenarist.table.scene.geometry import Plot, toward
from scenarist.table.scene.ink import DARK, LIGHT, Point, element, lettering, line, moved, width_of
from scenarist.table.scene.model import SIGNS, Goal

# Each sign has a shape as well as a colour, for print in black and white.
_COLOURS = ("#b3124f", "#1749b5", "#0b6b3a", "#6a2bb0", "#a84a00", "#26221c")
_SHAPES = (
    line((toward(36 * n, 4 if n % 2 else 9) for n in range(10)), closed=True),
    "M0 -8.5 7 0 0 8.5 -7 0Z",
    "M0 -8 7.2 5H-7.2Z",
    "M-6 0a6 6 0 1 0 12 0a6 6 0 1 0 -12 0Z",
    "M-5.5 -5.5h11v11h-11Z",
    "M0 8 7.2 -5H-7.2Z",
)


def _sign(goal: Goal, at: Point, scale: float = 1) -> str:
    number = SIGNS.index(goal.sign)
    disc = element("circle", r=11, fill=_COLOURS[number], stroke=LIGHT, stroke_width=1.5)
    return moved(at, disc, element("path", d=_SHAPES[number], fill=LIGHT), scale=scale)


def on_place(goals: list[Goal], plot: Plot) -> tuple[str, str]:
    """A ring, which goes below the pieces; and the signs, which go above."""
    (x, y), colour = plot.centre, _COLOURS[SIGNS.index(goals[0].sign)]
    ring = element("path", d=plot.outline, fill="none", stroke=colour, stroke_width=3, stroke_dasharray="8 7")
    left, top = plot.rim(315)
    signs = [_sign(goal, (left + 3 + 22 * n, top + 3)) for n, goal in enumerate(goals)]
    return moved(plot.centre, moved((-x, -y), ring), scale=0.9), element("g", *signs, class_="goal")


def key(goals: list[Goal], left: float, top: float, width: float, is_printed: bool) -> tuple[str, float]:
    """It goes below the board, in letters that a phone's screen still has room for. Also gives its height."""
    size = max(13, width / (60 if is_printed else 33))
    drawn, x, y = [], left, top + size
    for goal in goals:
        room = min(width_of(goal.title, size), width - 2.7 * size)
        if x > left and x + room + 2.7 * size > left + width:
            x, y = left, y + 2.1 * size
        box = {"width": room + 2.3 * size, "height": 1.8 * size, "rx": 0.9 * size}
        drawn.append(element("rect", x=x, y=y - 0.9 * size, fill=LIGHT, stroke="#b9ae98", **box))
        drawn.append(_sign(goal, (x + 0.9 * size, y), size / 15))
        drawn.append(lettering(goal.title, (x + 1.8 * size + room / 2, y), size, room, DARK))
        x += room + 2.8 * size
    return element("g", *drawn, class_="key", pointer_events="none"), y + 1.3 * size - top
