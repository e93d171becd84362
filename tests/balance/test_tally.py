"""Counters and tracks, in games whose true figures are known."""

import pytest
from scratch import compiled, errors

from scenarist import pipeline
from scenarist.balance.batches import BatchPlayer, Job
from scenarist.balance.report import report
from scenarist.balance.simulation import Ledger, simulate
from scenarist.bots.seats import bots_for

OTHER_GAMES = ("castle-quest", "drakon", "wraith-king", "crystal-of-power", "wizard-kings/total-war")

BUSY = """
table Kind: cat, dog, eel
piece Pet up to 9:
  kind: Kind
var round: number
var lucky: yes/no
var bell: 0..9
field Side.gold: number
window deeds
value wage(side: Side) gives number = 1
value weight(kind: Kind) gives number = position(kind) * 2 + position(kind) * 3 + position(kind) * 4
procedure spell_effect(spell: Spell): nothing
value spell_during(spell: Spell) gives set of Window = []

procedure play:
  lucky = roll(d6) == 6
  repeat 3: day()
  spell_effect(zap)
  if lucky: red wins "lucky"
  blue wins "plain"
procedure day:
  round += 1
  for side in Side: side.gold += wage(side)
  offer deeds to blue
  red chooses snack in Kind
  bell += 1
  settle()
action adopt(kind: Kind) during deeds:
  require weight(kind) > 0
  new Pet(kind: kind)
action idle during deeds: nothing

rule morning "Each day": before day: nothing
rule bonus "Luck pays": modify wage(side) + 10 when lucky and side == red
rule never "Not reached": modify wage + 1 when round > 3
rule always "No condition": modify wage + 1
rule fixed "Reads nothing that changes": modify weight(kind) = 0 when kind == eel
rule no_rest "A ban": forbid idle when round > 0
rule ring "Twice": whenever bell == 2: bell = 1
rule taste "An automatic choice": decide snack for red when snack == dog
rule habit "An automatic action": decide adopt(kind) for blue when kind == cat or (kind == dog and not lucky)
rule fussy "It never has an option": decide adopt(kind) for blue when kind == eel
spell zap "Cast once":
  during: deeds
  effect: nothing
spell fizz "Never cast":
  during: deeds
  effect: nothing

track gold after day
track round
track lead "Lead" after day when round > 1: red.gold - blue.gold
track Pet.kind
track pets after day: pet.kind for pet in Pet
"""


def reported(game, games, bot="random", **settings):
    bots = bots_for(game, [bot])
    return report(Job(game, 1, "wasm", bots, None), simulate(game, games, 1, bots=bots, **settings))


def test_each_kind_of_clause_is_counted(tmp_path):
    found = reported(compiled(tmp_path, BUSY), 300)
    lucky = found["wins"]["red"]
    assert 20 < lucky < 90
    assert {use["name"]: (use["games"], use["times"]) for use in found["uses"]} == {
        "morning": (300, 900),
        "bonus": (lucky, 0),
        "never": (0, 0),
        "always": (300, 0),
        "fixed": (None, 0),
        "no_rest": (0, 0),  # The automatic action leaves no turn at which it could apply.
        "ring": (300, 600),
        "taste": (300, 0),
        "habit": (300, 0),
        "fussy": (0, 0),
        "zap": (300, 300),
        "fizz": (0, 0),
        "adopt": (300, 900),
        "idle": (0, 0),
    }


def test_tracks_give_means_and_counts(tmp_path):
    found = reported(compiled(tmp_path, BUSY), 300)
    luck = found["wins"]["red"] / 300
    gold, rounds, lead = (figure["means"] for figure in found["figures"])
    assert gold == {"red": pytest.approx([(2 + 10 * luck) * day for day in (1, 2, 3)]), "blue": [2, 4, 6]}
    assert rounds == {"round": [0, 1, 2]}
    assert lead == {"lead": pytest.approx([20 * luck, 30 * luck])}
    made, kept = ({kind: row["times"] for kind, row in count["rows"].items()} for count in found["counts"])
    assert made["cat"] + made["dog"] == 900 and made["cat"] > made["dog"] > made["eel"] == 0
    assert sum(kept.values()) == 300 * (1 + 2 + 3)


CHOOSY = """
var total: number
window deeds
procedure play:
  repeat 3:
    for side in Side: offer deeds to side
  if total > 3: red wins "high"
  blue wins "low"
action add during deeds: total += 1
action rest during deeds: nothing
rule tired "No more than five": forbid add when total == 5
track total
"""


@pytest.mark.parametrize("bot", ["random", "mcts:20"])
def test_totals_do_not_depend_on_jobs_or_on_what_a_search_tried(tmp_path, bot):
    game = compiled(tmp_path, CHOOSY)
    one, three = ({**reported(game, 200, bot, jobs=jobs), "seconds": 0} for jobs in (1, 3))
    assert one == three
    uses = {use["name"]: use for use in one["uses"]}
    assert uses["add"]["times"] + uses["rest"]["times"] == one["decisions"] == 1200
    assert one["figures"][0]["games"] == [200] * 3


@pytest.mark.parametrize(
    "target",
    [
        "wizard-kings/booty-raid",
        *(pytest.param(name, marks=pytest.mark.full) for name in OTHER_GAMES),
    ],
)
def test_nothing_that_one_game_leaves_in_an_engine_changes_the_counts_of_the_next(target):
    game = pipeline.load(target)
    job = Job(game, 1, "wasm", bots_for(game), 1000)
    apart, together = Ledger(job), Ledger(job)
    for number in range(6):
        apart.add(BatchPlayer(job).play(number, 1))
    together.add(BatchPlayer(job).play(0, 6))
    assert apart.summary() == together.summary() and any(together.summary().totals)


def test_a_ban_counts_in_the_games_where_it_held(tmp_path):
    body = """
    var cursed: yes/no
    procedure play:
      cursed = roll(d6) < 3
      escape()
      blue wins "trapped"
    procedure escape: red wins "free"
    rule curse "The cursed stay": forbid escape when cursed
    """
    found = reported(compiled(tmp_path, body), 60)
    assert 0 < found["uses"][0]["games"] == found["wins"]["blue"] < 60


def test_the_engines_count_alike(tmp_path):
    game = compiled(tmp_path, BUSY)
    assert simulate(game, 20, engine="python").totals == simulate(game, 20).totals


def test_a_long_game_keeps_its_first_samples(tmp_path):
    body = 'var n: number\nprocedure play:\n  while n < 250: n += 1\n  draw "done"\ntrack n\ntrack m: 0 - n\n'
    first, second = reported(compiled(tmp_path, body), 3)["figures"]
    assert first["means"]["n"] == list(range(100)) == [-mean for mean in second["means"]["m"]]


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("track gould", "There is no 'gould' to track"),
        ("track gold after dya", "There is no procedure or action 'dya'"),
        ("track luck after day: roll(d6)", "A track cannot roll"),
        ("track sunny after day: yes", "a number"),
        ("track pets after day: Pet", "Pieces are numbered anew"),
        ("track Side.gold", "counts new pieces"),
        ("track first_player after day: 3", "a side"),
        ("track gold\ntrack gold", "defined twice"),
    ],
)
def test_a_wrong_track_is_explained(tmp_path, line, said):
    body = "piece Pet up to 2\nfield Side.gold: number\n"
    body += "procedure play:\n  repeat: day()\nprocedure day: nothing\n"
    (found,) = errors(tmp_path, body + line)
    assert said in found.message and found.place.line >= 8


def test_a_track_needs_a_moment_where_play_has_no_rounds(tmp_path):
    (found,) = errors(tmp_path, "var n: number\ntrack n")
    assert "no rounds" in found.message
