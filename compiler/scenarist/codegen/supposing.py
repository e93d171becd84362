"""Lowers `supposing`: keeps all that its steps may write in the frame, and puts it back afterwards.

Stamps are put back with their fields, so caches serve both worlds.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from scenarist.analysis.effects import Effects, Revealed
from scenarist.analysis.footprint import cells_of, rounded, size_of, words
from scenarist.codegen import groups, secrets, stamps, statements
from scenarist.codegen.emitter import Emitter
from scenarist.language import tree as m
from scenarist.language.types import Collection, Ref, Table
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.memory import Slot

# An address and a size.
Stretch = tuple[int, int]
_SET_BY_AN_ENDING = (Slot.UNWINDING, Slot.ENDING, Slot.WINNERS, Slot.WAITING, Slot.DEPTH)


@contextmanager
def changed_world(code: Emitter, supposition: m.Supposing) -> Iterator[None]:
    """What is emitted inside runs after the supposed steps. Its result must be kept in the frame."""
    analysis, outer = code.unit.analysis, (code.bound, code.in_test)
    secret = [f for f in code.layout.readable if supposition.guarded and f in analysis.of(supposition).reads]
    stretches = [*_written(code, analysis.of(*supposition.steps)), *secrets.notes_on(code, secret)]
    with code.scope():
        code.bound, code.in_test = {**code.bound, **_own_copies(code, supposition)}, False
        kept = [(at, code.space(size), size) for at, size in _joined(stretches)]
        for at, copy, size in kept:
            code.copy(copy, at, size)
        secrets.begin_supposing(code, secret)
        with code.block() as failed, code.jumping(failed=failed):
            with code.block() as ended, code.jumping(end=ended):
                statements.block(code, supposition.steps)
            if "ends" in analysis.of(*supposition.steps).does:
                code.store(Slot.UNWINDING, 0)
            yield
        for at, copy, size in kept:
            code.copy(at, copy, size)
        code.pass_on_giving_up()
    code.bound, code.in_test = outer


def _own_copies(code: Emitter, supposition: m.Supposing) -> dict[m.Variable, ir.Value]:
    """A set or list that was passed to a value may be the very field that is about to change."""
    inner = m.binds(supposition)
    named = {
        part.variable: part
        for part in m.walk(supposition)
        if type(part) is m.Local and isinstance(part.type, Collection) and part.variable not in inner
    }
    return {variable: groups.snapshot(code, part) for variable, part in named.items()}


def _written(code: Emitter, effects: Effects) -> Iterator[Stretch]:
    layout, program = code.layout, code.unit.program
    tables = [table for table in layout.pools if table in effects.writes]
    changed: list[object] = [*tables]
    for stored in program.fields:
        # A piece that comes or goes touches the indexes and stamps of each field that is about it.
        is_touched = layout.fields[stored] < layout.world_end and any(axis in tables for axis in stored.axes)
        if stored in effects.writes or is_touched:
            changed.append(stored)
            yield from _field(code, stored)
        if stored in layout.revealed and (stored in changed or Revealed(stored) in effects.writes):
            changed.append(Revealed(stored))
            yield layout.revealed[stored], rounded(4 * cells_of(stored))
    yield from ((at, 8) for one in changed for at in stamps.touched(code, one))
    yield layout.notes, layout.notes_size
    for table in tables:
        yield from _pool(code, table)
    if "ends" in effects.does:
        yield from ((int(at), 8) for at in (*_SET_BY_AN_ENDING, layout.holders))


def _field(code: Emitter, stored: m.Field) -> Iterator[Stretch]:
    yield code.layout.fields[stored], rounded(size_of(stored.type) * cells_of(stored))
    if stored in code.layout.indexes:
        assert isinstance(stored.type, Ref)
        yield code.layout.indexes[stored], 8 * words(stored.axes[0]) * (stored.type.table.size + 1)


def _pool(code: Emitter, table: Table) -> Iterator[Stretch]:
    layout, pool = code.layout, code.layout.pools[table]
    yield from (
        (pool.alive, 8 * words(table)),
        (pool.resting, pool.end - pool.resting),
        (int(Slot.MIXING), 8),
    )
    if any(track.stored and track.stored.table is table for track in code.unit.program.tracks):
        yield layout.tally, rounded(4 * layout.shape.size)


def _joined(stretches: Iterable[Stretch]) -> list[Stretch]:
    joined: list[Stretch] = []
    for at, size in sorted({stretch for stretch in stretches if stretch[1]}):
        if joined and sum(joined[-1]) == at:
            at, size = joined[-1][0], joined.pop()[1] + size
        joined.append((at, size))
    return joined
