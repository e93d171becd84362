"""Writes `.scn` text as YAML. Each line is cut up by its form, so that the reader can join it again."""

import re
from dataclasses import dataclass
from functools import cache

from scenarist.front.syntax.cell_text import one_line
from scenarist.front.syntax.layout import (
    Comment,
    Line,
    blocks,
    cell_bounds,
    comments,
    is_rule,
    logical_lines,
    masked,
)
from scenarist.front.syntax.remarks import with_remarks
from scenarist.front.syntax.traced import Traced, join
from scenarist.front.syntax.yaml_forms import Form, Slot, groups
from scenarist.front.syntax.yaml_reader import NOTES
from scenarist.front.syntax.yaml_values import NAME
from scenarist.support.diagnostics import SourceFile
from scenarist.tools.forms.yaml_scalars import flow, scalar

_WIDTH = 100
# A name takes the brackets after it only if no other key does.
_PATTERNS = {"name": f"{NAME}?", "text": '"x*"', "texts": r'"x*"(?:\s*,\s*"x*")*'}


class _NoForm(Exception):
    """A construct that has no form goes into the YAML as it is, under `scn`."""


@dataclass
class _Item:
    """A logical line without comments, and those indented under it."""

    code: Traced
    indent: int
    inner: list["_Item"]

    def lines(self, margin: int | None = None) -> list[Traced]:
        margin = self.indent if margin is None else margin
        first, *rest = self.code.lines()
        own = [join([" " * (self.indent - margin), first]), *(line[margin:] for line in rest)]
        kept = [line[: len(line.text.rstrip())] for line in own if line.text.strip()]
        return kept + [line for item in self.inner for line in item.lines(margin)]


def as_yaml(file: SourceFile) -> str:
    """`file` is tidy and has no syntax error."""
    remarks, bare = list(comments(file)), list(file.text)
    for start, text, _ in remarks:
        bare[start : start + len(text)] = " " * len(text)
    remarks += [Comment(found.start(), "", True) for found in re.finditer(r"(?m)^ *\n", file.text)]
    items = _items(logical_lines(file), Traced.of("".join(bare)))
    top: list[Traced] = []
    if items and re.match(r"(game|scenario|module)\b", items[0].code.text):
        top = _entry(items.pop(0), "headers")
    notes = set(NOTES)
    while items and (note := re.split(r"\W", items[0].code.text)[0]) in notes:
        notes.remove(note)
        top += _entry(items.pop(0), "declarations")
    if items:
        top += [Traced.at("declarations:"), *_indented(_entries(items, "declarations"))]
    return with_remarks(top, file, remarks).text.replace("\ndeclarations:\n\n", "\n\ndeclarations:\n", 1)


def _items(lines: list[Line], code: Traced) -> list[_Item]:
    return [
        _Item(code[first.start : first.start + len(first.text)].strip(), first.indent, _items(rest, code))
        for first, *rest in blocks(lines)
    ]


@cache
def _pattern(form: Form) -> re.Pattern[str]:
    """Matches the masked line. Its groups are the slots, then what follows the colon."""

    def part(piece: str | Slot, before: str | Slot) -> str:
        if isinstance(piece, Slot):
            anything = "x*" if str(before).endswith("(") else "[^:]+?" if form.holds else ".+?"
            return f"({piece.key if piece.style == 'flag' else _PATTERNS.get(piece.style, anything)})"
        signs = {"=": "(?<![=!<>])=(?!=)", "wins": r"\bwins?\b", "choose": r"chooses?\b"}
        words = [
            signs.get(w) or (rf"\b{w}\b" if w.isalpha() else re.escape(w))
            for w in re.findall(r"\w+|\S", piece)
        ]
        return r"\s*" + "".join(rf"{word}\s*" for word in words)

    head = "".join(
        f"(?:{''.join(map(part, parts, ['', *parts]))}){'?' if optional else ''}"
        for optional, parts in form.parts
    )
    return re.compile(head + (r"(?:\s*:\s*(.*))?" if form.holds else "()"), re.DOTALL)


def _entries(items: list[_Item], group: str) -> list[Traced]:
    lines = []
    for item in items:
        try:
            first, *rest = _entry(item, group)
        except _NoForm:
            if group != "declarations":
                raise
            first, *rest = _block("scn", item.lines())
        # The dash belongs to the start of the line, which a comment above it goes by.
        lines += [join([Traced.at("- ", item.code.start), first]), *_indented(rest)]
    return lines


def _entry(item: _Item, group: str) -> list[Traced]:
    replaces = re.match(r"replace\s+", item.code.text) if group == "declarations" else None
    code = item.code[replaces.end() :] if replaces else item.code
    mask = masked(code.text)
    form, found = next(((f, m) for f in groups()[group] if (m := _pattern(f).fullmatch(mask))), (None, None))
    if form is None or found is None or (item.inner and not form.holds):
        raise _NoForm
    keyed: dict[str, list[Traced]] = {}
    for number, slot in enumerate(form.slots, 1):
        if found[number] is not None:
            keyed[slot.key] = _slot(slot, code[found.start(number) : found.end(number)].strip())
    last = len(form.slots) + 1
    inline = code[found.start(last) :] if found[last] else None
    keyed |= _held(form, [_Item(inline, item.indent, item.inner)] if inline else item.inner, bool(inline))
    # A construct's own word comes first, and its lines last.
    lead = form.required[0]
    order = sorted(keyed, key=lambda key: key != (lead if "endings" not in (lead, group) else ""))
    if form.holds.get(lead) and group == "declarations":
        order = order[1:] + order[:1]
    lines = [line for key in order for line in keyed[key]]
    if replaces:
        lines.insert(len(keyed[order[0]]), Traced.at("replace: true"))
    return lines


def _slot(slot: Slot, code: Traced) -> list[Traced]:
    key = slot.key
    match slot.style:
        case "flag":
            return [join([code, ": true"])]
        case "text":
            return [join([key, ": ", scalar(code[1:-1], is_text=True)])]
        case "texts":
            return _list(key, [(None, one[1:-1]) for one in _split(code)], is_text=True)
        case "list":
            return _list(key, [_pair(one) for one in _split(code)])
        case "pairs":
            return _mapping(key, [_pair(one) for one in _split(code)])
        case "name":
            return [join([key, ": ", scalar(one_line(code))])]
    return _code(key, code)


def _code(key: str | Traced, code: Traced) -> list[Traced]:
    if "\n" not in code.text:
        return [join([key, ": ", scalar(code)])]
    first, *rest = [line[: len(line.text.rstrip())] for line in code.lines() if line.text.strip()]
    margin = min(len(line) - len(line.text.lstrip()) for line in rest)
    return _block(key, [first, *(line[margin:] for line in rest)])


def _block(key: str | Traced, lines: list[Traced]) -> list[Traced]:
    return [join([key, ": |"]), *_indented(lines)]


def _split(code: Traced) -> list[Traced]:
    commas = [found.start() for found in re.finditer(r",(?!\s*then\b)", masked(code.text))]
    parts = (code[start + 1 : end] for start, end in zip([-1, *commas], [*commas, len(code)], strict=True))
    return [one_line(part) for part in parts if part.text.strip()]


def _pair(code: Traced) -> tuple[Traced | None, Traced]:
    found = re.match(rf"({NAME})\s*:\s*", masked(code.text))
    return (code[: found.end(1)], code[found.end() :]) if found else (None, code)


def _list(key: str, entries: list[tuple[Traced | None, Traced]], is_text: bool = False) -> list[Traced]:
    if len(entries) == 1 and entries[0][0] is None and not entries[0][1].text.startswith("["):
        return [join([key, ": ", scalar(entries[0][1], is_text)])]
    if all(name is None and " " not in value.text for name, value in entries):
        return [join([key, ": [", join([flow(value, is_text) for _, value in entries], ", "), "]"])]
    lines = [
        join(["- ", join([name, ": "]) if name else "", scalar(value, is_text)]) for name, value in entries
    ]
    return [Traced.at(f"{key}:"), *_indented(lines)]


def _mapping(key: str, entries: list[tuple[Traced | None, Traced]], may_flow: bool = True) -> list[Traced]:
    pairs = [(name, value) for name, value in entries if name]
    if len({name.text for name, _ in pairs}) < len(entries):
        raise _NoForm
    if may_flow:
        line = join([key, ": {", join([join([name, ": ", flow(value)]) for name, value in pairs], ", "), "}"])
        if len(line) <= _WIDTH and "'" not in line.text:
            return [line]
    return [Traced.at(f"{key}:"), *_indented([line for name, value in pairs for line in _code(name, value)])]


def _held(form: Form, items: list[_Item], is_inline: bool) -> dict[str, list[Traced]]:
    sorted_items: dict[str, list[_Item]] = {}
    for item in items:
        sorted_items.setdefault(_key_for(form, item), []).append(item)
    return {key: _inside(key, form.holds[key], own, is_inline) for key, own in sorted_items.items()}


def _key_for(form: Form, item: _Item) -> str:
    text, by_style = item.code.text, {style: key for key, style in form.holds.items()}
    written = " ".join(text.partition(":")[0].split())
    if form.holds.get(written) in ("key", "effect"):
        return written
    for style, start in (("rulings", r'ruling\s*"'), ("csv", r'rows\s+from\s*"'), ("rows", r"\|")):
        if style in by_style and re.match(start, text):
            return by_style[style]
    for key, style in form.holds.items():
        if style == "line" and re.match(rf"{key}\b", text):
            return key
    general = [
        key for key, style in form.holds.items() if style not in ("key", "effect", "rulings", "csv", "line")
    ]
    if not general:
        raise _NoForm
    return general[-1]


def _inside(key: str, style: str, items: list[_Item], is_inline: bool) -> list[Traced]:
    code = items[0].code
    match style:
        case "steps" if is_inline and "\n" not in code.text:
            return _code(key, code)
        case "steps" | "lines":
            return _block(key, [line for item in items for line in item.lines()])
        case "code":
            return _code(key, code)
        case "line" if len(items) == 1:
            return _code(key, code[len(key) :].strip())
        case "key" | "effect":
            name, rest = Traced.at(key, code.start), code[code.text.index(":") + 1 :].strip()
            if rest and style == "effect" and "\n" in rest.text:
                return _block(name, _Item(rest, items[0].indent, []).lines())
            return _code(name, rest) if rest else _block(name, [n for i in items[0].inner for n in i.lines()])
        case "members":
            return _mapping(key, [_pair(item.code) for item in items], may_flow=False)
        case "rulings":
            texts = [scalar(item.code[item.code.text.index('"') + 1 : -1], is_text=True) for item in items]
            return [Traced.at(f"{key}:"), *_indented([join(["- ", text]) for text in texts])]
        case "csv":
            return _slot(Slot(key, "text"), code[code.text.index('"') :])
        case "rows" if is_inline:
            return [join([key, ": [", join(map(flow, _split(code)), ", "), "]"])]
        case "rows" | "slots":
            rows = _table(items) if style == "rows" else [_slots(item.code) for item in items]
            return [Traced.at(f"{key}:" if rows else f"{key}: []"), *_indented(rows)]
    if style not in groups():
        raise _NoForm
    return [Traced.at(f"{key}:"), *_indented(_entries(items, style))]


def _cells(row: Traced) -> list[Traced]:
    return [row[start:end].strip() for start, end in cell_bounds(row.text)]


def _slots(row: Traced) -> Traced:
    return join([Traced.at("- [", row.start), join(map(flow, _cells(row)), ", "), "]"])


def _table(items: list[_Item]) -> list[Traced]:
    heading, rows = _cells(items[0].code), []
    for item in items[1:]:
        cells = _cells(item.code)
        if not is_rule(cell.text for cell in cells):
            pairs = [
                join([n.text, ": ", _cell(cell, n.text)])
                for n, cell in zip(heading, cells, strict=True)
                if cell
            ]
            rows.append(join([Traced.at("- {", item.code.start), join(pairs, ", "), "}"]))
    if not rows:
        raise _NoForm
    return rows


def _cell(cell: Traced, column: str) -> Traced:
    """Double quotes mark text in both forms, but in YAML not round a name of one word."""
    if column == "name" and re.fullmatch(r'"\w+"', cell.text):
        return flow(cell)
    return (
        cell if re.fullmatch(r'"(?! )[^"\\{}]*(?<! )"', cell.text) and cell.text.isprintable() else flow(cell)
    )


def _indented(lines: list[Traced]) -> list[Traced]:
    return [join(["  ", line]) for line in lines]
