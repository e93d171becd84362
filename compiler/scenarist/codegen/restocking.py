"""Gives a compiled game's fields other starting values, and leaves its code as it is."""

import base64
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from scenarist.analysis.footprint import size_of
from scenarist.codegen.addresses import encoded_figures
from scenarist.language.program import Program
from scenarist.language.tree import Field
from scenarist.language.types import TEXT
from scenarist.runtime.compiled.game import Game
from scenarist.runtime.compiled.memory import STATE


def restocked(game: Game, built: Program, wanted: Sequence[Field]) -> Game | None:
    """`game` is from `built`, whose fields match those `wanted`. None if more than cells must change."""
    runs, world_end = list(game.layout.data), game.layout.world_end
    addresses = {stored.name: stored.address for stored in game.fields}
    for old, new in zip(built.fields, wanted, strict=True):
        if (old.start, old.cells) == (new.start, new.cells):
            continue
        if old not in built.varying or new.type == TEXT or old is built.player:
            return None
        data, size = bytearray(), size_of(new.type)
        for rows in product(*(range(axis.size + 1) for axis in new.axes)):
            held = new.cells.get(rows, new.start if all(rows) else None)
            data += (encoded_figures(new.type, held) if held else b"").ljust(size, b"\0")
        address, text = addresses[new.title], base64.b64encode(data).decode()
        runs.append((address, text))
        if address < world_end:
            # Each game begins from the copy of the state that follows it.
            runs.append((world_end + address - STATE, text))
    return replace(game, layout=game.layout._replace(data=tuple(runs)))
