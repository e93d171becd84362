"""The list of passes: showing the tree after any of them, and leaving one out."""

import re
from pathlib import Path

import pytest
from scratch import game_file

from scenarist import pipeline
from scenarist.cli.commands import app
from scenarist.matches.match import Match
from scenarist.passes.sequence import OPTIMIZATIONS, PASSES
from scenarist.support.diagnostics import UsageError

# Each optimization has something to do here. The test that `defer` puts off always holds, so bots draw alike.
GAME = """
table Town(height: 0..3 = 1): hill, vale
piece Block up to 9:
  owner: Side
  at: Town
window main
value higher(town: Town) = count(other in Town where other.height >= town.height)
value army(side: Side) = b in Block where b.owner == side
value pairs(side: Side) = count(a in Block where any(b in Block where b.at == a.at and b.owner != side))
value way(a: Town, b: Town) = route_length(from: a, goal: b, step: to in Town where any(Block))
grid Cell(x: 1..9)
field Cell.holder: Side or none
value right(cell: Cell) = Cell(cell.x * 2 - cell.x + 1)
value free(cell: Cell) = count(reachable(from: cell, step: to in Cell where to.holder == none and to > here))
value run(cell: Cell) = reachable(
  from: cell, step: to in [right(here)] where to != none and to.holder == none)
value gap gives number:
  let next = first(Cell)
  while next != none and next.holder == none: next = right(next)
  return 0 if next == none else next.x
value unused = 1
action march(b in Block where b.owner == actor and pairs(b.owner) >= 0, to in Town) during main: b.at = to
procedure play:
  while count(Block) < 6:
    for side in Side:
      side chooses town in Town
      new Block(owner: side, at: town)
      offer main to side
      Cell(9 - count(Block)).holder = side
      log "{count(run(Cell(1)))}"
      log "{count(army(side))}, {pairs(side)}, {higher(town)}, {way(town, hill)}, {gap}, {free(Cell(1))}"
  draw "over"
"""


def emitted(capsys, *arguments):
    app(["compile", *map(str, arguments)], standalone_mode=False)
    return capsys.readouterr().out


def test_the_tree_is_shown_after_any_pass(tmp_path, capsys):
    path = game_file(tmp_path, GAME)
    shown = {name: emitted(capsys, path, "--emit", name) for name in ("typecheck", "tabulate", "inline")}
    assert shown["typecheck"].startswith("# The typed tree after 'typecheck'.\n\n")
    assert ["value unused" in text for text in shown.values()] == [True, False, False]
    assert ["[tabulated]" in text for text in shown.values()] == [False, True, False]
    assert ["[inlined]" in text for text in shown.values()] == [False, False, True]
    emitted(capsys, path, "--emit", "inline", "-o", tmp_path / "tree.txt")
    assert (tmp_path / "tree.txt").read_text(encoding="utf-8") == shown["inline"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--emit wove", "--emit does not take 'wove'. Give one of: game, document, typecheck, fold, "),
        ("--emit fold --skip weave", "--skip does not take 'weave'. Give one of: prune, "),
        ("--skip inline", "Name the file to write"),
    ],
)
def test_a_wrong_request_is_refused(capsys, arguments, message):
    with pytest.raises(UsageError, match=message):
        emitted(capsys, "classics/pig", *arguments.split())


@pytest.mark.parametrize("name", OPTIMIZATIONS)
def test_leaving_out_an_optimization_changes_the_tree_and_not_the_game(tmp_path, name):
    path, last = game_file(tmp_path, GAME), OPTIMIZATIONS[-1]
    assert len({pipeline.tree(path, pipeline.AS_WRITTEN, last, skipped) for skipped in ((), (name,))}) == 2
    logs = []
    for skipped in ((), (name,)):
        match = Match(pipeline.load(path, skipped=skipped), 1, "python", started=False)
        match.play_out()
        logs.append(match.log())
    assert logs[0] == logs[1] and len(logs[0]) == 24


def test_every_kind_of_node_of_a_large_game_is_shown():
    text = pipeline.tree("wizard-kings/booty-raid", pipeline.AS_WRITTEN, "sight")
    for words in ("search here from", "draft by", "simultaneously", "new Block(", "prefer move", "[guarded]"):
        assert words in text


def test_the_manual_lists_the_passes_in_order():
    manual = (Path(__file__).parents[2] / "docs/architecture.md").read_text(encoding="utf-8")
    section = manual.partition("## The passes")[2].partition("\n## ")[0]
    assert re.findall(r"(?m)^\| `(\w+)` \|", section) == list(PASSES)
