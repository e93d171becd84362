"""Every figure that two runs on the same seeds can be compared in, and which of them have clearly changed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from scenarist.balance.differences import Difference, Total, of_means, of_shares
from scenarist.balance.pairs import Block, Outcome, Pairs, Run
from scenarist.runtime.compiled.counters import SAMPLES, TallyLayout
from scenarist.runtime.compiled.game import Game
from scenarist.runtime.totals import counts, uses

Part = Literal["wins", "results", "endings", "length", "scores", "figures", "counts", "uses"]
# One comparison in twenty may call something clear that is only luck. This is how the parts share that risk.
_RISKS: dict[tuple[Part, ...], float] = {
    ("wins",): 0.04,
    ("results", "endings", "length", "scores", "figures"): 0.007,
    ("counts", "uses"): 0.003,
}
_RESULTS = {"draw": "Draws", "loss": "Nobody wins", "unfinished": "Unfinished", "fault": "Faults"}


class Name(NamedTuple):
    part: Part
    name: str
    # The side or row that it is about, if there is one for each.
    of: str = ""


@dataclass
class Change:
    name: Name
    title: str
    size: Difference
    # Figures that differ in just the same games, such as the wins of two rivals, are one chance to be wrong.
    test: object
    is_clear: bool = False

    @property
    def is_hinted(self) -> bool:
        """Whether its own interval leaves out 0, as one in twenty does by luck."""
        return self.size.low > 0 or self.size.high < 0


def changes(pairs: Pairs) -> list[Change]:
    if not pairs.games:
        return []
    found = [*_shares(pairs), *_means(pairs)]
    for parts, risk in _RISKS.items():
        family = [change for change in found if change.name.part in parts and change.test]
        tests = len({change.test for change in family})
        for change in family:
            change.is_clear = change.is_hinted and change.size.chance <= risk / tests
    return found


def _shares(pairs: Pairs) -> Iterator[Change]:
    before, after = pairs.before.job.game, pairs.after.job.game

    def share(name: Name, title: str, holds: Callable[[Outcome, str], bool]) -> Change:
        games, differing = Counter[tuple[bool, bool]](), set()
        for (old, new), times in pairs.outcomes.items():
            was, now = holds(old, name.name), holds(new, name.name)
            games[was, now] += times
            if was != now:
                differing.add((old, new, now))
        size = of_shares(pairs.games, games[True, True], games[True, False], games[False, True])
        mirrored = {(old, new, not now) for old, new, now in differing}
        return Change(name, title, size, differing and frozenset(map(frozenset, (differing, mirrored))))

    seen = list(dict.fromkeys(outcome for pair in pairs.outcomes for outcome in pair))
    for seat in after.seats:
        if seat in before.seats:
            yield share(Name("wins", seat), after.title_of(seat), lambda one, seat: seat in one.winners)
    for side in sorted({side for outcome in seen for side in outcome.automata}):
        title = f"{(after if side in after.sides else before).title_of(side)} (automaton)"
        yield share(Name("results", side, "automaton"), title, lambda one, side: side in one.automata)
    for kind, title in _RESULTS.items():
        if any(outcome.kind == kind for outcome in seen):
            yield share(Name("results", kind), title, lambda one, kind: one.kind == kind)
    for ending in sorted({outcome.ending for outcome in seen if outcome.ending is not None}):
        yield share(Name("endings", ending), ending, lambda one, ending: one.ending == ending)


def _means(pairs: Pairs) -> Iterator[Change]:
    before, after = _columns(pairs.before), _columns(pairs.after)
    for name, (title, _) in {**after, **before, **after}.items():
        old, new = _column(pairs.before, before, name), _column(pairs.after, after, name)
        size = of_means(old, new) if old and new else None
        if size and (size.before or size.after or name.part not in ("counts", "uses")):
            yield Change(name, title, size, old != new and (size.chance, size.high - size.low))


_Columns = dict[Name, tuple[str, list[Total]]]


def _column(run: Run, columns: _Columns, name: Name) -> list[Total]:
    """A row that only the other game has is counted as never coming up. Anything else is left out."""
    if name in columns:
        return columns[name][1]
    is_tracked = name.part == "counts" and any(one.name == name.name for one in run.job.game.tally.counts)
    return [(0, block.games) for block in run.blocks] if is_tracked else []


def _columns(run: Run) -> _Columns:
    found: _Columns = {}
    for block in run.blocks:
        # Two actions may have one name.
        sums: dict[Name, Total] = {}
        for name, title, total, values in _totals(run.job.game, block):
            found.setdefault(name, (title, []))
            sums[name] = total + sums.get(name, (0, 0))[0], values
        for name, summed in sums.items():
            found[name][1].append(summed)
    return found


def _totals(game: Game, block: Block) -> Iterator[tuple[Name, str, int, int]]:
    shape, lasts, games = TallyLayout.of(game), iter(block.lasts), block.games
    yield Name("length", "decisions"), "Decisions", block.decisions, games
    for number, figure in enumerate(game.tally.figures):
        samples = sum(block.totals[shape.games_at(number) :][:SAMPLES])
        for line, side in enumerate(game.sides if figure.by_side else [""]):
            title = f"{figure.title} of {game.title_of(side)}" if side else figure.title
            total = sum(block.totals[shape.sums(number, line) :][:SAMPLES])
            yield Name("figures", f"mean {figure.name}", side), f"{title}, on average", total, samples
            yield Name("figures", f"last {figure.name}", side), f"{title}, last value", next(lasts), games
    for side in game.sides[: shape.scores]:
        yield Name("scores", side), f"Score of {game.title_of(side)}", next(lasts), games
    for track, rows in zip(game.tally.counts, counts(game, block.totals).values(), strict=True):
        for row, title in zip(rows, game.tables[track.table].titles, strict=True):
            yield Name("counts", track.name, row.name), f"{track.title}: {title}", row.times, games
    for use in uses(game, block.totals, games):
        if use.kind != "rule":
            yield Name("uses", use.name, use.kind), f"The {use.kind} {use.name}", use.times, games
