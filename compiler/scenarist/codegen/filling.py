"""The export `fill`. It works out the tables that play would fill as it went, so the hot code need not."""

from math import prod

from scenarist.analysis.effects import THIS_GAME
from scenarist.analysis.statics import figures_of, is_of, is_small
from scenarist.codegen import routines
from scenarist.codegen.emitter import Emitter, Unit
from scenarist.language import tree as m
from scenarist.language.types import Number, Type
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value
from scenarist.runtime.compiled.memory import Slot

_MOST_CASES = 2**14


def _axis(kind: Type) -> range:
    if isinstance(kind, Number):
        return range(kind.low, kind.high + 1, kind.step)
    return (figures_of(kind) or range(0))[not is_of(kind, 0) :]


def _axes(value: m.Routine) -> list[range]:
    return [_axis(parameter.type) for parameter in value.parameters]


def tables(unit: Unit) -> list[m.Routine]:
    """Not those that count a rule, which would then seem to have come into play."""
    return [
        value
        for value in (unit.analysis.values if is_small(unit.analysis) else ())
        if unit.program.definition(value).form == "tabulated"
        and THIS_GAME not in unit.analysis.reached[value].reads
        and 0 < prod(map(len, _axes(value))) <= _MOST_CASES
    ]


def export(code: Emitter) -> None:
    """(case) goes on from that case of all the tables. PLAYED tells of the one that faults."""
    (first,), start = code.parameters, 0
    for value in tables(code.unit):
        axes = _axes(value)
        end = start + prod(map(len, axes))
        with code.scope(), code.counting(ir.either(ir.op(">", first, start), first, start), end - 1) as case:
            code.store(Slot.PLAYED, case)
            code.store(Slot.DEPTH, 0)
            code.store(Slot.FUEL, 0)
            arguments: list[Value] = []
            for place, axis in enumerate(axes, 1):
                digit = ir.op("umod", ir.op("u/", case, prod(map(len, axes[place:]))), len(axis))
                arguments.append(code.local(ir.at(axis.start, digit, axis.step)))
            routines.from_table(code, value, arguments, value.span)
        start = end
