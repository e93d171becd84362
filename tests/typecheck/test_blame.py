"""Nothing that an author wrote is dropped, and nothing that they left out is blamed on another file."""

import json
from importlib.resources import files

import pytest
from scratch import errors, write

from scenarist import pipeline

HEAD = 'scenario "T" extends "wizard-kings"\n'
BOARD = "board:\n  | map_01 | map_05 |\n"
SIDES = "side elves(army: Elves, home: map_01)\nside orcs(army: Orcs, home: map_05)\n"
ENDING = 'set turn_limit = 3\nvictory:\n  after game_turn when last_turn: draw "over"\n'


def said(path, **how):
    return [(one.place.file == str(path), one.message) for one in pipeline.lint(path, **how)]


@pytest.mark.parametrize(
    ("text", "lacks"),
    [
        (HEAD + SIDES + ENDING, ["This scenario has no 'board:'."]),
        (HEAD + BOARD + ENDING, ["This scenario has no sides."]),
        (HEAD, ["This scenario has no 'board:'.", "This scenario has no sides."]),
        (HEAD + BOARD + "  | map_02 + | |\n" + SIDES, ["This line ends too soon."]),
        (
            'game "G"\nuse "squares"\nsides a, b\nprocedure play: draw "over"\n',
            ["This game does not declare 'Square'."],
        ),
    ],
)
def test_what_a_target_omits_is_one_error_in_its_own_file(tmp_path, text, lacks):
    assert said(write(tmp_path, text), only_errors=True) == [(True, lack) for lack in lacks]


BASE = """
    game "Base"
    sides red, blue
    procedure play: draw "over"
    value first_prize = prize + 1
    value second_prize = prize
    standalone:
      const prize = 3
    """


def test_what_a_base_game_declares_only_for_itself_is_asked_of_the_scenario(tmp_path):
    write(tmp_path, BASE, "base.scn")
    [found] = pipeline.lint(path := write(tmp_path, 'scenario "S" extends "base"\n'), only_errors=True)
    assert (found.place.file, found.message) == (str(path), "This scenario does not declare 'prize'.")
    assert found.hint == "Add a line like: const prize = 3"


def test_a_slip_in_the_authors_own_base_game_is_blamed_there(tmp_path):
    write(tmp_path, BASE.replace("prize + 1", "prise + 1"), "base.scn")
    path = write(tmp_path, 'scenario "S" extends "base"\nconst prize = 1\n')
    assert said(path, only_errors=True) == [(False, "Nothing is called 'prise'.")]


KEYS = ("total", "budget", "pieces", "at least", "at most", "arrives", "order")
BOUNDED = """
field Unit.value: number
value spell_cost(spell: Spell) gives number = 0
value spell_during(spell: Spell) gives number = 0
procedure spell_effect(spell: Spell): nothing
value slot_holds(slot: Slot) gives number = 0
value slot_rotated(slot: Slot) gives number = 0
""" + "".join(f"value force_{key.replace(' ', '_')}(force: Force) gives number = 0\n" for key in KEYS)
ROTATED, UNITS = "board:\n  | 1 rotated {} |\n", "forces red:\n  | count | value |\n"
# Each has a figure that is just allowed, and one that is just not.
BOUNDS = [
    *(
        (f"{UNITS}  | 1 | 1 |\n  {key}: {{}}\n", int(key == "pieces"), int(key == "pieces") - 1)
        for key in KEYS
    ),
    (UNITS + "  | {} | 1 |\n", 1, 0),
    (UNITS + "  | {} | 1 |\n", 1000, 1001),
    (UNITS + "  | 1 | {} |\n", 0, -1),
    ('spell zap "Zap":\n  cost: {}\n  during: 1\n  effect: nothing\n', 0, -1),
    ("piece Block up to {}\n", 1, 0),
    ("sides green, white up to {}\n", 0, -1),
    (ROTATED, 0, -1),
    (ROTATED, 359, 360),
]


@pytest.mark.parametrize(("text", "allowed", "refused"), BOUNDS)
def test_a_bound_holds_for_a_figure_that_is_worked_out(tmp_path, text, allowed, refused):
    def found(figure):
        board = "" if text == ROTATED else ROTATED.format(0)
        return errors(tmp_path, f"const one = 1{BOUNDED}{board}{text.format(figure)}")

    assert [one.code for one in found(refused)] == ["schema"]
    assert not found(f"({allowed + 1} - one)")
    assert len(found(f"({refused + 1} - one)")) == 1


def test_every_bound_of_the_schemas_is_tried():
    names = ("document", "rule", "forces", "victory", "spell")
    texts = [(files("scenarist.schemas") / f"{name}.schema.json").read_text("utf-8") for name in names]
    keys = []
    for text in texts:
        json.loads(text, object_hook=keys.extend)
    assert keys.count("minimum") + keys.count("maximum") == len(BOUNDS)


def drawing(name, marks):
    lines = [[" " * 9] * 13 for _ in range(33)]
    for (x, y), mark in marks.items():
        lines[y][x] = mark.center(9)
    return f"drawing of {name}:\n" + "".join(f"  |{''.join(line)}|\n" for line in lines)


def test_every_word_of_a_map_that_would_be_dropped_is_an_error(tmp_path):
    sound = {(6, 6): "Birchby", (6, 5): "TTT", (6, 7): "|", (6, 8): "s|s", (5, 5): "sss", (2, 2): "(O)"}
    wrong = {(6, 15): "Lostwick", (4, 8): "sss", (6, 20): "TTT", (3, 4): "Helyn", (2, 11): "|"}
    wrong |= {(2, 14): "Khara", (10, 26): "Birchby", (8, 23): "^^^"}
    cities = "".join(f"  | {name} | mine | 1 |\n" for name in ("birchby", "lostwick", "undrawn"))
    text = (HEAD + BOARD + SIDES + ENDING).replace("map_01", "mine")
    text += f"extend Map: mine\nextend City:\n  | name | map | worth |\n{cities}"
    path = write(tmp_path, text + drawing("mine", sound | wrong | {(8, 24): "."}))
    places = [one.place for one in pipeline.lint(path) if one.severity == "error"]
    words = [at.excerpt[at.column - 1 :][: at.width] for at in places]
    assert sorted(words) == sorted(["undrawn", *wrong.values()])


@pytest.mark.parametrize(
    ("most", "line", "errors"),
    [
        (0, "", ["This comes to 0, which leaves the game with no sides."]),
        (4, "const last = green", ["This asks for 4 sides, but names only 3."]),
        (2, "const last = green", ["'up to n' leaves the side 'green' out of this set-up."]),
        (2, "when n >= 3:\n  const last = green", []),
    ],
)
def test_what_up_to_does_to_the_sides_is_blamed_on_it(tmp_path, most, line, errors):
    text = f'game "G"\nconst n = {most}\nsides red, blue, green up to n\n{line}\nprocedure play: draw "x"\n'
    assert [one.message for one in pipeline.lint(write(tmp_path, text), only_errors=True)] == errors
