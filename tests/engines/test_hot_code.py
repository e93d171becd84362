"""The code for unwatched playouts plays the same games as the usual code, which takes over if it gives up."""

from itertools import product
from random import Random

import pytest
from racing import playouts, raced
from scratch import compiled

from scenarist import pipeline
from scenarist.balance.simulation import simulate
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.memory import Slot
from scenarist.runtime.engines import warming
from scenarist.runtime.hot import facts, specializing
from scenarist.runtime.machine import Fault

# One game in six faults, and others run on for a long time.
RISKY = """
var total: 0..30
value halved(n: number) gives number = 0 if n < 2 else 1 + halved(n / 2)
value first_above(least: number) gives number:
  for n in 1..4:
    let square = n * n
    if square > least: return square
  return 0
procedure play:
  if roll(d6) == 1: total = 40 - total
  repeat:
    for side in Side:
      side chooses step in 0..3
      total = (total + first_above(step * 3) + halved(total)) mod 31
      if total == 7: side wins "seven"
"""


@pytest.mark.parametrize("name", ["tic-tac-toe", "othello", "leduc-poker"])
def test_a_bundled_game_ends_in_the_same_state(name):
    (usual, hot), hot_games = raced(pipeline.load(f"classics/{name}"), "random", 30)
    assert usual == hot and hot_games == 30


def test_faults_and_unfinished_games_are_left_to_the_usual_code(tmp_path, monkeypatch):
    game = compiled(tmp_path, RISKY)
    monkeypatch.setattr(warming, "_SPARE", 999)
    (usual, hot), hot_games = raced(game, "random", 40, limit=30)
    faults = sum(getattr(end, "code", None) == "range" for end in usual[0])
    assert usual == hot and 0 < faults < 40 - hot_games < 30


@pytest.mark.parametrize(("most_work", "is_filled"), [(10**8, True), (100, False)])
def test_tables_are_filled_first_unless_that_is_too_dear(tmp_path, monkeypatch, most_work, is_filled):
    text = f"""
    value share(a: 0..99, b: 1..99) = sum(a * n / (a * b - 98) for n in 1..{2 + is_filled})
    procedure play:
      red chooses a in 50..99
      red chooses b in 2..99
      if share(a, b) mod 2 == 0: red wins "even"
      draw "odd"
    """
    monkeypatch.setattr(warming, "_MOST_WORK_TO_FILL", most_work)
    game = compiled(tmp_path, text)
    (usual, hot), hot_games = raced(game, "random", 20)
    assert usual == hot and hot_games == 20
    engine = playouts(game).machine._engine
    assert game.hints.filled and engine.warming._fill(engine) == is_filled


def test_a_game_that_is_played_again_counts_its_rules_again(tmp_path):
    text = """
    var level: 0..9
    value worth(n: 1..3) gives number = sum(level * a * b * n for a in 1..12 for b in 1..12)
    rule bonus "A bonus": modify worth(n) + 1 when level > 0
    procedure play:
      level = 1
      repeat: red chooses n in 1..3 where worth(n) > 0
    """
    (usual, hot), _ = raced(compiled(tmp_path, text), "random", 1, limit=5)
    assert usual == hot and hot[1][0] == 1


def test_a_fault_in_the_middle_of_a_batch_is_told_of_its_own_game(tmp_path):
    game, told = compiled(tmp_path, RISKY), []
    for is_hot in (False, True):
        player = playouts(game, is_hot=is_hot)
        with pytest.raises(Fault) as fault:
            player.play(3, 0, 100, game.layout.log + 2**20)
        told.append(
            (player.machine[Slot.PLAYED], player.machine[Slot.PLAYED_DECISIONS], fault.value.diagnostic)
        )
    assert told[0] == told[1] and told[0][0] > 0


def test_code_that_keeps_giving_up_is_set_aside(tmp_path):
    game = compiled(tmp_path, RISKY.replace("roll(d6) == 1", "no").replace("== 7", "> 30"))
    player = playouts(game, limit=5)
    for number in range(20):
        player.play(1, number, 1, game.layout.log + 2**20)
    assert player.machine._engine.warming.given_up == 5


def test_it_is_made_only_once_it_would_pay(tmp_path, monkeypatch):
    game, made = compiled(tmp_path, RISKY.replace("0..3\n", "0..4\n")), []
    make = specializing.specialized
    monkeypatch.setattr(specializing, "specialized", lambda *given: made.append(1) or make(*given))
    summaries = []
    for cost, times in ((1, 0), (0, 1), (0, 1)):
        monkeypatch.setattr(warming, "_SECONDS_A_CHARACTER", cost)
        summaries.append(simulate(game, 200, max_decisions=500).courses)
        assert len(made) == times
    assert summaries[0] == summaries[1] == summaries[2]


def test_code_that_is_too_large_stays_as_it_is(tmp_path, monkeypatch):
    monkeypatch.setattr(specializing, "LIMITS", specializing.Limits(budget=50))
    engine = playouts(compiled(tmp_path, RISKY.replace("0..3\n", "0..5\n")), is_hot=False).machine._engine
    assert not warming.Warming(engine._game, engine.memory).heat(engine)


def test_each_result_is_within_its_range():
    dice = Random(1)
    figures = [facts.LEAST, -(2**32), -65, -2, -1, 0, 1, 2, 5, 63, 64, 255, 2**32, facts.MOST]
    for _ in range(300):
        ours, theirs = (sorted(dice.choices(figures, k=3)) for _ in range(2))
        spans = (ours[0], ours[2]), (theirs[0], theirs[2])
        for sign, left, right in product(ir.BINARY, ours, theirs):
            if right or sign not in ("/", "mod", "u/", "umod"):
                low, high = facts.of_binary(sign, *spans)
                assert low <= ir.signed(ir.BINARY[sign](left, right)) <= high, (sign, left, right, spans)
        for sign, operand in product(ir.UNARY, ours):
            low, high = facts.of_unary(sign, spans[0])
            assert low <= ir.UNARY[sign](operand) <= high, (sign, operand, spans[0])
