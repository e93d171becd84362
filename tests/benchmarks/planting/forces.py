"""Faults in forces."""

import re

from planting.game import HERE, Fault, changed, inserted_after, plants, whole_lines

FITS = ("check-force-fits", "check-force-size", "check-force-spread", "check-row-sorts", "refused", "range")


def rows_of(game):
    return [row for force in game.declared("forces") for row in force.rows]


def figure(cells, column):
    return int(cells[column].span.text) if column in cells and cells[column].kind == "number" else None


def type_in(game, row):
    name = row.cells["type"].span.text if "type" in row.cells else None
    return name if name in game.program.tables["UnitType"].rows else None


def with_key(force, key, text):
    if key in force.keys:
        return changed(force.keys[key].span, text)
    return inserted_after(list(force.keys.values() or force.rows)[-1].span, f"{key}: {text}")


@plants("forces", "a row that disagrees with the prices", "check-row-value")
def row_value(game, rng):
    for row in (row for row in rows_of(game) if figure(row.cells, "value")):
        slipped = max(figure(row.cells, "value") + rng.choice([-2, -1, 1, 2, 4]), 0) or 5
        yield changed(row.cells["value"].span, str(slipped))
        # The blocks were changed, and their value was not.
        column = rng.choice(["steps", "count"])
        if (figure(row.cells, column) or 0) > 1:
            yield changed(row.cells[column].span, str(figure(row.cells, column) - 1))


@plants("forces", "a total that disagrees", "check-force-total")
def total(game, rng):
    for force in game.declared("forces"):
        if stated := figure(force.keys, "total"):
            span = force.keys["total"].span
            yield changed(span, str(stated + rng.choice([-4, -2, 1, 2, 10])))
            if len(force.rows) > 1:
                yield Fault([(whole_lines(rng.choice(force.rows).span), "")], (span,))


@plants("forces", "over budget", *FITS)
def over_budget(game, rng):
    """The force must put a block in each of its cities, or must buy certain blocks, and cannot pay."""
    for force in deployed(game):
        if "budget" not in force.keys or force.rows:
            continue
        budget = force.keys["budget"].span
        if not force.keys.keys() & {"at least", "deploy in"}:
            yield changed(budget, str(rng.randint(1, 2)))
            if "only" not in force.keys:
                dear = with_key(force, "only", "type in UnitType where type.cost >= 3")
                yield Fault([*dear.edits, (budget, f"{HERE}{rng.randint(4, 5)}")])
        if "step_cost" not in game.text and "buy_price" not in game.text and force.span.column == 1:
            # Three Castles cost at least 6.
            text = f'rule keeps "Keeps":\n  {HERE}modify must_buy(_, type) = 3 when type == Castle'
            needs = inserted_after(force.span, text)
            yield Fault([*needs.edits, (budget, f"{HERE}{rng.randint(3, 5)}")])


@plants("forces", "more pieces than the roster has", *FITS)
def roster(game, rng):
    # No count is too high where the tables themselves make the roster, or for a marker, which is in no pool.
    for row in rows_of(game) if not re.search(r"modify stock.* in Unit\b", game.text) else []:
        name = type_in(game, row)
        owned = game.cell("UnitType", name, "count") if name else 30
        if owned and figure(row.cells, "count"):
            yield changed(row.cells["count"].span, str(owned + rng.randint(1, 3)))
            if name and 2 * figure(row.cells, "count") > owned:
                yield inserted_after(row.span, row.span.text.strip(), row.span)


@plants("forces", "too many steps", *FITS)
def steps(game, rng):
    for row in (row for row in rows_of(game) if figure(row.cells, "steps")):
        most = game.cell("UnitType", name, "max_steps") if (name := type_in(game, row)) else 4
        # One too many, or a digit struck twice.
        yield changed(
            row.cells["steps"].span,
            rng.choice([str(most + 1), str(most + 1), row.cells["steps"].span.text * 2]),
        )


def deployed(game):
    return [force for force in game.declared("forces") if "enter by" not in force.keys]


@plants("forces", "a deployment off the board", *FITS, "check-on-board")
def off_board(game, rng):
    boards = "".join(board.span.text for board in game.declared("board"))
    if boards and "chosen" not in boards and "any_map" not in boards:
        text = "".join(file.text for file in game.linked.own)
        absent = [name for name in game.program.tables["Map"].rows if name not in text]
        for force in deployed(game):
            yield with_key(force, "deploy in", f"cities_of({rng.choice(absent)})")
        towns = [city for city in game.program.tables["City"].rows if city not in text]
        maps = ["", *game.program.tables["Map"].rows]
        far = [city for city in towns if maps[game.cell("City", city, "map")] in absent]
        for force in deployed(game):
            yield with_key(force, "deploy in", rng.choice(far))
        yield from (
            changed(row.cells["at"].span, rng.choice(far)) for row in rows_of(game) if "at" in row.cells
        )


@plants("forces", "a deployment that is illegal or cannot fit", *FITS, "check-own-ground")
def no_room(game, rng):
    for force in deployed(game):
        rows = force.rows
        counts = [row.cells["count"].span.text if "count" in row.cells else "1" for row in rows]
        if (
            all(count.isdigit() for count in counts)
            and sum(map(int, counts)) > 9
            and "at" not in rows[0].cells
        ):
            yield with_key(force, "deploy in", "hex in hexes where hex.terrain == sea")
            yield with_key(force, "deploy in", f"first(home_cities({force.sides[0]}))")
            yield with_key(force, "at least", str(sum(map(int, counts)) + 1))
            yield with_key(force, "at most", "1")
            yield with_key(force, "pieces", str(sum(map(int, counts)) - 1))
