"""Finds the values that no cache could help: each is read in one place, just after its input is written."""

from collections import Counter
from collections.abc import Iterator
from itertools import takewhile

from scenarist.analysis.effects import Analysis
from scenarist.language import tree as m
from scenarist.language.program import Program

_REPEATING = (m.For, m.Loop, m.Query, m.Ranked, m.Search, m.Flood, m.Ask, m.Private)


def always_stale(program: Program, analysis: Analysis) -> set[m.Routine]:
    after_a_write: set[m.Routine] = set()
    for routine in analysis.reached:
        if isinstance(routine, m.Routine) and routine.kind != "value":
            written: set[m.Field] = set()
            for step in program.body(routine):
                called = _called_once(step) if written else ()
                after_a_write.update(one for one in called if written & analysis.reached[one].reads)
                written |= _sure_to_write(program, analysis, step)
    if not after_a_write:
        return after_a_write
    calls = Counter(part.routine for part in analysis.parts(program) if type(part) is m.Call)
    return {routine for routine in after_a_write if calls[routine] == 1}


def _called_once(part: m.Part) -> Iterator[m.Routine]:
    if not isinstance(part, _REPEATING):
        yield from [part.routine] if isinstance(part, m.Call) else []
        for child in m.children(part):
            yield from _called_once(child)


def _sure_to_write(program: Program, analysis: Analysis, step: m.Statement) -> set[m.Field]:
    match step:
        case m.Assign(target=m.Read(field=stored)):
            return {stored}
        case m.Perform(effect=m.Call(routine=routine)) if routine not in analysis.recursive:
            # After any other step, the procedure may have returned.
            plain = takewhile(
                lambda inner: isinstance(inner, m.Let | m.Assign | m.Perform), program.body(routine)
            )
            return {stored for inner in plain for stored in _sure_to_write(program, analysis, inner)}
    return set()
