"""Builds each routine's clauses into its body, so that no rule is looked up in play."""

from dataclasses import replace

from scenarist.language import make, ops
from scenarist.language import tree as m
from scenarist.language.order import Order, order_of
from scenarist.language.program import Program
from scenarist.language.types import NUMBER, TRUTH, Number, Type
from scenarist.support.diagnostics import Span

_MOST_FIRINGS = 5000
_UNCHECKED = Number(-(2**62), 2**62)


def weave(program: Program) -> Program:
    woven = dict(program.definitions)
    for routine, definition in program.definitions.items():
        if definition.clauses:
            weaver = _Weaver(routine, definition, woven)
            woven[routine] = m.Definition(weaver.modified() if routine.kind == "value" else weaver.hooked())

    def with_bans(action: m.Action) -> m.Action:
        bans = (make.negation(ban.holds) for ban in order_of(program.clauses(action.routine)).bans)
        tests = (test for whole in (*action.requirements, *bans) for test in m.conjuncts(whole))
        return replace(action, requirements=tuple(tests))

    return replace(program, definitions=woven, actions=tuple(map(with_bans, program.actions)))


class _Weaver:
    def __init__(
        self, routine: m.Routine, definition: m.Definition, woven: dict[m.Routine, m.Definition]
    ) -> None:
        self._routine, self._span, self._woven = routine, routine.span, woven
        self._body, self._order = definition.body, order_of(definition.clauses)

    def _calling(self, body: m.Block, span: Span) -> m.Call:
        """A call of these steps, as a routine of their own with the same parameters."""
        part = replace(self._routine, span=span)
        self._woven[part] = m.Definition(body)
        return make.passing_on(part, self._span)

    def hooked(self) -> m.Block:
        routine, span, order = self._routine, self._span, self._order
        steps: list[m.Statement] = []
        if routine.kind != "action":
            steps += [m.If(ban.holds.span, ban.holds, (m.Return(span),)) for ban in order.bans]
        steps += map(_hook, order.before)
        result, core = routine.result and m.Variable("result", routine.result), self._core()
        steps.append(m.Let(span, result, core) if result else m.Perform(span, core))
        steps += _triggered(order.triggers, span) if order.triggers else ()
        steps += map(_hook, order.after)
        return (*steps, m.Return(span, make.local(result, span))) if result else tuple(steps)

    def _core(self) -> m.Call:
        """The first `instead of` that applies, or else the body."""
        span, own = self._span, self._calling(self._body, self._span)

        def handing_on(condition: m.Expr, call: m.Call) -> m.Statement:
            if self._routine.result:
                return m.If(span, condition, (m.Return(span, call),))
            return m.If(span, condition, (m.Perform(span, call), m.Return(span)))

        chain: m.Block = (handing_on(make.truth(True, span), own),) if self._order.reaches_body else ()
        for clause in reversed(self._order.instead):
            if clause.following is not None:
                self._woven[clause.following] = m.Definition(chain)
            chain = (handing_on(clause.when, self._calling(clause.body, clause.span)), *chain)
        return self._calling(chain, span) if self._order.instead else own

    def modified(self) -> m.Block:
        routine, span, kind = self._routine, self._span, self._routine.result
        assert kind is not None
        match self._body:
            case (m.Return(value=m.Expr() as value),):
                pass
            case _:
                value = self._calling(self._body, span)
        working: Type = NUMBER if isinstance(kind, Number) else kind
        for clause in reversed(self._order.instead):
            if isinstance(clause.when, m.Const):
                value = _amount(clause)
            else:
                value = m.Conditional(working, clause.span, clause.when, _amount(clause), value)
        if kind == TRUTH:
            return (
                m.Return(span, make.both(value, *(make.negation(ban.holds) for ban in self._order.bans))),
            )
        result = m.Variable(routine.name, _UNCHECKED if isinstance(kind, Number) else kind)
        steps = _adjustments(self._order, result)
        final = make.local(result, span) if steps else value
        if isinstance(kind, Number) and (steps or kind != NUMBER):
            final = m.Convert(kind, span, final, f"'{routine.name}'")
        return (
            (m.Let(span, result, value), *steps, m.Return(span, final)) if steps else (m.Return(span, final),)
        )


def _amount(clause: m.Clause) -> m.Expr:
    assert clause.value is not None
    return clause.value


def _hook(clause: m.Clause) -> m.Statement:
    return m.If(clause.span, clause.when, (m.Section(clause.span, clause.body),))


def _triggered(triggers: tuple[m.Clause, ...], span: Span) -> m.Block:
    firings = m.Variable("firings", NUMBER)
    message = f"'whenever' rules have fired {_MOST_FIRINGS:,} times in a row."
    hint = "A 'whenever' runs until its condition fails. To act once when something happens, use 'after'."

    def counted(trigger: m.Clause) -> m.Statement:
        at, so_far = trigger.span, make.local(firings, trigger.span)
        too_many = m.Binary(TRUTH, at, ">", so_far, make.number(_MOST_FIRINGS, at))
        stop = m.If(at, too_many, (make.fault(at, "endless-loop", message, hint),))
        steps = make.opening_with(trigger, m.Assign(at, so_far, "+", make.number(1, at)), stop).body
        return m.If(at, trigger.when, steps)

    rounds = m.Loop(triggers[0].span, (*map(counted, triggers), m.Jump(span, "break")))
    return m.Let(span, firings, make.number(0, span)), rounds


def _adjustments(order: Order, result: m.Variable) -> m.Block:
    def change(clause: m.Clause) -> m.Statement:
        span, target, amount = clause.span, make.local(result, clause.span), _amount(clause)
        if clause.kind == "+" or clause.kind == "-":
            return m.If(span, clause.when, (m.Assign(span, target, clause.kind, amount),))
        limited = m.Binary(_UNCHECKED, span, "max" if clause.kind == "at least" else "min", target, amount)
        return m.If(span, clause.when, (m.Assign(span, target, "=", limited),))

    scaling = _scaled(result, order.scales) if order.scales else ()
    return (*map(change, order.sums), *scaling, *map(change, order.limits))


def _scaled(result: m.Variable, scales: tuple[m.Clause, ...]) -> m.Block:
    """A multiplier or divisor that does not apply counts as 1."""
    span, one = scales[0].span, make.number(1, scales[0].span)
    upward = make.local(m.Variable("upward", TRUTH), span)
    steps: list[m.Statement] = [m.Let(span, upward.variable, make.truth(False, span))]
    factors: list[m.Expr] = []
    for clause in scales:
        at = clause.span
        factors.append(factor := make.local(m.Variable("factor", NUMBER), at))
        then: m.Block = (m.Assign(at, factor, "=", _amount(clause)),)
        then += (m.Assign(at, upward, "=", make.truth(True, at)),) * (clause.kind == "/ up")
        steps += [m.Let(at, factor.variable, one), m.If(at, clause.when, then)]
    so_far, multipliers = make.local(result, span), sum(clause.kind == "*" for clause in scales)
    figure = m.Convert(NUMBER, span, so_far, f"'{result.name}'")
    scaled = m.Builtin(NUMBER, span, ops.SCALE, (figure, upward, make.number(multipliers, span), *factors))
    return (*steps, m.Assign(span, so_far, "=", scaled))
