"""What a report leaves out: stalled games, and what is switched off or absent. And faults in the log."""

import gzip
import json
from dataclasses import replace
from pathlib import Path

import pytest
from scratch import command, compiled, game_file, write

from scenarist import pipeline
from scenarist.balance import wording
from scenarist.balance.batches import Job
from scenarist.balance.report import report
from scenarist.balance.simulation import simulate
from scenarist.bots.seats import bots_for
from scenarist.front.link.setup import Setup
from scenarist.matches.match import Match
from scenarist.runtime.compiled.game import game_seed
from scenarist.runtime.machine import Fault


def reported(game, games, bot="random", limit=None, **how):
    bots = bots_for(game, [bot])
    summary = simulate(game, games, 1, max_decisions=limit, bots=bots, **how)
    return report(Job(game, 1, "wasm", bots, limit), summary)


def unused(found):
    """The names under each heading of those that did not come into play."""
    names = {}
    for _, _, rest in wording.uses_by_kind(found):
        for why, some in rest.items():
            names.setdefault(why, set()).update(use["name"] for use in some)
    return names


STALLING = """
var stuck: yes/no
var n: number
table Spot: here
window deeds
procedure play:
  stuck = roll(d6) == 1
  if roll(d6) == 1: n = 1 / n
  repeat 2: turn()
  while stuck: turn()
  red wins "done"
procedure turn:
  n += 100 if stuck else 1
  offer deeds to red
action walk during deeds: nothing
rule trapped "Only when stuck": before turn when stuck: nothing
track n after turn
track spots after turn: here
"""


@pytest.mark.parametrize("how", [{}, {"jobs": 3}, {"engine": "python"}, {"bot": "mcts:2"}])
def test_stalled_games_swamp_no_mean(tmp_path, how):
    found = reported(compiled(tmp_path, STALLING), 90, limit=30, **how)
    finished, walk = found["wins"]["red"], found["uses"][-1]
    assert found["unfinished"] > 5 < found["faults"] and found["games_counted"] == finished
    assert (walk["games"], walk["times"]) == (finished, 2 * finished)
    assert found["figures"][0]["means"] == {"n": [1, 2]}
    assert found["counts"][0]["rows"]["here"]["times"] == 2 * finished
    assert unused(found) == {"Only in unfinished games": {"trapped"}}


def test_a_stored_game_whose_playouts_never_stop_early_is_counted_alike(tmp_path):
    packed = Path(__file__).parents[1] / "compat/1/stored/pig.game.json.gz"
    stored = pipeline.load(write(tmp_path, gzip.decompress(packed.read_bytes()).decode(), "pig.json"))
    found = reported(stored, 200, limit=100)
    assert 20 < found["unfinished"] < 180
    in_finished = found["decisions"] - 100 * found["unfinished"]
    assert sum(use["times"] for use in found["uses"] if use["kind"] == "action") == in_finished


def test_where_no_game_finishes_the_unfinished_are_counted(tmp_path):
    found = reported(compiled(tmp_path, STALLING), 30, limit=1)
    assert found["uses"][-1]["times"] == found["games_counted"] == found["unfinished"] > 0


CLANS = """
table Clan: elf, orc, troll
table Trick(clan: Clan):
  | name  | clan  |
  | hide  | elf   |
  | roar  | orc   |
  | regen | troll |
field Side.clan: Clan or none
option rival: [orc, troll] = orc
variant cards "Cards":
  rule dealing "Deal": before turn: dealt = yes
var dealt: yes/no
var score: number
window deeds
procedure play:
  red.clan = elf
  blue.clan = rival
  for side in Side: turn(side)
  draw "over"
procedure turn(side: Side): offer deeds to side
action use(trick in Trick where trick.clan == actor.clan) during deeds: perform(trick)
procedure perform(trick: Trick): score += 1
action discard during deeds:
  require dealt
rule hiding "A rule": after perform(trick) when trick == hide: nothing
rule roaring "A rule": after perform(trick) when trick == roar: nothing
rule regrowth "A rule": after perform(trick) when trick == regen: nothing
rule hand_limit "A rule": forbid use when dealt and score > 9
rule jackpot "Present, but out of reach": after turn when score > 9: nothing
"""


@pytest.mark.parametrize(
    ("setup", "absent", "never"),
    [
        (Setup(), {"regrowth", "hand_limit", "discard"}, {"jackpot"}),
        (Setup((("rival", "troll"),), ("cards",)), {"roaring"}, {"jackpot", "hand_limit"}),
    ],
)
def test_never_lists_only_what_might_have_come(tmp_path, setup, absent, never):
    found = reported(pipeline.load(game_file(tmp_path, CLANS), setup, surveyed=True), 50)
    assert {use["name"] for use in found["uses"] if use["absent"]} == absent
    assert unused(found) == {"Never": never}


@pytest.mark.parametrize(
    ("target", "some"),
    [
        ("drakon", {"power_before", "knight", "push", "run_on"}),
        ("wizard-kings/booty-raid", {"thorns", "plague", "woodcraft", "walls_of_neya", "propose", "leave"}),
        *(
            pytest.param(name, set(), marks=pytest.mark.full)
            for name in ("wraith-king", "crystal-of-power", "wizard-kings/gold-train")
        ),
    ],
)
def test_nothing_that_is_called_absent_ever_comes_into_play(target, some):
    game = pipeline.load(target, surveyed=True)
    uses = reported(game, 40, limit=2000)["uses"]
    absent = [uses[number] for number in game.absent]
    assert not any(use["seen"] for use in absent) and some <= {use["name"] for use in absent}


def test_an_option_that_nothing_reads_is_not_shown(tmp_path):
    base = """
    option turn_limit "The last turn": 1..9 = 5
    option seats_wanted: 1..2 = 2
    when seats_wanted == 2:
      var turn: number
    value last_turn = turn >= turn_limit
    describe last_turn as "turn {turn_limit}"
    procedure round: turn += 1
    procedure play:
      repeat 9: round()
      draw "over"
    """
    path = game_file(tmp_path, base)
    for arguments in (["info"], ["sheet", "-o", "s.html"], ["simulate", "--games", 1, "--html", "r.html"]):
        said = command(arguments[0], path, *arguments[1:], folder=tmp_path).stdout.partition("For scenarios")[
            0
        ]
        shown = (tmp_path / arguments[-1]).read_text() if arguments[1:] else said
        words = shown.lower().replace("_", " ")
        assert "seats wanted" in words and "turn limit" not in words
    ends = 'scenario "Timed" extends "scratch"\nvictory:\n  after round when last_turn: draw "time"\n'
    assert list(pipeline.load(write(tmp_path, ends, "timed.scn")).about.options_in_use) == [
        "turn_limit",
        "seats_wanted",
    ]


FAULTY_LOG = """
procedure play:
  repeat 60: red chooses m in 1..2
  let n = roll(d6) - 1
  log "Average: {6 / n}"
  red wins "a"
"""


@pytest.mark.parametrize("bot", ["random", "mcts:2"])
def test_simulate_counts_each_fault_that_run_meets_in_the_log(tmp_path, bot):
    game, met = compiled(tmp_path, FAULTY_LOG), []
    bots = bots_for(game, [bot])
    for number in range(40):
        try:
            Match(game, game_seed(1, number), started=False, bots=bots).play_out()
        except Fault as fault:
            met.append(fault.diagnostic.seed)
    one, three = (replace(simulate(game, 40, 1, jobs=jobs, bots=bots), seconds=0) for jobs in (1, 3))
    assert one == three and (one.faults, one.diagnostics[0].seed) == (len(met), met[0])
    assert one.wins["red"] == 40 - len(met) > 20


def test_tune_sets_aside_a_value_whose_log_faults(tmp_path):
    body = 'option n: 0..1 = 0\nprocedure play:\n  log "{6 / n}"\n  random(Side) wins "luck"'
    found = json.loads(
        command("tune", game_file(tmp_path, body), "--vary", "n", "--seed", 1, "--json").stdout
    )
    assert found["trials"][0]["problem"] == "some games fault" and found["best"] == {"n": 1}
