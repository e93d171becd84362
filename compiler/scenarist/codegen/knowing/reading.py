"""Lowers the reading of a secret: the doubt that it adds, and what a strategy or a text may know of it."""

from scenarist.analysis.footprint import size_of
from scenarist.codegen import access, containers, groups, scalars, secrets, storage
from scenarist.codegen.emitter import Emitter
from scenarist.codegen.knowing import cells, labels, minds, piles
from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.tree import Problem
from scenarist.language.types import Collection, ListOf, Type
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value
from scenarist.runtime.compiled.memory import Slot

_OPEN_FACTS = 1024
_UNFOLLOWED = Problem("peeking", "This asks what a seat remembers, which this game has not kept.", "")


def heed_cell(code: Emitter, read: m.Read, cell: Value) -> None:
    with code.scope(), code.when(ir.load(minds.heed(code))):
        code.helper(_heed_cell, cell, of=(read.field, read.use), name=f"heed {read.field.title}")


def _heed_cell(stored: m.Field, use: m.Use, code: Emitter) -> None:
    doubt = cells.doubt_about(code, stored, code.parameters[0], use)
    minds.add_to(code, ir.load(minds.heed(code)), doubt)


def is_in(code: Emitter, thing: m.Expr, value: Value, read: m.Read) -> Value:
    """Whether a hidden set or list holds a thing is no secret to a seat that knows it to be there."""
    cell = code.local(access.cell(code, m.unmarked(read)))
    with code.scope(), code.when(ir.load(minds.heed(code))):
        note = code.notes.get(thing.variable, 0) if isinstance(thing, m.Recalled) else 0
        code.helper(_heed_member, cell, value, note, of=(read.field,), name=f"heed one of {read.field.title}")
    return groups.contains(
        code, code.named(read.type, storage.address_of(code, read.field, cell), read.span), value
    )


def _heed_member(stored: m.Field, code: Emitter) -> None:
    (cell, value, note), kind = code.parameters, stored.type
    assert isinstance(kind, Collection)
    many = containers.length(code, kind, storage.address_of(code, stored, cell))
    sure = piles.surely_holds(code, cells.note_of(code, stored, cell), many, value, note)
    unsure = code.local(ir.without(-1, sure))
    minds.add_to(code, ir.load(minds.heed(code)), cells.doubt_about(code, stored, cell, "members", unsure))
    with code.when(note):
        minds.add_to(code, ir.load(minds.heed(code)), cells.doubt_in(code, note, 0, unsure))


def _heed_name(kind: Type, use: m.Use, code: Emitter) -> None:
    note, home = code.parameters
    with minds.following(code):
        minds.add_to(code, ir.load(minds.heed(code)), cells.doubt(code, kind, note, home, use))


def _doubt_about_name(code: Emitter, name: m.Local, use: m.Use) -> Value:
    return cells.doubt(code, name.variable.type, code.notes[name.variable], code.bound[name.variable], use)


def recalled(code: Emitter, name: m.Recalled) -> Value:
    """The value of a local name that has a note; or for a set or list, its address."""
    home = code.bound[name.variable]
    if not name.guarded:
        if name.use not in ("", "taken") and name.variable in code.notes:
            with code.scope(), code.when(ir.load(minds.heed(code))):
                code.helper(
                    _heed_name, code.notes[name.variable], home, of=(name.type, name.use), name="heed a name"
                )
        return home
    message = f"The strategy reads '{name.variable.name}', which its side has not been told."
    problem = Problem("peeking", message, "Test first with 'me knows ...', or tell it with 'log' or 'show'.")
    with code.scope(), minds.unless(code, is_imagined(code)):
        code.fault_if(ir.negated(_knows_name(code, ir.load(Slot.VIEWER), name, name.use)), problem, name.span)
    if name.use != "members" or not isinstance(name.type, ListOf):
        return home
    return sorted_unless(code, _knows_name(code, ir.load(Slot.VIEWER), name, "whole"), name.type, home)


def is_imagined(code: Emitter) -> Value:
    """In a game that comes from a guess, nothing that a strategy reads is a true secret."""
    return ir.load(minds.of(code).imagined) if code.layout.minds else 0


def is_sure(code: Emitter, side: Value, doubt: Value, deduced: bool = False) -> Value:
    """`deduced` counts what follows from the rules, though it was never shown."""
    seat = code.local(storage.seat_of(code, side))
    return ir.either(
        seat, ir.negated(ir.has_bit(doubt if deduced else labels.unshown(code.pin(doubt)), seat)), 0
    )


def _knows_name(code: Emitter, side: Value, name: m.Local, use: m.Use) -> Value:
    known = code.local(ir.negated(side))
    if code.layout.minds:
        with code.when(side), minds.following(code):
            code.set(known, is_sure(code, side, _doubt_about_name(code, name, use)))
    return known


def remembers(
    code: Emitter, stored: m.Field, side: Value, cell: Value, use: m.Use, deduced: bool = False
) -> Value:
    if code.layout.minds is None:
        return 0
    seats = ir.bit(storage.seat_of(code, side))
    return is_sure(code, side, cells.doubt_about(code, stored, cell, use, seats), deduced)


def may_recall(code: Emitter, stored: m.Field, cell: Value, use: m.Use) -> Value:
    """Whether a strategy may read a cell that its side cannot see."""
    return code.helper(_may_recall, cell, of=(stored, use), name=f"recalls {stored.title}")


def _may_recall(stored: m.Field, use: m.Use, code: Emitter) -> None:
    code.return_if(is_imagined(code), 1)
    code.return_if(ir.negated(minds.is_following(code)), 0)
    code.emit(ir.Return(remembers(code, stored, ir.load(Slot.VIEWER), code.parameters[0], use)))


def knows_cell(code: Emitter, stored: m.Field, side: Value, cell: Value, use: m.Use) -> Value:
    known = code.local(secrets.sees_cell(code, stored, side, cell))
    with minds.unless(code, known), minds.following(code):
        code.set(known, remembers(code, stored, side, cell, use))
    return known


def knows(code: Emitter, call: m.Builtin) -> Value:
    side, thing = code.local(scalars.scalar(code, call.arguments[0])), call.arguments[1]
    if isinstance(thing, m.Recalled):
        _require_memory(code, call)
        return _knows_name(code, side, thing, "members")
    if not isinstance(thing, m.Read) or thing.field.seen_by is None:
        return 1
    known, in_guess = code.local(secrets.sees(code, side, thing)), call.op is ops.CAN_TELL
    with minds.unless(code, known), code.scope():
        if not in_guess:
            _require_memory(code, call)
        cell = code.local(access.cell(code, m.unmarked(thing)))
        # A guess must still deal a list, unless its seat has seen it whole.
        deduced = in_guess and not isinstance(thing.type, Collection)
        recalled = remembers(code, thing.field, side, cell, "whole" if in_guess else "members", deduced)
        code.set(known, secrets.in_earnest(code, thing.field, side, cell, recalled))
    return known


def _require_memory(code: Emitter, call: m.Builtin) -> None:
    """The host then plays the game again, and has it remember."""
    if code.layout.minds or code.unit.forgetful:
        code.fault_if(
            ir.negated(ir.op("or", minds.is_following(code), is_imagined(code))), _UNFOLLOWED, call.span
        )


def sorted_unless(code: Emitter, knows_order: Value, kind: ListOf, address: Value) -> Value:
    """A strategy gets the members of a list in an order of their own, unless it knows the true one."""
    found, spare = code.local(address), code.space(size_of(kind))
    with minds.unless(code, knows_order):
        containers.sort(code, kind, found, spare)
        code.set(found, spare)
    return found


def opened(code: Emitter, call: m.Builtin) -> Value:
    """`openly`. It adds no doubt, but it is news to those who did not know it, the first time."""
    result, heeded = scalars.scalar(code, call.arguments[0]), call.arguments[1]
    result = code.local(result)
    with code.scope(), code.when(ir.op("==", ir.load(minds.heed(code)), minds.of(code).news)):
        with minds.heeding(code) as doubt:
            code.local(scalars.scalar(code, heeded))
        with code.when(doubt):
            fact = code.local(ir.op("xor", result, code.unit.place(call.span) << 32))
            named = m.mentions(heeded)
            for variable, value in code.bound.items():
                if variable in named and not isinstance(variable.type, Collection):
                    code.set(fact, ir.op("xor", ir.unary("mix", fact), value))
            _hear_once(code, fact, doubt)
    return result


@minds.function
def _hear_once(code: Emitter, fact: Value, doubt: Value) -> None:
    """A fact that the rules have used is public. One that is only in a text is known to its reader."""
    table = code.unit.area("open facts", 8 * _OPEN_FACTS)
    for reader in (0, ir.load(Slot.VIEWER)):
        key = code.local(
            ir.unary(
                "mix",
                ir.op("xor", ir.op("xor", ir.unary("mix", fact), reader), ir.load(code.layout.this_game)),
            )
        )
        entry = code.local(ir.at(table, ir.op("and", key, _OPEN_FACTS - 1), 8))
        code.return_if(ir.op("==", ir.load(entry), key))
    code.store(entry, key)
    minds.add_to(code, minds.of(code).news, doubt)
