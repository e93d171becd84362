"""Checks values, procedures, actions, scripts and tests."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.nodes import Node
from scenarist.front.typecheck import expressions, queries, statements, type_syntax
from scenarist.front.typecheck.coercion import coerce, mismatch
from scenarist.front.typecheck.scope import Scope, pure_scope
from scenarist.front.typecheck.symbols import Symbols
from scenarist.language import make
from scenarist.language import tree as m
from scenarist.language.program import Test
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
    Type,
    is_single,
    widened,
)
from scenarist.support.diagnostics import error
from scenarist.support.limits import MOST_ARGUMENTS


class Routines:
    def __init__(self, symbols: Symbols, modified: set[str]) -> None:
        self._symbols, self._modified = symbols, modified
        self._bodies: list[Callable[[], None]] = []
        # In a build for tests, a base game's values are checked only if something uses them.
        self._on_demand: set[object] = set()

    def declare(self, declared: s.Routine | s.Action) -> None:
        symbols, name = self._symbols, declared.name
        is_figure = isinstance(declared, s.Routine) and declared.kind == "value" and not declared.parameters
        lazy = symbols.lazy(
            name,
            lambda: self._action(declared) if isinstance(declared, s.Action) else self._signature(declared),
        )
        (symbols.figures if is_figure else symbols.callables)[name] = lazy
        if symbols.testing and declared.kind == "value" and declared.span.file not in symbols.linked.own:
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

    def _routine(
        self, scope: Scope, declared: s.Routine | s.Action, parameters: list[m.Variable], result: Type | None
    ) -> m.Routine:
        name, kind = declared.name, declared.kind if isinstance(declared, s.Routine) else "action"
        is_inferred = isinstance(declared, s.Routine) and kind == "value" and not declared.gives
        scope.routine = m.Routine(str(name), name.span, kind, tuple(parameters), result, is_inferred)
        self._symbols.routines.append(scope.routine)
        return scope.routine

    def _signature(self, declared: s.Routine) -> m.Routine:
        symbols, is_value = self._symbols, declared.kind == "value"
        scope = (
            pure_scope(symbols, "A value") if is_value else Scope(symbols, in_test=declared.kind == "script")
        )
        parameters, defaults = list[m.Variable](), dict[str, m.Expr]()
        for parameter in declared.parameters:
            name, kind = parameter.name, type_syntax.resolve(symbols, parameter.type)
            if name in scope.names:
                raise error(
                    "duplicate", name.span, f"There are two parameters called '{name}'.", "Rename one."
                )
            if kind == TEXT:
                raise error(
                    "type", parameter.span, "Text cannot be passed.", "Pass the row that it tells of."
                )
            if parameter.start:
                default = expressions.typed(
                    pure_scope(symbols, "A default"), parameter.start, kind, f"'{name}'"
                )
                defaults[name] = default
            parameters.append(scope.declare(name, kind, writable=True))
        result = type_syntax.resolve(symbols, declared.gives) if declared.gives else None
        if declared.gives and result == TEXT and not is_value:
            raise error("type", declared.gives.span, "Only a value can give text.", "Make this a value.")
        value = None
        if is_value and result is None:
            result, value = self._inferred(scope, declared)
        routine = self._routine(scope, declared, parameters, result)
        symbols.defaults[routine] = defaults
        if value is not None:
            symbols.define(routine, m.Return(declared.body.span, value))
        elif symbols.watcher.wants(declared.span):
            self._bodies.append(partial(self._body, scope, routine, declared.body))
        return routine

    def _inferred(self, scope: Scope, declared: s.Routine) -> tuple[Type, m.Expr]:
        name, body = declared.name, declared.body
        value = None if body.kind == "block" else expressions.expression(scope, declared.was or body)
        if value is None or value.type in (NONE, EMPTY, NOTHING):
            hint = f"Put it before the {':' if value is None else '='}, as in: gives number"
            raise error("type", name.span, f"'{name}' must say what it gives.", hint)
        may_change = name in self._modified or declared.was
        result = widened(value.type) if may_change else expressions.within_limits(value.type)
        if declared.was:
            value = expressions.expression(scope, body, result)
        return result, coerce(self._symbols, value, result, f"'{name}'")

    def _body(self, scope: Scope, routine: m.Routine, body: Node) -> None:
        if not isinstance(body, s.Block):
            assert routine.result is not None
            value = expressions.typed(scope, body, routine.result, f"'{routine.name}'")
            self._symbols.define(routine, m.Return(body.span, value))
            return
        before = len(scope.report.diagnostics)
        scope.note_assignments(body)
        self._symbols.define(routine, *(steps := statements.block(scope, body)))
        is_whole = before == len(scope.report.diagnostics) == 0
        if routine.result is not None and is_whole and not statements.finishes(steps):
            message = f"'{routine.name}' can reach its end without giving {routine.result}."
            raise error("missing", routine.span, message, "End it with a 'return'.")

    def _action(self, declared: s.Action) -> m.Routine:
        symbols, scope = self._symbols, Scope(self._symbols)
        domains: dict[m.Variable, m.Expr] = {}
        with scope.pure("The options of an action"):
            for choice in declared.choices:
                variable, domains[variable] = self._parameter(scope, choice)
                if len(domains) > MOST_ARGUMENTS:
                    hint = "Ask for the rest with 'choose' inside it."
                    raise error("limit", choice.span, "This action has too many parameters.", hint)
        routine = self._routine(scope, declared, list(domains), None)
        words: list[str | m.Expr] = [make.in_words(routine.name)]
        for place, parameter in enumerate(routine.parameters):
            words += [", " if place else " ", make.local(parameter, routine.span)]
        saying = make.text(routine.span, *words)
        tests = tuple(one.holds for one in domains.values() if isinstance(one, m.Several) and one.holds)
        bare = (replace(one, holds=None) if isinstance(one, m.Several) else one for one in domains.values())
        symbols.actions[routine] = m.Action(routine, tuple(bare), tests, (), saying, bool(declared.secretly))
        if symbols.watcher.wants(declared.span):
            self._bodies.append(partial(self._action_body, scope, routine, declared))
        return routine

    def _parameter(self, scope: Scope, choice: Node) -> tuple[m.Variable, m.Expr]:
        symbols, span = self._symbols, choice.span
        if not isinstance(choice, s.Parameter):
            return queries.options(scope, choice)
        if choice.kind == "worked_out":
            value = expressions.expression(scope, choice.given)
            if not is_single(value.type):
                raise mismatch(value, "one row, piece or number", "a parameter")
            kind = expressions.within_limits(value.type)
            return scope.declare(choice.name, kind), coerce(symbols, value, kind, "a parameter")
        kind = type_syntax.resolve(symbols, choice.given)
        if isinstance(kind, Ref) and not kind.optional:
            return scope.declare(choice.name, kind), m.Everything(
                SetOf(kind.table), span, symbols.sized(kind.table)
            )
        figures = range(kind.low, kind.high + 1, kind.step) if isinstance(kind, Number) else range(2)
        if not (isinstance(kind, Number) or kind == TRUTH) or len(figures) > LONGEST_LIST:
            hint = f"Say what there is to choose from: {choice.name} in things"
            raise error("type", span, "The options of this parameter cannot be listed.", hint)
        return scope.declare(choice.name, kind), m.Const(ListOf(kind, len(figures)), span, tuple(figures))

    def _action_body(self, scope: Scope, routine: m.Routine, declared: s.Action) -> None:
        symbols, steps = self._symbols, declared.body.steps
        action, windows, tests = symbols.actions[routine], dict[m.Window, None](), list[m.Expr]()
        for name in declared.during:
            with symbols.report.recovering():
                windows[symbols.window(name)] = None
        if declared.saying:
            with symbols.report.recovering():
                action = replace(action, saying=expressions.shown(scope, declared.saying))
        while steps and isinstance(line := steps[0], s.Command) and line.kind == "require":
            steps = steps[1:]
            with symbols.report.recovering():
                holds = expressions.pure_condition(scope, line.subject, line.span)
                tests.append(make.either(make.negation(symbols.switches.keeps(line.span)), holds))
        scope.note_assignments(declared.body)
        symbols.actions[routine] = replace(
            action, requirements=(*action.requirements, *tests), windows=tuple(windows)
        )
        symbols.define(routine, *statements.sequence(scope, steps))

    def describer(self, declared: s.Describe) -> tuple[Table, m.Routine]:
        symbols = self._symbols
        table, scope = symbols.table(declared.type), pure_scope(symbols, "A description")
        scope.describing = table
        subject = scope.declare(declared.name, Ref(table))
        body = m.Return(declared.span, expressions.shown(scope, declared.as_))
        return table, symbols.define(
            m.Routine(f"describe {table.name}", declared.span, "value", (subject,), TEXT), body
        )

    def display(self, declared: s.Section) -> m.Routine:
        scope = pure_scope(self._symbols, "A display")
        scope.routine, scope.in_display = m.Routine("display", declared.span, "procedure"), True
        self._body(scope, scope.routine, declared.body)
        return scope.routine

    def visibility(self, routine: m.Routine, trait: Node) -> None:
        scope, sides = pure_scope(self._symbols, "'seen by'"), SetOf(self._symbols.sides)
        for subject in routine.parameters:
            self._symbols.watcher.local(scope, subject.name, subject)
            scope.names[subject.name] = subject
        watchers: m.Expr = m.Const(sides, trait.span, ())
        if isinstance(trait, s.Unary):
            watchers = expressions.typed(scope, trait.inner, sides, "'seen by'")
        self._symbols.define(routine, m.Return(trait.span, watchers))

    def test(self, declared: s.Test, expecting_scripts: set[str]) -> Test:
        routine = m.Routine(f"test {declared.name}", declared.name.span, "script")
        self._body(Scope(self._symbols, routine=routine, in_test=True), routine, declared.body)
        if not expects(declared.body, expecting_scripts):
            raise error("missing", routine.span, "This test expects nothing.", "Add an 'expect' line.")
        return Test(str(declared.name), tuple(map(str, declared.covers)), routine)


def expects(body: Node, scripts: set[str]) -> bool:
    return any(
        isinstance(node, s.Expect | s.ExpectOffered | s.ExpectScore | s.ExpectLog)
        or (isinstance(node, s.Call) and node.name in scripts)
        for node in body.walk()
    )
