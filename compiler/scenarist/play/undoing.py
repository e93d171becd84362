"""Whether a choice can be taken back with nobody the wiser."""

from collections.abc import Iterator
from typing import Any

from scenarist.compiled.memory import Tag
from scenarist.play import views
from scenarist.play.match import Match
from scenarist.play.sights import Moment


def obstacle(match: Match, moment: Moment, seat: str) -> str | None:
    """What has happened since that moment which cannot be undone, in words for the seat that chose then."""
    since = match.events[moment.events :]
    if any(event.tag == Tag.DECISION and event.parts[0] != seat for event in since):
        return "Another player has chosen since."
    if any(event.tag == Tag.ROLL for event in since):
        return "Chance has had its say since: a roll or a draw cannot be taken back."
    machine, now = match.machine, match.machine.snapshot()
    after = {viewer: match.view(viewer).fields for viewer in match.game.seats}
    try:
        moment.restore(machine)
        before = {viewer: match.view(viewer).fields for viewer in match.game.seats}
    finally:
        machine.restore(now)
    if any(any(_revealed(before[viewer], after[viewer])) for viewer in match.game.seats):
        return "Something hidden has been seen since, and that cannot be taken back."
    return None


def _revealed(before: Any, after: Any) -> Iterator[bool]:
    if views.is_hidden(before):
        yield not views.is_hidden(after) or after.get("count", 0) < before.get("count", 0)
    elif isinstance(before, dict) and isinstance(after, dict):
        for key in before.keys() & after.keys():
            yield from _revealed(before[key], after[key])
