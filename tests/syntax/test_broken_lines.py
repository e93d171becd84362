"""An expression that goes on to the next line where the language does not let it."""

import pytest

from scenarist.front.syntax.parser import parse_file
from scenarist.support.diagnostics import SourceFile


def first_fault(text):
    return parse_file(SourceFile("a.scn", f"{text}\n")).diagnostics[0]


@pytest.mark.parametrize(
    ("text", "sign", "hint"),
    [
        ("value t = 1\n  + 2", "+", "brackets"),
        ("value t = 1  # one\n\n  - 2", "-", "brackets"),
        ("value t = 1\n* 2", "*", "brackets"),
        ("value t = 1 +\n  2", "+", "brackets"),
        ("value t = 1 + \\\n  2", "\\", "brackets"),
        ("value t = 1 if a\n  else 2", "else", "brackets"),
        ("value t = 1\n  if a else 2", "if", "brackets"),
        ("value t = a\n  .b", ".", "brackets"),
        ("procedure p:\n  x = 1\n  + 2", "+", "brackets"),
        ("procedure p:\n  if a\n    >= 2:\n    nothing", ">=", "brackets"),
        ("value t = a and\n  b", "and", "Start the next line"),
        ("procedure p:\n  if a\n  or b:\n    nothing", "or", "Indent it"),
    ],
)
def test_the_hint_says_how_to_go_on(text, sign, hint):
    found = first_fault(text)
    assert found.place.excerpt[found.place.column - 1 :][: found.place.width] == sign
    assert hint in found.hint


@pytest.mark.parametrize(
    "text",
    [
        "procedure p:\n  nothing\n    if a: nothing",
        "procedure p:\n  if a: nothing\n  else\n    nothing",
        "procedure p:\n  x++\n  nothing",
        "const a = 1\n// a remark",
    ],
)
def test_other_slips_do_not_get_it(text):
    assert "brackets" not in first_fault(text).hint
