"""Every code's bad example shows that code, and its repaired example does not."""

import pytest

from scenarist import pipeline
from scenarist.lint.code import whole
from scenarist.lint.registry import all_codes

LINTED = [code for code in all_codes().values() if code.found_by in ("compile", "lint")]


def linted(folder, example):
    path = folder / "example.scn"
    path.write_text(whole(example))
    return pipeline.lint(path)


@pytest.mark.parametrize("code", LINTED, ids=lambda code: code.name)
def test_lint_tells_the_bad_example_from_the_repaired(code, tmp_path):
    assert (code.name, code.severity) in [(one.code, one.severity) for one in linted(tmp_path, code.bad)]
    left = linted(tmp_path, code.repaired)
    assert not [one for one in left if one.code == code.name or one.severity == "error"]
