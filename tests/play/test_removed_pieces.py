"""A removed piece never becomes another, whatever holds it."""

import pytest
from scratch import compiled, game_file

from scenarist.matches.match import Match
from scenarist.runtime.engines import ENGINES
from scenarist.runtime.machine import Fault
from scenarist.tools.tester import suite

COURT = """
table Rank: king, pawn
piece Man up to 3:
  rank: Rank
piece Tomb up to 2:
  of: Man
  sealed: yes/no
var mourned: Man or none
window waiting
action wait during waiting: churn(1)
procedure churn(times: number):
  repeat times:
    let pawn_man = new Man(rank: pawn)
    remove pawn_man
procedure years:
  repeat 3:
    red chooses n in 1..2
    churn(30)
procedure passed gives yes/no:
  years()
  return yes
procedure bury(man: Man):
  remove man
  years()
  log "{man.rank}"
procedure crowned gives Man: return new Man(rank: king)
procedure wiped gives yes/no:
  remove Man
  return passed()
procedure heir gives Man: return new Man(rank: pawn if wiped() else king)
procedure tomb gives Tomb: return new Tomb(of: heir())
procedure successors gives set of Man:
  remove Man
  return [new Man(rank: pawn)]
procedure found gives yes/no:
  repeat 90:
    if crowned() in successors(): return yes
  return no
procedure recall(man: Man, is_late: yes/no): log "{man.rank}"
"""
WAYS = {
    "a name": 'let man = crowned(); remove man; years(); log "{man.rank}"',
    "a parameter": "bury(crowned())",
    "an earlier argument": "recall(crowned(), wiped())",
    "an earlier member": 'let men = [crowned(), heir()]; log "{first(men).rank}"',
    "the first half of a list": 'let men = [crowned()] + [heir()]; log "{first(men).rank}"',
    "a value on its way to a field": 'tomb().of = crowned(); log "{first(Tomb).of.rank}"',
    "a new piece's field": 'let grave = new Tomb(of: crowned(), sealed: wiped()); log "{grave.of.rank}"',
    "what is sought": 'let is_found = found(); log "{pawn if is_found else king}"',
    "a condition": 'let man = crowned(); remove man; if passed(): log "{man.rank}"',
    "a window": 'let man = crowned(); remove man; repeat 90: offer waiting to red; log "{man.rank}"',
    "a set": 'crowned(); let men = Man; remove Man; years(); log "{first(men).rank}"',
    "a list": 'let men = [crowned(), crowned()]; remove Man; years(); log "{last(men).rank}"',
    "a loop's name": 'crowned(); for man in Man:;   remove man;   years();   log "{man.rank}"',
    "a later round": 'let man = crowned(); remove man; repeat 2:;   log "{man.rank}";   years()',
    "a field": 'new Tomb(of: crowned()); remove Man; years(); log "{first(Tomb).of.rank}"',
    "a removed piece's field": (
        'let tomb = new Tomb(of: crowned()); remove Man; remove tomb; years(); log "{tomb.of.rank}"'
    ),
    "a variable set later": 'let man = crowned(); remove man; mourned = man; years(); log "{mourned.rank}"',
    "all sides": 'let man = crowned(); remove man; simultaneously for s in Side: years(); log "{man.rank}"',
}


def court(folder, steps):
    lines = "".join(f"  {step}\n" for step in steps.split("; "))
    return compiled(folder, f'{COURT}procedure play:\n{lines}  draw "over"\n')


def last_line(game, seed, engine="wasm"):
    match = Match(game, seed, engine)
    while match.question:
        match.restore(match.snapshot())
        match.choose_by_bot()
    return [line for line in match.log() if ":" not in line][-1]


@pytest.mark.parametrize("way", WAYS)
def test_it_keeps_its_own_fields(tmp_path, way):
    game = court(tmp_path, WAYS[way])
    assert {last_line(game, seed, ENGINES[seed == 0]) for seed in range(8)} == {"King"}


def test_a_loop_never_visits_a_new_piece_in_its_place(tmp_path):
    steps = (
        "let rounds = 0; repeat 2: crowned(); for man in Man:;   rounds += 1;   remove Man;   years();"
        '   repeat 3: crowned(); log "{rounds}"'
    )
    game = court(tmp_path, steps)
    assert {last_line(game, seed) for seed in range(40)} == {"1"}


MANY = "piece Man up to 40:\n  age: 0..1\nprocedure play:\n  repeat 40: new Man()\n  let old = Man\n"
RENEWAL = "  for man in old:\n    remove man\n    new Man(age: 1)\n"


def test_a_name_that_is_done_with_takes_no_room(tmp_path):
    game = compiled(tmp_path, f'{MANY}{RENEWAL}  log "{{sum(man.age for man in Man)}}"\n  draw "over"')
    assert last_line(game, 1) == "40"


def test_too_many_held_is_a_fault(tmp_path):
    game = compiled(tmp_path, f'{MANY}{RENEWAL}  log "{{count(old)}}"\n  draw "over"')
    with pytest.raises(Fault, match="removed ones are held"):
        last_line(game, 1)


def test_a_test_holds_pieces_too(tmp_path):
    script = """
test "the king stays dead":
  let man = crowned()
  remove man
  years()
  repeat 3: red chooses 1
  churn(40)
  expect man.rank == king and man not in Man
"""
    assert [test.ok for test in suite.run_tests(game_file(tmp_path, COURT + script)).tests] == [True]
