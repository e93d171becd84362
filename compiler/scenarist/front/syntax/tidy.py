"""Undoes what editors and word processors do to code. Text in quotes and comments stay as written."""

import re
import unicodedata

from scenarist.front.syntax.traced import Traced, join
from scenarist.support.diagnostics import SourceFile

TAB = 4
SPACES = "\u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\u0085\x0b\x0c"
INVISIBLE = "\u00ad\u200b-\u200f\u2060\ufeff"
DASHES = "\u2010-\u2015\u2212"
CURLY = "\u201c\u201d\u201e\u201f\u00ab\u00bb"

_BLANK = re.compile(f"([{SPACES}])|[{INVISIBLE}]")
# An en dash between two figures may be a range or a minus, so it is left for the parser to refuse.
_SIGN = re.compile(f"(?P<ellipsis>\u2026)|(?P<doubt>(?<=[0-9])[\u2013\u2014](?=[0-9]))|[{DASHES}]")
_COMPOSABLE = re.compile(r"[A-Za-z]?[^\x00-\x7f]+")
_MARGIN = re.compile(r"^[ \t]+")
_OPENING = re.compile(f'["#{CURLY}]')
_ROW_OPENING = re.compile(f'["{CURLY}]|(?<=\\|)\\s+#.*[^|\\s]\\s*$')
_SHOWN = re.compile(r"\{\{|\}\}|\{[^{}]*\}")
_DRAWING = re.compile(r"\s*drawing +of\b")


def tidied(file: SourceFile) -> SourceFile:
    if file.text.isascii() and "\t" not in file.text:
        return file
    made = tidy(Traced.of(file.text))
    return file if made.text == file.text else made.as_file(file)


def tidy(text: Traced) -> Traced:
    lines, in_drawing = [], False
    for line in text.lines():
        bare = _BLANK.sub("", line.text).strip()
        if in_drawing and bare.startswith("|"):
            line = _composed(_plain_spaces(line))
        else:
            line = tidy_code(line, _ROW_OPENING if bare.startswith("|") else _OPENING)
            if bare and not bare.startswith("#"):
                in_drawing = bool(_DRAWING.match(line.text))
        lines.append(line.sub(_MARGIN, lambda found: found[0].expandtabs(TAB)))
    return join(lines, "\n")


def tidy_code(line: Traced, opening: re.Pattern[str] = _OPENING) -> Traced:
    if line.text.isascii():
        return line
    pieces, done = [], 0
    while found := opening.search(line.text, done):
        start = found.start()
        pieces.append(_code(line[done:start]))
        end = None if "#" in found[0] else _closing(line.text, start)
        if end is None:
            rest = line[start:] if "#" in found[0] else join([_straight(line, start), line[start + 1 :]])
            return join([*pieces, rest])
        pieces += [_straight(line, start), _quoted(line[start + 1 : end]), _straight(line, end)]
        done = end + 1
    return join([*pieces, _code(line[done:])])


def plain_name(name: str) -> str:
    """A file's or a column's name, as it would have been typed in a plain editor."""
    if name.isascii() and name.isprintable():
        return name
    return _code(Traced.of(name)).text.replace("\u2013", "-").replace("\u2014", "-")


def _closing(line: str, start: int) -> int | None:
    if line[start] == '"' and (end := line.find('"', start + 1)) >= 0:
        return end
    marks, depth = "\u00ab\u00bb" if line[start] in "\u00ab\u00bb" else "\u201c\u201d\u201e\u201f", 0
    for at in range(start + 1, len(line)):
        if line[at] == '"':
            return at
        if line[at] not in marks:
            continue
        # A quotation inside the text opens after a space, with the mark that opened the text.
        if line[at] == line[start] != "\u201d" and (at == start + 1 or line[at - 1] in " (["):
            depth += 1
        elif not depth:
            return at
        else:
            depth -= 1
    return None


def _straight(line: Traced, at: int) -> Traced:
    return Traced.at('"', line.origins[at])


def _quoted(text: Traced) -> Traced:
    return text.sub(_SHOWN, lambda found: _code(text[found.start() : found.end()]))


def _code(code: Traced) -> Traced:
    signs = _plain_spaces(code).sub(
        _SIGN, lambda found: found["doubt"] or (".." if found["ellipsis"] else "-")
    )
    return _composed(signs)


def _plain_spaces(text: Traced) -> Traced:
    return text.sub(_BLANK, lambda found: " " if found[1] else "")


def _composed(text: Traced) -> Traced:
    def compose(found: re.Match[str]) -> str | Traced:
        made, origins = unicodedata.normalize("NFC", found[0]), text.origins[found.start() : found.end()]
        if made == found[0]:
            return made
        return Traced(made, (origins + origins[-1:] * len(made))[: len(made) - 1] + origins[-1:])

    return text.sub(_COMPOSABLE, compose)
