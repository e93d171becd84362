"""Finds a question that a side may be asked on either of two ways, with nothing to tell it which."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from scenarist.analysis.secrecy.leaks import ALL, Sides
from scenarist.analysis.secrecy.onlookers import Sight
from scenarist.analysis.secrecy.terms import EVERYONE, MEMBER, Renaming, Term
from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.types import Collection, Ref
from scenarist.support.diagnostics import Span

_DEEPEST_CALL = 4
_MOST_EVENTS = 20
Names = dict[m.Variable, Term]


class Event(NamedTuple):
    """Something that happens in sight of these sides. Events with equal words look alike."""

    words: object
    audience: Sides
    span: Span
    # Who is asked, if it is a question.
    asked: Term | None = None
    # The step of the way in which it lies.
    step: m.Statement | None = None


def events(sight: Sight, way: m.Block, names: Names) -> list[Event]:
    """The first few, in the order in which they are written."""
    walk = _Walk(sight, dict(names), 0)
    found = (event._replace(step=step) for step in _until_exit(way) for event in walk.events(step))
    return list(islice(found, _MOST_EVENTS))


def lookalikes(one: list[Event], other: list[Event]) -> Iterator[tuple[Term, Event, Event]]:
    """For each side, its first question, if all that it sees up to there is alike on both ways."""
    for side in dict.fromkeys(event.asked for event in one if event.asked):
        seen = ([e for e in way if not e.audience.isdisjoint((EVERYONE, side))] for way in (one, other))
        for ours, theirs in zip(*seen, strict=False):
            if (ours.words, ours.asked) != (theirs.words, theirs.asked):
                break
            if ours.asked == side:
                yield side, ours, theirs
                break


def _until_exit(way: m.Block) -> Iterator[m.Statement]:
    for step in way:
        if isinstance(step, m.If) and isinstance(step.condition, m.Const):
            inner = list(_until_exit(step.then if step.condition.value else step.otherwise))
        else:
            inner = [step]
        yield step
        if inner and _is_exit(inner[-1]):
            return


def _is_exit(step: m.Statement) -> bool:
    return isinstance(step, m.Return | m.Jump) or (
        isinstance(step, m.Perform) and isinstance(step.effect, m.End | m.Fault)
    )


class _Walk(NamedTuple):
    sight: Sight
    names: Names
    depth: int

    def name(self, variable: m.Variable) -> Term:
        return self.names.get(variable) or Term("name", variable)

    def term(self, value: m.Expr) -> Term:
        return self.sight.term(value, self.name)

    def events(self, step: m.Statement) -> Iterator[Event]:
        for part in m.walk(step):
            match part:
                case m.Let(variable=m.Variable(type=Ref())):
                    self.names[part.variable] = self.term(part.value)
                case m.Ask(automatic=False):
                    side = self.term(part.chooser)
                    said = [p.value for p in m.walk(part.saying) if isinstance(p, m.Const)]
                    words = part.variable.name, part.options.span.text, part.may_pass, said
                    yield Event(words, frozenset([side]) if part.secret else ALL, part.span, side)
                case m.Offer():
                    yield Event((part.window, part.passing), ALL, part.span, self.term(part.side))
                case m.Builtin(op=ops.LOG | ops.REVEAL, arguments=(what, *to)):
                    yield Event(
                        what.span.text, self.sight.audience(to[0], self.name) if to else ALL, part.span
                    )
                case m.Assign(target=m.Read() as target):
                    yield Event(part.span.text, self._watchers(target), part.span)
                case m.New() | m.End() | m.Builtin(op=ops.REMOVE | ops.TAKE):
                    yield Event(part.span.text, ALL, part.span)
                case m.Call(routine=routine) if routine.kind != "value":
                    yield from self._called(part)

    def _watchers(self, target: m.Read) -> Sides:
        # A hidden list shows its size.
        if target.field not in self.sight.owners or isinstance(target.type, Collection):
            return ALL
        names = Renaming({MEMBER: self.term(target.indices[0])} if target.indices else {})
        return names.sides(self.sight.owners[target.field])

    def _called(self, call: m.Call) -> Iterator[Event]:
        program, routine = self.sight.program, call.routine
        if self.depth == _DEEPEST_CALL or program.clauses(routine):
            yield Event(call.span.text, ALL, call.span)
        if self.depth < _DEEPEST_CALL:
            names = dict(zip(routine.parameters, map(self.term, call.arguments), strict=True))
            walk = _Walk(self.sight, names, self.depth + 1)
            for step in _until_exit(program.body(routine)):
                yield from walk.events(step)
