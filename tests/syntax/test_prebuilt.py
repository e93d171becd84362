"""What the build parses ahead is what parsing gives, and is never out of date."""

import ast
import os
import pickle
import zlib
from pathlib import Path

import pytest

from scenarist.front import prebuild, sources
from scenarist.front.syntax import grammar, prebuilt
from scenarist.front.syntax.parser import parse_file
from scenarist.support.diagnostics import SourceFile
from scenarist.tools.forms.meaning import meaning

TEXT = 'game “Café”\nsides a, b\nprocedure play:\n  draw "{1 + 2}"\n'


@pytest.fixture
def game(tmp_path, monkeypatch):
    """The one bundled file of a package that has been built."""
    grammar.lark_parser()
    (tmp_path / "game.scn").write_text(TEXT, encoding="utf-8")
    (tmp_path / "faulty.scn").write_text("const = 1")
    monkeypatch.setattr(prebuild, "BUNDLED_FOLDERS", {"scenarios": str(tmp_path)})
    monkeypatch.setattr(prebuilt, "FOLDER", tmp_path / "prebuilt")
    monkeypatch.setattr(grammar, "tables", lambda: {"some": "tables"})
    prebuild.prebuild()
    return tmp_path / "game.scn"


def test_it_is_used_in_place_of_parsing_and_knows_its_place(game, monkeypatch):
    monkeypatch.delattr(sources, "parse_file")
    parsed, fresh = sources.Files().parsed(game), parse_file(SourceFile(str(game), TEXT))
    assert meaning(parsed.declarations) == meaning(fresh.declarations)
    assert [d.span.place() for d in parsed.declarations] == [d.span.place() for d in fresh.declarations]


def test_a_faulty_file_is_left_to_be_parsed_where_it_is(game):
    faulty = game.with_name("faulty.scn")
    assert [found.place.file for found in sources.Files().parsed(faulty).diagnostics] == [str(faulty)]


def test_an_edited_file_is_parsed_again_and_its_old_entry_removed(game):
    game.write_text(TEXT.replace("Café", "Inn"), encoding="utf-8")
    assert sources.Files().parsed(game).file.text.startswith('game "Inn"')
    prebuild.prebuild()
    assert prebuilt.read(game.read_bytes()) and not prebuilt.read(TEXT.encode())


def test_another_grammar_or_another_lark_finds_nothing(game, monkeypatch):
    assert prebuilt.read(grammar.LARK) and not prebuilt.read(grammar.LARK + b".1")
    changed = game.with_name("scenarist.lark")
    changed.write_text("start: NAME")
    others = [changed if path.name == changed.name else path for path in prebuilt.ingredients()]
    monkeypatch.setattr(prebuilt, "ingredients", lambda: others)
    monkeypatch.setattr(prebuilt, "_fingerprint", prebuilt._fingerprint.__wrapped__)
    assert not prebuilt.read(grammar.LARK) and not prebuilt.read(game.read_bytes())


def test_all_the_code_that_parses_is_among_the_ingredients():
    code = [path for path in prebuilt.ingredients() if path.suffix == ".py"]
    imported = {
        part.module
        for path in code
        for part in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(part, ast.ImportFrom) and part.module.startswith("scenarist.")
    }
    counted = {".".join(p.with_suffix("").parts[-p.parts[::-1].index("scenarist") - 1 :]) for p in code}
    assert imported - counted <= {"scenarist.front.syntax", "scenarist.support", "scenarist.support.cache"}


@pytest.mark.parametrize("value", [os.getcwd, Path, prebuilt.read, prebuilt._DataOnly])
def test_an_entry_can_hold_nothing_but_syntax(game, value):
    (prebuilt.FOLDER / prebuilt.name_for(b"x")).write_bytes(zlib.compress(pickle.dumps(value)))
    assert prebuilt.read(b"x") is None


def test_a_damaged_entry_only_costs_time(game):
    entry = prebuilt.FOLDER / prebuilt.name_for(game.read_bytes())
    entry.write_bytes(entry.read_bytes()[:-9])
    assert len(sources.Files().parsed(game).declarations) == 3


def test_the_saved_parser_is_data_too(tmp_path, monkeypatch):
    monkeypatch.setattr(prebuilt, "FOLDER", tmp_path)
    (tmp_path / prebuilt.name_for(grammar.LARK)).write_bytes(prebuilt.packed(grammar.tables()))
    monkeypatch.delattr(grammar, "cached")
    assert grammar.lark_parser.__wrapped__().parse("1 + 2", start="expr").children
