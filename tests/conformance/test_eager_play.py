"""Random games of Wizard Kings in which every block marches, so that the rules of battle get played."""

import pytest
from catalogue import BUNDLED, ROOT, each, told

from scenarist import pipeline
from scenarist.balance.simulation import simulate
from scenarist.bots.seats import bots_for
from scenarist.front import sources
from scenarist.front.link.setup import Setup

EAGER = Setup(modules=(str(ROOT / "tests" / "games" / "eager.scn"),))
SCENARIOS = [
    path
    for name, path in BUNDLED.items()
    if name.startswith("wizard-kings") and sources.first_line(path)[0] != "module"
]


@pytest.mark.full
@each(SCENARIOS)
def test_eager_armies_meet_no_fault(path):
    game = pipeline.load(path, EAGER, knows=False)
    summary = simulate(game, 100, 1, max_decisions=2000, bots=bots_for(game, ["random"]))
    assert summary.decisions > 0
    assert not summary.faults, told(*summary.diagnostics)
