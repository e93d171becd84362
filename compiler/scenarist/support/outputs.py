"""The one rule for every file that a command writes: unless forced, it replaces only its own kind."""

import errno
import io
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import TextIO

from scenarist.support import atomic
from scenarist.support.diagnostics import Diagnostic, Place, ScenarioError, UsageError
from scenarist.support.limits import LARGEST_COMPILED_FILE, LARGEST_FILE, MOST_STORED_VALUES

SOURCE_ENDINGS = (".scn", ".yaml", ".yml")
_SAVED = rb'\{"format": \d+, "title": .*?, "players": \{'
_PAGE = rb"(?is)\s*<!doctype html>.{,400}default-src 'none'.{,400}<title>[^<]*"
# With no column or row that somebody has added.
_ROWS = (
    rb'(\xef\xbb\xbf)?"?game\W+seed\W+outcome\W+ending\W+grade\W+winners\W+first_player\W+decisions"?'
    rb'([,;]"?last [^,;\n]*)*\r?\n("?\d.*\n?)*+\Z'
)


class Kind(Enum):
    """What it is called, how its name ends, and how its content starts."""

    SOURCE = "a source file", ".scn", rb"(?!)"
    BOT = "a bot", ".scn", rb'bot "'
    PERSONS_GAME = "a person's saved game", ".json", _SAVED + rb'[^}]*: "person"'
    BOTS_GAME = "a saved game between bots", ".json", _SAVED + rb'[^}]*\}, "seed": '
    COMPILED_GAME = "a compiled game", ".json", rb'\{"format":\d+,"about":\{"title":'
    DOCUMENT = "a document", ".json", rb'\{\s*"format": \d+,\s*"declarations": '
    TREE = "a typed tree", ".txt", rb"# The typed tree after '"
    SCHEMA = "the YAML schema", ".json", rb'\{\s*"\$schema": \S+\s*"title": "scenarist source file"'
    SHEET = "a sheet", ".html", _PAGE + rb"</title>\s*<style>\s*@page"
    PLAYABLE = (
        "an exported game",
        ".html",
        rb'(?s)<!doctype html>.{,99}"generator" content="scenarist export"',
    )
    REPORT = "a balance report", ".html", _PAGE + rb": balance report</title>"
    STUDY = "a balance study", ".html", _PAGE + rb": balance study</title>"
    ROWS = "a table of simulated games", ".csv", _ROWS

    def __init__(self, called: str, ending: str, start: bytes) -> None:
        self.called, self.ending, self.start = called, ending, start


STORED_GAMES = (Kind.PERSONS_GAME, Kind.BOTS_GAME, Kind.COMPILED_GAME)
# These hold somebody's work, which running the command again would not bring back.
_IRREPLACEABLE = (Kind.SOURCE, Kind.PERSONS_GAME)


def _has_source_name(path: Path) -> bool:
    return any(name.lower().endswith(SOURCE_ENDINGS) for name in (path.name, os.path.realpath(path)))


def sealed(text: str) -> str:
    """A bot that a person has written or edited is somebody's work. This last line tells which."""
    seal = f"{zlib.crc32(text.encode()):08x}"
    return f"{text}\n# 'learn' may replace this file only while it is unedited: {seal}\n"


def kind_of(path: Path) -> Kind | None:
    """What a plain file holds, if it is of a kind that scenarist writes."""
    with suppress(OSError), path.open("rb") as file:
        start = file.read(LARGEST_FILE)
        found = next((kind for kind in Kind if re.match(kind.start, start)), None)
        if (
            found is Kind.BOT
            and sealed(start.rpartition(b"\n#")[0].decode(errors="replace")).encode() != start
        ):
            return Kind.SOURCE
        return found or (Kind.SOURCE if _has_source_name(path) else None)
    return None


def require_readable(path: Path, kind: Kind, data: bytes) -> None:
    """Reading and writing have the same limits, so that whatever is written can be opened."""
    is_game = kind in STORED_GAMES
    largest = LARGEST_COMPILED_FILE if is_game else LARGEST_FILE
    if (is_game or kind is Kind.SOURCE) and len(data) > largest:
        most = f"{largest:,} bytes"
    elif is_game and sum(map(data.count, b",[{")) > MOST_STORED_VALUES:
        most = f"{MOST_STORED_VALUES:,} values"
    else:
        return
    message = "This is too large for one file."
    raise ScenarioError(Diagnostic("limit", message, Place(str(path)), f"The most is {most}."))


@dataclass(frozen=True)
class Output:
    """Making one refuses a wrong name or place, so make it before the work starts."""

    path: Path
    kind: Kind
    force: bool = False

    def __post_init__(self) -> None:
        with self._reporting():
            self._check()

    def _check(self) -> None:
        path, kind, real = self.path, self.kind, Path(os.path.realpath(self.path))
        if path.is_dir():
            raise OSError(errno.EISDIR, "it is a folder")
        if self._is_device:
            return
        if kind is not Kind.SOURCE:
            # The folder must be there. That of a source is made.
            os.stat(os.path.join(real.parent, ""))
        if any(place.exists() and not os.access(place, os.W_OK) for place in (real, real.parent)):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
        if kind is Kind.BOT and path.suffix.lower() != kind.ending:
            raise UsageError(f"A bot is seated by a name that ends in {kind.ending}, and '{path}' does not.")
        if self.force:
            return
        if path.exists() and path.stat().st_size:
            found = kind_of(path)
            if found is not kind or kind in _IRREPLACEABLE:
                what = found.called if found else f"not {kind.called}"
                resume = " go on with it by --resume," * (found is kind is Kind.PERSONS_GAME)
                raise UsageError(
                    f"'{path}' exists already, and is {what}. It is left as it is. "
                    f"Give another name,{resume} or add --force to replace it."
                )
        if kind not in (Kind.SOURCE, Kind.BOT) and _has_source_name(path):
            raise UsageError(f"'{path}' is a name for a source file. Give one that ends in {kind.ending}.")

    @property
    def _is_device(self) -> bool:
        return self.path.exists() and not self.path.is_file()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except OSError as problem:
            message = f"This file cannot be written: {problem.strerror}."
            raise ScenarioError(
                Diagnostic("file", message, Place(str(self.path)), "Choose another place.")
            ) from None

    @contextmanager
    def writing(self) -> Iterator[TextIO]:
        """Leaves the old file or the new one, never a part. Links and permissions stay as they are."""
        real = Path(os.path.realpath(self.path))
        # A saved game holds every seat's secrets.
        mode = 0o600 if self.kind is Kind.PERSONS_GAME else None
        with self._reporting():
            if self.kind is Kind.SOURCE:
                real.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("wb") if self._is_device else atomic.replacing(real, mode) as file:
                text = io.TextIOWrapper(file, "utf-8", newline="\n")
                yield text
                text.detach()
                # Something else may have taken the name meanwhile.
                self._check()

    def write(self, text: str) -> None:
        require_readable(self.path, self.kind, text.encode())
        with self.writing() as file:
            file.write(text)
