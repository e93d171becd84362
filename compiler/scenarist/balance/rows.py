"""Writes a row of CSV for each game, as the games come in."""

import csv
import re
from functools import lru_cache
from typing import TextIO
from unicodedata import category, normalize

from scenarist.balance.batches import FAULTED, Batch, Job
from scenarist.balance.simulation import course_of
from scenarist.runtime.compiled.counters import TallyLayout
from scenarist.runtime.compiled.game import game_seed

_COLUMNS = ("game", "seed", "outcome", "ending", "grade", "winners", "first_player", "decisions")
_NOT_TEXT = re.compile(r"""[\s"]*[-=+@]|[\W\d]*\d[\W\d]*$""")


def _inert(text: str) -> str:
    """Marks as text what a spreadsheet would run as a formula, or read as a date or a number.

    Where `;` separates, a cell starts after each one whatever the quotes, and a row after each line break.
    """
    plain = "".join(" " if category(letter) in ("Cc", "Zl", "Zp") else letter for letter in text)
    cells = plain.split(";")
    return ";".join("'" * bool(_NOT_TEXT.match(normalize("NFKC", cell))) + cell for cell in cells)


class Rows:
    def __init__(self, job: Job, file: TextIO) -> None:
        self._job, self._shape, self._writer = job, TallyLayout.of(job.game), csv.writer(file)
        self._cells = lru_cache(maxsize=4096)(self._cells_of)
        figures = [
            f"last {figure.name} {side}".strip()
            for figure in job.game.tally.figures
            for side in (job.game.sides if figure.by_side else [""])
        ]
        figures += [f"score {side}" for side in job.game.sides[: self._shape.scores]]
        # Without this mark, Excel reads the file in the system's own encoding.
        file.write("\ufeff")
        self._writer.writerow([*_COLUMNS, *figures])

    def _cells_of(self, record: int) -> list[object]:
        course = course_of(self._job.game, self._shape, record)
        words = ["unfinished", "", "", ""]
        if result := course.result:
            winners = dict.fromkeys(result.winners + result.sides)
            words = [result.outcome, result.label, result.grade or "", " ".join(winners)]
        return [*map(_inert, [*words, course.first or ""]), course.decisions]

    def add(self, batch: Batch) -> None:
        words, width = memoryview(batch.records).cast("q").tolist(), self._shape.record_words
        for number, at in enumerate(range(0, len(words), width), batch.first):
            if words[at] == FAULTED:
                found, decisions = batch.faults[number]
                cells = ["fault", _inert(found.code), "", "", "", decisions, *[""] * (width - 1)]
            else:
                cells = [*self._cells(words[at]), *words[at + 1 : at + width]]
                if (scores := self._shape.scores) and cells[0] == "unfinished":
                    cells[-scores:] = [""] * scores
            # A spreadsheet would round a plain number of 16 digits. `--seed` takes it as it is written here.
            self._writer.writerow([number + 1, f"{game_seed(self._job.seed, number):_}", *cells])
