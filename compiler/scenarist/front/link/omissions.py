"""Blames the target, and not the game or module that it builds on, for what that leaves to it."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from scenarist.front.link.gather import Gathered, Shelf
from scenarist.front.link.sugar import OF_THE_BOARD
from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.nodes import Word
from scenarist.support.diagnostics import Diagnostic, ScenarioError, Span, error


class Omissions:
    def __init__(
        self, header: s.Header, shelf: Shelf, found: Gathered, whole: Callable[[], Gathered]
    ) -> None:
        """`whole` also gathers the declarations that do not apply."""
        self._header, self._shelf, self._whole = header, shelf, whole
        self._found, self._own = found, found.own | found.testing
        self._reported: set[str] = set()

    def of(self, name: Word) -> ScenarioError | None:
        """The error, if this name means nothing because the target is silent."""
        if name.span.file in self._own:
            return None
        if name in OF_THE_BOARD:
            hint = "Add one, with a row of cells between bars for each row of slots."
            return self.error("has no 'board:'", hint, name.span)
        path = Path(name.span.file.path)
        if example := self._left_out.get(name):
            hint = f"Add a line like: {example.span.text.splitlines()[0]}"
        elif path.is_relative_to(self._shelf.games) or path.is_relative_to(self._shelf.library):
            hint = f"Declare it, since '{path.stem}' leaves that to you."
        else:
            return None
        return self.error(f"does not declare '{name}'", hint, name.span)

    def error(self, lack: str, hint: str, needed: Span | None = None) -> ScenarioError:
        if lack in self._reported:
            return ScenarioError()
        self._reported.add(lack)
        message = f"This {self._header.form} {lack}."
        return error("missing", self._header.span, message, hint, needed and ("It is needed here.", needed))

    def to_blame(self, found: list[Diagnostic]) -> list[Diagnostic]:
        """While the target lacks something, an error in another file may only follow from that."""
        others = {parsed.file.path for parsed in self._found.files if parsed.file not in self._own}
        return [one for one in found if not self._reported or one.place.file not in others]

    @cached_property
    def _left_out(self) -> dict[str, s.Declaration]:
        applied = {declared.span for declared in self._found.declarations}
        return {
            name: declared
            for declared in self._whole().declarations
            if declared.span not in applied and declared.span.file not in self._own
            for name in _declared_by(declared)
        }


def _declared_by(declared: s.Declaration) -> list[str]:
    match declared:
        case s.Table():
            return [
                declared.name,
                *(row.cells["name"].span.text for row in declared.rows if "name" in row.cells),
            ]
        case s.Roster(kind="sides" | "windows"):
            return list(declared.names)
        case (
            s.Const()
            | s.Option()
            | s.Stored()
            | s.Routine(kind="value" | "procedure")
            | s.Action()
            | s.Side()
        ):
            return [declared.name]
    return []
