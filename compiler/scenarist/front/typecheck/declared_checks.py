"""Checks `check` declarations, and the statements that report."""

from typing import Literal

from scenarist.front.link.claims import THING
from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.nodes import Node, Syntax, Word
from scenarist.front.typecheck import expressions, statements
from scenarist.front.typecheck.coercion import mismatch
from scenarist.front.typecheck.questions import Questions
from scenarist.front.typecheck.scope import Scope
from scenarist.front.typecheck.symbols import Symbols
from scenarist.language import make
from scenarist.language import tree as m
from scenarist.language.program import Check
from scenarist.language.types import NOTHING, Ref
from scenarist.support.diagnostics import Span, error


def declared_checks(symbols: Symbols, declarations: list[s.Declaration]) -> list[Check]:
    """Comes after the rules and the endings, which a check may ask about."""
    questions, checks = Questions(symbols), []
    for declared in s.each(s.Check, declarations):
        with symbols.report.recovering():
            checks.append(_check(symbols, declared, questions))
    return checks


def _check(symbols: Symbols, declared: s.Check, questions: Questions) -> Check:
    routine = m.Routine(str(declared.name), declared.name.span, "procedure")
    scope = Scope(symbols, routine=routine, answer=questions.answer)
    scope.note_assignments(declared.body)
    symbols.define(routine, *statements.block(scope, declared.body))
    set_up = _set_up(symbols, declared.after) if declared.after else None
    if not any(node.kind in ("refuse", "warn", "perform") for node in s.steps_in(declared.body)):
        raise error("missing", routine.span, "This check reports nothing.", "Add a 'warn' or a 'refuse'.")
    return Check(routine, str(declared.description), set_up)


def _set_up(symbols: Symbols, name: Word) -> m.Routine:
    if name not in symbols.callables:
        hint = "Name the procedure that sets the game up."
        raise symbols.unknown(name, f"There is no procedure '{name}'.", symbols.callables, hint)
    routine = symbols.callables[name].get()
    if routine.kind != "procedure" or routine.parameters or routine.result:
        hint = "Name a procedure that takes nothing and gives nothing."
        raise error("misplaced", name.span, f"A check cannot run after '{name}'.", hint)
    return routine


def complaint(scope: Scope, node: s.Complaint) -> m.Statement:
    """`refuse` or `warn`. Its arguments are the message, and then the things that it is about."""
    if node.kind == "warn" and not scope.in_check:
        raise error("misplaced", node.span, "'warn' belongs in a 'check'.", "Use 'log' to tell what happens.")
    scope.may(node.kind, node.span)
    arguments = [expressions.shown(scope, node.words)]
    with scope.pure("'about'"):
        arguments += [_subject(scope, thing) for thing in node.about or ()]
    severity: Literal["error", "warning"] = "warning" if node.kind == "warn" else "error"
    refusal = m.Refuse(
        NOTHING, node.span, tuple(arguments), str(node.advice), severity if scope.in_check else None
    )
    return m.Perform(node.span, refusal)


def _subject(scope: Scope, node: Node) -> m.Expr:
    thing = expressions.expression(scope, node)
    if (
        isinstance(node, s.Name)
        and node.word not in scope.names
        and (figure := _figure(scope.symbols, node.word))
    ):
        return _written_at(scope, figure.span)
    if isinstance(node, s.Call) and node.name == "threshold" and isinstance(thing, m.Const):
        return _written_at(scope, thing.span)
    is_row = isinstance(thing.type, Ref) and thing.type.table.kind == "table"
    if not is_row and not isinstance(thing, m.Read | m.Call):
        raise mismatch(thing, "a row of a table, a field, a value or a constant", "'about'")
    return thing


def _written_at(scope: Scope, span: Span) -> m.Expr:
    return m.Blame(NOTHING, span, (make.truth(span.file in scope.symbols.linked.own, span),), (span,))


def _figure(symbols: Symbols, name: str) -> Syntax | None:
    """What `set` changes of a constant, an option, a variable or a value without parameters."""
    known = symbols.linked.names.meant(THING, name)
    for declared in (one for one in symbols.linked.declarations if one.name == known):
        match declared:
            case s.Const(is_=figure) | s.Routine(kind="value", parameters=(), body=figure):
                return figure
            case s.Stored(kind="var"):
                return declared.start or declared
    return None
