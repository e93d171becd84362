"""Lowers the counting of every sequence of answers from a waiting game, for `perft`.

It borrows the log's memory: first a count for each length, then a copy of the game and the lists of options
for each answer on the way. It knows nothing of chance, which faults if the host has fixed no outcome.
"""

from scenarist.codegen import chance, choices, containers
from scenarist.codegen.bots.tree_search import beside_game
from scenarist.codegen.emitter import Emitter
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value
from scenarist.runtime.compiled.memory import STATE, Slot, Tag


def count(code: Emitter) -> None:
    """(counts, length, copy) adds the sequences of each length up to that one. All from `copy` on is free."""
    counts, length, copy = code.parameters
    state, stack = code.layout.world_end - STATE, ir.load(Slot.STACK)
    stack_bytes = code.local(ir.op("-", ir.load(Slot.STACK_TOP), stack))
    code.copy(copy, STATE, state)
    code.emit(ir.Copy(ir.add(copy, state), stack, stack_bytes))
    free, options = code.local(ir.add(ir.add(copy, state), stack_bytes)), ir.load(Slot.OPTIONS)
    with code.below(ir.op("+", ir.load(options), ir.load(Slot.MAY_PASS))) as reply:
        is_action = ir.op("and", ir.op("<", reply, ir.load(options)), choices.is_waiting(code, Tag.ACTION))
        action = code.local(ir.either(is_action, containers.item(code, chance.FIGURES, options, reply), 0))
        code.helper(_complete, counts, length, copy, free, reply, action, 0)


def _complete(code: Emitter) -> None:
    """(counts, length, copy, free, reply, action, place) tries each option from this parameter on."""
    counts, length, copy, free, reply, action, place = code.parameters
    sizes = code.layout.constant(bytes([0, *(len(each.domains) for each in code.unit.program.actions)]))
    left = code.local(ir.op("-", ir.load(ir.add(sizes, action), 1), place))
    with code.when(ir.negated(left)):
        code.bump(counts)
        code.return_if(ir.op("==", length, 1))
        _answer(code, counts, length, copy, free, reply)
        code.emit(ir.Return(0))
    code.refuel()
    beside_game(code, "parameter", ir.load(Slot.STACK_TOP), action, place, free)
    with code.when(ir.op("and", ir.op("==", length, 1), ir.op("==", left, 1))):
        code.bump(counts, ir.load(free))
        code.emit(ir.Return(0))
    beyond = code.local(ir.at(ir.add(free, 8), ir.load(free), 8))
    with code.below(ir.load(free)) as index:
        argument = code.local(containers.item(code, chance.FIGURES, free, index))
        # The copy gets it too, since the game is put back after each whole answer.
        for arguments in (int(Slot.ARGUMENTS), ir.add(copy, Slot.ARGUMENTS - STATE)):
            code.store(ir.at(arguments, place, 8), argument)
        code.helper(_complete, counts, length, copy, beyond, reply, action, ir.op("-", place, -1))


def _answer(code: Emitter, counts: Value, length: Value, copy: Value, free: Value, reply: Value) -> None:
    state, stack = code.layout.world_end - STATE, ir.load(Slot.STACK)
    code.store(Slot.REPLY, reply)
    beside_game(code, "resume", stack)
    with code.when(ir.load(Slot.WAITING)):
        code.call(code.unit.exported["count"], ir.add(counts, 8), ir.op("-", length, 1), free)
    code.copy(STATE, copy, state)
    code.emit(ir.Copy(stack, ir.add(copy, state), ir.op("-", ir.load(Slot.STACK_TOP), stack)))
