"""A game to plant faults in, and a planted fault."""

from dataclasses import dataclass
from functools import cached_property

from scenarist.front.link.linker import link
from scenarist.front.link.setup import Setup
from scenarist.front.sources import Files
from scenarist.front.syntax.nodes import Node
from scenarist.front.typecheck.checker import check_into
from scenarist.front.typecheck.early import early
from scenarist.front.typecheck.symbols import Symbols
from scenarist.front.typecheck.watcher import Watcher
from scenarist.language.folding import known
from scenarist.passes.fold import fold
from scenarist.support.diagnostics import Report, Span

KINDS = {}
# Put before each line that a planter is to blame for.
HERE = "\0"


def plants(group, kind, *codes):
    """Registers a planter. A hit needs one of these codes."""

    def register(planter):
        KINDS[group, kind] = planter, codes
        return planter

    return register


@dataclass
class Fault:
    """Edits of one file: each a span and its new text."""

    edits: list
    # Where a fault is an omission, the lines that show it. Where it is a clash, the other line.
    shown_at: tuple = ()

    @property
    def file(self):
        return self.edits[0][0].file

    def planted(self):
        """The file's new text, and the numbers of the lines to blame."""
        marks = [
            (Span(span.file, span.start, span.start), HERE)
            for span in self.shown_at
            if span.file is self.file
        ]
        text = self.file.text
        for span, new in sorted(self.edits + marks, key=lambda edit: edit[0][1:], reverse=True):
            text = text[: span.start] + new + text[span.end :]
        lines = {(self.file.path, n) for n, line in enumerate(text.split("\n"), 1) if HERE in line}
        lines |= {(span.file.path, span.line) for span in self.shown_at if span.file is not self.file}
        return text.replace(HERE, ""), lines


def changed(span, text):
    return Fault([(span, HERE + text.replace("\n", "\n" + HERE))])


def whole_lines(span):
    text = span.file.text
    return Span(
        span.file,
        text.rfind("\n", 0, span.start) + 1,
        text.index("\n", span.start + len(span.text.rstrip())) + 1,
    )


def inserted_after(span, text, clashes_with=None):
    """New lines under the last line of `span`, indented like its first."""
    lines = whole_lines(span)
    margin = " " * (len(lines.text) - len(lines.text.lstrip(" ")))
    new = "".join(f"{margin}{line}\n" for line in text.split("\n"))
    new = new if HERE in new else new.replace("\n", HERE + "\n")
    return Fault([(Span(span.file, lines.end, lines.end), new)], (clashes_with,) if clashes_with else ())


def appended(game, text, *shown_at):
    file = game.linked.header.span.file
    return Fault([(Span(file, len(file.text), len(file.text)), f"{text}\n")], shown_at)


class Meanings(Watcher):
    def __init__(self):
        self.of = {}

    def checked(self, node, meaning):
        self.of[node] = known(meaning) or meaning


def roots(part):
    """The outermost expressions and blocks of a declaration, but for a table's cells."""
    if isinstance(part, Node) and part.kind not in ("win", "draw", "loss"):
        yield part
    else:
        for inner in part.but(rows=None, declarations=None).children():
            yield from roots(inner)


class Game:
    """A target as it is set up by default."""

    def __init__(self, path, folder):
        self.folder = folder
        self.path, files, report, meanings = path, Files(), Report(), Meanings()
        self.linked = link(files.parsed(path), None, files, Setup(), report, early)
        self.program = fold(check_into(Symbols(self.linked, report, False, meanings), None))
        self.meaning = meanings.of
        self.own = [declared for declared in self.linked.written if declared.span.file in self.linked.own]
        self.rules = [declared for declared in self.own if declared.kind not in ("check", "look", "strategy")]
        self.nodes = [node for rule in self.rules for root in roots(rule) for node in root.walk()]
        self.routines = {routine.span: routine for routine in self.program.routines}
        self.sides = self.program.tables["Side"].rows

    def declared(self, *kinds):
        return [declared for declared in self.own if declared.kind in kinds]

    def written(self, *kinds):
        return [node for node in self.nodes if node.kind in kinds]

    def own_routines(self, kind):
        return [(d, self.routines[d.name.span]) for d in self.declared(kind) if d.name.span in self.routines]

    def cell(self, table, row, column):
        """A figure of a table, as the game starts."""
        rows = self.program.tables[table]
        stored = next(f for f in self.program.fields if f.table is rows and f.name == column)
        return stored.cells.get((rows.rows.index(row) + 1,), stored.start or 0)

    @cached_property
    def text(self):
        return "".join(sorted(file.text for file in self.linked.own))

    def type_of(self, node):
        return self.meaning[node].type if node in self.meaning else None
