"""The searching bot: that it finds good moves, and that it cannot cheat."""

import random

import pytest
from scratch import compiled, errors
from table import GAMES_WITH_SECRETS

from scenarist import pipeline
from scenarist.balance.simulation import simulate
from scenarist.bots.guessing import guess
from scenarist.bots.seats import RANDOM, Bot, bots_for
from scenarist.matches.match import Match
from scenarist.runtime.compiled.memory import HEADER_END


def wins(game, games, *bots, **how):
    return simulate(game, games, 1, bots=bots_for(game, bots), **how)


def test_it_never_loses_tic_tac_toe_to_random_when_it_moves_first():
    game = pipeline.load("classics/tic-tac-toe")
    first, second = game.seats
    summary = wins(game, 200, f"{first}=mcts:1000")
    assert summary.wins[second] == 0 and summary.wins[first] > 180


def test_it_searches_each_parameter_of_an_action(tmp_path):
    body = """
        window lock
        action try(a: 1..6, b: 1..6, c = a + b) during lock:
          if a == 5 and c == 7: red wins "open"
        procedure play:
          offer lock to red or pass
          blue wins "shut"
        """
    assert wins(compiled(tmp_path, body), 10, "mcts:300").wins == {"red": 10, "blue": 0}


def test_a_game_is_the_same_on_either_engine_and_in_a_simulation():
    game = pipeline.load("classics/kuhn-poker")
    summaries = [wins(game, 20, "mcts:30", engine=engine) for engine in ("wasm", "python")]
    assert len({(str(s.wins), s.decisions) for s in summaries}) == 1


GUESSING_GAMES = {
    "a hidden field": """
        var coin: 1..2, seen by red
        procedure play:
          red secretly chooses hidden in 1..2
          coin = hidden
          blue chooses call in 1..2
          if call == coin: blue wins "right"
          red wins "wrong"
        """,
    "a local name": """
        procedure play:
          red secretly chooses hidden in 1..2
          blue chooses call in 1..2
          if call == hidden: blue wins "right"
          red wins "wrong"
        """,
    "a simultaneous choice": """
        field Side.pick: 0..2
        procedure play:
          simultaneously for side in Side:
            side chooses call in 1..2
            side.pick = call
          if red.pick == blue.pick: blue wins "right"
          red wins "wrong"
        """,
    "a secret from before a draft": """
        var coin: 1..2, seen by red
        var called: 0..2
        procedure play:
          red secretly chooses hidden in 1..2
          coin = hidden
          simultaneously for side in [blue]:
            side chooses call in 1..2
            called = call
          if called == coin: blue wins "right"
          red wins "wrong"
        """,
}


@pytest.mark.parametrize("kind", GUESSING_GAMES)
def test_its_choice_does_not_depend_on_another_seats_secret(tmp_path, kind):
    game = compiled(tmp_path, GUESSING_GAMES[kind])
    calls = set()
    for seed in range(12):
        advice = set()
        for secret in (1, 2):
            match = Match(game, seed)
            match.choose(secret)
            advice.add(match.advice(Bot("mcts", 50)))
        assert len(advice) == 1
        calls |= advice
    assert calls == {(1,), (2,)}


def test_it_uses_a_secret_that_has_been_revealed(tmp_path):
    body = GUESSING_GAMES["a hidden field"].replace("coin = hidden", "coin = hidden\n          reveal coin")
    assert wins(compiled(tmp_path, body), 30, "blue=mcts:50").wins["blue"] == 30


def test_it_does_not_know_the_dice_to_come(tmp_path):
    body = """
        procedure play:
          blue chooses call in 1..6
          if call == roll(d6): blue wins "right"
          red wins "wrong"
        """
    assert 30 < wins(compiled(tmp_path, body), 300, "mcts:60").wins["blue"] < 70


@pytest.mark.parametrize("name", GAMES_WITH_SECRETS)
def test_games_that_differ_only_in_what_the_seat_cannot_see_get_the_same_choice(name, full):
    game, bot, differed = pipeline.load(name), Bot("mcts", 8), 0
    for seed in range(4 if full else 1):
        match, dice = Match(game, seed), random.Random(seed)
        for _ in range(12 if full else 4):
            if match.question is None:
                break
            seat, truth, views, advice = match.question.seat, match.snapshot(), [], set()
            for deal in (1, 2):
                guess(match.machine, seat, deal)
                # A guess draws new streams too, and the seat's own is no secret from it.
                match.machine.memory[own_stream(match, seat)] = bytes(8)
                views.append(match.view().fields)
                advice.add(match.advice(bot))
                match.restore(truth)
            assert len(advice) == 1
            differed += views[0] != views[1]
            for _ in range(dice.randint(1, 15)):
                if match.question:
                    match.choose_by_bot(RANDOM)
    assert differed


def own_stream(match, seat):
    start = HEADER_END + 8 * (match.game.sides.index(seat) + 1)
    return slice(start, start + 8)


CARDS = """
table Card: ace, king, queen, jack
field Side.hand: list of Card up to 2, seen by it
procedure play:
  red.hand = [ace, king]
  blue.hand = [queen, jack]
  red chooses call in 1..2
  draw "over"
"""


def guesses(game, field, many=40):
    match, seen = Match(game), set()
    for seed in range(many):
        guess(match.machine, "red", seed)
        seen.add(str(field(match.view().fields)))
    return seen


def test_a_guess_puts_nothing_in_sight(tmp_path):
    source = """
        side green
        table Card: ace, king, queen, jack
        field Card.holder: Side = blue, seen by it.holder
        procedure play:
          ace.holder = red
          red chooses call in 1..2
          draw "over"
    """
    holders = guesses(compiled(tmp_path, source), lambda fields: list(fields["Card.holder"].values()))
    assert len(holders) > 1 and all(held.count("red") == 1 for held in holders)


def test_a_guess_deals_the_rows_that_are_out_of_sight(tmp_path):
    hands = guesses(compiled(tmp_path, CARDS), lambda fields: fields["Side.hand"])
    assert hands == {
        str({"red": ["ace", "king"], "blue": hand}) for hand in (["queen", "jack"], ["jack", "queen"])
    }


@pytest.mark.parametrize(
    "knowledge",
    [
        'invariant "Hands are sorted": not any(blue.hand) or first(blue.hand) < last(blue.hand)',
        "guess:\n  if not (me sees blue.hand): blue.hand = card in blue.hand ordered by card",
    ],
)
def test_a_guess_follows_what_the_game_says(tmp_path, knowledge):
    hands = guesses(compiled(tmp_path, CARDS + knowledge), lambda fields: fields["Side.hand"]["blue"])
    assert hands == {str(["queen", "jack"])}


def test_a_guess_cannot_move_the_game_on(tmp_path):
    (found,) = errors(tmp_path, CARDS + "guess: play()")
    assert (found.code, found.message) == ("impure", "A guess cannot ask a side.")


@pytest.mark.full
def test_the_search_beats_random_at_go():
    game = pipeline.load("classics/go")
    assert sum(wins(game, 10, "random", f"{seat}=mcts").wins[seat] for seat in game.seats) >= 19
