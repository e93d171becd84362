"""What a game is worth to each seat of a search, where endings give scores.

Nothing says beforehand how large scores are. So a node adds them up as they come, and is judged against the
least and the most that its seat has had in this search.
"""

from scenarist.codegen import counting, storage
from scenarist.codegen.emitter import Emitter
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value
from scenarist.runtime.compiled.memory import Slot

# What the best game is worth, where the worst is 0.
WHOLE_BITS = 16
# A win counts 2 and a draw 1, which is only enough to choose between equal scores.
_POINT = 64
_LEAST, _MOST, _IS_KNOWN, _SIZE = 0, 8, 16, 24


def _ranges(code: Emitter) -> int:
    return code.unit.area("ranges of scores", _SIZE * (code.unit.sides.size + 1))


def forget(code: Emitter) -> None:
    code.clear(_ranges(code), _SIZE * (code.unit.sides.size + 1))


def worth(code: Emitter) -> None:
    """(seat, outcome) gives this game's worth, and widens the range. An unfinished game is in its middle."""
    seat, outcome = code.parameters
    at = code.local(ir.at(_ranges(code), seat, _SIZE))
    least, most, is_known = (ir.add(at, part) for part in (_LEAST, _MOST, _IS_KNOWN))
    code.return_if(ir.negated(ir.load(Slot.ENDING)), ir.op("/", ir.op("+", ir.load(least), ir.load(most)), 2))
    total = code.local(outcome)
    with (
        code.counting(1, code.unit.sides.size) as side,
        code.when(ir.op("==", storage.seat_of(code, side), seat)),
    ):
        code.increase(total, ir.op("*", ir.load(counting.score_slot(code, side)), _POINT))
    is_first = code.local(ir.negated(ir.load(is_known)))
    with code.when(ir.op("or", is_first, ir.op("<", total, ir.load(least)))):
        code.store(least, total)
    with code.when(ir.op("or", is_first, ir.op(">", total, ir.load(most)))):
        code.store(most, total)
    code.store(is_known, 1)
    code.emit(ir.Return(total))


def is_known(code: Emitter, seat: Value) -> Value:
    """Whether some game of this search has given the seat a score."""
    return ir.load(ir.add(ir.at(_ranges(code), seat, _SIZE), _IS_KNOWN))


def earned(code: Emitter, seat: Value, total: Value, games: Value) -> Value:
    """The sum of so many games' worths, each from 0 to a whole."""
    at = code.local(ir.at(_ranges(code), seat, _SIZE))
    least = ir.load(ir.add(at, _LEAST))
    width = code.local(ir.op("-", ir.load(ir.add(at, _MOST)), least))
    above = code.local(ir.op("-", total, ir.op("*", games, least)))
    # In two parts, since the sum has no room to be shifted.
    wholes = ir.op("<<", ir.op("u/", above, width), WHOLE_BITS)
    rest = ir.op("u/", ir.op("<<", ir.op("umod", above, width), WHOLE_BITS), width)
    return code.local(ir.either(width, ir.op("+", wholes, rest), ir.op("<<", games, WHOLE_BITS - 1)))
