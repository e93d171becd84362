"""What the terminal and the page both pick out of a report, and their words for it."""

from collections.abc import Iterator
from dataclasses import dataclass

from scenarist.balance.data import (
    CountData,
    FigureData,
    Frequency,
    LengthData,
    ReportData,
    RowData,
    TrackData,
    UseData,
)
from scenarist.balance.shares import Share, percent, wilson
from scenarist.runtime.compiled.game import Game

# A mean over fewer of the games than this is mostly noise.
_THINNEST = 0.1


@dataclass(frozen=True)
class ResultRow:
    label: str
    games: int
    share: Share
    side: str = ""


def results(game: Game, report: ReportData) -> list[ResultRow]:
    players = {seat: f"{bot} bot" for seat, bot in report["bots"].items()}
    rows = [
        (f"Wins for {game.title_of(side)} ({players.get(side, 'automaton')})", count, side)
        for side, count in {**report["wins"], **report["automaton_wins"]}.items()
    ]
    others = {
        "Draws": report["draws"],
        "Nobody wins": report["losses"],
        "Unfinished": report["unfinished"],
        "Faults": report["faults"],
    }
    rows += [(label, count, "") for label, count in others.items() if count]
    return [ResultRow(label, count, wilson(count, report["games"]), side) for label, count, side in rows]


def scores(game: Game, report: ReportData) -> list[tuple[str, str, str]]:
    """Each side's title, mean and interval."""
    rows = []
    for side, score in report["scores"].items():
        low, high = score["low"], score["high"]
        interval = "" if low is None or high is None else f"{low:z,.2f} to {high:z,.2f}"
        rows.append((game.title_of(side), f"{score['mean']:z,.2f}", interval))
    return rows


def length(lengths: LengthData) -> str:
    if lengths["shortest"] == lengths["longest"]:
        return f"Every finished game takes {lengths['median']:,} decision{'s' * (lengths['median'] != 1)}."
    return (
        "A finished game takes {mean:,.1f} decisions on average. Four in five take from {low:,} to {high:,}; "
        "the shortest took {shortest:,} and the longest {longest:,}."
    ).format(**lengths)


def ordinal(number: int) -> str:
    return f"{number}{'th' if number // 10 % 10 == 1 else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"


def moment(figure: TrackData) -> str:
    when, _, name = figure["moment"].partition(" ")
    return f"{when} each {name.replace('_', ' ')}" if when else "at the start of each round"


def moments_shown(figure: FigureData) -> int:
    return sum(games >= _THINNEST * figure["games"][0] for games in figure["games"])


def lines(game: Game, figure: FigureData) -> dict[str, list[float]]:
    """A side that never has any is left out, unless none has."""
    means = figure["means"]
    if not figure["by_side"]:
        return {figure["title"]: means[figure["name"]]}
    kept = [side for side, line in means.items() if any(line)] or list(means)
    return {game.title_of(side): means[side] for side in kept}


def notes(report: ReportData) -> list[str]:
    """What a reader must know to add up the wins, and to read the means that follow."""
    said, shared, stalled = [], report["shared_wins"], report["unfinished"]
    if shared:
        said.append(
            f"Rivals shared the win in {shared:,} of these games, and each winner's row counts those."
        )
    if stalled:
        counted = "leave such games out" if report["endings"] else "are of such games"
        still = f"An unfinished game was still going after {report['max_decisions']:,} decisions."
        said.append(f"{still} The averages and counts below {counted}.")
    return said


def uses_by_kind(report: ReportData) -> Iterator[tuple[str, list[UseData], dict[str, list[UseData]]]]:
    """For rules, spells and actions: those that came into play, the commonest first, and the rest by why."""
    for kind in ("rule", "spell", "action"):
        of_kind = [use for use in report["uses"] if use["kind"] == kind and not use["absent"]]
        used = [use for use in of_kind if use["games"] != 0]
        used.sort(key=lambda use: (-(use["games"] or 0), -use["times"]))
        rest = {
            "Only in unfinished games": [use for use in of_kind if use["games"] == 0 and use["seen"]],
            "Never": [use for use in of_kind if not use["seen"]],
        }
        if of_kind:
            yield f"{kind.capitalize()}s", used, {why: some for why, some in rest.items() if some}


def counted(count: CountData) -> dict[str, RowData]:
    """The commonest first."""
    return dict(
        sorted(
            (entry for entry in count["rows"].items() if entry[1]["times"]),
            key=lambda entry: -entry[1]["times"],
        )
    )


def frequency(use: Frequency, games: int) -> tuple[str, str]:
    share = "in force" if use["games"] is None else percent(use["games"] / games)
    return share, each_game(use["times"] / games) if use["times"] else ""


def each_game(times: float) -> str:
    return "<0.01" if 0 < times < 0.005 else f"{times:,.2f}"
