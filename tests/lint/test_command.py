"""`lint` and `explain` as they are called, and the comments that silence a finding."""

import json

import pytest
from scratch import command, findings, game_file, write

from scenarist import pipeline
from scenarist.cli.github import annotation
from scenarist.front.link.setup import Setup
from scenarist.support.diagnostics import Diagnostic, Place

ALLOW = "# lint: allow unused because it is on offer"
CODES = ("unused", "idle-allow", "bad-allow")


def said(folder, body):
    return [(one.place.line, one.code) for one in findings(folder, body, *CODES)]


def test_a_comment_speaks_for_its_line_or_for_the_next_declaration(tmp_path):
    body = f"""
        const a = 1  {ALLOW}
        const b = 1
        {ALLOW}
        # More words.
        procedure c:
          let d = 1
        const e = "{ALLOW}"
        table F(g: 1..2 = 1,  {ALLOW}
          h: 1..2 = 1)
        const i = 1  # For later. {ALLOW}
    """
    assert said(tmp_path, body) == [(4, "unused"), (9, "unused")]


def test_a_comment_above_the_first_line_speaks_for_the_file(tmp_path):
    path = game_file(tmp_path, "const a = 1\nconst b = 1")
    path.write_text(f"{ALLOW}\n{path.read_text()}")
    assert [one for one in pipeline.lint(path) if one.code in CODES] == []


@pytest.mark.parametrize(
    ("comment", "message"),
    [
        ("# lint: allow because so", "names no code"),
        ("# lint: ignore unused", "names no code"),
        ("# lint: allow unused", "gives no reason"),
        ("# lint: allow unusd because so", "Did you mean 'unused'?"),
        ("# lint: allow syntax because so", "is an error"),
        ("# lint: allow never-true because so", "There is no 'never-true' here"),
    ],
)
def test_a_comment_that_silences_nothing_is_reported(tmp_path, comment, message):
    unused, about_comment = findings(tmp_path, f"const a = 1  {comment}", *CODES)
    assert unused.code == "unused"
    assert message in f"{about_comment.message} {about_comment.hint}"


def test_errors_cannot_be_silenced(tmp_path):
    assert said(tmp_path, "const a = b  # lint: allow unknown-name because so") == [
        (3, "unknown-name"),
        (3, "bad-allow"),
    ]


def test_a_comment_is_not_idle_where_lint_has_not_looked(tmp_path):
    path = game_file(tmp_path, f'variant more "More":\n  const a = 1  {ALLOW}')
    assert [one for one in pipeline.lint(path) if one.code in CODES] == []
    path = game_file(tmp_path, f'rule r "R":\n  before play:\n    let a = 1  {ALLOW}')
    assert [one for one in pipeline.lint(path, Setup(without=("r",))) if one.code in CODES] == []
    assert said(tmp_path, f"const a = 1  {ALLOW}\nconst b = c") == [(4, "unknown-name")]


def test_warnings_fail_only_a_strict_lint(tmp_path):
    path = write(tmp_path, 'scenario "S" extends "classics/pig"\nconst spare = 1\n')
    plain = command("lint", path)
    assert (plain.returncode, plain.stdout.splitlines()[-1]) == (0, "1 warning in 1 target.")
    strict = command("lint", path.name, "--strict", "--format", "github", folder=tmp_path)
    assert strict.returncode == 1
    assert ",line=2,col=7,endColumn=12,title=scenarist unused::The constant" in strict.stdout
    assert pipeline.document(path)["format"] == 1


def test_workers_report_what_one_process_does(tmp_path):
    for number in range(4):
        write(tmp_path, f'scenario "S" extends "classics/pig"\nconst spare_{number} = 1\n', f"{number}/s.scn")
    one, many = (command("lint", tmp_path, "--json", "--jobs", jobs).stdout for jobs in (1, 2))
    assert one == many
    assert len(json.loads(one)["diagnostics"]) == 4


def test_an_annotation_escapes_what_github_would_read(monkeypatch):
    monkeypatch.setenv("GITHUB_WORKSPACE", "/repo")
    found = Diagnostic("unused", "100%\n::error::x", Place("/repo/a,b:c.scn", 2, 3), "Hint.", severity="note")
    assert annotation(found) == (
        "::notice file=a%2Cb%3Ac.scn,line=2,col=3,endColumn=4,title=scenarist unused"
        "::100%25%0A::error::x%0AHint."
    )


def test_explain():
    answer = json.loads(command("explain", "warning[never-true]", "--json").stdout)
    assert answer["code"] == "never-true" and answer["wrong"] != answer["repaired"]
    assert "Repaired:" in command("explain", "never-true").stdout
    finds = [
        json.loads(command("explain", code, "--json").stdout)["finds"]
        for code in ("check-row-value", "check-on-bord")
    ]
    assert finds[0].endswith("A row's value is what its blocks cost.")
    assert finds[1].endswith("Did you mean 'check-on-board'?")
    wrong = command("explain", "never-ture")
    assert wrong.returncode == 2 and "Did you mean 'never-true'?" in wrong.stderr
