"""A seat knows what it has seen, for as long as it could follow it, and nothing else."""

from collections import Counter

import pytest
from scratch import command, compiled, game_file

from scenarist import pipeline
from scenarist.balance.simulation import simulate
from scenarist.bots.guessing import guess
from scenarist.bots.seats import Bot, bots_for
from scenarist.matches.match import Match
from scenarist.runtime.compiled.memory import Slot
from scenarist.table.session import Session

PACK = """
use "decks"
extend Deck: pack
extend Card:
  | name  | deck |
  | ace   | pack |
  | king  | pack |
  | queen | pack |
"""
ASK = """
procedure ask(answer: 1..3):
  blue chooses pick in 1..3
  if pick == answer: blue wins "found"
  red wins "missed"
"""
NAME_IT = """
procedure ask(answer: Card):
  blue chooses pick in Card
  if pick == answer: blue wins "found"
  red wins "missed"
"""
# In each, Blue must name one of three things.
UNKNOWABLE = {
    "a drawn card in a local name": PACK
    + """
procedure play:
  fill_deck(pack)
  let card = top_card(pack)
  red.hand += card
  blue chooses pick in Card
  if pick == card: blue wins "found"
  red wins "missed"
""",
    "the parameter of a secret action": """
var pea: 1..3, seen by red
window hiding
action hide(cup in 1..3) secretly during hiding:
  pea = cup
  blue chooses pick in 1..3
  if pick == cup: blue wins "found"
procedure play:
  offer hiding to red
  red wins "missed"
""",
    "a secret choice that is passed on": ASK
    + "procedure play:\n  red secretly chooses cup in 1..3\n  ask(cup)",
    "a roll that is never told": ASK + "procedure play: ask(roll(d3))",
    "what is worked out from a roll": ASK + "procedure play:\n  let die = roll(d6)\n  ask(die mod 3 + 1)",
    "a name that a branch sets": ASK
    + """
procedure play:
  let die = roll(d3)
  let cup: 1..3 = 1
  if die == 2: cup = 2
  if die == 3: cup = 3
  ask(cup)
""",
    "figures that the ways of a branch pass": ASK
    + """
procedure play:
  let die = roll(d3)
  if die == 1: ask(1)
  else if die == 2: ask(2)
  else: ask(3)
""",
    "figures that secret actions pass": ASK
    + """
window hiding
action left secretly during hiding: ask(1)
action middle secretly during hiding: ask(2)
action right secretly during hiding: ask(3)
procedure play: offer hiding to red
""",
    "a value that waits for the answer": """
procedure answer gives 1..3:
  blue chooses pick in 1..3
  return pick
procedure play:
  if roll(d3) == answer(): blue wins "found"
  red wins "missed"
""",
    "the things that a loop goes through": PACK
    + """
procedure play:
  fill_deck(pack)
  for card in pack.pile:
    blue chooses pick in Card
    if pick == card: blue wins "found"
    red wins "missed"
""",
    "what a secret action may have changed since it was shown": ASK
    + """
var pea: 1..3, seen by red
window cheating
action shift(cup in 1..3) secretly during cheating: pea = cup
procedure play:
  pea = roll(d3)
  show pea to blue
  offer cheating to red
  ask(pea)
""",
    "a piece that may have changed places in private": """
grid Cell(x: 1..3, y: 1..1)
piece Cup up to 3:
  at: Cell
  pea: yes/no, seen by red
invariant "One pea": count(cup in Cup where cup.pea) == 1
procedure play:
  for cell in Cell:
    let cup = new Cup(at: cell, pea: cell == a1)
    show cup.pea to blue
  draft by red:
    red chooses turns in 0..2
    for cup in Cup: cup.at = Cell((cup.at.x + turns) mod 3 + 1, 1)
  blue chooses pick in Cell
  if any(cup in Cup where cup.at == pick and cup.pea): blue wins "found"
  red wins "missed"
""",
    "a card that was shown and shuffled back": PACK
    + NAME_IT
    + """
procedure play:
  fill_deck(pack)
  show first(pack.pile) to blue
  shuffle pack.pile
  ask(first(pack.pile))
""",
}
KNOWABLE = {
    "a field that was revealed and concealed": """
var pea: 1..3, hidden
procedure play:
  pea = roll(d3)
  reveal pea to blue
  blue chooses ready in [1]
  conceal pea
  ask(pea)
"""
    + ASK,
    "a roll that was told": ASK + 'procedure play:\n  let die = roll(d3)\n  log "{die}" to blue\n  ask(die)',
    "the top card, after it is drawn": PACK
    + NAME_IT
    + """
procedure play:
  fill_deck(pack)
  show first(pack.pile) to blue
  draw_card(red, pack)
  ask(first(red.hand))
""",
    "a card that was taken from its hand": PACK
    + NAME_IT
    + """
procedure play:
  fill_deck(pack)
  draw_card(blue, pack)
  steal_card(red, blue)
  ask(first(red.hand))
""",
    "the one card that is left": PACK
    + NAME_IT
    + """
procedure play:
  fill_deck(pack)
  deal(pack, 1)
  discard(red, first(red.hand))
  ask(first(pack.pile))
""",
    "the card that went under the deck": PACK
    + NAME_IT
    + """
procedure play:
  fill_deck(pack)
  let card = top_card(pack)
  log "{card} goes under."
  put_under(card)
  ask(last(pack.pile))
""",
    "the pile that a card came from": """
use "decks"
side green
extend Deck: roles, goods
extend Card:
  | name  | deck  | copies |
  | spy   | roles | 1      |
  | guard | roles | 1      |
  | salt  | goods | 6      |
procedure play:
  fill_deck(roles)
  fill_deck(goods)
  draw_card(red, roles)
  deal(goods, 5, green)
  blue chooses kind in Deck
  if first(red.hand).deck == kind: blue wins "found"
  red wins "missed"
""",
    "a piece that was face up, and has moved since": """
table Place: east, west
piece Cup up to 3:
  at: Place
  face_up: yes/no
  mark: 1..3, seen by everyone if it.face_up else nobody
procedure play:
  let cup = new Cup(at: east, mark: roll(d3), face_up: yes)
  blue chooses ready in [1]
  cup.face_up = no
  cup.at = west
  ask(cup.mark)
"""
    + ASK,
}


def found(folder, source, games):
    game = compiled(folder, source)
    summary = simulate(game, games, 1, bots=bots_for(game, ["random", "blue=mcts:60"]))
    assert not summary.faults, summary.diagnostics
    return summary.wins["blue"]


@pytest.mark.parametrize("case", UNKNOWABLE)
def test_the_search_finds_a_third_of_what_its_seat_cannot_know(tmp_path, case):
    assert 52 <= found(tmp_path, UNKNOWABLE[case], 240) <= 108


@pytest.mark.parametrize("case", KNOWABLE)
def test_the_search_finds_all_that_its_seat_can_know(tmp_path, case):
    assert found(tmp_path, KNOWABLE[case], 40) == 40


def test_a_hint_does_not_hang_on_the_secret(tmp_path):
    game, hints = compiled(tmp_path, UNKNOWABLE["a secret choice that is passed on"]), set()
    for cup in (1, 2, 3):
        match = Match(game, 5)
        match.choose(cup)
        hints.add(match.advice(Bot("mcts", 100)))
    assert len(hints) == 1


def test_a_guess_follows_cards_that_are_played_at_the_same_time(tmp_path):
    source = """
        use "decks"
        side green
        extend Deck: pack
        extend Card:
          | name | deck | copies |
          | ace  | pack | 3      |
          | king | pack | 4      |
          | jack | pack | 5      |
        field Side.laid: Card or none, seen by it
        procedure play:
          fill_deck(pack)
          deal(pack, 3)
          repeat 3:
            simultaneously for side in Side:
              side chooses card in side.hand
              side.hand -= card
              side.laid = card
            red chooses ready in [1]
            for side in Side:
              pack.discards += openly(side.laid)
              side.laid = none
          draw "over"
    """
    game, checked = compiled(tmp_path, source), 0
    for seed in range(6):
        match = Match(game, seed)
        while asked := match.question:
            truth = match.snapshot()
            guess(match.machine, asked.seat, seed)
            fields = match.view().fields
            cards = [
                *fields["Deck.pile"]["pack"],
                *fields["Deck.discards"]["pack"],
                *fields["Side.laid"].values(),
            ]
            cards += [card for hand in fields["Side.hand"].values() for card in hand]
            if asked.name == "ready":
                assert Counter(filter(None, cards)) == {"ace": 3, "king": 4, "jack": 5}
                checked += 1
            match.restore(truth)
            match.choose_by_bot()
    assert checked == 18


@pytest.mark.parametrize("bot", ["random", "strategy"])
def test_a_guess_gives_each_side_of_a_deck_builder_just_its_own_cards(bot):
    def owned(match):
        fields = match.view().fields
        return [
            Counter(fields["Side.hand"][side] + fields["Side.own_pile"][side]) for side in match.game.seats
        ]

    game = pipeline.load("examples/deck-builder")
    for seed in (0, 3, 5):
        match = Match(game, seed, bots=bots_for(game, [bot]))
        while asked := match.question:
            truth, before = owned(match), match.snapshot()
            guess(match.machine, asked.seat, seed)
            assert owned(match) == truth
            match.restore(before)
            match.choose_by_bot()


OWN_DECK = """
table Card: copper, smithy
field Side.deck: list of Card up to 9, hidden
procedure play:
  repeat 4:
    red chooses bought in Card
    red.deck += bought
    shuffle red.deck
  if count(card in red.deck where card == smithy) == 1: red wins "one smithy"
  blue wins "not one"
strategy "One Smithy":
  choose bought when bought == smithy and {}
  choose bought when bought == copper
"""


def simulated(folder, source, *flags):
    return command("simulate", game_file(folder, source), "--games", 30, "--jobs", 1, "--json", *flags)


def test_a_strategy_may_count_a_list_that_was_filled_in_the_open(tmp_path):
    source = OWN_DECK.replace("{}", "smithy not in me.deck")
    assert simulate(compiled(tmp_path, source), 30, 1).wins["red"] == 30
    assert '"red": 30' in simulated(tmp_path, source).stdout


@pytest.mark.parametrize(
    "source",
    [
        OWN_DECK.replace("{}", "first(me.deck) != smithy"),
        """
        procedure play:
          red secretly chooses cup in 1..3
          blue chooses pick in 1..3 where pick > 0 or cup > 0
          draw "over"
        strategy "Seek":
          choose pick when pick == cup
        """,
    ],
)
def test_a_strategy_that_reads_what_its_seat_does_not_know_is_peeking(tmp_path, source):
    assert {one.code for one in simulate(compiled(tmp_path, source), 30, 1).diagnostics} == {"peeking"}
    assert '"code": "peeking"' in simulated(tmp_path, source).stdout


def test_a_strategy_may_read_a_roll_that_its_seat_was_told(tmp_path):
    source = """
        procedure play:
          let die = roll(d6)
          log "It is {die}."
          red chooses pick in 1..6 where pick > 0 or die > 0
          if pick == die: red wins "same"
          blue wins "other"
        strategy "Copy":
          choose pick when me knows die and pick == die
    """
    assert '"red": 30' in simulated(tmp_path, source).stdout


def logs(folder, source, seed=1):
    match = Match(compiled(folder, source), seed, listeners=(None, "red", "blue"))
    match.play_out()
    return match.log("red"), match.log("blue"), match.log()


@pytest.mark.parametrize(
    ("line", "for_red", "for_blue"),
    [
        ('log "{plan}"', ["7"], ["?"]),
        ('log "{plan + 0}"', ["7"], ["?"]),
        ('let copy = plan\n  log "{copy}, not {1}"', ["7, not 1"], ["?, not 1"]),
        ('log "large" if plan > 4 else "small"', ["large"], ["?"]),
        ('if plan > 4: log "Large."', ["Large."], []),
        ('let total = roll(d1) + plan\n  log "{total}"', ["8"], ["?"]),
        ('let die = roll(d1)\n  plan = die\n  log "{die}"', ["1"], ["?"]),
        ('log "{openly(plan + 0)}"', ["7"], ["7"]),
        ('log "{openly(plan)}" to blue\n  log "{plan}, {plan * 2}"', ["7, 14"], ["7", "7, 14"]),
        ('log "{openly(plan)}" to blue\n  plan = roll(d1)\n  log "{plan}"', ["1"], ["7", "?"]),
    ],
)
def test_text_hides_a_secret_from_those_who_do_not_know_it(tmp_path, line, for_red, for_blue):
    source = f'var plan: 0..9, seen by red\nprocedure play:\n  plan = 6 + roll(d1)\n  {line}\n  draw "over"'
    assert logs(tmp_path, source)[:2] == (for_red, for_blue)


def test_a_card_that_is_told_and_then_hidden_is_told_only_to_its_holder(tmp_path):
    steps = '  let card = top_card(pack)\n  log "{card}"\n  red.hand += card\n  draw "over"'
    red, blue, spectator = logs(tmp_path, PACK + "procedure play:\n  fill_deck(pack)\n" + steps)
    assert red == spectator != ["?"] == blue


def test_a_card_that_is_turned_up_is_told_to_all(tmp_path):
    steps = '  let card = top_card(pack)\n  log "{card}"\n  draw "over"'
    red, blue, spectator = logs(tmp_path, PACK + "procedure play:\n  fill_deck(pack)\n" + steps)
    assert red == blue == spectator != ["?"]


def test_a_saying_hides_a_secret(tmp_path):
    source = """
        table Spot: north, south
        field Spot.gold: 0..9, hidden
        procedure play:
          for spot in Spot: spot.gold = roll(d6)
          blue chooses spot in Spot saying "dig for {spot.gold * 2} gold"
          draw "over"
    """
    session = Session.start(compiled(tmp_path, source), ["blue"])
    assert [option.saying for option in session.prompt("blue").options] == ["dig for ? gold"] * 2


def test_an_obvious_choice_from_a_hidden_hand_is_heard_like_any_other(tmp_path):
    source = (
        PACK.replace("| deck |", "| deck | copies |").replace("| pack |", "| pack | 2 |")
        + "procedure play:\n  fill_deck(pack)\n  deal(pack, 2)\n"
        + '  red chooses card in red.hand unless obvious\n  draw "over"'
    )
    heard = [
        [any("choose" in line for line in log) for log in logs(tmp_path, source, seed)] for seed in range(20)
    ]
    assert {(red, blue) for red, blue, _ in heard} == {(True, True), (False, True)}


PROBE = """
table Spot: a, b, c, d, e, f, g, h, i, j, k, l
var mine: Spot = a, seen by blue
var steps: 0..9
window acting
value mined(spot: Spot) = openly(mine == spot)
action probe(spot in Spot) during acting: {}
action walk during acting: steps += 1
procedure play:
  mine = random(Spot)
  offer acting to red until pass
  draw "over"
"""


@pytest.mark.parametrize(
    "peek",
    [
        'log "{spot}: {openly(mine == spot)}" to actor',
        'log "{spot}: {mined(spot)}" to actor',
        "\n  if mine == spot: steps += 1",
        "\n  if mined(spot): steps += 1",
        "show mine to actor",
    ],
)
def test_no_peek_can_be_taken_back_whatever_it_found(tmp_path, peek):
    game, refusals = compiled(tmp_path, PROBE.replace("{}", peek)), set()
    for spot in "abcdefghijkl":
        session = Session.start(game, game.seats, seed=1)
        session.choose("red", ["probe", spot])
        refusals.add(session.undo_refusal("red"))
        session.choose("red", ["walk"])
        assert session.undo_refusal("red") is None
    assert len(refusals) == 1 and None not in refusals


def test_a_second_look_at_what_is_remembered_can_be_taken_back(tmp_path):
    game = compiled(tmp_path, PROBE.replace("{}", "show mine to actor"))
    session = Session.start(game, game.seats)
    session.choose("red", ["probe", "a"])
    session.choose("red", ["probe", "b"])
    assert session.undo_refusal("red") is None


def test_a_game_with_no_secrets_keeps_no_memory():
    with_it, without = (pipeline.load("classics/pig", knows=knows) for knows in (True, False))
    assert with_it.code == without.code


def test_following_knowledge_changes_no_game():
    played = []
    for knows, follow in ((True, 0), (True, 1), (True, 2), (False, 0)):
        match = Match(pipeline.load("castle-quest", knows=knows), 3, started=False)
        match.machine[Slot.FOLLOW] = follow
        match.play_out()
        played.append(match.log())
    assert all(log == played[0] for log in played)


@pytest.mark.parametrize("optimize", [True, False])
def test_what_is_masked_does_not_hang_on_an_optimization(tmp_path, optimize):
    source = """
        var plan: yes/no, hidden
        piece Man up to 12:
          owner: Side
        var suspect: Side = red, hidden
        procedure play:
          plan = roll(d2) == 1
          suspect = random(Side)
          log "{count(man in Man where man.owner == suspect)}"
          new Man(owner: red)
          log "{count(man in Man where plan and man.owner == blue)}"
          draw "over"
    """
    game = pipeline.load(game_file(tmp_path, source), optimize=optimize)
    assert Match(game, listeners=("blue",)).log("blue") == ["0", "?"]
