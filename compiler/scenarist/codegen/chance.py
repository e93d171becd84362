"""Lowers dice, draws and shuffles. Each outcome comes from the host's queue, or else the generator."""

from scenarist.codegen import containers, stamps, storage
from scenarist.codegen.emitter import Emitter
from scenarist.language import tree as m
from scenarist.language.tree import Problem
from scenarist.language.types import NUMBER, ListOf, Type
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value
from scenarist.runtime.compiled.memory import QUEUE_ENTRIES, Slot, Tag
from scenarist.support.diagnostics import Span

NEEDS_OUTCOME = Problem(
    "needs-outcome", "The record has no outcome for this roll of {value}.", "Play it anew."
)
_WRONG_OUTCOME = Problem(
    "wrong-outcome", "The record's outcome does not fit a roll of {value}.", "Play it anew."
)
_WRONG_DIE = Problem(
    "bad-test", "The test's next die does not fit a die of {value} sides.", "Check its 'dice' line."
)
_WRONG_DRAW = Problem(
    "bad-test", "What the test draws is not among the things here.", "Check its 'draws' line."
)
# Options and the things to draw from are lists of this shape, whatever they hold.
FIGURES = ListOf(NUMBER, 0)


def seed_streams(code: Emitter, seed: Value) -> None:
    bots = (code.layout.bots + 8 * seat for seat in range(1, code.unit.sides.size + 1))
    for number, stream in enumerate([Slot.CHANCE, Slot.MIXING, *bots]):
        code.store(stream, ir.unary("mix", ir.op("xor", seed, number << 56)))


def outcome(code: Emitter) -> None:
    """(n) gives a figure from 0 to n - 1."""
    (ways,) = code.parameters
    result = code.local()
    with code.block() as known:
        with code.when(ir.load(Slot.QUEUE_END)):
            code.fault_if(
                ir.op(">=", ir.load(Slot.QUEUE_NEXT), ir.load(Slot.QUEUE_END)), NEEDS_OUTCOME, None, ways
            )
            code.set(result, ir.load(ir.load(Slot.QUEUE_NEXT)))
            code.fault_if(ir.op("u>", result, ir.op("-", ways, 1)), _WRONG_OUTCOME, None, ways)
            code.bump(Slot.QUEUE_NEXT, 8)
            code.emit(ir.Break(known))
        code.set(result, ir.Random(Slot.CHANCE, ways))
    with code.when(ir.op("and", ir.load(Slot.LISTENERS), 1)):
        code.log(Tag.ROLL, result)
    code.emit(ir.Return(result))


def dice_area(code: Emitter) -> int:
    return code.unit.area("dice", 8 * QUEUE_ENTRIES)


def draws_area(code: Emitter) -> int:
    return code.unit.area("draws", 16 * QUEUE_ENTRIES)


def die(code: Emitter, sides: Value, span: Span) -> Value:
    if code.unit.testing:
        return code.helper(_scripted_die, sides, span=span)
    return ir.op("-", code.helper(outcome, sides, span=span), -1)


def _scripted_die(code: Emitter) -> None:
    (sides,) = code.parameters
    with code.when(ir.op("<", ir.load(Slot.DICE_NEXT), ir.load(Slot.DICE_END))):
        face = code.local(ir.load(ir.at(dice_area(code), ir.load(Slot.DICE_NEXT), 8)))
        code.bump(Slot.DICE_NEXT)
        code.fault_if(ir.op(">", face, sides), _WRONG_DIE, None, sides)
        code.emit(ir.Return(face))
    code.emit(ir.Return(ir.op("-", code.helper(outcome, sides), -1)))


def index_among(code: Emitter, figures: Value, ways: Value, element: Type, span: Span) -> Value:
    """The index of a random one of the figures, or of the one that a test has scripted."""
    if code.unit.testing:
        return code.helper(_scripted_draw, figures, ways, code.unit.tag(element), span=span)
    return code.helper(outcome, ways, span=span)


def _scripted_draw(code: Emitter) -> None:
    figures, ways, tag = code.parameters
    with code.below(ir.load(Slot.DRAWS_END)) as number:
        entry = code.local(ir.at(draws_area(code), number, 16))
        with code.when(ir.op("==", ir.load(entry), tag)):
            code.store(entry, 0)
            with containers.matching(code, FIGURES, figures, ir.load(ir.add(entry, 8))) as index:
                code.emit(ir.Return(index))
            code.fault_if(1, _WRONG_DRAW, None)
    code.emit(ir.Return(code.helper(outcome, ways)))


def shuffle(code: Emitter, call: m.Builtin, pile: Value) -> None:
    kind = call.arguments[0].type
    assert isinstance(kind, ListOf)
    containers.shuffle(code, kind, pile, lambda ways: code.helper(outcome, ways, span=call.span))
    stamps.note_group(code, call.arguments[0], pile)
    storage.claim(code, call.arguments[0], pile)
