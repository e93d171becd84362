"""Spreadsheets as designers keep them, with their remarks, sums and names in words."""

import shutil

import pytest
from forms_support import SAMPLES, faults, log_of, pointed_at
from scratch import write

from scenarist import pipeline
from scenarist.tools.forms.convert import converted

LOG = """\
Peasant Levy: 1, 2, 1, Open ground, no
Man-at-Arms: 3, 2, 2, Open ground and Hills, no
King\u2019s Guard: 6, 2, 4, Open ground, yes
1st Lancers: 5, 4, 3, Open ground and Hills, yes
Scout: 2, 5, 0, Hills and Deep forest, no
Go, Go, Go!: 3, Tactic, 0, Move 2 more spaces. / “Don't look back.”
Smith & Sons: 2, Building, 4, Gain {coin}{coin} each turn. /\x20
+1 Sword: 1, Item, 2, +1 attack / It's sharp.
Pass: 4, Tactic, 0, bonus /\x20
Café Noir: 1, Building, 3, Draw 1 card. Then discard 1. / ☕
Deal 1: 1, Red, 0, 2, 0, 1
Deal 2: 1, Blue, 1, 0, 4, 0
Deal 3: 2, Red, 2, 3, 3, 0
Deal 4: 3, Blue, 5, 0, 7, 3
Giant Rat: 2, 1, no, 0, none
Slime (large): 8, 2, no, 1000, Slime (small)
Slime (small): 3, 1, no, 5, none
Will-o'-the-Wisp: 1, -1, yes, 20, none
King\u2019s Guard, 1st Lancers, Smith & Sons, Deal 2, Slime (small), Extra turn""".splitlines()


def game(folder, rows, columns="cost: 0..9", shown="{k}"):
    (folder / "kinds.csv").write_text(rows, encoding="utf-8")
    text = f"""game "Rows"
sides red, blue
const bonus = "Extra turn"
const dear = 8
table Kind({columns}): rows from "kinds.csv"
procedure play:
  for k in Kind: log "{shown}"
  draw "over"
"""
    return write(folder, text)


def test_four_sheets_load_with_a_note_on_what_is_unread():
    path = SAMPLES / "sheets" / "sheets.scn"
    assert log_of(path) == LOG
    found = pipeline.lint(path)
    assert [(one.code, one.severity) for one in found] == [("unread-column", "note")] * 4
    assert "'art_file' or 'status'" in found[1].message


@pytest.mark.parametrize("ending", [".scn", ".yaml"])
def test_they_convert_to_the_same_game(tmp_path, ending):
    shutil.copytree(SAMPLES / "sheets", tmp_path / "old")
    ((path, text),) = converted(tmp_path / "old" / "sheets.scn", tmp_path / f"new{ending}").texts.items()
    path.write_text(text, encoding="utf-8")
    assert log_of(path) == LOG


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("siege tower", "siege_tower"),
        ("no", "Kind_no"),
        ("7", "Kind_7"),
        ("???", "Kind_1"),
        ("a - b", "a_b"),
    ],
)
def test_a_name_in_words_is_the_title(tmp_path, words, name):
    path = game(tmp_path, f"name\n{words}", "title: text", f"{{k}} {{{name}.title}}")
    assert log_of(path) == [f"{words} {words}"]


def test_a_title_column_comes_before_the_name(tmp_path):
    assert log_of(game(tmp_path, "name,title\nold ox,Ox\nold ram,", "title: text")) == ["Ox", "old ram"]


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("bonus", "bonus"),
        ("k.title", "k.title"),
        ('"""{bonus}"""', "“{bonus}”"),
        ('"12"" range"', "12” range"),
        ("5 \u2212 2", "5 \u2212 2"),
        ("fire #2", "fire #2"),
        ("a\x1b[2Jb\x07\x9bc\u202ed\te", "a [2Jb c d e"),
    ],
)
def test_a_text_cell_is_its_text(tmp_path, cell, text):
    assert log_of(game(tmp_path, f"name,title\nelf,{cell}", "title: text")) == [text]


def test_a_number_cell_may_name_a_constant(tmp_path):
    assert log_of(game(tmp_path, "name,cost\nelf,dear - 1", shown="{k.cost}")) == ["7"]


@pytest.mark.parametrize(
    ("rows", "pointed", "message"),
    [
        *(
            (f"name,cost\nelf,{words}", words, f"'{words}' is not a whole number.")
            for words in ("n/a", "N/A", "-", "\u2014", "?", "TBD", "2d6", "3+", "#REF!", "see rules")
        ),
        ("name,flies\nelf,n/a", "n/a", "'n/a' is not yes or no."),
        ("name,foe\nelf,n/a", "n/a", "'n/a' is not a Kind."),
        ("name\nSea Wolf\nSea-Wolf", "Sea-Wolf", "already has 'Sea_Wolf', the name that 'Sea-Wolf' makes"),
        ("name,cots\nelf,1", "c", "no field 'cots'"),
        ("nmae,cost\nelf,1", "n", "no field 'nmae'"),
        ("name,cost,flies\nelf,1,no\nLast saved in May,,", "Last saved in May", "heading or a footnote"),
        ("id,cost,flies\nFLYERS\na,1,yes", "FLYERS", "heading or a footnote"),
        ("elf,1\norc,2", "e", "None of these is a column"),
    ],
)
def test_a_fault_gets_one_plain_message(tmp_path, rows, pointed, message):
    (found,) = faults(game(tmp_path, rows, "cost: 0..9, flies: yes/no, foe: Kind or none"))
    assert message in found.message
    assert pointed_at(found) == pointed


@pytest.mark.parametrize(
    ("row", "columns"),
    [
        ("k{},n/a", "cost: 0..9"),
        ("k{},10", "cost: 0..9"),
        ("k{},1,stray", "cost: 0..9"),
        (",{}", "cost: number"),
        ("k{},1", "cost: 0..9, side: Side"),
    ],
)
def test_a_hundred_equal_errors_are_one(tmp_path, row, columns):
    (found,) = faults(game(tmp_path, "\n".join(["name,cost", *map(row.format, range(100))]), columns))
    assert found.place.line == 2
    assert "99 more, on lines 3, 4, " in found.hint


def test_a_column_like_one_that_is_there_is_only_unread(tmp_path):
    path = game(tmp_path, "Name,Cost %,Cost,Costs\nelf,40,2,9", shown="{k.cost}")
    assert log_of(path) == ["2"]


@pytest.mark.parametrize(("columns", "lines"), [("cost: 1..9", [3]), ("cost: 1..9 = 1", [])])
def test_an_empty_number_is_in_doubt_without_a_default(tmp_path, columns, lines):
    found = pipeline.lint(game(tmp_path, "name,cost\na,2\nb,\nc,", columns))
    assert [one.place.line for one in found if one.code == "empty-cell"] == lines
