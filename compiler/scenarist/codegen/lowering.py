"""Lowers a whole program, and gathers the tables of the compiled game."""

import base64
import re
from collections.abc import Callable, Iterator
from typing import Any

from scenarist.analysis.effects import Analysis
from scenarist.analysis.sizes import item_size, size_of
from scenarist.codegen import counting, exports, lint_build, scripting, work
from scenarist.codegen.bots import probing
from scenarist.codegen.emitter import Emitter, Unit
from scenarist.language import make
from scenarist.language import tree as m
from scenarist.language.program import Mode, Program
from scenarist.language.types import TEXT, Collection, ListOf, SetOf, Table
from scenarist.runtime.compiled.game import FORMAT
from scenarist.runtime.compiled.memory import LOG_BYTES, QUEUE_ENTRIES, Slot
from scenarist.support.limits import DEEPEST_CALL, LARGEST_MEMORY

_EMPTY_PAGE = bytes(4096)
_ROOM_FOR_RECURSION = 4 * 2**20


def lower(
    program: Program, mode: Mode, analysis: Analysis, file_name: Callable[[str], str]
) -> dict[str, Any]:
    """`file_name` gives the name under which a source file is recorded."""
    unit = Unit(program, mode, analysis, file_name)
    unit.exported = lint_build.declare(unit) if unit.checking else exports.declare(unit)
    unit.build_from(0)
    if unit.testing:
        resume = unit.functions[unit.function(scripting.resume, "resume", 0, scripting.resume)]
        resume.build = scripting.resume
        built = len(unit.functions)
        Emitter(unit, resume).finish()
        unit.build_from(built)
    unit.fill_late_tables()
    functions = work.counted_functions(unit)
    about = {
        **program.about,
        "rules": [{**rule, "file": file_name(rule["file"])} for rule in program.about["rules"]],
    }
    return {
        "format": FORMAT,
        "about": about,
        "decision_limit": program.decision_limit,
        "has_strategy": unit.advised,
        "players": [program.player.cells.get((side,), 0) for side in range(1, unit.sides.size + 1)],
        "tables": [_table(unit, table) for table in program.tables.values()],
        "fields": [_field(unit, stored) for stored in program.fields],
        "actions": [_action(unit, action) for action in program.actions],
        "choices": unit.choices,
        "endings": [{"outcome": e.outcome, "label": e.label, "grade": e.grade} for e in unit.endings],
        **(_tests(unit) if unit.testing else {}),
        **({"probe": probing.probe_of(unit).start} if unit.probing else {}),
        "tally": counting.described(unit),
        "memory": _memory(unit),
        "strings": list(unit.layout.strings),
        "places": list(unit.places),
        "sites": list(unit.sites),
        "exports": unit.exported,
        "functions": functions,
    }


def _table(unit: Unit, table: Table) -> dict[str, Any]:
    if table.kind == "piece":
        names = [f"{make.unqualified(table.name)} {number}" for number in range(1, table.size + 1)]
        return {"name": table.name, "rows": names, "titles": names, "in_play": unit.layout.pools[table].alive}
    column = next(
        (f for f in unit.program.fields if f.table is table and f.name == "title" and f.type == TEXT), None
    )
    titles = [
        (column and column.cells.get((row,)))
        or table.titles.get(row)
        or make.in_words(name if table.kind == "grid" else name[0].upper() + name[1:])
        for row, name in enumerate(table.rows, 1)
    ]
    return {"name": table.name, "rows": table.rows, "titles": titles}


def _field(unit: Unit, stored: m.Field) -> dict[str, Any]:
    kind, tables = stored.type, list(unit.program.tables.values())
    return {
        "name": stored.title,
        "axes": [tables.index(axis) for axis in stored.axes],
        "shape": "set" if isinstance(kind, SetOf) else "list" if isinstance(kind, ListOf) else "one",
        "holds": int(unit.tag(kind.element if isinstance(kind, Collection) else kind)),
        "address": unit.layout.fields[stored],
        "size": size_of(kind),
        "item_size": item_size(kind) if isinstance(kind, ListOf) else 0,
    }


def _action(unit: Unit, action: m.Action) -> dict[str, Any]:
    return {
        "name": action.routine.name,
        "parameters": [
            {"name": p.name, "options": int(unit.tag(p.type)), "chosen": isinstance(domain.type, Collection)}
            for p, domain in zip(action.routine.parameters, action.domains, strict=True)
        ],
    }


def _tests(unit: Unit) -> dict[str, Any]:
    program = unit.program
    return {
        "testing": {
            "tests": [
                {
                    "name": test.name,
                    "covers": list(test.covers),
                    "reads_log": "reads log" in unit.analysis.reached[test.routine].does,
                }
                for test in program.tests
            ],
            "switches": list(program.switches),
            "switches_at": scripting.switches_area(unit),
            "log_checks": unit.log_checks,
        }
    }


def _runs(image: bytearray) -> Iterator[tuple[int, bytes]]:
    """The stretches that are not zero. Most of an image is empty caches, skipped a page at a time."""
    for start in range(0, len(image), len(_EMPTY_PAGE)):
        if not image.startswith(_EMPTY_PAGE, start):
            page = image[start : start + len(_EMPTY_PAGE)]
            yield from (
                (start + run.start(), run[0]) for run in re.finditer(rb"[^\0](?:\0{0,32}[^\0])*+", page)
            )


def _memory(unit: Unit) -> dict[str, Any]:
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
    return {
        "size": log + LOG_BYTES,
        "world": layout.world,
        "world_end": layout.world_end,
        "stack": stack,
        "queue": queue,
        "log": log,
        "data": [[start, base64.b64encode(run).decode()] for start, run in _runs(layout.image)],
    }
