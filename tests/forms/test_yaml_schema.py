"""The schema that editors use for YAML judges a file as the compiler does."""

import copy
import io
import json
import random

import pytest
from forms_support import sample
from jsonschema import Draft7Validator
from ruamel.yaml import YAML

from scenarist.front.syntax.parser import parse_file
from scenarist.front.syntax.yaml_forms import groups
from scenarist.support.diagnostics import SourceFile
from scenarist.tools.forms.yaml_schema import schema_text
from scenarist.tools.forms.yaml_writer import as_yaml

VALIDATOR = Draft7Validator(json.loads(schema_text()))
KEYS = sorted({"replace", *(key for forms in groups().values() for form in forms for key in form.keys)})
VALUES = [None, "", "x", "two words", 'a "b"', "yes", "up", True, False, -1, 0, 1, 2000, 1.5]
VALUES += [[], ["x"], ["x", "y"], [[]], [None], {}, {"x": "y"}, [{"x": "y"}]]


def verdicts(data):
    """Whether the schema takes it, and the compiler's complaints."""
    yaml, text = YAML(typ="safe", pure=True), io.StringIO()
    yaml.sort_base_mapping_type_on_output, yaml.width = False, 1000
    yaml.dump(data, text)
    return VALIDATOR.is_valid(data), parse_file(SourceFile("a.yaml", text.getvalue())).diagnostics


def places(part):
    for key, value in part.items() if isinstance(part, dict) else enumerate(part):
        yield part, key
        if isinstance(value, dict | list):
            yield from places(value)


def generated(seed, count):
    """Files of one declaration, each with one change somewhere in it."""
    dice = random.Random(seed)
    whole = YAML(typ="safe").load(
        as_yaml(parse_file(SourceFile("a.scn", sample("every-construct.scn"))).file)
    )
    for _ in range(count):
        data = {"game": "T", "declarations": [copy.deepcopy(dice.choice(whole["declarations"]))]}
        owner, key = dice.choice(list(places(data if dice.random() < 0.1 else data["declarations"])))
        value, new = owner[key], copy.deepcopy(dice.choice(VALUES))
        match dice.choice(["remove", "change", "change", "add", "add", "list"]):
            case "remove":
                del owner[key]
            case "add" if isinstance(owner, dict):
                near = [k for forms in groups().values() for f in forms if key in f.keys for k in f.keys]
                owner[dice.choice([*near, "replace", dice.choice(KEYS)])] = dice.choice([new, "x", 1])
            case "list":
                owner[key] = value[0] if value and isinstance(value, list) else [value]
            case _:
                owner[key] = new
        yield data


def test_it_agrees_with_the_compiler_on_generated_files(full):
    taken = refused = 0
    for data in generated(seed=1, count=3000 if full else 400):
        is_valid, found = verdicts(data)
        # No JSON Schema can parse the expressions and statements inside the values.
        if not found or any(one.code == "schema" for one in found):
            assert is_valid == (not found), (data, found)
            taken, refused = taken + is_valid, refused + (not is_valid)
    assert min(taken, refused) > 50


@pytest.mark.parametrize(
    ("entry", "is_right"),
    [
        ("{replace: yes, value: v, is: 2}", True),
        ("{rule: r, description: d, clauses: {modify: v, plus: 1}}", True),
        ("{victory: {after: play, endings: {draw: x}}}", True),
        ("{table: T, rows: x}", True),
        ("{table: T, rows: [{name: Sea Wolf}]}", True),
        ("{const: 象, is: 1}", True),
        ("{const: two words, is: 1}", False),
        ("{forces: a}", False),
        ("{forces: a, budget: -1}", False),
        ("{forces: a, rows: {count: 0}}", False),
        ("{rule: r, clauses: [{modify: v, plus: 1}]}", False),
        ("{rule: r, description: d, clauses: {modify: v, plus: 1, rounded: up}}", False),
        ("{spell: s}", False),
        ("{victory: [{after: play, endings: [{winner: a, label: x, grade: hugely}]}]}", False),
        ("{victory: [{after: play, by: n, endings: [{draw: x}]}]}", False),
    ],
)
def test_both_judge_these_rightly(entry, is_right):
    is_valid, found = verdicts({"game": "T", "declarations": [YAML(typ="safe").load(entry)]})
    assert (is_valid, not found) == (is_right, is_right)
