"""Finds what some steps may write in hidden fields, and whether the table can tell that they run.

A seat that cannot tell which way a rule went must forget all that either way may write. Otherwise what it
still remembered would show the way.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field

from scenarist.analysis.copies import origins, spelt_out
from scenarist.analysis.effects import Callee, forgets
from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.program import Program
from scenarist.language.types import Collection, ListOf, Ref, table_of

# A row by its number, by a local name or by the variable `actor`; or None for any.
Row = int | m.Variable | m.Field | None
_Rows = dict[m.Variable | m.Field, Row]
Cells = dict[tuple[m.Field, Row], None]


@dataclass
class Doings:
    written: Cells = field(default_factory=dict)
    # The part of that which may come before any decision that everyone hears.
    quietly: Cells = field(default_factory=dict)
    # It is sure to come to such a decision; to be heard in some way; and it may be heard.
    decides: bool = False
    tells: bool = False
    may_tell: bool = False
    # It is sure to add to a list that everyone sees.
    lays_out: bool = False
    # It may draw on a hidden set or list, or lay a hidden cell open, which changes their labels.
    stirs: bool = False


def is_heard(program: Program, part: m.Part) -> bool:
    """Whether it is a decision that the log tells to all."""
    if isinstance(part, m.Offer):
        return bool(part.passing) or not all(action.secret for action in program.menus[part.window].actions)
    return isinstance(part, m.Ask) and not part.secret


def expressions_of(step: m.Statement) -> list[m.Expr]:
    return [part for part in m.children(step) if isinstance(part, m.Expr)]


def laid_open(step: m.Part) -> Iterable[m.Variable | m.Field | m.Routine]:
    """What it copies into a public field."""
    is_public = (
        isinstance(step, m.Assign) and isinstance(step.target, m.Read) and not step.target.field.seen_by
    )
    return origins(step.value) if isinstance(step, m.Assign) and is_public else ()


def is_fatal(block: m.Block) -> bool:
    """Whether the game cannot go on after it."""
    match block[-1:]:
        case (m.Perform(effect=m.Fault() | m.Refuse(severity=None)),):
            return True
        case (m.Perform(effect=m.End(arguments=winners)),):
            return all(isinstance(one, m.Const) and one.value for one in winners)
    return False


class Unseen:
    def __init__(self, program: Program, changed: set[m.Variable]) -> None:
        """The `changed` names are those that are assigned to."""
        self._program, self._changed = program, changed
        self._aliases: dict[m.Variable, Row] = {}
        # The names that are given a new piece.
        self.made: set[m.Variable] = set()
        # What each parameter of an action, and each name of a loop, is one of.
        self._domains = {
            parameter: domain
            for action in program.actions
            for parameter, domain in zip(action.routine.parameters, action.domains, strict=True)
        }
        self._known: dict[Callee, Doings] = {}
        self._steps: dict[m.Statement, Doings] = {}
        self._fresh: set[Callee] = set()

    def settle(self, routines: Iterable[m.Routine]) -> None:
        """Routines that call each other are gone through until nothing is added."""
        before = None
        while before != self._known:
            before, self._fresh, self._steps = dict(self._known), set(), {}
            for routine in routines:
                self._of_callee(routine)

    def of(self, block: m.Block) -> Doings:
        total, is_sure, is_heard_by_now = Doings(), True, False
        for step in block:
            if step not in self._steps:
                self._steps[step] = self._of_step(step)
            one = self._steps[step]
            total.written |= one.written
            total.quietly |= {} if is_heard_by_now else one.quietly
            total.may_tell |= one.may_tell
            total.stirs |= one.stirs
            total.decides |= is_sure and one.decides
            total.tells |= is_sure and one.tells
            total.lays_out |= is_sure and one.lays_out
            is_heard_by_now |= one.decides
            is_sure = is_sure and not self._jumps(step)
        return total

    def of_secret_actions(self, offer: m.Offer) -> Cells:
        actions = [action for action in self._program.menus[offer.window].actions if action.secret]
        side: _Rows = {self._program.actor: self.row(offer.side)}
        return {
            cell: None
            for one in actions
            for cell in self._renamed(self._of_callee(one.routine).written, side)
        }

    def row(self, index: m.Expr) -> Row:
        match index := m.unconverted(index):
            case m.Const(value=int(number)):
                return number
            case m.Local() if index.variable not in self._changed:
                return self._aliases.get(index.variable) or index.variable
            case m.Read() if index.field is self._program.actor:
                return index.field
        return None

    def cell(self, place: m.Read) -> tuple[m.Field, Row]:
        return place.field, self.row(place.indices[0]) if place.indices else None

    def _renamed(self, cells: Cells, rows: _Rows) -> Cells:
        """In the caller's terms. A name that it does not give may be any row, unless it is a new one."""
        return {
            (stored, row if isinstance(row, int) or row is None else rows.get(row)): None
            for stored, row in cells
            if row not in self.made
        }

    def _is_new(self, value: m.Expr) -> bool:
        match value := m.unconverted(value):
            case m.Call() if value.routine.kind != "value":
                steps = m.walk(*self._program.body(value.routine))
                results = [step.value for step in steps if isinstance(step, m.Return)]
                return bool(results) and all(one and self.row(one) in self.made for one in results)
        return isinstance(value, m.New)

    def _jumps(self, step: m.Statement) -> bool:
        return not isinstance(step, m.Let | m.Assign | m.Perform) and any(
            isinstance(part, m.Jump | m.Return) for part in m.walk(step)
        )

    def _of_step(self, step: m.Statement) -> Doings:
        own = Doings()
        if isinstance(step, m.For):
            self._domains[step.variable] = step.source
        for part in m.really(*expressions_of(step)):
            self._add_part(own, part)
        own.stirs |= any(isinstance(one, m.Field) for one in laid_open(step))
        if not isinstance(step, m.If):
            own.stirs |= any(self._is_of_a_pile(part) for part in m.really(*expressions_of(step)))
        match step:
            case m.Let() if step.variable not in self._changed:
                self._aliases[step.variable] = self.row(step.value)
                self.made |= {step.variable} if self._is_new(step.value) else set()
            case m.Assign(target=m.Read() as target):
                self._add_cell(own, target)
                own.lays_out |= _lays_out(step, target)
            case m.If():
                ways = [self.of(step.then), self.of(step.otherwise)]
                _absorb(own, *ways, quietly=not own.decides)
                own.decides |= all(way.decides for way in ways)
                own.tells |= all(way.tells for way in ways)
            case m.For() | m.Private():
                _absorb(own, inner := self.of(step.body))
                own.quietly |= inner.written if isinstance(step, m.Private) else {}
            case m.Loop() | m.Section():
                _absorb(own, inner := self.of(step.body))
                own.decides, own.tells = inner.decides, inner.tells
        return own

    def _is_of_a_pile(self, part: m.Part) -> bool:
        parts = m.walk(spelt_out(self._program, part)) if isinstance(part, m.Call) else [part]
        return any(
            isinstance(one, m.Read) and one.field.seen_by and isinstance(one.type, Collection)
            for one in parts
        )

    def _add_cell(self, own: Doings, place: m.Expr) -> None:
        if isinstance(place, m.Read) and place.field.seen_by:
            own.written[self.cell(place)] = own.quietly[self.cell(place)] = None
        if isinstance(place, m.Read) and _is_a_place(place.field) and not self._was_nowhere(place):
            # Pieces that may have changed places in private can no longer be told apart.
            faces = (f for f in self._program.fields if f.table is place.field.table and f.seen_by)
            own.written |= dict.fromkeys((face, self.row(place.indices[0])) for face in faces)

    def _was_nowhere(self, place: m.Read) -> bool:
        """Whether the piece is one of some that are not on the table yet."""
        piece = m.unconverted(place.indices[0])
        things = self._domains.get(piece.variable) if isinstance(piece, m.Local) else None
        seen = set[m.Routine | None]()
        while things is not None:
            match things := m.unconverted(things):
                case m.Query(each=None) if any(
                    _is_none(test, things.variable, place.field) for test in m.conjuncts(things.where)
                ):
                    return True
                case m.Query(each=None) | m.Ranked():
                    things = things.source
                case m.Builtin(op=ops.SINGLE | ops.FIRST):
                    things = things.arguments[0]
                case _:
                    is_new = isinstance(things, m.Call) and things.routine not in seen
                    seen.add(routine := getattr(things, "routine", None))
                    things = self._program.formula(routine) if is_new and routine else None
        return False

    def _add_part(self, own: Doings, part: m.Part) -> None:
        whole: list[m.Field] = []
        match part:
            case m.Call() if part.routine.kind != "value":
                inner, actor = self._of_callee(part.routine), self._program.actor
                rows: _Rows = {
                    actor: actor,
                    **{
                        name: self.row(one)
                        for name, one in zip(part.routine.parameters, part.arguments, strict=True)
                    },
                }
                own.written |= self._renamed(inner.written, rows)
                own.quietly |= self._renamed(inner.quietly, rows)
                own.decides, own.tells = own.decides or inner.decides, own.tells or inner.tells
                own.may_tell |= inner.may_tell
                own.lays_out |= inner.lays_out
                own.stirs |= inner.stirs
            case m.Ask() | m.Offer():
                heard = is_heard(self._program, part)
                if isinstance(part, m.Offer):
                    cells = self._renamed(
                        self._of_callee(part.window).written, {self._program.actor: self.row(part.side)}
                    )
                    own.written |= cells
                    own.quietly |= {} if heard else cells
                own.decides, own.tells, own.may_tell = own.decides or heard, own.tells or heard, True
            case m.Builtin(op=ops.LOG):
                own.tells, own.may_tell = own.tells or not part.arguments[1:], True
            case m.Builtin(op=ops.TAKE | ops.SHUFFLE):
                self._add_cell(own, part.arguments[0])
            case m.Reset():
                whole = [part.stored]
            case m.Builtin(op=ops.REMOVE):
                whole = [f for f in self._program.fields if forgets(f, table_of(part.arguments[0].type))]
        cells = {(stored, None): None for stored in whole if stored.seen_by}
        own.written |= cells
        own.quietly |= cells

    def _of_callee(self, callee: Callee) -> Doings:
        if callee not in self._fresh:
            self._fresh.add(callee)
            if isinstance(callee, m.Routine):
                self._known[callee] = self.of(self._program.body(callee))
            else:
                total, actor = Doings(), self._program.actor
                for routine in (
                    self._program.settle,
                    *(a.routine for a in self._program.menus[callee].actions),
                ):
                    total.written |= self._renamed(self._of_callee(routine).written, {actor: actor})
                self._known[callee] = total
        return self._known.get(callee) or Doings()


def _lays_out(step: m.Assign, target: m.Read) -> bool:
    match m.unconverted(step.value):
        case m.Builtin(op=ops.SINGLE, arguments=[m.Expr(type=Ref(optional=False))]):
            return step.operator == "+" and isinstance(target.type, ListOf) and not target.field.seen_by
    return False


def _is_a_place(stored: m.Field) -> bool:
    """Whether it says where a piece stands."""
    is_of_a_piece = stored.table is not None and stored.table.kind == "piece" and not stored.keys
    is_on_a_grid = isinstance(stored.type, Ref) and stored.type.table.kind == "grid"
    return is_of_a_piece and (stored.name == "at" or is_on_a_grid)


def _is_none(test: m.Expr, row: m.Variable, stored: m.Field) -> bool:
    match test:
        case m.Binary(
            operator="==", left=m.Read(indices=[m.Local() as piece]) as read, right=m.Const(value=0)
        ):
            return read.field is stored and piece.variable is row
    return False


def _absorb(total: Doings, *parts: Doings, quietly: bool = True) -> None:
    for part in parts:
        total.written |= part.written
        total.quietly |= part.quietly if quietly else {}
        total.may_tell |= part.may_tell
        total.stirs |= part.stirs
