import pytest
from scratch import findings

PARTS = """
use "decks"
extend Deck:
  | name  | reshuffles |
  | goods | RESHUFFLES |
extend Card:
  | name | deck  | copies |
  | salt | goods | 4      |
table Town(owner: Side or none): ash, elm
piece Man up to 4:
  owner: Side or none
  wounds: 0..9
var pot: 0..9
var found: yes/no
var leader: Side or none
var row: list of Town up to 4 = [ash, elm]
field Side.gold: 0..9
window moving
action claim(town in Town) during moving: town.owner = actor
procedure crown(side: Side): leader = side
procedure play:
  simultaneously for side in Side:
"""


def contested(folder, steps, reshuffles="no"):
    body = "".join(f"    {step}\n" for step in steps.split("; "))
    found = findings(folder, f'{PARTS.replace("RESHUFFLES", reshuffles)}{body}  draw "over"', "contested")
    assert all(one.code == "contested" for one in found), found
    return " ".join(one.message for one in found)


@pytest.mark.parametrize(
    ("steps", "said"),
    [
        ("crown(side)", "set 'leader'"),
        ("if side.gold > 3: leader = side", "set 'leader'"),
        ("side.gold += pot; pot = 0", "set 'pot'"),
        ("offer moving to side", "set 'Town.owner'"),
        ("take(row)", "take the same thing out of 'row'"),
        ("side chooses town in row; row -= town", "take the same thing out of 'row'"),
        ("side chooses man in Man; remove man", "remove the same Man"),
    ],
)
def test_a_conflict_is_foreseen(tmp_path, steps, said):
    assert said in contested(tmp_path, steps)


@pytest.mark.parametrize(
    "steps",
    [
        "pot += 1; pot = pot + 1; row += ash; side.gold = 3; found = yes",
        "if side == red: crown(side)",
        "side chooses man in Man where man.owner == side; man.wounds = 1; remove man",
        "let man = new Man(); man.wounds = pot",
        "draw_card(side, goods)",
    ],
)
def test_what_can_be_joined_is_let_be(tmp_path, steps):
    assert contested(tmp_path, steps) == ""


def test_a_deck_cannot_be_reshuffled_by_two_sides(tmp_path):
    assert "shuffle 'Deck.pile'" in contested(tmp_path, "draw_card(side, goods)", "yes")
