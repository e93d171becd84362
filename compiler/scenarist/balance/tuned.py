"""What a search for values found, as the data that `tune --json` prints."""

from dataclasses import replace

from scenarist.balance.aims import EVEN, mean_length
from scenarist.balance.data import ConfirmationData, LineEdit, TrialData, TuningData
from scenarist.balance.shares import MARGIN
from scenarist.balance.simulation import Summary
from scenarist.balance.tuning import Trial, Tuner
from scenarist.balance.verdict import FEWEST_GAMES, verdict
from scenarist.runtime.compiled.tables import OptionValue
from scenarist.support.diagnostics import Diagnostic, listing


def named(values: dict[str, OptionValue]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in values.items())


def _trial(trial: Trial) -> TrialData:
    summary, shares = trial.summary or Summary(), trial.standing.shares if trial.standing else {}
    return {
        "values": trial.values,
        "games": trial.games,
        "draws": summary.draws,
        "unfinished": summary.unfinished,
        "faults": summary.faults,
        "wins": summary.wins,
        "teams": [{"seats": list(team), **share.data} for team, share in shares.items()],
        "length": mean_length(summary).share if summary.endings else None,
        "gap": None if trial.problem else trial.gap.share,
        "problem": trial.problem,
    }


def _advice(tuner: Tuner) -> str:
    fresh, own = tuner.confirmation, tuner.unchanged
    if not fresh:
        return ""
    if fresh.problem:
        return f"On the fresh seeds {fresh.problem}, so no change is advised."
    if not own:
        return "The game has that already, so there is no line to change."
    if tuner.is_an_improvement:
        return (
            f"The fresh games show that it is nearer to {tuner.aim} than the game's own {named(own.values)}."
        )
    return (
        f"The fresh games do not show that it is nearer to {tuner.aim} than the game's own "
        f"{named(own.values)}, so no change is advised."
    )


def _is_met(trial: Trial) -> bool | None:
    """It is judged as the verdict judges evenness."""
    if trial.problem or trial.games < FEWEST_GAMES:
        return None
    return True if trial.gap.high <= MARGIN else False if trial.gap.low else None


def _are_all_alike(trials: list[Trial]) -> bool:
    """They share their seeds, so a value that never comes into play repeats the others' games."""
    courses = [trial.summary and trial.summary.courses for trial in trials]
    return len(courses) > 1 and all(one == courses[0] for one in courses)


def findings(tuner: Tuner, seed: int, changes: list[LineEdit]) -> TuningData:
    best, fresh, even = tuner.best, tuner.confirmation, None
    aim, met = tuner.aim, None
    confirmed: ConfirmationData | None = None
    if fresh and fresh.ledger and fresh.summary:
        job = fresh.ledger.job
        judged = verdict(job, fresh.summary)
        bots = {seat: str(bot) for seat, bot in job.bots.items()}
        confirmed = {**_trial(fresh), "seed": job.seed, "bots": bots, "verdict": judged}
        even = {"even": True, "uneven": False}.get(judged["kind"])
        met = even if aim == EVEN else _is_met(fresh)
    closest, meets = f"The closest to {aim} is", "is even" if aim == EVEN else "meets the aim"
    is_idle = _are_all_alike(tuner.trials)
    if best is None:
        said = "No value could be judged."
    elif confirmed is None:
        said = f"Stopped early. The closest so far, not confirmed, is {named(best.values)}."
    elif is_idle:
        said = (
            f"Varying {listing(list(best.values))} made no difference: with these bots, "
            "every value that was tried gave the same results in as many decisions."
        )
    elif met is False and fresh and fresh.gap.share <= MARGIN:
        little = "still leans a little" if aim == EVEN else "is still a little off"
        said, met = f"{closest} {named(best.values)}, though it {little}.", None
    elif met is False and tuner.may_meet_the_aim:
        said, met = f"{closest} {named(best.values)}. More --games would tell if any {meets}.", None
    elif met is False:
        among = "No value" if tuner.tried_all else f"None of the {len(tuner.trials)} values that were tried"
        said = f"{among} {meets}. The closest is {named(best.values)}."
    else:
        said = f"{closest} {named(best.values)}."
    if aim != EVEN and fresh and fresh.standing and fresh.summary and not fresh.problem:
        said += f" On fresh seeds {aim.reached(fresh.standing, fresh.summary)}."
    if confirmed and not met and not is_idle and (rivals := tuner.rivals):
        said += f" The games cannot tell it from {listing([named(t.values) for t in rivals], 'or')}."
    if confirmed and not met and (crossing := tuner.crossing):
        ends = " and ".join(named(trial.values) for trial in crossing)
        crossed = "The lead changes hands" if aim == EVEN else "The aim lies"
        said += f" {crossed} between {ends}, so more --tries may find better."
    return {
        "seed": seed,
        "best": best.values if best else {},
        "aim": str(aim),
        "met": met,
        "even": met if aim == EVEN else even,
        "sentence": said,
        "confirmation": confirmed,
        "unchanged": _trial(tuner.unchanged) if tuner.unchanged else None,
        "advice": _advice(tuner),
        "changes": changes,
        "trials": [_trial(trial) for trial in tuner.trials],
        "interrupted": tuner.interrupted,
        "diagnostics": [one.to_json() for one in problems(tuner)],
    }


def problems(tuner: Tuner) -> list[Diagnostic]:
    """Each different one, with the first values that showed it."""
    found: dict[object, Diagnostic] = {}
    for trial in filter(None, [*tuner.trials, tuner.confirmation]):
        if one := trial.diagnostic:
            found.setdefault(
                (one.code, one.place), replace(one, hint=f"{one.hint} (With {named(trial.values)}.)")
            )
    return list(found.values())
