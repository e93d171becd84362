"""Answers what a check may ask about the scenario's text. Every answer is a constant."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from scenarist.front.link.claims import CALL, THING
from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.nodes import Word
from scenarist.front.typecheck.arguments import matched
from scenarist.front.typecheck.symbols import Symbols
from scenarist.language import make, ops
from scenarist.language import tree as m
from scenarist.language.endings import exits
from scenarist.language.folding import folded, known
from scenarist.language.types import NUMBER, SetOf, Table, table_of
from scenarist.support.diagnostics import Span, error

_OF_TABLES = ("declared", "mentioned", "named_in_endings", "drawn_here")
NAMES = (*_OF_TABLES, "threshold", "changed", "changed_here", "called_here")


class Questions:
    """For use once everything but the checks has been checked."""

    def __init__(self, symbols: Symbols) -> None:
        self._symbols, self._own = symbols, symbols.linked.own

    def answer(self, node: s.Call) -> m.Const:
        asked, argument = node.name, matched(node, ["name"], ["name"])["name"]
        if not isinstance(argument, s.Name):
            example = "Side" if asked in _OF_TABLES else "score"
            raise error("call", argument.span, f"'{asked}' takes a bare name.", f"Write {asked}({example}).")
        name = argument.word
        if asked in _OF_TABLES:
            table = self._symbols.sized(self._symbols.table(name))
            rows = {
                "declared": self._declared,
                "mentioned": self._mentioned,
                "named_in_endings": self._in_endings,
                "drawn_here": self._drawn,
            }
            return m.Const(SetOf(table), node.span, tuple(sorted(set(rows[asked](table)))))
        meanings = self._meanings(name)
        if asked == "changed":
            return make.truth(bool(self._changes(name, meanings)), node.span)
        if asked == "changed_here":
            changes = set(self._changes(name, meanings)) - self._keys
            return make.truth(any(span.file in self._own for span in changes), node.span)
        if asked == "called_here":
            called = (part.routine for part in self._own_parts if isinstance(part, m.Call))
            return make.truth(any(routine in meanings for routine in called), node.span)
        figure, span = max(self._thresholds(meanings), key=lambda one: one[0], default=(0, node.span))
        return m.Const(NUMBER, span, figure)

    def _meanings(self, name: Word) -> list[object]:
        symbols = self._symbols
        groups = (symbols.constants, symbols.fields[None], symbols.figures, symbols.callables)
        if found := [group[name].get() for group in groups if name in group]:
            return list(found)
        known = [known for group in groups for known in group]
        raise symbols.unknown(name, f"Nothing is called '{name}'.", known, "Name a value or a variable.")

    def _changes(self, name: str, meanings: list[object]) -> list[Span]:
        clauses = [
            c.span
            for meaning in meanings
            if isinstance(meaning, m.Routine)
            for c in self._symbols.clauses.get(meaning, ())
        ]
        alike = (declared for declared in self._rewrites if declared.name == name)
        meant = self._symbols.linked.names.meant
        return clauses + [
            d.span for d in alike if d.name and all(meant(f, d.name) == meant(f, name) for f in (THING, CALL))
        ]

    @cached_property
    def _rewrites(self) -> list[s.Declaration]:
        return [
            declared
            for declared in self._symbols.linked.written
            if declared.replace or (isinstance(declared, s.Setting) and not declared.field)
        ]

    @cached_property
    def _keys(self) -> set[Span]:
        """Where the keys of spells and forces stand. Each is a clause, though the author wrote no rule."""
        declarations = self._symbols.linked.declarations
        return {c.span for declared in declarations for c in declared.clauses if c.key}

    def _declared(self, table: Table) -> Iterable[int]:
        return [row for row, span in enumerate(table.row_spans, 1) if span.file in self._own]

    def _drawn(self, table: Table) -> Iterator[int]:
        for stored in self._symbols.contents:
            if stored.drawn and stored.table is table:
                yield from (at[0] for at, span in stored.written.items() if span.file in self._own)

    def _mentioned(self, table: Table) -> Iterable[int]:
        """Leaves out a row named only where this set-up never looks, as in `a if variant else b`."""
        used = {row for part in self._own_parts for row in _rows(part, table)}
        for stored in self._symbols.contents:
            if table_of(stored.type) is table:
                cells = [stored.cells[at] for at, span in stored.written.items() if span.file in self._own]
                for cell in [*cells, stored.start or 0]:
                    used.update(_rows(m.Const(stored.type, stored.span, cell), table))
        return [row for row in used if (table, row) in self._symbols.mentions]

    @cached_property
    def _own_parts(self) -> list[m.Part]:
        symbols, parts = self._symbols, list[m.Part | None]()
        for routine in symbols.routines:
            parts += [step for step in symbols.bodies.get(routine, ()) if step.span.file in self._own]
            for clause in symbols.clauses.get(routine, ()):
                if clause.span.file in self._own and not m.is_no(known(clause.when) or clause.when):
                    parts += [clause.when, clause.value, *clause.body]
        for routine, action in symbols.actions.items():
            parts += [*action.domains, *action.requirements] if routine.span.file in self._own else []
        return list(_live(parts))

    @cached_property
    def _ending_parts(self) -> list[tuple[m.Part, Span]]:
        """All that the endings test, each with the nearest place in the ending's own file that leads to it.

        Of the values that they call, the target's own and those without parameters are looked into.
        """
        parts, seen = list[tuple[m.Part, Span]](), set[m.Routine]()

        def gather(wholes: Iterable[m.Part | None], outer: Span) -> None:
            for part in _live(wholes):
                span = part.span if part.span.file is outer.file else outer
                parts.append((part, span))
                routine = part.routine if isinstance(part, m.Call) and part.routine not in seen else None
                if routine and (not routine.parameters or routine.span.file in self._own):
                    seen.add(routine)
                    gather(self._symbols.bodies.get(routine, ()), span)

        for one in exits(self._symbols.routines, self._symbols.definition):
            gather([*one.guards, one.winners, one.measure], one.span)
        return parts

    def _in_endings(self, table: Table) -> Iterator[int]:
        for part, span in self._ending_parts:
            for row in _rows(part, table):
                if span.file in self._own and span.text == table.rows[row - 1]:
                    self._symbols.mentions[table, row] = span
                yield row

    def _thresholds(self, meanings: list[object]) -> Iterator[tuple[int, Span]]:
        for part, span in self._ending_parts:
            if not isinstance(part, m.Binary):
                continue
            for measure, figure, sign in ((part.left, part.right, ">"), (part.right, part.left, "<")):
                is_asked = part.operator in (sign, f"{sign}=", "==") and _measured(measure) in meanings
                if is_asked and isinstance(figure, m.Const) and isinstance(figure.value, int):
                    yield figure.value + (part.operator == sign), span


def _live(parts: Iterable[m.Part | None]) -> Iterator[m.Part]:
    """These and all their parts, but for the branches that a constant rules out."""
    return m.walk(*(folded(part) for part in parts if part is not None))


def _rows(part: m.Part, table: Table) -> list[int]:
    if not isinstance(part, m.Const) or table_of(part.type) is not table or isinstance(part.value, str):
        return []
    return [row for row in (part.value if isinstance(part.value, tuple) else [part.value]) if row]


def _measured(measure: m.Expr) -> object:
    """The value or variable that is read, counted or summed."""
    match measure:
        case m.Call():
            return measure.routine
        case m.Read():
            return measure.field
        case m.Builtin(op=ops.COUNT | ops.SUM, arguments=[inner]) | m.Convert(value=inner):
            return _measured(inner)
        case m.Query(each=m.Expr() as inner):
            return _measured(inner)
    return None
