"""The moments at which a game's endings are tested, and whether and how often those come."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property

from scenarist.language import tree as m
from scenarist.language.endings import Exit, exits
from scenarist.language.program import Program
from scenarist.linter.context import Context


class Moments:
    """Whatever needs a walk of the whole game is worked out only when it is asked for."""

    def __init__(self, context: Context) -> None:
        self.program = context.program
        self.exits = exits(context.program.routines, context.program.definition)
        # The lines of each moment of a `victory`, in written order.
        self.lines: dict[m.Clause, list[Exit]] = defaultdict(list)
        for one in self.exits:
            if one.clause is not None and one.clause.kind == "ending":
                self.lines[one.clause].append(one)

    @cached_property
    def _parts(self) -> list[tuple[m.Routine, m.Part]]:
        acting = (routine for routine in self.program.routines if routine.kind != "value")
        return [(one, part) for one in acting for part in m.really(*m.children(self.program.definition(one)))]

    @cached_property
    def changes(self) -> dict[m.Field, list[m.Assign]]:
        found: dict[m.Field, list[m.Assign]] = defaultdict(list)
        for _, step in self._parts:
            if isinstance(step, m.Assign) and isinstance(step.target, m.Read):
                found[step.target.field].append(step)
        return found

    @cached_property
    def loops(self) -> list[m.For | m.Loop | m.Private]:
        return [part for _, part in self._parts if isinstance(part, m.For | m.Loop | m.Private)]

    @cached_property
    def _callers(self) -> dict[m.Routine, list[tuple[m.Routine, bool]]]:
        """Each with whether it may make that call more than once."""
        looped = {part for loop in self.loops for part in m.walk(*loop.body)}
        found: dict[m.Routine, list[tuple[m.Routine, bool]]] = defaultdict(list)
        for routine, part in self._parts:
            if isinstance(part, m.Call):
                found[part.routine].append((routine, routine.kind == "action" or part in looped))
        return found

    def runs_once(self, routine: m.Routine) -> bool:
        """Whether one line calls it, outside any loop, and so on up to `play`."""
        seen = set()
        while routine is not self.program.play:
            callers = self._callers[routine]
            if routine in seen or routine is self.program.settle or len(callers) != 1 or callers[0][1]:
                return False
            seen.add(routine)
            routine = callers[0][0]
        return True

    def may_run(self, routine: m.Routine) -> bool:
        pending, seen = [routine], {routine}
        for one in pending:
            if one.kind == "action" or one in (self.program.play, self.program.settle):
                return True
            new = {caller for caller, _ in self._callers[one]} - seen
            seen |= new
            pending += new
        return False

    def is_clock(self, stored: m.Field) -> bool:
        """Whether it only ever goes up by one."""
        return bool(self.changes[stored]) and all(map(_is_tick, self.changes[stored]))

    def is_deadline(self, condition: m.Expr, routine: m.Routine) -> bool:
        """`turn == 10`, or a value such as `last_turn`. A bare `turn >= 10` may well mean "from then on"."""
        signs: tuple[str, ...] = ("==",)
        if (formula := plain_formula(self.program, condition)) is not None:
            condition, signs = formula, ("==", ">=", ">")
        match condition:
            case m.Binary(left=m.Read(indices=[]) as clock, right=m.Const()) if condition.operator in signs:
                rounds = [self.program.body(routine), *(o.body for o in self.loops if type(o) is m.Loop)]
                ticks = self.changes[clock.field]
                return self.is_clock(clock.field) and any(tick in body for body in rounds for tick in ticks)
        return False


def plain_formula(program: Program, value: m.Expr) -> m.Expr | None:
    """What a value with no parameters and no rules stands for."""
    if isinstance(value, m.Call) and not value.arguments and not program.clauses(value.routine):
        return program.formula(value.routine)
    return None


def _is_tick(step: m.Assign) -> bool:
    by = m.unconverted(step.value)
    return step.operator == "+" and isinstance(by, m.Const) and by.value == 1
