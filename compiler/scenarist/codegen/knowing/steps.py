"""Lowers the steps of `language/notes.py`, and the built-ins that go with them."""

from collections.abc import Iterator
from contextlib import contextmanager

from scenarist.codegen import access, groups, scalars, secrets, statements, storage
from scenarist.codegen.bots import redrawing
from scenarist.codegen.emitter import Emitter
from scenarist.codegen.knowing import bags, cells, labels, layout, minds, piles, tracing
from scenarist.codegen.knowing.labels import Kind
from scenarist.language import notes as n
from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.types import NUMBER, Collection, ListOf, Ref, Table, Type, table_of
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value
from scenarist.runtime.compiled.memory import SECRET_NEWS, Slot, Tag
from scenarist.support.limits import MOST_OPTIONS_REMEMBERED


def remembering(code: Emitter, step: n.Remembering) -> None:
    mind = minds.of(code)
    size = layout.HEAD + sum(mind.size_of(variable.type) for variable in step.variables)
    block, veils, code.blind_at_entry = code.space(size), code.local(0), code.local(0)
    offset = layout.HEAD - 8
    for variable in step.variables:
        code.notes[variable], offset = ir.add(block, offset), offset + mind.size_of(variable.type)
    # A test may drop a procedure that is waiting, and with it a link of the chain.
    code.block_of_notes = None if code.unit.testing else block
    with minds.following(code):
        code.set(veils, ir.load(mind.veils))
        code.set(code.blind_at_entry, _enter(code, block, size))
    with code.recording() as leaving, minds.following(code):
        code.store(mind.veils, ir.op("and", ir.load(mind.veils), veils))
        if not code.unit.testing:
            code.store(mind.start, ir.load(block))
    code.on_leaving = leaving
    statements.block(code, step.body)
    code.steps += leaving


@minds.function
def _enter(code: Emitter, block: Value, size: Value) -> None:
    """Gives the seats that cannot tell that the routine runs."""
    code.emit(ir.Clear(block, size))
    if not code.unit.testing:
        code.store(block, ir.load(minds.of(code).start))
        code.store(ir.add(block, 8), ir.op("+", block, size))
        code.store(minds.of(code).start, block)
    code.emit(ir.Return(minds.blind(code)))


def lower(code: Emitter, step: n.Note) -> None:
    if isinstance(step, n.Held):
        if not code.unit.testing:
            code.on_resuming = [*code.on_resuming, redrawing.on_resuming(code, step)]
        return
    mind = minds.of(code)
    with minds.following(code), minds.rebinding(code), _unheeded(code, step):
        match step:
            case n.Stored():
                _stored(code, step)
            case n.Picked():
                _picked(code, step)
            case n.Shuffled():
                pile = tracing.place_pile(code, step.pile)
                with minds.each_seat(code) as seat:
                    piles.shuffle(code, pile, seat)
            case n.Told():
                _told(code, step)
            case n.Glanced():
                seats = code.local(scalars.scalar(code, step.seats))
                minds.tell_news(
                    code, cells.glance(code, step.cell.field, access.cell(code, step.cell), seats)
                )
            case n.Asking():
                _asking(code, step)
            case n.Blurred():
                _blurred(code, step)
            case n.Veiled():
                seats = ir.op("and", scalars.scalar(code, step.seats), mind.everyone)
                minds.add_to(code, mind.veils, ir.op("<<", seats, 32))
            case n.Unveiled():
                code.store(mind.veils, ir.op("and", ir.load(mind.veils), scalars.scalar(code, step.before)))
                if code.block_of_notes is not None:
                    # An ending inside a private block leaves routines without their last steps.
                    code.store(mind.start, code.block_of_notes)
            case n.Renewed():
                cells.renew(code, step.cells.stored, _row(code, step.cells))
            case n.Settled():
                with code.when(1 if step.is_undone else ir.negated(ir.load(Slot.MUTED))):
                    bags.settle(code, int(step.is_undone))


@contextmanager
def _unheeded(code: Emitter, step: n.Note) -> Iterator[None]:
    """A note works some things out a second time, and that tells nobody anything."""
    reads = any(isinstance(part, m.Call) or getattr(part, "use", "") for part in m.walk(step))
    if reads:
        code.store(minds.heed(code), 0)
    yield
    if reads:
        minds.heed_as_usual(code)


def _row(code: Emitter, some: n.Cells) -> Value:
    return scalars.scalar(code, some.row) if some.row else 0


def _handed(code: Emitter, place: m.Expr) -> int | None:
    if isinstance(place, m.Builtin) and place.op is ops.HANDED:
        number = scalars.scalar(code, place.arguments[0])
        assert isinstance(number, int)
        return minds.of(code).handed[number]
    return None


def _lost(kind: Type) -> Value:
    return labels.made(Kind.OPAQUE if isinstance(kind, Collection) else Kind.UNKNOWN)


def _untold(code: Emitter, thing: m.Builtin) -> Value:
    """With arguments, it is a roll of so many dice of so many sides."""
    match thing.arguments:
        case (m.Const(value=int(dice)), m.Const(value=int(sides))):
            return ir.op("or", tracing.unknown(code, thing.type, (dice, sides)), labels.CHANCE)
        case (_, _):
            return ir.op("or", tracing.unknown(code, thing.type), labels.CHANCE)
    return _lost(thing.type) if isinstance(thing.type, Collection) else tracing.unknown(code, thing.type)


@minds.function
def _veiled_doubt(code: Emitter, seats: Value) -> None:
    """Gives the doubt that these of the blind seats have."""
    mind = minds.of(code)
    grave = ir.op(
        "or", ir.load(mind.grave), ir.op("or", ir.op(">>", ir.load(mind.veils), 32), ir.load(Slot.MUTED))
    )
    code.emit(ir.Return(ir.op("or", seats, ir.op("<<", ir.op("and", seats, grave), 32))))


def _stored(code: Emitter, step: n.Stored) -> None:
    target, value, kind = step.target, step.value, step.target.type
    if isinstance(target, m.Read):
        _stored_in_field(code, step, target)
        return
    note = code.notes[target.variable] if isinstance(target, m.Local) else _handed(code, target)
    assert note is not None
    if (handed := _handed(code, value)) is not None:
        code.copy(ir.add(note, 8), handed + 8, minds.of(code).size_of(kind))
        tracing.label_all(code, handed, -1, _lost(kind))
    elif isinstance(value, m.Builtin) and value.op is ops.UNTOLD:
        tracing.label_all(code, note, -1, _untold(code, value))
    elif not isinstance(kind, Collection):
        # The value may read the name that it goes into.
        spare = tracing.new_note(code, kind)
        tracing.trace(code, value, spare, step.is_shown)
        code.copy(ir.add(note, 8), ir.add(spare, 8), minds.of(code).stride)
    elif step.operator == "=":
        pile = tracing.empty_pile(code, kind)
        tracing.change(code, pile, kind, "+", value, step.is_shown)
        code.copy(ir.add(note, 8), ir.add(ir.load(pile), 8), minds.of(code).size_of(kind))
    else:
        tracing.change(code, tracing.place_pile(code, target), kind, step.operator, value, step.is_shown)
    if step.is_veiled:
        # A name or a result gives away only the veils of its own routine. A parameter may give away any.
        is_passed = isinstance(target, m.Builtin) and note != minds.of(code).handed[0]
        seats = ir.without(minds.blind(code), 0 if is_passed else code.blind_at_entry)
        label = tracing.unknown(code, kind) if is_passed and not isinstance(kind, Collection) else _lost(kind)
        tracing.derive(code, note, _veiled_doubt(code, seats), label)


def _stored_in_field(code: Emitter, step: n.Stored, target: m.Read) -> None:
    stored, kind, cell = target.field, target.type, code.local(access.cell(code, target))
    if not isinstance(kind, Collection):
        note = tracing.new_note(code, kind)
        cells.write(code, stored, cell, note, tracing.trace(code, step.value, note, step.is_shown))
        return
    # Those who cannot tell that this runs have lost track of the list, and see it again when they look.
    watchers = code.local(ir.without(cells.steady_watchers(code, stored, cell), minds.blind(code)))
    if step.operator != "=":
        pile = tracing.place_pile(code, target, cell)
        tracing.change(code, pile, kind, step.operator, step.value, step.is_shown, watchers)
        return
    new, note = tracing.empty_pile(code, kind), tracing.new_note(code, kind.element)
    tracing.change(code, new, kind, "+", step.value, step.is_shown, watchers)
    pile = tracing.place_pile(code, target, cell)
    piles.empty(code, pile)
    piles.line_up(code, new)
    with code.below(piles.length(new)) as index:
        piles.copy_member(code, new, index, note, -1)
        piles.add(code, pile, note, piles.member(code, new, index), cells.capacity(kind))


def taking(code: Emitter, place: m.Expr, address: Value, has_one: Value) -> None:
    """Before `take`. What the seats know of the thing is handed on like the result of a procedure."""
    if not (isinstance(place, m.Read | m.Recalled) and place.use == "taken"):
        return
    with minds.following(code):
        note = minds.of(code).handed[0]
        tracing.label_all(code, note, -1, labels.made(Kind.SEEN))
        cell = storage.cell_at(code, place.field, address) if isinstance(place, m.Read) else None
        pile = tracing.place_pile(code, place, None if cell is None else code.local(cell))
        with code.when(has_one):
            piles.take(code, pile, note)
        tracing.label_all(code, note, piles.size_doubt(code, ir.load(pile)), 0)


def _picked(code: Emitter, step: n.Picked) -> None:
    kind, note = step.thing.type, code.notes[step.thing.variable]
    aware, doubters = (code.local(scalars.scalar(code, seats)) for seats in (step.aware, step.doubters))
    if isinstance(kind, Collection):
        tracing.label_all(code, note, -1, labels.made(Kind.OPAQUE))
        tracing.label_all(code, note, aware, labels.made(Kind.SEEN))
        if step.pile is not None:
            pile = tracing.place_pile(code, step.pile)
            _all_held_in(code, pile, tracing.place_pile(code, step.thing), aware)
        return
    value, may_be_none = code.bound[step.thing.variable], isinstance(kind, Ref) and kind.optional
    tracing.label_all(code, note, -1, 0 if may_be_none else labels.made(Kind.SOME))
    tracing.label_all(code, note, aware, tracing.plain(step.is_shown))
    outsiders = code.local(ir.without(minds.of(code).everyone, ir.op("or", aware, doubters)))
    if step.options is not None:
        few, element = ListOf(NUMBER, MOST_OPTIONS_REMEMBERED + 1), groups.kind_of(step.options).element
        with code.scope(), code.when(outsiders):
            options = cells.new_pile(code, few, note, 0)
            groups.each(code, step.options, lambda one: cells.copy_in(code, options, few, code.pin(one)))
            _among(
                code,
                options,
                outsiders,
                int(Kind.SPARE if isinstance(element, Ref) and element.optional else Kind.BAG),
            )
    if not step.is_choice:
        _mark_chance(code, note, ir.without(ir.without(-1, aware), ir.op(">>", doubters, 32)))
    if step.pile is not None:
        pile = tracing.place_pile(code, step.pile)
        with minds.each_seat(code, aware) as seat:
            piles.holds(code, pile, seat, value, 1)
        with minds.each_seat(code, ir.without(doubters, aware)) as seat:
            piles.pick(code, pile, seat, note)


@minds.function
def _mark_chance(code: Emitter, note: Value, seats: Value) -> None:
    with minds.each_seat(code, seats) as seat:
        at = code.local(minds.column(note, seat))
        code.store(
            at,
            ir.either(
                labels.is_known(ir.load(at)), labels.made(Kind.SEEN), ir.op("or", ir.load(at), labels.CHANCE)
            ),
        )


@minds.function
def _all_held_in(code: Emitter, pile: Value, chosen: Value, seats: Value) -> None:
    with minds.each_seat(code, seats) as seat, code.below(piles.length(chosen)) as index:
        value, copies = code.local(piles.member(code, chosen, index)), code.local(1)
        with code.below(index) as earlier:
            code.increase(copies, ir.op("==", piles.member(code, chosen, earlier), value))
        piles.holds(code, pile, seat, value, copies)


@minds.function
def _among(code: Emitter, options: Value, seats: Value, kind: Value) -> None:
    """The thing of this pile's note is one of its members."""
    code.return_if(ir.op(">", piles.length(options), MOST_OPTIONS_REMEMBERED))
    bag, is_forced = minds.serial(code), ir.op("<=", piles.length(options), 1)
    tracing.label_all(
        code, ir.load(options), seats, ir.either(is_forced, labels.made(Kind.TACIT), labels.made(kind, bag))
    )
    code.return_if(is_forced)
    with minds.each_seat(code, seats) as seat, code.below(piles.length(options)) as index:
        bags.add(code, seat, bag, labels.made(Kind.SEEN, piles.member(code, options, index)))


def _told(code: Emitter, step: n.Told) -> None:
    with code.block() as untold:
        if step.when:
            scalars.branch(code, step.when, False, untold)
        seats, muted = code.local(scalars.scalar(code, step.seats)), ir.load(Slot.MUTED)
        if step.unless_secret:
            code.set(seats, ir.without(seats, ir.op(">>", _doubt(code, step.thing), 32)))
        unsure = code.local(
            ir.without(ir.op("and", seats, minds.blind(code)), muted) if step.is_ambiguous else 0
        )
        code.set(seats, ir.without(seats, unsure))
        if isinstance(step.thing.type, Collection):
            pile, _ = tracing.pile_of(code, step.thing, is_shown=True)
            if step.lasts:
                piles.lay_out(code, pile, muted)
            if step.is_ambiguous:
                piles.glimpse(code, pile, unsure)
            minds.add_to(code, minds.of(code).news, piles.see(code, pile, ir.without(seats, muted)))
            return
        note = tracing.new_note(code, step.thing.type)
        value = code.local(tracing.trace(code, step.thing, note, is_shown=True))
        cells.tell(code, note, value, ir.without(seats, muted))
        if step.is_ambiguous:
            with minds.each_seat(code, unsure) as seat:
                bags.glimpse(code, seat, ir.load(minds.column(note, seat)), value)
        if step.lasts:
            with minds.each_seat(code, muted) as seat:
                bags.owe(code, seat, ir.load(minds.column(note, seat)), value)


def _asking(code: Emitter, step: n.Asking) -> None:
    _before_a_decision(code, scalars.scalar(code, step.seats))
    if step.options is not None:
        code.store(minds.of(code).unsure, ir.op(">>", _doubt(code, step.options), 32))


@minds.function
def _before_a_decision(code: Emitter, seats: Value) -> None:
    veils, muted = minds.of(code).veils, ir.op("and", ir.load(Slot.MUTED), minds.of(code).everyone)
    lifted = ir.op("and", ir.without(seats, muted), minds.of(code).everyone)
    code.store(veils, ir.without(ir.load(veils), lifted))
    cells.look(code, -1)
    minds.tell_news(code, muted)


def _blurred(code: Emitter, step: n.Blurred) -> None:
    doubt = code.local(scalars.scalar(code, step.seats))
    seats = code.local(ir.op("and", doubt, minds.of(code).everyone))
    # Where a veil falls, `seats` is the doubt about a condition. Anything else hides a secret.
    code.set(
        doubt,
        ir.op(
            "or", seats, ir.op("<<", ir.op("and", ir.op(">>", doubt, 32) if step.veils else -1, seats), 32)
        ),
    )
    for name in step.names:
        tracing.derive(code, code.notes[name.variable], doubt, _lost(name.type))
    if step.is_news:
        minds.tell_news(code, seats)
    # Those behind a veil lost track of all this when it fell.
    code.set(seats, ir.without(seats, minds.blind(code)))
    if step.veils:
        _let_fall(code, doubt)
    with code.when(seats if step.cells else 0):
        lists = [some.stored.type for some in step.cells if isinstance(some.stored.type, Collection)]
        bag_of: dict[Table | None, Value] = {table_of(kind): 0 for kind in lists}
        bag_of = {table: minds.serial(code) for table in bag_of}
        for some in step.cells:
            kind = some.stored.type
            bag = bag_of.get(table_of(kind), 0) if isinstance(kind, Collection | Ref) else 0
            with code.scope():
                cells.blur(code, some.stored, _row(code, some), seats, bag)
        for bag in bag_of.values():
            cells.loosen(code, seats, bag)


@minds.function
def _let_fall(code: Emitter, doubt: Value) -> None:
    mind = minds.of(code)
    code.store(
        mind.grave,
        ir.op("or", ir.op("and", ir.load(mind.grave), ir.load(mind.veils)), ir.op(">>", doubt, 32)),
    )
    minds.add_to(code, mind.veils, ir.op("and", doubt, labels.PAYLOAD))


def _doubt(code: Emitter, *parts: m.Expr) -> Value:
    with minds.heeding(code) as doubt:
        for part in parts:
            with code.scope():
                if isinstance(part.type, Collection):
                    groups.each(code, part, lambda _: None)
                else:
                    code.local(scalars.scalar(code, part))
    return doubt


@minds.function
def take_up_play(code: Emitter) -> None:
    """At the start, and after each pause."""
    if mind := code.layout.minds:
        with minds.each_seat(code, labels.unshown(ir.load(mind.news))) as seat:
            code.store(ir.at(mind.times_told, seat, 8), _times_told(code, seat))
        code.store(mind.news, 0)
        minds.heed_as_usual(code)


def _times_told(code: Emitter, seat: Value) -> Value:
    """Of secrets in its upper 15 bits, and of rolls that were kept back in its lower 15."""
    news, before = ir.load(minds.of(code).news), ir.load(ir.at(minds.of(code).times_told, seat, 8))
    lately = ir.either(ir.has_bit(news, ir.op("+", seat, 32)), SECRET_NEWS, ir.has_bit(news, seat))
    return ir.op("and", ir.op("+", before, lately), (SECRET_NEWS // 2 - 1) * (SECRET_NEWS + 1))


def log_news(code: Emitter, seat: Value) -> None:
    code.log(Tag.NEWS, _times_told(code, seat) if code.layout.minds else 0)


def doubters(code: Emitter, call: m.Builtin) -> Value:
    """The doubt about these things; for `unshown`, the seats from which they hold a secret."""
    seats = code.local(0)
    if code.layout.minds:
        with minds.following(code):
            doubt = _doubt(code, *call.arguments)
            code.set(seats, ir.op(">>", doubt, 32 * (call.op is ops.UNSHOWN)))
    return seats


def seats_of(code: Emitter, call: m.Builtin) -> Value:
    sides = call.arguments[0]
    if isinstance(sides.type, Ref):
        return ir.bit(storage.seat_of(code, scalars.scalar(code, sides)))
    return code.helper(secrets.seats, scalars.side_bits(code, sides))


def is_among(code: Emitter, call: m.Builtin) -> Value:
    side, seats = scalars.operands(code, call.arguments)
    return ir.has_bit(seats, storage.seat_of(code, side))
