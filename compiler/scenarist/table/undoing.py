"""Whether a choice can be taken back with nobody the wiser."""

from collections.abc import Iterator
from typing import Any

from scenarist.bots.guessing import guess
from scenarist.matches.match import Match
from scenarist.runtime import views
from scenarist.runtime.compiled.memory import Slot, Tag
from scenarist.runtime.machine import Fault
from scenarist.support.diagnostics import UsageError
from scenarist.table.sights import Moment

_OTHER_DEALS = 8


def obstacle(match: Match, moment: Moment, seat: str) -> str | None:
    """What has happened since that moment which cannot be undone, in words for the seat that chose then."""
    since = match.events[moment.events :]
    if any(event.tag == Tag.DECISION and event.parts[0] != seat for event in since):
        return "Another player has chosen since."
    if any(event.tag == Tag.ROLL for event in since):
        return "Chance has had its say since: a roll or a draw cannot be taken back."
    after = {viewer: match.view(viewer).fields for viewer in match.game.seats}
    with match.machine.restoring():
        moment.restore(match.machine)
        before = {viewer: match.view(viewer).fields for viewer in match.game.seats}
    is_shown = any(any(_revealed(before[viewer], after[viewer])) for viewer in match.game.seats)
    if is_shown or (match.game.has_secrets is not False and _was_telling(match, moment, seat)):
        return "Something hidden has been seen since, and that cannot be taken back."
    return None


def _was_telling(match: Match, moment: Moment, seat: str) -> bool:
    """Whether the seat would have heard or seen anything else, had the secrets been others."""
    machine, events, now = match.machine, match.events, match.machine.snapshot()
    answers = [event.parts[2:] for event in events[moment.events :] if event.tag == Tag.DECISION]
    seen = match.log(seat), match.view(seat)
    try:
        for seed in range(_OTHER_DEALS):
            moment.restore(machine)
            match.events, numbering = events[: moment.events], machine[Slot.MIXING]
            guess(machine, seat, seed)
            machine[Slot.MIXING] = numbering
            for answer in answers:
                match.choose(*answer)
            if (match.log(seat), match.view(seat)) != seen:
                return True
    except (UsageError, Fault):
        return True
    finally:
        match.events = events
        machine.restore(now)
    return False


def _revealed(before: Any, after: Any) -> Iterator[bool]:
    if views.is_hidden(before):
        yield not views.is_hidden(after) or after.get("count", 0) < before.get("count", 0)
    elif isinstance(before, dict) and isinstance(after, dict):
        for key in before.keys() & after.keys():
            yield from _revealed(before[key], after[key])
