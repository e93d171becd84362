"""Marks each reading of a secret with how much of it is used, so that it can add its doubt."""

from collections.abc import Callable, Container
from dataclasses import replace
from typing import cast

from scenarist.language import notes as n
from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.program import Program
from scenarist.language.types import Collection, Ref, SetOf, is_single
from scenarist.passes.twins import leading_to

_ANY_ORDER = {ops.SUM, ops.MIN, ops.MAX, ops.ONLY, ops.RANDOM, ops.IN}
_IN_ORDER = {ops.FIRST, ops.LAST, ops.NTH, ops.POSITION, ops.SAME, ops.TAKE}
# The argument that only names a place.
_NAMING = {ops.SEES: 1, ops.KNOWS: 1, ops.CAN_TELL: 1, ops.REVEAL: 0, ops.CONCEAL: 0, ops.SHUFFLE: 0}


def _reads_a_secret(part: m.Node) -> bool:
    return isinstance(part, m.Read) and part.field.seen_by is not None and not part.guarded


class Twins:
    """Second copies of some routines, made as they are asked for."""

    def __init__(self, program: Program, wanted: Container[m.Routine]) -> None:
        self._program, self._wanted, self._twins = program, wanted, dict[m.Routine, m.Routine]()
        self._waiting: list[m.Routine] = []

    def pointed(self, part: m.Node) -> m.Node:
        if isinstance(part, m.Call) and part.routine in self._wanted:
            if part.routine not in self._twins:
                self._twins[part.routine] = replace(part.routine)
                self._waiting.append(part.routine)
            return replace(part, routine=self._twins[part.routine])
        if isinstance(part, m.Applied) and part.inside in self._twins:
            return replace(part, inside=self._twins[part.inside])
        return part

    def definitions(self, change: Callable[[m.Definition], m.Definition]) -> dict[m.Routine, m.Definition]:
        return {self._twins[routine]: change(self._program.definition(routine)) for routine in self._waiting}


class Marker:
    def __init__(self, program: Program) -> None:
        self.reading = leading_to(program, _reads_a_secret)
        # What `openly` works out adds no doubt, so it calls values that are left unmarked.
        self.twins = Twins(program, self.reading)
        self.followed: Container[object] = ()

    def marked(self, part: m.N, use: m.Use | None = None, is_real: bool = False) -> m.N:
        """Where it `is_real`, and not supposed, `take` moves what the seats know along with the thing."""
        return cast(m.N, self._mark(part, use, heeds=True, guards=False, is_real=is_real))

    def unheeded(self, part: m.N) -> m.N:
        return cast(m.N, self._mark(part, None, heeds=False, guards=False, is_real=False))

    def as_place(self, part: m.Expr) -> m.Expr:
        return self.marked(part, "")

    def _mark(self, part: m.Node, use: m.Use | None, heeds: bool, guards: bool, is_real: bool) -> m.Node:
        """With no `use`, a strategy may need only a list's members, and all else needs the whole."""
        if isinstance(part, m.Local):
            if part.variable not in self.followed or not (heeds or guards):
                return part
            use = ("members" if guards else "whole") if use is None else use
            return m.Recalled(part.type, part.span, part.variable, use, guards and bool(use))
        if not part.BRANCHES or isinstance(part, n.Note):
            return part
        if isinstance(part, m.Openly) and heeds and not guards:
            plain, heeded = self.unheeded(part), self._mark(part.value, use, True, False, False)
            is_secret = any(map(self._adds_doubt, m.walk(cast(m.Expr, heeded))))
            if is_secret and is_single(part.type) and not any(_has_effect(one) for one in m.walk(part)):
                return m.Builtin(part.type, part.span, ops.OPENED, (plain, cast(m.Expr, heeded)))
            return (
                plain
                if not any(_has_effect(one) for one in m.walk(part))
                else replace(part, value=cast(m.Expr, self._mark(part.value, use, True, False, is_real)))
            )
        heeds = heeds and not isinstance(part, m.Sample)
        guards, is_real = guards or isinstance(part, m.Tactic), is_real and not isinstance(part, m.Supposing)
        uses = {id(child): one for child, one in _uses(part, use, is_real)}
        new = m.mapped(part, lambda child: self._mark(child, uses.get(id(child)), heeds, guards, is_real))
        if isinstance(new, m.Read) and new.field.seen_by and (new.guarded or heeds):
            use = ("members" if new.guarded else "whole") if use is None else use
            return replace(new, use="" if use == "size" else use)
        return new if heeds else self.twins.pointed(new)

    def _adds_doubt(self, part: m.Part) -> bool:
        if isinstance(part, m.Call):
            return part.routine in self.reading
        return isinstance(part, m.Read | m.Recalled) and bool(part.use) and not part.guarded


def _has_effect(part: m.Part) -> bool:
    if isinstance(part, m.Builtin):
        return "rolls" in part.op.does or "changes" in part.op.does
    return isinstance(part, m.New | m.Ask | m.Offer) or (
        isinstance(part, m.Call) and part.routine.kind != "value"
    )


def _uses(part: m.Node, use: m.Use | None, is_real: bool) -> list[tuple[m.Node, m.Use | None]]:
    """How it uses those of its parts that it does not use in the usual way."""
    members: m.Use | None = "members" if use == "size" else use or None
    match part:
        case m.Assign():
            return [(part.target, "")]
        case m.Binary(operator="==" | "!=", left=m.Expr(type=Ref()), right=m.Const(value=0)):
            return [(part.left, "presence")]
        case m.Convert() if isinstance(part.type, Collection):
            return [
                (
                    part.value,
                    "members"
                    if isinstance(part.type, SetOf) and not isinstance(part.value.type, SetOf)
                    else use,
                )
            ]
        case m.Convert():
            return [(part.value, use or None)]
        case m.Query() | m.Ranked() | m.Several():
            return [(part.source, members)]
        case m.Ask():
            return [(part.options, "members")]
        case m.Action():
            return [(domain, "members") for domain in part.domains]
        case m.Builtin(op=ops.COUNT | ops.ANY) | m.Builtin(op=ops.SAME, arguments=[_, m.Const(value=())]):
            return [(part.arguments[0], "size")]
        case m.Builtin(op=ops.IN, arguments=[thing, m.Read(guarded=False) as things]) if things.field.seen_by:
            return [(things, "presence"), (thing, "" if isinstance(thing, m.Local) else None)]
        case m.Builtin(op=ops.JOIN | ops.WITHOUT):
            return [(one, members) for one in part.arguments]
        case m.Builtin(op=ops.TAKE) if is_real:
            return [(part.arguments[0], "taken")]
        case m.Builtin() if part.op in _NAMING:
            return [(part.arguments[_NAMING[part.op]], "")]
        case m.Builtin() if part.op in _ANY_ORDER or part.op in _IN_ORDER:
            return [(one, "members" if part.op in _ANY_ORDER else "whole") for one in part.arguments]
    return []
