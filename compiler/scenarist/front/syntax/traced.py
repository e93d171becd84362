"""Text that remembers where each of its characters was written.

Untidy text, YAML and CSV all become plain `.scn` text this way, so one parser reads every form
and its messages still point into the author's own file.
"""

from __future__ import annotations

import re
from array import array
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from scenarist.support.diagnostics import SourceFile

# The origin of a character that the author did not write.
ADDED = -1


@dataclass(frozen=True)
class Traced:
    text: str
    origins: list[int]

    @classmethod
    def of(cls, text: str, start: int = 0) -> Traced:
        return cls(text, list(range(start, start + len(text))))

    @classmethod
    def at(cls, text: str, origin: int = ADDED) -> Traced:
        return cls(text, [origin] * len(text))

    def __len__(self) -> int:
        return len(self.text)

    def __getitem__(self, part: slice) -> Traced:
        return Traced(self.text[part], self.origins[part])

    @property
    def start(self) -> int:
        return next((origin for origin in self.origins if origin != ADDED), ADDED)

    def strip(self) -> Traced:
        return self[len(self.text) - len(self.text.lstrip()) : len(self.text.rstrip())]

    def lines(self) -> list[Traced]:
        return [self[found.start() : found.end()] for found in re.finditer(r"(?m)^.*$", self.text)]

    def sub(self, pattern: re.Pattern[str], replace: Callable[[re.Match[str]], str | Traced]) -> Traced:
        pieces, done = [], 0
        for found in pattern.finditer(self.text):
            new = replace(found)
            if new != found[0]:
                origin = self.origins[found.start()]
                pieces += [
                    self[done : found.start()],
                    Traced.at(new, origin) if isinstance(new, str) else new,
                ]
                done = found.end()
        return join([*pieces, self[done:]]) if pieces else self

    def as_file(self, written: SourceFile) -> SourceFile:
        """An added character takes the place of the one before it."""
        origins, last = array("i"), max(self.start, 0)
        for origin in self.origins:
            last = last if origin == ADDED else origin
            origins.append(last)
        return SourceFile(written.path, self.text, written, origins)


def join(pieces: Iterable[Traced | str], between: str = "") -> Traced:
    texts: list[str] = []
    origins: list[int] = []
    for piece in pieces:
        if texts:
            origins += [ADDED] * len(between)
        texts.append(piece if isinstance(piece, str) else piece.text)
        origins += [ADDED] * len(piece) if isinstance(piece, str) else piece.origins
    return Traced(between.join(texts), origins)
