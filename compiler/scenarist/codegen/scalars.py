"""Lowers expressions that give one figure. Lowering may emit steps, and gives the IR of the result."""

from collections.abc import Callable

from scenarist.codegen import (
    caches,
    chance,
    choices,
    containers,
    counting,
    groups,
    offers,
    routines,
    scripting,
    search,
    secrets,
    storage,
)
from scenarist.codegen.emitter import Emitter, Problem
from scenarist.language import tree as m
from scenarist.language.types import LARGEST, Collection, ListOf, Number, Ref, SetOf, Type
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value
from scenarist.runtime.compiled.memory import Slot
from scenarist.support.diagnostics import Span

_BY_ZERO = Problem("range", "This divides by zero.", "Test the divisor first.")
_TOO_LARGE = Problem(
    "range", f"With its multipliers, this value is beyond ±{LARGEST:,}.", "Use smaller figures."
)
_NO_NUMBERS = Problem("empty", "There are no numbers here to pick from.", "Test with any(...) first.")


def _changes_things(value: m.Expr) -> bool:
    return any(
        isinstance(part, m.New | m.Ask | m.Offer)
        or (isinstance(part, m.Call) and part.routine.kind != "value")
        or (isinstance(part, m.Builtin) and part.name == "take")
        for part in m.walk(value)
    )


def operands(code: Emitter, values: list[m.Expr]) -> list[Value]:
    """Figures and addresses, worked out from left to right."""
    may_change = code.routine is None or code.routine.kind != "value"
    changing = [
        place for place, value in enumerate(values) if place and may_change and _changes_things(value)
    ]
    results = []
    for place, value in enumerate(values):
        must_keep = bool(changing) and place < changing[-1]
        if isinstance(value.type, Collection):
            results.append(groups.snapshot(code, value) if must_keep else groups.address(code, value))
        else:
            results.append(code.local(scalar(code, value)) if must_keep else scalar(code, value))
    return results


def scalar(code: Emitter, value: m.Expr) -> Value:
    match value:
        case m.Const():
            return code.layout.string(value.value) if isinstance(value.value, str) else value.value or 0
        case m.Local():
            return code.bound[value.variable]
        case m.Read():
            return storage.read(code, value)
        case m.Binary(operator="and" | "or") | m.Builtin(name="any"):
            result = code.local(0)
            with code.block() as done:
                branch(code, value, False, done)
                code.set(result, 1)
            return result
        case m.Binary():
            return _binary(code, value)
        case m.Conditional():
            result = code.local()
            choose_between(code, value, lambda case: code.set(result, scalar(code, case)))
            return result
        case m.Convert():
            return checked(
                code, scalar(code, value.value), value.value.type, value.type, value.target, value.span
            )
        case m.Call() if routines.inlines(code.unit, value.routine):
            with routines.inlined(code, value) as (body, _):
                return scalar(code, body)
        case m.Call():
            return routines.call(code, value)
        case m.Search():
            return search.run(code, value, None)
        case m.New():
            return storage.new(code, value)
        case m.Ask():
            return choices.ask(code, value)
        case m.Offer():
            return offers.offer(code, value)
    assert isinstance(value, m.Builtin), value
    return _builtin(code, value)


def branch(code: Emitter, condition: m.Expr, sense: bool, label: int) -> None:
    """Breaks out of `label` if the condition comes out as `sense`."""
    match condition:
        case m.Builtin(name="not"):
            branch(code, condition.arguments[0], not sense, label)
        case m.Binary(operator="and" | "or") if (condition.operator == "or") == sense:
            branch(code, condition.left, sense, label)
            branch(code, condition.right, sense, label)
        case m.Binary(operator="and" | "or"):
            with code.block() as settled:
                branch(code, condition.left, not sense, settled)
                branch(code, condition.right, sense, label)
        case m.Builtin(name="any"):
            with code.block() as found:
                groups.each(
                    code,
                    groups.for_some(code, condition.arguments[0]),
                    lambda _: code.emit("break", label if sense else found),
                    True,
                )
                code.leave_if(int(not sense), label)
        case m.Call() if routines.inlines(code.unit, condition.routine):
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
            code.emit("break", done)
        with code.scope():
            lower(value.otherwise)


def _binary(code: Emitter, value: m.Binary) -> Value:
    sign, (left, right) = value.operator, operands(code, [value.left, value.right])
    if sign in ("min", "max"):
        left, right = code.pin(left), code.pin(right)
        return ir.either(ir.op("<" if sign == "min" else ">", left, right), left, right)
    if sign in ("/", "mod"):
        ours, theirs = value.left.type, value.right.type
        assert isinstance(ours, Number) and isinstance(theirs, Number)
        if theirs.low <= 0 <= theirs.high:
            right = code.pin(right)
            code.fault_if(ir.negated(right), _BY_ZERO, value.span)
        sign = f"u{sign}" if ours.low >= 0 and theirs.low >= 0 else sign
    # A game's own sum must not look like an address with an offset, as its first part may be negative.
    return ir.op("-", left, -right) if sign == "+" and isinstance(right, int) else ir.op(sign, left, right)


def checked(code: Emitter, value: Value, have: Type, wanted: Type, target: str, span: Span | None) -> Value:
    if isinstance(wanted, Ref) and not wanted.optional and have != wanted:
        value = code.pin(value)
        problem = Problem(
            "none", f"There must be {wanted} for {target}, but this is none.", "Test for none first."
        )
        code.fault_if(ir.negated(value), problem, span)
    elif isinstance(wanted, Number) and not (isinstance(have, Number) and wanted.covers(have)):
        value = code.pin(value)
        hint = "Widen the range, test the figure first, or mark the field 'clamped'."
        problem = Problem(
            "range", f"{{value}} is out of range for {target}, which takes {wanted.extent}.", hint
        )
        above = ir.op("-", value, wanted.low)
        code.fault_if(ir.op("u>", above, wanted.high - wanted.low), problem, span, value)
        if wanted.step > 1:
            code.fault_if(ir.op("umod", above, wanted.step), problem, span, value)
    return value


def _builtin(code: Emitter, call: m.Builtin) -> Value:
    arguments = call.arguments
    match call.name:
        case "not":
            return ir.negated(scalar(code, arguments[0]))
        case "cast":
            return scalar(code, arguments[0])
        case "abs":
            figure = code.pin(scalar(code, arguments[0]))
            return ir.either(ir.op("<", figure, 0), ir.op("-", 0, figure), figure)
        case "in":
            return groups.contains(code, arguments[1], code.local(scalar(code, arguments[0])))
        case "same":
            return groups.same(code, call)
        case "count":
            return groups.count(code, arguments[0])
        case "sum" | "min" | "max" | "first" | "last" | "only" | "position":
            return _folded(code, call)
        case "scale":
            return _scale(code, call)
        case "nth":
            return _nth(code, call)
        case "lookup":
            return _lookup(code, call)
        case "take":
            return _take(code, call)
        case "roll":
            return chance.roll(code, call)
        case "random":
            return chance.draw(code, call)
        case "applied":
            return counting.applied(code, call)
        case "viewer":
            return ir.load(Slot.VIEWER)
        case "sees":
            assert isinstance(arguments[1], m.Read)
            return secrets.sees(code, scalar(code, arguments[0]), arguments[1])
    return scripting.scalar(code, call)


def require_numbers(code: Emitter, call: m.Builtin, found: Value) -> None:
    if not isinstance(call.type, Ref):
        code.fault_if(ir.negated(found), _NO_NUMBERS, call.span)


def _folded(code: Emitter, call: m.Builtin) -> Value:
    name, things = call.name, call.arguments[-1 if call.name == "position" else 0]
    result, seen = code.local(0), code.local(0)
    sought = code.local(scalar(code, call.arguments[0])) if name == "position" else None
    with code.block() as done:

        def visit(value: Value) -> None:
            value = code.pin(value)
            if name in ("min", "max"):
                better = ir.op("<" if name == "min" else ">", value, result)
                code.set(result, ir.either(ir.op("or", better, ir.negated(seen)), value, result))
            elif name == "sum":
                code.increase(result, value)
            elif name == "position":
                with code.when(ir.op("==", value, sought)):
                    code.set(result, ir.op("+", seen, 1))
                    code.emit("break", done)
            else:
                code.set(result, ir.either(seen, 0, value) if name == "only" else value)
            code.increase(seen)
            code.leave_if(int(name == "first") if name != "only" else ir.op(">", seen, 1), done)

        groups.each(
            code, groups.for_some(code, things) if name in ("first", "only", "position") else things, visit
        )
    if name in ("min", "max") and call.arguments[1:]:
        with code.when(ir.negated(seen)):
            code.set(result, scalar(code, call.arguments[1]))
    elif name not in ("sum", "position"):
        require_numbers(code, call, seen)
    return result


def _scale(code: Emitter, call: m.Builtin) -> Value:
    """Divides first, and keeps each remainder as a digit of the fraction, so no product is large."""
    figure, upward, many, *factors = operands(code, call.arguments)
    multipliers, divisors = factors[:many], factors[many:]
    # Rounding -x down and negating the result rounds x up.
    sign = code.pin(ir.either(upward, -1, 1))
    whole = code.local(ir.op("*", figure, sign))
    digits = code.space(16 * len(divisors)) if multipliers else 0
    for divisor, written in zip(divisors, call.arguments[3 + many :], strict=True):
        code.fault_if(ir.negated(divisor), _BY_ZERO, written.span)
        # The signs come first, since a rounded figure cannot be negated.
        code.set(whole, ir.either(ir.op("<", divisor, 0), ir.op("-", 0, whole), whole))
    for place, divisor in enumerate(divisors):
        size = code.local(ir.either(ir.op("<", divisor, 0), ir.op("-", 0, divisor), divisor))
        if multipliers:
            code.store(ir.add(digits, 16 * place), ir.op("mod", whole, size))
            code.store(ir.add(digits, 16 * place + 8), size)
        with code.when(ir.op("!=", size, 1)):
            code.set(whole, ir.op("/", whole, size))
    for multiplier in multipliers:
        with code.scope():
            carry = code.local(0)
            with code.counting(0, len(divisors) - 1) as place:
                digit = code.pin(ir.at(digits, place, 16))
                code.increase(carry, ir.op("*", ir.load(digit), multiplier))
                code.store(digit, ir.op("mod", carry, ir.load(ir.add(digit, 8))))
                code.set(carry, ir.op("/", carry, ir.load(ir.add(digit, 8))))
            # Only a multiplier of 0 brings back a figure that has grown too large.
            held = storage.clamped(code, whole, Number(-4 * LARGEST, 4 * LARGEST))
            code.set(whole, ir.op("+", ir.op("*", held, multiplier), carry))
    code.fault_if(ir.op("u>", ir.op("-", whole, -LARGEST), 2 * LARGEST), _TOO_LARGE, call.span)
    return ir.op("*", whole, sign)


def _nth(code: Emitter, call: m.Builtin) -> Value:
    things, kind = call.arguments[0], call.arguments[0].type
    assert isinstance(kind, Collection)
    address, place = (code.pin(operand) for operand in operands(code, call.arguments))
    is_table = isinstance(things, m.Everything) and things.table.kind != "piece"
    index = code.local(ir.op("-", place, 1))
    many = kind.most if is_table else containers.length(code, kind, address)
    problem = Problem(
        "range", "There is no member at position {value}.", "Positions run from 1 to count(...)."
    )
    code.fault_if(ir.op("or", ir.op("<", index, 0), ir.op(">=", index, many)), problem, call.span, place)
    return place if is_table else containers.item(code, kind, address, index)


def _lookup(code: Emitter, call: m.Builtin) -> Value:
    assert isinstance(call.type, Ref)
    grid, (across, down) = call.type.table, call.type.table.axes
    width, height = across.high - across.low + 1, down.high - down.low + 1
    x, y = operands(code, call.arguments)
    x, y = code.pin(ir.op("-", x, across.low)), code.pin(ir.op("-", y, down.low))
    place = ir.op("+", ir.op("*", y, width), x)
    if len(grid.points) == width * height:
        row = ir.op("-", place, -1)
    else:
        points = ((across.low + n % width, down.low + n // width) for n in range(width * height))
        rows = b"".join(grid.points.get(point, 0).to_bytes(2, "little") for point in points)
        row = ir.load(ir.at(code.layout.constant(rows), place, 2), 2)
    return ir.either(ir.op("or", ir.op("u>", x, width - 1), ir.op("u>", y, height - 1)), 0, row)


def _take(code: Emitter, call: m.Builtin) -> Value:
    kind, pile = call.arguments[0].type, code.pin(groups.address(code, call.arguments[0]))
    assert isinstance(kind, ListOf)
    result, has_one = code.local(0), storage.can_draw(code, call.arguments[0], pile)
    require_numbers(code, call, has_one)
    with code.when(has_one):
        code.set(result, containers.item(code, kind, pile, 0))
        containers.delete_at(code, kind, pile, 0)
        caches.note_group(code, call.arguments[0], pile)
    return result


def side_bits(code: Emitter, sides: m.Expr) -> Value:
    assert isinstance(sides.type, SetOf)
    return code.local(ir.load(groups.address(code, sides)))
