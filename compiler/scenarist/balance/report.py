"""Everything that a balance report says, as plain data. The terminal, the page and `--json` all show this."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from itertools import accumulate
from math import ceil
from typing import Any

from scenarist.balance.batches import Job
from scenarist.balance.shares import Standing, percent, title_of, wilson
from scenarist.balance.simulation import Alike, Summary
from scenarist.balance.verdict import FEWEST_GAMES, verdict
from scenarist.runtime.compiled.counters import SAMPLES, Shape
from scenarist.runtime.compiled.game import Game
from scenarist.runtime.totals import counts, uses

Data = dict[str, Any]
_MOST_BARS = 30
_TOTALS = ("games", "wins", "automaton_wins", "draws", "unfinished", "faults", "endings", "decisions")


def report(job: Job, summary: Summary) -> Data:
    game = job.game
    wins = {**summary.wins, **summary.automaton_wins}
    return {
        "title": game.title,
        "engine": job.engine,
        "seed": job.seed,
        "seats": game.seats,
        "bots": {seat: str(bot) for seat, bot in job.bots.items()},
        **{key: getattr(summary, key) for key in (*_TOTALS, "losses", "seconds", "interrupted")},
        "max_decisions": job.limit,
        "verdict": asdict(verdict(job, summary)),
        "shares": {side: asdict(wilson(count, summary.games)) for side, count in wins.items()},
        "length": _length([alike for alike in summary.courses if alike.course.result]),
        "first_player": _first_player(game, summary),
        "figures": _figures(game, summary.totals),
        "uses": _uses(game, summary),
        "counts": _counts(game, summary.totals),
        "examples": _examples(summary.courses),
        "diagnostics": [one.to_json() for one in summary.diagnostics],
    }


def _at_fraction(courses: Iterable[Alike], fraction: float) -> Alike:
    """The game that is this far along, from the shortest to the longest."""
    ordered = sorted(courses, key=lambda alike: alike.course.decisions)
    so_far = list(accumulate(alike.games for alike in ordered))
    return next(alike for alike, games in zip(ordered, so_far, strict=True) if games >= fraction * so_far[-1])


def _length(finished: list[Alike]) -> Data | None:
    if not finished:
        return None
    marks = {"shortest": 0, "low": 0.1, "median": 0.5, "high": 0.9, "longest": 1}
    length: Data = {name: _at_fraction(finished, at).course.decisions for name, at in marks.items()}
    start = length["shortest"]
    width = ceil((length["longest"] - start + 1) / _MOST_BARS)
    bars = [0] * ((length["longest"] - start) // width + 1)
    for alike in finished:
        bars[(alike.course.decisions - start) // width] += alike.games
    mean = sum(alike.course.decisions * alike.games for alike in finished) / sum(bars)
    return {**length, "mean": mean, "bar_width": width, "bars": bars}


def _first_player(game: Game, summary: Summary) -> Data | None:
    """It is set against what the same sides win anyway, so that a strong side does not pass for an edge."""
    went: Counter[str] = Counter()
    won_first: Counter[str] = Counter()
    won: Counter[str] = Counter()
    for alike in summary.courses:
        result, first = alike.course.result, alike.course.first
        if result and result.sides and first:
            went[first] += alike.games
            for side in {*result.sides, *result.winners}:
                won[side] += alike.games
                won_first[side] += alike.games * (side == first)
    games = went.total()
    if not games or Standing.of(game, summary).is_against_the_game:
        return None
    share, edge = wilson(won_first.total(), games), None
    of = f"{share} of the {games:,} games with a winner"
    if len(went) == 1:
        said = f"{title_of(game, next(iter(went)))} always went first, and won {of}."
    else:
        expected = sum(went[side] * won[side] for side in went) / games**2
        edge = share.share - expected
        meaning = f"{'an edge' if edge > 0 else 'a handicap'} of {abs(edge) * 100:.1f} points"
        if games < FEWEST_GAMES or share.low <= expected <= share.high:
            meaning = "no clear edge"
        said = f"The first player won {of}, against {percent(expected)} if order did not matter: {meaning}."
    sides = {
        side: {"first": went[side], "wins_first": won_first[side], "wins_later": won[side] - won_first[side]}
        for side in game.sides
        if went[side]
    }
    return {
        "games": games,
        "wins": won_first.total(),
        **asdict(share),
        "edge": edge,
        "sides": sides,
        "sentence": said,
    }


def _figures(game: Game, totals: list[int]) -> list[Data]:
    """Each mean is over the games that lasted until that moment."""
    shape, figures = Shape.of(game.data), []
    for number, figure in enumerate(game.data["tally"]["figures"]):
        games = [count for count in totals[shape.games_at(number) :][:SAMPLES] if count]
        means = {
            name: [totals[shape.sums(number, line) + at] / count for at, count in enumerate(games)]
            for line, name in enumerate(game.sides if figure["by_side"] else [figure["name"]])
        }
        figures.append({**figure, "games": games, "means": means})
    return figures


def _uses(game: Game, summary: Summary) -> list[Data]:
    descriptions = {(rule["kind"], rule["name"]): rule["description"] for rule in game.data["about"]["rules"]}
    return [
        {
            **{key: getattr(use, key) for key in ("kind", "name", "games", "times")},
            "description": descriptions.get((use.kind, use.name), ""),
            "file": use.place and use.place.file,
            "line": use.place and use.place.line,
        }
        for use in uses(game, summary.totals, summary.games - summary.faults)
    ]


def _counts(game: Game, totals: list[int]) -> list[Data]:
    counted, made = counts(game, totals), []
    for count in game.data["tally"]["counts"]:
        table = game.data["tables"][count["table"]]
        rows = {
            use.name: {"title": title, "games": use.games, "times": use.times}
            for use, title in zip(counted[count["name"]], table["titles"], strict=True)
        }
        made.append({**count, "table": table["name"], "rows": rows})
    return made


def _examples(courses: list[Alike]) -> dict[str, Data]:
    """The typical game has the commonest ending and winners, and the median length among those."""
    groups: dict[object, list[Alike]] = {}
    for alike in courses:
        if result := alike.course.result:
            groups.setdefault((result.label, *result.sides), []).append(alike)
    by_size = sorted(groups.values(), key=lambda group: -sum(alike.games for alike in group))
    finished, picked = [alike for group in by_size for alike in group], {}
    if finished:
        picked = {"typical": _at_fraction(by_size[0], 0.5)}
        picked |= {"shortest": _at_fraction(finished, 0), "longest": _at_fraction(finished, 1)}
    if len(by_size) > 1:
        picked["rarest_ending"] = by_size[-1][0]
    if unfinished := next((alike for alike in courses if not alike.course.result), None):
        picked["unfinished"] = unfinished
    return {
        name: {
            "seed": alike.seed,
            "decisions": alike.course.decisions,
            "ending": alike.course.result and alike.course.result.label,
            "winners": alike.course.result.winners if alike.course.result else [],
        }
        for name, alike in picked.items()
    }
