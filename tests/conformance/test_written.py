"""Every test that is written in the language, as one pytest item each."""

import re

import pytest
from catalogue import FOLDERS, TARGETS, case, checklists, each, told, verdict_on

from scenarist import pipeline
from scenarist.front import sources
from scenarist.linter.runner import findings
from scenarist.support.diagnostics import ScenarioError
from scenarist.support.nesting import with_room

LARGE = (sources.GAMES / "wizard-kings", sources.GAMES / "crystal-of-power")


def names_in(path):
    try:
        return [name for name, _, _ in pipeline.test_plan(path)[0]]
    except ScenarioError:
        # It fails test_target_is_sound, and must not stop the others from being collected.
        return []


NAMES = {path: dict.fromkeys(names_in(path)) for path in TARGETS}


@pytest.mark.parametrize(("path", "name"), [case(p, name, title=name) for p in TARGETS for name in NAMES[p]])
def test_passes(path, name, full):
    named = [outcome for outcome in verdict_on(path, full).tests if outcome.name == name]
    assert named
    if failures := [outcome.failure for outcome in named if not outcome.ok]:
        pytest.fail(told(*failures), pytrace=False)


@each(TARGETS)
def test_target_is_sound(path, full):
    """It passes `lint --strict`, and its tests cover only ids that a checklist has."""
    if full or not any(map(path.is_relative_to, LARGE)):
        found = pipeline.lint(path)
    else:
        # Its own tests compile its other set-ups, and to lint each takes seconds.
        found = with_room(lambda: findings(path, sources.Files(), pipeline.AS_WRITTEN, only_first=True))
    # The games that are written for tests do odd things on purpose.
    failing = ("error", "warning") if path.is_relative_to(sources.GAMES) else ("error",)
    assert not told(*(one for one in found if one.severity in failing))
    covered = {covers for _, ids, _ in pipeline.test_plan(path)[0] for covers in ids}
    assert covered - checklists().keys() == set()


def test_no_test_is_left_out():
    """A file of tests that no target includes would otherwise pass unseen."""
    collected = {name for names in NAMES.values() for name in names}
    left_out = [
        f"{path}: {name}"
        for folder in FOLDERS
        for path in folder.rglob("*.scn")
        for name in re.findall(r'^test "([^"]*)"', path.read_text(encoding="utf-8"), re.MULTILINE)
        if name not in collected
    ]
    assert left_out == []
