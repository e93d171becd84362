"""Makes a value fit the type that is wanted, or says why it cannot."""

import re

from scenarist.front.typecheck.constants import narrowed
from scenarist.front.typecheck.symbols import Symbols
from scenarist.language import make, ops
from scenarist.language import tree as m
from scenarist.language.evaluator import Faulty, converted
from scenarist.language.folding import known
from scenarist.language.types import (
    EMPTY,
    NONE,
    NOTHING,
    NUMBER,
    TEXT,
    TRUTH,
    Collection,
    ListOf,
    Number,
    Ref,
    SetOf,
    Table,
    Type,
    maybe,
    table_of,
)
from scenarist.support.diagnostics import ScenarioError, error


def coerce(symbols: Symbols, value: m.Expr, wanted: Type, target: str) -> m.Expr:
    """`target` names what the value is for, such as "the field 'steps'"."""
    have, span = value.type, value.span
    if have == wanted:
        return value
    if isinstance(have, Number) and not isinstance(wanted, Number):
        # A sum may pass the largest number for a moment, but not in a text or a list.
        value = coerce(symbols, value, NUMBER, target)
    if wanted == TEXT and have != NOTHING:
        return m.Builtin(TEXT, span, ops.TEXT, (value,))
    if isinstance(wanted, Collection):
        return _to_collection(symbols, value, wanted, target)
    if isinstance(have, Number) and isinstance(wanted, Number):
        return value if wanted.covers(have) else _checked(value, wanted, target)
    if isinstance(wanted, Ref):
        if have == NONE:
            value = m.Const(Ref(wanted.table, optional=True), span, 0)
        elif isinstance(have, Ref) and (link := implied(symbols, have.table, wanted.table)):
            value = _follow(link, value)
        if isinstance(value.type, Ref) and value.type.table is wanted.table:
            return _checked(value, wanted, target) if value.type.optional and not wanted.optional else value
    raise mismatch(value, str(wanted), target)


def _checked(value: m.Expr, wanted: Type, target: str) -> m.Expr:
    conversion = m.Convert(wanted, value.span, value, target)
    if (constant := known(value)) is not None:
        try:
            fitted = converted(conversion, constant.value)
        except Faulty as fault:
            raise error("range", value.span, fault.message, fault.hint) from None
        if type(value) is m.Const:
            return m.Const(wanted, value.span, fitted)
    return conversion


def _follow(link: m.Field, value: m.Expr) -> m.Expr:
    assert isinstance(link.type, Ref) and isinstance(value.type, Ref)
    kind = Ref(link.type.table, link.type.optional or value.type.optional)
    return m.Read(kind, value.span, link, (value,), lenient=True)


def _to_collection(symbols: Symbols, value: m.Expr, wanted: Collection, target: str) -> m.Expr:
    have, span = value.type, value.span
    if have in (NONE, EMPTY):
        return m.Const(wanted, span, ())
    if isinstance(value, m.Conditional) and isinstance(have, ListOf) and isinstance(wanted, SetOf):
        then, otherwise = (coerce(symbols, part, wanted, target) for part in (value.then, value.otherwise))
        return m.Conditional(wanted, span, value.condition, then, otherwise)
    element = have.element if isinstance(have, Collection) else have
    ours, theirs = table_of(element), table_of(wanted)
    link = ours and theirs and implied(symbols, ours, theirs)
    if not link and (ours is not theirs or (not ours and not _alike(element, wanted.element))):
        raise mismatch(value, str(wanted), target)
    holds_none = not link and isinstance(wanted.element, Ref) and wanted.element.optional
    if theirs and not holds_none and (nothing := _written_none(value)):
        hint = "Leave it out, and test for none by itself."
        raise error(
            "type", nothing.span, f"There is no room for none in {target}, which takes {wanted}.", hint
        )
    if isinstance(have, Ref):
        value = _follow(link, value) if link else value
        assert theirs is not None
        value = narrowed(m.Builtin(SetOf(theirs), span, ops.SINGLE, (value,)))
    elif not isinstance(have, Collection):
        value = narrowed(m.Builtin(ListOf(have, 1), span, ops.LIST, (value,)))
    elif link:
        item = m.Variable("item", element)
        each = _follow(link, m.Local(element, span, item))
        value = m.Query(ListOf(each.type, have.most), span, item, value, each=each)
        if isinstance(wanted, ListOf):
            # A row whose implied field is none stands for no place.
            value = make.present_among(value, value.type)
    return value if _fits(value.type, wanted) else _checked(value, wanted, target)


def _written_none(things: m.Expr) -> m.Expr | None:
    members = things.arguments if isinstance(things, m.Builtin) and things.op is ops.LIST else ()
    return next((one for one in members if type(one) is m.Const and not one.value), None)


def _alike(one: Type, other: Type) -> bool:
    return one == other or (isinstance(one, Number) and isinstance(other, Number))


def _fits(have: Type, wanted: Collection) -> bool:
    """Whether a value needs no change. Lists of any length are laid out alike."""
    if isinstance(have, ListOf) and isinstance(wanted, ListOf) and have.most <= wanted.most:
        ours, theirs = have.element, wanted.element
        return theirs in (ours, maybe(ours)) or (
            isinstance(ours, Number) and isinstance(theirs, Number) and theirs.covers(ours)
        )
    return have == wanted


def implied(symbols: Symbols, table: Table, wanted: Table) -> m.Field | None:
    """The field by which a row of `table` stands for one of `wanted`."""
    links = [] if table is wanted else [link.get() for link in symbols.implied.get(table, [])]
    return next((link for link in links if table_of(link.type) is wanted), None)


def mismatch(value: m.Expr, wanted: str, target: str) -> ScenarioError:
    have, hint = value.type, f"Give {wanted} here."
    if wanted == str(TRUTH) and isinstance(have, Ref):
        hint = "To test whether there is one, write: ... != none"
    elif wanted == str(TRUTH) and isinstance(have, Number):
        hint = "Compare it with something, as in: ... > 0"
    elif wanted == str(TRUTH) and isinstance(have, Collection):
        hint = "To test whether it has members, write any(...)."
    elif isinstance(have, Collection) and wanted == str(have.element) and target == "'in'":
        hint = "To test whether all are there, write: not any(wanted - held). For one, use first(...)."
    elif have == TRUTH and target == "'count'" and " in " in value.span.text:
        hint = "To count the copies of one thing, write it like: count(card in hand where card == ace)"
    elif isinstance(have, Ref) and target == "'*'":
        hint = "For so many copies of one thing, write it like: (ace for copy in 1..3)"
    elif isinstance(have, Ref) and target in ("'+='", "'-='"):
        name = have.table.name
        hint = (
            f"For another row of its table, write it like: {name}[position({value.span.text}) {target[1]} 1]"
        )
    elif isinstance(have, Collection) and wanted == str(have.element):
        hint = "Pick one with first(...), only(...) or a choice."
    elif isinstance(have, Collection) and wanted == str(Number()):
        hint = "Use count(...) for how many there are."
    elif isinstance(value, m.Named) and re.fullmatch(r"[\d\s,\[\]]{4,}", (value.formula or value).span.text):
        hint = f"If its figures name places, give it a type, as in: const {value.name}: Hex = 1012"
    elif have == TEXT and target == "'+'":
        hint = 'To join texts, put the parts in braces: "{side} has {side.gold} gold"'
    return error("type", value.span, f"This is {have}, but {target} needs {wanted}.", hint)


def common(symbols: Symbols, one: Type, other: Type) -> Type | None:
    """The type that can hold both, if there is one."""
    if one == other:
        return one
    if TEXT in (one, other):
        return TEXT
    if one in (NONE, EMPTY) or (isinstance(other, Collection) and not isinstance(one, Collection)):
        one, other = other, one
    match one, other:
        case Number(), Number():
            return one.joined(other)
        case Ref(), Ref():
            table = _common_table(symbols, one.table, other.table)
            optional = one.optional or other.optional or one.table is not other.table
            return None if table is None else Ref(table, optional)
        case Ref(), _ if other in (NONE, EMPTY):
            return Ref(one.table, optional=True) if other == NONE else SetOf(one.table)
        case SetOf() | ListOf(), _ if other in (NONE, EMPTY):
            return one
        case SetOf() | ListOf(), _:
            element = common(symbols, one.element, other.element if isinstance(other, Collection) else other)
            if isinstance(element, Ref) and (isinstance(one, SetOf) or isinstance(other, SetOf)):
                return SetOf(element.table)
            return element and ListOf(element, max(one.most, other.most if isinstance(other, ListOf) else 1))
    return None


def _common_table(symbols: Symbols, one: Table, other: Table) -> Table | None:
    if one is other or implied(symbols, other, one):
        return one
    if implied(symbols, one, other):
        return other
    shared = (table_of(link.get().type) for link in symbols.implied.get(one, []))
    return next((table for table in shared if table and implied(symbols, other, table)), None)
