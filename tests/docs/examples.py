"""Finds the examples on a page of the manual.

A page is followed from top to bottom, in one empty folder. A block's language says what is done with it:

    scn, yaml   a game: linted, played, and its tests run. As in docs/codes.md, it may leave out the
                first line, `sides red, blue` and a `play` that ends in a draw
    console     commands after `$ `, each with lines that it must print, in order. `...` stands for any
                text, and a line after `> ` is typed in
    sh          commands with no output shown. They are parsed, and with --full they are run
    python      run
    text        output or a diagram, which is left alone

An HTML comment just above a block, which no reader sees, says more in its first line:

    example         the comment's other lines are the rest of the file. The block goes in place of the line
                    `...`, at its depth; or else first
    file NAME       the same, and it is kept for the page's commands. It needs no block
    add to NAME     the same, at the end of that file
    edit NAME       the block takes the place of the comment's other lines in that file
    slow            these commands are run only with --full
    figures vary    a figure in the output stands for any figure. It may follow `slow, `
    not run: WHY    for what another program reads, or what installs something
"""

import re
from dataclasses import dataclass
from pathlib import Path
from textwrap import indent

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NOTE = re.compile(r"(?P<verb>file|add to|edit) (?P<file>\S+)|example|not run: .+|slow|(slow, )?figures vary|")


@dataclass(frozen=True)
class Block:
    line: int
    language: str
    shown: str
    note: str = ""
    hidden: str = ""

    @property
    def verb(self):
        return NOTE.fullmatch(self.note)["verb"]

    @property
    def file(self):
        return NOTE.fullmatch(self.note)["file"]

    @property
    def is_slow(self):
        return self.language == "sh" or self.note.startswith("slow")

    @property
    def text(self):
        """What is shown, within what is hidden."""
        gap = re.search(r"^( *)\.\.\.\n", self.hidden, re.M)
        if not gap:
            return self.shown + self.hidden
        return self.hidden[: gap.start()] + indent(self.shown, gap[1]) + self.hidden[gap.end() :]


@dataclass(frozen=True)
class Command:
    line: str
    output: list[str]

    @property
    def typed(self):
        return "".join(f"{line[2:]}\n" for line in self.output if line.startswith("> "))


def blocks_in(page):
    tokens = MarkdownIt().parse(page)
    found = []
    for before, token, after in zip([None, *tokens], tokens, [*tokens[1:], None], strict=False):
        if token.type in ("fence", "code_block"):
            language = token.info if token.type == "fence" else "sh"
            found.append(Block(token.map[0] + 1, language, token.content, *_comment(before)))
        elif _comment(token) and not (after and after.type in ("fence", "code_block")):
            found.append(Block(token.map[0] + 1, "scn", "", *_comment(token)))
    return found


def _comment(token):
    if not (token and token.type == "html_block" and token.content.startswith("<!--")):
        return ()
    note, _, hidden = token.content.strip().removeprefix("<!--").removesuffix("-->").partition("\n")
    return note.strip(), hidden


def commands_in(block):
    if block.language == "sh":
        return [Command(line, []) for line in block.shown.splitlines() if line.strip()]
    sessions = [session.splitlines() for session in re.split(r"^\$ ", block.shown, flags=re.M)[1:]]
    return [Command(line, output) for line, *output in sessions]


def missing_line(shown, printed, figures_vary=False):
    """The first line that is shown and was not printed in its turn. Spacing does not count."""

    def plain(text):
        return " ".join((re.sub(r"\d[\d,.]*\d|\d", "0", text) if figures_vary else text).split())

    rest = iter(map(plain, printed.splitlines()))
    for line in shown:
        pattern = re.compile(".*".join(re.escape(part.strip()) for part in plain(line).split("...")))
        if plain(line) not in ("", "...") and not any(map(pattern.fullmatch, rest)):
            return line
    return None
