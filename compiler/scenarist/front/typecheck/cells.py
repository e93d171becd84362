"""Reads a table's cell by its column's type, since spreadsheets and YAML do not mark which is text."""

import re
from collections.abc import Collection

from scenarist.front.syntax.nodes import Node, Word, word
from scenarist.front.typecheck import type_syntax
from scenarist.front.typecheck.symbols import Symbols
from scenarist.language.tree import Constant, Field
from scenarist.language.types import TEXT, TRUTH, ListOf, Number, Ref, SetOf
from scenarist.support.diagnostics import ScenarioError, Span, error

_TRUTHS = {"true": "yes", "yes": "yes", "false": "no", "no": "no"}
_WHOLE = re.compile(r"(-?[0-9]+|-?[0-9]{1,3}(?:\s[0-9]{3})+)(?:[.,]00?)?")


def column_called(column: Word, fields: Collection[str]) -> Word:
    """A heading may differ from its field in letter case and in _."""
    if column in fields:
        return column

    alike = [name for name in fields if _bare(name) == _bare(column)]
    return word(alike[0], column.span) if len(alike) == 1 else column


def _bare(name: str) -> str:
    return re.sub("[_ ]", "", name).casefold()


def _row_in_words(symbols: Symbols, cell: Node, stored: Field) -> Node:
    """A row may be written as the log shows it, with spaces: Sea wolf."""
    words = Span(cell.span.file, cell.span.start + 1, cell.span.end - 1)
    if cell.kind != "text" or not isinstance(stored.type, Ref) or not re.fullmatch(r"[\w ]+", words.text):
        return cell
    alike = [name for name in symbols.sized(stored.type.table).rows if _bare(name) == _bare(words.text)]
    name = alike[0] if len(alike) == 1 else words.text.replace(" ", "_")
    return Node("name", (word(name, words),), words)


def content(symbols: Symbols, cell: Node, stored: Field) -> Constant:
    kind = stored.type
    if kind == TEXT:
        is_code = (node.kind == "text" or _is_constant(symbols, node) for node in cell.walk())
        if not any(is_code):
            return cell.span.text
    elif cell.kind == "text" and cell.span.text[1:-1].strip():
        cell = _row_in_words(symbols, _unquoted(cell, stored), stored)
    if kind == TRUTH and cell.kind == "name" and not _is_constant(symbols, cell):
        truth = _TRUTHS.get(cell.parts[0].lower())
        cell = Node(truth, (), cell.span) if truth else cell
    return type_syntax.known(symbols, cell, kind, f"'{stored.title}'").value


def _is_constant(symbols: Symbols, node: Node) -> bool:
    is_field = node.kind == "attribute" and any(node.parts[1] in known for known in symbols.fields.values())
    return is_field or (node.kind == "name" and node.parts[0] in symbols.constants)


def _unquoted(cell: Node, stored: Field) -> Node:
    from scenarist.front.syntax.cells import LOOKS_LIKE_A_SUM
    from scenarist.front.syntax.grammar import parse

    inside = Span(cell.span.file, cell.span.start + 1, cell.span.end - 1)
    if isinstance(stored.type, Number):
        if whole := _WHOLE.fullmatch(inside.text):
            digits = Node("number", (word(re.sub(r"\D", "", whole[1]), inside),), inside)
            return Node("signed", (word("-", inside), digits), inside) if whole[1][0] == "-" else digits
        if re.fullmatch(r"-?[0-9]*[.,][0-9.,]+", inside.text):
            hint = "Numbers are whole, and have no mark between thousands."
            raise error("type", inside, f"'{inside.text}' has a decimal or a thousands mark.", hint)
    if LOOKS_LIKE_A_SUM.fullmatch(inside.text):
        message = f"'{inside.text}' could be a date, a range, a fraction or a loss."
        raise error("type", inside, message, "Write one whole number, such as 3 or -3.")
    try:
        if isinstance(stored.type, SetOf | ListOf) and "[" not in inside.text:
            return parse("expr", inside.file, cell.span.start, f"[{inside.text.replace(';', ',')}]")
        return parse("expr", inside.file, inside.start, inside.text)
    except ScenarioError:
        return cell
