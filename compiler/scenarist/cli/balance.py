"""Shows a balance report in the terminal."""

from math import ceil
from textwrap import fill

from scenarist.balance import heat, wording
from scenarist.balance.batches import Job
from scenarist.balance.data import CountData, FigureData, ReportData
from scenarist.balance.shares import percent
from scenarist.balance.verdict import in_lines
from scenarist.cli.output import plural, say, table
from scenarist.runtime.compiled.game import Game
from scenarist.table.scene.model import Scene

_WIDTH = 100
_MOST_MOMENTS = 10
_MOST_ROWS = 8


def heading(words: str) -> None:
    say(f"\n{words}", style="bold")


def paragraph(words: str, indent: str = "  ", style: str = "") -> None:
    lines = fill(words, _WIDTH, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False)
    say(lines, style=style)


def show(job: Job, report: ReportData, settings: str) -> None:
    game = job.game
    games, stopped = report["games"], ", stopped early" if report["interrupted"] else ""
    say(f"{game.title}: {plural(games, 'game')}, seed {report['seed']}{stopped}\n", style="bold")
    say(in_lines(report["verdict"]), style="bold")
    for caution in report["verdict"]["cautions"]:
        say(caution)
    if not games:
        return
    results = [
        (
            row.label,
            f"{row.games:,}",
            percent(row.share.share),
            f"{percent(row.share.low)} to {percent(row.share.high)}",
        )
        for row in wording.results(game, report)
    ]
    say()
    table([("", "games", "share", "95% interval"), *results], indent="  ", right=(1, 2))
    for note in wording.notes(report):
        paragraph(note)
    if report["scores"]:
        heading("Scores")
        table([("", "mean", "95% interval"), *wording.scores(game, report)], indent="  ", right=(1,))
    if report["endings"]:
        heading("Endings")
        endings = [(label, f"{n:,}", percent(n / games)) for label, n in report["endings"].items()]
        table(endings, indent="  ", right=(1, 2))
    if report["length"]:
        heading("Length")
        paragraph(wording.length(report["length"]))
    if report["first_player"]:
        heading("Going first")
        paragraph(report["first_player"]["sentence"])
    for figure in report["figures"]:
        _figure(game, figure)
    _uses(report)
    scene = heat.scene_at_start(job) if report["counts"] and not report["interrupted"] else Scene()
    for count in report["counts"]:
        _count(count, scene, report["games_counted"])
    if report["examples"]:
        heading("Games to look at")
        seeds = [
            (
                name.replace("_", " "),
                example["seed"],
                plural(example["decisions"], "decision"),
                example["ending"] or "",
            )
            for name, example in report["examples"].items()
        ]
        table(seeds, indent="  ", right=(1, 2))
        say(f"  To see one: scenarist run {settings} --seed {seeds[0][1]}")
    rate = games / max(report["seconds"], 1e-9)
    say(f"\n{report['seconds']:.2f} s on the {report['engine']} engine ({rate:,.0f} games a second).")


def _figure(game: Game, figure: FigureData) -> None:
    lines, count = wording.lines(game, figure), wording.moments_shown(figure)
    heading(f"{figure['title']}, on average {wording.moment(figure)}")
    if not count:
        say("  That moment never came.")
        return
    moments = range((count - 1) % (stride := ceil(count / _MOST_MOMENTS)), count, stride)
    rows = [[name, *(f"{means[at]:,.1f}" for at in moments)] for name, means in lines.items()]
    ordinals = ["", *(wording.ordinal(at + 1) for at in moments)]
    games = ["(games)", *(f"{figure['games'][at]:,}" for at in moments)]
    table([ordinals, *rows, games], indent="  ", right=range(1, len(ordinals)))


def _uses(report: ReportData) -> None:
    games = report["games_counted"]
    for kind, used, unused in wording.uses_by_kind(report) if games else ():
        heading(f"{kind}: the share of games, and times a game")
        rows = [(use["name"], *wording.frequency(use, games)) for use in used]
        table(rows, indent="  ", right=(1, 2))
        for why, some in unused.items():
            paragraph(f"{why}: {', '.join(use['name'] for use in some)}.")


def _count(count: CountData, scene: Scene, games: int) -> None:
    rows = heat.labelled(scene, count)
    if rows:
        heading(f"{count['title']}: the share of games, and times a game")
        shown = rows if count["pieces"] else rows[:_MOST_ROWS]
        table([(row["title"], *wording.frequency(row, games)) for row in shown], indent="  ", right=(1, 2))
        if len(shown) < len(rows):
            say(f"  and {len(rows) - len(shown):,} more, which --html and --json show")
