"""The rules at the table, and the marks on the places that an ending names."""

import json

import pytest
from scratch import compiled, write

from scenarist import pipeline
from scenarist.cli.rules import tell_rules
from scenarist.table.rules.parts import Entry
from scenarist.table.scene import svg
from scenarist.table.scene.reading import scene_of
from scenarist.table.session import Session
from scenarist.table.sheet.contents import contents
from scenarist.web import requests
from scenarist.web.table import Table

MOOR = """
grid Cell(column: 1..4, row: 1..2)
field Cell.holder: Side or none
var hoard: Cell or none, seen by red
var camp: Cell or none
var walker: Cell = a1
var luck: 0..99999, seen by red
const cairns = [a2, d2]
value row_of(cell: Cell) = other in Cell where other.row == cell.row and other != cell
value held(side: Side) = cell in Cell where cell.holder == side
window walking
procedure play:
  luck = roll(dice: 1, sides: 99999)
  red secretly chooses spot in [b1, c1]
  hoard = spot
  blue chooses site in [b2, c2]
  camp = site
  repeat:
    for side in Side: turn(side)
procedure turn(side: Side):
  offer walking to side until pass
action walk(cell: Cell) during walking:
  walker = cell
  cell.holder = actor
rule mist "Nobody walks back":
  ruling "Back is to the first cell."
  forbid walk(cell) when cell == a1
rule gone "This is dropped":
  ruling "So is this."
  after turn: nothing
drop gone
spell hex "It does nothing":
  ruling "Not even at night."
  during: walking
  effect: nothing
value spell_during(spell: Spell) gives set of Window = []
procedure spell_effect(spell: Spell): nothing
ruling "The moor is flat."
victory:
  ruling "Red is tested first."
  after walk:
    red wins "cairns" when all(cell.holder == red for cell in cairns)
    blue wins "hoard" when walker == hoard
    blue wins "home" when walker == camp or d1.holder == blue
    draw "crowded" when count(held(red)) > 6
sheet "Luck":
  put "Red's luck: {luck}."
  put "It is high." when luck > 5
"""


@pytest.fixture(scope="module")
def moor(tmp_path_factory):
    return compiled(tmp_path_factory.mktemp("moor"), MOOR)


def begun(game, hoard="b1"):
    session = Session.start(game, people=["red", "blue"], seed=7)
    session.choose("red", [hoard])
    session.choose("blue", ["c2"])
    return session


def marks(session, seat):
    return {goal.title: goal.places for goal in session.inspect(seat, scene_of).goals}


def test_places_are_marked_if_they_are_settled_and_known(moor):
    session = begun(moor)
    public = {"Cairns": ("Cell:a2", "Cell:d2"), "Camp": ("Cell:c2",), "Named in an ending": ("Cell:d1",)}
    assert marks(session, "blue") == public
    assert marks(session, "red") == public | {"Hoard": ("Cell:b1",)}
    drawn = svg.board(session.inspect("blue", scene_of))
    assert (drawn.count('class="goal"'), "Cairns" in drawn) == (4, True)


def test_neither_the_marks_nor_the_rules_tell_a_secret(moor):
    def sent(hoard):
        table = Table(begun(moor, hoard))
        return requests.answer(table, "blue", "rules", {}, None), table.state("blue")["board"]

    assert sent("b1") == sent("c1")
    session = begun(moor)
    luck = str(session.view("red").fields["luck"])
    assert luck in repr(session.rules("red"))
    assert session.rules("blue")[0].parts == [
        Entry("?.", "Red's luck:"),
        Entry("The rest hangs on a secret."),
    ]


def test_a_sheet_marks_only_what_no_choice_or_secret_settles(moor):
    assert [goal.title for goal in contents(moor).board.goals] == ["Cairns", "Named in an ending"]


def test_a_list_is_given_for_each_of_the_things_that_an_ending_goes_through(tmp_path):
    source = MOOR.replace(
        "cell.holder == red for cell in cairns", "any(held(red) - row_of(c)) for c in cairns"
    )
    found = marks(begun(compiled(tmp_path, source)), "blue")
    assert [places for title, places in found.items() if "row of" in title.lower()] == [
        ("Cell:b2", "Cell:c2", "Cell:d2"),
        ("Cell:a2", "Cell:b2", "Cell:c2"),
    ]


def test_each_ruling_stands_under_its_rule(moor):
    sections = {section.heading: section.parts for section in begun(moor).rules("blue")}
    assert sections["Rules"] == [Entry("Nobody walks back.", "Mist.", ("Back is to the first cell.",))]
    assert sections["Victory"][-1].rulings == ("Red is tested first.",)
    assert sections["Spells"][0].rulings == {1: ("Not even at night.",)}
    assert [part.text for part in sections["Rulings"]] == ["The moor is flat."]


def test_the_sequence_of_play_is_outlined_unless_the_game_words_it(moor, tmp_path):
    (outline,) = [one.parts for one in begun(moor).rules("blue") if one.heading == "Sequence of play"]
    assert [(step.depth, step.text) for step in outline] == [
        (0, "Roll a die of 99999 sides."),
        (0, "Red chooses in secret: spot."),
        (0, "Blue chooses: site."),
        (0, "Over and over:"),
        (1, "For each side in turn:"),
        (2, "Turn:"),
        (3, "The side may take any number of actions: walk."),
    ]
    worded = begun(compiled(tmp_path, MOOR + 'sheet "Sequence of play":\n  put "Walk."'))
    assert [one.parts for one in worded.rules("red") if "Sequence" in one.heading] == [[Entry("Walk.")]]


def test_an_outline_names_a_procedure_of_the_library_with_its_figures(tmp_path):
    body = 'use "decks"\nextend Deck: stock\nprocedure play:\n  deal(stock, 3)\n  red chooses n in 1..2'
    (outline,) = Session.start(compiled(tmp_path, body), people=["red"]).rules("red")
    assert [step.text for step in outline.parts] == ["Deal (deck: Stock, cards: 3).", "Red chooses: n."]


def test_an_ending_that_closes_play_says_so(tmp_path):
    game = compiled(tmp_path, 'procedure play:\n  red chooses n in 1..2\n  draw "over"')
    victory = Session.start(game, people=["red"]).rules("red")[0]
    assert victory.parts[0].lines[0]["moment"] == "When play has run its course"


def test_the_page_and_the_terminal_have_all_that_the_sheet_has(moor, capsys):
    session = begun(moor)
    sent = requests.answer(Table(session), "red", "rules", {}, None)
    tell_rules("", session.rules("red"), "")
    told, sheet = capsys.readouterr().out, contents(moor, seed=7).sections
    assert [one["title"] for one in sent["sections"]] == [one.heading for one in sheet]
    for entry in (part for one in sheet for part in one.parts if isinstance(part, Entry)):
        for words in (entry.text, *entry.rulings):
            assert words in told
            assert words in json.dumps(sent, ensure_ascii=False)
    tell_rules("", session.rules("red"), "night")
    assert capsys.readouterr().out.split("\n")[0] == "Spells"


def test_a_scenario_comes_before_its_base_game(tmp_path, capsys):
    base = """
        game "Base"
        sides red, blue
        procedure play: red chooses n in 1..2
        sheet start "Start":
          put "Sit down."
        sheet kinds "{side}" for side in Side:
          put "Take a die."
        sheet "Sequence of play":
          put "Choose."
        sheet "Fine print":
          put "Be kind."
        """
    own = """
        scenario "Own" extends "base"
        sheet "Extra":
          put "Sing."
        sheet "Start":
          put "Then stand."
        replace sheet kinds "{side}" for side in Side:
          put "Take two dice."
        """
    write(tmp_path, base, "base.scn")
    sections = Session.start(pipeline.load(write(tmp_path, own)), people=["red"]).rules("red")
    headings = ["Start", "Red and Blue, each", "Extra", "Sequence of play", "Fine print"]
    assert [one.heading for one in sections] == headings
    assert sections[0].parts == [Entry("Sit down."), Entry("Then stand.")]
    tell_rules("", sections, "")
    told = capsys.readouterr().out
    assert "Be kind." not in told
    assert "'rules fine print'" in told


def test_a_mistake_in_a_sheet_spoils_only_its_section(tmp_path):
    session = begun(compiled(tmp_path, MOOR + 'sheet "Bad":\n  put "{camp.row}"'))
    told = repr(session.rules("red"))
    assert "cannot be worked out" in told
    assert "Nobody walks back" in told


STALL = """
grid Cell(column: 1..2, row: 1..2)
piece Cart up to 1:
  at: Cell
field Side.coins: 0..9
field Side.gems: 0..9
window trading
value the_cart = first(Cart)
value total(side: Side) = side.coins + 2 * side.gems
action dig during trading:
  require actor.coins >= 3
  actor.coins -= 3
  actor.gems += 1
action beg during trading: actor.coins += roll(d6)
procedure play:
  new Cart(at: a1)
  offer trading to red
  if the_cart.at.row == 2: draw "stuck"
  (side in Side preferring highest total(side)) wins "richest"
"""


def test_plain_actions_and_the_figures_of_an_ending_are_spelt_out(tmp_path, capsys):
    session = Session.start(compiled(tmp_path, STALL), people=["red"])
    tell_rules("", session.rules("red"), "")
    told = capsys.readouterr().out
    for words in (
        "the row of the place of the cart is 2",
        "Total: for a side, that side's coins plus 2 times that side's gems.",
        "Dig, if the coins of that side are at least 3: take 3 from the coins of that side; add 1 to",
    ):
        assert words in told
    assert ("Red", ["coins: 0", "gems: 0"]) in session.everything("red")


def test_a_game_with_no_sheet_tells_its_figures_and_reads_as_words(tmp_path):
    body = """
        table Town(toll: 0..9):
          | name | toll |
          | ely  | 2    |
          | rye  | 3    |
        field Side.gold: 0..30 = 8
        field Town.lord: Side or none
        value holds(side: Side, town: Town) = town.lord == side
        procedure pay(side: Side):
          side.gold += 3
          side may choose bought in Town saying "buy the {bought}": bought.lord = side
        procedure play:
          repeat:
            repeat 2:
              repeat 3:
                repeat 4:
                  repeat 5:
                    for side in Side: pay(side)
        victory:
          after pay(side): side wins "Ely" when holds(side, ely)
    """
    sections = {
        one.heading: one.parts for one in Session.start(compiled(tmp_path, body), ["red"]).rules("red")
    }
    assert sections["Victory"][0].lines[0]["condition"] == "the side holds Ely"
    assert sections["Tables"][0].rows == [["Town", "Toll"], ["Ely", "2"], ["Rye", "3"]]
    first, *_, call, heading, income, buying = (step.text for step in sections["Sequence of play"])
    assert (first, call, heading) == (
        "To begin with: gold 8 for each side.",
        "Pay.",
        "“Pay”, above, goes like this:",
    )
    assert (income, buying) == ("Add 3 to the side's gold.", "The side may buy a town.")
