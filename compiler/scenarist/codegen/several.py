"""Lowers a `choose` of several things: one decision, however many members it has."""

from collections.abc import Sequence

from scenarist.analysis.footprint import size_of
from scenarist.codegen import chance, choices, containers, picking, scalars, storage, text
from scenarist.codegen.bots import preferences, uptake
from scenarist.codegen.emitter import Emitter
from scenarist.codegen.picking import Picker, Wanted
from scenarist.codegen.trays import Mark, Tray
from scenarist.language import make
from scenarist.language import tree as m
from scenarist.language.tree import Problem
from scenarist.language.types import NUMBER, ListOf
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value
from scenarist.runtime.compiled.memory import AGAIN, BY_BOT, FIRST_WAY, IN_WORDS, MORE, SUGGEST, Slot, Tag

Line = m.Tactic | m.Directive
_NOT_WHOLE = Problem(
    "bad-test", "This answer is not a legal selection.", "Give all its members at once, as in: [one, other]"
)


def picker_for(code: Emitter, several: m.Several) -> Picker:
    tray, tests = Tray(code, several), m.conjuncts(several.holds)
    used = m.mentions(*tests) - {several.whole}
    named = tuple(variable for variable in code.bound if variable in used)
    values, name = [code.bound[variable] for variable in named], f"selections of {several.whole.name}"

    def judged(wanted: Wanted) -> Value:
        given = (int(wanted), tray.address, *values)
        return code.helper(_judge, *given, of=(several, named), name=name, span=several.span)

    return Picker(tray, judged, is_free=not tests)


def _judge(several: m.Several, named: tuple[m.Variable, ...], code: Emitter) -> None:
    wanted, address, *values = code.parameters
    code.bound.update(zip(named, values, strict=True))
    picking.judge(Tray(code, several, address), wanted, m.conjuncts(several.holds), (), lambda: 1)


def ask(code: Emitter, asked: m.Ask, several: m.Several) -> Value:
    # Under lint's checks, the dice make every choice and nobody listens.
    whole, checking = code.bound[asked.variable], code.unit.checking
    taken, side = code.local(0), code.local(scalars.scalar(code, asked.chooser))
    seat = code.local(0 if checking else storage.seat_of(code, side))
    with code.scope(), code.block() as done:
        picker = picker_for(code, several)
        tray, may_pass = picker.tray, code.local(int(asked.may_pass))
        fixed = code.space(size_of(tray.listed)) if several.directives else 0
        with code.block() as settled:
            if several.directives:
                _direct(picker, seat, taken, may_pass, settled, done)
                tray.write(fixed, tray.is_in)
            with code.loop(1) as asking:
                tray.lay_out()
                if several.directives:
                    tray.pick_all(fixed, Mark.FIXED)
                code.set(taken, picker.holds(Wanted.SOMEHOW))
                code.leave_if(ir.negated(ir.op("or", taken, 0 if asked.unless_obvious else may_pass)), done)
                if asked.unless_obvious:
                    with code.scope(), code.when(ir.negated(may_pass)), code.when(picker.has_one_way()):
                        tray.gather(whole)
                        with text.decision(code, side, asked.secret, asked.span, choices.unsure(code, seat)):
                            text.write(code, asked.saying)
                        code.emit(ir.Break(done))
                with code.when(ir.negated(seat)):
                    _by_bot(picker, (), side, 0, taken, may_pass)
                    code.emit(ir.Break(settled))
                if not checking:
                    _by_seat(picker, asked, side, seat, taken, may_pass, asking)
        tray.gather(whole)
        uptake.of_choice(code, asked, seat, taken, whole)
        with code.when(int(not checking)), text.decision(code, side, asked.secret, asked.span):
            with code.when(taken):
                text.write(code, asked.saying)
            with code.when(ir.negated(taken)):
                code.log_words("pass")
    code.bound[asked.variable] = whole
    return taken


def _by_seat(
    picker: Picker, asked: m.Ask, side: Value, seat: Value, taken: Value, may_pass: Value, asking: int
) -> None:
    """The options are what may be picked first. Any of them, as a reply, takes the picks in place."""
    code, tray, picks, span = picker.code, picker.tray, picker.code.layout.picks[0], asked.span
    described = picking.described(code.layout.picks, tray.several)
    choice = choices.register(code, asked.variable.name, code.unit.tag(tray.kind.element), span, described)
    reply, options = code.local(BY_BOT), code.space(size_of(ListOf(NUMBER, tray.kind.most + 1)))
    is_possible, is_hosted = code.local(taken), code.local(choices.host_decides(seat))
    with code.when(is_hosted):
        code.store(picks, 0)
        picker.list_next(options, picks)
    with code.loop(1) as waiting:
        with code.when(is_hosted):
            code.set(reply, choices.wait(code, choice, side, options, may_pass, span))
            tray.start_again()
        with code.when(ir.op("==", reply, AGAIN)):
            code.emit(ir.Again(asking))
        with code.when(ir.op("or", ir.op("==", reply, BY_BOT), ir.op("==", reply, SUGGEST))):
            _by_bot(picker, asked.tactics if code.unit.advised else (), side, seat, taken, may_pass)
            code.leave_if(ir.op("==", reply, BY_BOT), waiting)
            tray.write(picks, tray.marked(Mark.PICKED))
            code.store(Slot.SUGGESTED, ir.either(taken, 0, ir.load(options)))
            code.set(taken, is_possible)
            code.emit(ir.Again(waiting))
        with code.when(ir.op("==", reply, FIRST_WAY) if code.unit.testing else 0):
            picker.holds(Wanted.FILL)
            code.emit(ir.Break(waiting))
        with code.when(ir.op(">=", reply, ir.load(options))):
            code.set(taken, 0)
            code.emit(ir.Break(waiting))
        are_there = code.local(tray.pick_all(picks))
        with code.when(ir.op(">=", reply, 0)):
            code.fault_if(ir.negated(ir.op("and", are_there, picker.holds(Wanted.AS_IS))), _NOT_WHOLE, span)
            code.emit(ir.Break(waiting))
        with code.when(ir.op("==", reply, MORE)):
            code.store(listing := code.local(ir.load(Slot.LISTING)), 0)
            with code.when(are_there):
                picker.list_next(listing, picks)
        with code.scope(), code.when(0 if code.unit.testing else ir.op("==", reply, IN_WORDS)):
            code.store(Slot.VIEWER, seat)
            code.log(Tag.LINE, seat)
            tray.gather()
            text.write(code, asked.saying)
            code.store(Slot.VIEWER, 0)
    with choices.deciding(code, choice, seat), code.when(taken):
        tray.write(picks, tray.marked(Mark.PICKED))
        picking.log_answer(code, 0, tray.several)
    code.emit(ir.Break(asking))


def _by_bot(
    picker: Picker, tactics: Sequence[m.Tactic], side: Value, seat: Value, taken: Value, may_pass: Value
) -> None:
    """Picks by a strategy's lines where they speak, and otherwise at random. A pass clears `taken`."""
    code, tray = picker.code, picker.tray
    with code.scope(), code.when(taken), code.block() as finished:
        stream = code.local(ir.either(seat, choices.bot_stream(code, seat), 0))
        with code.block() as passed, code.loop():
            may_stop = picker.holds(Wanted.AS_IS)
            can_pass = code.local(ir.either(tray.picked, 0, may_pass))
            with code.block() as added:
                with code.when(ir.has_bit(ir.load(Slot.ADVISED), seat) if tactics else 0):
                    code.store(Slot.VIEWER, side)
                    code.store(Slot.STREAM, stream)
                    may_end = code.local(ir.op("or", can_pass, may_stop))
                    with code.when(_follow(picker, tactics, side, may_end, added, finished)):
                        code.leave_if(can_pass, passed)
                        code.leave_if(may_stop, finished)
                picker.add_at_random(stream, may_stop, finished, can_pass, passed)
        code.set(taken, 0)
    code.store(Slot.VIEWER, 0)


def _direct(picker: Picker, seat: Value, taken: Value, may_pass: Value, settled: int, done: int) -> None:
    """Follows the `decide` clauses. What they have picked stands, even if the side must pick more."""
    code, tray = picker.code, picker.tray
    tray.lay_out()
    code.set(taken, picker.holds(Wanted.SOMEHOW))
    is_bound = code.local(0)
    with code.scope(), code.when(taken), code.loop() as adding, code.block() as added:
        code.set(is_bound, _follow(picker, tray.several.directives, 0, 0, added, settled))
        code.emit(ir.Break(adding))
    is_idle = code.local(ir.op("and", is_bound, ir.negated(seat)))
    with code.when(tray.picked):
        code.set(may_pass, 0)
    with code.when(ir.op("and", is_idle, may_pass)):
        code.set(taken, 0)
        code.emit(ir.Break(done))
    with code.when(ir.op("or", is_idle, tray.picked)):
        code.leave_if(picker.holds(Wanted.AS_IS), settled)


def _follow(
    picker: Picker, lines: Sequence[Line], side: Value, may_end: Value, added: int, finished: int
) -> Value:
    """Takes the first line that has an option, and breaks. Otherwise gives whether any was for this side."""
    code, tray = picker.code, picker.tray
    has_spoken = code.local(0)
    with code.block() as gives_way:
        for line in lines:
            with code.scope(), code.block() as inapt:
                if isinstance(line, m.Tactic):
                    code.bound[line.me] = side
                scalars.branch(code, line.applies, False, inapt)
                code.set(has_spoken, 1)
                if isinstance(line, m.Tactic) and line.passes:
                    code.leave_if(ir.negated(may_end), inapt)
                    tray.gather()
                    scalars.branch(code, line.when, True, gives_way)
                elif line.of_whole:
                    _best_whole(tray, line, inapt)
                    code.emit(ir.Break(finished))
                else:
                    _best_member(picker, line, inapt)
                    code.emit(ir.Break(added))
    return has_spoken


def _best_member(picker: Picker, line: Line, none_fits: int) -> None:
    code, tray = picker.code, picker.tray
    contest, tied = preferences.Contest(code, line.ranks), code.space(size_of(tray.listed))
    picker.sift()
    tray.gather()
    with tray.each(tray.is_open) as index, code.block() as unfit:
        member = code.bound[tray.several.member] = code.local(tray.thing(index))
        contest.judge(line.when, unfit)
        code.store(containers.slot(chance.FIGURES, tied, ir.op("-", contest.ties, 1)), member, 4)
    code.leave_if(ir.negated(contest.ties), none_fits)
    code.store(tied, contest.ties)
    drawn = code.local(0)
    with code.when(ir.op(">", contest.ties, 1)):
        if isinstance(line, m.Tactic):
            code.set(drawn, ir.Random(ir.load(Slot.STREAM), contest.ties))
        else:
            code.set(drawn, chance.index_among(code, tied, contest.ties, tray.kind.element, line.span))
    tray.pick(tray.index_of(containers.item(code, chance.FIGURES, tied, drawn)))


def _best_whole(tray: Tray, line: Line, none_fits: int) -> None:
    """A `decide` weighs them all, and then once more to find the one of its ties that the die names."""
    code, advises = tray.code, isinstance(line, m.Tactic)
    tests = (*m.conjuncts(tray.several.holds), *m.conjuncts(line.when))
    best, wanted = code.space(tray.size), code.local(0)

    def visit(unfit: int) -> None:
        contest.judge(make.both(make.truth(True, line.span), *tests), unfit)
        is_named = ir.op("or", ir.op("==", contest.ties, 1), ir.op("<=", contest.ties, wanted))
        with code.when(contest.wins_toss() if advises else is_named):
            code.copy(best, tray.address, tray.size)

    with code.loop(2) as weighing:
        contest = preferences.Contest(code, line.ranks)
        tray.walk(tests, (*tests, *line.ranks) if advises else None, visit, advises=advises)
        tray.settle(0)
        code.leave_if(ir.negated(contest.ties), none_fits)
        code.leave_if(1 if advises else ir.op("or", wanted, ir.op("==", contest.ties, 1)), weighing)
        code.set(wanted, chance.die(code, contest.ties, line.span))
    code.copy(tray.address, best, tray.size)
    tray.settle(1)
