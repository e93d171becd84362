"""The file that a game in progress is kept in."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from itertools import count
from pathlib import Path

from platformdirs import user_data_dir

from scenarist.support.diagnostics import Diagnostic, Place, ScenarioError, UsageError
from scenarist.support.outputs import Kind, Output


class SaveFile:
    """After a crash it holds the old game or the new one. It replaces only what it read or wrote itself."""

    def __init__(self, path: Path) -> None:
        self.path = path
        # Through a link, it is the file behind it that is replaced.
        self._real = Path(os.path.realpath(path))
        self._known = self._stamp()

    @classmethod
    def new(cls, path: Path, force: bool = False) -> SaveFile:
        return cls(Output(path, Kind.PERSONS_GAME, force).path)

    @classmethod
    def unnamed(cls, title: str) -> SaveFile:
        """A new file in the user's folder of saved games."""
        folder = Path(os.environ.get("SCENARIST_SAVES") or Path(user_data_dir("scenarist"), "saves"))
        stem = re.sub(r"[^a-z0-9]+", "-", title.lower()).strip("-")[:40] or "game"
        for place in (folder, Path()):
            with suppress(OSError):
                place.mkdir(parents=True, exist_ok=True)
                for number in count(1):
                    with suppress(FileExistsError):
                        (place / f"{stem}-{number}.json").touch(0o600, exist_ok=False)
                        return cls(place / f"{stem}-{number}.json")
        raise UsageError(f"The game cannot be kept in '{folder}', or here. Name a file with --save.")

    def _stamp(self) -> tuple[int, int, int] | None:
        try:
            found = self._real.stat()
        except OSError:
            return None
        return found.st_ino, found.st_mtime_ns, found.st_size

    def write(self, text: str) -> None:
        if self._stamp() not in (None, self._known):
            raise self._problem("Something else has written this file, so it is left as it is.")
        Output(self._real, Kind.PERSONS_GAME, force=True).write(text)
        self._known = self._stamp()

    def _problem(self, message: str) -> ScenarioError:
        return ScenarioError(Diagnostic("file", message, Place(str(self.path)), "Save it in another place."))
