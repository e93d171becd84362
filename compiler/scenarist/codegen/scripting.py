"""Lowers the primitives of tests.

A test plays the host's part. A procedure that may pause runs on one of two stacks above the test's
own, so that the one that is waiting survives a call that never pauses.
"""

from scenarist.codegen import chance, choices, containers, invariants, offers, scalars, text
from scenarist.codegen.emitter import CALL, Emitter, Stop, Unit
from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.tree import Problem
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value
from scenarist.runtime.compiled.memory import AGAIN, PAUSING, QUEUE_ENTRIES, REWINDING, Slot, Tag
from scenarist.runtime.compiled.tables import LogCheck
from scenarist.support.diagnostics import Span

FAILED = Problem("test-failed", "", "")
_ENDLESS = Problem(
    "endless-loop", "This test plays on past the limit of decisions.", "Check what it waits for."
)
_TOO_MANY = Problem("bad-test", "This test scripts too many outcomes.", f"The most is {QUEUE_ENTRIES}.")


def stack_size(code: Emitter) -> Value:
    return ir.load(code.unit.area("stack size", 8))


def switches_area(unit: Unit) -> int:
    """A byte for each mutant, which puts it in force; then a byte for each, set when play comes to it."""
    return unit.area("switches", 2 * len(unit.program.switches))


def _run(code: Emitter, function: int, frame: Value, arguments: list[Value]) -> Value:
    room = code.local(ir.load(Slot.STACK_ROOM))
    code.store(Slot.STACK_ROOM, ir.op("+", room, ir.op("-", frame, ir.load(Slot.STACK))))
    code.store(frame, 0)
    result = code.local(ir.Call(function, [frame, *arguments]))
    code.store(Slot.STACK_ROOM, room)
    return result


def start(code: Emitter, function: int, arguments: list[Value], stops: Stop, span: Span | None) -> Value:
    arguments = [code.pin(argument) for argument in arguments]
    holders = code.local(ir.load(code.layout.holders))
    if stops == "ends":
        result = code.call(function, *arguments, span=span)
        code.store(code.layout.holders, holders)
        code.store(Slot.UNWINDING, 0)
        return result
    code.unit.test_roots[function] = len(arguments)
    lower = code.local(ir.op("+", ir.load(Slot.STACK), stack_size(code)))
    frame = code.local(
        ir.either(ir.op("==", ir.load(Slot.TEST_FRAME), lower), ir.op("+", lower, stack_size(code)), lower)
    )
    muted = code.local(ir.load(Slot.MUTED))
    code.store(Slot.MUTED, 0)
    code.store(code.layout.holders, 0)
    result = _run(code, function, frame, arguments)
    with code.when(ir.op("==", ir.load(Slot.UNWINDING), PAUSING)):
        code.store(Slot.TEST_ROOT, function)
        code.store(Slot.TEST_FRAME, frame)
    with code.when(ir.negated(ir.load(Slot.UNWINDING))):
        code.store(Slot.MUTED, muted)
        code.store(code.layout.holders, holders)
    code.store(Slot.UNWINDING, 0)
    return result


def reply(code: Emitter, answer: Value) -> None:
    code.store(Slot.REPLY, answer)
    with code.when(ir.load(Slot.WAITING)):
        code.call(code.unit.function(resume, "resume", 0, _later))


def _later(code: Emitter) -> None:
    """Stands in for `resume`, which can be written only when every test has been lowered."""


def resume(code: Emitter) -> None:
    code.bump(Slot.TEST_REPLIES)
    code.fault_if(
        ir.op(">", ir.load(Slot.TEST_REPLIES), 2 * code.unit.program.decision_limit), _ENDLESS, None
    )
    frame, root = code.local(ir.load(Slot.TEST_FRAME)), code.local(ir.load(Slot.TEST_ROOT))
    with invariants.kept(code):
        code.store(Slot.UNWINDING, REWINDING)
        for function, parameters in code.unit.test_roots.items():
            with code.scope(), code.when(ir.op("==", root, function)):
                _run(code, function, frame, [0] * parameters)
        code.store(Slot.UNWINDING, 0)


def _find_option(code: Emitter, tag: int, value: Value) -> Value:
    """Whether the waiting choice offers this; if so, the reply is ready."""
    value, found = code.local(value), code.local(0)
    with code.when(choices.is_waiting(code, tag)):
        options = code.local(ir.load(Slot.OPTIONS))
        with code.counting(0, ir.op("-", ir.load(options), 1)) as index:
            option = containers.item(code, chance.FIGURES, options, index)
            with code.when(ir.op("==", option, value)):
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
    (option,) = call.arguments
    return _find_option(code, code.unit.tag(option.type), scalars.scalar(code, option))


def action_offered(code: Emitter, call: m.ActionOffered) -> Value:
    action, pinned = code.unit.program.action_of[call.action], call.pinned
    for place, value in zip(pinned, scalars.operands(code, call.arguments), strict=True):
        code.store(offers.pin_slot(code, place), value)
    found = _find_option(code, Tag.ACTION, code.unit.number_of(action))
    if code.unit.analysis.can_offer(action):
        with code.when(found):
            code.store(Slot.TEST_PINS, sum(1 << place for place in pinned))
            code.set(found, offers.search(code, action, 0, offers.FIRST, []))
            code.store(Slot.TEST_PINS, 0)
    return found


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
    text.entry(code, Tag.EXPECT_LOG, ir.op("+", reader, 32 * (len(code.unit.log_checks) - 1)))


def fail(code: Emitter, call: m.Builtin) -> None:
    text.entry(code, Tag.LINE, 0)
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
    first = code.local(containers.item(code, chance.FIGURES, options, 0))
    with code.when(choices.is_waiting(code, Tag.ACTION)):
        for action in code.for_action(first, code.unit.offered):
            offers.search(code, action, 0, offers.FIRST, [])
