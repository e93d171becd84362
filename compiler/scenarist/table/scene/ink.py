"""Writes SVG elements. Every attribute and every word passes through here, and is escaped."""

from __future__ import annotations

import json
import re
import textwrap
from collections.abc import Iterable
from functools import cache, lru_cache
from html import escape
from importlib.resources import files

from scenarist.support.widths import columns_of

Point = tuple[float, float]
DARK, LIGHT = "#26221c", "#fffdf7"
FONT = "Helvetica, Arial, 'Liberation Sans', Roboto, sans-serif"
# These fonts are alike in width, so that words can be fitted without measuring them.
_LETTER_WIDTH = 0.59
_RAISED = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
# XML cannot hold most of these, and the rest would reorder the text around them.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")

# A board is drawn afresh after every move, and nearly all of it comes out the same.
reused = lru_cache(maxsize=2**13)


@reused
def figure(number: float) -> str:
    # Adding 0 turns -0.0, which the cache takes for 0, into that.
    return f"{number + 0:.2f}".rstrip("0").rstrip(".")


def printable(words: str) -> str:
    return _CONTROLS.sub("\ufffd", words)


@reused
def plain(words: str) -> str:
    return escape(printable(words))


def element(name: str, *children: str, **attributes: str | float | None) -> str:
    """The children are markup. In an attribute's name `_` stands for `-`, and a last one is dropped."""
    return f"<{name}{_attributes(**attributes)}>{''.join(children)}</{name}>"


@reused
def _attributes(**attributes: str | float | None) -> str:
    return "".join(
        f' {key.rstrip("_").replace("_", "-")}="{plain(value) if isinstance(value, str) else figure(value)}"'
        for key, value in attributes.items()
        if value is not None
    )


def moved(to: Point, *children: str, scale: float = 1, turn: float = 0) -> str:
    if not any(children):
        return ""
    steps = f"translate({figure(to[0])} {figure(to[1])})"
    steps += f" rotate({figure(turn)})" * bool(turn) + f" scale({figure(scale)})" * (scale != 1)
    return element("g", *children, transform=steps)


def line(points: Iterable[Point], closed: bool = False) -> str:
    return "M" + "L".join(f"{figure(x)} {figure(y)}" for x, y in points) + "Z" * closed


@reused
def mixed(colour: str, other: str, share: float) -> str:
    pairs = zip(bytes.fromhex(colour[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(one + (two - one) * share) for one, two in pairs).hex()


@reused
def is_light(colour: str) -> bool:
    red, green, blue = bytes.fromhex(colour[1:])
    return 0.299 * red + 0.587 * green + 0.114 * blue > 145


def ink_on(colour: str) -> str:
    return DARK if is_light(colour) else LIGHT


def raised(symbol: str) -> str:
    """In a symbol, the figure after a `^` is an exponent."""
    return re.sub(r"\^(-?[0-9]+)", lambda found: found[1].translate(_RAISED), symbol)


def width_of(words: str, size: float) -> float:
    return columns_of(words) * size * _LETTER_WIDTH


@reused
def lettering(
    words: str, at: Point, size: float, room: float, colour: str, lines: int = 1, halo: str | None = None
) -> str:
    """Centred words, wrapped and then shrunk until they fit."""
    words = " ".join(words.split())
    if not words:
        return ""
    letters = max(1, int(room / width_of("n", size)))
    while len(rows := textwrap.wrap(words, letters, break_long_words=False)) > lines:
        letters += 1 + letters // 8
    size = min(size, room / max(0.1, *(width_of(row, 1) for row in rows)))
    top = at[1] + size * (0.35 - 0.54 * (len(rows) - 1))
    outline: dict[str, str | float]
    outline = {"stroke": halo, "stroke_width": size / 4, "paint_order": "stroke"} if halo else {}
    written = [
        element("text", plain(row), x=at[0], y=top + 1.08 * size * n, font_size=size, fill=colour, **outline)
        for n, row in enumerate(rows)
    ]
    return written[0] if len(written) == 1 else tag(*written)


def tag(*parts: str, kind: str = "") -> str:
    """Words that the page must enlarge or hide as one, when they are too small to read."""
    return element("g", *parts, class_=f"tag {kind}".strip())


@cache
def _icons() -> dict[str, str]:
    icons: dict[str, str] = json.loads(
        (files("scenarist.table.scene") / "icons.json").read_text(encoding="utf-8")
    )
    return icons


@reused
def icon(name: str, at: Point, size: float, colour: str, fill: str = "none", weight: float = 1.7) -> str:
    if not name:
        return ""
    path = _icons()[name]
    drawn = element("path", d=path, fill=fill if "z" in path else "none", stroke=colour, stroke_width=weight)
    return moved((at[0] - size / 2, at[1] - size / 2), drawn, scale=size / 24)
