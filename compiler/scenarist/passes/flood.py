"""Has a search without costs take each step from all its latest places at once.

Where the steps lead a fixed number of rows on, as on a grid, that is a few shifts of a set.
"""

from collections import defaultdict
from dataclasses import replace
from typing import cast

from scenarist.analysis.effects import HEEDED, Analysis
from scenarist.analysis.harmless import Faults
from scenarist.analysis.statics import Statics, is_small
from scenarist.language import make
from scenarist.language import tree as m
from scenarist.language.program import Program
from scenarist.language.types import SetOf
from scenarist.passes.sift import suits

_MOST_SHIFTS = 12


def flood(program: Program, analysis: Analysis) -> Program:
    searches = is_small(analysis) and [part for part in analysis.parts(program) if type(part) is m.Search]
    if not searches:
        return program
    statics, is_harmless = Statics(program, analysis), Faults(program, analysis).is_harmless

    def shifted(steps: m.Expr, here: m.Variable, latest: m.Expr) -> m.Expr | None:
        match steps:
            case m.Sift(arguments=[things, kept]) if here not in m.mentions(kept):
                inner = shifted(things, here, latest)
                return inner and replace(steps, arguments=(inner, kept))
        if (results := statics.results(steps, [here])) is None:
            return None
        starts: dict[int, list[int]] = defaultdict(list)
        for row, reached in enumerate(results[1:], 1):
            for there in cast(tuple[int, ...], reached):
                starts[there - row].append(row)
        shifts = tuple((by, tuple(rows)) for by, rows in sorted(starts.items()))
        return m.Shifted(latest.type, steps.span, (latest,), shifts) if len(shifts) <= _MOST_SHIFTS else None

    def changed(part: m.Node) -> m.Node:
        new = m.mapped(part, changed)
        if not (isinstance(part, m.Search) and isinstance(new, m.Search) and is_plain(part)):
            return new
        kind, effects = part.start.type, analysis.of(part.steps)
        if effects.does or effects.writes or HEEDED in effects.reads:
            return new
        latest = make.local(m.Variable("latest", kind), part.span)
        onward = shifted(new.steps, new.here, latest)
        # The places come in another order, so no step from one of them may fault.
        if onward is None and is_harmless(part.steps):
            onward = m.Query(kind, part.span, new.here, latest, None, new.steps, flatten=True)
        if onward is None:
            return new
        return m.Flood(new.type, new.span, latest.variable, new.start, onward, new.within, new.goal)

    return program.mapped(changed)


def is_plain(search: m.Search) -> bool:
    kind, to = search.start.type, m.unconverted(search.to)
    is_direct = isinstance(to, m.Local) and to.variable is search.step and search.steps.type == kind
    return is_direct and not (search.cost or search.charts) and isinstance(kind, SetOf) and suits(kind.table)
