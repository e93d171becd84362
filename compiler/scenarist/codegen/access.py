"""Lowers the reading of a field, and the assigning to a field or a local name."""

from scenarist.analysis.footprint import size_of
from scenarist.analysis.sharing import is_claim
from scenarist.codegen import groups, holding, scalars, secrets, stamps, storage
from scenarist.codegen.emitter import Emitter
from scenarist.codegen.knowing import reading
from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.tree import Problem
from scenarist.language.types import Collection, ListOf, Number, Ref, Type
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value

_NOT_A_SEAT = Problem(
    "sides",
    "This side has no seat of its own, so it cannot play another.",
    "Give a side that has no 'played by', or none. 'side.player' is the seat that plays a side.",
)


def cell(code: Emitter, read: m.Read) -> Value:
    """The number of the cell that is read, among the field's cells."""
    number: Value = 0
    for index, row, axis in zip(
        read.indices, scalars.operands(code, read.indices), read.field.axes, strict=True
    ):
        if isinstance(index.type, Ref) and index.type.optional and not read.lenient:
            row = code.pin(row)
            message = f"'{' '.join(index.span.text.split())}' is none, so it has no '{read.field.name}'."
            code.fault_if(ir.negated(row), Problem("none", message, "Test for none first."), read.span)
        number = row if number == 0 else ir.op("+", ir.op("*", number, axis.size + 1), row)
    if read.guarded:
        number = code.pin(number)
        secrets.guard(code, read, number)
    elif read.use not in ("", "taken"):
        reading.heed_cell(code, read, number := code.pin(number))
    return number


def address(code: Emitter, read: m.Read) -> Value:
    number = cell(code, read)
    at = storage.address_of(code, read.field, number)
    if read.guarded and read.use == "members" and isinstance(read.type, ListOf):
        knows_order = secrets.may_read(code, read.field, number, "whole")
        return reading.sorted_unless(code, knows_order, read.type, at)
    return at


def read(code: Emitter, place: m.Read) -> Value:
    return storage.value_of(code, place.field, cell(code, place))


def assign(code: Emitter, step: m.Assign) -> None:
    target, kind = step.target, step.target.type
    name = f"'{target.field.title if isinstance(target, m.Read) else target.variable.name}'"
    if isinstance(kind, Collection):
        _assign_group(code, step, kind, name)
        return
    value = scalars.scalar(code, step.value)
    if isinstance(target, m.Read):
        value = value if isinstance(value, int) else code.local(value)
        with holding.keeping(code, [(step.value.type, value)], target):
            number = code.pin(cell(code, target))
        before = storage.value_of(code, target.field, number)
    else:
        before = code.bound[target.variable]
    if step.operator != "=":
        value = ir.op(step.operator, before, value)
    if isinstance(kind, Number) and isinstance(target, m.Read) and target.field.clamped:
        value = storage.clamped(code, value, kind)
    elif step.operator != "=":
        value = storage.checked(code, value, Number(-(2**62), 2**62), kind, name, step.span)
    if not isinstance(target, m.Read):
        code.set(before, value)
        return
    if target.field is code.unit.program.player:
        seats = sum(1 << side for (side,), player in target.field.cells.items() if player == side)
        code.fault_if(ir.negated(ir.has_bit(seats | 1, value)), _NOT_A_SEAT, step.span)
    storage.write(code, target.field, number, value)
    if step.operator == "=":
        secrets.note_supposed(code, target.field, number)
    if target.field in code.layout.claims and is_claim(step):
        code.store(ir.add(code.layout.claims[target.field], number), 1, 1)


def _assign_group(code: Emitter, step: m.Assign, kind: Collection, name: str) -> None:
    value, target = step.value, step.target
    single = value.value if isinstance(value, m.Convert) and isinstance(kind, ListOf) else value
    if step.operator != "=" and isinstance(single, m.Builtin) and single.op is ops.SINGLE:
        row = single.arguments[0]
        found: tuple[Type, Value] = row.type, code.local(scalars.scalar(code, row))
        value = m.Builtin(single.type, value.span, ops.SINGLE, (code.named(*found, row.span),))
    else:
        found = value.type, (groups.address if isinstance(value, m.Const) else groups.snapshot)(code, value)
        value = code.named(*found, value.span)
    with holding.keeping(code, [found], target):
        at = groups.address(code, target)
    if step.operator != "=":
        groups.change(code, kind, at, step.operator, value, name)
    else:
        if isinstance(kind, ListOf) and isinstance(target, m.Read):
            # Equal lists must be equal bytes, for the changes of sides who act at once to be compared.
            code.clear(at, size_of(kind))
        groups.fill(code, value, kind, at)
        if isinstance(target, m.Read):
            secrets.note_supposed(code, target.field, storage.cell_at(code, target.field, at))
        if is_claim(step):
            storage.claim(code, target, at)
    stamps.note_group(code, target, at)
