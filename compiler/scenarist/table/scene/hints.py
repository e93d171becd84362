"""Sorts what the looks have logged by the thing that it is about.

A move changes few things, so what was read of each is kept. Nobody may change what these functions give.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from scenarist.language import look_words
from scenarist.runtime import narration
from scenarist.runtime.compiled.game import Game
from scenarist.runtime.compiled.memory import Tag
from scenarist.runtime.narration import Entry
from scenarist.table.scene.model import thing_id

MARKERS = (Tag.HIDDEN, Tag.UNSEEN, Tag.UNORDERED)
_OPENINGS, _PUT = ("of", "table"), int(Tag.PUT)


class Hint(NamedTuple):
    key: str
    marked: list[Entry]
    # The same without the markers, and the addresses of the cells that those name.
    body: list[Entry]
    unseen: list[int]
    # Only where the key takes a text.
    words: str


def id_of(game: Game, entry: Entry) -> str:
    table = game.tables[entry[0] - Tag.TABLES]
    return thing_id(table.name, table.rows[entry[1] - 1])


@lru_cache(maxsize=2)
def hints_in(game: Game, log: bytes) -> Mapping[str, list[Hint]]:
    figures, strings = memoryview(log).cast("i"), game.strings
    entries = enumerate(zip(figures[::2], figures[1::2], strict=True))
    starts = [8 * place for place, (tag, value) in entries if tag == _PUT and strings[value] in _OPENINGS]
    found: dict[str, list[Hint]] = defaultdict(list)
    for start, end in pairwise([0, *starts, len(log)]):
        subject, hints = _of_one(game, log[start:end])
        if hints:
            found[subject] += hints
    return dict(found)


@lru_cache(maxsize=2**12)
def _of_one(game: Game, log: bytes) -> tuple[str, list[Hint]]:
    subject, hints = "table", []
    for (_, number), marked in narration.split(narration.entries_in(log), (Tag.PUT,)):
        if (key := game.strings[number]) in _OPENINGS:
            subject = id_of(game, marked[0]) if marked else "table"
            continue
        is_text = key in ("title", "name") or look_words.HINTS.get(key) == "text"
        words = next(narration.events(game, [(Tag.LINE, 0), *marked])).text if is_text else ""
        body = [entry for entry in marked if entry[0] not in MARKERS]
        hints.append(Hint(key, marked, body, [value for tag, value in marked if tag == Tag.UNSEEN], words))
    return subject, hints
