"""Builds a selection one member at a time, for a `choose` or a parameter of several things.

A member is offered only if some legal selection holds it with those picked so far, so nobody is led into
a dead end. The host, a bot and the game hand a selection on as picks: see `Picks` in the compiled tables.
"""

from collections.abc import Callable, Mapping, Sequence
from enum import IntEnum

from scenarist.analysis.footprint import most_picked, size_of
from scenarist.codegen import chance, containers, groups, scalars, trays
from scenarist.codegen.emitter import Emitter
from scenarist.codegen.trays import Mark, Tray
from scenarist.language import tree as m
from scenarist.language.types import NUMBER, Collection, ListOf
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value
from scenarist.runtime.compiled.memory import IN_ORDER, LEAST, MOST, NO_MORE
from scenarist.runtime.compiled.tables import Picks


class Wanted(IntEnum):
    """Whether the picks are legal as they are; whether more can make them so; and if so, to pick those."""

    AS_IS = 0
    SOMEHOW = 1
    FILL = 2


def described(addresses: Mapping[int, int], options: m.Expr, place: int = 0) -> Picks | None:
    if not isinstance(options, m.Several):
        return None
    return Picks(addresses[place], most_picked(options), str(options.member.name))


def keep(code: Emitter, place: int, kind: Collection, things: Value) -> Value:
    """Writes a set or list as the picks of this place, and gives whether there was room."""
    picks, room = code.layout.picks[place], code.layout.rooms[place]
    fits = code.local(ir.op("<=", containers.length(code, kind, things), room))
    code.store(picks, 0)
    with code.scope(), code.when(fits), containers.members(code, kind, things) as member:
        code.helper(trays.insert, picks, member)
    return fits


def kept(code: Emitter, place: int, several: m.Several) -> Value:
    """The picks, as the set or list that the game reads."""
    kind = groups.kind_of(several)
    whole = code.space(size_of(kind))
    containers.empty(code, kind, whole)
    with code.scope(), containers.members(code, chance.FIGURES, code.layout.picks[place]) as member:
        containers.append(code, kind, whole, member, several.span)
    return whole


def log_answer(code: Emitter, place: int, several: m.Several) -> None:
    with code.scope(), containers.members(code, chance.FIGURES, code.layout.picks[place]) as member:
        code.log(code.unit.tag(several.member.type), member)
    code.log(code.unit.tag(NUMBER), NO_MORE)


def judge(
    tray: Tray, wanted: Value, tests: Sequence[m.Expr], later: Sequence[m.Expr], rest: Callable[[], Value]
) -> None:
    """The body of a function that gives what is `Wanted`. `rest` tests what is `later` in an action."""
    code = tray.code

    def visit(unfit: int) -> None:
        for test in tests:
            scalars.branch(code, test, False, unfit)
        code.leave_if(ir.negated(rest()), unfit)
        tray.settle(ir.op("==", wanted, int(Wanted.FILL)))
        code.emit(ir.Return(1))

    tray.walk(tests, [*tests, *later], visit, grows=ir.op("!=", wanted, int(Wanted.AS_IS)))


class Picker:
    def __init__(self, tray: Tray, judged: Callable[[Wanted], Value], is_free: bool) -> None:
        """With `is_free`, only their number matters."""
        self.tray, self.code, self._judged, self._is_free = tray, tray.code, judged, is_free

    def holds(self, wanted: Wanted) -> Value:
        tray = self.tray
        if not self._is_free or wanted == Wanted.FILL:
            return self._judged(wanted)
        most = ir.either(ir.op("<", tray.many, tray.most), tray.many, tray.most)
        is_enough = ir.op(">=", tray.picked if wanted == Wanted.AS_IS else most, tray.least)
        return self.code.local(ir.op("and", is_enough, ir.op("<=", tray.picked, tray.most)))

    def _admits(self, index: Value) -> Value:
        """Bars it if not."""
        self.tray.pick(index)
        fits = self.holds(Wanted.SOMEHOW)
        self.tray.put_back(index, ir.either(fits, int(Mark.OUT), int(Mark.BARRED)))
        return fits

    def sift(self) -> None:
        """Leaves open just those that may be picked next."""
        with self.tray.each(self.tray.is_open) as index:
            self._admits(index)

    def list_next(self, figures: Value, picks: int) -> None:
        """The members that may follow the picks, and then NO_MORE if they may stop here."""
        code, tray = self.code, self.tray
        with code.scope(), code.when(ir.either(ir.load(picks), ir.load(picks + IN_ORDER), 0)):
            latest = code.local(containers.item(code, chance.FIGURES, picks, ir.op("-", ir.load(picks), 1)))
            with tray.each(
                lambda at: ir.either(tray.mark(at), 0, ir.op("<", tray.thing(at), latest))
            ) as passed:
                tray.set_mark(passed, int(Mark.BARRED))
            with (
                code.when(ir.negated(self._judged(Wanted.SOMEHOW))),
                tray.each(tray.marked(Mark.OUT)) as other,
            ):
                tray.set_mark(other, int(Mark.BARRED))
        self.sift()
        tray.write(figures, tray.is_open)
        with code.scope():
            with code.when(self.holds(Wanted.AS_IS)):
                containers.append(code, ListOf(NUMBER, tray.kind.most + 1), figures, NO_MORE, None)
            fixed = code.local(ir.op("-", tray.picked, ir.load(picks)))
            most = ir.either(ir.op("<", tray.many, tray.most), tray.many, tray.most)
            code.store(picks + LEAST, ir.op("-", tray.least, fixed))
            code.store(picks + MOST, ir.op("-", most, fixed))

    def add_at_random(
        self, stream: Value, may_stop: Value, stopped: int, may_pass: Value = 0, passed: int = 0
    ) -> None:
        """Each open member, stopping and passing are as likely. With no stream, the dice choose."""
        code, tray = self.code, self.tray
        figures = code.space(size_of(tray.listed))
        # Rolls are on record, so they are among the legal options alone.
        with code.when(ir.op("or", ir.negated(stream), ir.op(">=", tray.picked, tray.most))):
            self.sift()
        with code.scope(), code.loop() as drawing:
            tray.write(figures, tray.is_open)
            many, drawn = code.local(ir.load(figures)), code.local(0)
            ways = code.local(ir.op("+", ir.op("+", many, may_stop), may_pass))
            with code.when(ir.op(">", ways, 1)):
                with code.when(stream):
                    code.set(drawn, ir.Random(stream, ways))
                with code.when(ir.negated(stream)):
                    span = tray.several.span
                    code.set(drawn, chance.index_among(code, figures, ways, tray.kind.element, span))
            code.leave_if(ir.either(may_pass, ir.op("==", drawn, ir.op("-", ways, 1)), 0), passed)
            code.leave_if(ir.op(">=", drawn, many), stopped)
            index = tray.index_of(containers.item(code, chance.FIGURES, figures, drawn))
            with code.when(self._admits(index)):
                tray.pick(index)
                code.emit(ir.Break(drawing))

    def draw(self, stream: Value) -> None:
        with self.code.scope(), self.code.loop() as picking:
            self.add_at_random(stream, self.holds(Wanted.AS_IS), picking)

    def has_one_way(self) -> Value:
        """If so, it is picked."""
        code, tray = self.code, self.tray
        is_only, found = code.local(0), Tray(code, tray.several)
        self.holds(Wanted.FILL)
        code.copy(found.address, tray.address, tray.size)
        with code.block() as differs:
            # Any other way lacks one that this has, or has one that this lacks.
            is_picked = found.marked(Mark.PICKED)
            with found.each(lambda at: ir.op("or", is_picked(at), found.is_open(at))) as index:
                tray.start_again()
                with code.when(is_picked(index)):
                    tray.set_mark(index, int(Mark.BARRED))
                with code.when(ir.negated(is_picked(index))), code.counting(0, index) as at:
                    is_alike = ir.op("==", tray.thing(at), tray.thing(index))
                    with code.when(ir.either(tray.mark(at), 0, is_alike)):
                        tray.pick(at)
                code.leave_if(self._judged(Wanted.SOMEHOW), differs)
            code.set(is_only, 1)
        code.copy(tray.address, found.address, tray.size)
        with code.when(ir.negated(is_only)):
            tray.start_again()
        return is_only
