"""Finds every use of a name across an author's files, and renames it if that is safe."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from scenarist.front.syntax.nodes import RESERVED
from scenarist.support.diagnostics import Diagnostic, SourceFile, Span, UsageError
from scenarist.tools.editor.analysis import every_branch
from scenarist.tools.editor.glossary import Symbol
from scenarist.tools.editor.lookup import Meaning, meaning_at
from scenarist.tools.editor.mentions import Mentions
from scenarist.tools.editor.projects import Unit, roots_in
from scenarist.tools.editor.shelf import Shelf, is_bundled

_RESERVED = (*RESERVED, "highest", "lowest", "_")
_BY_THE_LANGUAGE = {("field", "title"), ("field", "sign"), ("call", "play")}


@dataclass
class Uses:
    spans: list[Span]
    defining: set[Span]
    # Places where the word means this and something else too, or may.
    doubtful: list[Span]
    errors: list[Diagnostic]


def uses_of(shelf: Shelf, meaning: Meaning, folders: Iterable[Path], also: str = "") -> Uses:
    """Only files that hold the name, or `also`, are checked closely."""
    home, name = meaning.analysis.unit, meaning.span.text
    anchors = {Path(span.file.path) for span in meaning.places} or {Path(meaning.span.file.path)}
    is_shared = not all(map(is_bundled, anchors))
    roots = dict.fromkeys(
        [home.root, *roots_in(shelf, [*folders, *([home.root.parent] if is_shared else [])])]
    )
    # Words around it count too, since `forces orcs` declares `orcs_force`.
    names = {name, also, *(symbol.name for symbol in meaning.symbols)} - {""}
    holds = re.compile(rf"(?<![^\W_])({'|'.join(map(re.escape, names))})(?![^\W_])")
    mentions, errors = Mentions(), dict[Diagnostic, None]()
    # What several games share from a bundled file means the same in each.
    seen: set[Path] = set()
    for root in roots:
        for analysis in every_branch(shelf, Unit(root, testing=True)):
            if not anchors & analysis.files.keys():
                continue
            focus = {
                p for p, parsed in analysis.files.items() if p not in seen and holds.search(parsed.file.text)
            }
            if focus:
                mentions.add(analysis.check(focus), focus)
                errors.update(dict.fromkeys(analysis.diagnostics))
        seen |= {
            Path(file.path) for file in {span.file for span in mentions.meanings} if is_bundled(file.path)
        }
    meanings = mentions.meanings
    symbols = _with_twins(meaning.symbols, meanings, mentions)
    spans = sorted(
        (span for span, found in meanings.items() if found & symbols), key=lambda s: (s.file.path, s.start)
    )
    doubtful = [span for span in spans if not meanings[span] <= symbols]
    return Uses(spans, mentions.defining, doubtful, list(errors))


def _with_twins(symbols: set[Symbol], meanings: dict[Span, set[Symbol]], mentions: Mentions) -> set[Symbol]:
    """One word can declare two things, as a spell is a row and a rule. They change together."""
    symbols = symbols.union(
        *(found for at, found in meanings.items() if at in mentions.defining and found & symbols)
    )
    for name in {symbol.name for symbol in symbols}:
        choice = Symbol("choice", name)
        group = {choice, *(symbol for symbol in mentions.choices if symbol.name == name)}
        if symbols & group and any(choice in found for found in meanings.values()):
            symbols |= group
    return symbols


def renamable(meaning: Meaning | None) -> Meaning:
    if meaning is None:
        raise UsageError("There is no name of the game's here.")
    name = meaning.span.text
    if any(symbol.name != name for symbol in meaning.symbols) or any(
        at.text != name for at in meaning.places
    ):
        raise UsageError(f"'{name}' is made from another name. Rename that one.")
    if bundled := next((span for span in meaning.places if is_bundled(span.file.path)), None):
        raise UsageError(f"'{name}' belongs to the bundled file {Path(bundled.file.path).name}.")
    is_fixed = any((symbol.family, name) in _BY_THE_LANGUAGE for symbol in meaning.symbols)
    if is_fixed or not meaning.places:
        raise UsageError(f"The language gives '{name}' its name.")
    return meaning


def rename(shelf: Shelf, path: Path, offset: int, new: str, folders: list[Path]) -> dict[Span, str]:
    """The words to replace. Raises `UsageError` if the game would not mean the same afterwards."""
    meaning = renamable(meaning_at(shelf, path, offset))
    old = meaning.span.text
    if not re.fullmatch(r"[^\W\d]\w*", new) or new in _RESERVED:
        raise UsageError(f"'{new}' cannot be a name. Use letters, digits and _, and no reserved word.")
    if new == old:
        return {}
    before = uses_of(shelf, meaning, folders, also=new)
    _require_certainty(before, old)
    edits = dict.fromkeys(before.spans, new)
    for symbol in _forces_named_after(meaning):
        made = Meaning(meaning.analysis, meaning.span, {symbol})
        changed = re.sub(rf"^{old}(?=_)|(?<=_){old}$", new, symbol.name, count=1)
        edits |= {span: changed for span in uses_of(shelf, made, folders).spans if span.text == symbol.name}

    edited = shelf.edited(_applied(edits))
    moved = {(span.file.path, _after(span, edits)) for span in before.spans}
    again = meaning_at(edited, path, _after(meaning.span, edits))
    after = uses_of(edited, again, folders, also=old) if again else None
    had = Counter((one.code, one.place.file, one.place.line) for one in before.errors)
    for one in after.errors if after else []:
        had[one.code, one.place.file, one.place.line] -= 1
        if had[one.code, one.place.file, one.place.line] < 0:
            where = f"{Path(one.place.file).name}, line {one.place.line}"
            raise UsageError(f"Calling it '{new}' would cause an error in {where}: {one.message}")
    if after is None or after.doubtful or moved != {(span.file.path, span.start) for span in after.spans}:
        raise UsageError(f"'{new}' already means something where '{old}' is in use. Choose another name.")
    return edits


def _require_certainty(uses: Uses, name: str) -> None:
    for one in uses.errors:
        # A declaration that cannot be read may hold the name.
        if one.code in ("syntax", "schema", "table", "import"):
            raise UsageError(f"First mend the error in {Path(one.place.file).name}, line {one.place.line}.")
    for span in uses.spans:
        where = f"{Path(span.file.path).name}, line {span.line}"
        if span in uses.doubtful:
            raise UsageError(f"In {where}, '{name}' may also mean something else. Make that plain first.")
        if is_bundled(span.file.path) or span.text != name or not span.file.path.endswith(".scn"):
            raise UsageError(f"'{name}' is needed by {where}, which cannot be changed from here.")


def _forces_named_after(meaning: Meaning) -> list[Symbol]:
    """A force takes its name from its side."""
    linked, notes, name = meaning.analysis.linked, meaning.analysis.notes, meaning.span.text
    is_side = any(symbol.anywhere == Symbol("row", name, "Side") for symbol in meaning.symbols)
    if linked is None or notes is None or not is_side:
        return []
    forces = notes.symbols.tables["Force"]
    return [
        Symbol("row", row, "Force")
        for row, span in zip(forces.rows, forces.row_spans, strict=True)
        if span.text != row and (row == f"{name}_force" or row.endswith(f"_{name}"))
    ]


def _applied(edits: dict[Span, str]) -> dict[Path, str]:
    by_file: dict[SourceFile, list[Span]] = defaultdict(list)
    for span in edits:
        by_file[span.file].append(span)
    texts = {}
    for file, spans in by_file.items():
        text = file.text
        for span in sorted(spans, key=lambda span: -span.start):
            text = text[: span.start] + edits[span] + text[span.end :]
        texts[Path(file.path)] = text
    return texts


def _after(span: Span, edits: dict[Span, str]) -> int:
    earlier = (other for other in edits if other.file is span.file and other.start < span.start)
    return span.start + sum(len(edits[other]) - len(other.text) for other in earlier)
