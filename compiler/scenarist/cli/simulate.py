"""The `simulate` command."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated, NoReturn

from click.exceptions import Exit

from scenarist import pipeline
from scenarist.balance import simulation
from scenarist.balance.batches import Job, Workers
from scenarist.balance.report import report
from scenarist.balance.rows import Rows
from scenarist.bots.seats import bots_for, seat_and_bot
from scenarist.cli import flags, output
from scenarist.cli.balance import show
from scenarist.cli.parameters import Option
from scenarist.cli.seating import noted
from scenarist.front import sources
from scenarist.front.link.setup import Setup
from scenarist.matches.match import seed_or_any
from scenarist.support.diagnostics import UsageError
from scenarist.support.outputs import Kind, Output
from scenarist.support.paths import command_line

Spread = int | Callable[[Job], Workers]


@contextmanager
def workers(jobs: flags.Jobs, scheduler: flags.Scheduler) -> Iterator[Spread]:
    if scheduler is None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        yield jobs or cores or 1
        return
    from scenarist.balance.cluster import connected

    with connected(scheduler) as cluster:
        yield cluster


def simulate(
    target: flags.Target,
    setup: flags.SetUp,
    games: Annotated[int, Option(within=(1, 2**50), help="How many to play.")] = 1000,
    jobs: flags.Jobs = None,
    scheduler: flags.Scheduler = None,
    html: Annotated[Path | None, Option(metavar="FILE", help="Write the report as a page.")] = None,
    csv: Annotated[Path | None, Option(metavar="FILE", help="Write a row for each game.")] = None,
    seed: flags.Seed = None,
    bot: flags.Bots = (),
    engine: flags.Engine = "wasm",
    max_decisions: flags.MaxDecisions = None,
    force: flags.Force = False,
    as_json: flags.Json = False,
) -> None:

    named = [sources.locate(target), html, csv]
    paths = [os.path.realpath(path) for path in named if path]
    if len(set(paths)) < len(paths):
        raise UsageError("The game, --html and --csv each need a file of their own.")
    page, rows = html and Output(html, Kind.REPORT, force), csv and Output(csv, Kind.ROWS, force)
    chosen_seed = seed_or_any(seed)

    def play(knows: bool) -> tuple[Job, simulation.Summary]:
        game = noted(pipeline.load(target, pipeline.seating(setup, bot), surveyed=True, knows=knows))
        job = Job(game, chosen_seed, engine, bots_for(game, bot), max_decisions)
        with ExitStack() as playing:
            write_rows = Rows(job, playing.enter_context(rows.writing())).add if rows else None
            spread = playing.enter_context(workers(jobs, scheduler))
            advance = playing.enter_context(output.progress("Playing", games))
            return job, simulation.simulate(
                game, games, job.seed, job.engine, spread, max_decisions, advance, job.bots, write_rows
            )

    job, summary = simulation.in_the_quickest_build(bot, play)
    settings = settings_of(target, setup, job)
    found = report(job, summary)
    if page:
        from scenarist.balance.page import page_of

        page.write(page_of(job, found, settings))
    if as_json:
        output.as_json(found)
    else:
        show(job, found, settings)
        for one in summary.diagnostics:
            output.diagnostic(one)
        for path in filter(None, (html, csv)):
            output.say(f"Wrote {path}.")
    leave(summary.interrupted, summary.trouble, failed=bool(summary.faults))


def leave(interrupted: bool, trouble: str | None, failed: bool) -> NoReturn:
    if trouble:
        output.say(output.text("error", "bold red"), f": {trouble}", errors=True)
    elif interrupted:
        sys.stdout.flush()
        sys.stderr.flush()
        # An ordinary exit would wait for the threads, which may be in the middle of a long game.
        os._exit(130)
    raise Exit(bool(trouble) or failed)


def set_up_words(target: str, setup: Setup) -> list[str]:
    options = [f"{name}={value}" for name, value in setup.options]
    given = {
        "--option": options,
        "--variant": setup.variants,
        "--use": setup.modules,
        "--without": setup.without,
    }
    return [target, *(word for flag, values in given.items() for value in values for word in (flag, value))]


def settings_of(target: str, setup: Setup, job: Job) -> str:
    """The arguments with which `run` or `simulate` plays these games again."""
    bots = [f"{seat}={bot}" for seat, bot in job.bots.items()]
    if len(set(job.bots.values())) == 1:
        bots = [seat_and_bot(bots[0])[1]]
    limit = [] if job.max_decisions is None else ["--max-decisions", str(job.max_decisions)]
    return command_line(
        *set_up_words(target, setup), *(word for bot in bots for word in ("--bot", bot)), *limit
    )
