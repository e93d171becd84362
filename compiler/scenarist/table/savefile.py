"""The file that a game in progress is kept in."""

from __future__ import annotations

import hashlib
import os
import re
import tempfile
from contextlib import suppress
from itertools import count
from pathlib import Path

from platformdirs import user_data_dir

from scenarist.support.diagnostics import Diagnostic, Place, ScenarioError
from scenarist.support.outputs import Kind, Output
from scenarist.table.session import Session, Store


class SaveFile:
    """After a crash it holds the old game or the new one. It replaces only what it read or wrote itself."""

    def __init__(self, path: Path) -> None:
        self.path = path
        # Through a link, it is the file behind it that is replaced.
        self._real = Path(os.path.realpath(path))
        self._known = self._digest()

    @classmethod
    def new(cls, path: Path, force: bool = False) -> SaveFile:
        return cls(Output(path, Kind.PERSONS_GAME, force).path)

    @classmethod
    def chosen(cls, save: Path | None, resumed: Path | None, force: bool) -> SaveFile | None:
        """A game that is resumed goes on in its own file, unless another is named."""
        if save and not (resumed and save.resolve() == resumed.resolve()):
            return cls.new(save, force)
        return cls(resumed) if resumed else None

    @classmethod
    def unnamed(cls, title: str, text: str) -> SaveFile:
        """Writes a new file in the user's folder of saved games, or else wherever one can be written."""
        folder = Path(os.environ.get("SCENARIST_SAVES") or Path(user_data_dir("scenarist"), "saves"))
        stem = re.sub(r"[^a-z0-9]+", "-", title.lower()).strip("-")[:40] or "game"
        for place in (folder, Path(), None):
            with suppress(OSError):
                path = _claimed(place or Path(tempfile.gettempdir()), stem)
                with suppress(ScenarioError):
                    (file := cls(path)).write(text)
                    return file
                path.unlink()
        message = "The game cannot be saved in this folder, or anywhere else."
        raise ScenarioError(Diagnostic("file", message, Place(str(folder)), "Make room on the disk."))

    def _digest(self) -> bytes | None:
        """A backup or a folder that is synchronized may change anything about a file but its content."""
        if not os.path.isfile(self._real):
            return None
        try:
            with self._real.open("rb") as file:
                return hashlib.file_digest(file, "sha256").digest()
        except OSError:
            return b"unreadable"

    def write(self, text: str) -> None:
        if self._digest() not in (None, self._known):
            message = "Something else has written this file, so it is left as it is."
            raise ScenarioError(Diagnostic("file", message, Place(str(self.path)), "Save in another place."))
        Output(self._real, Kind.PERSONS_GAME, force=True).write(text)
        self._known = hashlib.sha256(text.encode()).digest()


def keep(session: Session, file: Store | None) -> None:
    """Without a file, a name is found."""
    if file:
        session.keep_in(file)
    else:
        session.file = SaveFile.unnamed(session.game.title, session.saved())


def _claimed(folder: Path, stem: str) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for number in count(1):
        with suppress(FileExistsError):
            (path := folder / f"{stem}-{number}.json").touch(0o600, exist_ok=False)
            break
    return path
