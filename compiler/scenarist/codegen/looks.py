"""Lowers looks. Each hint is logged as a PUT entry that holds its key, and then its value."""

from scenarist.analysis.footprint import cells_of, rounded
from scenarist.codegen import groups, invoking, scalars, secrets, stamps, storage, text
from scenarist.codegen.emitter import Emitter
from scenarist.language import tree as m
from scenarist.language.types import TEXT, Collection, SetOf
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.memory import Slot, Tag


def export(code: Emitter) -> None:
    """(seat) logs every look. The host has first taken the seat's view, and blanked what it does not know."""
    sight = code.local(code.parameters[0])
    for stored in code.layout.secretly_watched:
        code.store(code.layout.blanked_for, code.parameters[0])
        with code.scope(), code.below(rounded(cells_of(stored)) // 8) as word:
            seen = ir.load(ir.at(secrets.last_seen(code, stored), word, 8))
            code.set(sight, ir.op("xor", ir.unary("mix", sight), seen))
    for stored, at in code.layout.fields.items():
        if stored.seen_by is not None and at < code.layout.world_end:
            stamps.note_field(code, stored)
            # A cached value may ask who sees what.
            stamps.note_write(code, stored, sight)
            if stored in code.layout.indexes:
                with code.scope():
                    storage.reindex(code, stored)
    code.store(Slot.VIEWER, code.parameters[0])
    for look in code.unit.program.looks:
        invoking.invoke(code, look, [], None)
    code.store(Slot.VIEWER, 0)


def hint(code: Emitter, call: m.Look) -> None:
    code.log(Tag.PUT, code.layout.string(call.key))
    for value in call.arguments:
        if value.type == TEXT:
            text.write(code, value)
        else:
            _figures(code, value)


def _figures(code: Emitter, value: m.Expr) -> None:
    """Rows go by their numbers, not their descriptions. A hidden one is marked, so that it can be counted."""
    kind = value.type
    with code.scope():
        text.mark_if_hidden(code, value)
        if isinstance(kind, SetOf):
            code.log(Tag.UNORDERED)
        if isinstance(kind, Collection):
            groups.each(code, value, lambda row: code.log(code.unit.tag(kind.element), row))
        else:
            code.log(code.unit.tag(kind), scalars.scalar(code, value))
