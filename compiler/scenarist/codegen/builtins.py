"""Emits each built-in of `language/ops.py` that gives one figure, or is a step."""

from scenarist.codegen import (
    chance,
    complaints,
    containers,
    counting,
    groups,
    looks,
    scalars,
    scripting,
    secrets,
    stamps,
    statements,
    storage,
    text,
)
from scenarist.codegen.emitter import Emitter
from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.tree import Problem
from scenarist.language.types import LARGEST, NOTHING, Collection, ListOf, Number, Ref
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value
from scenarist.runtime.compiled.memory import Slot

_TOO_LARGE = Problem(
    "range", f"With its multipliers, this value is beyond ±{LARGEST:,}.", "Use smaller figures."
)


def emit(code: Emitter, call: m.Builtin) -> Value:
    match call:
        case m.End():
            statements.end(code, call)
        case m.Fault():
            code.fault_if(1, call.problem, call.span)
        case m.Refuse():
            complaints.lower(code, call)
        case m.Reset():
            storage.reset(code, call.stored)
        case m.Look():
            looks.hint(code, call)
        case m.Ran():
            counting.ran(code, call)
        case m.Sample():
            counting.sample(code, call)
        case m.Applied():
            return counting.applied(code, call)
        case _:
            return _plain(code, call)
    return 0


def _plain(code: Emitter, call: m.Builtin) -> Value:
    arguments = call.arguments
    match call.op:
        case ops.NOT:
            return ir.negated(scalars.scalar(code, arguments[0]))
        case ops.CAST:
            return scalars.scalar(code, arguments[0])
        case ops.ABS:
            figure = code.pin(scalars.scalar(code, arguments[0]))
            return ir.either(ir.op("<", figure, 0), ir.op("-", 0, figure), figure)
        case ops.IN:
            return groups.contains(code, arguments[1], code.local(scalars.scalar(code, arguments[0])))
        case ops.SAME:
            return groups.same(code, call)
        case ops.COUNT:
            return groups.count(code, arguments[0])
        case ops.SUM | ops.MIN | ops.MAX | ops.FIRST | ops.LAST | ops.ONLY | ops.POSITION:
            return _folded(code, call)
        case ops.SCALE:
            return _scale(code, call)
        case ops.NTH:
            return _nth(code, call)
        case ops.LOOKUP:
            return _lookup(code, call)
        case ops.TAKE:
            return _take(code, call)
        case ops.ROLL:
            return chance.roll(code, call)
        case ops.RANDOM:
            return chance.draw(code, call)
        case ops.VIEWER:
            return ir.load(Slot.VIEWER)
        case ops.SEES:
            assert isinstance(arguments[1], m.Read)
            return secrets.sees(code, scalars.scalar(code, arguments[0]), arguments[1])
        case ops.LOG | ops.TRACE:
            text.log(code, call)
        case ops.PUT:
            text.put(code, call)
        case ops.SHOW_BOARD:
            text.show_board(code, call.span)
        case ops.REVEAL | ops.CONCEAL:
            secrets.reveal(code, call)
        case ops.SHUFFLE:
            chance.shuffle(code, call)
        case ops.REMOVE:
            storage.remove(code, call)
        case _ if call.type == NOTHING:
            scripting.command(code, call)
        case _:
            return scripting.scalar(code, call)
    return 0


def _folded(code: Emitter, call: m.Builtin) -> Value:
    op, things = call.op, call.arguments[-1 if call.op is ops.POSITION else 0]
    result, seen = code.local(0), code.local(0)
    sought = code.local(scalars.scalar(code, call.arguments[0])) if op is ops.POSITION else 0
    with code.block() as done:

        def visit(value: Value) -> None:
            value = code.pin(value)
            if op in (ops.MIN, ops.MAX):
                better = ir.op("<" if op is ops.MIN else ">", value, result)
                code.set(result, ir.either(ir.op("or", better, ir.negated(seen)), value, result))
            elif op is ops.SUM:
                code.increase(result, value)
            elif op is ops.POSITION:
                with code.when(ir.op("==", value, sought)):
                    code.set(result, ir.op("+", seen, 1))
                    code.emit(ir.Break(done))
            else:
                code.set(result, ir.either(seen, 0, value) if op is ops.ONLY else value)
            code.increase(seen)
            code.leave_if(int(op is ops.FIRST) if op is not ops.ONLY else ir.op(">", seen, 1), done)

        stops_early = op in (ops.FIRST, ops.ONLY, ops.POSITION)
        groups.each(code, groups.for_some(code, things) if stops_early else things, visit)
    if op in (ops.MIN, ops.MAX) and call.arguments[1:]:
        with code.when(ir.negated(seen)):
            code.set(result, scalars.scalar(code, call.arguments[1]))
    elif op not in (ops.SUM, ops.POSITION):
        scalars.require_numbers(code, call, seen)
    return result


def _scale(code: Emitter, call: m.Builtin) -> Value:
    """Divides first, and keeps each remainder as a digit of the fraction, so no product is large."""
    figure, upward, many, *factors = scalars.operands(code, call.arguments)
    assert isinstance(many, int)
    multipliers, divisors = factors[:many], factors[many:]
    # Rounding -x down and negating the result rounds x up.
    sign = code.pin(ir.either(upward, -1, 1))
    whole = code.local(ir.op("*", figure, sign))
    digits = code.space(16 * len(divisors)) if multipliers else 0
    for divisor, written in zip(divisors, call.arguments[3 + many :], strict=True):
        code.fault_if(ir.negated(divisor), scalars.BY_ZERO, written.span)
        # The signs come first, since a rounded figure cannot be negated.
        code.set(whole, ir.either(ir.op("<", divisor, 0), ir.op("-", 0, whole), whole))
    for number, divisor in enumerate(divisors):
        size = code.local(ir.either(ir.op("<", divisor, 0), ir.op("-", 0, divisor), divisor))
        if multipliers:
            code.store(ir.add(digits, 16 * number), ir.op("mod", whole, size))
            code.store(ir.add(digits, 16 * number + 8), size)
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
    address, place = (code.pin(operand) for operand in scalars.operands(code, call.arguments))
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
    x, y = scalars.operands(code, call.arguments)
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
    scalars.require_numbers(code, call, has_one)
    with code.when(has_one):
        code.set(result, containers.item(code, kind, pile, 0))
        containers.delete_at(code, kind, pile, 0)
        stamps.note_group(code, call.arguments[0], pile)
    return result
