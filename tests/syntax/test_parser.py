import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator
from scratch import IDLE, START, errors, game_file

from scenarist import pipeline
from scenarist.front import sources
from scenarist.front.syntax.document import plain
from scenarist.front.syntax.parser import parse_file
from scenarist.front.syntax.schema_errors import registry
from scenarist.support.conformance import flaw_in
from scenarist.support.diagnostics import SourceFile


def test_keywords_are_whole_words_and_names_where_they_cannot_be_keywords(tmp_path):
    body = """
        var settings: 0..3
        var log: 0..3
        procedure draw(side: Side, to: number, value: number): nothing
        procedure go:
          settings = 1
          log = 2
          draw(red, to: 1, value: 2)
        """
    assert errors(tmp_path, body) == []


def test_a_continued_line_keeps_its_own_positions(tmp_path):
    (found,) = errors(tmp_path, "value a = yes  # why\n  and max(1,\n    nowhere) > 0")
    assert (found.place.line, found.place.column) == (5, 5)


def test_a_hash_or_a_bar_inside_quotes_is_text(tmp_path):
    path = game_file(tmp_path, 'table T(title: text):\n  | name | title |\n  | x | "a | b # c" |  # note')
    assert pipeline.load(path).tables[-1].titles == ("a | b # c",)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_files_as_other_systems_save_them_give_the_same_game(tmp_path, encoding, newline):
    path = game_file(tmp_path, "table Städte: köln")
    plainly = pipeline.load(path).to_json()
    path.write_bytes(path.read_text(encoding="utf-8").replace("\n", newline).encode(encoding))
    assert pipeline.load(path).to_json() == plainly


def test_deep_nesting_is_refused(tmp_path):
    (found,) = errors(tmp_path, f"const a = {'(' * 3000}1{')' * 3000}")
    assert found.code == "limit"


@pytest.mark.parametrize("name", ["classics/othello", "castle-quest", "wizard-kings/booty-raid"])
def test_the_document_is_plain_json_that_the_whole_schema_accepts(name):
    document = json.loads(json.dumps(pipeline.document(name)))
    validator = Draft202012Validator({"$ref": "document.schema.json"}, registry=registry())
    validator.validate(document)
    document["declarations"][0]["colour"] = "red"
    assert not validator.is_valid(document)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.data())
def test_damaged_text_gives_diagnostics_inside_the_file(data):
    text = START + IDLE + sources.locate("classics/othello").read_text(encoding="utf-8")
    start = data.draw(st.integers(0, len(text)))
    insert = data.draw(st.text('"|(){}[]:,=#\n \t.x1', max_size=3))
    text = text[:start] + insert + text[start + data.draw(st.integers(0, 8)) :]
    for found in parse_file(SourceFile("damaged.scn", text)).diagnostics:
        assert 1 <= found.place.line <= text.count("\n") + 1
        assert found.hint


def test_the_quick_verdict_on_a_declaration_is_that_of_jsonschema(full):
    found = {}
    for path in sources.GAMES.rglob("*.scn"):
        for declared in sources.Files().parsed(path).declarations:
            data = plain(declared.but(declarations=None))
            found.setdefault((declared.kind, *sorted(data)), data)
    dice, verdicts = random.Random(1), []

    def slots(value):
        for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
            yield value, key
            yield from slots(value[key])

    for (kind, *_), data in sorted(found.items()):
        schema = {"$ref": f"document.schema.json#/$defs/{kind}"}
        peer = Draft202012Validator(schema, registry=registry())
        for holder, key in dice.choices(list(slots(data)), k=8 if full else 3):
            was, holder[key] = holder[key], dice.choice([-1, 0, 10**9, True, "", "modify", [], {}, {"x": 1}])
            if isinstance(holder, dict) and dice.random() < 0.3:
                del holder[key]
            verdicts.append(peer.is_valid(data))
            assert (flaw_in(data, schema) is None) == verdicts[-1], data
            holder[key] = was
        assert flaw_in(data, schema) is None
    assert 20 < sum(verdicts) < len(verdicts) - 20


def test_what_is_parsed_has_named_parts_and_cannot_be_changed():
    (constant,) = parse_file(SourceFile("a.scn", "const toll = 2 + most\n")).declarations
    assert (constant.name, constant.is_.sign, constant.is_.right.word, constant.type) == (
        "toll",
        "+",
        "most",
        None,
    )
    with pytest.raises(AttributeError):
        constant.name = "other"
    assert (constant.but(name="other").name, constant.name) == ("other", "toll")
