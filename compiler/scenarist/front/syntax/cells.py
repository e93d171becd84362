"""Writes the cells of a YAML or CSV table as a row of the language."""

import re

from scenarist.front.syntax.grammar import parse
from scenarist.front.syntax.tidy import CURLY, DASHES, SPACES, tidy_code
from scenarist.front.syntax.traced import ADDED, Traced, join
from scenarist.support.diagnostics import ScenarioError, SourceFile

_BREAK = re.compile(r"\s*\n\s*")
_BRACE = re.compile("[{}]")
_QUOTE = re.compile('"')
# A date, a fraction, a range or an accountant's loss. Each would parse, as some other figure.
LOOKS_LIKE_A_SUM = re.compile(r"\d+(?:[-/]\d+)+|\(\d+\)")
# This might parse without its typography, but is meant as it stands.
_PROSE = re.compile(f"^[^\\W\\d].*[{DASHES}{SPACES}{CURLY}\u2026]")


def row(cells: list[Traced], origin: int = ADDED) -> Traced:
    return join([Traced.at("| ", origin), join(cells, " | "), " |"])


def one_line(text: Traced) -> Traced:
    return text.strip().sub(_BREAK, lambda _: " ")


def cell(written: Traced, is_text: bool = False) -> Traced:
    """An expression as it is, and anything else in quotes. The column's type has the last word."""
    text = one_line(written)
    if not is_text and (not text or is_expression(text.text)):
        return text
    escaped = text.sub(_BRACE, lambda found: found[0] * 2)
    curled = escaped.sub(
        _QUOTE, lambda found: "\u201d" if escaped.text[: found.start()].count('"') % 2 else "\u201c"
    )
    return join([Traced.at('"', text.start), curled, '"'])


def is_expression(text: str) -> bool:
    if text.isidentifier() or (text.isascii() and text.isdigit()):
        return True
    if _PROSE.search(text) or LOOKS_LIKE_A_SUM.fullmatch(text):
        return False
    code = tidy_code(Traced.of(text)).text
    try:
        parse("expr", SourceFile("", code), 0, code)
    except ScenarioError:
        return False
    return True
