"""Checks `explain` declarations: what a player is told of a window, a choice or an action before choosing."""

from scenarist.front.syntax import constructs as s
from scenarist.front.typecheck import expressions
from scenarist.front.typecheck.rules import Rules
from scenarist.front.typecheck.scope import Scope
from scenarist.front.typecheck.symbols import Symbols
from scenarist.language import tree as m
from scenarist.language.program import Explanation
from scenarist.language.types import NUMBER, TEXT
from scenarist.support.diagnostics import error, listing, suggest

_OF_A_QUESTION = ("ask", "budget", "passing")
_OF_AN_ACTION = ("note", "price")
_COUNTED = ("budget", "price")


def explanations(symbols: Symbols, rules: Rules, declared: s.Explanation) -> list[Explanation]:
    found = []
    for hint in s.each(s.Hint, declared.body.steps):
        with symbols.report.recovering():
            _require_shape(hint)
            is_of_action = hint.key in _OF_AN_ACTION
            subject = _action(symbols, rules, declared) if is_of_action else _question(symbols, declared)
            found += [_explanation(*subject, hint)] if subject else []
    return found


def _require_shape(hint: s.Hint) -> None:
    key, known = hint.key, _OF_A_QUESTION + _OF_AN_ACTION
    if key not in known:
        advice = suggest(key, known, f"The hints are {listing(known)}.")
        raise error("unknown-name", key.span, f"An explanation has no hint '{key}'.", advice)
    if hint.title is None and key in _COUNTED:
        raise error("missing", key.span, f"This {key} needs a unit.", f'Write it like: {key} "gold": ...')
    if hint.title is not None and key not in _COUNTED:
        raise error("misplaced", hint.title.span, f"'{key}' takes no unit.", "Put the text after the colon.")
    for extra in filter(None, [hint.toward, *(hint.loops or ())]):
        raise error("misplaced", extra.span, "An explanation takes no 'toward' or 'for'.", "Leave it out.")


def _is_inherited(symbols: Symbols, declared: s.Explanation) -> bool:
    """Then a scenario may have dropped or replaced what it explains, and it is left out."""
    return declared.span.file not in symbols.linked.own


def _question(symbols: Symbols, declared: s.Explanation) -> tuple[str, Scope] | None:
    name = declared.on
    if name in symbols.windows:
        return symbols.window(name).name, Scope(symbols)
    if name in symbols.choice_names:
        return str(name), Scope(symbols)
    if _is_inherited(symbols, declared):
        return None
    hint = f"An action takes {listing(_OF_AN_ACTION)}." if name in symbols.callables else "Name one."
    known = [*symbols.windows, *symbols.choice_names]
    raise symbols.unknown(name, f"There is no window or choice '{name}'.", known, hint)


def _action(symbols: Symbols, rules: Rules, declared: s.Explanation) -> tuple[str, Scope] | None:
    name = declared.on
    routine = symbols.callables[name].get() if name in symbols.callables else None
    if routine is None or routine.kind != "action":
        if _is_inherited(symbols, declared):
            return None
        is_question = name in symbols.windows or name in symbols.choice_names
        hint = f"A window or a choice takes {listing(_OF_A_QUESTION)}." if is_question else "Name one."
        known = [action.name for action in symbols.actions]
        raise symbols.unknown(name, f"There is no action '{name}'.", known, hint)
    if _is_inherited(symbols, declared) and routine.span.file is not declared.span.file:
        actions = s.each(s.Action, symbols.linked.written)
        if any(one.replace and one.name == name for one in actions):
            return None
    return routine.name, rules.moment(declared)[1]


def _explanation(on: str, scope: Scope, hint: s.Hint) -> Explanation:
    span, is_counted = hint.span, hint.key in _COUNTED
    with scope.pure("An explanation"):
        applies = expressions.pure_condition(scope, hint.when, span)
        unit = expressions.shown(scope, hint.title) if hint.title else None
        value = (
            expressions.figure(scope, hint.value, f"a {hint.key}")
            if is_counted
            else expressions.shown(scope, hint.value)
        )
    match unit:
        case None:
            words = ""
        case m.Const(value=str(words)) | m.Builtin(arguments=[m.Const(value=str(words))]):
            pass
        case _:
            raise error("type", unit.span, "A unit is plain words.", 'Write it like "gold" or "step(s)".')
    parameters = scope.routine.parameters if scope.routine else ()
    routine = m.Routine(f"explain {on}", span, "value", parameters, NUMBER if is_counted else TEXT)
    scope.symbols.define(routine, m.If(span, applies, (m.Return(span, value),)))
    return Explanation(on, str(hint.key), words, routine)
