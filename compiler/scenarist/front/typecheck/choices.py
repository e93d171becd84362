"""Checks the statements that ask a side: `choose`, `agrees to` and `offer`."""

from collections.abc import Callable
from dataclasses import replace

from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.nodes import Node, Word
from scenarist.front.typecheck import expressions, names, queries, statements, strategies
from scenarist.front.typecheck.scope import Scope
from scenarist.language import make, ops
from scenarist.language import tree as m
from scenarist.language.types import TEXT, TRUTH, Collection, ListOf, Number, Ref, SetOf
from scenarist.support.diagnostics import ScenarioError, error


def _side(scope: Scope, node: Node, doing: str) -> m.Expr:
    if scope.in_test:
        hint = "Call a procedure that asks, and answer with: SIDE choose ANSWER"
        raise error("misplaced", node.span, f"A test cannot {doing} itself.", hint)
    scope.may(doing, node.span)
    with scope.pure("Naming a side", dice=True):
        return expressions.typed(scope, node, Ref(scope.symbols.sides), "a choice")


def agreement(scope: Scope, node: s.Operation) -> m.Expr:
    span, answer = node.span, m.Variable("agreement", TRUTH)
    side, agreed = _side(scope, node.left, "ask a side"), make.local(answer, span)
    verdict = m.Conditional(TEXT, span, agreed, make.text(span, "agree to "), make.text(span, "refuse to "))
    saying = make.text(span, verdict, expressions.shown(scope, node.right))
    options = m.Const(ListOf(TRUTH, 2), span, (0, 1))
    asked = m.Ask(TRUTH, span, answer, side, options, saying, secret="secretly" in node.sign)
    return make.both(strategies.advised(scope, asked), agreed)


def choose(scope: Scope, node: s.Question) -> list[m.Statement]:
    span, may, body, otherwise, asked = node.span, node.may, node.body, node.otherwise, None
    side = m.Variable("chooser", Ref(scope.symbols.sides))
    chooser = None
    with scope.report.recovering():
        chooser = _side(scope, node.who, "ask a side")
    with scope.report.recovering(), scope.pure("The options of a choice"):
        variable, options = queries.options(scope, node.query)
        chosen = make.local(variable, span)
        words = make.text(span, "choose ", chosen, f" as the {make.in_words(variable.name)}")
        words = expressions.shown(scope, node.saying) if node.saying else words
        manner = bool(may), bool(node.secretly), bool(node.obvious or node.obvious_after)
        asked = strategies.advised(
            scope, m.Ask(TRUTH, span, variable, make.local(side, span), options, words, *manner)
        )
        taken = (_directed if isinstance(options, m.Several) else _decided)(scope, asked)
    result = None
    if asked is not None:
        # Where the choice may come to nothing, the name goes on as one that can be empty.
        kind = asked.variable.type
        if body is None and (may or otherwise) and isinstance(kind, Ref | Number):
            kind = (
                Ref(kind.table, True)
                if isinstance(kind, Ref)
                else Number(min(kind.low, 0), max(kind.high, 0))
            )
        result = scope.declare(asked.variable.name, kind, secret=asked.variable if node.secretly else None)
    then, fallback = statements.block(scope, body), statements.block(scope, otherwise)
    if asked is None or chooser is None or result is None:
        raise ScenarioError
    if not may and otherwise is None:
        message = f"There is no option for the choice of {make.in_words(asked.variable.name)}."
        fallback = (
            make.fault(
                span, "no-option", message, "Add 'may' or an 'otherwise:' block, or test for one first."
            ),
        )
    keep = m.Assign(span, make.local(result, span), "=", make.local(asked.variable, span))
    return [
        m.Let(span, side, chooser),
        m.Let(span, result, m.Const(result.type, span, () if isinstance(result.type, Collection) else 0)),
        m.If(span, taken, (keep, *then), fallback),
    ]


def _decided(scope: Scope, asked: m.Ask) -> m.Expr:
    """The choice, after the `decide` clauses that may take it out of the side's hands."""
    symbols, variable, span = scope.symbols, asked.variable, asked.span
    steps, bound = [], []
    for rule, clause in symbols.decides.get(variable.name, []):
        with scope.report.recovering():
            applies = decide_applies(scope, rule, clause, asked.chooser)
            when = expressions.pure_condition(scope, clause.when, clause.span)
            options: m.Expr = m.Query(asked.options.type, clause.span, variable, asked.options, when)
            if clause.prefer:
                options = m.Ranked(
                    options.type, clause.span, variable, options, queries.ranks(scope, clause.prefer)
                )
            automatic = m.Ask(
                TRUTH,
                clause.span,
                variable,
                asked.chooser,
                options,
                asked.saying,
                secret=asked.secret,
                automatic=True,
            )
            steps.append(make.both(applies, automatic))
            bound.append(applies)
    if not steps:
        return asked
    player = symbols.fields[symbols.sides]["player"].get()
    has_player = make.is_present(m.Read(player.type, span, player, (asked.chooser,)))
    asks = make.either(has_player, make.negation(make.either(*bound))) if asked.may_pass else None
    return make.either(*steps, asked if asks is None else make.both(asks, asked))


def _directed(scope: Scope, asked: m.Ask) -> m.Expr:
    """A choice of several, with the `decide` clauses that name the whole or one member."""
    several, found = asked.options, []
    assert isinstance(several, m.Several)
    for named in (several.whole, several.member):
        for rule, clause in scope.symbols.decides.get(named.name, []):
            with scope.report.recovering(), scope.inner():
                scope.names[named.name] = named
                applies = decide_applies(scope, rule, clause, asked.chooser)
                when = expressions.pure_condition(scope, clause.when, clause.span)
                ranks = queries.ranks(scope, clause.prefer)
                found.append(m.Directive(TRUTH, clause.span, applies, when, ranks, named is several.whole))
    return replace(asked, options=replace(several, directives=tuple(found)))


def decide_applies(scope: Scope, rule: s.Declaration, clause: s.Tactic, side: m.Expr) -> m.Expr:
    assert clause.for_ is not None
    sides = expressions.typed(scope, clause.for_, SetOf(scope.symbols.sides), "'decide ... for'")
    keeps = scope.symbols.switches.keeps
    return make.both(
        keeps(rule.span), keeps(clause.span), m.Builtin(TRUTH, clause.span, ops.IN, (side, sides))
    )


def offer(scope: Scope, node: s.Offer) -> list[m.Statement]:
    span, name, passing = node.span, node.window, node.passing
    fallback = statements.block(scope, node.otherwise)
    side = m.Variable("chooser", Ref(scope.symbols.sides))
    start = m.Let(span, side, _side(scope, node.who, "offer a window"))
    taken = _window_offer(scope, name, make.local(side, span), passing)
    if passing == "until pass":
        return [start, m.Loop(span, (m.If(span, taken, (), (m.Jump(span, "break"),)),)), *fallback]
    if not passing and not node.otherwise:
        message = f"No action is legal in the window '{name}'."
        fallback = (make.fault(span, "no-option", message, "Add 'or pass' or an 'otherwise:' block."),)
    return [start, m.If(span, taken, (), fallback)]


def _window_offer(scope: Scope, name: Word, side: m.Expr, passing: str | None) -> m.Expr:
    symbols, span = scope.symbols, name.span

    def offer_of(window: m.Window) -> m.Expr:
        closes = passing == "until pass"
        words = f"done with {make.in_words(window.name)}" if closes else "pass"
        return m.Offer(TRUTH, span, window, side, words if passing else None, closes)

    if not names.is_thing(scope, name) and (name in symbols.windows or not names.is_known(scope, name)):
        return offer_of(symbols.window(name))
    return by_window(scope, s.Name(span, name), "'offer'", offer_of)


def by_window(scope: Scope, node: Node, target: str, test: Callable[[m.Window], m.Expr]) -> m.Expr:
    """The test for the window that an expression comes to."""
    kind, span = Ref(scope.symbols.tables["Window"]), node.span
    named = expressions.typed(scope, node, kind, target)
    holds: m.Expr = make.truth(False, span)
    for row, window in enumerate(scope.symbols.windows.values(), 1):
        is_this = m.Binary(TRUTH, span, "==", named, m.Const(kind, span, row))
        holds = m.Conditional(TRUTH, span, is_this, test(window), holds)
    return holds
