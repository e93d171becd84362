"""Resolves a name, a field or a key."""

from dataclasses import replace

from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.nodes import Node, Word
from scenarist.front.typecheck import expressions, habits
from scenarist.front.typecheck.coercion import implied, mismatch
from scenarist.front.typecheck.constants import narrowed
from scenarist.front.typecheck.scope import Scope
from scenarist.front.typecheck.symbols import Symbols
from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.make import local
from scenarist.language.places import SHORTEST_NUMBER
from scenarist.language.types import NUMBER, TRUTH, Collection, Number, Ref, SetOf, Table, Type, table_of
from scenarist.support.diagnostics import ScenarioError, Span, error, listing, suggest

_MOST_ROWS_LISTED = 8
_TEST_NAMES = {op.name: op for op in (ops.DECIDING, ops.GAME_OVER, ops.DICE_LEFT)}


def is_thing(scope: Scope, name: str) -> bool:
    symbols = scope.symbols
    return any(
        name in group for group in (scope.names, symbols.constants, symbols.figures, symbols.fields[None])
    )


def rows_called(symbols: Symbols, name: str, squares: bool = True) -> dict[Table, int]:
    """The row of that name in each table that has one, the nearest first."""
    found = dict(symbols.rows.get(name, {}))
    if (meant := symbols.linked.names.rows(name)) is not None:
        rows = ((owner, symbols.rows.get(known, {})) for owner, known in meant)
        found = {table: row for owner, homes in rows for table, row in homes.items() if table.name == owner}
    if squares and name[-1].isdigit():
        for grid, size in symbols.sizes.items():
            if grid.kind == "grid" and not size.is_started and name not in symbols.constants:
                size.get()
            if grid.kind == "grid" and name in grid.rows:
                found[grid] = grid.rows.index(name) + 1
    return found


def is_known(scope: Scope, name: str) -> bool:
    return is_thing(scope, name) or bool(rows_called(scope.symbols, name))


def possible_rows(scope: Scope, node: Node) -> dict[Table, int]:
    if isinstance(node, s.Name) and not is_thing(scope, node.word):
        return rows_called(scope.symbols, node.word)
    if isinstance(node, s.Number) and _is_written_as_a_place(node.digits):
        return numbered_rows(scope.symbols, node.digits)
    return {}


def _is_written_as_a_place(digits: str) -> bool:
    return len(digits) >= SHORTEST_NUMBER and digits[0] == "0"


def _numbered_grids(symbols: Symbols) -> list[Table]:
    return [grid for grid in symbols.sizes if grid.numbered]


def numbered_rows(symbols: Symbols, digits: str) -> dict[Table, int]:
    grids = map(symbols.sized, _numbered_grids(symbols))
    return {grid: grid.rows.index(digits) + 1 for grid in grids if digits in grid.rows}


def numbered_place(scope: Scope, digits: Word, hint: Type | None) -> m.Expr | None:
    """Figures name a place where one is wanted; and with a leading 0, wherever a number is not."""
    symbols, wanted = scope.symbols, table_of(hint)
    if wanted is not None and wanted.numbered:
        grids = [wanted]
    elif _is_written_as_a_place(digits) and not isinstance(hint, Number):
        grids = list(numbered_rows(symbols, digits)) or _numbered_grids(symbols)[:1]
    else:
        return None
    if not grids:
        return None
    if len(grids) > 1:
        advice = f"Look it up by its column and row, as in {grids[0].name}(3, 4)."
        raise error("ambiguous", digits.span, f"More than one grid has a place {digits}.", advice)
    rows = symbols.sized(grids[0]).rows
    # A spreadsheet drops the leading 0.
    if rows and (name := digits.zfill(len(rows[0]))) in rows:
        return _row(scope, grids[0], rows.index(name) + 1, digits.span)
    if len(digits) < SHORTEST_NUMBER - 1 or not rows:
        return None
    advice = f"They run from {rows[0]} to {rows[-1]}: the column comes first, and then the row."
    raise error("unknown-name", digits.span, f"There is no {grids[0].name} numbered {digits}.", advice)


def is_vague(scope: Scope, node: Node) -> bool:
    """Whether an expression needs its surroundings to tell which table it means."""
    if isinstance(node, s.List):
        return all(is_vague(scope, item) for item in node.items)
    if isinstance(node, s.Number):
        return len(node.digits) >= SHORTEST_NUMBER and bool(_numbered_grids(scope.symbols))
    return node.kind == "none" or len(possible_rows(scope, node)) > 1


def name(scope: Scope, word: Word, hint: Type | None) -> m.Expr:
    symbols, span = scope.symbols, word.span
    symbols.watcher.name(scope, word, hint)
    if word in scope.names:
        variable = scope.names[word]
        if variable is None:
            raise ScenarioError
        return local(variable, span)
    wanted = table_of(hint)
    if wanted is not None and wanted.kind == "grid":
        symbols.sized(wanted)
    rows = rows_called(symbols, word)
    if word in symbols.constants:
        known = symbols.constants[word].get()
        if dial := symbols.dials.get(known.name):
            return _read(dial, [], span)
        return m.Named(known.type, span, known.value, known.name, known.formula)
    if word in symbols.fields[None]:
        return _read(symbols.fields[None][word].get(), [], span)
    if word in symbols.figures:
        routine = symbols.figures[word].get()
        assert routine.result is not None
        return m.Call(routine.result, span, routine, ())
    if word in symbols.tables and wanted not in rows:
        table = symbols.sized(symbols.table(word))
        return m.Everything(SetOf(table), span, table)
    if rows:
        table = _which(symbols, word, rows, wanted)
        symbols.watcher.found(word, "row", table)
        return _row(scope, table, rows[table], span)
    if word == "viewer":
        return m.Builtin(Ref(symbols.sides, optional=True), span, ops.VIEWER, ())
    if scope.in_test and word in _TEST_NAMES:
        kinds: dict[str, Type] = {"deciding": Ref(symbols.sides, optional=True), "game_over": TRUTH}
        return m.Builtin(kinds.get(word, NUMBER), span, _TEST_NAMES[word], ())
    raise _unknown(scope, word, wanted)


def require_declared(scope: Scope, word: Word) -> None:
    """Giving a name a figure does not declare it, as it does in some languages."""
    symbols = scope.symbols
    if is_known(scope, word) or word in symbols.tables or word in symbols.callables or word[-1].isdigit():
        return
    symbols.watcher.name(scope, word, None)
    hint = f"Start with 'let {word} = ...' for a name in this block, or declare a 'var {word}' that lasts."
    owners = [table.name for table, fields in symbols.fields.items() if table and word in fields]
    if owners:
        hint = f"It is a field of {owners[0]}. Say whose, as in {owners[0].lower()}.{word}"
    known = [*scope.names, *symbols.fields[None]]
    raise symbols.unknown(word, f"Nothing is called '{word}'.", known, hint)


def _row(scope: Scope, table: Table, number: int, span: Span) -> m.Const:
    if span.file in scope.symbols.linked.own and not scope.in_check:
        scope.symbols.mentions.setdefault((table, number), span)
    return m.Const(Ref(table), span, number)


def _which(symbols: Symbols, word: Word, rows: dict[Table, int], wanted: Table | None) -> Table:
    tables = list(rows)
    if wanted is not None:
        tables = (
            [t for t in tables if t is wanted] or [t for t in tables if implied(symbols, t, wanted)] or tables
        )
    if len(tables) > 1:
        spans = [table.row_spans[rows[table] - 1] if table.row_spans else table.span for table in tables]
        distances = [symbols.linked.names.distance(word, span) for span in spans]
        tables = [table for table, far in zip(tables, distances, strict=True) if far == min(distances)]
    if len(tables) > 1:
        choices = listing([f"{table.name}.{word}" for table in tables], "or")
        raise error("ambiguous", word.span, f"More than one table has a row '{word}'.", f"Write {choices}.")
    return tables[0]


def _unknown(scope: Scope, word: Word, wanted: Table | None) -> ScenarioError:
    symbols = scope.symbols
    if word in symbols.callables:
        return error("call", word.span, f"'{word}' must be called.", f"Write {word}(...), with its brackets.")
    if (
        any(grid.kind == "grid" and size.has_failed for grid, size in symbols.sizes.items())
        and word[-1].isdigit()
    ):
        return ScenarioError()
    things = [*scope.names, *symbols.constants, *symbols.figures, *symbols.fields[None], *symbols.tables]
    hint = None if wanted and wanted.kind == "grid" and word[-1].isdigit() else habits.for_name(word)
    message = f"There is no {wanted.name} called '{word}'." if wanted else f"Nothing is called '{word}'."
    if word.capitalize() in symbols.tables and word.islower():
        example = "'actor', which is the side that is acting" if word == "side" else "one by its name"
        hint = f"Give it a meaning first, as in 'for {word} in {word.capitalize()}', or write {example}."
    if hint is None and wanted is not None and 0 < len(wanted.rows) <= _MOST_ROWS_LISTED:
        hint = suggest(word, [*things, *wanted.rows], f"Choose from {listing(wanted.rows)}.")
    squares = [name for grid in symbols.sizes for name in grid.rows if name == word.lower()]
    known = [] if hint else [*things, *symbols.rows, *squares]
    return symbols.unknown(word, message, known, hint or "Check the spelling, or declare it.")


def attribute(scope: Scope, node: s.Attribute, keys: tuple[Node, ...] = ()) -> m.Expr:
    owner, word, symbols = node.owner, node.name, scope.symbols
    if isinstance(owner, s.Name) and owner.word in symbols.tables and not is_thing(scope, owner.word):
        table = symbols.sized(symbols.tables[owner.word])
        if (known := symbols.row_name(table, word)) in table.rows:
            symbols.watcher.found(owner.word, "table")
            symbols.watcher.found(word, "row", table)
            return _row(scope, table, table.rows.index(known) + 1, node.span)
        if not rows_called(symbols, owner.word):
            hint = f"To read a field, name one {table.name} before the dot."
            raise symbols.unknown(word, f"There is no {table.name} called '{word}'.", table.rows, hint)
    having = [table for table in possible_rows(scope, owner) if word in symbols.fields[table]]
    if isinstance(owner, s.Number):
        having = [grid for grid in _numbered_grids(symbols) if word in symbols.fields[grid]]
    row = expressions.expression(scope, owner, Ref(having[0]) if len(having) == 1 else None)
    if isinstance(row.type, Collection):
        message = f"This is {row.type}, but '.{word}' needs one row or piece."
        raise error("type", row.span, message, habits.for_field_of_many(owner.span.text, word))
    if not isinstance(row.type, Ref):
        raise mismatch(row, "one row or piece", f"'.{word}'")
    table = row.type.table
    if word not in symbols.fields[table]:
        for link in symbols.implied.get(table, []):
            target = table_of(link.get().type)
            if target is not None and word in symbols.fields[target]:
                row, table = m.Read(link.get().type, row.span, link.get(), (row,)), target
                break
    stored = symbols.field(table, word)
    return _read(stored, [row, *_keys(scope, stored, keys)], node.span)


def index(scope: Scope, node: s.Index) -> m.Expr:
    base, keys, symbols = node.base, node.keys, scope.symbols
    if isinstance(base, s.Name) and base.word not in scope.names and base.word in symbols.fields[None]:
        stored = symbols.fields[None][base.word].get()
        if stored.keys:
            symbols.watcher.found(base.word, "thing")
            return _read(stored, _keys(scope, stored, keys), node.span)
    if isinstance(base, s.Attribute):
        items = attribute(scope, base, keys)
        if isinstance(items, m.Read) and items.field.keys:
            return replace(items, span=node.span)
    else:
        items = expressions.expression(scope, base)
    if not isinstance(items.type, Collection) or len(keys) > 1:
        raise mismatch(items, "a list or set, and one position", "'[...]'")
    if keys[0].span.text == "0":
        raise error("range", keys[0].span, "There is no position 0.", "The first is at position 1.")
    place = expressions.typed(scope, keys[0], Number(), "a position")
    return narrowed(m.Builtin(items.type.element, node.span, ops.NTH, (items, place)))


def _keys(scope: Scope, stored: m.Field, keys: tuple[Node, ...]) -> list[m.Expr]:
    if len(keys) != len(stored.keys):
        return []
    return [
        expressions.typed(scope, key, Ref(table), f"a key of '{stored.name}'")
        for key, table in zip(keys, stored.keys, strict=True)
    ]


def _read(stored: m.Field, indices: list[m.Expr], span: Span) -> m.Read:
    if len(indices) != len(stored.axes):
        keys = ", ".join(table.name for table in stored.keys)
        message = f"'{stored.name}' has a value for each {keys}."
        raise error("type", span, message, f"Say which, as in {stored.name}[{keys.lower()}].")
    return m.Read(stored.type, span, stored, tuple(indices))
