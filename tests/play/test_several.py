"""Choosing several things as one decision."""

import json
import random
from collections import Counter
from itertools import combinations

import pytest
from scratch import compiled, errors, findings, game_file, write

import scenarist
from scenarist.bots.seats import bot_called
from scenarist.matches.match import Match
from scenarist.matches.perft import perft
from scenarist.runtime.engines import ENGINES
from scenarist.runtime.machine import Fault
from scenarist.runtime.narration import DONE
from scenarist.support.diagnostics import ScenarioError, UsageError
from scenarist.table.saves import Saved, record_of
from scenarist.table.session import Session
from scenarist.tools.tester import suite

CARDS = """
table Card(cost: 0..9, luck: -3..3):
  | name | cost | luck |
  | ace  | 1    | -2   |
  | two  | 2    | 3    |
  | six  | 6    | 0    |
  | joke | 0    | 1    |
  | five | 5    | -1   |
var hand: list of Card up to 12 = [two, ace, six, two, joke, five, two, ace, joke, six]
value cost(cards: list of Card up to 12) = sum(card.cost for card in cards)
"""
COST = {"ace": 1, "two": 2, "six": 6, "joke": 0, "five": 5}
LUCK = {"ace": -2, "two": 3, "six": 0, "joke": 1, "five": -1}
HAND = ["ace", "ace", "two", "two", "two", "six", "six", "joke", "joke", "five"]


def cost(cards):
    return sum(map(COST.get, cards))


def choosing(asked, more=""):
    return f'{CARDS}{more}\nprocedure play:\n  {asked}\n  log "kept {{hand - cards}}"\n  draw "over"\n'


def answer_of(match):
    return record_of(match)[1][-1]["answer"]


CONDITIONS = {
    "exactly 2 of hand as cards": lambda cards: len(cards) == 2,
    "up to 3 of hand as cards such that cost(cards) >= 12": lambda c: len(c) <= 3 and cost(c) >= 12,
    "any number of hand as cards such that cost(cards) == 7": lambda cards: cost(cards) == 7,
    "at least 2 and up to 4 of hand as cards such that sum(c.luck for c in cards) == 0 and 9 > cost(cards)": (
        lambda cards: 2 <= len(cards) <= 4 and sum(map(LUCK.get, cards)) == 0 and cost(cards) < 9
    ),
    "at least 8 of hand as cards such that six not in cards or cost(cards) mod 2 == 1": (
        lambda cards: len(cards) >= 8 and ("six" not in cards or cost(cards) % 2)
    ),
    "at least 1 of hand as cards such that any(cards) and all(cost(cards) - c.cost < 8 for c in cards)\n"
    "    and cost(cards) >= 8": lambda c: cost(c) >= 8 and all(cost(c) - COST[one] < 8 for one in c),
}


@pytest.mark.parametrize("form", ["choose", "action"])
@pytest.mark.parametrize("asked", CONDITIONS)
def test_just_the_members_that_lead_to_a_legal_whole_are_offered(tmp_path, asked, form):
    action = f"window turn\naction shed({asked}) during turn: nothing\nvar cards: list of Card"
    body = choosing(f"red chooses {asked}") if form == "choose" else choosing("offer turn to red", action)
    match, start = Match(compiled(tmp_path, body)), ("shed",) * (form == "action")
    every = {cards for size in range(11) for cards in combinations(HAND, size)}
    legal = sorted(filter(CONDITIONS[asked], every))
    assert sorted(answer[len(start) : -1] for answer in match.answers()) == legal
    dice = random.Random(1)
    for _ in range(8):
        picked = []
        while DONE not in picked:
            larger = [
                Counter(cards) - Counter(picked) for cards in legal if Counter(picked) <= Counter(cards)
            ]
            wanted = {name for rest in larger for name in rest or [DONE]}
            options = match.options(*start, *picked)
            assert set(options) == wanted
            picked.append(dice.choice(options))
    for seed in range(20):
        match.seed = seed
        match.play_out()
        assert tuple(answer_of(match)[len(start) : -1]) in legal
        assert match.decisions == 1


@pytest.mark.parametrize("engine", ENGINES)
def test_the_whole_is_told_in_the_tables_order_whatever_the_order_of_picking(tmp_path, engine):
    match = Match(
        compiled(tmp_path, choosing('red chooses exactly 3 of hand as cards saying "shed {cards}"')),
        1,
        engine,
    )
    with pytest.raises(UsageError, match="not offered"):
        match.choose("five", "five", "ace", DONE)
    match.choose("two", "ace", "two", DONE)
    assert match.log()[0] == "Red: shed Ace, Two and Two."
    assert answer_of(match) == ["ace", "two", "two", DONE]


ARMY = """
piece Soldier up to 70:
  steps: 1..4
var lost: set of Soldier
value strength(troops: set of Soldier) = sum(one.steps for one in troops)
procedure play:
  for n in 1..60: let made = new Soldier(steps: 2 + 2 * (n mod 2))
  red may choose {} of Soldier as losses such that {}
  lost = losses
  log "{{count(lost)}} lost, {{strength(lost)}} steps"
  draw "over"
"""


@pytest.mark.parametrize(
    ("amount", "holds", "told"),
    [
        ("any number", "strength(losses) == 91", "0 lost, 0 steps"),
        ("exactly 20", "strength(losses) >= 80", "20 lost, 80 steps"),
        ("at least 1", "strength(losses) / 7 == 25 and strength(losses) mod 7 == 5", "60 lost, 180 steps"),
    ],
)
def test_sums_over_sixty_things_are_settled_without_trying_every_subset(tmp_path, amount, holds, told):
    match = Match(compiled(tmp_path, ARMY.format(amount, holds)))
    picked = []
    while options := match.options(*picked):
        picked.append(options[0])
    match.choose(*picked)
    assert match.log()[-1] == told


def test_a_condition_that_needs_every_subset_is_a_clear_fault(tmp_path):
    body = """
    grid Spot(x: 1..3, y: 1..7)
    procedure play:
      red chooses at least 2 of Spot as kept such that only(kept) != none
      draw "over"
    """
    with pytest.raises(Fault, match="selections had to be tried") as caught:
        Match(compiled(tmp_path, body))
    assert (caught.value.diagnostic.code, caught.value.diagnostic.place.line) == ("limit", 5)


def test_few_answers_among_many_things_are_listed_and_too_many_are_refused(tmp_path, monkeypatch):
    few = 'procedure play:\n  red chooses at least 29 of 1..30 as kept\n  draw "over"'
    assert perft(compiled(tmp_path, few), 1) == [31]
    monkeypatch.setattr("scenarist.api.MOST_SELECTIONS_LISTED", 30)
    with pytest.raises(ValueError, match="next_parts"):
        scenarist.load(game_file(tmp_path, few)).start().options()


@pytest.mark.parametrize(
    ("asked", "decisions", "log"),
    [
        ("chooses exactly 2 of c in hand where c == two as cards unless obvious", 0, 1),
        ("chooses any number of hand as cards such that cost(cards) == 25 unless obvious", 1, 2),
        ("chooses up to 8 of hand as cards such that cost(cards) == 25 unless obvious", 0, 1),
        ("chooses at least 1 of c in hand where c == two as cards unless obvious", 1, 2),
        ("may choose exactly 11 of hand as cards", 1, 2),
        ("may choose exactly 11 of hand as cards unless obvious", 0, 1),
    ],
)
def test_unless_obvious_skips_only_where_there_is_one_way(tmp_path, asked, decisions, log):
    match = Match(compiled(tmp_path, choosing(f"red {asked}")), started=False)
    match.play_out()
    assert (match.decisions, len(match.log())) == (decisions, log)


def test_with_no_legal_selection_there_is_no_option(tmp_path):
    with pytest.raises(Fault, match="no option for the choice of cards"):
        Match(compiled(tmp_path, choosing("red chooses exactly 11 of hand as cards")))


def test_the_random_bot_gives_each_member_and_stopping_an_even_chance(tmp_path):
    body = choosing("red chooses any number of [ace, two, six] as cards")
    match, sizes = Match(compiled(tmp_path, body), started=False), Counter()
    for match.seed in range(400):
        match.play_out()
        sizes[len(answer_of(match)) - 1] += 1
    assert all(70 < sizes[size] < 130 for size in range(4))


PAYING = "red chooses any number of card in hand as cards such that cost(cards) >= 9"


@pytest.mark.parametrize(
    ("lines", "wanted"),
    [
        ("choose cards: prefer lowest count(cards), then lowest cost(cards)", ["six", "five"]),
        ("choose card when cost(cards) < 9: prefer highest card.cost", ["six", "six"]),
        (
            "pass on cards\n  choose card: prefer highest card.luck",
            ["two", "two", "two", "six", "joke", "joke"],
        ),
        ("choose cards when cost(cards) > 99\n  choose card when card.cost > 4", ["six", "six", "five"]),
    ],
)
def test_a_strategy_weighs_wholes_or_members(tmp_path, lines, wanted):
    match = Match(compiled(tmp_path, choosing(PAYING, f"strategy:\n  {lines}")))
    assert match.advice() == (*wanted, DONE)
    match.choose_by_bot()
    assert answer_of(match) == [*wanted, DONE]


@pytest.mark.parametrize(
    ("clause", "kept"),
    [
        ("decide cards for red: prefer lowest count(cards), then lowest cost(cards)", "Six and Five"),
        ("decide card for red when cost(cards) < 9: prefer highest card.cost", "Six and Six"),
    ],
)
def test_decide_takes_the_choice_out_of_the_sides_hands(tmp_path, clause, kept):
    match = Match(compiled(tmp_path, choosing(PAYING, f'rule bound "Bound":\n  {clause}')))
    assert (match.decisions, match.log()[0]) == (0, f"Red: choose {kept} as the cards.")


def test_what_decide_picks_stands_and_the_side_picks_the_rest(tmp_path):
    rule = 'rule bound "Fives go first":\n  decide card for red when card == five'
    match = Match(compiled(tmp_path, choosing(PAYING, rule)))
    assert "five" not in match.options()
    match.choose("two", "two", DONE)
    assert match.log()[0] == "Red: choose Two, Two and Five as the cards."


BATTLE = """
side beast played by nobody
table Fort(walls: 1..20):
  | name  | walls |
  | gate  | 7     |
  | tower | 11    |
  | keep  | 20    |
table Troop(might: 1..9):
  | name   | might |
  | pikes  | 2     |
  | bows   | 3     |
  | rams   | 6     |
  | scouts | 1     |
var taken: set of Fort
value might(troops: set of Troop) = sum(troop.might for troop in troops)
window war
action storm(fort in Fort, at least 1 of Troop as party, leader in party) during war
    saying "storm {fort} with {party} under {leader}":
  require might(party) >= fort.walls
  taken += fort
rule pride "Scouts never lead, or march with bows":
  forbid storm(_, party, leader) when leader == scouts or (scouts in party and bows in party)
procedure play:
  offer war to red
  offer war to beast
  if tower in taken and count(taken) == 1: red wins "tower"
  blue wins "held"
"""


def test_an_action_takes_several_between_other_parameters(tmp_path):
    game = compiled(tmp_path, BATTLE)
    match = Match(game)
    assert match.options("storm") == ["gate", "tower"]
    assert match.options("storm", "tower") == ["pikes", "bows", "rams"]
    assert match.options("storm", "gate", "scouts") == ["pikes", "rams"]
    assert match.options("storm", "gate", "scouts", "rams", DONE) == ["rams"]
    # The gate: rams with pikes, bows, scouts, pikes and bows, or pikes and scouts. Then who leads.
    assert match.count_answers() == (2 + 2 + 1 + 3 + 2) + 3
    match.choose("storm", "gate", "scouts", "rams", DONE, "rams")
    assert match.log()[0] == "Red: storm Gate with Rams and Scouts under Rams."
    assert match.log()[1].startswith("Beast: storm ")


def test_strategies_and_decide_weigh_an_actions_selections(tmp_path):
    lines = """
strategy:
  choose storm(fort, party, leader) when fort == gate: prefer lowest might(party)
rule rage "The beast throws in the most":
  decide storm(fort, party, leader) for beast:
    prefer highest might(party), then highest fort, then lowest leader
"""
    match = Match(compiled(tmp_path, BATTLE + lines))
    assert match.advice() == ("storm", "gate", "rams", "scouts", DONE, "rams")
    match.choose_by_bot()
    assert match.log()[1] == "Beast: storm Tower with Pikes, Bows and Rams under Pikes."


@pytest.mark.parametrize("form", ["choose", "action"])
@pytest.mark.parametrize("strategy", ["", "strategy:\n  choose NAME when ace in cards"])
def test_the_search_finds_the_one_winning_selection(tmp_path, form, strategy):
    ending = '(red if cost(cards) == 11 else blue) wins "found"'
    steps = {
        "choose": f"procedure play:\n  red may choose up to 2 of hand as cards\n  {ending}",
        "action": f"window turn\naction shed(up to 2 of hand as cards) during turn: {ending}\n"
        'procedure play:\n  offer turn to red or pass\n  blue wins "idle"',
    }[form]
    strategy = strategy.replace("NAME", "cards" if form == "choose" else "shed(cards)")
    game = compiled(tmp_path, f"{CARDS}{steps}\n{strategy}")
    match = Match(game)
    match.choose_by_bot(bot_called(game, "mcts:300"))
    assert match.result.winners == ["red"]


def test_the_search_does_not_see_a_secret_selection(tmp_path):
    body = """
    table Door: left, middle, right
    procedure play:
      red secretly chooses exactly 2 of Door as trapped
      blue chooses door in Door
      (red if door in trapped else blue) wins "door"
    """
    game, guesses = compiled(tmp_path, body), []
    for trapped in (("left", "middle"), ("middle", "right")):
        guesses.append([])
        for seed in range(6):
            match = Match(game, seed, listeners=("blue",))
            match.choose(*trapped, DONE)
            guesses[-1].append(match.advice(bot_called(game, "mcts:40")))
        assert match.log("blue") == []
    assert guesses[0] == guesses[1]


def test_a_session_words_saves_resumes_and_undoes_a_selection(tmp_path):
    session = Session.start(compiled(tmp_path, BATTLE), ["red"])
    asked = session.prompt("red", ["storm", "gate", "rams"])
    assert (asked.asks, asked.ticking.amount, asked.ticking.ticked) == ("party", "1 to 4", 1)
    assert [option.label for option in asked.options] == ["Pikes", "Bows", "Scouts"]
    last = session.prompt("red", ["storm", "gate", "rams", "scouts"]).options[-1]
    assert (last.answer, last.leads_to) == (DONE, "storm Gate with Rams and Scouts under Rams")
    session.choose("red", ["storm", "gate", "rams", "scouts", DONE, "rams"])
    resumed = Session.resume(Saved.read(tmp_path / "save.json", session.saved().encode(), {}))
    assert resumed.sight("red").log == session.sight("red").log
    resumed.undo("red")
    assert resumed.sight("red").log == []
    assert resumed.hint("red").chosen[-1].saying.startswith("storm ")


@pytest.mark.parametrize(
    ("question", "told"),
    [
        ("storm gate rams and scouts", "storm Gate, Rams and Scouts: nothing forbids it"),
        ("not storm gate pikes", "`might(party) >= fort.walls`"),
        ("not storm gate scouts bows rams", "rule pride"),
        ("not storm keep", "with Pikes, Bows, Rams and Scouts:"),
        ("might rams and bows", "might(Bows and Rams) is 9"),
    ],
)
def test_why_reads_several_things(tmp_path, question, told):
    reasons = Session.start(compiled(tmp_path, BATTLE), ["red"]).why("red", question)
    assert told in "\n".join(line for reason in reasons for line in reason.lines())


def test_a_saved_choose_of_several_resumes_and_goes_on(tmp_path):
    body = choosing(
        "red chooses up to 1 of hand as first_cards\n"
        '  red chooses up to 2 of hand as cards saying "shed {cards}"'
    )
    session = Session.start(compiled(tmp_path, body), ["red"])
    session.choose("red", [DONE])
    record = json.loads(session.saved())
    resumed = Session.resume(Saved.read(tmp_path / "save.json", session.saved().encode(), {}))
    assert record["decisions"][0]["answer"] == [DONE]
    assert resumed.prompt("red", ["six", "ace"]).options[0].saying == "shed Ace and Six"
    record["game"]["choices"][0]["several"]["room"] = 2**20
    with pytest.raises(ScenarioError, match="list of choices"):
        Saved.read(tmp_path / "save.json", json.dumps(record).encode(), {})


def test_tests_in_the_language_answer_with_a_list(tmp_path):
    body = BATTLE + CARDS + f"procedure pay:\n  {PAYING}\n  hand -= cards\n"
    path = game_file(tmp_path, body)
    tests = """
    test "a list":
      pay()
      expect asked(cards) and asked(card)
      expect options are [ace, two, six, joke, five]
      expect red can choose ace
      expect red cannot choose [ace, two]
      expect red cannot choose []
      expect red cannot choose [five, five]
      red choose [five, two, two]
      expect count(hand) == 7
    test "skipping":
      pay()
      skip until count(hand) < 10
      expect cost(hand) <= 16
    test "an action":
      play()
      expect red cannot choose storm(gate, [bows, scouts, rams])
      expect red cannot choose storm(keep, _)
      expect red can choose storm(gate, _, bows)
      red choose storm(gate, [scouts, rams])
      expect log says "storm Gate with Rams and Scouts under Rams"
    test "too few":
      pay()
      red choose six
      expect count(hand) == 9
    """
    write(tmp_path, tests, "scratch.test.scn")
    assert [test.ok for test in suite.run_tests(path).tests] == [True, True, True, False]


def test_pettingzoo_takes_a_member_a_step(tmp_path):
    from pettingzoo.test import api_test

    from scenarist.pettingzoo import env

    body = choosing("red chooses at least 9 of hand as cards\n  blue chooses up to 1 of hand as others")
    api_test(environment := env(game_file(tmp_path, body)), num_cycles=30)
    environment.reset(seed=1)
    for _ in range(10):
        environment.step(next(iter(environment.infos["red"]["options"])))
    assert list(environment.infos["red"]["options"].values()) == [DONE]
    assert environment.observe("red")["observation"][environment.layout["answer"]].astype(bool).sum() == 10


@pytest.mark.parametrize(
    ("asked", "said"),
    [
        ("exactly 2 of cards in hand as cards", "name of one of them"),
        ("at least 3 and up to 2 of hand as cards", "No number is at least 3 and at most 2"),
        ("exactly ace of hand as cards", "the number to choose"),
        ("exactly 2 of 7 as cards", "a set, a list or a range"),
        ("exactly 2 of card in hand as cards such that card.cost > 1", "card"),
    ],
)
def test_a_slip_is_told_once(tmp_path, asked, said):
    (found,) = errors(tmp_path, choosing(f"red chooses {asked}"))
    assert said in found.message


@pytest.mark.parametrize(
    ("asked", "hint"),
    [
        ("2 of hand as cards", "'exactly 2'"),
        ("at most 2 of hand as cards", "'up to 2'"),
        ("cards in exactly 2 of hand", "of hand as discards"),
        ("exactly 2 of hand", "a name"),
        ("exactly 2 of hand as cards where cost(cards) > 1", "such that"),
    ],
)
def test_other_ways_to_say_it_get_a_hint(tmp_path, asked, hint):
    (found,) = errors(tmp_path, choosing(f"red chooses {asked}"))
    assert hint in found.hint


def test_lint_follows_a_secret_into_a_condition_on_the_whole(tmp_path):
    body = choosing(
        "red chooses any number of hand as cards such that cost(cards) > price", "var price: 0..9, hidden"
    )
    body = body.replace("  red chooses", "  price = roll(d6)\n  red chooses")
    assert len([one for one in findings(tmp_path, body) if "price" in one.message]) == 1
