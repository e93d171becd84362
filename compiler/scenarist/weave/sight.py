"""Holds a strategy to its seat's view: each hidden field that it reads, however deeply, is guarded."""

from dataclasses import replace
from typing import Any

from scenarist import model as m

# A hidden list or set shows its size, and `sees` does not read the field that it asks about.
_BLIND = {"count": 0, "any": 0, "sees": 1}


def restrict(program: m.Program) -> None:
    guard = _Guard(_made_public(program) if program.tactics else set())
    for tactic in program.tactics:
        tactic.applies, tactic.when = guard.copy(tactic.applies), guard.copy(tactic.when)
        tactic.ranks = guard.copy(tactic.ranks)


class _Guard:
    def __init__(self, public: set[m.Part]) -> None:
        self._public = public
        self._routines: dict[m.Routine, m.Routine] = {}

    def copy(self, part: Any) -> Any:
        if isinstance(part, list):
            return [self.copy(item) for item in part]
        if part is None or part in self._public:
            return part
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
            self._routines[routine] = replace(routine) if self._reads_secrets(routine) else routine
            if self._routines[routine] is not routine:
                self._routines[routine].body = self.copy(routine.body)
        return self._routines[routine]

    def _reads_secrets(self, routine: m.Routine) -> bool:
        seen = {routine}
        pending: list[m.Part] = [*routine.body]
        while pending:
            part = pending.pop()
            if part in self._public:
                continue
            if isinstance(part, m.Read) and part.field.seen_by is not None:
                return True
            if isinstance(part, m.Call) and part.routine not in seen:
                seen.add(part.routine)
                pending += part.routine.body
            pending += m.children(part)
        return False


def _made_public(program: m.Program) -> set[m.Part]:
    """Each `openly` that the game itself reaches. One that only a strategy reaches gives no right."""
    seen = {routine for routine in program.routines if routine.kind != "value"}
    pending: list[m.Part] = [part for routine in seen for part in routine.body]
    pending += [part for action in program.actions for part in action.domains + action.requirements]
    public: set[m.Part] = set()
    while pending:
        for part in m.walk(pending.pop()):
            if isinstance(part, m.Openly):
                public.add(part)
            elif isinstance(part, m.Call) and part.routine not in seen:
                seen.add(part.routine)
                pending += part.routine.body
    return public
