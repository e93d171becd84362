"""Decides when to check what, and which diagnostics each file shows.

An edit first gets a quick check of that one file. Once typing stops, each open game that the edit
touches gets the whole check. Until then, its earlier findings stay on their lines.
"""

import asyncio
import gc
import multiprocessing
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from scenarist.support.diagnostics import Diagnostic
from scenarist.tools.editor.analysis import analysis_at
from scenarist.tools.editor.projects import Unit, unit_of
from scenarist.tools.editor.shelf import Shelf, Stamp, stamp
from scenarist.tools.lsp import background

# Seconds: long enough for edits that are already on their way to arrive; and a pause in typing.
_GATHERING = 0.01
_PAUSE = 0.4
_BETWEEN_LOOKS_AT_THE_DISK = 1


def _gist(found: Diagnostic) -> tuple[str, str, str]:
    return found.code, found.message, found.place.excerpt


class Checking:
    def __init__(self, publish: Callable[[Path, list[Diagnostic]], None]) -> None:
        self.texts: dict[Path, str] = {}
        self.shown: dict[Path, list[Diagnostic]] = {}
        self._publish = publish
        # Where each file was last edited, until its quick check.
        self._edited: dict[Path, int] = {}
        self._quick: dict[Path, set[tuple[str, str, str]]] = {}
        self._whole: dict[Unit, list[Diagnostic]] = {}
        # What each unit's whole check looked at, for as long as that check holds.
        self._current: dict[Unit, dict[Path, Stamp]] = {}
        self._processes = multiprocessing.get_context("spawn")
        self._edits = self._processes.Value("q", 0)
        self._pool: ProcessPoolExecutor | None = None
        self._task: asyncio.Task[None] | None = None
        self._watcher: asyncio.Task[None] | None = None

    def shelf(self) -> Shelf:
        return Shelf(self.texts)

    def edit(self, path: Path, text: str) -> None:
        pairs = zip(text, self.texts.get(path, ""), strict=False)
        self._edited[path] = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
        self.texts[path] = text
        self.touch(path)

    def close(self, path: Path) -> None:
        for kept in (self.texts, self._edited, self._quick):
            kept.pop(path, None)
        self.touch(path)

    def touch(self, path: Path) -> None:
        """The file has changed, in the editor or on disk."""
        self._current = {unit: read for unit, read in self._current.items() if path not in read}
        self._edits.value += 1
        if self._task:
            self._task.cancel()
        self._task = asyncio.get_running_loop().create_task(self._check(path))
        self._watcher = self._watcher or asyncio.get_running_loop().create_task(self._watch())

    async def _watch(self) -> None:
        """Few editors say when a spreadsheet or a closed file is saved by another program."""
        while True:
            await asyncio.sleep(_BETWEEN_LOOKS_AT_THE_DISK)
            for path, was in {item for read in self._current.values() for item in read.items()}:
                if path not in self.texts and stamp(path) != was:
                    self.touch(path)

    def stop(self) -> None:
        self._edits.value += 1
        for task in filter(None, (self._task, self._watcher)):
            task.cancel()
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    async def _check(self, latest: Path) -> None:
        await asyncio.sleep(_GATHERING)
        while self._edited:
            self._check_quickly(*self._edited.popitem())
            await asyncio.sleep(0)
        await asyncio.sleep(_PAUSE)
        shelf = self.shelf()
        homes = [unit_of(shelf, path) for path in sorted(self.texts, key=lambda path: path != latest)]
        units = list(dict.fromkeys(Unit(home.root, testing) for home in homes for testing in (False, True)))
        for unit in [unit for unit in self._whole if unit not in units]:
            self._current.pop(unit, None)
            del self._whole[unit]
        self._show_whole([path for path in self.shown if path not in self.texts])
        for unit in units:
            if unit not in self._current:
                await self._check_wholly(unit)
        self._show_whole(self.shown)
        gc.collect(1)

    def _check_quickly(self, path: Path, offset: int) -> None:
        try:
            found = analysis_at(self.shelf(), path, offset).diagnostics
        except Exception as problem:
            found = [background.failure(path, problem)]
        found = [one for one in found if one.place.file == str(path)]
        gists = set(map(_gist, found))
        known = gists | self._quick.get(path, set())
        earlier = [one for one in self.shown.get(path, []) if _gist(one) not in known]
        self._quick[path] = gists
        self.shown[path] = found + _followed(earlier, self.texts[path])
        self._publish(path, self.shown[path])
        # Better now than in the middle of the next check.
        gc.collect(0)

    async def _check_wholly(self, unit: Unit) -> None:
        self._pool = self._pool or ProcessPoolExecutor(1, self._processes, background.start, (self._edits,))
        try:
            work = self._pool.submit(background.examine, unit, dict(self.texts), self._edits.value)
            result = await asyncio.wrap_future(work)
        except BrokenProcessPool as problem:
            self._pool, result = None, ([background.failure(unit.root, problem)], dict.fromkeys(self.texts))
        if result is not None:
            self._whole[unit], self._current[unit] = result
            # An open file waits for its own unit, so that its errors do not blink.
            shelf, named = self.shelf(), {Path(one.place.file) for one in self._whole[unit]}
            self._show_whole(
                path
                for path in {*named, *self.shown}
                if path not in self.texts or unit_of(shelf, path) == unit
            )

    def _show_whole(self, paths: Iterable[Path]) -> None:
        found = dict.fromkeys(one for unit in self._current for one in self._whole[unit])
        for path in list(paths):
            own = [one for one in found if one.place.file == str(path)]
            if own != self.shown.get(path, []):
                self.shown[path] = own
                self._publish(path, own)


def _followed(earlier: list[Diagnostic], text: str) -> list[Diagnostic]:
    """Each moves to the nearest line that reads as its own did, and goes if there is none."""
    lines, kept = text.split("\n"), []
    for one in earlier:
        same = [number for number, line in enumerate(lines, 1) if line == one.place.excerpt]
        if same:
            _, line = min((abs(number - one.place.line), number) for number in same)
            kept.append(replace(one, place=replace(one.place, line=line)))
    return kept
