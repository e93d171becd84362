"""The whole check of a game, with its lint. It runs in a second process, so typing never waits."""

import gc
import os
from multiprocessing.sharedctypes import Synchronized
from pathlib import Path

from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.parser import Parsed
from scenarist.linter.runner import findings
from scenarist.pipeline import AS_WRITTEN
from scenarist.support.diagnostics import Diagnostic, Place, ScenarioError
from scenarist.support.nesting import with_room
from scenarist.support.workers import follow_parent
from scenarist.tools.editor.analysis import every_branch
from scenarist.tools.editor.projects import Unit
from scenarist.tools.editor.shelf import Shelf, Stamp, stamp

_latest_edit: "Synchronized[int]"


class _Stale(Exception):
    pass


class _ShelfUntilEdited(Shelf):
    def __init__(self, unsaved: dict[Path, str], edit: int) -> None:
        super().__init__(unsaved)
        self._edit = edit
        self.stamps: dict[Path, Stamp] = {}

    def parsed(self, path: Path) -> Parsed | None:
        if _latest_edit.value != self._edit:
            raise _Stale
        self.stamps.setdefault(path, stamp(path))
        return super().parsed(path)

    def with_rows(self, declared: s.Table | s.Rule, path: Path) -> s.Table | s.Rule | None:
        self.stamps.setdefault(path, stamp(path))
        return super().with_rows(declared, path)


def start(latest_edit: "Synchronized[int]") -> None:
    global _latest_edit
    _latest_edit = latest_edit
    follow_parent()
    if hasattr(os, "nice"):
        os.nice(5)
    gc.disable()


def failure(path: Path, problem: Exception) -> Diagnostic:
    message = f"scenarist itself has failed: {type(problem).__name__}: {problem}"
    return Diagnostic("internal", message, Place(str(path)), "Please report this with your files.")


def examine(
    unit: Unit, unsaved: dict[Path, str], edit: int
) -> tuple[list[Diagnostic], dict[Path, Stamp]] | None:
    """What is wrong, and each file that was looked at as it was then; None after another edit."""
    shelf = _ShelfUntilEdited(unsaved, edit)
    try:
        found = with_room(lambda: _in_tests(shelf, unit) if unit.testing else _in_game(shelf, unit))
    except _Stale:
        return None
    except ScenarioError as problem:
        found = list(problem.diagnostics)
    except Exception as problem:
        found = [failure(unit.root, problem)]
    finally:
        gc.collect()
    return found, {path: stamp(path) for path in (*shelf.asked, *map(Path, shelf.digests))} | shelf.stamps


def _in_game(shelf: Shelf, unit: Unit) -> list[Diagnostic]:
    return findings(unit.root, shelf, AS_WRITTEN) if shelf.parsed(unit.root) else []


def _in_tests(shelf: Shelf, unit: Unit) -> list[Diagnostic]:
    if (test_file := shelf.tests_of(unit.root)) is None:
        return []
    found: dict[Diagnostic, None] = {}
    for analysis in every_branch(shelf, unit):
        if analysis.linked is None:
            found.update(dict.fromkeys(analysis.diagnostics))
            continue
        paths = list(analysis.files)
        tests = paths[paths.index(Path(test_file.file.path)) :]
        if analysis.setup == AS_WRITTEN or any(map(analysis.applies, analysis.linked.tests)):
            errors = analysis.check(tests).diagnostics
            found.update(dict.fromkeys(one for one in errors if Path(one.place.file) in tests))
    return list(found)
