"""What may be written at the cursor. The grammar gives the keywords, and the checker the names."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from scenarist.front.link.claims import RULE_KINDS
from scenarist.front.sources import bundled, first_line
from scenarist.front.syntax.layout import Line, blocks, joined, logical_lines
from scenarist.front.syntax.nodes import Word
from scenarist.front.typecheck import functions
from scenarist.front.typecheck.watcher import Surroundings
from scenarist.language.types import Table, Type, table_of
from scenarist.support.diagnostics import ScenarioError, SourceFile
from scenarist.tools.editor.analysis import Analysis, Notes, analysis_at
from scenarist.tools.editor.glossary import Symbol, written
from scenarist.tools.editor.keywords import keys_of, keywords_after
from scenarist.tools.editor.lookup import described
from scenarist.tools.editor.repairs import MARKER, arguments_so_far, repaired, still_open, without_calls
from scenarist.tools.editor.shelf import Shelf

# The kinds of declaration that can be named after these words.
_NAMED_AFTER = {
    r"before|after|instead +of": ("procedure", "action"),
    r"modify": ("value",),
    r"forbid|allow": ("action", "value", "procedure"),
    r"set": ("const", "option", "var", "value"),
    r"drop": (*RULE_KINDS, "action"),
    r"despite": ("rule", "spell"),
    r"needs": ("variant",),
    r"extend": ("table",),
}
_IN_TESTS = {"deciding": "Side or none", "game_over": "yes/no", "dice_left": "number"}


@dataclass(frozen=True)
class Suggestion:
    label: str
    kind: str
    signature: str = ""
    about: str = ""
    # What to insert, if that is more than the label.
    text: str = ""
    # Lower comes first.
    rank: int = 2


class _Probe(Notes):
    """Notes what the checker could have accepted in place of the marker."""

    def __init__(self) -> None:
        super().__init__()
        self.context: tuple[dict[str, str], Table | None] | None = None
        self.known: Iterable[str] | None = None

    def name(self, scope: Surroundings, word: Word, hint: Type | None) -> None:
        if word == MARKER and self.context is None:
            names = {name: written(one.type) if one else "" for name, one in scope.names.items()}
            names |= {"viewer": "Side or none"} if scope.in_display or scope.describing else {}
            names |= _IN_TESTS if scope.in_test else {}
            self.context = names, table_of(hint)

    def missed(self, word: Word, known: Iterable[str]) -> None:
        if word == MARKER:
            self.known = known
            # Spares the checker its search for a likely spelling.
            self.symbols.linked.lost_names.add(MARKER)


def suggestions(shelf: Shelf, path: Path, text: str, offset: int) -> tuple[int, list[Suggestion]]:
    """Where the text that they replace starts, and the suggestions."""
    line_start = text.rfind("\n", 0, offset) + 1
    before = text[line_start:offset]
    if quoted := re.search(r'\b(extends|use|include) +"([^"]*)$', before):
        return offset - len(quoted[2]), list(_files(shelf, path, quoted[1]))
    if (opened := still_open(before)) and opened[-1][0] in '"#':
        return offset, []
    start = line_start + len(re.sub(r"\w+$", "", before))
    end = offset + len(re.split(r"\W", text[offset : offset + 200])[0])
    before = text[line_start:start]
    block = blocks(logical_lines(SourceFile("", text[:start] + MARKER)))[-1]
    found = list(_keys(block, before))
    if before.strip() or (len(block) > 1 and not found):
        analysis, probe = _probed(shelf, path, text, start, end)
        simpler = without_calls(before, functions.NAMES)
        if probe.context is None and probe.known is None and simpler != before:
            line_end = f"{text}\n".index("\n", start)
            analysis, probe = _probed(
                shelf, path, text[:line_start] + simpler + text[line_end:], start, start
            )
        if analysis.notes:
            found += _names(analysis, probe, block, before, text[end : end + 1])
    if not any(mark == "{" for mark, _ in opened) and not before.lstrip().startswith("|"):
        own = block
        while len(own) > 1 and own[0].opens_declarations:
            own = blocks(own[1:])[-1]
        code = joined(own)[1].removesuffix(f"{MARKER}\n")
        found += [Suggestion(words, "keyword", rank=3) for words in keywords_after(code)]
    return start, list(dict.fromkeys(found))


def _probed(shelf: Shelf, path: Path, text: str, start: int, end: int) -> tuple[Analysis, _Probe]:
    mended, probe = repaired(text, start, end), _Probe()
    return analysis_at(shelf.edited({path: mended}) if mended else shelf, path, start, probe), probe


def _files(shelf: Shelf, path: Path, how: str) -> Iterator[Suggestion]:
    beside = {
        other.relative_to(path.parent).with_suffix("").as_posix(): other
        for pattern in ("*.scn", "*/*.scn")
        for other in sorted(path.parent.glob(pattern))
        if other != path and not other.name.endswith(".test.scn")
    }
    library = {other.stem: other for other in sorted(shelf.library.glob("*.scn"))}
    wanted = {"extends": ("game", "scenario"), "use": ("module",), "include": ("",)}[how]
    for name, other in {**bundled(), **library, **beside}.items():
        with suppress(ScenarioError):
            kind, title = first_line(other) or ("", "")
            if kind in wanted:
                yield Suggestion(name, "file", title)


def _opening_word(line: Line) -> str:
    return re.split(r"\W", line.text.strip().removeprefix("replace").strip())[0]


def _parent(block: list[Line]) -> Line | None:
    return next((line for line in reversed(block) if line.indent < block[-1].indent), None)


def _keys(block: list[Line], before: str) -> Iterator[Suggestion]:
    parent, begun = _parent(block), before.lstrip()
    if parent is not None:
        given = {line.text.partition(":")[0].strip() for line in block if line.indent == block[-1].indent}
        for key, about in keys_of(_opening_word(parent)).items():
            if key.startswith(begun) and key not in given:
                yield Suggestion(key, "key", about=about, text=f"{key.removeprefix(begun)}: ", rank=0)


def _names(
    analysis: Analysis, probe: _Probe, block: list[Line], before: str, following: str
) -> Iterator[Suggestion]:
    symbols = probe.symbols
    kinds = next(
        (kinds for words, kinds in _NAMED_AFTER.items() if re.search(rf"(^|[:,]| ) *({words}) +$", before)),
        (),
    )
    if replacing := re.fullmatch(r"\s*replace +(\w+) +", before):
        kinds = (replacing[1],)
    if kinds:
        yield from _of_kinds(analysis, kinds, before, following)
    elif (table := _headed_table(block, before)) in symbols.tables:
        yield from _all(analysis, "field", symbols.fields[symbols.tables[table]], table)
    elif probe.context is not None:
        names, wanted = probe.context
        takes, argument = _call_around(analysis, before)
        if argument == "":
            yield from (Suggestion(f"{name}:", "key", text=f"{name}: ", rank=1) for name in takes)
        yield from _in_scope(analysis, names, wanted or _wanted_argument(takes, before, argument))
    elif probe.known is not None:
        yield from _among(analysis, probe.known)
    elif re.search(r"([-+*/=<>(\[,]|\b(in|when|where|and|or|not|if)) *$", before):
        # The line is past repair, but an expression plainly comes next.
        yield from _in_scope(analysis, {}, None)


def _suggestion(analysis: Analysis, symbol: Symbol, rank: int = 2, text: str = "") -> Suggestion:
    kind = analysis.glossary[symbol][-1].kind if symbol in analysis.glossary else symbol.family
    return Suggestion(symbol.name, kind, *described(analysis, symbol), text, rank)


def _all(
    analysis: Analysis, family: str, names: Iterable[str], owner: str = "", rank: int = 2
) -> list[Suggestion]:
    return [
        _suggestion(analysis, Symbol(family, str(name), owner), rank) for name in names if name.isidentifier()
    ]


def _parameters(analysis: Analysis, name: str) -> dict[str, Type]:
    """Those of a routine, or the fields of a piece or grid."""
    assert analysis.notes is not None
    symbols = analysis.notes.symbols
    with suppress(ScenarioError):
        if name in symbols.callables:
            return {one.name: one.type for one in symbols.callables[name].get().parameters}
        if name in symbols.tables:
            return {str(field): one.get().type for field, one in symbols.fields[symbols.tables[name]].items()}
    return {}


def _of_kinds(
    analysis: Analysis, kinds: tuple[str, ...], before: str, following: str
) -> Iterator[Suggestion]:
    verb = before.split()[-1]
    is_clause = verb in ("before", "after", "of", "modify", "forbid", "allow") and "reset" not in before
    for symbol, definitions in analysis.glossary.items():
        if (
            definitions[-1].kind in kinds
            and symbol.family != "row"
            and (verb, symbol.family) != ("set", "call")
        ):
            names = _parameters(analysis, symbol.name) if is_clause and symbol.family == "call" else {}
            text = f"{symbol.name}({', '.join(names)})" if names and following != "(" else ""
            yield _suggestion(analysis, symbol, text=text)


def _headed_table(block: list[Line], before: str) -> str:
    """The table whose columns this line names, if it is the first row of one."""
    parent = _parent(block)
    if parent is None or not before.lstrip().startswith("|"):
        return ""
    if any(line.text.lstrip().startswith("|") for line in block[block.index(parent) : -1]):
        return ""
    return "Unit" if _opening_word(parent) == "forces" else [*re.findall(r"\w+", parent.text), "", ""][1]


def _call_around(analysis: Analysis, before: str) -> tuple[dict[str, Type], str | None]:
    """What the innermost open call takes, and what is written of its last argument."""
    calls = arguments_so_far(before)
    return (_parameters(analysis, calls[-1][0]), before[calls[-1][3] :].strip()) if calls else ({}, None)


def _wanted_argument(takes: dict[str, Type], before: str, argument: str | None) -> Table | None:
    if argument == "":
        return table_of(dict(enumerate(takes.values())).get(arguments_so_far(before)[-1][2]))
    return table_of(takes.get(argument[:-1].strip())) if argument and argument.endswith(":") else None


def _in_scope(analysis: Analysis, names: dict[str, str], wanted: Table | None) -> Iterator[Suggestion]:
    assert analysis.notes is not None
    symbols = analysis.notes.symbols
    for name, kind in names.items():
        if name != MARKER:
            yield Suggestion(str(name), "local", f"{name}: {kind}", rank=0)
    for table in symbols.tables.values():
        if table is wanted or (
            table.kind == "table" and (wanted is None or wanted in _implied(analysis, table))
        ):
            yield from _all(analysis, "row", table.rows, table.name, rank=2 if wanted is None else 1)
    things = [*symbols.constants, *symbols.figures, *symbols.fields[None]]
    yield from _all(analysis, "thing", (name for name in things if name not in names))
    yield from _all(analysis, "call", symbols.callables)
    yield from _all(analysis, "table", symbols.tables)
    yield from (Suggestion(name, "function") for name in functions.NAMES)


def _implied(analysis: Analysis, table: Table) -> list[Table]:
    found: list[Table] = []
    for link in analysis.notes.symbols.implied.get(table, []) if analysis.notes else []:
        with suppress(ScenarioError):
            found += filter(None, [table_of(link.get().type)])
    return found


def _among(analysis: Analysis, known: Iterable[str]) -> Iterator[Suggestion]:
    assert analysis.notes is not None
    symbols = analysis.notes.symbols
    for table in symbols.tables.values():
        if known is symbols.fields[table]:
            for rank, owner in enumerate([table, *_implied(analysis, table)], 1):
                yield from _all(analysis, "field", symbols.fields[owner], owner.name, min(rank, 2))
            return
        if known is table.rows or (known is symbols.windows and table.name == "Window"):
            yield from _all(analysis, "row", table.rows, table.name)
            return
    by_name = {symbol.name: symbol for symbol in analysis.glossary if symbol.family not in ("field", "rule")}
    for name in known:
        yield _suggestion(analysis, by_name[name]) if name in by_name else Suggestion(str(name), "keyword")
