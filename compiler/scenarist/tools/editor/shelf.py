"""Keeps parsed files in memory, and lets unsaved text stand in for what is on disk."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TypeVar, cast

from scenarist.front.sources import BUNDLED_FOLDERS, Files
from scenarist.front.syntax.layout import blocks, logical_lines
from scenarist.front.syntax.nodes import Word, mapped, word
from scenarist.front.syntax.parser import Parsed, is_yaml, parse_file
from scenarist.front.syntax.tidy import tidied
from scenarist.support.diagnostics import Diagnostic, Place, SourceFile, Span

T = TypeVar("T")
Stamp = tuple[int, int] | None
_from_disk: dict[Path, tuple[dict[str, Stamp], Parsed | None]] = {}


class Shelf(Files):
    """The files as they are at one moment. What it parses serves later shelves too."""

    def __init__(self, unsaved: Mapping[Path, str] | None = None) -> None:
        super().__init__()
        self.unsaved = dict(unsaved or {})
        self.asked: dict[Path, Parsed | None] = {}

    def parsed(self, path: Path) -> Parsed | None:
        if path not in self.asked:
            whole = Path(os.path.abspath(path))
            if whole not in self.asked:
                text = self.unsaved.get(whole)
                self.asked[whole] = _saved(whole) if text is None else parse_text(str(whole), text)
            self.asked[path] = self.asked[whole]
        return self.asked[path]

    def edited(self, texts: Mapping[Path, str]) -> Shelf:
        return Shelf({**self.unsaved, **texts})


def is_bundled(path: str | Path) -> bool:
    return any(Path(path).resolve().is_relative_to(folder) for folder in BUNDLED_FOLDERS.values())


def stamp(path: str | Path) -> Stamp:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size


def _saved(path: Path) -> Parsed | None:
    stamps, parsed = _from_disk.get(path, ({}, None))
    if not stamps or any(stamp(read) != was for read, was in stamps.items()):
        before, files = stamp(str(path)), Files()
        parsed = files.parsed(path)
        _from_disk[path] = {**{read: stamp(read) for read in files.digests}, str(path): before}, parsed
    return parsed


@lru_cache(maxsize=64)
def parse_text(path: str, text: str) -> Parsed:
    """The same as `parse_file`, but a declaration that was seen before is only moved into place."""
    file = SourceFile(path, text)
    if is_yaml(path) or "\t" in text or tidied(file) is not file:
        return parse_file(file)
    parsed = Parsed(file)
    starts = [block[0].start for block in blocks(logical_lines(file))]
    for start, end in zip(starts, [*starts[1:], len(text)], strict=False):
        alone = _parse_alone(text[start:end])
        parsed.declarations += _moved(tuple(alone.declarations), file, start)
        parsed.diagnostics += [_lowered(one, Span(file, start, start)) for one in alone.diagnostics]
        parsed.lost_names |= alone.lost_names
    return parsed


@lru_cache(maxsize=4096)
def _parse_alone(text: str) -> Parsed:
    return parse_file(SourceFile("", text))


def _moved(part: T, file: SourceFile, by: int) -> T:
    if isinstance(part, Span):
        return cast(T, Span(file, part.start + by, part.end + by))
    if isinstance(part, Word):
        return cast(T, word(part, _moved(part.span, file, by)))
    return mapped(part, lambda inner: _moved(inner, file, by))


def _lowered(found: Diagnostic, start: Span) -> Diagnostic:
    def lowered(place: Place) -> Place:
        return replace(place, file=start.file.path, line=place.line + start.line - 1)

    related = tuple((note, lowered(place)) for note, place in found.related)
    return replace(found, place=lowered(found.place), related=related)
