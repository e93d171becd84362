"""The game's global names. Each is worked out when first needed, so their order does not matter."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from scenarist.front.link.claims import CALL, TABLE, THING, Family, Names
from scenarist.front.link.linker import Linked
from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.nodes import Node, Word
from scenarist.front.typecheck import habits
from scenarist.front.typecheck.constants import Constants
from scenarist.front.typecheck.switches import Switches
from scenarist.front.typecheck.watcher import Watcher
from scenarist.language import tree as m
from scenarist.language.ops import Members
from scenarist.language.plans import Opening
from scenarist.language.types import Table
from scenarist.support.diagnostics import Report, ScenarioError, Span, error, suggest

T = TypeVar("T")

_NO_FIELDS = "It has no fields. Declare one, as in: field {0}.{1}: 0..10"


class Lazy(Generic[T]):
    """Reports a failure once; after that, whatever needs this fails silently."""

    def __init__(self, name: Word, report: Report, compute: Callable[[], T]) -> None:
        self.name, self._report, self._compute = name, report, compute
        self._result: list[T] = []
        self.is_started = self.has_failed = False

    def get(self) -> T:
        if self._result:
            return self._result[0]
        if self.has_failed:
            raise ScenarioError
        if self.is_started:
            hint = "Break the circle. A value that calls itself must say what it 'gives'."
            raise error("cycle", self.name.span, f"'{self.name}' depends on itself.", hint)
        self.is_started = True
        try:
            self._result.append(self._compute())
        except ScenarioError as problem:
            self._report.add(problem)
            self.has_failed = True
            raise ScenarioError from None
        return self._result[0]


class _Fields(dict[Table | None, dict[str, Lazy[m.Field]]]):
    """Each table's fields, and the variables under `None`, in the order in which the state holds them."""

    def __init__(self, names: Names) -> None:
        self._names = names

    def __missing__(self, table: Table | None) -> dict[str, Lazy[m.Field]]:
        return self.setdefault(table, self._names.space(Family("field", table.name) if table else THING))


class Symbols:
    def __init__(self, linked: Linked, report: Report, testing: bool, watcher: Watcher | None = None) -> None:
        self.watcher = watcher or Watcher()
        self.linked, self.report, self.testing = linked, report, testing
        self.tables: dict[str, Table] = linked.names.space(TABLE)
        self.sizes: dict[Table, Lazy[None]] = {}
        self.rows: dict[str, dict[Table, int]] = defaultdict(dict)
        self.fields = _Fields(linked.names)
        self.contents: dict[m.Field, Lazy[None]] = {}
        # What each field's `cells` and `written` show, while they are filled in.
        self.cells: dict[m.Field, tuple[dict[Members, m.Constant], dict[Members, Span]]] = {}
        self.drawings: Lazy[None] | None = None
        self.implied: dict[Table, list[Lazy[m.Field]]] = defaultdict(list)
        self.constants: dict[str, Lazy[m.Named]] = linked.names.space(THING)
        # The read-only variables that stand for `linked.varied`, and for constants made from those.
        self.dials: dict[str, m.Field] = {}
        # Those, and the fields whose start is made from them; and how often any has been read for a constant.
        self.varying: list[m.Field] = []
        self.varying_reads = 0
        self.evaluator = Constants(self.start_of)
        # Values without parameters; then all that is called with brackets.
        self.figures: dict[str, Lazy[m.Routine]] = linked.names.space(THING)
        self.callables: dict[str, Lazy[m.Routine]] = linked.names.space(CALL)
        self.defaults: dict[m.Routine, dict[str, m.Expr]] = defaultdict(dict)
        self.actions: dict[m.Routine, m.Action] = {}
        self.windows: dict[str, m.Window] = linked.names.space(Family("row", "Window"))
        self.choice_names: set[str] = set()
        self.decides: dict[str, list[tuple[s.Declaration, s.Tactic]]] = defaultdict(list)
        self.routines: list[m.Routine] = []
        self.bodies: dict[m.Routine, m.Block] = {}
        self.clauses: dict[m.Routine, list[m.Clause]] = defaultdict(list)
        self.beliefs: dict[m.Routine, list[m.Clause]] = defaultdict(list)
        self.mentions: dict[tuple[Table, int], Span] = {}
        # The lines of the strategies as written, and as checked for windows.
        self.strategy: list[s.Tactic] = []
        self.tactics: list[m.Tactic] = []
        self.has_strategy = False
        self.openings: list[Opening] = []
        self.asks_who_knows = False
        self.suppositions: list[m.Supposing] = []
        # For each history, the fingerprint of the position as it stands.
        self.histories: dict[m.Field, Lazy[m.Expr]] = {}
        self.switches = Switches(linked)

    def lazy(self, name: Word, compute: Callable[[], T]) -> Lazy[T]:
        return Lazy(name, self.report, compute)

    def unknown(self, name: Word, message: str, known: Iterable[str], hint: str) -> ScenarioError:
        self.watcher.missed(name, known)
        if name in self.linked.lost_names:
            return ScenarioError()
        for sides in s.each(s.Roster, self.linked.written) if name not in self.rows else ():
            if sides.up_to and name in sides.names:
                message = f"'up to {sides.up_to.span.text}' leaves the side '{name}' out of this set-up."
                hint = f"Name it only under: when {sides.up_to.span.text} >= {sides.names.index(name) + 1}"
                return error("unknown-name", name.span, message, hint)
        if omission := self.linked.omissions.of(name):
            return omission
        if module := self.linked.library_module(name):
            self.linked.lost_names.add(name)
            return error(
                "unknown-name", name.span, message, f'The standard library has it. Add: use "{module}"'
            )
        return error("unknown-name", name.span, message, suggest(name, known, hint))

    def require_bound(self, node: Node, low: int, high: int) -> None:
        """What a schema asks of a figure in digits, it asks of one that is worked out."""
        bound = self.linked.bounds.get(node)
        if bound and (problem := bound.broken_by(low, high, node.span)):
            raise problem

    def table(self, name: Word) -> Table:
        if name not in self.tables:
            hint = "The game must declare it with 'table', 'grid' or 'piece', or use a type such as 0..10."
            known = [*self.tables, "number", "text"]
            if omission := None if name in self.linked.lost_names else self.linked.omissions.of(name):
                raise omission
            problem = self.unknown(name, f"There is no table '{name}'.", known, habits.for_type(name) or hint)
            self.linked.lost_names.add(name)
            raise problem
        self.watcher.found(name, "table")
        return self.tables[name]

    def sized(self, table: Table) -> Table:
        if table in self.sizes:
            self.sizes[table].get()
        return table

    def row_name(self, table: Table, name: str) -> str:
        """What the row of this table that a word means is known as."""
        return self.linked.names.meant(Family("row", table.name), name)

    def field(self, table: Table, name: Word) -> m.Field:
        fields = self.fields[table]
        if name not in fields:
            hint = f"Its fields are {', '.join(fields)}." if fields else _NO_FIELDS.format(table.name, name)
            if name in self.callables:
                raise error(
                    "unknown-name", name.span, f"'{name}' is not a field.", f"Write {name}(...) to use it."
                )
            raise self.unknown(name, f"{table.name} has no field '{name}'.", fields, hint)
        self.watcher.found(name, "field", table)
        return fields[name].get()

    def start_of(self, stored: m.Field, indices: tuple[int, ...]) -> m.Constant:
        if stored in self.contents:
            self.contents[stored].get()
        self.varying_reads += stored in self.varying
        if stored.drawn and self.drawings:
            self.drawings.get()
        return stored.cells.get(indices, 0 if stored.start is None else stored.start)

    def define(self, routine: m.Routine, *body: m.Statement) -> m.Routine:
        self.bodies[routine] = body
        return routine

    def definition(self, routine: m.Routine) -> m.Definition:
        """As far as it has been checked."""
        clauses, beliefs = self.clauses.get(routine, ()), self.beliefs.get(routine, ())
        return m.Definition(self.bodies.get(routine, ()), tuple(clauses), tuple(beliefs))

    def window(self, name: Word) -> m.Window:
        if name not in self.windows:
            hint = f"Declare it with: window {name}"
            if name in self.callables:
                hint = "That is no window. An action is offered through the window after its 'during'."
            raise self.unknown(name, f"There is no window '{name}'.", self.windows, hint)
        self.watcher.found(name, "row", self.tables["Window"])
        return self.windows[name]

    @property
    def sides(self) -> Table:
        return self.tables["Side"]
