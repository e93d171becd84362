"""Checks `supposing`, which works a value out in a changed world."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.nodes import Node
from scenarist.front.typecheck import calls, expressions, statements
from scenarist.front.typecheck.coercion import mismatch
from scenarist.front.typecheck.scope import Scope
from scenarist.front.typecheck.symbols import Symbols
from scenarist.language import make, ops
from scenarist.language import tree as m
from scenarist.language.folding import folded
from scenarist.language.supposed import supposed_clauses, uncertainty
from scenarist.language.types import NOTHING, Collection, Type, is_single, table_of
from scenarist.support.diagnostics import error

_BRACKETS = "Write a change, as in 'supposing unit.at = hex'. To go on with a condition, use brackets: "
_BRACKETS += "(... supposing ...) and ..."


def supposing(scope: Scope, node: s.Supposing, hint: Type | None) -> m.Expr:
    # Whatever may not change here may still be supposed to.
    free = replace(scope, no_changes=None, no_dice=None, in_test=False)
    steps = tuple(step for written in node.steps for step in _step(free, written))
    with scope.pure("What is worked out before 'supposing'"):
        value = expressions.expression(scope, node.value, hint)
    if not (is_single(value.type) or isinstance(value.type, Collection)):
        raise mismatch(value, "a number, a row, a condition, a set or a list", "'supposing'")
    supposition = m.Supposing(value.type, node.span, steps, value)
    scope.symbols.suppositions.append(supposition)
    return supposition


def _step(scope: Scope, node: Node) -> m.Block:
    span = node.span
    if isinstance(node, s.Command) and node.kind == "perform":
        call = node.subject
        routine = calls.routine_called(scope, call) if isinstance(call, s.Call) else None
        if not isinstance(call, s.Call) or (routine and routine.kind == "value"):
            raise error("misplaced", span, "This changes nothing, so it cannot be supposed.", _BRACKETS)
        if routine and routine.kind == "action":
            taken = calls.with_arguments(scope, call, routine)
            scope.symbols.watcher.checked(call, taken)
            settling = m.Call(NOTHING, span, scope.symbols.callables["settle"].get(), ())
            return _of_the_game((m.Perform(span, taken), m.Perform(span, settling)))
    return _of_the_game(statements.sequence(scope, (node,)))


def _of_the_game(steps: m.Block) -> m.Block:
    """Only the game is put back afterwards."""
    for part in m.walk(*steps):
        match part:
            case m.Assign(target=m.Local() as local) | m.Builtin(op=ops.TAKE, arguments=[m.Local() as local]):
                message = f"'{local.variable.name}' is a local name, which cannot be supposed to change."
                raise error("read-only", local.span, message, "Suppose a change to a field or a variable.")
    return steps


def _reached(
    symbols: Symbols, steps: m.Block, inside: Callable[[m.Definition], Iterable[m.Part]]
) -> Iterator[m.Part]:
    seen, pending = set[m.Routine](), [m.Definition(steps)]
    while pending:
        for part in inside(folded(pending.pop())):
            yield part
            if isinstance(part, m.Call) and part.routine.kind != "value" and part.routine not in seen:
                seen.add(part.routine)
                pending.append(supposed_clauses(part.routine, symbols.definition(part.routine)))


def _surely_run(definition: m.Definition) -> Iterator[m.Part]:
    if all(clause.kind.endswith("after") for clause in definition.clauses):
        yield from _surely(definition.body)
        for clause in definition.clauses:
            yield from _surely((m.If(clause.span, clause.when, clause.body),))


def _surely(parts: Iterable[m.Part]) -> Iterator[m.Part]:
    """The parts that no condition or loop stands before."""
    for part in parts:
        yield part
        match part:
            case m.If(condition=m.Const(value=1)):
                yield from _surely(part.then)
            case (
                m.If() | m.For() | m.Conditional() | m.Query() | m.Ranked() | m.Binary(operator="and" | "or")
            ):
                yield from _surely(m.children(part)[:1])
            case m.Let() | m.Assign() | m.Perform() | m.Return() | m.Expr() if type(part) is not m.Supposing:
                yield from _surely(m.children(part))
        if any(isinstance(inner, m.Return | m.Jump) for inner in m.walk(part)):
            return


def require_certain(symbols: Symbols, supposition: m.Supposing) -> None:
    """It must have one answer. A roll or a choice that it may well not come to is left for play to find."""
    span = supposition.span
    for part in _reached(symbols, supposition.steps, _surely_run):
        if problem := uncertainty(part):
            raise error(problem.code, span, problem.message, problem.hint, ("It would be here.", part.span))
    for part in _reached(symbols, supposition.steps, lambda one: m.really(*m.children(one))):
        if isinstance(part, m.New) and part.table is table_of(supposition.type):
            message = f"This might give a {make.unqualified(part.table.name)} that is only supposed."
            hint = "Work out a figure or a condition about it instead."
            raise error("impure", span, message, hint, ("It would be made here.", part.span))
