"""The `check` declaration: what it reports, where, and what happens when it goes wrong."""

from textwrap import dedent

import pytest
from scratch import compiled, findings

from scenarist import pipeline

GAME = """game "Forts"
sides red, blue
const turn_limit = 10
var reserve: 0..99 = 1
table Fort(guards: 0..9): keep
table Ground(sign: text):
  | name | sign |
  | moat | "~"  |
grid Cell(x: 1..2, y: 1..2)
field Cell.ground: Ground or none, drawn
value force_budget(force: Force) gives number = 0
value pay(fort: Fort) gives number = 1
procedure prepare:
  nothing
procedure play:
  draw "time"
"""


def lint_scenario(folder, check, scenario):
    (folder / "forts.scn").write_text(GAME + dedent(check))
    path = folder / "siege.scn"
    path.write_text('scenario "Siege" extends "forts"\n' + dedent(scenario))
    return [one for one in pipeline.lint(path) if one.code.startswith("check") or one.severity == "error"]


@pytest.mark.parametrize(
    ("about", "scenario", "line", "column"),
    [
        ("last(Fort)", "extend Fort: tower", "extend Fort: tower", 14),
        ("keep", "value big = no\nvalue held = pay(keep) > 0", "value held = pay(keep) > 0", 18),
        ("last(Fort).guards", "extend Fort:\n  | name | guards |\n  | gate | 3 |", "  | gate | 3 |", 12),
        ("last(Fort).guards", "extend Fort: tower", "extend Fort: tower", 14),
        ("keep.guards", "set keep.guards = 4", "set keep.guards = 4", 19),
        ("turn_limit", "set turn_limit = 3", "set turn_limit = 3", 18),
        ("turn_limit, reserve", "set reserve = 3", "set reserve = 3", 15),
        (
            "force_budget(first(Force))",
            "forces red:\n  budget: 5\nforces blue:\n  budget: 6",
            "  budget: 5",
            3,
        ),
        (
            "pay(keep)",
            'rule r "R":\n  modify pay + 1\n  modify pay(f) + 2 when f != keep',
            "  modify pay + 1",
            3,
        ),
        ("Cell(1, 2).ground", "drawing of Cell:\n  | . ~ |\n  | ~ . |", "  | ~ . |", 5),
    ],
)
def test_a_finding_points_at_what_the_scenario_wrote(tmp_path, about, scenario, line, column):
    check = f'check odd_thing "Nothing is odd": warn "Odd." about {about} advising "Mend it."\n'
    (one,) = lint_scenario(tmp_path, check, scenario)
    assert (one.code, one.severity, one.message, one.hint) == (
        "check-odd-thing",
        "warning",
        "Odd.",
        "Mend it.",
    )
    assert (one.place.file, one.place.excerpt, one.place.column) == (
        str(tmp_path / "siege.scn"),
        line,
        column,
    )


def test_one_run_reports_every_finding_but_warnings_about_other_files(tmp_path):
    check = """
        check guarded "Forts have guards":
          for fort in Fort where fort.guards == 0:
            refuse "{fort} is empty." about fort advising "Man it."
            warn "{fort} is weak." about fort advising "Man it."
    """
    found = lint_scenario(tmp_path, check, "extend Fort: gate")
    assert {(one.severity, one.message) for one in found} == {
        ("error", "Keep is empty."),
        ("error", "Gate is empty."),
        ("warning", "Gate is weak."),
    }


def test_a_check_can_be_allowed_or_dropped(tmp_path):
    check = 'check short "Games are short": warn "Long." about turn_limit advising "Cut it."\n'
    assert len(lint_scenario(tmp_path, check, "set turn_limit = 50")) == 1
    assert not lint_scenario(tmp_path, check, "set turn_limit = 50  # lint: allow check-short because epic")
    assert not lint_scenario(tmp_path, check, "set turn_limit = 50\ndrop short")


def test_checks_follow_the_set_up_and_not_each_other(tmp_path):
    check = """
        check one "One" after prepare:
          reserve += 1
          warn "{reserve}" advising "-"
        check two "Two" after prepare: warn "{reserve}" advising "-"
        check three "Three": warn "{reserve}" advising "-"
    """
    found = lint_scenario(tmp_path, check, 'rule r "R":\n  after prepare: reserve = 5')
    assert {one.code: one.message for one in found} == {
        "check-one": "6",
        "check-two": "5",
        "check-three": "1",
    }


@pytest.mark.parametrize("step", ["reserve = roll(d2)", "red chooses n in 1..2\n    reserve = n"])
def test_only_what_holds_however_the_set_up_falls_is_reported(tmp_path, step):
    check = """
        check few "Few" after prepare:
          if reserve == 1: warn "One." advising "-"
          if reserve == 2: warn "Two." advising "-"
          if reserve < 3: warn "Only {reserve}." advising "-"
    """
    (one,) = lint_scenario(tmp_path, check, f'rule r "R":\n  after prepare:\n    {step}')
    assert one.message.startswith("Only") and "set-ups tried, with other details" in one.hint


def test_a_refusal_leaves_its_procedure_and_the_check_goes_on(tmp_path):
    check = """
        procedure man(fort: Fort):
          if fort.guards == 0: refuse "{fort} is empty." about fort advising "Man it."
          reserve = 1 / fort.guards
        check manned "Forts are manned":
          for fort in Fort: man(fort)
    """
    found = lint_scenario(tmp_path, check, "extend Fort: gate")
    assert sorted(one.message for one in found) == ["Gate is empty.", "Keep is empty."]


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ("reserve = 1 / keep.guards", "The check 'broken' could not finish."),
        ("repeat: offer idling to red", "The check 'broken' is still going"),
        ("repeat: reserve = 1", "gone round 50,000 times"),
    ],
)
def test_a_broken_check_says_so_and_hides_no_other(tmp_path, step, words):
    check = f"""
        check broken "Broken":
          warn "Early." advising "-"
          {step}
        window idling
        action idle during idling: nothing
        check sound "Sound": warn "Fine." advising "-"
    """
    found = {one.code: one for one in lint_scenario(tmp_path, check, "")}
    assert set(found) == {"broken-check", "check-broken", "check-sound"}
    assert words in found["broken-check"].message


def test_questions_about_the_text(tmp_path):
    check = """
        extend Fort: gate, tower
        set reserve = 2
        check asks "Asks":
          warn "{declared(Fort)}; {mentioned(Fort)}; {named_in_endings(Fort)}" advising "-"
          warn "{changed(pay)}; {changed(reserve)}; {changed_here(reserve)}; {changed_here(turn_limit)}"
            advising "-"
          warn "{threshold(reserve)}" about threshold(reserve) advising "-"
    """
    scenario = """
        extend Fort: hut
        set turn_limit = 3
        value home = gate if turn_limit == 3 else keep
        victory:
          after prepare: Side win "held" when tower.guards > 0 and reserve > 6
    """
    rows, changes, threshold = lint_scenario(tmp_path, check, scenario)
    assert (rows.message, changes.message) == ("Hut; Gate and Tower; Tower", "no; yes; no; yes")
    assert (threshold.message, threshold.place.line) == ("7", 7)


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ('procedure p: warn "A" advising "B"', "misplaced"),
        ('check c "C": nothing', "missing"),
        ('check c "C" after nowhere: warn "A" advising "B"', "unknown-name"),
        ('check c "C": warn "A" about 3 advising "B"', "type"),
        ('check c "C": warn "{changed(1)}" advising "B"', "call"),
    ],
)
def test_a_badly_written_check_is_a_compile_error(tmp_path, body, code):
    found = findings(tmp_path, f'{body}\nprocedure play:\n  draw "time"')
    assert [one.code for one in found] == [code]


def test_a_check_adds_no_code_to_the_game(tmp_path):
    play = 'procedure play:\n  draw "time"\n'
    assert (
        compiled(tmp_path, play).code == compiled(tmp_path, f'{play}check c "C": warn "A" advising "B"').code
    )


@pytest.mark.parametrize(
    ("library", "body", "code", "words"),
    [
        ("regions", "set c.links = []", "regions-joined", "C is cut off"),
        ("regions", "set a.links = [a, b]", "two-way-links", "A is linked to itself"),
        ("regions", 'rule r "R":\n  modify neighbours(x) - a when x == b', "two-way-links", "A leads to B"),
        (
            "hexes",
            'rule r "R":\n  modify neighbour(h, w) = c2 when h == a0 and w == north',
            "two-way-hexes",
            "a0",
        ),
        ("squares", 'rule r "R":\n  modify neighbour(s) = c3 when s == a1', "two-way-squares", "a1"),
    ],
)
def test_the_library_checks_its_boards(tmp_path, library, body, code, words):
    board = {
        "regions": "extend Region:\n  | name | links |\n  | a | b |\n  | b | |\n  | c | b |",
        "squares": "grid Square(column: 1..3, row: 1..3)",
    }
    game = f'use "{library}"\n{board.get(library, "")}\nprocedure play:\n  draw "time"\n'
    assert not findings(tmp_path, game, f"check-{code}")
    assert words in findings(tmp_path, game + body, f"check-{code}")[0].message


def test_castle_quest_checks_its_deck(tmp_path):
    path = tmp_path / "more.scn"
    path.write_text('scenario "More" extends "castle-quest"\nset root_x.copies = 4\n')
    (one,) = pipeline.lint(path)
    assert (one.code, one.place.line) == ("check-deck-size", 2) and "58 cards" in one.message


def test_a_set_up_may_show_the_board(tmp_path):
    body = """
    var gold: 0..9 = 0
    display:
      put "{gold}" at 1, 1
    procedure prepare:
      gold = 2
      show board
    check poor "Nobody starts rich" after prepare:
      if gold > 1: warn "There is {gold} gold." about gold advising "Give less."
    """
    assert [one.message for one in findings(tmp_path, body, "check-poor")] == ["There is 2 gold."]
