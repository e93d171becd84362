"""The printed sheet."""

import re
from html import unescape

import pytest
from scratch import command, compiled, errors, write

from scenarist import pipeline
from scenarist.runtime.compiled.written import written
from scenarist.runtime.narration import ending_lines
from scenarist.support.diagnostics import ScenarioError
from scenarist.table.rules.parts import Entry, Grid
from scenarist.table.sheet.contents import contents
from scenarist.table.sheet.kit import kit
from scenarist.table.sheet.page import page


def test_booty_raid_has_its_map_forces_spells_and_victory(tmp_path):
    file = tmp_path / "sheet.html"
    assert command("sheet", "wizard-kings/booty-raid", "-o", file).returncode == 0
    html = file.read_text(encoding="utf-8")
    text = " ".join(unescape(re.sub("<[^>]+>", " ", html)).split())
    assert "Khara" in html[html.index("<svg") : html.index("</svg>")]
    for words in (
        "Troll 2 2 12",
        "Total: 16 94",
        "Total: 15 96",
        "Plunder. The Amazons keep the treasure",
        "The booty is 50 or 60. Decisive win for Amazons",
        "Troll tracks Shakla 1 movement",
        "The printed table's Kord is Koro.",
        "Deploys in Olom, Grazna, Urzuk, Khara, Koro, Drogmar and Skarn. At least 1 block in each.",
        "★ Vaults: Khara, Koro and Olom.",
        "Sequence of play 1. Initiative:",
        "Dragon Chaos 8 2 3 A4",
        "Frank Novak and Kevin McCarthy",
    ):
        assert words in text
    assert "Avalanche" not in text
    assert "One possible" not in text
    assert not re.search(r"""(src|href)=["'](?!#)|<script|@import|url\((?!#)""", html)


def test_a_game_says_what_else_its_sheet_shows(tmp_path):
    game = compiled(
        tmp_path,
        """
        field Side.gold: 0..99 = 5
        var luck: 0..1000
        sheet purses "{side}" for side in Side:
          put "| Coin | Count |"
          put "| Gold | {side.gold * position(side)} |"
          put "Has {position(side)} ship(s)."
        sheet "Luck":
          put "{luck}"
        sheet "Nothing":
          put "never" when luck < 0
        procedure play:
          luck = roll(dice: 1, sides: 1000)
          red chooses gold in 6..9
          red.gold = gold
          draw "over"
        """,
    )
    red, blue, luck, victory, _ = contents(game).sections
    assert (red.heading, victory.heading) == ("Red", "Victory")
    assert red.parts == [Grid([["Coin", "Count"], ["Gold", "5"]]), Entry("Has 1 ship.")]
    assert blue.parts == [Grid([["Coin", "Count"], ["Gold", "10"]]), Entry("Has 2 ships.")]
    assert (red.varies, luck.varies) == (False, True)


def test_a_mistake_in_a_sheet_is_pointed_out(tmp_path):
    (found,) = errors(tmp_path, 'sheet "A":\n  put "x" at 1, 2')
    assert (found.code, found.place.line) == ("misplaced", 4)
    with pytest.raises(ScenarioError) as problem:
        contents(compiled(tmp_path, 'var who: Side or none\nsheet "A":\n  put "{who.player}"'))
    assert problem.value.diagnostics[0].place.line == 4


@pytest.mark.parametrize(
    ("line", "condition", "result"),
    [
        ('red wins "x" when red.coins >= goal', "Red's coins are at least 7", "Win for Red"),
        (
            'draw "x" when all(side.coins == 0 for side in Side)',
            "for every side, that side's coins are 0",
            "Draw",
        ),
        ('draw "x" when not any(side in Side where side.ready)', "no side is ready", "Draw"),
        (
            'nobody wins "x" when not (red.ready or blue.coins < 2)',
            "Red is not ready and Blue's coins are at least 2",
            "Nobody wins",
        ),
        (
            'only(s in Side preferring highest s.coins, then lowest s.debt) wins marginally "x"',
            "",
            "Marginal win for the one side with the highest coins, then the lowest debt",
        ),
    ],
)
def test_endings_are_put_into_words(tmp_path, line, condition, result):
    fields = "const goal = 7\nfield Side.coins: 0..9\nfield Side.debt: 0..9\nfield Side.ready: yes/no\n"
    (ending,) = written(
        compiled(tmp_path, f"{fields}procedure play: settle()\nvictory:\n  whenever: {line}")
    )["victory"]
    assert (ending["moment"], ending["condition"], ending["result"]) == ("At any time", condition, result)


PHRASED = """
const goal = 7
field Side.coins: 0..9
var thief: Side or none
value rich(side: Side) = side.coins >= goal
value purse(side: Side) = side.coins
procedure earn(side: Side): side.coins += 1
procedure play: earn(red)
describe earn(who) as "{who} earns a coin"
describe rich(who) as "{who} is worth {goal} coins"
describe purse(who) as "what is in {purse(who)}"
"""


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ('earn(s): s wins "x" when rich(s)', "that side is worth 7 coins: Win for that side"),
        ('earn when not rich(red): draw "x"', "Red is not worth 7 coins: Draw"),
        ('earn: draw "x" when purse(red) > 1', "what is in Red's purse is more than 1: Draw"),
        ('earn: draw "x" when thief != none', "there is a thief: Draw"),
    ],
)
def test_an_ending_is_told_in_the_authors_phrases(tmp_path, line, said):
    (ending,) = written(compiled(tmp_path, f"{PHRASED}victory:\n  after {line}"))["victory"]
    assert ending["condition"]
    assert ending_lines([ending]) == [f"When a side earns a coin, if {said} (x)"]


def test_endings_that_share_a_moment_are_told_in_order(tmp_path):
    victory = 'victory:\n  after earn when rich(red):\n    red wins "a" when rich(blue)\n    draw "b"'
    (told,) = ending_lines(written(compiled(tmp_path, PHRASED + victory))["victory"])
    assert told.split("\n") == [
        "When a side earns a coin, if Red is worth 7 coins:",
        "  if Blue is worth 7 coins: Win for Red (a)",
        "  otherwise: Draw (b)",
    ]


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ('describe ern as "x"', "unknown-name"),
        ('describe play as "{nobody_here}"', "unknown-name"),
        ('describe play(side) as "x"', "call"),
        ('describe earn as "x"', "duplicate"),
    ],
)
def test_a_mistake_in_a_phrase_is_pointed_out(tmp_path, line, code):
    assert [found.code for found in errors(tmp_path, PHRASED + line)] == [code]


def test_a_games_text_stays_text(tmp_path):
    nasty = "<img src=x>|\x1b"
    source = f"""
        game "{nasty}"
        by "{nasty}"
        about "{nasty}"
        ruling "{nasty}"
        sides red, blue
        grid Cell(x: 1..2, y: 1..1)
        table Gem(title: text):
          | name | title |
          | opal | "{nasty}" |
        look of cell in Cell:
          column: cell.x, row: cell.y, label: "{nasty}"
        rule gems "{nasty}":
          before play: nothing
        kit "{nasty}" of gem in Gem: shape: "card", note: gem, badge: gem
        kit "Blocks" of gem in Gem: shape: "block", steps: 2, symbol: gem, badge: gem
        sheet "{{opal}}":
          put "| {{opal}} | b |"
        procedure play: draw "{nasty}"
        """
    gathered = contents(game := pipeline.load(write(tmp_path, source)))
    assert gathered.sections[0].parts == [Grid([[nasty, "b"]])]
    html = page(gathered, kit(game, gathered))
    assert "<img" not in html
    assert "\x1b" not in html
    assert html.count("&lt;img src=x&gt;") >= 10


@pytest.mark.parametrize(
    ("target", "heading", "row"),
    [
        ("crystal-of-power", "Peoples", ["Barbarians", "4", "6", "4"]),
        # Its players choose their armies, so the sheet needs them all.
        pytest.param(
            "wizard-kings/sleeping-wyvern", "Blocks", ["Goblin", "Orcs", "1", "4"], marks=pytest.mark.full
        ),
    ],
)
def test_a_sheet_has_the_figures_that_its_players_need(target, heading, row):
    (section,) = [one for one in contents(pipeline.load(target)).sections if one.heading == heading]
    assert row in [cells[:4] for cells in section.parts[0].rows]


def test_pieces_that_always_start_alike_are_on_the_map(tmp_path):
    source = """
        grid Cell(x: 1..3, y: 1..1)
        piece Scout up to 9:
          at: Cell
        procedure play:
          new Scout(at: a1)
          new Scout(at: PLACE)
          red chooses n in 1..2
        """
    for place, pieces in (("b1", 2), ("random(Cell)", 0)):
        assert (
            page(contents(compiled(tmp_path, source.replace("PLACE", place)))).count('class="piece"')
            == pieces
        )
