"""A prompt tells what it asks, what there is to spend, and what each option costs and does."""

import pytest
from scratch import compiled, errors, findings, game_file, write
from table import GAMES_WITH_SECRETS, twins

from scenarist import pipeline
from scenarist.table.session import Session
from scenarist.table.sights import story

MARKET = """
table Ware(cost: 1..9, weight: 0..9):
  | name | cost | weight |
  | rope | 2    | 1      |
  | lamp | 3    |        |
  | map  | 4    |        |
field Side.coins: 0..99 = 10
var moves_left: 0..3 = 3
var toll: 0..9 = 2, hidden
window market
procedure pay(side: Side, amount: number): side.coins -= amount
action buy(ware: Ware, amount in 1..2) during market saying "buy {amount} crate(s) of {ware}":
  log "A deal is struck."
  moves_left -= 1
  pay(actor, amount * ware.cost)
action beg during market: actor.coins += 1
action gamble during market:
  pay(actor, 1)
  actor.coins += roll(d6)
action dance during market:
  pay(actor, 1)
  if actor agrees to "bow": log "A bow."
action cross during market: pay(actor, toll)
action rob during market: blue.coins -= 1
rule lamp "A lamp is a coin cheaper":
  after buy(ware) when ware == lamp: actor.coins += 1
look of map: note: "Shows the way"
procedure play:
  offer market to red until pass
  draw "over"
"""


def asked(game, *parts):
    session = Session.start(game, game.seats)
    seat = session.waiting_for
    return session.explain(seat, session.prompt(seat, parts))


def told(prompt, what):
    return {option.answer: getattr(option, what) for option in prompt.options}


@pytest.fixture(scope="module")
def market(tmp_path_factory):
    return compiled(tmp_path_factory.mktemp("market"), MARKET)


def test_prices_are_worked_out_from_the_steps_and_their_rules(market):
    assert told(asked(market), "price") == {
        "buy": "costs 1 move and 2 to 8 coins",
        "beg": "gains 1 coin",
        "gamble": "costs 1 coin at first",
        "dance": "costs 1 coin",
        "cross": None,
        "rob": None,
        "pass": None,
    }
    assert told(asked(market, "buy", "lamp"), "price") == {
        1: "costs 1 move and 2 coins",
        2: "costs 1 move and 5 coins",
    }
    assert asked(market).budget == "3 moves and 10 coins left"


STALL = """
table Ware(cost: 1..9):
  | name | cost |
  | rope | 2    |
  | lamp | 3    |
field Side.coins: 0..99 = 10
var toll: 0..9 = 2, hidden
window raiding
action raid during raiding:
  blue chooses ransom in 1..2
  blue.coins -= ransom
  actor.coins += ransom
procedure shop(side: Side, tax: number):
  {steps}
procedure play:
  shop(blue, 1)
  draw "over"
"""
BUY = "side chooses ware in Ware"
PRICES = ["costs 2 coins", "costs 3 coins"]


@pytest.mark.parametrize(
    ("steps", "prices"),
    [
        (["side may choose ware in Ware: side.coins -= ware.cost", "side.coins += 5"], [*PRICES, None]),
        ([BUY, "let bill = ware.cost", "side.coins -= bill", "side.coins -= 1"], PRICES),
        ([BUY, "side.coins += 5", "side.coins -= ware.cost"], [None, None]),
        ([BUY, "if tax > 0: side.coins -= 1", 'log "{ware}"'], [None, None]),
        ([BUY, "side.coins -= ware.cost + tax"], [None, None]),
        ([BUY, "side.coins -= ware.cost + toll"], [None, None]),
        ([BUY, "red.coins -= ware.cost"], [None, None]),
        (
            [f"{BUY}:", "  side.coins -= ware.cost", "  side.coins += roll(d6)"],
            [f"{p} at first" for p in PRICES],
        ),
        (['if side.coins > 3 and side agrees to "hire": side.coins -= 4'], [None, "costs 4 coins"]),
    ],
)
def test_the_options_of_a_choice_have_the_prices_that_can_be_worked_out(tmp_path, steps, prices):
    prompt = asked(compiled(tmp_path, STALL.format(steps="\n  ".join(steps))))
    assert [option.price for option in prompt.options] == prices
    assert prompt.budget == ("10 coins left" if any(prices) else None)


def test_a_selection_is_priced_as_a_whole(tmp_path):
    steps = "side chooses any number of Ware as wares: side.coins -= sum(one.cost for one in wares)"
    game = compiled(tmp_path, STALL.format(steps=steps))
    assert [option.price for option in asked(game, "rope", "lamp").options] == ["costs 5 coins"]


def test_the_side_that_chooses_is_not_taken_for_the_actor(tmp_path):
    session = Session.start(compiled(tmp_path, STALL.format(steps="offer raiding to red")), ["red", "blue"])
    session.choose("red", ["raid"])
    prompt = session.explain("blue", session.prompt("blue"))
    assert told(prompt, "price") == {1: "costs 1 coin", 2: "costs 2 coins"}


def test_a_row_is_told_by_its_note_or_its_rule_or_its_figures(market):
    assert told(asked(market, "buy"), "about") == {
        "rope": "Cost 2, weight 1.",
        "lamp": "A lamp is a coin cheaper.",
        "map": "Shows the way.",
    }


def test_the_question_is_the_saying_so_far(market):
    assert asked(market, "buy").question == "buy \u2026 crates of which ware?"
    assert asked(market, "buy", "rope").question == "buy how many crates of Rope?"


@pytest.mark.parametrize(
    ("choice", "question"),
    [
        ('red chooses victim in Side saying "take a tile from {victim}"', "take a tile from which side?"),
        ('red chooses foe in Side saying "rob the {foe} now"', "rob which side now?"),
        ('red may choose n in 1..3 saying "draw {n} more"', "draw \u2026 more"),
        ("red chooses rival in Side", "choose the rival"),
        ('if red agrees to "stop": nothing', "will you stop?"),
    ],
)
def test_a_choice_asks_in_the_words_of_its_saying(tmp_path, choice, question):
    assert asked(compiled(tmp_path, f'procedure play:\n  {choice}\n  draw "over"')).question == question


ARMY = """
field Side.spent: 0..40
window buying
action hire(men in 1..2) during buying: actor.spent += 15 * men
action pray during buying: nothing
explain buying:
  ask: "buy your army"
  budget "gold": 40 - actor.spent
  passing: "{40 - actor.spent} gold will be lost." when actor.spent < 40
explain hire(men):
  note: "They fight"
  note: "That makes a pair." when men == 2
explain pray: price "candle(s)": 1
procedure play:
  offer buying to red until pass
  draw "over"
"""


def test_an_explanation_gives_the_question_the_budget_and_the_notes(tmp_path):
    game = compiled(tmp_path, ARMY)
    first, second = asked(game), asked(game, "hire")
    assert (first.question, first.budget) == ("buy your army", "40 gold left")
    assert [(one.price, one.about, one.warning) for one in first.options] == [
        ("costs 15 to 30 gold", "They fight.", None),
        ("costs 1 candle", None, None),
        (None, None, "40 gold will be lost."),
    ]
    assert told(second, "about") == {1: None, 2: "That makes a pair."}


@pytest.mark.parametrize("change", ["drop hire", "replace action hire during buying: nothing"])
def test_a_scenario_may_drop_or_replace_what_is_explained(tmp_path, change):
    game_file(tmp_path, ARMY)
    game = pipeline.load(write(tmp_path, f'scenario "Poor" extends "scratch"\n{change}\n', "poor.scn"))
    assert not any(told(asked(game), "about").values())


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('explain buyng: ask: "buy"', "There is no window or choice 'buyng'."),
        ('explain buying: note: "buy"', "There is no action 'buying'."),
        ('explain buying: title: "buy"', "An explanation has no hint 'title'."),
        ("explain buying: budget: 3", "This budget needs a unit."),
        ('explain buying: ask "x": "buy"', "'ask' takes no unit."),
        ('explain buying: budget "{actor}": 3', "A unit is plain words."),
        ('explain buying: budget "gold": roll(d6)', "An explanation cannot roll dice."),
    ],
)
def test_a_wrong_explanation_is_refused(tmp_path, line, message):
    assert [found.message for found in errors(tmp_path, f"{ARMY}{line}")] == [message]


def explanations(session):
    seat, parts, found = session.waiting_for, [], []
    while (prompt := session.prompt(seat, parts)).options:
        found.append(session.explain(seat, prompt))
        parts.append(prompt.options[0].answer)
    return found


@pytest.mark.parametrize(
    "target",
    [*GAMES_WITH_SECRETS[:2], *(pytest.param(one, marks=pytest.mark.full) for one in GAMES_WITH_SECRETS[2:])],
)
def test_no_explanation_tells_a_secret(target):
    changes = 0
    for seat, look in twins(pipeline.load(target)):
        changed, before, after = look(lambda one, seat=seat: one.waiting_for == seat and explanations(one))
        changes += bool(changed and before)
        assert before == after
    assert changes


def test_lint_notes_options_that_read_alike(tmp_path):
    body = 'procedure play:\n  red chooses bid in 1..3 saying "bid"\n  log "{bid}"\n  draw "over"'
    assert [one.message for one in findings(tmp_path, body, "unclear-option")] == [
        "The options for 'bid' all read alike."
    ]


def test_the_log_folds_repeats_and_ends_with_the_result(tmp_path):
    body = """
    procedure play:
      repeat 2: log "Rain."
      if red agrees to "wait": nothing
      repeat 3:
        log "Day."
        log "Night."
      log "Day."
      draw "time"
    """
    session = Session.start(game := compiled(tmp_path, body), ["red"])
    session.choose("red", [True])
    assert story(game, session.sight("red")) == (
        ["Rain. (\u00d72)", "Red: agree to wait.", "Day. Night. (\u00d73)", "Day.", "A draw: time."],
        1,
    )


def test_a_budget_that_shows_only_while_it_lasts_prices_its_last_coin(tmp_path):
    game = compiled(
        tmp_path, ARMY.replace(": 40 - actor.spent\n", ": 30 - actor.spent when actor.spent < 30\n")
    )
    assert told(asked(game, "hire"), "price") == {1: "costs 15 gold", 2: "costs 30 gold"}
