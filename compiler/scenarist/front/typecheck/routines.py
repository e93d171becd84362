"""Checks values, procedures, actions, scripts and tests."""

from collections.abc import Callable
from functools import partial

from scenarist.front.syntax.nodes import Node, Record
from scenarist.front.typecheck import expectations, expressions, queries, statements, type_syntax
from scenarist.front.typecheck.convert import coerce, mismatch
from scenarist.front.typecheck.scope import Scope, pure_scope
from scenarist.front.typecheck.symbols import Symbols
from scenarist.language import make
from scenarist.language.tree import Action, Const, Everything, Expr, Field, Return, Routine, Test, Variable
from scenarist.language.types import (
    EMPTY,
    LONGEST_LIST,
    NONE,
    NOTHING,
    TEXT,
    TRUTH,
    ListOf,
    Number,
    Ref,
    SetOf,
    Table,
    is_single,
    widened,
)
from scenarist.support.diagnostics import error
from scenarist.support.limits import MOST_ARGUMENTS


class Routines:
    def __init__(self, symbols: Symbols, modified: set[str]) -> None:
        self._symbols, self._modified = symbols, modified
        self.checked: list[Routine] = []
        self._bodies: list[Callable[[], None]] = []
        # In a build for tests, a base game's values are checked only if something uses them.
        self._on_demand: set[object] = set()

    def declare(self, declared: Record) -> None:
        symbols, name = self._symbols, declared["name"]
        is_figure = declared["kind"] == "value" and not declared.get("parameters")
        signature = self._action if declared["kind"] == "action" else self._signature
        lazy = symbols.lazy(name, partial(signature, declared))
        (symbols.figures if is_figure else symbols.callables)[name] = lazy
        if symbols.testing and declared["kind"] == "value" and declared.span.file not in symbols.linked.own:
            self._on_demand.add(lazy)

    def complete(self) -> None:
        symbols = self._symbols
        for lazy in [*symbols.figures.values(), *symbols.callables.values()]:
            if lazy not in self._on_demand:
                with symbols.report.recovering():
                    lazy.get()
        self.check_bodies()

    def check_bodies(self) -> None:
        while self._bodies:
            with self._symbols.report.recovering():
                self._bodies.pop()()

    def _routine(self, declared: Record) -> Routine:
        routine = Routine(str(declared["name"]), declared["name"].span, declared["kind"])
        self.checked.append(routine)
        return routine

    def _signature(self, declared: Record) -> Routine:
        symbols, routine = self._symbols, self._routine(declared)
        scope = pure_scope(symbols, "A value") if routine.kind == "value" else Scope(symbols)
        scope.routine, scope.in_test = routine, routine.kind == "script"
        for parameter in declared.get("parameters", []):
            name, kind = parameter["name"], type_syntax.resolve(symbols, parameter["type"])
            if name in scope.names:
                raise error(
                    "duplicate", name.span, f"There are two parameters called '{name}'.", "Rename one."
                )
            if kind == TEXT:
                raise error(
                    "type", parameter.span, "Text cannot be passed.", "Pass the row that it tells of."
                )
            if "start" in parameter:
                default = expressions.typed(
                    pure_scope(symbols, "A default"), parameter["start"], kind, f"'{name}'"
                )
                symbols.defaults[routine][name] = default
            routine.parameters.append(scope.declare(name, kind, writable=True))
        body = declared["body"]
        if "gives" in declared:
            routine.result = type_syntax.resolve(symbols, declared["gives"])
        if routine.result == TEXT and routine.kind != "value":
            raise error("type", declared["gives"].span, "Only a value can give text.", "Make this a value.")
        if routine.kind == "value" and routine.result is None:
            self._infer(scope, routine, declared)
        elif symbols.watcher.wants(declared.span):
            self._bodies.append(partial(self._body, scope, routine, body))
        return routine

    def _infer(self, scope: Scope, routine: Routine, declared: Record) -> None:
        body = declared["body"]
        value = None if body.kind == "block" else expressions.expression(scope, declared.get("was", body))
        if value is None or value.type in (NONE, EMPTY, NOTHING):
            hint = f"Put it before the {':' if value is None else '='}, as in: gives number"
            raise error("type", routine.span, f"'{routine.name}' must say what it gives.", hint)
        may_change = routine.name in self._modified or "was" in declared
        routine.result = widened(value.type) if may_change else expressions.within_limits(value.type)
        if "was" in declared:
            value = expressions.expression(scope, body, routine.result)
        routine.body = [Return(body.span, coerce(self._symbols, value, routine.result, f"'{routine.name}'"))]

    def _body(self, scope: Scope, routine: Routine, body: Node) -> None:
        if body.kind != "block":
            assert routine.result is not None
            routine.body = [
                Return(body.span, expressions.typed(scope, body, routine.result, f"'{routine.name}'"))
            ]
            return
        before = len(scope.report.diagnostics)
        scope.note_assignments(body)
        routine.body = statements.block(scope, body)
        is_whole = before == len(scope.report.diagnostics) == 0
        if routine.result is not None and is_whole and not statements.finishes(routine.body):
            message = f"'{routine.name}' can reach its end without giving {routine.result}."
            raise error("missing", routine.span, message, "End it with a 'return'.")

    def _action(self, declared: Record) -> Routine:
        symbols, routine = self._symbols, self._routine(declared)
        action = symbols.actions[routine] = Action(routine, secret="secretly" in declared)
        scope = Scope(symbols, routine=routine)
        with scope.pure("The options of an action"):
            for choice in declared.get("choices", []):
                variable, domain = self._parameter(scope, choice)
                if len(routine.parameters) == MOST_ARGUMENTS:
                    hint = "Ask for the rest with 'choose' inside it."
                    raise error("limit", choice.span, "This action has too many parameters.", hint)
                routine.parameters.append(variable)
                action.domains.append(domain)
        if symbols.watcher.wants(declared.span):
            self._bodies.append(partial(self._action_body, scope, action, declared))
        return routine

    def _parameter(self, scope: Scope, choice: Node) -> tuple[Variable, Expr]:
        symbols, span = self._symbols, choice.span
        if choice.kind == "worked_out":
            value = expressions.expression(scope, choice.parts[1])
            if not is_single(value.type):
                raise mismatch(value, "one row, piece or number", "a parameter")
            kind = expressions.within_limits(value.type)
            return scope.declare(choice.parts[0], kind), coerce(symbols, value, kind, "a parameter")
        if choice.kind != "any_of":
            return queries.binding(scope, choice)
        kind = type_syntax.resolve(symbols, choice.parts[1])
        if isinstance(kind, Ref) and not kind.optional:
            return scope.declare(choice.parts[0], kind), Everything(
                SetOf(kind.table), span, symbols.sized(kind.table)
            )
        figures = range(kind.low, kind.high + 1, kind.step) if isinstance(kind, Number) else range(2)
        if not (isinstance(kind, Number) or kind == TRUTH) or len(figures) > LONGEST_LIST:
            hint = f"Say what there is to choose from: {choice.parts[0]} in things"
            raise error("type", span, "The options of this parameter cannot be listed.", hint)
        return scope.declare(choice.parts[0], kind), Const(ListOf(kind, len(figures)), span, tuple(figures))

    def _action_body(self, scope: Scope, action: Action, declared: Record) -> None:
        symbols, routine, steps = self._symbols, action.routine, declared["body"].parts
        for name in declared["during"]:
            with symbols.report.recovering():
                action.windows.append(symbols.window(name))
        words: list[str | Expr] = [make.in_words(routine.name)]
        for place, parameter in enumerate(routine.parameters):
            words += [", " if place else " ", make.local(parameter, routine.span)]
        action.saying = make.text(routine.span, *words)
        with symbols.report.recovering():
            action.saying = (
                expressions.shown(scope, declared["saying"]) if "saying" in declared else action.saying
            )
        while steps and steps[0].kind == "require":
            line, steps = steps[0], steps[1:]
            with symbols.report.recovering():
                holds = expressions.pure_condition(scope, line.parts[0], line.span)
                action.requirements.append(
                    make.either(make.negation(symbols.switches.keeps(line.span)), holds)
                )
        scope.note_assignments(declared["body"])
        routine.body = statements.sequence(scope, steps)

    def describer(self, declared: Record) -> tuple[Table, Routine]:
        symbols = self._symbols
        table, scope = symbols.table(declared["type"]), pure_scope(symbols, "A description")
        scope.describing = table
        subject = scope.declare(declared["name"], Ref(table))
        body = Return(declared.span, expressions.shown(scope, declared["as"]))
        return table, Routine(f"describe {table.name}", declared.span, "value", [subject], TEXT, [body])

    def display(self, declared: Record) -> Routine:
        scope = pure_scope(self._symbols, "A display")
        scope.routine, scope.in_display = Routine("display", declared.span, "procedure"), True
        self._body(scope, scope.routine, declared["body"])
        return scope.routine

    def visibility(self, stored: Field, trait: Node) -> Routine:
        scope, sides = pure_scope(self._symbols, "'seen by'"), SetOf(self._symbols.sides)
        subject = [scope.declare("it", Ref(stored.table))] if stored.table else []
        watchers: Expr = Const(sides, trait.span, ())
        if trait.kind == "seen_by":
            watchers = expressions.typed(scope, trait.parts[0], sides, "'seen by'")
        return Routine(
            f"who sees {stored.title}", trait.span, "value", subject, sides, [Return(trait.span, watchers)]
        )

    def test(self, declared: Record, expecting_scripts: set[str]) -> Test:
        routine = Routine(f"test {declared['name']}", declared["name"].span, "script")
        self._body(Scope(self._symbols, routine=routine, in_test=True), routine, declared["body"])
        if not expects(declared["body"], expecting_scripts):
            raise error("missing", routine.span, "This test expects nothing.", "Add an 'expect' line.")
        return Test(str(declared["name"]), [str(covered) for covered in declared.get("covers", [])], routine)


def expects(body: Node, scripts: set[str]) -> bool:
    return any(
        node.kind in expectations.EXPECTATIONS or (node.kind == "call" and node.parts[0] in scripts)
        for node in body.walk()
    )
