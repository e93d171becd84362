"""Checks `track`: what a balance report follows through each game."""

from typing import Literal

from scenarist.front.link.claims import TRACK
from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.nodes import Word
from scenarist.front.typecheck import expressions, names
from scenarist.front.typecheck.coercion import coerce, mismatch
from scenarist.front.typecheck.rules import Rules
from scenarist.front.typecheck.scope import Scope
from scenarist.front.typecheck.symbols import Symbols
from scenarist.language import make
from scenarist.language import tree as m
from scenarist.language.program import rounds_of
from scenarist.language.types import NUMBER, ListOf, Number, Ref, SetOf, table_of
from scenarist.support.diagnostics import error

FIRST_PLAYER = "first_player"


def track(symbols: Symbols, rules: Rules, declared: s.Track) -> m.Track:
    name = str(declared.field or declared.name)
    words = make.in_words(name)
    title = str(declared.description or words[0].upper() + words[1:])
    span, key = declared.span, symbols.linked.names.key_of(declared)
    assert key is not None
    # A hidden track is followed by its source.
    title += key[1].removeprefix(make.unqualified(key[1]))
    if declared.field:
        stored = _kind_of_piece(symbols, declared, declared.field)
        always = make.truth(True, span)
        return m.Track(stored.title, title, span, "rows", always, table=table_of(stored.type), stored=stored)
    on, scope = rules.moment(declared) if declared.on else (None, Scope(symbols))
    if on is None:
        _require_rounds(symbols, declared)
    with scope.pure("A track"):
        when = expressions.pure_condition(scope, declared.when, span)
        value = expressions.settled(_value(scope, declared))
    kind = _kind(symbols, name, value)
    value = coerce(symbols, value, NUMBER, "a track") if kind == "figure" else value
    return m.Track(
        str(symbols.linked.names.meant(TRACK, declared.name)),
        title,
        span,
        kind,
        when,
        value,
        "after" if declared.moment == "after" else "before",
        on,
        table_of(value.type),
    )


def _kind_of_piece(symbols: Symbols, declared: s.Track, name: Word) -> m.Field:
    pieces = symbols.table(declared.name)
    stored = symbols.field(pieces, name)
    is_kind = isinstance(stored.type, Ref) and stored.type.table.kind != "piece" and not stored.keys
    if pieces.kind != "piece" or not is_kind or declared.on or declared.is_:
        message = "This form counts new pieces by a field that holds a row, and takes no moment."
        hint = f"For a figure of each side, write: track {stored.name}"
        raise error("misplaced", name.span, message, hint)
    return stored


def _require_rounds(symbols: Symbols, declared: s.Track) -> None:
    steps = symbols.bodies.get(symbols.callables["play"].get(), ()) if "play" in symbols.callables else ()
    if rounds_of(steps) is None:
        hint = f"Name a procedure or action: track {declared.name} after NAME"
        raise error("missing", declared.name.span, "'play' has no rounds in which to track this.", hint)


def _value(scope: Scope, declared: s.Track) -> m.Expr:
    symbols, name = scope.symbols, declared.name
    if declared.is_:
        return expressions.expression(scope, declared.is_)
    fields = symbols.fields[symbols.sides]
    if name not in fields:
        if not names.is_known(scope, name):
            if name in symbols.callables:
                hint = f"Say what to count: track {name}: {name}(...)"
                raise error("call", name.span, f"'{name}' must be called.", hint)
            hint = f"Name a field of Side, a variable or a value, or say what it is: track {name}: ..."
            known = [*fields, *symbols.fields[None], *symbols.figures]
            raise symbols.unknown(name, f"There is no '{name}' to track.", known, hint)
        return expressions.expression(scope, s.Name(name.span, name))
    stored, side = fields[name].get(), m.Variable("side", Ref(symbols.sides))
    each = m.Read(stored.type, name.span, stored, (make.local(side, name.span),))
    if stored.keys or not isinstance(stored.type, Number):
        hint = f"Say what to count: track {name}: NUMBER for side in Side"
        raise error("type", name.span, f"'{stored.title}' is not one number for each side.", hint)
    sides = m.Everything(SetOf(symbols.sides), name.span, symbols.sides)
    return m.Query(ListOf(stored.type, symbols.sides.size), name.span, side, sides, None, each)


def _kind(symbols: Symbols, name: str, value: m.Expr) -> Literal["figure", "sides", "rows", "first"]:
    table = table_of(value.type)
    if name == FIRST_PLAYER:
        if not isinstance(value.type, Ref) or table is not symbols.sides:
            raise mismatch(value, "a side", f"'{FIRST_PLAYER}'")
        return "first"
    if isinstance(value.type, Number):
        return "figure"
    if table is not None and table.kind == "piece":
        hint = "Count one of their fields, such as their kind or their place."
        raise error(
            "type", value.span, "Pieces are numbered anew in each game, so they cannot be counted.", hint
        )
    if table is not None:
        return "rows"
    is_of_sides = isinstance(value, m.Query) and value.variable.type == Ref(symbols.sides)
    if is_of_sides and isinstance(value, m.Query) and value.each and isinstance(value.each.type, Number):
        return "sides"
    raise mismatch(value, "a number, a number for each side, or rows to count", "a track")
