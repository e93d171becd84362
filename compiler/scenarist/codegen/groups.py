"""Lowers expressions that give a set or a list.

There are three ways to use one: visit each member, which fuses queries into one loop and builds
nothing; write it into memory; or get the address where it already is.
"""

from functools import partial

from scenarist.analysis.effects import HEEDED
from scenarist.analysis.footprint import item_size, size_of
from scenarist.analysis.harmless import is_plain
from scenarist.codegen import (
    access,
    bitsets,
    builtins,
    containers,
    holding,
    routines,
    scalars,
    search,
    storage,
    supposing,
)
from scenarist.codegen.emitter import Emitter, Visit
from scenarist.codegen.knowing import minds, reading
from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.types import NUMBER, Collection, ListOf, Ref, SetOf
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value


def kind_of(things: m.Expr) -> Collection:
    assert isinstance(things.type, Collection), things
    return things.type


def _indexed(code: Emitter, stored: m.Field, key: m.Expr) -> Value:
    table = stored.axes[0]
    if table not in code.layout.pools or is_plain(key):
        return storage.bucket(code, stored, scalars.scalar(code, key))
    # With no piece in play the test is never made, so its key must not fault.
    row = code.local(0)
    with code.when(containers.length(code, SetOf(table), code.layout.pools[table].alive)):
        code.set(row, scalars.scalar(code, key))
    return storage.bucket(code, stored, row)


def _fuses(code: Emitter, call: m.Call) -> bool:
    """A value is worked out whole, unless nobody could tell."""
    return code.form(call) == "inlined" and code.unit.program.definition(call.routine).harmless


def for_some(code: Emitter, things: m.Expr) -> m.Expr:
    """The things, for a reader that may stop early."""
    if isinstance(things, m.Query) and not things.harmless and m.tests_pieces(things):
        return code.named(things.type, snapshot(code, things), things.span)
    return things


def each(code: Emitter, things: m.Expr, visit: Visit, loosely: bool = False) -> None:
    """Emits `visit` once, in a loop over the members. `loosely` allows repeats and any order."""
    code.reach(things.span)
    kind = kind_of(things)
    match things:
        case m.Call() if _fuses(code, things):
            with routines.inlined(code, things) as (body, outside):
                each(code, body, outside(visit), loosely)
        case m.Everything() if things.table.kind != "piece":
            with code.counting(1, things.table.size) as row:
                visit(row)
        case m.Query():
            _each_of_query(code, things, visit, loosely)
        case m.Builtin() if things.op in builtins.WALKERS:
            builtins.WALKERS[things.op](code, things, visit)
        case m.Convert() if (loosely or isinstance(kind, ListOf)) and things.harmless:
            each(code, things.value, lambda value: _converted(code, things, value, visit), loosely)
        case _:
            with containers.members(code, kind, address(code, things)) as member:
                visit(member)


def _converted(code: Emitter, conversion: m.Convert, value: Value, visit: Visit) -> None:
    have, wanted = kind_of(conversion.value).element, kind_of(conversion).element
    if isinstance(conversion.type, SetOf) and isinstance(have, Ref):
        value = code.pin(value)
        with code.when(value if have.optional else 1):
            visit(value)
    else:
        visit(storage.checked(code, value, have, wanted, conversion.target, conversion.span))


def _each_of_query(code: Emitter, query: m.Query, visit: Visit, loosely: bool) -> None:
    lookup, tests = query.lookup, list(m.conjuncts(query.where))
    is_heeded = _looks_up_a_secret(code, query)
    if lookup and not is_heeded:
        del tests[lookup.test]

    def visit_if_fit(value: Value) -> None:
        value = code.bound[query.variable] = code.pin(value)
        with code.block() as unfit:
            for test in tests:
                scalars.branch(code, test, False, unfit)
            if query.each is None:
                visit(value)
            elif query.flatten:
                each(code, query.each, visit, loosely)
            else:
                visit(code.pin(scalars.scalar(code, query.each)))

    if lookup is None:
        each(code, query.source, visit_if_fit, loosely)
    else:
        if is_heeded:
            rows = code.local(address(code, query.source))
            with minds.unless(code, ir.load(minds.heed(code))):
                code.set(rows, _indexed(code, *lookup.parts(query)))
        else:
            rows = _indexed(code, *lookup.parts(query))
        with containers.members(code, kind_of(query.source), rows) as row:
            visit_if_fit(row)


def _looks_up_a_secret(code: Emitter, query: m.Query) -> bool:
    """An index reads its key first and passes over rows, so it cannot serve while doubt is added up."""
    if query.lookup is None or code.layout.minds is None:
        return False
    test = m.conjuncts(query.where)[query.lookup.test]
    has_a_name = any(isinstance(part, m.Recalled) and part.use for part in m.walk(test))
    return has_a_name or HEEDED in code.unit.analysis.of(test).reads


def is_bucket(code: Emitter, query: m.Query) -> bool:
    """Whether an index holds just its members."""
    is_alone = query.lookup is not None and query.each is None and len(m.conjuncts(query.where)) == 1
    return is_alone and not _looks_up_a_secret(code, query)


def _stored_at(code: Emitter, things: m.Expr) -> Value | None:
    """The address of something that is in memory already, or None."""
    match things:
        case m.Recalled():
            return reading.recalled(code, things)
        case m.Local():
            return code.bound[things.variable]
        case m.Read():
            return access.address(code, things)
        case m.Const():
            return code.layout.constant(code.layout.encoded(things.type, things.value))
        case m.Everything() if things.table.kind == "piece":
            return code.layout.pools[things.table].alive
        case m.Everything():
            return code.layout.every(things.table)
        case m.Listed():
            return bitsets.listed_at(code, things)
        case m.Query() if things.lookup and is_bucket(code, things):
            return _indexed(code, *things.lookup.parts(things))
        case m.Call() if code.form(things) == "tabulated":
            return routines.call(code, things)
    return None


def address(code: Emitter, things: m.Expr) -> Value:
    """Where the members can be read. It may be a field itself, so it holds only until a write."""
    if isinstance(things, m.Call) and code.form(things) == "inlined":
        with routines.inlined(code, things) as (body, _):
            return address(code, body)
    found = _stored_at(code, things)
    return snapshot(code, things) if found is None else code.pin(found)


def snapshot(code: Emitter, things: m.Expr) -> Value:
    space = code.space(size_of(things.type))
    fill(code, things, kind_of(things), space)
    return space


def as_figures(code: Emitter, things: m.Expr) -> Value:
    kind = ListOf(NUMBER, kind_of(things).most)
    figures = code.space(size_of(kind))
    code.store(figures, 0)
    with code.scope():
        each(code, things, lambda value: containers.append(code, kind, figures, value, things.span))
    return figures


def fill(code: Emitter, things: m.Expr, kind: Collection, into: Value) -> None:
    """Writes the members at `into`, which has room for a `kind` and which `things` does not read."""
    with code.scope():
        into = code.pin(into)
        if (found := _stored_at(code, things)) is not None:
            containers.copy(code, kind, into, found)
            return
        match things:
            case m.Call() if code.form(things) == "inlined":
                with routines.inlined(code, things) as (body, _):
                    fill(code, body, kind, into)
            case m.Call():
                routines.call(code, things, into)
            case m.Conditional():
                scalars.choose_between(code, things, lambda case: fill(code, case, kind, into))
            case m.Search():
                search.run(code, things, into)
            case m.Flood():
                bitsets.flood(code, things, into)
            case m.Supposing():
                with supposing.changed_world(code, things):
                    fill(code, things.value, kind, into)
            case m.Ranked():
                (_sorted if things.sort else _best)(code, things, kind, into)
            case m.Builtin(op=ops.JOIN | ops.WITHOUT) if bitsets.is_combined(things):
                bitsets.store(code, into, bitsets.of(code, things))
            case m.Builtin() if things.op not in builtins.WALKERS:
                builtins.FILLERS[things.op](code, things, kind, into)
            case m.Convert(value=m.Builtin(op=ops.LIST) as listed) if isinstance(kind, SetOf):
                containers.empty(code, kind, into)
                add = partial(containers.include, code, kind.table, into)
                for member in listed.arguments:
                    with holding.keeping(code, [(kind, into)], member):
                        _converted(code, things, scalars.scalar(code, member), add)
            case m.Convert():
                containers.empty(code, kind, into)
                add = partial(containers.append, code, kind, into, span=things.span, target=things.target)
                each(
                    code, things.value, partial(_converted, code, things, visit=add), isinstance(kind, SetOf)
                )
            case _:
                containers.empty(code, kind, into)
                add = partial(containers.append, code, kind, into, span=things.span, target="this list")
                each(code, things, add, loosely=isinstance(kind, SetOf))


def change(
    code: Emitter, kind: Collection, at: Value, sign: str, things: m.Expr, target: str = "this list"
) -> None:
    """Adds or takes away members in place. `things` must not read what is at that address."""
    if isinstance(kind, SetOf) and not (isinstance(things, m.Builtin) and things.op is ops.SINGLE):
        how = containers.union if sign == "+" else ir.without
        containers.combine(code, kind.table, at, address(code, things), how)
    elif sign == "+":
        each(code, things, lambda value: containers.append(code, kind, at, value, things.span, target))
    else:
        each(code, things, lambda value: containers.delete(code, kind, at, value))


def outranks(
    code: Emitter, ranks: tuple[m.Expr, ...], best: list[Value], anything: Value, worse: int
) -> Value:
    """Updates the best ranks so far. Breaks to `worse`, or gives whether these are strictly better."""
    figures = [code.local(scalars.scalar(code, rank)) for rank in ranks]
    better = code.local(1)
    with code.block() as settled:
        code.leave_if(ir.negated(anything), settled)
        for figure, kept in zip(figures, best, strict=True):
            code.leave_if(ir.op("<", figure, kept), worse)
            code.leave_if(ir.op(">", figure, kept), settled)
        code.set(better, 0)
    for figure, kept in zip(figures, best, strict=True):
        code.set(kept, figure)
    return better


def _best(code: Emitter, ranked: m.Ranked, kind: Collection, into: Value) -> None:
    best, anything = [code.local(0) for _ in ranked.ranks], code.local(0)

    def visit(value: Value) -> None:
        value = code.bound[ranked.variable] = code.pin(value)
        with code.block() as worse:
            with code.when(outranks(code, ranked.ranks, best, anything, worse)):
                containers.empty(code, kind, into)
            code.set(anything, 1)
            containers.append(code, kind, into, value, ranked.span)

    containers.empty(code, kind, into)
    each(code, ranked.source, visit)


def _sorted(code: Emitter, ranked: m.Ranked, kind: Collection, into: Value) -> None:
    assert isinstance(kind, ListOf)
    ranks, size = code.space(8 * kind.most), item_size(kind)

    def visit(value: Value) -> None:
        value = code.bound[ranked.variable] = code.pin(value)
        rank, place = code.local(scalars.scalar(code, ranked.ranks[0])), code.local(ir.load(into))
        containers.append(code, kind, into, value, ranked.span)
        with code.loop() as settled:
            before = ir.op("-", place, 1)
            code.leave_if(ir.negated(place), settled)
            code.leave_if(ir.op("<=", ir.load(ir.at(ranks, before, 8)), rank), settled)
            code.store(ir.at(ranks, place, 8), ir.load(ir.at(ranks, before, 8)))
            code.store(containers.slot(kind, into, place), containers.item(code, kind, into, before), size)
            code.set(place, before)
        code.store(ir.at(ranks, place, 8), rank)
        code.store(containers.slot(kind, into, place), value, size)

    containers.empty(code, kind, into)
    each(code, ranked.source, visit)


def contains(code: Emitter, things: m.Expr, value: Value) -> Value:
    kind = kind_of(things)
    match things:
        case m.Call() if _fuses(code, things):
            with routines.inlined(code, things) as (body, _):
                return contains(code, body, value)
        case m.Builtin(op=ops.RANGE):
            low, high = scalars.operands(code, things.arguments)
            return ir.op("and", ir.op(">=", value, low), ir.op("<=", value, high))
        case m.Everything() if things.table.kind != "piece":
            return ir.op("!=", value, 0)
        case m.Const(value=tuple(rows)) if isinstance(kind, SetOf) and kind.table.size < 64:
            return ir.has_bit(ir.signed(sum(1 << row for row in rows)), value)
        case m.Sift():
            result = code.local(contains(code, things.arguments[0], value))
            with code.when(result):
                code.set(result, contains(code, things.arguments[1], value))
            return result
        case m.Query(each=None):
            result, code.bound[things.variable] = code.local(0), value
            with code.block() as unfit:
                code.leave_if(ir.negated(contains(code, things.source, value)), unfit)
                for test in m.conjuncts(things.where):
                    scalars.branch(code, test, False, unfit)
                code.set(result, 1)
            return result
    if isinstance(kind, SetOf) and not isinstance(things, m.Convert):
        return containers.has(code, kind.table, address(code, things), value)
    result, things = code.local(1), for_some(code, things)
    with code.block() as found:
        each(code, things, lambda member: code.leave_if(ir.op("==", member, value), found), loosely=True)
        code.set(result, 0)
    return result


def count(code: Emitter, things: m.Expr) -> Value:
    if isinstance(things, m.Call) and code.form(things) == "inlined":
        with routines.inlined(code, things) as (body, _):
            return count(code, body)
    if isinstance(things, m.Everything) and things.table.kind != "piece":
        return things.table.size
    if (found := _stored_at(code, things)) is not None:
        return containers.length(code, kind_of(things), found)
    if bitsets.suits(code, things):
        return bitsets.count(bitsets.of(code, things))
    total = code.local(0)
    each(code, things, lambda _: code.increase(total))
    return total


def same(code: Emitter, comparison: m.Builtin) -> Value:
    kind, result = kind_of(comparison.arguments[0]), code.local(0)
    ours, theirs = scalars.operands(code, comparison.arguments)

    def compare_word(at: Value) -> None:
        code.leave_if(ir.op("!=", ir.load(ir.add(ours, at)), ir.load(ir.add(theirs, at))), differ)

    with code.block() as differ:
        if isinstance(kind, SetOf):
            containers.by_words(code, kind.table, compare_word)
        else:
            code.leave_if(ir.op("!=", ir.load(ours), ir.load(theirs)), differ)
            with code.below(ir.load(ours)) as index:
                items = [containers.item(code, kind, side, index) for side in (ours, theirs)]
                code.leave_if(ir.op("!=", *items), differ)
        code.set(result, 1)
    return result
