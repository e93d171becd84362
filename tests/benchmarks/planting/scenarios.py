"""Faults in forces, victory conditions, boards and secrets."""

import re

from planting.game import HERE, Fault, changed, inserted_after, plants, whole_lines
from scenarist.diagnostics import Span
from scenarist.types import TRUTH, Collection, Number, Ref, table_of

FITS = ("check-force-fits", "check-force-size", "refused", "range")
SECRET = ("secret-in-text", "secret-in-field", "secret-in-options")


def cells(game, column):
    rows = (row for force in game.declared("forces") for row in force.get("rows", []))
    return [row[column] for row in rows if column in row and row[column].kind == "number"]


def with_key(force, key, text):
    if key in force["keys"]:
        return changed(force["keys"][key].span, text)
    return inserted_after(list(force["keys"].values() or force["rows"])[-1].span, f"{key}: {text}")


@plants("forces", "a row that disagrees with the prices", "check-row-value")
def row_value(game, rng):
    for cell in cells(game, "value"):
        yield changed(cell.span, str(max(int(cell.span.text) + rng.choice([-2, -1, 1, 2, 4]), 0) or 5))


@plants("forces", "a total that disagrees", "check-force-total")
def total(game, rng):
    for force in game.declared("forces"):
        if "total" in force["keys"] and (figure := force["keys"]["total"]).kind == "number":
            yield changed(figure.span, str(int(figure.span.text) + rng.choice([-4, -2, 1, 2, 10])))


@plants("forces", "over budget", *FITS, "check-force-budget")
def over_budget(game, rng):
    """The force must put a block in each of its cities, and cannot pay for them."""
    for force in deployed(game):
        if (
            "budget" in force["keys"]
            and not force["keys"].keys() & {"at least", "deploy in"}
            and "rows" not in force
        ):
            yield with_key(force, "budget", str(rng.randint(1, 2)))


@plants("forces", "more pieces than the roster has", *FITS)
def roster(game, rng):
    for cell in cells(game, "count"):
        yield changed(cell.span, str(rng.randint(21, 30)))


@plants("forces", "too many steps", *FITS)
def steps(game, rng):
    for cell in cells(game, "steps"):
        yield changed(cell.span, str(rng.randint(7, 8)))


def deployed(game):
    return [force for force in game.declared("forces") if "enter by" not in force["keys"]]


@plants("forces", "a deployment off the board", *FITS, "check-on-board")
def off_board(game, rng):
    boards = "".join(board.span.text for board in game.declared("board"))
    if boards and "chosen" not in boards and "any_map" not in boards:
        text = "".join(file.text for file in game.linked.own)
        absent = [name for name in game.program.tables["Map"].rows if name not in text]
        for force in deployed(game):
            yield with_key(force, "deploy in", f"cities_of({rng.choice(absent)})")


@plants("forces", "a deployment that is illegal or cannot fit", *FITS, "check-own-ground")
def no_room(game, rng):
    for force in deployed(game):
        rows = force.get("rows", [])
        counts = [row["count"].span.text if "count" in row else "1" for row in rows]
        if all(count.isdigit() for count in counts) and sum(map(int, counts)) > 9 and "at" not in rows[0]:
            yield with_key(force, "deploy in", "hex in hexes where hex.terrain == sea")
            yield with_key(force, "deploy in", f"first(home_cities({force['sides'][0]}))")
            yield with_key(force, "at least", str(sum(map(int, counts)) + 1))


def moments(game):
    return [(victory, moment) for victory in game.declared("victory") for moment in victory["moments"]]


def results(game):
    for _, moment in moments(game):
        if "by" in moment:
            yield (
                moment,
                [line for line in moment["endings"] if re.fullmatch(r"[\d.]+", line["range"].span.text)],
            )


@plants("victory", "a gap in a results table", "result-gap")
def gap(game, rng):
    for moment, lines in results(game):
        for line in lines:
            yield Fault(
                [(whole_lines(line.span), "")], (moment.span, *(o.span for o in lines if o is not line))
            )


@plants("victory", "an overlap in a results table", "result-overlap")
def overlap(game, rng):
    for _, lines in results(game):
        for line, other in (
            pair for n in range(len(lines) - 1) for pair in (lines[n : n + 2], lines[n : n + 2][::-1])
        ):
            ours, theirs = ([int(end) for end in one["range"].span.text.split("..")] for one in (line, other))
            ends = [*ours, min(theirs, key=lambda end: abs(end - ours[0]))]
            yield changed(line["range"].span, f"{min(ends)}..{max(ends)}")


def named_wins(game):
    lines = [line for _, moment in moments(game) for line in moment["endings"]]
    return [line["outcome"] for line in lines if line["outcome"]["kind"] == "win"]


@plants("victory", "a side that can never win", "cannot-win")
def never_wins(game, rng):
    wins = named_wins(game)
    winners = {win["winners"].span.text for win in wins}
    if len(winners) == 2 and winners <= set(game.sides) and not game.written("win"):
        for loser, winner in (sorted(winners), sorted(winners)[::-1]):
            edits = [
                (win["winners"].span, HERE + winner) for win in wins if win["winners"].span.text == loser
            ]
            declared = [d.span for d in game.declared("side", "sides") if loser in d.span.text.split("(")[0]]
            if len({span.file for span, _ in edits}) == 1:
                yield Fault(edits, (*declared, *(victory.span for victory in game.declared("victory"))))


@plants("victory", "no ending that must come", "open-end", "cannot-end", "check-last-turn-set")
def open_end(game, rng):
    for victory, moment in moments(game):
        if "when" in moment and moment["when"].span.text == "last_turn":
            others = [other for other in victory["moments"] if other is not moment]
            last = moment["endings"][-1]
            rest = [line.span for line in moment["endings"][:-1]]
            limits = [d.span for d in game.declared("setting") if d["name"] == "turn_limit"]
            if others and sum("last_turn" in other.span.text for _, other in moments(game)) == 1:
                yield Fault(
                    [(whole_lines(moment.span), "")], (victory.span, *(o.span for o in others), *limits)
                )
            if rest and "when" not in last and "by" not in moment:
                yield Fault([(whole_lines(last.span), "")], (victory.span, moment.span, *rest))


@plants("victory", "endings that hold together", "endings-clash")
def clash(game, rng):
    for _, moment in moments(game):
        for line in moment["endings"]:
            winner = line["outcome"].get("winners")
            if (
                "when" in line
                and winner
                and winner.span.text in game.sides
                and line.span.line > moment.span.line
            ):
                other = rng.choice([side for side in game.sides if side != winner.span.text])
                when = line["when"]
                yield inserted_after(
                    line.span, f'{other} win "a rival claim" when {" ".join(when.span.text.split())}'
                )


@plants(
    "victory", "a threshold above what the board yields", "out-of-reach", "check-enough-cities", "never-true"
)
def threshold(game, rng):
    for _, moment in moments(game):
        for node in (node for line in moment["endings"] if "when" in line for node in line["when"].walk()):
            is_least = node.kind == "comparison" and node.parts[1] in (">=", ">")
            figure = int(node.parts[2].span.text) if is_least and node.parts[2].kind == "number" else 0
            if figure > 1 and node.parts[0].span.text != "turn":
                yield from (changed(node.parts[2].span, str(figure * factor)) for factor in (100, 1000))


@plants("boards", "a ragged row", "drawing", "table")
def ragged(game, rng):
    for drawing in game.declared("drawing"):
        line = rng.choice(drawing["lines"][1:])
        yield changed(line.span, line[:-1] + rng.choice([" |", "   |"]))
    for board in game.declared("board"):
        if len(board["rows"]) > 1 and len(board["rows"][-1]) > 1:
            line = whole_lines(board["rows"][-1][-1].span)
            yield Fault([(line, HERE + line.text.rstrip()[:-1].rpartition("|")[0] + "|\n")])


@plants("boards", "an unknown symbol", "drawing", "unknown-name")
def unknown_symbol(game, rng):
    for drawing in game.declared("drawing"):
        line = rng.choice(drawing["lines"])
        if marks := list(re.finditer(r"[^\s|]+", line)):
            at = line.span.start + rng.choice(marks).start()
            yield changed(Span(line.span.file, at, at + 1), rng.choice("@?Q"))


@plants("boards", "a place cut off", "check-cut-off", "check-maps-joined", "check-regions-joined")
def cut_off(game, rng):
    for table in game.declared("extension"):
        tables = [other for other in game.declared("extension") if other.span.file is table.span.file]
        linked = [row for other in tables for row in other["rows"] if "links" in row]
        for row in (row for row in table["rows"] if "links" in row):
            name, edits = row["name"].span.text, [(row["links"].span, HERE)]
            for other in linked:
                names = re.findall(r"\w+", other["links"].span.text)
                if name in names and other is not row:
                    edits.append((other["links"].span, f"[{', '.join(n for n in names if n != name)}]"))
            yield Fault(edits)


@plants("boards", "a one-way link", "check-two-way-links")
def one_way(game, rng):
    for table in game.declared("extension"):
        for row in (row for row in table["rows"] if "links" in row and table["name"] == "Region"):
            if not (links := re.findall(r"\w+", row["links"].span.text)):
                continue
            here, there = row["name"].span.text, links[0]
            text = f'rule cliff "A cliff":\n  {HERE}modify neighbours(place) - {there} when place == {here}'
            fault = inserted_after(table.span, text)
            yield Fault(
                fault.edits, (row.span, *(r.span for r in table["rows"] if r["name"].span.text == there))
            )


@plants("boards", "an objective out of reach", "check-objective-in-reach")
def far_objective(game, rng):
    cities = set(game.program.tables["City"].rows) if "City" in game.program.tables else set()
    words = {word for victory in game.declared("victory") for word in re.findall(r"\w+", victory.span.text)}
    for setting in game.declared("setting"):
        if setting["name"] == "turn_limit" and cities & words and "last_turn" in words:
            yield changed(setting["to"].span, "1")


def leaks(game, rng, steps):
    """A rule that does something with a fact about a secret. `steps` gives its lines."""
    hooks = [r.name for r in game.program.routines if r.kind == "action" and game.sides[1:]]
    end = Span(game.linked.header.span.file, *[len(game.linked.header.span.file.text)] * 2)
    for stored in game.program.fields if hooks else []:
        kind, read = stored.type, f"thing.{stored.name}" if stored.table else stored.name
        if (
            not stored.seen_by
            or stored.keys
            or (stored.span.file not in game.linked.own and rng.random() < 0.9)
        ):
            continue
        if isinstance(kind, Ref | Collection) and table_of(kind):
            read = f"first({read})" if isinstance(kind, Collection) else read
            fact = f"{read} == first({table_of(kind).name})"
        elif isinstance(kind, Number) or kind == TRUTH:
            fact = f"not {read}" if kind == TRUTH else f"{read} > {kind.low}"
        else:
            continue
        lines = [
            f"for thing in {stored.table.name if stored.table else 'Side'}:",
            *(f"  {s}" for s in steps(fact)),
        ]
        body = "".join(f"    {line}\n" for line in lines)
        yield Fault(
            [(end, f'var rumour: yes/no\nrule gossip "Word spreads":\n  before {rng.choice(hooks)}:\n{body}')]
        )


@plants("secrets", "a secret in a public log line", *SECRET)
def in_log(game, rng):
    ways = [
        lambda fact: [f"let heard = {fact}", f'{HERE}log "They say: {{heard}}."'],
        lambda fact: [f'{HERE}log "They say: {{{fact}}}."'],
        lambda fact: [f'{HERE}if {fact}: log "There is talk of {{thing}}."'],
    ]
    return leaks(game, rng, lambda fact: rng.choice(ways)(fact))


@plants("secrets", "a secret in a public field", *SECRET)
def in_field(game, rng):
    return leaks(game, rng, lambda fact: [f"{HERE}rumour = {fact}"])


@plants("secrets", "a secret in a list of options", *SECRET)
def in_options(game, rng):
    return leaks(
        game,
        rng,
        lambda fact: ["for spy in Side:", f"  {HERE}spy may choose bet in 1..2 where bet == 1 or {fact}"],
    )
