"""The reference pages name all that the product has, and the site builds."""

import json
import re
import subprocess
import sys

import pytest
from examples import ROOT
from following import COMMANDS

LIBRARY_INTERNALS = {"hex_gap", "last_hex_x", "last_hex_y", "Letter"}
# The wargame has a page of its own.
MODULES = sorted(path for path in (ROOT / "dsl" / "library").glob("*.scn") if path.stem != "wargame")


def page(*names):
    return "\n".join((ROOT / "docs" / f"{name}.md").read_text(encoding="utf-8") for name in names)


def absent(words, text):
    assert words
    return sorted(word for word in words if not re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", text))


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_is_there_with_its_flags(name):
    rows = re.findall(rf"^\| (`{name}\b.*?) \|", page("commands"), re.M)
    assert rows
    shared = re.findall(r"^\| (`-.*?) \|", page("commands"), re.M)
    flags = {flag for one in COMMANDS[name].params for flag in one.opts if flag.startswith("-")}
    assert absent(flags, " ".join(rows + shared)) == []
    assert set(re.findall(r"--[a-z-]+", " ".join(rows))) <= flags


def test_every_word_of_the_grammar_is_there():
    grammar = re.sub(r"^//.*", "", (ROOT / "dsl" / "scenarist.lark").read_text(encoding="utf-8"), flags=re.M)
    words = set(re.findall(r'"([a-z][a-z /]*)"', grammar))
    assert absent(words, page("language", "testing", "bots", "looks")) == []


@pytest.mark.parametrize("module", MODULES, ids=lambda p: p.stem)
def test_every_name_of_the_library_is_there(module):
    declared = r"^(?:value|procedure|const|var|table|piece|grid) (\w+)"
    names = set(re.findall(declared, module.read_text(encoding="utf-8"), re.M))
    assert absent(names - LIBRARY_INTERNALS, page("library")) == []


@pytest.mark.parametrize("part", ["turn", "map", "counters", "movement", "combat", "checks"])
def test_every_name_of_the_wargame_is_there(part):
    text = (ROOT / "dsl" / "library" / "wargame" / f"{part}.scn").read_text(encoding="utf-8")
    names = set(re.findall(r"^(?:value|procedure|action|rule|const|var|table|grid) (\w+)", text, re.M))
    codes = {f"check-{name.replace('_', '-')}" for name in re.findall(r"^check (\w+)", text, re.M)}
    drawing = {"column_drop", "half_row", "middle_spot", "side_spot"}
    assert absent((names | codes) - drawing, page("wargame")) == []


@pytest.mark.parametrize(
    ("schema", "name"), [("save", "formats"), ("spell", "language"), ("forces", "language")]
)
def test_every_key_is_there(schema, name):
    keys = json.loads((ROOT / "schemas" / f"{schema}.schema.json").read_text(encoding="utf-8"))["properties"]
    # These hold what the text form says without a key.
    unwritten = {"kind", "replaces", "rulings"}
    assert absent(keys.keys() - unwritten, page(name)) == []


def test_every_package_is_in_the_architecture():
    packages = [path.parent.name for path in (ROOT / "compiler" / "scenarist").glob("*/__init__.py")]
    assert absent([f"`{name}`" for name in packages], page("architecture")) == []


def test_the_readme_lists_every_page():
    linked = set(re.findall(r"\]\((docs/[^)#]+)", (ROOT / "README.md").read_text(encoding="utf-8")))
    assert [link for link in linked if not (ROOT / link).is_file()] == []
    assert {f"docs/{path.name}" for path in (ROOT / "docs").glob("*.md")} <= linked


def test_the_site_builds_strictly_and_asks_no_other_server(tmp_path):
    call = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", tmp_path]
    done = subprocess.run(call, cwd=ROOT, capture_output=True, text=True, timeout=300, check=False)
    assert done.returncode == 0, done.stderr
    outside = (
        r"""<(?:script|link|img)[^>]*(?:src|href)=["'](?:https?:)?//|(?:url\(|@import )["']?(?:https?:)?//"""
    )
    files = [*tmp_path.rglob("*.html"), *tmp_path.rglob("*.css")]
    assert tmp_path / "cookbook.html" in files
    assert [path.name for path in files if re.search(outside, path.read_text(encoding="utf-8"))] == []
