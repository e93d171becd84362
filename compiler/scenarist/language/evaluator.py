"""Works out expressions and values outside the engines: at set-up, for constants, and for `why`.

By itself it knows no game, so it can work out only what reads nothing. A subclass says what fields hold.
"""

from __future__ import annotations

import heapq
import operator
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import islice, repeat
from math import inf

from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.ops import Members
from scenarist.language.order import Order, order_of
from scenarist.language.tree import Constant
from scenarist.language.types import LARGEST, UNREACHABLE, ListOf, Number, Ref, SetOf, Type, table_of
from scenarist.support.limits import MOST_ROUNDS

Bound = dict[m.Variable, Constant]
OPERATORS: dict[str, Callable[[int, int], int]] = {
    **{"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.floordiv, "mod": operator.mod},
    **{"==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le},
    **{">": operator.gt, ">=": operator.ge, "min": min, "max": max, "at least": max, "at most": min},
}
_MEMBERS_A_STEP = 16
_BY_ZERO = "This divides by zero.", "Divide by another figure."


class Unworkable(Exception):
    def __init__(self, part: m.Part, message: str = "", hint: str = "") -> None:
        self.part, self.message, self.hint = part, message, hint


class Faulty(Unworkable):
    """In play, this would be a fault."""


class OutOfReach(Unworkable):
    """This needs more of a game than the evaluator has."""


class TooLong(Unworkable):
    """The evaluator's steps are spent."""


class Hidden(Exception):
    """The asker may not know this, though the game does. The size of a hidden set or list is public."""

    def __init__(self, count: int | None = None) -> None:
        self.count = count


@dataclass(frozen=True)
class Run:
    """How a block came out: the step that left it, and the conditions of the `if`s that led there."""

    exit: m.Return | m.Jump
    result: Constant = 0
    path: tuple[m.Expr, ...] = ()


@dataclass
class Working:
    """A value, stage by stage."""

    bound: Bound
    result: Constant = 0
    # None if a rule has set the value outright.
    base: Run | None = None
    # Each clause that applied, with its amount and the value after it.
    applied: list[tuple[m.Clause, Constant, Constant]] = field(default_factory=list)


class Evaluator:
    def __init__(self, most_steps: int) -> None:
        self._steps_left = most_steps
        self._results: dict[tuple[m.Routine, tuple[Constant, ...]], Constant] = {}
        self._orders: dict[m.Routine, Order] = {}

    # What a subclass may know

    def cell(self, read: m.Read, rows: Members) -> Constant:
        raise OutOfReach(read)

    def rows(self, everything: m.Everything) -> Members:
        if everything.table.kind == "piece":
            raise OutOfReach(everything)
        return tuple(range(1, everything.table.size + 1))

    def definition(self, routine: m.Routine) -> m.Definition | None:
        return None

    def unusual(self, call: m.Builtin, bound: Bound) -> Constant:
        """A built-in that has no meaning of its own."""
        raise OutOfReach(call)

    # Expressions

    def value(self, part: m.Expr, bound: Bound) -> Constant:
        if isinstance(part, m.Const):
            return part.value
        if isinstance(part, m.Local):
            if part.variable not in bound:
                raise OutOfReach(part)
            return bound[part.variable]
        result = self._value(part, bound)
        self._spend(part, 1 + (len(result) // _MEMBERS_A_STEP if type(result) is tuple else 0))
        return int(result) if type(result) is bool else result

    def figure(self, part: m.Expr, bound: Bound) -> int:
        return _figure(self.value(part, bound))

    def members(self, part: m.Expr, bound: Bound) -> Members:
        return _members(self.value(part, bound))

    def _spend(self, part: m.Part, steps: int) -> None:
        self._steps_left -= steps
        if self._steps_left < 0:
            raise TooLong(part)

    def _value(self, part: m.Expr, bound: Bound) -> Constant:
        match part:
            case m.Binary(operator="and" | "or"):
                tests = (partial(self.value, test, bound) for test in (part.left, part.right))
                is_or = part.operator == "or"
                return _settled(tests, by=is_or) == is_or
            case m.Binary():
                return _calculated(
                    part, part.operator, self.figure(part.left, bound), self.figure(part.right, bound)
                )
            case m.Read():
                try:
                    return self._read(part, bound)
                except Hidden:
                    raise Hidden from None
            case m.Conditional():
                return self.value(part.then if self.value(part.condition, bound) else part.otherwise, bound)
            case m.Convert():
                return converted(part, self.value(part.value, bound))
            case m.Everything():
                return self.rows(part)
            case m.Query():
                return _shaped(part.type, tuple(self._query(part, bound)))
            case m.Ranked():
                return self._ranked(part, bound)
            case m.Search():
                return self._search(part, bound)
            case m.Call() if self.definition(part.routine) is not None:
                key = part.routine, tuple([self.value(argument, bound) for argument in part.arguments])
                if key not in self._results:
                    self._results[key] = self.working(*key).result
                return self._results[key]
            case m.Builtin():
                return self._builtin(part, bound)
        raise OutOfReach(part)

    def _read(self, read: m.Read, bound: Bound) -> Constant:
        rows = tuple([self.figure(index, bound) for index in read.indices])
        if 0 not in rows:
            return self.cell(read, rows)
        if not read.lenient:
            raise Faulty(read, f"This is none, so it has no '{read.field.name}'.", "Test for none first.")
        return 0

    def _lazily(self, things: m.Expr, bound: Bound) -> Iterable[int]:
        return self._query(things, bound) if isinstance(things, m.Query) else self.members(things, bound)

    def _some(self, things: m.Expr, bound: Bound) -> Iterable[int]:
        """For a reader that may stop early."""
        return self.members(things, bound) if m.tests_pieces(things) else self._lazily(things, bound)

    def _query(self, query: m.Query, bound: Bound) -> Iterator[int]:
        inner = dict(bound)
        for member in self._lazily(query.source, bound):
            inner[query.variable] = member
            self._spend(query, 1)
            if query.where is not None and not self.value(query.where, inner):
                continue
            if query.each is None:
                yield member
            elif query.flatten:
                yield from self._lazily(query.each, inner)
            else:
                yield self.figure(query.each, inner)

    def _ranked(self, ranked: m.Ranked, bound: Bound) -> Members:
        scored = [
            ([self.figure(rank, {**bound, ranked.variable: one}) for rank in ranked.ranks], one)
            for one in self.members(ranked.source, bound)
        ]
        if ranked.sort:
            return tuple(one for _, one in sorted(scored, key=lambda pair: pair[0]))
        best = max((ranks for ranks, _ in scored), default=None)
        return tuple(one for ranks, one in scored if ranks == best)

    def _search(self, search: m.Search, bound: Bound) -> Constant:
        goals = set(self.members(search.goal, bound)) if search.goal else set()
        budget = self.figure(search.within, bound) if search.within else inf
        queue, reached = [(0, place) for place in self.members(search.start, bound)], set[int]()
        inner = dict(bound)
        while queue:
            spent, place = heapq.heappop(queue)
            if place in goals and spent >= UNREACHABLE:
                raise Faulty(search, f"This route costs {spent:,}, which is too much.", "Use smaller costs.")
            if place in goals:
                return spent
            if place in reached:
                continue
            reached.add(place)
            inner[search.here] = place
            for way in self.members(search.steps, inner) if spent < budget else ():
                inner[search.step] = way
                self._spend(search, 1)
                if (there := self.figure(search.to, inner)) and there not in reached:
                    total = spent + (self.figure(search.cost, inner) if search.cost else 1)
                    if total <= budget:
                        heapq.heappush(queue, (total, there))
        return UNREACHABLE if search.goal else tuple(sorted(reached))

    def _builtin(self, call: m.Builtin, bound: Bound) -> Constant:
        match call.op, call.arguments:
            case ops.IN, (member, things):
                return self.contains(things, self.figure(member, bound), bound)
            case ops.ANY, (m.Query(where=m.Expr() as where, each=None) as query,):
                with suppress(Hidden):
                    return any(True for _ in self._some(query, bound))
                cases = ({**bound, query.variable: one} for one in self.members(query.source, bound))
                return _settled((partial(self.value, where, case) for case in cases), by=True)
            case ops.COUNT | ops.ANY, (m.Read() as read,):
                size = self._size(read, bound)
                return size if call.op is ops.COUNT else size > 0
            case ops.MIN | ops.MAX, (numbers, default):
                # The default is worked out only if it is needed.
                figures = self.members(numbers, bound)
                return (
                    (min if call.op is ops.MIN else max)(figures) if figures else self.value(default, bound)
                )
            case ops.LOOKUP, figures if grid := table_of(call.type):
                return grid.points.get(tuple(self.figure(one, bound) for one in figures), 0)
        if call.op.meaning is None:
            return self.unusual(call, bound)
        given = self._arguments(call, bound)
        self._spend(call, sum(len(one) for one in given if type(one) is tuple) // _MEMBERS_A_STEP)
        result = call.op.meaning(*given)
        if result is None and call.op is ops.RANGE:
            raise TooLong(call)
        if result is None and (call.op is ops.NTH or not isinstance(call.type, Ref)):
            raise Faulty(call, "There is no such member to pick.", "Test with count(...) first.")
        return _shaped(call.type, result) if isinstance(result, tuple) else result or 0

    def _arguments(self, call: m.Builtin, bound: Bound) -> list[Constant]:
        if call.op.reads:
            return [tuple(islice(self._some(call.arguments[0], bound), call.op.reads))]
        if call.op is ops.POSITION:
            sought, seen = self.figure(call.arguments[0], bound), list[int]()
            for member in self._some(call.arguments[1], bound):
                seen.append(member)
                if member == sought:
                    break
            return [sought, tuple(seen)]
        return [self.value(argument, bound) for argument in call.arguments]

    def _size(self, read: m.Read, bound: Bound) -> int:
        try:
            return len(_members(self._read(read, bound)))
        except Hidden as hidden:
            if hidden.count is None:
                raise
            return hidden.count

    def contains(self, things: m.Expr, member: int, bound: Bound) -> bool:
        """Of a query that only filters, just this member is tested."""
        match things:
            case m.Builtin(op=ops.RANGE, arguments=(low, high)):
                return member in range(self.figure(low, bound), self.figure(high, bound) + 1)
            case m.Query(where=where, each=None):
                is_among = self.contains(things.source, member, bound)
                return is_among and (
                    where is None or bool(self.value(where, {**bound, things.variable: member}))
                )
            case m.Call() if body := self.plain_body(things.routine):
                with suppress(Hidden):
                    return member in self.members(things, bound)
                # Some other member may be all that is hidden.
                given = (self.value(argument, bound) for argument in things.arguments)
                return self.contains(body, member, dict(zip(things.routine.parameters, given, strict=True)))
        return member in self._some(things, bound)

    # Values and their rules

    def plain_body(self, routine: m.Routine) -> m.Expr | None:
        """The one expression of a value that no rule touches."""
        match self.definition(routine):
            case m.Definition(body=(m.Return(value=body), *_), clauses=()):
                return body
        return None

    def order(self, routine: m.Routine) -> Order:
        if routine not in self._orders:
            self._orders[routine] = order_of((self.definition(routine) or m.Definition()).clauses)
        return self._orders[routine]

    def working(self, routine: m.Routine, arguments: Iterable[Constant]) -> Working:
        order, bound = self.order(routine), dict(zip(routine.parameters, arguments, strict=True))
        # A block may assign to its parameters, which its rules do not see.
        found = Working(dict(bound))

        def start() -> Constant:
            for clause, amount in self._amounts(order.instead, bound):
                found.result = amount
                found.applied.append((clause, amount, amount))
                return amount
            found.base = self.run((self.definition(routine) or m.Definition()).body, found.bound)
            found.result = found.base.result if found.base else 0
            return found.result

        def escapes(clause: m.Clause, holds: m.Expr) -> bool:
            if is_banned := self.value(holds, bound):
                found.bound, found.result = bound, 0
                found.applied.append((clause, 0, 0))
            return not is_banned

        if order.bans:
            # One sure "no" settles it, even if the rest is hidden.
            _settled([start, *(partial(escapes, ban.clause, ban.holds) for ban in order.bans)], by=False)
        else:
            start()
            self._modify(routine, order, bound, found)
        return found

    def _amounts(self, clauses: Iterable[m.Clause], bound: Bound) -> Iterator[tuple[m.Clause, Constant]]:
        for clause in clauses:
            if clause.value is not None and self.value(clause.when, bound):
                yield clause, self.value(clause.value, bound)

    def _modify(self, routine: m.Routine, order: Order, bound: Bound, found: Working) -> None:
        def note(clause: m.Clause, amount: Constant, result: Constant) -> None:
            found.result = result
            found.applied.append((clause, amount, result))

        for clause, amount in self._amounts(order.sums, bound):
            note(clause, amount, changed(clause.when, routine.result, found.result, clause.kind, amount))
        unscaled, factors, multipliers, rounds_up = found.result, list[int](), 0, False
        for clause, amount in self._amounts(order.scales, bound):
            factors.append(_figure(amount))
            multipliers, rounds_up = multipliers + (clause.kind == "*"), rounds_up or clause.kind == "/ up"
            if (result := ops.scaled(_figure(unscaled), rounds_up, multipliers, *factors)) is None:
                raise Faulty(clause.when, *_BY_ZERO)
            note(clause, amount, result)
        for clause, amount in self._amounts(order.limits, bound):
            note(clause, amount, OPERATORS[clause.kind](_figure(found.result), _figure(amount)))

    # Steps

    def run(self, steps: m.Block, bound: Bound) -> Run | None:
        """None if the steps run to their end."""
        for step in steps:
            self._spend(step, 1)
            if (outcome := self._step(step, bound)) is not None:
                return outcome
        return None

    def _step(self, step: m.Statement, bound: Bound) -> Run | None:
        match step:
            case m.Let(variable=variable) | m.Assign(target=m.Local(variable=variable), operator="="):
                bound[variable] = self.value(step.value, bound)
            case m.Assign(target=m.Local(variable=variable)):
                amount = self.value(step.value, bound)
                bound[variable] = changed(step, step.target.type, bound[variable], step.operator, amount)
            case m.If():
                outcome = self.run(step.then if self.value(step.condition, bound) else step.otherwise, bound)
                return outcome and Run(outcome.exit, outcome.result, (step.condition, *outcome.path))
            case m.For():
                return self._rounds(
                    step, ({step.variable: one} for one in self.members(step.source, bound)), bound
                )
            case m.Loop():
                return self._rounds(step, repeat({}), bound)
            case m.Section():
                outcome = self.run(step.body, bound)
                return (
                    None
                    if outcome and isinstance(outcome.exit, m.Jump) and outcome.exit.to == "leave"
                    else outcome
                )
            case m.Jump():
                return Run(step)
            case m.Return():
                return Run(step, self.value(step.value, bound) if step.value else 0)
            case m.Perform():
                self.value(step.effect, bound)
            case _:
                raise OutOfReach(step)
        return None

    def _rounds(self, loop: m.For | m.Loop, rounds: Iterable[Bound], bound: Bound) -> Run | None:
        for names in rounds:
            self._spend(loop, 1)
            bound.update(names)
            match outcome := self.run(loop.body, bound):
                case Run(exit=m.Return() | m.Jump(to="leave")):
                    return outcome
                case Run(exit=m.Jump(to="break")):
                    break
        return None


def _figure(held: Constant) -> int:
    if not isinstance(held, int):
        raise TypeError(held)
    return held


def _members(held: Constant) -> Members:
    if not isinstance(held, tuple):
        raise TypeError(held)
    return held


def _shaped(kind: Type | None, members: Members) -> Members:
    return tuple(sorted(set(members) - {0})) if isinstance(kind, SetOf) else members


def _calculated(part: m.Part, sign: str, left: int, right: int) -> int:
    if right == 0 and sign in ("/", "mod"):
        raise Faulty(part, *_BY_ZERO)
    if abs(result := OPERATORS[sign](left, right)) >= 2**63:
        raise Faulty(part, "This number is too large.", f"The largest is {LARGEST:,}.")
    return result


def changed(part: m.Part, kind: Type | None, before: Constant, sign: str, amount: Constant) -> Constant:
    if not isinstance(before, tuple):
        return _calculated(part, sign, _figure(before), _figure(amount))
    meaning = (ops.JOIN if sign == "+" else ops.WITHOUT).meaning
    assert meaning is not None
    after = _shaped(kind, _members(meaning(before, amount) or ()))
    if len(after) > MOST_ROUNDS:
        raise TooLong(part)
    return after


def _settled(tests: Iterable[Callable[[], Constant]], by: bool) -> bool:
    """Whether any test comes out as `by`. After a hidden one, a test may be one that it guards."""
    is_unknown = False
    for test in tests:
        try:
            if bool(test()) == by:
                return True
        except Hidden:
            is_unknown = True
        except Faulty:
            if not is_unknown:
                raise
    if is_unknown:
        raise Hidden
    return False


def converted(conversion: m.Convert, held: Constant) -> Constant:
    kind, target = conversion.type, conversion.target
    if isinstance(kind, SetOf):
        return _shaped(kind, _members(held))
    if isinstance(kind, ListOf) and len(_members(held)) > kind.most:
        many = len(_members(held))
        hint = f"It holds up to {kind.most}. Make room with 'up to {many}' after its type."
        raise Faulty(conversion, f"{many} things are too many for {target}.", hint)
    element = kind.element if isinstance(kind, ListOf) else kind
    for one in held if isinstance(held, tuple) else [held] if isinstance(held, int) else []:
        if isinstance(element, Number) and not element.holds(one):
            raise Faulty(conversion, f"{one} is out of range for {target}.", f"It takes {element.extent}.")
        if isinstance(element, Ref) and not element.optional and not one:
            message = f"There must be {element} for {target}, not none."
            raise Faulty(conversion, message, "Give one, or add 'or none' to its type.")
    return held
