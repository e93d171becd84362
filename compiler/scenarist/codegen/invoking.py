"""Calls a routine, whose code is written later.

A test plays the host's part. A procedure that may pause runs on one of two stacks above the test's
own, so that the one that is waiting survives a call that never pauses.
"""

from functools import partial

from scenarist.codegen.emitter import Emitter, Stop
from scenarist.language import tree as m
from scenarist.language.tree import Problem
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value
from scenarist.runtime.compiled.memory import PAUSING, Slot
from scenarist.support.diagnostics import Span
from scenarist.support.limits import DEEPEST_CALL

_TOO_DEEP = Problem(
    "too-deep",
    "Calls are nested too deeply here.",
    f"The most is {DEEPEST_CALL}. Make sure that the calling can stop.",
)


def invoke(code: Emitter, routine: m.Routine, arguments: list[Value], span: Span | None) -> Value:
    unit = code.unit
    if not code.unit.program.body(routine):
        return 0
    function = unit.function(routine, routine.name, len(arguments), partial(unit.build_routine, routine))
    how = None if routine.kind == "script" else unit.stops(routine)
    if code.in_test and how:
        return _start(code, function, arguments, how, span)
    if routine not in unit.analysis.recursive:
        return code.call(function, *arguments, span=span, stops=how)
    code.bump(Slot.DEPTH)
    code.use_fuel(span or routine.span)
    code.fault_if(ir.op(">", ir.load(Slot.DEPTH), DEEPEST_CALL), _TOO_DEEP, span)
    code.fault_if(ir.op(">", code.top, ir.load(Slot.STACK_ROOM)), _TOO_DEEP, span)
    result = code.call(function, *arguments, span=span, stops=how)
    code.bump(Slot.DEPTH, -1)
    return result


def _stack_size(code: Emitter) -> Value:
    return ir.load(code.unit.area("stack size", 8))


def run_on(code: Emitter, function: int, frame: Value, arguments: list[Value]) -> Value:
    room = code.local(ir.load(Slot.STACK_ROOM))
    code.store(Slot.STACK_ROOM, ir.op("+", room, ir.op("-", frame, ir.load(Slot.STACK))))
    code.store(frame, 0)
    result = code.local(ir.Call(function, [frame, *arguments]))
    code.store(Slot.STACK_ROOM, room)
    return result


def _start(code: Emitter, function: int, arguments: list[Value], stops: Stop, span: Span | None) -> Value:
    arguments = [code.pin(argument) for argument in arguments]
    holders = code.local(ir.load(code.layout.holders))
    if stops == "ends":
        result = code.call(function, *arguments, span=span)
        code.store(code.layout.holders, holders)
        code.store(Slot.UNWINDING, 0)
        return result
    code.unit.test_roots[function] = len(arguments)
    lower = code.local(ir.op("+", ir.load(Slot.STACK), _stack_size(code)))
    frame = code.local(
        ir.either(ir.op("==", ir.load(Slot.TEST_FRAME), lower), ir.op("+", lower, _stack_size(code)), lower)
    )
    muted = code.local(ir.load(Slot.MUTED))
    code.store(Slot.MUTED, 0)
    code.store(code.layout.holders, 0)
    result = run_on(code, function, frame, arguments)
    with code.when(ir.op("==", ir.load(Slot.UNWINDING), PAUSING)):
        code.store(Slot.TEST_ROOT, function)
        code.store(Slot.TEST_FRAME, frame)
    with code.when(ir.negated(ir.load(Slot.UNWINDING))):
        code.store(Slot.MUTED, muted)
        code.store(code.layout.holders, holders)
    code.store(Slot.UNWINDING, 0)
    return result
