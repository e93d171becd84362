import pytest
from scratch import compiled, errors, game_file, write

from scenarist import pipeline
from scenarist.front.link.setup import Setup
from scenarist.matches.match import Match
from scenarist.support.diagnostics import UsageError

BASE = """
    game "Base"
    option size: 1..5 = 2
    const greeting = 1
    procedure play:
      log "size {size}, greeting {greeting}"
      step()
      draw "over"
    procedure step: nothing
    rule base_says "The base speaks":
      after step: log "base"
    when size >= 4:
      rule large "Only in a large game":
        after step: log "large"
    standalone:
      sides solo
    """
SCENARIO = """
    scenario "Scenario" extends "base"
    sides red, blue
    rule scenario_says "The scenario speaks":
      after step: log "scenario"
    variant loud "It speaks again":
      rule again "Once more":
        after step: log "variant"
    variant louder "And greets twice" needs loud: set greeting = 2
    use "extra"
    """
MODULE = """
    module "Extra" extends "base"
    rule module_says "The module speaks":
      after step: log "module"
    """


@pytest.fixture
def scenario(tmp_path):
    write(tmp_path, BASE, "base.scn")
    write(tmp_path, MODULE, "extra.scn")
    return write(tmp_path, SCENARIO)


def told(path, **setup):
    return Match(pipeline.load(path, Setup(**setup))).log()


def test_sources_apply_as_base_modules_scenario_variants(scenario):
    assert told(scenario, variants=("louder",)) == [
        "size 2, greeting 2",
        "base",
        "module",
        "scenario",
        "variant",
    ]


def test_a_variant_inside_another_applies(scenario):
    nested = 'variant outer "A":\n  variant inner "B":\n    set greeting = 7\n'
    scenario.write_text(scenario.read_text() + nested)
    assert told(scenario, variants=("outer", "inner"))[0] == "size 2, greeting 7"


def test_standalone_declarations_are_not_inherited(scenario):
    assert pipeline.load(scenario).seats == ["red", "blue"]
    assert pipeline.load(scenario.with_name("base.scn")).seats == ["solo"]


def test_a_condition_sees_an_option_and_a_later_setting(scenario):
    assert "large" not in told(scenario)
    assert "large" in told(scenario, options=(("size", "4"),))
    scenario.write_text(scenario.read_text() + "set size = 5\n")
    assert "large" in told(scenario)
    assert pipeline.load(scenario).about.options == {}


def test_rules_can_be_dropped_replaced_and_left_out(scenario):
    changes = 'drop base_says\nreplace rule module_says "Otherwise":\n  after step: log "replaced"\n'
    scenario.write_text(scenario.read_text() + changes)
    assert told(scenario, without=("scenario_says",))[1:] == ["replaced"]


def test_only_a_seat_can_play_a_side(tmp_path):
    (found,) = errors(tmp_path, "side ghost played by nobody\nside imp played by ghost")
    assert (found.code, found.place.line) == ("sides", 4)


def test_a_track_can_be_dropped(tmp_path):
    tracked = "var gold: 0..9\ntrack gold after play\n"
    kept, dropped = (compiled(tmp_path, tracked + line).tally.figures for line in ("", "drop gold"))
    assert ([figure.name for figure in kept], dropped) == (["gold"], ())


def test_a_module_added_to_a_base_game_comes_after_it(scenario):
    assert told(scenario.with_name("base.scn"), modules=("extra",))[1:] == ["base", "module"]


@pytest.mark.parametrize(
    ("setup", "says"),
    [
        (Setup(options=(("size", "9"),)), "can be 1..5"),
        (Setup(options=(("sise", "3"),)), "Did you mean 'size'"),
        (Setup(variants=("lowd",)), "Did you mean 'loud'"),
        (Setup(without=("base_sais",)), "Did you mean 'base_says'"),
        (Setup(modules=("extre",)), "Did you mean 'extra'"),
    ],
)
def test_a_wrong_set_up_is_the_callers_error(scenario, setup, says):
    with pytest.raises(UsageError, match=says):
        pipeline.load(scenario, setup)


def test_lint_looks_inside_variants_and_conditions_that_do_not_apply(scenario):
    faulty = 'variant odd "A": set greeting = hello\nwhen size == 3 and odd:\n  const big = nowhere\n'
    scenario.write_text(scenario.read_text() + faulty)
    assert [one.hint.partition("(")[2] for one in pipeline.lint(scenario)] == [
        "With --variant odd.)",
        "With --option size=3 --variant odd.)",
    ]


@pytest.mark.parametrize(
    "attackers", ["Side - red", "side in Side where side != red", "s in Side where s > red", "[blue, green]"]
)
def test_forces_for_a_constant_set_of_sides(tmp_path, attackers):
    body = f"""
        sides green, white up to min(1, 2)
        const attackers = {attackers}
        value force_budget(force: Force) = 0
        forces raid of attackers:
          budget: 5
        procedure play:
          log "{{Force}}: {{sum(force_budget(force) for force in Force)}}"
          draw "over"
        """
    assert told(game_file(tmp_path, body)) == ["Raid blue and Raid green: 10"]


def test_a_circle_of_files_is_named(tmp_path):
    write(tmp_path, 'scenario "B" extends "a"\n', "b.scn")
    (found,) = pipeline.lint(write(tmp_path, 'scenario "A" extends "b"\n', "a.scn"))
    assert "a needs b needs a" in found.message


def test_a_change_in_any_source_is_noticed_despite_the_cache(scenario):
    assert "module" in told(scenario)
    write(scenario.parent, MODULE.replace('log "module"', 'log "changed"'), "extra.scn")
    assert "changed" in told(scenario)


def test_a_damaged_cache_changes_nothing(scenario, monkeypatch):
    monkeypatch.setenv("SCENARIST_CACHE", str(scenario.parent / "cache"))
    before = told(scenario)
    entries = list((scenario.parent / "cache").iterdir())
    for entry in entries:
        entry.write_bytes(entry.read_bytes()[:-5] + b"wrong")
    assert entries
    assert told(scenario) == before
