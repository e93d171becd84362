"""Checks `show`, which is a log line that tells one thing `openly`."""

import re

from scenarist.front.typecheck.coercion import mismatch
from scenarist.front.typecheck.scope import Scope
from scenarist.language import make
from scenarist.language import tree as m
from scenarist.language.types import TEXT, Collection, Ref, is_single
from scenarist.support.diagnostics import Span, error


def shown_line(scope: Scope, thing: m.Expr, span: Span) -> tuple[list[m.Statement], m.Expr]:
    """The steps that come first, and the text."""
    if thing.type == TEXT:
        raise error("type", thing.span, "'show' needs a thing, and this is text.", "Use 'log' for text.")
    if not (is_single(thing.type) or isinstance(thing.type, Collection)):
        raise mismatch(thing, "a number, a row, a condition, a set or a list", "'show'")
    first: list[m.Statement] = []
    if any(map(_acts, m.walk(thing))):
        # A line is worked out once for each listener, and not at all if there is none.
        kept = m.Variable("shown", thing.type)
        first, thing = [m.Let(span, kept, thing)], make.local(kept, thing.span)
    heading = _heading(scope, thing) if isinstance(thing, m.Read) else ["Shown: "]
    return first, make.text(span, *heading, m.Openly(thing.type, thing.span, thing, "'show'"), ".")


def _acts(part: m.Part) -> bool:
    if isinstance(part, m.Builtin):
        return not {"rolls", "changes"}.isdisjoint(part.op.does)
    return isinstance(part, m.Ask | m.New) or (isinstance(part, m.Call) and part.routine.kind != "value")


def _heading(scope: Scope, read: m.Read) -> list[str | m.Expr]:
    name, sides = make.in_words(read.field.name), scope.symbols.sides
    verb = " are shown: " if re.search(r"[^sui]s$", name) else " is shown: "
    row, keys = (read.indices[0], read.indices[1:]) if read.field.table else (None, read.indices)
    words: list[str | m.Expr] = [f"The {name}"]
    if read.field.seen_by is None and not (row and row.type == Ref(sides) and not keys):
        # The row must be the secret here: to show a card's cost is not to name the card.
        return [*words, verb]
    if row and row.type == Ref(sides) and not any(side.endswith("s") for side in sides.rows):
        words = [row, f"'s {name}"]
    elif row:
        words += [" of ", row]
    for place, key in enumerate(keys):
        words += [" and " if place else " for ", key]
    return [*words, verb]
