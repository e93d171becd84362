"""Whether a choice can be taken back with nobody the wiser."""

from collections.abc import Iterator
from typing import Any

from scenarist.matches.match import Match, seat_number
from scenarist.runtime import views
from scenarist.runtime.compiled.memory import Tag
from scenarist.table.sights import Moment

_HIDDEN = "Something hidden has been seen or used since, and that cannot be taken back."


def obstacle(match: Match, moment: Moment, seat: str) -> str | None:
    """What has happened since that moment which cannot be undone, in words for the seat that chose then."""
    after = _knowledge(match, seat)
    with match.machine.restoring():
        moment.restore(match.machine)
        before = _knowledge(match, seat)
    # This comes first, since a secret may have settled whether there was a roll or a choice.
    if before[0] != after[0] or (before[0] is None and match.game.has_secrets):
        return _HIDDEN
    since = match.events[moment.events :]
    if any(event.tag == Tag.DECISION and event.parts[0] != seat for event in since):
        return "Another player has chosen since."
    if any(event.tag == Tag.ROLL for event in since):
        return "Chance has had its say since: a roll or a draw cannot be taken back."
    return _HIDDEN if any(_revealed(before[1], after[1])) else None


def _knowledge(match: Match, seat: str) -> tuple[int | None, dict[str, Any]]:
    """How often the seat has learnt something hidden, if the game keeps count; and what each seat sees."""
    told = views.times_told(match.machine, seat_number(match.game, seat))
    return told, {viewer: match.view(viewer).fields for viewer in match.game.seats}


def _revealed(before: Any, after: Any) -> Iterator[bool]:
    if views.is_hidden(before):
        is_remembered = "remembered" in before and before["remembered"] == after
        yield after.get("count", 0) < before.get("count", 0) if views.is_hidden(after) else not is_remembered
    elif isinstance(before, dict) and isinstance(after, dict):
        for key in before.keys() & after.keys():
            yield from _revealed(before[key], after[key])
