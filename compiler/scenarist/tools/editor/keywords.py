"""The language's own words, read from the grammar and the schemas."""

import re
from contextlib import suppress
from functools import cache
from typing import Any

from lark import UnexpectedInput
from lark.lexer import TerminalDef

from scenarist.front.syntax.grammar import Misaligned, lark_parser
from scenarist.support.conformance import schema_file

# No token holds this, so the parser stops there.
_STOP = "\x00"


def _phrases(terminal: TerminalDef) -> list[str]:
    """What a keyword's pattern matches, such as `at least` and `at most`; nothing for other patterns."""
    pattern = re.sub(r"\(\?[=!].*\)$|\\b|, \*|\[[^]]*\]\|", "", terminal.pattern.value, flags=re.S)
    pending, found = [pattern.replace(" +", " ").replace("\\/", "/")], []
    for text in pending:
        if group := re.search(r"\(([^()]*)\)(\?)?|(\w)(\?)", text):
            choices = (group[1] or group[3]).split("|") + [""] * bool(group[2] or group[4])
            pending += [text[: group.start()] + choice + text[group.end() :] for choice in choices]
        else:
            found += [phrase for phrase in text.split("|") if re.fullmatch(r"[a-z][a-z /]+", phrase)]
    return found


@cache
def _by_terminal() -> dict[str, list[str]]:
    return {terminal.name: _phrases(terminal) for terminal in lark_parser().terminals}


def all_keywords() -> list[str]:
    return sorted({phrase for phrases in _by_terminal().values() for phrase in phrases})


def keywords_after(code: str) -> list[str]:
    """The keywords that may follow the start of a declaration."""
    parser: Any = lark_parser().parse_interactive(code + _STOP, start="declaration")
    try:
        parser.exhaust_lexer()
    except UnexpectedInput as problem:
        if problem.pos_in_stream != len(code):
            return []
    except Misaligned:
        return []
    return sorted({phrase for name in parser.accepts() for phrase in _by_terminal().get(name, [])})


@cache
def keys_of(kind: str) -> dict[str, str]:
    """The keys of a spell or a force, with their descriptions."""
    with suppress(LookupError, FileNotFoundError):
        keys = schema_file(f"{kind}.schema.json")["properties"]["keys"]["properties"]
        return {key: entry.get("description", "") for key, entry in keys.items()}
    return {}
