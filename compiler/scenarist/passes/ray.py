"""Ends a walk along fixed steps with no loop: at the nearest place of its ray that fails the tests.

while place != none and TESTS:
  length += 1          # Either of these, or both.
  found += place
  place = STEP
"""

from dataclasses import replace
from itertools import product
from typing import NamedTuple, cast

from scenarist.analysis.effects import Analysis
from scenarist.analysis.footprint import words
from scenarist.analysis.statics import Statics, figures_of, is_of, is_small, listed
from scenarist.language import make, ops
from scenarist.language import tree as m
from scenarist.language.program import Program
from scenarist.language.types import NUMBER, TRUTH, Number, Ref, SetOf, Table, Type
from scenarist.passes.sift import Sifter, suits

# On a larger board, the sets take longer than the usual walk. One that gathers places tends to be long.
_MOST_WORDS, _MOST_WORDS_IF_GATHERING = 1, 4


class _Walk(NamedTuple):
    place: m.Local
    table: Table
    tests: tuple[m.Expr, ...]
    tallies: list[m.Assign]
    step: m.Expr


def ray(program: Program, analysis: Analysis) -> Program:
    loops = (part for part in analysis.parts(program) if type(part) is m.Loop) if is_small(analysis) else ()
    walks = {loop: walk for loop in loops if (walk := _walk_in(loop))}
    if not walks:
        return program
    statics, sifter = Statics(program, analysis), Sifter(program, analysis)

    def changed(part: m.Node) -> m.Node:
        if isinstance(part, m.Loop) and part in walks and (steps := _at_once(walks[part], statics, sifter)):
            return m.Section(part.span, steps)
        return m.mapped(part, changed)

    return sifter.with_indexes(program.mapped(changed))


def _walk_in(loop: m.Loop) -> _Walk | None:
    match loop.body:
        case (
            m.If(condition=condition, then=(), otherwise=(m.Jump(to="break"),)),
            *tallies,
            m.Assign(target=m.Local(type=Ref(table)) as place, operator="=", value=step),
        ) if type(place) is m.Local and suits(table):
            first, *tests = m.conjuncts(condition)
        case _:
            return None
    match first:
        case m.Binary(operator="!=", left=m.Local(variable=place.variable), right=m.Const(value=0)):
            changes = [one for one in tallies if isinstance(one, m.Assign) and _is_tally(one, place)]
        case _:
            return None
    # With two of a kind, it would matter which went wrong first.
    if len({type(one.target.type) for one in changes}) != len(tallies):
        return None
    if not m.mentions(*tests, step).isdisjoint(m.mentions(*(one.target for one in changes))):
        return None
    gathers = any(isinstance(one.target.type, SetOf) for one in changes)
    if words(table) > (_MOST_WORDS_IF_GATHERING if gathers else _MOST_WORDS):
        return None
    return _Walk(place, table, tuple(tests), changes, step)


def _is_tally(step: m.Assign, place: m.Local) -> bool:
    match step.target.type, step.value:
        case Number(step=1), m.Const(value=1):
            pass
        case SetOf(), m.Builtin(op=ops.SINGLE, arguments=[m.Local(variable=place.variable)]):
            pass
        case _:
            return False
    return type(step.target) is m.Local and step.operator == "+"


def _rays(
    following: list[int], given: list[Type], size: int
) -> tuple[list[tuple[int, ...]], list[int]] | None:
    """For each case and place, the places from it on. For each case, whether rows rise along its rays."""
    rays: list[tuple[int, ...]] = []
    rising: list[int] = []
    for case in product(*(figures_of(kind) or () for kind in given)):
        onward = (
            following[len(rays) : len(rays) + size + 1] if all(map(is_of, given, case)) else [0] * (size + 1)
        )
        senses = {(there > row) - (there < row) for row, there in enumerate(onward) if row and there}
        if 0 in senses or len(senses) > 1:
            return None
        rising.append(int(1 in senses))
        found: list[tuple[int, ...]] = [()] * (size + 1)
        for row in range(size, 0, -1) if rising[-1] else range(1, size + 1):
            found[row] = tuple(sorted((row, *found[onward[row]])))
        rays += found
    return rays, rising


def _at_once(walk: _Walk, statics: Statics, sifter: Sifter) -> m.Block | None:
    place, kind, span = walk.place, SetOf(walk.table), walk.step.span
    names = {part.variable: part for part in m.walk(walk.step) if isinstance(part, m.Local)}
    given = [make.local(variable, span) for variable in names if variable is not place.variable]
    if any(type(part) is not m.Local for part in names.values()):
        return None
    here = m.Variable("here", kind.element)
    step = m.rewritten(
        walk.step, lambda p: make.local(here, span) if getattr(p, "variable", 0) is place.variable else p
    )
    following = statics.results(step, [*(part.variable for part in given), here])
    if not (
        found := following and _rays(cast(list[int], following), [one.type for one in given], walk.table.size)
    ):
        return None
    (rays, rising), steps = found, list[m.Statement]()

    def let(name: str, value: m.Expr) -> m.Expr:
        steps.append(m.Let(span, variable := m.Variable(name, value.type), value))
        return make.local(variable, span)

    def ahead_of(row: m.Expr) -> m.Expr:
        return listed(kind, rays, [*given, row])

    passing: m.Expr | None = ahead_of(place)
    for test in walk.tests:
        passing = passing and sifter.sifted(passing, place.variable, test)
    if passing is None:
        return None
    stops = let("stops", m.Builtin(kind, span, ops.WITHOUT, (ahead_of(place), passing)))
    first, last = (m.Builtin(Ref(walk.table, True), span, op, (stops,)) for op in (ops.FIRST, ops.LAST))
    rises = listed(TRUTH, rising, given) if given else make.truth(bool(rising[0]), span)
    end = let("end", m.Conditional(first.type, span, rises, first, last))
    for tally in walk.tallies:
        if isinstance(counted := tally.target.type, Number):
            lengths = [listed(Number(0, kind.most), [*map(len, rays)], [*given, row]) for row in (place, end)]
            # A count that runs out of range faults with the first figure that does.
            room = m.Binary(NUMBER, span, "-", make.number(counted.high + 1, span), tally.target)
            more: m.Expr = m.Binary(NUMBER, span, "min", m.Binary(NUMBER, span, "-", *lengths), room)
        else:
            more = m.Builtin(kind, span, ops.WITHOUT, (ahead_of(place), ahead_of(end)))
        steps.append(replace(tally, value=more))
    return (*steps, m.Assign(span, place, "=", end))
