"""Lowers routines and the calls to them. A value is called, inlined, tabulated or cached, as it is marked."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from scenarist.analysis.effects import HEEDED
from scenarist.analysis.footprint import SHARED, cases, entry_size, shares_a_word, size_of
from scenarist.codegen import containers, holding, invoking, scalars, stamps, statements
from scenarist.codegen.emitter import Emitter, Visit
from scenarist.codegen.knowing import minds
from scenarist.language import tree as m
from scenarist.language.types import Collection
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value
from scenarist.support.diagnostics import Span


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
    if code.form(called) == "tabulated":
        return from_table(code, routine, [code.pin(argument) for argument in arguments], called.span)
    if isinstance(routine.result, Collection):
        into = into or code.space(size_of(routine.result))
    if code.form(called) == "cached":
        return _from_cache(code, routine, [code.pin(argument) for argument in arguments], into, called.span)
    if isinstance(routine.result, Collection):
        if code.in_test:
            containers.empty(code, routine.result, into)
        invoking.invoke(code, routine, [*arguments, into], called.span)
        return into
    return invoking.invoke(code, routine, arguments, called.span)


def _case(routine: m.Routine, arguments: list[Value]) -> Value:
    case: Value = 0
    for parameter, argument in zip(routine.parameters, arguments, strict=True):
        case = argument if case == 0 else ir.op("+", ir.op("*", case, cases(parameter)), argument)
    return case


def from_table(code: Emitter, routine: m.Routine, arguments: list[Value], span: Span) -> Value:
    size = entry_size(routine, "tabulated")
    table = code.unit.area(routine, cases(*routine.parameters) * size)
    entry = code.pin(ir.at(table, _case(routine, arguments), size))
    if isinstance(routine.result, Collection):
        with code.when(ir.negated(ir.load(entry))):
            invoking.invoke(code, routine, [*arguments, ir.add(entry, 8)], span)
            code.store(entry, 1)
        return ir.add(entry, 8)
    # An entry is the result plus 2**30, so that 0 can mean "not yet".
    known = code.local(ir.load(entry, 4))
    with code.when(ir.negated(known)):
        code.set(known, ir.op("+", invoking.invoke(code, routine, arguments, span), 2**30))
        code.store(entry, known, 4)
    return ir.op("-", known, 2**30)


def _from_cache(code: Emitter, routine: m.Routine, arguments: list[Value], into: Value, span: Span) -> Value:
    """An entry is good while its key, made of the arguments and the stamps, is the same."""
    kind, entries = routine.result, code.unit.program.definition(routine).entries
    has_own_entry, size = entries == cases(*routine.parameters), entry_size(routine, "cached")
    result, effects = code.local(), code.unit.analysis.reached[routine]
    with code.scope():
        case = code.pin(_case(routine, arguments) if has_own_entry else stamps.hashed(arguments))
        key = code.local(stamps.key(code, effects, 0 if has_own_entry else case))
        number = (
            0 if entries == 1 else case if has_own_entry else ir.op(">>", case, 65 - entries.bit_length())
        )
        entry = code.pin(ir.at(code.unit.area(routine, entries * size), number, size))
        is_heeded = ir.load(minds.heed(code)) if HEEDED in effects.reads else 0
        if shares_a_word(kind):
            # The word is the key `xor` the result, so any other key gives a figure that is too large.
            code.set(result, ir.op("xor", ir.load(entry), key))
            with code.when(ir.op("or", ir.op("u>", result, SHARED - 1), is_heeded)):
                code.set(result, invoking.invoke(code, routine, arguments, span))
                code.store(entry, ir.op("xor", result, key))
            return result
        kept = ir.add(entry, 8)
        with code.when(ir.op("or", ir.op("!=", ir.load(entry), key), is_heeded)):
            if isinstance(kind, Collection):
                invoking.invoke(code, routine, [*arguments, into], span)
                containers.copy(code, kind, kept, into)
            else:
                code.store(kept, invoking.invoke(code, routine, arguments, span))
            code.store(entry, key)
        if isinstance(kind, Collection):
            containers.copy(code, kind, into, kept)
            return into
        code.set(result, ir.load(kept))
    return result


def build(routine: m.Routine, code: Emitter) -> None:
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
