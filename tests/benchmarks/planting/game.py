"""A game to plant faults in, and a planted fault."""

from dataclasses import dataclass

from scenarist.check.checker import check
from scenarist.diagnostics import Report, Span
from scenarist.link.linker import link
from scenarist.link.setup import Setup
from scenarist.lint.context import Context
from scenarist.lint.meanings import Meanings
from scenarist.lint.written import roots
from scenarist.sources import Files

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
    # Where a fault is an omission, the lines that show it.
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


def inserted_after(span, text):
    """New lines under the last line of `span`, indented like its first."""
    lines = whole_lines(span)
    margin = " " * (len(lines.text) - len(lines.text.lstrip(" ")))
    new = "".join(f"{margin}{line}\n" for line in text.split("\n"))
    return Fault(
        [(Span(span.file, lines.end, lines.end), new if HERE in new else new.replace("\n", HERE + "\n"))]
    )


class Game:
    """A target as it is set up by default."""

    def __init__(self, path, folder):
        self.folder = folder
        self.path, files, report, meanings = path, Files(), Report(), Meanings()
        self.linked = link(files.parsed(path), None, files, Setup(), report)
        self.program = check(self.linked, None, report, meanings)
        self.meaning = meanings.of
        self.found = {}
        self.own = [declared for declared in self.linked.written if declared.span.file in self.linked.own]
        self.context = Context(path, files, Setup(), True, self.linked, self.program, meanings, self.own)
        self.rules = [
            declared for declared in self.own if declared["kind"] not in ("check", "look", "strategy")
        ]
        self.nodes = [node for root in roots(self.rules) for node in root.walk()]
        self.routines = {routine.span: routine for routine in self.program.routines}
        self.sides = self.program.tables["Side"].rows

    def said_already(self, check):
        if check not in self.found:
            self.found[check] = {(one.code, one.message) for one in check(self.context)}
        return self.found[check]

    def declared(self, *kinds):
        return [declared for declared in self.own if declared["kind"] in kinds]

    def written(self, *kinds):
        return [node for node in self.nodes if node.kind in kinds]

    def own_routines(self, kind):
        return [
            (d, self.routines[d["name"].span]) for d in self.declared(kind) if d["name"].span in self.routines
        ]

    def type_of(self, node):
        return self.meaning[node].type if node in self.meaning else None
