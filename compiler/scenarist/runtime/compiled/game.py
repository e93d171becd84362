"""A compiled game, and its JSON text."""

import base64
import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from scenarist.runtime.compiled import tables as t
from scenarist.runtime.compiled.ir import mix
from scenarist.runtime.compiled.records import plain, reader
from scenarist.support.diagnostics import Diagnostic, Place

FORMAT = 2
_NOT_IN_THE_FILE = ("code", "folders", "is_foreign", "is_forgetful", "hints", "notes", "may_recur")


class Hints(NamedTuple):
    """What the compiler knows that `runtime/hot` could not find out."""

    # The start and end of each stretch of memory that nothing writes, in order.
    constants: tuple[tuple[int, int], ...]
    # The functions that are seldom called.
    seldom: tuple[int, ...]
    # Those among them that are never called again after the export `fill`, unless they fault.
    filled: tuple[int, ...]
    # The address of the word by which caches tell one game from another.
    this_game: int


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Game:
    """Up to `code`, each field is a key of the file, in the file's order. `layout` is its `memory`."""

    about: t.About
    decision_limit: int
    has_strategy: bool
    # For each side, the side that plays it at the start, or 0.
    players: tuple[int, ...]
    # The first table is Side, and the first field is Side.player.
    tables: tuple[t.CompiledTable, ...]
    fields: tuple[t.CompiledField, ...]
    actions: tuple[t.CompiledAction, ...]
    choices: tuple[t.CompiledChoice, ...]
    endings: tuple[t.CompiledEnding, ...]
    # Only in a build for tests, and in one for `lint --play`. Neither is ever stored.
    testing: t.Testing | None = None
    probe: int | None = None
    # Only in a build for learning, which is never stored either.
    gauges: t.Gauges | None = None
    tally: t.Tally
    # If endings give scores, the address of the first side's. Each takes 8 bytes.
    scores: int | None = None
    plans: t.Plans | None = None
    layout: t.MemoryMap
    strings: tuple[str, ...]
    # `place` and `site` read these.
    places: tuple[tuple[int, ...], ...]
    sites: tuple[tuple[int, ...], ...]
    exports: Mapping[str, int]
    has_secrets: bool | None = None
    formulas: str | None = None
    # The counters that no game can add to, if that was worked out.
    absent: tuple[int, ...] | None = None
    # The functions, as JSON text. They are most of the bulk, and a cached engine never reads them.
    code: str
    # The folders that the first part of each recorded file name stands for.
    folders: Mapping[str, str] = field(default_factory=dict)
    # Read from a compiled or saved file, so its code may be anything that the verifier lets by.
    is_foreign: bool = False
    # Built for quick playouts: no seat remembers anything. It is never stored.
    is_forgetful: bool = False
    # Only in an optimized build that comes straight from the compiler.
    hints: Hints | None = None
    # What no longer applies of the bots' files.
    notes: tuple[Diagnostic, ...] = ()
    # Whether a routine may call itself. A file is not believed, so it does not say.
    may_recur: bool = True

    @staticmethod
    def from_data(data: dict[str, Any], folders: Mapping[str, str], is_foreign: bool = False) -> "Game":
        parts = {**data, "folders": folders, "is_foreign": is_foreign}
        parts["layout"], parts["code"] = parts.pop("memory"), compact(parts.pop("functions"))
        del parts["format"]
        game: Game = reader(Game)(parts)
        return game

    def to_json(self) -> str:
        keys = {"memory" if one.name == "layout" else one.name: one.name for one in fields(self)}
        parts = {key: getattr(self, name) for key, name in keys.items() if key not in _NOT_IN_THE_FILE}
        tables = plain({key: part for key, part in parts.items() if part is not None})
        return f'{compact({"format": FORMAT, **tables})[:-1]},"functions":{self.code}}}\n'

    @property
    def title(self) -> str:
        return self.about.title

    @cached_property
    def fingerprint(self) -> str:
        engine_sees = (self.code, self.exports, self.layout.size)
        return hashlib.sha256(repr(engine_sees).encode()).hexdigest()

    @cached_property
    def runs(self) -> list[tuple[int, bytes]]:
        """Memory as it starts: the address and bytes of each stretch that is not zero."""
        return [(address, base64.b64decode(text)) for address, text in self.layout.data]

    @cached_property
    def first_state(self) -> bytes:
        """Memory as it starts, up to the end of the world."""
        end = self.layout.world_end
        image = bytearray(end)
        for address, run in self.runs:
            if address < end:
                image[address : address + len(run)] = run
        return bytes(image[:end])

    @cached_property
    def sides(self) -> list[str]:
        return list(self.tables[0].rows)

    @cached_property
    def seats(self) -> list[str]:
        return [side for number, side in enumerate(self.sides, 1) if self.players[number - 1] == number]

    def winners(self, sides: int) -> list[str]:
        """The seats that win when this bitset of sides does."""
        seats = {player for number, player in enumerate(self.players, 1) if sides >> number & 1}
        return [side for number, side in enumerate(self.sides, 1) if number in seats]

    def path(self, recorded: str) -> str:
        root, _, rest = recorded.partition("/")
        return (
            str(Path(self.folders[root], rest)) if root in self.folders else rest if root == "." else recorded
        )

    def place(self, number: int) -> tuple[Place, str]:
        """A place in the sources, and the declaration that it is in."""
        file, line, column, width, excerpt, label = self.places[number]
        strings = self.strings
        return Place(self.path(strings[file]), line, column, width, strings[excerpt]), strings[label]

    def site(self, number: int) -> t.FaultSite:
        code, message, hint, frame_size, *places = self.sites[number]
        return t.FaultSite(
            self.strings[code], self.strings[message], self.strings[hint], frame_size, (*places,)
        )

    def title_of(self, side: str) -> str:
        return self.tables[0].titles[self.sides.index(side)]


def game_seed(seed: int, number: int) -> int:
    """The seed of one game of a simulation. It fits in the 53 bits that JSON readers keep."""
    return (mix(mix(seed) ^ number) & (2**64 - 1)) >> 11


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), check_circular=False)
