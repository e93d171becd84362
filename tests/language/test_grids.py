"""Grids that are numbered, and grids of one range."""

import pytest
from scratch import compiled, errors, game_file, write

from scenarist import pipeline
from scenarist.cli import menus
from scenarist.matches.match import Match
from scenarist.table.prompts import prompt
from scenarist.table.scene.geometry import plots
from scenarist.table.scene.reading import scene_of
from scenarist.tools.forms.convert import converted
from scenarist.tools.tester.suite import run_tests

ZONES = """
grid Zone(column: 1..12, row: 1..12) numbered
field Zone.wooded: yes/no
var east: number = 12
table Fort(at: Zone):
  | name  | at   |
  | north | 0304 |
  | south | 1012 |
set 0102.wooded = yes
const depot: Zone = 1101
const coast = [1201, 0901]
const year = 1012
var scout: Zone = 0304
procedure play:
  red chooses goal in [0304, 1012]
  scout = goal
  draw "over"
test "figures are places where places are wanted":
  expect north.at == Zone(3, 4) and 1012 == south.at and depot.column == 11
  expect 0102.wooded and not 1012.wooded and 1201 in coast and count(Zone - 1012) == 143
  expect year + 1 == 1013 and 1012 == year and Zone(0012, 1) == 1201
  expect Zone(east, 2) == 1202 and Zone(2, east) == Zone[24] and Zone(east + 1, 1) == none
  play()
  expect options are [1012, 0304]
  red chooses 1012
  expect scout.row == 12
  expect log says "1012"
"""
TRACK = """
grid Space(step: -2..22 by 2) where step != 4
grid ScoreBox(points: 0..2)
table Hazard: mud
field Space.hazard: Hazard or none, drawn
field Side.at: Space = space_0
field Side.box: ScoreBox = score_box_1
var reach: number = 6
drawing of Space:
  | . . . mud . . . |
  | . . . . mud |
procedure play:
  red chooses goal in Space
  red.at = goal
  red.box = score_box_2
  draw "over"
test "look-up":
  expect Space(reach) == space_6 and Space(reach - 8) == first(Space) and Space(reach + 16) == last(Space)
  expect all(Space(reach + n) == none for n in [-10, -2, 1, 18])
  expect ScoreBox(reach - 4).points == 2 and ScoreBox(reach - 3) == none and ScoreBox(reach - 7) == none
  expect (space in Space where space.hazard == mud) == [space_6, space_22]
"""


@pytest.mark.parametrize("body", [ZONES, TRACK], ids=["numbered", "track"])
def test_places_are_found_in_text_and_in_yaml(tmp_path, body):
    path = game_file(tmp_path, body)
    converted(path, copy := tmp_path / "copy" / "copy.yaml").write()
    for target in (path, copy):
        assert [outcome.failure for outcome in run_tests(target).tests] == [None]


def test_a_spreadsheet_may_have_dropped_the_leading_zero(tmp_path):
    write(tmp_path, "name,at\nnorth,304\nsouth,0102\n", "forts.csv")
    body = """
      grid Zone(column: 1..4, row: 1..4) numbered
      table Fort(at: Zone): rows from "forts.csv"
      test "read": expect north.at == Zone(3, 4) and south.at == Zone(1, 2)
      """
    assert [outcome.failure for outcome in run_tests(game_file(tmp_path, body)).tests] == [None]


def test_the_number_of_a_place_is_not_mutated(tmp_path):
    body = """
      grid Zone(column: 1..12, row: 1..12) numbered
      var at: Zone = 0101
      var gold: 0..9
      procedure play:
        if at != 1012: gold = 3
        draw "over"
      test "gold":
        play()
        expect gold == 3
      """
    verdict = run_tests(game_file(tmp_path, body), mutate=True)
    assert verdict.mutants and not [one for one in verdict.survivors if "1012 rather" in one]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("var at: Zone = 0513", "There is no Zone numbered 0513. They run from 0101 to 1212"),
        ("const at = 0513", "There is no Zone numbered 0513."),
        ("var at: Zone = 7", "This is a number, but"),
        ("const home = 1012\nvar at: Zone = home", "give it a type"),
        ("grid Sea(x: 1..3, y: 1..3) numbered\nconst at = 0101", "More than one grid has a place 0101."),
        ("grid Lane(x: 1..3) numbered", "A numbered grid takes two ranges"),
        ("grid Sea(x: -1..3, y: 1..2) numbered", "no figure below 0"),
        ("grid Box(x: 1..3, y: 1..3, z: 1..3)", "A grid takes one range or two."),
        (
            "grid Lane(x: 1..3)\nfield Lane.holder: Side or none, drawn\ndrawing of Lane:\n  | . red |",
            "This drawing has 2 words, but Lane has 3 places.",
        ),
    ],
)
def test_slips_are_explained(tmp_path, body, words):
    (found,) = errors(tmp_path, f"grid Zone(column: 1..12, row: 1..12) numbered\n{body}")
    assert words in f"{found.message} {found.hint}"


def test_the_terminal_tells_a_place_from_the_number_of_an_option(tmp_path):
    options = menus.numbered(prompt(Match(compiled(tmp_path, ZONES))))
    assert [menus.is_a_place(options, typed) for typed in ("1012", "0304", "2", "1013")] == [1, 1, 0, 0]
    assert [option.answer for _, option in menus.named(options, "1012")] == ["1012"]


def test_a_numbered_grid_and_a_track_are_drawn_without_looks(tmp_path):
    zone = scene_of(Match(compiled(tmp_path, ZONES)).machine).things["Zone:0304"]
    assert (zone.name, zone.column, zone.row) == ("0304", 3, 4)
    things = scene_of(Match(pipeline.load(game_file(tmp_path / "track", TRACK))).machine).things
    tenth, next_one, box = (
        things[name] for name in ("Space:space_18", "Space:space_20", "ScoreBox:score_box_0")
    )
    assert tenth.column == next_one.column and tenth.row < next_one.row < box.row
    assert [mark.toward for mark in tenth.marks] == [next_one.id]
    assert things["Side:red"].inside == "Space:space_0"


def test_a_track_with_a_marker_on_it_lies_below_the_board(tmp_path):
    body = """
      use "hexes"
      grid Box(points: 0..4)
      look of side in Side: in: Box(position(side))
      procedure play:
        red chooses side in Side
        draw "over"
      """
    laid = plots(scene_of(Match(compiled(tmp_path, body)).machine).places)
    lowest_hex = max(plot.centre[1] for name, plot in laid.items() if name.startswith("Hex:"))
    assert laid["Box:box_0"].centre[1] == laid["Box:box_4"].centre[1] == lowest_hex + 150


def test_a_table_whose_rows_are_named_like_a_track_is_none(tmp_path):
    body = """
      table Level: level_1, level_2
      field Side.level: Level = level_1
      procedure play:
        red chooses level in Level
        red.level = level
        draw "over"
      """
    assert not scene_of(Match(compiled(tmp_path, body)).machine).places
