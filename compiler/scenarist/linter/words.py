"""Which names a target's text mentions, in any set-up, with its tests and whatever builds on it.

This reads words, not declarations: the scenarios of a base game need not be parsed, or even be whole.
"""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path

from scenarist.front import sources
from scenarist.front.link.project import Project
from scenarist.front.syntax.encoding import decoded
from scenarist.front.syntax.nodes import Word, word
from scenarist.front.syntax.parser import is_yaml
from scenarist.front.syntax.tidy import tidied
from scenarist.linter.context import Context
from scenarist.support.diagnostics import ScenarioError, SourceFile, Span

_PROSE = re.compile(r'"[^"\n]*"|#.*')
# Where a name is given a meaning, or has it changed, without being needed.
_NO_USE = re.compile(
    r"^ *(replace +)?(const|var|value|procedure|action|option|variant|table|grid|piece|extend) +\w+"
    r"|^ *(replace +)?field +\w+\.\w+|\bset +(?!of\b)\w+(\.\w+)?"
    r"|^ *(modify|forbid|allow|before|after|instead +of) +\w+(?=[ (:]|$)(?! *[.\[])"
    r"|\breset +(before|after) +\w+|(^ *window|\bduring) +\w+( *, *\w+)*",
    re.M,
)
_NAME = re.compile(r"(?:(?<!\.)\.)?[^\W\d]\w*")
_WRITE = re.compile(r"\b(\w++)(?=(?:\[.*\])? *[-+]?=(?!=))|[(,]\s*(\w+)(?= *:)|\| *(\w+)(?= *\|)")
_IMPORT = re.compile(r'\b(extends|use|include):? +"?([^"\n]+)"?')
# A neighbour with more characters is only skimmed, so that it cannot hold up the lint of another file.
_LONGEST_READ = 50_000


class Words:
    """A text is read closely only once a name that it holds is asked about."""

    def __init__(self, text: str) -> None:
        self.text = text

    def uses(self, name: str) -> int:
        """A field's name starts with its dot."""
        return self._used[name] if name in self.text else 0

    def writes(self, name: str) -> bool:
        return name in self.text and name in self._written

    @cached_property
    def imports(self) -> list[tuple[str, str]]:
        return [(how, name.split(" #")[0].strip(" ',{}[]")) for how, name in _IMPORT.findall(self.text)]

    @cached_property
    def _code(self) -> str:
        return _PROSE.sub(
            lambda one: " ".join(re.findall(r"\{.*?\}", one[0])) * (one[0][0] == '"'), self.text
        )

    @cached_property
    def _used(self) -> Counter[str]:
        return Counter(_NAME.findall(_NO_USE.sub(" ", self._code)))

    @cached_property
    def _written(self) -> set[str]:
        return {name for names in _WRITE.findall(self._code) for name in names}


class _Skimmed(Words):
    """Any word may be a use or a write, so nothing is wrongly called unused."""

    def uses(self, name: str) -> int:
        return self.writes(name.removeprefix("."))

    @cached_property
    def _written(self) -> set[str]:
        return set(re.findall(r"\w+", self.text))


words_in = lru_cache(maxsize=1024)(Words)


class Vocabulary:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._near = [words_in(parsed.file.text) for parsed in context.linked.files]
        header = context.linked.header
        # A module for no game in particular offers all its names, to games that are anywhere.
        self.is_library = header.form == "module" and not header.extends

    def is_used(self, name: str, besides: str = "") -> bool:
        """Whether a name is needed anywhere but in the text `besides`."""
        own = words_in(besides).uses(name)
        near = sum(words.uses(name) for words in self._near)
        return near > own or any(words.uses(name) for words in self._further)

    def is_called(self, routine: Word, besides: str) -> bool:
        """The same for a built-in's name, which means the built-in where this is not built on."""
        linked = self._context.linked
        near = sum(
            words.uses(routine)
            for parsed, words in zip(linked.files, self._near, strict=True)
            if linked.names.sees(word(routine, Span(parsed.file, 0, 0)), routine.span)
        )
        return near > words_in(besides).uses(routine) or any(words.uses(routine) for words in self._further)

    def is_written(self, name: str) -> bool:
        return any(words.writes(name) for words in self._near) or any(
            words.writes(name) for words in self._further
        )

    @cached_property
    def _further(self) -> list[Words]:
        """Tests, files of other set-ups, and the neighbours that extend or use any of these."""
        context = self._context
        linked = {Path(parsed.file.path) for parsed in context.linked.files}
        found: dict[Path, Words] = {}
        pending = [Path(file.path) for file in context.linked.own]
        others = {path: self._words(path) for path in sources.neighbours(context.path)}
        built_on = {context.path.stem}
        while more := [
            p for p, words in others.items() if p.stem not in built_on and _needs(words, built_on)
        ]:
            built_on |= {path.stem for path in more}
            pending += more
        while pending:
            if (path := pending.pop()) not in found:
                found[path] = self._words(path)
                pending += filter(Project(context.files, path).holds, _parts(path, found[path]))
        return [words for path, words in found.items() if path not in linked]

    def _words(self, path: Path) -> Words:
        with suppress(ScenarioError):
            data = sources.read_bytes(path)
            self._context.files.digests[str(path)] = sources.digest(data)
            file = SourceFile(str(path), decoded(str(path), data or b""))
            if len(file.text) > _LONGEST_READ:
                return _Skimmed(file.text)
            is_ours = is_yaml(path.name) and "declarations" in file.text
            parsed = self._context.files.parsed(path) if is_ours else None
            return words_in((parsed.file if parsed else tidied(file)).text)
        return words_in("")


def _needs(words: Words, stems: set[str]) -> bool:
    return any(how != "include" and Path(name).stem in stems for how, name in words.imports)


def _parts(path: Path, words: Words) -> Iterator[Path]:
    if words.text and not sources.is_test_file(path):
        yield from sources.test_files(path)
    for how, name in words.imports:
        if how != "extends":
            for ending in ("",) if name.endswith(sources.ENDINGS) else sources.ENDINGS:
                yield Path(os.path.abspath(path.parent / f"{name}{ending}"))
