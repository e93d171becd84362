"""Says where a game's rules come from, and to which of them each ruling belongs."""

from pathlib import Path

from scenarist.front.link.gather import header_of
from scenarist.front.link.linker import Linked
from scenarist.front.sources import BUNDLED_FOLDERS
from scenarist.front.syntax import constructs as s
from scenarist.runtime.compiled import written as w
from scenarist.support.diagnostics import Span


def is_of_the_library(span: Span) -> bool:
    return Path(span.file.path).is_relative_to(BUNDLED_FOLDERS["dsl"])


class Origins:
    def __init__(self, linked: Linked) -> None:
        self._linked = linked
        # The games and modules that the target builds on, and the files that are no part of the base game.
        self.sources: list[w.Source] = []
        self._special, self._credited = {file.path for file in linked.own}, set[str]()
        for parsed in linked.files:
            header = header_of(parsed)
            if not header or parsed.file in linked.own or (header.form == "module" and not header.extends):
                continue
            self._special |= {parsed.file.path} if header.form != "game" else set()
            self._credited.add(parsed.file.path)
            notes = s.each(s.Note, parsed.declarations)
            by, rulings = ([str(n.text) for n in notes if n.topic == topic] for topic in ("by", "ruling"))
            self.sources.append({"title": str(header.title), "by": by, "rulings": rulings})

    def own_rules(self) -> list[str]:
        return [rule["name"] for rule in self._linked.about["rules"] if rule["file"] in self._special]

    def rulings(self) -> w.Rulings:
        """What is dropped or replaced takes its rulings with it."""
        linked = self._linked
        found: w.Rulings = {"rules": {}, "forces": {}, "victory": [], "own": [], "base": []}
        kept = {_place(declared.span) for declared in linked.declarations}
        names = {(rule["file"], rule["line"]): rule["name"] for rule in linked.about["rules"]}
        for declared in linked.written:
            file, texts = declared.span.file.path, [str(text) for text in declared.rulings]
            loose = found["own"] if file in self._special else found["base"]
            if isinstance(declared, s.Note) and declared.topic == "ruling" and file not in self._credited:
                loose.append(str(declared.text))
            elif not texts or _place(declared.span) not in kept:
                continue
            elif isinstance(declared, s.Victory):
                found["victory"] += texts
            elif declared.kind == "forces" and (force := self._first_force(declared)):
                found["forces"][force] = texts
            elif name := names.get((file, declared.span.line)):
                found["rules"][name] = texts
            else:
                loose += texts
        return found

    def _first_force(self, declared: s.Declaration) -> str:
        for table in s.each(s.Table, self._linked.declarations, "extension"):
            if table.name == "Force" and _place(table.span) == _place(declared.span):
                return next(str(cell.word) for cell in table.rows[0].cells.values() if type(cell) is s.Name)
        return ""

    def rank(self, sheet: Span) -> tuple[int, bool]:
        """A sheet that replaces another takes its place. Also gives whether a scenario has added that."""
        sheets = s.each(s.Section, self._linked.written, "sheet")
        name = next((one.name for one in sheets if _place(one.span) == _place(sheet)), None)
        for rank, one in enumerate(sheets):
            if _place(one.span) == _place(sheet) or (name and one.name == name):
                return rank, bool(self.sources) and one.span.file.path in self._special
        return len(sheets), False


def _place(span: Span) -> tuple[str, int]:
    return span.file.path, span.start
