"""Lowers the listing of every whole answer to a waiting window, so that the host needs only one call."""

from scenarist.codegen import chance, containers
from scenarist.codegen.bots.tree_search import beside_game
from scenarist.codegen.emitter import Emitter
from scenarist.language import tree as m
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value
from scenarist.runtime.compiled.memory import Slot

_HAS_SEVERAL = 255


def export(code: Emitter) -> None:
    """(records, most, free) writes a count and then the answers. All from `free` on is for lists of options.

    An answer is its action and all the arguments, as 4-byte figures, filled up with 0 to the longest in the
    game. The count is past the `most` if there are too many, or if an action takes several things.
    """
    records, most, free = code.parameters
    kept = {slot: code.local(ir.load(slot)) for slot in (Slot.FUEL, Slot.DEPTH)}
    code.store(Slot.DEPTH, 0)
    code.store(records, 0)
    options = code.local(ir.load(Slot.OPTIONS))
    with code.below(ir.load(options)) as reply:
        code.helper(_complete, records, most, free, containers.item(code, chance.FIGURES, options, reply), 0)
    for slot, value in kept.items():
        code.store(slot, value)


def _complete(code: Emitter) -> None:
    """(records, most, free, action, place) tries each option from this parameter on."""
    (records, most, free, action, place), actions = code.parameters, code.unit.program.actions
    sizes = code.layout.constant(bytes([0, *map(_size_of, actions)]))
    size = code.local(ir.op("and", ir.load(ir.add(sizes, action), 1), 255))
    with code.when(ir.op("or", ir.op("==", size, _HAS_SEVERAL), ir.op(">=", ir.load(records), most))):
        code.store(records, ir.op("+", most, 1))
        code.emit(ir.Return(0))
    with code.when(ir.op("==", place, size)):
        _write(code, records, action, size)
        code.emit(ir.Return(0))
    code.refuel()
    beside_game(code, "parameter", ir.load(Slot.STACK_TOP), action, place, free)
    beyond = code.local(ir.at(ir.add(free, 8), ir.load(free), 8))
    with code.below(ir.load(free)) as index:
        code.store(ir.at(int(Slot.ARGUMENTS), place, 8), containers.item(code, chance.FIGURES, free, index))
        code.helper(_complete, records, most, beyond, action, ir.op("+", place, 1))


def _size_of(action: m.Action) -> int:
    return _HAS_SEVERAL if any(isinstance(one, m.Several) for one in action.domains) else len(action.domains)


def _write(code: Emitter, records: Value, action: Value, size: Value) -> None:
    longest = max((len(each.domains) for each in code.unit.program.actions), default=0)
    record = code.local(ir.at(ir.add(records, 8), ir.load(records), 4 + 4 * longest))
    code.store(record, action, 4)
    for place in range(longest):
        argument = ir.either(ir.op("<", place, size), ir.load(Slot.ARGUMENTS + 8 * place), 0)
        code.store(ir.add(record, 4 + 4 * place), argument, 4)
    code.bump(records)
