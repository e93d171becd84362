"""Lowers expressions that give one figure. Lowering may emit steps, and gives the IR of the result."""

from collections.abc import Callable, Sequence

from scenarist.codegen import (
    access,
    bitsets,
    builtins,
    charts,
    choices,
    groups,
    holding,
    pools,
    routines,
    search,
    secrets,
    several,
    storage,
    supposing,
    windows,
)
from scenarist.codegen.bots import weighing
from scenarist.codegen.emitter import Emitter
from scenarist.codegen.knowing import reading
from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.tree import Problem
from scenarist.language.types import Collection, Number, SetOf, Type
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value

BY_ZERO = Problem("range", "This divides by zero.", "Test the divisor first.")


def _changes_things(value: m.Expr) -> bool:
    return any(
        isinstance(part, m.New | m.Ask | m.Offer)
        or (isinstance(part, m.Call) and part.routine.kind != "value")
        or (isinstance(part, m.Builtin) and "changes" in part.op.does)
        for part in m.really(value)
    )


def operands(code: Emitter, values: Sequence[m.Expr]) -> list[Value]:
    """Figures and addresses, worked out from left to right."""
    may_change = code.routine is None or code.routine.kind != "value"
    changing = [
        place for place, value in enumerate(values) if place and may_change and _changes_things(value)
    ]
    results: list[Value] = []
    for place, value in enumerate(values):
        must_keep = bool(changing) and place < changing[-1]
        with holding.keeping(code, _typed(values, results) if place in changing else (), value):
            if isinstance(value.type, Collection):
                results.append(groups.snapshot(code, value) if must_keep else groups.address(code, value))
            else:
                results.append(code.local(scalar(code, value)) if must_keep else scalar(code, value))
    return results


def _typed(values: Sequence[m.Expr], results: list[Value]) -> list[tuple[Type, Value]]:
    return [(value.type, result) for value, result in zip(values, results, strict=False)]


def scalar(code: Emitter, value: m.Expr) -> Value:
    match value:
        case m.Const():
            assert not isinstance(value.value, tuple)
            return code.layout.string(value.value) if isinstance(value.value, str) else value.value or 0
        case m.Recalled():
            return reading.recalled(code, value)
        case m.Local():
            return code.bound[value.variable]
        case m.Read():
            return access.read(code, value)
        case m.Builtin():
            return builtins.emit(code, value)
        case m.Binary(operator="and" | "or"):
            return truth(code, value)
        case m.Binary():
            return _binary(code, value)
        case m.Conditional():
            result = code.local()
            choose_between(code, value, lambda case: code.set(result, scalar(code, case)))
            return result
        case m.Convert():
            return storage.checked(
                code, scalar(code, value.value), value.value.type, value.type, value.target, value.span
            )
        case m.Call() if code.form(value) == "inlined":
            with routines.inlined(code, value) as (body, _):
                return scalar(code, body)
        case m.Call():
            return routines.call(code, value)
        case m.Weighed():
            return weighing.weighed(code, value)
        case m.Tried():
            return weighing.tried(code, value)
        case m.Search() if value.charts:
            return charts.route_length(code, value)
        case m.Search():
            return search.run(code, value, None)
        case m.Flood():
            return bitsets.flood(code, value, None)
        case m.Supposing():
            result = code.local()
            with supposing.changed_world(code, value):
                code.set(result, scalar(code, value.value))
            return result
        case m.New():
            given = [code.local(operand) for operand in operands(code, value.values)]
            with holding.keeping(code, _typed(value.values, given), value):
                piece = pools.new(code, value, given)
            for stored in code.layout.readable:
                if stored.axes == (value.table,):
                    secrets.note_supposed(code, stored, piece)
            return piece
        case m.Ask(options=m.Several() as options):
            return several.ask(code, value, options)
        case m.Ask():
            return choices.ask(code, value)
    assert isinstance(value, m.Offer), value
    return windows.offer(code, value)


def truth(code: Emitter, condition: m.Expr) -> Value:
    result = code.local(0)
    with code.block() as done:
        branch(code, condition, False, done)
        code.set(result, 1)
    return result


def branch(code: Emitter, condition: m.Expr, sense: bool, label: int) -> None:
    """Breaks out of `label` if the condition comes out as `sense`."""
    match condition:
        case m.Builtin(op=ops.NOT):
            branch(code, condition.arguments[0], not sense, label)
        case m.Binary(operator="and" | "or") if (condition.operator == "or") == sense:
            branch(code, condition.left, sense, label)
            branch(code, condition.right, sense, label)
        case m.Binary(operator="and" | "or"):
            with code.block() as settled:
                branch(code, condition.left, not sense, settled)
                branch(code, condition.right, sense, label)
        case m.Builtin(op=ops.ANY, arguments=[things]) if bitsets.suits(code, things):
            with code.scope():
                test = bitsets.is_any(bitsets.of(code, things))
                code.leave_if(test if sense else ir.negated(test), label)
        case m.Builtin(op=ops.ANY):
            with code.block() as found:
                groups.each(
                    code,
                    groups.for_some(code, condition.arguments[0]),
                    lambda _: code.emit(ir.Break(label if sense else found)),
                    True,
                )
                code.leave_if(int(not sense), label)
        case m.Call() if code.form(condition) == "inlined":
            with routines.inlined(code, condition) as (body, _):
                branch(code, body, sense, label)
        case _:
            with code.scope():
                test = scalar(code, condition)
                code.leave_if(test if sense else ir.negated(test), label)


def choose_between(code: Emitter, value: m.Conditional, lower: Callable[[m.Expr], None]) -> None:
    with code.block() as done:
        with code.block() as otherwise:
            branch(code, value.condition, False, otherwise)
            with code.scope():
                lower(value.then)
            code.emit(ir.Break(done))
        with code.scope():
            lower(value.otherwise)


def _binary(code: Emitter, value: m.Binary) -> Value:
    sign, (left, right) = value.operator, operands(code, [value.left, value.right])
    if sign == "min" or sign == "max":
        left, right = code.pin(left), code.pin(right)
        return ir.either(ir.op("<" if sign == "min" else ">", left, right), left, right)
    if sign in ("/", "mod"):
        ours, theirs = value.left.type, value.right.type
        assert isinstance(ours, Number) and isinstance(theirs, Number)
        if theirs.low <= 0 <= theirs.high:
            right = code.pin(right)
            code.fault_if(ir.negated(right), BY_ZERO, value.span)
        if ours.low >= 0 and theirs.low >= 0:
            return ir.op("u/" if sign == "/" else "umod", left, right)
    # A game's own sum must not look like an address with an offset, as its first part may be negative.
    return ir.op("-", left, -right) if sign == "+" and isinstance(right, int) else ir.op(sign, left, right)


def side_bits(code: Emitter, sides: m.Expr) -> Value:
    assert isinstance(sides.type, SetOf)
    return code.local(ir.load(groups.address(code, sides)))
