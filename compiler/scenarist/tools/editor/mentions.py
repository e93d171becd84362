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
from typing import Any

from scenarist.front.syntax.nodes import Node, Record, Word
from scenarist.front.typecheck.queries import head_of
from scenarist.support.diagnostics import ScenarioError, Span
from scenarist.tools.editor.analysis import Analysis
from scenarist.tools.editor.glossary import Symbol, definitions, flattened, local

_BARE = ("thing", "row", "table", "call", "choice")
# What the words under a declaration's key, or first in a node, can be.
_IN_RECORDS = {
    ("drop", "names"): ("rule", "call"),
    ("variant", "needs"): ("thing",),
    ("setup", "name"): ("thing",),
    ("setting", "field"): ("field",),
    ("forces", "sides"): ("thing", "row"),
    ("drawing", "of"): ("table", "row"),
    **{(kind, "on"): ("call", "choice") for kind in ("decide", "tactic", "pass_tactic")},
    **{(kind, "during"): ("row", "call", "rule") for kind in ("tactic", "pass_tactic")},
    ("check", "after"): ("call",),
    ("extension", "name"): ("table",),
    ("describe", "type"): ("table",),
}
_UNDER_KEYS = {
    "despite": ("rule",),
    "on": ("call", "thing"),
    "during": ("row",),
    "played by": ("row",),
    "table": ("table",),
    "keys": ("table",),
}
_IN_NODES = {
    "name": _BARE,
    "offer": _BARE,
    "attribute": ("field", "row"),
    "reset": ("call",),
    **dict.fromkeys(("named_type", "optional_type", "set_type", "new"), ("table",)),
}


def parts_of(part: Any) -> Iterator[Node | Record]:
    pending = [part]
    while pending:
        part = pending.pop()
        if isinstance(part, Node | Record):
            yield part
            pending += (
                part.parts if isinstance(part, Node) else (v for k, v in part.items() if k != "declarations")
            )
        elif isinstance(part, list):
            pending += part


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
            for declared in flattened(parsed.declarations):
                self._declaration(analysis, declared, known)
        for kept, new in zip(earlier, (self._sure, self._possible), strict=True):
            for span, symbols in new.items():
                kept[span] |= {analysis.at_home(symbol, span) for symbol in symbols}
        self._sure, self._possible = earlier
        return self

    def _declaration(self, analysis: Analysis, declared: Record, known: dict[str, set[Symbol]]) -> None:
        for definition in definitions(declared):
            self._sure[definition.word.span].add(definition.symbol)
            self.defining.add(definition.word.span)
        parts = list(parts_of(declared))
        is_checked = (
            analysis.applies(declared)
            and any(
                one.span == declared.span for one in (*analysis.linked.declarations, *analysis.linked.tests)
            )
            if analysis.linked
            else False
        )
        bound = set() if is_checked else {name for part in parts for name in _bound_by(part)}
        for part in parts:
            for name, families in _loose_words(part):
                found = {symbol for symbol in known.get(name, ()) if symbol.family in families}
                self._possible[name.span] |= found
                if name in bound and families is _BARE:
                    self._possible[name.span].add(Symbol("local", str(name)))
            if isinstance(part, Node) and part.kind in ("call", "new"):
                self._call(analysis, part)
            asked = part.parts[3] if isinstance(part, Node) and part.kind == "question" else None
            if isinstance(part, Record) and part.get("kind") == "spell":
                asked = part["keys"].get("target")
            if asked is not None and (head := head_of(asked)):
                self.choices.add(local(head[0]))
        if declared["kind"] == "setting" and "field" in declared:
            for field in self._sure.get(declared["field"].span, ()):
                self._sure[declared["name"].span].add(Symbol("row", str(declared["name"]), field.owner))
        self._headings(declared)

    def _headings(self, declared: Record) -> None:
        """The parser keeps no trace of a column whose cells are all empty."""
        if declared["kind"] in ("table", "extension", "forces"):
            table, span = "Unit" if declared["kind"] == "forces" else str(declared["name"]), declared.span
            if row := re.compile(r"^[ \t]*\|.*\|", re.M).search(span.file.text, span.start, span.end):
                for cell in re.compile(r"\w+").finditer(span.file.text, row.start(), row.end()):
                    if cell[0] != "name":
                        self._sure[Span(span.file, *cell.span())].add(Symbol("field", cell[0], table))

    def _call(self, analysis: Analysis, node: Node) -> None:
        assert analysis.notes is not None
        name, notes = node.parts[0], analysis.notes
        labels = [one.parts[0] for one in (node.parts[1].parts if node.parts[1] else ()) if one.parts[0]]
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


def _loose_words(part: Node | Record) -> Iterator[tuple[Word, tuple[str, ...]]]:
    if isinstance(part, Node):
        if part.kind in _IN_NODES:
            yield part.parts[1 if part.kind in ("attribute", "reset") else 0], _IN_NODES[part.kind]
        return
    kind = part.get("kind")
    if not isinstance(kind, str):
        return
    if kind == "setting":
        yield part["name"], ("row",) if "field" in part else ("thing",)
    if kind == "track" and "is" not in part and "field" not in part:
        yield part["name"], ("field", "thing")
    for key, value in part.items():
        if families := _IN_RECORDS.get((kind, key)) or _UNDER_KEYS.get(key):
            yield from (
                (one, families)
                for one in (value if isinstance(value, list) else [value])
                if isinstance(one, Word)
            )


def _bound_by(part: Node | Record) -> list[Word]:
    """The locals that this may declare."""
    if isinstance(part, Record):
        names = [one["name"] for one in part.get("parameters", [])] if part.get("kind") else []
        return names + (part.get("names", []) if isinstance(part.get("on"), Word) else [])
    if part.kind in ("let", "any_of", "worked_out"):
        return [part.parts[0]]
    head = head_of(part) if part.kind == "membership" else None
    return [head[0]] if head else []
