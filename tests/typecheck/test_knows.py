"""`knows` may stand only where the rules do not depend on it."""

import pytest
from scratch import command, compiled, errors, game_file

WORLD = """
var plan: 0..9, seen by red
var score: number
window turn
piece Man up to 2:
  owner: Side
value is_known = blue knows plan
value is_known_too = is_known
"""
ALLOWED = """
procedure forget(side: Side):
  if not (side knows plan): plan = roll(d6)
procedure play:
  blue chooses pick in 1..2
  log "{is_known_too} {red knows pick}"
  let knows = 1
  score = knows
  draw "over"
describe man: Man as "known" if viewer knows plan else "unknown"
display:
  put "known" when is_known
guess: forget(me)
strategy "Knowing":
  choose pick when me knows plan and pick == plan
"""
REFUSED = [
    "procedure play:\n  if blue knows plan: score = 1",
    'procedure play: log "Hello." to (s in Side where s knows plan)',
    "procedure play:\n  blue chooses pick in 1..2 where blue knows plan",
    "action peek during turn:\n  require actor knows plan\n  score = 1",
    'rule watching "Watch":\n  whenever blue knows plan and score == 0: score = 1',
    "var other: 0..9, seen by (s in Side where s knows plan)",
    'invariant "Unknown": not (blue knows plan)',
]


def line_of(folder, place):
    return (folder / "scratch.scn").read_text().splitlines()[place.line - 1]


def test_it_may_advise_and_tell(tmp_path):
    assert errors(tmp_path, WORLD + ALLOWED) == []
    assert compiled(tmp_path, WORLD + ALLOWED).has_secrets


@pytest.mark.parametrize("text", REFUSED)
def test_the_rules_may_not_ask(text, tmp_path):
    (found,) = errors(tmp_path, WORLD + text)
    assert found.message == "The rules cannot depend on what a side remembers."
    assert " knows plan" in line_of(tmp_path, found.place)
    assert found.hint.startswith("Use 'sees'")


def test_nor_through_values(tmp_path):
    (found,) = errors(tmp_path, WORLD + "procedure play:\n  if is_known_too: score = 1")
    assert line_of(tmp_path, found.place) == "value is_known = blue knows plan"
    assert [line_of(tmp_path, place) for _, place in found.related] == ["  if is_known_too: score = 1"]


def test_it_needs_a_field_or_a_name(tmp_path):
    (found,) = errors(tmp_path, WORLD + 'procedure play: log "{blue knows (plan + 1)}"')
    assert found.message == "'knows' needs a field, a variable of the game or a local name."


LOOK = """
var prize: 1..6, hidden
var score: number
value is_known(side: Side) = side knows prize
procedure hide: prize = roll(d6)
procedure peek: show prize to red
procedure tell: log "It is {prize}."
script only_red_knows:
  expect is_known(red) and not is_known(blue)
script blue_is_not_told:
  expect log for blue says "It is ?."
procedure play:
  hide()
  draw "over"
"""


@pytest.mark.parametrize(
    ("steps", "said"),
    [
        ("peek()\n  expect red knows prize and not (red sees prize) and not (blue knows prize)", "1 passed"),
        ("peek()\n  only_red_knows()", "1 passed"),
        ("peek()\n  hide()\n  expect red knows prize", "'red knows prize' does not hold"),
        ("tell()\n  blue_is_not_told()", "1 passed"),
    ],
)
def test_a_test_may_ask(steps, said, tmp_path):
    file = game_file(tmp_path, f'{LOOK}test "memory":\n  hide()\n  {steps}')
    done = command("test", file)
    assert said in done.stdout + done.stderr


def test_but_not_a_procedure_that_only_a_test_calls(tmp_path):
    text = 'procedure cheat:\n  if is_known(red): score = 1\ntest "t":\n  cheat()\n  expect score == 0'
    done = command("test", game_file(tmp_path, LOOK + text))
    assert "The rules cannot depend on what a side remembers." in done.stdout + done.stderr
