"""Where two sources declare one name, each keeps its own meaning."""

import re
import shutil
from textwrap import dedent

import pytest
from scratch import write

from scenarist import pipeline
from scenarist.balance.options import changes
from scenarist.front import sources
from scenarist.front.link.setup import Setup
from scenarist.matches.match import Match
from scenarist.tools.editor.lookup import meaning_at
from scenarist.tools.editor.references import rename
from scenarist.tools.editor.shelf import Shelf
from scenarist.tools.tester import suite

BASE = """
game "Base"
sides red, blue
table Kind(worth: number = 0): pawn
piece Man up to 4
var picked: Kind = pawn
value figure gives number = 0
procedure first_part: nothing
procedure second_part: nothing
procedure third_part: nothing
procedure play:
  first_part()
  second_part()
  third_part()
  draw "over"
"""
# Each declares NAME, and has steps that show what it means. OWN is a figure, and WHO a word, of the source's.
FAMILIES = {
    "constant": ("const NAME = OWN", 'log "{NAME}"'),
    "constant that is set": ("const NAME = 0\nset NAME = OWN", 'log "{NAME}"'),
    "constant in a condition": (
        "const NAME = OWN\nwhen NAME == OWN:\n  const WHO_held = OWN",
        'log "{WHO_held}"',
    ),
    "variable": ("var NAME: OWN..9 = OWN", 'NAME += 1\nlog "{NAME}"'),
    "variable with a key": ("var NAME[Side]: number", 'NAME[red] += OWN\nlog "{NAME[red]}"'),
    "option": ("option NAME: 1..9 = OWN", 'log "{NAME}"'),
    "option of words": ("option WHO_pace: [NAME, WHO_slow] = NAME", 'log "{WHO_pace} {WHO_pace == NAME}"'),
    "variant": ('variant NAME "More"', 'log "{NAME}"'),
    "value": ('value NAME = OWN\nrule WHO_more "More": modify NAME + OWN', 'log "{NAME}"'),
    "value with parameters": ("value NAME(WHO: number) = WHO + OWN", 'log "{NAME(WHO: 10)}"'),
    "replaced value": ("value NAME = 0\nreplace value NAME = OWN", 'log "{NAME}"'),
    "procedure": ('procedure NAME: log "OWN"\nrule WHO_then "Then":\n  after NAME: log "WHO"', "NAME()"),
    "action": (
        'window WHO_turn\naction NAME during WHO_turn: log "OWN"\ndescribe NAME as "WHO acts"\n'
        'rule WHO_then "Then":\n  after NAME: log "WHO"',
        "offer WHO_turn to red",
    ),
    "window": ('window NAME\naction WHO_act during NAME: log "OWN"', "offer NAME to red"),
    "table": ("table NAME(size: number = OWN): one, WHO_row", 'log "{first(NAME).size} {NAME} {one.size}"'),
    "grid": ("grid NAME(x: 1..OWN, y: 1..1)", 'log "{count(NAME)} {NAME(1, 1)}"'),
    "piece": ("piece NAME up to 1:\n  size: number", 'let made = new NAME(size: OWN)\nlog "{made.size}"'),
    "row": (
        "extend Kind:\n  | name | worth |\n  | NAME | OWN |",
        'log "{NAME} {NAME.worth} {Kind.NAME.worth}"',
    ),
    "row that is set": ("extend Kind: NAME\nset NAME.worth = OWN", 'picked = NAME\nlog "{picked.worth}"'),
    "row of its own table": ("table WHO_table(size: number = OWN): NAME", 'let it = NAME\nlog "{it.size}"'),
    "row in a cell": (
        "extend Kind: NAME\nset NAME.worth = OWN\n"
        "table WHO_table(kind: Kind):\n  | name | kind |\n  | WHO_row | NAME |",
        'log "{WHO_row.kind.worth}"',
    ),
    "row in a drawing": (
        "extend Kind: NAME\nset NAME.worth = OWN\ngrid WHO_grid(x: 1..1, y: 1..1)\n"
        "field WHO_grid.kind: Kind or none, drawn\ndrawing of WHO_grid:\n  | NAME |",
        'log "{WHO_grid(1, 1).kind.worth}"',
    ),
    "field": ("field Kind.NAME: number\nset pawn.NAME = OWN", 'pawn.NAME += 1\nlog "{pawn.NAME}"'),
    "field in a heading": (
        "field Kind.NAME: number = 0\nextend Kind:\n  | name | NAME |\n  | WHO_row | OWN |",
        'log "{WHO_row.NAME}"',
    ),
    "field of a piece": ("field Man.NAME: number", 'let made = new Man(NAME: OWN)\nlog "{made.NAME}"'),
    "rule": (
        'value WHO_may gives yes/no = yes\nrule NAME "Ban": forbid WHO_may\n'
        'rule WHO_lifts "Lift": allow WHO_may despite NAME',
        'log "{WHO_may}"',
    ),
    "dropped rule": ('rule NAME "Loud":\n  after play: log "OWN"\nwhen OWN == 2: drop NAME', "nothing"),
    "victory": ('victory NAME:\n  after play: draw "WHO" when figure == OWN', "nothing"),
    "check": ('check NAME "Fine":\n  if figure == OWN: warn "Odd." advising "Mend it."', "nothing"),
    "invariant": ('invariant NAME "Fine": figure < OWN', "nothing"),
    "track": ("track NAME after play: OWN", "nothing"),
}
ONE_WAY = [
    ("constant", "row of its own table"),
    ("row", "variable"),
    ("value", "constant that is set"),
    ("option of words", "constant"),
    ("variable", "window"),
    ("action", "procedure"),
]
PAIRS = [(family, family) for family in FAMILIES] + ONE_WAY + [pair[::-1] for pair in ONE_WAY]


def part(family, name, own):
    declarations, steps = FAMILIES[family]
    who = ("first", "second", "third")[own - 1]
    rule = f'rule WHO_shows "Shows":\n  after WHO_part:\n    {steps.replace(chr(10), chr(10) + "    ")}'
    return f"{declarations}\n{rule}\n".replace("NAME", name).replace("OWN", str(own)).replace("WHO", who)


def told(path, **setup):
    match = Match(pipeline.load(path, Setup(**setup)), 1, listeners=(None,))
    match.play_out()
    return match.log(None)


def hidings(path):
    found = pipeline.lint(path)
    assert [one for one in found if one.severity == "error"] == []
    return [one for one in found if one.code == "hides-name"]


def scenario(folder, earlier, later):
    write(folder, BASE + earlier, "base.scn")
    return write(folder, 'scenario "S" extends "base"\n' + later)


def modules(folder, earlier, later):
    write(folder, 'module "A" extends "base"\n' + earlier, "one.scn")
    write(folder, 'module "B" extends "base"\n' + later, "two.scn")
    return scenario(folder, "", 'use "one"\nuse "two"\n')


@pytest.mark.parametrize("sources", [scenario, modules])
@pytest.mark.parametrize(("earlier", "later"), PAIRS)
def test_a_game_plays_as_if_the_names_differed(tmp_path, earlier, later, sources):
    apart = sources(tmp_path / "apart", part(earlier, "other", 1), part(later, "mine", 2))
    shared = sources(tmp_path / "shared", part(earlier, "mine", 1), part(later, "mine", 2))
    assert told(shared) == [line.replace("other", "mine").replace("Other", "Mine") for line in told(apart)]
    is_two_tables = {earlier, later} <= {"row of its own table", "option of words"}
    assert [one.place.file for one in hidings(shared)] == [str(shared)] * (not is_two_tables)


def test_a_word_means_the_nearest_that_its_source_builds_on(tmp_path):
    write(tmp_path, 'module "A" extends "base"\n' + part("constant", "toll", 2), "one.scn")
    write(tmp_path, 'module "B" extends "base"\nrule b "B":\n  after third_part: log "b {toll}"\n', "two.scn")
    path = scenario(tmp_path, part("constant", "toll", 1), 'use "one"\nuse "two"\nset toll = 7\n')
    assert told(path)[:3] == ["1", "7", "b 1"]


@pytest.mark.parametrize(
    "family", ["constant", "variable", "option", "value", "procedure", "table", "row", "field", "window"]
)
def test_a_later_name_that_nothing_uses_is_an_error_as_is_twice_in_one_source(tmp_path, family):
    declaration = FAMILIES[family][0].split("\nrule")[0].split("\naction")[0].split("\nset")[0]
    again = declaration.replace("NAME", "mine").replace("OWN", "2").replace("WHO", "second") + "\n"
    for path in (
        scenario(tmp_path / "unused", part(family, "mine", 1), again),
        scenario(tmp_path / "twice", "", part(family, "mine", 1) + again),
    ):
        found = pipeline.lint(path, only_errors=True)
        assert {(one.code, one.place.file) for one in found} == {("duplicate", str(path))}


@pytest.mark.parametrize(
    "again", ['procedure play: draw "x"', "sides red", "table Side", "var actor: number\nvalue v = actor"]
)
def test_the_languages_own_names_cannot_be_hidden(tmp_path, again):
    assert "duplicate" in [one.code for one in pipeline.lint(scenario(tmp_path, "", again + "\n"))]


def test_a_rule_may_be_dropped_and_declared_anew(tmp_path):
    loud = 'rule loud "Loud":\n  after first_part: log "{}"\n'
    path = scenario(tmp_path, loud.format("base"), "drop loud\n" + loud.format("mine"))
    assert told(path)[0] == "mine" and not hidings(path)


def test_a_value_called_like_a_function_is_for_its_own_source(tmp_path):
    shows = 'rule {0} "Shows":\n  after {0}_part: log "{{abs(-3)}}"\n'
    path = scenario(tmp_path, shows.format("first"), "value abs(n: number) = 9\n" + shows.format("second"))
    assert told(path)[:2] == ["3", "9"]


def test_the_command_line_means_the_nearest(tmp_path):
    earlier, later = (
        "".join(part(family, family, own) for family in ("option",))
        + f'variant loud "Loud":\n  rule says "Says":\n    after third_part: log "loud {own}"\n'
        + f'rule hums "Hums":\n  after third_part: log "hum {own}"\n'
        for own in (1, 2)
    )
    path = scenario(tmp_path, earlier, later)
    lines = told(path, options=(("option", "5"),), variants=("loud",), without=("hums",))
    assert lines[:4] == ["1", "5", "hum 1", "loud 2"]
    assert told(path, options=(("option (base)", "5"),))[:2] == ["5", "2"]


def test_tests_mean_the_nearest_and_count_as_uses(tmp_path):
    path = scenario(tmp_path, "const toll = 1\nprocedure pay: nothing\n", "const toll = 2\n")
    tests = 'script pay: expect toll == 2\ntest "toll":\n  pay()\n'
    write(tmp_path, tests, "scratch.test.scn")
    assert len(hidings(path)) == 1
    assert [test.ok for test in suite.run_tests(path).tests] == [True]


@pytest.mark.parametrize("family", ["constant", "procedure", "table", "row", "field", "rule"])
def test_an_editor_tells_them_apart(tmp_path, family):
    path = scenario(tmp_path, part(family, "mine", 1), part(family, "mine", 2))
    for file in (path, tmp_path / "base.scn"):
        offsets = [found.start() for found in re.finditer(r"\bmine\b", file.read_text())]
        places = meaning_at(Shelf(), file, offsets[-1]).places
        assert [(at.file.path, at.start) for at in places] == [(str(file), offsets[0])]
        edits = rename(Shelf(), file, offsets[0], "fresh", [tmp_path])
        assert sorted((at.file.path, at.start) for at in edits) == [(str(file), at) for at in offsets]


def test_a_scenario_plays_the_same_when_a_bundled_game_and_module_gain_its_names(tmp_path, monkeypatch):
    write(tmp_path, 'module "Tolls"\nconst toll = 2\n', "tolls.scn")
    mine = """
        scenario "Mine" extends "pig"
        use "tolls"
        use "dice"
        var luck: 0..99
        field Side.charm: 0..9 = 3
        value bonus(side: Side) = side.charm + toll
        rule lucky "Lucky":
          before play:
            luck = roll_at_most(3, 4) + bonus(first(Side))
            log "Luck is {luck}."
        """
    path = write(tmp_path, mine.replace('"pig"', '"classics/pig"'))
    before = told(path)
    games, library = (
        shutil.copytree(one, tmp_path / one.name) for one in (sources.GAMES, sources.Files().library)
    )
    gained = """
        const luck = 50
        field Side.charm: yes/no
        procedure bonus: nothing
        rule lucky "Nothing yet":
          before bonus: log "{luck}"
        """
    for file, text in (
        (games / "classics/pig.scn", dedent(gained)),
        (library / "dice.scn", "\nvar toll: 0..1\n"),
    ):
        file.write_text(file.read_text() + text)
    monkeypatch.setattr(sources, "GAMES", games)
    monkeypatch.setattr(sources.Files, "games", games)
    monkeypatch.setattr(sources.Files, "library", library)
    again = write(tmp_path, path.read_text(), "again.scn")
    assert told(again) == before
    assert len(hidings(again)) == 5


@pytest.mark.parametrize("times", [1, 2])
def test_a_phrase_is_replaced_by_the_name_that_it_describes(tmp_path, times):
    again = 'replace describe figure as "the score"\n' * times
    path = scenario(tmp_path, 'describe figure as "the figure"\n', again)
    found = [one.message for one in pipeline.lint(path) if one.code == "replaced-twice"]
    assert found == ["'figure' is given twice."] * (times - 1)


def said(path, **setup):
    return [(one.code, one.message, one.hint) for one in pipeline.lint(path, Setup(**setup))]


def test_a_hidden_option_is_in_use_if_its_own_source_reads_it(tmp_path):
    through = part("value", "other", 1).replace(
        "value other = 1", "option mine: 1..9 = 1\nvalue other = mine"
    )
    path = scenario(
        tmp_path,
        through + "option idle: 1..2 = 1\n",
        part("value", "other", 2)
        + part("option", "mine", 3)
        + 'rule r "R": modify other + idle\nconst idle = 1\n',
    )
    assert list(pipeline.load(path).about.options_in_use) == ["mine (base)", "mine"]
    (edit,) = changes(path, Setup(), {"mine (base)": 4})
    assert (edit["file"], edit["new"]) == (str(tmp_path / "base.scn"), "option mine: 1..9 = 4")


def test_a_mutant_of_a_constant_leaves_alone_the_one_that_it_hides(tmp_path):
    path = scenario(
        tmp_path,
        "const toll = 2\nvalue theirs = toll\n",
        part("constant", "toll", 2).replace('log "{toll}"', "if toll > 9: third_part()"),
    )
    write(tmp_path, 'test "base":\n  expect theirs == 2\n', "scratch.test.scn")
    assert any("const toll = 2" in one for one in suite.run_tests(path, mutate=True).survivors)


def test_a_window_that_only_takes_actions_was_meant_to_be_the_earlier_one(tmp_path):
    path = scenario(tmp_path, part("window", "main", 1), "window main\naction rest during main: nothing\n")
    hint = "Choose another name, or remove this one to add actions to the first."
    assert said(path) == [("duplicate", "'main' is defined twice.", hint)]


def test_no_change_of_a_row_is_advised_for_a_constant_that_hides_it(tmp_path):
    (found,) = hidings(scenario(tmp_path, "", part("constant", "pawn", 2)))
    assert found.hint == "Choose another name."


def test_a_hidden_track_is_headed_with_its_source(tmp_path):
    path = scenario(tmp_path, part("track", "mine", 1), part("track", "mine", 2))
    assert [track.title for track in pipeline.load(path).tally.figures] == ["Mine (base)", "Mine"]


@pytest.mark.parametrize("is_called", [False, True])
def test_lint_tells_of_a_hidden_function_and_whether_its_hider_is_called(tmp_path, is_called):
    shows = 'rule {0} "Shows":\n  after {0}_part: log "{{abs(-3)}}"\n'
    later = "value abs(n: number) = n + 9\n" + shows.format("second") * is_called
    codes = [code for code, _, _ in said(scenario(tmp_path, shows.format("first"), later))]
    assert sorted(codes) == ["hides-name"] + ["unused"] * (not is_called)


def test_tracking_a_routine_that_hides_another_is_one_error(tmp_path):
    value = "value pay(side: Side) = 7\n"
    found = said(scenario(tmp_path, value, value + "track pay after play\n"))
    assert [message for _, message, _ in found] == ["'pay' must be called."]
