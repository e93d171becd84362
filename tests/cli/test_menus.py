"""Long lists of options in the terminal."""

from scenarist.cli import menus
from scenarist.table.prompts import Option


def captions(labels):
    options = [(number, Option(label, label, table="Spot")) for number, label in enumerate(labels, 1)]
    return [line.strip() for line in menus.lines(options, 0) if line.endswith(":")]


def test_options_are_grouped_by_a_first_word_that_tells_them_apart():
    assert captions([f"{kind} {n}" for kind in ("Land", "Sea") for n in range(8)]) == ["Land:", "Sea:"]
    assert captions([f"Land {n}" for n in range(16)]) == []
    assert captions([f"({x}, {y})" for x in (-1, 2) for y in range(8)]) == []
