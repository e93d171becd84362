"""A kit, as a browser prints it."""

import re

import pytest
from scratch import compiled
from serving import CHROMIUM, chromium

from scenarist.table.sheet.contents import contents
from scenarist.table.sheet.kit import kit
from scenarist.table.sheet.page import page

pytestmark = [
    pytest.mark.full,
    pytest.mark.xdist_group("browser"),
    pytest.mark.skipif(not CHROMIUM, reason="chromium is not installed"),
]
GAME = """
grid Cell(column: 1..14, row: 1..19)
field Cell.holder: Side or none
procedure play:
  red chooses cell in Cell
  cell.holder = red
kit "Cards": shape: "card", copies: 3, note: "Wins any trick."
kit "Counters" of side in Side: shape: "block", copies: 10
kit: size: 25
"""
PIXELS_IN_A_MILLIMETRE = 96 / 25.4


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_things_have_their_true_size_and_each_leaf_has_one_page(tmp_path, paper):
    gathered = contents(game := compiled(tmp_path, GAME))
    made = kit(game, gathered)
    with chromium() as browser:
        shown = browser.new_page()
        shown.set_content(page(gathered, made))
        shown.emulate_media(media="print")
        for part, size in ((".card", (63, 88)), (".cuts > svg", (18, 18)), ("#map .place", (25, 25))):
            box = shown.locator(part).first.bounding_box()
            measured = box["width"] / PIXELS_IN_A_MILLIMETRE, box["height"] / PIXELS_IN_A_MILLIMETRE
            assert measured == pytest.approx(size, abs=0.1)
        pages = len(re.findall(rb"/Type /Page\b", shown.pdf(format=paper)))
    assert (len(made.leaves), pages) == (4, 2 + 4)
