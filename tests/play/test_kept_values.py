"""Results that the compiler keeps must not depend on the seed."""

from scenarist import pipeline
from scenarist.matches.match import Match

GAME = """game "Kept"
sides red, blue
grid Cell(column: 1..9, row: 1..9)
field Cell.filled: yes/no
value worth(cell: Cell) gives number = 1
rule corner "The first cell is worth more":
  modify worth(cell) + 1 when cell == Cell(1, 1)
value total = sum(worth(cell) for cell in Cell for other in Cell where not other.filled)
procedure play:
  if total != 82 * 81: blue wins "miscounted"
  red chooses cell in Cell
  cell.filled = yes
  red wins "counted"
"""


def test_no_small_seed_mistakes_an_empty_entry_for_a_result(tmp_path):
    (path := tmp_path / "kept.scn").write_text(GAME, encoding="utf-8")
    game = pipeline.load(path)
    for seed in range(10):
        match = Match(game, seed, started=False)
        match.play_out(5)
        assert list(match.result.winners) == ["red"], seed
