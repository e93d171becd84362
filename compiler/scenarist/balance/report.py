"""Everything that a balance report says, as plain data. The terminal, the page and `--json` all show this."""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate
from math import ceil

from scenarist.balance.batches import Job
from scenarist.balance.data import (
    CountData,
    ExampleData,
    FigureData,
    FirstPlayerData,
    LengthData,
    ReportData,
    RowData,
    UseData,
)
from scenarist.balance.scores import mean_scores
from scenarist.balance.shares import Standing, percent, wilson
from scenarist.balance.simulation import Alike, Summary
from scenarist.balance.verdict import FEWEST_GAMES, verdict
from scenarist.runtime.compiled.counters import SAMPLES, TallyLayout
from scenarist.runtime.compiled.game import Game
from scenarist.runtime.totals import counts, uses

_MOST_BARS = 30


def report(job: Job, summary: Summary) -> ReportData:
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
        "games": summary.games,
        "wins": summary.wins,
        "automaton_wins": summary.automaton_wins,
        "draws": summary.draws,
        "unfinished": summary.unfinished,
        "faults": summary.faults,
        "endings": summary.endings,
        "decisions": summary.decisions,
        "losses": summary.losses,
        "seconds": summary.seconds,
        "interrupted": summary.interrupted,
        "max_decisions": job.limit,
        "verdict": verdict(job, summary),
        "shares": {side: wilson(count, summary.games).data for side, count in wins.items()},
        "scores": mean_scores(game, summary),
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


def _length(finished: list[Alike]) -> LengthData | None:
    if not finished:
        return None
    start, low, median, high, end = (
        _at_fraction(finished, at).course.decisions for at in (0, 0.1, 0.5, 0.9, 1)
    )
    width = ceil((end - start + 1) / _MOST_BARS)
    bars = [0] * ((end - start) // width + 1)
    for alike in finished:
        bars[(alike.course.decisions - start) // width] += alike.games
    mean = sum(alike.course.decisions * alike.games for alike in finished) / sum(bars)
    return LengthData(
        shortest=start, low=low, median=median, high=high, longest=end, mean=mean, bar_width=width, bars=bars
    )


def _first_player(game: Game, summary: Summary) -> FirstPlayerData | None:
    """It is set against what the same sides win anyway, so that a strong side does not pass for an edge."""
    standing = Standing.of(game, summary)
    teams = {seat: team for team in standing.shares for seat in team}

    def team_of(side: str) -> tuple[str, ...]:
        player = game.players[game.sides.index(side)]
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
        said = f"{game.title_of(next(iter(went)))} always went first, and won {of}."
    else:
        expected = sum(went[side] * won[side] for side in went) / games**2
        edge = share.share - expected
        meaning = f"{'an edge' if edge > 0 else 'a handicap'} of {abs(edge) * 100:.1f} points"
        if games < FEWEST_GAMES or share.low <= expected <= share.high:
            meaning = "no clear edge"
        said = f"The first player won {of}, against {percent(expected)} if order did not matter: {meaning}."
    sides: dict[str, dict[str, float]] = {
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
        **share.data,
        "edge": edge,
        "sides": sides,
        "sentence": said,
    }


def _whole(wins: float) -> float:
    return int(wins) if wins.is_integer() else wins


def _figures(game: Game, totals: list[int]) -> list[FigureData]:
    """Each mean is over the games that lasted until that moment."""
    shape, figures = TallyLayout.of(game), []
    for number, figure in enumerate(game.tally.figures):
        games = [count for count in totals[shape.games_at(number) :][:SAMPLES] if count]
        means = {
            name: [totals[shape.sums(number, line) + at] / count for at, count in enumerate(games)]
            for line, name in enumerate(game.sides if figure.by_side else [figure.name])
        }
        name, title, moment, by_side = figure
        figures.append(
            FigureData(name=name, title=title, moment=moment, by_side=by_side, games=games, means=means)
        )
    return figures


def _uses(game: Game, totals: list[int], games: int, with_unfinished: list[int]) -> list[UseData]:
    absent, ever = game.absent or (), uses(game, with_unfinished, 1)
    descriptions: dict[tuple[str, str], str] = {
        (rule.kind, rule.name): rule.description for rule in game.about.rules
    }
    return [
        {
            "kind": use.kind,
            "name": use.name,
            "games": use.games,
            "times": use.times,
            "seen": ever[number].games != 0,
            "absent": number in absent and ever[number].games == 0,
            "description": descriptions.get((use.kind, use.name), ""),
            "file": use.place.file if use.place else "",
            "line": use.place.line if use.place else 0,
        }
        for number, use in enumerate(uses(game, totals, games))
    ]


def _counts(game: Game, totals: list[int]) -> list[CountData]:
    counted, made = counts(game, totals), []
    for count in game.tally.counts:
        table = game.tables[count.table]
        rows = {
            use.name: RowData(title=title, games=use.games, times=use.times)
            for use, title in zip(counted[count.name], table.titles, strict=True)
        }
        name, title, moment, _, pieces = count
        made.append(
            CountData(name=name, title=title, moment=moment, table=table.name, pieces=pieces, rows=rows)
        )
    return made


def _examples(summary: Summary) -> dict[str, ExampleData]:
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
            "ending": alike.course.result.label if alike.course.result else None,
            "winners": alike.course.result.winners if alike.course.result else [],
        }
        for name, alike in picked.items()
    }
