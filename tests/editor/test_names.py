"""Completion, lookup and renaming, without the protocol. `§` marks the cursor."""

import re
from textwrap import dedent

import pytest
from scratch import IDLE, START, write

from scenarist.front import sources
from scenarist.front.syntax.document import plain
from scenarist.front.syntax.parser import parse_file
from scenarist.support.diagnostics import SourceFile, UsageError
from scenarist.tools.editor.analysis import analysis_at
from scenarist.tools.editor.completion import suggestions
from scenarist.tools.editor.lookup import meaning_at
from scenarist.tools.editor.mentions import Mentions
from scenarist.tools.editor.projects import Unit, unit_of
from scenarist.tools.editor.references import rename
from scenarist.tools.editor.shelf import Shelf, parse_text

SCENARIO = """scenario "Raid" extends "wizard-kings"
board:
  | map_03 | map_05 |
side orcs(army: Orcs, home: map_05)
side elves(army: Elves, home: map_03)
"""


def parts_of(declarations):
    return [part for whole in declarations for part in whole.but(declarations=None).walk()]


def cursor(folder, text, name="scratch.scn"):
    text = dedent(text)
    return Shelf({folder / name: text.replace("§", "")}), folder / name, text.index("§")


def offered(folder, text):
    shelf, path, offset = cursor(folder, text)
    return {one.label: one for one in suggestions(shelf, path, shelf.unsaved[path], offset)[1]}


@pytest.mark.parametrize(
    ("text", "wanted", "unwanted"),
    [
        ("forces orcs:\n  | type | steps |\n  | Gob§", {"Goblin", "Ogre"}, {"khara", "orcs"}),
        ("forces orcs:\n  | type | st§", {"steps", "count"}, {"Goblin"}),
        ("forces orcs:\n  budget: 9\n  §", {"deploy in", "at least"}, {"budget", "cost"}),
        ("forces orcs:\n  deploy in: [khara, k§", {"koro"}, {"Goblin"}),
        ('spell zap "Zap":\n  §', {"caster", "during", "effect"}, {"budget"}),
        ('spell zap "Zap":\n  during: §', {"movement", "combat"}, {"Goblin"}),
        ('rule r "R":\n  §', {"after", "modify", "instead of"}, {"Goblin", "table"}),
        ('rule r "R":\n  after cap§', {"capture", "game_turn"}, {"firepower"}),
        ('rule r "R":\n  modify §', {"firepower", "first_player"}, {"capture"}),
        ('rule r "R":\n  modify firepower(b) + 1 when b.§', {"type", "steps"}, {"worth", "orcs"}),
        ('rule r "R":\n  modify firepower(b) + 1 when b.type == §', {"Goblin", "b"}, {"khara"}),
        ('rule r "R":\n  after capture(town, taker) when ta§', {"taker", "town", "turn"}, set()),
        ('rule r "R":\n  after capture(town):\n    log "{town.w§', {"worth"}, {"steps"}),
        ('rule r "R":\n  after capture(town):\n    if any(b in Block where b.ow§', {"owner"}, {"worth"}),
        ('rule r "R":\n  after capture(town):\n    let = = \n    town.§', {"holder"}, {"steps"}),
        ('rule r "R":\n  after setup:\n    new Block(§', {"owner:", "type:"}, set()),
        ('rule r "R":\n  after setup:\n    new Block(owner: orcs, type: §', {"Ogre"}, {"khara"}),
        ('rule r "R":\n  after capture(town):\n    capture(§', {"town", "khara"}, {"Ogre"}),
        ("victory:\n  after §", {"game_turn"}, {"firepower"}),
        ('variant late "L":\n  value x = khara.§', {"worth"}, {"steps"}),
        ('display:\n  put "x" when v§', {"viewer"}, {"game_over"}),
        ("set §", {"turn_limit"}, {"capture", "firepower"}),
        ("drop §", {"pinning", "move", "blocks_sheet"}, {"firepower"}),
        ("field §", {"City", "Block"}, {"Goblin"}),
        ('use "§', {"decks", "wizard-kings/moons-of-tarkune"}, {"drakon"}),
        ("§", {"rule", "forces", "drawing of"}, {"Goblin", "let"}),
    ],
)
def test_completion_in_a_broken_line(tmp_path, text, wanted, unwanted):
    found = offered(tmp_path, SCENARIO + text + "\n").keys()
    assert wanted <= found
    assert not unwanted & found


def test_nothing_is_offered_in_comments_or_plain_text(tmp_path):
    assert not offered(tmp_path, START + "# the §")
    assert not offered(tmp_path, START + 'procedure play: log "the §')


def test_a_hook_is_completed_with_its_parameters(tmp_path):
    assert offered(tmp_path, SCENARIO + 'rule r "R":\n  after §')["capture"].text == "capture(city, side)"


def renamed(folder, text, new, **others):
    """The files afterwards."""
    paths = [write(folder, body, f"{name.replace('_', '.')}.scn") for name, body in others.items()]
    shelf, path, offset = cursor(folder, text)
    texts = {path: shelf.unsaved[path]} | {other: other.read_text() for other in paths}
    for span, word in sorted(rename(shelf, path, offset, new, [folder]).items(), key=lambda e: -e[0].start):
        at = folder / span.file.path
        texts[at] = texts[at][: span.start] + word + texts[at][span.end :]
    return list(texts.values())


# `@` is the name that is renamed; the `x` that is left must stay.
@pytest.mark.parametrize(
    "text",
    [
        'var §@: 0..9\nprocedure x:\n  @ += 1\n  log "x {@} {{x}}"  # x\nprocedure y(x: 0..9):\n  x = 1\n',
        'procedure p:\n  let x = 1\n  for §@ in 1..x:\n    log "{@}"\n  log "{x}"\n',
        'procedure p:\n  let §@ = 1\n  if @ > 0:\n    let x = @\n    log "{x}"\n  log "{@}"\n',
        'procedure p(§@: Side): log "{@}"\nprocedure q: p(@: red)\nrule r "R":\n  after p(x): log "{x}"\n',
        'procedure p(x: Side): log "{x}"\nrule r "R":\n  after p(§@) when @ == red: log "{@}"\n',
        "table A: §@, y\ntable B: x, z\nvar a: A = @\nvar b: B = x\n"
        "value v = a == @ and b == x and A.@ == a\n",
        "table A(§@: 0..9):\n  | name | @ |\n  | a | 1 |\ntable B(x: 0..9)\n"
        "extend A:\n  | name | @ |\n  | c | |\n"
        "set a.@ = 2\nvalue v(b: B) = a.@ + b.x\n",
        "const §@ = 2\ntable A(n: 0..9):\n  | name | n |\n  | a | @ + 1 |\n"
        'variant big "B":\n  set @ = 3\nwhen @ > 5:\n  value v = @\n',
        'table §@: a\nvar v: set of @\nfield @.f[@]: @ or none\nvalue w = count(@)\ndescribe r: @ as "{r}"\n',
        "grid G(§@: 1..3, y: 1..3) where @ != y\nvalue v = G(@: 1, y: 2).@\n",
        'rule §@ "R":\n  forbid p\nprocedure p: nothing\n'
        'rule s "S":\n  allow p despite @\nvariant v "V": drop @\n',
        'procedure p:\n  red choose §@ in Side\n  log "{@}"\nprocedure q:\n  red choose @ in Side\n'
        'rule r "R":\n  decide @ for red:\n    prefer @ == red\n',
        "procedure p: red choose §@ in Side\nstrategy:\n  choose @: prefer @ == red\n",
        'field Side.§@: 0..9\nprocedure p: nothing\ntrack @ after p\ninvariant "I": red.@ < 9\n',
        "window §@\naction a during @: nothing\nprocedure p: offer @ to red\n",
        "piece P up to 3:\n  §@: 0..3\nprocedure p:\n  let x = new P(@: 1)\n  x.@ = 2\n",
        'value §@(n: number) = n\nvalue w = @(1)\nreplace value w = @(2)\nrule r "R": modify @(n) + 1\n',
        'option §@: 1..3 = 2\ntest "t" with @ = 3: expect @ == 3\n',
        "side §@\nforces @:\n  | count |\n  | 1 |\nvalue v = @_force.side == @\n",
    ],
)
def test_rename_is_exact(tmp_path, text):
    before = START + text.replace("@", "x") + IDLE
    assert renamed(tmp_path, before, "longer") == [
        START + text.replace("@", "longer").replace("§", "") + IDLE
    ]


def test_rename_crosses_parts_tests_and_scenarios(tmp_path):
    files = {
        "part": "value twice = 2 * @\n",
        "scratch_test": 'test "t" with big: expect @ == 2\n',
        "child": 'scenario "C" extends "scratch"\nset @ = 4\n',
        "stranger": START + "const x = 1\n" + IDLE,
    }
    own = START + 'const §@ = 2\ninclude "part"\nvariant big "B"\n' + IDLE
    after = renamed(
        tmp_path, own.replace("@", "x"), "y", **{n: t.replace("@", "x") for n, t in files.items()}
    )
    assert after == [text.replace("@", "y").replace("§", "") for text in (own, *files.values())]


def test_a_use_in_yaml_is_not_left_behind(tmp_path):
    write(
        tmp_path, "scenario: C\nextends: scratch\ndeclarations:\n  - const: b\n    is: a + 1\n", "child.yaml"
    )
    with pytest.raises(UsageError, match=r"needed by child\.yaml, line 5"):
        renamed(tmp_path, START + "const §a = 1\n" + IDLE, "c")


@pytest.mark.parametrize(
    ("text", "new", "why"),
    [
        ("value v = §everyone\n", "all_of_us", "bundled file prelude.scn"),
        ("const §a = 1\nconst b = 2\n", "b", "defined twice"),
        ("const §a = 1\nvalue v(b: number) = a + b\n", "b", "already means"),
        ("const a = 1\nvalue v(§b: number) = a + b\n", "a", "already means"),
        ("value §f(s: set of Side) = 1\nvalue v = count(Side)\n", "count", "already means"),
        ("const §a = 1\n", "none", "cannot be a name"),
        ("const §a = 1\n", "two words", "cannot be a name"),
        ("const §a = 1\nvalue v = a + \n", "b", "First mend"),
        ("table T(§title: text)\n", "label", "The language gives"),
        ("table A(§f: 0..9)\ntable B(f: 0..9)\nwhen no:\n  value v(b: B) = b.f\n", "g", "may also mean"),
    ],
)
def test_rename_is_refused(tmp_path, text, new, why):
    with pytest.raises(UsageError, match=why):
        renamed(tmp_path, START + text + IDLE, new)


@pytest.mark.parametrize(
    ("text", "signature", "about"),
    [
        (
            "# Twice\n# over.\nvalue d(n: 0..3) = 2 * n\nvalue v = §d(1)\n",
            "value d(n: 0..3) gives 0..6 = 2 * n",
            "Twice over.",
        ),
        ("var gold: 0..9  # in the bank\nvalue v = go§ld\n", "var gold: 0..9", "in the bank"),
        ("const n = 1\nset n = 2\nvalue v = §n\n", "const n = 1  # set to 2", ""),
        ("table T(cost: 0..9):\n  | name | cost |\n  | orc | 3 |\nvalue v = §orc\n", "T orc", "cost 3"),
        ("value v = any(s in Side where §s == red)\n", "s: Side", ""),
        ('rule r "Why":\n  after play: nothing\ndrop §r\n', "rule r", "Why"),
    ],
)
def test_descriptions(tmp_path, text, signature, about):
    assert meaning_at(*cursor(tmp_path, START + text + IDLE)).descriptions == [(signature, about)]


def test_a_part_belongs_to_the_game_that_includes_it():
    folder = sources.GAMES / "wizard-kings"
    assert unit_of(Shelf(), folder / "base/maps/map-01.scn") == Unit(folder / "wizard-kings.scn")
    assert unit_of(Shelf(), folder / "tests/sea.scn") == Unit(folder / "wizard-kings.scn", testing=True)


def test_parsing_by_declaration_changes_nothing():
    text = sources.locate("wizard-kings/booty-raid").read_text().replace("total: 94", "total: 94 +")
    whole, pieced = parse_file(SourceFile("a", text)), parse_text("a", text)
    assert whole.diagnostics and (whole.diagnostics, whole.lost_names) == (
        pieced.diagnostics,
        pieced.lost_names,
    )
    assert plain(whole.declarations) == plain(pieced.declarations)
    assert [one.span.start for one in parts_of(whole.declarations)] == [
        one.span.start for one in parts_of(pieced.declarations)
    ]


def test_every_name_in_a_bundled_game_has_a_meaning(full):
    for name in sources.bundled() if full else ["castle-quest", "wizard-kings/arrival"]:
        path = sources.locate(name)
        analysis = analysis_at(Shelf(), path, 0)
        assert not analysis.diagnostics
        meanings = Mentions().add(analysis, [path]).meanings
        live = [one for one in analysis.files[path].declarations if analysis.applies(one)]
        words = [one.word for one in parts_of(live) if one.kind == "name"]
        unknown = {word for word in words if word.span not in meanings}
        assert not {word for word in unknown if not re.fullmatch(r"viewer|_|d[0-9]+", word)}, name
