"""The `tune` command."""

from collections.abc import Sequence
from typing import Annotated

from scenarist import pipeline
from scenarist.balance import options
from scenarist.balance.aims import aim_of, length_in_words
from scenarist.balance.batches import Job
from scenarist.balance.data import TuningData
from scenarist.balance.shares import team_title
from scenarist.balance.simulation import in_the_quickest_build
from scenarist.balance.tuned import findings, named, problems
from scenarist.balance.tuning import Trial, Tuner
from scenarist.balance.variations import Variations
from scenarist.balance.verdict import in_lines
from scenarist.bots.seats import bots_for
from scenarist.cli import flags, output, simulate
from scenarist.cli.parameters import Option
from scenarist.cli.seating import noted
from scenarist.front import sources
from scenarist.matches.match import require_playable, seed_or_any
from scenarist.runtime.compiled.tables import OptionValue
from scenarist.support.diagnostics import Place, UsageError
from scenarist.support.garbage import collect_seldom


def tune(
    target: flags.Target,
    setup: flags.SetUp,
    vary: Annotated[
        Sequence[str], Option(metavar="NAME=LOW..HIGH", help="An option to search. It may repeat.")
    ],
    aim: Annotated[
        Sequence[str],
        Option(metavar="AIM", help="even (the default), SEAT=60% or length=200. It may repeat."),
    ] = (),
    games: Annotated[
        int, Option(within=(1, 2**50), help="The most games for one value, and for confirming it.")
    ] = 2000,
    tries: Annotated[
        int | None, Option(within=(1, 10_000), help="The most values to try; 12 for each option.")
    ] = None,
    jobs: flags.Jobs = None,
    scheduler: flags.Scheduler = None,
    seed: flags.Seed = None,
    bot: flags.Bots = (),
    engine: flags.Engine = "wasm",
    max_decisions: flags.MaxDecisions = None,
    as_json: flags.Json = False,
) -> None:

    path = sources.locate(target)
    if sources.is_compiled(path):
        raise UsageError("A compiled game's options are fixed. Name its source file.")
    collect_seldom()
    chosen_seed = seed_or_any(seed)

    def tell(values: dict[str, OptionValue], games: int) -> None:
        if not games:
            output.say(f"Trying {named(values)}", style="dim", errors=True)

    def search(knows: bool) -> tuple[Variations, Tuner]:
        variations = Variations(path, pipeline.seating(setup, bot), map(options.name_in, vary), knows)
        written = noted(variations.game({}))
        require_playable(written)
        choices = options.choices(path, setup, written, vary)
        if both := [name for name, _ in setup.options if name in choices]:
            raise UsageError(f"'{both[0]}' has both --option and --vary. Keep one.")

        def job_for(values: dict[str, OptionValue]) -> Job:
            game = variations.game(values)
            return Job(game, chosen_seed, engine, bots_for(game, bot), max_decisions)

        with simulate.workers(jobs, scheduler) as spread:
            tuner = Tuner(choices, job_for, games, spread, tell, aim_of(written, aim))
            tuner.run({name: written.about.options[name].value for name in choices}, tries)
        return variations, tuner

    variations, tuner = in_the_quickest_build(bot, search)
    best = tuner.best
    changes = (
        options.changes(path, variations.set_up(best.values), best.values)
        if best and tuner.is_an_improvement
        else []
    )
    found = findings(tuner, chosen_seed, changes)
    if as_json:
        output.as_json(found)
    else:
        _show(variations.game({}).title, tuner, found)
    faulted = any(
        trial.summary and trial.summary.faults for trial in filter(None, [*tuner.trials, tuner.confirmation])
    )
    simulate.leave(tuner.interrupted, tuner.trouble, failed=best is None or faulted)


def _show(title: str, tuner: Tuner, found: TuningData) -> None:

    def result(trial: Trial) -> str:
        if trial.problem or not trial.standing or not trial.ledger:
            return trial.problem or ""
        if not trial.standing.games:
            return "no seat wins"
        shares = list(trial.standing.shares.items())
        aimed = [entry for entry in shares if any(seat in entry[0] for seat, _ in tuner.aim.shares)]
        shown = aimed or (shares[:1] if len(shares) == 2 else shares)
        return ", ".join(f"{team_title(trial.ledger.job.game, team)} {share}" for team, share in shown)

    def length(trial: Trial) -> str:
        return (
            length_in_words(trial.summary) if tuner.aim.length and trial.summary and not trial.problem else ""
        )

    best, total = tuner.best, sum(trial.games for trial in tuner.trials)
    output.say(f"{title}: {output.plural(total, 'game')}, seed {found['seed']}\n", style="bold")
    rows = [(">" * (t is best), named(t.values), f"{t.games:,}", result(t), length(t)) for t in tuner.trials]
    heading = (
        "",
        "values",
        "games",
        "share of the wins (95% interval)",
        "decisions" if tuner.aim.length else "",
    )
    output.table([heading, *rows], right=(2,))
    output.say(f"\n{found['sentence']}", style="bold")
    if confirmed := found["confirmation"]:
        judged = confirmed["verdict"]
        output.say(f"Played again on {confirmed['games']:,} fresh seeds. {in_lines(judged)}")
        for caution in judged["cautions"]:
            output.say(caution)
    if found["advice"]:
        output.say(f"\n{found['advice']}")
    for change in found["changes"]:
        where = output.where(Place(change["file"], change["line"])).removesuffix(":1")
        deed = "Add a line at" if change["old"] is None else "Change"
        output.say(f"\n{deed} {where}")
        if change["old"] is not None:
            output.say(f"  - {change['old']}", style="red")
        output.say(f"  + {change['new']}", style="green")
    for one in problems(tuner):
        output.diagnostic(one)
