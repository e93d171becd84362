"""What a seat still knows, as views, the table, `why`, PettingZoo and `resample` give it."""

import json
import random
import re
import subprocess
import sys

import pytest
from scratch import command, compiled, game_file

import scenarist
from scenarist.cli import menus
from scenarist.matches.match import Match
from scenarist.pettingzoo import env
from scenarist.table.scene import svg
from scenarist.table.scene.model import Figure, Pile
from scenarist.table.scene.reading import scene_of
from scenarist.table.session import Refused, Session
from scenarist.web.table import Table

CARDS = """
table Card: ace, king, queen, jack
field Side.hand: list of Card up to 4, seen by it
field Side.badges: set of Card, seen by it
var deck: list of Card up to 4, hidden
var gift: Card = ace
var vault: 0..9, hidden
var safe: 0..9, hidden
value loot = vault + 1
value is_counted(side: Side) = side knows vault
value is_open(side: Side) = side sees vault
value savings = safe + 1
procedure play:
  vault = random(1..9)
  safe = random(1..9)
  show vault to red
  repeat 2: blue.hand += random(Card)
  gift = queen
  blue.hand += gift
  gift = king
  blue.badges += gift
  deck = [queen, ace, queen]
  shuffle deck
  red chooses wish in 1..2
  blue secretly chooses plan in 1..3
  red chooses last in 1..2
  if loot + savings > 12: red wins "greed"
  draw "over"
"""
DISPLAY = """
display:
  put "Vault: {vault}"
  put "Counted" when is_counted(red)
"""


@pytest.fixture(scope="module")
def cards(tmp_path_factory):
    return game_file(tmp_path_factory.mktemp("cards"), CARDS)


def test_a_view_holds_what_the_seat_remembers(cards):
    state = scenarist.load(cards).start(seed=1)
    red, vault = state.view("red").fields, state.view(None).fields["vault"]
    assert red["vault"] == {"hidden": True, "remembered": vault}
    assert red["safe"] == state.view("blue").fields["vault"] == {"hidden": True}
    assert red["deck"] == {"hidden": True, "count": 3, "remembered": ["ace", "queen", "queen"]}
    assert red["Side.hand"]["blue"] == {"hidden": True, "count": 3, "remembered": ["queen"], "positions": [3]}
    assert red["Side.badges"]["blue"] == {"hidden": True, "count": 1, "remembered": ["king"]}


def test_an_observation_ends_with_what_is_remembered(cards):
    table = env(cards)
    table.reset(seed=1)
    seen, layout = table.observe("red")["observation"], table.layout
    vault = scenarist.load(cards).start(seed=1).view(None).fields["vault"]
    assert list(seen[layout["vault"]]) == [2, 0]
    assert list(seen[layout["remembered vault"]]) == [1, vault]
    assert list(seen[layout["remembered safe"]]) == [0, 0]
    assert list(seen[layout["remembered deck"]]) == [3, 1, 3, 3, 0, 0, 0, 0, 0]
    assert list(seen[layout["remembered Side.hand"]]) == [0] * 9 + [1, 3, 0, 0, 0, 3, 0, 0, 0]
    assert list(seen[layout["remembered Side.badges"]]) == [0] * 5 + [1, 0, 1, 0, 0]
    assert sorted(layout, key=lambda name: (name.startswith("remembered "), layout[name].start)) == [*layout]


def test_why_uses_what_is_remembered_and_nothing_else(tmp_path):
    session = Session.start(compiled(tmp_path, CARDS + DISPLAY), ["red", "blue"], seed=1)
    vault = session.view(None).fields["vault"]

    def why(seat, question):
        return next(session.why(seat, question)[0].lines())

    assert why("red", "loot") == f"loot is {vault + 1}"
    assert "cannot see" in why("blue", "loot")
    assert "cannot see" in why("red", "savings")
    assert why("red", "is counted") == "is_counted(Red) is yes"
    assert why("red", "is open") == "is_open(Red) is no"
    assert why("blue", "is counted") == "is_counted(Blue) is no"


@pytest.mark.parametrize("display", ["", DISPLAY])
def test_the_terminal_marks_what_is_remembered(tmp_path, display):
    file = game_file(tmp_path, CARDS + display)
    call = [sys.executable, "-m", "scenarist", "play", file, "--seed", "1", "--save", tmp_path / "game.json"]
    said = subprocess.run(call, input="", capture_output=True, text=True, timeout=300, check=True).stdout
    assert (
        len(re.findall(r"[Vv]ault: \d", said)) == len(re.findall(r"[Vv]ault: \d \(remembered\)", said)) == 1
    )
    assert "deck: Ace and Queen \u00d72, order unknown" in said
    assert "hand: Queen at position 3 and 2 unknown" in said
    assert ("Out of sight, but remembered:" in said) == bool(display)


@pytest.mark.parametrize(
    "looks",
    [
        "",
        'look: pile "Deck": deck\nlook: figure "Vault": vault\nlook of side in Side: pile "Hand": side.hand',
    ],
)
def test_the_page_shows_remembered_cards_with_or_without_looks(tmp_path, looks):
    match = Match(compiled(tmp_path, CARDS + looks), 1)
    seen, vault = scene_of(match.machine, 1), match.view().fields["vault"]
    assert Figure("Vault", f"{vault} (remembered)") in seen.table.figures
    assert seen.table.piles == [
        Pile("Deck", ("Card:ace", "Card:queen", "Card:queen"), "remembered, order unknown")
    ]
    assert seen.things["Side:blue"].piles[0] == Pile("Hand", (None, None, "Card:queen"), "remembered")
    rest = seen.things["remembered"].figures if "remembered" in seen.things else []
    assert rest == [Figure("Blue", "badges: King")] * bool(looks)


KEEPERS = """
table Gem: opal, ruby, jade
field Gem.keeper: Side = red, seen by it.keeper
field Gem.worth: 0..9, seen by it.keeper
procedure play:
  for gem in Gem:
    blue secretly chooses keeper in Side
    gem.keeper = keeper
    gem.worth = random(1..9)
  show ruby.keeper to red
  red chooses wish in Gem
  draw "over"
look of gem in Gem:
  shape: "square", column: position(gem), row: 1
  note: "seen" when viewer sees gem.keeper
  note: "priced" when viewer sees gem.worth
  badge: gem.keeper when viewer knows gem.keeper
  owner: gem.keeper
"""


@pytest.mark.parametrize("engine", ["wasm", "python"])
def test_a_look_is_right_about_what_its_viewer_sees_and_knows(tmp_path, engine):
    match = Match(compiled(tmp_path, KEEPERS), engine=engine)
    for keeper in ("red", "blue", "blue"):
        match.choose(keeper)
    view, seen = match.view("red"), scene_of(match.machine, 1)
    assert [(gem.notes, gem.badges, gem.owner, gem.is_remembered) for gem in seen.places] == [
        (["seen", "priced"], ["Red"], "Side:red", False),
        ([], ["Blue"], "Side:blue", True),
        ([], [], "", False),
    ]
    assert svg.board(seen).count('class="remembered"') == 1
    assert match.view("red") == view


def test_an_option_says_what_is_remembered_of_it(tmp_path):
    session = Session.start(compiled(tmp_path, KEEPERS), ["red", "blue"])
    for keeper in ("red", "blue", "blue"):
        session.choose("blue", [keeper])
    options = Table(session).state("red")["prompt"]["options"]
    assert [option["memory"] for option in options] == [None, "remembered: keeper Blue", None]
    assert "wish [remembered: keeper Blue]" in "".join(menus.lines(menus.numbered(session.prompt("red")), 80))


SPIES = """
grid Cell(x: 1..3, y: 1..1)
piece Man up to 6:
  owner: Side
  at: Cell
  pay: 1..9, seen by it.owner
describe man: Man as "a man"
look of man in Man: shape: "block", in: man.at, owner: man.owner, pips: man.pay
procedure play:
  for cell in [a1, a1, b1, c1]: new Man(owner: blue, at: cell, pay: random(1..9))
  blue chooses runner in Man where runner.at == a1
  runner.at = c1
  red chooses victim in Man where victim.at != a1
  log "The man in {victim.at} falls."
  remove victim
  red chooses wish in 1..2
  draw "over"
"""


def test_the_page_is_the_same_whichever_of_two_like_pieces_has_moved(tmp_path):
    game, pages = compiled(tmp_path, SPIES), set()
    for seed, which in [(seed, which) for seed in range(4) for which in (0, 1)]:
        table = Table(Session.start(game, game.seats, seed=seed))
        asked = table.state("blue")
        table.choose("blue", asked["token"], [asked["prompt"]["options"][which]["answer"]])
        before = table.state("red")
        victim = next(option for option in before["prompt"]["options"] if option["where"] == "b1")
        assert f'data-things="{victim["things"][0]}"' in before["board"]
        with pytest.raises(Refused, match="'Man 1' is not offered"):
            table.options("red", before["token"], ["Man 1"])
        after = table.choose("red", before["token"], [victim["answer"]])
        assert "The man in b1 falls." in after["log"]
        pages.add(json.dumps([before, after]))
    assert len(pages) == 1


PLOTS = """
field Side.spent: 0..9, seen by it
window plotting
action plot secretly during plotting:
  require actor.spent < 9
  actor.spent += 1
procedure play:
  offer plotting to red until pass
  blue chooses wish in 1..1
  draw "over"
"""


def test_a_told_game_counts_only_the_seats_own_decisions_and_has_no_seed(tmp_path):
    file = game_file(tmp_path, PLOTS)
    game, seeds = compiled(tmp_path, PLOTS), {}
    for seed in range(20):
        (match := Match(game, seed)).play_out()
        seeds[match.decisions] = seed
    told = [
        command("run", file, "--view", "blue", "--json", "--seed", seeds[n]).stdout
        for n in sorted(seeds)[-2:]
    ]
    assert told[0] == told[1]
    assert (json.loads(told[0])["decisions"], json.loads(told[0])["seed"]) == (1, None)
    unseeded = command("run", file, "--view", "blue", "--max-decisions", 1)
    assert re.fullmatch(r"Seed \d+\.\n", unseeded.stderr)
    assert not re.search(r"\d", unseeded.stdout)


def whole(state, seats):
    return (
        [state.view(seat) for seat in (None, *seats)],
        state.seed,
        state.decisions,
        state.seat,
        state.result,
    )


def played_out(state):
    while state.seat:
        state.apply(state.options()[-1])
    return state


@pytest.mark.parametrize("decisions", [0, 1, 2, 3])
def test_states_that_look_the_same_are_resampled_alike(cards, decisions):
    game, alike = scenarist.load(cards), {}
    for seed in range(40):
        state = game.start(seed)
        for answer in [1, seed % 3 + 1, 1][:decisions]:
            state.apply(answer)
        before, copy = whole(state, game.seats), state.resample("red", 5)
        assert (copy.view("red"), copy.result, copy.seed) == (state.view("red"), state.result, 5)
        assert copy.view(None).log == copy.view("blue").log == []
        found = whole(copy, game.seats), whole(played_out(copy), game.seats)
        assert alike.setdefault(repr((state.view("red"), state.result)), found) == found
        assert whole(state, game.seats) == before
    assert len(alike) < 20
    dealt = [state.resample("red", seed).view(None).fields for seed in range(30)]
    assert {fields["vault"] for fields in dealt} == {state.view(None).fields["vault"]}
    assert len({fields["safe"] for fields in dealt}) > 3


@pytest.mark.parametrize("block", ["draft by blue:\n    let side = blue", "simultaneously for side in Side:"])
def test_a_seat_can_resample_while_another_acts_in_private(tmp_path, block):
    body = f"""
field Side.bid: 0..9
procedure play:
  {block}
    repeat 2:
      side chooses more in 1..4
      side.bid += more
  draw "over"
"""
    game, copies = scenarist.load(game_file(tmp_path, body)), []
    for more in (1, 4):
        state = game.start(more)
        waiting = next(seat for seat in game.seats if seat != state.seat)
        state.apply(more)
        copy = state.resample(waiting, 1)
        assert copy.view(waiting) == state.view(waiting)
        copies.append((whole(copy, game.seats), whole(played_out(copy), game.seats)))
    assert copies[0] == copies[1]


def test_resample_says_when_no_guess_fits(tmp_path):
    body = """
var code: 1..900000, hidden
procedure play:
  code = 1000 * random(1..800) + random(1..999)
  red chooses wish in 1..2
  draw "over"
display: put "{openly(code + 1)}"
"""
    state = scenarist.load(game_file(tmp_path, body)).start(1)
    with pytest.raises(ValueError, match="guesses at the secrets gives 'red' the view and options"):
        state.resample("red", 1)
    for wrong in ("green", None):
        with pytest.raises(ValueError, match="seat"):
            state.resample(wrong, 1)


@pytest.mark.parametrize("name", ["classics/kuhn-poker", "examples/deck-builder", "drakon"])
def test_bundled_games_can_be_resampled_for_every_seat(name, full):
    game, dice = scenarist.load(name), random.Random(1)
    state = game.start(1)
    for step in range(60 if full else 4):
        for seat in game.seats:
            copy = state.resample(seat, step)
            assert copy.view(seat) == state.view(seat)
            assert state.seat != seat or set(copy.options()) == set(state.options())
        if not state.seat:
            break
        state.apply(dice.choice(state.options()))
