"""`supposing` and histories: what they give in each engine and in `why`, and that they leave no trace."""

import pytest
from scratch import compiled, errors, findings, game_file

from scenarist.language import tree
from scenarist.matches.match import Match
from scenarist.runtime.compiled.memory import KNOWLEDGE, STATE, Slot
from scenarist.runtime.engines import ENGINES
from scenarist.runtime.knowledge import Knowledge
from scenarist.runtime.machine import Fault
from scenarist.table.scene.reading import scene_of
from scenarist.table.session import Session
from scenarist.table.why.imagining import SeatEvaluator
from scenarist.tools.tester.suite import run_tests

CAMP = """
table Town: hill, vale, port
grid Plot(x: 1..10, y: 1..9)
piece Man up to 9:
  at: Town
  steps: 0..4 = 2, clamped
field Town.guard: Man or none
field Town.visited[Man]: yes/no
field Town.tired: 0..9 = 1, reset after rest
var gold: 0..99 = 5
var route: list of Town up to 6 = [hill, vale]
var fields: set of Plot = [a1, j9]
var positions: history of [gold, route, fields] up to 3
window orders
value men_in(town: Town) = man in Man where man.at == town
value chief gives Man = hill.guard
value worth gives number = gold
value grown(towns: list of Town up to 6) = count(towns) supposing route += port
value richest(n: 0..9) gives number = gold if n == 0 else (richest(n - 1) supposing gold += n)
procedure earn(n: 0..50):
  gold += n
  log "Earned."
procedure rest: nothing
procedure recruit(town: Town): new Man(at: town, steps: 9)
procedure surrender:
  gold = 1
  blue wins "surrender"
  gold = 2
procedure gamble(n: 0..9):
  if n == 1: gold = roll(d6) + position(random(Town))
  if n == 2: shuffle route
  if n == 3:
    red chooses town in Town
    chief.at = town
  if n == 4:
    red secretly may choose bid in 1..3: gold = bid
  if n == 5 and blue agrees to "pay": gold = 0
  if n == 6: offer orders to red until pass
  if n == 7:
    simultaneously for side in Side: gold += 1
  if n == 8:
    red chooses any number of town in Town as towns
    gold = count(towns)
  gold += 1
procedure walk_on: chief.at = take(route)
action work(n: 1..2) during orders:
  require n == 1
  earn(n)
rule bonus "Large sums earn more":
  instead of earn(n) when n >= 10:
    gold += 1
    proceed
  forbid earn(n) when n == 7
  modify worth * 2 when gold > 20
rule thrift "Wealth is taxed":
  whenever gold == 7: gold = 3
victory:
  after earn: red wins "rich" when gold >= 30
track Man.at
procedure set_up:
  hill.guard = new Man(at: hill)
  new Man(at: vale)
  hill.tired = 4
  record(positions)
"""
RESULTS = {
    "gold + (gold supposing gold = 9) + gold": 19,
    "gold supposing gold += 1 and gold = gold * 2": 12,
    "gold supposing earn(3)": 8,
    "gold supposing earn(7)": 5,
    "gold supposing earn(10)": 16,
    "worth supposing earn(20)": 52,
    "gold supposing earn(30) and earn(1)": 37,
    "gold supposing surrender() and earn(3)": 1,
    "gold supposing gamble(0)": 6,
    "gold supposing work(1)": 6,
    "gold supposing work(2)": 3,
    "richest(3)": 11,
    "grown(route)": 2,
    "count(men_in(vale) supposing chief.at = vale) + count(men_in(vale))": 3,
    "count(man in men_in(vale) where any(men_in(port)) supposing man.at = port)": 1,
    "sum((man.steps for man in men_in(port)) supposing recruit(port))": 4,
    "chief.steps supposing chief.steps -= 5": 0,
    "count(Man) + count(t in Town where t.guard != none) supposing remove chief": 1,
    "hill.tired supposing rest()": 1,
    "10 * count(route) + position(chief.at) supposing walk_on() and walk_on()": 2,
    "occurrences(positions)": 1,
    "occurrences(positions) supposing gold = 6": 0,
    "occurrences(positions) supposing route = [vale, hill]": 0,
    "occurrences(positions) supposing fields -= j9": 0,
    "occurrences(positions) supposing earn(1) and record(positions) and gold = 5 and record(positions)": 2,
    "occurrences(positions) supposing forget(positions)": 0,
}
CASES = "".join(f"value case_{n} = {text}\n" for n, text in enumerate(RESULTS))
ALL = f"[{', '.join(f'case_{n}' for n in range(len(RESULTS)))}]"
PLAYED = f"""
procedure play:
  set_up()
  red chooses looks in [yes, no]
  let found = {ALL} if looks else []
  red chooses again in [yes, no]
  log "{{found}}"
  offer orders to red
  draw "over"
"""


@pytest.fixture(scope="module")
def camp(tmp_path_factory):
    return compiled(tmp_path_factory.mktemp("camp"), CAMP + CASES + PLAYED)


@pytest.mark.parametrize("engine", ENGINES)
def test_each_supposition_in_a_test(tmp_path, engine):
    steps = "".join(f"  expect ({text}) == {result}\n" for text, result in RESULTS.items())
    text = CAMP + f'test "all":\n  set_up()\n{steps}  expect not game_over\n  expect log never says "Earned"'
    (test,) = run_tests(game_file(tmp_path, text), engine=engine).tests
    assert test.failure is None


@pytest.mark.parametrize("engine", ENGINES)
def test_suppositions_leave_no_trace(camp, engine):
    states = []
    for looks in (False, True):
        match = Match(camp, 1, engine)
        match.choose(looks)
        memory = match.machine.memory
        states.append(
            bytes(memory[Slot.CHANCE : camp.layout.world_end]) + bytes(memory[STATE : Slot.OPTIONS])
        )
    assert states[0] == states[1]


def test_why_works_out_the_same(camp):
    evaluator = SeatEvaluator(Knowledge(Match(camp).machine, 0))
    cases = {value.name: value for value in evaluator.decoded.values}
    found = [evaluator.working(cases[f"case_{n}"], []).result for n in range(len(RESULTS))]
    assert dict(zip(RESULTS, found, strict=True)) == RESULTS


def test_why_tells_what_would_hold(tmp_path):
    text = """
    var gold: 0..9 = 3
    window market
    value solvent = gold >= 2
    action buy(price: 1..2) during market:
      require solvent supposing buy(price)
      gold -= price
    procedure play: offer market to red until pass
    """
    session = Session.start(compiled(tmp_path, text), ["red", "blue"])
    assert [line.strip() for reason in session.why("red", "not buy 2") for line in reason.lines()] == [
        "buy 2: ruled out",
        "it requires `solvent supposing buy(price)`",
        "supposing `buy(price)`:",
        "solvent is no",
        "`gold >= 2` is no: 1 is compared with 2",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("procedure p: gold = roll(d6)\nvalue v = gold supposing p()", "cannot be left to chance"),
        ('rule r "R":\n  after rest: shuffle route\nvalue v = gold supposing rest()', "left to chance"),
        ("value v = gold supposing gold = roll(d6)", "cannot be left to chance"),
        ("procedure p: red chooses town in Town\nvalue v = gold supposing p()", "cannot ask a side"),
        ("value v = first(Man) supposing recruit(hill)", "a Man that is only supposed"),
        ("value v(n: 0..9) = n supposing n = 1", "'n' is a local name"),
        ("value v = gold > 1 supposing rest() and any(route)", "does nothing with it"),
        ("value v = gold > 1 supposing rest() and chief", "This changes nothing"),
        ('value v = "{gold}" supposing rest()', "'supposing'"),
        ("procedure p: gold = roll(d6) supposing rest()", "cannot roll dice"),
        ("value v = count(positions)", "is a history, which cannot be read or set"),
        ("value v = occurrences(route)", "needs the name of a history"),
        ("value v = record(positions)", "'record' gives nothing"),
        ("field Town.past: history of [gold] up to 3", "Only a variable of the game can be a history"),
    ],
)
def test_what_is_refused(tmp_path, text, message):
    (problem,) = errors(tmp_path, CAMP + text)
    assert message in problem.message


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ("repeat 3: record(positions)", "'positions' already holds 3 positions."),
        ("gold = gold supposing earn(50) and earn(50)", "107 is out of range"),
        *((f"gold = gold supposing gamble({n})", "cannot be left to chance") for n in (1, 2)),
        *((f"gold = gold supposing gamble({n})", "cannot ask a side") for n in range(3, 9)),
    ],
)
def test_faults(tmp_path, steps, message):
    game = compiled(tmp_path, CAMP + f'procedure play:\n  set_up()\n  {steps}\n  draw "over"')
    with pytest.raises(Fault) as fault:
        Match(game)
    assert message in fault.value.diagnostic.message


SECRETS = """
field Side.card: 1..3 = 2, seen by everyone if it.open else it
field Side.open: yes/no
var deck: list of Side up to 2 = [red, blue], hidden
var top: Side or none
var score: 0..9
procedure tally(side: Side): score = side.card
procedure compare(side: Side):
  if side.card > 1: tally(red)
procedure turn_up: top = take(deck)
procedure expose(side: Side): reveal side.card
rule passed_on "Tallies go through a rule":
  instead of tally: proceed
value belief = blue.card if viewer sees blue.card else 3
"""


@pytest.mark.parametrize(
    ("figure", "answer"),
    [
        ("score supposing tally(red)", 2),
        ("score supposing blue.card = 1 and tally(blue)", 1),
        ("(score supposing tally(blue)) supposing blue.card = 1", 1),
        ("belief supposing blue.open = yes", 3),
        ("(blue.card if me knows blue.card else 3) supposing expose(blue)", 3),
        ("count(deck) supposing deck = [red]", 1),
        ("score supposing tally(blue)", None),
        ("score supposing compare(blue)", None),
        ("position(top) supposing turn_up()", None),
        ("blue.card supposing expose(blue)", None),
        ("blue.card supposing blue.open = yes", None),
        ("count(deck) supposing deck -= red", None),
        ("(red.card supposing blue.card = 1) + (blue.card supposing score = 1)", None),
    ],
)
def test_a_strategy_supposes_with_only_what_it_sees(tmp_path, figure, answer):
    text = (
        f'strategy:\n  choose n when n == ({figure})\nprocedure play:\n  red chooses n in 0..9\n  draw "over"'
    )
    match = Match(compiled(tmp_path, SECRETS + text))
    if answer is not None:
        assert list(match.advice()) == [answer]
        return
    with pytest.raises(Fault) as fault:
        match.advice()
    assert fault.value.diagnostic.code == "peeking"


@pytest.mark.parametrize(
    ("figure", "leaks"),
    [
        ("score supposing score = 1", False),
        ("red.open supposing red.open = yes", False),
        ("score supposing score = blue.card", True),
        ("score supposing tally(blue)", True),
        ("score supposing compare(blue)", True),
    ],
)
def test_lint_follows_secrets_through_a_supposition(tmp_path, figure, leaks):
    text = f'procedure play:\n  blue.card = roll(d3)\n  log "{{{figure}}}"\n  draw "over"'
    found = [one for one in findings(tmp_path, SECRETS + text) if one.code.startswith("secret")]
    assert [one.code for one in found] == ["secret-in-text"] * leaks


def test_a_public_history_of_a_secret_is_a_leak(tmp_path):
    text = 'var past: history of [blue.card] up to 9{}\nprocedure play:\n  record(past)\n  draw "over"'
    for trait, leaks in (("", True), (", hidden", False)):
        found = findings(tmp_path, SECRETS + text.format(trait))
        assert any(one.code.startswith("secret") for one in found) == leaks


def test_lint_takes_no_supposed_step_for_a_real_one(tmp_path):
    text = """
    var gold: 0..9
    field Side.bid: 0..9
    procedure tax: gold = 0
    value fall(n: 0..9) gives number = 0 if gold == 0 else (fall(n) supposing gold -= 1)
    procedure play:
      gold = roll(d6)
      simultaneously for side in Side:
        if gold > 3: side.bid = (1 if gold < 2 else fall(1)) supposing tax()
      only(side in Side preferring highest side.bid) wins "highest"
      draw "level"
    """
    assert findings(tmp_path, text) == []


def test_a_supposed_procedure_reads_the_world_as_it_is(tmp_path):
    text = """
    grid Plot(x: 1..9, y: 1..9)
    field Plot.sown: yes/no
    var found: 0..81
    procedure survey gives 0..81: return count(a in Plot where any(b in Plot where b.sown and b >= a))
    procedure play:
      for plot in [a1, b1]:
        plot.sown = yes
        log "{found supposing found = survey()}"
      draw "over"
    """
    assert Match(compiled(tmp_path, text)).log()[:2] == ["1", "2"]


def test_a_history_has_no_panel_in_the_browser(camp):
    titles = [figure.title for figure in scene_of(Match(camp).machine, 0).table.figures]
    assert "Gold" in titles and "Positions" not in titles


@pytest.mark.parametrize(
    "steps",
    ["expose(blue)", "blue.open = yes", "turn_up()", "blue.card = 1", "red.card = blue.card", "tell()"],
)
def test_nobody_learns_or_forgets_by_what_is_supposed(tmp_path, steps):
    text = f"""
procedure tell: show blue.card to red
procedure play:
  blue.card = roll(d3)
  shuffle deck
  red chooses looks in [yes, no]
  if looks: score = 0 supposing {steps}
  red chooses again in [yes, no]
  draw "over"
"""
    game, states = compiled(tmp_path, SECRETS + text), []
    for looks in (False, True):
        match = Match(game, 1, follow=KNOWLEDGE)
        match.choose(looks)
        states.append((match.machine.snapshot()[0][Slot.CHANCE - STATE :], match.view("red")))
    assert states[0] == states[1]


@pytest.mark.parametrize("rows", [6, 7, 15, 16])
def test_why_packs_a_list_into_a_fingerprint_as_the_engine_does(tmp_path, rows):
    text = f"""
    grid Cell(x: 1..{rows})
    field Cell.height: 0..255
    var boards: history of [(c.height for c in Cell), (c.height * c.x - 250 for c in Cell)] up to 3
    value times = occurrences(boards)
    procedure play:
      for cell in Cell: cell.height = 255 - cell.x * 15
      record(boards)
      red chooses n in 1..times + 1
      draw "over"
    """
    match = Match(compiled(tmp_path, text), engine="python")
    evaluator = SeatEvaluator(Knowledge(match.machine, 0))
    times = next(value for value in evaluator.decoded.values if value.name == "times")
    assert evaluator.working(times, []).result == 1


def test_a_flood_may_be_supposed(tmp_path):
    text = """
    grid Cell(x: 1..20)
    field Cell.blocked: yes/no
    value beside(a: Cell) gives set of Cell:
      let both: set of Cell = []
      return both + Cell(a.x - 1) + Cell(a.x + 1)
    procedure play:
      let open = count(reachable(from: Cell(1), step: c in beside(here) where not c.blocked))
        supposing Cell(4).blocked = yes
      red chooses n in 1..open
      draw "over"
    """
    assert Match(compiled(tmp_path, text)).options() == [1, 2, 3]


def test_every_name_that_a_part_brings_into_being_is_known_as_one():
    parts = (one for one in vars(tree).values() if isinstance(one, type) and issubclass(one, tree.Part))
    slots = {
        slot for one in parts for slot, kind in one.__annotations__.items() if kind.startswith("Variable")
    }
    assert slots == set(tree._BINDERS)
