"""Lowers what is done to whole sets, a word at a time in locals, with no loop over their members."""

from collections.abc import Callable
from functools import partial, reduce

from scenarist.analysis.footprint import size_of, words
from scenarist.codegen import groups, routines, scalars
from scenarist.codegen.emitter import Emitter
from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.types import UNREACHABLE, Number, SetOf, Type
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value

Words = list[Value]
_MOST_WORDS = 8


def _is_small(kind: Type) -> bool:
    return isinstance(kind, SetOf) and kind.table.kind != "piece" and words(kind.table) <= _MOST_WORDS


def is_combined(call: m.Builtin) -> bool:
    """Whether a sum or a difference is of two small sets."""
    return _is_small(call.type) and all(argument.type == call.type for argument in call.arguments)


def suits(code: Emitter, things: m.Expr) -> bool:
    """Whether this is a small set that is worked out whole in any case."""
    match things:
        case m.Call() if code.form(things) == "inlined":
            body = code.unit.program.formula(things.routine)
            return body is not None and suits(code, body)
        case m.Query() if not groups.is_bucket(code, things):
            return False
        case m.Convert() | m.Builtin(op=ops.SINGLE):
            return False
    return _is_small(things.type)


def _constant(kind: SetOf, rows: tuple[int, ...] | range) -> Words:
    bits = sum(1 << row for row in rows)
    return [ir.signed(bits >> 64 * word) for word in range(words(kind.table))]


def _paired(code: Emitter, how: Callable[[Value, Value], Value], ours: Words, theirs: Words) -> Words:
    return [code.pin(how(*pair)) for pair in zip(ours, theirs, strict=True)]


_common, _either = partial(ir.op, "and"), partial(ir.op, "or")


def of(code: Emitter, things: m.Expr) -> Words:
    kind = things.type
    assert isinstance(kind, SetOf)
    match things:
        case m.Const(value=tuple(rows)):
            return _constant(kind, rows)
        case m.Everything():
            return _constant(kind, range(1, kind.most + 1))
        case m.Call() if code.form(things) == "inlined":
            with routines.inlined(code, things) as (body, _):
                return of(code, body)
        case m.Builtin(op=ops.SINGLE, arguments=[row]):
            figure = code.local(scalars.scalar(code, row))
            word = ir.op(">>", figure, 6)
            first, *others = (ir.op("<<", ir.op("==", word, n), figure) for n in range(words(kind.table)))
            return [code.local(one) for one in (_common(first, -2), *others)]
        case m.Builtin(op=ops.JOIN | ops.WITHOUT, arguments=[left, right]) if is_combined(things):
            return _paired(
                code, _either if things.op is ops.JOIN else ir.without, of(code, left), of(code, right)
            )
        case m.Sift(arguments=[left, right], harmless=True):
            return _paired(code, _common, of(code, left), of(code, right))
        case m.Sift(arguments=[left, right]):
            kept = [code.local(word) for word in of(code, left)]
            with code.when(is_any(kept)):
                _set(code, kept, _paired(code, _common, kept, of(code, right)))
            return kept
        case m.Shifted():
            return _shifted(code, kind, of(code, things.arguments[0]), things.shifts)
        case m.Query(flatten=True, where=None, each=m.Expr(type=SetOf()) as each):
            found = [code.local(0) for _ in range(words(kind.table))]

            def add(row: Value) -> None:
                code.bound[things.variable] = code.pin(row)
                _set(code, found, _paired(code, _either, found, of(code, each)))

            groups.each(code, things.source, add)
            return found
    address = groups.address(code, things)
    return [code.local(ir.load(ir.add(address, 8 * word))) for word in range(words(kind.table))]


def _set(code: Emitter, names: Words, figures: Words) -> None:
    for name, figure in zip(names, figures, strict=True):
        code.set(name, figure)


def store(code: Emitter, into: Value, figures: Words) -> None:
    for word, figure in enumerate(figures):
        code.store(ir.add(into, 8 * word), figure)


def is_any(figures: Words) -> Value:
    return reduce(_either, figures)


def count(figures: Words) -> Value:
    return reduce(partial(ir.op, "+"), (ir.unary("ones", word) for word in figures))


def end(code: Emitter, figures: Words, is_first: bool) -> Value:
    """The first or the last member, or none."""
    found: Value = 0
    for word, bits in list(enumerate(figures))[:: -1 if is_first else 1]:
        row = code.pin(ir.add(ir.unary("lowest" if is_first else "highest", bits), 64 * word))
        found = code.pin(ir.either(bits, row, found))
    return found


def _shifted(code: Emitter, kind: SetOf, places: Words, shifts: m.Shifts) -> Words:
    parts: list[Words] = [[] for _ in places]
    for by, rows in shifts:
        for word, (bits, allowed) in enumerate(zip(places, _constant(kind, rows), strict=True)):
            assert isinstance(allowed, int)
            moving, (to, up) = (
                code.local(_common(bits, allowed)) if allowed else 0,
                divmod(64 * word + by, 64),
            )
            if ir.signed(allowed << up):
                parts[to].append(ir.op("<<", moving, up))
            if (allowed & ir.MASK) >> 64 - up:
                parts[to + 1].append(ir.op(">>", moving, 64 - up))
    return [code.pin(is_any(part or [0])) for part in parts]


def flood(code: Emitter, flood: m.Flood, into: Value | None) -> Value:
    """Writes the places reached `into` that address, or with a goal, gives the fewest steps."""
    kind = groups.kind_of(flood.start)
    goal = flood.goal and [code.local(word) for word in of(code, flood.goal)]
    budget = code.local(scalars.scalar(code, flood.within)) if flood.within else None
    latest = [code.local(word) for word in of(code, flood.start)]
    seen, steps = [code.local(word) for word in latest], code.local(0)
    result = code.local(UNREACHABLE)
    code.bound[flood.latest] = kept = code.space(size_of(kind))
    with code.loop(kind.most + 1) as spreading:
        code.leave_if(ir.negated(is_any(latest)), spreading)
        with code.when(is_any(_paired(code, _common, latest, goal)) if goal else 0):
            code.set(result, steps)
            code.emit(ir.Break(spreading))
        code.leave_if(0 if budget is None else ir.op(">=", steps, budget), spreading)
        store(code, kept, latest)
        _set(code, latest, _paired(code, ir.without, of(code, flood.onward), seen))
        _set(code, seen, _paired(code, _either, seen, latest))
        code.increase(steps)
    if into is not None:
        store(code, into, seen)
    return result


def _entry(code: Emitter, call: m.Listed, data: bytes) -> Value:
    place: Value = 0
    for figure, axis in zip(scalars.operands(code, call.arguments), call.axes, strict=True):
        place = ir.add(ir.op("*", place, len(axis)), ir.op("-", figure, axis.start))
    return ir.at(code.layout.constant(data), place, len(data) // len(call.results))


def listed_at(code: Emitter, call: m.Listed) -> Value:
    """The address of a set that was worked out beforehand."""
    return _entry(code, call, code.layout.table(call.type, call.results))


def listed(code: Emitter, call: m.Listed) -> Value:
    figures = [figure for figure in call.results if isinstance(figure, int)]
    kind = Number(min(figures), max(figures))
    return ir.load(_entry(code, call, code.layout.table(kind, call.results)), size_of(kind))
