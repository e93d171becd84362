"""Lowers text. It is never stored: working it out writes entries to the log, for one viewer."""

from collections.abc import Iterator
from contextlib import contextmanager

from scenarist.codegen import builtins, groups, routines, scalars, secrets
from scenarist.codegen.emitter import Emitter
from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.tree import Problem
from scenarist.language.types import EMPTY, NONE, TEXT, Collection, Ref, Type
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value
from scenarist.runtime.compiled.memory import Slot, Tag
from scenarist.support.diagnostics import Span

EVERYONE = -1
_FULL = Problem("limit", "Too much is logged between two decisions.", "Log less inside this loop.")


def entry(code: Emitter, tag: int, value: Value = 0) -> None:
    with code.scope():
        code.helper(append, int(tag), value)


def append(code: Emitter) -> None:
    tag, value = code.parameters
    end = code.local(ir.load(Slot.LOG_END))
    code.fault_if(ir.op(">=", end, ir.load(Slot.LOG_LIMIT)), _FULL, None)
    code.store(end, tag, 4)
    code.store(ir.add(end, 4), value, 4)
    code.store(Slot.LOG_END, ir.add(end, 8))


def words(code: Emitter, text: str) -> None:
    entry(code, Tag.TEXT, code.layout.string(text))


@contextmanager
def telling(code: Emitter, sides: Value = EVERYONE, tag: Tag = Tag.LINE) -> Iterator[None]:
    """Runs the steps inside once for each listener who may hear what these sides hear."""
    with code.scope(), code.when(ir.load(Slot.LISTENERS)):
        audience = sides if sides == EVERYONE else ir.op("or", code.helper(secrets.seats, sides), 1)
        left = code.local(ir.without(ir.op("and", ir.load(Slot.LISTENERS), audience), ir.load(Slot.MUTED)))
        with code.loop() as told:
            code.leave_if(ir.negated(left), told)
            code.store(Slot.VIEWER, ir.unary("lowest", left))
            code.set(left, ir.unary("drop lowest", left))
            entry(code, tag, ir.load(Slot.VIEWER))
            yield
        code.store(Slot.VIEWER, 0)


@contextmanager
def decision(code: Emitter, side: Value, secret: bool, span: Span) -> Iterator[None]:
    with telling(code, ir.bit(side) if secret else EVERYONE):
        figure(code, Ref(code.unit.sides), side, span)
        words(code, ": ")
        yield
        words(code, ".")


def write(code: Emitter, *parts: m.Expr) -> None:
    for shown in parts:
        with code.scope(), code.block() as done:
            for read in _secrets_in(shown):
                with code.when(ir.negated(secrets.sees(code, ir.load(Slot.VIEWER), read))):
                    entry(code, Tag.HIDDEN)
                    code.emit(ir.Break(done))
            _write_seen(code, shown)


def mark_if_hidden(code: Emitter, shown: m.Expr) -> None:
    for read in _secrets_in(shown):
        with code.when(ir.negated(secrets.sees(code, ir.load(Slot.VIEWER), read))):
            entry(code, Tag.HIDDEN)


def _secrets_in(shown: m.Expr) -> list[m.Read]:
    """The hidden fields in a chain such as `block.type.cost`."""
    if isinstance(shown, m.Convert) and not isinstance(shown, m.Openly):
        return _secrets_in(shown.value)
    if not isinstance(shown, m.Read):
        return []
    return [read for index in shown.indices for read in _secrets_in(index)] + [shown] * bool(
        shown.field.seen_by
    )


def _write_seen(code: Emitter, shown: m.Expr) -> None:
    kind = shown.type
    match shown:
        # One with a meaning, such as `first`, picks a text that is stored. The others write their own.
        case m.Builtin() if kind == TEXT and shown.op.meaning is None and shown.op.gives is None:
            builtins.emit(code, shown)
        case m.Conditional():
            scalars.choose_between(code, shown, lambda case: write(code, case))
        case m.Call() if kind == TEXT:
            routines.call(code, shown)
        case _ if kind in (NONE, EMPTY):
            words(code, "none" if kind == NONE else "nothing")
        case _ if isinstance(kind, Collection):
            element = kind.element

            def item(value: Value) -> None:
                entry(code, Tag.ITEM)
                figure(code, element, value, shown.span)

            entry(code, Tag.LIST)
            groups.each(code, shown, item)
            entry(code, Tag.LIST_END)
        case _:
            figure(code, kind, scalars.scalar(code, shown), shown.span)


def plain_name(code: Emitter, call: m.Builtin) -> None:
    entry(code, code.unit.tag(call.arguments[0].type), scalars.scalar(code, call.arguments[0]))


def figure(code: Emitter, kind: Type, value: Value, span: Span) -> None:
    describer = code.unit.program.describers.get(kind.table) if isinstance(kind, Ref) else None
    if describer is None:
        entry(code, code.unit.tag(kind), value)
        return
    value = code.pin(value)
    with code.when(value):
        routines.invoke(code, describer, [value], span)
    with code.when(ir.negated(value)):
        words(code, "none")


def log(code: Emitter, call: m.Builtin) -> None:
    if code.unit.checking:
        return
    with code.when(ir.load(Slot.LISTENERS)):
        sides = scalars.side_bits(code, call.arguments[1]) if call.arguments[1:] else EVERYONE
        with telling(code, 0 if call.op is ops.TRACE else sides):
            write(code, call.arguments[0])


def put(code: Emitter, call: m.Builtin) -> None:
    entry(code, Tag.PUT)
    for tag, axis in zip((Tag.COLUMN, Tag.ROW), call.arguments[1:], strict=False):
        entry(code, tag, scalars.scalar(code, axis))
    write(code, call.arguments[0])


def show_board(code: Emitter, call: m.Builtin) -> None:
    if (display := code.unit.program.display) is not None:
        with telling(code, tag=Tag.BOARD):
            routines.invoke(code, display, [], call.span)
