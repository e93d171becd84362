"""Finds what each routine may read, write and do, through everything that it calls."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.program import Mode, Program
from scenarist.language.types import Ref, Table, table_of

Callee = m.Routine | m.Window
# What a value reads if it must be worked out once in each game, for the tally to see its rules apply.
THIS_GAME = object()
# What a value reads if it adds doubt, so that a kept result will not always do.
HEEDED = object()


@dataclass
class Effects:
    # Fields; piece tables, for which pieces are in play; and local variables. Supposed changes count too.
    reads: set[object] = field(default_factory=set)
    writes: set[object] = field(default_factory=set)
    does: set[ops.Effect] = field(default_factory=set)

    def absorb(self, other: Effects) -> None:
        self.reads |= other.reads
        self.writes |= other.writes
        self.does |= other.does


@dataclass(frozen=True)
class Revealed:
    field: m.Field


def parts_of(program: Program, callee: Callee) -> list[m.Part]:
    """A routine's parts include those of its clauses, until they are woven in."""
    if isinstance(callee, m.Routine):
        return m.children(program.definition(callee))
    menu = program.menus[callee]
    holders = (*menu.actions, *menu.tactics, *menu.decides)
    return [menu.may_pass, *(part for holder in holders for part in m.children(holder))]


def roots(program: Program, mode: Mode) -> list[m.Routine]:
    """The routines that a build runs of its own accord."""
    describers, watchers = program.describers.values(), [stored.seen_by for stored in program.fields]
    if mode.purpose == "checks":
        found = [*describers, *watchers, *program.checked]
    else:
        games = [test.routine for test in program.tests] if mode.purpose == "tests" else [program.play]
        found = [program.display, *describers, *program.looks, *watchers, *games]
        found += [*program.invariants, *program.guesses, program.scoring]
    return [root for root in found if root is not None]


class Analysis:
    def __init__(self, program: Program, roots: Iterable[Callee]) -> None:
        self._program = program
        self.reached: dict[Callee, Effects] = {}
        self.recursive: set[Callee] = set()
        self._calls: dict[Callee, list[Callee]] = {}
        self._order: dict[Callee, int] = {}
        self._open: list[Callee] = []
        for root in roots:
            if root not in self._order:
                self._visit(root)
        self.written = {written for effects in self.reached.values() for written in effects.writes}

    def of(self, *parts: m.Part) -> Effects:
        effects, callees = self._direct(parts)
        for callee in callees:
            if callee not in self._order:
                self._visit(callee)
            effects.absorb(self.reached[callee])
        return effects

    @property
    def values(self) -> list[m.Routine]:
        return [callee for callee in self.reached if isinstance(callee, m.Routine) and callee.kind == "value"]

    def parts(self, program: Program) -> Iterator[m.Part]:
        """All the code that is reached, in this program or in what an optimization has made of it."""
        return m.walk(*(part for callee in self.reached for part in parts_of(program, callee)))

    def is_changeable(self, read: object) -> bool:
        """Whether it is part of the game's state."""
        if isinstance(read, Revealed):
            return read.field.seen_by is not None and read in self.written
        table = read.table if isinstance(read, m.Field) else read
        return read in self.written or (isinstance(table, Table) and table.kind == "piece")

    def can_offer(self, action: m.Action) -> bool:
        return any(window in self.reached for window in action.windows)

    def is_static(self, routine: m.Routine) -> bool:
        """Whether a value depends on nothing but its parameters."""
        effects = self.reached[routine]
        return not (effects.does or effects.writes) and effects.reads.isdisjoint(self.written)

    def _visit(self, callee: Callee) -> int:
        """Tarjan's algorithm: routines that call each other share their effects."""
        lowest = self._order[callee] = len(self._order)
        self._open.append(callee)
        effects, callees = self._direct(parts_of(self._program, callee))
        effects.reads = {read for read in effects.reads if not isinstance(read, m.Variable)}
        effects.writes = {written for written in effects.writes if not isinstance(written, m.Variable)}
        if isinstance(callee, m.Window):
            callees += [
                self._program.settle,
                *(action.routine for action in self._program.menus[callee].actions),
            ]
        self.reached[callee], self._calls[callee] = effects, callees
        for called in callees:
            if called not in self._order:
                lowest = min(lowest, self._visit(called))
            elif called in self._open:
                lowest = min(lowest, self._order[called])
            effects.absorb(self.reached[called])
        if lowest == self._order[callee]:
            start = self._open.index(callee)
            circle, self._open = self._open[start:], self._open[:start]
            for member in circle:
                effects.absorb(self.reached[member])
                self.reached[member] = effects
            if len(circle) > 1 or callee in callees:
                self.recursive.update(circle)
        return lowest

    def _direct(self, parts: Iterable[m.Part]) -> tuple[Effects, list[Callee]]:
        effects, program = Effects(), self._program
        callees: dict[Callee, None] = {}
        for part in m.walk(*parts):
            match part:
                case m.Local():
                    effects.reads.add(part.variable)
                case m.Read():
                    effects.reads.add(part.field)
                    if part.guarded:
                        effects.does.add("viewer")
                        callees.update(self._sight(part.field, effects))
                    elif part.use:
                        effects.reads.add(HEEDED)
                case m.Call():
                    callees[part.routine] = None
                case m.Builtin():
                    self._builtin(part, effects)
                    if part.op in (ops.SEES, ops.KNOWS, ops.CAN_TELL) and isinstance(
                        read := part.arguments[1], m.Read
                    ):
                        callees.update(self._sight(read.field, effects))
                case m.Everything() if part.table.kind == "piece":
                    effects.reads.add(part.table)
                case m.Assign():
                    effects.writes.add(_stored(part.target))
                case m.New():
                    effects.does.add("makes")
                    effects.writes |= {part.table, *(f for f in program.fields if f.table is part.table)}
                case m.Ask():
                    effects.does |= {"rolls"} if part.automatic else {"pauses", "rolls"}
                    advice, advisers = self._direct(p for tactic in part.tactics for p in m.children(tactic))
                    effects.writes |= advice.writes
                    callees.update(dict.fromkeys(advisers))
                case m.Offer():
                    effects.does |= {"pauses", "rolls"}
                    effects.writes.add(program.actor)
                    callees[part.window] = None
                case m.Weighed():
                    effects.does |= {"viewer"} if part.is_steady else {"viewer", "volatile"}
                case m.Private():
                    callees[program.settle] = None
        return effects, list(callees)

    def _sight(self, stored: m.Field, effects: Effects) -> dict[Callee, None]:
        """What it takes to tell who sees a field."""
        effects.reads |= {Revealed(stored), self._program.player}
        return {stored.seen_by: None} if stored.seen_by else {}

    def _builtin(self, call: m.Builtin, effects: Effects) -> None:
        effects.does.update(effect for effect in call.op.does if effect != "changes")
        if "changes" in call.op.does:
            effects.writes.add(_stored(call.arguments[0]))
        elif call.op is ops.APPLIED:
            effects.reads.add(THIS_GAME)
        elif call.op in (ops.REVEAL, ops.CONCEAL):
            assert isinstance(call.arguments[0], m.Read)
            effects.writes.add(Revealed(call.arguments[0].field))
        elif isinstance(call, m.Reset):
            effects.writes.add(call.stored)
        elif call.op is ops.REMOVE:
            table = table_of(call.arguments[0].type)
            effects.writes |= {table, *(f for f in self._program.fields if forgets(f, table))}


def forgets(stored: m.Field, table: object) -> bool:
    """Whether removing a piece of this table takes it out of the field."""
    return table_of(stored.type) is table and not (isinstance(stored.type, Ref) and not stored.type.optional)


def _stored(place: m.Expr) -> object:
    assert isinstance(place, m.Read | m.Local)
    return place.field if isinstance(place, m.Read) else place.variable
