import json
from textwrap import dedent, indent

import pytest
from forms_support import faults, log_of, pointed_at, sample
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft7Validator
from ruamel.yaml import YAML
from scratch import write

from scenarist import pipeline
from scenarist.front.syntax.document import plain
from scenarist.front.syntax.parser import parse_file
from scenarist.front.syntax.yaml_forms import schema
from scenarist.support.diagnostics import SourceFile
from scenarist.tools.forms.formatter import laid_out
from scenarist.tools.forms.meaning import meaning, require_same
from scenarist.tools.forms.yaml_schema import SCHEMA_FILE, schema_text
from scenarist.tools.forms.yaml_writer import as_yaml
from scenarist.tools.tester.suite import run_tests

START = """\
game: Scratch
declarations:
  - sides: [red, blue]
"""
IDLE = """\
  - procedure: play
    do: draw "over"
"""


def game(folder, body):
    """The body's first line is line 4."""
    body = indent(dedent(body).strip("\n"), "  ") + "\n"
    return write(folder, START + body + ("" if "procedure: play" in body else IDLE), "scratch.yaml")


@pytest.fixture(scope="module")
def constructs():
    parsed = parse_file(SourceFile("all.scn", sample("every-construct.scn")))
    assert parsed.diagnostics == []
    return parsed, as_yaml(parsed.file)


def kinds_in(part):
    """The kinds of a document, or of a schema."""
    if isinstance(part, list):
        return set().union(*map(kinds_in, part))
    if not isinstance(part, dict):
        return set()
    kind = part.get("kind", {})
    own = {kind} if isinstance(kind, str) else {*kind.get("enum", []), kind.get("const")} - {None}
    return own | kinds_in(list(part.values()))


def test_every_kind_of_construct_goes_there_and_back(constructs):
    parsed, text = constructs
    wanted = kinds_in([schema(name) for name in ("document", "rule", "spell", "forces", "victory")])
    assert wanted - kinds_in(plain(parsed.declarations)) == set(), "Add these to every-construct.scn."
    assert "scn: |" not in text, "Give the construct a form in yaml_forms.py."
    read = parse_file(SourceFile("all.yaml", text))
    require_same(parsed, read, "Converting")
    require_same(parsed, parse_file(SourceFile("back.scn", laid_out(read.file))), "Converting")


def test_the_packaged_schema_is_current_and_judges_as_the_compiler_does(constructs):
    assert SCHEMA_FILE.read_text(encoding="utf-8") == schema_text(), "Write it again with 'scenarist schema'."
    validator, data = Draft7Validator(json.loads(schema_text())), YAML(typ="safe").load(constructs[1])
    validator.validate(data)
    data["declarations"][3]["colour"] = "red"
    assert not validator.is_valid(data)


def test_json_is_yaml_too(constructs):
    text = as_yaml(parse_file(SourceFile("a.scn", sample("café.scn"))).file)
    one, other = (
        parse_file(SourceFile("a.yaml", t)) for t in (text, json.dumps(YAML(typ="safe").load(text)))
    )
    assert other.diagnostics == []
    assert meaning(one.declarations[-1]) == meaning(other.declarations[-1])


FAULTS = {
    "in a value": ("- const: a\n  is: 1 + nowhere", "unknown-name", 5, "nowhere"),
    "after quotes": ("- const: a\n  is: '\"it''s\" == nowhere'", "unknown-name", 5, "nowhere"),
    "in a block": (
        '- procedure: p\n  do: |\n    if yes:\n\n      log "{nowhere}"',
        "unknown-name",
        8,
        "nowhere",
    ),
    "in a folded value": ("- value: a\n  is: >\n    1 +\n    nowhere", "unknown-name", 7, "nowhere"),
    "syntax in a block": ("- procedure: p\n  do: |\n    nothing\n    let a = 1 2", "syntax", 7, "2"),
    "in a cell": ("- table: T\n  columns: {n: 0..3}\n  rows:\n    - {name: a, n: 7}", "range", 7, "7"),
    "unknown column": (
        "- table: T\n  rows:\n    - {name: a}\n    - {name: b, nn: 7}",
        "unknown-name",
        7,
        "nn",
    ),
    "cut short": ("- option: o\n  values: 1..\n  default: 1", "syntax", 5, "."),
    "open bracket": ("- const: a\n  is: max(1", "syntax", 5, "("),
    "key twice": ("- const: a\n  is: 1\n  is: 2", "duplicate", 6, "is"),
    "unknown key": ("- const: a\n  is: 1\n  tpye: number", "schema", 6, "tpye"),
    "unknown entry": ("- cosnt: a\n  is: 1", "schema", 4, "cosnt"),
    "two entries in one": ("- window: a\n  drop: b", "schema", 5, "drop"),
    "rival keys": ("- value: a\n  is: 1\n  do: return 1", "schema", 6, "do"),
    "missing key": ("- const: a", "schema", 4, "const"),
    "no body": ("- procedure: p", "schema", 4, "procedure"),
    "wrong shape": ("- rule: [a]\n  description: D\n  clauses: [{forbid: play}]", "schema", 4, "["),
    "null": ("- const: a\n  is: null", "schema", 5, "null"),
    "no value": ("- const: a\n  is:", "schema", 5, "is"),
    "exponent": ("- const: a\n  is: 1e3", "syntax", 5, "1"),
    "hexadecimal": ("- const: a\n  is: 0x10", "syntax", 5, "0"),
    "date": ("- const: a\n  is: 2024-01-05", "syntax", 5, "2024-01-05"),
    "date in a cell": (
        "- table: T\n  columns: {n: number}\n  rows: [{name: a, n: 2024-01-05}]",
        "type",
        6,
        "2024-01-05",
    ),
    "tag": ("- const: a\n  is: !!python/name:os.getcwd 1", "syntax", 5, "!!python/name:os.getcwd 1"),
    "hash in text": ("- ruling: See rule #3", "syntax", 4, "#"),
    "joined steps": ("- procedure: p\n  do:\n    nothing\n    nothing", "syntax", 6, "nothing"),
    "colon in a value": ("- const: a\n  is: max(1, default: 0)", "syntax", 5, ":"),
    "unknown alias": ("- const: a\n  is: *b", "syntax", 5, "*b"),
    "alias of itself": ("- const: a\n  is: &b [*b]", "syntax", 5, "*b"),
    "too deep": (f"- const: a\n  is: {'[' * 5000}{']' * 5000}", "limit", 5, "["),
}


@pytest.mark.parametrize("case", FAULTS)
def test_a_fault_is_reported_once_at_its_place_in_the_yaml(tmp_path, case):
    body, *wanted = FAULTS[case]
    assert [[one.code, one.place.line, pointed_at(one)] for one in faults(game(tmp_path, body))] == [wanted]


@pytest.mark.parametrize(
    ("ending", "message"),
    [("---\ngame: Two\n", "A second YAML document"), ("rules: []\n", "no 'rules'"), ("game: Two\n", "twice")],
)
def test_nothing_at_the_top_is_ignored(tmp_path, ending, message):
    (found,) = faults(write(tmp_path, START + IDLE + ending, "scratch.yaml"))
    assert message in found.message and found.place.line == 6


def test_aliases_may_not_blow_up(tmp_path):
    steps = "".join(f"- const: c{n}\n  is: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12))
    (found,) = faults(game(tmp_path, f"- const: c0\n  is: &a0 1\n{steps}"))
    assert found.code == "limit"


def test_scalars_mean_what_they_say(tmp_path):
    path = game(
        tmp_path,
        """
        - table: Land
          columns: {n: 0..20, big: yes/no, title: text}
          rows:
            - &first {name: NO, n: 010, big: true, title: no}
            - {<<: *first, name: on, big: no, title: 1e3}
            - {name: y, n: "3", title: 2024-01-05}
            - {name: off, title: fire and ice}
        - const: sure
          is: true
        - procedure: play
          do: |
            for land in Land: log "{land} {land.n} {land.big} {sure}"
            draw "over"
        """,
    )
    assert log_of(path) == ["no 10 yes yes", "1e3 10 no yes", "2024-01-05 3 no yes", "fire and ice 0 no yes"]


def test_any_source_may_be_yaml(tmp_path):
    write(tmp_path, START + "  - include: part\n" + IDLE, "base.yml")
    write(tmp_path, "declarations:\n  - {const: a, is: 1}", "part.yaml")
    write(tmp_path, "module: M\ndeclarations:\n  - {set: a, to: 2}", "more.yaml")
    write(tmp_path, "declarations:\n  - {test: two, do: expect a == 2}", "mine.test.yaml")
    mine = write(tmp_path, 'scenario "Mine" extends "base"\nuse "more"', "mine.scn")
    assert [(test.name, test.ok) for test in run_tests(mine, engine="python").tests] == [("two", True)]

    write(tmp_path, 'module "M"', "more.scn")
    (found,) = faults(mine)
    assert "more.scn or more.yaml" in found.message


def test_the_example_in_the_manual_plays(tmp_path, pytestconfig):
    page = (pytestconfig.rootpath / "docs" / "yaml.md").read_text(encoding="utf-8")
    path = write(tmp_path, page.split("```yaml\n")[1].split("```")[0], "race.yaml")
    assert pipeline.load(path).title == "Race to Ten"
    assert log_of(path)[-1].endswith("reaches 10.")


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.data())
def test_damaged_yaml_gives_diagnostics_inside_the_file(data):
    text = as_yaml(SourceFile("a.scn", sample("café.scn")))
    start = data.draw(st.integers(0, len(text)))
    insert = data.draw(st.text("\"'|>{}[]:,-&*!?#\n \t\u201c\u00a0x1", max_size=3))
    text = text[:start] + insert + text[start + data.draw(st.integers(0, 30)) :]
    for found in parse_file(SourceFile("damaged.yaml", text)).diagnostics:
        assert 1 <= found.place.line <= text.count("\n") + 1 and found.hint


def test_lint_sees_what_a_yaml_test_file_uses(tmp_path):
    path = game(tmp_path, "- const: spare\n  is: 1")

    def unused():
        return [found.place.line for found in pipeline.lint(path) if "'spare'" in found.message]

    assert unused() == [4]
    write(tmp_path, "declarations:\n  - {test: T, do: expect spare == 1}", "scratch.test.yaml")
    assert unused() == []


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("- window: w\n" * 10_000 + "- [never read", "too many declarations"),
        ("- const: a\n  is: [" + "1," * 20_001, "too many entries"),
        ("- " + "  ".join(f"k{n}: 1\n" for n in range(2_001)) + "  [never read", "too many entries"),
        ("- table: T\n  rows:\n" + "".join(f"  - k{n}: 1\n" for n in range(1_001)), "too many cells"),
    ],
    ids=["declarations", "list", "keys", "cells"],
)
def test_too_much_is_refused_before_the_rest_is_read(tmp_path, body, message):
    (found,) = faults(game(tmp_path, body))
    assert (found.code, message in found.message) == ("limit", True)


def test_a_long_neighbour_is_skimmed_for_names_and_not_parsed(tmp_path, monkeypatch):
    entries = "".join(f"  - {{const: c{n}, is: shared}}\n" for n in range(5_000))
    write(tmp_path, f"scenario: Long\nextends: 'base'\ndeclarations:\n{entries}", "long.yaml")
    text = 'game "Base"\nsides a, b\nconst shared = 1\nconst spare = 2\nprocedure play: draw "x"'
    monkeypatch.delattr("scenarist.front.syntax.yaml_reader.translated")
    assert [pointed_at(found) for found in pipeline.lint(write(tmp_path, text, "base.scn"))] == ["spare"]
