"""Which names a target's text mentions, in any set-up, with its tests and whatever builds on it.

This reads words, not declarations: the scenarios of a base game need not be parsed, or even be whole.
"""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from scenarist.front import sources
from scenarist.front.link.lookup import Project
from scenarist.front.syntax.encoding import decoded
from scenarist.front.syntax.parser import is_yaml
from scenarist.front.syntax.tidy import tidied
from scenarist.linter.context import Context
from scenarist.support.diagnostics import ScenarioError, SourceFile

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
_WRITE = re.compile(r"(\w+)(?=(?:\[.*\])? *[-+]?=(?!=))|[(,]\s*(\w+)(?= *:)|\| *(\w+)(?= *\|)")
_IMPORT = re.compile(r'\b(extends|use|include):? +"?([^"\n]+)"?')
# A neighbour with more characters is only skimmed, so that it cannot hold up the lint of another file.
_LONGEST_READ = 50_000


@dataclass(frozen=True)
class Words:
    # A field's name starts with its dot.
    used: Counter[str]
    written: frozenset[str]
    imports: tuple[tuple[str, str], ...]


@lru_cache(maxsize=1024)
def words_in(text: str) -> Words:
    code = _PROSE.sub(lambda found: " ".join(re.findall(r"\{.*?\}", found[0])) * (found[0][0] == '"'), text)
    written = frozenset(name for names in _WRITE.findall(code) for name in names)
    return Words(Counter(_NAME.findall(_NO_USE.sub(" ", code))), written, tuple(_IMPORT.findall(text)))


def _skimmed(text: str) -> Words:
    """Any word may be a use or a write, so nothing is wrongly called unused."""
    names = set(re.findall(r"\w+", text))
    imports = ((how, name.split(" #")[0].strip(" ',{}[]")) for how, name in _IMPORT.findall(text))
    return Words(Counter([*names, *(f".{name}" for name in names)]), frozenset(names), tuple(imports))


class Vocabulary:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._near = [words_in(parsed.file.text) for parsed in context.linked.files]
        header = context.linked.header
        # A module for no game in particular offers all its names, to games that are anywhere.
        self.is_library = header["form"] == "module" and "extends" not in header

    def is_used(self, name: str, besides: str = "") -> bool:
        """Whether a name is needed anywhere but in the text `besides`."""
        own = words_in(besides).used[name] if name in besides else 0
        near = sum(words.used[name] for words in self._near)
        return near > own or any(words.used[name] for words in self._further)

    def is_written(self, name: str) -> bool:
        return any(name in words.written for words in self._near) or any(
            name in words.written for words in self._further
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
                return _skimmed(file.text)
            is_ours = is_yaml(path.name) and "declarations" in file.text
            parsed = self._context.files.parsed(path) if is_ours else None
            return words_in((parsed.file if parsed else tidied(file)).text)
        return words_in("")


def _needs(words: Words, stems: set[str]) -> bool:
    return any(how != "include" and Path(name).stem in stems for how, name in words.imports)


def _parts(path: Path, words: Words) -> Iterator[Path]:
    if words.used and not sources.is_test_file(path):
        yield from sources.test_files(path)
    for how, name in words.imports:
        if how != "extends":
            for ending in ("",) if name.endswith(sources.ENDINGS) else sources.ENDINGS:
                yield Path(os.path.abspath(path.parent / f"{name}{ending}"))
