"""Checks the part of a game that an author is looking at, and keeps what each name there means."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from scenarist.front.link import claims
from scenarist.front.link.linker import Linked, link
from scenarist.front.link.setup import Setup, setup_of
from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.nodes import Word, word
from scenarist.front.syntax.parser import Parsed
from scenarist.front.typecheck.checker import check_into
from scenarist.front.typecheck.early import early
from scenarist.front.typecheck.symbols import Symbols
from scenarist.front.typecheck.watcher import Sort, Surroundings, Watcher
from scenarist.language.make import unqualified
from scenarist.language.tree import Variable
from scenarist.language.types import Table, Type
from scenarist.support.diagnostics import Diagnostic, Report, Span, UsageError
from scenarist.tools.editor.glossary import Definition, Symbol, definitions, local, one_line
from scenarist.tools.editor.projects import Unit, unit_of
from scenarist.tools.editor.shelf import Shelf

# The checker declares these itself.
_UNWRITTEN = ("here", "it")
_NEVER_LISTED = ("header", "import", "variant", "condition", "standalone")


class Notes(Watcher):
    symbols: Symbols

    def __init__(self) -> None:
        self.focus: Callable[[Span], bool] = lambda _: False
        self.meanings: list[tuple[Word, Symbol]] = []
        self.locals: dict[Symbol, tuple[Word, Variable]] = {}
        self.origins: dict[Variable, Word] = {}
        # A rule's own names for the parameters of what it attaches to. The scope is kept for its id.
        self._renamed: dict[tuple[int, Variable], tuple[Word, Surroundings]] = {}

    def wants(self, span: Span) -> bool:
        return self.focus(span)

    def local(self, scope: Surroundings, name: str, variable: Variable) -> None:
        if not isinstance(name, Word):
            # A choice declares its variable again, for the lines that follow it.
            if name not in _UNWRITTEN and (earlier := scope.names.get(name)) in self.origins:
                self.origins[variable] = self.origins[earlier]
            return
        if variable in self.origins:
            self._renamed[id(scope), variable] = name, scope
        else:
            self.origins[variable] = name
        self.locals[local(name)] = name, variable
        self.meanings.append((name, local(name)))

    def name(self, scope: Surroundings, word: Word, hint: Type | None) -> None:
        symbols = self.symbols
        if word in scope.names:
            variable = scope.names[word]
            renamed = self._renamed.get((id(scope), variable)) if variable else None
            origin = renamed[0] if renamed else self.origins.get(variable) if variable else None
            self.meanings.append((word, local(origin) if origin else Symbol("local", str(word))))
        elif word in symbols.constants or word in symbols.figures or word in symbols.fields[None]:
            self.found(word, "thing")

    def found(self, word: Word, family: Sort, table: Table | None = None) -> None:
        if isinstance(word, Word):
            self.meanings.append((word, Symbol(family, str(word), unqualified(table.name) if table else "")))


@dataclass
class Analysis:
    unit: Unit
    setup: Setup
    # None if a whole source is missing.
    linked: Linked | None
    report: Report
    notes: Notes | None = None

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return self.report.diagnostics

    @cached_property
    def files(self) -> dict[Path, Parsed]:
        return {Path(parsed.file.path): parsed for parsed in self.linked.files} if self.linked else {}

    def check(self, focus: Collection[Path], notes: Notes | None = None) -> Analysis:
        """Checks the game's data and signatures, but bodies and rules only in the files of `focus`."""
        if self.linked is None:
            return self
        chosen = [parsed for path, parsed in self.files.items() if path in focus]
        files = {parsed.file for parsed in chosen}
        # What `decide` or a strategy says of a choice is checked where the choice stands.
        decided = {
            " agree" if clause.on == "agreement" else f" {clause.on} in "
            for parsed in chosen
            for declared in s.flattened(parsed.declarations)
            for clause in s.each(s.Tactic, declared.children())
            if clause.on
        }
        self.notes = notes or Notes()
        self.notes.focus = lambda span: span.file in files or any(words in span.text for words in decided)
        tests = [
            test for test in self.linked.tests if test.span.file in files and setup_of(test) == self.setup
        ]
        with self.report.recovering():
            self.notes.symbols = Symbols(self.linked, self.report, testing=True, watcher=self.notes)
            check_into(self.notes.symbols, tests)
        return self

    def applies(self, declared: s.Declaration) -> bool:
        if self.linked is None or not any(one is declared for one in self.linked.written):
            return False
        return not isinstance(declared, s.Test) or setup_of(declared) == self.setup

    @cached_property
    def settings(self) -> dict[Symbol, str]:
        """What `set` last gave each constant, option, variable or value."""
        changes = s.each(s.Setting, self.linked.written if self.linked else [])
        return {
            self.at_home(Symbol("thing", one.name), one.name.span): one_line(one.to.span.text)
            for one in changes
            if not one.field
        }

    @cached_property
    def glossary(self) -> dict[Symbol, list[Definition]]:
        """Each name's definitions in any branch; the one in force comes last."""
        found = defaultdict(list)
        for parsed in self.files.values():
            for definition in (
                one for declared in s.flattened(parsed.declarations) for one in definitions(declared)
            ):
                found[definition.symbol].append(definition)
        order = {id(declared): n for n, declared in enumerate(self.linked.written if self.linked else [])}
        for group in found.values():
            group.sort(key=lambda definition: order.get(id(definition.record), -1))
        return dict(found)

    def at_home(self, symbol: Symbol, written: Span) -> Symbol:
        """Tells the symbol that is written there from those that it hides, or that hide it."""
        if self.linked is None or symbol not in self.glossary:
            return symbol
        names, owner = self.linked.names, word(symbol.owner, written)
        family = claims.Family(symbol.family, names.meant(claims.TABLE, owner))
        source = names.hider(family, word(symbol.name, written)) or names.hider(claims.TABLE, owner)
        sources = (names.source_of(definition.word.span) for definition in self.glossary[symbol])
        return symbol._replace(home=(source or min(sources, key=lambda one: one.order)).path)

    def definitions_of(self, symbol: Symbol) -> list[Definition]:
        """The one in force comes last. A symbol with no home is the one that the target sees."""
        found = self.glossary.get(symbol.anywhere, [])
        if self.linked and not symbol.home:
            symbol = self.at_home(symbol, self.linked.header.span)
        return [one for one in found if self.at_home(one.symbol, one.word.span) == symbol]


def linked_with(shelf: Shelf, unit: Unit, setup: Setup) -> Analysis:
    analysis = Analysis(unit, setup, None, Report())
    # A test's `with` may ask for what the game lacks. Running the test reports that.
    with analysis.report.recovering(), suppress(UsageError):
        tests = shelf.tests_of(unit.root) if unit.testing else None
        if target := shelf.parsed(unit.root):
            analysis.linked = link(target, tests, shelf, setup, analysis.report, early)
    return analysis


def every_branch(shelf: Shelf, unit: Unit) -> Iterator[Analysis]:
    """The unit in enough set-ups to reach its own variants, `when` blocks and tests. None is checked yet."""
    setups, covered, tested = [Setup()], set[Span](), {Setup()}
    for setup in setups:
        analysis = linked_with(shelf, unit, setup)
        linked = analysis.linked
        if setup in tested or (linked and not linked.branches.taken <= covered):
            if linked:
                covered |= linked.branches.taken
                asked = [setup_of(test) for test in linked.tests]
                tested.update(asked)
                more = dict.fromkeys([*asked, *map(setup.joined, linked.branches.changes)])
                setups += [new for new in more if new not in setups]
            yield analysis


def declaration_at(parsed: Parsed, offset: int) -> s.Declaration | None:
    around = [one for one in s.flattened(parsed.declarations) if one.span.start <= offset <= one.span.end]
    return around[-1] if around else None


def analysis_at(shelf: Shelf, path: Path, offset: int, notes: Notes | None = None) -> Analysis:
    """Checks one file, in a set-up in which the text at `offset` applies."""
    unit, parsed = unit_of(shelf, path), shelf.parsed(path)
    declared = declaration_at(parsed, offset) if parsed else None
    if isinstance(declared, s.Test):
        own = linked_with(shelf, unit, setup_of(declared))
        if own.applies(declared):
            return own.check([path], notes)
    tried = []
    for analysis in every_branch(shelf, unit):
        is_anywhere = declared is None or declared.kind in _NEVER_LISTED
        if path in analysis.files and (is_anywhere or (declared and analysis.applies(declared))):
            return analysis.check([path], notes)
        tried.append(analysis)
    return next((one for one in tried if path in one.files), tried[0]).check([path], notes)
