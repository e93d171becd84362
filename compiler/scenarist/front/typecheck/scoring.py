"""Checks `each side scores`, the line of a victory that gives every ending its figures."""

from scenarist.front.syntax import constructs as s
from scenarist.front.typecheck import expressions, names
from scenarist.front.typecheck.scope import pure_scope
from scenarist.front.typecheck.symbols import Symbols
from scenarist.language import tree as m
from scenarist.language.types import NUMBER, Ref, SetOf
from scenarist.support.diagnostics import error


def scoring(symbols: Symbols, victory: s.Victory) -> m.Routine | None:
    """A value of the side and the winners."""
    lines = s.each(s.Scoring, victory.moments)
    if not lines:
        return None
    if lines[1:]:
        hint = "Write one line, with 'if' and 'else' for what differs."
        raise error("duplicate", lines[1].span, "This victory already says what each side scores.", hint)
    line, scope = lines[0], pure_scope(symbols, "A score")
    if symbols.sides in names.rows_called(symbols, line.each):
        hint = f"Write: each side scores FIGURE if side == {line.each} else OTHER"
        raise error("misplaced", line.each.span, f"'{line.each}' would only be a name for any side.", hint)
    winners = m.Variable("winners", SetOf(symbols.sides))
    # A game's own `winners` keeps its meaning.
    if not names.is_known(scope, "winners"):
        scope.names["winners"] = winners
    side = scope.declare(line.each, Ref(symbols.sides))
    figure = expressions.typed(scope, line.scores, NUMBER, "a score")
    routine = m.Routine("scores", line.span, "value", (side, winners), NUMBER)
    return symbols.define(routine, m.Return(line.scores.span, figure))
