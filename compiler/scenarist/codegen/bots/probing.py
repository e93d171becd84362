"""Lowers what a build for `lint --play` adds: bots with moods, and the testing of invariants."""

from collections.abc import Callable

from scenarist.codegen import invariants
from scenarist.codegen.emitter import Emitter, Unit
from scenarist.language import tree as m
from scenarist.language.program import Menu
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value
from scenarist.runtime.compiled.memory import Slot
from scenarist.runtime.compiled.probe import CERTAIN, MOST_CHOICES, Probe


def probe_of(unit: Unit) -> Probe:
    actions = len(unit.program.actions)
    return Probe(unit.area("probe", Probe(0, actions).size), actions)


def _happens(code: Emitter, chances: int, index: Value, stream: Value) -> Value:
    chance = code.local(ir.load(ir.at(chances, index, 1), 1))
    with code.when(chance):
        code.set(chance, ir.op("<", ir.Random(stream, CERTAIN), chance))
    return chance


def at_rest(code: Emitter) -> None:
    """A seat is about to decide, or the game is over."""
    if code.unit.probing and code.unit.program.invariants:
        with code.scope():
            code.helper(invariants.require_all)


def at_end(code: Emitter) -> None:
    with code.when(ir.load(Slot.ENDING) if code.unit.probing else 0):
        at_rest(code)


def decided(code: Emitter, choice: int) -> None:
    if code.unit.probing:
        at_rest(code)
        code.store(probe_of(code.unit).asked + min(choice, MOST_CHOICES - 1), 1, 1)


def in_choice(code: Emitter, asked: m.Ask, seat: Value, ways: Value, at_random: Value) -> Value:
    """The index of an option, where the last is the pass."""
    if not (code.unit.probing and asked.may_pass):
        return at_random
    probe, stream, index = probe_of(code.unit), ir.at(code.layout.bots, seat, 8), code.local(at_random)
    with code.when(_happens(code, probe.idleness, seat, stream)):
        code.set(index, ir.op("-", ways, 1))
    with code.when(ir.op(">", ways, 1)), code.when(_happens(code, probe.eagerness, seat, stream)):
        code.set(index, ir.Random(stream, ir.op("-", ways, 1)))
    return index


def in_window(
    code: Emitter, menu: Menu, seat: Value, may_pass: Value, attempt: Callable[[Value], None]
) -> Value:
    """Attempts what the seat's mood favours, 0 being the pass. Gives whether to try the pass later."""
    if not code.unit.probing:
        return may_pass
    probe, stream = probe_of(code.unit), ir.load(Slot.STREAM)
    numbers = [*map(code.unit.number_of, menu.actions)]
    listed = code.layout.constant(b"".join(number.to_bytes(4, "little") for number in [*numbers, 0]))
    with code.scope(), code.when(seat), code.counting(0, len(numbers)) as place:
        number = code.local(ir.load(ir.at(listed, place, 4), 4))
        idles = ir.either(may_pass, _happens(code, probe.idleness, seat, stream), 0)
        with code.when(ir.either(number, _happens(code, probe.favours, number, stream), idles)):
            attempt(number)
    return code.local(ir.either(_happens(code, probe.eagerness, seat, stream), 0, may_pass))
