"""Runs the Lark grammar over one declaration, expression or cell, and gives its constructs."""

import io
import pickle
import re
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import lark
from lark import Lark, Token, Tree, UnexpectedInput
from lark.indenter import DedentError, Indenter
from lark.lexer import PatternRE, TerminalDef

from scenarist.front.syntax import constructs as s
from scenarist.front.syntax import prebuilt
from scenarist.front.syntax.messages import explain
from scenarist.front.syntax.nodes import Node, word
from scenarist.support.cache import cached
from scenarist.support.diagnostics import ScenarioError, SourceFile, Span, error
from scenarist.support.limits import DEEPEST_NESTING

# Only the version that saved a parser can load it.
LARK = f"lark {lark.__version__}".encode()

# The blocks that hold the vowel signs and accents of living scripts, which `\w` leaves out.
_MARKS = "\u0300-\u036f\u0483-\u0489\u0591-\u05c7\u0610-\u109f\u1780-\u17d3\u3099\u309a"

# A statement's first word is a name when it is called, indexed or assigned to.
_SOFT = frozenset(
    {"after", "allow", "before", "break", "cancel", "conceal", "decide", "dice", "draws", "forbid", "given"}
    | {
        "let",
        "log",
        "modify",
        "nothing",
        "offer",
        "otherwise",
        "proceed",
        "put",
        "refuse",
        "remove",
        "reveal",
    }
    | {"ruling", "show", "shuffle", "skip", "warn"}
)
# A bracket after one of these starts its expression.
_BEFORE_AN_EXPRESSION = frozenset(
    {"else", "expect", "for", "if", "repeat", "require", "return", "whenever", "while"}
)


# These rules are only lists of their parts.
_LISTS = frozenset(
    {"names", "columns", "members", "keys", "traits", "parameters", "choices", "entries", "binders", "loops"}
    | {"moments", "tactics", "endings", "strings", "setups", "rows", "arguments", "subjects", "changes"}
    | {"scales", "terms"}
)

_UNSORTED = ("table", "extension", "board", "rule", "spell", "forces", "victory", "variant", "condition")


class Unsorted(NamedTuple):
    """A declaration whose lines are still to be sorted, or one of those lines."""

    rule: str
    span: Span
    parts: list[Any]


class Misaligned(Exception):
    def __init__(self, position: int) -> None:
        self.position = position


class _Indentation(Indenter):
    NL_type = "_NL"
    OPEN_PAREN_types: list[str] = []  # noqa: RUF012  # the layout pass has joined such lines
    CLOSE_PAREN_types: list[str] = []  # noqa: RUF012
    INDENT_type = "_INDENT"
    DEDENT_type = "_DEDENT"
    tab_len = 4

    def handle_NL(self, token: Token) -> Iterator[Token]:
        try:
            yield from super().handle_NL(token)
        except DedentError:
            raise Misaligned(token.end_pos or 0) from None


def _whole_words(terminal: TerminalDef) -> None:
    """Without a boundary, `settings = 1` would read as `set tings = 1`."""
    text = terminal.pattern.value
    if terminal.name == "NAME":
        terminal.pattern = PatternRE(text.replace(r"\w*", rf"[\w{_MARKS}]*"))
    elif terminal.pattern.type == "str" and text[0].isalpha():
        terminal.pattern = PatternRE(text.replace(" ", " +") + r"\b" + _unless_a_name(text))
        terminal.priority = 2 if text.isalpha() else 3


def _unless_a_name(keyword: str) -> str:
    if keyword == "new":
        return r"(?= +[^\W\d][^\s(]* *\()"
    if keyword == "show board":
        return r"(?![.(\[]| +\S)"
    if keyword in _BEFORE_AN_EXPRESSION:
        return r"(?!\.| *[+-]?=)"
    return r"(?![.(\[]| *[+-]?=)" if keyword in _SOFT else ""


def tables() -> object:
    """The parser, as Lark saves it. Building it takes most of a second."""
    parser = Lark(
        (files("scenarist.dsl") / "scenarist.lark").read_text(encoding="utf-8"),
        parser="lalr",
        start=["declaration", "expr", "slot"],
        postlex=_Indentation(),
        propagate_positions=True,
        edit_terminals=_whole_words,
    )
    saved = io.BytesIO()
    parser.save(saved, exclude_options=["edit_terminals"])
    return pickle.loads(saved.getvalue())


@cache
def lark_parser() -> Lark:
    return Lark.load(prebuilt.read(LARK) or cached(LARK, tables))


def expression(file: SourceFile, offset: int, text: str) -> Node:
    found = parse("expr", file, offset, text)
    assert isinstance(found, Node)
    return found


def parse(start: str, file: SourceFile, offset: int, text: str) -> object:
    """Parses `text`, which stands at `offset` in `file`, as the grammar's rule `start`."""
    try:
        tree = lark_parser().parse(text, start=start)
    except UnexpectedInput as problem:
        raise explain(problem, lark_parser(), file, offset, text) from None
    except Misaligned as problem:
        at = offset + problem.position
        raise error(
            "syntax",
            Span(file, at, at + 1),
            "This line's indentation matches no line above it.",
            "Line it up with the other lines of its block.",
        ) from None
    return _node(tree, file, offset, len(text), 0)


def parses(text: str) -> bool:
    """Whether this is an expression. Saying why not would take ten times as long."""
    try:
        _node(lark_parser().parse(text, start="expr"), SourceFile("", text), 0, len(text), 0)
    except (UnexpectedInput, ScenarioError):
        return False
    return True


def tokens(text: str) -> list[Token]:
    """The words and signs of a declaration that has no error, each with the kind that it has there."""
    return list(lark_parser().parse_interactive(text, start="declaration").iter_parse())


def _node(tree: Tree[Any], file: SourceFile, offset: int, length: int, depth: int) -> object:
    meta = tree.meta
    start, end = (0, 0) if meta.empty else (meta.start_pos, meta.end_pos or length)
    span = Span(file, offset + start, offset + end)
    if depth > DEEPEST_NESTING:
        hint = f"The most is {DEEPEST_NESTING} levels. Give its parts names of their own."
        raise error("limit", span, "This is nested too deeply.", hint)
    if tree.data == "text":
        return s.Text(span, _template(span))
    parts: list[Any] = []
    for child in tree.children:
        if isinstance(child, Tree):
            parts.append(_node(child, file, offset, length, depth + 1))
        elif child is None:
            parts.append(None)
        else:
            text = child[1:-1] if child.type == "STRING" else str(child)
            if child.type not in ("STRING", "ROW", "NAME"):
                text = " ".join(text.split())
            parts.append(word(text, Span(file, offset + child.start_pos, offset + child.end_pos)))
    return _construct(str(tree.data), span, parts)


def _construct(rule: str, span: Span, parts: list[Any]) -> object:
    match rule:
        case _ if rule in _LISTS:
            return tuple(part for part in parts if part is not None)
        case "list" | "block" | "ranking" | "dice" | "draws":
            parts = [tuple(parts)]
        case "index" | "mapped":
            parts = [parts[0], tuple(parts[1:])]
        case "history_type":
            parts = [tuple(parts[:-1]), parts[-1]]
        case "choose_with_block" if len(parts) == 3:
            return parts[0].but(body=parts[1], otherwise=parts[2])
        case "choose_with_block" | "offer_otherwise":
            return parts[0].but(otherwise=parts[1])
    is_unsorted = rule not in s.BY_RULE or rule in _UNSORTED
    return Unsorted(rule, span, parts) if is_unsorted else s.made(rule, span, parts)


def _template(span: Span) -> tuple[str | Node, ...]:
    """Splits a quotation into plain words and the expressions between braces."""
    parts: list[str | Node] = []
    for found in re.finditer(r"\{\{|\}\}|\{([^{}]*)\}|[{}]|[^{}]+", span.text[1:-1]):
        at = span.start + 1 + found.start()
        if re.fullmatch(r"[{}]|\{\s*\}", found[0]):
            raise error(
                "syntax",
                Span(span.file, at, at + len(found[0])),
                "A brace in text must enclose something to show.",
                "Write {name} to show a value, or {{ for a brace itself.",
            )
        if found[1]:
            parts.append(expression(span.file, at + 1, found[1]))
        else:
            parts.append(found[0][0] if found[0] in ("{{", "}}") else found[0])
    return tuple(parts)
