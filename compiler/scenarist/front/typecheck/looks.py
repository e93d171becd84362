"""Checks `look` declarations. Each becomes a routine that logs its hints for a viewer."""

from collections.abc import Iterator

from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.nodes import Node, Word
from scenarist.front.typecheck import expressions, queries
from scenarist.front.typecheck.coercion import mismatch
from scenarist.front.typecheck.scope import Scope, pure_scope
from scenarist.front.typecheck.symbols import Symbols
from scenarist.language import look_words, make, ops
from scenarist.language import tree as m
from scenarist.language.folding import folded
from scenarist.language.types import NOTHING, TEXT, Collection, Ref, table_of
from scenarist.support.diagnostics import Span, error, listing, suggest


def looks(symbols: Symbols, declarations: list[s.Declaration]) -> list[m.Routine]:
    checked = []
    for declared in s.each(s.Section, declarations, "look"):
        scope = pure_scope(symbols, "A look")
        scope.routine = m.Routine("look", declared.span, "procedure")
        with symbols.report.recovering():
            checked.append(symbols.define(scope.routine, *_look(scope, declared)))
    return checked


def _look(scope: Scope, declared: s.Section) -> list[m.Statement]:
    span, subject = declared.span, declared.of
    if subject is None:
        return [told("table", span), *_hints(scope, declared.body, of_the_table=True)]
    variable, things = subjects(scope, subject)
    thing = make.local(variable, span)
    opening = [told("of", span, thing), told("name", span, make.text(span, thing))]
    return [m.For(span, variable, things, (*opening, *_hints(scope, declared.body, of_the_table=False)))]


def subjects(scope: Scope, subject: Node) -> tuple[m.Variable, m.Expr]:
    if queries.head_of(subject):
        variable, things = queries.binding(scope, subject)
    else:
        things = queries.collection(scope, subject, None, "'look of'")
        assert isinstance(things.type, Collection)
        variable = m.Variable("thing", things.type.element)
    if not isinstance(variable.type, Ref):
        raise mismatch(things, "rows or pieces", "'look of'")
    return variable, things


def _hints(scope: Scope, body: s.Block, of_the_table: bool) -> list[m.Statement]:
    checked: list[m.Statement] = []
    for hint in s.each(s.Hint, body.steps):
        with scope.report.recovering(), scope.inner():
            _require_shape(hint, of_the_table)
            checked += hint_steps(scope, hint, look_words.HINTS[hint.key])
    return checked


def _require_shape(hint: s.Hint, of_the_table: bool) -> None:
    key, title, toward = hint.key, hint.title, hint.toward
    if key not in look_words.HINTS:
        advice = suggest(key, look_words.HINTS, f"The hints are {listing(sorted(look_words.HINTS))}.")
        raise error("unknown-name", key.span, f"A look has no hint '{key}'.", advice)
    if of_the_table and key not in look_words.OF_THE_TABLE:
        advice = f"The table takes {listing(look_words.OF_THE_TABLE)}."
        raise error("misplaced", key.span, f"'{key}' is for a row or a piece.", advice)
    if title is None and key in look_words.NEED_A_TITLE:
        raise error("missing", key.span, f"This {key} needs a title.", f'Write it like: {key} "Gold": ...')
    if title is not None and key not in look_words.MAY_HAVE_A_TITLE:
        raise error("misplaced", title.span, f"'{key}' takes no title.", "Put the text after the colon.")
    if toward is None and key in look_words.MARKS:
        advice = f'Write it like: {key}: "grey" toward north'
        raise error("missing", key.span, f"This {key} does not say which way it lies.", advice)
    if toward is not None and key not in look_words.MARKS:
        advice = f"It is for {listing(look_words.MARKS)}."
        raise error("misplaced", toward.span, f"'{key}' takes no 'toward'.", advice)


def hint_steps(scope: Scope, hint: s.Hint, takes: look_words.Takes) -> list[m.Statement]:
    key, title, toward = hint.key, hint.title, hint.toward
    span, bound = hint.span, [queries.binding(scope, loop) for loop in hint.loops or ()]
    given = [] if title is None else [told("title", span, expressions.shown(scope, title))]
    given += [] if toward is None else [told("toward", span, _rows(scope, toward, "'toward'"))]
    given.append(told(str(key), span, _value(scope, key, takes, hint.value)))
    steps: list[m.Statement] = [m.If(span, expressions.pure_condition(scope, hint.when, span), tuple(given))]
    for variable, things in reversed(bound):
        steps = [m.For(span, variable, things, tuple(steps))]
    return steps


def _value(scope: Scope, key: Word, takes: look_words.Takes, node: Node) -> m.Expr:
    match takes:
        case "number":
            return expressions.figure(scope, node, f"'{key}'")
        case "yes/no":
            return expressions.condition(scope, node)
        case "rows":
            rows = _rows(scope, node, f"'{key}'")
            if key == "together" and (table := table_of(rows.type)) and table.name != "Window":
                raise mismatch(rows, "windows", "'together'")
            return rows
        case "row":
            row = expressions.expression(scope, node)
            if not isinstance(row.type, Ref):
                raise mismatch(row, "a row or a piece", f"'{key}'")
            return row
    words = expressions.shown(scope, node)
    for written, span in _spellings(folded(words)):
        _require_known(key, written, span)
    return words


def _rows(scope: Scope, node: Node, target: str) -> m.Expr:
    things = expressions.expression(scope, node)
    if table_of(things.type) is None:
        raise mismatch(things, "rows or pieces", target)
    return things


def _spellings(words: m.Expr) -> Iterator[tuple[str, Span]]:
    """What a text can come to, as far as that is written out."""
    match words:
        case m.Const(value=str() as written):
            yield written, words.span
        case m.Conditional():
            yield from _spellings(words.then)
            yield from _spellings(words.otherwise)
        case m.Read() if words.type == TEXT:
            yield from ((str(cell), words.span) for cell in dict.fromkeys(words.field.cells.values()))
        case m.Builtin(op=ops.TEXT, arguments=[only]):
            yield from _spellings(only)


def _require_known(key: str, written: str, span: Span) -> None:
    if not written:
        return
    if key in ("colour", *look_words.MARKS) and look_words.colour_code(written) is None:
        advice = suggest(
            written, look_words.COLOURS, 'Use a name such as "red", or a code such as "#c5402f".'
        )
        raise error("unknown-name", span, f"There is no colour '{written}'.", advice)
    known = {"shape": look_words.SHAPES, "icon": look_words.ICONS}.get(key)
    if known is not None and written not in known:
        advice = suggest(written, known, f"The {key}s are {listing(known)}.")
        raise error("unknown-name", span, f"There is no {key} '{written}'.", advice)


def told(key: str, span: Span, *value: m.Expr) -> m.Statement:
    return m.Perform(span, m.Look(NOTHING, span, value, key))
