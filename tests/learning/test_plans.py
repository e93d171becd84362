"""What each line of a bot's file does, and how such a bot is seated."""

import json
from collections import Counter
from textwrap import dedent

import pytest
from scratch import command, game_file, write

import scenarist
from scenarist import pipeline
from scenarist.balance.simulation import in_the_quickest_build, simulate
from scenarist.bots.seats import bots_for
from scenarist.matches.match import Match
from scenarist.runtime.engines import ENGINES
from scenarist.runtime.narration import DONE
from scenarist.support.diagnostics import ScenarioError, UsageError

MARKET = """
table Ware(price: 1..9, maker: Side or none):
  | name | price | maker |
  | salt | 1     |       |
  | wool | 3     | red   |
  | silk | 5     | blue  |
field Side.gold: 0..20 = 6
field Side.goods: list of Ware up to 9
window market
action buy(ware: Ware) during market:
  require ware.price <= actor.gold
  actor.gold -= ware.price
  actor.goods += ware
action tip during market:
  require actor.gold > 0
  actor.gold -= 1
procedure play:
  offer market to red until pass
  red may choose gift in Ware
  red chooses up to 2 of spare in Ware as spares
  draw "over"
value thrift(side: Side) gives number = 0
value is_tempting(ware: Ware) = yes
value wanted(side: Side) gives set of Ware = [wool, silk]
strategy frugal "Only salt":
  choose buy(ware) when ware == salt and me.gold > thrift(me)
  modify thrift = 5
strategy lavish "The dearest":
  pass during market when me.gold <= thrift(me)
  choose buy(ware) when ware in wanted(me) and is_tempting(ware): prefer highest ware.price
  choose gift: prefer lowest gift.price
  choose spare when spare == salt
  modify thrift = 0
"""
AVOIDED = {"turn(notch)": "notch", "digit": "digit", "spare": "spare", "pin": "pin"}
AS_WRITTEN = "buy silk, buy salt, pass, salt, salt done"


def seated(path, *bots, knows=True):
    game = pipeline.load(path, pipeline.seating(pipeline.AS_WRITTEN, bots), knows=knows)
    return game, bots_for(game, bots)


def bot_file(folder, plan, name="bot.scn"):
    return str(write(folder, 'bot "Test"\n' + dedent(plan).strip("\n") + "\n", name))


def answers(game, bots, engine="wasm", seed=0):
    match, given = Match(game, seed, engine, bots=bots), []
    while match.question:
        given.append(" ".join(map(str, match.advice())))
        match.choose_by_bot()
    return ", ".join(given).replace(DONE, "done")


def beside(*lines):
    return "plan beside the strategy:\n" + "".join(f"  {line}\n" for line in lines)


PLANS = {
    "an empty plan plays as the strategy": ("plan beside the strategy", AS_WRITTEN),
    "a thousand points are one step of the rank": (
        beside("prefer buy(ware): 2001 when ware == wool"),
        "buy wool, buy wool, pass, salt, salt done",
    ),
    "and fewer are not enough": (beside("prefer buy(ware): 1999 when ware == wool"), AS_WRITTEN),
    "a preference keeps to the line's options": (
        beside("prefer buy(ware): 99999 when ware == salt"),
        AS_WRITTEN,
    ),
    "avoid": (
        beside("avoid buy(ware):", "  -4", "  1 times ware.price", "avoid gift: 1 when gift == salt"),
        "buy wool, buy wool, pass, wool, salt done",
    ),
    "take comes ahead of the strategy": (
        beside("take tip:", "  -4", "  1 times me.gold", "take spare: 1 when spare == silk"),
        "tip, tip, buy wool, buy salt, pass, salt, salt silk done",
    ),
    "a number is adjusted": (beside("adjust thrift(side): 5500"), "pass, salt, salt done"),
    "an answer is adjusted": (
        beside("adjust is_tempting(ware): -200 times ware.price"),
        "buy wool, buy wool, pass, salt, salt done",
    ),
    "a set is adjusted": (
        beside("adjust wanted(side) for each ware:", "  -999", "  -1 when ware == silk"),
        "buy wool, buy wool, pass, salt, salt done",
    ),
    "alone, the best of all actions is taken while it is above 0": (
        "plan:\n  take buy(ware):\n    -1\n    1 times ware.price\n  take tip: 3\n"
        "  take gift: -1\n  take spare: 1 times spare.price - 1 when count(spares) < 1",
        "buy silk, tip, pass, pass, silk done",
    ),
    "a figure that faults counts as 0": (
        beside("prefer buy(ware):", "  9000 when ware.maker.gold == 0", "  9000 times 1 / (ware.price - 5)"),
        AS_WRITTEN,
    ),
    "what is supposed is put back when it faults": (
        beside("take buy(ware): 1 when (ware.maker.gold < 6 supposing buy(ware))"),
        "buy wool, buy wool, pass, salt, salt done",
    ),
    "a seat's plan adds to that of all": (
        beside("prefer buy(ware): 1500 when ware == wool")
        + "plan for red:\n  prefer buy(one): 1500 when one == wool",
        "buy wool, buy wool, pass, salt, salt done",
    ),
}


@pytest.fixture(scope="module")
def market(tmp_path_factory):
    """One build holds them all."""
    folder = tmp_path_factory.mktemp("market")
    files = {case: bot_file(folder, plan, f"bot{n}.scn") for n, (case, (plan, _)) in enumerate(PLANS.items())}
    named = [*files.values(), "strategy:frugal"]
    return pipeline.load(game_file(folder, MARKET), pipeline.seating(pipeline.AS_WRITTEN, named)), files


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("case", PLANS)
def test_a_plan(market, case, engine):
    game, files = market
    assert game.notes == ()
    assert answers(game, bots_for(game, [files[case]]), engine) == PLANS[case][1]


def test_a_named_strategy_comes_ahead_with_its_modifiers(market):
    game, _ = market
    assert answers(game, bots_for(game, [])) == AS_WRITTEN
    assert answers(game, bots_for(game, ["red=strategy:frugal"])) == "buy salt, pass, salt, salt done"
    assert answers(game, bots_for(game, ["blue=strategy:frugal"])) == AS_WRITTEN


def test_an_optional_strategy_is_followed_only_where_it_is_seated(tmp_path):
    idea = 'strategy miser "Keep it all", optional:\n  modify thrift + 6\n  choose gift when gift == silk\n'
    path = game_file(tmp_path, MARKET + idea)
    assert answers(*seated(path)) == answers(*seated(path, "blue=strategy:miser")) == AS_WRITTEN
    assert answers(*seated(path, "strategy:miser")) == "pass, silk, salt done"
    alone = game_file(tmp_path, LOCK + "strategy sevens, optional:\n  choose digit when digit == 7")
    assert str(seated(alone)[1]["red"]) == "random"
    assert answers(*seated(alone, "strategy:sevens")) == ", ".join("777777")


def test_a_line_that_an_adjustment_makes_fault_is_passed_over(tmp_path):
    rules = MARKET + "strategy:\n  choose buy(ware) when ware in wanted(me) and ware.maker.gold > 9\n"
    bot = bot_file(tmp_path, beside("adjust wanted(side) for each ware: 1000"))
    assert answers(*seated(game_file(tmp_path, rules), bot)) == "buy silk, buy salt, pass, salt, salt done"


SHELLS = """
var pea: 1..3 = 1, hidden
value is_under(spot: 1..3) = count(n in 1..400 where n * n mod 400 == spot - pea) > 0 and spot == pea
procedure play:
  pea = roll(d3)
  if roll(d2) == 1: show pea to red
  red chooses spot in 1..3
  if spot == pea: red wins "found"
  blue wins "missed"
"""


@pytest.mark.parametrize("term", ["spot == pea", "is_under(spot)"])
def test_a_plan_reads_what_its_seat_remembers_and_nothing_else(tmp_path, term):
    path, bot = game_file(tmp_path, SHELLS), bot_file(tmp_path, f"plan:\n  take spot: 1 when {term}")

    def play(knows):
        game, bots = seated(path, bot, knows=knows)
        return simulate(game, 3000, 1, bots=bots)

    summary = in_the_quickest_build([bot], play)
    assert summary.faults == 0
    assert summary.wins["red"] / 3000 == pytest.approx(1 / 2 + 1 / 6, abs=0.03)


def test_a_bot_outlives_edits_with_a_note_of_what_no_longer_applies(tmp_path):
    lines = [
        "prefer buy(ware):",
        "  9000 when ware == wool",
        "  5 times ware.weight",
        "  7 when ware == jade",
    ]
    bot_file(tmp_path, beside(*lines, "take haggle: 1") + "plan for green beside the strategy")
    game_file(tmp_path, MARKET.replace("buy(ware: Ware)", "buy(ware: Ware, bags in [1])"))
    write(tmp_path, 'scenario "More" extends "scratch"\nset red.gold = 9\n', "more.scn")
    told = command("run", "more.scn", "--bot", "bot.scn", folder=tmp_path)
    assert (told.returncode, told.stdout.count("buy Wool")) == (0, 3)
    for line, words in {5: "no field 'weight'", 6: "jade", 7: "haggle", 8: "no seat 'green'"}.items():
        assert f"bot.scn:{line}:" in told.stderr
        assert words in told.stderr
    assert told.stderr.count("note[stale-plan]") == 4


def test_a_save_keeps_its_bots(tmp_path):
    bot = bot_file(tmp_path, PLANS["avoid"][0])
    game_file(tmp_path, MARKET)
    played = command("run", "scratch.scn", "--bot", "bot.scn", "--save", "game.json", folder=tmp_path)
    (tmp_path / bot).unlink()
    saved = pipeline.saved_game(tmp_path / "game.json")
    assert (played.returncode, saved.record["players"]["red"]) == (0, "bot.scn")
    assert answers(saved.game, bots_for(saved.game, ["bot.scn"])) == PLANS["avoid"][1]

    record = json.loads((tmp_path / "game.json").read_text())
    record["game"]["plans"]["weights"] = 8
    (tmp_path / "game.json").write_text(json.dumps(record))
    with pytest.raises(ScenarioError, match="bots"):
        pipeline.saved_game(tmp_path / "game.json")


LOCK = """
var right: 0..9
procedure play:
  for step in 1..6:
    red chooses digit in 0..9
    if digit == 7: right += 1
  if right == 6: red wins "open"
  blue wins "shut"
"""


def test_a_plan_guides_the_search_of_its_own_bot_alone(tmp_path):
    bot = bot_file(tmp_path, "plan for red:\n  take digit: 1 when digit == 7")
    game, guided = seated(game_file(tmp_path, LOCK), f"mcts:30+{bot}")
    assert str(guided["red"]) == f"mcts:30+{bot}"
    assert simulate(game, 5, 1, bots=guided).wins["red"] == 5
    plain = pipeline.load(tmp_path / "scratch.scn")
    assert answers(game, bots_for(game, ["mcts:30"])) == answers(plain, bots_for(plain, ["mcts:30"]))


def test_from_python(tmp_path):
    path, bot = game_file(tmp_path, LOCK), bot_file(tmp_path, "plan:\n  take digit: 1 when digit == 7")
    assert scenarist.simulate(path, 9, bots={"red": bot}).wins["red"] == 9
    assert scenarist.load(path, bots=[bot]).start(seed=1).suggest(bot) == (7,)


def test_where_all_are_avoided_the_least_so_is_taken_unless_it_may_pass(tmp_path):
    body = """
        window hall
        action turn(notch: 1..3) during hall: nothing
        procedure play:
          offer hall to red
          offer hall to red until pass
          red chooses digit in 1..3
          red may choose spare in 1..3
          red chooses at least 2 of pin in 1..3 as pins
          draw "over"
    """
    lines = (f"  avoid {name}: 1 times 9 - {one}\n" for name, one in AVOIDED.items())
    game, bots = seated(game_file(tmp_path, dedent(body)), bot_file(tmp_path, "plan:\n" + "".join(lines)))
    told = {answers(game, bots, engine, seed) for seed in range(8) for engine in ("wasm", "python")}
    assert told == {"turn 3, pass, 3, pass, 2 3 done"}


def test_a_ban_leaves_the_other_options_equal(tmp_path):
    game, bots = seated(
        game_file(tmp_path, LOCK), bot_file(tmp_path, "plan:\n  avoid digit: 1 when digit > 1")
    )
    taken = Counter(digit for seed in range(40) for digit in answers(game, bots, seed=seed).split(", "))
    assert taken.keys() == {"0", "1"}
    assert taken["0"] == pytest.approx(120, abs=25)


@pytest.mark.parametrize(
    ("text", "bot", "words"),
    [
        ("", "missing.scn", "There is no file"),
        ("", "scratch.scn", "This file is not a bot."),
        ("", "strategy:lavash", "Did you mean 'lavish'?"),
        ("plan for red", "blue=bot.scn", "has a plan only for red"),
        ("plan:\n  take haggle: 1", "bot.scn", "Nothing in this bot applies"),
        ("plan:\n  take tip: 99999999999", "bot.scn", "This weight is too large."),
        ("plan for rde:\n  take tip: 1", "bot.scn", "Did you mean 'red'?"),
        ("plan:\n  take buy(ware): 1 times ware.prise", "bot.scn", "Did you mean 'price'?"),
        ("const a = 1", "bot.scn", "holds only plans"),
    ],
)
def test_a_wrong_bot_is_refused(tmp_path, monkeypatch, text, bot, words):
    monkeypatch.chdir(tmp_path)
    bot_file(tmp_path, text)
    with pytest.raises((UsageError, ScenarioError)) as problem:
        seated(game_file(tmp_path, MARKET), bot)
    hints = [found.hint for found in getattr(problem.value, "diagnostics", ())]
    assert words in " ".join([str(problem.value), *hints])


def test_a_bots_file_is_no_game_but_may_lie_beside_one(tmp_path):
    bot = bot_file(tmp_path, PLANS["avoid"][0])
    game_file(tmp_path, LOCK)
    assert [found.severity for found in pipeline.lint(bot)] == ["note"]
    assert command("lint", ".", folder=tmp_path).returncode == 0
    assert command("fmt", "--check", "bot.scn", folder=tmp_path).returncode == 0
    assert "This file is a bot" in command("convert", "bot.scn", "-o", "bot.yaml", folder=tmp_path).stderr
    with pytest.raises(ScenarioError, match="This file is a bot"):
        pipeline.load(bot)


def test_a_save_tells_none_of_the_folders_that_its_bots_came_from(tmp_path):
    game_file(tmp_path, MARKET)
    flags = []
    for seat, folder in (("red", tmp_path / "private_a"), ("blue", tmp_path / "private_b")):
        folder.mkdir()
        bot_file(folder, PLANS["avoid"][0])
        flags += ["--bot", f"{seat}={'mcts:2+' * (seat == 'blue')}{folder / 'bot.scn'}"]
    assert command("run", "scratch.scn", *flags, "--save", "game.json", folder=tmp_path).returncode == 0
    assert "private_" not in (tmp_path / "game.json").read_text()
    players = pipeline.saved_game(tmp_path / "game.json").record["players"]
    assert players == {"red": "bot.scn", "blue": "mcts:2+bot-2.scn"}
