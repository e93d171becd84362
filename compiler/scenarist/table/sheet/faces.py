"""Draws what is cut out, at its true size. Straight edges touch, so that one cut serves two."""

from collections.abc import Iterator
from dataclasses import replace

from scenarist.table.scene import pieces, svg
from scenarist.table.scene.ink import (
    DARK,
    FONT,
    LIGHT,
    element,
    figure,
    icon,
    ink_on,
    lettering,
    mixed,
    moved,
    plain,
    raised,
)
from scenarist.table.scene.model import Thing
from scenarist.table.sheet.cutouts import Cutout

# In millimetres. A card is a poker card.
_WIDTHS = {"card": 63, "tile": 45}
_USUAL_WIDTH, _CARD_SHAPE = 18, 88 / 63
_EDGES = 4


def size_of(cutout: Cutout) -> tuple[float, float]:
    shape = cutout.thing.shape
    width = cutout.size or _WIDTHS.get(shape, _USUAL_WIDTH)
    return width, width * _CARD_SHAPE if shape == "card" else width


def drawings(cutout: Cutout) -> Iterator[str]:
    """Those for one copy. A block with more steps than edges needs another label."""
    thing, (width, height) = cutout.thing, size_of(cutout)
    if thing.shape == "card":
        yield _card(thing, width, height)
        return
    if not (
        thing.icon or thing.symbol or thing.label or thing.id.startswith("Side:") or thing.shape == "pawn"
    ):
        thing = replace(thing, label=thing.name if thing.shape in ("", "block") else "")
    for steps in range(cutout.steps, 0, -_EDGES) or [0]:
        drawn = _block(thing, steps) if steps else _counter(thing)
        yield _picture(drawn, "-50 -50 100 100", thing.name, style=f"width:{width}mm;height:{height}mm")


def _picture(markup: str, box: str, name: str, style: str | None = None) -> str:
    letters = {"font_family": FONT, "font_weight": "600", "text_anchor": "middle"}
    strokes = {"stroke_linecap": "round", "stroke_linejoin": "round"}
    return element("svg", markup, viewBox=box, role="img", aria_label=name, style=style, **letters, **strokes)


def _cut(colour: str) -> str:
    """A line to cut on, which shows on that colour."""
    return mixed(colour, ink_on(colour), 0.6)


def _square(colour: str) -> str:
    return element(
        "rect", x=-50, y=-50, width=100, height=100, fill=colour, stroke=_cut(colour), stroke_width=1.2
    )


def _counter(thing: Thing) -> str:
    colour = thing.colour or pieces.PLAIN
    if thing.shape == "tile":
        return svg.tile(thing) + element(
            "path", d="M-50 -50H50V50H-50Z", fill="none", stroke=LIGHT, stroke_width=0.6
        )
    if thing.shape in ("pawn", "shield", "sign"):
        return _square("#ffffff") + moved((0, -1), pieces.piece(replace(thing, badges=[]), colour), scale=0.9)
    is_round = thing.shape == "disc"
    body = (
        element("circle", r=49.4, fill=colour, stroke=_cut(colour), stroke_width=1.2)
        if is_round
        else _square(colour)
    )
    face = pieces.inscription(replace(thing, shape="disc" if is_round else "block"), colour)
    if not thing.badges:
        return body + face
    foot = lettering(
        " ".join(thing.badges), (0, 34 if is_round else 38), 14, 50 if is_round else 88, ink_on(colour)
    )
    return body + moved((0, -7), face, scale=0.88) + foot


def _block(thing: Thing, steps: int) -> str:
    """Its strength is on the edge that is uppermost. A quarter turn to the left takes off a step."""
    colour = thing.colour or pieces.PLAIN
    ink, drawn = ink_on(colour), _square(colour)
    drawn += element("rect", x=-35, y=-35, width=70, height=70, rx=4, fill=mixed(colour, LIGHT, 0.86))
    for turns, strength in enumerate(range(steps, max(0, steps - _EDGES), -1)):
        spots = (9.5 * (n - (strength - 1) / 2) * min(1.3, 7 / strength) for n in range(strength))
        pips = "".join(element("circle", cx=x, cy=-42.5, r=min(4.2, 28 / strength), fill=ink) for x in spots)
        drawn += moved((0, 0), pips, turn=90 * turns)
    both = bool(thing.icon and thing.symbol)
    drawn += icon(thing.icon, (-20 * both, -16), 21 if both else 26, DARK, weight=2)
    drawn += lettering(raised(thing.symbol), (12 * both, -15), 26, 36 if both else 62, DARK)
    drawn += lettering(thing.label, (0, 9), 15, 66, DARK, lines=1 + (len(thing.label) > 10))
    return drawn + lettering(" ".join(thing.badges), (0, 27), 10.5, 66, DARK)


def _card(thing: Thing, width: float, height: float) -> str:
    colour = thing.colour or "#80583a"
    deep, both = mixed(colour, DARK, 0.3), bool(thing.icon and thing.symbol)
    emblem = icon(thing.icon, (0, -24 * both), 44 if both else 70, deep, weight=1.3)
    emblem += lettering(raised(thing.symbol), (0, 22 * both), 44 if both else 60, 96, deep)
    # The type is made smaller until the longest text has room.
    letters = sum(len(note) + 20 for note in thing.notes) + 3 * len(thing.label or thing.name)
    size = width / 63 * min(3.7, 70 / max(letters, 1) ** 0.5)
    face = element(
        "div",
        element("b", plain(thing.label or thing.name)),
        element("i", plain(" · ".join(thing.badges))) if thing.badges else "",
        _picture(emblem, "-50 -55 100 110", thing.name) if emblem else "",
        *(element("p", plain(note)) for note in thing.notes),
        style=f"background:{mixed(colour, LIGHT, 0.9)}",
    )
    style = (
        f"width:{figure(width)}mm;height:{figure(height)}mm;font-size:{figure(size)}mm;background:{colour}"
    )
    return element(
        "div", face, class_="card" if emblem else "card plain", style=f"{style};border-color:{_cut(colour)}"
    )
