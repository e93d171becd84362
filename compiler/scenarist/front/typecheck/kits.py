"""Checks `kit` declarations: what a printed kit has to cut out. Each becomes a routine that gives hints."""

from scenarist.front.syntax import constructs as s
from scenarist.front.typecheck import expressions, looks
from scenarist.front.typecheck.scope import pure_scope
from scenarist.front.typecheck.symbols import Symbols
from scenarist.language import look_words, make
from scenarist.language import tree as m
from scenarist.support.diagnostics import error, listing, suggest

_EXAMPLE = 'Write it like: kit "Cards" of card in Card: copies: 2'


def kit(symbols: Symbols, declared: s.Section) -> m.Routine:
    scope, span = pure_scope(symbols, "A kit"), declared.span
    scope.routine = m.Routine("kit", span, "procedure")
    if declared.heading is None and declared.of is not None:
        raise error("missing", span, "This kit needs a heading.", _EXAMPLE)
    heading = expressions.shown(scope, declared.heading) if declared.heading else make.text(span)
    each = looks.subjects(scope, declared.of) if declared.of else None
    steps = [looks.told("of", span, *([make.local(each[0], span)] if each else []))]
    for hint in s.each(s.Hint, declared.body.steps):
        with scope.report.recovering(), scope.inner():
            _require_shape(hint, is_map=declared.heading is None)
            steps += looks.hint_steps(scope, hint, look_words.KIT_HINTS[hint.key])
    body = [m.For(span, *each, tuple(steps))] if each else steps
    return symbols.define(scope.routine, looks.told("kit", span, heading), *body)


def _require_shape(hint: s.Hint, is_map: bool) -> None:
    key, known = hint.key, look_words.KIT_HINTS
    if key not in known:
        advice = suggest(key, known, f"The hints are {listing(sorted(known))}.")
        raise error("unknown-name", key.span, f"A kit has no hint '{key}'.", advice)
    if is_map and key != "size":
        raise error(
            "misplaced", key.span, "A kit with no heading is the map, and takes only 'size'.", _EXAMPLE
        )
    if extra := hint.title or hint.toward:
        raise error("misplaced", extra.span, f"'{key}' takes only a value.", f"Write it like: {key}: ...")
