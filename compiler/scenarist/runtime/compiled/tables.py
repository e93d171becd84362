"""The tables of a compiled game. Each field is a key of its file, in the file's order.

A `holds` or `options` is a `Tag`. A `place`, `site` or `table` counts from 0 in the game's list of those.
"""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from scenarist.language.mutant import Mutant

OptionValue = int | str
Outcome = Literal["win", "draw", "loss"]


class AboutOption(NamedTuple):
    description: str
    default: OptionValue
    values: tuple[OptionValue, ...]
    value: OptionValue
    unused: Literal[True] | None = None


class AboutVariant(NamedTuple):
    description: str
    on: bool


class AboutRule(NamedTuple):
    name: str
    kind: Literal["rule", "spell"]
    description: str
    file: str
    line: int


class About(NamedTuple):
    title: str
    kind: Literal["game", "scenario", "module"]
    by: tuple[str, ...]
    description: str
    rulings: tuple[str, ...]
    options: Mapping[str, AboutOption]
    variants: Mapping[str, AboutVariant]
    rules: tuple[AboutRule, ...]

    @property
    def options_in_use(self) -> dict[str, AboutOption]:
        """A base game may declare an option that a scenario has no use for."""
        return {name: option for name, option in self.options.items() if not option.unused}


class CompiledTable(NamedTuple):
    name: str
    rows: tuple[str, ...]
    titles: tuple[str, ...]
    # For pieces, the address of the set of those in play.
    in_play: int | None = None
    # Whether it is a grid of one range.
    is_track: Literal[True] | None = None


class CompiledField(NamedTuple):
    name: str
    axes: tuple[int, ...]
    shape: Literal["one", "set", "list"]
    holds: int
    address: int
    size: int
    item_size: int
    history: bool | None = None
    secret: bool | None = None


class Picks(NamedTuple):
    """Where a choice of several keeps those picked: a list of figures, lowest first."""

    address: int
    room: int
    # What the source calls one of them, if anything.
    member: str


class CompiledParameter(NamedTuple):
    name: str
    options: int
    # Otherwise it is worked out from the earlier ones.
    chosen: bool
    several: Picks | None = None


class CompiledAction(NamedTuple):
    name: str
    parameters: tuple[CompiledParameter, ...]


class CompiledChoice(NamedTuple):
    name: str
    options: int
    place: int
    several: Picks | None = None


class CompiledEnding(NamedTuple):
    outcome: Outcome
    label: str
    grade: str | None


class CompiledTest(NamedTuple):
    name: str
    covers: tuple[str, ...]
    reads_log: bool


class LogCheck(NamedTuple):
    text: str
    wanted: bool
    site: int


class Testing(NamedTuple):
    tests: tuple[CompiledTest, ...]
    switches: tuple[Mutant, ...]
    switches_at: int
    log_checks: tuple[LogCheck, ...]


class CompiledCounter(NamedTuple):
    kind: str
    name: str
    place: int
    # It has a modifier or ban with no condition, so it is in play in every game.
    standing: bool


class RowTrack(NamedTuple):
    name: str
    title: str
    moment: str
    table: int
    pieces: bool


class FigureTrack(NamedTuple):
    name: str
    title: str
    moment: str
    by_side: bool


class Tally(NamedTuple):
    # The address of the totals.
    totals: int
    counters: tuple[CompiledCounter, ...]
    counts: tuple[RowTrack, ...]
    figures: tuple[FigureTrack, ...]


class Plans(NamedTuple):
    # The address of the weights: so many slots of 4 bytes for each side, after as many that stay 0.
    weights: int
    slots: int
    # The address of a word that the host changes whenever it changes any weight.
    stamp: int
    # For each bot, and each seat that it has a plan for: the slots that are not 0, with their figures.
    bots: Mapping[str, Mapping[str, tuple[tuple[int, int], ...]]]


class Gauges(NamedTuple):
    """The addresses that only a build for learning has."""

    # Where the next record goes, or 0; the word after it holds where the room ends.
    cursor: int
    # A word for each slot: the work that its term has taken.
    work: int
    # The work of all decisions so far.
    spent: int
    # The tally of the game in play.
    tally: int
    # An action or a choice, the table of its rows if any, and a word for each side and row, from 0.
    uptake: tuple[tuple[str, int | None, int], ...]
    spare_weights: int


class MemoryMap(NamedTuple):
    """The size of memory, and the address at which each part starts."""

    size: int
    world: int
    world_end: int
    stack: int
    queue: int
    log: int
    # Each stretch that does not start as zero: its address, and its bytes in base64.
    data: tuple[tuple[int, str], ...]


class FaultSite(NamedTuple):
    """A fault, or a call that may lead to one."""

    code: str
    message: str
    hint: str
    frame_size: int
    places: tuple[int, ...]
