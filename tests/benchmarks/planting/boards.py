"""Faults in boards."""

import re

from planting.forces import with_key
from planting.game import HERE, Fault, appended, changed, inserted_after, plants, whole_lines
from scenarist.support.diagnostics import Span


@plants("boards", "a ragged row", "drawing", "table")
def ragged(game, rng):
    for drawing in game.declared("drawing"):
        line = rng.choice(drawing.lines[1:])
        yield changed(line.span, line[:-1] + rng.choice([" |", "   |"]))
    for board in game.declared("board"):
        if len(board.rows) > 1 and len(board.rows[-1]) > 1:
            line = whole_lines(board.rows[-1][-1].span)
            yield Fault([(line, HERE + line.text.rstrip()[:-1].rpartition("|")[0] + "|\n")])


@plants("boards", "an unknown symbol", "drawing", "unknown-name")
def unknown_symbol(game, rng):
    for drawing in game.declared("drawing"):
        line = rng.choice(drawing.lines)
        if marks := list(re.finditer(r"[^\s|]+", line)):
            at = line.span.start + rng.choice(marks).start()
            yield changed(Span(line.span.file, at, at + 1), rng.choice("@?Q"))
    for board in game.declared("board"):
        for name in list(re.finditer(r"map_\d\d", board.span.text))[:1]:
            at = board.span.start + name.start()
            yield changed(Span(board.span.file, at, at + 6), name[0].replace("_", ""))


@plants("boards", "a place cut off", "check-cut-off", "check-maps-joined", "check-regions-joined")
def cut_off(game, rng):
    for table in game.declared("extension"):
        tables = [other for other in game.declared("extension") if other.span.file is table.span.file]
        linked = [row for other in tables for row in other.rows if "links" in row.cells]
        for row in (row for row in table.rows if "links" in row.cells):
            name, edits = row.cells["name"].span.text, [(row.cells["links"].span, HERE)]
            for other in linked:
                names = re.findall(r"\w+", other.cells["links"].span.text)
                if name in names and other is not row:
                    edits.append((other.cells["links"].span, f"[{', '.join(n for n in names if n != name)}]"))
            yield Fault(edits)
            # A new place, copied from this one, that nothing leads to.
            if table.name == "Region" and rng.random() < 0.2:
                copy = row.span.text.strip().replace(row.cells["links"].span.text, "[]", 1)
                yield inserted_after(row.span, copy.replace(name, "far_isle", 1))
    for board in game.declared("board"):
        # The last map slips down a row and across a column, so that it touches no other.
        rows = [[cell.span.text for cell in row] for row in board.rows]
        cells = [cell for row in rows for cell in row]
        is_fixed = all(re.fullmatch(r"map_\d\d( rotated 180)?", cell) for cell in cells)
        is_plain = "neighbour" not in game.text and "Slot(" not in game.text
        if len(cells) > 1 and is_fixed and is_plain and board.span.column == 1:
            moved, rows[-1][-1] = rows[-1][-1], ""
            lines = [f"  | {' | '.join(row)} | |\n" for row in rows]
            last = f"  {HERE}|{' |' * len(rows[0])} {moved} |\n"
            yield Fault([(whole_lines(board.span), f"board:\n{''.join(lines)}{last}")])


@plants("boards", "a one-way link", "check-two-way-links", "check-two-way-squares", "check-two-way-hexes")
def one_way(game, rng):
    checks = {check.routine.name for check in game.program.checks}
    for table, name in (("Square", "two_way_squares"), ("Hex", "two_way_hexes")):
        if name in checks and "neighbour" not in game.text and (table == "Square" or rng.random() < 0.2):
            way = game.program.tables["Direction"].rows[0]
            when = f"here == first({table}) and way == Direction.{way}"
            tunnel = f"modify neighbour(here, way) = last({table}) when {when}"
            yield appended(game, f'rule tunnel "A tunnel":\n  {HERE}{tunnel}')
    for table in game.declared("extension"):
        for row in (row for row in table.rows if "links" in row.cells and table.name == "Region"):
            if not (links := re.findall(r"\w+", row.cells["links"].span.text)):
                continue
            here, there = row.cells["name"].span.text, links[0]
            text = f'rule cliff "A cliff":\n  {HERE}modify neighbours(place) - {there} when place == {here}'
            fault = inserted_after(table.span, text)
            yield Fault(
                fault.edits, (row.span, *(r.span for r in table.rows if r.cells["name"].span.text == there))
            )


@plants(
    "boards", "an objective out of reach", "check-objective-in-reach", "check-force-in-time", "check-on-board"
)
def far_objective(game, rng):
    if "Map" not in game.program.tables:
        return
    cities = game.program.tables["City"].rows
    words = {word for victory in game.declared("victory") for word in re.findall(r"\w+", victory.span.text)}
    words |= {w for d in game.declared("const") if d.name in words for w in re.findall(r"\w+", d.span.text)}
    limits = [d.to for d in game.declared("setting") if d.name == "turn_limit" and "last_turn" in words]
    for limit in (limit for limit in limits[-1:] if limit.kind == "number"):
        if words & set(cities):
            yield changed(limit.span, "1")
        # The force that is to take it comes after the last turn.
        for force in game.declared("forces"):
            late = with_key(force, "arrives", str(int(limit.span.text) + rng.randint(1, 2)))
            yield Fault(late.edits, (limit.span,))
    boards = "".join(board.span.text for board in game.declared("board"))
    if boards and "chosen" not in boards and "any_map" not in boards:
        maps = ["", *game.program.tables["Map"].rows]
        city = rng.choice([one for one in cities if maps[game.cell("City", one, "map")] not in game.text])
        line = f'{HERE}after capture(city, side): side wins "the prize" when city == City.{city}'
        yield appended(game, f"victory prize:\n  {line}")
