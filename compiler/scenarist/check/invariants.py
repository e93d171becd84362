"""Checks `invariant` declarations."""

from scenarist.check import expressions
from scenarist.check.scope import pure_scope
from scenarist.check.symbols import Symbols
from scenarist.model import Return, Routine
from scenarist.syntax.tree import Record
from scenarist.types import TRUTH


def invariant(symbols: Symbols, declared: Record) -> Routine:
    """A yes/no value without parameters, whose name is the invariant's text."""
    condition = declared["holds"]
    holds = expressions.condition(pure_scope(symbols, "An invariant"), condition)
    return Routine(
        str(declared["description"]), declared.span, "value", [], TRUTH, [Return(condition.span, holds)]
    )
