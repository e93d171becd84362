"""Compiles a game again when one of its sources is saved, and carries the play over."""

from __future__ import annotations

import json
from collections.abc import Callable
from pathlib import Path

from scenarist import pipeline
from scenarist.front import sources
from scenarist.front.link.setup import Setup
from scenarist.runtime.compiled.game import Game
from scenarist.support.diagnostics import ScenarioError
from scenarist.table.session import Refused, Session


class Sources:
    def __init__(self, target: str, setup: Setup) -> None:
        self._path, self._setup = sources.locate(target), setup
        self._digests: dict[str, str | None] = {}

    def compiled(self) -> Game:
        """Even if it fails, it learns which files were read or looked for."""
        files = sources.Files()
        try:
            return pipeline.load_through(files, self._path, self._setup)
        finally:
            self._digests = {str(self._path): _digest(str(self._path))} | files.digests

    def have_changed(self) -> bool:
        return any(_digest(path) != known for path, known in self._digests.items())


def _digest(path: str) -> str | None:
    try:
        return sources.digest(sources.read_bytes(Path(path)))
    except ScenarioError:
        return None


def carried_over(old: Session, start: Callable[[int], Session]) -> tuple[Session, bool]:
    """A new game with the old seed and the people's choices, and whether all of those still hold."""
    new = start(old.seed)
    for decision in json.loads(old.saved())["decisions"]:
        if decision["seat"] in old.people:
            try:
                new.choose(decision["seat"], decision["answer"])
            except Refused:
                return new, False
    return new, True
