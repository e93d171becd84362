"""The bot `strategy`: which line it follows, and that it sees only its seat's view."""

from collections import Counter

import pytest
from scratch import compiled, errors

from scenarist.bots.seats import RANDOM, Bot, bots_for
from scenarist.matches.match import Match
from scenarist.runtime.machine import Fault

MARKET = """
table Ware(price: 1..9, weight: 1..9):
  | name | price | weight |
  | salt | 2     | 5      |
  | silk | 8     | 1      |
  | iron | 2     | 9      |
window market
action buy(ware: Ware, amount: 1..3) during market:
  require ware.price * amount <= 10
action rest during market: nothing
procedure play:
  offer market to red or pass
  let limit = 7
  blue may choose gift in Ware where gift.price < limit
  draw "closed"
"""


def answers(game, seed=0, engine="wasm"):
    match, given = Match(game, seed, engine), []
    while match.question:
        given.append(match.advice())
        match.choose(*given[-1])
    return given


def advised(folder, *lines, **how):
    return answers(compiled(folder, MARKET + "strategy:\n" + "".join(f"  {line}\n" for line in lines)), **how)


@pytest.mark.parametrize("engine", ["wasm", "python"])
@pytest.mark.parametrize(
    ("lines", "wanted"),
    [
        (["choose buy(w, n): prefer highest w.price * n"], ("buy", "silk", 1)),
        (["choose buy(w, n): prefer highest w.weight, then lowest n"], ("buy", "iron", 1)),
        (["choose buy(w, n): prefer highest n, then lowest w.weight"], ("buy", "salt", 3)),
        (["choose buy(w, n) when n == 2: prefer lowest w.weight"], ("buy", "salt", 2)),
        (["choose buy(w, n) when w == silk and n == 2", "choose rest"], ("rest",)),
        (["choose buy(w, n) when w == silk and n == 2"], ("pass",)),
        (["pass during market when me == red", "choose rest"], ("pass",)),
        (["pass during market when me == blue", "choose rest"], ("rest",)),
        (["choose buy for blue", "choose rest during market for red"], ("rest",)),
    ],
)
def test_the_first_line_that_fits_gives_its_best_action(tmp_path, engine, lines, wanted):
    assert advised(tmp_path, *lines, engine=engine)[0] == wanted


@pytest.mark.parametrize(
    ("lines", "wanted"),
    [
        (["choose gift: prefer highest gift.weight"], "iron"),
        (["choose gift during play when gift.weight < limit"], "salt"),
        (["choose gift when gift == silk"], "pass"),
        (["pass on gift", "choose gift"], "pass"),
        (["choose gift during rest when gift == salt", "choose gift when gift == iron"], "iron"),
    ],
)
def test_a_choice_follows_its_lines(tmp_path, lines, wanted):
    assert advised(tmp_path, *lines)[1] == (wanted,)


def test_a_later_strategy_comes_first(tmp_path):
    game = compiled(tmp_path, MARKET + "strategy:\n  choose buy\nstrategy:\n  choose rest\n")
    assert answers(game)[0] == ("rest",)


def test_ties_are_even_and_what_no_line_names_is_random(tmp_path):
    game = compiled(tmp_path, MARKET + "strategy:\n  choose buy(w, n) when n == 1\n")
    played = [answers(game, seed) for seed in range(300)]
    for counts in (Counter(first[1] for first, _ in played), Counter(second for _, second in played)):
        assert len(counts) == 3 and min(counts.values()) > 70


def test_a_bot_does_what_it_advised(tmp_path):
    game = compiled(tmp_path, MARKET + "strategy:\n  choose buy(w, n) when n == 1\n")
    for bot in (RANDOM, Bot("strategy"), Bot("mcts", 20)):
        for seed in range(5):
            told, left = Match(game, seed), Match(game, seed)
            told.choose(*told.advice(bot))
            left.choose_by_bot(bot)
            assert told.log() == left.log()


def test_the_strategy_is_the_default_only_where_there_is_one(tmp_path):
    assert set(map(str, bots_for(compiled(tmp_path, MARKET)).values())) == {"random"}
    game = compiled(tmp_path, MARKET + "strategy:\n  choose rest\n")
    assert bots_for(game, ["blue=mcts:5"]) == {"red": Bot("strategy"), "blue": Bot("mcts", 5)}


PURSES = """
field Side.purse: 0..9, seen by it
field Side.hand: list of 1..3 up to 3, seen by it
value wealth(side: Side) = side.purse
value is_rich(side: Side) = openly(side.purse > 4)
value rumour(side: Side) = openly(side.purse)
procedure play:
  red.purse = 3
  blue.purse = 5
  blue.hand = [1, 1]
  if is_rich(blue): log "Blue is rich."
  red chooses bid in 0..9
  draw "over"
strategy:
"""


@pytest.mark.parametrize(
    ("test", "wanted"),
    [
        ("bid == wealth(me)", 3),
        ("bid == count(blue.hand)", 2),
        ("bid == (wealth(blue) if me sees blue.purse else 1)", 1),
    ],
)
def test_a_strategy_reads_what_its_side_sees(tmp_path, test, wanted):
    assert answers(compiled(tmp_path, f"{PURSES}  choose bid when {test}")) == [(wanted,)]


@pytest.mark.parametrize(
    "test",
    [
        "bid == blue.purse",
        "bid == wealth(blue)",
        "bid == (7 if is_rich(blue) else 0)",
        "bid in blue.hand",
        "any(s in Side where s.purse == bid)",
        "bid == openly(blue.purse)",
        "bid == rumour(blue)",
    ],
)
def test_a_strategy_cannot_read_a_secret(tmp_path, test):
    with pytest.raises(Fault) as caught:
        answers(compiled(tmp_path, f"{PURSES}  choose bid when {test}"))
    assert caught.value.diagnostic.code == "peeking"


def test_a_strategy_cannot_read_a_local_name_that_its_choice_does_not_show(tmp_path):
    body = """
        procedure play:
          red secretly chooses price in 1..3
          blue chooses offer_made in 1..3
          draw "over"
        strategy:
          choose offer_made when offer_made == price
        """
    assert [(found.code, found.place.line) for found in errors(tmp_path, body)] == [("unknown-name", 8)]


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("choose by", "There is no action or choice 'by'."),
        ("choose gift(x)", "The choice 'gift' has no parameters."),
        ("choose gift during nowhere", "There is no procedure, action, rule or spell 'nowhere'."),
        ("pass", "This does not say where to pass."),
        ("choose buy when roll(d6) == 1", "A strategy cannot roll dice."),
    ],
)
def test_a_wrong_line_is_explained(tmp_path, line, said):
    assert said in [found.message for found in errors(tmp_path, f"{MARKET}strategy:\n  {line}\n")]


def test_a_strategy_may_steer_values_that_only_strategies_read(tmp_path):
    steered = """
value wish(ware: Ware) gives number = ware.price
strategy:
  choose buy(w, n) when n == 1: prefer highest wish(w)
strategy:
  modify wish(w) + 20 when w == iron
"""
    game = compiled(tmp_path, MARKET + steered)
    assert answers(game)[0] == ("buy", "iron", 1)
    assert game.about.rules == ()


def test_a_strategys_modifiers_leave_the_rules_alone(tmp_path):
    body = (
        MARKET.replace("ware.price * amount", "bill(ware) * amount")
        + """
value bill(ware: Ware) = ware.price
strategy:
  modify bill(ware) = 0 when ware == silk
  choose buy(w, n): prefer lowest bill(w), then highest n
"""
    )
    assert answers(compiled(tmp_path, body))[0] == ("buy", "silk", 1)


def test_a_strategy_may_assume_what_it_cannot_see(tmp_path):
    lines = "  modify wealth(side) = 8 when not (viewer sees side.purse)\n"
    lines += "  choose bid when bid == wealth(blue) - wealth(me)"
    assert answers(compiled(tmp_path, PURSES + lines)) == [(5,)]
