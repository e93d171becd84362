import pytest
from forms_support import faults, log_of, pointed_at, sample
from scratch import write

from scenarist import pipeline
from scenarist.front.syntax.csv_rows import with_rows
from scenarist.front.syntax.parser import parse_file
from scenarist.support.diagnostics import SourceFile
from scenarist.tools.forms.meaning import meaning

MENU = ["Crêpe, large: 2, yes, 2", "Éclair à la mode: -1, no, 0", "Tart: 3, no, 1"]
PLAIN = sample("menu.csv")
SEMICOLONS = """\
Our menu, 2nd edition;;;;;
;;;;;
NAME; Boost ;Title;Hot;Side Dishes;
crêpe;2,00;Crêpe, large;TRUE;salad, soup;

éclair;\u22121;Éclair à la mode;FALSE;;
tart;+3;Tart;No;[soup]
;;;;;
"""
SAVED = {
    "plain": PLAIN.encode(),
    "semicolons, a title and empty cells": SEMICOLONS.encode("utf-8-sig"),
    "sep line": f"sep=|\r\n{SEMICOLONS.replace(';', '|')}".encode(),
    "tabs in UTF-16": SEMICOLONS.replace(";", "\t").replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 with no mark": PLAIN.encode("utf-16-be"),
    "Windows-1252 with CR": PLAIN.replace("\n", "\r").rstrip().encode("cp1252"),
    "all quoted": "".join(f'"{line}"\n' for line in SEMICOLONS.replace(";", '","').splitlines()).encode(),
    "decomposed name": PLAIN.replace("crêpe", "cre\u0302pe\u200b\u00a0").encode(),
    "an empty first column": "".join(f",{line}\n" for line in PLAIN.splitlines()).encode(),
}


def menu(folder, data):
    (folder / "menu.csv").write_bytes(data if isinstance(data, bytes) else data.encode())
    return write(folder, sample("menu.scn"), "menu.scn")


@pytest.mark.parametrize("way", SAVED)
def test_a_sheet_gives_the_same_rows_however_it_is_saved(tmp_path, way):
    assert log_of(menu(tmp_path, SAVED[way])) == MENU


@pytest.mark.parametrize(
    "title", ["007", "no", "fire and ice", "soup", "{x} | #1", "A \u2013 B", "1/2", "=1+1"]
)
def test_a_text_cell_stays_as_it_is(tmp_path, title):
    assert log_of(menu(tmp_path, f"name,title\ntart,{title}")) == [f"{title}: 0, no, 0"]


@pytest.mark.parametrize(
    ("text", "line", "pointed", "message"),
    [
        ("name,boost\na,1\nb,9", 3, "9", "9 is out of range"),
        ('name,title,boost\na,"two\nlines",9', 3, "9", "9 is out of range"),
        ("name;boost\na;1.000", 2, "1.000", "thousands mark"),
        ("name,boost\na,(1)", 2, "(1)", "could be a date"),
        ("name,boost\na,1/2", 2, "1/2", "could be a date"),
        ('name,side dishes\na,"soup, stew"', 2, "stew", "stew"),
        ("name,bost\na,1", 1, "b", "no field 'bost'"),
        ("name,Boost,boost\na,1,2", 1, "boost", "comes twice"),
        ("name,title\na,one, two", 2, "two", "under no heading"),
        ('name,title\na,"open\nb,x', 2, '"', "quotes"),
        ("name,boost\n,1", 2, ",1", "needs its 'name'"),
        ("a,1\nname,boost\nb,2", 1, "a", "None of these is a column"),
        ("name,boost\na,1\nb,2\nTotal,3", 4, "Total", "adds up"),
        ("", 1, "", "no rows"),
    ],
)
def test_a_fault_points_at_its_cell(tmp_path, text, line, pointed, message):
    (found,) = faults(menu(tmp_path, text))
    assert (found.place.file, found.place.line, pointed_at(found)) == (
        str(tmp_path / "menu.csv"),
        line,
        pointed,
    )
    assert message in found.message


def test_the_cache_notices_the_sheet(tmp_path):
    path = write(tmp_path, sample("menu.scn"), "menu.scn")
    assert [found.message for found in faults(path)] == ["There is no file 'menu.csv'."]
    assert faults(menu(tmp_path, "name\nold")) == []
    before = pipeline.load(path).to_json()
    assert pipeline.load(menu(tmp_path, "name\nnew")).to_json() != before


@pytest.mark.parametrize("head", ["forces orcs:\n  total: 9", "extend Unit:"])
def test_forces_and_extensions_take_a_sheet(head):
    def declared(rows):
        return parse_file(SourceFile("a.scn", f"{head}\n{rows}")).declarations[0]

    filled = with_rows(declared('  rows from "a.csv"'), SourceFile("a.csv", "Army list\nName,Count\nOgre,2"))
    assert meaning(filled) == meaning(declared("  | name | count |\n  | Ogre | 2 |"))
