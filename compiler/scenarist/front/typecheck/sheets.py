"""Checks `sheet` declarations: the sections that a game adds to its printed sheet."""

from scenarist.front.syntax import constructs as s
from scenarist.front.typecheck import expressions, queries, statements
from scenarist.front.typecheck.scope import pure_scope
from scenarist.front.typecheck.symbols import Symbols
from scenarist.language import tree as m
from scenarist.language.types import NOTHING
from scenarist.support.diagnostics import error


def sheet(symbols: Symbols, declared: s.Section) -> m.Routine:
    """A procedure that `put`s each section's heading, marked as one, and then its lines."""
    scope, span = pure_scope(symbols, "A sheet"), declared.span
    scope.routine, scope.in_display = m.Routine("sheet", span, "procedure"), True
    each = queries.binding(scope, declared.for_) if declared.for_ else None
    assert declared.heading is not None
    heading = m.Put(NOTHING, span, (expressions.shown(scope, declared.heading),), is_heading=True)
    scope.note_assignments(declared.body)
    body = (m.Perform(span, heading), *statements.block(scope, declared.body))
    for part in m.walk(*body):
        if isinstance(part, m.Put) and len(part.arguments) > 1:
            hint = 'For a table, put each row between bars: put "| Goblin | 2 |"'
            raise error("misplaced", part.span, "A sheet has no spots, so 'put' takes no 'at' here.", hint)
    return symbols.define(scope.routine, *((m.For(span, *each, body),) if each else body))
