"""What the name under the cursor means: where it is declared, and what to say of it."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from scenarist.front.link.project import Project, Refused, header_of
from scenarist.front.link.setup import Setup
from scenarist.front.syntax import constructs as s
from scenarist.support.diagnostics import ScenarioError, Span
from scenarist.tools.editor.analysis import Analysis, analysis_at, declaration_at, linked_with
from scenarist.tools.editor.glossary import Definition, Symbol, written
from scenarist.tools.editor.mentions import Mentions
from scenarist.tools.editor.projects import Unit, unit_of
from scenarist.tools.editor.shelf import Shelf

_BASES = ("game", "scenario")


@dataclass
class Meaning:
    analysis: Analysis
    span: Span
    symbols: set[Symbol]

    @cached_property
    def places(self) -> list[Span]:
        """Where it is declared; the declaration in force comes first."""
        return list(dict.fromkeys(at for one in sorted(self.symbols) for at in places_of(self.analysis, one)))

    @property
    def descriptions(self) -> list[tuple[str, str]]:
        return list(dict.fromkeys(described(self.analysis, symbol) for symbol in sorted(self.symbols)))


def meaning_at(shelf: Shelf, path: Path, offset: int) -> Meaning | None:
    analysis = analysis_at(shelf, path, offset)
    found = Mentions().add(analysis, [path]).at(path, offset)
    return Meaning(analysis, *found) if found else None


def file_named_at(shelf: Shelf, path: Path, offset: int) -> Span | None:
    """The start of the file that `extends`, `use` or `include` names here."""
    parsed = shelf.parsed(path)
    declared = declaration_at(parsed, offset) if parsed else None
    name = declared.source if isinstance(declared, s.Import) else None
    name = declared.extends if isinstance(declared, s.Header) else name
    if declared is None or name is None or not name.span.start <= offset <= name.span.end:
        return None
    root = unit_of(shelf, path).root
    whole = linked_with(shelf, Unit(root), Setup()).files
    bases = [other for other, found in whole.items() if (first := header_of(found)) and first.form in _BASES]
    with suppress(Refused):
        return Span(Project(shelf, root).find(name, path, bases[::-1], declared.kind == "header").file, 0, 0)
    return None


def places_of(analysis: Analysis, symbol: Symbol) -> list[Span]:
    notes = analysis.notes
    if (definitions := analysis.definitions_of(symbol)) or notes is None:
        return [definition.word.span for definition in reversed(definitions)]
    if symbol.family in ("local", "choice"):
        return [
            word.span
            for other, (word, _) in notes.locals.items()
            if other == symbol
            or (symbol.family == "choice" and word == symbol.name and "choose" in word.span.place().excerpt)
        ]
    # What the linker or the checker declared: an option's words, a force, a grid's squares, the board.
    tables = {table.name: table for table in notes.symbols.tables.values()}
    table = tables.get(symbol.owner or symbol.name)
    if symbol.family == "row" and table and table.row_spans and symbol.name in table.rows:
        return [table.row_spans[table.rows.index(symbol.name)]]
    return [table.span] if table else []


def described(analysis: Analysis, symbol: Symbol) -> tuple[str, str]:
    """Its signature, and its description or comment."""
    if definitions := analysis.definitions_of(symbol):
        about = next((one.about for one in reversed(definitions) if one.about), "")
        return signature(analysis, definitions[-1]), about
    if analysis.notes and symbol in analysis.notes.locals:
        return f"{symbol.name}: {written(analysis.notes.locals[symbol][1].type)}", ""
    return f"{symbol.owner or symbol.family} {symbol.name}", ""


def signature(analysis: Analysis, definition: Definition) -> str:
    """As it is written, with the result that the checker worked out and any figure that `set` gave it."""
    text, symbol, record = definition.signature, definition.symbol, definition.record
    if analysis.notes is None or analysis.linked is None:
        return text
    symbols = analysis.notes.symbols
    group = symbols.figures if symbol.family == "thing" else symbols.callables
    if (
        isinstance(record, s.Routine)
        and record.kind == "value"
        and not record.gives
        and definition.word in group
    ):
        with suppress(ScenarioError):
            if result := group[definition.word].get().result:
                head, equals, body = _split_after_brackets(text)
                text = f"{head} gives {written(result)}{equals}{body}"
    if figure := analysis.settings.get(analysis.at_home(symbol, definition.word.span)):
        text += f"  # set to {figure}"
    return text


def _split_after_brackets(text: str) -> tuple[str, str, str]:
    """At the `=` of a value, and not at that of a parameter's default."""
    depth = 0
    for place, character in enumerate(text):
        depth += (character == "(") - (character == ")")
        if depth == 0 and text.startswith(" = ", place):
            return text[:place], " = ", text[place + 3 :]
    return text, "", ""
