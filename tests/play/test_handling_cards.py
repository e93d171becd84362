"""However hidden cards are moved about, a guess holds each of them once."""

from collections import Counter

import pytest
from scratch import game_file

import scenarist

TABLE = """
table Card: a, b, c, d, e, f, g
var pile: list of Card, hidden
var kitty: list of Card, hidden
var played: list of Card
field Side.hand: {kind} of Card, seen by it
value low(card: Card) = position(card) <= 3
procedure play:
  pile = Card
  shuffle pile
  played += take(pile)
  red.hand += take(pile)
  repeat 3: blue.hand += take(pile)
  kitty += take(pile)
  {steps}
  red chooses call in Card
  draw "over"
"""
SEVERAL = "blue secretly chooses exactly 2 of card in blue.hand as some"
HANDLINGS = {
    "sorted": ["blue.hand = (x in blue.hand ordered by position(x))"],
    "sorted by way of a name": ["let tidy = (x in blue.hand ordered by position(x))", "blue.hand = tidy"],
    "split": ["kitty += (x in blue.hand where low(x))", "blue.hand = (x in blue.hand where not low(x))"],
    "sifted": ["kitty += (x in blue.hand where low(x))", "blue.hand -= (x in blue.hand where low(x))"],
    "added first": ["let some = (x in blue.hand where low(x))", "kitty += some", "blue.hand -= some"],
    "taken first": ["let some = (x in blue.hand where low(x))", "blue.hand -= some", "kitty += some"],
    "chosen and added first": [SEVERAL, "kitty += some", "blue.hand -= some"],
    "chosen and taken first": [SEVERAL, "blue.hand -= some", "kitty += some"],
    "chosen to keep": [SEVERAL, "kitty += blue.hand - some", "blue.hand = some"],
    "the best one": [
        "let best = first(x in blue.hand preferring highest position(x))",
        "kitty += best",
        "blue.hand -= best",
    ],
}


def called_on(folder, steps, seed, kind="list"):
    game = scenarist.load(game_file(folder, TABLE.format(kind=kind, steps="\n  ".join(steps))))
    state = game.start(seed)
    while state.question != "call":
        state.apply(state.options()[-1])
    return state


@pytest.mark.parametrize("kind", ["list", "set"])
@pytest.mark.parametrize("handling", HANDLINGS)
def test_a_guess_holds_each_card_once(tmp_path, handling, kind):
    for seed in range(3):
        state = called_on(tmp_path, HANDLINGS[handling], seed, kind)
        for draw in range(12):
            fields = state.resample("red", draw).view(None).fields
            lists = [fields["pile"], fields["kitty"], fields["played"], *fields["Side.hand"].values()]
            assert Counter(card for cards in lists for card in cards) == Counter("abcdefg")


def test_a_card_that_was_passed_is_remembered_in_a_sorted_hand(tmp_path):
    passing = ["let gift = first(red.hand)", "red.hand -= gift", "blue.hand += gift"]
    before = called_on(tmp_path, [], 1).view("red").fields["Side.hand"]["red"]
    state = called_on(tmp_path, passing + HANDLINGS["sorted"], 1)
    for draw in range(12):
        assert before[0] in state.resample("red", draw).view(None).fields["Side.hand"]["blue"]


def test_a_card_from_a_list_that_was_never_shuffled_is_guessed_once(tmp_path):
    source = """
        table Card: a, b, c, d
        var pile: list of Card = [a, b, c, d], hidden
        field Side.hand: list of Card, seen by it
        procedure play:
          blue.hand += take(pile)
          red chooses call in Card
          draw "over"
    """
    state = scenarist.load(game_file(tmp_path, source)).start(1)
    for draw in range(12):
        fields = state.resample("red", draw).view(None).fields
        assert sorted(fields["pile"] + fields["Side.hand"]["blue"]) == ["a", "b", "c", "d"]
