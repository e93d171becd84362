"""Takes a figure or a condition apart, down to the rules and fields that made it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.evaluator import Bound, Hidden, Working
from scenarist.language.tree import Constant
from scenarist.language.types import NUMBER, TRUTH, Type
from scenarist.table.why import ways
from scenarist.table.why.imagining import SeatEvaluator
from scenarist.table.why.working import FAILURES

_DEEPEST = 14
_MOST_LISTED = 12
_MOST_TRIED = 2
_MOST_STEPS_TOLD = 6
_SIGNS = {"=": "set to", "*": "times", "/": "divided by", "/ up": "divided, rounding up, by"}


@dataclass(frozen=True)
class Reason:
    text: str
    because: tuple[Reason, ...] = ()

    def lines(self, depth: int = 0) -> Iterator[str]:
        yield "  " * depth + self.text
        for reason in self.because:
            yield from reason.lines(depth + 1)


def _base(found: Working) -> tuple[tuple[m.Expr, ...], m.Expr]:
    """The conditions that led to a value's own `return`, and what that gives."""
    if found.base is None or not isinstance(found.base.exit, m.Return) or found.base.exit.value is None:
        raise ValueError(found)
    return found.base.path, found.base.exit.value


def _supposing(supposition: m.Supposing, because: list[Reason]) -> list[Reason]:
    return [Reason(f"supposing `{supposition.steps[0].span.text}`:", tuple(because))] if because else []


class Reasons:
    def __init__(self, evaluator: SeatEvaluator, notes: Callable[[Type | None, int], list[str]]) -> None:
        """`notes` gives what the board says of a place."""
        self._notes = notes
        # The body of each value that has been taken apart, by the local names that it sets.
        self._bodies: dict[m.Variable, m.Block] = {}
        self._evaluator, self._of = evaluator, evaluator.value
        self._rules = {rule.name: rule for rule in evaluator.knowledge.game.about.rules}

    def shown(self, kind: Type | None, held: Constant) -> str:
        if isinstance(held, tuple) and len(held) > _MOST_LISTED:
            first = ", ".join(self._evaluator.name(kind, member) for member in held[:_MOST_LISTED])
            return f"{first} and {len(held) - _MOST_LISTED} more"
        return self._evaluator.name(kind, held)

    def call(self, value: m.Routine, arguments: Sequence[Constant]) -> str:
        given = [self.shown(p.type, held) for p, held in zip(value.parameters, arguments, strict=True)]
        return f"{value.name}({', '.join(given)})" if given else value.name

    def _working(self, value: m.Routine, arguments: Sequence[Constant]) -> Working:
        found = self._evaluator.working(value, arguments)
        self._bodies |= dict.fromkeys(found.bound, self._evaluator.definition(value).body)
        return found

    def _given(self, call: m.Call, bound: Bound) -> list[Constant]:
        return [self._of(argument, bound) for argument in call.arguments]

    def rule(self, clause: m.Clause) -> str:
        if rule := self._rules.get(clause.rule):
            return f'{rule.kind} {rule.name} "{rule.description}"'
        return f"`{clause.span.text}`"

    def figure(self, value: m.Routine, arguments: Sequence[Constant], depth: int = 0) -> Reason:
        found, kind = self._working(value, arguments), value.result
        headline = f"{self.call(value, arguments)} is {self.shown(kind, found.result)}"
        if depth >= _DEEPEST:
            return Reason(headline)
        if kind == TRUTH:
            return Reason(headline, tuple(self._permission(found, depth + 1)))
        stages = [self._stage(kind, *stage) for stage in found.applied]
        if found.base:
            path, given = _base(found)
            inner = [reason for test in path for reason in self.condition(test, found.bound, depth + 1)]
            inner += self._ruled_figures(given, found.bound, depth + 1)
            told, text = self.shown(kind, found.base.result), found.base.exit.span.text
            source = "" if text == told else f", from `{text}`"
            stages.insert(0, Reason(f"the base is {told}{source}", tuple(inner)))
        return Reason(headline, tuple(stages))

    def _stage(self, kind: Type | None, clause: m.Clause, amount: Constant, after: Constant) -> Reason:
        change = f"{_SIGNS.get(clause.kind, clause.kind)} {self.shown(kind, amount)}"
        outcome = "" if clause.kind == "=" else f" makes {self.shown(kind, after)}"
        return Reason(f"{change}{outcome}: {self.rule(clause)}")

    def _taken(self, either: m.Conditional, bound: Bound) -> m.Expr:
        return either.then if self._of(either.condition, bound) else either.otherwise

    def _ruled_figures(self, part: m.Expr, bound: Bound, depth: int) -> list[Reason]:
        """The figures in a sum that a rule has had a hand in."""
        match part:
            case m.Call() if depth < _DEEPEST:
                found = self._working(part.routine, given := self._given(part, bound))
                inner = found.base and self._ruled_figures(_base(found)[1], found.bound, depth + 1)
                return [self.figure(part.routine, given, depth)] if found.applied or inner else []
            case m.Binary() if part.operator not in ("and", "or"):
                return [r for one in (part.left, part.right) for r in self._ruled_figures(one, bound, depth)]
            case m.Conditional():
                return self._ruled_figures(self._taken(part, bound), bound, depth)
            case m.Supposing():
                with self._evaluator.supposing(part, bound):
                    return _supposing(part, self._ruled_figures(part.value, bound, depth + 1))
        return []

    def workings(self, part: m.Expr, bound: Bound) -> list[Reason]:
        if not isinstance(part, m.Call):
            return self._ruled_figures(part, bound, 1)
        return [self.figure(part.routine, self._given(part, bound), 1)]

    def known_figures(self, part: m.Expr, bound: Bound, depth: int = 0) -> list[Reason]:
        """Of a test that hangs on a secret: its figures that do not, and what the others start from."""
        found = []
        for call in (one for one in m.walk(part) if isinstance(one, m.Call) and one.routine.result == NUMBER):
            with suppress(Hidden, *FAILURES):
                value, given = call.routine, self._given(call, bound)
                try:
                    found.append(Reason(self.figure(value, given).text))
                except Hidden:
                    inner, opening = (
                        Bound(zip(value.parameters, given, strict=True)),
                        self._evaluator.definition(value).body[:1],
                    )
                    for start in (
                        one
                        for step in opening * (not depth)
                        for one in m.children(step)
                        if isinstance(one, m.Expr)
                    ):
                        found += self.known_figures(start, inner, depth + 1)
        return found

    def _permission(self, found: Working, depth: int) -> list[Reason]:
        if found.applied:
            clause = found.applied[-1][0]
            if clause.value is None:
                return [self.ban(clause, found.bound, depth)]
            inner = self.condition(clause.value, found.bound, depth + 1)
            return [Reason(f"set by {self.rule(clause)}", tuple(inner))]
        path, given = _base(found)
        return [reason for test in (*path, given) for reason in self.condition(test, found.bound, depth)]

    def ban(self, clause: m.Clause, bound: Bound, depth: int = 0) -> Reason:
        inner = self.condition(clause.when, bound, depth + 1)
        return Reason(f"forbidden by {self.rule(clause)}", tuple(inner))

    def _truth(self, test: m.Expr, bound: Bound) -> bool | None:
        try:
            return bool(self._of(test, bound))
        except (Hidden, *FAILURES):
            return None

    def condition(self, test: m.Expr, bound: Bound, depth: int = 0) -> list[Reason]:
        """Why it comes out as it does."""
        holds = self._truth(test, bound)
        if holds is None or depth > _DEEPEST:
            return []
        quoted = f"`{test.span.text}` is {'yes' if holds else 'no'}"
        match test:
            case m.Const():
                return []
            case m.Builtin(op=ops.NOT, arguments=(inner,)):
                return self.condition(inner, bound, depth)
            case m.Binary(operator="and" | "or"):
                deciding = [part for part in (test.left, test.right) if self._truth(part, bound) == holds]
                enough = deciding[:1] if holds == (test.operator == "or") else deciding
                return [reason for part in enough for reason in self.condition(part, bound, depth)]
            case m.Conditional():
                parts = test.condition, self._taken(test, bound)
                return [reason for part in parts for reason in self.condition(part, bound, depth)]
            case m.Supposing():
                with self._evaluator.supposing(test, bound):
                    return _supposing(test, self.condition(test.value, bound, depth + 1))
            case m.Call():
                return [self.figure(test.routine, self._given(test, bound), depth)]
            case m.Binary(operator=sign):
                one, other = (
                    self.shown(side.type, self._of(side, bound)) for side in (test.left, test.right)
                )
                is_telling = not (sign in ("==", "!=") and holds == (sign == "=="))
                figures = f": {one} is compared with {other}" if is_telling else ""
                return [Reason(quoted + figures, tuple(self._ruled_figures(test, bound, depth + 1)))]
            case m.Builtin(op=ops.IN, arguments=(member, things)) if not holds:
                return self.absence(member.type, self._evaluator.figure(member, bound), things, bound, depth)
            case m.Builtin(op=ops.ANY, arguments=(things,)) if not holds:
                return [Reason(quoted, tuple(self._emptiness(things, bound, depth + 1)))]
        return [Reason(quoted)]

    def _emptiness(self, things: m.Expr, bound: Bound, depth: int, kind: Type | None = None) -> list[Reason]:
        """Why a value finds nothing: what is wrong with the members that come closest."""
        match m.unconverted(things):
            case m.Call(routine=value) as call if depth < _DEEPEST:
                found = self._working(value, self._given(call, bound))
                if found.base and not found.applied:
                    return self._emptiness(_base(found)[1], found.bound, depth, value.result)
            case m.Query(where=m.Expr() as where, each=None) as query if kind:
                members = self._evaluator.members(query.source, bound)
                tried = [
                    Reason(
                        f"not {self.shown(kind, one)}:",
                        tuple(self.condition(where, {**bound, query.variable: one}, depth + 1)),
                    )
                    for one in (members if len(members) <= _MOST_LISTED else ())
                ]
                return sorted(tried, key=lambda reason: -len([*reason.lines()]))[:_MOST_TRIED]
        return []

    def absence(
        self, kind: Type | None, member: int, things: m.Expr, bound: Bound, depth: int = 0
    ) -> list[Reason]:
        """Why something is not among these things."""
        name = self.shown(kind, member)
        match things:
            case m.Const(value=()):
                return []
            case m.Convert():
                return self.absence(kind, member, things.value, bound, depth)
            case m.Conditional():
                inner = self.absence(kind, member, self._taken(things, bound), bound, depth)
                return self.condition(things.condition, bound, depth) + inner
            case m.Query(each=None) | m.Ranked() if not self._evaluator.contains(
                things.source, member, bound
            ):
                return self.absence(kind, member, things.source, bound, depth)
            case m.Query(where=m.Expr() as where, each=None):
                return self.condition(where, {**bound, things.variable: member}, depth)
            case m.Ranked():
                return [Reason(f"others come before {name} in `{things.span.text}`")]
            case m.Supposing():
                with self._evaluator.supposing(things, bound):
                    return _supposing(things, self.absence(kind, member, things.value, bound, depth + 1))
            case m.Call(routine=value):
                given = self._given(things, bound)
                inner = self._left_out(member, value, given, depth + 1) if depth < _DEEPEST else []
                return [Reason(f"{name} is not in {self.call(value, given)}", tuple(inner))]
            case m.Builtin(op=ops.WITHOUT, arguments=(among, _)) if not self._evaluator.contains(
                among, member, bound
            ):
                return self.absence(kind, member, among, bound, depth)
            case m.Builtin(op=ops.JOIN):
                return [
                    r for part in things.arguments for r in self.absence(kind, member, part, bound, depth)
                ]
            case m.Local(variable=name_set) if sources := self._sources(name_set, member, bound):
                first, *added = sources
                kept = [first, *(one for one in added if isinstance(m.unconverted(one), m.Call))]
                return [r for part in kept for r in self.absence(kind, member, part, bound, depth)]
            case m.Search(goal=None):
                with suppress(Hidden, *FAILURES):
                    return self._unreached(kind, member, things, bound, depth)
        members = self.shown(kind, self._of(things, bound))
        return [Reason(f"{name} is not in `{things.span.text}`, which is {members}")]

    def _sources(self, name: m.Variable, member: int, bound: Bound) -> list[m.Expr]:
        """What a local set was made of, if the member is in none of that."""

        def added(body: m.Block) -> Iterator[m.Expr]:
            for step in body:
                if isinstance(step, m.If) and (holds := self._truth(step.condition, bound)) is not None:
                    yield from added(step.then if holds else step.otherwise)
                elif isinstance(step, m.Assign) and m.mentions(step.target) == {name}:
                    yield step.value

        with suppress(Hidden, *FAILURES):
            found = list(added(self._bodies.get(name, ())))
            is_plain = all(
                name not in m.mentions(one) and member not in self._evaluator.members(one, bound)
                for one in found
            )
            return found if is_plain else []
        return []

    def _unreached(
        self, kind: Type | None, goal: int, search: m.Search, bound: Bound, depth: int
    ) -> list[Reason]:
        """What bars the shortest way, if that would do or is far shorter; and what an open way costs."""
        most = self._evaluator.figure(search.within, bound) if search.within else 0
        shortest, way = (
            ways.cheapest(self._evaluator, search, goal, bound, is_open) for is_open in (False, True)
        )
        least, total = (sum(step.cost for step in steps or ()) for steps in (shortest, way))
        found = []
        if shortest and (way is None or least <= max(most, total // 2)):
            step = next(step for step in shortest if step.is_barred)
            barred = self.absence(
                search.step.type, step.way, search.steps, {**bound, search.here: step.here}, depth + 1
            )
            here, there = self.shown(kind, step.here), self._noted(kind, step.there)
            found.append(Reason(f"the shortest way is barred from {here} to {there}", tuple(barred)))
        if way is None:
            return [*found, Reason(f"no way to {self.shown(kind, goal)} is open")]
        steps = [self._step(kind, search, step, bound, depth + 1) for step in way]
        if len(steps) > _MOST_STEPS_TOLD:
            steps = [Reason(f"it goes by {self.shown(kind, tuple(step.there for step in way[:-1]))}")]
        steps += self._ruled_figures(search.within, bound, depth + 1) if search.within else []
        return [*found, Reason(f"the cheapest open way costs {total}, and the limit is {most}", tuple(steps))]

    def _step(self, kind: Type | None, search: m.Search, step: ways.Step, bound: Bound, depth: int) -> Reason:
        inner = {**bound, search.here: step.here, search.step: step.way}
        ruled = self._ruled_figures(search.cost, inner, depth) if search.cost and step.cost > 1 else []
        return Reason(f"{step.cost} to enter {self._noted(kind, step.there)}", tuple(ruled))

    def _noted(self, kind: Type | None, place: int) -> str:
        notes = self._notes(kind, place)
        return self.shown(kind, place) + f" ({'; '.join(notes)})" * bool(notes)

    def _left_out(self, member: int, value: m.Routine, given: list[Constant], depth: int) -> list[Reason]:
        kind = value.result
        if (body := self._evaluator.plain_body(value)) is not None:
            return self.absence(kind, member, body, dict(zip(value.parameters, given, strict=True)), depth)
        found = self._working(value, given)
        for clause, amount, _ in reversed(found.applied):
            if clause.kind == "-" and isinstance(amount, tuple) and member in amount:
                return [Reason(f"taken out by {self.rule(clause)}")]
            if clause.kind == "=" and clause.value is not None:
                inner = self.absence(kind, member, clause.value, found.bound, depth + 1)
                return [Reason(f"set by {self.rule(clause)}", tuple(inner))]
        path, things = _base(found)
        led_here = [reason for test in path for reason in self.condition(test, found.bound, depth)]
        return led_here + self.absence(kind, member, things, found.bound, depth)
