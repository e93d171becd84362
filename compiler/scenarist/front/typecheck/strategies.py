"""Checks `strategy`, which tells bots how to choose, and `guess`, which tells them what may be hidden."""

from collections.abc import Iterator
from dataclasses import replace

from scenarist.front.link.claims import CALL, RULE
from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.nodes import Word
from scenarist.front.typecheck import expressions, queries, statements
from scenarist.front.typecheck.scope import Scope
from scenarist.front.typecheck.symbols import Symbols
from scenarist.language import make, ops
from scenarist.language import tree as m
from scenarist.language.folding import folded
from scenarist.language.plans import Opening
from scenarist.language.types import TRUTH, Ref, SetOf
from scenarist.support.diagnostics import error


def lines_of(declarations: list[s.Declaration]) -> list[s.Tactic]:
    """In the order that they are tried: a later strategy comes before an earlier one."""
    strategies = reversed(s.each(s.Strategy, declarations))
    return [line for strategy in strategies for line in s.each(s.Tactic, strategy.tactics)]


def tactic(scope: Scope, line: s.Tactic, action: m.Routine | None = None) -> m.Tactic:
    symbols, span = scope.symbols, line.span
    me = m.Variable("me", Ref(symbols.sides))
    scope.names = {"me": me, **scope.names}
    applies: m.Expr = make.truth(True, span)
    with scope.pure("A strategy"):
        if line.for_:
            sides = expressions.typed(scope, line.for_, SetOf(symbols.sides), "'for'")
            applies = m.Builtin(TRUTH, span, ops.IN, (make.local(me, span), sides))
        when = expressions.pure_condition(scope, line.when, span)
        ranks = queries.ranks(scope, line.prefer)
    symbols.has_strategy = True
    return m.Tactic(span, me, applies, when, ranks, action, passes=line.kind == "pass_tactic")


def advised(scope: Scope, asked: m.Ask) -> m.Ask:
    """Gives a choice its lines. Other local names may hold secrets, so they get only those that it names."""
    here = {scope.routine and scope.routine.name, scope.clause and scope.clause.rule}
    named, tactics = m.mentions(asked.options) | m.mentions(asked.saying), []
    several = asked.options if isinstance(asked.options, m.Several) else None
    chosen = {one.name: one for one in ([several.whole, several.member] if several else [asked.variable])}
    for line in scope.symbols.strategy:
        if line.on not in chosen:
            continue
        meant = scope.symbols.linked.names.meant
        if line.during and not any(meant(family, line.during) in here for family in (CALL, RULE)):
            continue
        names: dict[str, m.Variable | None] = {
            name: known for name, known in scope.names.items() if known in named
        }
        names.pop(line.on, None)
        if line.kind == "tactic":
            names[line.on] = chosen[line.on]
        if several:
            names[several.whole.name] = several.whole
        with scope.report.recovering():
            made = tactic(replace(scope, names=names), line)
            tactics.append(replace(made, of_whole=several is not None and line.on == several.whole.name))
    others = [one for one in scope.names.values() if one and one in named and one.name not in (*chosen, "me")]
    option, known = (several.member, (*others, several.whole)) if several else (asked.variable, (*others,))
    places = (scope.clause.rule if scope.clause else "", scope.routine.name if scope.routine else "")
    asked = replace(asked, tactics=tuple(tactics))
    scope.symbols.openings.append(Opening(option, known, tuple(filter(None, places)), asked))
    return asked


def action_named(symbols: Symbols, line: s.Tactic) -> m.Action | None:
    called = symbols.callables[line.on] if line.on and line.on in symbols.callables else None
    return symbols.actions.get(called.get()) if called and line.kind == "tactic" else None


def advise_windows(scope: Scope, line: s.Tactic, action: m.Action | None) -> None:
    """Every line that no choice has taken must be about an action, or the pass of a window."""
    symbols = scope.symbols
    if not line.on and not line.during:
        hint = "Write 'pass during WINDOW', or 'pass on CHOICE'."
        raise error("missing", line.span, "This does not say where to pass.", hint)
    if action is not None or not line.on:
        made = tactic(scope, line, action.routine if action else None)
        windows = (symbols.window(line.during),) if line.during else action.windows if action else ()
        for window in windows:
            if line.during and action and action.windows and window not in action.windows:
                message = f"'{action.routine.name}' is not offered during {window.name}."
                raise error("misplaced", line.during.span, message, "Name one of its windows.")
        if action is None or action.windows:
            symbols.tactics.append(replace(made, windows=windows))
        return
    require_choice(
        symbols, line.on, line, f"Write: pass during {line.on}" if line.on in symbols.windows else "Name one."
    )
    if line.during and line.during not in {*symbols.callables, *symbols.linked.rule_names}:
        known = [*symbols.callables, *symbols.linked.rule_names]
        message = f"There is no procedure, action, rule or spell '{line.during}'."
        raise symbols.unknown(line.during, message, known, "Name the one in which the choice stands.")


def require_choice(symbols: Symbols, name: Word, line: s.Tactic, hint: str) -> None:
    if name not in symbols.choice_names:
        known = [*symbols.choice_names, *(action.name for action in symbols.actions)]
        raise symbols.unknown(name, f"There is no action or choice '{name}'.", known, hint)
    if line.names:
        hint = f"Leave out the brackets, and call the option '{name}'."
        raise error("call", name.span, f"The choice '{name}' has no parameters.", hint)


def guess(symbols: Symbols, declared: s.Section) -> m.Routine:
    scope = Scope(symbols)
    scope.routine = m.Routine("guess", declared.span, "procedure", (scope.declare("me", Ref(symbols.sides)),))
    scope.note_assignments(declared.body)
    return symbols.define(scope.routine, *statements.block(scope, declared.body))


def _reached(symbols: Symbols, start: m.Routine) -> Iterator[m.Part]:
    """All that is in this routine, in those that it calls and in the rules on them."""
    seen, pending = {start}, [start]
    while pending:
        for part in m.walk(*m.children(folded(symbols.definition(pending.pop())))):
            yield part
            if isinstance(part, m.Call) and part.routine not in seen:
                seen.add(part.routine)
                pending.append(part.routine)


def require_quiet(symbols: Symbols, guessing: m.Routine) -> None:
    """A guess runs while the game waits, so nothing that it calls may move the game on."""
    for part in _reached(symbols, guessing):
        is_ending = isinstance(part, m.End)
        if is_ending or isinstance(part, m.Ask | m.Offer | m.Private):
            message = f"A guess cannot {'end the game' if is_ending else 'ask a side'}."
            hint = "It only fills in what is hidden."
            raise error("impure", part.span, message, hint, ("The guess is here.", guessing.span))
