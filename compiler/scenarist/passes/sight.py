"""Holds a strategy to its seat's view: each hidden field that it reads, however deeply, is guarded."""

from dataclasses import replace
from typing import Any

from scenarist.language import tree as m

# A hidden list or set shows its size, and `sees` does not read the field that it asks about.
_BLIND = {"count": 0, "any": 0, "sees": 1}


def restrict(tactics: list[m.Tactic], believed: dict[m.Routine, list[m.Statement]]) -> None:
    """`believed` has the bodies of the values that strategies modify, as strategies read them."""
    guard = _Guard(believed)
    for tactic in tactics:
        tactic.applies, tactic.when = guard.copy(tactic.applies), guard.copy(tactic.when)
        tactic.ranks = guard.copy(tactic.ranks)


class _Guard:
    def __init__(self, believed: dict[m.Routine, list[m.Statement]]) -> None:
        self._believed = believed
        self._routines: dict[m.Routine, m.Routine] = {}

    def copy(self, part: Any) -> Any:
        if isinstance(part, list):
            return [self.copy(item) for item in part]
        if part is None:
            return None
        made = replace(part, **{slot: self.copy(getattr(part, slot)) for slot in m.child_slots(part)})
        match made:
            case m.Read():
                made.guarded = made.field.seen_by is not None
            case m.Call():
                made.routine = self._routine(made.routine)
            case m.Builtin() if made.name in _BLIND:
                if isinstance(read := made.arguments[_BLIND[made.name]], m.Read):
                    read.guarded = False
        return made

    def _routine(self, routine: m.Routine) -> m.Routine:
        if routine not in self._routines:
            self._routines[routine] = replace(routine, beliefs=[]) if _needs_a_copy(routine) else routine
            if self._routines[routine] is not routine:
                self._routines[routine].body = self.copy(self._believed.get(routine, routine.body))
        return self._routines[routine]


def _needs_a_copy(routine: m.Routine) -> bool:
    seen, pending = {routine}, [routine]
    while pending:
        if pending[-1].beliefs:
            return True
        for part in m.walk(*pending.pop().body):
            if isinstance(part, m.Read) and part.field.seen_by is not None:
                return True
            if isinstance(part, m.Call) and part.routine not in seen:
                seen.add(part.routine)
                pending.append(part.routine)
    return False
