"""Each line that gives a secret away is marked with what it does. Every other line must pass."""

import re
from textwrap import dedent

import pytest
from scratch import compiled, findings, write

from scenarist import pipeline
from scenarist.front import sources
from scenarist.matches.match import Match

CODES = ("secret-in-text", "secret-in-field", "secret-in-options", "secret-in-wait", "secret-in-question")
WORLD = """
table Kind(cost: 1..9):
  | name | cost |
  | spy  | 1    |
  | tank | 5    |
var battle: yes/no
piece Man up to 4:
  owner: Side
  kind: Kind, seen by it.owner
  face_up: yes/no
  steps: 0..4, seen by everyone if it.face_up or battle else it.owner
var deck: list of Kind up to 9, hidden
var discards: list of Kind up to 9
var plan: 0..9, seen by red
var score: number
field Side.hand: list of Kind up to 9, seen by it
window turn
"""
CASES = {
    "a query does not narrow down the pieces of the loop around it": """
        action inspect(one in Man where one.face_up) during turn:
          for man in Man:
            blue may choose bet in 1..2 where bet == 1 or man.steps > 1  # options
        procedure play: offer turn to red
    """,
    "to show some rows, or a figure for each, is not to show the field": """
        value strongest gives Man or none = first(man in Man preferring highest man.kind.cost)
        procedure play:
          for side in Side: show count(man in Man where man.owner == side and man.kind == spy)
          for man in Man where man.face_up: show man.kind
          show strongest
          score = strongest.kind.cost  # field
          for man in Man: score = man.kind.cost  # field
          for man in Man: show man.kind
          for man in Man: score = man.kind.cost
    """,
    "a choice that is skipped when it is obvious": """
        var spies: set of Kind, seen by red
        procedure discard(side: Side):
          side chooses card in side.hand unless obvious  # wait
          side.hand -= card
        procedure play:
          discard(red)
          red secretly chooses kept in red.hand unless obvious
          red chooses any_spy in spies unless obvious
          red chooses cheap in spies where cheap.cost < 3 unless obvious  # wait
          red chooses top in discards unless obvious
          simultaneously for side in Side:
            side chooses laid in side.hand unless obvious
          show red.hand
          red chooses known in red.hand unless obvious
    """,
    "one question on two ways": """
        procedure ask(side: Side): side chooses cup in 1..3  # question
        procedure early:
          if plan > 4:
            blue chooses door in 1..3  # question
            return
          blue chooses door in 1..3
        procedure play:
          if plan > 4:
            log "Large." to red
            blue chooses pick in 1..3  # question
          else:
            blue chooses pick in 1..3
          if plan > 4: ask(blue)
          else: ask(blue)
          early()
    """,
    "ways that the side can tell apart": """
        procedure play:
          if plan > 4: red chooses pick in 1..3
          else: red chooses pick in 1..3
          if score > 4: blue chooses pick in 1..3
          else: blue chooses pick in 1..3
          if plan > 4: blue chooses pick in 1..3
          else: blue chooses door in 1..3
          if plan > 4:
            score += 1
            blue chooses pick in 1..3
          else: blue chooses pick in 1..3
          if plan > 4: blue chooses pick in 1..3 saying "flee by {pick}"
          else: blue chooses pick in 1..3 saying "enter by {pick}"
          if plan > 4: plan = 0
          blue chooses last in 1..3
    """,
    "one question in two secret actions": """
        action feint secretly during turn:
          blue chooses guard in 1..2  # question
        action strike secretly during turn:
          blue chooses guard in 1..2
          score += guard
        action rest secretly during turn: actor chooses bed in 1..2
        action sleep secretly during turn: actor chooses bed in 1..2
        procedure play: offer turn to red
    """,
    "a copy that stands while another side decides": """
        var note: 0..9, seen by blue
        procedure copy:
          note = plan  # field
        procedure ask: blue chooses pick in 1..3
        procedure pass_on:
          note = plan
          red secretly chooses next in 0..9
          plan = next
        procedure at_once:
          note = plan  # field
          offer turn to blue or pass
          plan = 0
        procedure play:
          pass_on()
          at_once()
          copy()
          ask()
          plan = roll(d6)
    """,
    "a card that one procedure tells and its caller hides": """
        procedure drawn gives Kind or none:
          let card = take(deck)
          log "{card} is drawn."  # text
          return card
        procedure dealt(side: Side) gives Kind or none:
          let card = take(deck)
          log "{card} is dealt." to side  # text
          return card
        procedure own(side: Side) gives Kind or none:
          let card = take(deck)
          log "{card} is dealt." to side
          return card
        procedure turned gives Kind or none:
          let card = take(deck)
          log "{card} is turned up."
          return card
        procedure announce(card: Kind or none): log "{card} is drawn."  # text
        procedure whisper(card: Kind or none, side: Side): log "{card} is drawn." to side
        procedure play:
          red.hand += drawn()
          let second = dealt(blue)
          red.hand += second
          red.hand += own(red)
          discards += turned()
          let prize = turned()
          blue chooses bid in 1..3
          red.hand += prize
          let card = take(deck)
          announce(card)
          red.hand += card
          let other = take(deck)
          whisper(other, red)
          red.hand += other
    """,
    "what is shown is known until it changes": """
        procedure replan: plan = roll(d6)
        procedure spy_out(side: Side):
          replan()
          show plan to side
        procedure play:
          let old = plan
          show plan to blue
          log "{plan + 1}" to blue
          replan()
          log "{old}" to blue
          log "{plan + 1}" to blue  # text
          spy_out(blue)
          log "{plan + 1}" to blue
          repeat 2:
            log "{plan + 1}" to blue  # text
            plan = roll(d6)
          log "{plan + 1}" to blue  # text
          if score > 0: show plan
          score = plan  # field
          let copy = plan
          show copy
          score = copy
    """,
    "a hand that is shown may be chosen from": """
        procedure rob(side: Side):
          side chooses card in red.hand
          red.hand -= card
        procedure play:
          show red.hand to blue
          repeat 2: rob(blue)
          red.hand += take(deck)
          blue chooses card in red.hand  # options
    """,
    "to show one member is not to show the list": """
        procedure play:
          show first(deck) to blue
          log "{first(deck).cost}" to blue
          log "{first(deck).cost}" to red  # text
          log "{last(deck).cost}" to blue  # text
          shuffle deck
          log "{first(deck).cost}" to blue  # text
          let card = take(deck)
          show card
          red.hand += card
    """,
    "'knows' guards a field or a name": """
        procedure tell(figure: number):
          log "{figure if blue knows figure else 0}" to blue
        procedure play:
          tell(plan)
          let copy = plan
          log "{plan + 1 if viewer knows plan else 0}"
          log "{copy if viewer knows copy else 0}"
          log "{copy if red knows copy else 0}"  # text
          log "{plan + 1 if viewer knows score else 0}"  # text
    """,
    "a bare field is masked, and what is worked out is not": """
        procedure play:
          log "{plan} {first(Man).kind.cost} {red.hand}"
          log "{plan + 1}"  # text
          let copy = plan
          log "{copy}"  # text
          log "{copy}" to red
          log "{copy}" to blue  # text
          score = copy * 2  # field
          score = openly(copy)
          log "{openly(copy)}"
    """,
    "every row may be revealed by name": """
        field Side.bid: 0..5, seen by it
        procedure play:
          reveal red.bid
          for side in Side: log "{2 * side.bid}"  # text
          reveal blue.bid
          for side in Side: log "{2 * side.bid}"
    """,
    "values, parameters and results": """
        value doubled = plan * 2
        value size gives text = "large" if plan > 4 else "small"
        procedure tell(figure: number): log "It is {figure}."
        procedure peek gives number: return plan
        procedure play:
          log "{doubled}"  # text
          log "{size}"  # text
          tell(3)
          tell(plan)  # text
          score = peek()  # field
    """,
    "rules": """
        value bonus gives number = 0
        rule planning "Plans help": modify bonus + plan
        procedure step(figure: number): nothing
        rule counting "Steps score":
          after step(figure): score += figure
        procedure play:
          log "{bonus}"  # text
          step(plan)  # field
    """,
    "a rule may act on a secret": """
        procedure play:
          if plan > 4: score += 1
          for man in Man where man.kind == spy:
            log "{man} is caught."
            remove man
    """,
    "a condition that only picks a line tells its secret": """
        procedure play:
          if plan > 4: log "Large."  # text
          if plan > 4: log "Large." to red
          if plan > 4: log "It is {openly(plan)}."
          for man in Man where man.kind == spy: log "{man} is a spy."  # text
          for man in Man where man.kind == spy: log "{man} is a spy." to man.owner
    """,
    "a private block keeps only the secrets of its own side": """
        field Side.tally: number
        procedure play:
          simultaneously for side in Side:
            for own in Man where own.owner == side:
              log "{own.kind.cost * 2}"
              side.tally += own.kind.cost
            for man in Man: log "{man.kind.cost * 2}"  # text
            for man in Man: side.tally += man.kind.cost  # field
            log "{plan + 1}"  # text
            if side == red: log "{plan + 1}"
    """,
    "a row of a table that has owners": """
        table Road: high, low
        field Road.keeper: Side or none
        field Side.road: Road or none, seen by red
        procedure play:
          for spy in Side: spy chooses bet in 1..2 where bet == 1 or red.road == first(Road)  # options
    """,
    "the size of a list is public": """
        procedure play:
          log "{count(deck)} {any(red.hand)} {deck == []}"
          log "{count(card in deck where card == spy)}"  # text
          log "{first(deck)}"  # text
          score = count(man in Man where man.owner == red)
    """,
    "reveal, conceal and sees": """
        procedure show: reveal plan
        procedure play:
          if blue sees plan: log "{plan + 1}" to blue
          if score > 0: reveal plan
          log "{plan + 1}"  # text
          show()
          log "{plan + 1}"
          conceal plan
          log "{plan + 1}"  # text
          reveal plan to blue
          log "{plan + 1}"
          for man in Man: reveal man.kind
          score = sum(man.kind.cost for man in Man)
    """,
    "a flag that records a reveal": """
        var known: yes/no
        procedure play:
          if score > 0:
            reveal plan
            known = yes
          if known: log "{plan + 1}"
    """,
    "a field that is open at times": """
        procedure fight(man: Man): log "{man.steps * 2}"
        procedure play:
          for man in Man:
            log "{man.steps * 2}"  # text
            if man.face_up: log "{man.steps * 2}"
          battle = yes
          fight(first(Man))
          battle = no
          score = first(Man).steps  # field
    """,
    "options": """
        procedure play:
          for side in Side:
            side chooses own in Man where own.kind == spy and own.owner == side
            side chooses anyone in Man where anyone.kind == spy  # options
            side chooses foe in Man where foe.owner != side and foe.kind == spy  # options
            side chooses card in side.hand
            side chooses loot in side_after(side).hand  # options
          red chooses low in 0..plan
          blue chooses high in 0..plan  # options
          red chooses top in deck  # options
    """,
    "actions": """
        value men(side: Side) = man in Man where man.owner == side
        action train(man in men(actor) where man.kind == tank) during turn saying "train {man}": nothing
        action arrest(man in Man - men(actor)) during turn:
          require man.kind == spy  # options
        action boast during turn saying "hold {sum(card.cost for card in actor.hand)}":  # text
          nothing
        action lay(card in actor.hand) during turn saying "lay {card}":
          actor.hand -= card
          discards += card
        action bury(card in actor.hand) secretly during turn saying "bury {card}":
          actor.hand -= card
          log "{actor} buries {card}."  # text
        procedure play:
          for side in Side: offer turn to side
    """,
    "cards that are drawn, turned up, stolen and discarded": """
        procedure discard(side: Side, card: Kind):
          discards += card
          side.hand -= card
        procedure play:
          let open = take(deck)
          log "{open} is turned up."
          let drawn = take(deck)
          red.hand += drawn
          log "{drawn}" to red
          log "{drawn}"  # text
          let stolen = random(red.hand)
          red.hand -= stolen
          blue.hand += stolen
          log "{stolen}" to red
          for card in blue.hand: discard(blue, card)
          discards += red.hand
          red.hand = []
    """,
    "a rule may be what takes a card out of its hand": """
        procedure lay(card: Kind): log "{card} is laid."
        rule laying "A laid card is spent":
          after lay(card): red.hand -= card
        procedure play: lay(first(red.hand))
    """,
    "what is told and then hidden": """
        var envelope: Kind or none, hidden
        procedure top gives Kind or none: return take(deck)
        procedure give(side: Side, card: Kind): side.hand += card
        procedure play:
          let card = take(deck)
          log "Red draws {card}."  # text
          log "It costs {card.cost}." to blue  # text
          log "You draw {card}." to red
          red.hand += card
          for side in Side:
            let next = top()
            log "{side} draws {next}."  # text
            if next == none: skip
            give(side, next)
            log "{next}" to side
          let quiet = take(deck)
          give(blue, quiet)
          log "{quiet}"  # text
          let culprit = take(deck)
          log "{culprit} did it."  # text
          if culprit != none: envelope = culprit
          let pips = roll(d6)
          log "Red plans {pips}."  # text
          plan = pips
    """,
    "a card that was turned up may go into a hand": """
        var trump: Kind or none
        table Pack: small
        field Pack.pile: list of Kind up to 9, hidden
        field Kind.back: Pack or none
        procedure bid gives Side:
          red chooses side in Side
          return side
        procedure play:
          let lot = take(deck)
          log "{lot} is for sale."
          let buyer = bid()
          log "{buyer} takes {lot}."
          buyer.hand += lot
          log "{buyer} now has {lot}."
          let offered = take(deck)
          log "{offered} is offered."
          blue chooses taker in Side
          taker.hand += offered
          let tried = take(deck)
          log "{tried} is turned up."
          if tried == spy: red.hand += tried
          else: discards += tried
          let last = take(deck)
          log "{last} is trumps."
          trump = last
          red.hand += last
          let cut = take(deck)
          log "{cut} is cut, and goes under."
          deck += cut
          let shown = take(deck)
          log "Red shows {openly(shown)}."
          red.hand += shown
          log "Red keeps {shown}."
          let unnamed = take(deck)
          log "Red draws {"nothing" if unnamed == none else "a card"}."
          red.hand += unnamed
          let backed = take(small.pile)
          log "Red draws from {backed.back}."
          red.hand += backed
          let open = take(discards)
          log "Red picks up {open}."
          red.hand += open
          let purse = roll(d6)
          log "Red has {purse} to spend."
          plan = purse
          red secretly chooses price in 0..plan
          plan -= price
          let stolen = random(red.hand)
          log "Blue steals {stolen}."
          red.hand -= stolen
          blue.hand += stolen
    """,
    "a copy in a field that another side sees": """
        var note: 0..20, seen by blue
        var diary: 0..20, seen by red
        var vault: 0..20, hidden
        field Side.role: Kind or none, seen by it
        field Side.clues: list of Kind up to 9, seen by it
        procedure jot(figure: 0..9): note = figure
        procedure play:
          plan = roll(d6)
          note = plan  # field
          diary = plan * 2
          vault = plan
          diary = vault  # field
          jot(plan)  # field
          note = openly(plan)
          blue.role = red.role  # field
          for side in Side:
            side.clues += side.role
            side.clues += side_after(side).role  # field
          red secretly chooses figure in 0..5
          diary = figure
          note = figure  # field
          new Man(owner: red, kind: red.role)
          new Man(owner: blue, kind: red.role)  # field
          reveal plan to blue
          note = plan
    """,
    "what is dealt, handed over or paid is no copy": """
        field Side.role: Kind or none, seen by it
        field Side.passed: Kind or none, seen by it
        field Side.gift: Kind or none, seen by it
        field Side.gold: 0..99, seen by it
        procedure swap(one: Side, other: Side):
          let role = one.role
          one.role = other.role
          other.role = role
          let hand = one.hand
          one.hand = other.hand
          other.hand = hand
        procedure pass_round:
          for side in Side: side.passed = side.role
          for side in Side: side.role = side_before(side).passed
        procedure hand_over:
          blue.gift = red.gift
          red.gift = none
        procedure play:
          red.role = deck[1]
          blue.role = deck[2]
          swap(red, blue)
          pass_round()
          hand_over()
          for side in Side:
            side secretly chooses card in side.hand
            side_after(side).gift = card
            side.hand -= card
          for side in Side: side.hand += side_after(side).gift
          blue.gold += red.gold
          blue.gold = blue.gold + red.gold / 2
    """,
    "to open one piece is not to open all": """
        var captive: Man or none
        procedure enlist gives Man: return new Man(owner: blue, kind: spy)
        procedure show(man: Man): man.face_up = yes
        action inspect(one in Man where one.face_up) during turn:
          log "{one.steps * 2}"
          for man in Man: log "{man.steps * 2}"  # text
          for man in Man:
            if man.face_up: log "{man.steps * 2}"
          for man in Man:
            if man == one: log "{man.steps * 2}"
          let strong = man in Man where man.steps > 2
          for man in strong where man.face_up: log "{man} is strong."
        procedure play:
          offer turn to red
          if all(man.face_up for man in Man): score = sum(man.steps for man in Man)
          if not any(man in Man where not man.face_up):
            for man in Man: log "{man.steps * 2}"
          let fort = new Man(owner: red, kind: tank)
          fort.face_up = yes
          log "{fort.steps * 2}"
          captive = enlist()
          captive.face_up = yes
          score = sum(man.steps for man in Man)  # field
          for man in Man: show(man)
          score = sum(man.steps for man in Man)
    """,
    "a battle opens only the pieces that are in it": """
        table Place: hill, dale
        var front: Place or none
        piece Scout up to 4:
          owner: Side
          at: Place
          wits: 0..4, seen by everyone if it.at == front else it.owner
        procedure bring(scout: Scout): scout.at = hill
        procedure parade:
          for scout in Scout:
            bring(scout)
            log "{scout.wits * 2}"
          for scout in Scout: log "{scout.wits * 2}"
        procedure play:
          first(Scout).at = hill
          front = hill
          for scout in Scout where scout.at == hill: log "{scout.wits * 2}"
          for scout in Scout: log "{scout.wits * 2}"  # text
          if score > 0: parade()
          for scout in Scout: scout.at = hill
          for scout in Scout: log "{scout.wits * 2}"
    """,
    "a private block of a side that is passed in": """
        field Side.tally: number
        action drill(man in Man where man.owner == actor) during turn: nothing
        rule drilling "Drill counts":
          after drill: actor.tally += plan  # field
          after drill when actor == red: actor.tally += plan
        procedure muster(side: Side):
          draft by side: side.tally += plan
        procedure march(side: Side):
          draft by side: side.tally += plan  # field
        procedure play:
          muster(red)
          march(blue)
          simultaneously for side in Side: offer turn to side
    """,
    "secret choices and private blocks": """
        field Side.bid: 0..5
        procedure play:
          red secretly chooses figure in 0..5
          red.bid = figure  # field
          simultaneously for side in Side:
            side secretly chooses bid in 0..5
            side.bid = bid
            log "{side} bids {bid}."
          log "{red.bid} against {blue.bid}"
    """,
    "a secret that comes round a loop": """
        procedure play:
          let last = 0
          repeat 2:
            log "{last}"  # text
            last = plan
    """,
    "descriptions and the display": """
        describe man: Man as "{man.kind.cost * 2}" if viewer sees man.kind else "someone"
        display:
          put "{plan + 1}" when viewer == none or viewer == red
          put "{plan + 1}"  # text
          put "a large plan" when plan > 4  # text
    """,
}


@pytest.mark.parametrize("case", CASES)
def test_just_the_marked_lines_give_a_secret_away(case, tmp_path):
    body = WORLD.strip() + dedent(CASES[case])
    lines = enumerate(body.splitlines(), 3)
    marked = [
        (number, f"secret-in-{mark[1]}") for number, line in lines if (mark := re.search(r"# (\w+)", line))
    ]
    found = findings(tmp_path, body, *CODES)
    assert [(one.place.line, one.code) for one in found if one.code in CODES] == marked, found


def test_openly_shows_a_hidden_field_and_leaves_it_hidden(tmp_path):
    body = """
        var plan: 0..9 = 7, hidden
        var deck: set of Side = [red], hidden
        procedure play:
          log "{plan}"
          log "{openly(plan)} {openly(deck)} {count(openly(deck))}"
          log "{plan}"
          plan = 3
          log "{plan}"
          draw "over"
    """
    assert Match(compiled(tmp_path, body), listeners=("blue",)).log("blue") == ["?", "7 Red 1", "7", "?"]


@pytest.mark.parametrize(
    ("game", "file", "written", "planted", "line"),
    [
        (
            "castle-quest",
            "castle-quest.scn",
            "{count(side.hand)} card(s)",
            "{first(side.hand)}",
            "first(side.hand)",
        ),
        ("wizard-kings", "booty-raid.scn", "reveal city.treasure", "nothing", "booty += city.treasure"),
        ("wizard-kings", "raid.scn", "or none, seen by raider\nfield", "or none\nfield", "vanguard = leader"),
    ],
)
def test_a_leak_in_a_bundled_game_is_found(game, file, written, planted, line, tmp_path):
    folder = sources.locate(game).parent
    for source in folder.glob("*.scn") if game == "castle-quest" else [folder / file]:
        write(tmp_path, source.read_text().replace(written, planted), source.name)
    target = tmp_path / (f"{game}.scn" if game == "castle-quest" else file)
    assert any(line in one.place.excerpt for one in pipeline.lint(target) if one.code in CODES)
