"""Works out the sections that a game's `sheet` declarations give, from what one seat knows."""

import re
from collections.abc import Iterator
from itertools import groupby

from scenarist.language import tree as m
from scenarist.language.evaluator import Bound, Hidden
from scenarist.runtime.compiled import written as w
from scenarist.support.diagnostics import Diagnostic, Place, ScenarioError, listing
from scenarist.table.rules.parts import Entry, Grid, Part, Section
from scenarist.table.why.decoding import Reader
from scenarist.table.why.imagining import SeatEvaluator
from scenarist.table.why.working import FAILURES, Pieces

_LEAD = re.compile(r"((?:\d+\. )?[^\s:.,]+(?: [^\s:.,]+){0,2}:) (.*)")


class OwnSections:
    def __init__(self, evaluator: SeatEvaluator, forces: dict[str, list[str]], is_lenient: bool) -> None:
        self._evaluator, self._is_lenient = evaluator, is_lenient
        # The rulings of the forces that have had no section yet.
        self.forces = dict(forces)

    def of(self, sheet: w.Sheet) -> list[Section]:
        """Sections in a row that say the same become one, under all their headings."""
        try:
            found = [section for section in self._sections(sheet) if section.parts]
        except FAILURES:
            message = "This sheet cannot be worked out as the game starts."
            if self._is_lenient:
                return [
                    Section(
                        "A missing section", [Entry(f"{message} ({sheet['file']}, line {sheet['line']})")]
                    )
                ]
            hint = "It is written before anyone has chosen. Test for none, and for empty lists, first."
            raise ScenarioError(
                Diagnostic("none", message, Place(sheet["file"], sheet["line"]), hint)
            ) from None
        for section in (merged := [_joined(list(alike)) for _, alike in groupby(found, _without_rulings)]):
            section.is_standing = not sheet.get("added", False)
        return merged

    def _sections(self, sheet: w.Sheet) -> Iterator[Section]:
        evaluator = self._evaluator
        match Reader(evaluator.decoded).block(sheet["body"]):
            case [m.For() as loop]:
                try:
                    members = evaluator.members(loop.source, {})
                except Hidden:
                    return
                tables = evaluator.knowledge.game.tables
                forces = next(one.rows for one in tables if one.name == "Force")
                for member in members:
                    section, goes_on = self._section(loop.body, {loop.variable: member})
                    if sheet.get("of") == "Force" and (rulings := self.forces.pop(forces[member - 1], [])):
                        section.parts.append(Entry("", rulings=tuple(rulings)))
                    yield section
                    if not goes_on:
                        return
            case steps:
                yield self._section(steps, {})[0]

    def _section(self, steps: m.Block, bound: Bound) -> tuple[Section, bool]:
        evaluator, goes_on = self._evaluator, True
        evaluator.lines = []
        try:
            left = evaluator.run(steps, bound)
            goes_on = left is None or (isinstance(left.exit, m.Jump) and left.exit.to == "skip")
        except Hidden:
            evaluator.lines.append((False, (("The rest hangs on a secret.", False),)))
        section = Section("")
        for is_heading, pieces in evaluator.lines:
            line, last = "".join(words for words, _ in pieces), section.parts[-1:]
            if is_heading:
                section.heading = line
            elif not (row := _cells(pieces)):
                section.parts += [_paragraph(line)] if line else []
            elif last and isinstance(last[0], Grid):
                last[0].rows.append(row)
            else:
                section.parts.append(Grid([row]))
        return section, goes_on


def _paragraph(line: str) -> Entry:
    return Entry(led[2], led[1]) if (led := _LEAD.fullmatch(line)) else Entry(line)


def _without_rulings(section: Section) -> list[Part]:
    return [part for part in section.parts if not isinstance(part, Entry) or not part.rulings]


def _joined(alike: list[Section]) -> Section:
    if len(alike) == 1:
        return alike[0]
    rulings = [part for one in alike for part in one.parts if isinstance(part, Entry) and part.rulings]
    return Section(
        f"{listing([one.heading for one in alike])}, each", [*_without_rulings(alike[0]), *rulings]
    )


def _cells(pieces: Pieces) -> list[str]:
    """Only the author's own bars part cells, never one in a title."""
    if not pieces or pieces[0][1] or not pieces[0][0].startswith("|"):
        return []
    cells = [""]
    for words, is_filled_in in pieces:
        first, *others = [words] if is_filled_in else words.split("|")
        cells[-1] += first
        cells += others
    return [cell.strip() for cell in (cells[1:] if cells[-1].strip() else cells[1:-1])]
