"""Checks a block. An error ends the check of one statement only."""

from contextlib import nullcontext
from typing import Literal

from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.nodes import Node
from scenarist.front.typecheck import (
    choices,
    declared_checks,
    expectations,
    expressions,
    histories,
    names,
    queries,
    showing,
    type_syntax,
)
from scenarist.front.typecheck.coercion import coerce, mismatch
from scenarist.front.typecheck.scope import Scope
from scenarist.language import make, ops
from scenarist.language import tree as m
from scenarist.language.folding import folded, known
from scenarist.language.types import (
    EMPTY,
    LONGEST_LIST,
    NONE,
    NOTHING,
    NUMBER,
    TEXT,
    TRUTH,
    Collection,
    ListOf,
    Number,
    Ref,
    SetOf,
    widened,
)
from scenarist.support.diagnostics import ScenarioError, Span, error, suggest

GRADES = ("decisively", "marginally")


def block(scope: Scope, node: s.Block | None, enclosing: str | None = None) -> m.Block:
    with scope.inner(enclosing):
        return sequence(scope, node.steps if node else ())


def sequence(scope: Scope, nodes: tuple[Node, ...]) -> m.Block:
    checked: list[m.Statement] = []
    for node in nodes:
        with scope.report.recovering():
            checked += _statement(scope, node)
    return tuple(checked)


def _statement(scope: Scope, node: Node) -> list[m.Statement]:
    span = node.span
    match node:
        case s.Let():
            return [_let(scope, node)]
        case s.Assign():
            return [_assign(scope, node)]
        case s.Command(kind="perform"):
            return [_perform(scope, node.subject)]
        case s.Command(kind="require"):
            hint = "Move it to the top of the action, or use 'if' here."
            raise error("misplaced", span, "'require' belongs at the start of an action.", hint)
        case s.Command():
            scope.may(node.kind, span)
            return [_remove(scope, node)] if node.kind == "remove" else _command(scope, node)
        case s.If():
            return [_if(scope, node)]
        case s.Loop():
            return [_looping(scope, node)]
        case s.Question() if node.body or node.otherwise or not scope.in_test:
            with scope.inner() if node.body else nullcontext():
                return choices.choose(scope, node)
        case s.Offer():
            return choices.offer(scope, node)
        case s.Step(kind="nothing"):
            return []
        case s.Step(kind="show_board"):
            scope.may("show board", span)
            return [make.step(ops.BY_NAME[node.kind], span)]
        case s.Step():
            return [_proceed(scope, span) if node.kind == "proceed" else _jump(scope, node)]
        case s.Complaint():
            return [declared_checks.complaint(scope, node)]
        case s.Put():
            return [_put(scope, node)]
        case s.Outcome():
            scope.may("end the game", span)
            return [m.If(span, scope.symbols.switches.keeps(span), (ending(scope, node, span),))]
    return expectations.statement(scope, node)


def _let(scope: Scope, node: s.Let) -> m.Statement:
    name, declared, source = node.name, node.type, node.value
    try:
        if declared is not None:
            kind = type_syntax.resolve(scope.symbols, declared)
            value = expressions.typed(scope, source, kind, f"'{name}'")
        else:
            value = expressions.expression(scope, source)
            kind = widened(value.type) if name in scope.reassigned else expressions.within_limits(value.type)
            if kind == NOTHING:
                raise mismatch(value, "a value", f"'{name}'")
            if kind in (NONE, EMPTY):
                example = "set of Side" if kind == EMPTY else "Side or none"
                hint = f"Give its type, as in: let {name}: {example} = ..."
                raise error("type", node.span, f"There is no telling what '{name}' will hold.", hint)
            value = coerce(scope.symbols, value, kind, f"'{name}'")
        if kind == TEXT:
            raise error("type", node.span, "Text cannot be kept.", "Make it a value that gives text.")
    except ScenarioError:
        scope.names[name] = None
        raise
    return m.Let(node.span, scope.declare(name, kind, writable=True), value)


def _assign(scope: Scope, node: s.Assign) -> m.Statement:
    place, span = node.place, node.span
    operator: Literal["=", "+", "-"] = "+" if node.sign == "+=" else "-" if node.sign else "="
    if isinstance(place, s.Name):
        names.require_declared(scope, place.word)
    target = expressions.settled(expressions.expression(scope, place))
    if isinstance(target, m.Read):
        scope.may(f"change '{target.field.name}'", span)
        name = f"'{target.field.title}'"
    elif isinstance(target, m.Local) and target.variable in scope.writable:
        name = f"'{target.variable.name}'"
    else:
        hint = "Only variables, fields and names made with 'let' can; a value is changed by 'modify'."
        raise error("read-only", place.span, f"'{place.span.text}' cannot be changed.", hint)
    kind = target.type
    if kind == TEXT:
        raise error(
            "read-only", place.span, "Text cannot be changed in play.", "Use a value that gives text."
        )
    if isinstance(kind, Number) and (
        operator != "=" or (isinstance(target, m.Read) and target.field.clamped)
    ):
        kind = NUMBER
    elif operator != "=" and isinstance(kind, ListOf):
        # Anything of the kind may be taken away, since it need not be there.
        kind = ListOf(widened(kind.element) if operator == "-" else kind.element, LONGEST_LIST)
    elif operator != "=" and not isinstance(kind, Collection):
        raise mismatch(target, "a number, a set or a list", f"'{operator}='")
    return m.Assign(span, target, operator, expressions.typed(scope, node.value, kind, name))


def _perform(scope: Scope, node: Node) -> m.Statement:
    if isinstance(node, s.Call) and (step := histories.step(scope, node)):
        return step
    effect = expressions.expression(scope, node)
    does_something = isinstance(effect, m.New) or (
        isinstance(effect, m.Call) and effect.routine.kind != "value"
    )
    if not does_something and not (isinstance(effect, m.Builtin) and effect.op in (ops.TAKE, ops.ROLL)):
        hint = "Use its result, or call a procedure here."
        if isinstance(node, s.Name) and node.word in scope.symbols.callables:
            hint = f"To call the procedure, write {node.word}()."
        raise error("misplaced", node.span, "This line works something out, and does nothing with it.", hint)
    return m.Perform(node.span, effect)


def _if(scope: Scope, node: s.If) -> m.Statement:
    condition, other = None, node.otherwise
    with scope.report.recovering():
        condition = expressions.condition(scope, node.test)
    then = block(scope, node.body)
    otherwise = (_if(scope, other),) if isinstance(other, s.If) else block(scope, other)
    if condition is None:
        raise ScenarioError
    return m.If(node.span, condition, then, otherwise)


def _looping(scope: Scope, node: s.Loop) -> m.Statement:
    head, span, sides = node.head, node.span, scope.symbols.sides
    is_private = node.kind in ("simultaneously", "draft")
    source: m.Expr | None = None
    variable = m.Variable("round", NUMBER)
    with scope.inner():
        with scope.report.recovering():
            if is_private:
                scope.may("ask a side", span)
            if head is None:
                source = make.truth(True, span)
            elif node.kind in ("for", "simultaneously"):
                variable, source = queries.binding(scope, head, once=True)
                if node.kind == "simultaneously" and variable.type != Ref(sides):
                    raise mismatch(source, "sides", "'simultaneously'")
            elif node.kind == "draft":
                source = expressions.typed(scope, head, Ref(sides), "a draft")
            elif node.kind == "while":
                source = expressions.condition(scope, head)
            else:
                times = expressions.figure(scope, head, "'repeat'")
                source = expressions.numbers_between(make.number(1, span), times, span)
        body = block(scope, node.body, node.kind if is_private else "loop")
    if source is None:
        raise ScenarioError
    if is_private:
        return m.Private(span, variable if node.kind == "simultaneously" else None, source, body)
    if source.type == TRUTH:
        return m.Loop(span, (m.If(span, source, (), (m.Jump(span, "break"),)), *body))
    return m.For(span, variable, source, body)


def _jump(scope: Scope, node: s.Step) -> m.Statement:
    span, words = node.span, make.in_words(node.kind)
    goal = {"break": "loop", "skip": "loop", "start_over": "draft"}.get(node.kind)
    for enclosing in reversed(scope.enclosing):
        if enclosing == goal:
            return m.Jump(span, "break" if words == "break" else "skip" if words == "skip" else "start over")
        if enclosing != "loop":
            hint = "Use 'if' to pass over the rest of the block."
            raise error("misplaced", span, f"'{words}' cannot leave a '{enclosing}' block.", hint)
    if goal is not None:
        raise error(
            "misplaced", span, f"'{words}' is not inside a {goal}.", "Move it into one, or remove it."
        )
    routine, clause = scope.routine, scope.clause
    assert routine is not None
    if node.kind == "cancel":
        if clause is None or clause.kind != "before" or routine.result is not None:
            hint = "It belongs in a 'before' rule on a procedure that gives no result, or on an action."
            raise error("misplaced", span, "There is nothing to cancel here.", hint)
        return m.Return(span)
    result = None if clause is not None and clause.kind != "instead of" else routine.result
    if node.result is not None and result is not None:
        return m.Return(
            span, expressions.typed(scope, node.result, result, f"the result of '{routine.name}'")
        )
    if node.result is not None:
        raise error("type", span, "Nothing is wanted back from here.", "Say what the procedure 'gives'.")
    if result is not None:
        raise error("type", span, f"'{routine.name}' must give {result}.", "Put it after 'return'.")
    return m.Jump(span, "leave") if clause is not None and clause.kind != "instead of" else m.Return(span)


def _proceed(scope: Scope, span: Span) -> m.Statement:
    routine, clause = scope.routine, scope.clause
    if routine is None or clause is None or clause.kind != "instead of":
        raise error(
            "misplaced", span, "There is nothing to proceed to.", "It belongs in an 'instead of' rule."
        )
    if clause.following is None:
        clause.following = m.Routine(
            routine.name, routine.span, "procedure", routine.parameters, routine.result
        )
    call = make.passing_on(clause.following, span)
    return m.Perform(span, call) if routine.result is None else m.Return(span, call)


def _put(scope: Scope, node: s.Put) -> m.Statement:
    if not scope.in_display:
        raise error(
            "misplaced", node.span, "'put' belongs in a 'display'.", "Use 'log' to tell what happens."
        )
    spot = [
        expressions.figure(scope, axis, "a spot on the display") for axis in (node.column, node.row) if axis
    ]
    put = m.Perform(node.span, m.Put(NOTHING, node.span, (expressions.shown(scope, node.words), *spot)))
    return m.If(node.span, expressions.pure_condition(scope, node.when, node.span), (put,))


def _command(scope: Scope, node: s.Command) -> list[m.Statement]:
    first: list[m.Statement] = []
    if node.kind == "show":
        thing = expressions.settled(expressions.expression(scope, node.subject))
        thing = coerce(scope.symbols, thing, expressions.within_limits(thing.type), "'show'")
        first, line = showing.shown_line(scope, thing, node.span)
        arguments = [line]
    elif node.kind == "log":
        arguments = [expressions.shown(scope, node.subject)]
    else:
        place = expressions.pile if node.kind == "shuffle" else expressions.stored
        arguments = [place(scope, node.subject, f"'{node.kind}'")]
    if node.audience:
        with scope.pure("An audience"):
            arguments.append(expressions.typed(scope, node.audience, SetOf(scope.symbols.sides), "'to'"))
    op = ops.LOG if node.kind == "show" else ops.BY_NAME[node.kind]
    return [*first, make.step(op, node.span, *arguments)]


def _remove(scope: Scope, node: s.Command) -> m.Statement:
    things = expressions.expression(scope, node.subject)
    element = things.type.element if isinstance(things.type, Collection) else things.type
    if not isinstance(element, Ref) or element.table.kind != "piece":
        hint = "To take something out of a set or list, write: things -= thing"
        raise error("type", things.span, f"Only pieces can be removed, and this is {things.type}.", hint)
    piece = m.Variable("piece", Ref(element.table))
    removal = make.step(ops.REMOVE, node.span, make.local(piece, node.span))
    return m.For(
        node.span, piece, coerce(scope.symbols, things, SetOf(element.table), "'remove'"), (removal,)
    )


def outcome_of(scope: Scope, node: s.Outcome) -> tuple[tuple[m.Expr, ...], m.Ending]:
    """The winners, if any, and the ending of a statement such as `orcs win "label"`."""
    grade, label, sides = node.grade, node.label, SetOf(scope.symbols.sides)
    if grade is not None and grade not in GRADES:
        hint = suggest(grade, GRADES, "It can be decisively or marginally.")
        raise error("syntax", grade.span, f"'{grade}' is not a grade of victory.", hint)
    if not label:
        raise error("syntax", node.span, "This ending needs a label.", "Say in quotes how the game ended.")
    winners = (expressions.typed(scope, node.winner, sides, "a win"),) if node.winner else ()
    return winners, m.Ending(node.kind, str(label), grade and str(grade))


def ending(scope: Scope, node: s.Outcome, span: Span) -> m.Statement:
    return m.Perform(span, m.End(NOTHING, span, *outcome_of(scope, node)))


def finishes(body: m.Block) -> bool:
    """Whether no way through the statements reaches their end."""
    match body[-1] if body else None:
        case m.Return():
            return True
        case m.If() as last if holds := known(last.condition):
            return finishes(last.then if holds.value else last.otherwise)
        case m.If() as last:
            return finishes(last.then) and finishes(last.otherwise)
        case m.Loop(body=[m.If() as test, *rest]) if (holds := known(test.condition)) and holds.value:
            return not any(
                isinstance(part, m.Jump) and part.to == "break" for part in m.walk(*map(folded, rest))
            )
    return False
