"""The figures that an ending's measure can come to in this set-up, and when its moment comes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from math import gcd

from scenarist.language import tree as m
from scenarist.language.endings import Exit, exits
from scenarist.language.types import LARGEST, Number, Ref
from scenarist.linter.context import Context


def unconverted(value: m.Expr) -> m.Expr:
    return unconverted(value.value) if isinstance(value, m.Convert) else value


def words_of(value: m.Expr) -> str:
    return " ".join(value.span.text.split())


def is_bounded(figures: range) -> bool:
    return figures.start > -LARGEST and figures.stop <= LARGEST


class Measures:
    """Whatever needs a walk of the whole game is worked out only when it is asked for."""

    def __init__(self, context: Context) -> None:
        self.program = context.program
        self.exits = exits(context.program.routines, context.program.definition)
        # The lines of each moment of a `victory`, in written order.
        self.moments: dict[m.Clause, list[Exit]] = defaultdict(list)
        for one in self.exits:
            if one.clause is not None and one.clause.kind == "ending":
                self.moments[one.clause].append(one)

    @cached_property
    def _steps(self) -> list[tuple[m.Routine, m.Statement, m.Statement | None, bool]]:
        """Every statement: its routine, the statement that it stands in, and whether it is in a loop."""

        def within(
            body: m.Block, outer: m.Statement | None, looped: bool
        ) -> Iterator[tuple[m.Statement, m.Statement | None, bool]]:
            for step in body:
                yield step, outer, looped
                if isinstance(step, m.If):
                    yield from within(step.then + step.otherwise, step, looped)
                elif isinstance(step, m.For | m.Loop | m.Section | m.Private):
                    yield from within(step.body, step, looped or not isinstance(step, m.Section))

        return [
            (routine, *found)
            for routine in self.program.routines
            if routine.kind != "value"
            for found in within(
                self.program.body(routine)
                + tuple(m.Section(c.span, c.body) for c in self.program.clauses(routine)),
                None,
                routine.kind == "action",
            )
        ]

    @cached_property
    def changes(self) -> dict[m.Field, list[m.Assign]]:
        found: dict[m.Field, list[m.Assign]] = defaultdict(list)
        for _, step, _, _ in self._steps:
            if isinstance(step, m.Assign) and isinstance(step.target, m.Read):
                found[step.target.field].append(step)
        return found

    @cached_property
    def _callers(self) -> dict[m.Routine, list[tuple[m.Routine, bool]]]:
        found: dict[m.Routine, list[tuple[m.Routine, bool]]] = defaultdict(list)
        for routine, step, _, looped in self._steps:
            for part in m.walk(*(child for child in m.children(step) if isinstance(child, m.Expr))):
                if isinstance(part, m.Call) and part.routine.kind == "procedure":
                    found[part.routine].append((routine, looped))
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
        if (
            isinstance(condition, m.Call)
            and not condition.arguments
            and not self.program.clauses(condition.routine)
        ):
            match self.program.body(condition.routine):
                case [m.Return(value=m.Expr() as inner)]:
                    condition, signs = inner, ("==", ">=", ">")
        match condition:
            case m.Binary(left=m.Read(indices=[]) as clock, right=m.Const()) if condition.operator in signs:
                ticks = self.changes[clock.field]
                return all(_is_tick(step) for step in ticks) and any(
                    step in ticks and (isinstance(outer, m.Loop) or (outer is None and home is routine))
                    for home, step, outer, _ in self._steps
                )
        return False

    def reachable(self, measure: m.Expr) -> range:
        """Never too few. A stored number keeps the steps in which it is changed."""
        measure = unconverted(measure)
        kind = measure.type
        if isinstance(kind, Ref):
            return range(1, kind.table.size + 1)
        assert isinstance(kind, Number)
        declared = range(kind.low, kind.high + 1, kind.step)
        if not isinstance(measure, m.Read) or any(axis.kind == "piece" for axis in measure.field.axes):
            return declared
        stored = measure.field
        starts = [start for start in (stored.start, *stored.cells.values()) if isinstance(start, int)]
        origin, low, high = starts[0], min(starts), max(starts)
        steps = [start - origin for start in starts + ([kind.low, kind.high] if stored.clamped else [])]
        for change in self.changes[stored]:
            by = unconverted(change.value).type
            assert isinstance(by, Number)
            steps += [by.low - (origin if change.operator == "=" else 0), by.step if by.low < by.high else 0]
            if change.operator == "=":
                low, high = min(low, by.low), max(high, by.high)
            else:
                least, most = (by.low, by.high) if change.operator == "+" else (-by.high, -by.low)
                low, high = kind.low if least < 0 else low, kind.high if most > 0 else high
        step = max(gcd(*steps), kind.step)
        low, high = (min(max(end, kind.low), kind.high) for end in (low, high))
        return range(low + (origin - low) % step, high + 1, step)


def _is_tick(step: m.Assign) -> bool:
    by = unconverted(step.value)
    return step.operator == "+" and isinstance(by, m.Const) and by.value == 1
