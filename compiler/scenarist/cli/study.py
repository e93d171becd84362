"""The `study` command."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from scenarist import pipeline
from scenarist.balance.batches import Job, WorkersLost
from scenarist.balance.learning.arena import Arena
from scenarist.balance.study.findings import Findings
from scenarist.balance.study.playing import Playing, Squad
from scenarist.balance.study.stages import Study
from scenarist.bots.seats import bots_for, plan_in, searches, seat_and_bot
from scenarist.cli import flags, output, simulate
from scenarist.cli.parameters import Option
from scenarist.cli.seating import noted
from scenarist.cli.study_report import show
from scenarist.front.link.setup import Setup
from scenarist.matches.match import seed_or_any
from scenarist.support import cache
from scenarist.support.diagnostics import ScenarioError, UsageError
from scenarist.support.garbage import collect_seldom
from scenarist.support.outputs import Kind, Output
from scenarist.support.paths import command_line


def study(
    target: flags.Target,
    setup: flags.SetUp,
    games: Annotated[
        int | None, Option(within=(1, 2**40), help="The budget. By default, about ten minutes for a wargame.")
    ] = None,
    bot: Annotated[
        Sequence[str],
        Option(
            "--bot", metavar="[SEAT=]BOT", help="Enter a plan of your own: strategy:NAME or a bot's file."
        ),
    ] = (),
    html: Annotated[Path | None, Option(metavar="FILE", help="Write the study as a page.")] = None,
    plans: Annotated[Path | None, Option(metavar="FOLDER", help="Keep the learned plans here.")] = None,
    jobs: flags.Jobs = None,
    scheduler: flags.Scheduler = None,
    seed: flags.Seed = None,
    force: flags.Force = False,
    as_json: flags.Json = False,
) -> None:

    page = html and Output(html, Kind.STUDY, force)
    for name in (seat_and_bot(words)[1] for words in bot):
        if searches(name) or not plan_in(name):
            raise UsageError(
                f"A study seats its own bots. Enter strategy:NAME or a bot's file, not '{name}'."
            )
    if plans:
        _require_room(plans, force)
    collect_seldom()
    try:
        made = _studied(target, setup, games, bot, seed_or_any(seed), jobs, scheduler)
    except WorkersLost as problem:
        simulate.leave(True, str(problem), failed=True)
    game, words = made.game, simulate.set_up_words(target, setup)

    def watch(bots: Mapping[str, str], seed: int) -> str:
        seated = [word for seat, name in bots.items() for word in ("--bot", f"{seat}={name}")]
        return command_line("scenarist", "run", *words, *seated, "--seed", seed)

    findings = Findings(made, watch)
    files = findings.files
    folder = plans or cache.directory() / "plans" / hashlib.sha256(repr(files).encode()).hexdigest()[:8]
    report = findings.report(folder)
    if as_json:
        output.as_json(report)
    else:
        show(game, report)
        for fault in findings.faults(folder):
            output.diagnostic(fault)
    if page:
        from scenarist.balance.study.page import page_of

        entries = [word for one in bot for word in ("--bot", one)]
        budget = ("--games", games) if games else ()
        again = command_line("scenarist", "study", *words, *entries, *budget, "--seed", made.seed)
        page.write(page_of(Job(game, made.seed, "wasm", bots_for(game), None), report, again))
    _keep(files, folder, is_asked_for=plans is not None)
    if not as_json and (written := [str(path) for path in (html, files and plans) if path]):
        output.say(f"\nWrote {' and '.join(written)}.")
    simulate.leave(made.interrupted, made.trouble, failed=bool(made.contest.faults))


def _require_room(folder: Path, force: bool) -> None:
    """Which files it will hold is not known until the end, when a refusal would waste the study."""
    nearest = next(place for place in (folder.absolute(), *folder.absolute().parents) if place.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise UsageError(f"'{folder}' cannot be a folder for the plans. Choose another place.")
    for path in folder.glob("*-plan-*.scn"):
        Output(path, Kind.BOT, force)


def _keep(files: Mapping[str, str], folder: Path, is_asked_for: bool) -> None:
    try:
        for name, text in files.items():
            folder.mkdir(parents=True, exist_ok=True)
            Output(folder / name, Kind.BOT, force=True).write(text)
    except (OSError, ScenarioError):
        if is_asked_for:
            raise
        output.say("The plans could not be kept in the cache. To watch the games, give --plans.", errors=True)


def _studied(
    target: str,
    setup: Setup,
    games: int | None,
    bots: Sequence[str],
    seed: int,
    jobs: flags.Jobs,
    scheduler: flags.Scheduler,
) -> Study:
    with ExitStack() as opened:
        spread = opened.enter_context(simulate.workers(jobs, scheduler))
        with output.staged_progress("Compiling", None):
            arena = opened.enter_context(Arena(target, pipeline.seating(setup, bots), spread))
        if not noted(arena.game).seats:
            raise UsageError(f"Nobody plays a side of '{arena.game.title}', so there is nothing to study.")
        with output.staged_progress("Looking at the game", None):
            ground = Playing(arena)
            made = Study(ground, games, seed, _entered(ground, bots))
        made.run(opened.enter_context(output.staged_progress("Studying", 1)))
    return made


def _entered(ground: Playing, bots: Sequence[str]) -> dict[str, list[tuple[str, Squad]]]:
    entered: dict[str, list[tuple[str, Squad]]] = {}
    for words in bots:
        for seat, one in bots_for(ground.game, [words]).items():
            if one.plan:
                entered.setdefault(seat, []).append((one.plan, ground.entered(one)))
    return entered
