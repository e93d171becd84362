"""Rewrites sides, windows, spells, forces and the board as tables and rules.

A key such as `cost: 2` becomes a modifier of the value `spell_cost`, for that one row. Such a
clause has a `subject`, and uses the parameter names of what it attaches to.
"""

from collections.abc import Iterator
from typing import Any

from scenarist.front.link.setup import Settings
from scenarist.front.syntax.bounds import bounded
from scenarist.front.syntax.nodes import Node, Record, Word, record, word
from scenarist.language.make import unqualified
from scenarist.support.diagnostics import Span, error

OF_THE_BOARD = ("Slot", "board_columns", "board_rows")


def _name(text: str, span: Span) -> Node:
    return Node("name", (word(text, span),), span)


def _number(figure: int, span: Span) -> Node:
    return Node("number", (word(str(figure), span),), span)


def _extension(table: str, span: Span, rows: list[Record]) -> Record:
    return record(span, kind="extension", name=word(table, span), rows=rows)


def _row(name: Word, **cells: Node) -> Record:
    return record(name.span, name=_name(name, name.span), **cells)


def _clause(kind: str, on: str, key: Word, subject: list[Node], **entries: Any) -> Record:
    target = word(on.replace(" ", "_"), key.span)
    return record(key.span, kind=kind, on=target, key=key, subject=subject, **entries)


def _sets(prefix: str, key: Word, subject: list[Node], value: Node) -> Record:
    return _clause("modify", f"{prefix}_{key}", key, subject, operator="=", by=value)


def _rule(declared: Record, clauses: list[Record]) -> Record:
    written = declared.get("clauses", [])
    return record(declared.span, kind="rule", name=declared.get("name"), clauses=clauses + written)


def _row_of(table: str, name: Word) -> Node:
    return Node("attribute", (_name(table, name.span), name), name.span)


def sides(declared: Record, settings: Settings | None) -> Record:
    """Without `settings`, all that it names."""
    if declared["kind"] == "sides":
        names = declared["names"]
        most = settings.before_seating(declared["up to"]) if settings and "up to" in declared else len(names)
        if not isinstance(most, int) or most > len(names):
            message = f"This asks for {most} sides, but names only {len(names)}."
            raise error("sides", declared["up to"].span, message, "Name enough sides for the most players.")
        for node, bound in bounded(declared):
            if problem := bound.broken_by(most, most, node.span):
                raise problem
        rows = [_row(name, player=_row_of("Side", name)) for name in names[:most]]
        return _extension("Side", declared.span, rows)
    player = declared.get("played by", declared["name"])
    row = _row(
        declared["name"],
        player=Node("none", (), player.span) if player == "nobody" else _row_of("Side", player),
    )
    for given in declared.get("fields", []):
        if given["name"] in row:
            hint = "Give each field once; 'played by' sets the player."
            raise error("duplicate", given["name"].span, f"'{given['name']}' is given twice.", hint)
        row[given["name"]] = given["is"]
    return _extension("Side", declared.span, [row])


def require_seated_players(sides: list[Record]) -> None:
    seatless = {side["name"] for side in sides if side.get("played by", side["name"]) != side["name"]}
    for side in sides:
        if (player := side.get("played by", "")) in seatless:
            message = f"'{player}' has no seat of its own, so it cannot play '{side['name']}'."
            raise error("sides", player.span, message, "Name a side that has no 'played by', or 'nobody'.")


def windows(declared: Record) -> Record:
    return _extension("Window", declared.span, [_row(name) for name in declared["names"]])


def _row_name(rule: Record) -> Word:
    return word(unqualified(rule["name"]), rule["name"].span)


def spell_row(declared: Record) -> Record:
    return _extension("Spell", declared.span, [_row(_row_name(declared))])


def spell(declared: Record) -> Record:
    subject, keys = [_row_of("Spell", _row_name(declared))], declared["keys"]
    clauses = []
    for key, value in keys.items():
        if key == "target":
            exists = Node("has_any", (value,), value.span)
            absent = Node("negation", (exists,), value.span)
            clauses.append(_clause("forbid", "spell_when", key, subject, when=absent))
        elif key == "effect":
            steps = value.parts if value.kind == "block" else (Node("perform", (value,), value.span),)
            if target := keys.get("target"):
                asked = (_name("actor", target.span), None, None, target, None, None, None)
                steps = (Node("question", asked, target.span), *steps)
            body = Node("block", steps, value.span)
            clauses.append(_clause("hook", "spell_effect", key, subject, moment="instead of", body=body))
        else:
            clauses.append(_sets("spell", key, subject, value))
    return _rule(declared, clauses)


def strategy(declared: Record) -> Iterator[Record]:
    """Its modifiers become a rule with no name, which nothing lists, counts or mutates."""
    steering = [line for line in declared["tactics"] if line["kind"] == "modify"]
    others = [line for line in declared["tactics"] if line["kind"] != "modify"]
    yield record(declared.span, **{**declared, "tactics": others})
    if steering:
        yield record(declared.span, kind="rule", clauses=steering, steers=True)


def forces(declared: Record, seats: list[Word], sides: list[Word], settings: Settings) -> Iterator[Record]:
    owners = [
        word(side, written.span)
        for written in declared["sides"]
        for side in (seats if written == "everyone" else settings.sides_called(written, sides))
    ]
    subject = []
    for side in owners:
        if "name" not in declared:
            name = word(f"{side}_force", side.span)
        elif declared["sides"] == [side]:
            name = _row_name(declared)
        else:
            name = word(f"{_row_name(declared)}_{side}", side.span)
        force = _row_of("Force", name)
        subject.append(force)
        yield _extension("Force", declared.span, [_row(name, side=_name(side, side.span))])
        units = []
        for place, written in enumerate(declared.get("rows", []), 1):
            unit = _row(word(f"{name} {place}", written.span), force=force)
            unit.update(written)
            units.append(unit)
        yield _extension("Unit", declared.span, units)
    yield _rule(declared, [_sets("force", key, subject, value) for key, value in declared["keys"].items()])


def board(declared: Record) -> Iterator[Record]:
    rows, span = declared["rows"], declared.span
    for row in rows:
        if len(row) != len(rows[0]):
            message = f"This row of the board has {len(row)} slots, but the first has {len(rows[0])}."
            raise error("table", row[0].span, message, "Add an empty cell for each empty slot.")
    axes = []
    for axis, size in (("column", len(rows[0])), ("row", len(rows))):
        yield record(span, kind="const", name=word(f"board_{axis}s", span), **{"is": _number(size, span)})
        extent = Node("range_type", (_number(1, span), _number(size, span)), span)
        axes.append(record(span, kind="column", name=word(axis, span), type=extent))
    yield record(span, kind="grid", name=word("Slot", span), columns=axes)
    clauses = []
    for y, row in enumerate(rows, 1):
        for x, cell in enumerate(row, 1):
            figures = tuple(Node("argument", (None, _number(n, cell.span)), cell.span) for n in (x, y))
            slot = Node("call", (word("Slot", cell.span), Node("arguments", figures, cell.span)), cell.span)
            for key, value in cell.items():
                if key != "kind":
                    clauses.append(_sets("slot", word(key, value.span), [slot], value))
    yield _rule(declared, clauses)
