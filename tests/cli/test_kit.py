"""What `sheet --kit` adds: things to cut out, and the map over several pages."""

import re
from itertools import pairwise

import pytest
from scratch import command, compiled, errors, game_file

from scenarist.support.diagnostics import ScenarioError, UsageError
from scenarist.table.sheet import leaves
from scenarist.table.sheet.contents import contents
from scenarist.table.sheet.kit import kit

FIELD = """
grid Cell(column: 1..12, row: 1..9)
field Cell.holder: Side or none
table Man(steps: 1..8):
  | name  | steps |
  | scout | 2     |
  | giant | 6     |
procedure play:
  a1.holder = red
  red chooses cell in Cell
  draw "over"
"""
CARDS = """
use "decks"
extend Deck: stock
field Card.worth: 0..20
extend Card:
  | name | deck  | copies | worth |
  | ace  | stock | 3      | 11    |
  | king | stock | 40     |       |
rule ace "An Ace wins the trick":
  after play: nothing
look of side in Side: pile "Hand": side.hand
procedure play:
  fill_deck(stock)
  deal(stock, 1)
  red chooses card in red.hand
  if card.worth > 0: draw "over"
"""


def made(tmp_path, body):
    game = compiled(tmp_path, body)
    return kit(game, contents(game))


def faces(group):
    return [face for row in group.rows for face in row]


def test_each_owner_gets_its_copies_at_their_size(tmp_path):
    kits = """
kit "Men": copies: 1
kit "Men" of man in Man: shape: "block", owner: Side, copies: 4, size: 20, steps: man.steps
kit "Coins": shape: "disc", icon: "coin", copies: 3
"""
    men, coins = made(tmp_path, FIELD + kits).groups
    # A Giant's 6 steps take two labels.
    assert [len(row) for row in men.rows] == [9, 9, 6]
    assert all("width:20mm;height:20mm" in face for face in faces(men))
    assert ["#c5402f" in face for face in faces(men)] == [True] * 12 + [False] * 12
    assert [face.count("<circle") for face in faces(men)[3:6]] == [2 + 1, 6 + 5 + 4 + 3, 2 + 1]
    assert (coins.title, len(faces(coins))) == ("Coins", 3)


def test_a_game_with_no_kit_gets_its_whole_deck(tmp_path):
    found = made(tmp_path, CARDS)
    (cards,) = found.groups
    assert [sum(f"<b>{name}</b>" in face for face in faces(cards)) for name in ("Ace", "King")] == [3, 40]
    assert re.findall("<p>(.*?)</p>", faces(cards)[0]) == ["Worth: 11", "An Ace wins the trick."]
    assert re.findall("<p>(.*?)</p>", faces(cards)[-1]) == ["Worth: 0"]
    assert "width:63mm;height:88mm" in faces(cards)[0]
    assert not found.leaves


@pytest.mark.parametrize(("size", "pages"), [(12, 1), (20, 1), (24, 2), (50, 8)])
def test_the_maps_pages_cover_it_and_overlap(tmp_path, size, pages):
    found = made(tmp_path, FIELD + f"kit: size: {size}").leaves
    assert len(found) == pages
    assert 'class="piece"' not in found[0].drawing
    whole = re.search(
        r'<svg width="([\d.]+)" height="([\d.]+)" xmlns[^>]*viewBox="\S+ \S+ (\S+)', found[0].drawing
    )
    assert float(whole[1]) / float(whole[3]) == pytest.approx(size / 100)
    shape = r'<svg width="([\d.]+)" height="([\d.]+)"><g transform="translate\((\S+) (\S+)\)'
    windows = [[abs(float(n)) for n in re.search(shape, leaf.drawing).groups()] for leaf in found]
    for axis in (0, 1):
        strips = sorted({(window[2 + axis], window[2 + axis] + window[axis]) for window in windows})
        assert (strips[0][0], strips[-1][1]) == pytest.approx((0, float(whole[1 + axis])), abs=0.02)
        for (_, end), (start, _) in pairwise(strips):
            assert end - start == pytest.approx(leaves.OVERLAP, abs=0.02)
    assert all(min(window[:2]) <= leaves.WIDTH and max(window[:2]) <= leaves.HEIGHT for window in windows)


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("kit of man in Man: copies: 1", "missing"),
        ("kit: copies: 1", "misplaced"),
        ('kit "A": copys: 1', "unknown-name"),
        ('kit "A": icon: "unicorn"', "unknown-name"),
        ('kit "A": note "B": "C"', "misplaced"),
        ('kit "A": copies: roll(d6)', "impure"),
    ],
)
def test_a_mistake_in_a_kit_is_pointed_out(tmp_path, line, code):
    assert [found.code for found in errors(tmp_path, FIELD + line)] == [code]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('kit "A": size: 300', "'size' comes to 300"),
        ('kit "A": copies: -1', "'copies' comes to -1"),
        ('kit "A" of cell in Cell: copies: 100', "more than 5,000"),
        ('kit "A": label: b1.holder.player', "cannot be worked out"),
    ],
)
def test_a_kit_that_cannot_be_printed_names_its_line(tmp_path, line, words):
    with pytest.raises(ScenarioError) as problem:
        made(tmp_path, FIELD + line)
    (found,) = problem.value.diagnostics
    assert (words in found.message, found.place.line) == (True, 13)


def test_a_map_of_too_many_pages_is_refused(tmp_path):
    with pytest.raises(UsageError, match="pages"):
        made(tmp_path, FIELD.replace("1..12", "1..24") + "kit: size: 180")


def test_the_command_adds_a_kit_only_when_asked(tmp_path):
    source, file = game_file(tmp_path, FIELD), tmp_path / "sheet.html"
    for flags in (["--kit"], []):
        assert command("sheet", source, "-o", file, *flags).returncode == 0
        assert ("Map: row 1" in file.read_text(encoding="utf-8")) == bool(flags)
