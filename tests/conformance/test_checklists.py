"""Holds each bundled game to its checklist, and to tests that notice any small change to its rules."""

import pytest
from catalogue import BUNDLED, checklists, each, verdict_on

# The classics have OpenSpiel for a checklist: see tests/oracles. The examples have no rulebook.
WITH_CHECKLISTS = [path for path in BUNDLED.values() if path.parent.name not in ("classics", "examples")]


@each(WITH_CHECKLISTS)
def test_every_rule_is_covered_by_a_passing_test(path, full):
    own = {rule: kind for rule, kind in checklists().items() if rule.rpartition(".")[0] == path.stem}
    assert own, f"No checklist has ids that start with '{path.stem}.'"
    covered = {rule for outcome in verdict_on(path, full).tests if outcome.ok for rule in outcome.covers}
    assert [rule for rule, kind in own.items() if kind != "social" and rule not in covered] == []


@pytest.mark.full
@each(BUNDLED.values())
def test_no_mutant_survives(path):
    verdict = verdict_on(path, full=True)
    assert verdict.mutants > 0
    assert verdict.survivors == []
