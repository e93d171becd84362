"""Makes the strategies heed each seat's plan. Where a seat's weights are all 0, it plays as without them."""

from dataclasses import replace
from typing import TypeVar

from scenarist.language import make, ops
from scenarist.language import tree as m
from scenarist.language.plans import ALONE, POINTS, Site, Verb
from scenarist.language.program import Program
from scenarist.language.types import NUMBER, TRUTH, Number, Ref, SetOf
from scenarist.support.diagnostics import Span

Line = TypeVar("Line", m.Tactic, m.Clause)
# An option that is avoided ranks below any other.
_AVOIDED = -(2**60)


def plan(program: Program) -> Program:
    if program.planning is None and not program.optional:
        return program
    planner = _Planner(program)
    program = program.rewritten(lambda part: planner.choice(part) if type(part) is m.Ask else part)
    definitions = {r: planner.value(r, one) for r, one in program.definitions.items()}
    return replace(program, definitions=definitions, tactics=planner.windows())


def _is_set(slot: int, span: Span) -> m.Expr:
    return m.Planned(TRUTH, span, (), slot)


def _uses(site: Site | None, *verbs: Verb) -> list[m.Expr]:
    slots = site.first_slots if site else {}
    return [_is_set(slots[verb], site.routine.span) for verb in verbs if site and verb in slots]


def _any_of(span: Span, tests: list[m.Expr]) -> m.Expr:
    return make.either(make.truth(False, span), *tests)


def _points(site: Site, verb: Verb, start: m.Expr | None = None, member: m.Expr | None = None) -> m.Expr:
    span = site.routine.span
    start = start or make.number(0, span)
    if verb not in site.first_slots:
        return start
    given = (*(make.local(one, span) for one in site.given), *filter(None, [member]))
    call = m.Call(NUMBER, span, site.routine, (*given, make.number(site.first_slots[verb], span), start))
    if isinstance(site.about, m.Variable):
        call = m.Tried(NUMBER, span, call)  # type: ignore[assignment]
    return call


def _compared(points: m.Expr, sign: m.Comparison, figure: int) -> m.Expr:
    return m.Binary(TRUTH, points.span, sign, points, make.number(figure, points.span))


def _is_allowed(site: Site | None, span: Span) -> m.Expr:
    if site is None or "avoid" not in site.first_slots:
        return make.truth(True, span)
    return make.either(make.negation(*_uses(site, "avoid")), _compared(_points(site, "avoid"), "<=", 0))


def _rank(site: Site) -> m.Expr:
    """Of those that are avoided, the least so comes first. Otherwise a ban would be as weak as a dislike."""
    span, points = site.routine.span, _points(site, "take")
    if "avoid" not in site.first_slots:
        return points
    avoided = m.Binary(NUMBER, span, "-", make.number(_AVOIDED, span), _points(site, "avoid"))
    return m.Conditional(NUMBER, span, _is_allowed(site, span), points, avoided)


def _is_an_order_of_going(rank: m.Expr, line: m.Tactic) -> bool:
    """As in `prefer lowest position(block), then ...`, which only says whose options come next."""
    inner = rank.right if isinstance(rank, m.Binary) and isinstance(rank.left, m.Const) else rank
    match m.unconverted(inner):
        case m.Builtin(op=ops.CAST, arguments=[m.Local(type=Ref(), variable=variable)]) if line.action:
            return variable in line.action.parameters[:-1]
    return False


def _stands_in(part: m.Tactic | m.Clause, span: Span) -> bool:
    return part.span.file is span.file and span.start <= part.span.start < span.end


class _Planner:
    def __init__(self, program: Program) -> None:
        planning, self._program = program.planning, program
        self._ahead = [*planning.ahead.values()] if planning else []
        self._sites = {site.about: site for site in planning.sites} if planning else {}
        self._me = m.Variable("me", Ref(program.tables["Side"]))

    def _usual(self, parts: tuple[Line, ...]) -> list[Line]:
        return [one for one in parts if not any(_stands_in(one, span) for span in self._program.optional)]

    def _written(self, lines: tuple[m.Tactic, ...], site: Site | None = None) -> list[m.Tactic]:
        if self._program.planning is None:
            return self._usual(lines)
        first = [
            replace(line, applies=make.both(_is_set(slot, line.span), line.applies))
            for slot, span in self._ahead
            for line in lines
            if _stands_in(line, span)
        ]
        every = (*first, *self._usual(lines))
        return [self._steered(line, self._sites.get(line.action) if line.action else site) for line in every]

    def _steered(self, line: m.Tactic, site: Site | None) -> m.Tactic:
        def renamed(part: m.Node) -> m.Node:
            return replace(part, variable=self._me) if type(part) is m.Local and part.variable is me else part

        me, span = line.me, line.span
        line = m.rewritten(line, renamed)
        line = replace(
            line, me=self._me, applies=make.both(make.negation(_is_set(ALONE, span)), line.applies)
        )
        if site is None or line.passes or line.of_whole:
            return line
        ranks = list(line.ranks)
        if "prefer" in site.first_slots:
            at = next(
                (n for n, rank in enumerate(ranks) if not _is_an_order_of_going(rank, line)), len(ranks)
            )
            start = (m.Binary(NUMBER, span, "*", rank, make.number(POINTS, span)) for rank in ranks[at:])
            ranks[at : at + 1] = [_points(site, "prefer", next(start, None))]
        return replace(line, when=make.both(line.when, _is_allowed(site, span)), ranks=tuple(ranks))

    def windows(self) -> tuple[m.Tactic, ...]:
        lines = self._written(self._program.tactics)
        for window, menu in self._program.menus.items():
            sites = [self._sites.get(action.routine) for action in menu.actions]
            heeded = [test for site in sites for test in _uses(site, "take", "avoid")]
            for action, site in zip(menu.actions, sites, strict=True) if heeded else ():
                span = site.routine.span if site else action.routine.span
                ranks = (_rank(site) if site else make.number(0, span),)
                applies, always = _any_of(span, _uses(site, "take")), make.truth(True, span)
                line = m.Tactic(span, self._me, applies, always, ranks, action.routine, False, (window,))
                lines.append(replace(line, resort=_any_of(span, heeded)))
        return tuple(lines)

    def choice(self, asked: m.Ask) -> m.Ask:
        site = self._sites.get(asked.variable)
        written = self._written(asked.tactics, site)
        if site is None or not _uses(site, "take", "avoid"):
            return replace(asked, tactics=tuple(written))
        span, points = site.routine.span, _points(site, "take")
        takes, allowed = _any_of(span, _uses(site, "take")), _is_allowed(site, span)
        best = m.Tactic(
            span, self._me, _any_of(span, _uses(site, "take", "avoid")), allowed, (points,), None, False
        )
        keen = replace(best, applies=takes, when=make.both(allowed, _compared(points, ">", 0)))
        spoken = make.either(takes, *(line.applies for line in written))
        passing = replace(best, applies=spoken, when=make.truth(True, span), ranks=(), passes=True)
        may_end = asked.may_pass or isinstance(asked.options, m.Several)
        lines = [*[keen] * bool(may_end or written), *written, *[passing] * may_end]
        if may_end:
            lines += [best, replace(passing, applies=best.applies)]
        return replace(asked, tactics=(*lines, replace(best, when=passing.when, ranks=(_rank(site),))))

    def value(self, routine: m.Routine, definition: m.Definition) -> m.Definition:
        """The last modifier that sets a value wins, so those of a strategy that is ahead come again."""
        beliefs = self._usual(definition.beliefs)
        for slot, span in self._ahead:
            beliefs += [
                replace(one, when=make.both(_is_set(slot, one.span), one.when))
                for one in definition.beliefs
                if _stands_in(one, span) and (one.kind == "=" or span in self._program.optional)
            ]
        if routine.kind == "value" and routine in self._sites:
            beliefs += _adjustments(routine, self._sites[routine])
        return (
            definition
            if tuple(beliefs) == definition.beliefs
            else replace(definition, beliefs=tuple(beliefs))
        )


def _adjustments(value: m.Routine, site: Site) -> list[m.Clause]:
    span, kind, (is_used,) = site.routine.span, value.result, _uses(site, "adjust")

    def clause(how: m.Modifier, by: m.Expr, *tests: m.Expr) -> m.Clause:
        return m.Clause(how, "", span, make.both(is_used, *tests), value=by)

    def beyond(sign: m.Comparison, member: m.Expr | None = None) -> m.Expr:
        return _compared(_points(site, "adjust", member=member), sign, POINTS if sign == ">=" else -POINTS)

    if isinstance(kind, Number):
        rounded = _points(site, "adjust", make.number(POINTS // 2, span))
        steps = m.Binary(NUMBER, span, "/", rounded, make.number(POINTS * kind.step, span))
        return [
            clause("+", m.Binary(NUMBER, span, "*", steps, make.number(kind.step, span))),
            clause("at least", make.number(kind.low, span)),
            clause("at most", make.number(kind.high, span)),
        ]
    if isinstance(kind, SetOf):
        member, rows = m.Variable("member", kind.element), m.Everything(kind, span, kind.table)
        return [
            clause("+", m.Query(kind, span, member, rows, beyond(">=", make.local(member, span)))),
            clause("-", m.Query(kind, span, member, rows, beyond("<=", make.local(member, span)))),
        ]
    return [
        clause("=", make.truth(True, span), beyond(">=")),
        clause("=", make.truth(False, span), beyond("<=")),
    ]
