"""`why` names the rules, agrees with the engine, and tells no secret."""

import json
import random

import pytest
from scratch import compiled
from table import play_on, played

from scenarist import pipeline
from scenarist.language.evaluator import Hidden
from scenarist.runtime.compiled.memory import Tag
from scenarist.runtime.narration import name_of
from scenarist.support.nesting import with_room
from scenarist.table.saves import Saved
from scenarist.table.session import Session
from scenarist.table.why.answers import Why

SKIRMISH = """
table Area: hill, marsh, wood
table Kind(fire: 0..9):
  | name   | fire |
  | Goblin | 3    |
  | Troll  | 5    |
piece Man up to 4:
  owner: Side
  at: Area
  kind: Kind, seen by it.owner
  tired: yes/no
var curse: 0..3 = 2, hidden
describe man: Man as "{man.kind}" if viewer sees man.kind else "a stranger"
value firepower(man: Man) gives number = man.kind.fire
value luck(man: Man) gives number = 1
rule high_ground "Men on the hill hit harder":
  modify firepower(man) + 2 when man.at == hill
rule mud "The marsh hampers":
  modify firepower(man) - 1 when man.at == marsh
rule dusk "Everyone squints":
  modify firepower / 2 rounded up
rule cursed "The curse spoils luck":
  modify luck - 1 when curse > 1
rule no_swimming "Goblins keep out of the marsh":
  forbid march(man, to) when man.kind == Goblin and to == marsh
rule hurry "Red must act":
  forbid may_pass(side) when side == red
window orders, rest
action march(man in Man where man.owner == actor, to in Area where to != man.at) during orders:
  require not man.tired
  man.at = to
action sleep during rest: nothing
procedure play:
  new Man(owner: red, at: hill, kind: Goblin)
  new Man(owner: red, at: wood, kind: Troll, tired: yes)
  new Man(owner: blue, at: marsh, kind: Troll)
  offer orders to red until pass
  offer rest to red
  draw "over"
"""


@pytest.fixture(scope="module")
def skirmish(tmp_path_factory):
    folder = tmp_path_factory.mktemp("why")
    text = Session.start(compiled(folder, SKIRMISH), ["red", "blue"]).saved()
    (folder / "scratch.scn").unlink()
    return text


def why(text, question, seat="red"):
    session = Session.resume(Saved.read("game.json", text.encode(), {}))
    return [line for reason in session.why(seat, question) for line in reason.lines()]


def test_a_figure_is_its_base_and_each_modifier_that_applied(skirmish):
    assert why(skirmish, "firepower Goblin") == [
        "firepower(Goblin) is 3 (in Hill)",
        "  the base is 3, from `man.kind.fire`",
        '  + 2 makes 5: rule high_ground "Men on the hill hit harder"',
        '  divided, rounding up, by 2 makes 3: rule dusk "Everyone squints"',
    ]


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("not march Goblin to marsh", 'forbidden by rule no_swimming "Goblins keep out of the marsh"'),
        ("not march goblin in hill to hill", "`to != man.at` is no"),
        ("not march Goblin wood", "march Goblin, Wood: nothing forbids it (in Hill)"),
        ("not march Goblin in wood", "I cannot find those in this game. Ask: why march MAN TO"),
        ("not march Troll", "it requires `not man.tired`"),
        ("not march stranger", "`man.owner == actor` is no: Blue is compared with Red"),
        ("not pass", 'forbidden by rule hurry "Red must act"'),
        ("not sleep", "You can sleep only during rest, when it is your turn."),
        ("firepower", "Ask: why firepower MAN"),
        ("firepwer Goblin", "There is no figure, move or thing 'firepwer goblin'. Did you mean 'firepower'?"),
        (
            "firepower stranger",
            "firepower(a stranger): that depends on something that you cannot see (in Marsh)",
        ),
        ("luck Goblin", "luck(Goblin): that depends on something that you cannot see (in Hill)"),
    ],
)
def test_the_answer_gives_the_reason(skirmish, question, reason):
    assert reason in [line.strip() for line in why(skirmish, question)]


def test_a_hidden_piece_cannot_be_found_by_its_kind(skirmish):
    assert why(skirmish, "firepower Goblin", "blue")[0].startswith("I cannot find")


def test_a_choose_is_explained_too():
    session = played(pipeline.load("classics/tic-tac-toe"), 0)
    session.choose("crosses", ["b2"])
    (reason,) = session.why("noughts", "not b2")
    assert reason.text == "b2: ruled out"
    assert "Crosses is compared with none" in list(reason.lines())[-1]


@pytest.mark.parametrize("formulas", ['{"values": [1]}', '{"values": [], "actions": [{}]}'])
def test_damaged_reasons_do_not_stop_the_game(skirmish, formulas):
    record = json.loads(skirmish)
    record["game"]["formulas"] = formulas
    assert "damaged" in why(json.dumps(record), "not march")[0]


def verdicts(session, seat, dice):
    """For some moves, legal and not: whether the engine offers each, and whether `why` finds no obstacle."""
    game, found = session.game, []
    trials = []
    for action in game.actions:
        parts, given = [action.name], []
        is_legal = parts[0] in [option.answer for option in session.prompt(seat).options]
        trials.append((action.name, [], is_legal))
        for tag in (p.options for p in action.parameters if p.chosen):
            if not is_legal:
                break
            offered = [option.answer for option in session.prompt(seat, parts).options]
            if tag >= Tag.TABLES:
                figures = range(1, len(game.tables[tag - Tag.TABLES].rows) + 1)
            else:
                figures = range(2 if tag == Tag.TRUTH else 9)
            legal = [figure for figure in figures if name_of(game, tag, figure) in offered]
            given = [*given, dice.choice(legal if legal and dice.random() < 0.7 else figures)]
            parts.append(name_of(game, tag, given[-1]))
            trials.append((action.name, given, is_legal := parts[-1] in offered))

    def ask(machine, number):
        asked = Why(machine, number)
        actions = {action.name: action for action in asked.offered}
        for name, given, is_legal in trials:
            if name in actions:
                try:
                    found.append((name, given, is_legal, not asked.obstacles(actions[name], given)))
                except Hidden:
                    continue

    with_room(lambda: session.inspect(seat, ask))
    return found


@pytest.mark.parametrize(
    "target",
    [
        *("castle-quest", "wraith-king", "wizard-kings/booty-raid"),
        *(
            pytest.param(name, marks=pytest.mark.full)
            for name in ("drakon", "crystal-of-power", "wizard-kings")
        ),
    ],
)
def test_why_rules_out_just_what_the_engine_does(target, full):
    session, dice, found = played(pipeline.load(target), 0), random.Random(3), []
    for _ in range(60 if full else 9):
        if (seat := session.waiting_for) and session.prompt(seat).is_window:
            found += verdicts(session, seat, dice)
        play_on(session, 7, dice)
    assert [trial for trial in found if trial[2] != trial[3]] == []
    assert {trial[2] for trial in found} == {True, False}


def midway(session, question, *parts):
    return [line for reason in session.why("red", question, parts) for line in reason.lines()]


def test_a_move_that_is_begun_keeps_its_parts(skirmish):
    session = Session.resume(Saved.read("game.json", skirmish.encode(), {}))
    (goblin,) = session.prompt("red", ["march"]).options
    for parts in (["march", goblin.answer], ["march"]):
        assert midway(session, "not marsh", *parts) == why(skirmish, "not march Goblin to marsh")
        assert midway(session, "not wood", *parts) == ["march Goblin, Wood: nothing forbids it (in Hill)"]
        assert midway(session, "not Troll", *parts) == why(skirmish, "not march Troll")


MARKET = """
table Good(worth: 1..9):
  | name | worth |
  | wood | 1     |
  | clay | 2     |
  | gem  | 9     |
table Stall: east, west
field Stall.keeper: Side or none
piece Cart up to 1:
  owner: Side
field Side.store: list of Good up to 40 = [wood, wood, wood, clay, gem]
window buying
action buy(price in [3, 60], any number of actor.store as payment, stall: Stall) during buying:
  require sum(good.worth for good in payment) == price
  require stall.keeper == none
  stall.keeper = actor
procedure play:
  new Cart(owner: red)
  west.keeper = red
  offer buying to red
  red chooses any number of red.store as meal such that sum(good.worth for good in meal) == 3
  draw "over"
"""


@pytest.fixture(scope="module")
def market(tmp_path_factory):
    return compiled(tmp_path_factory.mktemp("market"), MARKET)


def test_what_is_ticked_counts(market):
    session = Session.start(market, ["red", "blue"])
    assert midway(session, "not clay", "buy", 3) == ["Clay: nothing forbids it"]
    told = midway(session, "not clay", "buy", 3, "wood", "wood")
    assert told[0] == "buy 3, Wood, Wood and Clay: ruled out"
    assert "4 is compared with 3" in told[-1]
    told = midway(session, "not west", "buy", 3, "clay", "wood", "no more")
    assert told[:2] == ["buy 3, Wood and Clay, West: ruled out", "  it requires `stall.keeper == none`"]
    session.choose("red", ["buy", 3, "clay", "wood", "no more", "east"])
    assert midway(session, "not clay", "wood") == ["Clay: nothing forbids it"]
    assert midway(session, "not clay", "wood", "wood")[:2] == [
        "Clay: ruled out",
        "  no legal selection has it beside those ticked",
    ]
    assert midway(session, "not gem")[0] == "Gem: ruled out"


def test_copies_make_no_more_selections(market):
    told = midway(Session.start(market, ["red", "blue"]), "not buy 60")
    assert told[-1] == f"  and so with {4 * 2 * 2 - 4} more"


def test_a_seat_is_told_what_is_its_own(market):
    session = Session.start(market, ["red", "blue"])
    assert midway(session, "west")[:2] == ["West", "  keeper: Red"]
    listed = [(name.split()[0], facts) for name, facts in session.everything("red")]
    assert ("West", ["keeper: Red"]) in listed
    assert ("Cart", ["owner: Red"]) in listed
    assert "East" not in dict(listed)


MARCH = """
table Town(toll: 1..9 = 1):
  | name  | toll |
  | ash   |      |
  | bog   | 3    |
  | crag  |      |
  | dale  |      |
  | fort  |      |
  | glen  |      |
field Town.roads: set of Town
set ash.roads = [bog, dale]
set bog.roads = [crag]
set dale.roads = [fort]
const forts = [fort]
value may_pass_to(town: Town) = town not in forts
value reach(start: Town) gives set of Town:
  let found = reachable(
    from: start, within: 3, step: next in here.roads where may_pass_to(next), cost: next.toll)
  return found - start
window moving
action march(to in reach(ash)) during moving: nothing
look of bog: note: "Swamp"
procedure play:
  offer moving to red
  draw "over"
"""


def lines_of(session, question):
    return [line.strip() for reason in session.why("red", question) for line in reason.lines()]


def test_it_tells_what_keeps_a_place_out_of_reach(tmp_path):
    session = Session.start(compiled(tmp_path, MARCH), ["red"])
    assert lines_of(session, "not march crag")[2:] == [
        "the cheapest open way costs 4, and the limit is 3",
        "3 to enter Bog (Swamp)",
        "1 to enter Crag (Toll 1)",
    ]
    assert lines_of(session, "not march fort")[2:] == [
        "the shortest way is barred from Dale to Fort (Toll 1)",
        "may_pass_to(Fort) is no",
        "`town in forts` is yes",
        "no way to Fort is open",
    ]
    assert lines_of(session, "not march glen")[2:] == ["no way to Glen is open"]


def test_it_tells_my_own_budget_though_a_secret_bears_on_the_move(tmp_path):
    body = """
    field Side.spent: 0..9 = 6, seen by it
    var levy: 0..3 = 1, hidden
    value unspent(side: Side) = 9 - side.spent
    value spendable(side: Side) = unspent(side) - openly(levy)
    window buying
    action buy(men in 1..5) during buying:
      require men <= spendable(actor)
      actor.spent += men
    explain buying: budget "gold": unspent(actor)
    procedure play:
      offer buying to red
      draw "over"
    """
    session = Session.start(compiled(tmp_path, body), ["red"])
    assert lines_of(session, "not buy 2") == ["buy 2: nothing forbids it"]
    assert lines_of(session, "not buy 4")[:4] == [
        "buy 4: ruled out",
        "it requires `men <= spendable(actor)`",
        "unspent(Red) is 3",
        "you have 3 gold",
    ]
    assert lines_of(session, "gold")[:2] == ["you have 3 gold", "unspent(Red) is 3"]
