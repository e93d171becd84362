"""Every code's bad example shows that code, and its repaired example does not."""

import re
from pathlib import Path

import pytest

import scenarist
from scenarist import pipeline
from scenarist.linter import reference
from scenarist.linter.code import whole
from scenarist.linter.registry import all_codes
from scenarist.matches.match import Match
from scenarist.support.diagnostics import ScenarioError
from scenarist.tools.tester.suite import run_tests


def found_by(*commands):
    codes = [code for code in all_codes().values() if code.found_by in commands]
    return pytest.mark.parametrize("code", codes, ids=lambda code: code.name)


def saved(folder, example):
    path = folder / "example.scn"
    path.write_text(whole(example))
    for name, rows in re.findall(r"# (\S+) holds:\n((?:#  .*\n)+)", example):
        (folder / name).write_text(re.sub(r"(?m)^# +", "", rows))
    return path


@found_by("compile", "lint")
def test_lint_tells_the_bad_example_from_the_repaired(code, tmp_path):
    # Each of a game's own checks adds its name to the code.
    def shown(one):
        return one.code == code.name or (code.name == "check" and one.code.startswith("check-"))

    assert code.severity in [one.severity for one in pipeline.lint(saved(tmp_path, code.wrong)) if shown(one)]
    left = pipeline.lint(saved(tmp_path, code.repaired))
    assert not [one for one in left if shown(one) or one.severity == "error"]


@found_by("run")
def test_only_the_bad_example_faults(code, tmp_path):
    with pytest.raises(ScenarioError) as problem:
        Match(pipeline.load(saved(tmp_path, code.wrong)), 1).play_out()
    assert [one.code for one in problem.value.diagnostics] == [code.name]
    Match(pipeline.load(saved(tmp_path, code.repaired)), 1).play_out()


@found_by("test")
def test_only_the_bad_example_fails_its_test(code, tmp_path):
    (outcome,) = run_tests(saved(tmp_path, code.wrong)).tests
    assert outcome.failure.code == code.name
    (outcome,) = run_tests(saved(tmp_path, code.repaired)).tests
    assert outcome.ok


def test_every_code_in_the_compiler_is_explained():
    made = re.compile(
        r'\b(?:error|Diagnostic|fault|fault_if)\(\s*"([a-z-]+)",|make\.fault\(\w+, "([a-z-]+)",'
    )
    texts = [path.read_text() for path in Path(scenarist.__file__).parent.rglob("*.py")]
    used = {"".join(groups) for text in texts for groups in made.findall(text)}
    assert len(used) > 25
    assert used <= all_codes().keys()


def test_the_reference_page_is_current():
    page = Path(__file__).parents[2] / "docs" / "codes.md"
    assert page.read_text() == reference.page(), "run: python -m scenarist.linter.reference docs/codes.md"
