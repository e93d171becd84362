"""Finds how conditions hang on a selection, so that the search for one need not try every subset.

Most read it only through sums, counts and `any`. Two selections with the same such totals, and the same
members still to come, then fare alike, and only one of them has to be followed.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.program import Program
from scenarist.language.types import Collection, ListOf, Number, Ref, SetOf

_DEEPEST = 8
_MOST_TOTALS = 24
_TURNED: dict[m.Operator, m.Operator] = {">": "<", ">=": "<=", "==": "=="}


class _Opaque(Exception):
    """Something reads the selection in a way that no total explains."""


def _filled(part: m.N, call: m.Call) -> m.N:
    """With the call's arguments in place of its parameters."""
    given = dict(zip(call.routine.parameters, call.arguments, strict=True))
    return m.rewritten(part, lambda one: given.get(one.variable, one) if isinstance(one, m.Local) else one)


def _free(part: m.Expr) -> set[m.Variable]:
    own = {one.variable for one in m.walk(part) if isinstance(one, m.Query | m.Ranked)}
    return m.mentions(part) - own


def _cannot_fault(part: m.Part) -> bool:
    """Wherever it stands, since a total is worked out ahead of any test that guards it."""
    match part:
        case m.Read():
            return not any(isinstance(at.type, Ref) and at.type.optional for at in part.indices)
        case m.Binary():
            return part.operator not in ("/", "mod")
        case m.Builtin():
            return part.op.harmless
    return isinstance(part, m.Const | m.Local | m.Query | m.Conditional | m.Everything)


class Totals:
    def __init__(self, program: Program, whole: m.Variable, known: Iterable[m.Variable]) -> None:
        """`known` are the other names that have their values while the selection is built."""
        self._program, self._whole, self._known = program, whole, {whole, *known}

    def of(self, parts: Iterable[m.Expr]) -> list[m.Expr] | None:
        """Figures that say all that these parts can tell of the selection; None if there are none such."""
        try:
            found = [total for part in parts for total in self._in(part, True, 0)]
        except _Opaque:
            return None
        return found if len(found) <= _MOST_TOTALS else None

    def ceilings(self, tests: Iterable[m.Expr]) -> list[m.Expr]:
        """Tests that follow from these, and that no further member can mend once they fail."""
        return [one for test in tests if _free(test) <= self._known for one in self._ceilings(test, 0)]

    def _reads(self, part: m.Part | None) -> bool:
        return part is not None and self._whole in m.mentions(part)

    def _is_spread(self, things: m.Expr) -> bool:
        """Whether each member of the selection adds its own share to these things, whatever the others."""
        match things:
            case m.Local():
                return things.variable is self._whole
            case m.Convert(type=ListOf()) | m.Convert(value=m.Expr(type=SetOf())):
                return self._is_spread(things.value)
            case m.Query():
                is_own = not self._reads(things.where) and not self._reads(things.each)
                return is_own and self._is_spread(things.source)
        return False

    def _is_total(self, part: m.Expr) -> bool:
        match part:
            case m.Builtin(op=ops.SUM | ops.COUNT | ops.ANY, arguments=[things]):
                return self._is_spread(things)
            case m.Builtin(op=ops.IN, arguments=[member, things]):
                return not self._reads(member) and self._is_spread(things)
        return False

    def _in(self, part: m.Part, is_sure: bool, depth: int) -> Iterator[m.Expr]:
        """`is_sure` tells that no test stands between the start and this part."""
        if not self._reads(part) or isinstance(part, m.Applied):
            return
        match part:
            case m.Expr() if self._is_total(part):
                if not (_free(part) <= self._known and (is_sure or self._is_safe(part, depth))):
                    raise _Opaque
                yield part
            case m.Local() | m.Supposing():
                raise _Opaque
            case m.Call() if any(isinstance(a.type, Collection) and self._reads(a) for a in part.arguments):
                if depth == _DEEPEST:
                    raise _Opaque
                for argument in part.arguments:
                    yield from () if self._is_spread(argument) else self._in(argument, is_sure, depth)
                for step in self._body(part):
                    yield from self._in(step, is_sure, depth + 1)
                    is_sure = is_sure and not any(isinstance(one, m.Return) for one in m.walk(step))
            case _:
                is_either = isinstance(part, m.Binary) and part.operator in ("and", "or")
                guards = is_either or isinstance(part, m.If | m.Conditional | m.For | m.Query | m.Ranked)
                for place, child in enumerate(m.children(part)):
                    yield from self._in(child, is_sure and not (guards and place), depth)

    def _is_safe(self, part: m.Part, depth: int) -> bool:
        if isinstance(part, m.Call):
            opened = self._opened(part, depth, converts=False)
            return opened is not part and self._is_safe(opened, depth + 1) and self._are_safe(part, depth)
        return _cannot_fault(part) and self._are_safe(part, depth)

    def _are_safe(self, holder: m.Part, depth: int) -> bool:
        return all(self._is_safe(child, depth) for child in m.children(holder))

    def _body(self, call: m.Call) -> m.Block:
        body = self._program.body(call.routine)
        targets = [step.target for step in m.walk(*body) if isinstance(step, m.Assign)]
        if not m.mentions(*targets).isdisjoint(call.routine.parameters):
            raise _Opaque
        return tuple(_filled(step, call) for step in body)

    def _opened(self, part: m.Expr, depth: int, converts: bool = True) -> m.Expr:
        """What a value of one expression stands for."""
        if converts and isinstance(part, m.Convert) and isinstance(part.type, Number):
            return self._opened(part.value, depth)
        if isinstance(part, m.Call) and depth < _DEEPEST:
            match self._program.body(part.routine):
                case [m.Return(value=m.Expr() as value)]:
                    return self._opened(_filled(value, part), depth + 1, converts)
        return part

    def _ceilings(self, test: m.Expr, depth: int) -> Iterator[m.Expr]:
        match self._opened(test, depth):
            case m.Binary(operator="and", left=first) if depth < _DEEPEST:
                # The second may lean on the first.
                yield from self._ceilings(first, depth + 1)
            case m.Builtin(op=ops.NOT, arguments=[found]) as denial if self._only_rises(found, depth):
                yield denial
            case m.Binary(operator=sign, left=left, right=right) as compared if isinstance(left.type, Number):
                if self._reads(right) and sign in _TURNED:
                    sign, left, right = _TURNED[sign], right, left
                if sign in ("<", "<=", "==") and not self._reads(right) and self._only_rises(left, depth):
                    yield replace(compared, operator="<" if sign == "<" else "<=", left=left, right=right)

    def _only_rises(self, figure: m.Expr, depth: int) -> bool:
        match self._opened(figure, depth):
            case m.Builtin(op=ops.COUNT | ops.ANY, arguments=[things]):
                return self._only_grows(things)
            case m.Builtin(op=ops.SUM, arguments=[m.Expr(type=ListOf(Number(low=low))) as things]):
                return low >= 0 and self._only_grows(things)
        return False

    def _only_grows(self, things: m.Expr) -> bool:
        if not isinstance(things, m.Query):
            return self._is_spread(things) or not self._reads(things)
        each = things.each
        each_grows = self._only_grows(each) if each and things.flatten else not self._reads(each)
        return each_grows and not self._reads(things.where) and self._only_grows(things.source)
