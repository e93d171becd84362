"""In a build for learning, counts how often each seat takes each action, and each row that it may choose.

A count that the host has set to -1 is a trigger: when the option is taken, the spare weights take over.
"""

from collections.abc import Sequence

from scenarist.codegen import containers, storage
from scenarist.codegen.emitter import Emitter, Unit
from scenarist.language import tree as m
from scenarist.language.types import Collection, Ref, Table, Type
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value


def _is_wanted(unit: Unit) -> bool:
    return bool(unit.program.planning and unit.program.planning.surveys)


def _weights_size(unit: Unit) -> int:
    assert unit.program.planning
    return 4 * unit.program.planning.slots * (unit.sides.size + 1)


def spare_weights(unit: Unit) -> int:
    return unit.area("spare weights", _weights_size(unit))


def _table_of(unit: Unit, kind: Type) -> Table | None:
    is_a_row = isinstance(kind, Ref) and kind.table.kind == "table" and kind.table is not unit.sides
    return kind.table if is_a_row and isinstance(kind, Ref) else None


def _count(code: Emitter, name: str, table: Table | None, seat: Value, row: Value) -> None:
    unit, width = code.unit, 8 * (table.size + 1 if table else 1)
    key = str(name), unit.tables[table] if table else None
    start = unit.uptake[key] = unit.area(("uptake", key), width * (unit.sides.size + 1))
    code.helper(_bump, ir.at(ir.at(start, seat, width), row, 8))


def _bump(code: Emitter) -> None:
    (count,), unit = code.parameters, code.unit
    code.bump(count)
    with code.when(ir.negated(ir.load(count))):
        code.emit(
            ir.Copy(unit.area("weights", _weights_size(unit)), spare_weights(unit), _weights_size(unit))
        )
        code.bump(unit.weights_stamp)


def of_action(code: Emitter, action: m.Action, side: Value, arguments: Sequence[Value]) -> None:
    if not _is_wanted(code.unit):
        return
    seat = code.local(storage.seat_of(code, side))
    _count(code, action.routine.name, None, seat, 0)
    for parameter, argument in zip(action.routine.parameters, arguments, strict=True):
        if table := _table_of(code.unit, parameter.type):
            _count(code, action.routine.name, table, seat, argument)


def of_choice(code: Emitter, asked: m.Ask, seat: Value, taken: Value, answer: Value) -> None:
    several = asked.options if isinstance(asked.options, m.Several) else None
    option = several.member if several else asked.variable
    if not _is_wanted(code.unit) or asked.automatic or not (table := _table_of(code.unit, option.type)):
        return
    with code.scope(), code.when(taken):
        if several is None:
            _count(code, option.name, table, seat, answer)
            return
        assert isinstance(asked.variable.type, Collection)
        with containers.members(code, asked.variable.type, answer) as member:
            _count(code, option.name, table, seat, member)
