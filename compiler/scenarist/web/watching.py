"""Compiles a game again when one of its sources is saved, and carries the play over."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from scenarist import pipeline
from scenarist.front import sources
from scenarist.front.link.setup import Setup
from scenarist.runtime.compiled.game import Game
from scenarist.support.diagnostics import ScenarioError
from scenarist.table.savefile import keep
from scenarist.table.saves import Course
from scenarist.table.session import Session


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


class Carrier:
    """Remembers the choices that an edit has cut off, until somebody plays on without them."""

    def __init__(self, retrace: Callable[[Game, Course], tuple[Session, int | None]]) -> None:
        self._retrace = retrace
        self._longest: Session | None = None
        self._cut_to: Course | None = None

    def carried_over(self, old: Session, game: Game) -> tuple[Session, str]:
        """The game under its new rules, and what became of it. If they fault, nothing has changed."""
        source = self._longest if self._longest and old.course == self._cut_to else old
        course = source.course
        new, kept = self._retrace(game, course)
        if kept is None:
            keep(new, source.file)
            self._longest = None
            return new, "every choice and roll still holds"
        keep(new, None if source is old else old.file)
        self._longest, self._cut_to = source, new.course
        # Every seat reads this, and the counts take in secret choices.
        some = (
            "some of its"
            if game.has_secrets or old.game.has_secrets
            else f"{kept:,} of its {len(course.decisions):,}"
        )
        return new, (
            f"only {some} choices hold with their rolls. "
            "Until somebody plays on, taking the edit back restores the rest"
        )
