"""What every stage reports: a message with a code, a place in the source and a hint."""

from __future__ import annotations

import difflib
import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple


@dataclass(eq=False)
class SourceFile:
    path: str
    text: str
    # If `text` was made from YAML, CSV or untidy text: that file, and each character's offset in it.
    written: SourceFile | None = None
    origins: Sequence[int] = ()

    @cached_property
    def line_starts(self) -> list[int]:
        starts = [0]
        for line in self.text.split("\n")[:-1]:
            starts.append(starts[-1] + len(line) + 1)
        return starts


class Span(NamedTuple):
    file: SourceFile
    start: int
    end: int

    @property
    def as_written(self) -> Span:
        """The same stretch of the file as its author sees it."""
        written, origins = self.file.written, self.file.origins
        if written is None:
            return self
        start, last = (
            origins[min(at, len(origins) - 1)] if origins else 0 for at in (self.start, self.end - 1)
        )
        return Span(written, start, max(start, last) + 1 if self.end > self.start else start)

    @property
    def line(self) -> int:
        file, start, _ = self.as_written
        return bisect_right(file.line_starts, start)

    @property
    def column(self) -> int:
        file, start, _ = self.as_written
        return start - file.line_starts[self.line - 1] + 1

    @property
    def text(self) -> str:
        return self.file.text[self.start : self.end]

    def place(self) -> Place:
        if self.file.written is not None:
            return self.as_written.place()
        start = self.file.line_starts[self.line - 1]
        end = self.file.text.find("\n", start)
        line = self.file.text[start : end if end >= 0 else None]
        width = max(1, min(self.end, start + len(line.rstrip())) - self.start)
        return Place(self.file.path, self.line, self.column, width, line)


@dataclass(frozen=True)
class Place:
    """A span that no longer needs its file."""

    file: str
    line: int = 1
    column: int = 1
    width: int = 1
    excerpt: str = ""


@dataclass(frozen=True)
class Diagnostic:
    code: str
    message: str
    place: Place
    hint: str
    related: tuple[tuple[str, Place], ...] = ()
    severity: Literal["error", "warning", "note"] = "error"
    # The game in which a fault came up.
    seed: int | None = None
    # The file of a saved game that shows it.
    saved: str | None = None

    def to_json(self) -> dict[str, object]:
        related = [{"message": note, "file": at.file, "line": at.line} for note, at in self.related]
        return {
            "code": self.code,
            "severity": self.severity,
            "message": self.message,
            "file": self.place.file,
            "line": self.place.line,
            "column": self.place.column,
            "hint": self.hint,
            **({"related": related} if related else {}),
            **({} if self.seed is None else {"seed": self.seed}),
            **({} if self.saved is None else {"saved": self.saved}),
        }


class ScenarioError(Exception):
    """The input has errors. With no diagnostics, it follows from one that is already reported."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join(
            f"{d.place.file}:{d.place.line}:{d.place.column}: {d.message} {d.hint}" for d in self.diagnostics
        )


class UsageError(Exception):
    """The caller asked for something that the game does not have."""


def error(
    code: str, span: Span, message: str, hint: str, related: tuple[str, Span] | None = None
) -> ScenarioError:
    others = ((related[0], related[1].place()),) if related else ()
    return ScenarioError(Diagnostic(code, message, span.place(), hint, others))


class _Recovery:
    # A class, since the checker enters thousands of these, and `contextmanager` costs ten times as much.
    def __init__(self, report: Report) -> None:
        self._report = report

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, problem: BaseException | None, traceback: object) -> bool:
        if problem is None or not isinstance(problem, ScenarioError):
            return False
        self._report.add(problem)
        return True


class Report:
    """Collects errors, so that one run shows all that are independent."""

    def __init__(self) -> None:
        self._found: dict[Diagnostic, None] = {}
        self._recovery = _Recovery(self)

    def add(self, problem: ScenarioError) -> None:
        self._found.update(dict.fromkeys(problem.diagnostics))

    def keep_only(self, found: Iterable[Diagnostic]) -> None:
        self._found = dict.fromkeys(found)

    def recovering(self) -> _Recovery:
        """A `with` block whose error is kept, and ends only that block."""
        return self._recovery

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return sorted(self._found, key=lambda d: (d.place.file, d.place.line, d.place.column))

    def stop_if_failed(self) -> None:
        if self._found:
            raise ScenarioError(*self.diagnostics)


def closest(word: str, known: Iterable[str]) -> str | None:
    def plain(name: str) -> str:
        return re.sub(r"(?<![0-9])0+(?=[0-9])", "", name.lower())

    # A letter or two is like too many things to be a guess.
    names = {
        plain(name): name for name in known if name != word and (len(name) > 2 or plain(name) == plain(word))
    }
    matches = difflib.get_close_matches(plain(word), names, n=1, cutoff=0.66)
    matches = matches or [name for name in names if len(word) > 3 and name.startswith(plain(word))]
    return names[matches[0]] if matches else None


def suggest(word: str, known: Iterable[str], otherwise: str) -> str:
    match = closest(word, known)
    return f"Did you mean '{match}'?" if match else otherwise


def listing(words: Sequence[str], joiner: str = "and") -> str:
    return f"{', '.join(words[:-1])} {joiner} {words[-1]}" if len(words) > 1 else "".join(words)
