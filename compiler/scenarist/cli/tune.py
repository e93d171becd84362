"""The `tune` command."""

from __future__ import annotations

from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Annotated, Any

import typer

from scenarist import pipeline, sources
from scenarist.cli import flags, output, simulate
from scenarist.diagnostics import Diagnostic, Place, UsageError
from scenarist.link.setup import Setup

if TYPE_CHECKING:
    from scenarist.balance.options import Change
    from scenarist.balance.tuning import Trial, Tuner, Value


def tune(
    target: flags.Target,
    vary: Annotated[
        list[str], typer.Option(metavar="NAME=LOW..HIGH", help="An option to search. It may repeat.")
    ],
    games: Annotated[
        int, typer.Option(min=1, max=2**50, help="The most games for one value, and for confirming it.")
    ] = 2000,
    tries: Annotated[
        int | None, typer.Option(min=1, max=10_000, help="The most values to try; 12 for each option.")
    ] = None,
    jobs: simulate.Jobs = None,
    scheduler: simulate.Scheduler = None,
    option: flags.Options = None,
    variant: flags.Variants = None,
    use: flags.Modules = None,
    without: flags.Without = None,
    seed: flags.Seed = None,
    bot: flags.Bots = None,
    engine: flags.Engine = flags.EngineName.wasm,
    max_decisions: flags.MaxDecisions = None,
    as_json: flags.Json = False,
) -> None:
    """Find the values of options that bring the sides closest to even."""
    from scenarist.balance import options
    from scenarist.balance.tuning import Tuner
    from scenarist.play.batches import Job
    from scenarist.play.match import require_playable

    path, setup = sources.locate(target), flags.setup(option, variant, use, without)
    if path.suffix == ".json":
        raise UsageError("A compiled game's options are fixed. Name its source file.")
    written, chosen_seed = pipeline.load(path, setup), flags.seed_or_any(seed)
    require_playable(written)
    choices = options.choices(written, vary)
    if both := [name for name, _ in setup.options if name in choices]:
        raise UsageError(f"'{both[0]}' has both --option and --vary. Keep one.")

    def set_up(values: dict[str, Value]) -> Setup:
        return setup.joined(Setup(tuple((name, str(value)) for name, value in values.items())))

    def job_for(values: dict[str, Value]) -> Job:
        game = pipeline.load(path, set_up(values))
        return Job(game, chosen_seed, engine.value, flags.bots(game, bot), max_decisions)

    def tell(values: dict[str, Value], games: int) -> None:
        if not games:
            output.say(f"Trying {_named(values)}", style="dim", errors=True)

    with simulate.workers(jobs, scheduler) as spread:
        tuner = Tuner(choices, job_for, games, spread, tell)
        tuner.run({name: written.data["about"]["options"][name]["value"] for name in choices}, tries)
    best = tuner.best
    changes = options.changes(path, set_up(best.values), best.values) if best else []
    found = {"seed": chosen_seed, **_findings(tuner, changes)}
    if as_json:
        output.as_json(found)
    else:
        _show(written.title, tuner, found, changes)
    faulted = any(trial.summary and trial.summary.faults for trial in tuner.trials)
    simulate.leave(tuner.interrupted, tuner.trouble, failed=best is None or faulted)


def _named(values: dict[str, Value]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in values.items())


def _trial(trial: Trial) -> dict[str, Any]:
    summary, shares = trial.summary, trial.standing.shares if trial.standing else {}
    return {
        "values": trial.values,
        "games": trial.games,
        **{key: getattr(summary, key, 0) for key in ("draws", "unfinished", "faults")},
        "wins": summary.wins if summary else {},
        "shares": [{"seats": list(team), **asdict(share)} for team, share in shares.items()],
        "gap": None if trial.problem else trial.gap.share,
        "problem": trial.problem,
    }


def _findings(tuner: Tuner, changes: list[Change]) -> dict[str, Any]:
    from scenarist.balance.shares import MARGIN
    from scenarist.balance.verdict import verdict

    best, fresh, confirmed, even = tuner.best, tuner.confirmation, None, None
    if fresh and fresh.ledger and fresh.summary:
        job = fresh.ledger.job
        judged = verdict(job, fresh.summary)
        bots = {seat: str(bot) for seat, bot in job.bots.items()}
        confirmed = {**_trial(fresh), "seed": job.seed, "bots": bots, "verdict": asdict(judged)}
        even = {"even": True, "uneven": False}.get(judged.kind)
    if best is None:
        said = "No value could be judged."
    elif confirmed is None:
        said = f"Stopped early. The closest so far, not confirmed, is {_named(best.values)}."
    elif even is False and fresh and fresh.gap.share <= MARGIN:
        said, even = f"The closest to even is {_named(best.values)}, though it still leans a little.", None
    elif even is False:
        among = "No value" if tuner.tried_all else f"None of the {len(tuner.trials)} values that were tried"
        said = f"{among} is even. The closest is {_named(best.values)}."
    else:
        said = f"The closest to even is {_named(best.values)}."
    return {
        "best": best.values if best else {},
        "even": even,
        "answer": said,
        "confirmation": confirmed,
        "changes": [asdict(change) for change in changes],
        "trials": [_trial(trial) for trial in tuner.trials],
        "interrupted": tuner.interrupted,
        "diagnostics": [one.to_json() for one in _problems(tuner)],
    }


def _problems(tuner: Tuner) -> list[Diagnostic]:
    """Each different one, with the first values that showed it."""
    found: dict[object, Diagnostic] = {}
    for trial in tuner.trials:
        if one := trial.diagnostic:
            found.setdefault(
                (one.code, one.place), replace(one, hint=f"{one.hint} (With {_named(trial.values)}.)")
            )
    return list(found.values())


def _show(title: str, tuner: Tuner, found: dict[str, Any], changes: list[Change]) -> None:
    from scenarist.balance.shares import team_title

    def result(trial: Trial) -> str:
        if trial.problem or not trial.standing or not trial.ledger:
            return trial.problem or ""
        shares = list(trial.standing.shares.items())
        shown = shares[:1] if len(shares) == 2 else shares
        return ", ".join(f"{team_title(trial.ledger.job.game, team)} {share}" for team, share in shown)

    best, total = tuner.best, sum(trial.games for trial in tuner.trials)
    output.say(f"{title}: {output.plural(total, 'game')}, seed {found['seed']}\n", style="bold")
    rows = [(">" * (t is best), _named(t.values), f"{t.games:,}", result(t)) for t in tuner.trials]
    output.table([("", "values", "games", "share of the wins (95% interval)"), *rows], right=(2,))
    output.say(f"\n{found['answer']}", style="bold")
    if confirmed := found["confirmation"]:
        judged = confirmed["verdict"]
        output.say(f"Played again on {confirmed['games']:,} fresh seeds. {judged['sentence']}")
        for caution in judged["cautions"]:
            output.say(caution)
    for change in changes:
        where = output.where(Place(change.file, change.line)).removesuffix(":1")
        output.say(f"\n{'Add a line at' if change.old is None else 'Change'} {where}")
        if change.old is not None:
            output.say(f"  - {change.old}", style="red")
        output.say(f"  + {change.new}", style="green")
    if best and not changes:
        output.say("\nThe game has that already, so there is no line to change.")
    for one in _problems(tuner):
        output.diagnostic(one)
