"""`learn`, on small games whose best play is known; and under `--full`, on the bundled ones."""

import json

import pytest
from scratch import command, game_file

from scenarist import pipeline
from scenarist.balance.learning.arena import Arena
from scenarist.balance.learning.bouts import BoutPlayer, Contest
from scenarist.balance.learning.course import Course
from scenarist.balance.learning.plans import Plan, Scale
from scenarist.balance.learning.school import Lesson, School
from scenarist.balance.learning.surveys import Surveys
from scenarist.balance.learning.telling import habits
from scenarist.balance.learning.training import learn
from scenarist.balance.simulation import simulate
from scenarist.bots.seats import bots_for
from scenarist.front import sources
from scenarist.support.diagnostics import UsageError
from scenarist.support.outputs import Kind, Output

GAMES = [name for name, path in sources.bundled().items() if sources.first_line(path)[0] == "game"]
# The written strategy buys by price. Amber is the bargain, and no seat can see what is lucky.
FAIR = """
table Ware(price: 1..9, worth: 0..20):
  | name  | price | worth |
  | salt  | 2     | 2     |
  | amber | 3     | 6     |
  | silk  | 6     | 6     |
field Side.gold: 0..20 = 12
field Side.goods: 0..99
var lucky: Ware or none, hidden
window market
action buy(ware: Ware) during market:
  require ware.price <= actor.gold
  actor.gold -= ware.price
  actor.goods += ware.worth + roll(d4)
procedure play:
  lucky = random(Ware)
  for side in Side: offer market to side until pass
  only(side in Side preferring highest side.goods) wins "richest"
  draw "level"
value is_lucky(ware: Ware) = ware == lucky
strategy "Buy the dearest":
  choose buy(ware): prefer highest ware.price
"""


@pytest.fixture(scope="module")
def fair(tmp_path_factory):
    return game_file(tmp_path_factory.mktemp("fair"), FAIR)


@pytest.fixture(scope="module")
def school(fair):
    with Arena(fair) as arena:
        yield School(arena)


def learned(school, **lesson):
    course = Course(school, Lesson(**{"seats": ("red",), "games": 3000, "seed": 1, **lesson}))
    course.run()
    return course


def share(target, bots, seat, games, setup=pipeline.AS_WRITTEN):
    game = pipeline.load(target, pipeline.seating(setup, bots))
    summary = simulate(game, games, 77, bots=bots_for(game, bots), jobs=2)
    assert summary.faults == 0
    return summary.wins[seat] / games


def test_it_beats_the_strategy_tells_how_and_writes_a_bot_that_plays_it(fair):
    done = command(
        "learn",
        fair,
        "-o",
        "bot.scn",
        "--for",
        "red",
        "--games",
        3000,
        "--seed",
        1,
        "--json",
        folder=fair.parent,
    )
    told = json.loads(done.stdout)
    assert (done.returncode, told["file"]) == (0, "bot.scn")
    assert 2500 <= told["games"] <= 3000
    red = told["seats"]["red"]
    assert red["before"]["low"] < 0.5 < red["before"]["high"]
    assert red["plan"][0]["text"].startswith("buy: ")
    assert red["plan"][0]["worth"]["low"] > 0.3
    assert share(fair, [str(fair.parent / "bot.scn")], "red", 500) > 0.97
    assert {"choice": "buy", "row": "silk", "before": 2, "after": 0} in red["shifts"]


def test_only_an_unedited_bot_may_be_replaced(school, tmp_path):
    bot, text = tmp_path / "bot.scn", learned(school, games=300).text([])
    bot.write_text(text, encoding="utf-8")
    Output(bot, Kind.BOT)
    for edited in (text + "# mine\n", text.replace("Scratch", "Mine"), 'bot "Mine"\nplan\n'):
        bot.write_text(edited, encoding="utf-8")
        with pytest.raises(UsageError, match="is left as it is"):
            Output(bot, Kind.BOT)


@pytest.mark.parametrize("lesson", [{}, {"seats": ("red", "blue"), "opponents": None, "beside": False}])
def test_the_file_plays_the_games_that_training_saw(school, fair, tmp_path, lesson):
    course, arena = learned(school, **lesson), school.arena
    (tmp_path / "bot.scn").write_text(course.text(['He said "so"']), encoding="utf-8")
    (trained,) = arena.play([arena.bout(course.appraisals[0].plans, 5, 0, 300)])
    game = pipeline.load(fair, pipeline.seating(pipeline.AS_WRITTEN, named := [str(tmp_path / "bot.scn")]))
    seated = simulate(game, 300, 5, bots=bots_for(game, named))
    assert game.notes == ()
    assert seated.wins == {seat: sum(seat in one.result.winners for one in trained) for seat in game.seats}
    assert seated.decisions == sum(one.decisions for one in trained)


def test_a_seed_gives_the_same_bot_on_any_number_of_cores(school, fair):
    with Arena(fair, jobs=3) as arena:
        assert learned(School(arena)).text([]) == learned(school).text([]) != learned(school, seed=2).text([])


def test_the_hot_code_changes_nothing_that_a_learner_reads():
    with Arena("classics/pig") as arena:
        plain = arena.bout({"red": Plan(False, ((Scale("take", "throw"), "", 1),))}, 1, 0, 9)
        # No game of these ends, so the hot code would give each one up.
        plain = plain._replace(most_decisions=20)
        whole = arena.bout({}, 1, 0, 50)
        bouts = [whole, *Surveys(arena)._bouts("red", False), plain._replace(counted=True), whole]
    cold, hot = (BoutPlayer(Contest(arena.game, 0, "wasm", {}, None)) for _ in range(2))
    cold._machine._engine.warming, engine = None, hot._machine._engine
    assert engine.warming.heat(engine)
    assert hot.play(bouts) == cold.play(bouts)
    assert (engine.warming.hot_games, engine.warming.given_up) == (100, 0)


def test_a_secret_is_no_feature(school):
    proposed = school.arena.catalogue.candidates["buy(ware)"].features
    assert "is_lucky(ware)" in [one.text for one in proposed]
    assert not [
        knob for panel in school.panels(("red",), True) for knob in panel.knobs if "lucky" in knob.term
    ]


def test_a_ban_outlasts_learning(school):
    amber = next(pick for pick in school.surveys.picks("red") if pick.option == "amber")
    plan = learn(school, Lesson(("red",), 1500, 1, starts={"red": Plan().without(amber)}))["red"]
    (games,) = school.arena.play([school.arena.bout({"red": plan}, 1, 0, 200)])
    # Six of salt are the best of the rest, and the strategy buys two of silk. Each side then passes.
    assert {one.decisions for one in games} == {7 + 3}


def test_ctrl_c_keeps_what_was_learned_so_far(school):
    course, played = Course(school, Lesson(("red",), 100_000, 1)), []

    def stop_soon(share):
        played.append(share)
        if sum(played) > 0.25:
            raise KeyboardInterrupt

    course.run(stop_soon)
    assert course.interrupted
    assert 24_000 < course.games < 28_000
    assert "buy(ware):" in course.text([])


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["-o", "scratch.scn"], "exists already, and is a source file"),
        (["-o", "bot.txt"], "ends in .scn"),
        (["-o", "other.scn", "--for", "rde"], "Did you mean 'red'?"),
    ],
)
def test_a_wrong_call_is_refused(fair, flags, words):
    done = command("learn", fair, *flags, folder=fair.parent)
    assert (done.returncode, words in done.stderr) == (2, True)


AMBUSH = """
procedure play:
  red chooses sallies in [yes, no]
  red chooses by_night in [yes, no]
  if sallies and by_night: red wins "ambushed"
  if not sallies and not by_night and roll(d6) == 6: red wins "held"
  blue wins "got through"
value bold(side: Side) gives yes/no = side != red
value stealthy(side: Side) gives yes/no = side != red
strategy "Stay in the keep":
  choose sallies when sallies == bold(me)
  choose by_night when by_night == stealthy(me)
"""


def test_it_finds_two_changes_that_pay_only_together(tmp_path):
    with Arena(game_file(tmp_path, AMBUSH)) as arena:
        (found,) = learned(School(arena), games=8000).appraisals
    assert found.before["red"].high < 0.25
    assert found.after["red"].value == 1


CLIMB = """
var height: 0..1000
procedure play:
  red chooses sets_out in [yes, no]
  if not sets_out: blue wins "stayed at home"
  let summit = 100 + 7 * roll(d100)
  while height < summit:
    red chooses pace in 1..1
    height += pace
  red wins "climbed"
strategy "Stay at home":
  choose sets_out when not sets_out
"""


def test_a_plan_that_wins_slowly_is_not_cut_short(tmp_path):
    with Arena(game_file(tmp_path, CLIMB)) as arena:
        (found,) = learned(School(arena), games=8000).appraisals
    assert (found.before["red"].value, found.after["red"].value) == (0, 1)


def test_a_share_of_draws_is_not_told_as_wins(tmp_path):
    body = """
    procedure play:
      red chooses truce in [yes, no]
      if truce: draw "truce"
      blue wins "war"
    strategy "Fight":
      choose truce when not truce
    """
    done = command(
        "learn",
        game_file(tmp_path, body),
        "--for",
        "red",
        "--games",
        2000,
        "-o",
        tmp_path / "bot.scn",
        "--seed",
        1,
    )
    assert "Red has a share of 50%" in done.stdout
    assert "A draw is shared: 100% of games with the plan, and 0% without." in done.stdout


def test_a_habit_does_not_contradict_itself(school):
    take, prefer = (Scale(verb, "buy(ware)") for verb in ("take", "prefer"))
    plan = Plan(
        True, ((take, "", 4000), (take, "times ware.price", -1000), (prefer, "times ware.price", 900))
    )
    (habit,) = habits(school.arena.catalogue, school.panels(("red",), True), plan)
    assert habit.words == "buy: takes it ahead of the strategy with lower price"


@pytest.mark.parametrize(
    ("term", "weight", "words"),
    [("times ware.price", -900, "lower price"), ("when is_even(ware)", -900, "not being even")],
)
def test_a_habit_does_not_repeat_what_it_is_about(tmp_path, term, weight, words):
    wares = FAIR.replace("field Side.gold", "  | pearl | 7 | 6 |\nfield Side.gold")
    with Arena(game_file(tmp_path, f"{wares}value is_even(ware: Ware) = ware.price in [2, 6]\n")) as arena:
        plan = Plan(True, ((Scale("prefer", "buy(ware)"), term, weight),))
        (habit,) = habits(arena.catalogue, School(arena).panels(("red",), True), plan)
    assert habit.words == f"buy: goes for {words}"


def test_a_game_with_nothing_to_choose_gives_an_empty_bot(tmp_path):
    with Arena(game_file(tmp_path, "")) as arena:
        course = learned(School(arena), games=100)
    assert course.text([]).startswith('bot "Scratch: red"\n\nplan for red\n\n#')


AWKWARD = """
table Door: when, if, times
window hall
action open(new: Door, one in Door where one != new) during hall:
  if one == Door.times: red wins "found"
procedure play:
  red chooses member in Door
  offer hall to red
  if member == Door.if: draw "nearly"
  blue wins "lost"
"""


def test_names_that_are_words_of_the_language_do_no_harm(tmp_path):
    with Arena(game_file(tmp_path, AWKWARD)) as arena:
        (found,) = learned(School(arena), games=1500).appraisals
    assert found.after["red"].value == 1


@pytest.mark.full
@pytest.mark.parametrize("name", ["castle-quest", "examples/deck-builder"])
def test_from_nothing_it_matches_the_written_strategy(tmp_path, name):
    bot, (first, second, *_) = str(tmp_path / "bot.scn"), pipeline.load(name).seats
    done = command("learn", name, "--from-nothing", "-o", bot, "--games", 30_000, "--seed", 1)
    assert done.returncode == 0
    for other, least in (("random", 0.95), ("strategy", 0.45)):
        shares = [share(name, [other, f"{seat}={bot}"], seat, 500) for seat in (first, second)]
        assert sum(shares) / 2 >= least


@pytest.mark.full
@pytest.mark.parametrize("name", GAMES)
def test_every_game_can_be_learned_and_its_bot_seated(tmp_path, name):
    with Arena(name) as arena:
        course = Course(School(arena), Lesson(tuple(arena.game.seats), 200, 1, None))
        course.run()
    (tmp_path / "bot.scn").write_text(course.text([]), encoding="utf-8")
    game = pipeline.load(name, pipeline.seating(pipeline.AS_WRITTEN, bots := [str(tmp_path / "bot.scn")]))
    assert (course.faults, game.notes) == ([], ())
    assert simulate(game, 3, 1, max_decisions=1000, bots=bots_for(game, bots)).faults == 0
