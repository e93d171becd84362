"""The evaluator for `supposing` and for histories. What is supposed lies over what the seat knows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import reduce
from typing import cast

from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.evaluator import Bound, Hidden, Run, changed
from scenarist.language.ops import Members
from scenarist.language.tree import Constant
from scenarist.language.types import Number, Table, Type, table_of
from scenarist.runtime.compiled import ir
from scenarist.runtime.knowledge import Knowledge
from scenarist.support.limits import MOST_ROWS
from scenarist.table.why.working import FAILURES, KnowingEvaluator


class _Ended(Exception):
    """The game would be over, so the supposed steps stop."""


@dataclass
class _Changes:
    """Fields go by their titles."""

    cells: dict[tuple[str, Members], Constant] = field(default_factory=dict)
    # What the cells that are not among those hold: in a field that was reset, and for a new piece.
    reset: dict[str, m.Field] = field(default_factory=dict)
    starts: dict[str, Constant] = field(default_factory=dict)
    # The pieces that each field has lost.
    lost: dict[str, Members] = field(default_factory=dict)
    in_play: dict[Table, Members] = field(default_factory=dict)
    made: int = 0

    def copy(self) -> _Changes:
        return _Changes(
            {**self.cells}, {**self.reset}, {**self.starts}, {**self.lost}, {**self.in_play}, self.made
        )


class SeatEvaluator(KnowingEvaluator):
    def __init__(self, knowledge: Knowledge) -> None:
        super().__init__(knowledge)
        self._changes, self._is_supposing = _Changes(), False

    def act_as(self, side: int) -> None:
        self._changes.cells["actor", ()] = side

    @contextmanager
    def _imagining(self) -> Iterator[None]:
        outer = self._changes, self._results, self._is_supposing
        self._changes, self._results, self._is_supposing = self._changes.copy(), {}, True
        try:
            yield
        finally:
            self._changes, self._results, self._is_supposing = outer

    @contextmanager
    def supposing(self, supposition: m.Supposing, bound: Bound) -> Iterator[None]:
        with self._imagining():
            with suppress(_Ended):
                self.run(supposition.steps, dict(bound))
            yield

    @contextmanager
    def trying(self, procedure: m.Routine, arguments: Sequence[Constant], acts: bool) -> Iterator[bool]:
        """Takes its steps up to the first roll, choice or secret. Gives whether that was all of them.

        Unless the side `acts`, they have the game's own actor, who need not be the side that is asked.
        """
        with self._imagining():
            is_whole, side = False, self._changes.cells["actor", ()]
            if not acts:
                del self._changes.cells["actor", ()]
            with suppress(_Ended, Hidden, *FAILURES):
                self.run(
                    self.definition(procedure).body, Bound(zip(procedure.parameters, arguments, strict=True))
                )
                is_whole = True
            self.act_as(cast(int, side))
            self._results = {}
            yield is_whole

    def cell(self, read: m.Read, rows: Members) -> Constant:
        title, changes = read.field.name, self._changes
        if (title, rows) in changes.cells:
            held = changes.cells[title, rows]
        elif any(row > MOST_ROWS for row in rows):
            held = changes.starts[title]
        elif stored := changes.reset.get(title):
            held = stored.cells.get(rows, stored.start or 0)
        else:
            held = super().cell(read, rows)
        if lost := changes.lost.get(title):
            return (
                tuple(one for one in held if one not in lost)
                if isinstance(held, tuple)
                else (0 if held in lost else held)
            )
        return held

    def rows(self, everything: m.Everything) -> Members:
        in_play = self._changes.in_play.get(everything.table)
        return super().rows(everything) if in_play is None else in_play

    def name(self, kind: Type | None, held: Constant) -> str:
        members = held if isinstance(held, tuple) else (held,)
        if (table := table_of(kind)) and any(isinstance(one, int) and one > MOST_ROWS for one in members):
            new = f"a new {table.name}"
            return ", ".join(new if cast(int, one) > MOST_ROWS else self.name(kind, one) for one in members)
        return super().name(kind, held)

    def _write(self, stored: m.Field, rows: Members, held: Constant) -> None:
        if stored.clamped and isinstance(kind := stored.type, Number) and isinstance(held, int):
            above = min(max(held, kind.low), kind.high) - kind.low
            held = kind.low + (above + kind.step // 2) // kind.step * kind.step
        self._changes.cells[stored.name, rows] = held
        self._results = {}

    def _rows_of(self, read: m.Read, bound: Bound) -> Members:
        return tuple([self.figure(index, bound) for index in read.indices])

    def _value(self, part: m.Expr, bound: Bound) -> Constant:
        match part:
            case m.Supposing():
                with self.supposing(part, bound):
                    return self.value(part.value, bound)
            case m.Call(routine=called) if called.kind == "procedure":
                given = [self.value(argument, bound) for argument in part.arguments]
                outcome = self.run(
                    self.definition(called).body, dict(zip(called.parameters, given, strict=True))
                )
                return outcome.result if outcome else 0
            case m.New():
                return self._new(part, [self.value(one, bound) for one in part.values])
        return super()._value(part, bound)

    def _new(self, making: m.New, values: list[Constant]) -> int:
        """Its number is beyond those of all real pieces."""
        changes, table = self._changes, making.table
        changes.made += 1
        piece = MOST_ROWS + changes.made
        changes.in_play[table] = (*self.rows(m.Everything(making.type, making.span, table)), piece)
        for stored, held in zip(making.fields, values, strict=True):
            if stored.start is None:
                self._write(stored, (piece,), held)
            else:
                changes.starts[stored.name] = stored.start
        self._results = {}
        return piece

    def _step(self, step: m.Statement, bound: Bound) -> Run | None:
        if not isinstance(step, m.Assign) or not isinstance(target := step.target, m.Read):
            return super()._step(step, bound)
        held, rows = self.value(step.value, bound), self._rows_of(target, bound)
        if step.operator != "=":
            held = changed(step, target.type, self.cell(target, rows), step.operator, held)
        self._write(target.field, rows, held)
        return None

    def unusual(self, call: m.Builtin, bound: Bound) -> Constant:
        match call.op, call.arguments:
            case ops.MARK | ops.MARK_SET, (so_far, part):
                figures = _figures(self.value(part, bound), call.op is ops.MARK_SET)
                return cast(int, reduce(ir.stirred, figures, cast(ir.Value, self.figure(so_far, bound))))
            case ops.HALVES, (position,):
                return _halves(self.figure(position, bound))
            case ops.OCCURRENCES, (history, position):
                kept = self.members(history, bound)
                return [*zip(kept[::2], kept[1::2], strict=True)].count(_halves(self.figure(position, bound)))
            case ops.SEES | ops.KNOWS, (_, m.Read() as read) if self._is_supposing:
                # Who would see it then is for the engine to say.
                if self.knowledge.field_numbers[read.field.name] in self.knowledge.hidden:
                    raise Hidden
            case _ if self._is_supposing:
                return self._effect(call, bound)
        return super().unusual(call, bound)

    def _effect(self, call: m.Builtin, bound: Bound) -> Constant:
        changes = self._changes
        match call:
            case m.Builtin(op=ops.TAKE, arguments=[m.Read() | m.Local() as pile]):
                members = self.members(pile, bound)
                if isinstance(pile, m.Local):
                    bound[pile.variable] = members[1:]
                else:
                    self._write(pile.field, self._rows_of(pile, bound), members[1:])
                return members[0] if members else 0
            case m.Builtin(op=ops.END):
                if all(self.value(winners, bound) for winners in call.arguments):
                    raise _Ended
            case m.Reset(stored=stored):
                changes.cells = {at: held for at, held in changes.cells.items() if at[0] != stored.name}
                changes.reset[stored.name] = stored
            case m.Builtin(op=ops.REMOVE, arguments=[removed, *holders]) if table := table_of(removed.type):
                piece, in_play = (
                    self.figure(removed, bound),
                    self.rows(m.Everything(call.type, call.span, table)),
                )
                changes.in_play[table] = tuple(one for one in in_play if one != piece)
                for title in (holder.field.name for holder in holders if isinstance(holder, m.Read)):
                    changes.lost[title] = (*changes.lost.get(title, ()), piece)
            case _ if call.op not in (ops.REVEAL, ops.CONCEAL):
                return super().unusual(call, bound)
        self._results = {}
        return 0


def _figures(part: Constant, is_set: bool) -> list[int]:
    """What the engine stirs into a fingerprint for this part of a position."""
    if not isinstance(part, tuple):
        return [int(part)]
    if not is_set:
        return [*_packed(part), ir.NO_MORE]
    words = Counter[int]()
    for row in part:
        words[row // 64] |= 1 << row % 64
    return [*(figure for place in sorted(words) for figure in (place, ir.signed(words[place]))), ir.NO_MORE]


def _packed(members: tuple[int, ...]) -> list[int]:
    figures, waiting = list[int](), bytearray()

    def flush() -> None:
        figures.append(int.from_bytes(waiting + b"\1", "little"))
        waiting.clear()

    for member in members:
        if 0 <= member <= 255:
            waiting.append(member)
        if not 0 <= member <= 255 or len(waiting) == ir.PACKED:
            flush()
            figures += [] if 0 <= member <= 255 else [member]
    flush()
    return figures


def _halves(fingerprint: int) -> tuple[int, int]:
    return ir.signed(fingerprint << 32) >> 32, fingerprint >> 32
