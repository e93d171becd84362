"""Lowers the primitives of tests."""

from scenarist.analysis.footprint import size_of
from scenarist.codegen import (
    chance,
    choices,
    containers,
    groups,
    invariants,
    invoking,
    picking,
    scalars,
    scoring,
    text,
    windows,
)
from scenarist.codegen.emitter import CALL, Emitter, Unit
from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.tree import Problem
from scenarist.language.types import Collection
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value
from scenarist.runtime.compiled.memory import (
    AGAIN,
    FIRST_WAY,
    MORE,
    NO_MORE,
    QUEUE_ENTRIES,
    REWINDING,
    Slot,
    Tag,
)
from scenarist.runtime.compiled.tables import LogCheck

FAILED = Problem("test-failed", "", "")
_ENDLESS = Problem(
    "endless-loop", "This test plays on past the limit of decisions.", "Check what it waits for."
)
_TOO_MANY = Problem("bad-test", "This test scripts too many outcomes.", f"The most is {QUEUE_ENTRIES}.")


def switches_area(unit: Unit) -> int:
    """A byte for each mutant, which puts it in force; then a byte for each, set when play comes to it."""
    return unit.area("switches", 2 * len(unit.program.switches))


def reply(code: Emitter, answer: Value) -> None:
    code.store(Slot.REPLY, answer)
    with code.when(ir.load(Slot.WAITING)):
        code.call(code.unit.function(_resume, "resume", 0, _resume, last=True))


def _resume(code: Emitter) -> None:
    """It can be written only when every test has been, since it goes on with what any of them started."""
    code.bump(Slot.TEST_REPLIES)
    code.fault_if(
        ir.op(">", ir.load(Slot.TEST_REPLIES), 2 * code.unit.program.decision_limit), _ENDLESS, None
    )
    frame, root = code.local(ir.load(Slot.TEST_FRAME)), code.local(ir.load(Slot.TEST_ROOT))
    with invariants.kept(code):
        code.store(Slot.UNWINDING, REWINDING)
        for function, parameters in code.unit.test_roots.items():
            with code.scope(), code.when(ir.op("==", root, function)):
                invoking.run_on(code, function, frame, [0] * parameters)
        code.store(Slot.UNWINDING, 0)


def _find_option(code: Emitter, tag: int, value: Value) -> Value:
    """Whether the waiting choice offers this; if so, the reply is ready."""
    value, found = code.local(value), code.local(0)
    with code.when(choices.is_waiting(code, tag)):
        options = code.local(ir.load(Slot.OPTIONS))
        with containers.matching(code, chance.FIGURES, options, value) as index:
            code.store(Slot.REPLY, index)
            code.set(found, 1)
    return found


def switch(code: Emitter, call: m.Switch) -> Value:
    at = switches_area(code.unit) + call.number
    code.store(at + len(code.unit.program.switches), 1, 1)
    return ir.negated(ir.load(at, 1))


def pass_offered(code: Emitter, _: m.Builtin) -> Value:
    code.store(Slot.REPLY, ir.load(ir.load(Slot.OPTIONS)))
    return ir.load(Slot.MAY_PASS)


def offered(code: Emitter, call: m.Builtin) -> Value:
    """In a choice of several, one thing is offered if it can be among them."""
    (option,) = call.arguments
    if isinstance(option.type, Collection):
        return _selection_offered(code, option, option.type)
    value = code.local(scalars.scalar(code, option))
    if picks := code.layout.picks.get(0):
        code.store(picks, 1)
        code.store(containers.slot(chance.FIGURES, picks, 0), value, 4)
    return _find_option(code, code.unit.tag(option.type), value)


def _selection_offered(code: Emitter, things: m.Expr, kind: Collection) -> Value:
    if 0 not in code.layout.picks:
        return 0
    found, listing = code.local(0), code.unit.area("listed for a test", size_of(windows.LISTING))
    is_alike = choices.is_waiting(code, code.unit.tag(kind.element)) if kind.most else 1
    with (
        code.when(ir.op("and", is_alike, choices.is_waiting_for_several(code))),
        code.when(picking.keep(code, 0, kind, groups.address(code, things))),
    ):
        code.store(Slot.LISTING, listing)
        reply(code, MORE)
        with containers.matching(code, chance.FIGURES, listing, NO_MORE):
            code.set(found, 1)
        code.store(Slot.REPLY, 0)
    return found


def option_count(code: Emitter, _: m.Builtin) -> Value:
    options = code.local(ir.load(Slot.OPTIONS))
    many = code.local(ir.load(options))
    with containers.matching(code, chance.FIGURES, options, NO_MORE):
        code.increase(many, -1)
    return many


def action_offered(code: Emitter, call: m.ActionOffered) -> Value:
    action, pinned = code.unit.program.action_of[call.action], call.pinned
    for place, value in zip(pinned, scalars.operands(code, call.arguments), strict=True):
        code.store(windows.pin_slot(code, place), value)
    found = _find_option(code, Tag.ACTION, code.unit.number_of(action))
    if code.unit.analysis.can_offer(action):
        with code.when(found):
            code.store(Slot.TEST_PINS, sum(1 << place for place in pinned))
            code.set(found, windows.search(code, action, 0, windows.FIRST, []))
            code.store(Slot.TEST_PINS, 0)
    return found


def score(code: Emitter, call: m.Builtin) -> Value:
    return scoring.score(code, code.local(scalars.scalar(code, call.arguments[0])))


def ended(code: Emitter, call: m.Ended) -> Value:
    wanted = call.ending
    holds: Value = 0
    for grade in [wanted.grade] if wanted.grade else [None, "decisively", "marginally"]:
        ending = code.unit.ending(m.Ending(wanted.outcome, wanted.label, grade))
        holds = ir.op("or", ir.op("==", ir.load(Slot.ENDING), ending), holds)
    winners = scalars.side_bits(code, call.arguments[0]) if call.arguments else 0
    return ir.op("and", holds, ir.op("==", ir.load(Slot.WINNERS), winners))


def skip(code: Emitter, call: m.Builtin) -> None:
    reply(code, AGAIN)
    with code.when(ir.load(Slot.WAITING)):
        reply(code, code.helper(_least_answer, span=call.span))


def expect_log(code: Emitter, call: m.ExpectLog) -> None:
    code.unit.log_checks.append(LogCheck(str(call.text), call.wanted, code.site(CALL, call.span)))
    reader = scalars.scalar(code, call.arguments[0])
    code.log(Tag.EXPECT_LOG, ir.op("+", reader, 32 * (len(code.unit.log_checks) - 1)))


def fail(code: Emitter, call: m.Builtin) -> None:
    code.log(Tag.LINE, 0)
    text.write(code, call.arguments[0])
    code.fault_if(1, FAILED, call.span)


def script(code: Emitter, call: m.Builtin) -> None:
    is_die, value = call.op is ops.SCRIPT_DIE, code.local(scalars.scalar(code, call.arguments[0]))
    counter = Slot.DICE_END if is_die else Slot.DRAWS_END
    code.fault_if(ir.op(">=", ir.load(counter), QUEUE_ENTRIES), _TOO_MANY, call.span)
    if is_die:
        code.store(ir.at(chance.dice_area(code), ir.load(counter), 8), value)
    else:
        entry = code.local(ir.at(chance.draws_area(code), ir.load(counter), 16))
        code.store(entry, int(code.unit.tag(call.arguments[0].type)))
        code.store(ir.add(entry, 8), value)
    code.bump(counter)


def _least_answer(code: Emitter) -> None:
    """Gives the reply that passes, or else takes the first option."""
    options = code.local(ir.load(Slot.OPTIONS))
    code.return_if(ir.load(Slot.MAY_PASS), ir.load(options))
    code.return_if(choices.is_waiting_for_several(code), FIRST_WAY)
    first = code.local(containers.item(code, chance.FIGURES, options, 0))
    with code.when(choices.is_waiting(code, Tag.ACTION)):
        for action in code.for_action(first, code.unit.offered):
            windows.search(code, action, 0, windows.FIRST, [])
