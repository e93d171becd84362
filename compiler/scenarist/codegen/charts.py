"""Lowers a `route_length` that is charted. Like a cache's entries, its tables each start with a key.

A survey has, for each place, the set of places with a step to it, and then what each such step costs. A chart
is drawn from that, backward from one goal. For each place it has one more than the cost from there, or 0.
"""

from dataclasses import replace

from scenarist.analysis.footprint import Atlas, size_of
from scenarist.codegen import containers, groups, scalars, stamps
from scenarist.codegen import search as searching
from scenarist.codegen.emitter import Emitter
from scenarist.language import tree as m
from scenarist.language.types import LARGEST, UNREACHABLE, SetOf
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value


def route_length(code: Emitter, search: m.Search) -> Value:
    result, atlas = code.local(), Atlas.of(search)
    with code.scope():
        assert isinstance(search.goal, m.Builtin) and isinstance(search.start, m.Builtin)
        goal, start = (
            code.local(scalars.scalar(code, at.arguments[0])) for at in (search.goal, search.start)
        )
        given = [code.bound[name] for name in search.traveller]
        key = code.local(stamps.key(code, code.unit.analysis.of(*search.course), stamps.hashed(given)))
        number: Value = 0
        for argument in given:
            number = ir.op("+", ir.op("*", number, 61), ir.op("and", argument, 2**16 - 1))
            number = ir.op("umod", number, search.charts)
        survey = code.local(ir.at(code.unit.area(search, search.charts * atlas.size), number, atlas.size))
        with code.block() as done:
            with code.when(ir.op("!=", ir.load(chart := code.local(_chart(atlas, survey, goal))), key)):
                code.set(result, code.helper(_chart_anew, survey, key, start, goal, *given, of=(search,)))
                code.emit(ir.Break(done))
            code.set(result, _read(code, atlas, chart, start))
    return result


def _chart(atlas: Atlas, survey: Value, goal: Value) -> Value:
    return ir.at(ir.add(survey, atlas.survey_size), goal, atlas.chart_size)


def _cell(atlas: Atlas, chart: Value, place: Value) -> Value:
    return ir.at(ir.add(chart, 8), place, atlas.cell_size)


def _read(code: Emitter, atlas: Atlas, chart: Value, place: Value) -> Value:
    cell = code.local(ir.load(_cell(atlas, chart, place), atlas.cell_size))
    return ir.either(cell, ir.op("-", cell, 1), UNREACHABLE)


def _sources(atlas: Atlas, survey: Value, there: Value) -> Value:
    return ir.at(ir.add(survey, 8), there, size_of(atlas.places))


def _toll(atlas: Atlas, survey: Value, here: Value, there: Value) -> Value:
    return ir.at(_sources(atlas, survey, atlas.rows), ir.at(here, there, atlas.rows), 4)


def _chart_anew(search: m.Search, code: Emitter) -> None:
    """(survey, key, start, goal, traveller...) gives the cost of the route."""
    (survey, key, start, goal, *given), atlas = code.parameters, Atlas.of(search)
    code.bound.update(zip(search.traveller, given, strict=True))
    with code.when(ir.op("!=", ir.load(survey), key)):
        # One search may well stop early, so a survey waits until it is wanted a second time.
        with code.when(ir.op("!=", ir.load(survey), wanted := ir.op("xor", key, 1))):
            code.store(survey, wanted)
            ends = _only(code, search.start, start), _only(code, search.goal, goal)
            code.emit(ir.Return(searching.run(code, replace(search, start=ends[0], goal=ends[1]), None)))
        _survey(code, search, atlas, survey)
        code.store(survey, key)
    code.clear(chart := code.local(_chart(atlas, survey, goal)), atlas.chart_size)
    with code.when(goal):
        _draw(code, search, atlas, survey, goal)
    code.store(chart, key)
    code.emit(ir.Return(_read(code, atlas, chart, start)))


def _only(code: Emitter, places: m.Expr | None, place: Value) -> m.Expr:
    assert isinstance(places, m.Builtin)
    return replace(places, arguments=(code.named(places.arguments[0].type, place, places.span),))


def _survey(code: Emitter, search: m.Search, atlas: Atlas, survey: Value) -> None:
    table = atlas.places.table

    def note(step: Value) -> None:
        code.bound[search.step] = code.pin(step)
        with code.when(there := code.local(scalars.scalar(code, search.to))):
            sources = code.local(_sources(atlas, survey, there))
            if search.cost:
                cost, toll = code.local(scalars.scalar(code, search.cost)), _toll(atlas, survey, here, there)
                is_beaten = ir.op("<", ir.load(toll, 4), cost)
                with code.when(
                    ir.negated(ir.op("and", containers.has(code, table, sources, here), is_beaten))
                ):
                    code.store(toll, cost, 4)
            containers.include(code, table, sources, here)

    code.clear(survey, 8 + atlas.rows * size_of(atlas.places))
    with code.counting(1, table.size) as here:
        code.bound[search.here] = here
        groups.each(code, search.steps, note, loosely=True)


def _draw(code: Emitter, search: m.Search, atlas: Atlas, survey: Value, goal: Value) -> None:
    """Each round goes on from the places whose cost fell in the round before."""
    kind: SetOf = atlas.places
    chart, size = code.local(_chart(atlas, survey, goal)), atlas.cell_size
    budget = code.local(scalars.scalar(code, search.within) if search.within else LARGEST)
    latest, fallen = code.space(size_of(kind)), code.space(size_of(kind))
    containers.empty(code, kind, fallen)
    containers.include(code, kind.table, fallen, goal)
    code.store(_cell(atlas, chart, goal), 1, size)
    with code.loop() as rounds:
        code.leave_if(ir.negated(containers.length(code, kind, fallen)), rounds)
        containers.copy(code, kind, latest, fallen)
        containers.empty(code, kind, fallen)
        with containers.members(code, kind, latest) as there:
            beyond = code.local(ir.load(_cell(atlas, chart, there), size))
            with (
                containers.members(code, kind, _sources(atlas, survey, there)) as here,
                code.block() as no_gain,
            ):
                cost = ir.load(_toll(atlas, survey, here, there), 4) if search.cost else 1
                total, cell = code.local(ir.op("+", beyond, cost)), code.local(_cell(atlas, chart, here))
                # An empty cell counts as the dearest of all.
                code.leave_if(ir.op("u>", total, ir.op("-", ir.load(cell, size), 1)), no_gain)
                code.leave_if(ir.op(">", ir.op("-", total, 1), budget) if search.within else 0, no_gain)
                code.store(cell, total, size)
                containers.include(code, kind.table, fallen, here)
