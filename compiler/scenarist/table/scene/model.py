"""A scene: the places, pieces, piles and figures that one viewer sees."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

# They tell the goals apart, on the board and in words.
SIGNS = "★◆▲●■▼"


def thing_id(table: str, row: str) -> str:
    return f"{table}:{row}"


@dataclass(frozen=True)
class Mark:
    """A border, path, door or arrow."""

    kind: str
    colour: str
    # The thing that it points to, and its bearing in degrees if that is taken as a direction.
    toward: str
    angle: float


@dataclass(frozen=True)
class Figure:
    title: str
    words: str
    is_score: bool = False


@dataclass(frozen=True)
class Pile:
    title: str
    # None is a card that lies face down.
    cards: tuple[str | None, ...]
    # Where the viewer cannot see the pile: in words, that the cards which show are only remembered.
    memory: str = ""
    is_ordered: bool = field(default=True, compare=False)


@dataclass
class Thing:
    """A row or a piece. With a column and a row it is a place; with `inside` it stands in one."""

    id: str
    name: str = ""
    shown: bool = True
    shape: str = ""
    colour: str = ""
    icon: str = ""
    symbol: str = ""
    label: str = ""
    column: float | None = None
    row: float | None = None
    width: int = 1
    height: int = 1
    pips: int = 0
    # Some of its face is drawn from the viewer's memory.
    is_remembered: bool = False
    # Degrees clockwise by which its marks are turned.
    turn: float = 0
    inside: str = ""
    owner: str = ""
    marks: list[Mark] = field(default_factory=list)
    badges: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # Each is the thing that it looks like, and the words on it.
    tokens: list[tuple[str, str]] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)
    piles: list[Pile] = field(default_factory=list)
    # If it has this heading, its figures and piles are shown large, before all else.
    spotlight: str = ""
    # The windows in which it may take one order with the other pieces of its place.
    together: list[str] = field(default_factory=list)

    @property
    def is_place(self) -> bool:
        return self.shown and self.column is not None and self.row is not None


@dataclass(frozen=True)
class Goal:
    """A list or a place that an ending names: its members in words, and the places that bear its sign."""

    title: str
    members: tuple[str, ...]
    places: tuple[str, ...] = ()
    sign: str = ""


@dataclass
class Scene:
    things: dict[str, Thing] = field(default_factory=dict)
    table: Thing = field(default_factory=lambda: Thing("table"))
    # The ids of the sides, in their order.
    sides: list[str] = field(default_factory=list)
    # The rows of each table that a mark points toward.
    directions: dict[str, list[str]] = field(default_factory=dict)
    # The game's `display`, for when there is no place to draw.
    text: str = ""
    # The name that each piece goes by here, by its name in the game. Those that are missing keep theirs.
    aliases: dict[str, str] = field(default_factory=dict)
    goals: list[Goal] = field(default_factory=list)
    # The view's fields, under the pieces' own numbers, so they are never sent.
    fields: dict[str, Any] = field(default_factory=dict, repr=False, compare=False)

    @property
    def places(self) -> list[Thing]:
        return [thing for thing in self.things.values() if thing.is_place]

    def colour_of(self, thing: Thing) -> str:
        owner = self.things.get(thing.owner)
        return thing.colour or (owner.colour if owner else "")
