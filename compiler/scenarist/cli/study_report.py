"""Shows a study in the terminal."""

from math import ceil

from scenarist.balance import wording
from scenarist.balance.shares import percent
from scenarist.balance.study.data import SplitTrackData, StudyData
from scenarist.balance.study.wording import Wording
from scenarist.cli.balance import heading, paragraph
from scenarist.cli.output import say, table
from scenarist.runtime.compiled.game import Game

_MOST_MOMENTS = 8


def show(game: Game, report: StudyData) -> None:
    words = Wording(game, report)
    say(f"{game.title}: {words.heading}\n", style="bold")
    paragraph(report["verdict"]["sentence"], indent="", style="bold")
    for caution in report["verdict"]["cautions"]:
        paragraph(caution, indent="")
    if report["start"]:
        for part in (_shares, _rounds, _plans, _skill, _choices, _why):
            part(words)


def _shares(words: Wording) -> None:
    rows = [("", "best play", "95% interval", words.start, "moved")]
    for seat in words.seats:
        share = words.report["shares"][seat]
        interval = f"{percent(share['low'])} to {percent(share['high'])}"
        rows.append((words.title(seat), percent(share["share"]), interval, *words.at_start(seat)))
    say()
    table(rows, indent="  ", right=(1, 3, 4))
    paragraph(words.status)


def _rounds(words: Wording) -> None:
    rows = [
        (
            f"{words.title(one['seat'])} {words.reply(one)}",
            words.amount(one["before"]),
            words.amount(one["after"]),
            words.gain(one["gain"]) if one["gained"] else "none clear",
        )
        for one in words.report["rounds"]
    ]
    if rows:
        heading("How it got there")
        table([("", f"{words.payoff} before", "with it", "gain"), *rows], indent="  ", right=(1, 2, 3))
        paragraph(words.rounds_note)
    if depths := words.report["search"]:
        heading("Search in every seat")
        figures = [(one["bot"], *map(words.spread, one["payoffs"].values())) for one in depths]
        table([("", *map(words.title, words.seats)), *figures], indent="  ")


def _plans(words: Wording) -> None:
    heading("The plans")
    for seat in words.seats:
        paragraph(words.best_play(seat))
        told = [plan for plan in words.best_plans(seat) if plan["lines"]]
        for plan in told:
            if len(told) > 1:
                say(f"    {plan['name']}:")
            for line in plan["lines"]:
                paragraph(line, indent="      " if len(told) > 1 else "    ")
    if grid := words.grid():
        rows = [
            (row["name"], *("" if cell is None else words.amount(cell) for cell in cells))
            for row, cells in zip(grid.rows, grid.cells, strict=True)
        ]
        say()
        table([("", *(plan["name"] for plan in grid.columns)), *rows], "  ", range(1, len(rows[0])))
        paragraph(grid.caption)


def _skill(words: Wording) -> None:
    if skill := words.skill:
        heading(f"How much skill matters: a side's {words.payoff} against the others' best plans")
        bots = list(next(iter(skill.values())))
        rows = [
            (words.title(seat), *(words.spread(own[bot]) if bot in own else "" for bot in bots))
            for seat, own in skill.items()
        ]
        table([("", *bots), *rows], indent="  ")
        for note in words.skill_notes:
            paragraph(note)


def _choices(words: Wording) -> None:
    if words.report["choices"] or words.report["choice_notes"]:
        heading(f"What each option is worth: the points of its {words.payoff} that a side loses without it")
    for note in words.report["choice_notes"]:
        paragraph(note)
    for seat in words.seats:
        choices, lists = words.choices(seat)
        rows = [(words.title(seat), "loses", "95% interval", "taken a game", "")]
        for one in choices:
            loss = words.loss(one)
            interval = f"{words.change(loss['low'])} to {words.change(loss['high'])}"
            figures = words.change(loss["share"]), interval, f"{one['taken']:.2f}"
            rows.append((f"  {words.option(one)}", *figures, words.judgement(one)))
        if choices or lists:
            table(rows if choices else [rows[0][:1]], indent="  ", right=(1, 2, 3))
        for kind, names in lists:
            paragraph(f"{kind}: {names}.", indent="    ")


def _why(words: Wording) -> None:
    why = words.report["why"]
    if why["findings"]:
        heading("Why games are won")
        before = ""
        for finding in why["findings"]:
            paragraph(finding["sentence"])
            command = finding["command"].rpartition(" --seed ")[0]
            say(
                f"    {'the same, with' if command == before else command} --seed {finding['seed']}",
                style="dim",
            )
            before = command
        for note in why["notes"]:
            paragraph(note)
    for track in (track for track in why["tracks"] if track["by_winner"]):
        _track(words, track)


def _track(words: Wording, track: SplitTrackData) -> None:
    heading(f"{track['title']}, on average {wording.moment(track)}")
    count = max(len(split["games"]) for split in track["by_winner"].values())
    moments = range((count - 1) % (stride := ceil(count / _MOST_MOMENTS)), count, stride)
    rows = [["in wins for", "", *(wording.ordinal(at + 1) for at in moments)]]
    for winner in track["by_winner"]:
        for number, (side, means) in enumerate(words.lines(track, winner).items()):
            figures = (f"{means[at]:,.1f}" if at < len(means) else "" for at in moments)
            name = words.game.title_of(side) if track["by_side"] else ""
            rows.append(["" if number else words.title(winner), name, *figures])
    table(rows, indent="  ", right=range(2, len(rows[0])))
