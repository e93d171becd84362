"""What a routine calls, with its rules, and what each call waits on."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from scenarist.language import make, ops
from scenarist.language import tree as m
from scenarist.language.order import order_of
from scenarist.language.program import Program

_EXITS = (m.Return, m.Jump, m.End, m.Refuse)


@dataclass(frozen=True, eq=False)
class Site:
    call: m.Call
    # Conditions that must hold, and things that must not be empty. None stands for one that cannot be named.
    guards: tuple[m.Expr | None, ...]
    # The names of the queries and loops around it, with the things that each runs over.
    members: Mapping[m.Variable, m.Expr]
    clause: m.Clause | None


class _Way(NamedTuple):
    guards: tuple[m.Expr | None, ...] = ()
    members: Mapping[m.Variable, m.Expr] = {}
    clause: m.Clause | None = None

    def past(self, guard: m.Expr | None) -> _Way:
        is_sure = (
            guard.value if isinstance(guard, m.Const) else type(guard) is m.Everything and guard.table.rows
        )
        return self if is_sure else self._replace(guards=(*self.guards, guard))

    def among(self, variable: m.Variable, things: m.Expr) -> _Way:
        if isinstance(things, m.Query) and things.variable is variable and things.where and not things.each:
            return self.among(variable, things.source).past(things.where)
        return self.past(things)._replace(members={**self.members, variable: things})


def sites(program: Program, routine: m.Routine) -> list[Site]:
    """A value cannot lead back to a procedure, so a procedure's calls of values are left out."""
    order, is_value = order_of(program.clauses(routine)), routine.kind == "value"
    found = [s for ban in order.bans for s in _in(ban.holds, _Way(clause=ban.clause).past(None))]

    def apply(clause: m.Clause, way: _Way) -> None:
        found.extend(_in(clause.when, way := way._replace(clause=clause)))
        found.extend(_in_turn(m.children(clause)[1:], way.past(clause.when)))

    way = _Way().past(None) if order.bans and not is_value else _Way()
    for clause in order.before:
        apply(clause, way)
        way = way.past(None) if any(isinstance(part, m.Return) for part in m.walk(*clause.body)) else way
    otherwise = way
    for clause in order.instead:
        apply(clause, otherwise)
        otherwise = otherwise.past(None)
    found += _in_turn(program.body(routine), otherwise) if order.reaches_body else ()
    for clause in (*order.triggers, *order.after, *order.sums, *order.scales, *order.limits):
        apply(clause, way)
    return [site for site in found if (site.call.routine.kind == "value") == is_value]


def _in_turn(steps: Sequence[m.Part], way: _Way) -> Iterator[Site]:
    for step in steps:
        yield from _in(step, way)
        if None not in way.guards and any(isinstance(part, _EXITS) for part in m.walk(step)):
            way = way.past(None)


def _in(part: m.Part, way: _Way) -> Iterator[Site]:
    if isinstance(part, m.Supposing):
        return  # In another world, the same call may come out otherwise.
    if isinstance(part, m.Call):
        yield Site(part, *way)
    inner, later = m.children(part), way
    match part:
        case m.If(condition=test) | m.Conditional(condition=test):
            for case, holds in ((part.then, test), (part.otherwise, make.negation(test))):
                yield from _in_turn(case if isinstance(case, tuple) else [case], way.past(holds))
            inner = [test]
        case m.Binary(operator="and" | "or"):
            later = way.past(part.left if part.operator == "and" else make.negation(part.left))
        case m.For() | m.Query() | m.Ranked():
            later = way.among(part.variable, part.source)
        case m.Loop() | m.Section() | m.Private() | m.Ask():
            way = later = way.past(None)
        case m.Search() | m.Builtin(op=ops.MIN | ops.MAX):
            later = way.past(None)
    yield from _in_turn(inner[:1], way)
    yield from _in_turn(inner[1:], later)
