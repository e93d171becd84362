"""What a game's `seen by` lines say: whose each secret is, and what may lay it open."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, cached_property

from scenarist.analysis.secrecy.leaks import NOBODY, Sides
from scenarist.analysis.secrecy.terms import ACTOR, EVERYONE, MEMBER, VIEWER, Fact, Term, other_than, roots
from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.program import Program
from scenarist.language.types import TRUTH, Collection, Ref, SetOf, table_of

Naming = Callable[[m.Variable], Term]
_NEIGHBOURS = ("side_after", "side_before")
_DEEPEST_VALUE = 6


class Sight:
    def __init__(self, program: Program) -> None:
        self.program, self.sides = program, program.tables["Side"]
        self.side_type, self.set_of_sides, self.actor = Ref(self.sides), SetOf(self.sides), program.actor
        rows = range(1, self.sides.size + 1)
        self.seats: Sides = frozenset(
            Term("row", (self.sides, row)) for row in rows if program.player.cells.get((row,)) == row
        )
        # In terms of MEMBER, the row that has the field.
        self.owners: dict[m.Field, Sides] = {}
        self.openings: dict[m.Field, set[frozenset[m.Field]]] = defaultdict(set)
        # The fields of those groups. For some it is known whether `yes` opens or closes.
        self.switches: dict[m.Field, bool | None] = {}
        # Those that open by a value of their own, unlike a place that has to be where the battle is.
        self.flags: set[m.Field] = set()
        # The tables whose rows belong to a side, and the fields that may tell whose a row is.
        self.owned_tables = {f.table for f in program.fields if table_of(f.type) is self.sides and f.table}
        whose = {self.sides, *self.owned_tables}
        self.owner_fields = {f for f in program.fields if f.table and table_of(f.type) in whose}
        for stored in program.fields:
            if stored.seen_by is not None and (watchers := self.program.formula(stored.seen_by)) is not None:
                self._study(stored, watchers)
        for routine in program.routines if self.owners else []:
            for body in [program.body(routine), *(clause.body for clause in program.clauses(routine))]:
                self._note_flags(body)
        self._holders = {self.sides, *(f.table for f in self.owners if isinstance(f.type, Collection))}
        self.tests: dict[object, Fact] = {stored: Fact("tested", (), stored) for stored in self.switches}
        self.surveys = {stored: Fact("surveyed", (), stored) for stored in self.flags if stored.table}
        self.tests.update({fact: fact for fact in self.surveys.values()})
        self.ties = cache(lambda row: frozenset(Fact("tied", (root,)) for root in roots(row)))

    def _study(self, stored: m.Field, watchers: m.Expr) -> None:
        owners = self.audience(watchers, lambda _: MEMBER)
        if EVERYONE in owners:
            return
        self.owners[stored] = owners
        for part in self._expanded(watchers):
            if isinstance(part, m.Conditional):
                to_all = EVERYONE in self.audience(part.then, lambda _: MEMBER)
                if to_all or EVERYONE in self.audience(part.otherwise, lambda _: MEMBER):
                    self.openings[stored].update(self._ways(part.condition, to_all))
            elif isinstance(part, m.Call) and not self._plain(part.routine):
                # Too involved to follow, so anything that it reads may open the secret.
                clauses = self.program.clauses(part.routine)
                rules = [one for clause in clauses for one in (clause.when, clause.value) if one is not None]
                steps = () if self._is_followed(part.routine) else self.program.body(part.routine)
                for read in self._reads(*steps, *rules):
                    self.switches.setdefault(read, None)
                    self.openings[stored].add(frozenset([read]))
                    if read.type == TRUTH or steps:
                        self.flags.add(read)

    def _is_followed(self, value: m.Routine) -> bool:
        return isinstance(self.program.formula(value), m.Conditional)

    def _plain(self, value: m.Routine) -> m.Expr | None:
        return None if self.program.clauses(value) else self.program.formula(value)

    def _expanded(self, *parts: m.Part, depth: int = 0) -> Iterator[m.Part]:
        for part in m.walk(*parts):
            yield part
            if isinstance(part, m.Call) and depth < _DEEPEST_VALUE:
                yield from self._expanded(*self.program.body(part.routine), depth=depth + 1)

    def _reads(self, *parts: m.Part) -> frozenset[m.Field]:
        return frozenset(part.field for part in self._expanded(*parts) if isinstance(part, m.Read))

    def _ways(self, condition: m.Expr, holds: bool, depth: int = 0) -> list[frozenset[m.Field]]:
        """For each way in which the condition can hold, or fail, the fields that decide it."""
        match condition:
            case m.Binary(operator="and" | "or"):
                left, right = (self._ways(part, holds, depth) for part in (condition.left, condition.right))
                is_either = (condition.operator == "or") == holds
                return left + right if is_either else [a | b for a in left for b in right][:32]
            case m.Builtin(op=ops.NOT):
                return self._ways(condition.arguments[0], not holds, depth)
            case m.Call() if depth < _DEEPEST_VALUE and (inner := self.program.formula(condition.routine)):
                return self._ways(inner, holds, depth + 1)
            case m.Read():
                self.switches[condition.field] = holds
            case m.Binary(operator="==" | "!=", left=m.Read() as read, right=m.Const(value=0)):
                self.switches[read.field] = (condition.operator == "!=") == holds
        fields = self._reads(condition)
        for stored in fields:
            self.switches.setdefault(stored, None)
        is_match = isinstance(condition, m.Binary) and all(
            isinstance(part, m.Read) for part in (condition.left, condition.right)
        )
        self.flags.update(() if is_match else fields)
        return [fields]

    def surveyed(self, query: m.Query) -> list[Fact]:
        """The flags that a query tests, if it passes over no piece but for its flags and its owner."""
        fields = self._reads(query)
        if all(stored in self.flags or table_of(stored.type) is self.sides for stored in fields):
            return [self.surveys[stored] for stored in fields if stored in self.surveys]
        return []

    def _note_flags(self, body: m.Block) -> None:
        """A yes/no field that is set beside a `reveal` is taken to record it."""
        flags, revealed = [], []
        for step in body:
            if isinstance(step, m.If):
                self._note_flags(step.then)
                self._note_flags(step.otherwise)
            elif isinstance(step, m.For | m.Loop | m.Section | m.Private):
                self._note_flags(step.body)
            elif isinstance(step, m.Assign) and isinstance(step.target, m.Read) and step.target.type == TRUTH:
                flags.append(step.target.field)
            elif isinstance(step, m.Perform) and isinstance(step.effect, m.Builtin):
                shown = step.effect.arguments[:1] if step.effect.op is ops.REVEAL else []
                revealed += [read.field for read in shown if isinstance(read, m.Read)]
        for stored in revealed:
            for flag in flags:
                self.switches.setdefault(flag, None)
                self.flags.add(flag)
                self.openings[stored].add(frozenset([flag]))

    @cached_property
    def _changes(self) -> list[m.Assign | m.Builtin]:
        """Every assignment and `take` of the game."""
        program = self.program
        rules = [step for one in program.routines for rule in program.clauses(one) for step in rule.body]
        parts = m.walk(*(step for one in program.routines for step in program.body(one)), *rules)
        return [
            p for p in parts if isinstance(p, m.Assign) or (isinstance(p, m.Builtin) and p.op is ops.TAKE)
        ]

    def is_drawn_on(self, stored: m.Field) -> bool:
        """Whether the game takes from it, as from a hand or a purse."""
        stocks = [
            change.target if isinstance(change, m.Assign) else change.arguments[0]
            for change in self._changes
            if isinstance(change, m.Builtin) or change.operator == "-"
        ]
        return any(isinstance(stock, m.Read) and stock.field is stored for stock in stocks)

    def is_filled_from(self, stored: m.Field, source: m.Field) -> bool:
        return any(
            isinstance(change.target, m.Read)
            and change.target.field is stored
            and source in self._reads(change.value)
            for change in self._changes
            if isinstance(change, m.Assign)
        )

    def is_back_of_card(self, value: m.Expr) -> bool:
        """Whether it says only which side or deck a thing is from."""
        return isinstance(value, m.Read) and isinstance(value.type, Ref) and value.type.table in self._holders

    def is_side(self, value: m.Expr | m.Variable) -> bool:
        return isinstance(value.type, Ref) and value.type.table is self.sides

    def term(self, value: m.Expr, name: Naming, depth: int = 0) -> Term:
        if isinstance(value, m.Local):
            return name(value.variable)
        match value:
            case m.Read() if value.field is self.actor:
                return ACTOR
            case m.Read() if value.field is self.program.player:
                return self.term(value.indices[0], name, depth)
            case m.Read():
                return Term("read", value.field, self._terms(value.indices, name, depth))
            case m.Const() if isinstance(value.type, Ref) and isinstance(value.value, int):
                return self.row(value.type, value.value)
            case m.Convert():
                return self.term(value.value, name, depth)
            case m.Builtin(op=ops.VIEWER):
                return VIEWER
            case m.Call() if value.routine.kind == "value" and isinstance(value.type, Ref):
                routine, rows = value.routine, self._terms(value.arguments, name, depth)
                if routine.name in _NEIGHBOURS and len(rows) == 1:
                    return other_than(rows[0])
                inner = None if depth > _DEEPEST_VALUE else self._plain(routine)
                found = inner and self.term(inner, self._passing(routine, rows), depth + 1)
                return found if found and found.kind != "unknown" else Term("call", routine, rows)
        return Term("unknown", value)

    def _terms(self, values: tuple[m.Expr, ...], name: Naming, depth: int = 0) -> tuple[Term, ...]:
        return tuple([self.term(value, name, depth) for value in values])

    def row(self, kind: Ref, row: int) -> Term:
        """A side that another plays sees what that one sees."""
        seat = self.program.player.cells.get((row,)) if kind.table is self.sides else None
        return Term("row", (kind.table, seat or row))

    @staticmethod
    def _passing(routine: m.Routine, rows: tuple[Term, ...]) -> Naming:
        names = dict(zip(routine.parameters, rows, strict=True))
        return lambda variable: names.get(variable, Term("name", variable))

    def audience(self, sides: m.Expr, name: Naming, depth: int = 0) -> Sides:
        """The sides of a set. Of one that is everyone only at times, those of the other times."""
        if not isinstance(sides.type, Collection):
            return frozenset([self.term(sides, name)])
        match sides:
            case m.Everything():
                return frozenset([EVERYONE])
            case m.Const(value=tuple(rows)):
                listed = frozenset(self.row(self.side_type, row) for row in rows)
                return frozenset([EVERYONE]) if len(set(rows)) == self.sides.size else listed
            case m.Convert():
                return self.audience(sides.value, name, depth)
            case m.Builtin(op=ops.SINGLE | ops.LIST | ops.JOIN):
                return NOBODY.union(*(self.audience(part, name, depth) for part in sides.arguments))
            case m.Builtin(op=ops.WITHOUT):
                whole, left_out = (self.audience(part, name, depth) for part in sides.arguments)
                if EVERYONE in whole and len(left_out) == 1:
                    return frozenset(map(other_than, left_out))
            case m.Conditional():
                one, other = (self.audience(part, name, depth) for part in (sides.then, sides.otherwise))
                return other if EVERYONE in one else one if EVERYONE in other else one | other
            case m.Call():
                terms = self._terms(sides.arguments, name)
                if depth < _DEEPEST_VALUE and (inner := self.program.formula(sides.routine)):
                    found = self.audience(inner, self._passing(sides.routine, terms), depth + 1)
                    if all(side.kind != "some" for side in found):
                        return found
                return frozenset([Term("some", sides.routine, terms)])
            case m.Read():
                return frozenset([Term("some", sides.field, self._terms(sides.indices, name))])
        return frozenset([Term("some", sides)])
