"""The expressions that notes are made of, for one routine."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from scenarist.analysis.copies import is_copy, origins, pile_under, spelt_out, stripped
from scenarist.analysis.flows import Flows
from scenarist.analysis.unseen import Cells
from scenarist.language import make, ops
from scenarist.language import notes as n
from scenarist.language import tree as m
from scenarist.language.program import Program
from scenarist.language.types import NUMBER, Collection, Ref, Type
from scenarist.passes.follow.hoisting import has_effects
from scenarist.passes.follow.marking import Marker
from scenarist.passes.follow.telling import Lessons
from scenarist.support.diagnostics import Span

Steps = list[m.Statement]


def call(op: ops.Op, kind: Type, span: Span, *arguments: m.Expr) -> m.Expr:
    return m.Builtin(kind, span, op, arguments)


def everyone(span: Span) -> m.Expr:
    return make.number(-1, span)


def all_but(seats: m.Expr) -> m.Expr:
    return m.Binary(NUMBER, seats.span, "-", everyone(seats.span), seats)


def handed(number: int, kind: Type, span: Span) -> m.Expr:
    return call(ops.HANDED, kind, span, make.number(number, span))


def members_of(options: m.Expr) -> m.Expr:
    return options.source if isinstance(options, m.Several) else options


class Parts:
    def __init__(self, program: Program, flows: Flows, marker: Marker, lessons: Lessons, routine: m.Routine):
        self.program, self.flows, self.marker, self._lessons = program, flows, marker, lessons
        self.routine, self.scope = routine, frozenset(routine.parameters)
        # The local names that have notes here, and whether the routine must tidy up on its way out.
        self.names: dict[m.Variable, None] = {}
        self.tidies = False

    def is_followed(self, holder: object) -> bool:
        return holder in self.flows.followed

    def name(self, variable: m.Variable, span: Span) -> m.Local:
        self.names[variable] = None
        return m.Recalled(variable.type, span, variable, "")

    def new_name(self, words: str, kind: Type, span: Span) -> m.Local:
        """A followed name that the rules do not have. It is not marked yet."""
        self.flows.followed.add(variable := m.Variable(words, kind))
        self.names[variable] = None
        return make.local(variable, span)

    def real(self, part: m.N) -> m.N:
        return self.marker.marked(part, is_real=True)

    def copied(self, value: m.Expr) -> m.Expr:
        """For the real step beside a note. To copy a secret tells nobody anything."""
        return self.real(value) if has_effects(value) else self.marker.unheeded(value)

    def traced(self, value: m.Expr) -> m.Expr:
        """As a note needs it. A copy stays one under `openly`, so that to tell it is to tell its source."""
        if has_effects(value):
            return call(ops.UNTOLD, value.type, value.span)
        value = spelt_out(self.program, value)
        return self.marker.marked(_unopened(value))

    def stored(
        self, target: m.Expr, value: m.Expr, operator: Literal["=", "+", "-"] = "=", is_veiled: bool = False
    ) -> n.Stored:
        return n.Stored(
            value.span, target, operator, self.traced(value), self.flows.is_shown(value), is_veiled
        )

    def seats(self, sides: m.Expr | None, span: Span) -> m.Expr:
        """With no sides, everyone. Sides that are rolled for cannot be found again, so that is nobody."""
        if sides is None:
            return everyone(span)
        if has_effects(sides):
            return make.number(0, span)
        return call(ops.SEATS, NUMBER, span, self.marker.marked(sides))

    def may_be_secret(self, part: m.Expr) -> bool:
        return self.flows.is_secret(part) or any(map(self.is_followed, m.mentions(part)))

    def doubters(self, *parts: m.Expr, use: m.Use | None = None) -> m.Expr:
        span = parts[0].span
        if any(map(has_effects, parts)):
            return everyone(span)
        secret = [self.marker.marked(part, use) for part in parts if self.may_be_secret(part)]
        return call(ops.DOUBTERS, NUMBER, span, *secret) if secret else make.number(0, span)

    def pile(self, things: m.Expr) -> m.Expr | None:
        """The place that holds all these things, if it has a note."""
        pile = pile_under(things)
        is_noted = isinstance(pile, m.Read) or (isinstance(pile, m.Local) and self.is_followed(pile.variable))
        return self.marker.as_place(pile) if pile and is_noted else None

    def picked(self, thing: m.Local, options: m.Expr, aware: m.Expr | None) -> n.Picked:
        """Without `aware`, it is chosen in the open, which those outside a private block still miss."""
        span, options = thing.span, spelt_out(self.program, members_of(options))
        hearers = aware or all_but(call(ops.MUTED, NUMBER, span))
        if has_effects(options):
            return n.Picked(span, thing, hearers, everyone(span), None, None)
        if aware is None or isinstance(thing.type, Collection):
            return n.Picked(span, thing, hearers, everyone(span), None, self.pile(options))
        doubters = self.doubters(options, use="members")
        return n.Picked(span, thing, aware, doubters, self.marker.unheeded(options), self.pile(options))

    def held(self, variable: m.Variable, span: Span, options: m.Expr | None = None) -> Iterator[n.Held]:
        if variable not in self.flows.held:
            return
        # A name that is not held keeps its true value in a guess, so nothing may be worked out from it.
        stale = self.flows.followed - self.flows.held - {variable}
        if (
            options is None
            or not isinstance(options.type, Collection)
            or m.mentions(options) & stale - _own(options)
        ):
            options = None
        elif isinstance(options, m.Several):
            options = replace(options, directives=())
        redo, options = (
            part and self.marker.unheeded(part) for part in (self.flows.redone.get(variable), options)
        )
        yield n.Held(span, self.name(variable, span), redo, options)

    def told(
        self, thing: m.Expr, seats: m.Expr, when: m.Expr | None = None, lasts: bool = False
    ) -> Iterator[n.Told]:
        """Nothing, unless it is a copy of what may be secret."""
        if isinstance(parts := stripped(thing), m.Builtin) and parts.op in (ops.SINGLE, ops.LIST, ops.JOIN):
            for part in parts.arguments:
                yield from self.told(part, seats, when, lasts)
            return
        found = origins(spelt_out(self.program, thing))
        if not has_effects(thing) and any(isinstance(one, m.Field) or self.is_followed(one) for one in found):
            yield n.Told(thing.span, self.traced(thing), seats, when, lasts)

    def telling(self, text: m.Expr, seats: m.Expr, but: m.Variable | None = None) -> Iterator[m.Statement]:
        for thing, terms in self._lessons.of(text):
            if but in m.mentions(thing) or has_effects(thing):
                continue
            if terms == "if seen" and isinstance(read := self.marker.unheeded(thing), m.Read):
                yield n.Glanced(text.span, read, seats)
            else:
                yield from (
                    replace(one, unless_secret=terms == "unless secret") for one in self.told(thing, seats)
                )

    def cells(self, cells: Cells, span: Span) -> tuple[n.Cells, ...]:
        """A row is named only if every seat knows which it is."""
        actor, rows = self.program.actor, dict[m.Field, list[m.Expr | None]]()
        for stored, row in cells:
            named: m.Expr | None = None
            if row in self.flows.unseen.made and row not in self.scope:
                continue
            if isinstance(row, int):
                named = m.Const(Ref(stored.axes[0]), span, row)
            elif row is actor:
                named = m.Read(actor.type, span, actor, ())
            elif isinstance(row, m.Variable) and row in self.scope:
                named = None if self.may_be_secret(name := make.local(row, span)) else name
            rows.setdefault(stored, []).append(named)
        order = [stored for stored in self.program.fields if stored in rows]
        return tuple(n.Cells(f, row) for f in order for row in ([None] if None in rows[f] else rows[f]))

    def falling(self, seats: m.Expr, cells: tuple[n.Cells, ...], names: tuple[m.Local, ...]) -> Steps:
        """A thin veil falls for these seats."""
        span = seats.span
        doubters = make.local(m.Variable("doubters", NUMBER), span)
        return [m.Let(span, doubters.variable, seats), n.Blurred(span, doubters, cells, names, veils=True)]

    def lifting(self, span: Span) -> tuple[m.Statement, m.Statement]:
        """The steps before and after some others, such that the veils that fall between them are lifted."""
        before, self.tidies = make.local(m.Variable("veils", NUMBER), span), True
        return m.Let(span, before.variable, call(ops.VEILS, NUMBER, span)), n.Unveiled(span, before)


def _own(options: m.Expr) -> set[m.Variable]:
    """The names that stand for each option in turn."""
    names = (
        getattr(part, slot, None)
        for part in m.walk(options)
        if not isinstance(part, m.Local)
        for slot in ("variable", "whole")
    )
    return {name for name in names if name}


def _unopened(value: m.Expr) -> m.Expr:
    if not is_copy(value):
        return value
    value = stripped(value)
    return (
        replace(value, arguments=tuple(map(_unopened, value.arguments)))
        if isinstance(value, m.Builtin)
        else value
    )
