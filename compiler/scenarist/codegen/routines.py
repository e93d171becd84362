"""Lowers routines and the calls to them. A value is inlined, remembered or called."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from math import prod

from scenarist.codegen import caches, containers, holding, scalars, scripting, statements
from scenarist.codegen.emitter import Emitter, Unit
from scenarist.codegen.layout import size_of
from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.tree import Problem
from scenarist.language.types import TEXT, TRUTH, Collection, Number, Ref, Type
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value
from scenarist.runtime.compiled.memory import Slot
from scenarist.support.diagnostics import Span
from scenarist.support.limits import DEEPEST_CALL

_LARGEST_INLINED = 20
# Inlining a query also saves building its result.
_LARGEST_INLINED_QUERY = 50
_SMALLEST_REMEMBERED = 7
_LARGEST_MEMO = 2**21
_TOO_DEEP = Problem(
    "too-deep",
    "Calls are nested too deeply here.",
    f"The most is {DEEPEST_CALL}. Make sure that the calling can stop.",
)

Visit = Callable[[Value], None]


def weight(unit: Unit, *parts: m.Part) -> int:
    """Roughly how much code these become."""
    total = 0
    for part in m.walk(*parts):
        total += 6 if isinstance(part, m.Query | m.Ranked) else 60 if isinstance(part, m.Search) else 1
        if isinstance(part, m.Call):
            total += _weight_of(unit, part.routine) if inlines(unit, part.routine) else 4
    return total


def _weight_of(unit: Unit, routine: m.Routine) -> int:
    if routine not in unit.sizes:
        unit.sizes[routine] = (
            1000 if routine in unit.analysis.recursive else weight(unit, *unit.program.body(routine))
        )
    return unit.sizes[routine]


def inlines(unit: Unit, routine: m.Routine) -> bool:
    if routine.kind != "value" or routine.result == TEXT or len(unit.program.body(routine)) != 1:
        return False
    if routine in unit.caches or not unit.mode.optimize:
        return False
    largest = _LARGEST_INLINED_QUERY if isinstance(routine.result, Collection) else _LARGEST_INLINED
    is_small = isinstance(unit.program.body(routine)[0], m.Return) and _weight_of(unit, routine) <= largest
    return is_small and not is_remembered(unit, routine)


def cases(kind: Type) -> int:
    if isinstance(kind, Ref):
        return kind.table.size + 1
    return (
        2 if kind == TRUTH else kind.high + 1 if isinstance(kind, Number) and kind.low >= 0 else _LARGEST_MEMO
    )


def _entry_size(result: Type | None) -> int:
    return 8 + size_of(result) if isinstance(result, Collection) else 4


def _memo_size(routine: m.Routine) -> int:
    return prod(cases(parameter.type) for parameter in routine.parameters) * _entry_size(routine.result)


def is_remembered(unit: Unit, routine: m.Routine) -> bool:
    """A value that reads nothing changeable is worked out once for each set of arguments."""
    return (
        routine.kind == "value"
        and unit.mode.optimize
        and routine.result != TEXT
        and _memo_size(routine) <= _LARGEST_MEMO
        and unit.analysis.is_static(routine)
        and _weight_of(unit, routine) >= _SMALLEST_REMEMBERED
    )


@contextmanager
def inlined(code: Emitter, call: m.Call) -> Iterator[tuple[m.Expr, Callable[[Visit], Visit]]]:
    """Gives the value's expression, and a wrapper for code that belongs to the caller."""
    arguments = [code.pin(argument) for argument in scalars.operands(code, call.arguments)]
    outer = code.bound, code.inlined

    def outside(visit: Visit) -> Visit:
        def visit_outside(value: Value) -> None:
            inner, (code.bound, code.inlined) = (code.bound, code.inlined), outer
            visit(value)
            code.bound, code.inlined = inner

        return visit_outside

    code.bound = dict(zip(call.routine.parameters, arguments, strict=True))
    code.inlined = (call.span, *code.inlined)
    body = code.unit.program.body(call.routine)[0]
    assert isinstance(body, m.Return) and body.value is not None
    yield body.value, outside
    code.bound, code.inlined = outer


def call(code: Emitter, called: m.Call, into: Value = 0) -> Value:
    """A set or list is written `into` that address, or found at the address that comes back."""
    routine, arguments = called.routine, scalars.operands(code, called.arguments)
    if is_remembered(code.unit, routine):
        return _recalled(code, routine, [code.pin(argument) for argument in arguments], called.span)
    if isinstance(routine.result, Collection):
        into = into or code.space(size_of(routine.result))
    if routine in code.unit.caches:
        return caches.recalled(
            code, routine, [code.pin(argument) for argument in arguments], into, called.span
        )
    if isinstance(routine.result, Collection):
        if code.in_test:
            containers.empty(code, routine.result, into)
        invoke(code, routine, [*arguments, into], called.span)
        return into
    return invoke(code, routine, arguments, called.span)


def _recalled(code: Emitter, routine: m.Routine, arguments: list[Value], span: Span) -> Value:
    case: Value = 0
    for parameter, argument in zip(routine.parameters, arguments, strict=True):
        case = ir.op("+", ir.op("*", case, cases(parameter.type)), argument)
    entry = code.pin(ir.at(code.unit.area(routine, _memo_size(routine)), case, _entry_size(routine.result)))
    if isinstance(routine.result, Collection):
        with code.when(ir.negated(ir.load(entry))):
            invoke(code, routine, [*arguments, ir.add(entry, 8)], span)
            code.store(entry, 1)
        return ir.add(entry, 8)
    # An entry is the result plus 2**30, so that 0 can mean "not yet".
    known = code.local(ir.load(entry, 4))
    with code.when(ir.negated(known)):
        code.set(known, ir.op("+", invoke(code, routine, arguments, span), 2**30))
        code.store(entry, known, 4)
    return ir.op("-", known, 2**30)


def function_of(unit: Unit, routine: m.Routine) -> int:
    parameters = len(routine.parameters) + isinstance(routine.result, Collection)
    return unit.function(routine, routine.name, parameters, partial(_build, routine))


def stops(does: set[ops.Effect]) -> str:
    return "pauses" if "pauses" in does else "ends" if "ends" in does else ""


def invoke(code: Emitter, routine: m.Routine, arguments: list[Value], span: Span | None) -> Value:
    unit = code.unit
    if not code.unit.program.body(routine):
        return 0
    function = function_of(unit, routine)
    how = "" if routine.kind == "script" else stops(unit.analysis.reached[routine].does)
    if code.in_test and how:
        return scripting.start(code, function, arguments, how, span)
    if routine not in unit.analysis.recursive:
        return code.call(function, *arguments, span=span, stops=how)
    code.bump(Slot.DEPTH)
    code.use_fuel(span or routine.span)
    code.fault_if(ir.op(">", ir.load(Slot.DEPTH), DEEPEST_CALL), _TOO_DEEP, span)
    code.fault_if(ir.op(">", code.top, ir.load(Slot.STACK_ROOM)), _TOO_DEEP, span)
    result = code.call(function, *arguments, span=span, stops=how)
    code.bump(Slot.DEPTH, -1)
    return result


def _build(routine: m.Routine, code: Emitter) -> None:
    code.routine, code.in_test = routine, routine.kind == "script"
    has_groups = any(isinstance(parameter.type, Collection) for parameter in routine.parameters)
    writes = code.unit.analysis.of(*code.unit.program.body(routine)).writes if has_groups else set()
    for parameter, value in zip(routine.parameters, code.parameters, strict=False):
        code.bound[parameter] = value
        if isinstance(parameter.type, Collection) and (routine.kind != "value" or parameter in writes):
            code.bound[parameter] = code.space(size_of(parameter.type))
            containers.copy(code, parameter.type, code.bound[parameter], value)
        if routine.kind != "value":
            holding.name(code, parameter)
    statements.block(code, code.unit.program.body(routine))
