"""Checks the statements that only tests use, and writes them in terms of a few primitives."""

from dataclasses import replace

from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.nodes import Node, word
from scenarist.front.typecheck import expressions, names, queries, statements
from scenarist.front.typecheck.arguments import matched
from scenarist.front.typecheck.coercion import coerce, mismatch
from scenarist.front.typecheck.scope import Scope
from scenarist.language import make, ops
from scenarist.language import tree as m
from scenarist.language.types import (
    EMPTY,
    NOTHING,
    NUMBER,
    TEXT,
    TRUTH,
    Collection,
    ListOf,
    Number,
    Ref,
    SetOf,
    is_single,
    maybe,
    table_of,
)
from scenarist.support.diagnostics import Span, error

_ABOUT_PLAY = (ops.ASKED, ops.GAME_OVER)


def statement(scope: Scope, node: Node) -> list[m.Statement]:
    span = node.span
    if not scope.in_test:
        words = span.text.split()[0]
        raise error(
            "misplaced", span, f"'{words}' belongs in a test.", "Move it into a 'test' or a 'script'."
        )
    match node:
        case s.Luck(kind="dice"):
            faces = [expressions.typed(scope, face, Number(1, 100_000), "a die") for face in node.outcomes]
            return [make.step(ops.SCRIPT_DIE, span, face) for face in faces]
        case s.Luck():
            return [make.step(ops.SCRIPT_DRAW, span, _single(scope, drawn)) for drawn in node.outcomes]
        case s.Until():
            done = m.If(span, expressions.condition(scope, node.test), (m.Jump(span, "break"),))
            stalled = _require(
                _waiting(scope, span), span, "Play stopped before this came to hold. ", _state(span)
            )
            go_on = make.step(ops.SKIP if node.kind == "skip_until" else ops.AUTOPLAY, span)
            return [m.Loop(span, (done, stalled, go_on))]
        case s.Question():
            return _answer(scope, node)
        case s.Expect(subject=s.Outcome() as outcome):
            ended = m.Ended(TRUTH, span, *statements.outcome_of(scope, outcome))
            return [_require(ended, span, "This ending has not come. ", _state(span))]
        case s.Expect():
            return _expect(scope, node.subject) if node.kind == "expect" else _options_are(scope, node)
        case s.ExpectScore():
            return _scores(scope, node)
        case s.ExpectOffered():
            offered, wanted = _offered(scope, node.option), node.verb == "can choose"
            complaint = f"'{node.option.span.text}' is {'not ' if wanted else ''}offered. "
            test = offered if wanted else make.negation(offered)
            return [*_turn_of(scope, node.who), _require(test, span, complaint, _state(span))]
    assert isinstance(node, s.ExpectLog)
    reader: m.Expr = make.number(0, span)
    if node.reader:
        reader = expressions.typed(scope, node.reader, Ref(scope.symbols.sides), "'log for'")
    return [m.Perform(span, m.ExpectLog(NOTHING, span, (reader,), str(node.says), not node.never))]


def _require(holds: m.Expr, span: Span, *complaint: str | m.Expr) -> m.Statement:
    return m.If(span, holds, (), (make.step(ops.FAIL, span, make.text(span, *complaint)),))


def _state(span: Span) -> m.Expr:
    """Says who is being asked for what, or how the game ended."""
    return m.Builtin(TEXT, span, ops.STATE_OF_PLAY, ())


def _deciding(scope: Scope, span: Span) -> m.Expr:
    return m.Builtin(Ref(scope.symbols.sides, optional=True), span, ops.DECIDING, ())


def _waiting(scope: Scope, span: Span) -> m.Expr:
    return make.is_present(_deciding(scope, span))


def _turn_of(scope: Scope, who: Node) -> list[m.Statement]:
    side, span = expressions.typed(scope, who, Ref(scope.symbols.sides), "a choice"), who.span
    is_asked = m.Binary(TRUTH, span, "==", _deciding(scope, span), side)
    return [
        make.step(ops.ASK_AGAIN, span),
        _require(is_asked, span, "This is no choice for ", side, ". ", _state(span)),
    ]


def _single(scope: Scope, node: Node) -> m.Expr:
    value = expressions.expression(scope, node)
    if not is_single(value.type):
        raise mismatch(value, "one row, piece, number, yes or no", "an answer")
    return value


def _meanings(scope: Scope, node: Node) -> list[m.Expr]:
    """What an answer may mean. Only the waiting choice can tell which."""
    rows = names.possible_rows(scope, node)
    found: list[m.Expr] = [m.Const(Ref(table), node.span, row) for table, row in rows.items()]
    if isinstance(node, s.List) and node.items:
        tables = [names.possible_rows(scope, item) for item in node.items]
        shared = [table for table in tables[0] if all(table in others for others in tables)]
        found = [expressions.expression(scope, node, Ref(table)) for table in shared]
    if not found:
        found = [expressions.expression(scope, node)]
        if found[0].type == EMPTY:
            return [m.Const(ListOf(NUMBER, 0), node.span, ())]
        if not is_single(found[0].type) and not isinstance(found[0].type, Collection):
            raise mismatch(found[0], "a row, piece, number, yes or no, or a list of them", "an answer")
    if isinstance(node, s.Number) and not rows and names.is_vague(scope, node):
        places = names.numbered_rows(scope.symbols, node.digits)
        found += [m.Const(Ref(grid), node.span, row) for grid, row in places.items()]
    for value in list(found):
        table = table_of(value.type)
        for link in scope.symbols.implied.get(table, []) if table else []:
            place = table_of(link.get().type)
            assert place is not None
            many = value.type.most if isinstance(value.type, Collection) else 0
            kind = ListOf(Ref(place), many) if many else Ref(place, optional=True)
            found.append(coerce(scope.symbols, value, kind, "an answer"))
    return found


def _offered(scope: Scope, node: Node) -> m.Expr:
    """Whether the waiting choice has this option. If so, it becomes the prepared answer."""
    span, symbols = node.span, scope.symbols
    if node.kind == "pass":
        return m.Builtin(TRUTH, span, ops.PASS_OFFERED, ())
    with scope.pure("An answer"):
        name = node.word if isinstance(node, s.Name) else node.name if isinstance(node, s.Call) else ""
        if name in symbols.callables and (isinstance(node, s.Call) or not names.is_known(scope, name)):
            routine = symbols.callables[name].get()
            if routine.kind == "action":
                return _action_offered(scope, node, routine)
        return make.either(
            *(m.Builtin(TRUTH, span, ops.OFFERED, (value,)) for value in _meanings(scope, node))
        )


def _action_offered(scope: Scope, node: Node, routine: m.Routine) -> m.Expr:
    given = matched(node, [p.name for p in routine.parameters], []) if isinstance(node, s.Call) else {}
    pinned, values = [], []
    for place, parameter in enumerate(routine.parameters):
        if parameter.name in given and given[parameter.name].span.text != "_":
            kind = NUMBER if isinstance(parameter.type, Number) else maybe(parameter.type)
            pinned.append(place)
            values.append(expressions.typed(scope, given[parameter.name], kind, f"'{parameter.name}'"))
    return m.ActionOffered(TRUTH, node.span, tuple(values), routine, tuple(pinned))


def _answer(scope: Scope, node: s.Question) -> list[m.Statement]:
    who, answer, span = node.who, node.query, node.span
    if queries.names_asked(answer) or node.may:
        hint = "A test answers the game's questions: SIDE choose ANSWER"
        raise error("misplaced", span, "A test cannot ask a side itself.", hint)
    offered = _require(_offered(scope, answer), span, f"'{answer.span.text}' is not offered. ", _state(span))
    return [*_turn_of(scope, who), offered, make.step(ops.ANSWER, span)]


def _expect(scope: Scope, node: Node) -> list[m.Statement]:
    holds, span = expressions.condition(scope, node), node.span
    checks: list[m.Statement] = []
    for part in m.conjuncts(holds):
        complaint: list[str | m.Expr] = [f"'{' '.join(part.span.text.split())}' does not hold"]
        sides = _compared(part)
        if sides:
            kept = [m.Variable("side", side.type) for side in sides]
            checks += [m.Let(span, variable, side) for variable, side in zip(kept, sides, strict=True)]
            left, right = (make.local(variable, span) for variable in kept)
            if isinstance(part, m.Binary):
                part = replace(part, left=left, right=right)
            elif isinstance(part, m.Builtin):
                part = replace(part, arguments=(left, right))
            shown = [coerce(scope.symbols, side, TEXT, "text") for side in (left, right)]
            complaint += [": the left side is ", shown[0], ", and the right side is ", shown[1]]
        is_about_play = any(isinstance(p, m.Builtin) and p.op in _ABOUT_PLAY for p in m.walk(part))
        checks.append(_require(part, span, *complaint, ". ", _state(span) if is_about_play else ""))
    return checks


def _scores(scope: Scope, node: s.ExpectScore) -> list[m.Statement]:
    span = node.span
    victories = s.each(s.Victory, scope.symbols.linked.declarations)
    if not any(s.each(s.Scoring, victory.moments) for victory in victories):
        raise error(
            "missing", span, "This game gives no scores.", "Add to its victory: each side scores FIGURE"
        )
    side = expressions.typed(scope, node.who, Ref(scope.symbols.sides), "a score")
    wanted, score = expressions.typed(scope, node.figure, NUMBER, "a score"), m.Variable("score", NUMBER)
    found = make.local(score, span)
    return [
        _require(m.Builtin(TRUTH, span, ops.GAME_OVER, ()), span, "The game has not ended. ", _state(span)),
        m.Let(span, score, m.Builtin(NUMBER, span, ops.SCORE, (side,))),
        _require(m.Binary(TRUTH, span, "==", found, wanted), span, "The score of ", side, " is ", found, "."),
    ]


def _compared(test: m.Expr) -> list[m.Expr]:
    if isinstance(test, m.Binary) and test.operator != "or" and is_single(test.left.type):
        return [test.left, test.right]
    return list(test.arguments) if isinstance(test, m.Builtin) and test.op in (ops.SAME, ops.IN) else []


def _options_are(scope: Scope, node: s.Expect) -> list[m.Statement]:
    span, listed = node.span, node.subject
    complaint = ("The options differ. ", _state(span))
    checks = [make.step(ops.ASK_AGAIN, span), _require(_waiting(scope, span), span, _state(span))]
    many: m.Expr
    if isinstance(listed, s.List) and names.is_vague(scope, listed):
        checks += [_require(_offered(scope, item), span, *complaint) for item in listed.items]
        many = make.number(len({item.span.text for item in listed.items}), span)
    else:
        wanted = queries.collection(scope, listed, None, "'options are'")
        assert isinstance(wanted.type, Collection)
        if table := table_of(wanted.type):
            wanted = coerce(scope.symbols, wanted, SetOf(table), "'options are'")
        assert isinstance(wanted.type, Collection)
        option = scope.declare("the option", wanted.type.element)
        named = s.Name(span, word("the option", span))
        checks.append(m.For(span, option, wanted, (_require(_offered(scope, named), span, *complaint),)))
        many = m.Builtin(NUMBER, span, ops.COUNT, (wanted,))
    same_number = m.Binary(TRUTH, span, "==", m.Builtin(NUMBER, span, ops.OPTION_COUNT, ()), many)
    return [*checks, _require(same_number, span, *complaint)]
