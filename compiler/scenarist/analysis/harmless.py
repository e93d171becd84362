"""Finds the code that is harmless: it cannot fault and rolls no dice, so skipping it changes nothing.

It follows the ranges of numbers, and which rows have been tested for none, through values and queries.
Running into a limit, such as that on work or on the length of any list, is no fault in this sense.
"""

from collections.abc import Callable, Hashable
from functools import reduce
from math import prod
from operator import floordiv, mul

from scenarist.analysis.effects import Analysis, parts_of
from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.program import Program
from scenarist.language.types import (
    LONGEST_LIST,
    UNREACHABLE,
    Collection,
    ListOf,
    Number,
    Ref,
    SetOf,
    Table,
    Type,
)

# What is known beyond the declared types, by `_key`. None where a write could make it untrue.
Known = dict[Hashable, Type] | None
_MONOTONE: dict[str, Callable[[int, int], int]] = {"*": mul, "/": floordiv, "min": min, "max": max}
_DEEPEST_LOOK = 3
_NEED_A_MEMBER = (ops.MIN, ops.MAX, ops.FIRST, ops.LAST, ops.TAKE)


class Faults:
    def __init__(self, program: Program, analysis: Analysis) -> None:
        self._program, self._recursive = program, analysis.recursive
        self._seen: set[m.Part] = set()
        self._risky: set[m.Part] = set()
        # The guarded readings that no test of sight comes before.
        self._unsighted: set[m.Part] = set()
        self._calls: dict[Hashable, tuple[Type, bool]] = {}
        self._depth = 0
        self._faulty: set[m.Routine] = set()
        self._results: dict[m.Routine, list[Type]] = {}
        # For each variable that a value assigns to, all that it may have held so far.
        self._held: dict[m.Variable, Type] = {}
        for callee in analysis.reached:
            if isinstance(callee, m.Routine) and callee.kind == "value":
                self._result(callee)
            else:
                self._search(*parts_of(program, callee))

    def is_harmless(self, part: m.Expr) -> bool:
        """Code that the build never reaches is not looked at, and so is not called harmless."""
        return type(part) in (m.Const, m.Local) or (part in self._seen and part not in self._risky)

    def is_sighted(self, read: m.Read) -> bool:
        """Whether it is only reached once `viewer sees` has held of its cell."""
        return read in self._seen and read not in self._unsighted

    def _call(self, value: m.Routine, kinds: list[Type], result: Type) -> tuple[Type, bool]:
        """A formula that may fault for some numbers may be harmless for those that it is given."""
        formula, given = self._program.formula(value), dict(zip(value.parameters, kinds, strict=True))
        narrower: Known = {
            name: kind for name, kind in given.items() if isinstance(kind, Number) and kind != name.type
        }
        if not self._may_fault(value):
            return result, False
        if formula is None or not narrower or value in self._recursive or self._depth >= _DEEPEST_LOOK:
            return result, True
        if (key := (value, *kinds)) not in self._calls:
            # What holds for this call must not be said of the formula.
            facts, self._seen, self._risky = (self._seen, self._risky), set(), set()
            self._depth += 1
            self._calls[key] = self._type(formula, narrower), formula in self._risky
            self._depth -= 1
            self._seen, self._risky = facts
        kind, is_risky = self._calls[key]
        return kind if isinstance(kind, Number) else result, is_risky

    def _may_fault(self, value: m.Routine) -> bool:
        return value in self._recursive or value in self._faulty

    def _search(self, *parts: m.Part) -> None:
        for part in parts:
            if isinstance(part, m.Expr):
                self._type(part, None)
            else:
                self._search(*m.children(part))

    def _result(self, value: m.Routine) -> Type | None:
        if value not in self._results:
            self._results[value] = []
            for part in m.walk(*self._program.body(value)):
                if isinstance(part, m.Assign) and isinstance(part.target, m.Local):
                    self._held[part.target.variable] = part.target.variable.type
            self._block(self._program.body(value), {}, self._results[value])
            self._faulty.update([] if self._risky.isdisjoint(self._program.body(value)) else [value])
        returned = self._results[value]
        return reduce(_hull, returned) if returned and value not in self._recursive else value.result

    def _note(self, part: m.Part, is_risky: bool) -> None:
        self._seen.add(part)
        if is_risky or (part.CHILDREN and not self._risky.isdisjoint(m.children(part))):
            self._risky.add(part)

    def _block(self, body: m.Block, known: Known, returned: list[Type]) -> None:
        for step in body:
            is_risky = False
            match step:
                case m.Let() if step.variable in self._held:
                    self._held[step.variable] = self._type(step.value, known)
                case m.Let():
                    known = _with(known, step.variable, self._type(step.value, known))
                case m.Assign(target=m.Local(variable=variable)):
                    held, given = self._held[variable], self._type(step.value, known)
                    if step.operator != "=":
                        given = _arithmetic(step.operator, held, given, variable.type)
                        is_risky = isinstance(given, ListOf) or not _fits(given, variable.type)
                    self._held[variable] = variable.type if is_risky else _hull(held, given)
                case m.If():
                    self._type(step.condition, known)
                    self._block(step.then, self._assuming(step.condition, True, known), returned)
                    self._block(step.otherwise, self._assuming(step.condition, False, known), returned)
                    if step.then and isinstance(step.then[-1], m.Return | m.Jump):
                        known = self._assuming(step.condition, False, known)
                case m.For() | m.Loop():
                    for part in m.walk(*step.body):
                        if isinstance(part, m.Assign) and isinstance(part.target, m.Local):
                            self._held[part.target.variable] = part.target.variable.type
                    inside = (
                        self._members(step.variable, step.source, known) if isinstance(step, m.For) else known
                    )
                    self._block(step.body, inside, returned)
                case m.Return(value=m.Expr() as value):
                    returned.append(self._type(value, known))
                case m.Jump():
                    pass
                case _:
                    self._search(step)
                    is_risky = True
            self._note(step, is_risky)

    def _type(self, part: m.Expr, known: Known) -> Type:
        """The narrowest type that is sure to hold the expression's value."""
        if isinstance(part, m.Const):
            is_figure = isinstance(part.type, Number) and isinstance(part.value, int)
            return Number(part.value, part.value) if is_figure and isinstance(part.value, int) else part.type
        if isinstance(part, m.Local) and part.variable in self._held:
            return part.type if known is None else self._held[part.variable]
        kind, is_risky = self._worked_out(part, known)
        # What the seats make of a value hangs on which secrets it reads.
        is_heeded = isinstance(part, m.Read | m.Recalled) and bool(part.use) and not part.guarded
        self._note(part, is_risky or is_heeded)
        return known.get(self._key(part), kind) if known else kind

    def _worked_out(self, part: m.Expr, known: Known) -> tuple[Type, bool]:
        match part:
            case m.Binary(operator="and" | "or"):
                self._type(part.left, known)
                self._type(part.right, self._assuming(part.left, part.operator == "and", known))
                return part.type, False
            case m.Conditional():
                self._type(part.condition, known)
                then = self._type(part.then, self._assuming(part.condition, True, known))
                otherwise = self._type(part.otherwise, self._assuming(part.condition, False, known))
                return _hull(then, otherwise) if isinstance(part.type, Number | Ref) else part.type, False
            case m.Query():
                known = self._members(part.variable, part.source, known)
                if part.where:
                    self._type(part.where, known)
                each = part.each and self._type(part.each, self._assuming(part.where, True, known))
                if isinstance(each, Number) and isinstance(part.type, ListOf):
                    return ListOf(each, part.type.most), False
                return part.type, False
            case m.Ranked():
                known = self._members(part.variable, part.source, known)
                for rank in part.ranks:
                    self._type(rank, known)
                return part.type, False
            case m.Search():
                for given in filter(None, (part.start, part.goal, part.within)):
                    self._type(given, known)
                known = self._members(part.step, part.steps, known)
                self._type(part.to, known)
                cost = part.cost and self._type(part.cost, self._present(part.to, known))
                assert isinstance(part.start.type, SetOf)
                is_dear = isinstance(cost, Number) and cost.high * part.start.type.most >= UNREACHABLE
                return part.type, is_dear and part.goal is not None
            case m.Read(guarded=True) if not (known and (ops.SEES, self._key(part)) in known):
                self._unsighted.add(part)
            case m.Supposing():
                # Nothing that is known of this world holds in that one.
                self._search(*part.steps)
                self._type(part.value, None)
                return part.type, True
            case m.Ask():
                self._search(*(advice for tactic in part.tactics for advice in m.children(tactic)))
        return self._from_operands(
            part, [self._type(c, known) for c in m.children(part) if isinstance(c, m.Expr)]
        )

    def _from_operands(self, part: m.Expr, kinds: list[Type]) -> tuple[Type, bool]:
        match part, kinds:
            case m.Read(), _:
                may_be_none = any(isinstance(kind, Ref) and kind.optional for kind in kinds)
                kind = part.type if may_be_none else part.field.type
                return kind, part in self._unsighted or (may_be_none and not part.lenient)
            case m.Binary(type=Number()), [left, Number() as right]:
                by_zero = part.operator in ("/", "mod") and right.low <= 0 <= right.high
                return _arithmetic(part.operator, left, right, part.type), by_zero
            case m.Convert(), [kind]:
                fits = _fits(kind, part.type)
                return kind if fits and isinstance(kind, Number) else part.type, not fits
            case m.Call(routine=called), _ if called.kind == "value":
                return self._call(called, kinds, self._result(called) or part.type)
            case m.Builtin(op=ops.SUM), [ListOf(Number(low, high), most)] if most < LONGEST_LIST:
                return Number(min(low, 0) * most, max(high, 0) * most), False
            case m.Builtin(op=ops.MIN | ops.MAX), [ListOf(element), default]:
                return _hull(element, default), False
            case m.Builtin(op=ops.LOOKUP, type=Ref(grid)), _ if _is_on_grid(grid, kinds):
                return Ref(grid), False
            case m.Builtin(op=ops.ABS), [Number(low, high)]:
                return Number(0, max(-low, high)), False
            case m.Builtin(
                op=ops.SEES | ops.KNOWS, arguments=[_, m.Read(field=m.Field(seen_by=m.Routine() as rule))]
            ), _:
                self._result(rule)
                return part.type, self._may_fault(rule)
            case m.Builtin(op=op), _:
                may_give_none = op in _NEED_A_MEMBER and isinstance(part.type, Ref)
                return part.type, not (may_give_none or op.harmless)
        return part.type, isinstance(part, m.Call | m.Ask | m.Several | m.Offer | m.New | m.Weighed)

    def _members(self, variable: m.Variable, things: m.Expr, known: Known) -> Known:
        """What is known of each of the things. Nothing is written while a query runs."""
        kind = self._type(things, known)
        known = _with(known or {}, variable, kind.element if isinstance(kind, Collection) else variable.type)
        while isinstance(things, m.Query | m.Ranked) and things.variable is variable:
            known = self._assuming(things.where if isinstance(things, m.Query) else None, True, known)
            things = things.source
        return known

    def _assuming(self, test: m.Expr | None, holds: bool, known: Known) -> Known:
        match test:
            case m.Builtin(op=ops.NOT, arguments=[inner]):
                return self._assuming(inner, not holds, known)
            case m.Builtin(op=ops.SEES, arguments=[m.Builtin(op=ops.VIEWER), m.Read() as read]) if holds:
                return _with(known, (ops.SEES, self._key(read)), test.type)
            case m.Binary(operator="and" | "or") if holds == (test.operator == "and"):
                return self._assuming(test.right, holds, self._assuming(test.left, holds, known))
            case m.Binary(operator="==" | "!="):
                is_equal = holds == (test.operator == "==")
                for one, other in ((test.left, test.right), (test.right, test.left)):
                    is_none = isinstance(other, m.Const) and not other.value
                    is_row = isinstance(other.type, Ref) and not other.type.optional
                    if is_row if is_equal else is_none:
                        return self._present(one, known)
        return known

    def _present(self, row: m.Expr, known: Known) -> Known:
        return _with(known, self._key(row), Ref(row.type.table)) if isinstance(row.type, Ref) else known

    def _key(self, part: m.Expr) -> Hashable:
        """Equal for expressions that are sure to have the same value, while no field is written."""
        match part:
            case m.Local() if part.variable not in self._held:
                return part.variable
            case m.Const():
                return part.value
            case m.Read():
                return (part.field, *map(self._key, part.indices))
            case m.Call():
                return (part.routine, *map(self._key, part.arguments))
            case m.Convert(type=Ref()):
                return self._key(part.value)
        return object()


def is_plain(key: m.Expr) -> bool:
    """Whether its form alone shows it to be harmless, wherever it stands."""
    if isinstance(key, m.Read):
        known = key.lenient or not any(isinstance(i.type, Ref) and i.type.optional for i in key.indices)
        return known and not key.guarded and all(is_plain(index) for index in key.indices)
    return isinstance(key, m.Local | m.Const)


def _is_on_grid(grid: Table, figures: list[Type]) -> bool:
    is_whole = len(grid.points) == prod(axis.high - axis.low + 1 for axis in grid.axes)
    return is_whole and all(map(_fits, figures, (Number(axis.low, axis.high) for axis in grid.axes)))


def _with(known: Known, key: Hashable, kind: Type) -> Known:
    return None if known is None else {**known, key: kind}


def _hull(one: Type, other: Type) -> Type:
    match one, other:
        case Number(), Number():
            return one.joined(other)
        case Ref(), Ref():
            return one if one.optional else other
        case ListOf(), ListOf():
            return ListOf(_hull(one.element, other.element), max(one.most, other.most))
    return one


def _fits(have: Type, wanted: Type) -> bool:
    match have, wanted:
        case Number(), Number():
            return wanted.covers(have)
        case Ref(), Ref():
            return wanted.optional or not have.optional
        case ListOf() | SetOf(), ListOf():
            return have.most <= wanted.most and _fits(have.element, wanted.element)
    return True


def _arithmetic(sign: str, left: Type, right: Type, declared: Type) -> Type:
    match sign, left, right:
        case "+", Number(), Number():
            return Number(left.low + right.low, left.high + right.high)
        case "-", Number(), Number():
            return Number(left.low - right.high, left.high - right.low)
        case "*" | "min" | "max" | "/", Number(), Number() if sign != "/" or right.low > 0:
            ends = [_MONOTONE[sign](a, b) for a in (left.low, left.high) for b in (right.low, right.high)]
            return Number(min(ends), max(ends))
    return declared
