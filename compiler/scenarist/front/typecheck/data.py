"""Declares a game's tables, rows, fields and constants."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from math import prod
from typing import Literal, TypeVar

from scenarist.front.link import sugar
from scenarist.front.link.claims import Family
from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.cell_text import once_each, sheet_headings
from scenarist.front.syntax.nodes import Node, Word, word
from scenarist.front.syntax.row_names import name_from, words_of
from scenarist.front.typecheck import drawings, expressions, histories, names, type_syntax
from scenarist.front.typecheck.cells import Cells, column_called, unread_columns
from scenarist.front.typecheck.coercion import coerce
from scenarist.front.typecheck.constants import too_early
from scenarist.front.typecheck.scope import pure_scope
from scenarist.front.typecheck.symbols import Lazy, Symbols
from scenarist.language import make
from scenarist.language import tree as m
from scenarist.language.ops import Members
from scenarist.language.places import in_order, place_name
from scenarist.language.types import (
    EMPTY,
    NONE,
    TEXT,
    TRUTH,
    ListOf,
    Number,
    Ref,
    SetOf,
    Table,
    Type,
    widened,
)
from scenarist.support.diagnostics import Span, closest, error, suggest
from scenarist.support.limits import MOST_CELLS, MOST_ROWS, MOST_SIDES

T = TypeVar("T")
_FLAGS = ("hidden", "clamped", "drawn", "implied")


class Data:
    def __init__(self, symbols: Symbols) -> None:
        self._symbols = symbols
        self._row_spans: dict[tuple[Table, str], Span] = {}
        # What each row gives for each field, before it is worked out.
        self._cells: dict[tuple[Table, str], dict[int, Node]] = defaultdict(dict)
        self._numbers: dict[int, tuple[Table, int]] = {}
        self._columns: list[tuple[Table, Word]] = []
        self._values = 0
        # What each table's `rows`, `row_spans` and `titles` show, while they are filled in.
        self._growing: dict[Table, tuple[list[str], list[Span], dict[int, str]]] = {}
        self._reader = Cells(symbols)
        self.option_types: dict[str, Type | None] = {}
        self.traits: list[tuple[m.Field, Node]] = []

    def declare_names(self, declarations: list[s.Declaration]) -> None:
        self._each(s.each(s.Table, declarations, "table", "grid", "piece"), self._table)
        self._each(s.each(s.Table, declarations, "table", "extension"), self._rows)
        self._each(s.each(s.Stored, declarations), self._stored)
        self._each([one for one in declarations if isinstance(one, s.Const | s.Option)], self._constant)

    def _each(self, declarations: Iterable[T], step: Callable[[T], object]) -> None:
        for declared in declarations:
            with self._symbols.report.recovering():
                step(declared)

    def declare(self, declarations: list[s.Declaration]) -> None:
        symbols = self._symbols
        self.declare_names(declarations)
        self._each(s.each(s.Table, declarations), self._cells_of)
        self._each(s.each(s.Setting, declarations), self._setting)
        if drawn := [one for one in s.each(s.Drawing, declarations) if symbols.watcher.wants(one.span)]:
            symbols.drawings = symbols.lazy(
                drawn[0].of, partial(self._each, drawn, partial(drawings.draw, symbols))
            )
        for name in symbols.tables["Window"].rows:
            symbols.windows[name] = m.Window(name, self._row_spans[symbols.tables["Window"], name])

    def complete(self, declarations: list[s.Declaration]) -> list[m.Field]:
        """Works out everything that was declared, so that unused errors are found too."""
        symbols, fields = self._symbols, []
        self._each(symbols.sizes.values(), Lazy.get)
        for group in list(symbols.fields.values()):
            for lazy in group.values():
                with symbols.report.recovering():
                    fields.append(lazy.get())
                    symbols.contents[fields[-1]].get()
        self._each(symbols.constants.values(), Lazy.get)
        for table, column in self._columns:
            with symbols.report.recovering():
                if symbols.field(table, column).keys:
                    message = f"'{column}' has keys, so one cell cannot fill it."
                    raise error("table", column.span, message, "Fill it in a procedure or with a drawing.")
        if symbols.drawings:
            symbols.drawings.get()
        self._each(s.each(s.Condition, declarations), self._condition)
        self._each(fields, self._require_start)
        self._check_names()
        return [*fields, *symbols.dials.values()]

    def _condition(self, declared: s.Condition) -> None:
        """The linker had only an outline of the game to go by."""
        if type_syntax.known(self._symbols, declared.when, TRUTH, "'when'").value != declared.holds:
            raise too_early(declared.when.span)

    def _new_table(self, name: str, span: Span, kind: Literal["table", "grid", "piece"]) -> Table:
        contents = list[str](), list[Span](), dict[int, str]()
        self._growing[table := Table(name, span, kind, *contents)] = contents
        return table

    def _table(self, declared: s.Table) -> None:
        assert declared.kind != "extension"
        symbols, name = self._symbols, declared.name
        table = symbols.tables[name] = self._new_table(str(name), name.span, declared.kind)
        _complete(table, numbered=bool(declared.numbered))
        if table.kind != "table":
            fill = self._grid if table.kind == "grid" else self._piece
            symbols.sizes[table] = symbols.lazy(name, partial(fill, table, declared))
        self._each(declared.columns + declared.fields, partial(self._add_field, table))

    def _piece(self, table: Table, declared: s.Table) -> None:
        assert declared.up_to is not None
        limit = Number(self._symbols.linked.bounds[declared.up_to].least or 0, MOST_ROWS)
        _complete(
            table, most=type_syntax.known_number(self._symbols, declared.up_to, "a number of pieces", limit)
        )

    def _grid(self, table: Table, declared: s.Table) -> None:
        symbols, columns = self._symbols, declared.columns
        kinds = [type_syntax.resolve(symbols, column.type) for column in columns]
        axes = tuple(kind for kind in kinds if isinstance(kind, Number))
        if len(axes) != len(kinds) or len(axes) > 2:
            hint = "Write it like: grid Cell(column: 1..8, row: 1..8), or: grid Space(step: 0..40)"
            raise error("table", declared.name.span, "A grid takes one range or two.", hint)
        if declared.numbered and (len(axes) != 2 or min(axis.low for axis in axes) < 0):
            message = "A numbered grid takes two ranges, with no figure below 0."
            raise error("table", declared.numbered.span, message, "Change the ranges, or remove the word.")
        rows, points = self._growing[table][0], dict[tuple[int, ...], int]()
        _complete(table, axes=axes, points=points)
        ranges = [range(axis.low, axis.high + 1, axis.step) for axis in axes]
        if (places := prod(map(len, ranges))) > MOST_ROWS:
            message = f"This grid has {places:,} places."
            raise error("limit", declared.name.span, message, f"The most is {MOST_ROWS:,}.")
        scope = pure_scope(symbols, "A grid")
        figures = [scope.declare(column.name, axis) for column, axis in zip(columns, axes, strict=True)]
        where = expressions.pure_condition(scope, declared.where, declared.span)
        for point in in_order(table, ranges):
            if symbols.evaluator.of(where, dict(zip(figures, point, strict=True))).value:
                rows.append(place_name(table, point))
                points[point] = len(rows)

    def _rows(self, declared: s.Table) -> None:
        symbols = self._symbols
        table = symbols.table(declared.name)
        if table.kind != "table":
            message = f"{table.name} is a {table.kind}, which takes no named rows."
            raise error("table", declared.name.span, message, "Add a 'field' to it instead.")
        with once_each(symbols.report) as report:
            for row in declared.rows:
                with report.recovering():
                    self._numbers[id(row)] = table, self._add_row(table, row.cells.get("name"), row.span)

    def _cells_of(self, declared: s.Table) -> None:
        """Comes after the fields, which a heading need not spell exactly."""
        rows = [row for row in declared.rows if id(row) in self._numbers]
        if not rows:
            return
        table = self._numbers[id(rows[0])][0]
        fields, headings = self._symbols.fields[table], sheet_headings(declared)
        unread = unread_columns(headings, fields)
        if headings and unread == headings:
            hint = f"The heading row names them, from: {', '.join(['name', *fields])}."
            raise error("table", headings[0].span, f"None of these is a column of {table.name}.", hint)
        for row in rows:
            number = self._numbers[id(row)][1]
            for written, cell in row.cells.items():
                if written != "name" and written not in unread:
                    heading = written if isinstance(written, Word) else word(written, cell.span)
                    column = self._column(table, column_called(heading, fields))
                    if column not in fields and "name" not in row.cells and closest(column, ["name"]):
                        message = f"{table.name} has no field '{column}'."
                        raise error("unknown-name", heading.span, message, "Did you mean 'name'?")
                    if number in self._cells[table, column]:
                        raise error("table", heading.span, f"The column '{column}' comes twice.", "Keep one.")
                    self._give(table, column, number, cell)

    def _add_row(self, table: Table, cell: Node | None, line: Span) -> int:
        """A row with no name is numbered. One named in words has them as its title."""
        span, title = (line, "") if cell is None else (cell.span, None)
        if isinstance(cell, s.Name):
            name = str(cell.word)
        elif cell is None or (cell.kind in ("text", "number") and (title := words_of(cell))):
            name = name_from(title or "", table.name, len(table.rows) + 1)
        else:
            hint = "A name is one word of letters, digits and _, or any words in quotes."
            raise error("table", span, "This is not a name.", hint)
        name = str(self._symbols.row_name(table, word(name, span)))
        if (table, name) in self._row_spans:
            first = ("The first is here.", self._row_spans[table, name])
            made = f", the name that '{title}' makes" if title else ""
            raise error("duplicate", span, f"{table.name} already has '{name}'{made}.", "Rename one.", first)
        most = MOST_SIDES if table.name == "Side" else MOST_ROWS
        if len(table.rows) == most:
            raise error("limit", span, f"{table.name} has too many rows.", f"The most is {most:,}.")
        rows, spans, titles = self._growing[table]
        rows.append(name)
        spans.append(span)
        if title:
            titles[len(rows)] = title
        self._row_spans[table, name] = span
        self._symbols.rows[name][table] = len(table.rows)
        return len(table.rows)

    def _column(self, table: Table, name: Word) -> Word:
        return word(self._symbols.linked.names.meant(Family("field", table.name), name), name.span)

    def _give(self, table: Table, column: Word, row: int, cell: Node) -> None:
        self._cells[table, column][row] = cell
        if not self._columns or (table, column.span) != (self._columns[-1][0], self._columns[-1][1].span):
            self._columns.append((table, column))

    def _setting(self, declared: s.Setting) -> None:
        symbols, name, column = self._symbols, declared.name, declared.field
        assert column is not None
        for table, size in symbols.sizes.items():
            if column in symbols.fields[table]:
                size.get()
        rows = names.rows_called(symbols, name)
        if not rows:
            raise symbols.unknown(
                name, f"No table has a row '{name}'.", symbols.rows, "Name a row or a side."
            )
        table = next((table for table in rows if column in symbols.fields[table]), next(iter(rows)))
        self._give(table, self._column(table, column), rows[table], declared.to)

    def _stored(self, declared: s.Stored) -> None:
        self._add_field(self._symbols.table(declared.table) if declared.table else None, declared)

    def _add_field(self, table: Table | None, declared: s.Stored) -> None:
        symbols, name = self._symbols, declared.name
        fields = symbols.fields[table]
        if name in fields and not declared.replace:
            first = ("The first is here.", fields[name].name.span)
            raise error("duplicate", name.span, f"The field '{name}' is defined twice.", "Rename one.", first)
        fields[name] = symbols.lazy(name, partial(self._field, table, declared))
        if table is not None and any(trait.span.text == "implied" for trait in declared.traits):
            symbols.implied[table].append(fields[name])

    def _field(self, table: Table | None, declared: s.Stored) -> m.Field:
        symbols, name = self._symbols, declared.name
        keys = tuple(symbols.sized(symbols.table(key)) for key in declared.keys)
        history = declared.type if isinstance(declared.type, s.HistoryType) and not (table or keys) else None
        kind = histories.kept_as(symbols, history) if history else type_syntax.resolve(symbols, declared.type)
        traits = list[Node]()
        earlier: dict[str, Node] = {}
        for trait in declared.traits:
            with symbols.report.recovering():
                _require_new(trait, earlier)
                _require_apt(trait, kind, is_plain=table is not None and not keys)
                traits.append(trait)
        flags, seen_by = {flag.word for flag in s.each(s.Flag, traits)}, None
        if secrecy := next((t for t in traits if t.kind == "seen_by" or t.span.text == "hidden"), None):
            subject = (m.Variable("it", Ref(table)),) if table else ()
            title = f"who sees {table.name}.{name}" if table else f"who sees {name}"
            seen_by = m.Routine(title, secrecy.span, "value", subject, SetOf(symbols.sides))
        cells, written = dict[Members, m.Constant](), dict[Members, Span]()
        stored = m.Field(
            str(name),
            name.span,
            table,
            keys,
            kind,
            seen_by,
            "clamped" in flags,
            "drawn" in flags,
            None,
            cells,
            written,
            is_history=bool(history),
        )
        symbols.cells[stored] = cells, written
        if history:
            histories.declare(symbols, stored, declared, history)
        symbols.contents[stored] = symbols.lazy(name, partial(self._contents, stored, declared))
        self.traits += [(stored, trait) for trait in traits if trait.kind != "flag" or trait is secrecy]
        return stored

    def _contents(self, stored: m.Field, declared: s.Stored) -> None:
        reads = self._symbols.varying_reads
        self._fill(stored, declared)
        if self._symbols.varying_reads > reads:
            self._symbols.varying.append(stored)

    def _fill(self, stored: m.Field, declared: s.Stored) -> None:
        symbols, kind, table = self._symbols, stored.type, stored.table
        cells, (given, written) = 1, symbols.cells[stored]
        _complete(stored, start=0)
        for axis in stored.axes:
            cells *= symbols.sized(axis).size + 1
        if isinstance(kind, SetOf):
            cells *= symbols.sized(kind.table).size // 64 + 1
        cells *= kind.most + 1 if isinstance(kind, ListOf) else 1
        if self._values + cells > MOST_CELLS:
            message = f"With '{stored.name}', the game would hold more than {MOST_CELLS:,} values."
            raise error("limit", stored.span, message, "Use smaller tables, lists or fewer keys.")
        self._values += cells
        if declared.start:
            default = expressions.typed(
                pure_scope(symbols, "A constant"), declared.start, kind, f"'{stored.title}'"
            )
            _complete(stored, default=default, start=symbols.evaluator.of(default).value)
        else:
            _complete(stored, start=None if isinstance(kind, Ref) and not kind.optional else make.blank(kind))
        if table is None:
            return
        if table.kind == "grid" and declared.kind == "column":
            axis_number = list(symbols.fields[table]).index(stored.name)
            given |= {(row,): point[axis_number] for point, row in table.points.items()}
        if stored.name == "title" and kind == TEXT and not stored.keys:
            given |= {(row,): title for row, title in table.titles.items()}
        with once_each(symbols.report) as report:
            for row, cell in self._cells.get((table, stored.name), {}).items():
                given[row,], written[row,] = 0, cell.span
                with report.recovering():
                    given[row,] = figure = self._reader.content(cell, stored)
                    if isinstance(kind, Number) and isinstance(figure, int):
                        symbols.require_bound(cell, figure, figure)

    def _require_start(self, stored: m.Field) -> None:
        table = stored.table
        if stored.start is not None or not isinstance(stored.type, Ref) or stored.type.optional:
            return
        if table is None or stored.keys or table.kind == "grid":
            if table is None or len(stored.cells) < table.size or stored.keys:
                hint = "Give one with '=', or add 'or none' to its type."
                raise error("missing", stored.span, f"'{stored.name}' has nothing to start with.", hint)
        elif table.kind == "table":
            hint = f"Give it one, or give '{stored.title}' a default."
            with once_each(self._symbols.report, by_message=False) as report:
                for row, name in enumerate(table.rows, 1):
                    if (row,) not in stored.cells:
                        message = f"'{name}' needs its '{stored.name}', which is {stored.type}."
                        report.add(error("missing", self._row_spans[table, name], message, hint))

    def _constant(self, declared: s.Const | s.Option) -> None:
        symbols, name = self._symbols, declared.name
        kind = self.option_types[name] = self._option_type(declared)
        symbols.constants[name] = symbols.lazy(name, partial(self._constant_value, declared, kind))

    def _option_type(self, option: s.Const | s.Option) -> Type | None:
        """An option's words are rows of one table; new words make a table of their own."""
        values = option.values
        if not isinstance(values, s.List) or not values.items or s.each(s.Name, values.items) != values.items:
            return None
        symbols = self._symbols
        homes = [
            names.rows_called(symbols, item.word, squares=False) for item in s.each(s.Name, values.items)
        ]
        for table in homes[0]:
            if all(table in home for home in homes):
                return Ref(table)
        name = str(option.name)
        table = symbols.tables[f"option {name}"] = self._new_table(name, option.span, "table")
        for item in values.items:
            self._add_row(table, item, item.span)
        return Ref(table)

    def _constant_value(self, declared: s.Const | s.Option, kind: Type | None) -> m.Named:
        symbols, target = self._symbols, f"'{declared.name}'"
        # An option has no figure yet in an outline, since that may hang on other constants.
        if isinstance(declared, s.Option):
            declared = sugar.chosen(declared, symbols.linked.settings.as_node(declared))
        scope = pure_scope(symbols, "A constant")
        if declared.type:
            kind = type_syntax.resolve(symbols, declared.type)
        elif declared.was and kind is None:
            before = expressions.expression(scope, declared.was).type
            kind = None if before in (NONE, EMPTY) else widened(before)
        value = expressions.expression(scope, declared.is_, kind)
        kind = kind or expressions.within_limits(value.type)
        formula, name = coerce(symbols, value, kind, target), str(declared.name)
        found, settings = symbols.evaluator.of(formula), symbols.linked.settings
        is_chosen = name in settings.options or name in settings.variants
        if symbols.linked.varied and (held := self._dial_type(name, formula)):
            symbols.dials[name] = m.Field(name, declared.name.span, None, (), held, start=found.value)
            symbols.varying.append(symbols.dials[name])
        return m.Named(found.type, found.span, found.value, name, None if is_chosen else formula)

    def _dial_type(self, name: str, formula: m.Expr) -> Type | None:
        """What holds this constant for every value of the options that are varied, if it depends on them."""
        symbols, kind = self._symbols, expressions.within_limits(formula.type)
        if name in symbols.linked.varied and (option := symbols.linked.about["options"].get(name)):
            return Number(min(option["values"]), max(option["values"])) if isinstance(kind, Number) else kind
        reads = {part.field for part in m.walk(formula) if isinstance(part, m.Read)}
        return kind if kind != TEXT and reads & {*symbols.varying} else None

    def _check_names(self) -> None:
        symbols, source_of = self._symbols, self._symbols.linked.names.source_of
        for group in (symbols.constants, symbols.figures, symbols.fields[None]):
            for name, lazy in group.items():
                written = word(make.unqualified(name), lazy.name.span)
                for table, row in names.rows_called(symbols, written, squares=False).items():
                    if source_of(table.row_spans[row - 1]) is not source_of(written.span):
                        continue
                    other = (f"The {table.name} is here.", table.row_spans[row - 1])
                    message = f"'{name}' is also the name of {Ref(table)}."
                    symbols.report.add(error("duplicate", lazy.name.span, message, "Rename one.", other))


def _complete(symbol: Table | m.Field, **contents: object) -> None:
    """The one place where a symbol changes: what it holds may name it, so it had to be made first."""
    for name, value in contents.items():
        object.__setattr__(symbol, name, value)


def _require_apt(trait: Node, kind: Type, is_plain: bool) -> None:
    """`is_plain` is for a field of a table that has no keys."""
    flag = trait.word if isinstance(trait, s.Flag) else None
    if flag is not None and flag not in _FLAGS:
        hint = suggest(
            flag, _FLAGS, "Write seen by, hidden, clamped, reset after, reset before, implied or drawn."
        )
        raise error("syntax", trait.span, f"A field cannot be '{flag}'.", hint)
    fits = {"clamped": Number, "implied": Ref, "drawn": Ref}.get(flag or "", object)
    if not isinstance(kind, fits) or (flag == "implied" and not is_plain):
        needs = "a range of numbers" if flag == "clamped" else "a field that holds one row"
        raise error("type", trait.span, f"Only {needs} can be '{flag}'.", "Remove the word.")


def _require_new(trait: Node, earlier: dict[str, Node]) -> None:
    is_secrecy = trait.kind == "seen_by" or trait.span.text == "hidden"
    first = earlier.setdefault("secrecy" if is_secrecy else " ".join(trait.span.text.split()), trait)
    if first is not trait:
        message = "This says twice who sees it." if is_secrecy else f"'{trait.span.text}' is given twice."
        hint = "Keep one. For several sides, write: seen by [red, blue]" if is_secrecy else "Keep one."
        raise error("duplicate", trait.span, message, hint, ("The first is here.", first.span))
