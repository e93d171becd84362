"""Rewrites sides, windows, spells, forces and the board as tables and rules.

A key such as `cost: 2` becomes a modifier of the value `spell_cost`, for that one row. Such a
clause has a `subject`, and uses the parameter names of what it attaches to.
"""

from collections.abc import Iterable, Iterator

from scenarist.front.link.setup import Settings
from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.bounds import bounded
from scenarist.front.syntax.nodes import Node, Word, word
from scenarist.language.make import unqualified
from scenarist.support.diagnostics import Span, error

OF_THE_BOARD = ("Slot", "board_columns", "board_rows")


def _extension(table: str, span: Span, rows: Iterable[s.Row]) -> s.Table:
    return s.Table(span, kind="extension", name=word(table, span), rows=tuple(rows))


def _row(name: Word, **cells: Node) -> s.Row:
    return s.Row(name.span, {"name": s.Name(name.span, name), **cells})


def _sets(prefix: str, key: Word, subject: tuple[Node, ...], value: Node) -> s.Clause:
    on = word(f"{prefix}_{key}".replace(" ", "_"), key.span)
    return s.Modify(key.span, on=on, key=key, subject=subject, operator=word("=", key.span), by=value)


def _rule(declared: s.Declaration, clauses: list[s.Clause]) -> s.Rule:
    return s.Rule(declared.span, kind="rule", name=declared.name, clauses=(*clauses, *declared.clauses))


def _row_of(table: str, name: Word) -> Node:
    return s.Attribute(name.span, s.Name(name.span, word(table, name.span)), name)


def chosen(option: s.Option, value: Node) -> s.Const:
    return s.Const(option.span, name=option.name, is_=value, values=option.values)


def rows(declared: s.Side | s.Roster, settings: Settings | None) -> s.Table:
    """Sides or windows. Without `settings`, all that it names."""
    if isinstance(declared, s.Side):
        return _extension("Side", declared.span, [_side(declared)])
    names = declared.names
    if declared.kind == "windows":
        return _extension("Window", declared.span, map(_row, names))
    if settings and declared.up_to:
        most = settings.before_seating(declared.up_to)
        if not isinstance(most, int) or most > len(names):
            message = f"This asks for {most} sides, but names only {len(names)}."
            raise error("sides", declared.up_to.span, message, "Name enough sides for the most players.")
        for node, bound in bounded(declared):
            if problem := bound.broken_by(most, most, node.span):
                raise problem
        names = names[:most]
    return _extension("Side", declared.span, (_row(name, player=_row_of("Side", name)) for name in names))


def _side(side: s.Side) -> s.Row:
    player = side.played_by or side.name
    row = _row(
        side.name, player=s.Atom(player.span, "none") if player == "nobody" else _row_of("Side", player)
    )
    for given in side.fields:
        assert given.name is not None
        if given.name in row.cells:
            hint = "Give each field once; 'played by' sets the player."
            raise error("duplicate", given.name.span, f"'{given.name}' is given twice.", hint)
        row.cells[given.name] = given.is_
    return row


def require_seated_players(sides: tuple[s.Side, ...]) -> None:
    seatless = {side.name for side in sides if side.played_by not in (None, side.name)}
    for side in sides:
        if (player := side.played_by) and player in seatless:
            message = f"'{player}' has no seat of its own, so it cannot play '{side.name}'."
            raise error("sides", player.span, message, "Name a side that has no 'played by', or 'nobody'.")


def _row_name(rule: s.Rule) -> Word:
    assert rule.name is not None
    return word(unqualified(rule.name), rule.name.span)


def spell_row(declared: s.Rule) -> s.Table:
    return _extension("Spell", declared.span, [_row(_row_name(declared))])


def spell(declared: s.Rule) -> s.Rule:
    subject, clauses = (_row_of("Spell", _row_name(declared)),), list[s.Clause]()
    for key, value in declared.keys.items():
        span = value.span
        if key == "target":
            absent, on = (
                s.Unary(span, "negation", s.Unary(span, "has_any", value)),
                word("spell_when", key.span),
            )
            clauses.append(s.Ban(key.span, kind="forbid", on=on, key=key, subject=subject, when=absent))
        elif key == "effect":
            steps = value.steps if isinstance(value, s.Block) else (s.Command(span, "perform", value),)
            if target := declared.keys.get(word("target", span)):
                steps = (
                    s.Question(target.span, s.Name(target.span, word("actor", target.span)), target),
                    *steps,
                )
            on, body = word("spell_effect", key.span), s.Block(span, steps)
            clauses.append(s.Hook(key.span, moment="instead of", on=on, key=key, subject=subject, body=body))
        else:
            clauses.append(_sets("spell", key, subject, value))
    return _rule(declared, clauses)


def strategy(declared: s.Strategy) -> Iterator[s.Declaration]:
    """Its modifiers become a rule with no name, which nothing lists, counts or mutates."""
    yield declared
    if steering := s.each(s.Modify, declared.tactics):
        yield s.Rule(declared.span, kind="rule", clauses=steering, steers=True)


def forces(
    declared: s.Rule, seats: list[Word], sides: list[Word], settings: Settings
) -> Iterator[s.Declaration]:
    owners = [
        word(side, written.span)
        for written in declared.sides
        for side in (seats if written == "everyone" else settings.sides_called(written, sides))
    ]
    subject: tuple[Node, ...] = ()
    for side in owners:
        if not declared.name:
            name = word(f"{side}_force", side.span)
        elif declared.sides == (side,):
            name = _row_name(declared)
        else:
            name = word(f"{_row_name(declared)}_{side}", side.span)
        subject += (force := _row_of("Force", name),)
        yield _extension("Force", declared.span, [_row(name, side=s.Name(side.span, side))])
        units = (
            s.Row(row.span, _row(word(f"{name} {place}", row.span), force=force).cells | row.cells)
            for place, row in enumerate(declared.rows, 1)
        )
        yield _extension("Unit", declared.span, units)
    yield _rule(declared, [_sets("force", key, subject, value) for key, value in declared.keys.items()])


def board(declared: s.Board) -> Iterator[s.Declaration]:
    rows, span = declared.rows, declared.span
    for row in rows:
        if len(row) != len(rows[0]):
            message = f"This row of the board has {len(row)} slots, but the first has {len(rows[0])}."
            raise error("table", row[0].span, message, "Add an empty cell for each empty slot.")
    axes = []
    for axis, size in (("column", len(rows[0])), ("row", len(rows))):
        yield s.Const(span, name=word(f"board_{axis}s", span), is_=s.number(span, size))
        extent = s.RangeType(span, "range_type", s.number(span, 1), s.number(span, size))
        axes.append(s.Stored(span, kind="column", name=word(axis, span), type=extent))
    yield s.Table(span, kind="grid", name=word("Slot", span), columns=tuple(axes))
    clauses = []
    for y, row in enumerate(rows, 1):
        for x, cell in enumerate(row, 1):
            figures = tuple(s.Argument(cell.span, None, s.number(cell.span, n)) for n in (x, y))
            slot = s.Call(cell.span, "call", word("Slot", cell.span), figures)
            for key, value in cell.entries().items():
                if isinstance(value, Node):
                    clauses.append(_sets("slot", word(key, value.span), (slot,), value))
    yield _rule(declared, clauses)
