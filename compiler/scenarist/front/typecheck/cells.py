"""Reads a table's cell by its column's type, since spreadsheets and YAML do not mark which is text."""

import re
from collections import defaultdict
from collections.abc import Collection

from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.cell_text import LOOKS_LIKE_A_SUM, is_sheet, sheet_text
from scenarist.front.syntax.grammar import expression
from scenarist.front.syntax.nodes import Node, Syntax, Word, word
from scenarist.front.syntax.row_names import loosely, words_of
from scenarist.front.typecheck import type_syntax
from scenarist.front.typecheck.symbols import Symbols
from scenarist.language import tree as m
from scenarist.language.make import unqualified
from scenarist.language.types import TEXT, TRUTH, ListOf, Number, Ref, SetOf, Table, Type
from scenarist.support.diagnostics import ScenarioError, Span, closest, error, suggest

_TRUTHS = {"true": True, "yes": True, "y": True, "false": False, "no": False, "n": False}
_WHOLE = re.compile(r"(-?[0-9]+|-?[0-9]{1,3}(?:\s[0-9]{3})+)(?:[.,]00?)?")
_ITEM = re.compile(r"[^,;\s](?:[^,;]*[^,;\s])?")


def column_called(column: Word, fields: Collection[str]) -> Word:
    """A heading may differ from its field in letter case and in _."""
    if column in fields:
        return column

    alike = [name for name in fields if loosely(name) == loosely(column)]
    return word(alike[0], column.span) if len(alike) == 1 else column


def unread_columns(headings: Collection[Word], fields: Collection[str]) -> list[Word]:
    """The columns that a spreadsheet keeps for itself. One like a field that it leaves out is misspelt."""
    given = {column_called(heading, fields) for heading in headings}
    lacking = [name for name in ("name", *fields) if name not in given]
    others = [heading for heading in headings if heading in given and heading not in ("name", *fields)]
    return [heading for heading in others if not closest(heading, lacking)]


class Cells:
    def __init__(self, symbols: Symbols) -> None:
        self._symbols = symbols
        self._spellings: dict[Table, dict[str, set[str]]] = {}

    def content(self, cell: Node, stored: m.Field) -> m.Constant:
        kind, in_sheet = stored.type, is_sheet(cell.span.file)
        if kind == TEXT and in_sheet and cell.kind != "text":
            return sheet_text(cell)
        if kind == TEXT and not any(node.kind == "text" or self._is_constant(node) for node in cell.walk()):
            return cell.span.text
        code = cell if kind == TEXT else self._code(cell, kind)
        try:
            return type_syntax.known(self._symbols, code, kind, f"'{stored.title}'").value
        except ScenarioError as problem:
            is_unknown = any(found.code == "unknown-name" for found in problem.diagnostics)
            is_one_row = isinstance(kind, Ref | SetOf | ListOf) and code.kind in ("name", "list")
            if in_sheet and (code.kind in ("text", "dice_pool") or (is_unknown and not is_one_row)):
                raise self._unfit(cell, kind) from None
            raise

    def _unfit(self, cell: Node, kind: Type) -> ScenarioError:
        """Words such as n/a, which were never meant as an expression."""
        words = words_of(cell) or ""
        wanted = "a whole number" if isinstance(kind, Number) else "yes or no" if kind == TRUTH else str(kind)
        known = kind.table.rows if isinstance(kind, Ref) else list(self._symbols.constants)
        hint = suggest(words, known, f"Write {wanted}, or leave the cell empty for the column's default.")
        return error("type", cell.span, f"'{words}' is not {wanted}.", hint)

    def _is_constant(self, node: Syntax) -> bool:
        fields = self._symbols.fields.values()
        is_field = isinstance(node, s.Attribute) and any(node.name in known for known in fields)
        return is_field or (isinstance(node, s.Name) and node.word in self._symbols.constants)

    def _code(self, cell: Node, kind: Type) -> Node:
        """The expression that a cell stands for, in a column that is not of text."""
        file, start, end = cell.span
        inside = Span(file, start + 1, end - 1) if cell.kind == "text" else cell.span
        if cell.kind == "none" or self._is_constant(cell) or not inside.text.strip():
            return cell
        if rows := self._rows(inside, kind):
            return rows
        if kind == TRUTH and inside.text.lower() in _TRUTHS:
            return s.truth(cell.span, _TRUTHS[inside.text.lower()])
        return _unquoted(cell, inside, kind) if cell.kind == "text" else cell

    def _rows(self, words: Span, kind: Type) -> Node | None:
        """Rows may be written as the log shows them, in any letter case: Sea wolf."""
        element = kind.element if isinstance(kind, ListOf) else kind
        if not isinstance(element, Ref | SetOf):
            return None
        if (row := self._row(words, element.table)) and not isinstance(kind, ListOf):
            return row
        found = () if isinstance(kind, Ref) else _ITEM.finditer(words.text)
        items = (Span(words.file, words.start + item.start(), words.start + item.end()) for item in found)
        rows = (row,) if row else tuple(self._row(item, element.table) for item in items)
        return s.List(words, s.each(Node, rows)) if rows and all(rows) else None

    def _row(self, words: Span, table: Table) -> Node | None:
        symbols = self._symbols
        if table not in self._spellings:
            spellings = defaultdict(set)
            for row, known in enumerate(symbols.sized(table).rows, 1):
                name = unqualified(known)
                title = table.titles.get(row, name)
                for spelling in (name, title, loosely(name), loosely(title)):
                    spellings[spelling].add(name)
            self._spellings[table] = spellings
        text = words.text
        if text in ("none", table.name) or word(text, words) in symbols.constants:
            return None
        alike = self._spellings[table].get(text) or self._spellings[table].get(loosely(text), set())
        names = {text} if text in alike else alike
        return s.Name(words, word(min(names), words)) if len(names) == 1 else None


def _unquoted(cell: Node, inside: Span, kind: Type) -> Node:
    if isinstance(kind, Number):
        if whole := _WHOLE.fullmatch(inside.text):
            digits = s.Number(inside, word(re.sub(r"\D", "", whole[1]), inside))
            return s.Signed(inside, word("-", inside), digits) if whole[1][0] == "-" else digits
        if re.fullmatch(r"-?[0-9]*[.,][0-9.,]+", inside.text):
            hint = "Numbers are whole, and have no mark between thousands."
            raise error("type", inside, f"'{inside.text}' has a decimal or a thousands mark.", hint)
    if LOOKS_LIKE_A_SUM.fullmatch(inside.text):
        message = f"'{inside.text}' could be a date, a range, a fraction or a loss."
        raise error("type", inside, message, "Write one whole number, such as 3 or -3.")
    try:
        if isinstance(kind, SetOf | ListOf) and "[" not in inside.text:
            return expression(inside.file, cell.span.start, f"[{inside.text.replace(';', ',')}]")
        return expression(inside.file, inside.start, inside.text)
    except ScenarioError:
        is_words = isinstance(kind, Ref) and re.fullmatch(r"[\w ]+", inside.text)
        return s.Name(inside, word(inside.text.replace(" ", "_"), inside)) if is_words else cell
