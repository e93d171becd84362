"""Finds the rules, spells and actions that cannot come into play in one set-up.

It runs the woven tree on sets of values in place of values, until no field can gain another. It may take the
impossible for possible, but never the reverse.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from functools import cache, partial
from itertools import product

from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.evaluator import OPERATORS
from scenarist.language.program import Menu, Program
from scenarist.language.types import TRUTH, Collection, Ref, SetOf, Type

# What a value may be, or what a set or list may hold. None is any number or text.
Values = frozenset[int] | None
Indices = tuple[Values, ...]
Locals = dict[m.Variable, Values]

_NOTHING: frozenset[int] = frozenset()
_NO, _YES, _EITHER = frozenset({0}), frozenset({1}), frozenset({0, 1})
# Up to this many, the members of a query and pairs of figures are tried one by one.
_FEW = 100
_SIGNS = ("+", "-", "*", "<", "<=", ">", ">=")
_PICKS = (ops.FIRST, ops.LAST, ops.ONLY, ops.NTH, ops.RANDOM, ops.TAKE)


def absent(program: Program) -> set[int]:
    """The numbers of those counters of a woven program that no game can add to."""
    survey = _Survey(program)
    while program.play and program.play not in survey.results:
        survey.call(program.play, [])
        grown, survey.grown = survey.grown, set()
        survey.results = {key: known for key, known in survey.results.items() if grown.isdisjoint(known[1])}
    if program.scoring is not None:
        survey.call(program.scoring, [_any(one.type) for one in program.scoring.parameters])
    unreached = {n for n, counter in enumerate(program.counters or ()) if not counter.standing}
    return unreached - survey.counters


def _union(*groups: Values) -> Values:
    known = [group for group in groups if group is not None]
    return _NOTHING.union(*known) if len(known) == len(groups) else None


def _may(values: Values, figure: int) -> bool:
    return values is None or figure in values


def _of(constant: m.Constant) -> Values:
    if isinstance(constant, str):
        return None
    return frozenset(constant if isinstance(constant, tuple) else [constant])


@cache
def _rows(first: int, last: int) -> Values:
    return frozenset(range(first, last + 1))


def _any(kind: Type | None) -> Values:
    one = kind.element if isinstance(kind, Collection) else kind
    if isinstance(one, Ref):
        return _rows(int(not one.optional), one.table.size)
    return _EITHER if one == TRUTH else None


def _widened(kind: Type, before: Values, more: Values) -> Values:
    """Numbers could grow for ever."""
    return None if _any(kind) is None else _union(before, more)


class _Survey:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._actions = {c.name: n for n, c in enumerate(program.counters or ()) if c.kind == "action"}
        self.counters: set[int] = set()
        # What is written to each field, by the indices that it is written at.
        self._written: dict[m.Field, dict[Indices, Values]] = {program.actor: {(): _any(program.actor.type)}}
        self.grown: set[m.Field] = set()
        self._cells: dict[m.Field, dict[Indices, Values]] = {}
        self._passed: dict[m.Variable, Values] = {}
        # The result of each call, and the fields that it read on the way.
        self.results: dict[object, tuple[Values, set[m.Field]]] = {}
        self._reads: set[m.Field] = set()
        self._open: list[m.Routine] = []

    def _write(self, stored: m.Field, indices: Indices, values: Values) -> None:
        cells = self._written.setdefault(stored, {})
        before = cells.get(indices, _NOTHING)
        cells[indices] = _widened(stored.type, before, values)
        if cells[indices] != before:
            self.grown.add(stored)
            self._cells.pop(stored, None)

    def _once(self, key: object, kind: Type | None, work_out: Callable[[], Values]) -> Values:
        if key not in self.results:
            outer, self._reads = self._reads, set()
            self.results[key] = _any(kind), self._reads
            self.results[key], self._reads = (work_out(), self._reads), outer
        values, reads = self.results[key]
        self._reads |= reads
        return values

    def call(self, routine: m.Routine, arguments: list[Values]) -> Values:
        names, passed = dict(zip(routine.parameters, arguments, strict=True)), self._passed
        for name, values in names.items():
            if routine in self._open:
                names[name] = _any(name.type)
            elif routine.kind != "value":
                names[name] = passed[name] = _widened(name.type, passed.get(name, _NOTHING), values)

        def result() -> Values:
            returns: list[Values] = []
            self._open.append(routine)
            self._steps(self._program.body(routine), names, returns)
            self._open.pop()
            return _union(*returns)

        return self._once((routine, *names.values()) if names else routine, routine.result, result)

    def _steps(self, steps: m.Block, names: Locals, returns: list[Values]) -> bool:
        """Gives whether what follows them can be reached."""
        for step in steps:
            match step:
                case m.If():
                    holds = self._value(step.condition, names)
                    ways = (step.then, 1), (step.otherwise, 0)
                    if not sum(self._steps(way, names, returns) for way, n in ways if _may(holds, n)):
                        return False
                case m.Return():
                    returns += [self._value(step.value, names)] if step.value else []
                    return False
                case m.Jump():
                    return False
                case m.Let():
                    names[step.variable] = self._value(step.value, names)
                case m.Assign():
                    self._assign(step, names)
                case m.Perform():
                    self._value(step.effect, names)
                case m.Section():
                    self._steps(step.body, names, returns)
                case m.Loop():
                    self._rounds(step.body, names, returns)
                case m.For() | m.Private():
                    members = self._value(step.source if isinstance(step, m.For) else step.sides, names)
                    if step.variable:
                        names[step.variable] = members
                    if members != _NOTHING:
                        self._rounds(step.body, names, returns)
                    if isinstance(step, m.Private):
                        self.call(self._program.settle, [])
        return True

    def _rounds(self, body: m.Block, names: Locals, returns: list[Values]) -> None:
        while True:
            before = dict(names)
            self._steps(body, names, returns)
            if before.items() <= names.items():
                return

    def _assign(self, step: m.Assign, names: Locals) -> None:
        target, values = step.target, self._value(step.value, names)
        if step.operator == "-" and isinstance(target.type, Collection):
            values = _NOTHING
        if isinstance(target, m.Read):
            self._write(target.field, tuple(self._value(index, names) for index in target.indices), values)
        else:
            names[target.variable] = _widened(target.type, self._value(target, names), values)

    def _all(self, conditions: Iterable[m.Expr | None], names: Locals) -> bool:
        return all(one is None or _may(self._value(one, names), 1) for one in conditions)

    def _value(self, part: m.Expr, names: Locals) -> Values:
        match part:
            case m.Local():
                return names[part.variable] if part.variable in names else _any(part.type)
            case m.Const():
                return _of(part.value)
            case m.Read():
                return self._read(part, tuple([self._value(index, names) for index in part.indices]))
            case m.Binary():
                return self._binary(part, names)
            case m.Call():
                return self.call(part.routine, [self._value(one, names) for one in part.arguments])
            case m.Builtin():
                return self._builtin(part, [self._value(one, names) for one in part.arguments])
            case m.Conditional():
                holds, ways = self._value(part.condition, names), ((part.then, 1), (part.otherwise, 0))
                return _union(*(self._value(way, names) for way, n in ways if _may(holds, n)))
            case m.Convert():
                values = self._value(part.value, names)
                is_required = isinstance(part.type, Ref) and not part.type.optional
                return values - _NO if values and is_required else values
            case m.Query():
                return self._query(part, names)
            case m.Ranked():
                names[part.variable] = members = self._value(part.source, names)
                for rank in part.ranks:
                    self._value(rank, names)
                return members
            case m.Supposing():
                self._steps(part.steps, names, [])
                return self._value(part.value, names)
            case m.Several():
                names[part.whole] = names[part.member] = members = self._value(part.source, names)
                for inner in m.children(part)[1:]:
                    assert isinstance(inner, m.Expr)
                    self._value(inner, names)
                # Even with nothing to pick from, there may be the empty selection.
                return members or _any(part.type)
            case m.Ask(options=m.Several()):
                self._value(part.chooser, names)
                names[part.variable] = self._value(part.options, names)
                return _EITHER
            case m.Ask():
                self._value(part.chooser, names)
                options = self._value(part.options, names)
                names[part.variable] = _union(options, _NO)
                return _NO if options == _NOTHING else _EITHER
            case m.Offer():
                self._once(part.window, None, partial(self._offer, self._program.menus[part.window]))
            case m.New():
                for stored, value in zip(part.fields, part.values, strict=True):
                    self._write(stored, (), self._value(value, names))
                return _any(part.type)
        for child in m.children(part):
            assert isinstance(child, m.Expr)
            self._value(child, names)
        return _any(part.type)

    def _read(self, read: m.Read, indices: Indices) -> Values:
        stored = read.field
        self._reads.add(stored)
        known = self._cells.setdefault(stored, {})
        if indices not in known:
            rows = [(index or _NOTHING) - _NO for index in indices]
            starts = {value for key, value in stored.cells.items() if all(map(operator.contains, rows, key))}
            if stored.start is not None and any(key not in stored.cells for key in product(*rows)):
                starts.add(stored.start)
            written = [
                values
                for at, values in self._written.get(stored, {}).items()
                if not any(ours.isdisjoint(theirs or ()) for ours, theirs in zip(rows, at, strict=False))
            ]
            known[indices] = _union(*map(_of, starts), *written)
        values = known[indices]
        # A piece that is removed leaves none behind.
        is_piece = isinstance(stored.type, Ref) and stored.type.table.kind == "piece"
        is_lost = is_piece or (read.lenient and any(_may(index, 0) for index in indices))
        return _union(values, _NO) if is_lost else values

    def _binary(self, part: m.Binary, names: Locals) -> Values:
        sign, left = part.operator, self._value(part.left, names)
        if sign in ("and", "or"):
            goes_on = _YES if sign == "and" else _NO
            left = _EITHER if left is None else left
            return _union(left - goes_on, self._value(part.right, names)) if left & goes_on else left
        right = self._value(part.right, names)
        if left is None or right is None:
            return _any(part.type)
        if sign in ("==", "!="):
            same = _NO if left.isdisjoint(right) else _YES if len(left) == len(right) == 1 else _EITHER
            return same if sign == "==" else frozenset(1 - answer for answer in same)
        if sign in _SIGNS and len(left) * len(right) <= _FEW:
            return frozenset(int(OPERATORS[sign](*pair)) for pair in product(left, right))
        return _any(part.type)

    def _query(self, query: m.Query, names: Locals) -> Values:
        members, found = self._value(query.source, names), []
        kind = query.variable.type
        is_alike = isinstance(kind, Ref) and kind.table.kind == "piece"
        one_by_one = members is not None and len(members) <= (0 if is_alike else _FEW)
        for some in [frozenset({member}) for member in members or ()] if one_by_one else [members]:
            names[query.variable] = some
            if self._all([query.where], names):
                found.append(self._value(query.each, names) if query.each else some)
        return _union(*found)

    def _builtin(self, call: m.Builtin, values: list[Values]) -> Values:
        first = values[0] if values else None
        match call.op:
            case ops.RAN | ops.APPLIED if isinstance(call, m.Ran | m.Applied):
                self.counters.add(call.counter)
                return _YES
            case ops.LIST | ops.JOIN:
                return _union(*values)
            case ops.WITHOUT:
                return first
            case ops.NOT if first is not None:
                return frozenset(int(not answer) for answer in first)
            case ops.SINGLE if first is not None:
                return first - _NO
            case ops.ANY | ops.COUNT if first == _NOTHING:
                return _NO
            case ops.COUNT if first is not None and isinstance(call.arguments[0].type, SetOf):
                return _rows(0, len(first))
            case ops.IN if first is not None and values[1] is not None and first.isdisjoint(values[1]):
                return _NO
            case op if op in _PICKS and isinstance(call.arguments[0].type, Collection):
                return _union(first, _NO)
        return _any(call.type)

    def _offer(self, window: Menu) -> None:
        self._all([window.may_pass], {})
        for action in window.actions:
            names: Locals = {}
            for parameter, domain in zip(action.routine.parameters, action.domains, strict=True):
                names[parameter] = self._value(domain, names)
            given = [names[parameter] for parameter in action.routine.parameters]
            # A requirement may be tested before the parameters that it does not name.
            if sum(not self._all([one], names) for one in action.requirements) or _NOTHING in given:
                continue
            self.counters.add(self._actions[action.routine.name])
            self.call(action.routine, given)
            for decide in window.decides:
                if decide.action is action.routine:
                    self._all([decide.applies, decide.when], names)
        self.call(self._program.settle, [])
