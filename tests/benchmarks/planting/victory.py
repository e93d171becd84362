"""Faults in victory conditions."""

import re

from planting.game import HERE, Fault, appended, changed, inserted_after, plants, whole_lines


def moments(game):
    return [(victory, moment) for victory in game.declared("victory") for moment in victory.moments]


def results(game):
    for _, moment in moments(game):
        if moment.by:
            yield (
                moment,
                [line for line in moment.endings if re.fullmatch(r"[\d.]+", line.figures.span.text)],
            )


@plants("victory", "a gap in a results table", "result-gap")
def gap(game, rng):
    for moment, lines in results(game):
        for line in lines:
            yield Fault(
                [(whole_lines(line.span), "")], (moment.span, *(o.span for o in lines if o is not line))
            )
            if ".." in (figures := line.figures.span).text:
                # The heading speaks for the table, since the figure that is missing has no line.
                yield Fault([(figures, HERE + rng.choice(figures.text.split("..")))], (moment.span,))


@plants("victory", "an overlap in a results table", "result-overlap")
def overlap(game, rng):
    for _, lines in results(game):
        for line, other in (
            pair for n in range(len(lines) - 1) for pair in (lines[n : n + 2], lines[n : n + 2][::-1])
        ):
            ours, theirs = ([int(end) for end in one.figures.span.text.split("..")] for one in (line, other))
            ends = [*ours, min(theirs, key=lambda end: abs(end - ours[0]))]
            yield Fault([(line.figures.span, f"{HERE}{min(ends)}..{max(ends)}")], (other.span,))
            yield Fault([(line.figures.span, HERE + other.figures.span.text)], (other.span,))


def named_wins(game):
    lines = [line for _, moment in moments(game) for line in moment.endings]
    return [line.outcome for line in lines if line.outcome.kind == "win"]


@plants("victory", "a side that can never win", "cannot-win")
def never_wins(game, rng):
    wins = named_wins(game)
    winners = {win.winner.span.text for win in wins}
    if len(winners) == 2 and winners <= set(game.sides) and not game.written("win"):
        for loser, winner in (sorted(winners), sorted(winners)[::-1]):
            edits = [(win.winner.span, HERE + winner) for win in wins if win.winner.span.text == loser]
            declared = [d.span for d in game.declared("side", "sides") if loser in d.span.text.split("(")[0]]
            if len({span.file for span, _ in edits}) == 1:
                shown_at = (*declared, *(victory.span for victory in game.declared("victory")))
                yield Fault(edits, shown_at)
                # Holding out is written as a draw.
                lost = [win for win in wins if win.winner.span.text == loser]
                draws = [(win.span, HERE + 'draw "' + win.span.text.split('"', 1)[1]) for win in lost]
                yield Fault(draws, shown_at)


@plants(
    "victory", "no ending that must come", "last-turn-gap", "cannot-end", "check-last-turn-set", "cannot-win"
)
def open_end(game, rng):
    """`cannot-win` fits where the ending that is lost was a side's only way to win."""
    ends = [moment.span for _, moment in moments(game) if "last_turn" in moment.span.text]
    for setting in game.declared("setting") if ends else []:
        if (
            setting.name == "turn_limit"
            and setting.span.column == 1
            and game.text.count("set turn_limit") == 1
        ):
            lines = [line.span for _, moment in moments(game) for line in moment.endings]
            timed = [span for span in lines if "last_turn" in span.text]
            yield Fault([(whole_lines(setting.span), "")], (*ends, *timed))
    for victory, moment in moments(game):
        if moment.when and moment.when.span.text == "last_turn":
            others = [other for other in victory.moments if other is not moment]
            last = moment.endings[-1]
            rest = [line.span for line in moment.endings[:-1]]
            limits = [d.span for d in game.declared("setting") if d.name == "turn_limit"]
            if others and sum("last_turn" in other.span.text for _, other in moments(game)) == 1:
                yield Fault(
                    [(whole_lines(moment.span), "")], (victory.span, *(o.span for o in others), *limits)
                )
            if rest and not last.when and not moment.by:
                yield Fault([(whole_lines(last.span), "")], (victory.span, moment.span, *rest))


@plants("victory", "endings that hold together", "endings-clash")
def clash(game, rng):
    for _, moment in moments(game):
        for line in moment.endings:
            winner = line.outcome.winner
            if line.when and winner and winner.span.text in game.sides and line.span.line > moment.span.line:
                other = rng.choice([side for side in game.sides if side != winner.span.text])
                when = line.when
                yield inserted_after(
                    line.span,
                    f'{other} win "a rival claim" when {" ".join(when.span.text.split())}',
                    line.span,
                )
                # Both sides claim the figure on the border.
                if when.kind == "comparison" and when.sign in (">=", "<="):
                    left, sign, right = when.left, when.sign, when.right
                    rest = f"{left.span.text} {'<=' if sign == '>=' else '>='} {right.span.text}"
                    yield inserted_after(line.span, f'{other} win "the rest" when {rest}', line.span)


@plants(
    "victory", "a threshold above what the board yields", "out-of-reach", "check-enough-cities", "never-true"
)
def threshold(game, rng):
    for _, moment in moments(game):
        for node in (node for line in moment.endings if line.when for node in line.when.walk()):
            is_least = node.kind == "comparison" and node.sign in (">=", ">")
            figure = int(node.right.span.text) if is_least and node.right.kind == "number" else 0
            if figure > 1 and node.left.span.text != "turn":
                yield from (changed(node.right.span, str(figure * factor)) for factor in (100, 1000))
    # A new ending, with a nought too many. No board has 100 cities, or 300 gold.
    if "Map" in game.program.tables and game.declared("board"):
        test = rng.choice(["city_gold({}) >= 300", "count(cities_held({})) >= 100"])
        side = game.sides[0]
        line = f'{HERE}after game_turn: {side} wins "an empire" when {test.format(side)}'
        yield appended(game, f"victory empire:\n  {line}")
