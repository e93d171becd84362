"""Checks `invariant` declarations."""

from scenarist.front.syntax import constructs as s
from scenarist.front.typecheck import expressions
from scenarist.front.typecheck.scope import pure_scope
from scenarist.front.typecheck.symbols import Symbols
from scenarist.language import tree as m
from scenarist.language.types import TRUTH


def invariant(symbols: Symbols, declared: s.Invariant) -> m.Routine:
    """A yes/no value without parameters, whose name is the invariant's text."""
    condition = declared.holds
    holds = expressions.condition(pure_scope(symbols, "An invariant"), condition)
    routine = m.Routine(str(declared.description), declared.span, "value", (), TRUTH)
    return symbols.define(routine, m.Return(condition.span, holds))
