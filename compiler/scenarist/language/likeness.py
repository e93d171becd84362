"""Whether two programs are the same but for what their fields start with."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from functools import cache

from scenarist.language import tree as m
from scenarist.language.ops import Op
from scenarist.language.program import Program
from scenarist.language.types import Table
from scenarist.support.diagnostics import SourceFile, Span

_SYMBOLS = (Table, m.Field, m.Routine, m.Variable, m.Window)
_WHOLES = (str, Span, SourceFile, Op)
# What is said about a program, and the data of its fields.
_LEFT_OUT = {Program: ("about",), m.Field: ("start", "cells", "default"), m.Named: ("formula",)}


def has_same_code(one: Program, other: Program) -> bool:
    """Both must come from one reading of the files. Their `fields` then match in order."""
    partners: dict[object, object] = {}
    pending: list[tuple[object, object]] = [(one, other)]
    while pending:
        ours, theirs = pending.pop()
        kind = type(ours)
        if ours is theirs:
            continue
        if kind is not type(theirs):
            return False
        if isinstance(ours, _SYMBOLS):
            if ours in partners:
                if partners[ours] is not theirs:
                    return False
                continue
            partners[ours] = theirs
        our_parts, their_parts = _parts(ours), _parts(theirs)
        if our_parts is None or their_parts is None:
            if ours != theirs:
                return False
        elif len(our_parts) == len(their_parts):
            pending += zip(our_parts, their_parts, strict=True)
        else:
            return False
    return len(set(partners.values())) == len(partners)


@cache
def _compared(kind: type) -> list[str]:
    names = [one.name for one in fields(kind)] if is_dataclass(kind) else []
    return [name for name in names if name not in _LEFT_OUT.get(kind, ())]


def _parts(thing: object) -> list[object] | None:
    if isinstance(thing, _WHOLES):
        return None
    if isinstance(thing, tuple | list):
        return list(thing)
    kind: type = type(thing)
    if names := _compared(kind):
        return [getattr(thing, name) for name in names]
    return [*thing, *thing.values()] if isinstance(thing, Mapping) else None
