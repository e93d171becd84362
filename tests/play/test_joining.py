"""The join of `simultaneously` conserves, and the written order of sides gives no edge."""

import random
from collections import Counter

import pytest
from scratch import compiled, write

from scenarist import pipeline
from scenarist.bots.guessing import guess
from scenarist.bots.seats import bot_called
from scenarist.matches.match import Match
from scenarist.runtime.engines import ENGINES
from scenarist.runtime.machine import Fault

PARTS = """
table Gem: ruby, jade, onyx
piece Man up to 3:
  owner: Side or none
  wounds: 0..9
field Man.grudge[Man]: 0..9
var pot: 0..9 = 3
var track: 0..9 = 7, clamped
var row: list of Gem up to 6 = [ruby, jade, onyx]
var twins: list of Gem up to 6 = [ruby, ruby]
var pile: list of Gem up to 6 = [ruby], hidden
var box: set of Gem = [ruby]
var holder: Side or none = red
var found: yes/no
var target: Man or none
var squad: list of Man up to 6
field Side.hand: list of Gem up to 6
"""


def outcome(folder, steps, shown, engine="wasm"):
    game = compiled(
        folder,
        f"{PARTS}procedure play:\n  let man = new Man()\n  target = man\n"
        + "  simultaneously for side in Side:\n    side chooses n in 1..1\n"
        + "".join(f"    {step}\n" for step in steps.split("; "))
        + f'  log "{shown}"\n  draw "over"\n',
    )
    match = Match(game, 1, engine)
    try:
        match.play_out()
    except Fault as fault:
        return fault.diagnostic.code
    return match.log()[-1]


@pytest.mark.parametrize(
    ("steps", "shown", "expected"),
    [
        ("pot += 2", "{pot}", "7"),
        ("pot = pot + 2", "{pot}", "7"),
        ("pot -= 2", "{pot}", "range"),
        ("track += 2", "{track}", "9"),
        ("pot = 0", "{pot}", "0"),
        ("track += pot; pot = 0", "{pot}", "conflict"),
        ("if not found: pot += 1; found = yes", "{pot}", "conflict"),
        ("found = yes; if found: pot += 1", "{pot}", "5"),
        ("holder = side", "{holder}", "conflict"),
        ("if side == red: pot = 3; else: pot += 1", "{pot}", "conflict"),
        ("row += ruby", "{count(row)}", "5"),
        ("row += row", "{row}", "range"),
        ("row -= (ruby if side == red else onyx)", "{row}", "Jade"),
        ("side.hand += take(row)", "{row}", "conflict"),
        ("side.hand += take(twins)", "{count(twins)} {count(red.hand + blue.hand)}", "0 2"),
        ("if take(pile) != none: pot += 1", "{pot} {count(pile)}", "4 0"),
        ("if side == red: shuffle row; else: row += ruby; row -= jade", "{row}", "conflict"),
        ("box -= ruby", "{box}", "conflict"),
        ("box += (jade if side == red else onyx)", "{count(box)}", "3"),
        ("remove man", "{count(Man)}", "conflict"),
        ("squad += new Man()", "{count(Man)} {count(squad)}", "3 2"),
        ("repeat 2: new Man()", "{count(Man)}", "range"),
        ("man.wounds += 5; if side == red: remove man", "{count(Man)}", "0"),
        ("if side == red: remove man; else: squad += man", "{count(squad)}", "0"),
        ("if side == red: remove man; else: target = new Man(owner: side)", "{target.owner}", "Blue"),
    ],
)
def test_changes_are_joined_or_are_a_fault(tmp_path, steps, shown, expected):
    assert outcome(tmp_path, steps, shown) == expected


MARKET = """
game "Market"
sides red, blue, green
table Good(worth: 1..3):
  | name | worth |
  | salt | 1     |
  | silk | 2     |
  | gold | 3     |
piece Cart up to 40:
  owner: Side
  load: 0..999
var pot: 0..999 = 100
var pile: list of Good up to 99, hidden
var market: list of Good up to 99
var sellers: list of Side up to 99
field Side.purse: 0..999 = 100
field Side.hand: list of Good up to 99, seen by it
window trade
action stake(sum in 1..3) during trade:
  actor.purse -= sum
  pot += sum
action rob(other in Side) during trade:
  other.purse -= 2
  actor.purse += 2
action fetch during trade: actor.hand += take(pile)
action sell(good in actor.hand) during trade:
  actor.hand -= good
  market += good
  sellers += actor
action bury(good in actor.hand) during trade:
  actor.hand -= good
  pile += good
action hire during trade:
  pot -= 1
  new Cart(owner: actor, load: 1)
action fill(cart in Cart where cart.owner == actor) during trade:
  pot -= 1
  cart.load += 1
action scrap(cart in Cart where cart.owner == actor) during trade:
  pot += cart.load
  remove cart
value goods gives list of Good up to 500 = pile + market + red.hand + blue.hand + green.hand
procedure play:
  for good in Good:
    repeat 20: pile += good
  shuffle pile
  repeat 4:
    simultaneously for side in ORDER:
      repeat 3: offer trade to side
    let money = pot + sum(s.purse for s in Side) + sum(c.load for c in Cart)
    log "totals {money} {count(g in goods where g == salt)} {sum(g.worth for g in goods)} {count(goods)}"
    log "state {pot} {market} {sellers} {count(Cart)} {s.purse for s in Side}"
    log "state {g for s in Side for g in s.hand}"
  draw "over"
"""


def market(folder, order):
    return pipeline.load(write(folder, MARKET.replace("ORDER", order)))


def traded(game, seed, engine="wasm"):
    """Each seat's answers hang only on what it is offered."""
    match, minds = Match(game, seed, engine), {seat: random.Random(f"{seed} {seat}") for seat in game.seats}
    while match.question:
        parts = []
        while options := match.options(*parts):
            # A piece's number is no part of the game.
            is_piece = str(options[0]).startswith("Cart")
            parts.append(options[0] if is_piece else minds[match.question.seat].choice(options))
        match.choose(*parts)
    return match.log()


def test_nothing_is_lost_or_doubled_and_the_written_order_changes_nothing(tmp_path):
    forth, back = (market(tmp_path, order) for order in ("[red, blue, green]", "[green, blue, red]"))
    for seed in range(40):
        log = traded(forth, seed, ENGINES[seed == 0])
        assert [line for line in log if line.startswith("totals")] == ["totals 400 20 120 60"] * 4
        assert traded(back, seed) == log


def test_a_guess_and_the_search_work_inside_the_block(tmp_path):
    game = market(tmp_path, "Side")
    for seed in range(1, 9):
        match = Match(game, seed)
        for _ in range(seed):
            match.choose_by_bot(bot_called(game, "mcts:5"))
        guess(match.machine, match.question.seat, seed)
        while match.question:
            match.choose_by_bot()
        totals = [line.split() for line in match.log() if line.startswith("totals")]
        assert [line[1] for line in totals] == ["400"] * 4


def last_lines(game, games):
    match, lines = Match(game), Counter()
    for match.seed in range(games):
        match.play_out()
        lines[match.log()[-1]] += 1
    return lines


@pytest.mark.parametrize(
    ("step", "shown"),
    [
        ("queue += side", "{first(queue)}"),
        ("if take(pile) == ruby: holder = side", "{holder}"),
    ],
)
def test_a_lot_settles_who_comes_first(tmp_path, step, shown):
    game = compiled(
        tmp_path,
        f"{PARTS}var queue: list of Side up to 2\nprocedure play:\n  pile += jade\n"
        f'  simultaneously for side in Side:\n    {step}\n  log "{shown}"\n  draw "over"\n',
    )
    lines = last_lines(game, 200)
    assert set(lines) == {"Red", "Blue"} and 70 < lines["Red"] < 130


def test_the_size_of_a_pile_does_not_tell_what_others_drew(tmp_path):
    game = compiled(
        tmp_path,
        """
        var pile: list of 1..9 up to 9 = [1, 2, 3, 4, 5], hidden
        procedure play:
          simultaneously for side in Side:
            log "{side} finds {count(pile)}."
            side chooses many in 0..2
            repeat many: take(pile)
          draw "over"
        """,
    )
    match = Match(game, 1)
    match.choose(2)
    assert match.log()[-1].endswith("finds 5.")


RACE = """
field Side.home: yes/no
var moves: 0..9
procedure run(side: Side):
  moves += 1
  draft by side:
    side chooses pace in 0..3
    if pace == 1: side wins "first home"
    if pace == 2: side wins "by a nose"
    if pace == 3: draw "rain"
  side.home = yes
procedure play:
  simultaneously for side in Side: run(side)
  draw "nobody"
"""


@pytest.mark.parametrize("engine", ENGINES)
def test_an_ending_waits_for_every_side(tmp_path, engine):
    game = compiled(tmp_path, RACE)
    for paces, winners, labels in [
        ((1, 0), ["red"], {"first home"}),
        ((0, 1), ["blue"], {"first home"}),
        ((1, 1), ["red", "blue"], {"first home"}),
        ((1, 2), ["red", "blue"], {"first home", "by a nose"}),
        ((3, 2), ["blue"], {"by a nose"}),
        ((3, 0), [], {"rain"}),
        ((0, 0), [], {"nobody"}),
    ]:
        match = Match(game, 1, engine)
        for pace in paces:
            assert match.result is None
            match.choose(pace)
        assert list(match.result.winners) == winners and match.result.label in labels
        assert match.view("red").fields["moves"] == match.view("blue").fields["moves"] == 2


LOCALS = """
procedure play:
  let prize = 1
  let seen: set of Side = []
  let order: list of Side = []
  let lots: list of number up to 2 = [1, 2]
  let anyone = no
  simultaneously for side in Side:
    {}
  log "{{prize}} {{seen}} {{order}} {{anyone}}"
  draw "over"
"""


def logs_with_locals(folder, steps):
    game = compiled(folder, LOCALS.format(steps.replace("; ", "\n    ")))
    return Counter(Match(game, seed).log()[0] for seed in range(60))


@pytest.mark.parametrize(
    "steps",
    [
        "if prize > 0:;   prize -= 1;   seen += side",
        "prize = position(side)",
        "order += side",
        "if take(lots) == 1: seen += side",
        "if not anyone: seen += side; anyone = yes",
        "if side == red: anyone = yes; if side == blue: anyone = no",
    ],
)
def test_a_local_name_gives_the_first_written_side_no_edge(tmp_path, steps):
    counts = logs_with_locals(tmp_path, steps).values()
    assert len(counts) == 2 and min(counts) >= 18


@pytest.mark.parametrize(
    ("steps", "start"),
    [
        ("prize += position(side); seen += side; anyone = yes", "4 Red"),
        ("prize = max(prize, position(side))", "2"),
    ],
)
def test_local_names_still_gather_from_every_side(tmp_path, steps, start):
    (told,) = logs_with_locals(tmp_path, steps)
    assert told.startswith(start)
