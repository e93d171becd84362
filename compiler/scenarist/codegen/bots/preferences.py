"""Lowers the search for a preferred answer: by `decide`, which binds a side, and by a bot's strategy."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain

from scenarist.codegen import chance, choices, containers, groups, scalars, trays, windows
from scenarist.codegen.bots import planning, weighing
from scenarist.codegen.emitter import Emitter
from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.program import Menu
from scenarist.language.types import Collection
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value
from scenarist.runtime.compiled.memory import Slot

# What a strategy says when it has no line for this side, and when none of its lines fits.
SILENT, NOTHING_FITS = -1, -2


class Contest:
    """The best ranks so far, and how many answers share them. A loser drops out at its first low rank."""

    def __init__(self, code: Emitter, ranks: Sequence[m.Expr]) -> None:
        self._code, self._ranks = code, ranks
        self._figures, self._best = ([code.local(0) for _ in ranks] for _ in range(2))
        self._is_set, self.ties = code.local(0), code.local(0)

    def _compare(self, many: int, worse: int, better: int) -> None:
        self._code.leave_if(ir.negated(self._is_set), better)
        for figure, best in zip(self._figures[:many], self._best, strict=False):
            self._code.leave_if(ir.op("<", figure, best), worse)
            self._code.leave_if(ir.op(">", figure, best), better)

    def rank(self, number: int, worse: int) -> None:
        code = self._code
        with code.scope():
            code.set(self._figures[number], scalars.scalar(code, self._ranks[number]))
        with code.block() as still_in:
            self._compare(number + 1, worse, still_in)

    def enter(self, worse: int) -> None:
        code = self._code
        with code.block() as counted:
            with code.block() as better:
                self._compare(len(self._ranks), worse, better)
                code.increase(self.ties)
                code.emit(ir.Break(counted))
            for figure, best in zip(self._figures, self._best, strict=True):
                code.set(best, figure)
            code.set(self._is_set, 1)
            code.set(self.ties, 1)

    def judge(self, when: m.Expr, unfit: int) -> None:
        """Breaks unless what is now bound fits, and is among the best so far."""
        scalars.branch(self._code, when, False, unfit)
        for number in range(len(self._ranks)):
            self.rank(number, unfit)
        self.enter(unfit)

    def go_on_from(self, standing: int) -> None:
        """Of a contest with one rank: takes up the best figure and its ties, which `leave_in` has left."""
        self._code.set(self._is_set, 1)
        self._code.set(self._best[0], ir.load(standing))
        self._code.set(self.ties, ir.load(standing + 8))

    def leave_in(self, standing: int) -> None:
        self._code.store(standing, self._best[0])
        self._code.store(standing + 8, self.ties)

    def wins_toss(self) -> Value:
        """Whether the latest of those that tie takes the lead, which leaves each an equal chance."""
        return ir.either(ir.op("==", self.ties, 1), 1, ir.negated(ir.Random(ir.load(Slot.STREAM), self.ties)))


def _cannot_fault(rank: m.Expr) -> bool:
    return all(
        isinstance(part, m.Local | m.Const)
        or (isinstance(part, m.Builtin) and part.op is ops.CAST)
        or (isinstance(part, m.Binary) and part.operator in "+-")
        for part in m.walk(rank)
    )


def contenders(
    code: Emitter,
    action: m.Action,
    line: m.Decide | m.Tactic,
    visit: Callable[[Contest], None],
    begun: Contest | None = None,
    at_each_first: Callable[[], None] | None = None,
) -> Contest:
    """Visits each whole action that is the best so far. Tests and ranks come as early as they can."""
    when, ranks = line.when, line.ranks
    parameters, contest = action.routine.parameters, begun or Contest(code, ranks)
    tests = windows.tests_by_place(action, action.requirements + m.conjuncts(when))
    places = [0]
    for rank in ranks:
        places.append(max(places[-1], m.needs(action.routine, rank)))

    def bind(place: int, value: Value) -> None:
        if place == 1 and at_each_first:
            at_each_first()
        if place:
            code.bound[parameters[place - 1]] = code.pin(value)
        with code.block() as unfit:
            due = [number for number, at in enumerate(places[1:]) if at == place]
            while due and _cannot_fault(ranks[due[0]]):
                contest.rank(due.pop(0), unfit)
            for test in tests[place]:
                scalars.branch(code, test, False, unfit)
            for number in due:
                contest.rank(number, unfit)
            if place == len(parameters):
                contest.enter(unfit)
                visit(contest)
            elif not isinstance((domain := action.domains[place]).type, Collection):
                bind(place + 1, code.local(scalars.scalar(code, domain)))
            elif isinstance(domain, m.Several):
                tray, advises = trays.Tray(code, domain), isinstance(line, m.Tactic)
                readers = [*chain(*tests[place + 1 :]), *action.domains[place + 1 :], *ranks]
                tray.lay_out()
                tray.walk(
                    tests[place + 1],
                    # The dice settle the ties of a `decide`, so it has to count them all.
                    readers if advises else None,
                    lambda _: bind(place + 1, code.bound[domain.whole]),
                    advises=advises,
                )
            elif choices.has_no_repeats(domain):
                groups.each(code, domain, partial(bind, place + 1))
            else:
                with containers.members(
                    code, chance.FIGURES, choices.distinct_options(code, domain)
                ) as option:
                    bind(place + 1, option)

    bind(0, 0)
    return contest


def keep_arguments(code: Emitter, action: m.Action) -> None:
    for place, parameter in enumerate(action.routine.parameters):
        windows.keep_argument(code, action, place, code.bound[parameter])


def decide(clause: m.Decide, code: Emitter) -> None:
    """(wanted) gives how many actions are best, and leaves the one of that number, from 1, in ARGUMENTS."""
    (wanted,), action = code.parameters, code.unit.program.action_of[clause.action]

    def keep(contest: Contest) -> None:
        with code.when(ir.op("<=", contest.ties, wanted)):
            keep_arguments(code, action)

    code.emit(ir.Return(contenders(code, action, clause, keep).ties))


def _follow(code: Emitter, tactics: Sequence[m.Tactic], attempt: Callable[[m.Tactic], None]) -> None:
    """Tries the lines in order. The first two parameters are the side, and whether it may pass."""
    me, verdict = code.parameters[0], code.local(SILENT)
    for tactic in tactics:
        with code.scope(), weighing.excused(code), code.block() as inapt:
            code.bound[tactic.me] = me
            scalars.branch(code, tactic.applies, False, inapt)
            code.set(verdict, NOTHING_FITS)
            if tactic.passes:
                code.leave_if(ir.negated(code.parameters[1]), inapt)
                scalars.branch(code, tactic.when, False, inapt)
                code.emit(ir.Return(NOTHING_FITS))
            else:
                attempt(tactic)
    code.emit(ir.Return(verdict))


def _best_action(tactic: m.Tactic, code: Emitter) -> None:
    assert tactic.action is not None
    action, code.bound[tactic.me] = code.unit.program.action_of[tactic.action], code.parameters[0]

    def keep(contest: Contest) -> None:
        with code.when(contest.wins_toss()):
            keep_arguments(code, action)

    code.emit(ir.Return(contenders(code, action, tactic, keep).ties))


def for_window(menu: Menu, code: Emitter) -> None:
    def attempt(tactic: m.Tactic) -> None:
        assert tactic.action is not None
        name = f"strategy for {tactic.action.name}, line {tactic.span.line}"
        found = code.helper(_best_action, code.parameters[0], of=(tactic,), name=name, span=tactic.span)
        code.return_if(found, code.unit.number_of(tactic.action))

    _follow(code, [line for line in menu.tactics if not line.resort], attempt)


def _for_choice(asked: m.Ask, named: tuple[m.Variable, ...], code: Emitter) -> None:
    _, _, options, *values = code.parameters
    code.bound.update(zip(named, values[::2], strict=True))
    code.notes.update(zip(named, values[1::2], strict=True))

    def attempt(tactic: m.Tactic) -> None:
        contest, best = Contest(code, tactic.ranks), code.local(0)
        with code.below(ir.load(options)) as index, code.block() as unfit:
            code.bound[asked.variable] = code.local(containers.item(code, chance.FIGURES, options, index))
            contest.judge(tactic.when, unfit)
            code.set(best, ir.either(contest.wins_toss(), index, best))
        code.return_if(contest.ties, best)

    _follow(code, asked.tactics, attempt)


def _consulted(code: Emitter, side: Value, seat: Value, ask: Callable[[], Value]) -> Value:
    verdict = code.local(SILENT)
    with code.when(ir.has_bit(ir.load(Slot.ADVISED), seat)):
        code.store(Slot.VIEWER, side)
        code.store(Slot.STREAM, choices.bot_stream(code, seat))
        code.set(verdict, ask())
        weighing.stop_trying(code)
        code.store(Slot.VIEWER, 0)
    return verdict


def in_window(code: Emitter, menu: Menu, side: Value, seat: Value, may_pass: Value, closes: Value) -> Value:
    """The number of the action that the strategy takes, with its arguments in place; or less than 0."""
    name = f"strategy during {menu.window.name}"
    follow, given = for_window, [side, may_pass]
    if any(line.resort for line in menu.tactics):
        follow, given = planning.in_window, [side, may_pass, closes]
    return _consulted(code, side, seat, lambda: code.helper(follow, *given, of=(menu,), name=name))


def in_choice(code: Emitter, asked: m.Ask, side: Value, seat: Value, options: Value) -> Value:
    """The index of the option that the strategy takes, or less than 0."""
    used = m.mentions(*(part for tactic in asked.tactics for part in m.children(tactic)))
    named = tuple(variable for variable in code.bound if variable in used and variable is not asked.variable)
    given = (
        side,
        int(asked.may_pass),
        options,
        *(at for one in named for at in (code.bound[one], code.notes.get(one, 0))),
    )
    name = f"strategy for {asked.variable.name}"
    return _consulted(
        code, side, seat, lambda: code.helper(_for_choice, *given, of=(asked, named), name=name)
    )
