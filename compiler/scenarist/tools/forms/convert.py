"""Turns a source file into the other form, with all that it needs to work where it is written."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from scenarist.front import sources
from scenarist.front.link.linker import link
from scenarist.front.link.project import ENDINGS, Project, Refused, header_of
from scenarist.front.link.setup import Setup
from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.nodes import Word
from scenarist.front.syntax.parser import Parsed, is_yaml, parse_file
from scenarist.front.typecheck.early import early
from scenarist.support.diagnostics import Report, ScenarioError, SourceFile, Span, UsageError, error
from scenarist.support.outputs import Kind, Output
from scenarist.support.paths import name_from
from scenarist.tools.forms.formatter import laid_out
from scenarist.tools.forms.inlining import inlined_rows
from scenarist.tools.forms.meaning import require_same
from scenarist.tools.forms.yaml_schema import SCHEMA_FILE
from scenarist.tools.forms.yaml_writer import as_yaml


@dataclass
class Converted:
    # The target's new file comes first, then its tests and what they need.
    texts: dict[Path, str] = field(default_factory=dict)
    # A test file that was there already, and is left as it is.
    kept: Path | None = None
    # Those of the files that do not hold their text yet.
    outputs: list[Output] = field(default_factory=list)

    def write(self) -> None:
        # The file that was asked for comes last, so that it is never there without its parts.
        for output in reversed(self.outputs):
            output.write(self.texts[output.path])


def converted(target: str | Path, output: Path, force: bool = False) -> Converted:
    """Writes nothing. Not even `force` replaces an input."""
    path, output = sources.locate(target), Path(os.path.abspath(output))
    if sources.is_compiled(path):
        raise UsageError("A compiled game cannot be converted. Name its source file.")
    if output.suffix.lower() not in ENDINGS:
        raise UsageError(f"'{output.name}' does not say which form to write. End it in .scn or .yaml.")
    job = _Conversion(path, output)
    made = Converted(job.run())
    for new, text in list(made.texts.items()):
        if os.path.isfile(new):
            is_same = new.stat().st_size == len(data := text.encode()) and sources.read_bytes(new) == data
            is_input = any(found and os.path.samefile(read, new) for read, found in job.files.digests.items())
            if is_input and (new == output or (force and not is_same)):
                raise UsageError(f"'{new.name}' is an input of this conversion. Choose another name.")
            if is_same:
                continue
            if new == job.tests_output and not force:
                made.kept = new
                del made.texts[new]
                continue
        made.outputs.append(Output(new, Kind.SOURCE, force))
    return made


class _Conversion:
    def __init__(self, path: Path, output: Path) -> None:
        self.files = sources.Files()
        self.tests_output = output.with_suffix(f".test{output.suffix}")
        self._path, self._output = path, output
        self._project = Project(self.files, path)
        self._destinations = {path: output}
        self._texts: dict[Path, str] = {output: ""}
        self._open: list[Path] = []

    def run(self) -> dict[Path, str]:
        target = self.files.parsed(self._path)
        assert target is not None
        if sources.is_bot(self._path):
            raise UsageError("This file is a bot, and a bot has no YAML form.")
        bases = self._bases(target)
        self._convert(target, self._output, bases)
        if tests := self.files.tests_of(self._path):
            self._convert(tests, self.tests_output, bases)
        return self._texts

    def _bases(self, parsed: Parsed) -> list[Path]:
        """The games that the file extends, and itself, from the first to the last."""
        chain: list[Path] = []
        while (header := header_of(parsed)) and (path := Path(parsed.file.path)) not in chain:
            chain += [] if header.form == "module" else [path]
            if not header.extends or len(chain) > 100:
                break
            parsed = self._find(header.extends, [], is_base=True)
            if (base := header_of(parsed)) and base.form == "module":
                break
        return chain[::-1]

    def _find(self, name: Word, bases: list[Path], is_base: bool = False) -> Parsed:
        try:
            return self._project.find(name, Path(name.span.file.path), bases, is_base)
        except Refused as refusal:
            raise error("import", name.span, *refusal.args) from None

    def _convert(self, parsed: Parsed, destination: Path, bases: list[Path]) -> None:
        whole = parse_file(SourceFile(f"{parsed.file.path}.scn", self._whole(parsed, destination, bases)))
        if is_yaml(destination.name):
            text = f"# yaml-language-server: $schema={SCHEMA_FILE.as_uri()}\n{as_yaml(whole.file)}"
        else:
            text = laid_out(whole.file)
        require_same(whole, parse_file(SourceFile(str(destination), text)), "Converting")
        self._texts[destination] = text

    def _whole(self, parsed: Parsed, destination: Path, bases: list[Path]) -> str:
        """The text, with its parts and CSV rows in their places, and names that hold at `destination`."""
        if parsed.diagnostics:
            raise ScenarioError(*parsed.diagnostics)
        self._open.append(Path(parsed.file.path))
        text = parsed.file.text
        for start, end, new in sorted(self._edits(parsed, destination, bases), reverse=True):
            text = text[:start] + new + text[end:]
        self._open.pop()
        return text

    def _edits(self, parsed: Parsed, to: Path, bases: list[Path]) -> Iterator[tuple[int, int, str]]:
        for declared in (part for whole in parsed.declarations for part in whole.walk()):
            match declared:
                case s.Import(how="use", source=name) | s.With(module=Word() as name):
                    yield *name.span[1:], f'"{self._renamed(self._find(name, bases), name, to, bases)}"'
                case s.Header(extends=Word() as name):
                    base = self._find(name, bases if to != self._output else [], is_base=True)
                    yield *name.span[1:], f'"{self._renamed(base, name, to, None)}"'
                case s.Import(source=name):
                    part = self._find(name, bases)
                    if Path(part.file.path) in self._open:
                        loop = " needs ".join(path.stem for path in [*self._open, Path(part.file.path)])
                        message = f"These files need each other: {loop}."
                        raise error("import", name.span, message, "Break the circle.")
                    yield _in_place_of("include", name.span, f"# From {name}\n{self._whole(part, to, bases)}")
                case s.Table(rows_from=Word() as name) | s.Rule(rows_from=Word() as name):
                    yield _in_place_of("rows", name.span, self._rows(declared, name))

    def _rows(self, declared: s.Table | s.Rule, sheet: Word) -> str:
        try:
            filled = self._project.with_rows(declared, sheet)
        except Refused as refusal:
            raise error("import", sheet.span, *refusal.args) from None
        return inlined_rows(filled, self._declarations)

    @cached_property
    def _declarations(self) -> list[s.Declaration]:
        target = self.files.parsed(self._path)
        assert target is not None
        linked = link(target, None, self.files, Setup(), Report(), early)
        return [declared for parsed in linked.files for declared in parsed.declarations]

    def _renamed(self, needed: Parsed, name: str, to: Path, bases: list[Path] | None) -> str:
        """What `to` calls this base (if `bases` is None) or module. One that it cannot reach is copied."""
        path = Path(needed.file.path)
        if path not in self._destinations:
            ours = next((f for f in (self.files.games, self.files.library) if path.is_relative_to(f)), None)
            names = [str(name)]
            if ours:
                inside = path.relative_to(ours)
                names += [inside.with_suffix("").as_posix(), inside.as_posix()]
            staying = [base for base in bases or [] if base not in self._destinations]
            for candidate in names:
                if self._reaches(candidate, path, to, staying, bases is None, anywhere=ours is not None):
                    return candidate
            self._copy(needed, bases)
        return name_from(to.parent, self._destinations[path])

    def _reaches(
        self, name: str, path: Path, to: Path, bases: list[Path], is_base: bool, anywhere: bool
    ) -> bool:
        files = sources.Files()
        with suppress(Refused, ScenarioError):
            for user in [to, files.library / to.name] if anywhere else [to]:
                project = Project(files, self._output if user is to else user)
                if project.find(name, user, bases, is_base).file.path != str(path):
                    return False
            return True
        return False

    def _copy(self, needed: Parsed, bases: list[Path] | None) -> None:
        path, output = Path(needed.file.path), self._output
        destination = output.with_name(f"{output.stem}-parts") / f"{path.stem}{output.suffix}"
        while destination in self._destinations.values():
            destination = destination.with_stem(f"{destination.stem}-again")
        self._destinations[path] = destination
        opened, self._open = self._open, []
        self._convert(needed, destination, bases or self._bases(needed))
        self._open = opened


def _in_place_of(keyword: str, name: Span, lines: str) -> tuple[int, int, str]:
    """The edit that puts lines where a keyword and a file's name stand."""
    text = name.file.text
    start = text.rindex(keyword, 0, name.start)
    before = text[text.rfind("\n", 0, start) + 1 : start]
    margin = " " * (len(before) - len(before.lstrip()) + (2 if before.strip() else 0))
    block = "".join(f"{margin}{line}\n" for line in lines.rstrip().split("\n"))
    return (start, name.end, f"\n{block}") if before.strip() else (start - len(before), name.end, block)
