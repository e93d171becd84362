"""Checks histories: variables that keep a fingerprint of each position that is recorded in them."""

from functools import partial

from scenarist.front.syntax import constructs as s
from scenarist.front.typecheck import calls, expressions, names, type_syntax
from scenarist.front.typecheck.arguments import matched
from scenarist.front.typecheck.coercion import mismatch
from scenarist.front.typecheck.scope import Scope, all_of, pure_scope
from scenarist.front.typecheck.symbols import Symbols
from scenarist.language import make, ops
from scenarist.language import tree as m
from scenarist.language.types import TRUTH, Collection, ListOf, Number, SetOf, Type, is_single
from scenarist.support.diagnostics import error
from scenarist.support.limits import LONGEST_HISTORY

_FINGERPRINT, _HALF = Number(-(2**63), 2**63 - 1), Number(-(2**31), 2**31 - 1)


def kept_as(symbols: Symbols, node: s.HistoryType) -> Type:
    most = type_syntax.known_number(symbols, node.most, "a history's length", Number(1, LONGEST_HISTORY))
    return ListOf(_HALF, 2 * most)


def declare(symbols: Symbols, stored: m.Field, declared: s.Stored, node: s.HistoryType) -> None:
    if declared.start:
        raise error("misplaced", declared.start.span, "A history starts empty.", "Leave this out.")
    symbols.histories[stored] = symbols.lazy(declared.name, partial(_fingerprint, symbols, node))


def _fingerprint(symbols: Symbols, node: s.HistoryType) -> m.Expr:
    scope, found = pure_scope(symbols, "A position"), list[m.Expr]([make.number(0, node.span)])
    for part in all_of(*(partial(expressions.expression, scope, part) for part in node.parts)):
        if not (is_single(part.type) or isinstance(part.type, Collection)):
            raise mismatch(part, "a number, a row, a condition, a set or a list", "a position")
        mark = ops.MARK_SET if isinstance(part.type, SetOf) else ops.MARK
        found.append(m.Builtin(_FINGERPRINT, node.span, mark, (found[-1], part)))
    return found[-1]


def refuse_bare(found: m.Expr) -> m.Expr:
    if type(found) is m.Read and found.field.is_history:
        name = found.span.text
        hint = f"Write record({name}), occurrences({name}) or forget({name})."
        raise error("type", found.span, f"'{name}' is a history, which cannot be read or set.", hint)
    return found


def _named(scope: Scope, call: s.Call) -> tuple[m.Read, m.Expr, int]:
    """The history, the position as it stands, and how many it has room for."""
    node = matched(call, ["history"], ["history"])["history"]
    found = names.name(scope, node.word, None) if isinstance(node, s.Name) else None
    if not isinstance(found, m.Read) or not found.field.is_history:
        hint = "Declare one like: var positions: history of [board, mover] up to 200"
        raise error("type", node.span, f"'{call.name}' needs the name of a history.", hint)
    scope.symbols.watcher.checked(node, found)
    assert isinstance(found.type, ListOf)
    return found, scope.symbols.histories[found.field].get(), found.type.most // 2


def occurrences(scope: Scope, call: s.Call) -> m.Expr:
    if call.name != "occurrences":
        raise error("misplaced", call.span, f"'{call.name}' gives nothing.", "Put it on a line of its own.")
    history, position, most = _named(scope, call)
    return m.Builtin(Number(0, most), call.span, ops.OCCURRENCES, (history, position))


def step(scope: Scope, call: s.Call) -> m.Statement | None:
    """`record` or `forget`, if it is one of those."""
    if call.name not in ("record", "forget") or calls.routine_called(scope, call):
        return None
    (history, position, most), span = _named(scope, call), call.span
    scope.may(f"change '{history.field.name}'", span)
    if call.name == "forget":
        return m.Assign(span, history, "=", m.Const(history.type, span, ()))
    kept = m.Builtin(Number(0, 2 * most), span, ops.COUNT, (history,))
    is_full = m.Binary(TRUTH, span, ">=", kept, make.number(2 * most, span))
    message = f"'{history.field.name}' already holds {most:,} positions."
    full = make.fault(span, "range", message, "Raise its 'up to', or forget those that cannot come again.")
    adding = m.Assign(span, history, "+", m.Builtin(ListOf(_HALF, 2), span, ops.HALVES, (position,)))
    return m.If(span, is_full, (full,), (adding,))
