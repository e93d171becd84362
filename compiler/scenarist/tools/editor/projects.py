"""Finds the game that a file is a part of, and the games that an author's folders hold."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from scenarist.front.link.project import ENDINGS
from scenarist.front.sources import read_bytes
from scenarist.front.syntax.parser import is_yaml
from scenarist.support.diagnostics import ScenarioError
from scenarist.tools.editor.shelf import Shelf

_FOLDERS_ABOVE = 4
_MOST_FOLDERS = 5000
_HEADER = re.compile(r"(?:\s|#.*\n)*+(?:game|scenario|module)\b")
_YAML_HEADER = re.compile(r"^(?:game|scenario|module) *:", re.M)
_INCLUDE = re.compile(r'^[^#"\n]*\binclude +"([^"\n]*)"', re.M)


class Unit(NamedTuple):
    """A game, scenario or module, with or without its test file."""

    root: Path
    testing: bool = False


def text_of(shelf: Shelf, path: Path) -> str:
    """Enough to search, without the cost of parsing."""
    if path in shelf.unsaved:
        return shelf.unsaved[path]
    with suppress(ScenarioError):
        return (read_bytes(path) or b"").decode("utf-8-sig", "replace")
    return ""


def _is_root(shelf: Shelf, path: Path) -> bool:
    text = text_of(shelf, path)
    return bool(_YAML_HEADER.search(text) if is_yaml(path.name) else _HEADER.match(text))


def unit_of(shelf: Shelf, path: Path) -> Unit:
    """A file that nothing includes is its own root, so that the compiler says what it lacks."""
    pending = [path]
    for file in pending:
        if _is_root(shelf, file):
            return Unit(file)
        if file.name.endswith(".test.scn"):
            for ending in ENDINGS:
                if _is_root(shelf, game := file.with_name(file.name.removesuffix(".test.scn") + ending)):
                    return Unit(game, testing=True)
        pending += islice((user for user in _includers(shelf, file) if user not in pending), 1)
    return Unit(path)


def _includers(shelf: Shelf, part: Path) -> Iterator[Path]:
    for folder in part.parents[:_FOLDERS_ABOVE]:
        beside = {path for path in shelf.unsaved if path.parent == folder}
        with suppress(OSError):
            beside |= set(folder.glob("*.scn"))
        for user in sorted(beside):
            for name in _INCLUDE.findall(text_of(shelf, user)):
                stem = folder / name.removesuffix(".scn")
                if str(part) in map(os.path.normpath, (f"{stem}.scn", stem / f"{stem.name}.scn")):
                    yield user


def roots_in(shelf: Shelf, folders: Iterable[Path]) -> list[Path]:
    """Every game, scenario and module under these folders, or open in the editor."""
    paths = set(shelf.unsaved)
    for top in folders:
        for folder, inner, names in islice(os.walk(top), _MOST_FOLDERS):
            inner[:] = [name for name in inner if not name.startswith(".")]
            paths.update(Path(folder, name) for name in names if name.endswith(ENDINGS))
    return [path for path in sorted(paths) if _is_root(shelf, path)]
