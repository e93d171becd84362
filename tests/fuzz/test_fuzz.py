"""The first few hundred cases of `sweep.py`."""

import pytest
from fuzzing import KINDS, attempt, case

from scenarist.front.syntax.parser import parse_file
from scenarist.support.diagnostics import SourceFile


@pytest.mark.parametrize("kind", KINDS)
def test_a_damaged_file_is_refused_clearly_or_works(kind, full, tmp_path):
    stages = set()
    for number in range(max(KINDS[kind].share // 3, 15) * (10 if full else 1)):
        data = case(kind, number)
        try:
            stages.add(attempt(kind, data, tmp_path))
        except BaseException as problem:
            problem.add_note(f"Case {number}: {data[:2000]!r}")
            raise
    assert "refused" in stages and len(stages) > 1


@pytest.mark.parametrize(
    ("text", "place", "message"),
    [
        ('game: x\nabout: "a \\UFFFFFFFF"\n', (2, 11), "This escape stands for no character."),
        ('game: x\nabout: "\\U00110000"\n', (2, 9), "This escape stands for no character."),
        ("%YAML 1.3\n---\ngame: x\n", (1, 1), "This version of YAML is unknown."),
    ],
)
def test_what_the_yaml_library_does_not_explain_is_pointed_at(text, place, message):
    (found,) = parse_file(SourceFile("game.yaml", text)).diagnostics
    assert ((found.place.line, found.place.column), found.message) == (place, message)


@pytest.mark.parametrize("heading", ["names", "keys"])
def test_a_row_that_lacks_its_name_is_refused(heading):
    text = f"table Dish:\n  | name | {heading} |\n  |  | soup |\n"
    (found,) = parse_file(SourceFile("game.scn", text)).diagnostics
    assert found.message == "This row needs its 'name'."
