"""Lowers text. It is never stored: working it out writes entries to the log, for one viewer."""

from collections.abc import Iterator
from contextlib import contextmanager

from scenarist.codegen import access, builtins, groups, invoking, routines, scalars, secrets, storage
from scenarist.codegen.emitter import Emitter
from scenarist.codegen.knowing import labels, minds, reading
from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.types import EMPTY, NONE, TEXT, Collection, Ref, Type
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value
from scenarist.runtime.compiled.memory import WITHOUT_BOARDS, Slot, Tag
from scenarist.support.diagnostics import Span

EVERYONE = -1


@contextmanager
def telling(
    code: Emitter, sides: Value = EVERYONE, tag: Tag = Tag.LINE, only: Value = EVERYONE
) -> Iterator[None]:
    """Runs the steps inside once for each listener who may hear what these sides hear, among `only`."""
    with code.scope(), code.when(ir.load(Slot.LISTENERS)):
        audience = sides if sides == EVERYONE else ir.op("or", code.helper(secrets.seats, sides), 1)
        audience = audience if only == EVERYONE else ir.op("and", audience, only)
        deaf = ir.op("or", ir.load(Slot.MUTED), WITHOUT_BOARDS)
        left = code.local(ir.without(ir.op("and", ir.load(Slot.LISTENERS), audience), deaf))
        with code.loop() as told:
            code.leave_if(ir.negated(left), told)
            code.store(Slot.VIEWER, ir.unary("lowest", left))
            code.set(left, ir.unary("drop lowest", left))
            code.log(tag, ir.load(Slot.VIEWER))
            with minds.news_only_to(code, ir.load(Slot.VIEWER)):
                yield
        code.store(Slot.VIEWER, 0)


@contextmanager
def decision(code: Emitter, side: Value, secret: bool, span: Span, only: Value = EVERYONE) -> Iterator[None]:
    with telling(code, ir.bit(side) if secret else EVERYONE, only=only):
        figure(code, Ref(code.unit.sides), side, span)
        code.log_words(": ")
        yield
        code.log_words(".")


def write(code: Emitter, *parts: m.Expr) -> None:
    for shown in parts:
        with code.scope(), code.block() as done:
            for read in _secrets_in(shown):
                cell = code.local(access.cell(code, m.unmarked(read)))
                with code.when(
                    ir.negated(reading.knows_cell(code, read.field, ir.load(Slot.VIEWER), cell, "whole"))
                ):
                    code.log(Tag.HIDDEN)
                    code.emit(ir.Break(done))
                with code.when(ir.negated(secrets.sees_cell(code, read.field, ir.load(Slot.VIEWER), cell))):
                    code.log(Tag.UNSEEN, storage.address_of(code, read.field, cell))
            _write_seen(code, shown)


def masked(code: Emitter, call: m.Builtin) -> None:
    """Writes the part, and takes it back if it has drawn on a secret that the viewer does not know."""
    if code.layout.minds is None:
        write(code, call.arguments[0])
        return
    start = code.local(ir.load(Slot.LOG_END))
    with minds.heeding(code) as doubt:
        write(code, call.arguments[0])
    unaware = labels.unshown(doubt) if call.arguments[1:] else ir.op(">>", doubt, 32)
    with code.when(ir.has_bit(unaware, storage.seat_of(code, ir.load(Slot.VIEWER)))):
        code.store(Slot.LOG_END, start)
        code.log(Tag.HIDDEN)


def mark_if_hidden(code: Emitter, shown: m.Expr) -> None:
    for read in _secrets_in(shown):
        with code.when(ir.negated(secrets.sees(code, ir.load(Slot.VIEWER), read))):
            code.log(Tag.HIDDEN)
            code.log(Tag.UNSEEN, storage.address_of(code, read.field, access.cell(code, m.unmarked(read))))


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
            code.log_words("none" if kind == NONE else "nothing")
        case _ if isinstance(kind, Collection):
            element = kind.element

            def item(value: Value) -> None:
                code.log(Tag.ITEM)
                figure(code, element, value, shown.span)

            code.log(Tag.LIST)
            groups.each(code, shown, item)
            code.log(Tag.LIST_END)
        case _:
            figure(code, kind, scalars.scalar(code, shown), shown.span)


def plain_name(code: Emitter, call: m.Builtin) -> None:
    code.log(code.unit.tag(call.arguments[0].type), scalars.scalar(code, call.arguments[0]))


def figure(code: Emitter, kind: Type, value: Value, span: Span) -> None:
    describer = code.unit.program.describers.get(kind.table) if isinstance(kind, Ref) else None
    if describer is None:
        code.log(code.unit.tag(kind), value)
        return
    value = code.pin(value)
    with code.when(value):
        invoking.invoke(code, describer, [value], span)
    with code.when(ir.negated(value)):
        code.log_words("none")


def log(code: Emitter, call: m.Builtin) -> None:
    if code.unit.checking:
        return
    with code.when(ir.load(Slot.LISTENERS)):
        sides = scalars.side_bits(code, call.arguments[1]) if call.arguments[1:] else EVERYONE
        with telling(code, 0 if call.op is ops.TRACE else sides):
            write(code, call.arguments[0])


def put(code: Emitter, call: m.Builtin) -> None:
    code.log(Tag.PUT)
    for tag, axis in zip((Tag.COLUMN, Tag.ROW), call.arguments[1:], strict=False):
        code.log(tag, scalars.scalar(code, axis))
    write(code, call.arguments[0])


def show_board(code: Emitter, call: m.Builtin) -> None:
    if (display := code.unit.program.display) is not None and not code.unit.checking:
        is_wanted = ir.negated(ir.op("and", ir.load(Slot.LISTENERS), WITHOUT_BOARDS))
        with code.when(is_wanted), telling(code, tag=Tag.BOARD):
            invoking.invoke(code, display, [], call.span)
