"""Finds the file that a name stands for, and keeps a scenario within its project."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Protocol

from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.nodes import SHEET_ENDINGS, Word
from scenarist.front.syntax.parser import Parsed
from scenarist.front.syntax.tidy import plain_name
from scenarist.support.diagnostics import listing, suggest
from scenarist.support.outputs import SOURCE_ENDINGS
from scenarist.support.paths import name_from

ENDINGS = SOURCE_ENDINGS
MARKER = "scenarist.project"


class Shelf(Protocol):
    """Where source files come from."""

    games: Path
    library: Path
    prelude: Path

    def parsed(self, path: Path) -> Parsed | None: ...

    def tests_of(self, path: Path) -> Parsed | None: ...

    def with_rows(self, declared: s.Table | s.Rule, path: Path) -> s.Table | s.Rule | None: ...

    def names_in(self, folder: Path) -> list[str]: ...

    def real(self, path: Path) -> str: ...

    def is_special(self, path: Path) -> bool: ...

    def marked_folder(self, folder: Path) -> str | None: ...

    def forget(self) -> None: ...


class Refused(Exception):
    """A name leads to no file that may be read. Its arguments are a message and a hint."""


def header_of(parsed: Parsed) -> s.Header | None:
    first = parsed.declarations[0] if parsed.declarations else None
    return first if isinstance(first, s.Header) else None


def require_relative(name: str) -> None:
    if re.match(r"[/\\~]|[A-Za-z]:[/\\]", name):
        raise Refused(f"'{name}' is an absolute path.", "Name the file from this file's own folder.")


class Project:
    """The folders that one target may read: its own, those of the games that it extends, and ours."""

    def __init__(self, shelf: Shelf, target: Path) -> None:
        self._shelf = shelf
        self._marked = shelf.marked_folder(target.parent)
        self._roots: tuple[str, ...] = ()
        for folder in (shelf.games, shelf.library, target.parent, Path(shelf.real(target)).parent):
            self._admit(shelf.real(folder))
        if self._marked:
            self._admit(self._marked)

    def find(self, name: str, user: Path, bases: Sequence[Path], is_base: bool = False) -> Parsed:
        """A name that is no `Word` comes from the command line, and may lead anywhere."""
        shelf = self._shelf
        if isinstance(name, Word):
            require_relative(name)
        elif os.path.isabs(name):
            self._admit(os.path.dirname(shelf.real(Path(name))))
        folders = [user.parent, *(base.parent for base in reversed(bases)), shelf.games, shelf.library]
        for spelling in _spellings(name):
            for folder in folders:
                for paths in _candidates(folder, spelling):
                    may_climb = is_base and folder is folders[0]
                    found = [
                        parsed
                        for path in paths
                        if path != user and (parsed := self._opened(name, path, user if may_climb else None))
                    ]
                    if found:
                        return _only(name, found, bases)
        if user in (path for paths in _candidates(user.parent, name) for path in paths):
            raise Refused(f"This file needs itself: {user.stem} needs {user.stem}.", "Name another file.")
        known = [known for folder in folders for known in shelf.names_in(folder)]
        hint = suggest(name, known, "Put the file beside this one, or see 'scenarist list'.")
        if os.path.splitext(name)[1].lower() in SHEET_ENDINGS:
            hint = f'A table takes its rows with: rows from "{name}"'
        raise Refused(f"There is no file or bundled game called '{name}'.", hint)

    def with_rows(self, declared: s.Table | s.Rule, name: Word) -> s.Table | s.Rule:
        """The table or force, with the rows of the file that it names."""
        folder = Path(declared.span.file.path).parent
        require_relative(name)
        if not name.lower().endswith(SHEET_ENDINGS):
            raise Refused(f"'{name}' is not a table file.", "Save the sheet as CSV, with .csv at its end.")
        for spelling in _spellings(name):
            path = Path(os.path.normpath(folder / spelling))
            if self.allows(name, path, SHEET_ENDINGS) and (made := self._shelf.with_rows(declared, path)):
                return made
        known = [path.name for path in folder.glob("*.[cCtT][sS][vV]")]
        raise Refused(f"There is no file '{name}'.", suggest(name, known, "Put it beside this file."))

    def holds(self, path: Path) -> bool:
        return self._shelf.real(path).startswith(self._roots)

    def allows(self, name: str, path: Path, endings: tuple[str, ...] = ENDINGS) -> bool:
        """False if the path is out of bounds and nothing is there; if something is, that is refused."""
        real = self._shelf.real(path)
        if not real.startswith(self._roots):
            if os.path.lexists(path):
                raise _outside(name)
            self._shelf.forget()
            return False
        if not real.lower().endswith(endings) and os.path.exists(real):
            hint = f"Only files that end in {listing(endings, 'or')} are read here."
            raise Refused(f"'{name}' is a link to another kind of file.", hint)
        if self._shelf.is_special(path):
            raise Refused(f"'{name}' is a device or a pipe, not a file.", "Put its text in a file.")
        return True

    def _opened(self, name: str, path: Path, scenario: Path | None) -> Parsed | None:
        shelf = self._shelf
        if scenario is not None and self._is_near(path, scenario):
            base = shelf.parsed(path)
            if base is None:
                return None
            if (header := header_of(base)) is None or header.form == "module":
                raise _outside(name)
            self._admit(os.path.dirname(shelf.real(path)))
        return shelf.parsed(path) if self.allows(name, path) else None

    def _is_near(self, path: Path, scenario: Path) -> bool:
        """Whether `extends` may leave an unmarked project for this: a folder above, or one beside."""
        real = self._shelf.real(path)
        if self._marked or real.startswith(self._roots):
            return False
        here, there = Path(self._shelf.real(scenario.parent)), Path(real).parent
        is_linked = real != os.path.normpath(here / name_from(scenario.parent, path))
        is_near = here.is_relative_to(there) or there.parent == here.parent
        return is_near and not is_linked and not is_too_wide(there)

    def _admit(self, folder: str) -> None:
        self._roots += (os.path.join(folder, ""),)


def is_too_wide(folder: Path) -> bool:
    """The home folder, and those above it, hold much more than a game."""
    return folder == folder.parent or Path(os.path.expanduser("~")).is_relative_to(folder)


def _outside(name: str) -> Refused:
    hint = f"Copy it in, or put an empty file called {MARKER} in a folder that holds both."
    return Refused(f"'{name}' leads outside this scenario's project.", hint)


def _only(name: str, found: list[Parsed], bases: Sequence[Path]) -> Parsed:
    if len(found) == 1:
        return found[0]
    if in_play := [parsed for parsed in found if Path(parsed.file.path) in bases]:
        return in_play[0]
    both = listing([os.path.basename(parsed.file.path) for parsed in found], "or")
    raise Refused(f"'{name}' could be {both}.", "Write the name with its ending, or remove one of the files.")


def _spellings(name: str) -> list[str]:
    """File systems differ in how they store accents, and word processors change hyphens."""
    plain = plain_name(name).replace("\\", "/") if not name.isascii() or "\\" in name else name
    return list(dict.fromkeys([name, plain, unicodedata.normalize("NFD", plain)]))


# Making a `Path` is slow, and each set-up of each target asks for the same few.
@lru_cache(maxsize=4096)
def _candidates(folder: Path, name: str) -> list[list[Path]]:
    stem, ending = os.path.splitext(name)
    stem, endings = (stem, [ending]) if ending.lower() in ENDINGS else (name, [*ENDINGS])
    places = (stem, f"{stem}/{Path(stem).name}")
    return [[Path(os.path.normpath(folder / f"{place}{ending}")) for ending in endings] for place in places]
