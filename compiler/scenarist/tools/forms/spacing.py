"""The spaces between the words of a line. They follow the kinds of its tokens, not the grammar's rules."""

import itertools
import re
from collections.abc import Iterator

from lark import Token

from scenarist.front.syntax.grammar import tokens
from scenarist.front.syntax.layout import Line, blocks, joined

_LAYOUT = ("_NL", "_INDENT", "_DEDENT")
_OPERANDS = ("NAME", "NUMBER", "DICE", "STRING", "RPAR", "RSQB", "YES", "NO", "NONE", "PASS")


def spaced_tokens(lines: list[Line]) -> Iterator[tuple[int, str, bool]]:
    """Each token's offset and text, and whether a space goes before it."""
    for block in blocks(lines):
        nested = block[0].opens_declarations
        offset, text = joined(block[:1] if nested else block)
        found = [token for token in tokens(text) if token.type not in _LAYOUT]
        edge = Token("_NL", "")
        for (earlier, before), token in zip(itertools.pairwise([edge, edge, *found]), found, strict=False):
            at, is_spaced = offset + (token.start_pos or 0), _is_spaced(earlier, before, token)
            if token.type in ("STRING", "ROW"):
                yield at, str(token), is_spaced
                continue
            # A token of several words may run over the end of a line.
            for part in re.finditer(r",|[^\s,]+", token):
                yield at + part.start(), part[0], is_spaced or part.start() > 0
        if nested:
            yield from spaced_tokens(block[1:])


def _is_spaced(earlier: Token, before: Token, token: Token) -> bool:
    if before in ("(", "[", ".", "..") or token in (")", "]", ",", ":", ".", "..") or token.type == "_THEN":
        return False
    # Where an option's values stand, yes/no is parsed as a division.
    if (before, token) == ("yes", "/") or (earlier, before) == ("yes", "/"):
        return False
    if token in ("(", "[") and before.type in ("NAME", "RPAR", "RSQB"):
        return False
    return before.type != "SIGN" or earlier.type in _OPERANDS
