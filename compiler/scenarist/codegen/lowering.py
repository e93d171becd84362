"""Lowers a whole program, and gathers the tables of the compiled game."""

import base64
import re
from collections.abc import Callable, Iterator
from typing import cast

from scenarist.analysis.effects import Analysis
from scenarist.analysis.footprint import item_size, size_of
from scenarist.codegen import counting, exports, filling, picking, routines, scripting, work
from scenarist.codegen.bots import probing, weighing
from scenarist.codegen.emitter import Unit
from scenarist.language import make
from scenarist.language import tree as m
from scenarist.language.mutant import Mutant
from scenarist.language.program import Mode, Program
from scenarist.language.types import TEXT, Collection, ListOf, SetOf, Table
from scenarist.runtime.compiled import stored_code
from scenarist.runtime.compiled import tables as t
from scenarist.runtime.compiled.game import Game, Hints
from scenarist.runtime.compiled.memory import LOG_BYTES, QUEUE_ENTRIES, Slot
from scenarist.runtime.compiled.records import reader
from scenarist.support.limits import DEEPEST_CALL, LARGEST_MEMORY

_EMPTY_PAGE = bytes(4096)
_ROOM_FOR_RECURSION = 4 * 2**20


def lower(program: Program, mode: Mode, analysis: Analysis, file_name: Callable[[str], str]) -> Game:
    """`file_name` gives the name under which a source file is recorded."""
    unit = Unit(program, mode, analysis, file_name, routines.build)
    unit.exported = exports.declare(unit)
    unit.build_all()
    unit.fill_late_tables()
    work.add_counters(unit)
    planning = program.planning
    about: t.About = reader(t.About)(program.about)
    # A name is copied by `str`, since a word of a source would drag its whole file into the cache.
    return Game(
        about=about._replace(rules=tuple(rule._replace(file=file_name(rule.file)) for rule in about.rules)),
        decision_limit=program.decision_limit,
        has_strategy=unit.advised and (planning is None or planning.has_written_strategy),
        players=tuple(cast(int, program.player.cells.get((n,), 0)) for n in range(1, unit.sides.size + 1)),
        tables=tuple(_table(unit, table) for table in program.tables.values()),
        fields=tuple(_field(unit, stored) for stored in program.fields),
        actions=tuple(_action(unit, action) for action in program.actions),
        choices=tuple(unit.choices),
        endings=tuple(
            t.CompiledEnding(e.outcome, str(e.label), e.grade and str(e.grade)) for e in unit.endings
        ),
        testing=_tests(unit) if unit.testing else None,
        probe=probing.probe_of(unit).start if unit.probing else None,
        tally=counting.described(unit),
        scores=unit.layout.scores,
        plans=weighing.described(unit),
        gauges=weighing.gauges(unit) if planning and planning.surveys else None,
        notes=planning.notes if planning else (),
        layout=_memory(unit),
        strings=tuple(unit.layout.strings),
        places=tuple(unit.places),
        sites=tuple(unit.sites),
        exports=unit.exported,
        code=stored_code.written(unit.functions),
        may_recur=bool(analysis.recursive),
        hints=_hints(unit) if mode.plays and mode.optimize else None,
    )


def _hints(unit: Unit) -> Hints:
    tabulated = (
        value for value in unit.analysis.values if unit.program.definition(value).form == "tabulated"
    )
    filled = unit.numbers_of(filling.tables(unit))
    return Hints(tuple(unit.layout.unwritten), unit.numbers_of(tabulated), filled, unit.layout.this_game)


def _table(unit: Unit, table: Table) -> t.CompiledTable:
    if table.kind == "piece":
        names = tuple(f"{make.unqualified(table.name)} {number}" for number in range(1, table.size + 1))
        return t.CompiledTable(str(table.name), names, names, unit.layout.pools[table].alive)
    column = next(
        (f for f in unit.program.fields if f.table is table and f.name == "title" and f.type == TEXT), None
    )
    titles = (
        (column and column.cells.get((row,)))
        or table.titles.get(row)
        or make.in_words(name if table.kind == "grid" else name[0].upper() + name[1:])
        for row, name in enumerate(table.rows, 1)
    )
    rows, is_track = tuple(map(str, table.rows)), len(table.axes) == 1
    return t.CompiledTable(str(table.name), rows, tuple(map(str, titles)), None, is_track or None)


def _field(unit: Unit, stored: m.Field) -> t.CompiledField:
    kind = stored.type
    return t.CompiledField(
        name=str(stored.title),
        axes=tuple(unit.tables[axis] for axis in stored.axes),
        shape="set" if isinstance(kind, SetOf) else "list" if isinstance(kind, ListOf) else "one",
        holds=unit.tag(kind.element if isinstance(kind, Collection) else kind),
        address=unit.layout.fields[stored],
        size=size_of(kind),
        item_size=item_size(kind) if isinstance(kind, ListOf) else 0,
        history=stored.is_history or None,
        secret=stored.seen_by is not None or None,
    )


def _action(unit: Unit, action: m.Action) -> t.CompiledAction:
    parameters = (
        t.CompiledParameter(
            str(one.name),
            unit.tag(one.type.element if isinstance(one.type, Collection) else one.type),
            chosen=isinstance(domain.type, Collection),
            several=picking.described(unit.layout.picks, domain, place),
        )
        for place, (one, domain) in enumerate(zip(action.routine.parameters, action.domains, strict=True))
    )
    return t.CompiledAction(str(action.routine.name), tuple(parameters))


def _tests(unit: Unit) -> t.Testing:
    reached = unit.analysis.reached
    tests = (
        t.CompiledTest(
            str(test.name), tuple(map(str, test.covers)), "reads log" in reached[test.routine].does
        )
        for test in unit.program.tests
    )
    switches = tuple(map(reader(Mutant), unit.program.switches))
    return t.Testing(tuple(tests), switches, scripting.switches_area(unit), tuple(unit.log_checks))


def _runs(image: bytearray) -> Iterator[tuple[int, bytes]]:
    """The stretches that are not zero. Most of an image is empty caches, skipped a page at a time."""
    for start in range(0, len(image), len(_EMPTY_PAGE)):
        if not image.startswith(_EMPTY_PAGE, start):
            page = image[start : start + len(_EMPTY_PAGE)]
            yield from (
                (start + run.start(), run[0]) for run in re.finditer(rb"[^\0](?:\0{0,32}[^\0])*+", page)
            )


def _memory(unit: Unit) -> t.MemoryMap:
    layout, functions = unit.layout, unit.functions
    # No chain of calls without recursion is longer than all the functions together.
    one_of_each = sum(function.frame + 8 * function.locals for function in functions) + 64
    room = one_of_each + (_ROOM_FOR_RECURSION if unit.analysis.recursive else 0)
    saved_locals = 3 * DEEPEST_CALL * 8 * max(function.locals for function in functions)
    stack_size = room + 2 * one_of_each + (saved_locals if unit.analysis.recursive else 0)
    size_at = unit.area("stack size", 8)
    stack = len(layout.image)
    queue = stack + stack_size * (3 if unit.testing else 2)
    log = queue + 8 * QUEUE_ENTRIES
    if log + LOG_BYTES > LARGEST_MEMORY:
        raise layout.too_large()
    for at, value in (
        (size_at, stack_size),
        (Slot.STACK, stack),
        (Slot.STACK_ROOM, stack + room),
        (Slot.LOG_END, log),
        (Slot.LOG_LIMIT, log + LOG_BYTES),
    ):
        layout.image[at : at + 8] = value.to_bytes(8, "little")
    data = tuple((start, base64.b64encode(run).decode()) for start, run in _runs(layout.image))
    return t.MemoryMap(log + LOG_BYTES, layout.world, layout.world_end, stack, queue, log, data)
