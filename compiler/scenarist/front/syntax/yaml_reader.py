"""Writes a YAML file out as `.scn` text whose every character points back into the YAML."""

import re
from dataclasses import dataclass
from itertools import islice

from scenarist.front.syntax import cell_text
from scenarist.front.syntax import yaml_values as values
from scenarist.front.syntax.layout import goes_on, masked
from scenarist.front.syntax.remarks import with_remarks
from scenarist.front.syntax.tidy import tidy
from scenarist.front.syntax.traced import Traced, join
from scenarist.front.syntax.yaml_forms import MAY_HOLD_NOTHING, Form, Slot, groups
from scenarist.front.syntax.yaml_tree import Items, Mapping, Scalar, Tree, Value
from scenarist.support.diagnostics import (
    Diagnostic,
    Report,
    ScenarioError,
    SourceFile,
    Span,
    error,
    listing,
    suggest,
)
from scenarist.support.limits import LARGEST_FILE, MOST_DECLARATIONS

NOTES = ("by", "about")
_WIDTH = 110


@dataclass
class Translation:
    file: SourceFile
    diagnostics: list[Diagnostic]
    # What the entries that were left out may have defined. None if nothing at all could be read.
    lost_names: set[str] | None


def translated(file: SourceFile) -> Translation:
    """YAML forbids tabs in indentation. They pass where only one reading of them makes sense."""
    if excess := _excess(file):
        return _failed(file, excess)
    tab = re.search(r"(?m)^ *(\t)", file.text)
    readings = [_Reader(file).read(width) for width in ((2, 4, 8) if tab else (4,))]
    sound = [reading for reading in readings if not reading.diagnostics]
    if tab is None or len({re.sub(r"(?m)(?<=\S) +|^ +", " ", reading.file.text) for reading in sound}) == 1:
        return (sound or readings)[0]
    message, hint = "YAML does not allow a tab in indentation.", "Indent with spaces."
    return _failed(file, error("syntax", Span(file, tab.start(1), tab.end(1)), message, hint))


def _excess(file: SourceFile) -> ScenarioError | None:
    """Found before anything is parsed, which takes far longer."""
    first = re.search(r"(?m)^declarations:(?: *(?:#.*)?\n)++( *- )", file.text)
    entries = re.finditer(f"(?m)^{first[1]}", file.text) if first else ()
    if beyond := next(islice(entries, MOST_DECLARATIONS, None), None):
        span, hint = Span(file, beyond.end() - 2, beyond.end() - 1), f"The most is {MOST_DECLARATIONS:,}."
        return error("limit", span, "This file has too many declarations.", hint)
    return None


def _failed(file: SourceFile, problem: ScenarioError) -> Translation:
    return Translation(Traced.at("").as_file(file), list(problem.diagnostics), None)


class _Reader:
    def __init__(self, file: SourceFile) -> None:
        self._file, self._report, self._code = file, Report(), values.Code()
        self._lost: set[str] = set()

    def read(self, tab: int) -> Translation:
        try:
            tree = Tree(self._file, tab)
            lines = [] if tree.root is None else self._top(tree.root)
        except ScenarioError as problem:
            return _failed(self._file, problem)
        for duplicate in tree.problems:
            self._report.add(duplicate)
        text = with_remarks(lines, self._file, [*tree.remarks(), *self._code.remarks])
        text = text if text.text.isascii() and "\t" not in text.text else tidy(text)
        return Translation(text.as_file(self._file), self._report.diagnostics, self._lost)

    def _top(self, root: Value) -> list[Traced]:
        if not isinstance(root, Mapping):
            hint = "Start with 'game:', 'scenario:' or 'module:', and list the rest under 'declarations:'."
            raise error("schema", root.span, "This is not the YAML form of a scenario.", hint)
        known = [
            *dict.fromkeys(key for form in groups()["headers"] for key in form.keys),
            *NOTES,
            "declarations",
        ]
        for name, (key, _) in root.pairs.items():
            if name not in known:
                hint = suggest(name, known, "List rules, tables and the rest under 'declarations:'.")
                self._report.add(error("schema", key.span, f"A file has no '{name}' at its top.", hint))
        if root.pairs.keys() - known:
            self._lost |= _words(root)
        header = Mapping(
            root.span, {n: pair for n, pair in root.pairs.items() if n in known[: known.index("by")]}
        )
        lines = self._entries(header, "headers", "headers") if header.pairs else []
        notes = [Mapping(pair[0].span, {name: pair}) for name, pair in root.pairs.items() if name in NOTES]
        lines += self._entries(Items(root.span, [*notes]), "declarations", "declarations")
        if "declarations" in root.pairs:
            lines += self._entries(root.pairs["declarations"][1], "declarations", "declarations")
        return lines

    def _entries(self, value: Value, key: str, group: str) -> list[Traced]:
        """A faulty declaration is reported and left out. A faulty part takes its declaration with it."""
        lines: list[Traced] = []
        problems = Report()
        for entry in values.items(value, key):
            try:
                lines += self._entry(values.mapping(entry, key), group)
            except ScenarioError as problem:
                (self._report if group in ("declarations", "headers") else problems).add(problem)
                self._lost |= _words(entry)
        problems.stop_if_failed()
        return lines

    def _entry(self, entry: Mapping, group: str) -> list[Traced]:
        pairs = dict(entry.pairs)
        if group == "declarations" and list(pairs) == ["scn"]:
            return values.block_lines(pairs["scn"][1], "scn")
        replaces = (
            group == "declarations" and "replace" in pairs and _flag(pairs.pop("replace")[1], "replace")
        )
        form = _form_of(Mapping(entry.span, pairs), group)
        head = [Traced.at("replace ", entry.pairs["replace"][0].span.start)] if replaces else []
        head.append(self._head(form, pairs))
        inside: list[Traced] = []
        is_inline, problems = False, Report()
        for name, (key, value) in pairs.items():
            if name in form.holds:
                with problems.recovering():
                    inside += self._held(form.holds[name], key, value)
                    is_inline = _is_inline(form.holds[name], value)
        problems.stop_if_failed()
        if not inside:
            if form.holds and form.kind not in MAY_HOLD_NOTHING:
                raise _incomplete(entry, form, list(form.holds)[-1] if form.kind == "rule" else None)
            return _continued(join(head), 2)
        fits = len(join(head).text.rpartition("\n")[2]) + len(inside[0]) < _WIDTH
        if is_inline and len(inside) == 1 and (fits or "rows" in pairs):
            return _continued(join([*head, ": ", inside[0]]), 2)
        return _continued(join([*head, ":"]), 4) + _indented(inside)

    def _head(self, form: Form, pairs: dict[str, tuple[Scalar, Value]]) -> Traced:
        made = Traced.at("")
        for _, parts in form.parts:
            slots = [part for part in parts if isinstance(part, Slot)]
            if any(
                s.key not in pairs or (s.style == "flag" and not _flag(pairs[s.key][1], s.key)) for s in slots
            ):
                continue
            for place, part in enumerate(parts):
                if isinstance(part, Slot):
                    piece = self._slot(part, *pairs[part.key])
                    is_long = "\n" in piece.text or len(made.text.rpartition("\n")[2]) + len(piece) > _WIDTH
                    if is_long and made.text.endswith(" = "):
                        made = join([made[:-1], "\n"])
                    elif (
                        is_long
                        and place
                        and (keyword := str(parts[place - 1]))[0] == " "
                        and goes_on("", keyword)
                    ):
                        made = join([made[: -len(keyword)], "\n", made[1 - len(keyword) :]])
                else:
                    piece = (
                        Traced.at(part) if made else Traced.at(part, pairs[form.required[0]][0].span.start)
                    )
                made = join([made, piece])
        return made

    def _slot(self, slot: Slot, key: Scalar, value: Value) -> Traced:
        match slot.style:
            case "flag":
                return Traced.at(slot.key, key.span.start)
            case "text":
                return values.text(value, slot.key)
            case "texts":
                return join([values.text(one, slot.key) for one in values.items(value, slot.key)], ", ")
            case "name":
                return self._code.name(value, slot.key)
            case "list":
                return self._code.listed(value, slot.key)
            case "pairs":
                return self._code.pairs(value, slot.key)
        return self._code.expression(value, slot.key)

    def _held(self, style: str, key: Scalar, value: Value) -> list[Traced]:
        name, code = key.text.text, self._code
        match style:
            case "steps":
                return values.block_lines(value, name)
            case "lines":
                return [line.strip() for line in values.block_lines(value, name)]
            case "code":
                return _continued(code.expression(value, name), 2)
            case "line":
                return _continued(join([key.text, " ", code.expression(value, name)]), 2)
            case "effect" if _is_inline("steps", value):
                return [join([key.text, ": ", *values.block_lines(value, name)])]
            case "effect" | "key" if style == "effect" or _returns(value):
                return [join([key.text, ":"]), *_indented(values.block_lines(value, name))]
            case "key":
                return _continued(join([key.text, ": ", code.expression(value, name)]), 2)
            case "members":
                pairs = values.mapping(value, name).pairs.values()
                return [line for pair in pairs for line in _continued(code.pair(*pair), 2)]
            case "rulings":
                texts = [values.text(one, name) for one in values.items(value, name)]
                return [join([Traced.at("ruling ", text.start), text]) for text in texts]
            case "csv":
                return [join([Traced.at("rows from ", key.span.start), values.text(value, name)])]
            case "slots":
                return [
                    cell_text.row(
                        [self._board_cell(cell) for cell in values.items(row, name)], row.span.start
                    )
                    for row in values.items(value, name)
                ]
            case "rows":
                return self._rows(values.items(value, name))
        return self._entries(value, name, style)

    def _board_cell(self, cell: Value) -> Traced:
        written = cell_text.one_line(values.scalar(cell, "board").text)
        if "|" in written.text:
            raise error(
                "syntax", cell.span, "A slot cannot hold a bar.", "Make each slot an item of its row."
            )
        return written

    def _rows(self, entries: list[Value]) -> list[Traced]:
        if entries and all(isinstance(entry, Scalar) for entry in entries):
            return [join([self._code.name(entry, "rows") for entry in entries], ", ")]
        rows = [values.mapping(entry, "rows") for entry in entries]
        order: list[str] = []
        heading: dict[str, Traced] = {}
        for row in rows:
            for before, (name, (key, _)) in zip([None, *row.pairs], row.pairs.items(), strict=False):
                if name not in heading:
                    heading[name] = values.column(key)
                    order.insert(0 if before is None else order.index(before) + 1, name)
            if len(order) * len(rows) > LARGEST_FILE:
                hint = f"The most is {LARGEST_FILE:,}, with the empty ones."
                raise error("limit", row.span, "This table has too many cells.", hint)
        # In JSON every string has double quotes, so there they do not mark text.
        lines = [
            cell_text.row(
                [
                    self._code.cell(row.pairs[name][1], name, not row.pairs[name][0].style)
                    if name in row.pairs
                    else Traced.at("")
                    for name in order
                ],
                row.span.start,
            )
            for row in rows
        ]
        return [cell_text.row([heading[name] for name in order], rows[0].span.start), *lines] if rows else []


def _form_of(entry: Mapping, group: str) -> Form:
    pairs, forms = entry.pairs, groups()[group]
    leads = list(dict.fromkeys(form.required[0] for form in forms))
    fitting = [form for form in forms if form.required[0] in pairs]
    first = next(iter(pairs), "")
    if not fitting or (first not in leads and all(first not in form.keys for form in fitting)):
        span = pairs[first][0].span if pairs else entry.span
        hint = suggest(first, leads, f"It starts with one of: {listing(leads, 'or')}.")
        raise error("schema", span, f"No entry here starts with '{first}'.", hint)
    form = min(
        fitting,
        key=lambda f: (len(pairs.keys() - f.keys), len(f.required - pairs.keys()), f.required[0] != first),
    )
    lead = form.required[0]
    known = [key for other in fitting if other.required[0] == lead for key in other.keys if key != lead]
    problems = Report()
    for name, (key, _) in pairs.items():
        if name in known and name not in form.keys:
            rival = next(other for other in form.keys if other in pairs and known.count(other) == 1)
            problems.add(
                error("schema", key.span, f"'{name}' cannot go with '{rival}'.", "Keep one of them.")
            )
        elif name not in form.keys:
            keys = f"Its keys are {listing([lead, *dict.fromkeys(known)])}."
            hint = f"Start a new entry with '- {name}:'." if name in leads else suggest(name, known, keys)
            problems.add(error("schema", key.span, f"This '{lead}' has no '{name}'.", hint))
    problems.stop_if_failed()
    if missing := [key for key in form.required if key not in pairs]:
        raise _incomplete(entry, form, missing[0])
    return form


def _incomplete(entry: Mapping, form: Form, key: str | None) -> ScenarioError:
    lead = form.required[0]
    key = key or ("rows" if "rows" in form.holds else next(iter(form.holds)))
    hint = f"Its keys are {listing(form.keys)}."
    return error("schema", entry.pairs[lead][0].span, f"This '{lead}' needs something under '{key}'.", hint)


def _flag(value: Value, key: str) -> bool:
    said = values.scalar(value, key).text.text.lower()
    if said not in ("true", "yes", "false", "no"):
        raise error("schema", value.span, f"'{key}' is true or false.", f"Write '{key}: true'.")
    return said in ("true", "yes")


def _is_inline(style: str, value: Value) -> bool:
    """Whether it goes on the line of the colon."""
    if style == "steps":
        return isinstance(value, Scalar) and value.style != "|" and not {*":#"} & {*masked(value.text.text)}
    return style in ("code", "rows") and not (
        isinstance(value, Items) and any(isinstance(i, Mapping) for i in value.items)
    )


def _returns(value: Value) -> bool:
    return isinstance(value, Scalar) and bool(re.search(r"(?m)(^|:) *return\b", value.text.text))


def _continued(code: Traced, margin: int) -> list[Traced]:
    first, *rest = code.lines()
    return [first, *(join([" " * margin, line]) for line in rest)]


def _indented(lines: list[Traced]) -> list[Traced]:
    return [join(["  ", line]) if line else line for line in lines]


def _words(value: Value) -> set[str]:
    if isinstance(value, Scalar):
        return set(re.findall(r"\w+", value.text.text)[:40])
    inner = (
        value.items if isinstance(value, Items) else [part for pair in value.pairs.values() for part in pair]
    )
    return set().union(*map(_words, inner))
