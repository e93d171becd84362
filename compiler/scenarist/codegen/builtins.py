"""The emitter of each built-in of `language/ops.py`, in one of three tables."""

from collections.abc import Callable
from functools import cache
from math import prod

from scenarist.codegen import (
    bitsets,
    chance,
    choices,
    complaints,
    containers,
    counting,
    groups,
    histories,
    holding,
    looks,
    pools,
    scalars,
    scripting,
    secrets,
    stamps,
    statements,
    storage,
    text,
)
from scenarist.codegen.bots import weighing
from scenarist.codegen.emitter import FUELLED, Emitter, Visit
from scenarist.codegen.knowing import minds, reading
from scenarist.codegen.knowing import steps as knowing
from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.places import in_order
from scenarist.language.tree import Problem
from scenarist.language.types import LARGEST, LONGEST_LIST, Collection, ListOf, Number, Ref
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value
from scenarist.runtime.compiled.memory import AGAIN, BY_BOT, Slot, Tag

_NO_NUMBERS = Problem("empty", "There are no numbers here to pick from.", "Test with any(...) first.")
_TOO_LARGE = Problem(
    "range", f"With its multipliers, this value is beyond ±{LARGEST:,}.", "Use smaller figures."
)


def emit(code: Emitter, call: m.Builtin) -> Value:
    return emitters()[call.op](code, call) or 0


@cache
def emitters() -> dict[ops.Op, Callable[..., Value | None]]:
    """Each takes the code and the call. It gives a figure; or it is a step, or writes text to the log.

    This is a function since the modules that it names are still being imported when this one is.
    """
    return {
        **dict.fromkeys((ops.SUM, ops.MIN, ops.MAX, ops.FIRST, ops.LAST, ops.ONLY, ops.POSITION), _folded),
        ops.ABS: _abs,
        ops.COUNT: lambda code, call: groups.count(code, call.arguments[0]),
        ops.ANY: scalars.truth,
        ops.RANDOM: _draw,
        ops.TAKE: _take,
        ops.NOT: lambda code, call: ir.negated(_first(code, call)),
        ops.IN: _is_in,
        ops.SAME: groups.same,
        ops.NTH: _nth,
        ops.CAST: _first,
        ops.SCALE: _scale,
        ops.ROLL: _roll,
        ops.MARK: histories.mark,
        ops.MARK_SET: histories.mark,
        ops.OCCURRENCES: histories.occurrences,
        ops.LOOKUP: _lookup,
        ops.LISTED: bitsets.listed,
        ops.SEES: lambda code, call: secrets.sees(code, _first(code, call), call.arguments[1]),
        ops.KNOWS: reading.knows,
        ops.CAN_TELL: reading.knows,
        ops.OPENED: reading.opened,
        ops.MASKED: text.masked,
        ops.DOUBTERS: knowing.doubters,
        ops.UNSHOWN: knowing.doubters,
        ops.SEATS: knowing.seats_of,
        ops.AMONG: knowing.is_among,
        ops.FOLLOWING: lambda code, _: minds.is_following(code),
        ops.MUTED: lambda *_: ir.load(Slot.MUTED),
        ops.VEILS: lambda code, _: ir.load(minds.of(code).veils),
        ops.PLANNED: lambda code, call: weighing.is_set(code, call.slot),
        ops.VIEWER: lambda *_: ir.load(Slot.VIEWER),
        ops.TEXT: lambda code, call: text.write(code, *call.arguments),
        ops.PLAIN_NAME: text.plain_name,
        ops.STATE_OF_PLAY: lambda code, _: code.log(Tag.STATE_OF_PLAY),
        ops.LOG: text.log,
        ops.TRACE: text.log,
        ops.PUT: text.put,
        ops.SHOW_BOARD: text.show_board,
        ops.LOOK: looks.hint,
        ops.SHUFFLE: lambda code, call: chance.shuffle(code, call, groups.address(code, call.arguments[0])),
        ops.REVEAL: secrets.reveal,
        ops.CONCEAL: secrets.reveal,
        ops.REMOVE: lambda code, call: pools.remove(code, call, _first(code, call)),
        ops.RESET: lambda code, call: storage.reset(code, call.stored),
        ops.END: statements.end,
        ops.FAULT: lambda code, call: code.fault_if(1, call.problem, call.span),
        ops.REFUSE: complaints.lower,
        ops.BLAME: complaints.blamed_place,
        ops.RAN: lambda code, call: counting.count(code, call.counter),
        ops.APPLIED: counting.applied,
        ops.SAMPLE: lambda code, call: counting.sample(code, call, scalars.operands(code, call.arguments)),
        ops.SWITCH: scripting.switch,
        ops.DECIDING: lambda *_: ir.either(ir.load(Slot.WAITING), ir.load(Slot.CHOOSER), 0),
        ops.GAME_OVER: lambda *_: ir.op("!=", ir.load(Slot.ENDING), 0),
        ops.DICE_LEFT: lambda *_: ir.op("-", ir.load(Slot.DICE_END), ir.load(Slot.DICE_NEXT)),
        ops.ASKED: lambda code, call: choices.is_waiting(code, call.choice),
        ops.ENDED: scripting.ended,
        ops.SCORE: scripting.score,
        ops.OFFERED: scripting.offered,
        ops.PASS_OFFERED: scripting.pass_offered,
        ops.ACTION_OFFERED: scripting.action_offered,
        ops.OPTION_COUNT: scripting.option_count,
        ops.SCRIPT_DIE: scripting.script,
        ops.SCRIPT_DRAW: scripting.script,
        ops.ASK_AGAIN: lambda code, _: scripting.reply(code, AGAIN),
        ops.ANSWER: lambda code, _: scripting.reply(code, ir.load(Slot.REPLY)),
        ops.AUTOPLAY: lambda code, _: scripting.reply(code, BY_BOT),
        ops.SKIP: scripting.skip,
        ops.EXPECT_LOG: scripting.expect_log,
        ops.FAIL: scripting.fail,
    }


def _first(code: Emitter, call: m.Builtin) -> Value:
    return scalars.scalar(code, call.arguments[0])


def _abs(code: Emitter, call: m.Builtin) -> Value:
    return _magnitude(code.pin(_first(code, call)))


def _magnitude(figure: Value) -> Value:
    return ir.either(ir.op("<", figure, 0), ir.op("-", 0, figure), figure)


def _folded(code: Emitter, call: m.Builtin) -> Value:
    op, things = call.op, call.arguments[-1 if call.op is ops.POSITION else 0]
    if op in (ops.FIRST, ops.LAST) and bitsets.suits(code, things):
        return bitsets.end(code, bitsets.of(code, things), op is ops.FIRST)
    result, seen = code.local(0), code.local(0)
    sought = code.local(_first(code, call)) if op is ops.POSITION else 0
    things = _made_after(code, call.arguments[0], sought, things) if op is ops.POSITION else things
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
        _require_numbers(code, call, seen)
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
        size = code.local(_magnitude(divisor))
        if multipliers:
            code.store(ir.add(digits, 16 * number), ir.op("mod", whole, size))
            code.store(ir.add(digits, 16 * number + 8), size)
        with code.when(ir.op("!=", size, 1)):
            code.set(whole, ir.op("/", whole, size))
    for multiplier in multipliers:
        with code.scope():
            carry = code.local(0)
            with code.below(len(divisors)) as place:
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
    grid = call.type.table
    ranges = [range(axis.low, axis.high + 1) for axis in grid.axes]
    figures = zip(scalars.operands(code, call.arguments), ranges, strict=True)
    offsets = [(code.pin(ir.op("-", figure, along.start)), len(along)) for figure, along in figures]
    (x, width), *others = reversed(offsets) if grid.numbered else offsets
    place, outside = x, ir.op("u>", x, width - 1)
    for y, height in others:
        place = ir.op("+", ir.op("*", y, width), x)
        outside = ir.op("or", outside, ir.op("u>", y, height - 1))
    if len(grid.points) == prod(map(len, ranges)):
        row = ir.op("-", place, -1)
    else:
        rows = b"".join(grid.points.get(point, 0).to_bytes(2, "little") for point in in_order(grid, ranges))
        row = ir.load(ir.at(code.layout.constant(rows), place, 2), 2)
    return ir.either(outside, 0, row)


def _roll(code: Emitter, call: m.Builtin) -> Value:
    dice, sides = (code.pin(operand) for operand in scalars.operands(code, call.arguments))
    if dice == 1:
        return chance.die(code, sides, call.span)
    total = code.local(0)
    with code.counting(1, dice):
        code.increase(total, chance.die(code, sides, call.span))
    return total


def _draw(code: Emitter, call: m.Builtin) -> Value:
    result, figures = code.local(0), groups.as_figures(code, call.arguments[0])
    _require_numbers(code, call, ir.load(figures))
    with code.when(ir.load(figures)):
        index = chance.index_among(code, figures, ir.load(figures), call.type, call.span)
        code.set(result, containers.item(code, chance.FIGURES, figures, index))
    return result


def _require_numbers(code: Emitter, call: m.Builtin, found: Value) -> None:
    if not isinstance(call.type, Ref):
        code.fault_if(ir.negated(found), _NO_NUMBERS, call.span)


def _take(code: Emitter, call: m.Builtin) -> Value:
    kind, pile = call.arguments[0].type, code.pin(groups.address(code, call.arguments[0]))
    assert isinstance(kind, ListOf)
    result, has_one = code.local(0), storage.can_draw(code, call.arguments[0], pile)
    _require_numbers(code, call, has_one)
    knowing.taking(code, call.arguments[0], pile, has_one)
    with code.when(has_one):
        code.set(result, containers.item(code, kind, pile, 0))
        containers.delete_at(code, kind, pile, 0)
        stamps.note_group(code, call.arguments[0], pile)
    return result


def _range(code: Emitter, call: m.Builtin, visit: Visit) -> None:
    (low, high), most = scalars.operands(code, call.arguments), groups.kind_of(call).most
    rounds = FUELLED if most >= LONGEST_LIST else most
    with code.counting(low, high if isinstance(high, int) else code.local(high), rounds) as figure:
        if rounds == FUELLED:
            code.use_fuel(call.span)
        visit(figure)


def _is_in(code: Emitter, call: m.Builtin) -> Value:
    sought, things = code.local(_first(code, call)), call.arguments[1]
    if isinstance(things, m.Read) and things.use == "presence":
        return reading.is_in(code, m.unconverted(call.arguments[0]), sought, things)
    return groups.contains(code, _made_after(code, call.arguments[0], sought, things), sought)


def _made_after(code: Emitter, earlier: m.Expr, found: Value, things: m.Expr) -> m.Expr:
    """Where working the things out makes pieces, one that was found earlier is held meanwhile."""
    if not (holding.may_be_removed(code, earlier.type) and holding.makes(code, things)):
        return things
    with holding.keeping(code, [(earlier.type, found)], things):
        return code.named(things.type, groups.snapshot(code, things), things.span)


def _single(code: Emitter, call: m.Builtin, visit: Visit) -> None:
    with code.when(row := code.local(_first(code, call))):
        visit(row)


def _combined(code: Emitter, call: m.Builtin, kind: Collection, into: Value) -> None:
    groups.fill(code, call.arguments[0], kind, into)
    with holding.keeping(code, [(kind, into)], call.arguments[1]):
        groups.change(code, kind, into, "+" if call.op is ops.JOIN else "-", call.arguments[1])


def _list(code: Emitter, call: m.Builtin, kind: Collection, into: Value) -> None:
    containers.empty(code, kind, into)
    for member in call.arguments:
        with holding.keeping(code, [(kind, into)], member):
            containers.append(code, kind, into, code.pin(scalars.scalar(code, member)), call.span)


def _whole(code: Emitter, call: m.Builtin, kind: Collection, into: Value) -> None:
    bitsets.store(code, into, bitsets.of(code, call))


# A built-in that gives a set or a list either visits each member, or writes them all into memory.
WALKERS = {ops.RANGE: _range, ops.SINGLE: _single}
FILLERS = {ops.JOIN: _combined, ops.WITHOUT: _combined, ops.LIST: _list, ops.HALVES: histories.halves}
FILLERS |= dict.fromkeys((ops.SIFT, ops.SHIFTED), _whole)
