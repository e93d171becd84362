"""Where a compiled game counts what happens in it.

A game keeps its own tally in the state, outside the world. So no rule can read it, and whatever a bot
tries out is forgotten when the state is restored. The export `tally` adds a game's tally to the totals,
which are outside the state, and writes the game's record.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from scenarist.runtime.compiled.game import Game

# A figure is charted for this many moments of a game. Its last value is kept however late it comes.
SAMPLES = 100
# In a cell, the lowest bit says that a modifier or ban applied. The rest count steps that ran.
ONCE = 2
FIRST_BITS = 5


@dataclass(frozen=True)
class TallyLayout:
    """Offsets in a game's tally, in 4-byte figures, and in the totals, in 8-byte words."""

    sides: int
    counters: int
    # One cell for each counter, then one for each row of each table that is counted.
    cells: int
    # For each tracked figure, its lines: one, or one for each side.
    lines: Sequence[int]
    # One for each side, or 0 in a game without scores.
    scores: int

    @classmethod
    def of(cls, game: Game) -> TallyLayout:
        tally, sides, counters = game.tally, len(game.sides), len(game.tally.counters)
        rows = sum(len(game.tables[count.table].rows) for count in tally.counts)
        lines = [sides if figure.by_side else 1 for figure in tally.figures]
        return cls(sides, counters, counters + rows, lines, 0 if game.scores is None else sides)

    # A game's tally: who went first, the cells, and for each figure how often it was sampled and its lines.

    def cell(self, number: int) -> int:
        """A cell is two figures wide, since a rule can run billions of times in one game."""
        return 2 + 2 * number

    def sampled(self, figure: int) -> int:
        return self.cell(self.cells) + figure + sum(self.lines[:figure]) * (SAMPLES + 1)

    def line(self, figure: int, line: int) -> int:
        """The last value, and then the samples."""
        return self.sampled(figure) + 1 + line * (SAMPLES + 1)

    @property
    def size(self) -> int:
        return self.sampled(len(self.lines))

    # The totals: games and times for each cell, a mark for each counter, and games and sums for each sample.

    def games_with(self, cell: int) -> int:
        return 2 * cell

    def ever(self, counter: int) -> int:
        return 2 * self.cells + counter

    def games_at(self, figure: int) -> int:
        return 2 * self.cells + self.counters + (figure + sum(self.lines[:figure])) * SAMPLES

    def sums(self, figure: int, line: int) -> int:
        return self.games_at(figure) + (1 + line) * SAMPLES

    def score(self, side: int) -> int:
        """From side 0: the sum of its scores, then that of their squares' low 32 bits, and of the rest."""
        return self.games_at(len(self.lines)) + 3 * side

    @property
    def words(self) -> int:
        return self.score(self.scores)

    # A record: one word for the winners, first side, ending and decisions; each line's last value; scores.

    @property
    def record_words(self) -> int:
        return 1 + sum(self.lines) + self.scores

    @property
    def first_shift(self) -> int:
        return self.sides + 1

    @property
    def ending_shift(self) -> int:
        return self.first_shift + FIRST_BITS

    def decisions_shift(self, endings: int) -> int:
        return self.ending_shift + endings.bit_length()
