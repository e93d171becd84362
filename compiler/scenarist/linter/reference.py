"""Writes the reference page of codes: `python -m scenarist.linter.reference docs/codes.md`."""

import sys
from pathlib import Path

from scenarist.linter.code import Code
from scenarist.linter.registry import all_codes

_SECTIONS = {
    "lint": "Found by `lint`",
    "lint --play": "Found by `lint --play`",
    "compile": "Found while compiling",
    "run": "Found in play",
    "test": "Found by `test`",
    "any command": "Found by any command",
}
_START = """# Codes

Every diagnostic has one of these codes, and `scenarist explain CODE` shows the same text. An example
may leave out a game's first line, `sides red, blue` and a `play` that ends in a draw.

This page is written by `python -m scenarist.linter.reference docs/codes.md`, from the text beside each check.
"""


def page() -> str:
    parts = [_START]
    sections = {
        title: [c for c in all_codes().values() if c.found_by == by] for by, title in _SECTIONS.items()
    }
    rows = [
        f"| [`{c.name}`](#{c.name}) | {c.severity} | {c.finds} |"
        for codes in sections.values()
        for c in codes
    ]
    parts.append("\n".join(["| code | severity | finds |", "|---|---|---|", *rows, ""]))
    for title, codes in sections.items():
        parts += [f"## {title}\n", *map(_entry, codes)] if codes else []
    return "\n".join(parts)


def _entry(code: Code) -> str:
    examples = (
        f"\nWrong:\n\n```\n{code.wrong}\n```\n\nRepaired:\n\n```\n{code.repaired}\n```\n"
        if code.wrong
        else ""
    )
    return f"### {code.name}\n\n{code.finds} {code.why}\n{examples}"


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(page(), encoding="utf-8", newline="\n")
