"""Builds each routine's clauses into its body, so that no rule is looked up in play."""

from dataclasses import replace

from scenarist.language import make
from scenarist.language.tree import (
    Assign,
    Binary,
    Builtin,
    Clause,
    Conditional,
    Const,
    Convert,
    Expr,
    For,
    If,
    Jump,
    Let,
    Local,
    Loop,
    Perform,
    Private,
    Program,
    Read,
    Return,
    Routine,
    Section,
    Statement,
    Variable,
    conjuncts,
    walk,
)
from scenarist.language.types import NUMBER, TRUTH, Number, Type
from scenarist.passes import sight
from scenarist.support.diagnostics import Span

_MOST_FIRINGS = 5000
_UNCHECKED = Number(-(2**62), 2**62)


def weave(program: Program, trace: bool) -> None:
    for action in program.actions:
        bans = [make.negation(ban) for ban in _bans(action.routine)]
        action.requirements = [part for whole in action.requirements + bans for part in conjuncts(whole)]
    believed = {
        r: _modified(replace(r, clauses=r.clauses + r.beliefs)) for r in program.routines if r.beliefs
    }
    for routine in program.routines:
        if routine.clauses and routine.kind == "value":
            routine.body = _modified(routine)
        elif routine.clauses:
            routine.body = _hooked(routine, trace)
    sight.restrict(program.tactics, believed)


def _of_kind(routine: Routine, *kinds: str) -> list[Clause]:
    """The clauses of these kinds, without those that can never apply."""
    return [
        c for c in routine.clauses if c.kind in kinds and not (isinstance(c.when, Const) and not c.when.value)
    ]


def _bans(routine: Routine) -> list[Expr]:
    return [
        make.both(
            ban.when, *(make.negation(c.when) for c in _of_kind(routine, "allow") if c.despite == ban.rule)
        )
        for ban in _of_kind(routine, "forbid")
    ]


def _copy(routine: Routine, span: Span, body: list[Statement]) -> Routine:
    return replace(routine, span=span, body=body, clauses=[], beliefs=[])


def _hooked(routine: Routine, trace: bool) -> list[Statement]:
    span = routine.span

    def announced(clause: Clause, body: list[Statement]) -> list[Statement]:
        words = make.text(clause.span, f"[rule {clause.rule}: {clause.kind} {routine.name}]")
        is_told = trace and clause.rule and clause.kind != "ending"
        return (
            [Perform(clause.span, make.command("trace", clause.span, words)), *_traced(body)]
            if is_told
            else body
        )

    def hooks(*kinds: str) -> list[Statement]:
        clauses = [clause for kind in kinds for clause in _of_kind(routine, kind)]
        return [If(c.span, c.when, [Section(c.span, announced(c, c.body))]) for c in clauses]

    def handing_on(condition: Expr, to: Routine) -> Statement:
        call = make.passing_on(to, span)
        return If(
            span, condition, [Return(span, call)] if routine.result else [Perform(span, call), Return(span)]
        )

    chain = [handing_on(make.truth(True, span), _copy(routine, span, routine.body))]
    for clause in _of_kind(routine, "instead of"):
        if clause.following is not None:
            clause.following.body = chain
        chain = [handing_on(clause.when, _copy(routine, clause.span, announced(clause, clause.body))), *chain]
    core = make.passing_on(_copy(routine, span, chain if len(chain) > 1 else routine.body), span)

    steps: list[Statement] = []
    if routine.kind != "action":
        steps += [If(ban.span, ban, [Return(span)]) for ban in _bans(routine)]
    steps += hooks("reset before", "before")
    result = Variable("result", routine.result) if routine.result else None
    steps.append(Let(span, result, core) if result else Perform(span, core))
    if triggers := _of_kind(routine, "whenever"):
        firings = Variable("firings", NUMBER, writable=True)
        steps.append(Let(span, firings, make.number(0, span)))
        for trigger in triggers:
            fires = trigger.body[0]
            assert isinstance(fires, If)
            fires.then = [*_counted(trigger.span, firings), *announced(trigger, fires.then)]
        steps.append(
            Loop(triggers[0].span, [*(If(t.span, t.when, t.body) for t in triggers), Jump(span, "break")])
        )
    steps += hooks("after", "ending", "reset after")
    return [*steps, Return(span, make.local(result, span))] if result else steps


def _counted(span: Span, firings: Variable) -> list[Statement]:
    so_far = make.local(firings, span)
    too_many = Binary(TRUTH, span, ">", so_far, make.number(_MOST_FIRINGS, span))
    message = f"'whenever' rules have fired {_MOST_FIRINGS:,} times in a row."
    hint = "A 'whenever' runs until its condition fails. To act once when something happens, use 'after'."
    fault = Perform(span, make.command("fault", span, detail=("endless-loop", message, hint)))
    return [Assign(span, so_far, "+", make.number(1, span)), If(span, too_many, [fault])]


def _traced(body: list[Statement]) -> list[Statement]:
    """The same steps, each change of the game followed by a line that tells of it."""
    told: list[Statement] = []
    for step in body:
        if isinstance(step, If):
            step.then, step.otherwise = _traced(step.then), _traced(step.otherwise)
        elif isinstance(step, For | Loop | Section | Private):
            step.body = _traced(step.body)
        told.append(step)
        if isinstance(step, Assign) and isinstance(step.target, Read):
            target = step.target
            if all(isinstance(part, Read | Local | Const) for part in walk(target)):
                owners = [part for index in target.indices for part in (" of ", index)]
                words = make.text(step.span, f"[  {target.field.name}", *owners, " is now ", target, "]")
                told.append(Perform(step.span, make.command("trace", step.span, words)))
    return told


def _modified(routine: Routine) -> list[Statement]:
    span, kind = routine.span, routine.result
    assert kind is not None
    only = routine.body[0] if len(routine.body) == 1 else None
    value = only.value if isinstance(only, Return) else None
    value = value or make.passing_on(_copy(routine, span, routine.body), span)
    working: Type = NUMBER if isinstance(kind, Number) else kind
    for clause in _of_kind(routine, "="):
        assert clause.value is not None
        applies_always = isinstance(clause.when, Const)
        value = (
            clause.value
            if applies_always
            else Conditional(working, clause.span, clause.when, clause.value, value)
        )
    if kind == TRUTH:
        return [Return(span, make.both(value, *map(make.negation, _bans(routine))))]

    result = Variable(routine.name, _UNCHECKED if isinstance(kind, Number) else kind, writable=True)
    steps = _adjustments(routine, result)
    final = make.local(result, span) if steps else value
    if isinstance(kind, Number) and (steps or kind != NUMBER):
        final = Convert(kind, span, final, f"'{routine.name}'")
    return [Let(span, result, value), *steps, Return(span, final)] if steps else [Return(span, final)]


def _adjustments(routine: Routine, result: Variable) -> list[Statement]:
    def changes(clause: Clause, operator: str) -> Statement:
        assert clause.value is not None
        target, value = make.local(result, clause.span), clause.value
        if operator not in "+-":
            operator, value = "=", Binary(_UNCHECKED, clause.span, operator, target, value)
        return If(clause.span, clause.when, [Assign(clause.span, target, operator, value)])

    steps = [changes(clause, sign) for sign in "+-" for clause in _of_kind(routine, sign)]
    if scales := _of_kind(routine, "*") + _of_kind(routine, "/", "/ up"):
        steps += _scaled(result, scales)
    steps += [changes(clause, "max") for clause in _of_kind(routine, "at least")]
    return steps + [changes(clause, "min") for clause in _of_kind(routine, "at most")]


def _scaled(result: Variable, scales: list[Clause]) -> list[Statement]:
    """Multipliers and divisors apply together and round once. One that does not apply counts as 1."""
    span, one = scales[0].span, make.number(1, scales[0].span)
    upward = make.local(Variable("upward", TRUTH, writable=True), span)
    steps: list[Statement] = [Let(span, upward.variable, make.truth(False, span))]
    factors: list[Expr] = []
    for clause in scales:
        assert clause.value is not None
        at = clause.span
        factors.append(factor := make.local(Variable("factor", NUMBER, writable=True), at))
        then = [Assign(at, factor, "=", clause.value)]
        then += [Assign(at, upward, "=", make.truth(True, at))] * (clause.kind == "/ up")
        steps += [Let(at, factor.variable, one), If(at, clause.when, list(then))]
    so_far, multipliers = make.local(result, span), sum(clause.kind == "*" for clause in scales)
    figure = Convert(NUMBER, span, so_far, f"'{result.name}'")
    scaled = Builtin(NUMBER, span, "scale", [figure, upward, make.number(multipliers, span), *factors])
    return [*steps, Assign(span, so_far, "=", scaled)]
