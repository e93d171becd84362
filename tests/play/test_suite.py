import pytest
from scratch import game_file

from scenarist.support.diagnostics import ScenarioError
from scenarist.tools.tester.suite import run_tests

GAME = """
window main
var total: 0..20
value bonus = 0
action add(n in 1..3) during main:
  require n != 2
  require total < 15
  total += n + bonus
procedure play:
  offer main to red until pass
  blue wins "red gave up"
rule generous "A little extra":
  modify bonus + 1
  modify bonus + 5 when total == 13
victory:
  after add: red wins "eight" when total == 8
"""


def verdict(folder, tests, **how):
    return run_tests(game_file(folder, GAME + tests), **how)


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("expect total == 1", "the left side is 0, and the right side is 1"),
        ("blue choose pass", "The game is asking red for 'main': add or pass."),
        ("red choose add(2)", "'add(2)' is not offered."),
        ("expect red can choose add(2)", "'add(2)' is not offered."),
        ("expect red cannot choose add(_)", "'add(_)' is offered."),
        ("expect blue cannot choose pass", "This is no choice for Blue."),
        ("expect options are [1]", "The options differ."),
        ('expect red wins "eight"', "This ending has not come. The game is asking red"),
        ('expect log says "hello"', "The log never says 'hello'."),
        ("skip until total == 3", 'The game has ended in a win for blue: "red gave up".'),
    ],
)
def test_every_kind_of_expectation_can_fail(tmp_path, line, says):
    (outcome,) = verdict(tmp_path, f'test "t":\n  play()\n  {line}\n  expect total >= 0').tests
    assert says in outcome.failure.message
    assert outcome.failure.place.excerpt.strip() == line


def test_a_test_that_waits_for_ever_fails(tmp_path):
    tests = """
procedure spin:
  repeat: red chooses n in 1..2
test "t":
  spin()
  skip until total == 1
  expect total == 1
"""
    assert verdict(tmp_path, tests).tests[0].failure.code == "endless-loop"


def test_a_test_must_expect_something(tmp_path):
    with pytest.raises(ScenarioError, match="expects nothing"):
        verdict(tmp_path, 'test "t":\n  play()')
