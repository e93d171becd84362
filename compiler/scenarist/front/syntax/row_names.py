"""Makes names from words, for the rows and headings of a table."""

import re
import unicodedata

from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.nodes import RESERVED, Node

_APOSTROPHE = re.compile("['\u2019]")


def name_from(words: str, prefix: str, place: int) -> str:
    """King's Guard gives Kings_Guard. Where that is no name, as for 1st Army, `prefix` goes before it."""
    letters = _APOSTROPHE.sub("", unicodedata.normalize("NFC", words))
    name = "_".join("".join(one if f"_{one}".isidentifier() else " " for one in letters).split())
    return name if name.isidentifier() and name not in RESERVED else f"{prefix}_{name or place}"


def words_of(cell: Node) -> str | None:
    """What a cell says, unless it is text with something to work out in it."""
    if not isinstance(cell, s.Text):
        return cell.span.text
    return None if cell.children() else "".join(map(str, cell.pieces))


def loosely(name: str) -> str:
    """What is left of a row's name or title, however a cell or a drawing spells it."""
    return re.sub("[_\\s\"'\u2019]", "", name).casefold()
