"""Keeps the results of dear values until their inputs change.

Each field that such a value reads has a stamp: a hash of every write that it has had. Stamps are part
of the world, so copying or restoring a world keeps them true, and games that lay the same board share
results. A cache entry is good while its key, made of the arguments and the stamps, is the same.
"""

from dataclasses import dataclass
from math import prod

from scenarist.analysis.effects import THIS_GAME, parts_of
from scenarist.codegen import containers, routines
from scenarist.codegen.emitter import Emitter, Unit
from scenarist.codegen.layout import cells_of, indexed_test, rounded, size_of
from scenarist.language import tree as m
from scenarist.language.types import TEXT, Collection, Table, is_single
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value
from scenarist.runtime.compiled.memory import Slot
from scenarist.support.diagnostics import Span

# Costs are rough counts of steps.
_USUAL_ROUNDS, _INDEXED_ROUNDS, _SEARCH_ROUNDS = 12, 3, 40
_LOOK_UP, _DEAR, _VERY_DEAR = 8, 150, 1500
_MOST_ENTRIES, _MOST_ENTRIES_IF_VERY_DEAR, _MOST_BYTES = 2**13, 2**16, 2**20


@dataclass(frozen=True)
class Cache:
    # The addresses of the stamps, and of anything else that the result depends on.
    inputs: list[int]
    entries: int
    # Each set of arguments has an entry of its own.
    is_direct: bool


def plan(unit: Unit) -> None:
    """Chooses the values to keep. A cheap one pays only if what it reads settles during set-up."""
    analysis = unit.analysis
    parts = (part for callee in analysis.reached for part in m.walk(*parts_of(unit.program, callee)))
    loops = [analysis.of(part) for part in parts if isinstance(part, m.Loop)]
    restless = {written for loop in loops if "pauses" in loop.does for written in loop.writes}
    costs: dict[m.Routine, int] = {}

    def cost_of_call(routine: m.Routine) -> int:
        if routine not in costs:
            costs[routine] = _VERY_DEAR
            costs[routine] = 1 + sum(map(cost, unit.program.body(routine)))
            _consider(unit, routine, costs[routine], restless)
        is_settled = routine in unit.caches and analysis.reached[routine].reads.isdisjoint(restless)
        return _LOOK_UP if is_settled or routines.is_remembered(unit, routine) else costs[routine]

    def cost(part: m.Part) -> int:
        inside = {child: cost(child) for child in m.children(part)}
        total = sum(inside.values())
        match part:
            case m.Call():
                return total + cost_of_call(part.routine)
            case m.Search():
                return total * _SEARCH_ROUNDS
            case m.Query() | m.Ranked() | m.For() if isinstance(part.source.type, Collection):
                is_indexed = isinstance(part, m.Query) and indexed_test(part, unit.is_harmless)
                rounds = _INDEXED_ROUNDS if is_indexed else min(part.source.type.most, _USUAL_ROUNDS)
                return inside[part.source] + (total - inside[part.source] + 1) * rounds
        return total + (not isinstance(part, m.Local | m.Const))

    for callee in analysis.reached:
        if isinstance(callee, m.Routine) and callee.kind == "value":
            cost_of_call(callee)


def _consider(unit: Unit, routine: m.Routine, cost: int, restless: set[object]) -> None:
    analysis, effects = unit.analysis, unit.analysis.reached[routine]
    if (
        routine.result in (TEXT, None)
        or not effects.does <= {"viewer"}
        or routine in analysis.recursive
        or not all(is_single(parameter.type) for parameter in routine.parameters)
        or routines.is_remembered(unit, routine)
    ):
        return
    changing = [read for read in unit.layout.stamps if read in effects.reads]
    cases = prod(routines.cases(parameter.type) for parameter in routine.parameters)
    most = min(
        _MOST_ENTRIES_IF_VERY_DEAR if cost >= _VERY_DEAR else _MOST_ENTRIES, _MOST_BYTES // _size(routine)
    )
    if effects.reads.isdisjoint(restless):
        pays = cost >= (_LOOK_UP + len(changing) if cases <= most else _DEAR)
    else:
        # Inlined, a query can stop at the first member that it needs.
        pays = cost >= _DEAR and not (
            isinstance(routine.result, Collection) and routines.inlines(unit, routine)
        )
    if pays and most:
        inputs = [unit.layout.stamps[read] for read in changing]
        inputs += [Slot.VIEWER] * len(effects.does) + [unit.layout.this_game] * (THIS_GAME in effects.reads)
        unit.stamped.update(changing)
        unit.caches[routine] = Cache(
            inputs, cases if cases <= most else 1 << most.bit_length() - 1, cases <= most
        )


def _size(routine: m.Routine) -> int:
    return 8 + (size_of(routine.result) if isinstance(routine.result, Collection) else 8)


def _salt(number: int) -> int:
    # Mixed twice: a seed is mixed once, and one that cancelled a salt would give the key of an empty entry.
    return ir.mix(ir.mix(number + 1))


def recalled(code: Emitter, routine: m.Routine, arguments: list[Value], into: Value, span: Span) -> Value:
    cache, kind = code.unit.caches[routine], routine.result
    case: Value = 0
    for parameter, argument in zip(routine.parameters, arguments, strict=True):
        if cache.is_direct:
            case = ir.op("+", ir.op("*", case, routines.cases(parameter.type)), argument)
        else:
            case = ir.unary("mix", ir.op("xor", ir.op("xor", case, argument), _salt(0)))
    result = code.local()
    with code.scope():
        case = code.pin(case)
        key: Value = ir.op("xor", _salt(1), 0 if cache.is_direct else case)
        for address in cache.inputs:
            key = ir.op("xor", key, ir.op("<<", ir.load(address), 56 * (address == Slot.VIEWER)))
        key, number = code.local(key), case if cache.is_direct else ir.op("and", case, cache.entries - 1)
        entry = code.pin(
            ir.at(code.unit.area(routine, cache.entries * _size(routine)), number, _size(routine))
        )
        kept = ir.add(entry, 8)
        with code.when(ir.op("!=", ir.load(entry), key)):
            if isinstance(kind, Collection):
                routines.invoke(code, routine, [*arguments, into], span)
                containers.copy(code, kind, kept, into)
            else:
                code.store(kept, routines.invoke(code, routine, arguments, span))
            code.store(entry, key)
        if isinstance(kind, Collection):
            containers.copy(code, kind, into, kept)
            return into
        code.set(result, ir.load(kept))
    return result


def note_write(code: Emitter, changed: object, *details: Value) -> None:
    """`changed` is a field, a table of pieces or what is revealed. The details say all that was done."""
    if changed in code.unit.stamped:
        at = code.layout.stamps[changed]
        stamp = ir.op("xor", ir.load(at), _salt(at))
        for detail in details:
            stamp = ir.unary("mix", ir.op("xor", stamp, detail))
        code.store(at, stamp)


def note_cell(code: Emitter, stored: m.Field, cell: Value, value: Value) -> None:
    note_write(code, stored, ir.op("xor", ir.op("<<", cell, 32), ir.op("and", value, 2**32 - 1)))


def note_group(code: Emitter, target: m.Expr | m.Field, at: Value) -> None:
    """After a change of the set or list at this address."""
    stored = target.field if isinstance(target, m.Read) else target
    if stored in code.unit.stamped:
        with code.scope(), code.counting(0, size_of(stored.type) // 8 - 1) as word:
            note_write(code, stored, at, ir.load(ir.at(at, word, 8)))


def note_field(code: Emitter, stored: m.Field) -> None:
    """After the host has changed any of its cells. The new stamp owes nothing to what they held."""
    if stored in code.unit.stamped:
        at, words = code.layout.fields[stored], rounded(size_of(stored.type) * cells_of(stored)) // 8
        code.store(code.layout.stamps[stored], _salt(at))
        with code.scope(), code.counting(0, words - 1) as word:
            note_write(code, stored, ir.load(ir.at(at, word, 8)))


def note_piece(code: Emitter, table: Table, touched: list[object], piece: Value, is_new: bool) -> None:
    for changed in [table, *touched]:
        # No cell has a negative number.
        note_write(
            code, changed, ir.op("or", piece, -(2**40) * (1 + is_new)), _salt(code.layout.stamps[table])
        )


def note_reset(code: Emitter, changed: object) -> None:
    if changed in code.unit.stamped:
        code.store(code.layout.stamps[changed], 0)


def note_join(code: Emitter, own: Value, entry: Value) -> None:
    """When the changes in one copy of the world are brought into the world."""
    stamps = list(code.layout.stamps.values())
    if not code.unit.stamped:
        return
    with code.scope(), code.counting(0, len(stamps) - 1) as number:
        offset = code.local(ir.at(stamps[0] - code.layout.world, number, 8))
        ours, before, at = (ir.add(world, offset) for world in (own, entry, code.layout.world))
        with code.when(ir.op("!=", ir.load(ours), ir.load(before))):
            both = ir.unary("mix", ir.op("xor", ir.load(ours), ir.unary("mix", ir.load(before))))
            code.store(at, ir.unary("mix", ir.op("xor", ir.load(at), both)))
