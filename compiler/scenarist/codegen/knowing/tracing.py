"""Works out what each seat knows of an expression. A copy keeps its labels; the rest is known or not."""

from collections.abc import Callable

from scenarist.analysis.copies import is_copy, stripped
from scenarist.codegen import access, groups, scalars, storage
from scenarist.codegen.emitter import Emitter
from scenarist.codegen.knowing import cells, labels, layout, minds, piles
from scenarist.codegen.knowing.labels import Kind
from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.types import LONGEST_LIST, Collection, ListOf, Number, Ref, Type
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value

# It is given a member's note and its value.
Put = Callable[[Value, Value], None]


def new_note(code: Emitter, kind: Type) -> Value:
    return ir.add(code.space(minds.of(code).size_of(kind)), -8)


@minds.function
def label_all(code: Emitter, note: Value, seats: Value, label: Value) -> None:
    with minds.each_seat(code, seats) as seat:
        code.store(minds.column(note, seat), label)


@minds.function
def derive(code: Emitter, note: Value, doubt: Value, unknown: Value) -> None:
    with minds.each_seat(code, labels.unshown(doubt)) as seat:
        at = code.local(minds.column(note, seat))
        code.store(at, labels.derived(ir.load(at), doubt, seat, unknown))


@minds.function
def _copy(code: Emitter, source: Value, note: Value) -> None:
    with minds.each_seat(code) as seat:
        code.store(minds.column(note, seat), minds.tied(code, minds.column(source, seat)))


def unknown(code: Emitter, kind: Type, dice: tuple[int, int] | None = None) -> Value:
    """The label of something of this type, or of the sum of so many dice of so many sides."""
    if isinstance(kind, Number) and (dice or (kind.high - kind.low) // kind.step < LONGEST_LIST):
        draws, ways = dice or (1, (kind.high - kind.low) // kind.step + 1)
        figures = (draws, ways, *((draws, 1) if dice else (kind.low, kind.step)))
        clue = code.layout.constant(b"".join(one.to_bytes(8, "little", signed=True) for one in figures))
        return labels.made(Kind.SOME, clue)
    return labels.made(Kind.SOME if isinstance(kind, Ref) and not kind.optional else Kind.UNKNOWN)


def plain(is_shown: bool) -> Value:
    return labels.made(Kind.SEEN if is_shown else Kind.GIVEN)


def is_noted(place: m.Expr) -> bool:
    return isinstance(place, m.Recalled) or (isinstance(place, m.Read) and place.field.seen_by is not None)


def trace(code: Emitter, value: m.Expr, note: Value, is_shown: bool) -> Value:
    """Fills the note, and gives the value."""
    thing = stripped(value)
    match thing:
        case m.Recalled():
            _copy(code, code.notes[thing.variable], note)
            return code.bound[thing.variable]
        case m.Read() if is_noted(thing):
            with minds.heeding(code) as doubt:
                cell = code.local(access.cell(code, m.unmarked(thing)))
            cells.copy(code, thing.field, cell, note)
            result = code.local(storage.value_of(code, thing.field, cell))
        case m.Builtin(op=ops.FIRST | ops.LAST | ops.NTH) if is_copy(thing) and is_noted(
            source := stripped(thing.arguments[0])
        ):
            result = code.local(scalars.scalar(code, thing))
            with minds.heeding(code) as doubt:
                pile = place_pile(code, source)
                index = {ops.FIRST: 0, ops.LAST: ir.op("-", piles.length(pile), 1)}.get(thing.op)
                index = code.local(
                    ir.op("-", scalars.scalar(code, thing.arguments[1]), 1) if index is None else index
                )
            label_all(code, note, -1, labels.made(Kind.SEEN))
            with code.when(ir.op("u>", piles.length(pile), index)):
                piles.line_up(code, pile)
                piles.copy_member(code, pile, index, note, -1)
            doubt = ir.op("or", doubt, piles.size_doubt(code, ir.load(pile)))
        case _:
            with minds.heeding(code) as doubt:
                result = code.local(scalars.scalar(code, thing))
            label_all(code, note, -1, plain(is_shown))
    derive(code, note, doubt, unknown(code, thing.type))
    return result


def place_pile(code: Emitter, place: m.Expr, cell: Value | None = None) -> Value:
    """The pile of a hidden field's cell, or of a local name that has a note."""
    kind = groups.kind_of(place)
    if isinstance(place, m.Read):
        cell = code.local(access.cell(code, m.unmarked(place))) if cell is None else cell
        cells.glance(
            code,
            place.field,
            cell,
            ir.without(cells.steady_watchers(code, place.field, cell), minds.blind(code)),
        )
        return cells.pile_of(code, place.field, cell)
    assert isinstance(place, m.Local)
    pile = cells.new_pile(code, kind, code.notes[place.variable], layout.room_in(place.variable.type))
    cells.fill_pile(code, pile, kind, code.bound[place.variable])
    return pile


def empty_pile(code: Emitter, kind: Collection, note: Value | None = None) -> Value:
    pile = cells.new_pile(
        code, kind, note := new_note(code, kind) if note is None else note, layout.room_in(kind)
    )
    label_all(code, note, -1, labels.made(Kind.SEEN))
    return pile


def pile_of(code: Emitter, things: m.Expr, is_shown: bool) -> tuple[Value, Value]:
    """Also gives the doubt about which place it is."""
    things = stripped(things)
    kind = groups.kind_of(things)
    if is_noted(things):
        with minds.heeding(code) as doubt:
            pile = place_pile(code, things)
        return pile, doubt
    pile = empty_pile(code, kind)
    if isinstance(things, m.Builtin) and is_copy(things):
        for sign, part in _parts(things):
            change(code, pile, kind, sign, part, is_shown)
        return pile, 0
    if isinstance(things, m.Query) and things.each and is_copy(things):
        piles.obscure(code, pile, _each_copy(code, things, things.each, pile, is_shown))
        return pile, 0
    label_all(code, ir.load(pile), -1, plain(is_shown))
    with minds.heeding(code) as doubt:
        groups.each(code, things, lambda member: cells.copy_in(code, pile, kind, code.pin(member)))
    piles.obscure(code, pile, doubt)
    return pile, 0


def _each_copy(code: Emitter, query: m.Query, each: m.Expr, pile: Value, is_shown: bool) -> Value:
    """Gives the doubt about which rows the query goes through."""
    note = new_note(code, each.type)

    def visit(member: Value) -> None:
        code.bound[query.variable] = code.pin(member)
        with minds.heeding(code):
            value = code.local(trace(code, each, note, is_shown))
        piles.add(code, pile, note, value, cells.capacity(groups.kind_of(query)))

    with minds.heeding(code) as doubt:
        groups.each(
            code, m.Query(query.source.type, query.span, query.variable, query.source, query.where), visit
        )
    return doubt


def _parts(things: m.Expr) -> list[tuple[str, m.Expr]]:
    if isinstance(things, m.Builtin) and things.op in (ops.JOIN, ops.WITHOUT):
        return [("+", things.arguments[0]), ("+" if things.op is ops.JOIN else "-", things.arguments[1])]
    return [("+", things)]


def change(
    code: Emitter,
    pile: Value,
    kind: Collection,
    sign: str,
    things: m.Expr,
    is_shown: bool,
    watchers: Value = 0,
) -> None:
    """Adds the things to a pile or takes them from it, while the watchers look on."""

    def put(note: Value, value: Value) -> None:
        is_there = piles.contains(code, pile, value) if sign == "-" or not isinstance(kind, ListOf) else 0
        with code.when(is_there if sign == "-" else ir.negated(is_there)):
            with code.when(watchers):
                cells.tell(code, note, value, watchers)
            if sign == "-":
                piles.remove(code, pile, note, value)
            else:
                piles.add(code, pile, note, value, cells.capacity(kind))

    with code.scope():
        left, joined = (pile, None) if sign == "-" else (None, pile)
        doubt = _each_member(code, stripped(things), put, is_shown, left, joined)
        with code.when(ir.either(ir.load(ir.add(pile, piles.IS_FIELD)), 0, doubt)):
            piles.obscure(code, pile, doubt)


def _each_member(
    code: Emitter, things: m.Expr, put: Put, is_shown: bool, left: Value | None, joined: Value | None
) -> Value:
    """Gives the doubt about how many there are. They leave one of the two piles, or join the other."""
    note = new_note(code, groups.kind_of(things).element)
    match things:
        case m.Builtin(op=ops.SINGLE, arguments=[thing]):
            value = code.local(trace(code, thing, note, is_shown))
            may_be_none = isinstance(thing.type, Ref) and thing.type.optional
            doubt = cells.doubt_in(code, note, 1, -1) if may_be_none else 0
            with code.when(value):
                put(note, value)
            return doubt
        case m.Builtin(op=ops.LIST):
            for thing in things.arguments:
                with code.scope():
                    put(note, code.local(trace(code, thing, note, is_shown)))
            return 0
    source, doubt = pile_of(code, things, is_shown)
    if joined is not None:
        with code.when(ir.load(ir.add(joined, piles.IS_FIELD))):
            piles.count(code, source)
    piles.line_up(code, source)
    with code.below(piles.length(source)) as index:
        piles.copy_member(code, source, index, note, -1)
        with code.when(doubt):
            derive(code, note, doubt, labels.made(Kind.SOME))
        put(note, code.local(piles.member(code, source, index)))
    if left is not None:
        with code.when(ir.load(ir.add(left, piles.IS_FIELD))):
            piles.came_from(code, source, left)
    return code.local(ir.op("or", doubt, piles.size_doubt(code, ir.load(source))))
