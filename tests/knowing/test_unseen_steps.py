"""What the generated games have found: steps that a seat cannot see must not change what it knows."""

import pytest
from scratch import compiled

from scenarist.bots.guessing import guess
from scenarist.matches.match import Match

PARTS = """
table Card: ace, king, queen, jack
var deck: list of Card up to 9 = [ace, king, queen, jack], hidden
field Side.hand: list of Card up to 9, seen by it
field Side.plan: 0..3, seen by it
var code: 1..3, hidden
var other: 1..3, hidden
var score: 0..2, clamped
var shown: 0..3 = 1
var figures: list of 1..3 up to 9 = [1]
"""


def games(folder, steps, more=""):
    """Each waits at the end of the steps, or at their first decision."""
    lines = [
        "shuffle deck",
        "code = roll(d3)",
        "other = roll(d3)",
        *steps,
        "blue chooses call in 1..2",
        'draw "over"',
    ]
    game = compiled(folder, PARTS + more + "procedure play:\n" + "".join(f"  {line}\n" for line in lines))
    return [Match(game, seed, listeners=(None, "blue")) for seed in range(12)]


def guesses(match):
    for seed in range(30):
        with match.machine.restoring():
            guess(match.machine, "blue", seed)
            yield match.view().fields


UNTELLING = {
    "either of two secrets is laid open": ["if roll(d2) == 1: shown = code", "else: shown = other"],
    "what is laid open changes nothing": [
        "shown = other",
        "if roll(d2) == 1 and code == other: shown = code",
    ],
    "either of two secrets goes into the seat's own field": [
        "if roll(d2) == 1: blue.plan = code",
        "else: blue.plan = other",
    ],
    "a figure is clamped": ["score = 2", "score += code"],
    "a list loses what it does not hold": ["figures = []", "figures -= code"],
}


@pytest.mark.parametrize("case", UNTELLING)
def test_a_secret_that_cannot_be_read_off_stays_one(tmp_path, case):
    for match in games(tmp_path, UNTELLING[case]):
        assert {fields["code"] for fields in guesses(match)} == {1, 2, 3}


def test_a_figure_that_is_added_well_inside_its_range_is_seen(tmp_path):
    for match in games(tmp_path, ["total += code"], "var total: 0..9, clamped\n"):
        assert {fields["code"] for fields in guesses(match)} == {match.view().fields["code"]}


@pytest.mark.parametrize(
    "step",
    [
        "if code == 1: red.plan = position(random(deck)) mod 2",
        "for card in deck where position(card) == code + 2: red.hand += card",
    ],
)
def test_a_pick_that_may_not_have_been_made_leaves_the_top_card_known(tmp_path, step):
    for match in games(tmp_path, ["show first(deck) to blue", step]):
        assert {fields["deck"][0] for fields in guesses(match)} == {match.view().fields["deck"][0]}


def test_a_card_that_a_secret_branch_deals_leaves_its_bag_once(tmp_path):
    steps = [
        "red.hand += take(deck)",
        "blue.hand += take(deck)",
        "if roll(d6) > 1: blue.hand += take(deck)",
        "red chooses tick in 1..1",
        'log "{blue knows red.hand}" to blue',
    ]
    for match in games(tmp_path, steps):
        match.choose(1)
        assert match.log("blue")[-1] == "no"
        for fields in guesses(match):
            hands = fields["Side.hand"]
            assert sorted(fields["deck"] + hands["red"] + hands["blue"]) == ["ace", "jack", "king", "queen"]


def test_a_card_that_is_shown_in_a_secret_action_stays_in_the_deck(tmp_path):
    action = "window plotting\naction tip secretly during plotting: show first(deck) to blue\n"
    for match in games(tmp_path, ["offer plotting to red"], action):
        match.choose("tip")
        for fields in guesses(match):
            assert sorted(fields["deck"]) == ["ace", "jack", "king", "queen"]


def test_cards_that_are_chosen_in_secret_and_laid_open_leave_the_guess(tmp_path):
    steps = [
        "repeat 2: red.hand += take(deck)",
        "red secretly may choose up to 2 of red.hand as played:",
        "  red.hand -= played",
        "  pile += played",
    ]
    for match in games(tmp_path, steps, "var pile: list of Card up to 9\n"):
        match.choose(match.options()[0], "no more")
        for fields in guesses(match):
            cards = fields["deck"] + fields["Side.hand"]["red"] + fields["pile"]
            assert sorted(cards) == ["ace", "jack", "king", "queen"]


def test_a_card_that_a_secret_action_plays_leaves_the_rest_of_the_hand_in_its_bag(tmp_path):
    action = """
var pile: list of Card up to 9
window playing
action lay(card in actor.hand) secretly during playing:
  actor.hand -= card
  pile += card
"""
    for match in games(tmp_path, ["repeat 2: red.hand += take(deck)", "offer playing to red"], action):
        match.choose("lay", match.options("lay")[0])
        for fields in guesses(match):
            cards = fields["deck"] + fields["Side.hand"]["red"] + fields["pile"]
            assert sorted(cards) == ["ace", "jack", "king", "queen"]
