"""The words of a `look`: what the checker accepts is what the scene can draw."""

import re
from typing import Literal

Takes = Literal["text", "number", "yes/no", "row", "rows"]

# What each hint takes.
HINTS: dict[str, Takes] = {
    **dict.fromkeys(("shape", "colour", "icon", "symbol", "label", "badge", "note"), "text"),
    **dict.fromkeys(("border", "path", "door", "arrow", "score", "figure", "spotlight"), "text"),
    **dict.fromkeys(("column", "row", "width", "height", "pips"), "number"),
    **dict.fromkeys(("in", "like", "owner", "facing"), "row"),
    **dict.fromkeys(("token", "pile", "together"), "rows"),
    "shown": "yes/no",
}
KIT_HINTS: dict[str, Takes] = {
    **{
        key: HINTS[key]
        for key in ("shape", "colour", "icon", "symbol", "label", "badge", "note", "pips", "like")
    },
    **dict.fromkeys(("copies", "size", "steps"), "number"),
    "owner": "rows",
}
# These are colours, drawn toward a direction or another place.
MARKS = ("border", "path", "door", "arrow")
NEED_A_TITLE = ("score", "figure", "pile")
MAY_HAVE_A_TITLE = (*NEED_A_TITLE, "token")
OF_THE_TABLE = ("colour", "note", "figure", "pile")

SHAPES = (
    *("square", "tile", "space", "hexagon", "pointed hexagon", "land", "island", "circle"),
    *("disc", "block", "pawn", "shield", "sign", "card"),
)
ICONS = (
    *("trees", "peaks", "waves", "dunes", "reeds", "flame", "houses", "castle", "tower", "stones"),
    *("crown", "skull", "coin", "star", "ship", "sword", "shield", "key", "flag", "gem", "heart"),
    *("eye", "spiral", "wind", "scroll", "wheel", "swap", "drop", "wings", "bow", "cross", "ring"),
)
COLOURS = {
    "red": "#c5402f",
    "blue": "#2f6db5",
    "green": "#3d8b4f",
    "yellow": "#e8bd35",
    "orange": "#e07f2a",
    "purple": "#7b4fa6",
    "pink": "#dc7fa5",
    "teal": "#23908c",
    "brown": "#80583a",
    "black": "#2b2a2e",
    "grey": "#8b8d92",
    "white": "#f7f4ec",
    "gold": "#d6a327",
    "cream": "#f2e8cf",
    "sand": "#e9d49c",
    "tan": "#c9a473",
    "grass": "#cdd99f",
    "moss": "#85ad70",
    "sage": "#a7bba0",
    "sky": "#9cc7df",
    "navy": "#27406b",
    "stone": "#bcb2a3",
    "slate": "#565d69",
    "rust": "#b4583a",
    "lilac": "#c6b3da",
    "rose": "#e6b8b0",
}


def colour_code(words: str) -> str | None:
    """`#rrggbb` for a colour's name or code; None if it is neither."""
    words = words.lower()
    if re.fullmatch(r"#[0-9a-f]{3}", words):
        return "#" + "".join(2 * digit for digit in words[1:])
    return words if re.fullmatch(r"#[0-9a-f]{6}", words) else COLOURS.get(words)
