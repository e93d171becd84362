"""Finds the games, their tests and their checklists, so that a new game needs no entry anywhere."""

import csv
from functools import cache
from pathlib import Path

import pytest

from scenarist.front import sources
from scenarist.support.diagnostics import ScenarioError
from scenarist.tools.tester import suite

ROOT = Path(__file__).resolve().parents[2]
FOLDERS = (sources.GAMES, ROOT / "tests" / "games")
BUNDLED = sources.bundled()
# Every game, scenario and module, including the parts of bundled games and those written for tests.
TARGETS = [path for folder in FOLDERS for path in sources.targets_in(str(folder))]


def label(path):
    bundled = next((name for name, known in BUNDLED.items() if known == path), None)
    return bundled or path.relative_to(ROOT).with_suffix("").as_posix()


def case(path, *arguments, title=""):
    """A test's parameters. One worker takes all the cases of a target, so it is compiled once."""
    group = pytest.mark.xdist_group(label(path))
    return pytest.param(path, *arguments, id=f"{label(path)}: {title}" if title else label(path), marks=group)


def each(paths):
    return pytest.mark.parametrize("path", [case(path) for path in paths])


@cache
def checklists():
    """The kind of each checklist id."""
    kinds = {}
    for path in sorted(Path(__file__).parent.glob("*.tsv")):
        with path.open(encoding="utf-8", newline="") as file:
            rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
            kinds.update({row["id"]: row["kind"] for row in rows})
    return kinds


@cache
def _verdict_or_error(path, mutate):
    try:
        return suite.run_tests(path, mutate=mutate)
    except ScenarioError as problem:
        return problem


def verdict_on(path, full):
    """How the target's own tests went. The long sweep mutates too, in the same builds."""
    verdict = _verdict_or_error(path, full and path in BUNDLED.values())
    if isinstance(verdict, ScenarioError):
        pytest.fail(str(verdict), pytrace=False)
    return verdict


def told(*diagnostics):
    lines = []
    for found in diagnostics:
        lines.append(str(ScenarioError(found)) + ("" if found.seed is None else f" (seed {found.seed})"))
        lines += [f"  {note} at {place.file}:{place.line}" for note, place in found.related]
    return "\n".join(lines)
