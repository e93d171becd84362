import re
import unicodedata
from itertools import product

import pytest
from forms_support import SAMPLES, faults, log_of, pointed_at, sample
from scratch import command, game_file

from scenarist import pipeline
from scenarist.front.syntax.encoding import decoded
from scenarist.support.diagnostics import ScenarioError, SourceFile
from scenarist.tools.forms.formatter import format_text
from scenarist.tools.forms.yaml_writer import as_yaml

TEXT = sample("café.scn")
FORMS = {"scn": TEXT, "yaml": as_yaml(SourceFile("", TEXT))}


def in_code(text, change):
    """Leaves alone what is text in either form."""
    parts = re.split(r'("[^"\n]*"|#.*|(?<=game: ).*|(?<=about: ).*)', text)
    return "".join(part if place % 2 else change(part) for place, part in enumerate(parts))


def word_processed(text):
    signs = in_code(text, lambda code: code.replace("..", "\u2026").replace("-", "\u2013"))
    return re.sub(r'"([^"\n]*)"', "\u201c\\1\u201d", signs)


UNTIDY = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR, and none at the end": lambda text: text.replace("\n", "\r").rstrip().encode(),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16 LE with no mark": lambda text: text.encode("utf-16-le"),
    "UTF-16 BE with no mark": lambda text: text.encode("utf-16-be"),
    "tabs": lambda text: re.sub(r"(?m)^ +", lambda found: "\t" * (len(found[0]) // 2), text).encode(),
    "trailing spaces": lambda text: text.replace("\n", " \t\u00a0\n").encode(),
    "non-breaking spaces": lambda text: in_code(text, lambda code: code.replace(" ", "\u00a0")).encode(),
    "zero-width spaces": lambda text: in_code(text, lambda code: code.replace("side", "si\u200bde")).encode(),
    "a word processor, in Windows-1252": lambda text: word_processed(text).encode("cp1252"),
    "decomposed": lambda text: in_code(text, lambda code: unicodedata.normalize("NFD", code)).encode(),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("way", UNTIDY)
def test_an_untidy_file_gives_the_same_game(tmp_path, form, way):
    path = tmp_path / f"my game.{form}"
    path.write_bytes(UNTIDY[way](FORMS[form]))
    assert log_of(path) == log_of(SAMPLES / "café.scn")
    assert "Hare eats Crêpe, large and reaches" in " ".join(log_of(path))


def test_the_formatter_mends_a_word_processors_signs():
    assert format_text(word_processed(TEXT)) == TEXT


@pytest.mark.parametrize("name", ["हाथी", "ช้าง", "فِيل", "יָם", "象", "слон", "e\u0301le\u0301phant"])
def test_names_may_be_in_any_script(tmp_path, name):
    composed = unicodedata.normalize("NFC", name)
    body = f"table T(n: 0..3):\n  | name | n |\n  | {composed} | 2 |\n"
    body += f'procedure play:\n  log "{{{name}.n}}"\n  draw "x"'
    assert log_of(game_file(tmp_path, body)) == ["2"]


@pytest.mark.parametrize("marks", ['""', "\u201c\u201d"])
def test_text_keeps_its_characters(tmp_path, marks):
    said = "it\u2019s \u201ce\u0301\u201d\u00a0\u2013 so\u2026\u200d"
    assert log_of(game_file(tmp_path, f'procedure play:\n  log {marks[0]}{said}{marks[1]}\n  draw "x"')) == [
        said
    ]


def test_a_message_points_into_the_file_as_written(tmp_path):
    (found,) = faults(game_file(tmp_path, "const e\u0301\u200b = count(1\u20263) + nowhere"))
    assert pointed_at(found) == "nowhere"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("const a = 3\u20135", "word processor"),
        ("procedure p:\n    nothing\n\tnothing", "how wide a tab is"),
        (
            "grid C(x: 1..2, y: 1..1)\nfield C.s: Side or none, drawn\ndrawing of C:\n  |\t. |",
            "how wide a tab is",
        ),
    ],
)
def test_a_doubtful_form_is_refused_with_its_cause(tmp_path, body, cause):
    (found,) = faults(game_file(tmp_path, body))
    assert cause in found.message


@pytest.mark.parametrize(
    ("data", "line"), [(b"#\n#\x81", 1), (b"#\n\0", 2), (b"#\n\0\0", 2), (b"PK\3\4\0\0\n\xd8\x81", 1)]
)
def test_what_is_not_text_is_refused(tmp_path, data, line):
    (tmp_path / "a.scn").write_bytes(data)
    with pytest.raises(ScenarioError, match=rf"a\.scn:{line}:.*not plain text"):
        pipeline.load(tmp_path / "a.scn")


WESTERN = ["é", "Ñu", "Straße", "£5", "\u00d72", "King\u2019s", "ÀÉÎ", "™", "x"]
ANY_SCRIPT = [*WESTERN, "象", "слон", "हाथी", "ช้าง", "🐉", "███▓▒░", "\x1b[2J", "Ã©", "coding: latin-1"]
SHORT = ["name\n@\n", "name;cost\r\n@;2\r\n@;3", 'game "@"\n', "# @\n" + "| ## | .. | ~~ |\n" * 30]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_the_shortest_files_are_read_rightly(encoding):
    for frame, words, end in product(SHORT, WESTERN if encoding == "cp1252" else ANY_SCRIPT, ("", "\n")):
        text = frame.replace("@", words) + end
        assert decoded("a.csv", text.encode(encoding)) == text.replace("\r", "")


@pytest.mark.parametrize(
    ("saved", "formatted"),
    [("cp1252", "cp1252"), ("cp1251", "cp1251"), ("utf-16-be", "utf-16-be"), ("utf-16", "utf-8")],
)
def test_the_formatter_keeps_an_encoding_that_it_guessed(tmp_path, saved, formatted):
    title = "Слон" if saved == "cp1251" else "Café"
    (path := tmp_path / "a.scn").write_bytes(f'game   "{title}"\n'.encode(saved))
    assert command("fmt", path).returncode == 0
    assert path.read_bytes() == f'game "{title}"\n'.encode(formatted)
