"""Checks calls of the game's own values and procedures, grid look-ups and `new`."""

from functools import partial

from scenarist.front.link.claims import Family
from scenarist.front.syntax import constructs as s
from scenarist.front.typecheck import expressions, functions, habits, names, questions
from scenarist.front.typecheck.arguments import matched
from scenarist.front.typecheck.constants import narrowed
from scenarist.front.typecheck.scope import Scope, all_of
from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.types import NOTHING, Ref, Type
from scenarist.support.diagnostics import error


def routine_called(scope: Scope, node: s.Call) -> m.Routine | None:
    name, symbols = node.name, scope.symbols
    if name in symbols.callables and (
        name not in functions.NAMES or symbols.linked.names.sees(name, symbols.callables[name].name.span)
    ):
        return symbols.callables[name].get()
    return None


def call(scope: Scope, node: s.Call, hint: Type | None) -> m.Expr:
    name, symbols = node.name, scope.symbols
    if scope.answer and name in questions.NAMES:
        answer = scope.answer(node)
        return m.Named(answer.type, answer.span, answer.value, node.span.text, None)
    if routine := routine_called(scope, node):
        return _routine_call(scope, node, routine)
    if name in functions.NAMES and (scope.in_test or name != "asked"):
        return functions.call(scope, node, hint)
    if name in symbols.tables and symbols.tables[name].kind == "grid":
        grid = symbols.sized(symbols.tables[name])
        axes = list(symbols.fields[grid])[: len(grid.axes)]
        given = matched(node, axes, axes)
        figures = [expressions.figure(scope, given[axis], f"'{axis}'") for axis in axes]
        return narrowed(m.Builtin(Ref(grid, optional=True), node.span, ops.LOOKUP, tuple(figures)))
    if name in symbols.figures and not node.arguments:
        return names.name(scope, name, hint)
    if names.is_known(scope, name):
        raise error("call", node.span, f"'{name}' cannot be called.", "Leave out the brackets.")
    habit = habits.for_call(name)
    known = [*symbols.callables, *([] if habit else functions.NAMES)]
    message = f"There is no value or procedure '{name}'."
    raise symbols.unknown(name, message, known, habit or "Declare it first.")


def _routine_call(scope: Scope, node: s.Call, routine: m.Routine) -> m.Expr:
    name = routine.name
    if routine.kind == "action":
        hint = "Offer its window, or move its steps into a procedure that both can call."
        raise error("call", node.span, f"'{name}' is an action, which only a side can take.", hint)
    if routine.kind == "script" and not scope.in_test:
        raise error(
            "call", node.span, f"'{name}' is a script, which only tests can use.", "Make it a procedure."
        )
    if routine.kind != "value":
        scope.may(f"call the procedure '{name}'", node.span)
    return with_arguments(scope, node, routine)


def with_arguments(scope: Scope, node: s.Call, routine: m.Routine) -> m.Call:
    name, defaults = routine.name, scope.symbols.defaults[routine]
    wanted = [parameter.name for parameter in routine.parameters]
    given = matched(node, wanted, [parameter for parameter in wanted if parameter not in defaults])
    values = all_of(
        *(
            partial(expressions.typed, scope, given[p.name], p.type, f"the '{p.name}' of '{name}'")
            if p.name in given
            else partial(defaults.__getitem__, p.name)
            for p in routine.parameters
        )
    )
    return m.Call(routine.result or NOTHING, node.span, routine, tuple(values))


def new(scope: Scope, node: s.Call) -> m.Expr:
    symbols = scope.symbols
    table = symbols.sized(symbols.table(node.name))
    if table.kind != "piece":
        message = f"{table.name} is a table, whose rows are fixed."
        raise error("type", node.span, message, "Only something declared with 'piece' can be made in play.")
    scope.may("make a piece", node.span)
    fields = {name: lazy.get() for name, lazy in symbols.fields[table].items()}
    fields = {name: stored for name, stored in fields.items() if not stored.keys}
    for stored in fields.values():
        symbols.contents[stored].get()
    needed = [name for name, stored in fields.items() if stored.start is None]
    given = matched(
        node, list(fields), needed, partial(symbols.linked.names.meant, Family("field", table.name))
    )
    values = all_of(
        *(
            partial(expressions.figure, scope, value, f"the field '{name}'")
            if fields[name].clamped
            else partial(expressions.typed, scope, value, fields[name].type, f"the field '{name}'")
            for name, value in given.items()
        )
    )
    return m.New(Ref(table), node.span, table, tuple(fields[name] for name in given), tuple(values))
