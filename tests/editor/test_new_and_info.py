"""`new` and `info`."""

import json

import pytest
from scratch import IDLE, START, command, write

from scenarist import pipeline
from scenarist.front import sources
from scenarist.matches.match import Match
from scenarist.support.diagnostics import UsageError
from scenarist.tools.editor.starter import create, starter
from scenarist.tools.forms.formatter import format_text
from scenarist.tools.tester.suite import run_tests

QUICK = ("classics/kuhn-poker", "wizard-kings")
BASES = [
    pytest.param(name, marks=() if name in QUICK else pytest.mark.full)
    for name, path in sources.bundled().items()
    if sources.first_line(path)[0] != "module"
]


def started(file, base, use=None):
    """Makes a starter, and holds it to all that `new` promises."""
    files = starter(file, base, use)
    create(files)
    assert all(format_text(text) == text and "$" not in text for text in files.values())
    assert [one for one in pipeline.lint(file) if one.severity != "note"] == []
    verdict = run_tests(file, mutate=True)
    assert verdict.tests and all(outcome.ok for outcome in verdict.tests) and not verdict.survivors
    match = Match(pipeline.load(file), seed=1)
    match.play_out(max_decisions=300)
    assert match.result or match.decisions == 300
    return file.read_text()


@pytest.mark.parametrize("base", BASES)
def test_a_scenario_of_a_bundled_game(tmp_path, base):
    assert started(tmp_path / "first-try.scn", base).startswith(f'scenario "First Try" extends "{base}"\n')


@pytest.mark.full
def test_a_game_that_starts_from_a_module(tmp_path):
    assert 'use "wargame"' in started(tmp_path / "ford.scn", None, "wargame")


@pytest.mark.parametrize(
    ("base", "use", "words"),
    [
        (None, "dice", "Try wargame"),
        ("wargame", None, "--use wargame"),
        ("drakon", "wargame", "only --extends"),
    ],
)
def test_a_starter_that_there_is_not(tmp_path, base, use, words):
    with pytest.raises(UsageError, match=words):
        starter(tmp_path / "a.scn", base, use)


def test_a_new_game_and_two_scenarios_on_top(tmp_path):
    started(tmp_path / "games" / "mine.scn", None)
    assert 'extends "../games/mine"' in started(tmp_path / "more" / "a.scn", str(tmp_path / "games/mine.scn"))
    started(tmp_path / "b.scn", str(tmp_path / "more/a.scn"))


def test_what_the_base_says_only_alone_is_copied(tmp_path):
    base = write(tmp_path, 'game "G"\ninclude "parts/alone"\nprocedure play: nothing\n', "g/g.scn")
    write(tmp_path, 'standalone:\n  sides red, blue\n  include "ends"\n', "g/parts/alone.scn")
    write(tmp_path, 'victory:\n  after play: red wins "luck"\n', "g/parts/ends.scn")
    files = starter(tmp_path / "s.scn", str(base))
    create(files)
    assert '\nsides red, blue\ninclude "parts/ends"\n' in files[tmp_path / "s.scn"]
    assert pipeline.load(tmp_path / "s.scn").seats == ["red", "blue"]


def test_a_base_out_of_reach_is_refused(tmp_path):
    base = write(tmp_path, START + IDLE, "far/away/game.scn")
    with pytest.raises(UsageError, match="outside this scenario's project"):
        starter(tmp_path / "near" / "by" / "a.scn", str(base))


@pytest.mark.parametrize("taken", ["a.scn", "a.test.scn"])
def test_nothing_is_overwritten(tmp_path, taken):
    write(tmp_path, "mine", taken)
    done = command("new", "a.scn", folder=tmp_path)
    assert done.returncode == 1 and "exists already" in done.stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {taken: "mine"}


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["a.scn", "--extends", "wizard-king"], "Did you mean 'wizard-kings'"),
        (["a.scn", "--extends", "wizard-kings/moons-of-tarkune"], "is a module"),
        (["a.txt"], "no name for a game"),
    ],
)
def test_wrong_calls_write_nothing(tmp_path, arguments, said):
    done = command("new", *arguments, folder=tmp_path)
    assert done.returncode == 2 and said in done.stderr
    assert not list(tmp_path.iterdir())


OFFERING = """
table Beast(cost: 1..9):
  | name | cost |
  | wolf | 3    |
const purse = 5
set purse = 7
window market
action buy(beast: Beast) during market: pay(beast)
# Takes the price from the buyer.
procedure pay(beast: Beast): nothing
value price(beast: Beast) = beast.cost
rule sale "All is cheap":
  modify price - 1
rule gone "Dropped":
  after pay: nothing
drop gone
sheet prices "Prices": put "Ask."
"""


def test_info_shows_what_a_game_offers(tmp_path):
    file = write(tmp_path, START + IDLE + OFFERING)
    offers = json.loads(command("info", file, "--json").stdout)["offers"]
    by_name = {section: {one["name"]: one for one in found} for section, found in offers.items()}
    assert by_name["tables"]["Beast"]["rows"] == ["wolf"]
    assert by_name["constants"]["purse"]["signature"] == "const purse = 5  # set to 7"
    assert by_name["windows"]["market"]["actions"] == ["buy"]
    assert by_name["values"]["price"]["rules"] == ["sale"]
    assert list(by_name["rules"]) == ["sale", "prices"]
    assert by_name["procedures"]["pay"] == {
        "name": "pay",
        "signature": "procedure pay(beast: Beast)",
        "description": "Takes the price from the buyer.",
        "file": str(file),
        "line": 13,
        "rules": [],
    }


def test_info_on_one_section_or_name(tmp_path):
    file = write(tmp_path, START + IDLE + OFFERING)
    section, table = (command("info", file, topic).stdout for topic in ("procedures", "Beast"))
    assert "Takes the price" in section and "wolf" not in section
    assert "wolf  cost 3" in table and "field Beast.cost: 1..9" in table and "pay" not in table
    missing = command("info", file, "pricee")
    assert missing.returncode == 2 and "Did you mean 'price'" in missing.stderr
