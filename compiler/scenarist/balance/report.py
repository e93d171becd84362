"""Everything that a balance report says, as plain data. The terminal, the page and `--json` all show this."""

from __future__ import annotations

import operator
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
    # A few games that stall would swamp every mean, so they count only where no game finished.
    counted, totals = summary.unfinished, summary.totals
    if summary.endings:
        counted = sum(summary.endings.values())
        totals = list(map(operator.sub, totals, summary.unfinished_totals))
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
        "shared_wins": Standing.of(game, summary).shared,
        "games_counted": counted,
        "figures": _figures(game, totals),
        "uses": _uses(game, totals, counted, summary.totals),
        "counts": _counts(game, totals),
        "examples": _examples(summary),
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
    standing = Standing.of(game, summary)
    teams = {seat: team for team in standing.shares for seat in team}

    def team_of(side: str) -> tuple[str, ...]:
        player = game.data["players"][game.sides.index(side)]
        return teams[game.sides[player - 1]] if player else (side,)

    went: Counter[str] = Counter()
    won_first, won = dict.fromkeys(game.sides, 0.0), dict.fromkeys(game.sides, 0.0)
    for alike in summary.courses:
        result, first = alike.course.result, alike.course.first
        if result and result.sides and first:
            went[first] += alike.games
            winners = {team_of(side) for side in result.sides}
            for side in (side for side in game.sides if team_of(side) in winners):
                won[side] += alike.games / len(winners)
                won_first[side] += alike.games / len(winners) * (side == first)
    games, wins = went.total(), sum(won_first.values())
    if not games or standing.is_against_the_game:
        return None
    share, edge = wilson(wins, games), None
    of = f"{share} of the {games:,} games with a winner{' (a shared win is split)' * bool(standing.shared)}"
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
        side: {
            "first": went[side],
            "wins_first": _whole(won_first[side]),
            "wins_later": _whole(won[side] - won_first[side]),
        }
        for side in game.sides
        if went[side]
    }
    return {
        "games": games,
        "wins": _whole(wins),
        **asdict(share),
        "edge": edge,
        "sides": sides,
        "sentence": said,
    }


def _whole(wins: float) -> float:
    return int(wins) if wins.is_integer() else wins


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


def _uses(game: Game, totals: list[int], games: int, with_unfinished: list[int]) -> list[Data]:
    absent, ever = game.data.get("absent", []), uses(game, with_unfinished, 1)
    descriptions = {(rule["kind"], rule["name"]): rule["description"] for rule in game.data["about"]["rules"]}
    return [
        {
            **{key: getattr(use, key) for key in ("kind", "name", "games", "times")},
            "seen": ever[number].games != 0,
            "absent": number in absent and ever[number].games == 0,
            "description": descriptions.get((use.kind, use.name), ""),
            "file": use.place and use.place.file,
            "line": use.place and use.place.line,
        }
        for number, use in enumerate(uses(game, totals, games))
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


def _examples(summary: Summary) -> dict[str, Data]:
    """The typical game has the commonest ending and winners, and the median length among those."""
    groups: dict[tuple[str, ...], list[Alike]] = {}
    for alike in summary.courses:
        if result := alike.course.result:
            groups.setdefault((result.label, *result.sides), []).append(alike)
    by_size = sorted(groups.values(), key=lambda group: -sum(alike.games for alike in group))
    finished, picked = [alike for group in by_size for alike in group], {}
    if finished:
        picked = {"typical": _at_fraction(by_size[0], 0.5)}
        picked |= {"shortest": _at_fraction(finished, 0), "longest": _at_fraction(finished, 1)}
    if len(summary.endings) > 1:
        rarest = list(summary.endings)[-1]
        picked["rarest_ending"] = next(group[0] for (label, *_), group in groups.items() if label == rarest)
    if unfinished := next((alike for alike in summary.courses if not alike.course.result), None):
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
