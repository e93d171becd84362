"""What the rules are made of, however they are shown."""

import re
from dataclasses import dataclass, field

SEQUENCE = "Sequence of play"


@dataclass(frozen=True)
class Entry:
    """A paragraph. Its `lead` is set in bold, and one with a `depth` is a step of an outline."""

    text: str
    lead: str = ""
    rulings: tuple[str, ...] = ()
    depth: int | None = None


@dataclass
class Grid:
    """A table. The first row is its heading, and a ruling may stand under another."""

    rows: list[list[str]]
    rulings: dict[int, tuple[str, ...]] = field(default_factory=dict)


@dataclass
class Endings:
    lines: list[dict[str, str]]


Part = Entry | Grid | Endings


@dataclass
class Section:
    heading: str
    parts: list[Part] = field(default_factory=list)
    # It is the base game's, and the same in most scenarios.
    is_standing: bool = field(default=False, compare=False)
    # Chance has a hand in it.
    varies: bool = field(default=False, compare=False)


def capital(words: str) -> str:
    """The name of a square, such as c4, stays as it is on the board."""
    return words if re.match(r"[a-z]{1,2}\d", words) else words[:1].upper() + words[1:]


def sentence(words: str) -> str:
    return capital(words) + ("." if words[-1:].isalnum() or words[-1:] == ")" else "")
