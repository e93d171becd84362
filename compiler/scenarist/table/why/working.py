"""The evaluator, over what one seat knows.

It reads the game only through a `Knowledge`, so a result that hangs on a secret is `Hidden`, whatever
the secret is.
"""

from __future__ import annotations

from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.evaluator import Bound, Evaluator, Hidden, Unworkable
from scenarist.language.ops import Members
from scenarist.language.tree import Constant
from scenarist.language.types import NUMBER, TEXT, Type
from scenarist.runtime import narration
from scenarist.runtime.knowledge import Knowledge
from scenarist.table.why.decoding import decoding_of

_MOST_STEPS = 3_000_000
# What working a formula out can raise, given that a saved game's formulas may be any JSON at all.
FAILURES = (Unworkable, ArithmeticError, LookupError, TypeError, ValueError, AttributeError, RecursionError)
# Each is the author's words, or is filled in: (words, is filled in).
Pieces = tuple[tuple[str, bool], ...]


class _Worded(str):
    pieces: Pieces


def _worded(*pieces: tuple[str, bool]) -> _Worded:
    made = _Worded("".join(words for words, _ in pieces))
    made.pieces = pieces
    return made


class KnowingEvaluator(Evaluator):
    def __init__(self, knowledge: Knowledge) -> None:
        super().__init__(_MOST_STEPS)
        self.knowledge, self.decoded = knowledge, decoding_of(knowledge.game)
        # What a sheet has `put`, and whether each is a heading.
        self.lines: list[tuple[bool, Pieces]] = []

    def name(self, kind: Type | None, held: Constant) -> str:
        if isinstance(held, str):
            return held
        return self.knowledge.name(self.decoded.tag(kind), list(held) if isinstance(held, tuple) else held)

    def cell(self, read: m.Read, rows: Members) -> Constant:
        held = self.knowledge.read(self.knowledge.field_numbers[read.field.name], rows)
        if isinstance(held, list):
            return tuple(held)
        return self.knowledge.game.strings[held] if read.field.type == TEXT else held

    def rows(self, everything: m.Everything) -> Members:
        return tuple(self.knowledge.rows(self.decoded.tables.index(everything.table)))

    def definition(self, routine: m.Routine) -> m.Definition:
        return self.decoded.definition(routine)

    def unusual(self, call: m.Builtin, bound: Bound) -> Constant:
        match call.op, call.arguments:
            case ops.VIEWER, ():
                return self.knowledge.seat
            case ops.SEES | ops.KNOWS, (side, m.Read() as read):
                return self._sees(self.figure(side, bound), read, bound, call.op is ops.KNOWS)
            case ops.TEXT, parts:
                return self.text(parts, bound)
            case ops.PLAIN_NAME, (row,):
                tag = self.decoded.tag(row.type)
                return _worded((narration.shown(self.knowledge.game, tag, self.figure(row, bound)), True))
            case ops.PUT, (words,) if isinstance(call, m.Put):
                said = self.value(words, bound)
                self.lines.append(
                    (call.is_heading, said.pieces if isinstance(said, _Worded) else ((str(said), False),))
                )
                return 0
        return super().unusual(call, bound)

    def _sees(self, watcher: int, read: m.Read, bound: Bound, may_remember: bool) -> bool:
        knowledge = self.knowledge
        if not watcher or knowledge.field_numbers[read.field.name] not in knowledge.hidden:
            return True
        # A spectator and a side with no player both have seat 0, but only the first sees all.
        if not knowledge.seat or watcher not in knowledge.sides:
            raise Hidden
        rows = tuple(self.figure(index, bound) for index in read.indices)
        return (knowledge.knows if may_remember else knowledge.sees)(
            knowledge.field_numbers[read.field.name], rows
        )

    def text(self, parts: tuple[m.Expr, ...], bound: Bound) -> _Worded:
        pieces, plural = list[tuple[str, bool]](), True
        for part in parts:
            try:
                held = self.value(part, bound)
            except Hidden:
                pieces.append(("?", True))
                continue
            if isinstance(held, _Worded):
                pieces += held.pieces
            elif isinstance(held, str):
                pieces.append((narration.inflected(held, plural), not isinstance(part, m.Const)))
            else:
                pieces.append((self.name(part.type, held), True))
                plural = held != 1 if part.type == NUMBER else plural
        return _worded(*pieces)
