import pytest
from scratch import game_file

from scenarist.tools.tester.suite import run_tests
from scenarist.tools.tester.trials import Bench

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
test "two threes win":
  play()
  expect red cannot choose add(2)
  repeat 2: red choose add(3)
  expect red wins "eight"
"""
SCORE = "var score: 0..99\nvar wet: yes/no\nvar cold: yes/no\n"


def survivors(folder, text, **how):
    verdict = run_tests(game_file(folder, text), mutate=True, **how)
    assert verdict.tests and all(outcome.ok for outcome in verdict.tests)
    return [said.rpartition(" (")[0] for said in verdict.survivors]


def scoring(steps, score, declarations=""):
    return f'{SCORE}{declarations}\nprocedure play:\n  {steps}\ntest "t":\n  play()\n  expect {score}\n'


@pytest.mark.parametrize("engine", ["wasm", "python"])
def test_it_names_exactly_what_no_test_needs(tmp_path, engine):
    verdict = run_tests(game_file(tmp_path, GAME), mutate=True, engine=engine)
    assert verdict.survivors == [
        "1 rather than 0 or 2 in 'action add(n in 1..3) during main:' (scratch.scn:6:17)",
        "3 rather than 4 in 'action add(n in 1..3) during main:' (scratch.scn:6:20)",
        "require total < 15 (scratch.scn:8)",
        'blue wins "red gave up" (scratch.scn:12)',
        "modify bonus + 5 when total == 13 (scratch.scn:15)",
    ]
    assert verdict.mutants == 24


@pytest.mark.parametrize(
    ("condition", "idle"),
    [
        ("wet and cold", ["wet", "cold"]),
        ("not wet and cold", ["not wet"]),
        ("not wet or cold", ["cold"]),
        ("not wet and (cold or wet) and not cold", ["not wet", "not cold"]),
    ],
)
def test_each_part_of_a_condition_is_dropped(tmp_path, condition, idle):
    holds = "score > 0" if condition == "not wet or cold" else "score == 0"
    found = survivors(tmp_path, scoring(f"if {condition}: score = count(Side)", holds))
    inner = ["the condition 'cold'", "the condition 'wet'"] if "(" in condition else []
    assert sorted(found) == sorted([f"the condition '{part}'" for part in idle] + inner)


def test_a_constant_changes_for_the_rules_and_the_tests_alike(tmp_path):
    assert survivors(tmp_path, scoring("score = prize", "score == 7", "const prize = 7")) == []
    assert survivors(tmp_path, scoring("score = prize", "score == prize", "const prize = 7")) == [
        "7 rather than 6 or 8 in 'const prize = 7'"
    ]


def test_cells_change_in_the_columns_that_play_reads(tmp_path):
    table = """
table Gem(worth: 0..9, size: 0..9):
  | name | worth | size |
  | ruby | 5     | 2    |
  | jade | 9     | 3    |
"""
    assert survivors(tmp_path, scoring("score = ruby.worth", "score == 5", table)) == [
        "9 rather than 8 in '| jade | 9 | 3 |'"
    ]


def test_a_top_level_when_needs_a_set_up_on_each_side_of_it(tmp_path):
    text = scoring("nothing", "score == 0", "option size: 1..5 = 2\nwhen size <= 3:\n  const small = yes")
    assert survivors(tmp_path, text) == ["3 rather than 2 or 4 in 'when size <= 3:'"]
    for size in (3, 4):
        text += f'test "{size}" with size = {size}:\n  expect size == {size}\n'
    assert survivors(tmp_path, text) == []


def test_a_rule_and_its_only_clause_are_one_mutant(tmp_path):
    text = scoring("nothing", "score == 0", 'value dry = yes\nrule rain "It rains":\n  modify dry = no')
    verdict = run_tests(game_file(tmp_path, text), mutate=True)
    assert verdict.mutants == 1 and verdict.survivors[0].startswith("rule rain")


def test_what_decides_nothing_has_no_mutants(tmp_path):
    declarations = """
const shown = 4
value praise = score > 3 and wet
var leader: Side or none
field Side.brave: yes/no
invariant "sane": score < 50 or praise
look: figure "Score": score + shown
"""
    steps = 'if praise and score > 8: log "{score + 1}"\n  if leader != none and leader.brave: wet = yes'
    assert survivors(tmp_path, scoring(steps, "not wet", declarations)) == ["the condition 'leader.brave'"]


def test_a_mutant_is_tried_only_on_tests_that_come_to_it_until_one_fails(tmp_path, monkeypatch):
    tests = 'test "elsewhere":\n  expect not wet\n' + "".join(
        f'test "{name}":\n  play()\n  expect score == 7\n' for name in ("first", "second")
    )
    tried, failure = [], Bench._failure

    def noting(bench, number, mutant):
        tried.extend([bench.names[number]] * bool(mutant))
        return failure(bench, number, mutant)

    monkeypatch.setattr(Bench, "_failure", noting)
    assert survivors(tmp_path, f"{SCORE}procedure play: score = 7\n{tests}") == []
    assert tried == ["first", "first"]


def test_a_clause_is_altered_only_if_play_reads_its_value(tmp_path):
    declarations = """
value praise = 1
rule flattery "It only shows":
  modify praise + 2
look: figure "Praise": praise
test "praised":
  expect praise > 1
"""
    assert survivors(tmp_path, scoring("nothing", "score == 0", declarations)) == []
