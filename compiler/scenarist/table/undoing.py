"""Whether a choice can be taken back with nobody the wiser."""

from collections.abc import Iterator
from typing import Any

from scenarist.matches.match import Match, seat_number
from scenarist.runtime import views
from scenarist.runtime.compiled.memory import SECRET_NEWS, Tag
from scenarist.table.sights import Moment

_HIDDEN = "Something hidden has been seen or used since, and that cannot be taken back."


def obstacle(match: Match, moment: Moment, seat: str) -> str | None:
    """What has happened since that moment which cannot be undone, in words for the seat that chose then."""
    told, seen = _knowledge(match, seat)
    with match.machine.restoring():
        moment.restore(match.machine)
        told_then, seen_then = _knowledge(match, seat)
    if told is None or told_then is None:
        if match.game.has_secrets:
            return _HIDDEN
    # This comes first, since a secret may have settled whether there was a roll or a choice.
    elif told // SECRET_NEWS != told_then // SECRET_NEWS:
        return _HIDDEN
    since = match.events[moment.events :]
    if any(event.tag == Tag.DECISION and event.parts[0] != seat for event in since):
        return "Another player has chosen since."
    if told != told_then or any(event.tag == Tag.ROLL for event in since):
        return "Chance has had its say since: a roll or a draw cannot be taken back."
    return _HIDDEN if any(_revealed(seen_then, seen)) else None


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
