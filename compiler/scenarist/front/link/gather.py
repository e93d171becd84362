"""Follows `extends`, `use` and `include`, and lists the declarations in the order that they apply."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from pathlib import Path

from scenarist.front.link.claims import THING
from scenarist.front.link.lineage import Source
from scenarist.front.link.project import Project, Refused, require_relative
from scenarist.front.link.project import Shelf as Shelf
from scenarist.front.link.project import header_of as header_of
from scenarist.front.link.setup import Settings, Setup
from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.nodes import Word
from scenarist.front.syntax.parser import Parsed, is_yaml
from scenarist.support.diagnostics import ScenarioError, SourceFile, Span, UsageError, error
from scenarist.support.limits import DEEPEST_IMPORT


@dataclass
class Gathered:
    declarations: list[s.Declaration] = field(default_factory=list)
    files: list[Parsed] = field(default_factory=list)
    # The target and what it includes; and its test file with what that includes.
    own: set[SourceFile] = field(default_factory=set)
    testing: set[SourceFile] = field(default_factory=set)
    sources: dict[SourceFile, Source] = field(default_factory=dict)
    variants: list[s.Variant] = field(default_factory=list)
    # Each with whether it holds, or `None` if that could not be worked out.
    conditions: list[tuple[s.Condition, bool | None]] = field(default_factory=list)
    problems: list[ScenarioError] = field(default_factory=list)
    complete: bool = True


class Gatherer:
    """One pass over the sources. Without `settings`, no conditional declaration applies."""

    def __init__(self, shelf: Shelf, setup: Setup, switched_on: set[str], settings: Settings | None) -> None:
        self._shelf, self._setup, self._settings = shelf, setup, settings
        self._switched_on = switched_on
        self._takes_all = False
        self._found = Gathered()
        self._bases: list[Path] = []
        self._applied: set[Path] = set()
        self._open: list[Path] = []
        self._variants_to_apply: list[s.Variant] = []
        self._finished = 0
        self._bundled = (f"{shelf.games}{os.sep}", f"{shelf.library}{os.sep}")

    def gather(self, target: Parsed, tests: Parsed | None) -> Gathered:
        found = self._found
        self._project = Project(self._shelf, _path(target.file))
        prelude = self._shelf.parsed(self._shelf.prelude)
        assert prelude is not None
        self._source(prelude, alone=False)
        found.own.add(target.file)
        self._source(target, alone=True, modules=self._setup.modules)
        self._apply_variants()
        if tests is not None:
            found.files.append(tests)
            found.testing.add(tests.file)
            self._begin(tests).needs.append(found.sources[target.file])
            found.sources[tests.file].place = len(found.files)
            self._apply(tests.declarations, alone=True)
            self._apply_variants()
        return found

    def gather_all(self, target: Parsed) -> Gathered:
        """With every `standalone` and `when` block, whether or not it applies."""
        self._takes_all = True
        return self.gather(target, None)

    def _apply_variants(self) -> None:
        """Applying one may bring in others."""
        while self._variants_to_apply:
            self._apply(self._variants_to_apply.pop(0).declarations, alone=True)

    def _begin(self, parsed: Parsed, name: str = "") -> Source:
        path, sources = _path(parsed.file), self._found.sources
        label = re.sub(r"\W", "-", path.stem)
        if any(source.label == label for source in sources.values()):
            label = f"{label} {len(sources)}"
        is_bundled = not sources or parsed.file.path.startswith(self._bundled)
        source = Source(parsed.file.path, label, is_bundled, name.span if isinstance(name, Word) else None)
        # Every source builds on the prelude, which comes first.
        source.needs += islice(sources.values(), 1)
        sources[parsed.file] = source
        return source

    def _build_on(self, name: str, needed: Parsed) -> None:
        """No source builds on a module that the command line names."""
        sources = self._found.sources
        if isinstance(name, Word) and needed.file in sources:
            sources[name.span.file].needs.append(sources[needed.file])

    def _source(self, parsed: Parsed, alone: bool, modules: tuple[str, ...] = (), name: str = "") -> None:
        path, header, source = _path(parsed.file), header_of(parsed), self._begin(parsed, name)
        self._found.files.append(parsed)
        self._applied.add(path)
        if header is None:
            self._lacks_header(parsed)
            return
        if header.form == "bot":
            hint = "Name a game, and seat this in it with --bot."
            self._fail(error("header", header.span, "This file is a bot.", hint))
            return
        self._open.append(path)
        if header.extends:
            self._base(header, header.extends, alone)
        elif header.form == "scenario":
            hint = 'End this line with: extends "the-game". Rules that stand alone start with: game "Title".'
            self._fail(error("header", header.span, "This scenario does not say what it extends.", hint))
        if header.form != "module":
            self._bases.append(path)
        # A module that is added to a base game comes after it; one added to a scenario, before.
        before, after = (modules, ()) if header.extends else ((), modules)
        self._apply(parsed.declarations[1:], alone, before)
        source.place = self._finished = self._finished + 1
        for module in after:
            self._use(module, path)
        self._open.pop()

    def _lacks_header(self, parsed: Parsed) -> None:
        self._found.complete = False
        if parsed.is_readable and not parsed.lost_names & {"game", "scenario", "module"}:
            span = parsed.declarations[0].span if parsed.declarations else Span(parsed.file, 0, 0)
            hint = 'Start it with game "Title", scenario "Title" extends "a-game", or module "Title".'
            if is_yaml(parsed.file.path):
                hint = "Start it with 'game: Title', 'scenario: Title' or 'module: Title'."
            if _path(parsed.file).stem.endswith(".test"):
                hint = "It holds tests. Name the game beside it, as in: scenarist test GAME"
            self._fail(error("header", span, "This file does not say what it is.", hint))

    def _base(self, header: s.Header, name: Word, alone: bool) -> None:
        if header.form == "game":
            hint = "Call it a scenario, or remove 'extends'."
            self._found.problems.append(error("header", name.span, "A game cannot extend another.", hint))
        base = self._find(
            name, _path(name.span.file), True, may_be_open=header.form == "module" and not alone
        )
        if base is None:
            return
        if _path(base.file) in self._applied:
            pass
        elif header.form == "module" and not alone:
            message = f"This module is for '{name}', which the game in play does not extend."
            self._fail(error("import", name.span, message, "Use it with a scenario of that game."))
        elif (first := header_of(base)) is not None and first.form == "module":
            self._fail(error("import", name.span, f"'{name}' is a module.", f'Add it with: use "{name}".'))
        else:
            self._source(base, alone=alone and header.form == "module", name=name)
        self._build_on(name, base)

    def _apply(
        self, declarations: Sequence[s.Declaration], alone: bool, modules: tuple[str, ...] = ()
    ) -> None:
        flat = list(self._flattened(declarations, alone))
        for use in s.each(s.Import, flat):
            self._use(use.source, _path(use.span.file))
        for name in modules:
            self._use(name, self._open[-1])
        self._found.declarations += [declared for declared in flat if declared.kind != "import"]

    def _flattened(self, declarations: Sequence[s.Declaration], alone: bool) -> Iterator[s.Declaration]:
        for declared in declarations:
            match declared:
                case s.Import(how="include"):
                    yield from self._included(declared.source, alone)
                case s.Standalone() | s.Condition():
                    if self._takes_all or (
                        self._holds(declared) if isinstance(declared, s.Condition) else alone
                    ):
                        yield from self._flattened(declared.declarations, alone)
                case s.Variant():
                    self._variant(declared)
                case s.Header():
                    hint = "Only a file's first line does that, and an included file has no such line."
                    message = "This line says what kind of file this is."
                    self._found.problems.append(error("header", declared.span, message, hint))
                case s.Plan():
                    hint = "Seat its file with --bot. In a game, write a 'strategy'."
                    self._found.problems.append(
                        error("misplaced", declared.span, "A plan is for a bot's file.", hint)
                    )
                case s.Test():
                    self._check_modules(declared)
                    yield declared
                case s.Table() | s.Rule() if declared.rows_from:
                    yield from self._with_rows(declared, declared.rows_from)
                case _:
                    yield declared

    def _holds(self, condition: s.Condition) -> bool:
        holds: bool | None
        try:
            holds = self._settings is not None and self._settings.figure(condition.when) is True
        except ScenarioError as problem:
            # The checker tells of any other error, beside all else that is wrong.
            holds = None
            if any(one.code in ("not-constant", "option", "cycle") for one in problem.diagnostics):
                self._fail(problem)
        self._found.conditions.append((condition, holds))
        return bool(holds)

    def _variant(self, variant: s.Variant) -> None:
        name, sources = variant.name, self._found.sources
        for earlier in (other.name for other in self._found.variants if other.name == name):
            if sources[earlier.span.file] is sources[name.span.file]:
                first = ("The first is here.", earlier.span)
                message = f"There are two variants called '{name}'."
                self._found.problems.append(error("duplicate", name.span, message, "Rename one.", first))
                return
        self._found.variants.append(variant)
        if (self._settings.names.meant(THING, name) if self._settings else name) in self._switched_on:
            self._variants_to_apply.append(variant)

    def _included(self, name: Word, alone: bool) -> Iterator[s.Declaration]:
        part = self._find(name, _path(name.span.file))
        if part is None:
            return
        if _path(part.file) in self._applied:
            hint = "Remove one of the two 'include' lines."
            self._found.problems.append(error("import", name.span, f"'{name}' is already included.", hint))
            return
        self._applied.add(_path(part.file))
        self._found.files.append(part)
        self._found.sources[part.file] = self._found.sources[name.span.file]
        for group in (self._found.own, self._found.testing):
            if name.span.file in group:
                group.add(part.file)
        self._open.append(_path(part.file))
        yield from self._flattened(part.declarations, alone)
        self._open.pop()

    def _use(self, name: str, user: Path) -> None:
        module = self._find(name, user)
        if module is None:
            return
        header = header_of(module)
        if _path(module.file) in self._applied:
            pass
        elif header is None or header.form == "module":
            self._source(module, alone=False, name=name)
        else:
            self._refuse(name, f"'{name}' is a {header.form}, not a module.", "Extend it instead.")
        self._build_on(name, module)

    def _find(self, name: str, user: Path, is_base: bool = False, may_be_open: bool = False) -> Parsed | None:
        try:
            parsed = self._project.find(name, user, self._bases, is_base)
        except Refused as refusal:
            self._refuse(name, *refusal.args)
            return None
        if _path(parsed.file) in self._open and not may_be_open:
            circle = [*self._open[self._open.index(_path(parsed.file)) :], _path(parsed.file)]
            loop = " needs ".join(opened.stem for opened in circle)
            self._refuse(name, f"These files need each other: {loop}.", "Break the circle.")
            return None
        if len(self._open) > DEEPEST_IMPORT:
            self._refuse(
                name, "Too many files lead to this one.", f"The most is {DEEPEST_IMPORT}. Shorten the chain."
            )
            return None
        if not parsed.is_readable:
            self._found.complete = False
        return parsed

    def _with_rows(self, declared: s.Table | s.Rule, sheet: Word) -> Iterator[s.Declaration]:
        try:
            filled = self._project.with_rows(declared, sheet)
            # Else a warning about one of its rows would be left to a lint that nobody can run.
            if declared.span.file in self._found.own:
                self._found.own.update(row.span.file for row in filled.rows)
            source = self._found.sources[declared.span.file]
            self._found.sources.update((row.span.file, source) for row in filled.rows)
            yield filled
        except Refused as refusal:
            self._refuse(sheet, *refusal.args)
        except ScenarioError as problem:
            self._fail(problem)

    def _check_modules(self, test: s.Test) -> None:
        """They are applied later, as if the command line had named them."""
        for name in (item.module for item in test.with_ if item.module):
            try:
                require_relative(name)
            except Refused as refusal:
                self._refuse(name, *refusal.args)

    def _refuse(self, name: str, message: str, hint: str) -> None:
        self._shelf.forget()
        if not isinstance(name, Word):
            raise UsageError(f"{message} {hint}")
        self._fail(error("import", name.span, message, hint))

    def _fail(self, problem: ScenarioError) -> None:
        self._found.problems.append(problem)
        self._found.complete = False


# Making a `Path` is slow, and each set-up of each target asks for the same few.
@lru_cache(maxsize=512)
def _path(file: SourceFile) -> Path:
    return Path(file.path)
