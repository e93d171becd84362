"""Draws a piece or a card, centred on the origin. A piece is 100 across; a card is 100 by 140."""

from __future__ import annotations

from scenarist.table.scene.ink import (
    DARK,
    LIGHT,
    element,
    icon,
    ink_on,
    lettering,
    mixed,
    moved,
    plain,
    raised,
    tag,
    width_of,
)
from scenarist.table.scene.model import Thing

PLAIN = "#d9cfb8"
_OUTLINES = {
    "disc": "M-46 0a46 46 0 1 0 92 0a46 46 0 1 0 -92 0Z",
    "block": "M-37 -47H37q10 0 10 10V37q0 10 -10 10H-37q-10 0 -10 -10V-37q0 -10 10 -10Z",
    "shield": "M0 -48q22 10 44 8V4Q44 34 0 50Q-44 34 -44 4V-40q22 2 44 -8Z",
    "pawn": "M-34 46q-2 -14 14 -22q10 -12 9 -28a23 23 0 1 1 22 0q-1 16 9 28q16 8 14 22Z",
}
_MOST_PIPS = 6


def piece(thing: Thing, colour: str, words: str = "") -> str:
    """`words` stand in place of its own face."""
    return _piece(thing, colour or PLAIN, words) + (memory_mark((36, -40), 44) if thing.is_remembered else "")


def memory_mark(at: tuple[float, float], size: float) -> str:
    """A thought bubble, on whatever is drawn from memory."""
    paint: dict[str, str | float] = {"fill": LIGHT, "stroke": DARK, "stroke_width": 5}
    bubble = element("circle", cx=-36, cy=42, r=10, **paint) + element("ellipse", rx=48, ry=33, **paint)
    dots = "".join(element("circle", cx=x, r=7, fill=DARK) for x in (-22, 0, 22))
    return moved(at, element("g", bubble, dots, class_="remembered"), scale=size / 100)


def _piece(thing: Thing, colour: str, words: str) -> str:
    ink = ink_on(colour)
    if thing.shape == "sign":
        return icon(thing.icon, (0, 0), 100, colour, weight=3) + lettering(
            words or thing.symbol, (0, 0), 90, 100, colour
        )
    outline = _OUTLINES.get(thing.shape, _OUTLINES["block" if thing.shape in ("card", "tile") else "disc"])
    body = element("path", d=outline, fill="#000000", opacity=0.28, transform="translate(2 5)")
    body += element(
        "path", d=outline, fill=colour, stroke=mixed(colour, DARK, 0.6), stroke_width=3, class_="rim"
    )
    if thing.shape == "pawn":
        return body + lettering(words or thing.symbol, (0, -24), 30, 36, ink)
    if words:
        return body + lettering(words, (0, 0), 52, 72, ink, lines=2)
    return body + (_face(thing, ink) or _blank_face(thing, colour)) + _corner_badge(thing)


def inscription(thing: Thing, colour: str) -> str:
    """What is written on a piece, without its body."""
    return _face(thing, ink_on(colour))


def _blank_face(thing: Thing, colour: str) -> str:
    ring = mixed(colour, ink_on(colour), 0.16)
    return moved(
        (0, 0),
        element(
            "path", d=_OUTLINES.get(thing.shape, _OUTLINES["disc"]), fill="none", stroke=ring, stroke_width=4
        ),
        scale=0.68,
    )


def _face(thing: Thing, ink: str) -> str:
    room = 86 if thing.shape == "block" else 72
    has_emblem = bool(thing.icon or thing.symbol)
    crowded = bool(thing.label) + bool(thing.pips)
    size, middle = (60, 46, 36)[crowded], (9 if thing.pips else 0) - (12 if thing.label else 0)
    if thing.icon and thing.symbol:
        # Side by side if the piece has other lines to show, and otherwise one above the other.
        above, below = ((-room / 4, middle), (room / 4.4, middle)) if crowded else ((0, -20), (0, 16))
        face = icon(thing.icon, above, min(size * 0.85, 34), ink, weight=2.2)
        face += lettering(raised(thing.symbol), below, min(size * 0.85, 40), room * 0.55, ink)
    else:
        face = icon(thing.icon, (0, middle), size, ink, weight=2.2)
        face += lettering(raised(thing.symbol), (0, middle), size, room, ink)
    if has_emblem:
        face += lettering(thing.label, (0, 29 if thing.shape == "block" else 22), 21, room, ink)
    else:
        face += lettering(thing.label, (0, 8 if thing.pips else 0), 26, room, ink, lines=2)
    if thing.pips > _MOST_PIPS:
        return face + lettering(str(thing.pips), (0, -31), 24, room, ink)
    gap = min(20, 76 / max(thing.pips, 1))
    spots = (gap * (n - (thing.pips - 1) / 2) for n in range(thing.pips))
    return face + "".join(element("circle", cx=x, cy=-32, r=gap * 0.36, fill=ink) for x in spots)


def _corner_badge(thing: Thing) -> str:
    return pill(" ".join(thing.badges), (0, 54), 21, LIGHT, room=110) if thing.badges else ""


def pill(words: str, at: tuple[float, float], size: float, colour: str, room: float = 96) -> str:
    width = min(room, max(width_of(words, size) + size * 0.6, size * 1.4))
    shape = element(
        "rect",
        x=at[0] - width / 2,
        y=at[1] - size * 0.7,
        width=width,
        height=size * 1.4,
        rx=size * 0.7,
        fill=colour,
        stroke=mixed(colour, DARK, 0.55),
        stroke_width=size / 12,
    )
    return tag(shape, lettering(words, at, size, width - size * 0.4, ink_on(colour)))


def _card_shape(inset: float, **paint: str | float) -> str:
    size = {"x": inset - 50, "y": inset - 70, "width": 100 - 2 * inset, "height": 140 - 2 * inset}
    return element("rect", rx=10 - inset / 2, **size, **paint)


def card(thing: Thing, colour: str) -> str:
    colour = colour or "#80583a"
    paper, deep = mixed(colour, LIGHT, 0.88), mixed(colour, DARK, 0.3)
    drawn = _card_shape(1, fill=colour, stroke=mixed(colour, DARK, 0.5), stroke_width=1.5, class_="rim")
    drawn += _card_shape(6, fill=paper)
    title = thing.label or ("" if thing.symbol else thing.name)
    if thing.icon or thing.symbol:
        middle = -14 if title else 0
        drawn += icon(thing.icon, (0, middle - 20 * bool(thing.symbol)), 30 if thing.symbol else 50, deep)
        drawn += lettering(raised(thing.symbol), (0, middle + 14 * bool(thing.icon)), 46, 76, deep)
        drawn += lettering(title, (0, 38), 15, 80, DARK, lines=2)
    else:
        drawn += lettering(title, (0, 0), 17, 80, DARK, lines=4)
    drawn += memory_mark((30, -36), 26) if thing.is_remembered else ""
    return drawn + (pill(" ".join(thing.badges), (0, -57), 13, colour) if thing.badges else "")


def card_back() -> str:
    drawn = _card_shape(1, fill="#3b4a6b", stroke="#1f2940", stroke_width=1.5)
    drawn += _card_shape(8, fill="none", stroke="#c9b27c", stroke_width=1.5)
    return drawn + element(
        "path",
        d="M0 -30 20 0 0 30 -20 0ZM0 -14 9 0 0 14 -9 0Z",
        fill="none",
        stroke="#c9b27c",
        stroke_width=2,
    )


def tooltip(thing: Thing) -> str:
    memory = ["Out of sight: shown as you remember it"] * thing.is_remembered
    return element("title", plain("\n".join([thing.name, *memory, *thing.notes])))
