"""The map that a sheet shows, from set-ups that chance or choice may have laid differently."""

from dataclasses import replace

from scenarist.matches.match import Match
from scenarist.runtime.compiled.memory import Slot, Tag
from scenarist.table.scene.model import Scene, Thing
from scenarist.table.scene.reading import scene_of

_LONGEST_SET_UP = 200
# A board that no choice has added to by then is whole.
_QUIET_CHOICES = 24


def first_of(boards: list[Scene]) -> tuple[Scene, bool]:
    """The first board, and whether the others differ. Its pieces stay only if they always start there."""
    if _differ(boards):
        boards = [_bare(board) for board in boards]
    return boards[0], _differ(boards)


def _differ(boards: list[Scene]) -> bool:
    return len(set(map(_likeness, boards))) > 1


def laid(match: Match) -> Scene:
    """The board once it is whole: bots make the choices that come before play."""
    best, is_private = scene_of(match.machine), match.machine[Slot.MUTED]
    while match.question and match.decisions < _LONGEST_SET_UP and not (best.places and _is_window(match)):
        match.choose_by_bot()
        if len((scene := scene_of(match.machine)).places) > len(best.places):
            best, is_private = scene, match.machine[Slot.MUTED]
        elif match.decisions > _QUIET_CHOICES and best.places:
            break
    # While sides set up unseen, only one side's pieces would show.
    return _bare(best) if is_private else best


def _bare(scene: Scene) -> Scene:
    things = {
        name: replace(thing, shown=thing.shown and not thing.inside, tokens=[], badges=[])
        for name, thing in scene.things.items()
    }
    return replace(scene, things=things)


def _likeness(scene: Scene) -> str:
    """The same for two boards that differ only in their pieces' numbers."""

    def drawn(thing: Thing) -> str:
        holder, marks = scene.things.get(thing.inside, thing), [(one.kind, one.angle) for one in thing.marks]
        face = thing.name, thing.colour, thing.icon, thing.turn, thing.tokens, thing.badges
        return repr((holder.column, holder.row, face, marks))

    return repr(sorted(drawn(t) for t in scene.things.values() if t.is_place or (t.shown and t.inside)))


def _is_window(match: Match) -> bool:
    return bool(match.machine.choice.options == Tag.ACTION)
