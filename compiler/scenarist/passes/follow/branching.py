"""Puts the notes around branches, loops and private blocks, where a seat may lose track of what runs."""

from dataclasses import replace

from scenarist.analysis.copies import is_copy, spelt_out, stripped
from scenarist.analysis.flows import Veil, asks_in, landing_in
from scenarist.language import make, ops
from scenarist.language import notes as n
from scenarist.language import tree as m
from scenarist.language.types import LONGEST_LIST, NUMBER, TRUTH, Collection, ListOf, Number, Ref, SetOf
from scenarist.passes.follow.noting import SimpleSteps, with_no_note
from scenarist.passes.follow.parts import Steps, all_but, call, everyone

Compound = m.If | m.For | m.Loop | m.Section | m.Private


def _leaving_if(condition: m.Expr) -> m.Statement:
    return m.If(condition.span, condition, (m.Jump(condition.span, "break"),))


class Noter(SimpleSteps):
    def body(self) -> m.Block:
        self.veiled = {name for veil in self.flows.veils.values() for name in veil.names}
        # The kinds of jump that have carried a veil out of its step; and whether any veil is still down.
        self._carried: set[str] = set()
        self._has_veils = False
        self._starting_over: Steps = []
        steps = (*self.parameters(), *self._block(self.program.body(self.routine)))
        if self.names or self.tidies or self._has_veils:
            return (n.Remembering(self.routine.span, tuple(self.names), steps),)
        return steps

    def _block(self, body: m.Block) -> m.Block:
        outer, steps = self.scope, list[m.Statement]()
        for place, step in enumerate(body, 1):
            match step:
                case m.Let():
                    asks = asks_in(body[place]) if step.variable.secret else []
                    steps += self.let(step, asks[-1].options if asks else None)
                case m.Assign():
                    steps += self.assign(step)
                case m.Return():
                    steps += self.returning(step)
                case m.Perform():
                    steps += self.perform(step, body[place:])
                case m.If() | m.For() | m.Loop() | m.Section() | m.Private():
                    steps += self._compound(step)
                case _:
                    steps += (
                        self._starting_over if isinstance(step, m.Jump) and step.to == "start over" else []
                    )
                    steps.append(step)
        self.scope = outer
        return tuple(steps)

    def _compound(self, step: Compound) -> Steps:
        """A veil lifts after the step, unless a jump has carried it out."""
        (carried, had_veils), tidied = (self._carried, self._has_veils), self.tidies
        self._carried, self._has_veils = set(), False
        (before, after), self.tidies = self.lifting(step.span), tidied
        match step:
            case m.If():
                steps = self._if(step)
            case m.For():
                steps = self._for(step)
            case m.Private():
                steps = (
                    self._draft(step, after)
                    if step.variable is None
                    else self._together(step, step.variable, after)
                )
            case m.Loop():
                steps = [replace(step, body=self._round(step.body))]
            case _:
                steps = [replace(step, body=self._block(step.body))]
        self._carried -= landing_in(step)
        if (self._has_veils and not self._carried) or isinstance(step, m.Private):
            steps, self.tidies, self._has_veils = [before, *steps, after], True, False
        self._carried, self._has_veils = self._carried | carried, self._has_veils or had_veils
        return steps

    def _round(self, body: m.Block) -> m.Block:
        """A veil that only a `skip` carries lasts to the end of the round."""
        outer, self._carried = self._carried, set()
        steps = self._block(body)
        if self._carried == {"skip"}:
            before, after = self.lifting(body[0].span)
            steps = (before, n.Round(body[0].span, steps), after)
        self._carried |= outer
        return steps

    def _veil(self, veil: Veil | None, seats: m.Expr) -> Steps:
        if veil is None:
            return []
        names = tuple(self.name(name, seats.span) for name in veil.names if self.is_followed(name))
        if not (
            self.flows.hides_a_change(veil)
            or names
            or any(map(self.is_followed, veil.forked))
            or ("return" in veil.jumps and self.is_followed(self.routine))
        ):
            return []
        self._has_veils = True
        self._carried |= veil.jumps
        return self.falling(seats, self.cells(veil.cells, seats.span), names)

    def _if(self, step: m.If) -> Steps:
        span, veil, opening = step.span, self.flows.veils.get(step), list[m.Statement]()
        steps, condition = self.asking(step), self.real(step.condition)
        for asked in asks_in(step)[-1:]:
            aware, condition = self.hearers(asked), with_no_note(condition, asked.variable)
            steps, veil = steps + self._veil(veil, all_but(aware or everyone(span))), None
            if self.is_followed(asked.variable):
                opening.append(self.picked(self.name(asked.variable, span), asked.options, aware))
            opening += self.telling(asked.saying, aware or everyone(span), asked.variable)
        steps += self._veil(veil, self.doubters(step.condition)) if veil else []
        return [
            *steps,
            m.If(span, condition, (*opening, *self._block(step.then)), self._block(step.otherwise)),
        ]

    def _for(self, loop: m.For) -> Steps:
        source, outer = stripped(spelt_out(self.program, loop.source)), self.scope
        ends = source.arguments if isinstance(source, m.Builtin) and source.op is ops.RANGE else None
        # What is still to come must not tell a guess the secret.
        is_held = self.flows.pauses(*loop.body) and self.may_be_secret(source)
        assert isinstance(loop.source.type, Collection)
        if ends and is_held:
            steps = self._up_to(loop, *ends)
        elif self.is_followed(loop.variable) and (
            is_copy(source) or (is_held and loop.source.type.most < LONGEST_LIST)
        ):
            steps = self._member_by_member(loop, loop.source.type)
        else:
            steps = self._as_written(loop, source, ends)
        self.scope = outer
        return steps

    def _as_written(self, loop: m.For, source: m.Expr, ends: tuple[m.Expr, ...] | None) -> Steps:
        span, variable, veil = loop.span, loop.variable, self.flows.veils.get(loop)
        steps, opening = list[m.Statement](), list[m.Statement]()
        doubters = self.doubters(*ends) if ends else self.doubters(source)
        if self.is_followed(variable):
            name, unaware = self.name(variable, span), make.local(m.Variable("doubters", NUMBER), span)
            steps.append(m.Let(span, unaware.variable, doubters))
            opening.append(
                n.Picked(
                    span,
                    name,
                    all_but(unaware),
                    unaware,
                    None,
                    self.pile(source),
                    self.flows.is_shown(source),
                    is_choice=False,
                )
            )
            opening += self.held(variable, span)
            doubters = unaware
        steps += self._veil(veil, doubters)
        self.scope |= {variable}
        return [
            *steps,
            replace(loop, source=self.real(loop.source), body=(*opening, *self._round(loop.body))),
        ]

    def _up_to(self, loop: m.For, low: m.Expr, high: m.Expr) -> Steps:
        """The last figure gets a name, which is read in each round."""
        span, figure, last = (
            loop.span,
            make.local(loop.variable, loop.span),
            self.new_name("last", high.type, loop.span),
        )
        self.flows.held.add(last.variable)
        steps = self.let(m.Let(span, last.variable, high))
        steps += self._veil(self.flows.veils.get(loop), self.doubters(low, last))
        opening = [_leaving_if(m.Binary(TRUTH, span, ">", figure, last))]
        if self.is_followed(loop.variable):
            opening += [
                self.stored(
                    self.name(loop.variable, span),
                    m.Binary(figure.type, span, "max", low, make.number(0, span)),
                ),
                *self.held(loop.variable, span),
            ]
        assert isinstance(high.type, Number)
        most = make.number(high.type.high, span)
        figures = call(ops.RANGE, ListOf(figure.type, LONGEST_LIST), span, self.real(low), most)
        self.scope |= {loop.variable}
        return [*steps, replace(loop, source=figures, body=(*opening, *self._round(loop.body)))]

    def _member_by_member(self, loop: m.For, kind: Collection) -> Steps:
        """The things get a name, so that each can be followed, and a guess can change those to come."""
        span, variable, listed = loop.span, loop.variable, ListOf(kind.element, kind.most)
        source = (
            loop.source if isinstance(kind, ListOf) else m.Convert(listed, span, loop.source, "this loop")
        )
        things, place = self.new_name("things", listed, span), make.local(m.Variable("place", NUMBER), span)
        if self.flows.pauses(*loop.body):
            self.flows.held.add(things.variable)
            if (
                not is_copy(source)
                and not (m.mentions(source) & self.scope & self.flows.followed) - self.flows.held
            ):
                self.flows.redone[things.variable] = source
        steps = self.let(m.Let(span, things.variable, source))
        steps += self._veil(self.flows.veils.get(loop), self.doubters(things, use="size"))
        body = [_leaving_if(m.Binary(TRUTH, span, ">", place, call(ops.COUNT, NUMBER, span, things)))]
        body += self.let(m.Let(span, variable, call(ops.NTH, variable.type, span, things, place)))
        if isinstance(variable.type, Ref) and (table := variable.type.table).kind == "piece":
            in_play = call(
                ops.IN, TRUTH, span, make.local(variable, span), m.Everything(SetOf(table), span, table)
            )
            body.append(m.If(span, in_play, (), (m.Jump(span, "skip"),)))
        places = call(
            ops.RANGE, ListOf(NUMBER, kind.most), span, make.number(1, span), make.number(kind.most, span)
        )
        return [*steps, m.For(span, place.variable, places, (*body, *self._round(loop.body)))]

    def _shared_names(self, block: m.Private) -> tuple[m.Local, ...]:
        names = [one for one in self.flows.assigned(block.body, self.scope) if self.is_followed(one)]
        self.veiled |= set(names)
        return tuple(self.name(one, block.span) for one in names)

    def _draft(self, block: m.Private, lifting: m.Statement) -> Steps:
        span, names, outer = block.span, self._shared_names(block), self._starting_over
        cells, acting = (
            self.cells(self.flows.unseen.of(block.body).written, span),
            self.seats(block.sides, span),
        )
        self._starting_over = [n.Settled(span, is_undone=True), n.Blurred(span, acting, cells)]
        body, self._starting_over = (lifting, *self._block(block.body)), outer
        return [n.Blurred(span, all_but(acting), cells, names), replace(block, body=body), n.Settled(span)]

    def _together(self, block: m.Private, acting: m.Variable, lifting: m.Statement) -> Steps:
        span, names, outer = block.span, self._shared_names(block), self.scope
        side, other = make.local(acting, span), make.local(replace(acting), span)
        self.scope |= {acting, other.variable}
        written = self.flows.unseen.of(block.body).written
        theirs = self.cells({(f, other.variable if row is acting else row): None for f, row in written}, span)

        def blurring(seats: m.Expr, test: m.Expr | None = None) -> m.Statement:
            sides = m.Query(block.sides.type, span, other.variable, block.sides, test)
            by_each = m.For(span, other.variable, sides, (n.Blurred(span, seats, theirs, names),))
            return m.If(span, call(ops.FOLLOWING, TRUTH, span), (by_each,))

        # A side has only its own copy of the world to go by, so it forgets again before the join.
        forgetting = blurring(self.seats(side, span), m.Binary(TRUTH, span, "!=", other, side))
        body, self.scope = (lifting, *self._block(block.body), forgetting), outer
        return [blurring(all_but(self.seats(other, span))), replace(block, body=body), n.Settled(span)]
