"""Makes a half-written line readable, with a marker where the cursor is, so that the checker can reach it."""

import re
from collections.abc import Collection, Iterator

from scenarist.front.syntax.layout import blocks, logical_lines
from scenarist.support.diagnostics import SourceFile
from scenarist.tools.editor.shelf import parse_text

MARKER = "_cursor_"
_CLOSERS = {"(": ")", "[": "]", "{": "}", '"': '"'}
_ENDINGS = (
    ": nothing",
    ': draw "x"',
    " + 0",
    " to actor",
    " for actor",
    " = 0",
    ' wins "x"',
    " during x: nothing",
    ".x: 0..1",
)
# The schemas refuse these declarations without these keys.
_NEEDED = {"spell": {"during": "none", "effect": "nothing"}, "forces": {"budget": "0"}}
_MOST_OTHER_ERRORS = 3


def still_open(code: str) -> list[tuple[str, int]]:
    """The brackets, braces and quotation marks that are not closed, and where they stand."""
    stack: list[tuple[str, int]] = []
    for found in re.finditer(r'\{\{|[][(){}"#]', code):
        mark, in_text = found[0], bool(stack) and stack[-1][0] == '"'
        if stack and mark == _CLOSERS[stack[-1][0]]:
            stack.pop()
        elif mark == "#" and not in_text:
            return [*stack, (mark, found.start())]
        elif mark == "{" if in_text else mark in '(["':
            stack.append((mark, found.start()))
    return stack


def repaired(text: str, start: int, end: int) -> str | None:
    """The text with the marker in place of `start:end`, and its declaration mended; None if nothing helps."""
    marked = text[:start] + MARKER + text[end:]
    starts = [block[0].start for block in blocks(logical_lines(SourceFile("", marked)))]
    first = max((at for at in starts if at <= start), default=0)
    last = min((at for at in starts if at > start), default=len(marked))
    lines, own = marked[first:last].split("\n"), marked.count("\n", first, start)
    column = start - (marked.rfind("\n", 0, start) + 1) + len(MARKER)
    for line in _guesses(lines, own, column):
        if mended := _readable([*lines[:own], line, *lines[own + 1 :]], own):
            return f"{marked[:first]}{mended}\n{marked[last:]}"
    return None


def arguments_so_far(before: str) -> list[tuple[str, int, int, int]]:
    """Each open call, innermost last: its name and start, and its last argument's number and start."""
    calls = []
    for mark, at in still_open(before):
        if mark == "(" and (callee := re.search(r"(?:\bnew +)?(\w+)$", before[:at])):
            commas = [
                place + 1
                for place in range(at, len(before))
                if before[place] == "," and still_open(before[:place])[-1:] == [(mark, at)]
            ]
            calls.append((callee[1], callee.start(), len(commas), [at + 1, *commas][-1]))
    return calls


def without_calls(before: str, kept: Collection[str]) -> str:
    """Leaves only the last argument of each open call. The checker skips those of a call that lacks some."""
    for name, start, _, last in arguments_so_far(before):
        if name not in kept:
            label = re.match(r" *\w+ *:", before[last:])
            last += label.end() if label else 0
            before = before[:start] + "(".ljust(last - start) + before[last:]
    return before


def _guesses(lines: list[str], own: int, column: int) -> Iterator[str]:
    line, before = lines[own], lines[own][:column]
    closers = "".join(_CLOSERS.get(mark, "") for mark, _ in reversed(still_open(before)))
    yield line
    if before.lstrip().startswith("|"):
        heading = next(other for other in lines if other.lstrip().startswith("|"))
        yield before + closers + " |" * max(1, heading.count("|") - before.count("|"))
        return
    for middle in ("", " else 0") if re.search(r"\S +if ", before) else ("",):
        whole = before + middle + closers
        yield from (whole, f"{whole}:")
        yield from (whole + ending for ending in _ENDINGS)


def _readable(lines: list[str], own: int) -> str | None:
    """Other faulty lines are blanked, so that the cursor keeps its offset."""
    kind = re.match(r"\s*(?:replace +)?(\w*)", lines[0])
    inner = next((line for line in lines[1:] if line.strip()), "  ")
    margin = inner[: len(inner) - len(inner.lstrip())]
    for key, filler in _NEEDED.get(kind[1], {}).items() if kind and own else ():
        if not any(re.match(rf"\s*{key} *:", line) for line in lines):
            lines.append(f"{margin}{key}: {filler}")
    for _ in range(_MOST_OTHER_ERRORS):
        faulty = {one.place.line - 1 for one in parse_text("", "\n".join(lines)).diagnostics}
        if not faulty:
            return "\n".join(lines)
        if own in faulty or 0 in faulty:
            break
        lines = [" " * len(line) if number in faulty else line for number, line in enumerate(lines)]
    return None
