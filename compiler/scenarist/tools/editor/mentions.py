"""Where each name is written, and what it means there.

The checker's word is final. Where it has none (declarations, calls, and code that no set-up
reaches), a name gets every meaning that its place in the syntax allows.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.nodes import Syntax, Word, leaves
from scenarist.front.typecheck.queries import names_asked
from scenarist.support.diagnostics import ScenarioError, Span
from scenarist.tools.editor.analysis import Analysis
from scenarist.tools.editor.glossary import Symbol, definitions, local

_BARE = ("thing", "row", "table", "call", "choice")
# What the words in a part of one kind of construct can be; and those in that part of any other kind.
_IN_KINDS = {
    ("name", "word"): _BARE,
    ("offer", "window"): _BARE,
    ("attribute", "name"): ("field", "row"),
    ("reset", "on"): ("call",),
    **{
        (kind, "name"): ("table",) for kind in ("named_type", "optional_type", "set_type", "new", "extension")
    },
    ("drop", "names"): ("rule", "call"),
    ("variant", "needs"): ("thing",),
    ("setup", "name"): ("thing",),
    ("setting", "field"): ("field",),
    ("forces", "sides"): ("thing", "row"),
    ("drawing", "of"): ("table", "row"),
    **{(kind, "on"): ("call", "choice") for kind in ("decide", "tactic", "pass_tactic")},
    **{(kind, "during"): ("row", "call", "rule") for kind in ("tactic", "pass_tactic")},
    ("explanation", "on"): ("call", "row", "choice"),
    ("check", "after"): ("call",),
    ("describe", "type"): ("table",),
}
_IN_PARTS = {
    "despite": ("rule",),
    "on": ("call", "thing"),
    "during": ("row",),
    "played_by": ("row",),
    "table": ("table",),
    "keys": ("table",),
}


class Mentions:
    def __init__(self) -> None:
        self.defining: set[Span] = set()
        # Locals that `choose` declares, which `decide` and `asked` know by name.
        self.choices: set[Symbol] = set()
        self._sure: dict[Span, set[Symbol]] = defaultdict(set)
        self._possible: dict[Span, set[Symbol]] = defaultdict(set)

    @property
    def meanings(self) -> dict[Span, set[Symbol]]:
        return {span: found for span, found in {**self._possible, **self._sure}.items() if found}

    def at(self, path: Path, offset: int) -> tuple[Span, set[Symbol]] | None:
        here = [
            (span, found)
            for span, found in self.meanings.items()
            if span.start <= offset <= span.end and span.file.path == str(path)
        ]
        return min(here, key=lambda entry: entry[0].end - entry[0].start, default=None)

    def add(self, analysis: Analysis, paths: Iterable[Path]) -> Mentions:
        """Takes in these files of a checked analysis."""
        notes, files = analysis.notes, [analysis.files[path] for path in paths if path in analysis.files]
        if notes is None:
            return self
        sources, earlier = {parsed.file for parsed in files}, (self._sure, self._possible)
        self._sure, self._possible = defaultdict(set), defaultdict(set)
        for name, symbol in notes.meanings:
            # The linker makes up words too. Of those, only a key stands for a name: `cost` for `spell_cost`.
            if name.span.file in sources and (name.span.text == name or _is_key(name, symbol)):
                self._sure[name.span].add(symbol)
        self.defining.update(name.span for name, _ in notes.locals.values())
        known = defaultdict(set)
        for symbol in analysis.glossary:
            known[symbol.name].add(symbol)
        for text, tables in notes.symbols.rows.items():
            known[text].update(Symbol("row", str(text), table.name) for table in tables)
        for text in notes.symbols.choice_names:
            known[text].add(Symbol("choice", str(text)))
        for parsed in files:
            for declared in s.flattened(parsed.declarations):
                self._declaration(analysis, declared, known)
        for kept, new in zip(earlier, (self._sure, self._possible), strict=True):
            for span, symbols in new.items():
                kept[span] |= {analysis.at_home(symbol, span) for symbol in symbols}
        self._sure, self._possible = earlier
        return self

    def _declaration(
        self, analysis: Analysis, declared: s.Declaration, known: dict[str, set[Symbol]]
    ) -> None:
        for definition in definitions(declared):
            self._sure[definition.word.span].add(definition.symbol)
            self.defining.add(definition.word.span)
        parts = list(declared.but(declarations=None).walk())
        checked = (*analysis.linked.declarations, *analysis.linked.tests) if analysis.linked else ()
        is_checked = analysis.applies(declared) and any(one.span == declared.span for one in checked)
        bound = set() if is_checked else {name for part in parts for name in _bound_by(part)}
        for part in parts:
            for name, families in _loose_words(part):
                found = {symbol for symbol in known.get(name, ()) if symbol.family in families}
                self._possible[name.span] |= found
                if name in bound and families is _BARE:
                    self._possible[name.span].add(Symbol("local", str(name)))
            if isinstance(part, s.Call):
                self._call(analysis, part)
            asked = part.query if isinstance(part, s.Question) else None
            if isinstance(part, s.Rule):
                asked = next((value for key, value in part.keys.items() if key == "target"), None)
            self.choices.update(map(local, names_asked(asked) if asked is not None else ()))
        if isinstance(declared, s.Setting) and declared.field:
            for field in self._sure.get(declared.field.span, ()):
                self._sure[declared.name.span].add(Symbol("row", str(declared.name), field.owner))
        self._headings(declared)

    def _headings(self, declared: s.Declaration) -> None:
        """The parser keeps no trace of a column whose cells are all empty."""
        if declared.kind in ("table", "extension", "forces"):
            table, span = "Unit" if declared.kind == "forces" else str(declared.name), declared.span
            if row := re.compile(r"^[ \t]*\|.*\|", re.M).search(span.file.text, span.start, span.end):
                for cell in re.compile(r"\w+").finditer(span.file.text, row.start(), row.end()):
                    if cell[0] != "name":
                        self._sure[Span(span.file, *cell.span())].add(Symbol("field", cell[0], table))

    def _call(self, analysis: Analysis, node: s.Call) -> None:
        assert analysis.notes is not None
        name, notes = node.name, analysis.notes
        labels = [one.name for one in node.arguments if one.name]
        order = ("table",) if node.kind == "new" else ("call", "table", "thing")
        family = next((family for family in order if Symbol(family, name) in analysis.glossary), None)
        if family is None:
            return
        self._sure[name.span].add(Symbol(family, str(name)))
        if family == "table":
            for label in labels:
                self._sure[label.span].add(Symbol("field", str(label), str(name)))
        elif labels and name in notes.symbols.callables:
            with suppress(ScenarioError):
                parameters = {one.name: one for one in notes.symbols.callables[name].get().parameters}
                for label in labels:
                    if label in parameters:
                        self._sure[label.span].add(local(notes.origins[parameters[label]]))


def _is_key(name: Word, symbol: Symbol) -> bool:
    return symbol.family == "call" and name.endswith("_" + "_".join(name.span.text.split()))


def _loose_words(part: Syntax) -> Iterator[tuple[Word, tuple[str, ...]]]:
    if isinstance(part, s.Setting):
        yield part.name, ("row",) if part.field else ("thing",)
    if isinstance(part, s.Track) and not part.is_ and not part.field:
        yield part.name, ("field", "thing")
    for field, value in vars(part).items():
        if families := _IN_KINDS.get((part.kind, field)) or _IN_PARTS.get(field):
            yield from ((one, families) for one in leaves(value) if isinstance(one, Word))


def _bound_by(part: Syntax) -> list[Word]:
    """The locals that this may declare."""
    match part:
        case s.Routine():
            return [parameter.name for parameter in part.parameters]
        case s.Clause():
            return list(part.names)
        case s.Several():
            return [part.name]
        case s.Let(name=name) | s.Parameter(name=name) | s.Pair(kind="membership", left=s.Name(word=name)):
            return [name]
    return []
