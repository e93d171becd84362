"""Puts beside each simple step the notes that keep each seat's knowledge true."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from scenarist.analysis.copies import is_copy, is_place, origins, spelt_out, stripped
from scenarist.analysis.effects import forgets
from scenarist.analysis.unseen import expressions_of, is_heard
from scenarist.language import make, ops
from scenarist.language import notes as n
from scenarist.language import tree as m
from scenarist.language.types import NUMBER, TRUTH, Collection, ListOf, Number, Ref, SetOf, table_of
from scenarist.passes.follow.hoisting import agreement, has_effects
from scenarist.passes.follow.parts import Parts, Steps, all_but, call, everyone, handed, members_of
from scenarist.passes.follow.sifting import sifting


def with_no_note(condition: m.Expr, chosen: m.Variable) -> m.Expr:
    """While a choice is being made, its name stands for each option in turn."""

    def plain(part: m.Node) -> m.Node:
        return (
            make.local(chosen, part.span)
            if isinstance(part, m.Recalled) and part.variable is chosen
            else part
        )

    return m.rewritten(condition, plain)


def _shown_by(step: m.Assign, target: m.Read) -> Iterator[tuple[m.Expr, m.Expr | None]]:
    """What can be read off a public field after an assignment, and on what condition."""
    kind, value, span = target.type, step.value, step.span
    if isinstance(kind, Number) and target.field.clamped:
        result = value if step.operator == "=" else m.Binary(NUMBER, span, step.operator, target, value)
        given = stripped(value).type
        if (
            step.operator == "="
            and isinstance(given, Number)
            and kind.low <= given.low <= given.high <= kind.high
        ):
            yield value, None
        elif step.operator != "=":
            above = m.Binary(TRUTH, span, ">", result, make.number(kind.low, span))
            below = m.Binary(TRUTH, span, "<", result, make.number(kind.high, span))
            yield value, m.Binary(TRUTH, span, "and", above, below)
    elif not isinstance(kind, Collection) or (isinstance(kind, ListOf) and step.operator != "-"):
        yield value, None
    elif isinstance(one := m.unconverted(value), m.Builtin) and one.op is ops.SINGLE:
        is_there = call(ops.IN, TRUTH, span, one.arguments[0], target)
        yield value, {"=": None, "+": make.negation(is_there), "-": is_there}[step.operator]
    elif step.operator == "=":
        yield value, None
    elif isinstance(kind, SetOf) and isinstance(value.type, SetOf) and step.operator == "+":
        member = make.local(m.Variable("member", kind.element), span)
        both = m.Query(value.type, span, member.variable, value, call(ops.IN, TRUTH, span, member, target))
        yield value, make.negation(call(ops.ANY, TRUTH, span, both))


class SimpleSteps(Parts):
    # The local names that may be assigned to behind a veil.
    veiled: set[m.Variable]

    def parameters(self) -> Iterator[m.Statement]:
        routine, span, actor = self.routine, self.routine.span, self.program.actor
        action = self.program.action_of.get(routine)
        aware = self.seats(m.Read(actor.type, span, actor, ()), span) if action and action.secret else None
        # It falls first, since even a pick from a list changes the labels of that.
        if aware:
            self.tidies = True
            yield n.Veiled(span, all_but(aware))
        for place, parameter in enumerate(routine.parameters, 1):
            if not self.is_followed(parameter):
                continue
            name, domain = self.name(parameter, span), action.domains[place - 1] if action else None
            if domain is None:
                yield n.Stored(span, name, "=", handed(place, parameter.type, span), True)
            else:
                yield (
                    self.picked(name, domain, aware)
                    if isinstance(domain.type, Collection)
                    else self.stored(name, domain)
                )
            yield from self.held(parameter, span, aware and domain)
        if action:
            yield from self.telling(action.saying, aware or everyone(span))

    def let(self, step: m.Let, options: m.Expr | None = None) -> Steps:
        """It has `options` if it is to keep the answer to a secret choice."""
        variable, value, span = step.variable, step.value, step.span
        self.scope |= {variable}
        before, after = self.asking(step), list[m.Statement]()
        real = self.copied(value) if self.is_followed(variable) else self.real(value)
        if isinstance(value, m.Call) and value.routine.kind != "value":
            before, real = self._calling(value)
        elif isinstance(value, m.New):
            real, after = self._made(value, make.local(variable, span))
        elif asked := agreement(value):
            real = with_no_note(real, asked.variable)
            after += self.telling(asked.saying, self.hearers(asked) or everyone(span), asked.variable)
        if self.is_followed(variable):
            after = [
                self._given(self.name(variable, span), value),
                *after,
                *self.held(variable, span, options),
            ]
        return [*before, replace(step, value=real), *after]

    def hearers(self, asked: m.Ask) -> m.Expr | None:
        """None if it is made in the open."""
        return self.seats(asked.chooser, asked.span) if asked.secret else None

    def _given(self, name: m.Local, value: m.Expr) -> m.Statement:
        """The note of a name that has just got its first value."""
        span, result = name.span, handed(0, name.type, name.span)
        match value:
            case m.Call() if self.is_followed(value.routine):
                return n.Stored(span, name, "=", result, True)
            case m.Builtin(op=ops.TAKE, arguments=[pile]) if self.pile(pile):
                return n.Stored(span, name, "=", result, True)
            case m.Builtin(op=ops.ROLL):
                return n.Stored(span, name, "=", call(ops.UNTOLD, value.type, span, *value.arguments), True)
            case m.Builtin(op=ops.RANDOM, arguments=[things]):
                note = replace(self.picked(name, things, make.number(0, span)), is_choice=False)
                # A draw from only some of a pile may come to none, which is no member of it.
                return (
                    note if is_place(stripped(spelt_out(self.program, things))) else replace(note, pile=None)
                )
            case m.Binary() if asked := agreement(value):
                return self.picked(name, asked.options, self.hearers(asked))
        if has_effects(value) and not self.flows.is_secret(value):
            return n.Stored(span, name, "=", make.local(name.variable, span), self.flows.is_shown(value))
        return self.stored(name, value)

    def _calling(self, called: m.Call) -> tuple[Steps, m.Expr]:
        notes, arguments = list[m.Statement](), list[m.Expr]()
        for place, (parameter, given) in enumerate(
            zip(called.routine.parameters, called.arguments, strict=True), 1
        ):
            if self.is_followed(parameter):
                kind = self.flows.forked.get(parameter, parameter.type)
                notes.append(
                    self.stored(
                        handed(place, kind, given.span), given, is_veiled=parameter in self.flows.forked
                    )
                )
            arguments.append(self.copied(given) if self.is_followed(parameter) else self.real(given))
        return notes, replace(called, arguments=tuple(arguments))

    def _made(self, making: m.New, piece: m.Local) -> tuple[m.Expr, Steps]:
        span, values = making.span, list[m.Expr]()
        hidden = [stored for stored in self.program.fields if stored.table is making.table and stored.seen_by]
        notes: Steps = [n.Renewed(span, n.Cells(stored, piece)) for stored in hidden]
        for stored, value in zip(making.fields, making.values, strict=True):
            if stored.seen_by:
                notes.append(self.stored(m.Read(stored.type, span, stored, (piece,)), value))
            else:
                notes += self.told(value, everyone(span), lasts=True)
            values.append(self.copied(value) if stored.seen_by else self.real(value))
        return replace(making, values=tuple(values)), notes

    def returning(self, step: m.Return) -> Steps:
        if step.value is None or not self.is_followed(self.routine):
            return [self.real(step)]
        self.tidies, result = True, handed(0, self.routine.result or step.value.type, step.span)
        return [self.stored(result, step.value, is_veiled=True), replace(step, value=self.copied(step.value))]

    def assign(self, step: m.Assign) -> Steps:
        target, value, span, operator = step.target, step.value, step.span, step.operator
        if isinstance(target, m.Read) and not target.field.seen_by:
            return [*self._laid_out(step, target), self.real(step)]
        if isinstance(target, m.Local) and not self.is_followed(target.variable):
            return [self.real(step)]
        if isinstance(target, m.Read) and (has_effects(target) or has_effects(value)):
            return [n.Blurred(span, everyone(span), (n.Cells(target.field),)), self.real(step)]
        if operator != "=" and isinstance(target.type, Number):
            value, operator = m.Binary(NUMBER, span, operator, target, value), "="
        real = replace(step, target=self.marker.unheeded(target), value=self.copied(step.value))
        if isinstance(target, m.Local):
            return [
                self.stored(
                    self.name(target.variable, span), value, operator, target.variable in self.veiled
                ),
                real,
            ]
        steps: Steps = [self.stored(real.target, value, operator), real]
        if isinstance(target.type, Collection) and (sifted := sifting(self, step, target, steps[0])):
            return sifted
        # Which list has grown or shrunk is plain to see.
        is_emptied = isinstance(value, m.Const) and value.value == ()
        if operator != "=" or is_emptied or not any(map(self.may_be_secret, target.indices)):
            return steps
        before, after = self.lifting(span)
        return [
            before,
            *self.falling(self.doubters(*target.indices), (n.Cells(target.field),), ()),
            *steps,
            after,
        ]

    def _laid_out(self, step: m.Assign, target: m.Read) -> Iterator[m.Statement]:
        """What goes into a public field is seen, and so is where it goes."""
        if has_effects(target) or has_effects(step.value):
            return
        span, is_ambiguous, changes = step.span, target.field in self.flows.ambiguous, None
        if step.operator == "=" and not isinstance(target.type, Collection):
            changes = self.marker.unheeded(m.Binary(TRUTH, span, "!=", target, step.value))
        for thing, when in _shown_by(step, target):
            when = when and self.marker.unheeded(when)
            for note in self.told(thing, everyone(span), when, lasts=step.operator != "-"):
                if changes and not is_ambiguous:
                    yield replace(note, when=make.negation(changes), is_ambiguous=True)
                    note = replace(note, when=changes)
                yield replace(note, is_ambiguous=is_ambiguous)
        for index in target.indices:
            if isinstance(stripped(index), m.Local):
                yield from self.told(index, everyone(span), changes)

    def perform(self, step: m.Perform, later: m.Block) -> Steps:
        span, before, after = step.span, list[m.Statement](), list[m.Statement]()
        match effect := step.effect:
            case m.Call() if effect.routine.kind != "value":
                before, called = self._calling(effect)
                return [*before, replace(step, effect=called)]
            case m.Builtin(op=ops.LOG, arguments=[text, *sides]):
                before += [
                    *self._soon_seen(text, later),
                    *self.telling(text, self.seats(next(iter(sides), None), span)),
                ]
            case m.Builtin(op=ops.SHUFFLE, arguments=[things]) if (
                pile := self.pile(things)
            ) and not has_effects(pile):
                before.append(n.Shuffled(span, pile))
            case m.Builtin(op=ops.REVEAL, arguments=[m.Read() as read, *sides]) if read.field.seen_by:
                if not has_effects(read):
                    after.append(
                        n.Glanced(span, self.marker.unheeded(read), self.seats(next(iter(sides), None), span))
                    )
            case m.Reset() if effect.stored.seen_by:
                before.append(n.Renewed(span, n.Cells(effect.stored)))
            case m.Builtin(op=ops.REMOVE, arguments=[piece]):
                before += self.told(piece, everyone(span))
                holding = [f for f in self.program.fields if f.seen_by and forgets(f, table_of(piece.type))]
                if any(isinstance(stored.type, Collection) for stored in holding):
                    before.append(n.Blurred(span, everyone(span), tuple(map(n.Cells, holding))))
        return [*before, self.real(step), *after]

    def _soon_seen(self, text: m.Expr, later: m.Block) -> Iterator[m.Statement]:
        """A thing that is told just before it is hidden is no secret to those who are about to see it."""
        masked = m.mentions(
            *(part for part in m.walk(text) if isinstance(part, m.Builtin) and part.op is ops.MASKED)
        )
        span, sides = text.span, self.program.tables["Side"]
        for step in takewhile(lambda one: isinstance(one, m.Assign | m.Perform), later if masked else ()):
            if isinstance(step, m.Assign) and isinstance(step.target, m.Read) and step.operator != "-":
                side = make.local(m.Variable("side", Ref(sides)), span)
                sees = call(ops.SEES, TRUTH, span, side, step.target)
                owners = m.Query(
                    SetOf(sides), span, side.variable, m.Everything(SetOf(sides), span, sides), sees
                )
                for name in origins(step.value):
                    if isinstance(name, m.Variable) and name in masked:
                        yield from self.told(make.local(name, span), self.seats(owners, span))

    def asking(self, step: m.Statement) -> Steps:
        """What comes before the decisions in a step."""
        steps: Steps = []
        for part in m.really(*expressions_of(step)):
            if isinstance(part, m.Offer):
                steps += self._offering(part)
            elif isinstance(part, m.Ask) and not part.automatic:
                steps += self._choosing(part)
        return steps

    def _offering(self, offer: m.Offer) -> Iterator[m.Statement]:
        span, asked = offer.span, self.seats(offer.side, offer.span)
        yield from self.told(offer.side, everyone(span))
        yield n.Asking(span, everyone(span) if is_heard(self.program, offer) else asked)
        if any(action.secret for action in self.program.menus[offer.window].actions):
            yield n.Blurred(
                span,
                all_but(asked),
                self.cells(self.flows.unseen.of_secret_actions(offer), span),
                is_news=True,
            )

    def _choosing(self, choice: m.Ask) -> Iterator[m.Statement]:
        span, asked, options = (
            choice.span,
            self.seats(choice.chooser, choice.span),
            members_of(choice.options),
        )
        yield from self.told(choice.chooser, everyone(span))
        obvious = self.marker.marked(options) if choice.unless_obvious else None
        yield n.Asking(span, asked if choice.secret else everyone(span), obvious)
        yield from self.telling(choice.saying, asked, choice.variable)
        # The options show the chooser a list that they are, or the ends of their range.
        listed = stripped(options)
        for thing in (
            listed.arguments if isinstance(listed, m.Builtin) and listed.op is ops.RANGE else [listed]
        ):
            if is_copy(thing):
                yield from self.told(thing, asked)
