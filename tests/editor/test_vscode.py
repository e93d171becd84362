"""The VS Code extension keeps up with the language."""

import json
import re
import runpy
from pathlib import Path

from scenarist.tools.editor.keywords import all_keywords

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "editors" / "vscode"


def test_the_textmate_grammar_has_the_keywords_of_the_lark_grammar():
    made = runpy.run_path(FOLDER / "grammar.py")["grammar"]()
    kept = json.loads((FOLDER / "scenarist.tmLanguage.json").read_text(encoding="utf-8"))
    assert kept == made, "Run: python editors/vscode/grammar.py"


def test_every_word_of_the_lark_grammar_is_a_keyword():
    rules = re.sub(r"(?m)^\s*//.*", "", (ROOT / "dsl" / "scenarist.lark").read_text(encoding="utf-8"))
    quoted = set(re.findall(r'(?<=[\s(\[])"([a-z][a-z /]+)"', rules))
    in_patterns = {
        "at least",
        "or pass",
        "secretly agrees to",
        "cannot choose",
        "chooses",
        "then",
        "mod",
        "draw",
    }
    assert len(quoted) > 80 and quoted | in_patterns <= set(all_keywords())


def test_the_manifest_names_files_that_exist():
    manifest = json.loads((FOLDER / "package.json").read_text(encoding="utf-8"))
    (language,), (grammar,) = (manifest["contributes"][part] for part in ("languages", "grammars"))
    assert all(
        (FOLDER / name).is_file() for name in (manifest["main"], language["configuration"], grammar["path"])
    )
