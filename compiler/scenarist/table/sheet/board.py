"""The map that a sheet shows, from set-ups that chance or choice may have laid differently."""

from contextlib import suppress
from dataclasses import dataclass, replace

from scenarist.matches.match import Match
from scenarist.runtime.compiled.memory import Slot, Tag
from scenarist.runtime.knowledge import Knowledge
from scenarist.runtime.machine import Fault
from scenarist.table import sights
from scenarist.table.scene import goals
from scenarist.table.scene.model import Scene, Thing
from scenarist.table.scene.reading import scene_of

_LONGEST_SET_UP = 200
# A board that no choice has added to by then is whole, unless more is laid between the armies.
_QUIET_CHOICES = 24
# Players lay these as they go, so they are no part of a map.
_LAID_IN_PLAY = ("tile", "space")


@dataclass
class Sample:
    """One set-up, in which bots make the choices."""

    board: Scene
    # What everybody knows of the endings' lists before the first choice, and what still holds later.
    lists: list[goals.Listed]


def sample(match: Match, is_shown: bool) -> Sample:
    """The one that `is_shown` is played further, and keeps nothing that some seat could not know."""
    known = [_lists(match, seat) for seat in match.game.seats]
    board = _laid(match)
    if is_shown:
        board = _common([board, *_seen_by_seats(match)])
        with suppress(Fault):
            while match.question and match.decisions < _LONGEST_SET_UP:
                match.choose_by_bot()
            if len(map_of(later := scene_of(match.machine))) > len(board.places):
                board = _common([without_pieces(later), *_seen_by_seats(match)])
            known.append(_lists(match, None))
    return Sample(board, [one for one in known[0] if all(one in others for others in known)] if known else [])


def first_of(samples: list[Sample]) -> tuple[Scene, bool]:
    """The first board, and whether the others differ. Its pieces stay only if they always start there."""
    boards = [_common([one.board, *(other.board for other in samples)]) for one in samples]
    if _differ(boards):
        boards = [without_pieces(board) for board in boards]
    lists = [one for one in samples[0].lists if all(one in other.lists for other in samples)]
    return replace(boards[0], goals=goals.placed(boards[0], lists)), _differ(boards)


def map_of(scene: Scene) -> list[Thing]:
    return [place for place in scene.places if place.shape not in _LAID_IN_PLAY]


def without_pieces(scene: Scene) -> Scene:
    things = dict(scene.things)
    for name, thing in scene.things.items():
        # What is not shown stays inside its place, since it is part of it.
        is_piece = thing.shown and thing.inside
        things[name] = replace(thing, shown=False, inside="") if is_piece else replace(thing, tokens=[])
    return replace(scene, things=things)


def _lists(match: Match, seat: str | None) -> list[goals.Listed]:
    return sights.inspect(match, seat, lambda machine, number: goals.lists_of(Knowledge(machine, number)))


def _laid(match: Match) -> Scene:
    """The board once it is whole: bots make the choices that come before play."""
    best, moment = scene_of(match.machine), match.snapshot()
    # A draft of a game may fault in play, and still wants its sheet.
    with suppress(Fault):
        while (
            match.question and match.decisions < _LONGEST_SET_UP and not (best.places and _is_window(match))
        ):
            match.choose_by_bot()
            if len((scene := scene_of(match.machine)).places) > len(best.places):
                best, moment = scene, match.snapshot()
            elif match.decisions > _QUIET_CHOICES and best.places:
                break
    match.restore(moment)
    # While sides set up unseen, only one side's pieces would show.
    return without_pieces(best) if match.machine[Slot.MUTED] else best


def _seen_by_seats(match: Match) -> list[Scene]:
    seats = match.game.seats if match.game.has_secrets is not False else ()
    return [sights.inspect(match, seat, scene_of) for seat in seats]


def _common(scenes: list[Scene]) -> Scene:
    """The first, but its places keep only the owners and badges that they have in all the others."""
    things = dict(scenes[0].things)
    for place in scenes[0].places:
        twins = [scene.things.get(place.id, Thing(place.id)) for scene in scenes]
        things[place.id] = replace(
            place,
            owner=place.owner if all(twin.owner == place.owner for twin in twins) else "",
            badges=[badge for badge in place.badges if all(badge in twin.badges for twin in twins)],
        )
    return replace(scenes[0], things=things)


def _differ(boards: list[Scene]) -> bool:
    return len(set(map(_likeness, boards))) > 1


def _likeness(scene: Scene) -> str:
    """The same for two boards that differ only in their pieces' numbers."""

    def drawn(thing: Thing) -> str:
        holder, marks = scene.things.get(thing.inside, thing), [(one.kind, one.angle) for one in thing.marks]
        name = thing.name if thing.is_place else (thing.owner, thing.symbol, thing.label, thing.pips)
        face = name, thing.colour, thing.icon, thing.turn, thing.tokens, thing.badges
        return repr((holder.column, holder.row, face, marks))

    return repr(sorted(drawn(t) for t in scene.things.values() if t.is_place or (t.shown and t.inside)))


def _is_window(match: Match) -> bool:
    return bool(match.machine.choice.options == Tag.ACTION)
