"""Each line that gives a secret away is marked with what it does. Every other line must pass."""

import re
from textwrap import dedent

import pytest
from scratch import compiled, findings, write

from scenarist import pipeline
from scenarist.front import sources
from scenarist.matches.match import Match

CODES = ("secret-in-text", "secret-in-field", "secret-in-options")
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
    "a bare field is masked, and what is worked out is not": """
        procedure play:
          log "{plan} {first(Man).kind.cost} {red.hand}"
          log "{plan + 1}"  # text
          let copy = plan
          log "{copy}"  # text
          log "{copy}" to red
          log "{copy}" to blue  # text
          log "{openly(copy)}"
          score = copy * 2  # field
          score = openly(copy)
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
          log "{plan} {openly(plan)} {plan} {openly(deck)} {count(openly(deck))}"
          draw "over"
    """
    assert Match(compiled(tmp_path, body), listeners=("blue",)).log("blue") == ["? 7 ? Red 1"]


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
