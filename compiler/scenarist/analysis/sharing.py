"""Finds the changes inside `simultaneously` that would clash if two sides made them to one thing."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, cached_property
from typing import Literal

from scenarist.analysis.effects import Callee, parts_of
from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.program import Program
from scenarist.language.types import Collection, Number, Ref, SetOf, Table, table_of


class Whose(IntEnum):
    """Whether an expression can be the same for two sides."""

    ANYONES = 0
    DEPENDS = 1
    OWN = 2


@dataclass(frozen=True)
class Change:
    step: m.Assign | m.Builtin
    target: m.Field | Table
    # It replaces what a cell holds, draws a list's first member, or takes a named thing.
    how: Literal["claim", "draw", "take"]
    whose: Whose
    # Nothing on the way to it singles out one side.
    is_open: bool
    # The step in the block's own text that leads to it.
    start: m.Statement


# What is known of local names, and of the field `actor`.
_Known = dict[m.Variable | m.Field, Whose]


def is_claim(step: m.Assign) -> bool:
    """Whether it replaces what is there. `pot = pot + stake` adds, as `+=` does."""
    value = m.unconverted(step.value)
    if isinstance(value, m.Binary) and value.operator == "+" and _is_same(value.right, step.target):
        return False
    while True:
        if isinstance(value, m.Binary) and value.operator in ("+", "-"):
            value = m.unconverted(value.left)
        elif isinstance(value, m.Builtin) and value.op in (ops.JOIN, ops.WITHOUT):
            value = m.unconverted(value.arguments[0])
        else:
            return step.operator == "=" and not _is_same(value, step.target)


def _is_same(one: m.Expr, other: m.Expr) -> bool:
    match m.unconverted(one), m.unconverted(other):
        case m.Read() as ours, m.Read() as theirs:
            return ours.field is theirs.field and all(map(_is_same, ours.indices, theirs.indices))
        case m.Local() as ours, m.Local() as theirs:
            return ours.variable is theirs.variable
        case m.Const() as ours, m.Const() as theirs:
            return ours.value == theirs.value
    return False


def _reached(program: Program, parts: Iterable[m.Part]) -> Iterator[m.Part]:
    pending, seen = [list(parts)], set[Callee]()
    while pending:
        for part in m.walk(*pending.pop()):
            yield part
            called: list[Callee] = [part.routine] if isinstance(part, m.Call) else []
            if isinstance(part, m.Offer):
                called = [part.window, *(action.routine for action in program.menus[part.window].actions)]
            for callee in called:
                if callee not in seen:
                    seen.add(callee)
                    pending.append(parts_of(program, callee))


def _reads(program: Program, parts: Iterable[m.Part]) -> set[m.Field]:
    found, targets = set[m.Field](), set[int]()
    for part in _reached(program, parts):
        if isinstance(part, m.Assign) and part.operator == "=":
            targets.add(id(part.target))
        elif isinstance(part, m.Read) and id(part) not in targets:
            found.add(part.field)
    return found


def _sets_first(program: Program, steps: Sequence[m.Statement], stored: m.Field, depth: int = 3) -> bool:
    """Whether a variable is sure to be set before it is read."""
    for step in steps:
        if isinstance(step, m.Assign) and isinstance(step.target, m.Read) and step.target.field is stored:
            return True
        if stored in _reads(program, [step]):
            call = step.effect if isinstance(step, m.Perform) else None
            return (
                isinstance(call, m.Call)
                and depth > 0
                and stored not in _reads(program, call.arguments)
                and _sets_first(program, program.body(call.routine), stored, depth - 1)
            )
    return False


class Sharing:
    """One `simultaneously` block, in a tree that is woven or not."""

    def __init__(self, program: Program, block: m.Private) -> None:
        assert block.variable is not None
        self._program, self._actor, self._entered = program, program.actor, set[object]()
        self._block, self._found = block, list[Change]()
        self._read_by = cache(lambda routine: _reads(program, parts_of(program, routine)))
        known: _Known = {block.variable: Whose.OWN}
        is_open = True
        for self._start in block.body:
            is_open = self._steps([self._start], known, is_open)

    @property
    def changes(self) -> list[Change]:
        return [change for change in self._found if change.target not in self.flags]

    def contests(self) -> list[Change]:
        """The changes that nothing keeps two sides from making to the same thing."""
        return [change for change in self.changes if change.is_open and change.whose == Whose.ANYONES]

    def fields(self, how: str) -> list[m.Field]:
        targets = (change.target for change in self.changes if change.how == how)
        return [target for target in dict.fromkeys(targets) if isinstance(target, m.Field)]

    @cached_property
    def flags(self) -> set[m.Field]:
        """Every side that sets one of these gives the same constant, and none can tell what it was before."""
        program, block = self._program, self._block
        given: dict[m.Field, set[m.Constant | None]] = {}
        for change in self._found:
            if isinstance(change.target, m.Field) and not isinstance(change.target.type, Collection):
                value = m.unconverted(change.step.value) if isinstance(change.step, m.Assign) else None
                given.setdefault(change.target, set()).add(
                    value.value if isinstance(value, m.Const) else None
                )
        steady = [stored for stored, values in given.items() if len(values) == 1 and None not in values]
        parts = list(_reached(program, block.body)) if steady else []
        added = {
            part.target.field
            for part in parts
            if isinstance(part, m.Assign) and isinstance(part.target, m.Read) and not is_claim(part)
        }
        read = _reads(program, block.body) if steady else set()
        return {
            stored
            for stored in steady
            if stored not in added
            and (stored not in read or (not stored.axes and _sets_first(program, block.body, stored)))
        }

    @cached_property
    def takes_turns(self) -> bool:
        """Whether the order of the sides could tell on a local name around the block, which has no copies."""
        parts = list(m.walk(*self._block.body))
        uses = Counter(part.variable for part in parts if isinstance(part, m.Local))
        ways: dict[m.Variable, list[object]] = defaultdict(list)
        for part in parts:
            match part:
                case m.Assign(target=m.Local(variable=variable), operator="="):
                    value = m.unconverted(part.value)
                    ways[variable].append(("sets", value.value) if isinstance(value, m.Const) else None)
                case m.Assign(target=m.Local(variable=variable, type=kind)):
                    commutes = isinstance(kind, Number) or (isinstance(kind, SetOf) and part.operator == "+")
                    ways[variable].append("adds" if commutes else None)
                case m.Builtin(op=ops.TAKE | ops.SHUFFLE, arguments=[m.Local(variable=variable)]):
                    ways[variable].append(None)
        inner = {part.variable for part in parts if isinstance(part, m.Let)}
        return any(
            uses[variable] > len(found) or None in found or len(set(found)) > 1
            for variable, found in ways.items()
            if variable not in inner
        )

    def _whose(self, value: m.Expr, known: _Known) -> Whose:
        match value := m.unconverted(value):
            case m.Local():
                return known.get(value.variable, Whose.ANYONES)
            case m.Read() if value.field is self._actor:
                return known.get(self._actor, Whose.ANYONES)
            case m.New():
                return Whose.OWN
            case m.Ask():
                return min(self._whose(value.options, known), Whose.DEPENDS)
            case m.Builtin(op=ops.TAKE):
                return Whose.DEPENDS
            case m.Call() if value.routine.kind != "value":
                return Whose.DEPENDS
            case m.Call() if self._actor in known and self._actor in self._read_by(value.routine):
                return Whose.DEPENDS
        inner = (self._whose(part, known) for part in m.children(value) if isinstance(part, m.Expr))
        return Whose.DEPENDS if any(inner) else Whose.ANYONES

    def _lets_any_side(self, condition: m.Expr, known: _Known) -> bool:
        def is_open(test: m.Expr) -> bool:
            match test:
                case m.Const():
                    return bool(test.value)
                case m.Binary(operator="<" | "<=" | ">" | ">=", left=m.Read(), right=m.Const()):
                    return True
                case m.Binary(operator="==", left=m.Local(type=Ref()), right=m.Const(value=0)):
                    return True
                # A column that says no in every row, such as that of decks that are never reshuffled.
                case m.Read(field=stored) if self._is_never_yes(stored):
                    return False
            return not self._whose(test, known)

        return all(map(is_open, m.conjuncts(condition)))

    def _is_never_yes(self, stored: m.Field) -> bool:
        if stored.table is None or stored.table.kind != "table" or any(stored.cells.values()):
            return False
        if stored.start and len(stored.cells) < stored.table.size:
            return False
        return stored not in self._assigned

    @cached_property
    def _assigned(self) -> set[m.Field]:
        steps = (part for one in self._program.definitions.values() for part in m.walk(*m.children(one)))
        targets = (step.target for step in steps if isinstance(step, m.Assign))
        return {target.field for target in targets if isinstance(target, m.Read)}

    def _steps(self, steps: Sequence[m.Statement], known: _Known, is_open: bool) -> bool:
        """Gives whether what follows is still open to any side."""
        for step in steps:
            for part in m.really(*(part for part in m.children(step) if isinstance(part, m.Expr))):
                self._effect(part, known, is_open)
            match step:
                case m.Let():
                    known[step.variable] = self._whose(step.value, known)
                case m.Assign(target=m.Local(variable=variable)):
                    if known.get(variable) or self._whose(step.value, known):
                        known[variable] = Whose.DEPENDS
                case m.Assign(target=m.Read() as place) if is_claim(step):
                    self._note(step, place, "claim", known, is_open)
                case m.Assign(target=m.Read() as place, operator="-") if isinstance(place.type, Collection):
                    self._note(step, place, "take", known, is_open and not self._whose(step.value, known))
                case m.If():
                    inside = is_open and self._lets_any_side(step.condition, known)
                    self._steps(step.then, known, inside)
                    self._steps(step.otherwise, known, inside)
                    if any(isinstance(part, m.Return | m.Jump) for part in m.walk(step)):
                        is_open = inside
                case m.For():
                    known[step.variable] = min(self._whose(step.source, known), Whose.DEPENDS)
                    self._steps(step.body, known, is_open and not known[step.variable])
                case m.Loop() | m.Section() | m.Private():
                    self._steps(step.body, known, is_open)
        return is_open

    def _note(
        self,
        step: m.Assign | m.Builtin,
        place: m.Read,
        how: Literal["claim", "draw", "take"],
        known: _Known,
        is_open: bool,
    ) -> None:
        whose = max((self._whose(index, known) for index in place.indices), default=Whose.ANYONES)
        self._found.append(Change(step, place.field, how, whose, is_open, self._start))

    def _effect(self, part: m.Part, known: _Known, is_open: bool) -> None:
        match part:
            case m.Ask():
                known[part.variable] = self._whose(part, known)
            case m.Builtin(op=ops.TAKE | ops.SHUFFLE, arguments=[m.Read() as place]):
                self._note(part, place, "draw" if part.op is ops.TAKE else "claim", known, is_open)
            case m.Reset():
                self._found.append(Change(part, part.stored, "claim", Whose.ANYONES, False, self._start))
            case m.Builtin(op=ops.REMOVE, arguments=[piece]) if table := table_of(piece.type):
                whose = self._whose(piece, known)
                self._found.append(Change(part, table, "take", whose, is_open, self._start))
            case m.Call() if part.routine.kind != "value":
                passed = (self._whose(argument, known) for argument in part.arguments)
                inner: _Known = dict(zip(part.routine.parameters, passed, strict=False))
                inner |= {self._actor: known[self._actor]} if self._actor in known else {}
                self._enter(part.routine, inner, is_open)
            case m.Offer():
                for action in self._program.menus[part.window].actions:
                    inner = {self._actor: self._whose(part.side, known)}
                    for parameter, domain in zip(action.routine.parameters, action.domains, strict=True):
                        inner[parameter] = self._whose(domain, inner)
                    is_free = all(self._lets_any_side(test, inner) for test in action.requirements)
                    self._enter(action.routine, inner, is_open and is_free)

    def _enter(self, routine: m.Routine, known: _Known, is_open: bool) -> None:
        if (visit := (routine, is_open, *known.values())) in self._entered:
            return
        self._entered.add(visit)
        limits = (
            clause.when
            for clause in self._program.clauses(routine)
            if clause.kind in ("forbid", "instead of")
        )
        is_open = is_open and not any(self._whose(limit, known) for limit in limits)
        self._steps(self._program.body(routine), known, is_open)
        for clause in self._program.clauses(routine):
            self._steps(clause.body, known, is_open and self._lets_any_side(clause.when, known))


def joins(program: Program) -> list[object]:
    """How each `simultaneously` block is joined, in terms that are the same for two checks of one text."""
    found: list[object] = []
    for definition in program.definitions.values():
        for block in m.walk(*m.children(definition)):
            if isinstance(block, m.Private) and block.variable:
                sharing = Sharing(program, block)
                found += [{stored.title for stored in sharing.flags}, sharing.takes_turns]
                found += [(one.step.span, one.how, one.whose, one.is_open) for one in sharing.changes]
    return found
