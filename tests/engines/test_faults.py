import pytest
from scratch import compiled

from scenarist.balance.simulation import simulate
from scenarist.matches.match import Match
from scenarist.runtime.compiled.ir import GOLDEN, MASK, mix
from scenarist.runtime.engines import ENGINES
from scenarist.runtime.machine import Fault

FRAME = """
side ghost played by nobody
var n: 0..20 by 10
var zero: 0..1
var holder: Side or none
var few: list of Side up to 1
field Side.gold: 0..9
piece Man up to 1
window empty
procedure play:
  red chooses anything in 1..2
  step()
procedure step: nothing
procedure deeper: deeper()
rule outer "It starts the trouble":
  after step: trouble()
procedure trouble: nothing
rule inner "It goes wrong":
  after trouble:
"""
FAULTY_LINE = FRAME.strip().count("\n") + 4

CASES = {
    "n += 30": ("range", "30 is out of range for 'n', which takes 0..20 by 10."),
    "n += 5": ("range", "5 is out of range for 'n', which takes 0..20 by 10."),
    "n = 10 / zero": ("range", "This divides by zero."),
    "zero = (zero + 100000) * 100000": ("range", "10000000000 is out of range for a product"),
    "holder.gold = 1": ("none", "'holder' is none, so it has no 'gold'."),
    "blue.player = ghost": ("sides", "This side has no seat of its own"),
    "few += Side": ("range", "There is no room in 'few', which holds up to 1."),
    "holder = Side[zero]": ("range", "There is no member at position 0."),
    "zero = max(s.gold for s in few)": ("empty", "There are no numbers here to pick from."),
    "repeat 2: new Man()": ("range", "There are already 1 of Man in play."),
    "while zero == 0: nothing": ("endless-loop", "This has gone round 1,000,000 times with no decision."),
    "red chooses other in few": ("no-option", "There is no option for the choice of other."),
    "offer empty to red": ("no-option", "No action is legal in the window 'empty'."),
    "simultaneously for s in Side: holder = s": ("conflict", "Two sides set 'holder' at the same time"),
}


def fault_of(game, engine, seed):
    with pytest.raises(Fault) as caught:
        Match(game, seed, engine, started=False).play_out()
    return caught.value.diagnostic


@pytest.mark.parametrize("line", CASES)
def test_a_fault_names_its_line_its_chain_of_rules_and_its_seed(tmp_path, line):
    game = compiled(tmp_path, f"{FRAME}    {line}")
    found, other = (fault_of(game, engine, 77) for engine in ENGINES)
    assert found == other
    assert found.code == CASES[line][0]
    assert found.message.startswith(CASES[line][1])
    assert (found.place.line, found.place.excerpt.strip(), found.seed) == (FAULTY_LINE, line, 77)
    assert [note for note, _ in found.related] == ["in rule inner", "in rule outer", "in procedure play"]


@pytest.mark.parametrize("engine", ENGINES)
def test_endless_calls_are_a_fault(tmp_path, engine):
    found = fault_of(compiled(tmp_path, f"{FRAME}    deeper()"), engine, 1)
    assert (found.code, found.place.excerpt) == ("too-deep", "procedure deeper: deeper()")


def test_a_trigger_that_never_settles_is_named(tmp_path):
    body = 'procedure play: settle()\nrule echo "It stays true":\n  whenever yes: log "again"'
    found = fault_of(compiled(tmp_path, body), "wasm", 1)
    assert (found.code, found.place.line, found.related[0][0]) == ("endless-loop", 5, "in rule echo")


@pytest.mark.parametrize("engine", ENGINES)
def test_a_refusal_points_at_the_row_that_it_is_about(tmp_path, engine):
    body = """
        table Fort: east
        extend Fort: west
        procedure play:
          if roll(d6) == 1: refuse "{west} needs {1 + 1} guard(s)." about west advising "Add some."
          draw "fine"
        """
    summary = simulate(compiled(tmp_path, body), 60, engine=engine)
    (found,) = summary.diagnostics
    assert (found.code, found.message, found.hint) == ("refused", "West needs 2 guards.", "Add some.")
    assert found.place.excerpt == "extend Fort: west"
    assert summary.draws + summary.faults == 60


def test_a_game_that_just_stops_is_a_fault(tmp_path):
    assert fault_of(compiled(tmp_path, "procedure play: nothing"), "wasm", 1).code == "no-ending"


@pytest.mark.parametrize("engine", ENGINES)
def test_a_simulation_goes_on_after_a_fault_and_gives_a_seed_that_shows_it(tmp_path, engine):
    game = compiled(tmp_path, 'var n: 0..5\nprocedure play:\n  n = roll(d6)\n  draw "fine"')
    summary = simulate(game, 600, seed=4, engine=engine)
    assert 60 < summary.faults < 140
    assert summary.draws == 600 - summary.faults
    (found,) = summary.diagnostics
    assert fault_of(game, engine, found.seed) == found


def test_the_generator_is_splitmix64():
    outputs = [mix(1234567 + n * GOLDEN) & MASK for n in (1, 2)]
    assert outputs == [6457827717110365317, 3203168211198807973]
