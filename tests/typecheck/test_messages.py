"""Each case is a small faulty game. The snapshot holds the whole message that its author sees."""

import re

import pytest
from scratch import errors

from scenarist.cli import output

SPELLS = """
window magic
value spell_cost(spell: Spell) = 0
value spell_during(spell: Spell) gives set of Window = []
procedure spell_effect(spell: Spell): nothing
"""

CASES = {
    "missing colon": "procedure go\n  nothing",
    "unclosed bracket": "const a = max(1, 2\nconst b = 2",
    "unclosed quote": 'procedure go:\n  log "hello',
    "curly quote": "procedure go:\n  log \u2018hello\u2019",
    "stray indent": "procedure go:\n  nothing\n    nothing",
    "odd dedent": "procedure go:\n  if yes:\n      nothing\n    nothing",
    "empty block": "procedure go:\nconst a = 1",
    "misspelt declaration": 'rul a "x":\n  before play: nothing',
    "schema: misspelt clause": 'rule a "x":\n  befor play: nothing',
    "assignment in a condition": "var n: 0..3\nprocedure go:\n  if n = 1: nothing",
    "lone brace": 'procedure go:\n  log "a { b"',
    "ragged table": "table T(a: 0..3):\n  | name | a |\n  | x | 1 | 2 |",
    "misspelt row": "table City: khara, koro\nconst vaults = [khara, kord]",
    "misspelt field": "field Side.gold: 0..9\nprocedure go: red.gld = 1",
    "misspelt column": "table T(cost: 0..3):\n  | name | cots |\n  | x | 1 |",
    "misspelt hook": 'procedure capture: nothing\nrule a "x":\n  after captur: nothing',
    "seen by twice": "var a: 0..9, seen by red, seen by blue",
    "hidden and seen": "var a: 0..9, hidden, seen by blue",
    "trait twice": "var a: 0..9, clamped, clamped",
    "comparison as a step": "var a: 0..9\nprocedure go:\n  a == 1",
    "option with a bad default": "option a: 2..20 = 30\nvalue b = a + 1",
    "defined twice": "const a = 1\nconst a = 2",
    "cell out of range": "table T(a: 0..3):\n  | name | a |\n  | x | 4 |",
    "cell missing": "table T(side: Side):\n  | name | side |\n  | x | |",
    "row as a condition": "var s: Side or none\nprocedure go:\n  if s: nothing",
    "comparing unlike things": "value a = red == 3",
    "ambiguous row": "table A: sea\ntable B: sea\nconst c = sea",
    "value that rolls": "value a = roll(d6)",
    "value that writes": "var n: 0..3\nvalue a gives number:\n  n = 1\n  return n",
    "value with no result": "value a(n: number) gives number:\n  if n > 1: return 1",
    "constants in a circle": "const a = b\nconst b = a",
    "constant from a value": "value a = 1\nconst b = a",
    "too few arguments": "procedure p(a: number, b: number): nothing\nprocedure go: p(1)",
    "procedure without brackets": "procedure p: nothing\nprocedure go: p",
    "row as a parameter's name": 'procedure p(s: Side): nothing\nrule a "x":\n  after p(red): nothing',
    "modifying a procedure": 'rule a "x":\n  modify play + 1',
    "leaving a draft": "procedure go:\n  draft by red: return",
    "unknown mark": "grid C(x: 1..2, y: 1..1)\nfield C.s: Side or none, drawn\ndrawing of C:\n  | red rde |",
    "setting nothing": "const turn_limit = 9\nset turn_limt = 3",
    "range with a dash": 'victory:\n  after play, by 1:\n    3-5: draw "x"',
    "range backwards": "const a = 5..3",
    "range with one end": 'victory:\n  after play, by 1:\n    6+: draw "x"',
    "fraction": "const a = 1.5",
    "foreign comment": "const a = 1 // why",
    "assignment at the top": "turn_limit = 4",
    "modify with +=": 'value v = 1\nrule a "x":\n  modify v += 1',
    "missing zero": "table Map: map_03, map_13\nconst a = map_3",
    "capital square": "grid C(x: 1..3, y: 1..3)\ntable L: A, B\nconst a = B2",
    "side with no meaning": "value a = side == red",
    "row of another table": "table Army: Red\nvalue a = actor == Red",
    "parameters swapped": (
        'procedure p(n: number, side: Side): nothing\nrule a "x":\n  after p(side): nothing'
    ),
    "module not used": "var a: Card or none\nvar b: set of Card",
    "table that a module needs": 'use "squares"',
    "unknown module": 'use "hexs"',
    "schema: rule without a description": "rule a:\n  before play: nothing",
    "schema: rule with a key": 'rule a "x":\n  cost: 2\n  before play: nothing',
    "schema: force with a misspelt key": "forces red:\n  budget: 10\n  at lest: 1",
    "schema: force with nothing in it": "forces red:\n  total: 10",
    "schema: force with a count of 0": "forces red:\n  | count |\n  | 0 |",
    "schema: victory without a label": "victory:\n  after play: red wins",
    "schema: victory with an unknown grade": 'victory:\n  after play: red wins decisivly "x"',
    "schema: results without a measure": 'victory:\n  after play:\n    1..2: red wins "x"',
    "schema: spell with a negative cost": SPELLS
    + 'spell s "x":\n  cost: -1\n  during: magic\n  effect: nothing',
    "schema: spell without an effect": SPELLS + 'spell s "x":\n  cost: 1\n  during: magic',
}


@pytest.mark.parametrize("case", CASES)
def test_one_fault_gives_one_clear_message(case, tmp_path, monkeypatch, capsys, snapshot):
    monkeypatch.chdir(tmp_path)
    (found,) = errors(tmp_path, CASES[case])
    assert (found.code == "schema") == case.startswith("schema:")
    assert found.hint
    assert not any(jargon in found.message + found.hint for jargon in ("token", "$", "_NL", "schema"))
    output.diagnostic(found, errors=False)
    assert re.sub(r"(--> |here\. \().*[/\\]", r"\1", capsys.readouterr().out) == snapshot


def test_one_run_reports_every_independent_error(tmp_path):
    found = errors(
        tmp_path,
        """
        const a = 1 +
        procedure go:
          let x 3
          log "fine"
          if yes
            nothing
        rule r:
          before play: nothing
        value v = missing + absent
        value w = red + 1
        """,
    )
    assert [(one.place.line, one.code) for one in found] == [
        (3, "syntax"),
        (5, "syntax"),
        (7, "syntax"),
        (9, "schema"),
        (11, "unknown-name"),
        (11, "unknown-name"),
        (12, "type"),
    ]


def test_an_error_is_not_reported_again_where_its_name_is_used(tmp_path):
    found = errors(
        tmp_path,
        """
        const broken = (1 +)
        const unknown = nowhere
        procedure go:
          let local = nowhere_else
          log "{broken} {unknown} {local}"
        """,
    )
    assert [one.place.line for one in found] == [3, 4, 6]
