"""Lowers `choose`. A seat's choice is made by a built-in bot, unless the host asks to stop."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from scenarist.analysis.footprint import size_of
from scenarist.codegen import chance, containers, counting, groups, previews, scalars, storage, text
from scenarist.codegen.bots import preferences, probing, uptake
from scenarist.codegen.emitter import Emitter
from scenarist.codegen.knowing import minds
from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.types import NUMBER, ListOf, SetOf
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value
from scenarist.runtime.compiled.memory import AGAIN, BY_BOT, SUGGEST, Slot, Tag
from scenarist.runtime.compiled.tables import CompiledChoice, Picks
from scenarist.support.diagnostics import Span


def register(code: Emitter, name: str, tag: int, span: Span, several: Picks | None = None) -> int:
    code.unit.choices.append(CompiledChoice(str(name), int(tag), code.unit.place(span), several))
    return len(code.unit.choices)


def host_decides(seat: Value) -> Value:
    is_late = ir.op(">=", ir.load(Slot.DECISIONS), ir.load(Slot.STOP_AT))
    return ir.op("or", is_late, ir.has_bit(ir.load(Slot.HOSTED), seat))


@contextmanager
def deciding(code: Emitter, choice: int, seat: Value) -> Iterator[None]:
    """Counts a decision. The steps inside log its answer for the record, and run only if one is kept."""
    probing.decided(code, choice)
    counting.decision_made(code, seat)
    code.bump(Slot.DECISIONS)
    code.refuel()
    with code.when(ir.op("and", ir.load(Slot.LISTENERS), 1)):
        code.log(Tag.DECISION, choice)
        code.log(Tag.TABLES, seat)
        yield


def is_waiting(code: Emitter, wanted: str | int) -> Value:
    """Whether the waiting choice has this name, or options with this tag."""
    known = code.unit.choices
    return code.unit.late_flag(
        ("choices", wanted),
        ir.load(Slot.WAITING),
        lambda: [wanted in (one.name, one.options, one.several and one.several.member) for one in known],
    )


def is_waiting_for_several(code: Emitter) -> Value:
    if 0 not in code.layout.picks:
        return 0
    known = code.unit.choices
    return code.unit.late_flag("several", ir.load(Slot.WAITING), lambda: [bool(one.several) for one in known])


def bot_stream(code: Emitter, seat: Value) -> Value:
    return ir.at(code.layout.bots, seat, 8)


def wait(code: Emitter, choice: int, side: Value, options: Value, may_pass: Value, span: Span) -> Value:
    """Pauses, and gives the host's reply."""
    return code.helper(_wait, choice, side, options, may_pass, name="wait", span=span, stops="pauses")


def _wait(code: Emitter) -> None:
    probing.at_rest(code)
    for slot, value in zip(
        (Slot.WAITING, Slot.CHOOSER, Slot.OPTIONS, Slot.MAY_PASS), code.parameters, strict=True
    ):
        code.store(slot, value)
    code.may_pause = True
    code.emit(ir.Pause(code.top))
    code.store(Slot.WAITING, 0)
    code.store(Slot.GUESSER, 0)
    code.emit(ir.Return(ir.load(Slot.REPLY)))


def unsure(code: Emitter, seat: Value) -> Value:
    """The seats that cannot tell that a choice was obvious. They hear it like any other."""
    return ir.without(ir.load(code.layout.minds.unsure), ir.bit(seat)) if code.layout.minds else 0


def has_no_repeats(things: m.Expr) -> bool:
    source = things
    while isinstance(source, m.Query | m.Ranked) and getattr(source, "each", None) is None:
        source = source.source
    return isinstance(source.type, SetOf) or (isinstance(source, m.Builtin) and source.op is ops.RANGE)


def distinct_options(code: Emitter, things: m.Expr) -> Value:
    """The things as a list of figures, each once."""
    kind = groups.kind_of(things)
    if has_no_repeats(things):
        return groups.as_figures(code, things)
    figures = ListOf(NUMBER, kind.most)
    options = code.space(size_of(figures))

    def add(value: Value) -> None:
        value = code.pin(value)
        with code.block() as repeated:
            with containers.members(code, figures, options) as earlier:
                code.leave_if(ir.op("==", earlier, value), repeated)
            containers.append(code, figures, options, value, things.span)

    code.store(options, 0)
    with code.scope():
        groups.each(code, things, add)
    return options


class _Menu:
    """The options of a choice. A set is turned into a list only for somebody who will read it."""

    def __init__(self, code: Emitter, asked: m.Ask) -> None:
        self._code, self._asked, kind = code, asked, asked.options.type
        self._set = kind if isinstance(kind, SetOf) and asked.unlisted else None
        if self._set is None:
            self.figures = distinct_options(code, asked.options)
            self._many = ir.load(self.figures)
        else:
            self.figures = code.space(size_of(ListOf(NUMBER, self._set.most)))
            self._members = groups.address(code, asked.options)
            self._many = containers.length(code, self._set, self._members)
        self.ways = code.local(ir.op("-", self._many, -asked.may_pass))

    def draw_if_unread(self, seat: Value, is_obvious: Value, answered: int) -> None:
        """For the random bot, leaves a list of just the option that it takes; or of none, for a pass."""
        code = self._code
        if self._set is None:
            return
        with code.scope(), code.block() as read:
            is_advised = ir.has_bit(ir.load(Slot.ADVISED), seat) if self._asked.tactics else 0
            for reason in (ir.negated(seat), is_obvious, host_decides(seat), is_advised):
                code.leave_if(reason, read)
            index = code.local(ir.Random(bot_stream(code, seat), self.ways))
            code.store(self.figures, ir.op("<", index, self._many))
            with code.when(ir.load(self.figures) if self._asked.may_pass else 1):
                drawn = containers.item(code, self._set, self._members, index)
                code.store(containers.slot(chance.FIGURES, self.figures, 0), drawn, 4)
            code.emit(ir.Break(answered))

    def list_all(self) -> None:
        code = self._code
        if self._set is not None:
            code.store(self.figures, 0)
            with code.scope(), containers.members(code, self._set, self._members) as row:
                containers.append(code, ListOf(NUMBER, self._set.most), self.figures, row, self._asked.span)


def _by_bot(code: Emitter, asked: m.Ask, side: Value, seat: Value, options: Value, ways: Value) -> Value:
    at_random = probing.in_choice(code, asked, seat, ways, ir.Random(bot_stream(code, seat), ways))
    if not (asked.tactics and code.unit.advised):
        return at_random
    verdict = preferences.in_choice(code, asked, side, seat, options)
    passes = ir.op("==", verdict, preferences.NOTHING_FITS) if asked.may_pass else 0
    return ir.either(ir.op(">=", verdict, 0), verdict, ir.either(passes, ir.load(options), at_random))


def ask(code: Emitter, asked: m.Ask) -> Value:
    span, element = asked.span, asked.variable.type
    # Under lint's checks, the dice make every choice and nobody listens.
    checking = code.unit.checking
    chosen, automatic = code.bound[asked.variable], asked.automatic or checking
    taken, side = code.local(0), code.local(scalars.scalar(code, asked.chooser))
    seat, index = code.local(storage.seat_of(code, side)), code.local()
    with code.scope(), code.block() as done:
        with code.loop(1) as asking:
            # That a side is asked at all tells the others something only if it might not have been.
            with nullcontext() if asked.may_pass or asked.unless_obvious else minds.news_only_to(code, seat):
                menu = _Menu(code, asked)
            options, ways = menu.figures, menu.ways
            code.leave_if(ir.negated(ways), done)
            code.set(index, 0)
            is_forced = ir.op("==", ways, 1)
            is_obvious = is_forced if asked.unless_obvious else 0
            with code.block() as answered:
                if not automatic:
                    choice = register(code, asked.variable.name, code.unit.tag(element), span)
                    menu.draw_if_unread(seat, is_obvious, answered)
                menu.list_all()
                code.leave_if(is_obvious, asking)
                with code.when(1 if automatic else ir.negated(seat)):
                    code.leave_if(is_forced, asking)
                    code.set(index, chance.index_among(code, options, ways, element, span))
                    code.emit(ir.Break(asking))
                if not automatic:
                    code.set(index, BY_BOT)
                    with code.when(host_decides(seat)):
                        code.set(index, wait(code, choice, side, options, int(asked.may_pass), span))
                        previews.options(code, asked, index, options, seat)
                        with code.when(ir.op("==", index, AGAIN)):
                            code.emit(ir.Again(asking))
                    code.leave_if(ir.op(">=", index, 0), answered)
                    only_suggests = code.local(ir.op("==", index, SUGGEST))
                    code.set(index, _by_bot(code, asked, side, seat, options, ways))
                    with code.when(only_suggests):
                        code.store(Slot.SUGGESTED, index)
                        code.emit(ir.Again(asking))
            if not automatic:
                with deciding(code, choice, seat), code.when(ir.op("<", index, ir.load(options))):
                    answer = containers.item(code, chance.FIGURES, options, index)
                    code.log(code.unit.tag(element), answer)
            code.emit(ir.Break(asking))
        code.bound[asked.variable] = chosen
        code.set(taken, ir.op("<", index, ir.load(options)))
        with code.when(taken):
            code.set(chosen, containers.item(code, chance.FIGURES, options, index))
        uptake.of_choice(code, asked, seat, taken, chosen)
        if checking:
            return taken
        hearers: Value = text.EVERYONE
        if asked.unless_obvious:
            hearers = code.local(ir.either(is_forced, unsure(code, seat), text.EVERYONE))
        with text.decision(code, side, asked.secret, span, hearers):
            with code.when(taken):
                text.write(code, asked.saying)
            with code.when(ir.negated(taken) if asked.may_pass else 0):
                code.log_words("pass")
    code.bound[asked.variable] = chosen
    return taken
