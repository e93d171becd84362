"""People in every seat play the bundled games, and ask for all that a page can ask on the way."""

import random

import pytest

from scenarist import pipeline
from scenarist.front import sources
from scenarist.table.saves import Saved
from scenarist.table.session import Session
from scenarist.web.table import Table

QUICK = "wizard-kings/booty-raid"
PLAYABLE = [name for name, path in sources.bundled().items() if sources.first_line(path)[0] != "module"]


def random_answer(table, seat, token, dice):
    """In the page's own names for pieces."""
    parts = []
    while options := table.options(seat, token, parts)["options"]:
        parts.append(dice.choice(options)["answer"])
    return parts


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=() if name == QUICK else pytest.mark.full) for name in PLAYABLE]
)
def test_every_request_is_answered_and_asking_changes_nothing(name, full):
    game, dice = pipeline.load(name), random.Random(3)
    session = Session.start(game, game.seats, seed=3)
    table = Table(session)
    for _ in range(40 if full else 12):
        if (seat := session.waiting_for) is None:
            break
        before = session.saved()
        states = {viewer: table.state(viewer) for viewer in game.seats}
        assert [state["problems"] for state in states.values()] == [[]] * len(states)
        token = states[seat]["token"]
        assert table.hint(seat, token)["options"] == []
        table.why(seat, token, "")
        assert session.saved() == before
        if states[seat]["undo_refusal"] is None and dice.random() < 0.2:
            table.undo(seat, token)
        elif dice.random() < 0.3:
            table.choose(seat, token, random_answer(table, seat, token, dice))
        else:
            table.auto(seat, token)
    resumed = Session.resume(Saved.read("game.json", session.saved().encode(), {}))
    assert (resumed.sight(None), resumed.view(None)) == (session.sight(None), session.view(None))
