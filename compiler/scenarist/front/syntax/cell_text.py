"""Writes the cells of a YAML or CSV table as a row of the language."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.grammar import parses
from scenarist.front.syntax.nodes import SHEET_ENDINGS, Node, Word, word
from scenarist.front.syntax.tidy import CURLY, DASHES, SPACES, plain_name, tidy_code
from scenarist.front.syntax.traced import ADDED, Traced, join
from scenarist.support.diagnostics import Diagnostic, Report, ScenarioError, SourceFile, Span

_BREAK = re.compile(r"\s*\n\s*")
# With those that turn the direction of text round, but not the line break.
CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]+")
_BRACE = re.compile("[{}]")
_QUOTE = re.compile('"')
_OPENING_QUOTE = re.compile(r'(?<![^\s(\[])"')
# A date, a fraction, a range or an accountant's loss. Each would parse, as some other figure.
LOOKS_LIKE_A_SUM = re.compile(r"\d+(?:[-/]\d+)+|\(\d+\)")
# This might parse without its typography, but is meant as it stands.
_PROSE = re.compile(f"^[^\\W\\d].*[{DASHES}{SPACES}{CURLY}\u2026]")


def is_sheet(file: SourceFile) -> bool:
    return file.path.lower().endswith(SHEET_ENDINGS)


def sheet_headings(declared: s.Table | s.Rule) -> list[Word]:
    """The names of the columns, if the rows of this table or force come from a spreadsheet."""
    file = declared.rows[0].span.file if declared.rows else None
    if file is None or not is_sheet(file):
        return []
    names = re.finditer(r"[^|\s]+", file.text.partition("\n")[0])
    return [word(name[0], Span(file, *name.span())) for name in names]


def sheet_text(cell: Node) -> str:
    """The words of a spreadsheet's cell that happened to parse as an expression."""
    return _BREAK.sub(" ", CONTROLS.sub(" ", cell.span.as_written.text))


@contextmanager
def once_each(outer: Report, by_message: bool = True) -> Iterator[Report]:
    """A report for the rows of a table. Errors that are alike reach `outer` as one, with their lines."""
    yield (report := Report())
    groups: dict[tuple[str, str, str], list[Diagnostic]] = {}
    for found in report.diagnostics:
        groups.setdefault((found.place.file, found.hint, found.message * by_message), []).append(found)
    for first, *others in groups.values():
        lines = ", ".join(str(other.place.line) for other in others[:5]) + ", ..." * (len(others) > 5)
        more = f" The same goes for {len(others):,} more, on line{'s' * (len(others) > 1)} {lines}"
        hint = first.hint + (more + "." * (len(others) <= 5) if others else "")
        outer.add(ScenarioError(replace(first, hint=hint)))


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
    curled = escaped.sub(_OPENING_QUOTE, lambda _: "\u201c").sub(_QUOTE, lambda _: "\u201d")
    return join([Traced.at('"', text.start), curled, '"'])


def is_wordy_name(text: str) -> bool:
    """Whether a row's name is words, such as Man-at-Arms, which are not to be read as an expression."""
    return bool(text) and (not plain_name(text).isidentifier() or text in ("yes", "no", "none"))


def is_expression(text: str) -> bool:
    if text.isidentifier() or (text.isascii() and text.isdigit()):
        return True
    if _PROSE.search(text) or LOOKS_LIKE_A_SUM.fullmatch(text):
        return False
    return parses(tidy_code(Traced.of(text)).text)
