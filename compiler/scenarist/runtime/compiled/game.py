"""A compiled game, and its JSON text."""

from __future__ import annotations

import base64
import hashlib
import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from scenarist.runtime.compiled.ir import mix
from scenarist.support.diagnostics import Place

FORMAT = 1


@dataclass
class Game:
    # Everything but the functions. They are most of the bulk, and a cached engine never reads them.
    data: dict[str, Any]
    code: str
    # The folders that the first part of each recorded file name stands for.
    folders: dict[str, str] = field(default_factory=dict)
    # Read from a compiled or saved file, so its code may be anything that the verifier lets by.
    is_foreign: bool = False

    @classmethod
    def from_data(cls, data: dict[str, Any], folders: dict[str, str], is_foreign: bool = False) -> Game:
        tables = {key: value for key, value in data.items() if key != "functions"}
        return cls(json.loads(_compact(tables)), _compact(data["functions"]), folders, is_foreign)

    def to_json(self) -> str:
        return f'{_compact(self.data)[:-1]},"functions":{self.code}}}\n'

    @property
    def title(self) -> str:
        return str(self.data["about"]["title"])

    @property
    def options(self) -> dict[str, Any]:
        """Those that make a difference. A base game may declare one that a scenario has no use for."""
        return {name: one for name, one in self.data["about"]["options"].items() if not one.get("unused")}

    @property
    def functions(self) -> list[dict[str, Any]]:
        functions: list[dict[str, Any]] = json.loads(self.code)
        return functions

    @cached_property
    def fingerprint(self) -> str:
        engine_sees = (self.code, self.data["exports"], self.data["memory"]["size"])
        return hashlib.sha256(repr(engine_sees).encode()).hexdigest()

    @cached_property
    def runs(self) -> list[tuple[int, bytes]]:
        """Memory as it starts: the address and bytes of each stretch that is not zero."""
        return [(address, base64.b64decode(text)) for address, text in self.data["memory"]["data"]]

    @cached_property
    def first_state(self) -> bytes:
        """Memory as it starts, up to the end of the world."""
        end = self.data["memory"]["world_end"]
        image = bytearray(end)
        for address, run in self.runs:
            if address < end:
                image[address : address + len(run)] = run
        return bytes(image[:end])

    @cached_property
    def sides(self) -> list[str]:
        return list(self.data["tables"][0]["rows"])

    @cached_property
    def seats(self) -> list[str]:
        return [
            side for number, side in enumerate(self.sides, 1) if self.data["players"][number - 1] == number
        ]

    def winners(self, sides: int) -> list[str]:
        """The seats that win when this bitset of sides does."""
        seats = {player for number, player in enumerate(self.data["players"], 1) if sides >> number & 1}
        return [side for number, side in enumerate(self.sides, 1) if number in seats]

    def path(self, recorded: str) -> str:
        root, _, rest = recorded.partition("/")
        return (
            str(Path(self.folders[root], rest)) if root in self.folders else rest if root == "." else recorded
        )

    def place(self, number: int) -> tuple[Place, str]:
        """A place in the sources, and the declaration that it is in."""
        file, line, column, width, excerpt, label = self.data["places"][number]
        strings = self.data["strings"]
        return Place(self.path(strings[file]), line, column, width, strings[excerpt]), strings[label]


def game_seed(seed: int, number: int) -> int:
    """The seed of one game of a simulation. It fits in the 53 bits that JSON readers keep."""
    return (mix(mix(seed) ^ number) & (2**64 - 1)) >> 11


def _compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), check_circular=False)
