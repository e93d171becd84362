"""The strategies and guesses of the bundled card and board games."""

from collections import Counter

import pytest

from scenarist import pipeline
from scenarist.balance.simulation import simulate
from scenarist.bots.guessing import guess
from scenarist.bots.seats import bots_for
from scenarist.front.link.setup import Setup
from scenarist.matches.match import Match

GAMES = ("castle-quest", "drakon", "wraith-king", "crystal-of-power")


def load(name, *variants, **options):
    return pipeline.load(name, Setup(tuple((key, str(value)) for key, value in options.items()), variants))


def played(game, games, *bots):
    summary = simulate(game, games, 1, jobs=1, max_decisions=4000, bots=bots_for(game, bots))
    assert not summary.faults, summary.diagnostics
    return summary


def guessed(name, decisions):
    """Yields a seat, the true fields, and the fields as that seat guesses them."""
    game = load(name)
    for seed in range(8):
        match = Match(game, seed)
        while match.question and match.decisions < decisions:
            match.choose_by_bot(bots_for(game, [])[game.seats[0]])
        if match.question:
            seat, truth = game.seats[0], match.view().fields
            guess(match.machine, seat, seed)
            yield seat, truth, match.view().fields


@pytest.mark.parametrize("name", GAMES)
def test_strategies_end_their_games(name):
    assert played(load(name), 30).unfinished <= 6


@pytest.mark.full
@pytest.mark.parametrize(
    ("name", "variants", "options"),
    [
        ("drakon", ["hero_powers"], {"players": 6}),
        ("drakon", ["hero_powers"], {"players": 3}),
        ("wraith-king", ["solo"], {"factions": 3}),
        ("wraith-king", [], {"factions": 4}),
        ("crystal-of-power", ["shards", "heroes"], {"players": 6, "length": "long_game"}),
        ("crystal-of-power", ["reduced_scrolls", "one_spell"], {"players": 3, "length": "bloodlust_game"}),
        ("crystal-of-power", ["no_elimination", "reduced_dragonlords", "shards"], {"players": 4}),
    ],
)
def test_strategies_play_other_set_ups(name, variants, options):
    game = load(name, *variants, **options)
    assert played(game, 30).unfinished <= 6
    played(game, 30, "random", f"{game.seats[0]}=strategy")


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("castle-quest", {}),
        ("drakon", {}),
        ("examples/deck-builder", {}),
        pytest.param("crystal-of-power", {"players": 2}, marks=pytest.mark.full),
    ],
)
def test_a_strategy_beats_random(name, options):
    game = load(name, **options)
    assert sum(played(game, 100, "random", f"{seat}=strategy").wins[seat] for seat in game.seats) >= 180


@pytest.mark.parametrize("players", [2, 4])
def test_the_wardens_solve_every_theft_from_memory(players):
    found = played(load("examples/deduction", players=players), 30)
    assert dict(found.endings) == {"case closed": 30}


def test_the_factions_need_a_strategy_to_stop_the_wraith_king():
    game = load("wraith-king")
    assert played(game, 50).wins["serpent"] >= 30
    assert played(game, 50, "random").wins["serpent"] <= 2


def hidden_cards(fields):
    piles = [*fields["Deck.pile"].values(), *fields.get("Side.hand", {}).values()]
    return [len(pile) for pile in piles], Counter(card for pile in piles for card in pile)


@pytest.mark.parametrize("name", GAMES)
def test_a_guess_deals_just_the_cards_that_are_out_of_sight(name):
    guesses = list(guessed(name, 30))
    for seat, truth, guess_made in guesses:
        assert hidden_cards(guess_made) == hidden_cards(truth)
        assert guess_made.get("Side.hand", {}).get(seat) == truth.get("Side.hand", {}).get(seat)
    assert any(guess_made["Deck.pile"] != truth["Deck.pile"] for _, truth, guess_made in guesses)


def test_a_guess_keeps_the_wraith_kings_sectors_apart():
    middle = {"protect_rhum", "protect_an_dar", "protect_volmer_keep"}
    east = {"hunt_orcs", "protect_noret", "hunt_satyrs", "protect_holdfast", "hunt_dwarves"}
    sizes = {"west": 6, "middle": 3, "east": 5}

    def sectors(fields):
        cards = fields["Deck.pile"]["kings_deck"]
        return ["middle" if card in middle else "east" if card in east else "west" for card in cards]

    for _, truth, guess_made in guessed("wraith-king", 30):
        true, dealt = sectors(truth), sectors(guess_made)
        assert dealt == sorted(dealt, key=dealt.index)
        is_begun = true.count(true[0]) < sizes[true[0]]
        assert dealt[0] == true[0] or not is_begun


def test_a_guess_leaves_each_living_monarch_on_the_board():
    def monarchs(fields):
        return sorted(
            fields["Troop.owner"][troop] for troop, rank in fields["Troop.rank"].items() if rank == "king"
        )

    guesses = list(guessed("crystal-of-power", 80))
    assert all(monarchs(guess_made) == monarchs(truth) != [] for _, truth, guess_made in guesses)
    assert any(guess_made["Troop.rank"] != truth["Troop.rank"] for _, truth, guess_made in guesses)


def test_a_guess_keeps_what_each_side_is_known_to_have_in_its_own_deck():
    game = load("examples/deck-builder")
    match, bot = Match(game, 0), bots_for(game, ["random"])["red"]

    def hidden_cards():
        fields = match.view().fields
        return [Counter(fields["Side.hand"][side] + fields["Side.own_pile"][side]) for side in game.seats]

    while question := match.question:
        truth, kept = hidden_cards(), match.snapshot()
        guess(match.machine, question.seat, match.decisions)
        assert hidden_cards() == truth
        match.restore(kept)
        match.choose_by_bot(bot)
    assert "Red: discard" in "\n".join(match.log(None))
